//! Kernel names. Clang wants a class. DPC++ wants a type that it can declare in a header of its own, before the file.

use super::{note_at, rejects};
use crate::{
    check::{
        File, Kernel,
        annotations::Annotations,
        describe::{bare, qualified_name, tag, template_argument},
        graph::Graph,
    },
    diagnostic::Diagnostic,
    ir::{Node, Value},
    scan::{Target, before_specifiers},
    source::Place,
};
use generated::Role;
use std::collections::{HashMap, HashSet};

/// `LLVMDIFlagFwdDecl`, which a type has if it is not defined or not instantiated.
const DECLARED_ONLY: i32 = 1 << 2;

fn unless_class(name: Option<Node>, spelling: &str, place: Option<Place>) -> Option<Diagnostic> {
    let is_class = name.and_then(bare).is_some_and(|ty| matches!(ty.tag(), tag::CLASS | tag::STRUCTURE));
    (!is_class).then(|| rejects("Clang", &format!("the kernel name '{spelling}', which is no class or struct"), place))
}

/// The names in the attributes of the program's own entry points, defined or not.
pub fn of_entry_points<'c>(annotations: &Annotations<'c>, file: &File) -> Vec<Diagnostic> {
    let (tokens, mut found) = (&file.source.tokens, Vec::new());
    let mut owners: HashMap<Value, Vec<(usize, &str, Place)>> = HashMap::new();
    for (_, args) in annotations.tagged("declaration") {
        let site = args.first().and_then(|site| site.as_unsigned()).map_or(usize::MAX, |site| site as usize);
        let Some(declaration) = file.scan.declarations.get(site) else { continue };
        let Some(entry) = declaration.attributes.iter().find(|each| each.kind.role() == Some(Role::Entry)) else {
            continue;
        };
        let holder = |keep: &Value<'c>| keep.subprogram()?.scope().filter(|class| class.name().starts_with("type<"));
        let Some((keep, holder)) = args[1..].iter().find_map(|keep| Some((*keep, holder(keep)?))) else { continue };
        let place = file.source.place(entry.token);
        found.extend(unless_class(holder.template_type(0), &template_argument(holder), Some(place.clone())));
        if let Target::Function { params } = declaration.target
            && !file.source.lines.is_system(&place)
        {
            let end = before_specifiers(tokens, params - 1);
            let name = tokens.opening_angle(end).map_or(end, |arguments| arguments - 1);
            owners.entry(keep).or_default().push((site, tokens.get(name), place));
        }
    }
    for mut functions in owners.into_values() {
        functions.sort();
        for (_, _, place) in functions.iter().filter(|each| each.1 != functions[0].1) {
            let warning = rejects("Clang", "one kernel name on the declarations of two entry points", place.clone());
            found.push(warning.note(functions[0].2.clone(), "the other is declared here"));
        }
    }
    found
}

/// The names of the kernels that are launched through a library's entry points.
pub fn of_launches<'c>(kernels: &[Kernel<'c>], graph: &Graph<'c, '_>, file: &File) -> Vec<Diagnostic> {
    let mut found = Vec::new();
    let mut unnamed: HashMap<&str, &Kernel> = HashMap::new();
    for kernel in kernels.iter().filter(|kernel| kernel.host.is_some_and(|host| graph.user_place(host).is_none())) {
        if kernel.ids.implicit {
            let first = *unnamed.entry(&kernel.ids.lookup).or_insert(kernel);
            if first.call_operators(graph) != kernel.call_operators(graph) {
                let what = format!("a second unnamed kernel of the type '{}'; give it a name", kernel.ids.name);
                let note = note_at(first.place.clone(), "the first is launched here");
                found.push(rejects("DPC++", &what, kernel.place.clone()).notes(note));
            }
            continue;
        }
        let name = kernel.key.subprogram().and_then(|key| key.template_type(0));
        found.extend(unless_class(name, &kernel.ids.name, kernel.place.clone()));
        let (mut pending, mut seen) = (Vec::from_iter(name), HashSet::new());
        while let Some(ty) = pending.pop() {
            let Some(ty) = bare(ty).filter(|&ty| seen.insert(ty)) else { continue };
            if let Some(fault) = fault(ty, file) {
                let what = format!("the kernel name '{}', since {fault}", kernel.ids.name);
                // Of a template, DPC++ checks only the arguments.
                let who = if is_tagged(ty) && ty.name().contains('<') { "SYCL 2020" } else { "DPC++" };
                let declared = is_tagged(ty).then(|| graph.if_users(ty.place()?.into())).flatten();
                found.push(rejects(who, &what, kernel.place.clone()).notes(note_at(declared, "it is declared here")));
                break;
            }
            pending.extend(ty.template_types().into_iter().chain(ty.template_value_types()));
        }
    }
    found
}

fn is_tagged(ty: Node) -> bool {
    matches!(ty.tag(), tag::CLASS | tag::STRUCTURE | tag::UNION | tag::ENUMERATION)
}

/// Why a type cannot be part of a name for DPC++, which does not look behind pointers, references or arrays.
fn fault(ty: Node, file: &File) -> Option<String> {
    if ty.tag() == tag::UNSPECIFIED {
        return Some("'std::nullptr_t' is in the namespace 'std'".to_owned());
    } else if !is_tagged(ty) {
        return None;
    }
    let name = qualified_name(ty);
    let outer = |scope: &Node<'_>| matches!(scope.tag(), tag::NAMESPACE | tag::CLASS | tag::STRUCTURE | tag::UNION);
    let is_local = |scope: Node| matches!(scope.tag(), tag::SUBPROGRAM | tag::LEXICAL_BLOCK);
    let is_inner = ty.scope().is_some_and(|scope| is_local(scope) || outer(&scope) && scope.tag() != tag::NAMESPACE);
    match () {
        () if ty.name().is_empty() => Some("it holds a lambda or another type that has no name".to_owned()),
        () if name.starts_with("std::") => Some(format!("'{name}' is in the namespace 'std'")),
        () if is_inner && ty.flags() & DECLARED_ONLY == 0 => {
            Some(format!("'{name}' is defined in a function or a class, and so cannot be forward declared"))
        }
        () if lacks_fixed_type(ty, file) => Some(format!("the unscoped enum '{name}' has no fixed underlying type")),
        () => None,
    }
}

/// Debug information gives every enumeration an underlying type, so this looks for `enum Name {` on its line.
fn lacks_fixed_type(ty: Node, file: &File) -> bool {
    let (tokens, name) = (&file.source.tokens, ty.name());
    let place = ty.place().filter(|_| ty.tag() == tag::ENUMERATION).map(Place::from);
    let is_plain = |at: usize| {
        tokens.get(at) == name && tokens.get(before_specifiers(tokens, at - 1)) == "enum" && tokens.get(at + 1) == "{"
    };
    place.is_some_and(|place| file.source.tokens_on_line(&place).any(is_plain))
}
