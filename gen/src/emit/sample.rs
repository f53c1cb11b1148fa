//! Makes up uses of attributes, for the examples of a review and the cases of a test suite.

use crate::model::{Arg, ArgType, Attr, Constraint, Expr, Model, Operator, Scalar, Setting, Spelling};

/// An attribute with arguments. Numbers are `Int`, and all else is `Text`.
#[derive(Clone)]
pub struct Use<'a> {
    pub model: &'a Model,
    pub index: usize,
    pub spelling: Option<&'a Spelling>,
    pub values: Vec<Scalar>,
}

impl<'a> Use<'a> {
    /// A use of the preferred spelling, with valid values for as few arguments as it takes.
    pub fn new(model: &'a Model, index: usize, setting: &Setting) -> Self {
        let spelling = model.attrs[index].spellings.first();
        Use { model, index, spelling, values: Vec::new() }.spelled(spelling, setting)
    }

    pub fn attr(&self) -> &'a Attr {
        &self.model.attrs[self.index]
    }

    pub fn counts(&self) -> (usize, Option<usize>) {
        self.spelling.map_or(self.attr().counts(), |spelling| self.attr().counts_of(spelling))
    }

    pub fn spelled(mut self, spelling: Option<&'a Spelling>, setting: &Setting) -> Self {
        self.spelling = spelling;
        let fewest = self.counts().0;
        self.with_count(fewest, setting)
    }

    pub fn with_count(mut self, count: usize, setting: &Setting) -> Self {
        let value = |at| self.attr().arg(at).map_or(Scalar::Int(1), |arg| valid_value(self.model, arg, setting));
        self.values = (0..count).map(value).collect();
        self
    }

    pub fn with_value(self, at: usize, value: Scalar, setting: &Setting) -> Self {
        let count = self.values.len().max(at + 1);
        let mut longer = self.with_count(count, setting);
        longer.values[at] = value;
        longer
    }

    /// As source code.
    pub fn written(&self) -> String {
        let show = |(at, value): (usize, &Scalar)| match (self.attr().arg(at).map(|arg| &arg.ty), value) {
            (Some(ArgType::String), _) => format!("\"{value}\""),
            (Some(ArgType::Word { .. }), Scalar::Text(word)) if !crate::load::shape::is_name(word) => {
                format!("{word:?}")
            }
            (Some(ArgType::Enum { source_type, .. }), _) => format!("{source_type}({value})"),
            _ => value.to_string(),
        };
        let args: Vec<String> = self.values.iter().enumerate().map(show).collect();
        let args = if args.is_empty() { String::new() } else { format!("({})", args.join(", ")) };
        self.spelling.map_or_else(|| format!("{}{args}", self.attr().item.name), |each| self.model.written(each, &args))
    }
}

fn valid_value(model: &Model, arg: &Arg, setting: &Setting) -> Scalar {
    match &arg.ty {
        ArgType::Word { words, .. } => Scalar::Text(words[0].clone()),
        ArgType::String | ArgType::Identifier => Scalar::Text("text".into()),
        ArgType::Type => Scalar::Text("int".into()),
        _ => {
            let (min, max) = model.range(arg, setting);
            Scalar::Int(min.unwrap_or(1).max(1).min(max.unwrap_or(i128::MAX)))
        }
    }
}

/// Source code with these attributes on a subject: by default the first that the first attribute applies to.
pub fn code(uses: &[Use], subject: Option<usize>) -> String {
    let model = uses[0].model;
    let subject =
        subject.or(model.subjects_of(uses[0].attr()).first().copied()).map(|subject| &model.subjects[subject]);
    match subject {
        Some(subject) if subject.sample.contains("{}") => fill(&subject.sample, uses),
        Some(subject) => format!("{} <{}>", fill("{}", uses), subject.item.name),
        None => fill("{}", uses),
    }
}

pub fn fill(sample: &str, uses: &[Use]) -> String {
    sample.replacen("{}", &uses.iter().map(Use::written).collect::<Vec<_>>().join(" "), 1)
}

/// Whether these uses have all of a constraint's attributes and break it. It mirrors the generated `ops` module.
pub fn violates(constraint: &Constraint, uses: &[Use], setting: &Setting) -> bool {
    let is_complete = constraint.attrs.iter().all(|attr| uses.iter().any(|each| each.index == *attr));
    is_complete && Evaluator { uses, setting }.eval(&constraint.holds) == [Scalar::Int(0)]
}

struct Evaluator<'a> {
    uses: &'a [Use<'a>],
    setting: &'a Setting,
}

impl Evaluator<'_> {
    fn ints(&self, expr: &Expr) -> Vec<i128> {
        self.eval(expr)
            .into_iter()
            .filter_map(|value| if let Scalar::Int(int) = value { Some(int) } else { None })
            .collect()
    }

    fn int(&self, expr: &Expr) -> i128 {
        self.ints(expr).first().copied().unwrap_or(0)
    }

    /// Every value is a list, and a truth value is the integer 0 or 1.
    fn eval(&self, expr: &Expr) -> Vec<Scalar> {
        let model = self.uses[0].model;
        let values =
            |attr: usize| self.uses.iter().find(|each| each.index == attr).map_or(&[][..], |each| &each.values);
        let int = match expr {
            Expr::Text(text) => return vec![Scalar::Text(text.clone())],
            Expr::List(items) => return items.iter().flat_map(|item| self.eval(item)).collect(),
            Expr::Args(attr) => return values(*attr).to_vec(),
            Expr::Arg { attr, arg } => {
                let definition = &model.attrs[*attr].args[*arg];
                let count = if definition.arity == crate::model::Arity::Variadic { usize::MAX } else { 1 };
                return values(*attr).iter().skip(*arg).chain(&definition.default).take(count).cloned().collect();
            }
            Expr::Call(function, args) => return self.call(function.name, args).into_iter().map(Scalar::Int).collect(),
            Expr::Option(option) => match &model.options[*option].values[self.setting[*option]] {
                Scalar::Bool(flag) => (*flag).into(),
                other => return vec![other.clone()],
            },
            Expr::Int(int) => *int,
            Expr::Not(inner) => 1 - self.int(inner),
            Expr::Binary(Operator::Eq, left, right) => (self.eval(left) == self.eval(right)).into(),
            Expr::Binary(Operator::Ne, left, right) => (self.eval(left) != self.eval(right)).into(),
            Expr::Binary(operator, left, right) => arithmetic(*operator, self.int(left), self.int(right)),
            _ => model.holds(expr, self.setting).into(),
        };
        vec![Scalar::Int(int)]
    }

    fn call(&self, name: &str, args: &[Expr]) -> Vec<i128> {
        let mut list = self.ints(&args[0]);
        let int = match name {
            "reverse" => return list.into_iter().rev().collect(),
            "pad" => {
                list.resize(list.len().max(self.int(&args[1]) as usize), self.int(&args[2]));
                return list;
            }
            "len" => Some(list.len() as i128),
            "first" => list.first().copied(),
            "last" => list.pop(),
            "min" => list.into_iter().min(),
            "max" => list.into_iter().max(),
            "product" => Some(list.into_iter().fold(1, i128::saturating_mul)),
            "fits" => Some(list.into_iter().zip(self.ints(&args[1])).all(|(value, limit)| value <= limit).into()),
            "contains" => Some(list.contains(&self.int(&args[1])).into()),
            "is_power_of_two" => list.first().map(|value| (*value > 0 && value.count_ones() == 1).into()),
            _ => unreachable!("`{name}` is not in FUNCTIONS"),
        };
        vec![int.unwrap_or(0)]
    }
}

fn arithmetic(operator: Operator, a: i128, b: i128) -> i128 {
    match operator {
        Operator::Or => a | b,
        Operator::And => a & b,
        Operator::Add => a.saturating_add(b),
        Operator::Sub => a.saturating_sub(b),
        Operator::Mul => a.saturating_mul(b),
        Operator::Div if b == 0 => 0,
        Operator::Div => a.saturating_div(b),
        Operator::Rem if b == 0 => a,
        Operator::Rem => a.wrapping_rem(b),
        _ => operator.accepts(a.cmp(&b)).into(),
    }
}
