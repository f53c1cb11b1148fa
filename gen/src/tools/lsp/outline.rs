//! Finds the path of each key and value in TOML that may be half typed, which a parser would reject.

use std::collections::HashMap;
use std::ops::Range;

use toml::de::DeTable;
use toml_parser::Source;
use toml_parser::lexer::TokenKind::{self, *};

use crate::load::format;
use crate::load::shape::{Content, Key, Shape};

/// Brackets inside more than these are not followed. No spec nests so deep.
const DEPTH: usize = 16;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    Key(String),
    Item(usize),
}

impl Step {
    pub fn key(&self) -> Option<&str> {
        if let Step::Key(key) = self { Some(key) } else { None }
    }
}

/// One part of a key, or a value that is no list or table.
pub struct Mark {
    pub path: Vec<Step>,
    pub bytes: Range<usize>,
    pub is_key: bool,
}

/// A table's header, or a key with its whole value.
pub struct Statement {
    pub path: Vec<Step>,
    pub bytes: Range<usize>,
    pub is_header: bool,
}

/// What comes next.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Due {
    #[default]
    Key,
    HeaderKey,
    Value,
    /// Punctuation, or the rest of a comment.
    Other,
}

#[derive(Default)]
pub struct Outline {
    pub marks: Vec<Mark>,
    pub statements: Vec<Statement>,
}

/// What is being typed at a cursor.
pub struct Slot {
    pub due: Due,
    /// The path of the value that is due, or of the table whose key is.
    pub path: Vec<Step>,
    /// The word or string that the cursor is in. It may be empty.
    pub token: Range<usize>,
}

type Token = (TokenKind, Range<usize>);

impl Outline {
    pub fn new(text: &str) -> Outline {
        let tokens = tokens(text);
        Scanner::run(text, &tokens, tokens.len()).outline
    }

    /// The mark that holds or ends at a byte.
    pub fn mark_at(&self, offset: usize) -> Option<&Mark> {
        self.marks.iter().rfind(|mark| mark.bytes.start <= offset && offset <= mark.bytes.end)
    }

    /// The values at a path, or in the list there.
    pub fn values<'a>(&'a self, path: &'a [Step]) -> impl Iterator<Item = &'a Mark> {
        let is_there = move |mark: &Mark| matches!(mark.path.strip_prefix(path), Some([] | [Step::Item(_)]));
        self.marks.iter().filter(move |mark| !mark.is_key && is_there(mark))
    }
}

pub fn slot(text: &str, cursor: usize) -> Slot {
    let tokens = tokens(text);
    let is_before = |(kind, bytes): &Token| {
        let token = &text[bytes.clone()];
        let is_open = matches!(kind, Atom | Comment) || is_word(*kind) && unquoted(token).len() + 1 >= token.len();
        bytes.end < cursor || bytes.end == cursor && !is_open
    };
    let count = tokens.iter().take_while(|token| is_before(token)).count();
    let Scanner { due, path, .. } = Scanner::run(text, &tokens, count);
    match tokens.get(count).filter(|token| token.1.start < cursor || token.1.start == cursor && token.0 == Atom) {
        Some((kind, bytes)) if is_word(*kind) => Slot { due, path, token: bytes.clone() },
        Some(_) => Slot { due: Due::Other, path, token: cursor..cursor },
        None => Slot { due, path, token: cursor..cursor },
    }
}

/// The text with spaces for each statement that is not TOML, so that the rest can be read where it stands.
pub fn mended(text: &str) -> String {
    let (mut mended, mut is_in_bad_table) = (text.to_owned(), false);
    for Statement { bytes, is_header, .. } in Outline::new(text).statements {
        let is_bad = DeTable::parse(&text[bytes.clone()]).is_err();
        is_in_bad_table = if is_header { is_bad } else { is_in_bad_table };
        if is_bad || is_in_bad_table {
            mended.replace_range(bytes.clone(), &" ".repeat(bytes.len()));
        }
    }
    mended
}

/// A key or string without its quotes, the last of which may be missing.
pub fn unquoted(token: &str) -> &str {
    let is_escaped = |text: &str| token.starts_with('"') && (text.len() - text.trim_end_matches('\\').len()) % 2 == 1;
    let inner = |quote| {
        token.strip_prefix(quote).map(|rest| rest.strip_suffix(quote).filter(|text| !is_escaped(text)).unwrap_or(rest))
    };
    ["\"\"\"", "'''", "\"", "'"].into_iter().find_map(inner).unwrap_or(token)
}

/// The bytes of a token that are inside its quotes.
pub fn inside(text: &str, token: Range<usize>) -> Range<usize> {
    let written = &text[token.clone()];
    let start =
        token.start + ["\"\"\"", "'''", "\"", "'"].iter().find(|q| written.starts_with(*q)).map_or(0, |q| q.len());
    start..start + unquoted(written).len()
}

/// What the format allows at a path: each shape, and the last of the format's own keys on the way.
pub fn format_at(path: &[Step]) -> (Vec<&'static Shape>, Option<&'static Key>) {
    let (mut shapes, mut last) = (vec![&Shape::Record(&[format::FILE])], None);
    for step in path {
        let next = shapes.iter().find_map(|shape| match (shape, step) {
            (Shape::List(item) | Shape::Growing(item), Step::Item(_)) | (Shape::Map(item), Step::Key(_)) => Some(*item),
            (Shape::Record(groups), Step::Key(name)) => {
                last = groups.iter().copied().flatten().find(|key| key.name == name);
                last.map(|key| &key.shape)
            }
            _ => None,
        });
        shapes = match next {
            Some(Shape::Either(choices)) => choices.iter().collect(),
            Some(shape) => vec![shape],
            None => return (Vec::new(), None),
        };
    }
    (shapes, last)
}

pub fn content(path: &[Step]) -> Content {
    format_at(path).1.map_or(Content::Plain, |key| key.content)
}

/// A path without its positions in lists.
pub fn keys_of(path: &[Step]) -> Vec<&str> {
    path.iter().filter_map(Step::key).collect()
}

fn tokens(text: &str) -> Vec<Token> {
    let tokens = Source::new(text).lex().map(|token| (token.kind(), token.span().start()..token.span().end()));
    tokens.filter(|token| !matches!(token.0, Whitespace | Eof)).collect()
}

fn is_word(kind: TokenKind) -> bool {
    matches!(kind, Atom | BasicString | LiteralString | MlBasicString | MlLiteralString)
}

/// The positions among the tokens of the opening brackets that nothing closes, in order.
fn unclosed(tokens: &[Token]) -> Vec<usize> {
    let mut open: Vec<usize> = Vec::new();
    for (at, token) in tokens.iter().enumerate() {
        match token.0 {
            LeftSquareBracket | LeftCurlyBracket => open.push(at),
            RightSquareBracket | RightCurlyBracket => drop(open.pop()),
            _ => {}
        }
    }
    open
}

/// A list or inline table that the scanner is in.
struct Bracket {
    path: Vec<Step>,
    /// For a list, the items so far.
    items: Option<usize>,
    is_unclosed: bool,
}

#[derive(Default)]
struct Scanner {
    outline: Outline,
    due: Due,
    path: Vec<Step>,
    /// The path of the last header.
    table: Vec<Step>,
    brackets: Vec<Bracket>,
    /// The position of the last table in each list that `[[headers]]` make.
    lists: HashMap<Vec<Step>, usize>,
    /// Whether a statement has begun and not ended.
    is_inside: bool,
}

impl Scanner {
    /// Scans the first `count` tokens. The others only tell which brackets are closed.
    fn run(text: &str, tokens: &[Token], count: usize) -> Scanner {
        let (mut scanner, unclosed) = (Scanner::default(), unclosed(tokens));
        for (at, (kind, bytes)) in tokens.iter().enumerate().take(count).filter(|(_, token)| token.0 != Comment) {
            if *kind == Newline {
                let is_lost = scanner.brackets.last().is_some_and(|bracket| bracket.is_unclosed);
                if scanner.brackets.is_empty() || is_lost && starts_statement(&tokens[at + 1..]) {
                    scanner.brackets.clear();
                    (scanner.path, scanner.due, scanner.is_inside) = (scanner.table.clone(), Due::Key, false);
                }
                continue;
            }
            if !std::mem::replace(&mut scanner.is_inside, true) {
                let (path, is_header) = (scanner.table.clone(), *kind == LeftSquareBracket);
                scanner.outline.statements.push(Statement { path, bytes: bytes.clone(), is_header });
                if is_header {
                    (scanner.path, scanner.table, scanner.due) = (Vec::new(), Vec::new(), Due::HeaderKey);
                    continue;
                }
            }
            let statement = scanner.outline.statements.last_mut().expect("one has begun");
            statement.bytes.end = bytes.end;
            let (start, is_header) = (statement.bytes.start, statement.is_header);
            if is_header {
                scanner.header(*kind, text, bytes, text[start..].starts_with("[["));
            } else {
                scanner.pair(*kind, text, bytes, unclosed.binary_search(&at).is_ok());
            }
        }
        scanner
    }

    fn header(&mut self, kind: TokenKind, text: &str, bytes: &Range<usize>, is_list: bool) {
        match kind {
            Dot => {
                self.path.extend(self.lists.get(&self.path).map(|&last| Step::Item(last)));
                self.due = Due::HeaderKey;
            }
            RightSquareBracket if is_list && matches!(self.path.last(), Some(Step::Key(_))) => {
                let last = self.lists.entry(self.path.clone()).and_modify(|last| *last += 1).or_default();
                self.path.push(Step::Item(*last));
            }
            _ if is_word(kind) && self.due == Due::HeaderKey => self.key(text, bytes),
            _ => {}
        }
        self.table = self.path.clone();
        self.name_statement();
    }

    fn pair(&mut self, kind: TokenKind, text: &str, bytes: &Range<usize>, is_unclosed: bool) {
        match (kind, self.due) {
            (Dot, Due::Other) => self.due = Due::Key,
            (Equals, _) => {
                self.due = Due::Value;
                if self.brackets.is_empty() {
                    self.name_statement();
                }
            }
            (LeftSquareBracket | LeftCurlyBracket, _) => {
                let items = (kind == LeftSquareBracket).then_some(0);
                self.path.truncate(DEPTH);
                self.brackets.push(Bracket { path: self.path.clone(), items, is_unclosed });
                self.next_in_bracket();
            }
            (Comma, _) => self.next_in_bracket(),
            (RightSquareBracket | RightCurlyBracket, _) => {
                self.brackets.pop();
                self.due = Due::Other;
            }
            (_, Due::Key) if is_word(kind) => self.key(text, bytes),
            (_, Due::Value) if is_word(kind) => self.mark(bytes, false),
            _ => {}
        }
    }

    fn next_in_bracket(&mut self) {
        let Some(Bracket { path, items, .. }) = self.brackets.last_mut() else { return };
        (self.path, self.due) = (path.clone(), if items.is_some() { Due::Value } else { Due::Key });
        if let Some(items) = items {
            self.path.push(Step::Item(*items));
            *items += 1;
        }
    }

    fn key(&mut self, text: &str, bytes: &Range<usize>) {
        self.path.truncate(DEPTH);
        self.path.push(Step::Key(unquoted(&text[bytes.clone()]).into()));
        self.mark(bytes, true);
    }

    fn mark(&mut self, bytes: &Range<usize>, is_key: bool) {
        self.outline.marks.push(Mark { path: self.path.clone(), bytes: bytes.clone(), is_key });
        self.due = Due::Other;
    }

    fn name_statement(&mut self) {
        self.outline.statements.last_mut().expect("one has begun").path = self.path.clone();
    }
}

/// Whether a line is a header, or a key and `=`.
fn starts_statement(line: &[Token]) -> bool {
    let after_key = line.iter().find(|token| !is_word(token.0) && token.0 != Dot);
    line.first().is_some_and(|token| token.0 == LeftSquareBracket) || after_key.is_some_and(|token| token.0 == Equals)
}
