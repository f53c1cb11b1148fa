//! Proves that no program makes some expressions true, however wide its arguments' ranges are.
//!
//! Each argument and each computed term, such as `n % 2`, is taken as an unknown that is free of the others. That
//! allows more than programs can do, so what is impossible for the unknowns is impossible for programs. And since
//! unknowns are only compared, a few values around the numbers that they are compared with stand for all the rest.

use std::collections::BTreeSet;

use super::simplify::apply;
use super::{Situation, functions};
use crate::model::{ArgType, Expr, Fact, Gives, Operator, Type, combinations};

/// The distance between the numbers that stand for neighbouring floats or versions. It leaves room for unknowns.
const GAP: i128 = 1 << 16;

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
            Formula::Binary(operator, left, right) => apply(*operator, left.value(unknowns), right.value(unknowns)),
        }
    }
}

/// How a term is compared: as it is, or by its place among floats or versions.
#[derive(Clone, Copy, PartialEq)]
enum Scale {
    Plain,
    Float,
    Version,
}

struct Unknown<'a> {
    term: (&'a Expr, Scale),
    range: (Option<i128>, Option<i128>),
    /// The only values that it has, if it is a word.
    words: Option<Vec<i128>>,
    /// Its bounds, and the numbers that it is compared with.
    landmarks: Vec<i128>,
    /// Whether it is compared with another unknown.
    is_linked: bool,
}

pub fn is_impossible(situation: &Situation, goals: &[Expr]) -> bool {
    let mut builder = Builder { situation, unknowns: Vec::new(), texts: Vec::new(), versions: BTreeSet::new() };
    for goal in goals {
        goal.walk(&mut |part| {
            if let Expr::Text(text) = part {
                builder.versions.insert(functions::version(text).unwrap_or_default());
            }
        });
    }
    let formulas: Vec<Formula> = goals.iter().map(|goal| builder.formula(goal, Scale::Plain)).collect();
    if formulas.iter().any(|formula| matches!(formula, Formula::Known(0))) {
        return true;
    }
    let points = builder.points();
    let Ok(mut choices) = combinations(points.iter().map(Vec::len).collect(), vec![0; points.len()]) else {
        return false;
    };
    choices.all(|picks| {
        let values: Vec<i128> = points.iter().zip(picks).map(|(points, pick)| points[pick]).collect();
        formulas.iter().any(|formula| situation.effort.step() && formula.value(&values) == 0)
    })
}

struct Builder<'a> {
    situation: &'a Situation<'a>,
    unknowns: Vec<Unknown<'a>>,
    texts: Vec<&'a str>,
    /// Those that the goals' texts are.
    versions: BTreeSet<Vec<u64>>,
}

/// Numbers that are in the order of the floats.
fn float_place(float: f64) -> i128 {
    i128::from(float.abs().to_bits()) * if float < 0.0 { -GAP } else { GAP }
}

/// The operands of a comparison of floats or versions, which the expression has as `compare(a, b) < 0`.
fn scaled<'a>(call: &'a Expr, zero: &Expr) -> Option<(&'a Expr, &'a Expr, Scale)> {
    let (Expr::Call(function, args), Expr::Int(0)) = (call, zero) else { return None };
    let scales = [("compare_floats", Scale::Float), ("compare_versions", Scale::Version)];
    scales.into_iter().find(|scale| scale.0 == function.op).map(|(_, scale)| (&args[0], &args[1], scale))
}

impl<'a> Builder<'a> {
    fn formula(&mut self, expr: &'a Expr, scale: Scale) -> Formula {
        let (operator, left, right) = match expr {
            Expr::Int(int) => return Formula::Known(*int),
            Expr::Bool(truth) => return Formula::Known((*truth).into()),
            Expr::Text(text) => return Formula::Known(self.number(text, scale)),
            Expr::Not(inner) => (Operator::Eq, self.formula(inner, Scale::Plain), Formula::Known(0)),
            Expr::Binary(operator, left, right) if !operator.is_arithmetic() => {
                let swapped = || scaled(right, left).map(|(a, b, scale)| (b, a, scale));
                let (left, right, scale) = scaled(left, right).or_else(swapped).unwrap_or((left, right, Scale::Plain));
                (*operator, self.formula(left, scale), self.formula(right, scale))
            }
            _ => return Formula::Unknown(self.unknown(expr, scale)),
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

    fn number(&mut self, text: &'a str, scale: Scale) -> i128 {
        match scale {
            Scale::Float => float_place(functions::float(text)),
            Scale::Version => self.versions.range(..functions::version(text).unwrap_or_default()).count() as i128 * GAP,
            Scale::Plain => self.texts.iter().position(|known| *known == text).unwrap_or_else(|| {
                self.texts.push(text);
                self.texts.len() - 1
            }) as i128,
        }
    }

    /// Two terms that hold something unknowable may differ although they look alike.
    fn unknown(&mut self, term: &'a Expr, scale: Scale) -> usize {
        self.unknowns.iter().position(|known| known.term == (term, scale) && term.is_valid()).unwrap_or_else(|| {
            let range = self.range(term, scale);
            let words = self.words(term).filter(|_| scale == Scale::Plain);
            let words: Option<Vec<i128>> =
                words.map(|words| words.into_iter().map(|word| self.number(word, scale)).collect());
            let landmarks =
                range.0.into_iter().chain(range.1).chain([0]).chain(words.iter().flatten().copied()).collect();
            self.unknowns.push(Unknown { term: (term, scale), range, words, landmarks, is_linked: false });
            self.unknowns.len() - 1
        })
    }

    fn words(&self, term: &Expr) -> Option<Vec<&'a str>> {
        let model = self.situation.model;
        match *term {
            Expr::Read(side, Fact::Subject) => Some(
                self.situation.subjects(side).into_iter().map(|at| model.subjects[at].item.name.as_str()).collect(),
            ),
            Expr::Read(_, Fact::Arg(attr, arg))
                if let ArgType::Word { words, .. } = &model.attrs[attr].args[arg].ty =>
            {
                Some(words.iter().map(String::as_str).collect())
            }
            _ => None,
        }
    }

    /// The bounds of a term in valid programs.
    fn range(&self, term: &Expr, scale: Scale) -> (Option<i128>, Option<i128>) {
        let Situation { model, setting, .. } = self.situation;
        match term {
            Expr::Read(_, Fact::Arg(attr, arg)) => match (&model.attrs[*attr].args[*arg], scale) {
                (arg, Scale::Float) if let ArgType::Float { min, max } = arg.ty => {
                    (min.map(float_place), max.map(float_place))
                }
                (arg, _) => model.range(arg, setting),
            },
            Expr::Read(_, Fact::Has(_) | Fact::Present(..) | Fact::Known(..)) | Expr::Hook(..) => (Some(0), Some(1)),
            Expr::Each(each) if matches!(each.gives, Gives::All | Gives::Any) => (Some(0), Some(1)),
            Expr::Call(function, _) if function.result == Type::Bool => (Some(0), Some(1)),
            Expr::Call(function, _) if function.name == "len" => (Some(0), None),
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
            let points = || BTreeSet::from_iter(all.filter(|point| allowed.contains(point))).into_iter().collect();
            unknown.words.clone().unwrap_or_else(points)
        };
        self.unknowns.iter().map(points).collect()
    }
}
