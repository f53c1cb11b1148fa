//! Changes to an attribute's existence, subjects, availability and propagation.

use std::collections::HashMap;

use super::exposure::Lifted;
use super::joint::Region;
use super::{Change, Class, Differ, Pair};
use crate::model::{Attr, Expr, Propagation, Response, Setting};
use crate::sample::{self, Use};

impl<'a> Differ<'a> {
    pub fn attrs(&mut self) {
        let mut unmatched: HashMap<_, _> =
            self.new.attrs.iter().zip(0..).map(|(new, at)| (&new.item.name, at)).collect();
        for (old_index, old) in self.old.attrs.iter().enumerate() {
            let start = self.changes.len();
            match unmatched.remove(&old.item.name) {
                Some(new_index) => self.attr(Pair { old, new: &self.new.attrs[new_index], old_index, new_index }),
                None => self.lost_attr(old_index),
            }
            self.changes[start..].iter_mut().filter(|_| old.is_unstable).for_each(Change::exempt);
        }
        for new in self.new.attrs.iter().filter(|attr| unmatched.contains_key(&attr.item.name)) {
            let change = Change::new("new-attribute", "", "the attribute is new");
            self.add(&new.item.name, new.item.span, Change { attrs: vec![new.item.name.clone()], ..change });
        }
    }

    fn attr(&mut self, pair: Pair<'a>) {
        self.stability(pair);
        let start = self.changes.len();
        self.spellings(pair);
        self.subjects(pair);
        self.args(pair);
        self.malformed(pair, start);
        self.availability(pair);
        self.propagation(pair);
        self.responses(pair);
        self.exclusions(pair);
        self.requirements(pair);
        self.role(pair);
        self.effects(pair);
    }

    fn stability(&mut self, pair: Pair) {
        let change = match (pair.old.is_unstable, pair.new.is_unstable) {
            (true, false) => Change::new("newly-stable", "", "it is now stable"),
            (false, true) => {
                let example = sample::code(&[self.usage(pair.old_index)], None);
                Change::new("newly-unstable", "", "it is now unstable").breaks(
                    example,
                    "it keeps working",
                    "it may not",
                )
            }
            _ => return,
        };
        self.add_to_field(pair, "unstable", change);
    }

    fn lost_attr(&mut self, old_index: usize) {
        let (old, usage) = (&self.old.attrs[old_index].item, self.usage(old_index));
        let written = usage.spelling.map(|spelling| self.old.written(spelling, ""));
        let is_heir = |new: &&Attr| new.spellings.iter().any(|each| written == Some(self.new.written(each, "")));
        let heir = self.new.attrs.iter().find(is_heir);
        let after = heir.map_or("it is unknown".into(), |heir| format!("it is the attribute `{}`", heir.item.name));
        let change = Change::new("lost-attribute", "", "the attribute is gone");
        let change = change.breaks(sample::code(&[usage], None), "it applies", after);
        self.add_loss(&old.name, old.span, Change { attrs: vec![old.name.clone()], ..change });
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

    /// A use on a function that a root calls.
    pub fn called(&self, usage: &Use) -> String {
        let uses = std::slice::from_ref(usage);
        let mut samples = self.old.subjects_of(usage.attr()).into_iter().map(|at| &self.old.subjects[at].called_sample);
        samples
            .find(|sample| sample.contains("{}"))
            .map_or_else(|| sample::code(uses, None), |text| sample::fill(text, uses))
    }

    fn subjects(&mut self, pair: Pair) {
        let (old, new) = (self.old, self.new);
        if pair.old.subjects.is_some() && pair.new.subjects.is_none() {
            self.add_to_field(pair, "subjects", Change::new("new-subject", "", "it now applies to anything"));
        }
        let gained = |name| Change::new("new-subject", name, format!("it now applies to `{name}`"));
        for (at, subject) in old.subjects.iter().enumerate() {
            let name = &subject.item.name;
            let after = match new.subjects.iter().position(|subject| subject.item.name == *name) {
                Some(at) => pair.new.response_to(at),
                None if pair.new.subjects.is_none() => continue,
                // No program can have a subject that the language lacks, unless this attribute named it.
                None if pair.old.subjects.as_ref().is_some_and(|subjects| subjects.contains(&at)) => Response::Error,
                None => continue,
            };
            let before = pair.old.response_to(at);
            let mut change = match (before, after) {
                _ if before == after => continue,
                (_, Response::Allow) => gained(name),
                (Response::Error, _) => {
                    Change::new("looser-response", name, format!("on `{name}` it is now only a warning"))
                }
                (Response::Allow, _) => Change::new("lost-subject", name, format!("it no longer applies to `{name}`")),
                _ => Change::new("stricter-response", name, format!("on `{name}` it is now an error")),
            };
            let example = sample::code(&[self.usage(pair.old_index)], Some(at));
            if after > before {
                change = change.breaks(example, outcome(before), outcome(after));
            } else if before == Response::Warning {
                change = self.exposing(pair, Lifted::Use, change, example);
            }
            if pair.new.subjects.is_some() || change.class == Class::Breaking {
                self.add_to_field(pair, "subjects", change);
            }
        }
        for name in pair.new.subjects.iter().flatten().map(|&at| &new.subjects[at].item.name) {
            if old.subjects.iter().all(|subject| subject.item.name != *name) {
                self.add_to_field(pair, "subjects", gained(name));
            }
        }
    }

    fn availability(&mut self, pair: Pair) {
        let (old, new) = (self.old, self.new);
        let plain = sample::code(&[self.usage(pair.old_index)], None);
        let conditions =
            [pair.old, pair.new].map(|attr| Vec::from_iter(attr.ignored.iter().map(|each| each.when.expr.clone())));
        let ask = |a: &Setting, b: &Setting| {
            let responses = [(old, pair.old, a), (new, pair.new, b)].map(|(model, attr, setting)| {
                attr.ignored
                    .as_ref()
                    .filter(|_| model.is_ignored(attr, setting))
                    .map_or(Response::Allow, |each| each.severity)
            });
            (responses[0] != responses[1]).then_some(responses)
        };
        for ([before, after], region) in self.regions(pair, "ignored", (&conditions[0], &conditions[1]), ask) {
            let change = |rule, message| Change::new(rule, scope(&region), message);
            let available = || change("newly-available", "it is no longer ignored");
            let change = match (before, after) {
                (Response::Allow, Response::Warning) => {
                    change("newly-ignored", "it is now ignored").breaks(&plain, "it applies", "a warning")
                }
                (_, Response::Error) => {
                    change("stricter-response", "it is now an error").breaks(&plain, outcome(before), outcome(after))
                }
                (Response::Warning, _) => self.exposing(pair, Lifted::Use, available(), plain.clone()),
                (_, Response::Allow) => available(),
                _ => change("looser-response", "where it is not available, it is now only a warning"),
            };
            self.add_to_field(pair, "ignored", change.within(region));
        }
    }

    fn propagation(&mut self, pair: Pair) {
        let (old, new, usage) = (self.old, self.new, self.usage(pair.old_index));
        let ask = |a: &Setting, b: &Setting| {
            let (before, after) = (old.propagation(pair.old, a), new.propagation(pair.new, b));
            (before != after && !old.is_ignored(pair.old, a) && !new.is_ignored(pair.new, b)).then_some((before, after))
        };
        let exprs = (&pair.old.behaviour_exprs()[..], &pair.new.behaviour_exprs()[..]);
        for ((before, after), region) in self.regions(pair, "propagation", exprs, ask) {
            let detail = format!("{before:?}-to-{after:?}:{}", scope(&region));
            let message = format!("propagation changes from {before:?} to {after:?}");
            let (example, source) = match before.max(after) {
                Propagation::Always => (self.called(&usage), "a callee"),
                _ => (sample::code(std::slice::from_ref(&usage), None), "its own function"),
            };
            let outcome = |gets| format!("the root {} it from {source}", if gets { "gets" } else { "does not get" });
            let change = Change::new("changed-propagation", detail.trim_end_matches(':'), message);
            let change = change.breaks(example, outcome(before > after), outcome(after > before));
            self.add_to_field(pair, "propagation", change.within(region));
        }
    }
}

/// What becomes of a use that draws this response.
fn outcome(response: Response) -> &'static str {
    ["it applies", "it is ignored, with a warning", "an error"][response as usize]
}

/// A short name for a region, for an id: its modes, or else its first values.
fn scope(region: &Region) -> String {
    match region.values.first() {
        Some(values) if region.modes.is_empty() => values.replace(' ', ""),
        _ => Vec::from_iter(region.modes.iter().map(String::as_str)).join(","),
    }
}
