//! Preprocessed text: its tokens, and the way back to the user's files.

mod lexer;
mod lines;
mod tokens;

pub use lines::{Lines, Place, Stretch, is_macro};
pub use tokens::Tokens;

/// A preprocessed file. It is bytes, since a string literal need not be UTF-8.
pub struct Source<'t> {
    pub text: &'t [u8],
    pub tokens: Tokens<'t>,
    pub lines: Lines<'t>,
}

impl<'t> Source<'t> {
    pub fn new(text: &'t [u8]) -> Self {
        let lexed = lexer::lex(text);
        Self { text, tokens: Tokens::new(text, lexed.tokens), lines: Lines::new(text, &lexed.directives) }
    }

    /// Where a token came from.
    pub fn place(&self, token: usize) -> Place {
        self.lines.place(self.tokens.span(token).start)
    }
}
