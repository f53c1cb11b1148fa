//! Evaluates a constraint over made-up uses, with the same functions as generated code.

use super::{Use, functions};
use crate::model::{Arity, Constraint, Expr, Model, Operator, Scalar, Setting};

/// Whether these uses meet a constraint, as they do if one of its attributes is absent. If it calls a hook, only the
/// compiler knows.
pub fn meets(constraint: &Constraint, uses: &[Use], setting: &Setting) -> Option<bool> {
    if !constraint.attrs.iter().all(|attr| uses.iter().any(|each| each.index == *attr)) {
        return Some(true);
    }
    let evaluator = Evaluator { model: uses[0].model, uses, setting };
    (!constraint.holds.any(|part| matches!(part, Expr::Hook(..)))).then(|| evaluator.int(&constraint.holds) != 0)
}

/// The value of an expression that is not a list, if the options alone decide it.
pub fn constant(model: &Model, expr: &Expr, setting: &Setting) -> Option<Scalar> {
    let is_constant =
        !expr.any(|part| matches!(part, Expr::Arg { .. } | Expr::Args(_) | Expr::Has(_) | Expr::Hook(..)));
    is_constant.then(|| Evaluator { model, uses: &[], setting }.eval(expr).pop())?
}

/// An operator's result. A truth value is 0 or 1.
pub fn apply(operator: Operator, a: i128, b: i128) -> i128 {
    match operator {
        Operator::Or => a | b,
        Operator::And => a & b,
        Operator::Add => functions::add(a, b),
        Operator::Sub => functions::sub(a, b),
        Operator::Mul => functions::mul(a, b),
        Operator::Div => functions::div(a, b),
        Operator::Rem => functions::rem(a, b),
        _ => operator.accepts(a.cmp(&b)).into(),
    }
}

struct Evaluator<'a> {
    model: &'a Model,
    uses: &'a [Use<'a>],
    setting: &'a Setting,
}

impl Evaluator<'_> {
    fn ints(&self, expr: &Expr) -> Vec<i128> {
        self.eval(expr).iter().filter_map(Scalar::int).collect()
    }

    fn int(&self, expr: &Expr) -> i128 {
        functions::first(&self.ints(expr))
    }

    /// Every value is a list, and a truth value is the integer 0 or 1.
    fn eval(&self, expr: &Expr) -> Vec<Scalar> {
        let model = self.model;
        let values =
            |attr: usize| self.uses.iter().find(|each| each.index == attr).map_or(&[][..], |each| &each.values);
        let int = match expr {
            Expr::Text(text) => return vec![Scalar::Text(text.clone())],
            Expr::List(items) => return items.iter().flat_map(|item| self.eval(item)).collect(),
            Expr::Args(attr) => return values(*attr).to_vec(),
            Expr::Arg { attr, arg } => {
                let definition = &model.attrs[*attr].args[*arg];
                let count = if definition.arity == Arity::Variadic { usize::MAX } else { 1 };
                return values(*attr).iter().skip(*arg).chain(&definition.default).take(count).cloned().collect();
            }
            Expr::Call(function, args) => return self.call(function.name, args).into_iter().map(Scalar::Int).collect(),
            Expr::Option(option) => match model.value(*option, self.setting) {
                Scalar::Bool(flag) => (*flag).into(),
                other => return vec![other.clone()],
            },
            Expr::Int(int) => *int,
            Expr::Not(inner) => 1 - self.int(inner),
            Expr::Binary(Operator::Eq, left, right) => (self.eval(left) == self.eval(right)).into(),
            Expr::Binary(Operator::Ne, left, right) => (self.eval(left) != self.eval(right)).into(),
            Expr::Binary(operator, left, right) => apply(*operator, self.int(left), self.int(right)),
            _ => model.holds(expr, self.setting).into(),
        };
        vec![Scalar::Int(int)]
    }

    fn call(&self, name: &str, args: &[Expr]) -> Vec<i128> {
        let list = self.ints(&args[0]);
        let int = match name {
            "reverse" => return functions::reverse(&list),
            "pad" => return functions::pad(&list, self.int(&args[1]) as usize, self.int(&args[2])),
            "len" => functions::len(&list),
            "first" => functions::first(&list),
            "last" => functions::last(&list),
            "min" => functions::min(&list),
            "max" => functions::max(&list),
            "product" => functions::product(&list),
            "fits" => functions::fits(&list, &self.ints(&args[1])).into(),
            "contains" => functions::contains(&list, self.int(&args[1])).into(),
            "is_power_of_two" => functions::is_power_of_two(functions::first(&list)).into(),
            _ => unreachable!("`{name}` is not in FUNCTIONS"),
        };
        vec![int]
    }
}
