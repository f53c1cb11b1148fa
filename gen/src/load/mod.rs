//! The first stage: reads a spec and its includes, and checks that every key and value has the right shape.

pub mod format;
pub mod node;
pub mod shape;
mod syntax;

use std::collections::{HashMap, HashSet};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use toml::de::DeTable;

use crate::edit::Edit;
use crate::limits;
use crate::problem::{Problems, Severity};
use crate::source::{self, File, Sources, Span};
use node::{Entry, Node, Value};

/// Gives a file's bytes: from the disk, from memory or from a revision.
pub type ReadFile<'a> = &'a dyn Fn(&Path) -> io::Result<Vec<u8>>;

/// Reads a file, stopping just past the size limit.
pub fn read_from_disk(path: &Path) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?.take(limits::FILE_SIZE as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The top-level table of each of a spec's files.
pub struct Document {
    pub files: Vec<Node>,
    /// What a spec may use without declaring it.
    pub defaults: Node,
}

impl Document {
    /// A section's entries from all files, without and reporting those whose name is taken.
    pub fn section(&self, key: &str, problems: &mut Problems) -> Vec<&Entry> {
        let mut seen = HashMap::new();
        // A file has a section twice if one of them was misspelt.
        let sections = self.files.iter().flat_map(Node::entries).filter(|section| section.key == key);
        let mut entries: Vec<&Entry> = sections.flat_map(|section| section.node.entries()).collect();
        entries.retain(|entry| {
            let first = *seen.entry(&entry.key).or_insert(entry.span);
            if first != entry.span {
                problems
                    .error("duplicate-name", entry.span, format!("`{key}.{}` is declared twice", entry.key))
                    .also(first, "first declared here")
                    .help("rename or remove one of them");
            }
            first == entry.span
        });
        entries
    }

    /// The same, after the defaults that the spec does not replace.
    pub fn section_with_defaults(&self, key: &str, problems: &mut Problems) -> Vec<&Entry> {
        let own = self.section(key, problems);
        let kept = self.defaults.entries_at(key).iter().filter(|entry| own.iter().all(|own| own.key != entry.key));
        kept.chain(own.iter().copied()).collect()
    }
}

/// Loads a spec. There is no document if a file could not be read or parsed, since what it declares is then unknown.
pub fn load(root: &Path, read: ReadFile, problems: &mut Problems) -> (Sources, Option<Document>) {
    let mut loader =
        Loader { read, problems, sources: Sources::default(), files: Vec::new(), seen: HashSet::new(), is_whole: true };
    loader.include(root, Path::new(root.file_name().unwrap_or_default()), &mut Vec::new());
    let defaults = loader.parse(File::new(DEFAULTS.into(), DEFAULTS.into(), include_str!("defaults.toml").into()));
    (loader.sources, loader.is_whole.then_some(Document { files: loader.files, defaults }))
}

/// The name of the built-in file, which is the last of a spec's sources.
const DEFAULTS: &str = "<defaults>";

struct Loader<'a> {
    read: ReadFile<'a>,
    problems: &'a mut Problems,
    sources: Sources,
    files: Vec<Node>,
    seen: HashSet<PathBuf>,
    /// Whether every file so far was read and parsed.
    is_whole: bool,
}

impl Loader<'_> {
    /// `chain` holds each file that leads here, with the place where it includes the next.
    fn include(&mut self, path: &Path, name: &Path, chain: &mut Vec<(PathBuf, Span)>) {
        let identity = tidy(&std::path::absolute(path).unwrap_or_else(|_| path.into()));
        let from = chain.last().map(|link| link.1);
        if let Some(start) = chain.iter().position(|link| link.0 == identity) {
            let message = format!("`{}` includes itself", name.display());
            let problem = self.problems.add(Severity::Error, "include-cycle", from, message);
            for link in &chain[start..chain.len() - 1] {
                problem.also(link.1, "through this include");
            }
            problem
                .help("remove one of these includes: names are visible in all of a spec's files")
                .edit(from.map(Edit::Remove));
            return;
        }
        if !self.seen.insert(identity.clone()) {
            return;
        }
        if chain.len() >= limits::INCLUDE_DEPTH {
            let message = format!("includes nest deeper than the limit of {} files", limits::INCLUDE_DEPTH);
            return self.fail("limit", from, message, "include the files from the root spec");
        }
        if self.seen.len() > limits::FILES {
            let message = format!("the spec has more than the limit of {} files", limits::FILES);
            return self.fail("limit", from, message, "merge some of them");
        }
        let Some(text) = self.text(path, from) else { return };
        let table = self.parse(File::new(path.into(), name.to_string_lossy().replace('\\', "/"), text));
        self.check_version(&table, chain.is_empty());
        let includes = table.get("include").into_iter().flat_map(Node::texts);
        let includes: Vec<_> = includes.map(|(text, span)| (PathBuf::from(text), span)).collect();
        self.files.push(table);
        for (include, span) in includes {
            chain.push((identity.clone(), span));
            self.include(
                &path.with_file_name("").join(&include),
                &tidy(&name.with_file_name("").join(&include)),
                chain,
            );
            chain.pop();
        }
    }

    fn fail(&mut self, code: &'static str, span: Option<Span>, message: String, help: &str) {
        self.problems.add(Severity::Error, code, span, message).help(help);
        self.is_whole = false;
    }

    fn text(&mut self, path: &Path, from: Option<Span>) -> Option<String> {
        let shown = path.display();
        match (self.read)(path) {
            Err(error) => self.fail("unreadable-file", from, format!("cannot read {shown}: {error}"), "check the path"),
            Ok(bytes) if bytes.len() > limits::FILE_SIZE => {
                let message = format!("{shown} is larger than the limit of {} MiB", limits::FILE_SIZE >> 20);
                self.fail("limit", from, message, "split it into files that the root includes");
            }
            Ok(bytes) => match std::str::from_utf8(&bytes) {
                Ok(text) => return Some(source::normalise(text)),
                Err(error) => {
                    let at = source::normalise(&String::from_utf8_lossy(&bytes[..error.valid_up_to()])).len();
                    let span = Span::new(self.sources.files.len(), at..at);
                    let text = source::normalise(&String::from_utf8_lossy(&bytes));
                    self.sources.files.push(File::new(path.into(), String::new(), text));
                    self.fail("encoding", Some(span), format!("{shown} is not UTF-8"), "save it as UTF-8");
                }
            },
        }
        None
    }

    fn parse(&mut self, file: File) -> Node {
        let index = self.sources.files.len();
        let span = Span::new(index, 0..0);
        let (table, errors) = DeTable::parse_recoverable(&file.text);
        let is_sound = syntax::report(&file, index, errors, self.problems);
        self.is_whole &= is_sound;
        let mut reader = shape::Reader { file: index, text: &file.text, problems: self.problems };
        let value =
            if is_sound { Value::Table(reader.record(table.get_ref(), span, &[format::FILE])) } else { Value::Invalid };
        drop(table);
        self.sources.files.push(file);
        Node::new(span, value)
    }

    fn check_version(&mut self, table: &Node, is_root: bool) {
        let help = format!("start the file with `format = {}`", format::VERSION);
        match table.get("format") {
            None if is_root && !table.is_invalid() => {
                // Taplo reads its directive only from the first line.
                let text = &self.sources.files[0].text;
                let at = text.find('\n').filter(|_| text.starts_with("#:")).map_or(0, |end| end + 1);
                let edit = Edit::Replace(Span::new(0, at..at), format!("format = {}\n", format::VERSION));
                self.problems.error("missing-key", table.span, "missing key `format`").help(help).edit(edit);
            }
            Some(node @ Node { value: Value::Int(version), .. }) if *version != format::VERSION => {
                let message = format!("this attrgen does not read format {version}");
                self.fail("unknown-format", Some(node.span), message, &format!("upgrade attrgen, or {help}"));
            }
            _ => {}
        }
    }
}

/// Removes `.` and `folder/..` from a path without looking at the disk.
pub fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() => drop(tidy.pop()),
            _ => tidy.push(component),
        }
    }
    tidy
}
