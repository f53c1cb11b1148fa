//! Finds the constraints that no program meets, and the effects that no program has.

use std::collections::BTreeMap;

use crate::model::{Attr, Each, EffectCall, Expr, Gives, Model};
use crate::problem::Problems;

/// The model has no errors.
pub fn check(model: &Model, problems: &mut Problems) {
    for constraint in &model.constraints {
        // `holds = "false"` says on purpose that its attributes must not meet.
        let is_live = constraint.named().iter().flatten().all(|&attr| is_available(model, attr));
        if constraint.holds != Expr::Bool(false) && is_live && model.never_holds(&constraint.holds, constraint.named())
        {
            let message = format!("no values meet the constraint `{}`", constraint.item.name);
            let help = "correct `holds`, which says what is allowed; or widen the arguments' ranges";
            problems.mistake("impossible-constraint", constraint.item.span, message).help(help);
        }
    }
    // An effect of a base has its use if one attribute that inherits it can have it.
    let mut causes = BTreeMap::new();
    for (index, attr) in model.attrs.iter().enumerate() {
        for call in &attr.lower {
            causes
                .entry(call.span)
                .or_insert_with(|| Some(""))
                .take_if(|cause| why_never(model, index, call).map(|found| *cause = found).is_none());
        }
        lint_uncollected(model, attr, problems);
    }
    for (span, cause) in causes.into_iter().filter_map(|(span, cause)| Some((span, cause?))) {
        problems
            .mistake("impossible-effect", span, format!("this effect can never happen: {cause}"))
            .help("correct that, or remove the effect");
    }
}

fn is_available(model: &Model, attr: usize) -> bool {
    !model.never_holds(&Expr::Bool(true), [vec![attr], Vec::new()])
}

fn why_never(model: &Model, index: usize, call: &EffectCall) -> Option<&'static str> {
    let subjects = model.subjects_of(&model.attrs[index]);
    if model.targets[call.target].subjects.as_ref().is_some_and(|own| !own.iter().any(|each| subjects.contains(each))) {
        return Some("the attribute applies to none of the target's subjects");
    }
    if model.attrs[index].ignored.is_some() && !is_available(model, index) {
        return Some("the attribute is always ignored");
    }
    let when = call.when.clone()?;
    let happens = match call.each.clone() {
        Some((list, over)) if when.any(|part| *part == Expr::Variable(0)) => {
            Expr::Each(Each { gives: Gives::Any, over, list, filter: Expr::Bool(true), body: when }.into())
        }
        _ => when,
    };
    model.never_holds(&happens, [vec![index], Vec::new()]).then_some("no valid use meets its condition")
}

/// A target that names no subjects is for roots, and no root gets an attribute that is Never in every mode. A compiler
/// can still pass it an entity's own attributes, so this is only a lint.
fn lint_uncollected(model: &Model, attr: &Attr, problems: &mut Problems) {
    if !attr.propagates()
        && let Some(call) = attr.lower.iter().find(|call| model.targets[call.target].subjects.is_none())
    {
        let message = format!("`{}` is Never in every mode, so no root has this effect", attr.item.name);
        problems
            .warning("uncollected-effect", call.span, message)
            .also(attr.span_of("propagation"), "it is not collected")
            .help("give it a `propagation`; or give the target `subjects`, and lower each entity's own attributes");
    }
}
