//! Entry points and special classes, as far as their tokens tell.

use super::rejects;
use crate::{
    check::File,
    diagnostic::Diagnostic,
    rewrite::{LAUNCH, OLDER_LAUNCH},
    scan::{
        Target,
        function::{self, Ending},
        identity::{class_definition, earlier_definition},
    },
    source::{Author, Tokens},
};
use generated::Role;

pub fn check(file: &File) -> Vec<Diagnostic> {
    let File { source, scan, .. } = *file;
    let (tokens, mut found) = (&source.tokens, Vec::new());
    let is_programs = |token: usize| source.lines.stretch(token).author == Author::Program;
    let entries: Vec<_> = scan.with_role(Role::Entry).filter(|each| is_programs(each.1.token)).collect();
    for (declaration, attribute) in &entries {
        let faults = entry_faults(tokens, declaration.target).into_iter();
        found.extend(faults.map(|what| rejects("Clang", what, source.place(attribute.token))));
    }
    let mention = |name: &str| tokens.indices().find(|&at| tokens.bytes(at) == name.as_bytes() && is_programs(at));
    if let Some(older) = mention(OLDER_LAUNCH).filter(|_| !entries.is_empty() && mention(LAUNCH).is_none()) {
        found.push(rejects(
            "Clang",
            &format!("an entry point whose launch function is not '{LAUNCH}'"),
            source.place(older),
        ));
    }
    for (declaration, attribute) in scan.with_role(Role::InitialisedClass).filter(|each| is_programs(each.1.token)) {
        let place = source.place(attribute.token);
        if !attribute.args.is_empty() {
            found.push(rejects("Clang", &format!("an argument of '{}'", attribute.spelling), place.clone()));
        }
        let Target::Class { key } = declaration.target else { continue };
        let defines_init =
            |at: usize| tokens.get(at) == "__init" && matches!(function::ending(tokens, at + 1), Ending::Body(_));
        if class_definition(tokens, key).is_some_and(|body| !tokens.siblings(body + 1).any(defines_init)) {
            found.push(rejects("Clang", "a special class whose '__init' is not defined inside it", place));
        }
    }
    found
}

fn entry_faults(tokens: &Tokens, target: Target) -> Vec<&'static str> {
    let Some(open) = function::start(tokens, target) else { return Vec::new() };
    let (is_lambda, tail) = (matches!(target, Target::Lambda { .. }), function::tail(tokens, open));
    let head = if is_lambda { Vec::new() } else { function::specifiers(tokens, open) };
    let returned = tail.iter().position(|&word| word == "->").map(|arrow| &tail[arrow + 1..]);
    let is_deduced = |words: &[&str]| words.contains(&"auto");
    let faults = [
        (
            returned.map_or(is_lambda || is_deduced(&head), is_deduced),
            "an entry point whose return type is deduced; write 'void'",
        ),
        (is_lambda && !tail.contains(&"static"), "a lambda that is not static as an entry point"),
        (
            !is_lambda && head.iter().all(|word| NO_TYPES.contains(word)),
            "a constructor or a destructor as an entry point",
        ),
        (tokens.get(open + 1) == "this", "an entry point that has an explicit object parameter"),
        (
            !is_lambda && earlier_definition(tokens, open).is_some(),
            "a function that is made an entry point after its definition",
        ),
    ];
    faults.into_iter().filter(|fault| fault.0).map(|fault| fault.1).collect()
}

/// What may stand before the name of a constructor or a destructor.
const NO_TYPES: [&str; 4] = ["~", "explicit", "inline", "virtual"];
