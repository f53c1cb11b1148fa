//! The text of a spec's files, and places in it.

use std::fmt;
use std::ops::Range;
use std::path::PathBuf;

/// A run of bytes in one file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    pub file: usize,
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn new(file: usize, bytes: Range<usize>) -> Span {
        Span { file, start: bytes.start, end: bytes.end }
    }

    /// From its start to the end of a later one.
    pub fn to(self, last: Span) -> Span {
        Span { end: last.end, ..self }
    }

    pub fn contains(self, inner: Span) -> bool {
        self.file == inner.file && self.start <= inner.start && inner.end <= self.end
    }
}

/// One file, without a byte order mark and with LF line ends.
#[derive(Clone, Debug)]
pub struct File {
    /// The path that opens it, as problems show it.
    pub path: PathBuf,
    /// Its path from the root spec's folder, as outputs show it: the same in every checkout.
    pub name: String,
    pub text: String,
    line_starts: Vec<usize>,
}

impl File {
    pub fn new(path: PathBuf, name: String, text: String) -> File {
        let line_starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
        File { path, name, text, line_starts }
    }

    /// The line that holds a byte, counted from 1.
    pub fn line(&self, offset: usize) -> usize {
        self.line_starts.partition_point(|&start| start <= offset)
    }

    /// The bytes of the line that holds a byte, without its end.
    pub fn line_around(&self, offset: usize) -> Range<usize> {
        self.line_bytes(self.line(offset))
    }

    /// The bytes of a line, counted from 1, without its end. A line past the last is empty.
    pub fn line_bytes(&self, line: usize) -> Range<usize> {
        let start = self.line_starts.get(line - 1).copied().unwrap_or(self.text.len());
        start..self.line_starts.get(line).map_or(self.text.len(), |next| next - 1)
    }

    /// The column of a byte in characters, counted from 1.
    pub fn column(&self, offset: usize) -> usize {
        self.text[self.line_around(offset).start..self.text.floor_char_boundary(offset)].chars().count() + 1
    }
}

/// Where a span starts, as people and editors name it.
#[derive(Clone, Debug, Default)]
pub struct Position {
    pub file: String,
    pub line: usize,
    pub column: usize,
}

impl fmt::Display for Position {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}:{}:{}", self.file, self.line, self.column)
    }
}

/// All the files of a spec. The root is the first, and the built-in defaults are the last.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    pub files: Vec<File>,
}

impl Sources {
    /// The files but for the built-in defaults.
    pub fn own(&self) -> &[File] {
        &self.files[..self.files.len() - 1]
    }

    pub fn text(&self, span: Span) -> &str {
        &self.files[span.file].text[span.start..span.end]
    }

    pub fn position(&self, span: Span) -> Position {
        let file = &self.files[span.file];
        Position { file: file.path.display().to_string(), line: file.line(span.start), column: file.column(span.start) }
    }

    /// `name:line`, for outputs.
    pub fn origin(&self, span: Span) -> String {
        let file = &self.files[span.file];
        format!("{}:{}", file.name, file.line(span.start))
    }
}

/// Drops what editors add and what means nothing: a byte order mark, and CR before LF.
pub fn normalise(text: &str) -> String {
    text.strip_prefix('\u{feff}').unwrap_or(text).replace("\r\n", "\n")
}
