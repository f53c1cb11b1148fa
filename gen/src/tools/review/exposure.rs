//! A looser rule keeps uses that used to be dropped. That breaks a program if being kept has consequences: an effect, or
//! a stricter rule that the dropped use never met.

use super::constraints::old_named;
use super::{Change, Differ, Pair};
use crate::model::{Attr, Constraint, Expr, Fact, Join, Response, Side};

/// The step at which uses used to be dropped, from the earliest. They have met the rules of the steps before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Lifted {
    /// For its subject, its word or the options; or by a later declaration.
    Use,
    /// For another value on the same entity.
    Mismatch,
    /// For the lack of an attribute that it requires.
    Requirement,
    /// For another value that reached the root first.
    Conflict,
}

impl Differ<'_> {
    /// Makes a looser rule a breaking change, if it matters that the uses of `example` are now kept.
    pub fn exposing(&self, pair: Pair, lifted: Lifted, change: Change, example: String) -> Change {
        let dependants = (0..self.new.attrs.len()).filter(|&at| {
            let is_new_to_entity = matches!(lifted, Lifted::Use | Lifted::Requirement);
            is_new_to_entity && self.is_promised(at) && self.was_dropped_without(at, pair.old_index)
        });
        let indirect = |at: usize| {
            let consequence = self.consequence(at, Lifted::Requirement)?;
            Some(format!("so is `{}`, which needs it and {consequence}", self.new.attrs[at].item.name))
        };
        match self.consequence(pair.new_index, lifted).or_else(|| dependants.into_iter().find_map(indirect)) {
            Some(consequence) => {
                change.breaks(example, "it is dropped, with a warning", format!("it is kept, and {consequence}"))
            }
            None => change,
        }
    }

    /// Whether a new attribute was released as stable.
    fn is_promised(&self, attr: usize) -> bool {
        self.joint.reversed().attr(attr).is_some_and(|old| !self.old.attrs[old].is_unstable)
    }

    /// Whether the new attribute `attr` was dropped with a warning where the old attribute `needed` was.
    fn was_dropped_without(&self, attr: usize, needed: usize) -> bool {
        let old = self.joint.reversed().attr(attr).filter(|&old| self.old.attrs[old].on_missing == Response::Warning);
        old.is_some_and(|old| self.old.requirements(old).iter().any(|required| required.0 == needed))
    }

    /// Something that a use of a new attribute can cause once it gets past the step `lifted`.
    fn consequence(&self, index: usize, lifted: Lifted) -> Option<String> {
        let (model, attr) = (self.new, &self.new.attrs[index]);
        // Otherwise another use of the same attribute was kept already.
        let is_new_to_entity = matches!(lifted, Lifted::Use | Lifted::Requirement);
        if let Some(call) = attr.lower.iter().find(|call| self.joint.is_felt(model, call)) {
            return Some(format!("has the effect `{}`", call.text));
        }
        let is_exposed = |constraint: &&Constraint| {
            let involves = if is_new_to_entity { constraint.involved() } else { constraint.named().concat() };
            constraint.severity == Response::Error
                && (constraint.across_calls || lifted != Lifted::Conflict)
                && involves.contains(&index)
                && old_named(self.joint, constraint).is_some()
                && !model.never_holds(&constraint.holds.clone().negated(), constraint.named())
        };
        if let Some(constraint) = model.constraints.iter().find(is_exposed) {
            return Some(format!("is an error unless `{}`", constraint.text));
        }
        if is_new_to_entity {
            if let Some((other, _)) = attr.excludes.iter().find(|excluded| self.is_promised(excluded.0)) {
                return Some(format!("is an error beside `{}`", model.attrs[*other].item.name));
            }
            let asks = |expr: &Expr| expr.any(|part| *part == Expr::Read(Side::Own, Fact::Has(index)));
            let is_swayed = |(at, other): &(usize, &Attr)| {
                self.is_promised(*at)
                    && other.lower.iter().any(|call| self.joint.is_felt(model, call) && call.exprs().any(asks))
            };
            if let Some((_, other)) = model.attrs.iter().enumerate().find(is_swayed) {
                return Some(format!("changes the effects of `{}`", other.item.name));
            }
        }
        own_rule(attr, lifted).map(|key| format!("comes under its `{key}`"))
    }
}

/// A key of the attribute under which a use that gets past the step `lifted` may be an error, or do something.
fn own_rule(attr: &Attr, lifted: Lifted) -> Option<&'static str> {
    let is_error = |response| response == Response::Error;
    let has_rule = |key| attr.spellings.iter().any(|spelling| spelling.rule(key).is_some());
    let (can_differ, is_use) = (!attr.args.is_empty(), lifted == Lifted::Use);
    let arrives = attr.propagates();
    let rules = [
        ("role", attr.role.is_some()),
        ("first_declaration", is_use && has_rule("first_declaration")),
        ("on_repeat", lifted <= Lifted::Mismatch && is_error(attr.on_repeat)),
        ("on_mismatch", is_use && can_differ && is_error(attr.on_mismatch)),
        ("requires", is_use && !attr.requires.is_empty() && is_error(attr.on_missing)),
        ("on_conflict", can_differ && arrives && is_error(attr.on_conflict)),
        ("callee_must_match", has_rule("callee_must_match")),
        ("join", arrives && attr.args.iter().any(|arg| arg.join == Some(Join::Sum) && !arg.bounds.is_empty())),
    ];
    rules.into_iter().find(|rule| rule.1).map(|rule| rule.0)
}
