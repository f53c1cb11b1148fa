//! Asks questions of two models under the same option values.

use std::collections::BTreeSet;

use crate::model::{Expr, Model, Operator, Scalar, Setting, TooMany, combinations};

/// The option values under which something is so.
#[derive(Clone, Debug, Default)]
pub struct Region {
    /// Each combination of the options involved, as `a = 1, b = 2`. Empty if options do not matter.
    pub values: Vec<String>,
    /// The modes that hold under some of them.
    pub modes: BTreeSet<String>,
    /// One of them, for the old model.
    pub sample: Setting,
}

#[derive(Clone, Copy)]
pub struct Joint<'a> {
    pub old: &'a Model,
    pub new: &'a Model,
}

/// An option of either model, and the values to try.
struct Variable<'a> {
    name: &'a str,
    values: Vec<&'a Scalar>,
}

impl<'a> Joint<'a> {
    /// Each distinct answer of `ask`, with where it is given. `exprs` are what it reads, in the old and the new model.
    pub fn regions<T: PartialEq>(
        &self,
        exprs: (&[Expr], &[Expr]),
        ask: impl Fn(&Setting, &Setting) -> Option<T>,
    ) -> Result<Vec<(T, Region)>, TooMany> {
        let names = |model: &'a Model, exprs| {
            model.options_in(exprs).into_iter().map(|at| model.options[at].item.name.as_str())
        };
        let names: BTreeSet<&str> = names(self.old, exprs.0).chain(names(self.new, exprs.1)).collect();
        let variables: Vec<Variable> = names.iter().map(|name| self.variable(name)).collect();
        let sizes = variables.iter().map(|variable| variable.values.len()).collect();
        let modes = [self.old, self.new].map(|model| {
            let is_decided = |mode: &usize| {
                let options = model.options_in([&Expr::Mode(*mode)]);
                !options.is_empty() && options.iter().all(|&at| names.contains(model.options[at].item.name.as_str()))
            };
            if names.is_empty() { Vec::new() } else { (0..model.modes.len()).filter(is_decided).collect() }
        });
        let mut regions: Vec<(T, Region)> = Vec::new();
        for picks in combinations(sizes, vec![0; variables.len()])? {
            let values: Vec<_> =
                variables.iter().zip(picks).map(|(each, pick)| (each.name, each.values[pick])).collect();
            let settings = [self.old, self.new].map(|model| setting(model, &values));
            let Some(answer) = ask(&settings[0], &settings[1]) else { continue };
            let at = regions.iter().position(|region| region.0 == answer).unwrap_or_else(|| {
                regions.push((answer, Region { sample: settings[0].clone(), ..Region::default() }));
                regions.len() - 1
            });
            let region = &mut regions[at].1;
            let shown: Vec<_> = values.iter().map(|(name, value)| format!("{name} = {value}")).collect();
            region.values.extend((!shown.is_empty()).then(|| shown.join(", ")));
            for ((model, modes), setting) in [self.old, self.new].iter().zip(&modes).zip(&settings) {
                let holding = modes.iter().filter(|&&mode| model.in_mode(mode, setting));
                region.modes.extend(holding.map(|&mode| model.modes[mode].item.name.clone()));
            }
        }
        Ok(regions)
    }

    /// A value that only one model has is a change of its own, and there is nothing to compare under it.
    fn variable(&self, name: &'a str) -> Variable<'a> {
        let values = |model: &'a Model| {
            model.options.iter().find(|option| option.item.name == name).map(|option| &option.values)
        };
        let (old, new) = (values(self.old), values(self.new));
        let shared = old.or(new).into_iter().flatten().filter(|value| new.is_none_or(|new| new.contains(value)));
        Variable { name, values: shared.collect() }
    }

    /// Whether two expressions are known to mean the same. Conditions are compared exactly, and the rest by form, up
    /// to the order of operands and the names of arguments.
    pub fn equivalent(&self, old: &Expr, new: &Expr) -> bool {
        let same_attr = |old: &usize, new: &usize| self.old.attrs[*old].item.name == self.new.attrs[*new].item.name;
        let all = |old: &[Expr], new: &[Expr]| {
            old.len() == new.len() && old.iter().zip(new).all(|(a, b)| self.equivalent(a, b))
        };
        if is_condition(self.old, old) && is_condition(self.new, new) {
            let differ = |a: &Setting, b: &Setting| (self.old.holds(old, a) != self.new.holds(new, b)).then_some(());
            let exprs = (std::slice::from_ref(old), std::slice::from_ref(new));
            if let Ok(regions) = self.regions(exprs, differ) {
                return regions.is_empty();
            }
        }
        match (old, new) {
            (Expr::Option(a), Expr::Option(b)) => self.old.options[*a].item.name == self.new.options[*b].item.name,
            (Expr::Arg { attr: a, arg: i }, Expr::Arg { attr: b, arg: j }) => same_attr(a, b) && i == j,
            (Expr::Args(a), Expr::Args(b)) | (Expr::Has(a), Expr::Has(b)) => same_attr(a, b),
            (Expr::List(a), Expr::List(b)) => all(a, b),
            (Expr::Call(f, a), Expr::Call(g, b)) => f == g && all(a, b),
            (Expr::Hook(f, a), Expr::Hook(g, b)) => {
                self.old.hooks[*f].item.name == self.new.hooks[*g].item.name && all(a, b)
            }
            (Expr::Not(a), Expr::Not(b)) => self.equivalent(a, b),
            (Expr::Binary(f, a, b), Expr::Binary(g, c, d)) => {
                f == g && self.equivalent(a, c) && self.equivalent(b, d)
                    || mirrored(*f) == Some(*g) && self.equivalent(b, c) && self.equivalent(a, d)
            }
            (Expr::Int(_) | Expr::Text(_), _) => old == new,
            _ => false,
        }
    }
}

fn setting(model: &Model, values: &[(&str, &Scalar)]) -> Setting {
    let pick = |option: &crate::model::LanguageOption| {
        let given = values.iter().find(|value| value.0 == option.item.name);
        given.and_then(|given| option.values.iter().position(|value| value == given.1)).unwrap_or(option.default)
    };
    model.options.iter().map(pick).collect()
}

/// Whether it is a truth value that [`Model::holds`] can evaluate.
fn is_condition(model: &Model, expr: &Expr) -> bool {
    use Operator::{Add, Div, Mul, Rem, Sub};
    let mut is_plain = match expr {
        Expr::Option(option) => matches!(model.options[*option].values[0], Scalar::Bool(_)),
        Expr::Int(_) | Expr::Text(_) => false,
        _ => true,
    };
    expr.walk(&mut |part| {
        is_plain &= !matches!(
            part,
            Expr::Arg { .. } | Expr::Args(_) | Expr::Has(_) | Expr::List(_) | Expr::Call(..) | Expr::Hook(..)
        ) && !matches!(part, Expr::Binary(Add | Sub | Mul | Div | Rem, ..));
    });
    is_plain
}

/// The operator that gives the same result with its operands swapped.
fn mirrored(operator: Operator) -> Option<Operator> {
    use Operator::{Div, Ge, Gt, Le, Lt, Rem, Sub};
    match operator {
        Sub | Div | Rem => None,
        Lt => Some(Gt),
        Gt => Some(Lt),
        Le => Some(Ge),
        Ge => Some(Le),
        symmetric => Some(symmetric),
    }
}
