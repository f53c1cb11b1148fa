//! Sees to it that an argument is read only where it has a value: `!has(a.x) || a.x > 0`.

use std::ops::Range;

use super::{Checker, Place};
use crate::model::{Arity, Expr, Fact, Operator, Side};

/// The facts that are true whenever `expr` has this value. `None` stands for a part that was reported as wrong.
pub fn implied(expr: &Expr, value: bool) -> Vec<Option<(Side, Fact)>> {
    match (expr, value) {
        (Expr::Invalid, _) => vec![None],
        (Expr::Read(side, fact), true) => vec![Some((*side, *fact))],
        (Expr::Not(inner), _) => implied(inner, !value),
        (Expr::Binary(Operator::And, left, right), true) | (Expr::Binary(Operator::Or, left, right), false) => {
            [implied(left, value), implied(right, value)].concat()
        }
        _ => Vec::new(),
    }
}

impl Checker<'_> {
    /// Checks a part that is evaluated only if `guard` has this value.
    pub fn assuming<T>(&mut self, guard: &Expr, value: bool, check: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.assumed.len();
        self.assumed.extend(implied(guard, value));
        let result = check(self);
        self.assumed.truncate(outer);
        result
    }

    /// Whether a read has a value here. If not, it is reported.
    pub fn is_guarded(&mut self, side: Side, fact: Fact, at: &Range<usize>) -> bool {
        if let Some(unguarded) = &mut self.unguarded {
            unguarded.push((side, fact, at.clone()));
            return true;
        }
        let Some(attr) = fact.owner().filter(|_| !self.assumed.contains(&None)) else { return true };
        let args = &self.model.attrs[attr].args;
        let is_assumed = |fact| self.assumed.contains(&Some((side, fact)));
        let is_known = |arg: usize| !args[arg].is_deferred || is_assumed(Fact::Known(attr, arg));
        let (fault, guard, other) = match fact {
            Fact::Arg(_, arg) if !self.is_present(side, attr, arg) => {
                ("may be left out", "has", "give the argument a `default`, or ")
            }
            Fact::Arg(_, arg) if !is_known(arg) => ("may come later", "known", ""),
            Fact::Args(_) if !(0..args.len()).all(is_known) => ("may come later", "known", ""),
            _ => return true,
        };
        let text = &self.text[at.clone()];
        let help = match self.place {
            Place::Constraint(_) => format!("{other}test it first, with `!{guard}({text}) || ...`"),
            _ => format!("{other}test it first, with `{guard}({text}) && ...` or `if {guard}({text})`"),
        };
        self.ill_typed(at, format!("`{text}` {fault}, and then has no value"), &help);
        false
    }

    fn is_present(&self, side: Side, attr: usize, index: usize) -> bool {
        let args = &self.model.attrs[attr].args;
        let holds = |inner: usize| std::iter::successors(Some(inner), |&at| args[at].parent).any(|at| at == index);
        let is_tested = (0..args.len())
            .any(|inner| holds(inner) && self.assumed.contains(&Some((side, Fact::Present(attr, inner)))));
        let arg = &args[index];
        match arg.arity {
            Arity::Required => is_tested || arg.parent.is_none_or(|parent| self.is_present(side, attr, parent)),
            Arity::Optional => is_tested || arg.default.is_some(),
            Arity::Variadic => true,
        }
    }
}
