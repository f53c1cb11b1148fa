//! Parses the text of attributes, for a compiler that has no parser of its own for them.

use std::ops::Range;

use super::arguments::Argument;
use super::check::outcome;
use super::diagnostic::COUNT;
use super::spellings::SYNTAXES;
use super::{Diagnostic, Options, Placed, Spelling, Subject, Syntax, Value};

/// The most brackets inside each other in one attribute.
const NESTING: usize = 32;

/// One attribute as it is written.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Written {
    /// The syntax that it is in.
    pub syntax: Syntax,
    /// Empty if it has none.
    pub namespace: String,
    /// The name after the namespace.
    pub name: String,
    /// A compiler that evaluates constants puts their values here before it calls [`Written::check`].
    pub arguments: Vec<Argument>,
    /// Whether it has parentheses, which tells `a()` from `a`.
    pub has_parentheses: bool,
    /// Its bytes in the text, from its name to the end of its arguments.
    pub span: Range<usize>,
}

/// Text that begins as an attribute and is none.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Error {
    /// The byte at which it goes wrong.
    pub offset: usize,
    /// What is wrong.
    pub message: String,
}

impl std::fmt::Display for Error {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl Written {
    /// Looks the name up, and checks the use and its arguments. Gives the attribute unless it is to be dropped.
    pub fn check<L: Clone>(
        &self,
        options: &Options,
        subject: Subject,
        place: &L,
        diagnostics: &mut Vec<Diagnostic<L>>,
    ) -> Option<Placed<L>> {
        let spelling = Spelling::find_or_report(options, self.syntax, &self.namespace, &self.name, place, diagnostics)?;
        if !spelling.check_use(options, subject, Some(self.arguments.len()), place, diagnostics) {
            return None;
        }
        let definition = spelling.kind.definition();
        if self.arguments.is_empty()
            && definition.parentheses == Some(!self.has_parentheses)
            && spelling.kind.ignored(options).is_none()
        {
            let what = if self.has_parentheses { "takes no empty parentheses" } else { "needs parentheses" };
            let message = format!("'{spelling}' attribute {what}{}", outcome(definition.on_malformed));
            diagnostics.push(Diagnostic::new(COUNT, definition.on_malformed, place, message));
            return None;
        }
        let attr = spelling.kind.check_arguments(options, &self.arguments, place, diagnostics)?;
        Some(Placed { attr, spelling: Some(spelling), place: place.clone() })
    }
}

/// Parses the attributes, in any of these syntaxes, at the start of `text`. Gives them and the text that follows.
pub fn parse<'a>(syntaxes: &[Syntax], text: &'a str) -> Result<(Vec<Written>, &'a str), Error> {
    let (mut cursor, mut found) = (Cursor { text, at: 0 }, Vec::new());
    loop {
        cursor.skip_space();
        let opened = syntaxes.iter().rev().filter_map(|&syntax| cursor.open(syntax));
        let Some((syntax, inside, closing)) = opened.max_by_key(|(_, inside, _)| inside.at) else {
            return Ok((found, cursor.rest()));
        };
        cursor = inside;
        if (Cursor { text: closing, at: 0 }).is_done() {
            found.push(cursor.attribute(syntax, false)?);
            continue;
        }
        if !SYNTAXES[syntax as usize].2 {
            found.push(cursor.attribute(syntax, true)?);
            if cursor.eat(closing) {
                continue;
            }
            return cursor.fail(format!("expected '{}'", closing.trim()));
        }
        while !cursor.eat(closing) {
            found.push(cursor.attribute(syntax, true)?);
            if !cursor.eat(",") && !cursor.clone().eat(closing) {
                return cursor.fail(format!("expected ',' or '{}'", closing.trim()));
            }
        }
    }
}

#[derive(Clone)]
struct Cursor<'a> {
    text: &'a str,
    at: usize,
}

fn is_name_part(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_' || !byte.is_ascii()
}

impl<'a> Cursor<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn peek(&self) -> Option<u8> {
        self.text.as_bytes().get(self.at).copied()
    }

    fn fail<T>(&mut self, message: impl Into<String>) -> Result<T, Error> {
        self.skip_space();
        Err(Error { offset: self.at, message: message.into() })
    }

    /// Skips white space and comments.
    fn skip_space(&mut self) {
        loop {
            let rest = self.rest();
            self.at += match rest.as_bytes() {
                [b' ' | b'\t' | b'\r' | b'\n', ..] => 1,
                [0xef, 0xbb, 0xbf, ..] => 3,
                [b'/', b'/', ..] => rest.find('\n').unwrap_or(rest.len()),
                [b'/', b'*', ..] => rest[2..].find("*/").map_or(rest.len(), |end| end + 4),
                _ => return,
            };
        }
    }

    fn is_done(&self) -> bool {
        self.clone().token().is_empty()
    }

    /// Takes a word or one other character. It is empty at the end.
    fn token(&mut self) -> &'a str {
        self.skip_space();
        let rest = self.rest();
        let length = rest.bytes().take_while(|&byte| is_name_part(byte)).count().max(1).min(rest.len());
        self.at += length;
        &rest[..length]
    }

    /// Takes the tokens of `wanted`, if they all come next.
    fn eat(&mut self, wanted: &str) -> bool {
        let (mut wanted, mut ahead) = (Cursor { text: wanted, at: 0 }, self.clone());
        while !wanted.is_done() {
            if wanted.token() != ahead.token() {
                return false;
            }
        }
        *self = ahead;
        true
    }

    /// Takes a name, or names with `::` between them, or with `.` too if `has_dots`.
    fn path(&mut self, has_dots: bool) -> Option<String> {
        let (mut path, mut ahead) = (String::new(), self.clone());
        loop {
            let name = ahead.token();
            if !name.bytes().next().is_some_and(|first| is_name_part(first) && !first.is_ascii_digit()) {
                return None;
            }
            path += name;
            match ["::", "."].into_iter().take(1 + usize::from(has_dots)).find(|separator| ahead.eat(separator)) {
                Some(separator) => path += separator,
                None => break,
            }
        }
        *self = ahead;
        Some(path)
    }

    /// If a syntax begins here: it, the place after its opening, and its closing. With no opening, as for a keyword,
    /// only a name that the spec has begins it.
    fn open(&self, syntax: Syntax) -> Option<(Syntax, Cursor<'a>, &'static str)> {
        let (opening, closing) = SYNTAXES[syntax as usize].0.split_once("{}")?;
        let mut inside = self.clone();
        let is_known =
            |name: String| Spelling::all().iter().any(|each| each.syntax == syntax && each.to_string() == name);
        let begins = inside.eat(opening) && (inside.at > self.at || inside.clone().path(false).is_some_and(is_known));
        begins.then_some((syntax, inside, closing))
    }

    /// `name = value` is possible only where a closing shows its end.
    fn attribute(&mut self, syntax: Syntax, is_enclosed: bool) -> Result<Written, Error> {
        self.skip_space();
        let start = self.at;
        let Some(path) = self.path(false) else { return self.fail("expected the name of an attribute") };
        let (namespace, name) = path.rsplit_once("::").unwrap_or(("", &path));
        let has_parentheses = self.eat("(");
        let arguments = if has_parentheses {
            self.arguments(1)?
        } else if is_enclosed && self.eat("=") {
            vec![Argument::Assigned(Box::new(self.value(0)?))]
        } else {
            Vec::new()
        };
        Ok(Written {
            syntax,
            namespace: namespace.to_owned(),
            name: name.to_owned(),
            arguments,
            has_parentheses,
            span: start..self.at,
        })
    }

    /// The arguments after an opening parenthesis, up to and with the closing one.
    fn arguments(&mut self, depth: usize) -> Result<Vec<Argument>, Error> {
        let mut arguments = Vec::new();
        while !self.eat(")") {
            let mut ahead = self.clone();
            arguments.push(match ahead.path(false).filter(|_| ahead.eat("=") && ahead.peek() != Some(b'=')) {
                Some(name) => {
                    *self = ahead;
                    Argument::Named(name, Box::new(self.value(depth)?))
                }
                None => self.value(depth)?,
            });
            if !self.eat(",") && !self.clone().eat(")") {
                return self.fail("expected ',' or ')'");
            }
        }
        Ok(arguments)
    }

    /// Takes all up to the next comma or closing bracket, and says what it is.
    fn value(&mut self, depth: usize) -> Result<Argument, Error> {
        self.skip_space();
        let start = self.at;
        self.skip_value(depth)?;
        if self.at == start {
            return self.fail("expected an argument");
        }
        let whole = Cursor { text: &self.text[..self.at], at: start };
        let (mut ahead, text) = (whole.clone(), whole.rest());
        let argument = match ahead.path(true) {
            Some(name) if ahead.eat("(") => ahead.arguments(depth + 1).ok().map(|inner| Argument::Nested(name, inner)),
            Some(name) => Some(Argument::Identifier(name)),
            None if text.starts_with('"') => ahead.string()?.map(Argument::String),
            None => return Ok(number(text).unwrap_or_else(|| Argument::Expr(text.to_owned()))),
        };
        Ok(argument.filter(|_| ahead.is_done()).unwrap_or_else(|| Argument::Expr(text.to_owned())))
    }

    fn skip_value(&mut self, depth: usize) -> Result<(), Error> {
        let mut closings = Vec::new();
        loop {
            let mut ahead = self.clone();
            ahead.skip_space();
            match (ahead.peek(), closings.last().copied()) {
                (None | Some(b',' | b')' | b']' | b'}'), None) => return Ok(()),
                (found, Some(closing)) if found == Some(closing) => drop(closings.pop()),
                (None | Some(b')' | b']' | b'}'), Some(closing)) => {
                    return ahead.fail(format!("expected '{}'", char::from(closing)));
                }
                (Some(b'(' | b'[' | b'{'), _) if depth + closings.len() >= NESTING => {
                    return ahead.fail(format!("brackets nest deeper than the limit of {NESTING}"));
                }
                (Some(b'('), _) => closings.push(b')'),
                (Some(b'['), _) => closings.push(b']'),
                (Some(b'{'), _) => closings.push(b'}'),
                _ => {}
            }
            if ahead.peek() == Some(b'"') {
                ahead.string()?;
            } else {
                ahead.token();
            }
            *self = ahead;
        }
    }

    /// Takes a string literal. It has no text if it has an escape that languages read differently.
    fn string(&mut self) -> Result<Option<String>, Error> {
        let (mut text, mut is_plain, mut chars) = (String::new(), true, self.rest().char_indices().skip(1));
        while let Some((at, next)) = chars.next() {
            match next {
                '"' => {
                    self.at += at + 1;
                    return Ok(is_plain.then_some(text));
                }
                '\\' => match chars.next().map(|escaped| escaped.1) {
                    Some('n') => text.push('\n'),
                    Some('r') => text.push('\r'),
                    Some('t') => text.push('\t'),
                    Some(same @ ('\\' | '"' | '\'')) => text.push(same),
                    _ => is_plain = false,
                },
                '\r' if self.rest()[at..].starts_with("\r\n") => {}
                _ => text.push(next),
            }
        }
        self.fail("the string has no end")
    }
}

/// An integer or a decimal number. `010` is neither, since it is 8 in some languages and 10 in others.
fn number(text: &str) -> Option<Argument> {
    let (sign, magnitude) = text.strip_prefix('-').map_or(("", text), |magnitude| ("-", magnitude));
    if !magnitude.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
        return None;
    }
    let plain = magnitude.replace(['_', '\''], "").to_ascii_lowercase();
    let prefixed = [("0x", 16), ("0o", 8), ("0b", 2)]
        .into_iter()
        .find_map(|(prefix, radix)| Some((plain.strip_prefix(prefix)?, radix)));
    let (digits, radix) = prefixed.unwrap_or((&plain, 10));
    let digits = digits.trim_end_matches(['u', 'i', 'l']);
    if digits.chars().all(|digit| digit.is_digit(radix)) {
        let int = i128::from_str_radix(&format!("{sign}{digits}"), radix).ok()?;
        return (radix != 10 || digits == "0" || !digits.starts_with('0')).then_some(Argument::Value(Value::Int(int)));
    }
    let decimal = plain.strip_suffix(['f', 'h']).unwrap_or(&plain);
    let (mantissa, exponent) = decimal.split_once('e').unwrap_or((decimal, "0"));
    let exponent = exponent.strip_prefix(['+', '-']).unwrap_or(exponent);
    let is_digits = |text: &str| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit());
    (is_digits(&mantissa.replace('.', "")) && is_digits(exponent)).then(|| Argument::Number(format!("{sign}{decimal}")))
}
