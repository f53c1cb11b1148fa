//! Reasons about expressions: can any program make these true? `check` asks that of a rule, and a review of two.

#[allow(dead_code)]
#[path = "../emit/rust/engine/functions.rs"]
pub mod functions;
mod prove;
mod search;
mod simplify;

use std::cell::Cell;

use crate::model::{Arity, Constraint, Expr, Fact, Model, Scalar, Setting, Side, Type};
use crate::sample::{self, Use};
pub use simplify::Simplifier;

/// How many more steps one question may take, over all option values. A step is about one operator evaluated.
pub struct Effort(Cell<usize>);

impl Default for Effort {
    fn default() -> Effort {
        Effort(Cell::new(1 << 22))
    }
}

impl Effort {
    /// Takes a step, if one is left.
    fn step(&self) -> bool {
        self.0.replace(self.0.get().saturating_sub(1)) > 0
    }
}

/// The valid uses of some attributes under one setting, on an entity and on its sibling.
pub struct Situation<'a> {
    pub model: &'a Model,
    pub setting: &'a Setting,
    /// The attributes that each [`Side`] has. It may have others too.
    pub named: [Vec<usize>; 2],
    /// Whether they were merged on one entity, so that `excludes` and `requires` hold. If not, they reached one root.
    pub is_merged: bool,
    pub effort: &'a Effort,
}

pub enum Finding<'a> {
    /// Proved: no program does.
    Impossible,
    /// An entity and its sibling that do.
    Example([Entity<'a>; 2]),
    Unknown,
}

#[derive(Clone, Default)]
pub struct Entity<'a> {
    pub uses: Vec<Use<'a>>,
    pub subject: Option<usize>,
}

impl<'a> Situation<'a> {
    /// An expression with all that is the same for every program worked out. `variables` are those bound around it.
    pub fn simplify(&self, expr: &Expr, variables: usize) -> Expr {
        let known = |side: Side, fact| {
            let (attrs, named) = (&self.model.attrs, &self.named[side as usize]);
            let lists = |list: &[(usize, _)], attr| self.is_merged && list.iter().any(|each| each.0 == attr);
            Some(Expr::Bool(match fact {
                Fact::Has(attr) if named.iter().any(|&own| own == attr || lists(&attrs[own].requires, attr)) => true,
                Fact::Has(attr) if named.iter().any(|&own| lists(&attrs[own].excludes, attr)) => false,
                Fact::Present(attr, arg) if attrs[attr].always_has(arg) => true,
                Fact::Known(attr, arg) if !attrs[attr].args[arg].is_deferred => true,
                _ => return None,
            }))
        };
        Simplifier::new(self.model, self.setting, &known, self.effort, variables).simplify(expr)
    }

    /// Whether a program makes all of these true. They have been simplified.
    pub fn solve(&self, goals: &[Expr]) -> Finding<'a> {
        if prove::is_impossible(self, goals) { Finding::Impossible } else { search::example(self, goals) }
    }

    pub fn is_impossible(&self, goals: &[Expr]) -> bool {
        matches!(self.solve(goals), Finding::Impossible)
    }

    /// The subjects that a side can have.
    fn subjects(&self, side: Side) -> Vec<usize> {
        let named = &self.named[side as usize];
        let applies = |subject: &usize, attr: usize| {
            self.model.attrs[attr].subjects.as_ref().is_none_or(|all| all.contains(subject))
        };
        (0..self.model.subjects.len()).filter(|subject| named.iter().all(|&attr| applies(subject, attr))).collect()
    }
}

impl Model {
    /// Whether it is proved that no valid uses of these attributes make `expr` true, under any options with which they
    /// are all available.
    pub fn never_holds(&self, expr: &Expr, named: [Vec<usize>; 2]) -> bool {
        let attrs = || named.iter().flatten().map(|&attr| &self.attrs[attr]);
        let conditions: Vec<Expr> = attrs().flat_map(|attr| attr.value_exprs()).collect();
        let Ok(mut settings) = self.settings(&self.options_in(conditions.iter().chain([expr]))) else { return false };
        let effort = &Effort::default();
        settings.all(|setting| {
            let situation =
                Situation { model: self, setting: &setting, named: named.clone(), is_merged: false, effort };
            attrs().any(|attr| self.is_ignored(attr, &setting))
                || situation.is_impossible(&[situation.simplify(expr, 0)])
        })
    }
}

impl Constraint {
    /// The attributes that it names on each [`Side`].
    pub fn named(&self) -> [Vec<usize>; 2] {
        [Side::Own, Side::Sibling].map(|side| self.named_on(side).to_vec())
    }
}

impl Entity<'_> {
    /// Whether it meets a constraint, as it does if it lacks one of the attributes. If a hook decides, only the compiler
    /// knows.
    pub fn meets(&self, model: &Model, constraint: &Constraint, setting: &Setting) -> Option<bool> {
        let is_checked =
            constraint.sibling_attrs.is_none() && constraint.attrs.iter().all(|&attr| self.get(attr).is_some());
        if !is_checked {
            return Some(true);
        }
        let read = |_, fact| self.read(model, fact);
        Simplifier::new(model, setting, &read, &Effort::default(), 0).truth(&constraint.holds)
    }

    pub fn code(&self, model: &Model) -> String {
        if self.uses.is_empty() {
            sample::code_on(model, &[], self.subject.or(Some(0)))
        } else {
            sample::code(&self.uses, self.subject)
        }
    }

    fn get(&self, attr: usize) -> Option<&Use<'_>> {
        self.uses.iter().find(|each| each.index == attr)
    }

    /// What generated code reads.
    fn read(&self, model: &Model, fact: Fact) -> Option<Expr> {
        let slot = |attr, arg: usize| self.get(attr).map(|usage| &usage.slots[arg]);
        Some(match fact {
            Fact::Subject => Expr::Text(model.subjects[self.subject?].item.name.clone()),
            Fact::Has(attr) => Expr::Bool(self.get(attr).is_some()),
            Fact::Present(attr, arg) => Expr::Bool(!slot(attr, arg)?.is_empty()),
            Fact::Known(attr, arg) => {
                let is_deferred = model.attrs[attr].args[arg].is_deferred;
                Expr::Bool(!is_deferred || slot(attr, arg)?.iter().all(|value| value.int().is_some()))
            }
            Fact::Args(attr) => {
                let usage = self.get(attr)?;
                let positional = usage.attr().args_in(None).filter(|(_, arg)| arg.ways.position);
                let ints = positional.flat_map(|(at, _)| &usage.slots[at]).filter_map(Scalar::int);
                Expr::List(Type::Ints, ints.map(Expr::Int).collect())
            }
            Fact::Arg(attr, arg) => model.attrs[attr].args[arg].reading(slot(attr, arg)?)?,
        })
    }
}

impl crate::model::Arg {
    /// What an expression reads if these values were written.
    pub fn reading(&self, values: &[Scalar]) -> Option<Expr> {
        let ty = self.ty.value_type()?.held_as();
        let literal = |value: &Scalar| {
            if ty == Type::Int { value.int().map(Expr::Int) } else { Some(Expr::Text(value.to_string())) }
        };
        let mut literals = values.iter().chain(&self.default).filter_map(literal);
        let nothing = if ty == Type::Int { Expr::Int(0) } else { Expr::Text(String::new()) };
        Some(if self.arity == Arity::Variadic {
            Expr::List(ty.list()?, literals.collect())
        } else {
            literals.next().unwrap_or(nothing)
        })
    }
}
