//! Changes to an attribute's existence, spellings, subjects, availability and propagation.

use std::collections::HashMap;

use super::joint::Region;
use super::{Change, Differ, Pair};
use crate::emit::describe;
use crate::load::format::RULES;
use crate::model::{Expr, Propagation, Response, Setting, Spelling};
use crate::sample::{self, Use};

impl<'a> Differ<'a> {
    pub fn attrs(&mut self) {
        let mut unmatched: HashMap<_, _> = self.new.attrs.iter().map(|attr| (&attr.item.name, attr)).collect();
        for (old_index, old) in self.old.attrs.iter().enumerate() {
            let Some(new) = unmatched.remove(&old.item.name) else {
                let example = sample::code(&[self.usage(old_index)], None);
                let change = Change::new("lost-attribute", "", "the attribute is gone");
                let change = Change { attrs: vec![old.item.name.clone()], ..change };
                self.add_loss(
                    &old.item.name,
                    old.item.span,
                    change.breaks(example, "it applies", "it is unknown, or another attribute"),
                );
                continue;
            };
            let pair = Pair { old, new, old_index };
            self.spellings(pair);
            self.subjects(pair);
            self.args(pair);
            self.behaviour(pair);
            self.responses(pair);
            self.relations(pair);
            self.effects(pair);
        }
        for new in self.new.attrs.iter().filter(|attr| unmatched.contains_key(&attr.item.name)) {
            let change = Change::new("new-attribute", "", "the attribute is new");
            self.add(&new.item.name, new.item.span, Change { attrs: vec![new.item.name.clone()], ..change });
        }
    }

    /// A use that the old spec accepts.
    pub fn usage(&self, old_index: usize) -> Use<'a> {
        Use::new(self.old, old_index, &self.old.default_setting())
    }

    /// [`Joint::regions`](super::Joint::regions) for a field. What cannot be compared counts as breaking.
    pub fn regions<T: PartialEq>(
        &mut self,
        pair: Pair,
        key: &str,
        exprs: (&[Expr], &[Expr]),
        ask: impl Fn(&Setting, &Setting) -> Option<T>,
    ) -> Vec<(T, Region)> {
        self.joint.regions(exprs, ask).unwrap_or_else(|_| {
            let message = format!("the old and new `{key}` together depend on too many option combinations to compare");
            self.add_to_field(pair, key, Change::new("not-comparable", key, message).breaks("", "known", "unknown"));
            Vec::new()
        })
    }

    fn spellings(&mut self, pair: Pair<'a>) {
        let mut unmatched: Vec<_> = pair.new.spellings.iter().map(|new| (self.new.written(new, ""), new)).collect();
        for old in &pair.old.spellings {
            let written = self.old.written(old, "");
            let usage = self.usage(pair.old_index).spelled(Some(old), &self.old.default_setting());
            match unmatched.iter().position(|new| new.0 == written) {
                Some(at) => self.spelling(pair, old, unmatched.remove(at).1, &usage),
                None => {
                    let change = Change::new("lost-spelling", &written, format!("the spelling `{written}` is gone"));
                    self.add_to_field(
                        pair,
                        "spellings",
                        change.breaks(sample::code(&[usage], None), "it applies", "it is unknown"),
                    );
                }
            }
        }
        for (written, _) in unmatched {
            let message = format!("the spelling `{written}` is new");
            self.add_to_field(pair, "spellings", Change::new("new-spelling", written, message));
        }
    }

    fn spelling(&mut self, pair: Pair, old: &Spelling, new: &Spelling, usage: &Use) {
        let written = self.old.written(old, "");
        if old.count.is_some() || new.count.is_some() {
            self.counts(pair, "spellings", &written, usage, pair.new.counts_of(new));
        }
        let (old_model, new_model) = (self.old, self.new);
        for key in RULES.iter().map(|key| key.name).filter(|key| old.rule(key).is_some() || new.rule(key).is_some()) {
            let [before, after] =
                [old, new].map(|each| [each.rule(key).map_or(Expr::Bool(false), |rule| rule.expr.clone())]);
            let ask = |a: &Setting, b: &Setting| {
                let holds = new_model.holds(&after[0], b);
                (old_model.holds(&before[0], a) != holds).then_some(holds)
            };
            let field = if pair.new.field(key).or(pair.old.field(key)).is_some() { key } else { "spellings" };
            for (holds, region) in self.regions(pair, field, (&before, &after), ask) {
                let subject = if field == key { "it".into() } else { format!("`{written}`") };
                let detail = if field == key { key.into() } else { format!("{written}:{key}") };
                let message = format!(
                    "{subject} {} the rule: {}",
                    if holds { "gains" } else { "loses" },
                    describe::spelling_rule(key)
                );
                let plain = sample::code(std::slice::from_ref(usage), None);
                let change = match key {
                    _ if !holds => Change::new("lost-rule", detail, message),
                    "first_declaration" => {
                        Change::new("new-rule", detail, message).rejects(format!("{}\n{plain}", self.bare(usage)))
                    }
                    "callee_must_match" => Change::new("new-rule", detail, message).rejects(self.called(usage)),
                    _ => Change::new("new-warning", detail, message),
                };
                self.add_to_field(pair, field, change.within(region));
            }
        }
    }

    /// The subject of a use, without it.
    fn bare(&self, usage: &Use) -> String {
        sample::code(std::slice::from_ref(usage), None).replacen(&usage.written(), "", 1).trim().into()
    }

    /// A use on a function that a root calls.
    fn called(&self, usage: &Use) -> String {
        let uses = std::slice::from_ref(usage);
        let mut samples = self.old.subjects_of(usage.attr()).into_iter().map(|at| &self.old.subjects[at].called_sample);
        samples
            .find(|sample| sample.contains("{}"))
            .map_or_else(|| sample::code(uses, None), |text| sample::fill(text, uses))
    }

    fn subjects(&mut self, pair: Pair) {
        let (old_model, new_model) = (self.old, self.new);
        for (at, subject) in old_model.subjects.iter().enumerate() {
            let name = &subject.item.name;
            let after = match new_model.subjects.iter().position(|subject| subject.item.name == *name) {
                Some(at) => pair.new.response_to(at),
                // No program can have a subject that the language lacks, unless this attribute named it.
                None if pair.old.subjects.as_ref().is_some_and(|subjects| subjects.contains(&at)) => Response::Error,
                None => continue,
            };
            let outcome = |response| ["it applies", "it is ignored, with a warning", "an error"][response as usize];
            let (before, example) =
                (pair.old.response_to(at), || sample::code(&[self.usage(pair.old_index)], Some(at)));
            let change = match (before, after) {
                _ if before == after => continue,
                (_, Response::Allow) => Change::new("new-subject", name, format!("it now applies to `{name}`")),
                (Response::Error, _) => {
                    Change::new("looser-response", name, format!("on `{name}` it is now only a warning"))
                }
                (Response::Allow, _) => Change::new("lost-subject", name, format!("it no longer applies to `{name}`"))
                    .breaks(example(), outcome(before), outcome(after)),
                _ => Change::new("stricter-response", name, format!("on `{name}` it is now an error")).breaks(
                    example(),
                    outcome(before),
                    outcome(after),
                ),
            };
            self.add_to_field(pair, "subjects", change);
        }
        for name in pair.new.subjects.iter().flatten().map(|&at| &new_model.subjects[at].item.name) {
            if old_model.subjects.iter().all(|subject| subject.item.name != *name) {
                self.add_to_field(
                    pair,
                    "subjects",
                    Change::new("new-subject", name, format!("it now applies to `{name}`")),
                );
            }
        }
    }

    fn behaviour(&mut self, pair: Pair) {
        let (old, new) = (self.old, self.new);
        let usage = self.usage(pair.old_index);
        let plain = sample::code(std::slice::from_ref(&usage), None);
        let conditions =
            [pair.old, pair.new].map(|attr| Vec::from_iter(attr.ignored.iter().map(|each| each.when.expr.clone())));
        let ask = |a: &Setting, b: &Setting| {
            Some(new.is_ignored(pair.new, b)).filter(|now| *now != old.is_ignored(pair.old, a))
        };
        for (is_ignored, region) in self.regions(pair, "ignored", (&conditions[0], &conditions[1]), ask) {
            let change = match is_ignored {
                true => Change::new("newly-ignored", scope(&region), "it is now ignored").breaks(
                    &plain,
                    "it applies",
                    "a warning",
                ),
                false => Change::new("newly-available", scope(&region), "it is no longer ignored"),
            };
            self.add_to_field(pair, "ignored", change.within(region));
        }

        let ask = |a: &Setting, b: &Setting| {
            let before = if old.is_ignored(pair.old, a) { Propagation::Never } else { old.propagation(pair.old, a) };
            let after = new.propagation(pair.new, b);
            (before != after && !new.is_ignored(pair.new, b)).then_some((before, after))
        };
        let exprs = (&pair.old.behaviour_exprs()[..], &pair.new.behaviour_exprs()[..]);
        for ((before, after), region) in self.regions(pair, "propagation", exprs, ask) {
            let detail = format!("{before:?}-to-{after:?}:{}", scope(&region));
            let message = format!("propagation changes from {before:?} to {after:?}");
            let (example, source) = match before.max(after) {
                Propagation::Always => (self.called(&usage), "a callee"),
                _ => (plain.clone(), "its own function"),
            };
            let outcome = |gets| format!("the root {} it from {source}", if gets { "gets" } else { "does not get" });
            let change = Change::new("changed-propagation", detail.trim_end_matches(':'), message);
            self.add_to_field(
                pair,
                "propagation",
                change.breaks(example, outcome(before > after), outcome(after > before)).within(region),
            );
        }
    }

    fn responses(&mut self, pair: Pair) {
        let responses = [
            ("on_repeat", pair.old.on_repeat, pair.new.on_repeat),
            ("on_mismatch", pair.old.on_mismatch, pair.new.on_mismatch),
            ("on_conflict", pair.old.on_conflict, pair.new.on_conflict),
        ];
        for (key, before, after) in responses.into_iter().filter(|(_, before, after)| before != after) {
            let detail = format!("{key}={}", after.name());
            let message = format!("`{key}` changes from {} to {}", before.name(), after.name());
            let usage = self.usage(pair.old_index);
            let other = if key == "on_repeat" { usage.clone() } else { self.differing(&usage) };
            let example = match key {
                "on_conflict" => format!("{}\n{}", sample::code(&[usage], None), sample::code(&[other], None)),
                _ => sample::code(&[usage, other], None),
            };
            let outcome = |response| ["accepted", "a warning, and only one stays", "an error"][response as usize];
            let change = match after {
                _ if after < before => Change::new("looser-response", detail, message),
                Response::Warning if key == "on_repeat" => Change::new("new-warning", detail, message),
                _ => Change::new("stricter-response", detail, message).breaks(example, outcome(before), outcome(after)),
            };
            self.add_to_field(pair, key, change);
        }
    }
}

/// A short name for a region, for an id: its modes, or else its first values.
pub fn scope(region: &Region) -> String {
    match region.values.first() {
        Some(values) if region.modes.is_empty() => values.replace(' ', ""),
        _ => Vec::from_iter(region.modes.iter().map(String::as_str)).join(","),
    }
}
