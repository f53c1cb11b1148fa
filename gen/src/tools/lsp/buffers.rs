//! The editor's open documents, which stand in for the files on the disk.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use lsp_types::{Position, TextDocumentContentChangeEvent as Change, Uri};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use crate::load;

pub struct Buffer {
    /// As the editor spells it.
    pub uri: Uri,
    pub path: PathBuf,
    pub version: i32,
    /// With its byte order mark and CRs, if it has any.
    pub text: String,
    /// Whether it has looked like a spec since it was opened. A half-typed edit does not undo that.
    pub is_spec: bool,
}

impl Buffer {
    pub fn apply(&mut self, change: Change) {
        match change {
            Change::TextDocumentContentChangeWholeDocument(whole) => self.text = whole.text,
            Change::TextDocumentContentChangePartial(part) => {
                let (start, end) = (self.offset(part.range.start), self.offset(part.range.end));
                self.text.replace_range(start..end.max(start), &part.text);
            }
        }
    }

    fn offset(&self, position: Position) -> usize {
        let start: usize = self.text.split_inclusive('\n').take(position.line as usize).map(str::len).sum();
        start + utf16_prefix(self.text[start..].lines().next().unwrap_or_default(), position.character)
    }
}

/// The bytes that the first `units` UTF-16 units of a line take, or all of them if it has fewer.
pub fn utf16_prefix(line: &str, units: u32) -> usize {
    let mut seen = 0;
    let past = line.char_indices().find(|(_, c)| {
        seen += c.len_utf16();
        seen > units as usize
    });
    past.map_or(line.len(), |(at, _)| at)
}

/// The open documents, by [`identity`].
#[derive(Default)]
pub struct Buffers(pub BTreeMap<PathBuf, Buffer>);

impl Buffers {
    pub fn get(&self, path: &Path) -> Option<&Buffer> {
        self.0.get(&identity(path))
    }

    /// The key of an open document.
    pub fn key(&self, uri: &Uri) -> Option<PathBuf> {
        let same = self.0.iter().find(|(_, buffer)| buffer.uri == *uri).map(|(key, _)| key.clone());
        same.or_else(|| path_of(uri).map(|path| identity(&path)).filter(|key| self.0.contains_key(key)))
    }

    /// Only plain files are read from the disk: a half-typed include could name a pipe, or the server's own input.
    pub fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        match self.get(path) {
            Some(buffer) => Ok(buffer.text.clone().into_bytes()),
            None if path.metadata()?.is_file() => load::read_from_disk(path),
            None => Err(io::Error::other("it is not a file")),
        }
    }
}

/// What is equal for all the paths of one file, which may not have been saved yet.
pub fn identity(path: &Path) -> PathBuf {
    let unsaved = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(unsaved).unwrap_or_else(|| load::tidy(path))
}

/// There is none for a document that is not a file.
pub fn path_of(uri: &Uri) -> Option<PathBuf> {
    let rest = uri.0.strip_prefix("file:")?;
    let path = rest.strip_prefix("//localhost").or(rest.strip_prefix("//")).unwrap_or(rest);
    let path = percent_decode_str(path).decode_utf8().ok()?;
    path.starts_with('/').then(|| PathBuf::from(&*path))
}

pub fn uri_of(path: &Path) -> Uri {
    const ENCODED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'-').remove(b'.').remove(b'_').remove(b'~');
    Uri(format!("file://{}", utf8_percent_encode(&load::tidy(path).to_string_lossy(), ENCODED)))
}
