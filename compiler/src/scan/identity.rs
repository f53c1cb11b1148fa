//! Decides from their tokens whether two declarations declare the same function or class. An attribute may be on a
//! forward declaration, while the rewriter has to edit the definition.

use super::{
    function::{Ending, Param, TYPE_WORDS, ending, params},
    specifier::{skip, skip_back},
    subject::{class_body, class_key, specifiers_before},
};
use crate::source::Tokens;
use std::{iter::successors, ops::Range};

/// What the declarations of one function have in common, provided that they spell its parameter types alike.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Identity {
    /// The name, and then the scopes around it.
    path: Vec<String>,
    /// Whether each template parameter is a type.
    template: Vec<bool>,
    params: Vec<String>,
    qualifiers: String,
    /// Whether it is a template or lies in one, so that the declaration may give several functions.
    pub is_generic: bool,
}

impl Identity {
    /// The identity of the function whose parameter list starts at `open`.
    pub fn of(tokens: &Tokens, open: usize) -> Option<Self> {
        let template = Template::around(tokens, open);
        let last = skip_back(tokens, open.wrapping_sub(1));
        let mut head = tokens.declaration_back(last);
        let first = head.find(|&at| tokens.get(at) == "operator").unwrap_or(last);
        let first = first - usize::from(tokens.get(first.wrapping_sub(1)) == "~");
        let mut path = vec![template.spell(first..last.wrapping_add(1))];
        path.extend(template.scopes(first));
        let without_name = |param: Param| template.spell(param.tokens.filter(|&at| param.name != Ok(at)));
        let after = tokens.siblings(tokens.skip(open)).map(|at| tokens.get(at));
        Some(Self {
            path,
            template: template.params.iter().map(|param| param.is_type).collect(),
            params: params(tokens, open)?.into_iter().map(without_name).collect(),
            qualifiers: after.take_while(|word| matches!(*word, "const" | "volatile" | "&")).collect(),
            is_generic: template.has_head || tokens.inside(open).any(|at| tokens.get(at) == "auto"),
        })
    }
}

/// Finds a later definition of the function whose parameter list starts at `open`, and returns the `(` of its list.
pub fn later_definition(tokens: &Tokens, open: usize) -> Option<usize> {
    definition_in(tokens, open, open + 1..tokens.indices().end)
}

/// The same for an earlier one.
pub fn earlier_definition(tokens: &Tokens, open: usize) -> Option<usize> {
    definition_in(tokens, open, 1..open)
}

fn definition_in(tokens: &Tokens, open: usize, mut range: Range<usize>) -> Option<usize> {
    let (name, wanted) = (tokens.get(skip_back(tokens, open.wrapping_sub(1))), Identity::of(tokens, open)?);
    range.find(|&at| {
        tokens.get(at) == "("
            && tokens.get(skip_back(tokens, at - 1)) == name
            && matches!(ending(tokens, at), Ending::Body(_))
            && Identity::of(tokens, at).as_ref() == Some(&wanted)
    })
}

/// The brace that opens the definition of the class that is declared at `key`.
pub fn class_definition(tokens: &Tokens, key: usize) -> Option<usize> {
    let path = |key: usize| {
        let template = Template::around(tokens, key);
        let name = class_name(tokens, key)?;
        Some([vec![template.scope_name(name)], template.scopes(name)].concat())
    };
    class_body(tokens, key).or_else(|| {
        let (name, wanted) = (tokens.get(class_name(tokens, key)?), path(key));
        let keys = tokens.indices().filter(|&at| matches!(tokens.get(at), "class" | "struct" | "union"));
        keys.filter(|&at| class_name(tokens, at).is_some_and(|at| tokens.get(at) == name) && path(at) == wanted)
            .find_map(|at| class_body(tokens, at))
    })
}

/// The last word of the name that follows a class's keyword.
pub fn class_name(tokens: &Tokens, key: usize) -> Option<usize> {
    let next_part = |&name: &usize| {
        let end = tokens.closing_angle(name + 1).unwrap_or(name);
        (tokens.get(end + 1) == "::").then_some(end + 2)
    };
    successors(Some(skip(tokens, key + 1)), next_part).last().filter(|&name| tokens.is_word(name))
}

/// The template parameters that are in scope in a declaration. They are compared by position, because
/// `template <class T> void f(T);` and `template <class U> void f(U) {}` declare the same template.
pub struct Template<'a, 't> {
    tokens: &'a Tokens<'t>,
    /// The outermost template's come first.
    params: Vec<TemplateParam<'t>>,
    has_head: bool,
}

struct TemplateParam<'t> {
    name: Option<&'t str>,
    is_type: bool,
}

impl<'a, 't> Template<'a, 't> {
    /// The template parameters of the declaration that holds a token, and of the declarations around that one.
    pub fn around(tokens: &'a Tokens<'t>, token: usize) -> Self {
        let mut heads: Vec<usize> = successors(Some(token), |at| tokens.enclosing(at.wrapping_sub(1)))
            .flat_map(|end| tokens.declaration_back(end.wrapping_sub(1)))
            .filter(|&at| tokens.get(at) == "<" && tokens.get(at.wrapping_sub(1)) == "template")
            .collect();
        heads.reverse();
        let mut template = Self { tokens, params: Vec::new(), has_head: !heads.is_empty() };
        let mut end = 0;
        for open in heads {
            // Skip the inner list of `template <template <class> class C>`, whose parameters are not in scope.
            if let Some(close) = tokens.closing_angle(open).filter(|_| open > end) {
                template
                    .params
                    .extend(tokens.split(open + 1..close).into_iter().map(|item| template_param(tokens, item)));
                end = close;
            }
        }
        template
    }

    fn position(&self, token: usize) -> Option<usize> {
        let is_member = self.tokens.get(token.wrapping_sub(1)) == "::";
        self.params.iter().rposition(|param| param.name == Some(self.tokens.get(token))).filter(|_| !is_member)
    }

    /// Joins tokens, with each template parameter replaced by its position: `const T *` becomes `const #0 *`.
    fn spell(&self, tokens: impl Iterator<Item = usize>) -> String {
        let spell =
            |at| self.position(at).map_or_else(|| format!("{} ", self.tokens.written(at)), |n| format!("#{n} "));
        tokens.map(spell).collect()
    }

    /// Tokens of this declaration as another declaration of the same template would write them.
    pub fn translate(&self, tokens: Range<usize>, other: &Self) -> String {
        self.tokens.joined_with(tokens, |at| other.params.get(self.position(at)?)?.name)
    }

    /// A class's name, with its template arguments if it is a specialisation.
    fn scope_name(&self, name: usize) -> String {
        let end = self.tokens.closing_angle(name + 1).unwrap_or(name);
        let is_primary =
            (name + 2..end).all(|at| self.position(at).is_some() || matches!(self.tokens.get(at), "," | "..."));
        self.spell(name..if is_primary { name + 1 } else { end + 1 })
    }

    /// The scopes of the name that starts at a token, the innermost first. For `f` in `namespace n { void S::f() {} }`
    /// they are `S` and `n`.
    fn scopes(&self, name: usize) -> Vec<String> {
        let tokens = self.tokens;
        let qualifier = |&name: &usize| {
            let end = name.checked_sub(2).filter(|&end| tokens.get(end + 1) == "::")?;
            tokens.opening_angle(end).map_or(Some(end), |angle| angle.checked_sub(1))
        };
        let qualifiers = |name| successors(qualifier(&name), qualifier).map(|name| self.scope_name(name));
        let mut path: Vec<String> = qualifiers(name).collect();
        for brace in successors(Some(name), |at| tokens.enclosing(at.wrapping_sub(1))).skip(1) {
            let before = brace.wrapping_sub(1);
            if let Some(class) = class_key(tokens, brace).and_then(|key| class_name(tokens, key)) {
                path.push(self.scope_name(class));
                path.extend(qualifiers(class));
            } else if specifiers_before(tokens, before).any(|word| word == "namespace") {
                let names = tokens.siblings_back(before).take_while(|&at| tokens.get(at) != "namespace");
                path.extend(names.filter(|&at| tokens.is_word(at)).map(|at| self.scope_name(at)));
            } else if !tokens.is_literal(before) {
                // A block or an unnamed class cannot be reopened, so its position identifies it. The braces of
                // `extern "C" { ... }` are no scope.
                path.push(brace.to_string());
            }
        }
        path
    }
}

fn template_param<'t>(tokens: &Tokens<'t>, item: Range<usize>) -> TemplateParam<'t> {
    let words: Vec<&str> =
        tokens.top_level(item.start).take_while(|&at| at < item.end).map(|at| tokens.get(at)).collect();
    let words = words.split(|&word| word == "=").next().unwrap_or_default();
    let name = match *words {
        [.., "::", _] | [.., "..." | "class" | "typename" | "*" | "&" | "<"] => None,
        [.., _, last] if !TYPE_WORDS.contains(&last) => Some(last),
        _ => None,
    };
    TemplateParam { name, is_type: matches!(words.first(), Some(&("class" | "typename" | "template"))) }
}
