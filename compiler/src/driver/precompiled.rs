//! A cache of parsed headers.
//!
//! Most of Clang's time goes into the text up to the end of the SYCL headers. That prefix is precompiled, under a
//! digest of the text itself, of Clang and of its flags, so an entry can never be stale. Entries appear by renaming.
//!
//! Clang orders its output differently with a precompiled prefix. So that builds are reproducible, whether one is used
//! depends on the text alone, and never on what the cache holds.

use super::{
    clang::Clang,
    installation::user_folder,
    scratch::{Scratch, produce},
};
use std::{
    env, fs,
    path::{Path, PathBuf},
    process::Output,
    time::SystemTime,
};

/// How many prefixes are kept. One takes about 12 MB.
const MAX_ENTRIES: usize = 32;

/// Rewritten text, divided.
pub struct Split {
    /// Without what would tie it to one source file: that file's blank lines, line markers and macros.
    prefix: Vec<u8>,
    /// Those macros and the remaining text, at the line numbers that it had.
    suffix: Vec<u8>,
    /// For each line of the prefix, its number in the undivided text.
    prefix_lines: Vec<usize>,
}

impl Split {
    /// Divides `text` at `offset`, which is at the start of a line marker between two declarations. A prefix with
    /// the user's code in it would serve no other file, so then there is none.
    pub fn new(text: &[u8], offset: usize) -> Option<Self> {
        let mut split = Self { prefix: Vec::with_capacity(offset), suffix: Vec::new(), prefix_lines: Vec::new() };
        let (mut marker, mut is_system, mut waiting) = (&b""[..], false, Vec::new());
        let mut lines = text.split_inclusive(|&byte| byte == b'\n').zip(1..).peekable();
        let mut consumed = 0;
        let (mut defined, mut count) = (0, 0);
        while let Some((line, number)) = lines.next_if(|_| consumed < offset) {
            (consumed, count) = (consumed + line.len(), number);
            if is_marker(line) {
                (marker, is_system) = (line, is_system_marker(line));
                waiting.clear();
            }
            let is_macro = line.starts_with(b"#define ") || line.starts_with(b"#undef ");
            // The first marker names the source file in the object.
            if is_macro && !is_system || number == 1 {
                split.suffix.extend(line);
                defined += 1;
            }
            let line = if is_marker(line) { without_nesting(marker) } else { line };
            waiting.push((if is_macro && !is_system { &b"\n"[..] } else { line }, number));
            if !is_marker(line) && !line.trim_ascii().is_empty() && (is_system || !is_macro) {
                if !is_system && !line.starts_with(b"#pragma") {
                    return None;
                }
                for (line, number) in waiting.drain(..) {
                    push_line(&mut split.prefix, line, is_system);
                    split.prefix_lines.push(number);
                }
            }
        }
        split.suffix.extend(std::iter::repeat_n(b'\n', count - defined));
        for (line, _) in lines {
            let is_system = is_marker(line) && is_system_marker(line);
            push_line(&mut split.suffix, if is_marker(line) { without_nesting(line) } else { line }, is_system);
        }
        Some(split)
    }

    /// Gives the places in Clang's messages the line numbers of the undivided text.
    fn renumber(&self, messages: &str) -> Vec<u8> {
        let renumber = |line: &str| {
            // Clang gives the prefix a path in the folder where it was precompiled.
            let (number, rest) = line.split_once("/<stdin>:")?.1.split_once(':')?;
            Some(format!("<stdin>:{}:{rest}", self.prefix_lines.get(number.parse::<usize>().ok()?.checked_sub(1)?)?))
        };
        messages
            .split_inclusive('\n')
            .flat_map(|line| renumber(line).unwrap_or_else(|| line.to_owned()).into_bytes())
            .collect()
    }
}

fn is_marker(line: &[u8]) -> bool {
    matches!(line, [b'#', b' ', b'0'..=b'9', ..])
}

fn is_system_marker(marker: &[u8]) -> bool {
    marker[without_nesting(marker).len()..].contains(&b'3') && !marker.windows(2).any(|pair| pair == b"\"<")
}

/// A line marker without its flags, which say that a file is entered or left. Those do not pair up in either half.
fn without_nesting(marker: &[u8]) -> &[u8] {
    &marker[..marker.iter().rposition(|&byte| byte == b'"').map_or(marker.len(), |quote| quote + 1)]
}

fn push_line(text: &mut Vec<u8>, line: &[u8], is_system: bool) {
    text.extend(line);
    if is_marker(line) && line.ends_with(b"\"") {
        text.extend(if is_system { &b" 3\n"[..] } else { b"\n" });
    }
}

/// A prefix, and the file that it is precompiled into.
pub struct Precompiled<'a> {
    clang: &'a Clang<'a>,
    split: Split,
    path: PathBuf,
}

impl<'a> Precompiled<'a> {
    /// Finds the prefix in the cache, or builds it: in `scratch`, if the cache cannot be written.
    pub fn of(clang: &'a Clang, split: Split, scratch: &Scratch) -> Option<Self> {
        let named = env::var_os("ATTRCC_CACHE").filter(|value| !value.is_empty()).map(PathBuf::from);
        let folder = named.or_else(|| user_folder("XDG_CACHE_HOME", ".cache")).unwrap_or(scratch.path("cache"));
        if folder == Path::new("off") {
            return None;
        }
        let command = clang.parsing();
        let program = fs::metadata(command.get_program()).ok()?;
        let mut hasher = xxhash_rust::xxh3::Xxh3::new();
        hasher.update(format!("{command:?} {} {:?}", program.len(), program.modified().ok()?).as_bytes());
        hasher.update(&split.prefix);
        let mut precompiled = Self { clang, split, path: folder.join(format!("{:032x}.pch", hasher.digest128())) };
        if let Ok(entry) = fs::File::open(&precompiled.path) {
            let _ = entry.set_modified(SystemTime::now());
            return Some(precompiled);
        }
        let bytes = precompiled.build()?;
        if fs::create_dir_all(&folder).is_ok() && precompiled.store(&bytes).is_some() {
            evict(&folder);
        } else {
            precompiled.path = scratch.write("prefix.pch", &bytes).ok()?;
        }
        Some(precompiled)
    }

    /// A prefix that draws messages is not precompiled, since every compile must give them.
    fn build(&self) -> Option<Vec<u8>> {
        let mut command = self.clang.parsing();
        command.args(["-Xclang", "-emit-pch", "-fpch-instantiate-templates"]);
        let output = self.clang.capture(&mut command, Some(&self.split.prefix)).ok()?;
        (output.status.success() && output.stderr.is_empty()).then_some(output.stdout)
    }

    fn store(&self, bytes: &[u8]) -> Option<()> {
        produce(&self.path, |draft| fs::write(draft, bytes).map_err(|error| error.to_string())).ok()
    }

    /// Parses the suffix with more flags. An entry that is damaged, or has just been evicted, is built again.
    pub fn parse(&self, flags: &[&str]) -> Option<Output> {
        let attempt = || {
            let mut command = self.clang.parsing();
            command
                .args(flags)
                .args(["-Xclang", "-fno-validate-pch", "-Xclang", "-include-pch", "-Xclang"])
                .arg(&self.path);
            let output = self.clang.capture(&mut command, Some(&self.split.suffix)).ok()?;
            let messages = String::from_utf8_lossy(&output.stderr);
            let is_about_source =
                output.status.success() || messages.contains("<stdin>:") && !messages.contains(".pch");
            is_about_source.then(|| Output {
                stderr: self.split.renumber(&messages),
                status: output.status,
                stdout: output.stdout,
            })
        };
        attempt().or_else(|| self.store(&self.build()?).and_then(|()| attempt()))
    }
}

/// Removes all but the most recently used entries.
fn evict(folder: &Path) {
    let is_entry = |path: &PathBuf| {
        let digest = path.file_name().and_then(|name| name.to_str()?.strip_suffix(".pch"));
        digest.is_some_and(|digest| digest.len() == 32 && digest.bytes().all(|byte| byte.is_ascii_hexdigit()))
    };
    let mut entries: Vec<PathBuf> =
        folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()).filter(is_entry).collect();
    entries.sort_by_cached_key(|path| std::cmp::Reverse(fs::metadata(path).and_then(|found| found.modified()).ok()));
    entries.iter().skip(MAX_ENTRIES).for_each(|path| drop(fs::remove_file(path)));
}
