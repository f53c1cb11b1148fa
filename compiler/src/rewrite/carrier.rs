//! The *carrier*: an annotation that replaces a declaration's attributes, and has Clang evaluate their arguments.
//!
//! Clang drops attributes that it does not know, but keeps `annotate` in the IR. With `a` from the specs, and the
//! declaration at site 7, `[[a(N + 1)]] void f();` becomes
//!
//! ```text
//! [[clang::annotate("attrcc.attributes.7", &::__attrcc::declaration<7, &::__attrcc::ints<(N + 1)>::keep>::keep)]]
//! [[gnu::no_split_stack]] [[]] void f();
//! ```

use super::editor::{Detail, Editor, Piece};
use crate::{
    scan::{Argument, Declaration, Form, Occurrence, Target, function, identity::Identity},
    source::Tokens,
};
use generated::Problem;

/// The expression `&::__attrcc::declaration<SITE, ARGUMENTS...>::keep`. The values are template arguments, so in a
/// template Clang evaluates them again for each instantiation.
pub fn record(tokens: &Tokens, site: usize, declaration: &Declaration) -> Vec<Piece> {
    let first = declaration.attributes[0].token;
    let mut pieces = vec![Piece::new(first, format!("&::__attrcc::declaration<{site}"))];
    for attribute in &declaration.attributes {
        for (index, argument) in attribute.args.iter().enumerate() {
            let Some((class, expected)) = class_of(tokens, argument) else { continue };
            let message = format!("argument {} of '{}' must be {expected}", index + 1, attribute.spelling);
            let piece = Piece::new(argument.tokens.start, format!(", &{class}::keep"));
            pieces.push(piece.or_error(Problem::AttributeArgument, message, Detail::All));
        }
    }
    pieces.push(Piece::new(first, ">::keep"));
    pieces
}

/// The prelude's class that holds an argument's values, and what the argument must be. A word needs none.
pub fn class_of(tokens: &Tokens, Argument { tokens: written, is_pack, form }: &Argument) -> Option<(String, String)> {
    let (text, dots) = (tokens.joined(written.clone()), if *is_pack { "..." } else { "" });
    // The scanner may have mistaken the two arguments `a < b, c > d` for one. In parentheses they would silently become
    // a comma expression. `only` takes one argument, so it makes that an error.
    let has_comma = tokens.siblings(written.start).any(|at| at < written.end && tokens.get(at) == ",");
    let value = if has_comma { format!("(::__attrcc::only({text}))") } else { format!("({text})") };
    let (class, expected) = match form {
        Form::Word(_) => return None,
        Form::Int => (format!("ints<{value}{dots}>"), "an integral constant expression".to_owned()),
        Form::Enum(ty) => {
            (format!("enums<{ty}, {value}{dots}>"), format!("a constant of type '{}'", ty.trim_start_matches("::")))
        }
        Form::Label => (format!("ints<static_cast<__int128>({text})>"), "a word, a string or a constant".to_owned()),
        Form::Expression(_) => (format!("ints<sizeof((void)({text}), 0){dots}>"), "an expression".to_owned()),
        Form::Type => (format!("type<{text}>"), "a type".to_owned()),
    };
    Some((format!("::__attrcc::{class}"), expected))
}

/// Puts the annotation where the attributes were.
pub fn attach(editor: &mut Editor, tokens: &Tokens, site: usize, declaration: &Declaration) {
    if !declaration.has_carrier() {
        return;
    }
    let first = &declaration.attributes[0];
    let annotation = |open: &str, close: &str| {
        let late = format!("'{}' is ignored, since the function is already defined", first.spelling);
        let open = stand_in(first, &format!("{open}annotate(\"attrcc.attributes.{site}\","))
            .when(
                "must precede definition",
                Problem::AttributeAfterDefinition,
                late,
                Detail::Places("the definition is here"),
            )
            .when("[-Wignored-attributes]", Problem::AttributePosition, misplaced(first), Detail::Nothing)
            .with_warnings();
        [open]
            .into_iter()
            .chain(record(tokens, site, declaration))
            .chain([Piece::new(first.token, format!("){close}"))])
    };
    if let Target::Lambda { head, has_params } = declaration.target {
        return editor.after(head, annotation(if has_params { "__attribute__((" } else { "() __attribute__((" }, "))"));
    }
    let at = declaration.specifier;
    let is_gnu = tokens.is_word(at);
    editor.before(at, if is_gnu { annotation("__attribute__((", "))") } else { annotation("[[clang::", "]]") });
    if declaration.target.is_function() {
        // The scanner only guesses that this is a function. Clang rejects `no_split_stack` on anything else, and the
        // attribute has no other effect here.
        let only_on_functions = if is_gnu { "__attribute__((no_split_stack))" } else { "[[gnu::no_split_stack]]" };
        editor.before(at, [stand_in(first, only_on_functions)]);
    }
}

/// Has Clang check an attribute that must be on a function's first declaration. `[[carries_dependency]]` has the same
/// rule in C++, so it is added beside the attribute, and Clang's error about it is reworded. This catches a first
/// declaration that has no attribute from the specs. Those that have some are compared in `check`.
pub fn require_first(editor: &mut Editor, tokens: &Tokens, earlier: &[Declaration], declaration: &Declaration) {
    let Target::Function { params } = declaration.target else { return };
    let Some(attribute) = declaration.attributes.iter().find(|attribute| attribute.must_be_first) else { return };
    let has_other_spelling = |other: &Declaration| {
        let Target::Function { params: others } = other.target else { return false };
        other.attributes.iter().any(|each| each.kind == attribute.kind && !each.must_be_first)
            && Identity::of(tokens, others) == Identity::of(tokens, params)
    };
    let is_gnu = tokens.is_word(declaration.specifier);
    if is_gnu || function::is_explicit_specialisation(tokens, params) || earlier.iter().any(has_other_spelling) {
        return;
    }
    let piece = stand_in(attribute, "[[carries_dependency]]").when(
        "first declaration",
        Problem::AttributeFirstDeclaration,
        format!("'{}' attribute must be on the first declaration", attribute.kind.name()),
        Detail::Places("the first declaration is here"),
    );
    editor.before(declaration.specifier, [piece]);
}

/// Adds what the prelude's `SYCL_EXTERNAL` expands to.
pub fn mark_external(editor: &mut Editor, declaration: &Declaration, attribute: &Occurrence) {
    let annotation = "annotate(\"attrcc.external\")";
    match declaration.target {
        Target::Lambda { head, .. } => {
            editor.after(head, [stand_in(attribute, &format!("__attribute__(({annotation}))"))])
        }
        _ => editor.before(declaration.specifier, [stand_in(attribute, &format!("[[clang::{annotation}]]"))]),
    }
}

/// Inserts one of Clang's attributes in place of `attribute`. An error about it means that `attribute` is misplaced.
fn stand_in(attribute: &Occurrence, text: &str) -> Piece {
    Piece::new(attribute.token, text).or_error(Problem::AttributePosition, misplaced(attribute), Detail::Nothing)
}

fn misplaced(attribute: &Occurrence) -> String {
    format!("'{}' cannot stand here: it is not attached to a function", attribute.spelling)
}
