//! Changes to what an attribute does: its role and its effects.

use super::joint::{Joint, Region};
use super::world::{Frame, World};
use super::{Change, Differ, Pair};
use crate::logic::Effort;
use crate::model::{Attr, EffectCall, Expr, Model, Operator, Response, Setting, Side, Type};
use crate::sample;

impl Differ<'_> {
    pub fn role(&mut self, pair: Pair) {
        let role = |model: &Model, attr: &Attr| attr.role.map_or("none".into(), |role| model.roles[role].name.clone());
        let (before, after) = (role(self.old, pair.old), role(self.new, pair.new));
        if before != after {
            let example = sample::code(&[self.usage(pair.old_index)], None);
            let change = Change::new("changed-role", &after, "its role changes");
            let change = change.breaks(example, format!("its role is {before}"), format!("its role is {after}"));
            self.add_to_field(pair, "role", change);
        }
    }

    pub fn effects(&mut self, pair: Pair) {
        let joint = self.joint;
        let lower = [pair.old, pair.new].map(|attr| attr.lower.iter().flat_map(EffectCall::exprs).cloned());
        let frame = Frame::new(joint, [vec![pair.old_index], Vec::new()], false, Response::Error);
        let [old, new] = frame.exprs(lower.map(Iterator::collect));
        let effort = Effort::default();
        let ask = |a: &Setting, b: &Setting| {
            Some(differences(&frame.world([a, b], &effort)?, pair)).filter(|found| !found.is_empty())
        };
        let mut merged: Vec<(Difference, Region)> = Vec::new();
        let regions = if pair.old.lower.is_empty() && pair.new.lower.is_empty() {
            Vec::new()
        } else {
            self.regions(pair, "lower", (&old, &new), ask)
        };
        for (difference, region) in
            regions.iter().flat_map(|(found, region)| found.iter().map(move |each| (*each, region)))
        {
            match merged.iter_mut().find(|known| known.0 == difference) {
                Some((_, known)) => {
                    known.values.extend(region.values.iter().cloned());
                    known.modes.extend(region.modes.iter().cloned());
                }
                None => merged.push((difference, region.clone())),
            }
        }
        for (difference, region) in merged {
            let change = self.effect(pair, difference).within(region);
            self.add_to_field(pair, "lower", change);
        }
    }

    fn effect(&self, pair: Pair, difference: Difference) -> Change {
        let (rule, model, call, [before, after]) = match difference {
            Difference::Lost(at) => {
                ("lost-effect", self.old, &pair.old.lower[at], ["it has the effect", "it lacks the effect"])
            }
            Difference::New(at) => {
                ("new-effect", self.new, &pair.new.lower[at], ["it lacks the effect", "it has the effect"])
            }
            Difference::Later(at) => {
                ("moved-effect", self.new, &pair.new.lower[at], ["it comes before another", "it comes after it"])
            }
        };
        let message = match difference {
            Difference::Later(_) => format!("the effect `{}` now comes later", call.text),
            _ => format!("{} `{}`", after.replacen("it", "it now", 1), call.text),
        };
        let change = Change::new(rule, call.text.replace(' ', ""), message);
        if !self.joint.is_felt(model, call) {
            return change;
        }
        change.breaks(sample::code(&[self.usage(pair.old_index)], None), before, after)
    }
}

impl Joint<'_> {
    /// Whether an effect of either model changes what an old build gives. One that only records does not, and nothing
    /// was built for a target that the old spec lacks.
    pub fn is_felt(&self, model: &Model, call: &EffectCall) -> bool {
        let (target, effect) = names(model, call);
        let targets = [self.old, self.new].map(|model| model.targets.iter().find(|each| each.item.name == target));
        let mut effects = targets.iter().flatten().flat_map(|target| &target.effects);
        targets[0].is_some() && effects.any(|each| each.item.name == effect && !each.records)
    }
}

fn names<'a>(model: &'a Model, call: &EffectCall) -> (&'a str, &'a str) {
    let target = &model.targets[call.target];
    (&target.item.name, &target.effects[call.effect].item.name)
}

/// The number is a position in the old `lower` for `Lost`, and else in the new one.
#[derive(Clone, Copy, PartialEq)]
enum Difference {
    Lost(usize),
    New(usize),
    Later(usize),
}

/// An effect that some old program has under one setting, in the old model's terms.
struct Step<'a> {
    at: usize,
    names: (&'a str, &'a str),
    is_felt: bool,
    list: Option<Expr>,
    /// With the test of the subject that its target makes.
    when: Expr,
    args: Vec<(Expr, Type)>,
}

fn steps<'a>(world: &World, model: &'a Model, attr: &Attr, adapt: impl Fn(&Expr, usize) -> Expr) -> Vec<Step<'a>> {
    let step = |(at, call): (usize, &EffectCall)| {
        let (target, variables) = (&model.targets[call.target], usize::from(call.each.is_some()));
        let on_subject = target.subjects.as_ref().map_or(Expr::Bool(true), |subjects| model.is_on(Side::Own, subjects));
        let when = Expr::binary(Operator::And, on_subject, call.when.clone().unwrap_or(Expr::Bool(true)));
        let args = call.args.iter().zip(&target.effects[call.effect].params);
        Step {
            at,
            names: names(model, call),
            is_felt: world.joint.is_felt(model, call),
            list: call.each.as_ref().map(|each| adapt(&each.0, 0)),
            when: adapt(&when, variables),
            args: args.map(|(arg, param)| (adapt(arg, variables), param.1)).collect(),
        }
    };
    let can_happen = |step: &Step| {
        !matches!(&step.list, Some(Expr::List(_, items)) if items.is_empty())
            && !world.is_impossible([step.when.clone()])
    };
    attr.lower.iter().enumerate().map(step).filter(can_happen).collect()
}

fn is_same(world: &World, old: &Step, new: &Step) -> bool {
    let is_alike = |a: &Expr, b: &Expr| a == b && a.is_valid();
    let differ = |a: &Expr, b: &Expr| Expr::binary(Operator::Ne, a.clone(), b.clone());
    let is_equal = |a: &Expr, b: &Expr, ty: Type| match (a, b) {
        _ if is_alike(a, b) => true,
        _ => ty.element().is_none() && world.is_impossible([differ(a, b), old.when.clone()]),
    };
    old.names == new.names
        && old.list.as_ref().zip(new.list.as_ref()).map_or(old.list == new.list, |(a, b)| is_alike(a, b))
        && old.args.len() == new.args.len()
        && old.args.iter().zip(&new.args).all(|(a, b)| a.1 == b.1 && is_equal(&a.0, &b.0, a.1))
        && (is_alike(&old.when, &new.when) || world.is_impossible([differ(&old.when, &new.when)]))
}

/// Pairs each old effect with one new one, and sees that no two of one target that can both happen change places.
fn differences(world: &World, pair: Pair) -> Vec<Difference> {
    let old = steps(world, world.joint.old, pair.old, |expr, variables| world.of_old(expr, variables));
    let mut unmatched = steps(world, world.joint.new, pair.new, |expr, variables| world.of_new(expr, variables));
    let (mut found, mut matched) = (Vec::new(), Vec::<Step>::new());
    for step in &old {
        let Some(position) = unmatched.iter().position(|new| is_same(world, step, new)) else {
            found.push(Difference::Lost(step.at));
            continue;
        };
        let new = unmatched.remove(position);
        for earlier in matched.iter().filter(|earlier| earlier.at > new.at && earlier.names.0 == new.names.0) {
            // The conditions of two lists are about different elements.
            let is_apart = (earlier.list.is_none() || new.list.is_none())
                && world.is_impossible([earlier.when.clone(), new.when.clone()]);
            let difference = Difference::Later(earlier.at);
            found.extend(
                (earlier.is_felt && new.is_felt && !is_apart && !found.contains(&difference)).then_some(difference),
            );
        }
        matched.push(new);
    }
    found.extend(unmatched.iter().map(|step| Difference::New(step.at)));
    found
}
