//! Proves that a constraint follows from others, however wide its arguments' ranges are.
//!
//! Each argument and each computed term, such as `n % 2`, is taken as an unknown that is free of the others. That
//! allows more than programs can do, so what holds for all unknowns holds for all programs. And since unknowns are only
//! compared, a few values around the numbers that they are compared with stand for all the rest.

use std::collections::BTreeSet;

use super::Question;
use crate::model::{Arity, Expr, Model, Operator, Setting, Type, combinations};
use crate::sample;
use crate::tools::review::joint::Joint;

/// An expression over unknowns. A truth value is 0 or 1, and a text is a number that no other text has.
enum Formula {
    Known(i128),
    Unknown(usize),
    Binary(Operator, Box<Formula>, Box<Formula>),
}

impl Formula {
    fn value(&self, unknowns: &[i128]) -> i128 {
        match self {
            Formula::Known(value) => *value,
            Formula::Unknown(at) => unknowns[*at],
            Formula::Binary(operator, left, right) => {
                sample::apply(*operator, left.value(unknowns), right.value(unknowns))
            }
        }
    }
}

struct Unknown<'a> {
    model: &'a Model,
    term: &'a Expr,
    range: (Option<i128>, Option<i128>),
    /// Its bounds, and the numbers that it is compared with.
    landmarks: Vec<i128>,
    /// Whether it is compared with another unknown.
    is_linked: bool,
}

/// `settings` are the old model's and the new one's.
pub fn is_implied(question: &Question, settings: [&Setting; 2], effort: &mut usize) -> bool {
    let Joint { old, new } = question.joint;
    let mut builder = Builder { old, old_setting: settings[0], unknowns: Vec::new(), texts: Vec::new() };
    let premises: Vec<_> =
        question.premises.iter().map(|known| builder.formula(old, &known.holds, settings[0])).collect();
    let goal = builder.formula(new, &question.goal.holds, settings[1]);
    let points = builder.points();
    let Ok(mut choices) = combinations(points.iter().map(Vec::len).collect(), vec![0; points.len()]) else {
        return false;
    };
    choices.all(|picks| {
        let values: Vec<i128> = points.iter().zip(picks).map(|(points, pick)| points[pick]).collect();
        *effort = effort.saturating_sub(1);
        *effort > 0 && (goal.value(&values) != 0 || premises.iter().any(|premise| premise.value(&values) == 0))
    })
}

struct Builder<'a> {
    old: &'a Model,
    old_setting: &'a Setting,
    unknowns: Vec<Unknown<'a>>,
    texts: Vec<String>,
}

impl<'a> Builder<'a> {
    fn formula(&mut self, model: &'a Model, expr: &'a Expr, setting: &Setting) -> Formula {
        if let Some(value) = sample::constant(model, expr, setting) {
            return Formula::Known(value.int().unwrap_or_else(|| self.number(value.to_string())));
        }
        let (operator, left, right) = match expr {
            Expr::Not(inner) => (Operator::Eq, self.formula(model, inner, setting), Formula::Known(0)),
            Expr::Binary(operator, left, right) if !operator.is_arithmetic() => {
                (*operator, self.formula(model, left, setting), self.formula(model, right, setting))
            }
            _ => return Formula::Unknown(self.unknown(model, expr)),
        };
        match (&left, &right) {
            _ if matches!(operator, Operator::And | Operator::Or) => {}
            (Formula::Unknown(at), Formula::Known(value)) | (Formula::Known(value), Formula::Unknown(at)) => {
                self.unknowns[*at].landmarks.push(*value);
            }
            (Formula::Unknown(a), Formula::Unknown(b)) => {
                [a, b].into_iter().for_each(|&at| self.unknowns[at].is_linked = true)
            }
            _ => {}
        }
        Formula::Binary(operator, left.into(), right.into())
    }

    fn number(&mut self, text: String) -> i128 {
        let known = self.texts.iter().position(|known| *known == text);
        known.unwrap_or_else(|| {
            self.texts.push(text);
            self.texts.len() - 1
        }) as i128
    }

    fn unknown(&mut self, model: &'a Model, term: &'a Expr) -> usize {
        let is_same = |known: &Unknown| Joint { old: known.model, new: model }.equivalent(known.term, term);
        self.unknowns.iter().position(is_same).unwrap_or_else(|| {
            let range = self.range(model, term);
            let landmarks = range.0.into_iter().chain(range.1).chain([0]).collect();
            self.unknowns.push(Unknown { model, term, range, landmarks, is_linked: false });
            self.unknowns.len() - 1
        })
    }

    /// The bounds of a term in the programs that the old model accepts.
    fn range(&self, model: &Model, term: &Expr) -> (Option<i128>, Option<i128>) {
        match term {
            Expr::Arg { attr, arg } => {
                let attr = self.old.attr_named(&model.attrs[*attr].item.name).map(|at| &self.old.attrs[at]);
                let arg = attr.and_then(|attr| attr.args.get(*arg)).filter(|arg| arg.arity != Arity::Variadic);
                arg.map_or((None, None), |arg| self.old.range(arg, self.old_setting))
            }
            Expr::Call(function, _) if function.result == Type::Bool => (Some(0), Some(1)),
            Expr::Hook(..) => (Some(0), Some(1)),
            _ => (None, None),
        }
    }

    /// The values to try for each unknown. Those that are linked need room to be in any order between any landmarks.
    fn points(&self) -> Vec<Vec<i128>> {
        let linked: Vec<_> = self.unknowns.iter().filter(|unknown| unknown.is_linked).collect();
        let points = |unknown: &Unknown| {
            let group = if unknown.is_linked { &linked[..] } else { &[unknown] };
            let room = group.len() as i128;
            let near = |landmark: &i128| landmark.saturating_sub(room)..=landmark.saturating_add(room);
            let allowed = unknown.range.0.unwrap_or(i128::MIN)..=unknown.range.1.unwrap_or(i128::MAX);
            let all = group.iter().flat_map(|each| &each.landmarks).flat_map(near);
            BTreeSet::from_iter(all.filter(|point| allowed.contains(point))).into_iter().collect()
        };
        self.unknowns.iter().map(points).collect()
    }
}
