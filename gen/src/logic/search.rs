//! Looks for a program that makes some expressions true.

use super::{Entity, Finding, Simplifier, Situation, functions};
use crate::limits;
use crate::model::{Arg, ArgType, Arity, Expr, Fact, Scalar, Side, combinations};
use crate::sample::{self, Use};

/// The most choices of likely values that are tried under one setting.
const LIKELY_CHOICES: usize = 4096;

/// Something that the goals read, and what to try there. For `Has` and `Subject` the values are numbers.
struct Variable {
    side: Side,
    fact: Fact,
    choices: Vec<Vec<Scalar>>,
}

/// Tries likely values first, since they make better examples; then every value, if there are few enough.
pub fn example<'a>(situation: &Situation<'a>, goals: &[Expr]) -> Finding<'a> {
    let search = Search { situation, goals };
    let mut likely = search.variables(|arg| Some(search.likely_values(arg))).unwrap_or_default();
    while likely.iter().map(|variable| variable.choices.len()).fold(1, usize::saturating_mul) > LIKELY_CHOICES {
        likely.iter_mut().max_by_key(|variable| variable.choices.len()).map(|variable| variable.choices.pop());
    }
    match search.try_all(&likely) {
        found @ Finding::Example(_) => found,
        _ => search.variables(|arg| search.every_value(arg)).map_or(Finding::Unknown, |every| search.try_all(&every)),
    }
}

struct Search<'s, 'a> {
    situation: &'s Situation<'a>,
    goals: &'s [Expr],
}

impl<'a> Search<'_, 'a> {
    /// There are none if `values` has none for an argument whose value is read.
    fn variables(&self, values: impl Fn(&Arg) -> Option<Vec<Scalar>>) -> Option<Vec<Variable>> {
        let Situation { model, setting, named, .. } = self.situation;
        let facts: Vec<(Side, Fact)> = self.goals.iter().flat_map(Expr::facts).collect();
        let mut variables = Vec::new();
        for side in [Side::Own, Side::Sibling] {
            let (named, reads) = (&named[side as usize], |fact| facts.contains(&(side, fact)));
            for (attr, at, arg) in named
                .iter()
                .flat_map(|&attr| model.attrs[attr].args.iter().zip(0..).map(move |(arg, at)| (attr, at, arg)))
            {
                let is_read =
                    reads(Fact::Arg(attr, at)) || reads(Fact::Args(attr)) && arg.ways.position && arg.parent.is_none();
                let mut singles = match is_read {
                    true => values(arg)?,
                    false if reads(Fact::Present(attr, at)) || reads(Fact::Known(attr, at)) => {
                        vec![sample::valid_value(model, arg, setting)]
                    }
                    false => continue,
                };
                singles.extend(arg.is_deferred.then(|| Scalar::Text("later".into())));
                let mut choices: Vec<Vec<Scalar>> = singles.iter().map(|value| vec![value.clone()]).collect();
                if !model.attrs[attr].always_has(at) {
                    choices.insert(choices.len().min(4), Vec::new());
                }
                let some = || singles.iter().take(8).filter(|_| is_read && arg.arity == Arity::Variadic);
                choices.extend(some().flat_map(|a| some().map(|b| vec![a.clone(), b.clone()])));
                variables.push(Variable { side, fact: Fact::Arg(attr, at), choices });
            }
            let others = (0..model.attrs.len()).filter(|attr| !named.contains(attr)).map(Fact::Has);
            for fact in others.chain([Fact::Subject]).filter(|fact| reads(*fact)) {
                let numbers = if fact == Fact::Subject { self.situation.subjects(side) } else { vec![0, 1] };
                let choices = numbers.into_iter().map(|number| vec![Scalar::Int(number as i128)]).collect();
                variables.push(Variable { side, fact, choices });
            }
        }
        Some(variables)
    }

    /// Small numbers, and the values at and beside those that the goals mention.
    fn likely_values(&self, arg: &Arg) -> Vec<Scalar> {
        let Situation { model, setting, .. } = self.situation;
        let (mut ints, mut texts) = (vec![1, 2, 3, 0], vec![sample::valid_value(model, arg, setting).to_string()]);
        for goal in self.goals {
            goal.walk(&mut |part| match part {
                Expr::Int(int) => ints.extend([*int, int.saturating_add(1), int.saturating_sub(1)]),
                Expr::Text(text) => texts.push(text.clone()),
                _ => {}
            });
        }
        let mut values: Vec<Scalar> = match &arg.ty {
            ArgType::Word { words, .. } => words.iter().cloned().map(Scalar::Text).collect(),
            ArgType::String | ArgType::Identifier | ArgType::Type => {
                texts.into_iter().filter(|text| arg.can_be(text)).map(Scalar::Text).collect()
            }
            ArgType::Version => {
                let versions = texts.into_iter().filter(|text| functions::version(text).is_some());
                versions.flat_map(|text| [format!("{text}.1"), text]).chain(["0".into()]).map(Scalar::Text).collect()
            }
            ArgType::Float { min, max } => {
                let near = texts
                    .iter()
                    .filter_map(|text| functions::finite(text))
                    .flat_map(|float| [float, float + 0.5, float - 0.5]);
                let inside = near.map(|float| float.max(min.unwrap_or(f64::MIN)).min(max.unwrap_or(f64::MAX)));
                inside.map(|float| Scalar::Text(format!("{float:?}"))).collect()
            }
            _ => {
                let (min, max) = model.range(arg, setting);
                let inside = |int: i128| Scalar::Int(int.max(min.unwrap_or(int)).min(max.unwrap_or(i128::MAX)));
                ints.into_iter().chain([1 << 20]).map(inside).collect()
            }
        };
        let mut seen = std::collections::HashSet::new();
        values.retain(|value| seen.insert(value.clone()));
        values
    }

    fn every_value(&self, arg: &Arg) -> Option<Vec<Scalar>> {
        match (&arg.ty, self.situation.model.range(arg, self.situation.setting)) {
            _ if arg.arity == Arity::Variadic => None,
            (ArgType::Word { .. }, _) => Some(self.likely_values(arg)),
            (_, (Some(min), Some(max))) if max - min < limits::COMBINATIONS as i128 => {
                Some((min..=max).map(Scalar::Int).collect())
            }
            _ => None,
        }
    }

    fn entity(&self, side: Side, variables: &[Variable], picks: &[usize]) -> Entity<'a> {
        let Situation { model, setting, named, .. } = self.situation;
        let picked = || {
            variables
                .iter()
                .zip(picks)
                .filter(|(each, _)| each.side == side)
                .map(|(each, &pick)| (each.fact, &each.choices[pick]))
        };
        let usage = |&attr: &usize| {
            let slot = |at| {
                picked().find(|(fact, _)| *fact == Fact::Arg(attr, at)).map_or(Vec::new(), |(_, values)| values.clone())
            };
            Use::with_slots(model, attr, (0..model.attrs[attr].args.len()).map(slot).collect(), setting)
        };
        let mut entity = Entity { uses: named[side as usize].iter().map(usage).collect(), subject: None };
        for (fact, values) in picked() {
            match (fact, &values[..]) {
                (Fact::Has(attr), [Scalar::Int(1)]) => entity.uses.push(Use::new(model, attr, setting)),
                (Fact::Subject, [Scalar::Int(subject)]) => entity.subject = Some(*subject as usize),
                _ => {}
            }
        }
        entity
    }

    fn try_all(&self, variables: &[Variable]) -> Finding<'a> {
        let Situation { model, setting, effort, .. } = self.situation;
        let sizes = variables.iter().map(|variable| variable.choices.len()).collect();
        let Ok(choices) = combinations(sizes, vec![0; variables.len()]) else { return Finding::Unknown };
        let mut finding = Finding::Impossible;
        for picks in choices {
            if !effort.step() {
                return Finding::Unknown;
            }
            let entities = [Side::Own, Side::Sibling].map(|side| self.entity(side, variables, &picks));
            let read = |side: Side, fact| entities[side as usize].read(model, fact);
            let mut simplifier = Simplifier::new(model, setting, &read, effort, 0);
            let mut is_certain = true;
            let may_hold = self.goals.iter().all(|goal| {
                let truth = simplifier.truth(goal);
                is_certain &= truth.is_some();
                truth != Some(false)
            });
            match (may_hold, is_certain) {
                (true, true) => return Finding::Example(entities),
                (true, false) => finding = Finding::Unknown,
                (false, _) => {}
            }
        }
        finding
    }
}
