//! Reads the parameters, return type and body of a function declaration from its tokens alone.

use super::{
    Target,
    specifier::{end_of, skip, skip_back},
};
use crate::source::Tokens;
use std::ops::Range;

/// A parameter of a function.
pub struct Param {
    /// The parameter's tokens, without a default argument.
    pub(super) tokens: Range<usize>,
    /// `Ok` holds the token of its name. For an unnamed parameter, `Err` holds the token after which a name can be
    /// inserted.
    pub name: Result<usize, usize>,
    pub is_pack: bool,
    /// Whether it is written with `&` or `&&`.
    pub is_reference: bool,
}

/// How a function declaration ends.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Ending {
    Semicolon,
    /// With the body that this brace opens.
    Body(usize),
    /// With `= default`, `= delete`, a function-try-block or member initialisers.
    Other,
}

pub const TYPE_WORDS: [&str; 18] = [
    "void", "bool", "char", "wchar_t", "char8_t", "char16_t", "char32_t", "short", "int", "long", "signed", "unsigned",
    "float", "double", "auto", "__int128", "_Float16", "__bf16",
];
const MODIFIERS: [&str; 10] =
    ["this", "const", "volatile", "__restrict", "__restrict__", "typename", "struct", "class", "union", "enum"];

fn is_number(word: &str) -> bool {
    TYPE_WORDS.contains(&word) && !matches!(word, "void" | "auto")
}

/// The parameters in the list that `open` starts; `None` if it ends in a C `...`.
pub fn params(tokens: &Tokens, open: usize) -> Option<Vec<Param>> {
    let is_void = |item: &Range<usize>| item.len() == 1 && tokens.get(item.start) == "void";
    tokens
        .split(tokens.inside(open))
        .into_iter()
        .filter(|item| !is_void(item))
        .map(|item| param(tokens, item))
        .collect()
}

fn param(tokens: &Tokens, item: Range<usize>) -> Option<Param> {
    let start = skip(tokens, item.start);
    let parts = || tokens.top_level(start).take_while(|&at| at < item.end && tokens.get(at) != "=");
    // `f(int, ...)` and `f(int...)` are both C variadic functions, whereas `f(T...)` may take a pack.
    if parts().find(|&at| !is_number(tokens.get(at))).is_some_and(|at| tokens.get(at) == "..." && at + 1 == item.end) {
        return None;
    }
    let end = tokens.top_level(start).take_while(|&at| at < item.end).find(|&at| tokens.get(at) == "=");
    let end = end.unwrap_or(item.end);
    // The name is the last token, except in `int (*name)(int)` and `int name[2]`.
    let nested = parts().find(|&at| tokens.get(at) == "(" && matches!(tokens.get(at + 1), "*" | "&"));
    let bounds = parts().find(|&at| tokens.get(at) == "[" && end_of(tokens, at).is_none());
    let last = skip_back(tokens, nested.map(|open| tokens.partner(open)).or(bounds).unwrap_or(end).wrapping_sub(1));
    let word = tokens.get(last);
    let is_name = tokens.is_word(last)
        && !TYPE_WORDS.contains(&word)
        && !MODIFIERS.contains(&word)
        && tokens.get(last.wrapping_sub(1)) != "::"
        && (start..last).any(|at| !MODIFIERS.contains(&tokens.get(at)));
    let is_pack = parts().any(|at| tokens.get(at) == "...");
    let is_reference = parts().any(|at| tokens.get(at) == "&");
    Some(Param { tokens: start..end, name: if is_name { Ok(last) } else { Err(last) }, is_pack, is_reference })
}

/// The tokens of a declaration before its parameter list at `open`.
pub fn head(tokens: &Tokens, open: usize) -> Range<usize> {
    let before = tokens.declaration_back(open.wrapping_sub(1)).take_while(|&at| tokens.get(at) != ":");
    before.last().map_or(open, |first| tokens.partner(first).min(first))..open
}

/// The words before a function's name, without its template parameters and attributes.
pub fn specifiers<'t>(tokens: &Tokens<'t>, open: usize) -> Vec<&'t str> {
    let (mut words, mut at, name) = (Vec::new(), head(tokens, open).start, skip_back(tokens, open.wrapping_sub(1)));
    loop {
        at = skip(tokens, at);
        match tokens.get(at) {
            _ if at >= name => return words,
            "template" => at = tokens.closing_angle(at + 1).unwrap_or(at),
            word => words.push(word),
        }
        at += 1;
    }
}

/// The words from a parameter list to the body, or to whatever else ends the declaration.
pub fn tail<'t>(tokens: &Tokens<'t>, open: usize) -> Vec<&'t str> {
    let words = tokens.siblings(open).map(|at| tokens.get(at));
    words.take_while(|word| !matches!(*word, "{" | ";" | "=" | "requires")).collect()
}

/// The `(` of a function's or a lambda's parameters. For a lambda that has none, the token where it would be.
pub fn start(tokens: &Tokens, target: Target) -> Option<usize> {
    match target {
        Target::Function { params } => Some(params),
        Target::Lambda { head, has_params: true } => Some(tokens.partner(head)),
        Target::Lambda { head, has_params: false } => Some(head + 1),
        _ => None,
    }
}

pub fn is_explicit_specialisation(tokens: &Tokens, open: usize) -> bool {
    head(tokens, open).any(|at| [0, 1, 2].map(|step| tokens.get(at + step)) == ["template", "<", ">"])
}

/// Whether the return type is visibly a number, a pointer or a reference. Only Clang can judge any other.
pub fn returns_value(tokens: &Tokens, open: usize) -> bool {
    let words = |from| tokens.top_level(from).map(|at| (at, tokens.get(at)));
    let leading = words(head(tokens, open).start).take_while(|&(at, word)| at < open && word != "operator");
    let trailing = words(open).take_while(|&(_, word)| word != ";").skip_while(|&(_, word)| word != "->");
    // Stop at `requires`, since the `&&` of a constraint would be taken for a reference.
    let mut both =
        leading.take_while(|&(_, word)| word != "requires").chain(trailing.take_while(|&(_, word)| word != "requires"));
    both.any(|(_, word)| matches!(word, "*" | "&") || is_number(word))
}

/// How the declaration with the parameter list at `open` ends.
pub fn ending(tokens: &Tokens, open: usize) -> Ending {
    let ends = |at: usize| match tokens.get(at) {
        "{" => !tokens.opens_requirements(at),
        word => matches!(word, ";" | "," | "=" | "try" | ":"),
    };
    match tokens.top_level(open).find(|&at| ends(at)).map(|at| (at, tokens.get(at))) {
        Some((brace, "{")) if tokens.partner(brace) > brace => Ending::Body(brace),
        Some((_, ";" | ",")) => Ending::Semicolon,
        _ => Ending::Other,
    }
}

/// If a lambda starts at this token, the brace that opens its body.
pub fn lambda_body(tokens: &Tokens, captures: usize) -> Option<usize> {
    let before = captures.wrapping_sub(1);
    let is_subscript = match tokens.get(before) {
        "return" | "co_return" | "co_yield" | "else" | "do" => false,
        text => matches!(text, "]" | ")" | "[") || tokens.is_word(before) || tokens.is_literal(before),
    };
    if tokens.get(captures) != "[" || is_subscript || end_of(tokens, captures).is_some() {
        return None;
    }
    if let Ending::Body(body) = ending(tokens, captures) { Some(body) } else { None }
}
