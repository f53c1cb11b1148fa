//! One check of a spec as the editor has it, and the translation between its spans and the editor's positions.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use lsp_types::{Location, Position, Range, TextEdit, Uri, WorkspaceEdit};

use super::buffers::{Buffers, identity, uri_of, utf16_prefix};
use super::outline::{self, Outline};
use crate::load::ReadFile;
use crate::model::Model;
use crate::problem::{Link, Problem, Severity};
use crate::source::{self, File, Sources, Span};
use crate::spec::Draft;

pub struct Analysis {
    pub root: PathBuf,
    pub sources: Sources,
    /// It is empty if the check did not get so far.
    pub model: Model,
    /// Whether every file was read and parsed.
    pub is_whole: bool,
    /// Whether parts that do not parse were left out.
    pub is_mended: bool,
    pub problems: Vec<Problem>,
    pub links: Vec<Link>,
    /// One for each of the spec's own files.
    pub documents: Vec<Document>,
    /// Each path that the check tried, and its state on the disk before that.
    stamps: Vec<(PathBuf, Stamp)>,
}

/// A file as the editor sees it.
pub struct Document {
    pub identity: PathBuf,
    pub uri: Uri,
    /// The editor counts a byte order mark only if it sent one. It drops that of a file which it reads itself.
    has_bom: bool,
    has_crlf: bool,
    outline: OnceCell<Outline>,
}

type Stamp = Option<(SystemTime, u64)>;

fn stamp(path: &Path) -> Stamp {
    path.metadata().and_then(|data| Ok((data.modified()?, data.len()))).ok()
}

/// A byte of one of a spec's files.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub analysis: &'a Analysis,
    pub file: usize,
    pub offset: usize,
}

impl<'a> Cursor<'a> {
    pub fn text(self) -> &'a str {
        &self.analysis.sources.files[self.file].text
    }

    pub fn outline(self) -> &'a Outline {
        self.analysis.outline(self.file)
    }
}

impl Analysis {
    /// What `attrgen check` would find if all the buffers were saved.
    pub fn check(root: &Path, buffers: &Buffers) -> Analysis {
        Analysis::new(root, buffers, |read| Draft::read(root, read))
    }

    /// The same without the statements that do not parse and the files that cannot be read, for finding names.
    pub fn mend(root: &Path, buffers: &Buffers) -> Analysis {
        let text = |bytes: std::io::Result<_>| {
            source::normalise(&bytes.ok().and_then(|bytes| String::from_utf8(bytes).ok()).unwrap_or_default())
        };
        let mut analysis = Analysis::new(root, buffers, |read| {
            Draft::untried(root, &|path| Ok(outline::mended(&text(read(path))).into_bytes()))
        });
        for file in analysis.sources.files.iter_mut().take(analysis.documents.len()) {
            *file = File::new(file.path.clone(), file.name.clone(), text(buffers.read(&file.path)));
        }
        Analysis { is_mended: true, ..analysis }
    }

    fn new(root: &Path, buffers: &Buffers, check: impl FnOnce(ReadFile) -> Draft) -> Analysis {
        let (stamps, with_crlf) = (RefCell::new(Vec::new()), RefCell::new(Vec::new()));
        let Draft { sources, model, mut problems } = check(&|path| {
            stamps.borrow_mut().push((path.to_owned(), stamp(path)));
            let bytes = buffers.read(path);
            let first_line = bytes.iter().flat_map(|bytes| bytes.split(|&byte| byte == b'\n')).next();
            with_crlf.borrow_mut().extend(first_line.filter(|line| line.ends_with(b"\r")).map(|_| path.to_owned()));
            bytes
        });
        problems.tolerate_nothing();
        let document = |file: &File| {
            let identity = identity(&file.path);
            let buffer = buffers.0.get(&identity);
            Document {
                uri: buffer.map_or_else(|| uri_of(&file.path), |buffer| buffer.uri.clone()),
                has_bom: buffer.is_some_and(|buffer| buffer.text.starts_with('\u{feff}')),
                has_crlf: with_crlf.borrow().contains(&file.path),
                identity,
                outline: OnceCell::new(),
            }
        };
        Analysis {
            root: root.into(),
            documents: sources.own().iter().map(document).collect(),
            sources,
            is_whole: model.is_some(),
            is_mended: false,
            model: model.unwrap_or_default(),
            links: std::mem::take(&mut problems.links),
            problems: problems.into_sorted(),
            stamps: stamps.into_inner(),
        }
    }

    /// Whether a file has changed on the disk since the check.
    pub fn is_outdated(&self) -> bool {
        self.stamps.iter().any(|(path, before)| stamp(path) != *before)
    }

    pub fn errors(&self) -> impl Iterator<Item = &Problem> {
        self.problems.iter().filter(|problem| problem.severity == Severity::Error)
    }

    pub fn file(&self, identity: &Path) -> Option<usize> {
        self.documents.iter().position(|document| document.identity == identity)
    }

    /// Whether a span is in one of the spec's files, and not in the built-in defaults.
    pub fn is_own(&self, span: Span) -> bool {
        span.file < self.documents.len()
    }

    pub fn outline(&self, file: usize) -> &Outline {
        self.documents[file].outline.get_or_init(|| Outline::new(&self.sources.files[file].text))
    }

    pub fn cursor(&self, file: usize, position: Position) -> Cursor<'_> {
        let source = &self.sources.files[file];
        let line = source.line_bytes(position.line as usize + 1);
        let units = position.character.saturating_sub(self.hidden_units(file, position.line));
        Cursor { analysis: self, file, offset: line.start + utf16_prefix(&source.text[line], units) }
    }

    pub fn range(&self, span: Span) -> Range {
        let source = &self.sources.files[span.file];
        let position = |offset: usize| {
            let offset = source.text.floor_char_boundary(offset);
            let line = source.line(offset) as u32 - 1;
            let units = source.text[source.line_around(offset).start..offset].encode_utf16().count() as u32;
            Position { line, character: units + self.hidden_units(span.file, line) }
        };
        Range { start: position(span.start), end: position(span.end) }
    }

    fn hidden_units(&self, file: usize, line: u32) -> u32 {
        u32::from(line == 0 && self.documents[file].has_bom)
    }

    /// There is none in the built-in defaults.
    pub fn location(&self, span: Span) -> Option<Location> {
        Some(Location { uri: self.documents.get(span.file)?.uri.clone(), range: self.range(span) })
    }

    pub fn edit<'a>(&self, replacements: impl IntoIterator<Item = (Span, &'a str)>) -> WorkspaceEdit {
        let mut changes: HashMap<Uri, Vec<TextEdit>> = HashMap::new();
        for (span, text) in replacements {
            let document = &self.documents[span.file];
            let new_text = if document.has_crlf { text.replace('\n', "\r\n") } else { text.into() };
            changes.entry(document.uri.clone()).or_default().push(TextEdit { range: self.range(span), new_text });
        }
        WorkspaceEdit { changes: Some(changes), ..WorkspaceEdit::default() }
    }
}
