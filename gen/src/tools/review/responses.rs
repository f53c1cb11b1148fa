//! Changes to what becomes of repeats, of differing values and of a use that lacks what it requires.

use std::collections::BTreeSet;

use super::exposure::Lifted;
use super::matching::Matching;
use super::{Change, Differ, Pair};
use crate::model::{ArgType, Response, Scalar};
use crate::sample::{self, Use};

impl<'a> Differ<'a> {
    pub fn responses(&mut self, pair: Pair) {
        let Pair { old, new, .. } = pair;
        // Whether an old program can be in the situation.
        let can_differ = !old.args.is_empty();
        let arrives = old.propagates();
        let responses = [
            ("on_repeat", old.on_repeat, new.on_repeat, true),
            ("on_mismatch", old.on_mismatch, new.on_mismatch, can_differ),
            ("on_conflict", old.on_conflict, new.on_conflict, can_differ && arrives),
            ("on_missing", old.on_missing, new.on_missing, !old.requires.is_empty()),
        ];
        for (key, before, after, can_happen) in responses.into_iter().filter(|(_, before, after, _)| before != after) {
            let message = format!("`{key}` changes from {} to {}", before.name(), after.name());
            let change = |rule| Change::new(rule, format!("{key}={}", after.name()), message);
            let warning =
                if key == "on_missing" { "it is ignored, with a warning" } else { "a warning, and only one stays" };
            let outcome = |response| ["accepted", warning, "an error"][response as usize];
            let change = match (key, before, after) {
                ("on_repeat", Response::Allow, Response::Warning) => change("new-warning"),
                ("on_mismatch", Response::Warning, Response::Allow) if can_happen => {
                    self.exposing(pair, Lifted::Mismatch, change("looser-response"), self.clash(pair, key))
                }
                ("on_conflict", Response::Warning, Response::Allow) if can_happen => {
                    self.exposing(pair, Lifted::Conflict, change("looser-response"), self.clash(pair, key))
                }
                _ if after < before => change("looser-response"),
                _ if !can_happen => change("stricter-response"),
                _ => change("stricter-response").breaks(self.clash(pair, key), outcome(before), outcome(after)),
            };
            self.add_to_field(pair, key, change);
        }
        self.repeat_key(pair);
        self.inheritance(pair);
    }

    /// A program that draws one of the responses.
    fn clash(&self, pair: Pair, key: &str) -> String {
        let usage = self.usage(pair.old_index);
        let other = self.differing(&usage);
        match key {
            "on_missing" => sample::code(&[usage], None),
            "on_repeat" => sample::code(&[usage.clone(), usage], None),
            "on_mismatch" => sample::code(&[usage, other], None),
            _ => format!("{}\n{}", sample::code(&[usage], None), sample::code(&[other], None)),
        }
    }

    /// Another use of the same attribute, with a different value for its first argument that is no key.
    fn differing(&self, usage: &Use<'a>) -> Use<'a> {
        let (attr, setting) = (usage.attr(), self.old.default_setting());
        let Some(at) = (0..attr.args.len()).min_by_key(|at| attr.repeat_key.contains(at)) else { return usage.clone() };
        let arg = &attr.args[at];
        let value = match (&arg.ty, sample::valid_value(self.old, arg, &setting)) {
            (ArgType::Word { words, .. }, _) => Scalar::Text(words[words.len() - 1].clone()),
            (_, Scalar::Int(int)) => {
                Scalar::Int(if self.old.range(arg, &setting).1 == Some(int) { int - 1 } else { int + 1 })
            }
            (ArgType::Float { .. } | ArgType::Version, value) => Scalar::Text(format!("{value}1")),
            _ => Scalar::Text("other".into()),
        };
        usage.clone().with_value(at, value, &setting)
    }

    fn repeat_key(&mut self, pair: Pair) {
        let matching = Matching::new(pair.old, pair.new);
        let before = BTreeSet::from_iter(pair.old.repeat_key.iter().copied());
        let after: BTreeSet<usize> = pair.new.repeat_key.iter().flat_map(|&arg| matching.sources(arg)).collect();
        let is_whole = |arg: &usize| pair.new.repeat_key.iter().any(|&new| matching.twin(new) == Some(*arg));
        let responses = [pair.old.on_mismatch, pair.old.on_conflict];
        if before == after && after.iter().all(is_whole) {
            return;
        }
        let key = pair.new.repeat_key.iter().map(|&arg| pair.new.args[arg].path.as_str()).collect::<Vec<_>>().join(",");
        let (mut change, example) =
            (Change::new("changed-repeat-key", key, "its `repeat_key` changes"), self.clash(pair, "on_mismatch"));
        if !before.iter().all(is_whole) && (responses != [Response::Allow; 2] || pair.old.on_repeat == Response::Error)
        {
            change = change.breaks(example, "uses with different keys all stay", "they may be repeats");
        } else if responses.contains(&Response::Warning) {
            change = self.exposing(pair, Lifted::Mismatch, change, example);
        }
        self.add_to_field(pair, "repeat_key", change);
    }

    fn inheritance(&mut self, pair: Pair) {
        let usage = self.usage(pair.old_index);
        let example = format!("{}\n{}", sample::code(std::slice::from_ref(&usage), None), self.bare(&usage));
        let change = |message| Change::new("changed-inheritance", pair.new.is_inherited, message);
        let change = match (pair.old.is_inherited, pair.new.is_inherited) {
            (true, false) => {
                change("a later declaration no longer inherits it").breaks(example, "it applies", "it does not")
            }
            (false, true) => self.exposing(pair, Lifted::Use, change("a later declaration now inherits it"), example),
            _ => return,
        };
        self.add_to_field(pair, "inherited", change);
    }
}
