//! Edits preprocessed text so that the user's code keeps its lines and columns.

use crate::source::Source;
use generated::Problem;
use std::ops::Range;

/// Inserted code.
pub struct Piece {
    text: String,
    /// The token that messages and debug information about it point to.
    token: usize,
    /// Whether Clang keeps its warnings to itself.
    quiet: bool,
    /// Each with the words that a message must contain.
    specific: Vec<(&'static str, Explanation)>,
    /// For any other error.
    general: Option<Explanation>,
}

/// What a message of Clang's about a piece means to someone who never wrote that piece.
pub struct Explanation {
    pub problem: Problem,
    pub message: String,
    pub detail: Detail,
}

/// What to keep of Clang's own words.
#[derive(Clone, Copy)]
pub enum Detail {
    All,
    Nothing,
    /// The places of its notes, with this text.
    Places(&'static str),
}

impl Piece {
    pub fn new(token: usize, text: impl Into<String>) -> Self {
        Self { text: text.into(), token, quiet: true, specific: Vec::new(), general: None }
    }

    /// Explains any error that no other explanation does.
    pub fn or_error(self, problem: Problem, message: impl Into<String>, detail: Detail) -> Self {
        Self { general: Some(Explanation { problem, message: message.into(), detail }), ..self }
    }

    /// Explains the messages that contain `when`, also those that only have a note here.
    pub fn when(mut self, when: &'static str, problem: Problem, message: impl Into<String>, detail: Detail) -> Self {
        self.specific.push((when, Explanation { problem, message: message.into(), detail }));
        self
    }

    pub fn with_warnings(self) -> Self {
        Self { quiet: false, ..self }
    }

    /// Explains a message; `is_error_here` if it is an error that points at this piece.
    pub fn explain(&self, message: &str, is_error_here: bool) -> Option<&Explanation> {
        let specific = self.specific.iter().find(|(when, _)| message.contains(when));
        specific.map(|(_, explanation)| explanation).or(self.general.as_ref().filter(|_| is_error_here))
    }
}

/// Preprocessed text, and the edits that it has had.
pub struct Editor<'s> {
    source: &'s Source<'s>,
    text: Vec<u8>,
    insertions: Vec<(usize, Piece)>,
}

/// The text that Clang parses.
pub struct Rewritten {
    pub text: Vec<u8>,
    segments: Vec<Segment>,
    line_starts: std::cell::OnceCell<Vec<usize>>,
}

/// A piece, or a run of the text between pieces.
struct Segment {
    start: usize,
    /// The offset in the preprocessed text of the start, or of a piece's token.
    origin: usize,
    piece: Option<Piece>,
}

impl<'s> Editor<'s> {
    pub fn new(source: &'s Source<'s>) -> Self {
        Self { source, text: source.text.to_vec(), insertions: Vec::new() }
    }

    pub fn erase(&mut self, tokens: Range<usize>) {
        for token in tokens {
            self.text[self.source.tokens.span(token)]
                .iter_mut()
                .filter(|byte| **byte != b'\n')
                .for_each(|byte| *byte = b' ');
        }
    }

    pub fn before(&mut self, token: usize, pieces: impl IntoIterator<Item = Piece>) {
        let offset = self.source.tokens.span(token).start;
        self.insertions.extend(pieces.into_iter().map(|piece| (offset, piece)));
    }

    pub fn after(&mut self, token: usize, pieces: impl IntoIterator<Item = Piece>) {
        let offset = self.source.tokens.span(token).end;
        self.insertions.extend(pieces.into_iter().map(|piece| (offset, piece)));
    }

    /// Each piece goes on a line of its own, between line markers.
    pub fn finish(mut self) -> Rewritten {
        self.insertions.sort_by_key(|insertion| insertion.0);
        let lines = &self.source.lines;
        let mut text = Vec::with_capacity(self.text.len() + 512 * self.insertions.len());
        let mut segments = vec![Segment { start: 0, origin: 0, piece: None }];
        let mut copied = 0;
        let mut insertions = self.insertions.into_iter().peekable();
        while let Some((offset, piece)) = insertions.next() {
            let origin = self.source.tokens.span(piece.token).start;
            text.extend_from_slice(&self.text[copied..offset]);
            copied = offset;
            text.extend(lines.resume(origin, piece.quiet));
            let start = text.len();
            text.extend(piece.text.bytes());
            segments.push(Segment { start, origin, piece: Some(piece) });
            if insertions.peek().is_none_or(|next| next.0 > offset) {
                text.extend(lines.resume(offset, false));
                segments.push(Segment { start: text.len(), origin: offset, piece: None });
            }
        }
        text.extend_from_slice(&self.text[copied..]);
        Rewritten { text, segments, line_starts: Default::default() }
    }
}

impl Rewritten {
    /// Where a byte of the preprocessed text went.
    pub fn offset_of(&self, origin: usize) -> Option<usize> {
        let segment = self.segments.iter().rfind(|segment| segment.piece.is_none() && segment.origin <= origin)?;
        Some(segment.start + origin - segment.origin)
    }

    /// The offset in the preprocessed text that a line and column stand for, and the piece that they are in.
    pub fn origin(&self, line: usize, column: usize) -> Option<(usize, Option<&Piece>)> {
        let line_starts = self.line_starts.get_or_init(|| {
            let breaks = self.text.iter().enumerate().filter(|(_, byte)| **byte == b'\n');
            std::iter::once(0).chain(breaks.map(|(offset, _)| offset + 1)).collect()
        });
        let offset = (line_starts.get(line.checked_sub(1)?)? + column.saturating_sub(1)).min(self.text.len());
        let segment = &self.segments[self.segments.partition_point(|segment| segment.start <= offset) - 1];
        let into = if segment.piece.is_some() { 0 } else { offset - segment.start };
        Some((segment.origin + into, segment.piece.as_ref()))
    }
}
