//! Line markers: which file and line each part of the preprocessed text came from.

use std::{cell::RefCell, collections::BTreeMap, fmt, ops::Range, sync::Arc};

/// A position in a user's file. Columns count bytes, from 1, in the preprocessed line; 0 means unknown.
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

/// What `# 12 "file" 3` says about the text after it.
struct Marker {
    /// Where the marker itself starts.
    directive: usize,
    /// Where that text starts.
    start: usize,
    line: u32,
    file: Arc<str>,
    /// The file's name as the marker quotes it.
    quoted: Range<usize>,
    system: bool,
}

/// The text between two line markers.
#[derive(Clone, Copy)]
pub struct Stretch<'a, 't> {
    pub file: &'a str,
    pub is_system: bool,
    /// The offset of the next marker.
    pub end: usize,
    first_line: u32,
    text: &'t [u8],
}

impl<'t> Stretch<'_, 't> {
    pub fn lines(&self) -> impl Iterator<Item = &'t [u8]> + use<'t> {
        self.text.split(|&byte| byte == b'\n')
    }

    /// The lines that mean something to a parser, trimmed.
    pub fn code(&self) -> impl Iterator<Item = &'t [u8]> + use<'t> {
        self.lines().map(<[u8]>::trim_ascii).filter(|line| !line.is_empty() && !is_macro(line))
    }
}

/// Whether a line of preprocessed text defines a macro or ends one.
pub fn is_macro(line: &[u8]) -> bool {
    line.starts_with(b"#define ") || line.starts_with(b"#undef ")
}

/// The line markers of a preprocessed text.
pub struct Lines<'t> {
    text: &'t [u8],
    markers: Vec<Marker>,
    /// Each file, and whether it is a system header.
    files: BTreeMap<Arc<str>, bool>,
    /// The answers of `canonical`.
    names: RefCell<BTreeMap<Arc<str>, Arc<str>>>,
}

impl<'t> Lines<'t> {
    pub(super) fn new(text: &'t [u8], directives: &[Range<usize>]) -> Self {
        let mut markers =
            vec![Marker { directive: 0, start: 0, line: 1, file: "<input>".into(), quoted: 0..0, system: false }];
        markers.extend(directives.iter().filter_map(|directive| parse_marker(text, directive.clone())));
        let mut files = BTreeMap::new();
        for marker in &markers[1..] {
            *files.entry(marker.file.clone()).or_default() |= marker.system;
        }
        Self { text, markers, files, names: RefCell::default() }
    }

    fn marker(&self, offset: usize) -> &Marker {
        &self.markers[self.markers.partition_point(|marker| marker.start <= offset) - 1]
    }

    /// Where a byte came from.
    pub fn place(&self, offset: usize) -> Place {
        let marker = self.marker(offset);
        let before = &self.text[marker.start..offset];
        let breaks = before.iter().filter(|&&byte| byte == b'\n').count() as u32;
        let column = before.iter().rev().take_while(|&&byte| byte != b'\n').count() as u32 + 1;
        Place { file: marker.file.clone(), line: marker.line.saturating_add(breaks), column }
    }

    /// Text after which Clang takes itself to be at `offset`, in a system header if `quiet`.
    pub fn resume(&self, offset: usize, quiet: bool) -> Vec<u8> {
        let (marker, place) = (self.marker(offset), self.place(offset));
        let name = if marker.quoted.is_empty() { b"\"<input>\"" } else { &self.text[marker.quoted.clone()] };
        let flag: &[u8] = if quiet || marker.system { b" 3\n" } else { b"\n" };
        [format!("\n# {} ", place.line).as_bytes(), name, flag, &vec![b' '; place.column as usize - 1]].concat()
    }

    /// A place with its file named as the line markers name it. Debug information leaves out the folders that a path
    /// shares with the working directory.
    pub fn canonical(&self, place: &Place) -> Place {
        let find = || {
            let tail = format!("/{}", place.file.trim_start_matches("./"));
            let exact = self.files.get_key_value(&place.file).map(|(name, _)| name);
            exact.or_else(|| self.files.keys().find(|name| name.ends_with(&tail))).unwrap_or(&place.file).clone()
        };
        Place { file: self.names.borrow_mut().entry(place.file.clone()).or_insert_with(find).clone(), ..*place }
    }

    pub fn is_system(&self, place: &Place) -> bool {
        self.files.get(&self.canonical(place).file).copied().unwrap_or(false)
    }

    /// The files that are not system headers.
    pub fn user_files(&self) -> impl Iterator<Item = &Arc<str>> {
        self.files.iter().filter(|(name, system)| !**system && !name.starts_with('<')).map(|(name, _)| name)
    }

    /// The whole text, in order.
    pub fn stretches(&self) -> impl Iterator<Item = Stretch<'_, 't>> {
        let ends = self.markers.iter().skip(1).map(|marker| marker.directive).chain([self.text.len()]);
        self.markers.iter().zip(ends).map(|(marker, end)| Stretch {
            file: &marker.file,
            is_system: marker.system,
            end,
            first_line: marker.line,
            text: &self.text[marker.start..end],
        })
    }

    /// What the line of a place became.
    pub fn preprocessed_line(&self, place: &Place) -> Option<&'t [u8]> {
        self.stretches().filter(|stretch| stretch.file == &*place.file).find_map(|stretch| {
            let line = stretch.lines().nth(place.line.checked_sub(stretch.first_line)? as usize)?;
            (!line.trim_ascii().is_empty() && !line.starts_with(b"#")).then_some(line)
        })
    }
}

fn parse_marker(text: &[u8], directive: Range<usize>) -> Option<Marker> {
    let rest = text[directive.clone()].strip_prefix(b"# ")?;
    let open = rest.iter().position(|&byte| byte == b'"')?;
    let close = rest.iter().rposition(|&byte| byte == b'"').filter(|&close| close > open)?;
    Some(Marker {
        directive: directive.start,
        start: (directive.end + 1).min(text.len()),
        line: str::from_utf8(&rest[..open]).ok()?.trim().parse().ok()?,
        file: unescape(&rest[open + 1..close]).into(),
        quoted: directive.start + 2 + open..directive.start + 3 + close,
        system: rest[close..].contains(&b'3'),
    })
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
