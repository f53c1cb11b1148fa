//! Options and modes, and exact answers about conditions, found by trying every value of the options involved.

use std::collections::BTreeSet;

use super::{Condition, Expr, Item, Model, Operator, Scalar};
use crate::limits;
use crate::source::Span;

#[derive(Debug)]
pub struct LanguageOption {
    pub item: Item,
    /// Empty only if an error has been reported.
    pub values: Vec<Scalar>,
    /// Where each of the values is written.
    pub value_spans: Vec<Span>,
    pub default: usize,
}

#[derive(Debug)]
pub struct Mode {
    pub item: Item,
    pub condition: Condition,
}

/// A value for every option, as its position among the option's values.
pub type Setting = Vec<usize>;

/// More combinations than [`limits::COMBINATIONS`].
#[derive(Debug)]
pub struct TooMany;

/// Every way to pick an index below each of `sizes`, beginning with `start`. Early indices change slowest.
pub fn combinations(sizes: Vec<usize>, start: Vec<usize>) -> Result<impl Iterator<Item = Vec<usize>>, TooMany> {
    let within = |count: usize, size: &usize| count.checked_mul(*size).filter(|count| *count <= limits::COMBINATIONS);
    let count = sizes.iter().try_fold(1, within).ok_or(TooMany)?;
    Ok((0..count).map(move |mut number| {
        let mut picks = start.clone();
        for (pick, size) in picks.iter_mut().zip(&sizes).rev() {
            *pick = (*pick + number % size) % size;
            number /= size;
        }
        picks
    }))
}

impl Model {
    pub fn default_setting(&self) -> Setting {
        self.options.iter().map(|option| option.default).collect()
    }

    /// The options that these expressions depend on.
    pub fn options_in<'a>(&self, exprs: impl IntoIterator<Item = &'a Expr>) -> BTreeSet<usize> {
        let mut options = BTreeSet::new();
        for expr in exprs {
            expr.walk(&mut |part| match part {
                Expr::Option(option) | Expr::OneOf(option, _) => drop(options.insert(*option)),
                Expr::Mode(mode) => options.extend(self.options_in([&self.modes[*mode].condition.expr])),
                _ => {}
            });
        }
        options
    }

    /// Every setting of these options, the default first. The others keep their defaults.
    pub fn settings(&self, options: &BTreeSet<usize>) -> Result<impl Iterator<Item = Setting> + use<>, TooMany> {
        let (options, defaults) = (Vec::from_iter(options.iter().copied()), self.default_setting());
        let sizes = options.iter().map(|&option| self.options[option].values.len()).collect();
        let picks = combinations(sizes, options.iter().map(|&option| defaults[option]).collect())?;
        Ok(picks.map(move |picks| {
            let mut setting = defaults.clone();
            options.iter().zip(picks).for_each(|(&option, pick)| setting[option] = pick);
            setting
        }))
    }

    /// `std = 2020, strict = false`, for these options.
    pub fn show_setting(&self, options: &BTreeSet<usize>, setting: &Setting) -> String {
        let show = |&index: &usize| {
            let option = &self.options[index];
            format!("{} = {}", option.item.name, option.values[setting[index]])
        };
        if options.is_empty() {
            "any option values".into()
        } else {
            options.iter().map(show).collect::<Vec<_>>().join(", ")
        }
    }

    pub fn in_mode(&self, mode: usize, setting: &Setting) -> bool {
        self.holds(&self.modes[mode].condition.expr, setting)
    }

    /// The value of a condition.
    pub fn holds(&self, expr: &Expr, setting: &Setting) -> bool {
        match expr {
            Expr::Bool(value) => *value,
            Expr::Option(option) => self.value(*option, setting) == &Scalar::Bool(true),
            Expr::OneOf(option, words) => {
                matches!(self.value(*option, setting), Scalar::Text(word) if words.contains(word))
            }
            Expr::Mode(mode) => self.in_mode(*mode, setting),
            Expr::Not(inner) => !self.holds(inner, setting),
            Expr::Binary(Operator::And, left, right) => self.holds(left, setting) && self.holds(right, setting),
            Expr::Binary(Operator::Or, left, right) => self.holds(left, setting) || self.holds(right, setting),
            Expr::Binary(operator, left, right) => {
                operator.accepts(self.rank(left, setting).cmp(&self.rank(right, setting)))
            }
            _ => false,
        }
    }

    pub fn value(&self, option: usize, setting: &Setting) -> &Scalar {
        &self.options[option].values[setting[option]]
    }

    /// An operand of a comparison, in a form that orders as it does.
    fn rank<'a>(&'a self, expr: &'a Expr, setting: &Setting) -> (i128, &'a str) {
        match expr {
            Expr::Int(int) => (*int, ""),
            Expr::Text(text) => (0, text),
            Expr::Option(option) if let Scalar::Int(int) = self.value(*option, setting) => (*int, ""),
            Expr::Option(option) if let Scalar::Text(text) = self.value(*option, setting) => (0, text),
            _ => (self.holds(expr, setting).into(), ""),
        }
    }
}
