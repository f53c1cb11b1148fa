//! The parts of a function declaration that its text gives.

use super::{
    specifier::{end_of, skip, skip_back},
    subject::{class_key, specifiers_before},
};
use crate::source::Tokens;
use std::ops::Range;

/// A parameter of a function.
pub struct Param {
    /// The parameter's tokens, without a default argument.
    tokens: Range<usize>,
    /// The token of its name or, if it has none, the token that a name would follow.
    pub name: Result<usize, usize>,
    pub is_pack: bool,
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

const TYPE_WORDS: [&str; 18] = [
    "void", "bool", "char", "wchar_t", "char8_t", "char16_t", "char32_t", "short", "int", "long", "signed", "unsigned",
    "float", "double", "auto", "__int128", "_Float16", "__bf16",
];
const MODIFIERS: [&str; 9] =
    ["const", "volatile", "__restrict", "__restrict__", "typename", "struct", "class", "union", "enum"];

/// The parameters in the list that `open` starts; `None` if it ends in a C `...`.
pub fn params(tokens: &Tokens, open: usize) -> Option<Vec<Param>> {
    let items = tokens.items(open).into_iter().filter(|item| item.len() != 1 || tokens.get(item.start) != "void");
    items.map(|item| param(tokens, item)).collect()
}

fn param(tokens: &Tokens, item: Range<usize>) -> Option<Param> {
    let start = skip(tokens, item.start);
    let parts = || tokens.top_level(start).take_while(|&at| at < item.end && tokens.get(at) != "=");
    if tokens.get(start) == "..." {
        return None;
    }
    let end = tokens.top_level(start).take_while(|&at| at < item.end).find(|&at| tokens.get(at) == "=");
    let end = end.unwrap_or(item.end);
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
    Some(Param { tokens: start..end, name: if is_name { Ok(last) } else { Err(last) }, is_pack })
}

/// Whether the return type is visibly an arithmetic one. Only Clang can judge any other.
pub fn returns_number(tokens: &Tokens, open: usize) -> bool {
    let head: Vec<&str> = specifiers_before(tokens, open.wrapping_sub(1)).take_while(|&word| word != ">").collect();
    head.iter().any(|word| TYPE_WORDS.contains(word) && !matches!(*word, "void" | "auto"))
}

/// How the declaration with the parameter list at `open` ends.
pub fn ending(tokens: &Tokens, open: usize) -> Ending {
    let end = tokens.top_level(open).find(|&at| matches!(tokens.get(at), "{" | ";" | "," | "=" | "try" | ":"));
    match end.map(|at| (at, tokens.get(at))) {
        Some((brace, "{")) if tokens.partner(brace) > brace => Ending::Body(brace),
        Some((_, ";" | ",")) => Ending::Semicolon,
        _ => Ending::Other,
    }
}

/// Text that the declarations of one function have in common, provided that they spell its parameter types alike.
pub fn identity(tokens: &Tokens, open: usize) -> Option<Vec<String>> {
    let last = skip_back(tokens, open.wrapping_sub(1));
    let mut head = tokens.siblings_back(last).take(4).take_while(|&at| !matches!(tokens.get(at), ";" | "}"));
    let mut first = head.find(|&at| tokens.get(at) == "operator").unwrap_or(last);
    let mut path = vec![tokens.joined(first..last.wrapping_add(1))];
    first -= usize::from(tokens.get(first.wrapping_sub(1)) == "~");
    while tokens.get(first.wrapping_sub(1)) == "::" {
        let end = first.checked_sub(2)?;
        first = tokens.opening_angle(end).map_or(Some(end), |angle| angle.checked_sub(1))?;
        path.push(tokens.get(first).to_owned());
    }
    for brace in
        std::iter::successors(tokens.enclosing(first.wrapping_sub(1)), |brace| tokens.enclosing(brace.wrapping_sub(1)))
    {
        let head: Vec<&str> = specifiers_before(tokens, brace.wrapping_sub(1)).collect();
        match (class_key(tokens, brace), head.iter().position(|&word| word == "namespace")) {
            (Some(key), _) => path.push(tokens.get(skip(tokens, key + 1)).to_owned()),
            (_, Some(keyword)) => {
                path.extend(head[..keyword].iter().filter(|&&word| word != "::").map(|&word| word.to_owned()))
            }
            _ if tokens.is_literal(brace.wrapping_sub(1)) => {}
            _ => path.push(brace.to_string()),
        }
    }
    let written =
        |param: Param| param.tokens.filter(|&at| param.name != Ok(at)).map(|at| tokens.written(at) + " ").collect();
    let qualifiers = tokens
        .siblings(tokens.skip(open))
        .map(|at| tokens.get(at))
        .take_while(|word| matches!(*word, "const" | "volatile" | "&"));
    path.extend(params(tokens, open)?.into_iter().map(written).chain([qualifiers.collect()]));
    Some(path)
}

/// The parameter list of a later definition of the function that is declared with this one.
pub fn later_definition(tokens: &Tokens, open: usize) -> Option<usize> {
    let (name, wanted) = (tokens.get(skip_back(tokens, open.wrapping_sub(1))), identity(tokens, open)?);
    (open + 1..tokens.indices().end).find(|&at| {
        tokens.get(at) == "("
            && tokens.get(skip_back(tokens, at - 1)) == name
            && matches!(ending(tokens, at), Ending::Body(_))
            && identity(tokens, at).as_ref() == Some(&wanted)
    })
}
