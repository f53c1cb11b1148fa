//! Works out as much of an expression as what is known decides, with the same functions as generated code.
//!
//! The result is in a normal form, so that two expressions which differ only in the order of operands are equal.

use super::{Effort, functions};
use crate::limits;
use crate::model::{Each, Expr, Fact, Function, Gives, Model, Operator, Scalar, Setting, Side, Type};

pub struct Simplifier<'a> {
    model: &'a Model,
    setting: &'a Setting,
    known: &'a dyn Fn(Side, Fact) -> Option<Expr>,
    effort: &'a Effort,
    /// What each variable stands for: an element, or a variable of the result.
    variables: Vec<Expr>,
}

/// An operator's result. A truth value is 0 or 1.
pub fn apply(operator: Operator, a: i128, b: i128) -> i128 {
    match operator {
        Operator::Or => (a != 0 || b != 0).into(),
        Operator::And => (a != 0 && b != 0).into(),
        Operator::Add => functions::add(a, b),
        Operator::Sub => functions::sub(a, b),
        Operator::Mul => functions::mul(a, b),
        Operator::Div => functions::div(a, b),
        Operator::Rem => functions::rem(a, b),
        _ => operator.accepts(a.cmp(&b)).into(),
    }
}

impl<'a> Simplifier<'a> {
    /// `known` gives what stands for a fact, if anything does. `variables` are those bound around the expression.
    pub fn new(
        model: &'a Model,
        setting: &'a Setting,
        known: &'a dyn Fn(Side, Fact) -> Option<Expr>,
        effort: &'a Effort,
        variables: usize,
    ) -> Self {
        Simplifier { model, setting, known, effort, variables: (0..variables).map(Expr::Variable).collect() }
    }

    pub fn truth(&mut self, expr: &Expr) -> Option<bool> {
        if let Expr::Bool(truth) = self.simplify(expr) { Some(truth) } else { None }
    }

    pub fn simplify(&mut self, expr: &Expr) -> Expr {
        if !self.effort.step() {
            return Expr::Invalid;
        }
        match expr {
            Expr::Option(option) => match self.model.value(*option, self.setting) {
                Scalar::Int(int) => Expr::Int(*int),
                Scalar::Bool(truth) => Expr::Bool(*truth),
                Scalar::Text(text) => Expr::Text(text.clone()),
            },
            Expr::OneOf(..) | Expr::Mode(_) => Expr::Bool(self.model.holds(expr, self.setting)),
            Expr::Read(side, fact) => (self.known)(*side, *fact).unwrap_or_else(|| expr.clone()),
            Expr::Variable(depth) => self.variables.get(*depth).cloned().unwrap_or(Expr::Invalid),
            Expr::Each(each) => self.each(each),
            _ => match expr.map(|part| self.simplify(part)) {
                Expr::Not(inner) => not(*inner),
                Expr::Binary(operator, left, right) => binary(operator, *left, *right),
                Expr::Call(function, args) => match call(function, &args) {
                    // Joining a text to itself again and again would fill the memory.
                    Some(Expr::Text(text)) if text.len() > limits::EXPRESSION_SIZE => Expr::Invalid,
                    result => result.unwrap_or(Expr::Call(function, args)),
                },
                other => other,
            },
        }
    }

    fn each(&mut self, each: &Each) -> Expr {
        let list = self.simplify(&each.list);
        let fresh = self.variables.iter().filter(|variable| matches!(variable, Expr::Variable(_))).count();
        let mut with = |element: &Expr| {
            self.variables.push(element.clone());
            let parts = (self.simplify(&each.filter), self.simplify(&each.body));
            self.variables.pop();
            parts
        };
        if let Expr::List(_, elements) = &list
            && elements.iter().all(is_literal)
        {
            let parts: Vec<(Expr, Expr)> = elements.iter().map(&mut with).collect();
            let is_decided = parts.iter().all(|(filter, _)| is_literal(filter));
            let parts = parts.into_iter();
            match each.gives {
                Gives::All => {
                    return joined(
                        Operator::And,
                        parts.map(|(filter, body)| binary(Operator::Or, not(filter), body)).collect(),
                    );
                }
                Gives::Any => {
                    return joined(
                        Operator::Or,
                        parts.map(|(filter, body)| binary(Operator::And, filter, body)).collect(),
                    );
                }
                Gives::List(ty) if is_decided => {
                    return Expr::List(
                        ty,
                        parts.filter(|part| part.0 == Expr::Bool(true)).map(|part| part.1).collect(),
                    );
                }
                Gives::List(_) => {}
            }
        }
        let (filter, body) = with(&Expr::Variable(fresh));
        Expr::Each(Each { list, filter, body, ..*each }.into())
    }
}

fn is_literal(expr: &Expr) -> bool {
    matches!(expr, Expr::Int(_) | Expr::Bool(_) | Expr::Text(_))
}

fn not(expr: Expr) -> Expr {
    match expr {
        Expr::Bool(truth) => Expr::Bool(!truth),
        Expr::Not(inner) => *inner,
        other => other.negated(),
    }
}

/// All the parts with `&&` or `||` between them, as a shallow tree however many there are.
fn joined(operator: Operator, mut parts: Vec<Expr>) -> Expr {
    if parts.len() < 2 {
        return parts.pop().unwrap_or(Expr::Bool(operator == Operator::And));
    }
    let rest = parts.split_off(parts.len() / 2);
    binary(operator, joined(operator, parts), joined(operator, rest))
}

fn binary(operator: Operator, left: Expr, right: Expr) -> Expr {
    use Operator::{Add, And, Div, Eq, Ge, Gt, Le, Lt, Mul, Ne, Or, Rem, Sub};
    match (operator, left, right) {
        (_, Expr::Int(a), Expr::Int(b)) if operator.is_arithmetic() => Expr::Int(apply(operator, a, b)),
        (And | Or, Expr::Bool(truth), other) | (And | Or, other, Expr::Bool(truth)) => {
            if truth == (operator == And) {
                other
            } else {
                Expr::Bool(truth)
            }
        }
        (Eq | Ne | Lt | Le | Gt | Ge, a, b) if is_literal(&a) && is_literal(&b) || a == b && a.is_valid() => {
            Expr::Bool(operator.accepts(a.cmp(&b)))
        }
        (Add, Expr::Int(0), same) | (Add | Sub, same, Expr::Int(0)) => same,
        (Mul, Expr::Int(1), same) | (Mul | Div, same, Expr::Int(1)) => same,
        (Mul, Expr::Int(0), _) | (Mul, _, Expr::Int(0)) => Expr::Int(0),
        (Gt, a, b) => Expr::binary(Lt, b, a),
        (Ge, a, b) => Expr::binary(Le, b, a),
        (_, a, b) if matches!(operator, Sub | Div | Rem | Lt | Le) || a <= b => Expr::binary(operator, a, b),
        (_, a, b) => Expr::binary(operator, b, a),
    }
}

fn call(function: &Function, args: &[Expr]) -> Option<Expr> {
    use functions::*;
    let items = |at: usize| if let Expr::List(_, items) = &args[at] { Some(items) } else { None };
    let as_int = |expr: &Expr| if let Expr::Int(int) = expr { Some(*int) } else { None };
    let as_text = |expr: &Expr| if let Expr::Text(text) = expr { Some(text.clone()) } else { None };
    let (int, text) = (|at: usize| as_int(&args[at]), |at: usize| as_text(&args[at]));
    let ints = |at| items(at)?.iter().map(as_int).collect::<Option<Vec<_>>>();
    let texts = |at| items(at)?.iter().map(as_text).collect::<Option<Vec<_>>>();
    let int_list = |ints: Vec<i128>| Expr::List(Type::Ints, ints.into_iter().map(Expr::Int).collect());
    Some(match function.op {
        "len" | "count" => Expr::Int(items(0)?.len() as i128),
        "length" => Expr::Int(length(&text(0)?)),
        "first" => Expr::Int(first(&ints(0)?)),
        "last" => Expr::Int(last(&ints(0)?)),
        "min" => Expr::Int(min(&ints(0)?)),
        "max" => Expr::Int(max(&ints(0)?)),
        "sum" => Expr::Int(sum(&ints(0)?)),
        "product" => Expr::Int(product(&ints(0)?)),
        "at" => Expr::Int(at(&ints(0)?, int(1)?)),
        "reverse" => int_list(reverse(&ints(0)?)),
        "pad" => int_list(pad(&ints(0)?, int(1)? as usize, int(2)?)),
        "fits" => Expr::Bool(fits(&ints(0)?, &ints(1)?)),
        "is_power_of_two" => Expr::Bool(is_power_of_two(int(0)?)),
        "is_distinct" => Expr::Bool(is_distinct(&ints(0)?)),
        "is_distinct_text" => Expr::Bool(is_distinct_text(&texts(0)?)),
        "contains" | "contains_text" => joined(
            Operator::Or,
            items(0)?.iter().map(|item| binary(Operator::Eq, item.clone(), args[1].clone())).collect(),
        ),
        "contains_part" => Expr::Bool(contains_part(&text(0)?, &text(1)?)),
        "starts_with" => Expr::Bool(starts_with(&text(0)?, &text(1)?)),
        "ends_with" => Expr::Bool(ends_with(&text(0)?, &text(1)?)),
        "first_text" => Expr::Text(first_text(&texts(0)?)),
        "last_text" => Expr::Text(last_text(&texts(0)?)),
        "text_at" => Expr::Text(text_at(&texts(0)?, int(1)?)),
        "split" => Expr::List(Type::Texts, split(&text(0)?, &text(1)?).into_iter().map(Expr::Text).collect()),
        "join" => Expr::Text(join(&texts(0)?, &text(1)?)),
        "concat" => Expr::Text(concat(&text(0)?, &text(1)?)),
        "digits" => Expr::Text(digits(int(0)?)),
        "compare_floats" => Expr::Int(compare_floats(&text(0)?, &text(1)?)),
        "compare_versions" => Expr::Int(compare_versions(&text(0)?, &text(1)?)),
        other => unreachable!("`{other}` is not in FUNCTIONS"),
    })
}
