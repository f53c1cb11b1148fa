//! The programs that the old spec accepts, and what the expressions of either spec say about them.

use super::joint::Joint;
use super::matching::Matching;
use crate::logic::{Effort, Finding, Simplifier, Situation};
use crate::model::{Arity, Constraint, Expr, Fact, Hook, Response, Setting, Side};

/// Accepted programs that have some old attributes, under any options.
pub struct Frame<'a> {
    joint: Joint<'a>,
    named: [Vec<usize>; 2],
    is_merged: bool,
    /// The old constraints that such programs meet.
    premises: Vec<Expr>,
}

/// The same under one setting.
pub struct World<'a> {
    pub joint: Joint<'a>,
    situation: Situation<'a>,
    new_setting: &'a Setting,
    premises: Vec<Expr>,
}

/// The same expression with the entity and its sibling swapped.
fn mirrored(expr: &Expr) -> Expr {
    match *expr {
        Expr::Read(Side::Own, fact) => Expr::Read(Side::Sibling, fact),
        Expr::Read(Side::Sibling, fact) => Expr::Read(Side::Own, fact),
        _ => expr.map(mirrored),
    }
}

impl<'a> Frame<'a> {
    /// The attributes are on one entity if `is_merged`, and else have reached one root. The programs draw no diagnostic
    /// of this severity.
    pub fn new(joint: Joint<'a>, named: [Vec<usize>; 2], is_merged: bool, severity: Response) -> Self {
        let mut frame = Frame { is_merged, ..Frame::unchecked(joint, named) };
        let is_kept = |known: &&Constraint| {
            let is_local = |&attr: &usize| {
                !joint.old.attrs[attr].joins() && known.holds.facts().iter().all(|read| read.1.owner() == Some(attr))
            };
            known.sibling_attrs.is_none() && (is_merged || known.attrs.len() == 1 && known.attrs.iter().all(is_local))
        };
        frame.assume(severity, Side::Own, is_kept);
        frame
    }

    /// Programs whose uses are each valid, whatever constraints they break.
    pub fn unchecked(joint: Joint<'a>, named: [Vec<usize>; 2]) -> Self {
        Frame { joint, named, is_merged: true, premises: Vec::new() }
    }

    /// Adds that the constraints across calls hold.
    pub fn at_root(mut self, severity: Response) -> Self {
        self.assume(severity, Side::Own, |known| known.across_calls);
        self
    }

    /// Adds that there is a sibling, and that the constraints between the two hold.
    pub fn with_sibling(mut self, severity: Response) -> Self {
        self.assume(severity, Side::Own, |known| known.sibling_attrs.is_some());
        self.assume(severity, Side::Sibling, |_| true);
        self
    }

    /// Adds the old constraints that pass `test`, with their own entity on `side`.
    fn assume(&mut self, severity: Response, side: Side, test: impl Fn(&&Constraint) -> bool) {
        for known in self.joint.old.constraints.iter().filter(|known| known.severity >= severity).filter(test) {
            let mut needed = known.named();
            needed.rotate_left(side as usize);
            if needed.iter().zip(&self.named).all(|(needed, named)| needed.iter().all(|attr| named.contains(attr))) {
                self.premises.push(if side == Side::Own { known.holds.clone() } else { mirrored(&known.holds) });
            }
        }
    }

    /// These expressions of the old and the new model, and all else that makes a world depend on options.
    pub fn exprs(&self, [mut old, mut new]: [Vec<Expr>; 2]) -> [Vec<Expr>; 2] {
        old.extend(self.premises.iter().cloned());
        for &attr in self.named.iter().flatten() {
            old.extend(self.joint.old.attrs[attr].value_exprs());
            new.extend(
                self.joint
                    .attr(attr)
                    .iter()
                    .flat_map(|&attr| &self.joint.new.attrs[attr].ignored)
                    .map(|each| each.when.expr.clone()),
            );
        }
        [old, new]
    }

    /// There is none if one of the attributes is ignored, in either model.
    pub fn world<'w>(&'w self, [setting, new_setting]: [&'w Setting; 2], effort: &'w Effort) -> Option<World<'w>> {
        let Frame { joint, named, is_merged, .. } = self;
        let is_ignored = |&attr: &usize| {
            joint.old.is_ignored(&joint.old.attrs[attr], setting)
                || joint.attr(attr).is_some_and(|attr| joint.new.is_ignored(&joint.new.attrs[attr], new_setting))
        };
        if named.iter().flatten().any(is_ignored) {
            return None;
        }
        let situation = Situation { model: joint.old, setting, named: named.clone(), is_merged: *is_merged, effort };
        let mut world = World { joint: *joint, situation, new_setting, premises: Vec::new() };
        world.premises = self.premises.iter().map(|premise| world.of_old(premise, 0)).collect();
        Some(world)
    }
}

impl<'a> World<'a> {
    /// An old expression, simplified. `variables` are those bound around it.
    pub fn of_old(&self, expr: &Expr, variables: usize) -> Expr {
        self.situation.simplify(&self.without_unstable(expr), variables)
    }

    /// No promise covers a program with an unstable attribute.
    fn without_unstable(&self, expr: &Expr) -> Expr {
        match *expr {
            Expr::Read(side, Fact::Has(attr)) if self.joint.old.attrs[attr].is_unstable => {
                Expr::Bool(self.situation.named[side as usize].contains(&attr))
            }
            _ => expr.map(|part| self.without_unstable(part)),
        }
    }

    /// The same for a new expression, in the old model's terms.
    pub fn of_new(&self, expr: &Expr, variables: usize) -> Expr {
        let mut simplifier =
            Simplifier::new(self.joint.new, self.new_setting, &|_, _| None, self.situation.effort, variables);
        self.of_old(&self.translate(&simplifier.simplify(expr)), variables)
    }

    fn translate(&self, expr: &Expr) -> Expr {
        let Joint { old, new } = self.joint;
        match expr {
            Expr::Read(side, fact) => self.fact(*side, *fact).unwrap_or(Expr::Invalid),
            Expr::Hook(hook, args) => {
                let types = |hook: &Hook| hook.params.iter().map(|param| param.1).collect::<Vec<_>>();
                let hook = &new.hooks[*hook];
                let same =
                    old.hooks.iter().position(|each| each.item.name == hook.item.name && types(each) == types(hook));
                same.map_or(Expr::Invalid, |hook| {
                    Expr::Hook(hook, args.iter().map(|arg| self.translate(arg)).collect())
                })
            }
            _ => expr.map(|part| self.translate(part)),
        }
    }

    /// What a fact of the new model is in an old program, if the old model can say. No old program has a new attribute
    /// or argument.
    fn fact(&self, side: Side, fact: Fact) -> Option<Expr> {
        let (joint, read) = (self.joint, |fact| Expr::Read(side, fact));
        let attr = match fact {
            Fact::Subject => return Some(read(fact)),
            Fact::Has(attr) => {
                return Some(joint.reversed().attr(attr).map_or(Expr::Bool(false), |old| read(Fact::Has(old))));
            }
            _ => fact.owner()?,
        };
        let index = joint.reversed().attr(attr)?;
        let (old, new) = (&joint.old.attrs[index], &joint.new.attrs[attr]);
        let matching = Matching::new(old, new);
        let is_new = |arg| matching.sources(arg).next().is_none();
        Some(match fact {
            Fact::Arg(_, arg) if is_new(arg) => new.args[arg].reading(&[])?,
            Fact::Present(_, arg) if is_new(arg) => Expr::Bool(false),
            Fact::Known(_, arg) if is_new(arg) => Expr::Bool(true),
            Fact::Present(_, arg) => read(Fact::Present(index, matching.twin(arg)?)),
            Fact::Known(_, arg) => read(Fact::Known(index, matching.twin(arg)?)),
            Fact::Arg(_, arg) => {
                let twin = matching.twin(arg)?;
                let (before, after) = (old.args[twin].seen_as()?, new.args[arg].seen_as()?);
                match new.args[arg].arity {
                    _ if before == after => read(Fact::Arg(index, twin)),
                    Arity::Variadic if old.always_has(twin) && before.list() == Some(after) => {
                        Expr::List(after.held_as(), vec![read(Fact::Arg(index, twin))])
                    }
                    _ => return None,
                }
            }
            _ => {
                let is_alike = |&(a, b): &(usize, usize)| old.args[a].ways.position == new.args[b].ways.position;
                matching.pairs.iter().all(is_alike).then(|| read(Fact::Args(index)))?
            }
        })
    }

    /// Whether an accepted program makes all of these true.
    pub fn solve(&self, goals: impl IntoIterator<Item = Expr>) -> Finding<'a> {
        let goals: Vec<Expr> = goals.into_iter().collect();
        let is_premise =
            |goal: &Expr| matches!(goal, Expr::Not(inner) if inner.is_valid() && self.premises.contains(inner));
        if goals.iter().any(is_premise) {
            return Finding::Impossible;
        }
        match self.situation.solve(&[&goals[..], &self.premises].concat()) {
            // Many premises can make a simple question too large.
            Finding::Unknown if !self.premises.is_empty() && self.situation.is_impossible(&goals) => {
                Finding::Impossible
            }
            finding => finding,
        }
    }

    pub fn is_impossible(&self, goals: impl IntoIterator<Item = Expr>) -> bool {
        matches!(self.solve(goals), Finding::Impossible)
    }
}
