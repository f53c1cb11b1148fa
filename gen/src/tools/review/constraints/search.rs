//! Looks for a program that the old model accepts and that breaks a constraint of the new one.

use super::{Finding, Question};
use crate::limits;
use crate::model::{Arg, ArgType, Arity, Attr, Expr, Scalar, Setting, combinations};
use crate::sample::{self, Use};

/// The most choices of likely values that are tried under one setting.
const LIKELY_CHOICES: usize = 4096;

/// One value of one of the goal's attributes, and what to try there. `None` ends the attribute's arguments.
struct Slot {
    attr: usize,
    values: Vec<Option<Scalar>>,
}

/// Tries likely values first, since they make better examples; then every value, if there are few enough.
pub fn counterexample(question: &Question, settings: [&Setting; 2], effort: &mut usize) -> Finding {
    let search = Search { question, settings };
    let mut likely = search.slots(|arg| Some(search.likely_values(arg))).unwrap_or_default();
    while likely.iter().map(|slot| slot.values.len()).fold(1, usize::saturating_mul) > LIKELY_CHOICES {
        likely.iter_mut().max_by_key(|slot| slot.values.len()).map(|slot| slot.values.pop());
    }
    match search.try_all(&likely, effort) {
        found @ Finding::Fails(_) => found,
        _ => {
            search.slots(|arg| search.every_value(arg)).map_or(Finding::Unknown, |every| search.try_all(&every, effort))
        }
    }
}

struct Search<'a> {
    question: &'a Question<'a>,
    /// The old model's and the new one's.
    settings: [&'a Setting; 2],
}

impl<'a> Search<'a> {
    /// There are none if `values` has none for an argument that matters.
    fn slots(&self, values: impl Fn(&Arg) -> Option<Vec<Scalar>>) -> Option<Vec<Slot>> {
        let old = self.question.joint.old;
        let mut slots = Vec::new();
        for (attr, &index) in self.question.attrs.iter().enumerate() {
            for (at, arg) in old.attrs[index].args.iter().enumerate() {
                if !self.matters(attr, at) {
                    slots.push(Slot { attr, values: vec![Some(sample::valid_value(old, arg, self.settings[0]))] });
                    continue;
                }
                let left_out = (arg.arity != Arity::Required).then_some(None);
                let values: Vec<_> = values(arg)?.into_iter().map(Some).chain(left_out).collect();
                let count = if arg.arity == Arity::Variadic { 2 } else { 1 };
                slots.extend((0..count).map(|_| Slot { attr, values: values.clone() }));
            }
        }
        Some(slots)
    }

    /// Whether the goal or a premise may read the argument at `at` of the goal's attribute at `attr`.
    fn matters(&self, attr: usize, at: usize) -> bool {
        let Question { joint, goal, attrs, premises } = self.question;
        let reads = |holds: &Expr, index: usize| {
            holds.any(|part| *part == Expr::Args(index) || *part == Expr::Arg { attr: index, arg: at })
        };
        let is_open = |attr: &Attr| attr.counts().1.is_none();
        is_open(&joint.old.attrs[attrs[attr]])
            || is_open(&joint.new.attrs[goal.attrs[attr]])
            || reads(&goal.holds, goal.attrs[attr])
            || premises.iter().any(|known| reads(&known.holds, attrs[attr]))
    }

    /// Small numbers, and the values at and beside those that the constraints mention.
    fn likely_values(&self, arg: &Arg) -> Vec<Scalar> {
        let (mut ints, mut texts) = (vec![1, 2, 3, 0], vec![Scalar::Text("text".into())]);
        for constraint in [self.question.goal].iter().chain(&self.question.premises) {
            constraint.holds.walk(&mut |part| match part {
                Expr::Int(int) => ints.extend([*int, int + 1, int - 1]),
                Expr::Text(text) => texts.push(Scalar::Text(text.clone())),
                _ => {}
            });
        }
        match &arg.ty {
            ArgType::Word { words, .. } => return words.iter().cloned().map(Scalar::Text).collect(),
            ArgType::String | ArgType::Identifier | ArgType::Type => return texts,
            _ => ints.push(1 << 20),
        }
        let (min, max) = self.question.joint.old.range(arg, self.settings[0]);
        let mut values = Vec::new();
        for value in ints.into_iter().map(|int| Scalar::Int(int.max(min.unwrap_or(int)).min(max.unwrap_or(i128::MAX))))
        {
            if !values.contains(&value) {
                values.push(value);
            }
        }
        values
    }

    fn every_value(&self, arg: &Arg) -> Option<Vec<Scalar>> {
        match (&arg.ty, self.question.joint.old.range(arg, self.settings[0])) {
            _ if arg.arity == Arity::Variadic => None,
            (ArgType::Word { .. }, _) => Some(self.likely_values(arg)),
            (_, (Some(min), Some(max))) if max - min < limits::COMBINATIONS as i128 => {
                Some((min..=max).map(Scalar::Int).collect())
            }
            _ => None,
        }
    }

    /// A constraint that holds across calls is shown with each attribute on a function of its own.
    fn example(&self, uses: &[Use]) -> String {
        let together = if self.question.goal.across_calls { 1 } else { uses.len() };
        uses.chunks(together).map(|uses| sample::code(uses, None)).collect::<Vec<_>>().join("\n")
    }

    fn try_all(&self, slots: &[Slot], effort: &mut usize) -> Finding {
        let Question { joint, goal, attrs, premises } = self.question;
        let sizes = slots.iter().map(|slot| slot.values.len()).collect();
        let Ok(choices) = combinations(sizes, vec![0; slots.len()]) else { return Finding::Unknown };
        let mut finding = Finding::Holds;
        for picks in choices {
            let Some(left) = effort.checked_sub(1) else { return Finding::Unknown };
            *effort = left;
            let values = |attr: usize| {
                let own = slots.iter().zip(&picks).filter(|(slot, _)| slot.attr == attr);
                own.map_while(|(slot, &pick)| slot.values[pick].clone()).collect()
            };
            let uses = |model, indices: &[usize]| -> Vec<Use<'a>> {
                indices.iter().enumerate().map(|(attr, &index)| Use::with_values(model, index, values(attr))).collect()
            };
            let now = sample::meets(goal, &uses(joint.new, &goal.attrs), self.settings[1]);
            if now == Some(true) {
                continue;
            }
            let old = uses(joint.old, attrs);
            let before: Vec<_> = premises.iter().map(|known| sample::meets(known, &old, self.settings[0])).collect();
            match now {
                _ if before.contains(&Some(false)) => {}
                Some(_) if !before.contains(&None) => return Finding::Fails(self.example(&old)),
                _ => finding = Finding::Unknown,
            }
        }
        finding
    }
}
