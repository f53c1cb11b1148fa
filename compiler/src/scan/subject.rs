//! What a specifier is attached to, judged from the tokens around it.
//!
//! C++ cannot be parsed without knowing which names are types, so this module matches patterns of tokens instead. A
//! pattern can mislead: `int x(y);` declares a variable or a function, depending on `y`. The rewritten text therefore
//! makes Clang confirm that a supposed function is one (see `rewrite/carrier.rs`).
//!
//! In the examples, `[[a]]` or `__attribute__((a))` is the specifier that is being classified.

use super::specifier::{skip, skip_back};
use crate::source::Tokens;

/// A subject, with the tokens that identify it. Specifiers with equal targets are on one declaration.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Target {
    /// `params` is the `(` that opens the parameter list.
    Function {
        params: usize,
    },
    /// `head` is the `)` that ends the parameter list. A lambda such as `[] [[a]] {}` has no list, and then `head` is
    /// the token after which one can be inserted.
    Lambda {
        head: usize,
        has_params: bool,
    },
    /// `key` is `class`, `struct` or `union`.
    Class {
        key: usize,
    },
    Loop {
        keyword: usize,
    },
    Object {
        kind: ObjectKind,
        name: usize,
    },
    Statement {
        first: usize,
    },
    Other {
        next: usize,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ObjectKind {
    Global,
    Local,
    Field,
    Parameter,
}

impl Target {
    pub fn is_function(self) -> bool {
        matches!(self, Self::Function { .. } | Self::Lambda { .. })
    }

    pub fn is_loop(self) -> bool {
        matches!(self, Self::Loop { .. })
    }
}

/// What the specifier from `first` to `last` is attached to.
pub fn classify(tokens: &Tokens, first: usize, last: usize) -> Target {
    let (before, after) = (skip_back(tokens, first.wrapping_sub(1)), skip(tokens, last + 1));
    let is_gnu = tokens.is_word(first);
    let starts_statement = matches!(tokens.get(before), ";" | "{" | "}" | ":" | "else" | "do");
    // `struct S { ... } __attribute__((a));`
    if let Some(key) = is_gnu.then(|| class_key(tokens, tokens.partner(before))).flatten()
        && tokens.get(before) == "}"
    {
        return Target::Class { key };
    }
    // `[] [[a]] (int x) {}` or `[](int x) [[a]] {}`
    if let Some(lambda) = lambda(tokens, before, after) {
        return lambda;
    }
    match (tokens.get(before), tokens.get(after)) {
        // `struct [[a]] S {};`
        ("class" | "struct" | "union", _) if tokens.get(before.wrapping_sub(1)) != "enum" => {
            Target::Class { key: before }
        }
        // `enum class [[a]] E {};`, `namespace [[a]] n {}` or `[[a]] typedef int T;`
        ("class" | "struct" | "enum" | "namespace", _) | (_, "using" | "typedef" | "namespace" | "static_assert") => {
            Target::Other { next: after }
        }
        // `[[a]] for (;;) {}`
        (_, "for" | "while" | "do") => Target::Loop { keyword: after },
        // `[[a]] return x;`
        (_, "if" | "switch" | "return" | "break" | "continue" | "goto" | "case" | "default" | "throw") => {
            Target::Statement { first: after }
        }
        // `void f() __attribute__((a)) override;`. Unlike the words of the next arm, these start no declaration.
        (_, "override" | "final" | "noexcept" | "requires" | "try") => trailing(tokens, before, after, is_gnu),
        // `[[a]] void f();`, `[[a]] ::std::size_t n;` or `[[a]] ~S();`
        (_, next) if tokens.is_word(after) || matches!(next, "::" | "~") => leading(tokens, before, after),
        // `[[a]] { ... }` or `[[a]] (*p)++;`
        _ if starts_statement => Target::Statement { first: after },
        // `void f [[a]] (int x);`
        (_, "(") => Target::Function { params: after },
        // `int x [[a]] = 1;` or `void f() __attribute__((a));`
        _ => trailing(tokens, before, after, is_gnu),
    }
}

/// Steps back over the qualifiers after a parameter list: from the end of `(int x) const noexcept(true)` to the `)`
/// after `x`.
fn before_qualifiers(tokens: &Tokens, mut at: usize) -> usize {
    loop {
        at = skip_back(tokens, at);
        let word = if tokens.get(at) == ")" { tokens.skip_back(at) } else { at };
        match tokens.get(word) {
            "noexcept" | "throw" => at = word.wrapping_sub(1),
            "mutable" | "constexpr" | "consteval" | "static" | "const" | "volatile" | "&" | "override" | "final"
                if word == at =>
            {
                at = at.wrapping_sub(1);
            }
            _ => return at,
        }
    }
}

/// Steps back over a lambda's template parameters and their constraint: from the end of `[]<class T> requires C<T>` to
/// the `]`. Returns `at` if there are none.
fn before_template_params(tokens: &Tokens, at: usize) -> usize {
    let constrained =
        tokens.declaration_back(at).filter(|&at| tokens.get(at) == "requires").map(|at| at.wrapping_sub(1));
    let follows_captures = |open: &usize| tokens.get(open.wrapping_sub(1)) == "]";
    let open = constrained.chain([at]).filter_map(|close| tokens.opening_angle(close)).find(follows_captures);
    open.map_or(at, |open| open.wrapping_sub(1))
}

/// The lambda that a specifier between the tokens `before` and `after` belongs to, if any.
fn lambda(tokens: &Tokens, before: usize, after: usize) -> Option<Target> {
    let end = before_qualifiers(tokens, before);
    // In `[]<class T> requires (N > 1) [[attribute]] (T x)` the first parentheses are a constraint.
    let is_constraint =
        || tokens.get(after) == "(" && tokens.declaration_back(end).any(|at| tokens.get(at) == "requires");
    let has_params = tokens.get(end) == ")" && !is_constraint();
    let head = if has_params { skip_back(tokens, tokens.skip_back(end)) } else { end };
    let captures_end = before_template_params(tokens, head);
    let previous = tokens.skip_back(captures_end);
    // A `[` after an operand starts a subscript or an array bound, and not a capture list.
    let is_subscript = match tokens.get(previous) {
        // `return [] [[a]] {};`: these words are no operands.
        "return" | "co_return" | "co_yield" | "else" | "do" => false,
        // `int grid[2][3] [[a]];`
        "]" => true,
        // `int (*p)[2] [[a]];` has a bound, but `(void)[] [[a]] {}` is a lambda.
        ")" => !matches!(tokens.get(after), "{" | "->" | "("),
        // `int row[2] [[a]];`
        _ => tokens.is_word(previous) || tokens.is_literal(previous),
    };
    if tokens.get(captures_end) != "]" || is_subscript {
        return None;
    }
    Some(match (has_params, tokens.get(after)) {
        // `[](int x) [[a]] {}`
        (true, _) => Target::Lambda { head: end, has_params },
        // `[] [[a]] (int x) {}`
        (false, "(") => Target::Lambda { head: tokens.partner(after), has_params: true },
        // `[] [[a]] {}`
        (false, _) => Target::Lambda { head: skip(tokens, head + 1) - 1, has_params },
    })
}

/// The subject of a specifier that comes after the declared name.
fn trailing(tokens: &Tokens, before: usize, after: usize, is_gnu: bool) -> Target {
    let end = before_qualifiers(tokens, before);
    let in_return_type = || {
        let mut earlier = tokens.siblings_back(before).map(|at| tokens.get(at));
        earlier.find(|&text| matches!(text, "->" | ";" | "}" | "," | "=")) == Some("->")
    };
    match tokens.get(end) {
        // `void f() __attribute__((a));`
        ")" if is_gnu => Target::Function { params: tokens.partner(end) },
        // In `void f() [[a]];` C++ attaches the attribute to the function's type, and not to the function.
        ")" => Target::Other { next: after },
        // `auto f() -> int [[a]];` attaches it to the return type.
        _ if in_return_type() => Target::Other { next: after },
        // `int x [[a]];`
        _ => object(tokens, before, before.wrapping_add(1)),
    }
}

/// The subject of a specifier that comes before the declared name. This reads on from `after` until a token shows
/// whether a function or an object is declared.
fn leading(tokens: &Tokens, before: usize, after: usize) -> Target {
    let in_parentheses = tokens.enclosing(before).is_some_and(|open| tokens.get(open) == "(");
    // The first token that has not been read yet. Further specifiers are skipped whole.
    let mut end = after;
    for at in tokens.top_level(after) {
        if at < end {
            continue;
        }
        end = skip(tokens, at);
        if end > at {
            continue;
        }
        match (tokens.get(at.wrapping_sub(1)), tokens.get(at)) {
            // `requires requires { T(); }`: this brace starts no initialiser, so read on.
            (_, "{") if tokens.opens_requirements(at) => {}
            // `[[a]] void operator()(int x);`
            (_, "operator") => return operator(tokens, at),
            // `[[a]] decltype(x) f();`: these parentheses are no parameter list, so read on.
            ("decltype" | "typeof" | "__typeof__" | "explicit" | "_Atomic" | "_BitInt", "(") => {}
            // The parameter in `void f([[a]] int callback(int));`, or the variable in `[[a]] int x(1);`
            (_, "(") if in_parentheses || tokens.is_literal(at + 1) => break,
            // The name is inside, as in `int (*function())[2]` or `int (*variable)[2]`.
            (_, "(") if matches!(tokens.get(at + 1), "*" | "&") => return leading(tokens, before, at + 1),
            // `[[a]] f(x);` in a block is a call, since no type comes before the name.
            (_, "(") if at == after + 1 && scope(tokens, before) == ObjectKind::Local => {
                return Target::Statement { first: after };
            }
            // `[[a]] void f(int x);`
            (_, "(") => return Target::Function { params: at },
            // An object's name has ended: `[[a]] int x = 1;`, `[[a]] int row[2];` or `[[a]] int bits : 3;`
            (_, "=" | ";" | "{" | "[" | "," | ":") => break,
            _ => {}
        }
        end = at + 1;
    }
    object(tokens, before, end)
}

/// The function whose name starts with the `operator` at `keyword`.
fn operator(tokens: &Tokens, keyword: usize) -> Target {
    let params = tokens
        .siblings(tokens.skip(keyword + 1))
        .find(|&at| tokens.get(at) == "(" && !matches!(tokens.get(at - 1), "__attribute__" | "decltype"));
    params.map_or(Target::Other { next: keyword }, |params| Target::Function { params })
}

/// The variable, field or parameter whose name is the last word before `end`.
fn object(tokens: &Tokens, before: usize, end: usize) -> Target {
    let last = skip_back(tokens, end.wrapping_sub(1));
    let name = tokens.siblings_back(last).find(|&at| tokens.is_word(at)).unwrap_or(last);
    let kind = match scope(tokens, before) {
        // A static data member counts as a global variable.
        ObjectKind::Field if specifiers_before(tokens, name).any(|word| word == "static") => ObjectKind::Global,
        kind => kind,
    };
    Target::Object { kind, name }
}

/// The tokens of a declaration from `at` back to its start, or to a `:` such as that of `public:`.
pub(super) fn specifiers_before<'t>(tokens: &Tokens<'t>, at: usize) -> impl Iterator<Item = &'t str> {
    tokens.declaration_back(at).map(|at| tokens.get(at)).take_while(|&text| text != ":")
}

/// The kind of object that a declaration after the token `before` would declare, judged by the bracket around it.
fn scope(tokens: &Tokens, before: usize) -> ObjectKind {
    let Some(open) = tokens.enclosing(before) else { return ObjectKind::Global };
    let head = open.wrapping_sub(1);
    if tokens.get(open) != "{" {
        ObjectKind::Parameter
    } else if class_key(tokens, open).is_some() {
        ObjectKind::Field
    } else if tokens.is_literal(head) || specifiers_before(tokens, head).any(|word| word == "namespace") {
        ObjectKind::Global
    } else {
        ObjectKind::Local
    }
}

/// If this brace opens a class, the keyword that starts it.
pub fn class_key(tokens: &Tokens, brace: usize) -> Option<usize> {
    if tokens.get(brace) != "{" {
        return None;
    }
    let mut at = brace;
    loop {
        at = skip_back(tokens, at.wrapping_sub(1));
        match tokens.get(at) {
            "class" | "struct" | "union" => return Some(at),
            // The brace is that of a requires-expression.
            "requires" => return None,
            // `struct S : Base<int> {`
            ">" => at = tokens.opening_angle(at)?,
            // `struct S : decltype(x) {`
            ")" if tokens.get(tokens.skip_back(at)) == "decltype" => at = tokens.partner(at),
            // `struct S final : public n::Base, Others... {`
            ":" | "::" | "," | "..." => {}
            _ if tokens.is_word(at) => {}
            _ => return None,
        }
    }
}

/// The brace that opens the class that starts at `key`, if it is a definition.
pub(super) fn class_body(tokens: &Tokens, key: usize) -> Option<usize> {
    let end = tokens.top_level(key).find(|&at| matches!(tokens.get(at), "{" | ";"))?;
    (class_key(tokens, end) == Some(key) && tokens.partner(end) > end).then_some(end)
}
