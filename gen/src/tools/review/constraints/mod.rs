//! Changes to constraints. A constraint is no change if every program that the other spec accepts meets it.

mod prove;
mod search;

use super::joint::{Joint, Region};
use super::{Change, Differ, Pair};
use crate::model::{Arg, Arity, Constraint, Expr, Model, Operator, Response, Setting};
use crate::sample::{self, Use};

/// The most choices of values that are tried for one constraint, over all option values.
const EFFORT: usize = 1 << 18;

/// Whether the programs that the old model accepts meet a constraint of the new one.
struct Question<'a> {
    joint: Joint<'a>,
    goal: &'a Constraint,
    /// The goal's attributes, as the old model numbers them.
    attrs: Vec<usize>,
    /// The old constraints that are enforced wherever the goal is.
    premises: Vec<&'a Constraint>,
}

enum Answer {
    Yes,
    /// With a program that does not.
    No(String, Region),
    Unknown(Region),
    /// One of the goal's attributes is not in the old model.
    Absent,
}

/// What one way to find out gives, under one setting.
#[derive(PartialEq)]
enum Finding {
    Holds,
    Fails(String),
    Unknown,
}

fn ask(joint: Joint, goal: &Constraint) -> Answer {
    let attrs: Option<Vec<usize>> = goal.attrs.iter().map(|&attr| joint.reversed().attr(attr)).collect();
    let Some(attrs) = attrs else { return Answer::Absent };
    let is_premise = |known: &&Constraint| {
        known.severity >= goal.severity
            && known.attrs.iter().all(|attr| attrs.contains(attr))
            && (known.across_calls || !goal.across_calls || known.attrs.len() == 1)
    };
    let premises: Vec<_> = joint.old.constraints.iter().filter(is_premise).collect();
    if premises.iter().any(|known| joint.equivalent(&known.holds, &goal.holds)) {
        return Answer::Yes;
    }
    Question { joint, goal, attrs, premises }.answer()
}

impl Question<'_> {
    fn answer(&self) -> Answer {
        let ranges = self.attrs.iter().flat_map(|&attr| &self.joint.old.attrs[attr].args).flat_map(Arg::option_exprs);
        let old: Vec<Expr> = self.premises.iter().map(|known| known.holds.clone()).chain(ranges).collect();
        let (mut effort, mut example) = (EFFORT, None);
        let fails = |old: &Setting, new: &Setting| {
            if prove::is_implied(self, [old, new], &mut effort) {
                return None;
            }
            match search::counterexample(self, [old, new], &mut effort) {
                Finding::Holds => None,
                Finding::Unknown => Some(false),
                Finding::Fails(code) => {
                    example.get_or_insert(code);
                    Some(true)
                }
            }
        };
        let Ok(regions) = self.joint.regions((&old, std::slice::from_ref(&self.goal.holds)), fails) else {
            return Answer::Unknown(Region::default());
        };
        match (regions.into_iter().max_by_key(|(is_certain, _)| *is_certain), example) {
            (None, _) => Answer::Yes,
            (Some((_, region)), Some(example)) => Answer::No(example, region),
            (Some((_, region)), None) => Answer::Unknown(region),
        }
    }
}

impl Differ<'_> {
    pub fn constraints(&mut self) {
        let names =
            |model: &Model, of: &Constraint| of.attrs.iter().map(|&at| model.attrs[at].item.name.clone()).collect();
        for added in &self.new.constraints {
            let scope = if added.across_calls { ", across calls too" } else { "" };
            let change =
                |rule| Change::new(rule, added.text.replace(' ', ""), format!("`{}` must now hold{scope}", added.text));
            let change = match ask(self.joint, added) {
                Answer::Yes => continue,
                _ if added.severity != Response::Error => change("new-warning"),
                Answer::Absent => change("new-attribute-constraint"),
                Answer::No(example, region) => change("new-constraint").rejects(example).within(region),
                Answer::Unknown(region) => {
                    let setting = self.new.default_setting();
                    let uses: Vec<_> = added.attrs.iter().map(|&attr| Use::new(self.new, attr, &setting)).collect();
                    let after = "an error unless the constraint holds";
                    change("new-constraint")
                        .breaks(sample::code(&uses, None), "not checked in this way", after)
                        .within(region)
                }
            };
            self.add(&added.item.name, added.item.span, Change { attrs: names(self.new, added), ..change });
        }
        for lost in &self.old.constraints {
            if !matches!(ask(self.joint.reversed(), lost), Answer::Yes) {
                let change =
                    Change::new("lost-constraint", "", format!("`{}` is no longer enforced as it was", lost.text));
                self.add_loss(&lost.item.name, lost.item.span, Change { attrs: names(self.old, lost), ..change });
            }
        }
    }

    /// Whether old constraints already kept the argument at `arg` within a new bound.
    pub fn was_enforced(&self, pair: Pair, arg: usize, operator: Operator, bound: i128) -> bool {
        let is_single = pair.new.args.get(arg).is_some_and(|arg| arg.arity != Arity::Variadic);
        if !is_single || self.old.constraints.iter().all(|known| known.attrs != [pair.old_index]) {
            return false;
        }
        let value = Expr::Arg { attr: pair.new_index, arg };
        let as_constraint = Constraint {
            item: pair.new.item.clone(),
            attrs: vec![pair.new_index],
            holds: Expr::Binary(operator, value.into(), Expr::Int(bound).into()),
            text: String::new(),
            severity: Response::Error,
            across_calls: false,
        };
        matches!(ask(self.joint, &as_constraint), Answer::Yes)
    }
}
