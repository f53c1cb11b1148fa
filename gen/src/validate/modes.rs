//! The checks that depend on option values. Each problem comes with values that prove it.

use std::collections::HashMap;

use crate::edit::Edit;
use crate::limits;
use crate::model::{Arg, Attr, Expr, Model, Setting, TooMany};
use crate::problem::Problems;
use crate::source::Span;

pub struct Prover<'a> {
    model: &'a Model,
    /// Attributes mostly ask the same few questions. The key is a question's debug form.
    answers: HashMap<String, Option<String>>,
}

fn too_many(span: Span, what: &str, problems: &mut Problems) {
    let message = format!("`{what}` depends on more than the limit of {} option combinations", limits::COMBINATIONS);
    problems.error("limit", span, message).help("make it depend on fewer options, or give them fewer values");
}

impl<'a> Prover<'a> {
    pub fn new(model: &'a Model) -> Self {
        Prover { model, answers: HashMap::new() }
    }

    /// Option values under which all of `all` hold and none of `none`.
    fn witness(&self, all: &[Expr], none: &[Expr]) -> Result<Option<String>, TooMany> {
        let model = self.model;
        let options = model.options_in(all.iter().chain(none));
        let fits = |setting: &Setting| {
            all.iter().all(|expr| model.holds(expr, setting)) && !none.iter().any(|expr| model.holds(expr, setting))
        };
        Ok(model.settings(&options)?.find(fits).map(|setting| model.show_setting(&options, &setting)))
    }

    /// [`Prover::witness`], remembered. There is none for a question whose parts have been reported as wrong.
    fn ask(&mut self, all: &[Expr], none: &[Expr]) -> Option<String> {
        let question = format!("{all:?}{none:?}");
        if !self.answers.contains_key(&question) {
            let is_sound = all.iter().chain(none).all(|expr| self.is_sound(expr));
            let answer = if is_sound { self.witness(all, none).ok().flatten() } else { None };
            self.answers.insert(question.clone(), answer);
        }
        self.answers[&question].clone()
    }

    /// Whether an expression has no part that was reported as wrong, and is not already past the limit.
    fn is_sound(&self, expr: &Expr) -> bool {
        let mut sound = true;
        expr.walk(&mut |part| match part {
            Expr::Invalid => sound = false,
            Expr::Mode(mode) => {
                let condition = &self.model.modes[*mode].condition.expr;
                sound &= self.is_sound(condition) && self.model.settings(&self.model.options_in([condition])).is_ok();
            }
            _ => {}
        });
        sound
    }

    pub fn modes(&self, problems: &mut Problems) {
        for mode in self.model.modes.iter().filter(|mode| self.is_sound(&mode.condition.expr)) {
            let (name, span) = (&mode.item.name, mode.condition.span);
            match self.witness(std::slice::from_ref(&mode.condition.expr), &[]) {
                Err(TooMany) => too_many(span, name, problems),
                Ok(None) => {
                    let message = format!("the mode `{name}` cannot hold under any option values");
                    problems.warning("impossible-mode", span, message).help("correct it, or add the values it needs");
                }
                Ok(Some(_)) => {}
            }
        }
    }

    pub fn limit(&self, attr: &Attr, problems: &mut Problems) {
        let exprs = attr.option_exprs();
        if self.model.settings(&self.model.options_in(&exprs)).is_err() && exprs.iter().all(|expr| self.is_sound(expr))
        {
            too_many(attr.item.span, &attr.item.name, problems);
        }
    }

    pub fn contradictions(&mut self, attr: &Attr, problems: &mut Problems) {
        self.overlaps(attr, problems);
        attr.args.iter().for_each(|arg| self.range(arg, problems));
    }

    fn overlaps(&mut self, attr: &Attr, problems: &mut Problems) {
        for (index, rule) in attr.propagation.iter().enumerate() {
            for earlier in attr.propagation[..index].iter().filter(|earlier| earlier.value != rule.value) {
                let Some(values) = self.ask(&[Expr::Mode(earlier.mode), Expr::Mode(rule.mode)], &[]) else { continue };
                let [first, second] = [earlier, rule].map(|rule| &self.model.modes[rule.mode]);
                let message = format!(
                    "the modes `{}` ({:?}) and `{}` ({:?}) disagree, and both hold with {values}",
                    first.item.name, earlier.value, second.item.name, rule.value
                );
                let (separation, edit) = self.separation(earlier.mode, rule.mode);
                problems
                    .error("overlapping-modes", rule.span, message)
                    .also(earlier.span, format!("this says {:?}", earlier.value))
                    .also(first.condition.span, "this holds")
                    .also(second.condition.span, "and so does this")
                    .help(format!("give both one propagation, or {separation}"))
                    .edit(edit);
            }
        }
    }

    /// How to keep two modes apart, and leave both able to hold.
    fn separation(&mut self, first: usize, second: usize) -> (String, Option<Edit>) {
        for (wide, other) in [(first, second), (second, first)] {
            if self.ask(&[Expr::Mode(wide)], &[Expr::Mode(other)]).is_some() {
                let [wide, other] = [wide, other].map(|mode| &self.model.modes[mode]);
                let narrow = format!("({}) && !({})", wide.condition.text, other.condition.text);
                let edit = Edit::Replace(wide.condition.span, toml::Value::from(narrow.as_str()).to_string());
                return (format!("narrow `{}` to `{narrow}`", wide.item.name), Some(edit));
            }
        }
        ("remove one, since they always hold together".into(), None)
    }

    pub fn gap(&mut self, attr: &Attr, problems: &mut Problems) {
        if attr.propagation.is_empty() || !attr.propagation_is_whole {
            return;
        }
        if let Some(values) = self.ask(&[], &attr.behaviour_exprs()) {
            let message = format!("no mode gives a propagation with {values}, so it is Never");
            problems
                .warning("propagation-gap", attr.span_of("propagation"), message)
                .help("list a mode that covers these values, with \"Never\" if that is meant");
        }
    }

    fn range(&mut self, arg: &Arg, problems: &mut Problems) {
        for min in arg.bounds.iter().filter(|bound| !bound.is_max) {
            for max in arg.bounds.iter().filter(|bound| bound.is_max && bound.value < min.value) {
                let modes: Vec<Expr> = min.mode.into_iter().chain(max.mode).map(Expr::Mode).collect();
                let Some(values) = self.ask(&modes, &[]) else { continue };
                let when = if modes.is_empty() { String::new() } else { format!(" with {values}") };
                let message = format!(
                    "no value of `{}` is at least {} and at most {}{when}",
                    arg.item.name, min.value, max.value
                );
                problems
                    .error("empty-range", min.span, message)
                    .also(max.span, "the maximum")
                    .help("swap or correct them")
                    .edit(Edit::Swap(min.span, max.span));
            }
        }
    }

    /// Whether one of two attributes is ignored under any option values.
    pub fn never_together(&self, first: &Attr, second: &Attr) -> bool {
        let (Some(first), Some(second)) = (&first.ignored, &second.ignored) else { return false };
        let ignored = [first.when.expr.clone(), second.when.expr.clone()];
        !ignored.iter().all(|expr| self.is_sound(expr)) || matches!(self.witness(&[], &ignored), Ok(None))
    }
}
