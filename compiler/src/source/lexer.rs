//! Splits C++ into tokens, as far as finding attributes needs.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// An identifier or keyword.
    Word,
    /// A number, character or string.
    Literal,
    /// Punctuation, with digraphs spelt out. Most operators come as several of these.
    Mark(&'static str),
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: Kind,
    pub span: Range<usize>,
}

pub struct Lexed {
    pub tokens: Vec<Token>,
    /// The lines that start with `#`, without their line breaks.
    pub directives: Vec<Range<usize>>,
}

/// Longer marks come first. `>>` is absent, because it may close two template argument lists.
const MARKS: [(&str, &str); 26] = [
    ("...", "..."),
    ("::", "::"),
    ("->", "->"),
    ("<<", "<<"),
    ("<=", "<="),
    (">=", ">="),
    ("==", "=="),
    ("<:", "["),
    (":>", "]"),
    ("<%", "{"),
    ("%>", "}"),
    ("(", "("),
    (")", ")"),
    ("[", "["),
    ("]", "]"),
    ("{", "{"),
    ("}", "}"),
    ("<", "<"),
    (">", ">"),
    (",", ","),
    (";", ";"),
    (":", ":"),
    ("=", "="),
    ("*", "*"),
    ("&", "&"),
    ("~", "~"),
];

/// Lexes any bytes at all. What is malformed is left for Clang to report.
pub fn lex(text: &[u8]) -> Lexed {
    let mut lexed = Lexed { tokens: Vec::with_capacity(text.len() / 5), directives: Vec::new() };
    let mut at = 0;
    let mut line_is_empty = true;
    while let Some(&byte) = text.get(at) {
        let rest = &text[at..];
        let (kind, length) = match byte {
            b'\n' => {
                line_is_empty = true;
                (None, 1)
            }
            b' ' | b'\t' | b'\r' | 0x0b | 0x0c => (None, 1),
            b'#' if line_is_empty => {
                let length = line_length(rest);
                lexed.directives.push(at..at + length);
                (None, length)
            }
            b'/' if rest.starts_with(b"//") => (None, line_length(rest)),
            b'/' if rest.starts_with(b"/*") => (None, 2 + length_through(&rest[2..], b"*/")),
            b'"' | b'\'' => (Some(Kind::Literal), quoted_length(rest)),
            b'0'..=b'9' => (Some(Kind::Literal), number_length(rest)),
            _ if is_word_byte(byte) => word(rest),
            _ => mark(rest),
        };
        if let Some(kind) = kind {
            lexed.tokens.push(Token { kind, span: at..at + length });
            line_is_empty = false;
        }
        at += length;
    }
    lexed
}

fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | 0x80..)
}

fn line_length(text: &[u8]) -> usize {
    text.iter().position(|&byte| byte == b'\n').unwrap_or(text.len())
}

/// The length up to the end of the first `end`, or of everything.
fn length_through(text: &[u8], end: &[u8]) -> usize {
    text.windows(end.len()).position(|window| window == end).map_or(text.len(), |at| at + end.len())
}

fn quoted_length(text: &[u8]) -> usize {
    let mut at = 1;
    while let Some(&byte) = text.get(at) {
        match byte {
            b'\\' => at += 2,
            b'\n' => return at,
            _ if byte == text[0] => return at + 1,
            _ => at += 1,
        }
    }
    text.len()
}

fn number_length(text: &[u8]) -> usize {
    let is_part = |at: usize| match text[at] {
        b'\'' => text.get(at + 1).is_some_and(|&next| is_word_byte(next)),
        byte => byte == b'.' || is_word_byte(byte),
    };
    (0..text.len()).find(|&at| !is_part(at)).unwrap_or(text.len())
}

/// A word, or the raw string that it is the prefix of.
fn word(text: &[u8]) -> (Option<Kind>, usize) {
    let length = text.iter().position(|&byte| !is_word_byte(byte)).unwrap_or(text.len());
    let (word, rest) = text.split_at(length);
    if rest.starts_with(b"\"")
        && matches!(word, b"R" | b"LR" | b"uR" | b"UR" | b"u8R")
        && let Some(open) = rest.iter().take(18).position(|&byte| byte == b'(')
    {
        let end = [b")", &rest[1..open], b"\""].concat();
        return (Some(Kind::Literal), length + open + length_through(&rest[open..], &end));
    }
    (Some(Kind::Word), length)
}

fn mark(text: &[u8]) -> (Option<Kind>, usize) {
    // `vector<::name>` holds no digraph.
    if text.starts_with(b"<::") && !matches!(text.get(3), Some(b':' | b'>')) {
        return (Some(Kind::Mark("<")), 1);
    }
    let matches = |written: &str| written.as_bytes()[0] == text[0] && text.starts_with(written.as_bytes());
    let (written, meaning) = MARKS.iter().find(|(written, _)| matches(written)).unwrap_or(&("?", "?"));
    (Some(Kind::Mark(meaning)), written.len())
}
