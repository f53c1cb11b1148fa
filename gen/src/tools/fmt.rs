//! `attrgen fmt`. It changes only white space and trailing commas, so comments, order and line breaks stay.

use toml_parser::Source;
use toml_parser::lexer::TokenKind::{self, *};

type Token<'a> = (TokenKind, &'a str);

/// Formats valid TOML that has LF line ends.
pub fn format(text: &str) -> String {
    let tokens = Source::new(text).lex().map(|token| (token.kind(), &text[token.span().start()..token.span().end()]));
    let tokens = with_commas(tokens.filter(|token| !matches!(token.0, Whitespace | Eof)).collect());
    let mut lines: Vec<String> = Vec::new();
    // For each open bracket, the indentation of the line that opened it.
    let mut open: Vec<usize> = Vec::new();
    // Where the comments directly above the current line begin.
    let mut comments = 0;
    for line in tokens.split(|token| token.0 == Newline) {
        let first = line.first().map(|token| token.0);
        if first.is_none() && lines.last().is_none_or(String::is_empty) {
            continue;
        }
        if first == Some(LeftSquareBracket) && open.is_empty() && comments > 0 && !lines[comments - 1].is_empty() {
            lines.insert(comments, String::new());
        }
        let indent = open.last().map_or(0, |outer| outer + usize::from(!first.is_some_and(closes)));
        lines.push(if line.is_empty() { String::new() } else { "  ".repeat(indent) + &join(line) });
        for token in line {
            match token.0 {
                LeftSquareBracket | LeftCurlyBracket => open.push(indent),
                kind if closes(kind) => drop(open.pop()),
                _ => {}
            }
        }
        if first != Some(Comment) {
            comments = lines.len();
        }
    }
    lines.pop_if(|line| line.is_empty());
    lines.into_iter().map(|line| line + "\n").collect()
}

fn closes(kind: TokenKind) -> bool {
    matches!(kind, RightSquareBracket | RightCurlyBracket)
}

/// Gives a list whose closing bracket starts a line a trailing comma, and takes it from any other.
fn with_commas(tokens: Vec<Token>) -> Vec<Token> {
    let mut out: Vec<Token> = Vec::with_capacity(tokens.len());
    for token in tokens {
        if closes(token.0)
            && let Some(last) = out.iter().rposition(|token| !matches!(token.0, Newline | Comment))
        {
            match (out[last].0, last + 1 == out.len()) {
                (Comma, true) => drop(out.pop()),
                (Comma | LeftSquareBracket | LeftCurlyBracket, _) | (_, true) => {}
                _ => out.insert(last + 1, (Comma, ",")),
            }
        }
        out.push(token);
    }
    out
}

fn join(line: &[Token]) -> String {
    let mut text = String::new();
    for (at, &(kind, token)) in line.iter().enumerate() {
        let is_tight = match (at.checked_sub(1).map(|before| line[before].0), kind) {
            (None, _) => true,
            (_, Comment) => false,
            (Some(Dot | LeftSquareBracket), _) | (_, Dot | Comma | RightSquareBracket) => true,
            (before, _) => before == Some(LeftCurlyBracket) && kind == RightCurlyBracket,
        };
        text += if is_tight { "" } else { " " };
        text += if kind == Comment { token.trim_end() } else { token };
    }
    text
}
