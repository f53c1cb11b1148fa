//! The annotation that stands for a declaration's attributes, and has Clang evaluate their arguments.

use super::editor::{Detail, Editor, Piece};
use crate::{
    scan::{Argument, Declaration, Form, Target},
    source::Tokens,
};
use generated::Problem;

/// An expression for the record of a declaration's argument values. Clang makes one for each instantiation.
pub fn record(tokens: &Tokens, site: usize, declaration: &Declaration) -> Vec<Piece> {
    let first = declaration.attributes[0].token;
    let mut pieces = vec![Piece::new(first, format!("&::__attrcc::declaration<{site}"))];
    for attribute in &declaration.attributes {
        for (index, Argument { tokens: written, is_pack, form }) in attribute.args.iter().enumerate() {
            let (text, dots) = (tokens.joined(written.clone()), if *is_pack { "..." } else { "" });
            let (template, expected) = match form {
                Form::Word(_) => continue,
                Form::Int => (format!("ints<({text}){dots}>"), "an integral constant expression".to_owned()),
                Form::Enum(ty) => (
                    format!("enums<{ty}, ({text}){dots}>"),
                    format!("a constant of type '{}'", ty.trim_start_matches("::")),
                ),
                Form::Label => {
                    (format!("ints<static_cast<__int128>({text})>"), "a word, a string or a constant".to_owned())
                }
                Form::Type => (format!("type<{text}>"), "a type".to_owned()),
            };
            let message = format!("argument {} of '{}' must be {expected}", index + 1, attribute.spelling);
            let piece = Piece::new(written.start, format!(", &::__attrcc::{template}::keep"));
            pieces.push(piece.or_error(Problem::AttributeArgument, message, Detail::All));
        }
    }
    pieces.push(Piece::new(first, ">::keep"));
    pieces
}

pub fn attach(editor: &mut Editor, tokens: &Tokens, site: usize, declaration: &Declaration) {
    if !declaration.has_carrier() {
        return;
    }
    let first = &declaration.attributes[0];
    let misplaced = |text: &str| {
        let message = format!("'{}' cannot stand here: it is not attached to a function", first.spelling);
        Piece::new(first.token, text).or_error(Problem::AttributePosition, message, Detail::Nothing)
    };
    let annotation = |open: &str, close: &str| {
        let late = format!("'{}' is ignored, since the function is already defined", first.spelling);
        let open = misplaced(&format!("{open}annotate(\"attrcc.attributes.{site}\","))
            .when(
                "must precede definition",
                Problem::AttributeAfterDefinition,
                late,
                Detail::Places("the definition is here"),
            )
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
    if !declaration.target.is_function() {
        return;
    }
    // Two attributes with no effect of their own make Clang confirm what the scanner cannot know.
    editor.before(at, [misplaced(if is_gnu { "__attribute__((no_split_stack))" } else { "[[gnu::no_split_stack]]" })]);
    if let Some(attribute) = declaration.attributes.iter().find(|attribute| attribute.must_be_first && !is_gnu) {
        let piece = Piece::new(attribute.token, "[[carries_dependency]]")
            .when(
                "first declaration",
                Problem::AttributeFirstDeclaration,
                format!("'{}' attribute must be on the first declaration", attribute.kind.name()),
                Detail::Places("the first declaration is here"),
            )
            .or_error(
                Problem::AttributePosition,
                format!("'{}' cannot stand here: it is not attached to a function", attribute.spelling),
                Detail::Nothing,
            );
        editor.before(at, [piece]);
    }
}
