//! Preprocessed text: its tokens, and the file, line and column that each came from.

mod angles;
mod lexer;
mod lines;
mod macros;
mod positions;
mod switches;
mod tokens;
mod written;

pub use lines::{Author, LIBRARY_HEADER, Lines, PRELUDE, Place, Step, Stretch};
pub use switches::{OWN_SWITCH, Wish};
pub use tokens::Tokens;
pub use written::Written;

use std::{borrow::Cow, ops::Range};

/// A line and a column, both from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Spot {
    pub line: u32,
    pub column: u32,
}

/// The tokens that one use of a macro expanded to. They all have the line and column of the macro's name.
pub struct Expansion {
    pub tokens: Range<usize>,
    /// Where the last token of the use is: the name, or the `)` after the arguments.
    pub end: Spot,
}

/// A line that starts with `#`.
pub struct Directive<'t> {
    pub kind: DirectiveKind,
    pub text: Cow<'t, [u8]>,
    pub line: u32,
    /// The index of the [`Stretch`] that it lies in. For a line marker, that is the stretch which the marker starts.
    pub stretch: usize,
    /// The token that follows it.
    pub next: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DirectiveKind {
    /// A line marker, such as `# 12 "file" 3`.
    Marker,
    /// `#define` or `#undef`.
    Macro,
    /// Anything that the parser acts on, which is mostly `#pragma`.
    Pragma,
}

impl Directive<'_> {
    /// The tokens after the `#`.
    pub fn tokens(&self) -> Tokens<'_> {
        Tokens::of_part(&self.text, 1..self.text.len())
    }

    /// The name that a `#define` or an `#undef` is about.
    pub fn macro_name(&self) -> Option<&[u8]> {
        let rest = self.text.strip_prefix(b"#define ").or(self.text.strip_prefix(b"#undef "))?;
        rest.split(|byte| b" (".contains(byte)).next()
    }
}

/// A preprocessed file. It is bytes, since a string literal need not be UTF-8.
pub struct Source<'t> {
    pub text: &'t [u8],
    pub tokens: Tokens<'t>,
    pub lines: Lines,
    pub directives: Vec<Directive<'t>>,
    /// Where each token was written.
    spots: Vec<Spot>,
    /// In order.
    pub expansions: Vec<Expansion>,
    /// Whether the user supplied the text already preprocessed. If so, its lines, columns and `#define`s are kept as
    /// they are. Otherwise it is the output of attrcc's own run of `clang -E`.
    pub is_input: bool,
}

impl<'t> Source<'t> {
    /// Text that was preprocessed before attrcc got it.
    pub fn new(text: &'t [u8]) -> Self {
        Self::read(text, true)
    }

    /// What `clang -E -dD` printed. Its columns are Clang's until [`Source::restore_positions`] has run.
    pub fn printed(text: &'t [u8]) -> Self {
        Self::read(text, false)
    }

    fn read(text: &'t [u8], is_input: bool) -> Self {
        let lexed = lexer::lex(text);
        let (mut lines, mut directives) = (Lines::new(), Vec::new());
        let mut spots = Vec::with_capacity(lexed.tokens.len());
        let mut cursor = written::Cursor::new(text);
        let mut pending = lexed.directives.into_iter().peekable();
        // Moves the cursor over a token or directive, and returns where it starts. The line numbers of `clang -E` do
        // not count the line breaks that it prints inside a raw string, so they are not counted here either.
        let pass = |cursor: &mut written::Cursor, span: &Range<usize>| {
            let spot = cursor.advance(span.start);
            if !is_input {
                cursor.advance(span.end);
                cursor.line = spot.line;
            }
            spot
        };
        for next in 0..=lexed.tokens.len() {
            let token = lexed.tokens.get(next).map(|token| &token.span);
            while let Some(span) = pending.next_if(|span| token.is_none_or(|token| span.start < token.start)) {
                let line = pass(&mut cursor, &span).line;
                let written = &text[span.clone()];
                let kind = match lines.mark(text, span.clone(), next) {
                    Some(first_line) => {
                        cursor.advance((span.end + 1).min(text.len()));
                        cursor.line = first_line;
                        DirectiveKind::Marker
                    }
                    None if written.starts_with(b"#define ") || written.starts_with(b"#undef ") => DirectiveKind::Macro,
                    None => DirectiveKind::Pragma,
                };
                directives.push(Directive {
                    kind,
                    text: written.into(),
                    line,
                    stretch: lines.stretches.len() - 1,
                    next,
                });
            }
            if let (Some(token), Some(stretch)) = (token, lines.stretches.last_mut()) {
                let spot = pass(&mut cursor, token);
                spots.push(spot);
                (stretch.tokens.end, stretch.end) = (next + 1, spot.line + 1);
            }
        }
        let pragmas = directives.iter().filter(|each| each.kind == DirectiveKind::Pragma);
        lines.switches = pragmas.filter_map(switches::Switch::read).collect();
        let tokens = Tokens::new(text, lexed.tokens);
        Self { text, tokens, lines, directives, spots, expansions: Vec::new(), is_input }
    }

    pub fn spot(&self, token: usize) -> Spot {
        self.spots.get(token).or(self.spots.last()).copied().unwrap_or(Spot { line: 1, column: 1 })
    }

    /// Where a token came from.
    pub fn place(&self, token: usize) -> Place {
        let Spot { line, column } = self.spot(token);
        Place { file: self.lines.stretch(token).file.clone(), line, column }
    }

    /// The tokens that came from the line of a place, which may be one that debug information gives.
    pub fn tokens_on_line<'s>(&'s self, place: &Place) -> impl Iterator<Item = usize> + use<'s, 't> {
        let Place { file, line, .. } = self.lines.canonical(place);
        let stretches = self.lines.stretches.iter().filter(move |stretch| stretch.file == file && stretch.line <= line);
        stretches.flat_map(|stretch| stretch.tokens.clone()).filter(move |&token| self.spots[token].line == line)
    }

    /// The use of a macro that a token came from.
    pub fn expansion(&self, token: usize) -> Option<&Expansion> {
        let index = self.expansions.partition_point(|expansion| expansion.tokens.end <= token);
        self.expansions.get(index).filter(|expansion| expansion.tokens.contains(&token))
    }

    /// The tokens and pragmas that one author wrote, in order.
    pub fn code_of(&self, author: Author) -> Vec<&[u8]> {
        let (mut code, mut pragmas) = (Vec::new(), self.pragmas().peekable());
        for (index, stretch) in self.lines.stretches.iter().enumerate().filter(|(_, each)| each.author == author) {
            for at in stretch.tokens.start..=stretch.tokens.end {
                while let Some(pragma) = pragmas.next_if(|pragma| (pragma.stretch, pragma.next) <= (index, at)) {
                    code.extend((pragma.stretch == index).then_some(&*pragma.text));
                }
                code.extend((at < stretch.tokens.end).then(|| self.tokens.bytes(at)));
            }
        }
        code
    }

    /// The name of a stretch's file, in quotes, as a line marker must spell it.
    pub fn quoted_name(&self, stretch: &Stretch) -> &'t [u8] {
        if stretch.quoted.is_empty() { b"\"<input>\"" } else { &self.text[stretch.quoted.clone()] }
    }

    /// The `#define` and `#undef` lines of one author.
    pub fn macros_of(&self, author: Author) -> impl Iterator<Item = &Directive<'t>> {
        let is_chosen = move |each: &&Directive| self.lines.stretches[each.stretch].author == author;
        self.directives.iter().filter(|each| each.kind == DirectiveKind::Macro).filter(is_chosen)
    }

    pub fn pragmas(&self) -> impl Iterator<Item = &Directive<'t>> {
        self.directives.iter().filter(|directive| directive.kind == DirectiveKind::Pragma)
    }
}
