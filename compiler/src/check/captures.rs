//! Checks what a kernel captures.

mod copyable;

use super::{
    File, Kernel,
    describe::{bare, is_const, qualified_name, tag},
    layout::{is_class, members},
    portability::rejects,
};
use crate::{
    diagnostic::{Diagnostic, Result},
    ir::Node,
    source::Place,
};
use generated::Problem;

pub fn check(kernels: &[Kernel], file: &File) -> Result<()> {
    kernels.iter().for_each(|kernel| warn_of_this(kernel, file));
    kernels.iter().for_each(|kernel| warn_of_references(kernel, file));
    copyable::check(kernels, file)
}

/// The host's `this` is rarely an address that a device can use, and `[=]` gives no sign of capturing it.
fn warn_of_this(kernel: &Kernel, file: &File) {
    let tokens = &file.source.tokens;
    for closure in kernel.args.iter().map(|arg| arg.ty) {
        let mut captures = members(closure).into_iter();
        let Some(this) = captures.find(|each| each.node.name() == "this" && each.ty.tag() == tag::POINTER) else {
            continue;
        };
        let mut line = closure.place().into_iter().flat_map(|place| file.source.tokens_on_line(&place.into()));
        if !line.any(|at| tokens.get(at) == "this" && matches!(tokens.get(at + 1), "," | "]")) {
            let message = "this kernel captures the pointer 'this', so a device reads the host's object";
            let warning = Diagnostic::new(Problem::ImplicitThisCapture, this.node.place().map(Place::from), message);
            file.reporter.report(warning.note(None, "copy the members into variables first, or capture '*this'"));
            let place = this.node.place().map(Place::from);
            file.reporter.report(rejects("DPC++", "a kernel that captures 'this' implicitly", place));
        }
    }
}

/// What a kernel writes through a reference parameter goes to its own copy. A function object is not there to be
/// written.
fn warn_of_references(kernel: &Kernel, file: &File) {
    let is_callable = |ty: Node| {
        is_class(ty) && (ty.name().is_empty() || ty.members().iter().any(|each| each.name().starts_with("operator()")))
    };
    let params = kernel.run.subprogram().and_then(Node::scope).map(Node::template_types).unwrap_or_default();
    // The first two are the kernel's name and its body.
    let references = params.into_iter().skip(2).filter_map(bare).filter(|ty| ty.tag() == tag::REFERENCE);
    for ty in references.filter_map(Node::base_type).filter(|&ty| !is_const(ty)).filter_map(bare) {
        if !is_callable(ty) {
            let what = Some(qualified_name(ty))
                .filter(|name| !name.is_empty())
                .map_or("object".into(), |name| format!("'{name}'"));
            let message =
                format!("a kernel gets a copy of the {what} that it takes by reference, so the host sees no change");
            let warning = Diagnostic::new(Problem::ReferenceArgument, kernel.place.clone(), message);
            file.reporter
                .report(warning.note(None, "take a pointer to memory that the device can reach, or a const reference"));
        }
    }
}
