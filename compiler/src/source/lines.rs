//! Line markers: which file each part of the preprocessed text came from, and what kind of file that is.

use super::switches::Switch;
use std::{cell::RefCell, collections::BTreeMap, fmt, ops::Range, path::Path, sync::Arc};

/// What attrcc includes before every C++ file.
pub const PRELUDE: &str = "attrcc/prelude.hpp";
pub const LIBRARY_HEADER: &str = "sycl/sycl.hpp";

/// The C and POSIX headers that programs include. They are known by name, because `/usr/include` also holds the headers
/// of other libraries.
const C_HEADERS: &str = "alloca assert byteswap ctype dirent dlfcn endian errno execinfo fcntl features fenv getopt \
                         inttypes libgen limits locale malloc math memory poll pthread sched semaphore setjmp signal \
                         stdint stdio stdlib string strings time uchar unistd wchar wctype";

/// A position in a user's file. Columns count bytes from 1; 0 means unknown.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    pub file: Arc<str>,
    pub line: u32,
    pub column: u32,
}

impl Place {
    /// Reads `file:line:column`.
    pub fn parse(text: &str) -> Option<Self> {
        let (rest, column) = text.rsplit_once(':')?;
        let (file, line) = rest.rsplit_once(':')?;
        Some(Self { file: file.into(), line: line.parse().ok()?, column: column.parse().ok()? })
    }
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}:{}:{}", self.file, self.line, self.column.max(1))
    }
}

/// Who wrote the text of a stretch.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Author {
    /// The program, or any library but those below, even if it is included as a system header.
    Program,
    /// The C and C++ standard libraries, POSIX or Clang.
    Toolchain,
    /// attrcc's SYCL headers and its prelude.
    Attrcc,
}

/// What a marker does to the stack of included files.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Step {
    Enter,
    Return,
    Stay,
}

/// The text from a line marker, such as `# 12 "file" 3`, to the next one.
pub struct Stretch {
    /// The file and first line that the marker gives. A `#line` directive may have changed both.
    pub file: Arc<str>,
    pub line: u32,
    /// The line after that of its last token.
    pub(super) end: u32,
    pub is_system: bool,
    pub step: Step,
    pub author: Author,
    /// Whether it was included, at any depth, by the SYCL header or the prelude.
    pub in_library: bool,
    /// The index of the stretch at which this `#include` of the file began. That stretch has the file's real name,
    /// which a later `#line` may replace.
    pub opening: usize,
    pub tokens: Range<usize>,
    /// The file's name as the marker quotes it.
    pub(super) quoted: Range<usize>,
}

/// The line markers of a preprocessed text.
pub struct Lines {
    /// In order. The first is the text before any marker.
    pub stretches: Vec<Stretch>,
    /// The opening stretch of each file that is being read.
    open: Vec<usize>,
    /// Each file, and whether it is a system header.
    files: BTreeMap<Arc<str>, bool>,
    /// The old and the new prefix of each `-fdebug-prefix-map`. Of those that match a file's name, the last applies.
    pub prefix_maps: Vec<(String, String)>,
    /// The pragmas about warnings, in order.
    pub(super) switches: Vec<Switch>,
    /// A cache for [`Lines::canonical`].
    names: RefCell<BTreeMap<Arc<str>, Arc<str>>>,
}

impl Lines {
    pub(super) fn new() -> Self {
        let start = Stretch {
            file: "<input>".into(),
            line: 1,
            end: 1,
            is_system: false,
            step: Step::Stay,
            author: Author::Program,
            in_library: false,
            opening: 0,
            tokens: 0..0,
            quoted: 0..0,
        };
        Self {
            stretches: vec![start],
            open: Vec::new(),
            files: BTreeMap::new(),
            prefix_maps: Vec::new(),
            switches: Vec::new(),
            names: RefCell::default(),
        }
    }

    /// Starts a stretch at a token if the directive is a line marker, and returns the line that it gives.
    pub(super) fn mark(&mut self, text: &[u8], directive: Range<usize>, token: usize) -> Option<u32> {
        let rest = text[directive.clone()].strip_prefix(b"# ")?;
        let open = rest.iter().position(|&byte| byte == b'"')?;
        let close = rest.iter().rposition(|&byte| byte == b'"').filter(|&close| close > open)?;
        let line = str::from_utf8(&rest[..open]).ok()?.trim().parse().ok()?;
        let (file, flags): (Arc<str>, _) = (unescape(&rest[open + 1..close]).into(), &rest[close..]);
        let (index, is_system) = (self.stretches.len(), flags.contains(&b'3'));
        let step = match flags {
            _ if flags.contains(&b'1') => Step::Enter,
            _ if flags.contains(&b'2') && self.open.len() > 1 => Step::Return,
            _ => Step::Stay,
        };
        if step == Step::Return {
            self.open.pop();
        }
        let current = self.open.last().map(|&opening| &self.stretches[opening]);
        let (author, in_library, opening) = match current {
            Some(current) if step != Step::Enter => (current.author, current.in_library, current.opening),
            includer => {
                let path = Path::new(&*file);
                let in_library = includer.is_some_and(|includer| includer.in_library)
                    || is_system && path.ends_with(LIBRARY_HEADER)
                    || path.ends_with(PRELUDE);
                let by_toolchain = includer.is_some_and(|includer| includer.author == Author::Toolchain);
                let author = match in_library {
                    _ if is_system && (by_toolchain || is_toolchains(&file)) => Author::Toolchain,
                    true if is_system || path.ends_with(PRELUDE) => Author::Attrcc,
                    _ => Author::Program,
                };
                self.open.push(index);
                (author, in_library, index)
            }
        };
        *self.files.entry(file.clone()).or_default() |= is_system;
        let quoted = directive.start + 2 + open..directive.start + 3 + close;
        let tokens = token..token;
        self.stretches.push(Stretch {
            file,
            line,
            end: line,
            is_system,
            step,
            author,
            in_library,
            opening,
            tokens,
            quoted,
        });
        Some(line)
    }

    /// The stretch that holds a token.
    pub fn stretch(&self, token: usize) -> &Stretch {
        &self.stretches[self.stretches.partition_point(|stretch| stretch.tokens.start <= token) - 1]
    }

    /// The true names of the files that one author wrote, each once.
    pub fn files_of(&self, author: Author) -> Vec<&Arc<str>> {
        let opens = |(index, stretch): &(usize, &Stretch)| stretch.opening == *index && stretch.author == author;
        let mut names: Vec<_> = self.stretches.iter().enumerate().filter(opens).map(|(_, each)| &each.file).collect();
        names.retain(|name| !name.starts_with('<'));
        names.sort();
        names.dedup();
        names
    }

    /// Converts a place from debug information to one whose file is named as in the line markers. The names can differ,
    /// because debug information applies the prefix maps to a path, and leaves out the folders that it shares with the
    /// working directory.
    pub fn canonical(&self, place: &Place) -> Place {
        let mapped = |name: &str| {
            let replaced = |(old, new): &(String, String)| Some(format!("{new}{}", name.strip_prefix(old)?));
            self.prefix_maps.iter().rev().find_map(replaced).unwrap_or_else(|| name.to_owned())
        };
        let find = || {
            let tail = format!("/{}", place.file.trim_start_matches("./"));
            let fits = |name: &&Arc<str>| format!("/{}", mapped(name)).ends_with(&tail) || mapped(name) == *place.file;
            let exact = self.files.get_key_value(&place.file).map(|(name, _)| name);
            exact
                .or_else(|| self.files.keys().filter(fits).min_by_key(|name| name.len()))
                .unwrap_or(&place.file)
                .clone()
        };
        Place { file: self.names.borrow_mut().entry(place.file.clone()).or_insert_with(find).clone(), ..*place }
    }

    pub fn is_system(&self, place: &Place) -> bool {
        self.files.get(&self.canonical(place).file).copied().unwrap_or(false)
    }
}

/// Whether a system header belongs to the C++ library, to Clang or to the C library.
fn is_toolchains(path: &str) -> bool {
    let in_c_folder = path.rsplit_once("/usr/include/").map(|(_, name)| name.trim_start_matches("x86_64-linux-gnu/"));
    let is_c =
        |name: &str| name.starts_with("sys/") || C_HEADERS.split(' ').any(|c| name.strip_suffix(".h") == Some(c));
    let in_clangs = path.rsplit_once("/clang/22/").is_some_and(|(_, name)| name.starts_with("include/"));
    path.contains("/include/") && path.contains("/c++/") || in_clangs || in_c_folder.is_some_and(is_c)
}

/// Undoes Clang's quoting of a file name, which writes bytes outside ASCII in octal.
fn unescape(mut quoted: &[u8]) -> String {
    let mut bytes = Vec::new();
    while !quoted.is_empty() {
        let (byte, length) = match *quoted {
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', ..] => ((a & 7) << 6 | (b & 7) << 3 | c & 7, 4),
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', escaped, ..] => (escaped, 2),
            _ => (quoted[0], 1),
        };
        bytes.push(byte);
        quoted = &quoted[length..];
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
