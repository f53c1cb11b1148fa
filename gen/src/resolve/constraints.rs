//! Resolves constraints.

use super::typing::{self, Place};
use super::{Names, item, references, response};
use crate::load::Document;
use crate::load::node::Entry;
use crate::model::{Constraint, Expr, Item, Model, Response, Side};
use crate::problem::Problems;

pub fn constraints(document: &Document, attrs: &Names, model: &Model, problems: &mut Problems) -> Vec<Constraint> {
    let entries = document.section("constraints", problems);
    entries.into_iter().map(|entry| constraint(entry, attrs, model, problems)).collect()
}

fn constraint(entry: &Entry, names: &Names, model: &Model, problems: &mut Problems) -> Constraint {
    let node = &entry.node;
    let holds = node
        .get("holds")
        .map_or(Expr::Invalid, |holds| typing::predicate(holds, Place::Constraint(names), model, problems));
    let (facts, listed) = (holds.facts(), references(node.items_at("attrs"), names, None, problems));
    let named_on = |side: Side| {
        let listed = listed.iter().filter(|_| side == Side::Own).map(|found| found.0);
        let mut named = Vec::new();
        for attr in facts.iter().filter(|read| read.0 == side).filter_map(|read| read.1.owner()).chain(listed) {
            named.extend((!named.contains(&attr)).then_some(attr));
        }
        named
    };
    let constraint = Constraint {
        item: Item { doc: node.text_at("message").trim().into(), ..item(entry) },
        attrs: named_on(Side::Own),
        sibling_attrs: facts.iter().any(|read| read.0 == Side::Sibling).then(|| named_on(Side::Sibling)),
        holds,
        text: node.text_at("holds").trim().into(),
        severity: response(node.get("severity"), Response::Error),
        across_calls: node.flag("across_calls"),
    };
    if constraint.holds.is_valid() && listed.len() == node.items_at("attrs").len() {
        check_scope(&constraint, problems);
    }
    constraint
}

/// Reports a constraint that could not be checked where it says.
fn check_scope(constraint: &Constraint, problems: &mut Problems) {
    let name = &constraint.item.name;
    let (fault, help) = match constraint.across_calls {
        _ if constraint.involved().is_empty() => {
            ("names no attribute", "refer to values as `attribute.argument`, or list attributes under `attrs`")
        }
        true if constraint.attrs.is_empty() => {
            ("holds across calls, but only asks for attributes", "list one of them under `attrs`")
        }
        true if constraint.sibling_attrs.is_some() || constraint.holds.reads_subject() => {
            ("holds across calls, where there is no one subject or sibling", "remove `across_calls`")
        }
        _ => return,
    };
    problems.error("ill-typed", constraint.item.span, format!("the constraint `{name}` {fault}")).help(help);
}
