//! Changes to constraints. A constraint is no change if every program that the other spec accepts meets it.

use super::joint::{Joint, Region};
use super::world::{Frame, World};
use super::{Change, Differ, Pair};
use crate::logic::{Effort, Entity, Finding};
use crate::model::{Arity, Constraint, Expr, Fact, Model, Operator, Response, Setting, Side};
use crate::sample::{self, Use};

/// Whether some program makes a question's goals true.
enum Answer {
    No,
    /// With such a program.
    Yes(String, Region),
    Unknown(Region),
}

/// `exprs` are what `goals` reads, in the old and the new model.
fn ask(
    joint: Joint,
    frame: &Frame,
    exprs: [Vec<Expr>; 2],
    goals: impl Fn(&World) -> Vec<Expr>,
    show: impl Fn([Entity; 2]) -> String,
) -> Answer {
    let ([old, new], effort, mut example) = (frame.exprs(exprs), Effort::default(), None);
    let is_certain = |old: &Setting, new: &Setting| {
        let world = frame.world([old, new], &effort)?;
        match world.solve(goals(&world)) {
            Finding::Impossible => None,
            Finding::Unknown => Some(false),
            Finding::Example(entities) => {
                example.get_or_insert_with(|| show(entities));
                Some(true)
            }
        }
    };
    let Ok(regions) = joint.regions((&old, &new), is_certain) else { return Answer::Unknown(Region::default()) };
    match (regions.into_iter().max_by_key(|(is_certain, _)| *is_certain), example) {
        (None, _) => Answer::No,
        (Some((_, region)), Some(example)) => Answer::Yes(example, region),
        (Some((_, region)), None) => Answer::Unknown(region),
    }
}

/// The attributes that a new constraint names, as the old model numbers them, if it has them all.
pub fn old_named(joint: Joint, goal: &Constraint) -> Option<[Vec<usize>; 2]> {
    let [own, sibling] =
        goal.named().map(|attrs| attrs.iter().map(|&attr| joint.reversed().attr(attr)).collect::<Option<_>>());
    Some([own?, sibling?])
}

fn show(model: &Model, constraint: &Constraint, entities: &[Entity; 2]) -> String {
    let shown = if constraint.sibling_attrs.is_some() { &entities[..] } else { &entities[..1] };
    shown.iter().rev().map(|entity| entity.code(model)).collect::<Vec<_>>().join("\n")
}

/// Whether a program that the old model accepts breaks a constraint of the new one. There is no answer if the
/// constraint names a new attribute.
fn is_broken(joint: Joint, goal: &Constraint) -> Option<Answer> {
    let (named, severity) = (old_named(joint, goal)?, goal.severity);
    let exprs = || [Vec::new(), vec![goal.holds.clone()]];
    let broken = |world: &World| vec![world.of_new(&goal.holds, 0).negated()];
    let mut merged = Frame::new(joint, named.clone(), true, severity);
    if goal.sibling_attrs.is_some() {
        merged = merged.with_sibling(severity);
    }
    // Across calls, each attribute is shown on a function of its own.
    let apart =
        |[own, _]: [Entity; 2]| own.uses.chunks(1).map(|uses| sample::code(uses, None)).collect::<Vec<_>>().join("\n");
    let at_root =
        || ask(joint, &Frame::new(joint, named.clone(), false, severity).at_root(severity), exprs(), broken, apart);
    Some(match goal.across_calls.then(at_root) {
        None | Some(Answer::No) => ask(joint, &merged, exprs(), broken, |entities| show(joint.old, goal, &entities)),
        Some(answer) => answer,
    })
}

fn names(model: &Model, constraint: &Constraint) -> Vec<String> {
    constraint.involved().into_iter().map(|at| model.attrs[at].item.name.clone()).collect()
}

impl Differ<'_> {
    pub fn constraints(&mut self) {
        for added in &self.new.constraints {
            let scope = if added.across_calls { ", across calls too" } else { "" };
            let change =
                |rule| Change::new(rule, added.text.replace(' ', ""), format!("`{}` must now hold{scope}", added.text));
            let change = match is_broken(self.joint, added) {
                Some(Answer::No) => continue,
                _ if added.severity != Response::Error => change("new-warning"),
                None => change("new-attribute-constraint"),
                Some(Answer::Yes(example, region)) => change("new-constraint").rejects(example).within(region),
                Some(Answer::Unknown(region)) => {
                    let (example, after) = (plain_example(self.new, added), "an error unless the constraint holds");
                    change("new-constraint").breaks(example, "not checked in this way", after).within(region)
                }
            };
            let change = self.unless_unstable(&old_named(self.joint, added).unwrap_or_default(), change);
            self.add(&added.item.name, added.item.span, Change { attrs: names(self.new, added), ..change });
        }
        for lost in &self.old.constraints {
            if let Some(heir) = self.new.constraints.iter().find(|heir| self.takes_over(lost, heir)) {
                let (before, after) = (lost.diagnostic(), heir.diagnostic());
                let change =
                    Change::new("renamed-diagnostic", &after, format!("what drew `{before}` now draws `{after}`"));
                let outcome = |name| format!("a build that silences or expects the diagnostic names `{name}`");
                let change = change.breaks(plain_example(self.old, lost), outcome(before), outcome(after));
                let change = self.unless_unstable(&lost.named(), change);
                self.add(&lost.item.name, heir.item.span, Change { attrs: names(self.old, lost), ..change });
            }
            if !matches!(is_broken(self.joint.reversed(), lost), Some(Answer::No)) {
                let change =
                    Change::new("lost-constraint", "", format!("`{}` is no longer enforced as it was", lost.text));
                self.add_loss(&lost.item.name, lost.item.span, Change { attrs: names(self.old, lost), ..change });
            }
        }
    }

    fn unless_unstable(&self, named: &[Vec<usize>; 2], mut change: Change) -> Change {
        if named.iter().flatten().any(|&attr| self.old.attrs[attr].is_unstable) {
            change.exempt();
        }
        change
    }

    /// Whether a program that drew the diagnostic of `old` may now draw that of `heir` in its place. While the old name
    /// is still in use, that counts only if `heir` says just what `old` did.
    fn takes_over(&self, old: &Constraint, heir: &Constraint) -> bool {
        let (joint, named) = (self.joint, old.named());
        let covers =
            |other: &[Vec<usize>; 2]| other.iter().zip(&named).all(|(a, b)| a.iter().all(|attr| b.contains(attr)));
        let is_alike = |other: [Vec<usize>; 2]| covers(&other) && other.concat().len() == named.concat().len();
        let is_related = names(self.new, heir).iter().any(|name| names(self.old, old).contains(name));
        if heir.item.name == old.item.name || !is_related || !old_named(joint, heir).is_some_and(is_alike) {
            return false;
        }
        let namesake = self.new.constraints.iter().find(|each| each.item.name == old.item.name);
        let former = self
            .old
            .constraints
            .iter()
            .find(|each| each.item.name == heir.item.name)
            .filter(|each| covers(&each.named()));
        let still = namesake.filter(|each| old_named(joint, each).is_some_and(|own| covers(&own)));
        let exprs = || {
            [[Some(old), former], [Some(heir), still]]
                .map(|side| side.iter().flatten().map(|each| each.holds.clone()).collect())
        };
        let frame = Frame::unchecked(joint, named.clone());
        let is_possible = |goals: &dyn Fn(&World) -> Vec<Expr>| {
            !matches!(ask(joint, &frame, exprs(), goals, |_| String::new()), Answer::No)
        };
        let moves = |world: &World| {
            let met = former
                .map(|each| world.of_old(&each.holds, 0))
                .into_iter()
                .chain(still.map(|each| world.of_new(&each.holds, 0)));
            [world.of_old(&old.holds, 0).negated(), world.of_new(&heir.holds, 0).negated()]
                .into_iter()
                .chain(met)
                .collect()
        };
        let differs =
            |world: &World| vec![Expr::binary(Operator::Ne, world.of_old(&old.holds, 0), world.of_new(&heir.holds, 0))];
        (namesake.is_none() || !is_possible(&differs)) && is_possible(&moves)
    }

    /// Whether old constraints already kept the new argument at `arg` within a new bound.
    pub fn was_enforced(&self, pair: Pair, arg: usize, operator: Operator, bound: i128) -> bool {
        let is_single = pair.new.args[arg].arity != Arity::Variadic;
        if !is_single || self.old.constraints.iter().all(|known| known.attrs != [pair.old_index]) {
            return false;
        }
        let read = |fact: fn(usize, usize) -> Fact| Expr::Read(Side::Own, fact(pair.new_index, arg));
        let is_given = Expr::binary(Operator::And, read(Fact::Present), read(Fact::Known));
        let is_within = Expr::binary(operator, read(Fact::Arg), Expr::Int(bound));
        let as_constraint = Constraint {
            item: pair.new.item.clone(),
            attrs: vec![pair.new_index],
            sibling_attrs: None,
            holds: Expr::binary(Operator::Or, is_given.negated(), is_within),
            text: String::new(),
            severity: Response::Error,
            across_calls: false,
        };
        matches!(is_broken(self.joint, &as_constraint), Some(Answer::No))
    }
}

/// A use of each attribute that a constraint involves.
fn plain_example(model: &Model, constraint: &Constraint) -> String {
    let setting = model.default_setting();
    let attrs = if constraint.attrs.is_empty() { &constraint.involved() } else { &constraint.attrs };
    sample::code(&attrs.iter().map(|&attr| Use::new(model, attr, &setting)).collect::<Vec<_>>(), None)
}
