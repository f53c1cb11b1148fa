//! A cache of parsed headers.
//!
//! Most of Clang's time goes into the text up to the end of the SYCL headers. That prefix is precompiled, under a
//! digest of the text itself, of Clang and of its flags, so an entry can never be stale. Entries appear by renaming,
//! and a compile that finds one unusable goes on without it.

use super::{clang::Clang, installation::user_folder, scratch::produce};
use std::{
    env, fs,
    path::{Path, PathBuf},
    process::{Command, Output},
    time::SystemTime,
};

/// How many prefixes are kept. One takes about 20 MB.
const MAX_ENTRIES: usize = 32;
/// How many prefixes are remembered as having been seen once.
const MAX_SIGHTINGS: usize = 1024;

/// Rewritten text, divided.
pub struct Split {
    /// Without what would tie it to one source file: that file's blank lines, line markers and macros.
    prefix: Vec<u8>,
    /// Those macros and the remaining text, at the line numbers that it had.
    suffix: Vec<u8>,
    /// For each line of the prefix, its number in the undivided text.
    prefix_lines: Vec<usize>,
    has_user_code: bool,
}

impl Split {
    /// Divides `text` at `offset`, which is at the start of a line marker between two declarations.
    pub fn new(text: &[u8], offset: usize) -> Self {
        let mut split = Self {
            prefix: Vec::with_capacity(offset),
            suffix: Vec::new(),
            prefix_lines: Vec::new(),
            has_user_code: false,
        };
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
                split.has_user_code |= !is_system && !line.starts_with(b"#pragma");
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
        split
    }

    /// Gives the places in Clang's messages the line numbers of the undivided text.
    fn renumber(&self, messages: &[u8]) -> Vec<u8> {
        let renumber = |line: &str| {
            let (number, rest) = line.strip_prefix("<stdin>:")?.split_once(':')?;
            Some(format!("<stdin>:{}:{rest}", self.prefix_lines.get(number.parse::<usize>().ok()?.checked_sub(1)?)?))
        };
        let messages = String::from_utf8_lossy(messages);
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

/// A prefix that has been precompiled.
pub struct Precompiled {
    split: Split,
    path: PathBuf,
}

impl Precompiled {
    /// Finds the prefix in the cache, or builds it if it has been seen before. A cache that fails is only not used.
    pub fn of(clang: &Clang, split: Split) -> Option<Self> {
        let folder = folder()?;
        let mut command = clang.parsing();
        let program = fs::metadata(command.get_program()).ok()?;
        let mut hasher = xxhash_rust::xxh3::Xxh3::new();
        hasher.update(format!("{command:?} {} {:?}", program.len(), program.modified().ok()?).as_bytes());
        hasher.update(&split.prefix);
        let path = folder.join(format!("{:032x}.pch", hasher.digest128()));
        if let Ok(entry) = fs::File::open(&path) {
            let _ = entry.set_modified(SystemTime::now());
            return Some(Self { split, path });
        }

        // Precompiling costs more than it saves the first time, so it waits for a second sighting.
        fs::create_dir_all(&folder).ok()?;
        let (sighting, refusal) = (path.with_extension("seen"), path.with_extension("warns"));
        if fs::File::create_new(&sighting).is_ok() || refusal.exists() {
            evict(&folder, &["seen", "warns"], MAX_SIGHTINGS);
            return None;
        }
        command.args(["-Xclang", "-emit-pch"]).args((!split.has_user_code).then_some("-fpch-instantiate-templates"));
        let output = clang.capture(&mut command, Some(&split.prefix)).ok()?;
        if !output.status.success() || !output.stderr.is_empty() {
            // Its messages must be given on every compile.
            return fs::File::create(refusal).ok().and(None);
        }
        produce(&path, |draft| fs::write(draft, &output.stdout).map_err(|error| error.to_string())).ok()?;
        evict(&folder, &["pch"], MAX_ENTRIES);
        Some(Self { split, path })
    }

    /// Runs a parsing command on the suffix. Gives nothing if Clang cannot use the precompiled prefix.
    pub fn parse(&self, clang: &Clang, mut command: Command) -> Option<Output> {
        command.args(["-Xclang", "-include-pch", "-Xclang"]).arg(&self.path).args(["-Xclang", "-fno-validate-pch"]);
        let output = clang.capture(&mut command, Some(&self.split.suffix));
        let is_about_source = |output: &Output| {
            let messages = String::from_utf8_lossy(&output.stderr);
            output.status.success() || messages.contains("<stdin>:") && !messages.contains(".pch")
        };
        let Some(output) = output.ok().filter(is_about_source) else {
            return fs::remove_file(&self.path).ok().and(None);
        };
        Some(Output { stderr: self.split.renumber(&output.stderr), ..output })
    }
}

/// `ATTRCC_CACHE`, which `off` turns off, or else the user's cache folder.
fn folder() -> Option<PathBuf> {
    let named = env::var_os("ATTRCC_CACHE").filter(|value| !value.is_empty()).map(PathBuf::from);
    named.or_else(|| user_folder("XDG_CACHE_HOME", ".cache")).filter(|folder| folder != Path::new("off"))
}

/// Removes all but the most recently used files of a kind.
fn evict(folder: &Path, extensions: &[&str], keep: usize) {
    let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
    let is_ours = |path: &PathBuf| {
        path.extension().is_some_and(|extension| extensions.iter().any(|ours| extension == *ours))
            && path
                .file_stem()
                .is_some_and(|stem| stem.len() == 32 && stem.as_encoded_bytes().iter().all(u8::is_ascii_hexdigit))
    };
    let mut paths: Vec<PathBuf> = paths.filter(is_ours).collect();
    if paths.len() > keep {
        paths.sort_by_cached_key(|path| std::cmp::Reverse(fs::metadata(path).and_then(|found| found.modified()).ok()));
        paths.drain(keep..).for_each(|path| drop(fs::remove_file(path)));
    }
}
