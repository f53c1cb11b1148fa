//! Moving about in a token sequence. Tokens are indices, and one that is out of range is empty.

use super::lexer::{Kind, Token};
use std::{borrow::Cow, ops::Range};

/// The tokens of a file, with its brackets paired.
pub struct Tokens<'t> {
    text: &'t [u8],
    tokens: Vec<Token>,
    /// For a bracket, its partner. For any other token, or an unpaired bracket, itself.
    partners: Vec<usize>,
}

impl<'t> Tokens<'t> {
    pub(super) fn new(text: &'t [u8], tokens: Vec<Token>) -> Self {
        let mut partners: Vec<usize> = (0..tokens.len()).collect();
        let mut open = Vec::new();
        for (index, token) in tokens.iter().enumerate() {
            let opener = match token.kind {
                Kind::Mark("(" | "[" | "{") => {
                    open.push(index);
                    continue;
                }
                Kind::Mark(")") => "(",
                Kind::Mark("]") => "[",
                Kind::Mark("}") => "{",
                _ => continue,
            };
            if let Some(partner) = open.pop_if(|&mut last| tokens[last].kind == Kind::Mark(opener)) {
                partners.swap(partner, index);
            }
        }
        Self { text, tokens, partners }
    }

    pub fn indices(&self) -> Range<usize> {
        0..self.tokens.len()
    }

    /// A token's bytes in the text.
    pub fn span(&self, at: usize) -> Range<usize> {
        self.tokens.get(at).map_or(self.text.len()..self.text.len(), |token| token.span.clone())
    }

    /// A word or mark. A literal, or a word that is not UTF-8, gives `"?"`.
    pub fn get(&self, at: usize) -> &'t str {
        match self.tokens.get(at).map(|token| token.kind) {
            None => "",
            Some(Kind::Mark(mark)) => mark,
            Some(Kind::Word) => str::from_utf8(&self.text[self.span(at)]).unwrap_or("?"),
            Some(Kind::Literal) => "?",
        }
    }

    pub fn is_word(&self, at: usize) -> bool {
        self.tokens.get(at).is_some_and(|token| token.kind == Kind::Word)
    }

    pub fn is_literal(&self, at: usize) -> bool {
        self.tokens.get(at).is_some_and(|token| token.kind == Kind::Literal)
    }

    /// A token exactly as it was written.
    pub fn written(&self, at: usize) -> Cow<'t, str> {
        String::from_utf8_lossy(&self.text[self.span(at)])
    }

    /// Several tokens on one line, with a space wherever they had anything between them.
    pub fn joined(&self, range: Range<usize>) -> String {
        self.joined_with(range, |_| None)
    }

    /// The same, with other text for some of them.
    pub fn joined_with(&self, range: Range<usize>, replacement: impl Fn(usize) -> Option<&'t str>) -> String {
        let mut text = String::new();
        for at in range.clone() {
            if at > range.start && self.span(at - 1).end < self.span(at).start {
                text.push(' ');
            }
            text += &replacement(at).map_or_else(|| self.written(at), Cow::from);
        }
        text
    }

    /// A bracket's partner; any other token itself.
    pub fn partner(&self, at: usize) -> usize {
        self.partners.get(at).copied().unwrap_or(at)
    }

    /// The tokens between an opening bracket and its partner.
    pub fn inside(&self, open: usize) -> Range<usize> {
        open + 1..self.partner(open).max(open + 1)
    }

    /// The token after `at`, or after its partner if it opens a bracket.
    pub fn skip(&self, at: usize) -> usize {
        self.partner(at).max(at).saturating_add(1)
    }

    /// The token before `at`, or before its partner if it closes a bracket.
    pub fn skip_back(&self, at: usize) -> usize {
        self.partner(at).min(at).wrapping_sub(1)
    }

    /// `from` and the tokens after it at the same depth, up to the bracket that ends them.
    pub fn siblings(&self, from: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(from), |&at| Some(self.skip(at)))
            .take_while(|&at| !matches!(self.get(at), "" | ")" | "]" | "}"))
    }

    /// `from` and the tokens before it at the same depth, back to the bracket that starts them.
    pub fn siblings_back(&self, from: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(from), |&at| Some(self.skip_back(at)))
            .take_while(|&at| !matches!(self.get(at), "" | "(" | "[" | "{"))
    }

    /// The bracket that holds the gap after a token.
    pub fn enclosing(&self, after: usize) -> Option<usize> {
        let open = self.siblings_back(after).last().map_or(after, |first| self.skip_back(first));
        (!self.get(open).is_empty()).then_some(open)
    }

    /// If `at` seems to open template arguments, the `>` that closes them.
    pub fn closing_angle(&self, at: usize) -> Option<usize> {
        if self.get(at) != "<" || !(self.is_word(at.wrapping_sub(1)) || self.get(at.wrapping_sub(1)) == "]") {
            return None;
        }
        self.balance(self.siblings(at), "<", ">")
    }

    /// If `at` seems to close template arguments, the `<` that opens them.
    pub fn opening_angle(&self, at: usize) -> Option<usize> {
        (self.get(at) == ">").then(|| self.balance(self.siblings_back(at), ">", "<"))?
    }

    fn balance(&self, path: impl Iterator<Item = usize>, up: &str, down: &str) -> Option<usize> {
        let mut depth = 0;
        path.take_while(|&at| self.get(at) != ";").find(|&at| {
            depth += i32::from(self.get(at) == up) - i32::from(self.get(at) == down);
            depth == 0
        })
    }

    /// Like [`Tokens::siblings`], with template arguments as one more kind of bracket.
    pub fn top_level(&self, from: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(from), |&at| Some(self.skip(self.closing_angle(at).unwrap_or(at))))
            .take_while(|&at| !matches!(self.get(at), "" | ")" | "]" | "}"))
    }

    /// The comma-separated declarations in a range, such as parameters.
    pub fn split(&self, range: Range<usize>) -> Vec<Range<usize>> {
        self.split_around(range, |at| self.closing_angle(at))
    }

    /// The comma-separated expressions or types in a range. There `a < b, c > d` is two comparisons, since no operand
    /// can follow template arguments.
    pub fn split_expressions(&self, range: Range<usize>) -> Vec<Range<usize>> {
        let is_operator = |close: usize| match self.get(close + 1) {
            "const" | "volatile" | "and" | "or" | "xor" | "bitand" | "bitor" | "not_eq" => false,
            ">" => self.span(close).end == self.span(close + 1).start,
            _ => self.is_word(close + 1) || self.is_literal(close + 1),
        };
        self.split_around(range, |at| self.closing_angle(at).filter(|&close| !is_operator(close)))
    }

    /// Splits at the commas outside brackets and outside the template arguments that `closing` finds.
    fn split_around(&self, range: Range<usize>, closing: impl Fn(usize) -> Option<usize>) -> Vec<Range<usize>> {
        if range.is_empty() {
            return Vec::new();
        }
        let outer = std::iter::successors(Some(range.start), |&at| Some(self.skip(closing(at).unwrap_or(at))));
        let commas = outer.take_while(|&at| at < range.end).filter(|&at| self.get(at) == ",");
        let mut start = range.start;
        commas.chain([range.end]).map(|end| std::mem::replace(&mut start, end + 1)..end).collect()
    }
}
