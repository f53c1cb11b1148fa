//! Changes to which arguments an attribute has, and to how they are written.

use super::exposure::Lifted;
use super::matching::Matching;
use super::{Change, Differ, Pair};
use crate::model::{Arg, ArgType, Arity, Attr, Response, Scalar};
use crate::sample::{self, Use};

impl<'a> Differ<'a> {
    pub fn args(&mut self, pair: Pair) {
        let (usage, setting) = (self.usage(pair.old_index), self.old.default_setting());
        let matching = Matching::new(pair.old, pair.new);
        let is_counted = pair.old.is_positional() && pair.new.is_positional();
        let free = pair.old.spellings.iter().find(|spelling| spelling.count.is_none());
        if is_counted && (free.is_some() || pair.old.spellings.is_empty()) {
            self.counts(pair, "args", "", &usage.clone().spelled(free, &setting), pair.new.counts());
        }
        let mut changes = Vec::from_iter(self.parentheses(pair));
        for (at, way) in matching.lost.iter().filter(|_| !is_counted) {
            let name = &pair.old.args[*at].path;
            let change = Change::new(
                "lost-argument",
                format!("{name}:{way}"),
                format!("`{name}` can no longer be written by {way}"),
            );
            let value = sample::valid_value(self.old, &pair.old.args[*at], &setting);
            let example = usage.clone().with_value(*at, value, &setting).with_way(*at, way);
            changes.push(change.rejects(sample::code(&[example], None)));
        }
        for (at, new) in pair.new.args.iter().enumerate() {
            changes.extend(self.demanded(pair, &matching, at).filter(|_| !is_counted));
            changes.extend(self.captured(pair, &matching, at));
            if matching.sources(at).next().is_none() && new.join.is_some() && new.default.is_some() {
                let change =
                    Change::new("changed-join", &new.path, format!("the default of the new `{}` is joined", new.path));
                changes.push(change.breaks(self.called(&usage), "nothing is joined", "each use adds the default"));
            }
        }
        for &(old, new) in &matching.pairs {
            changes.extend(moved(pair, &matching, (old, new), || self.with_arg(pair, old, None)));
            self.arg_values(pair, old, new);
        }
        changes.into_iter().for_each(|change| self.add_to_field(pair, "args", change));
    }

    fn parentheses(&self, pair: Pair) -> Option<Change> {
        let wanted = pair
            .new
            .parentheses
            .filter(|_| pair.new.parentheses != pair.old.parentheses && pair.old.counts().0 == 0)?;
        let (must, other) = if wanted { ("must", "") } else { ("must not", "()") };
        let example = pair.old.spellings.first().map(|spelling| self.old.written(spelling, other));
        let message = format!("with no arguments, it {must} have `()` now");
        Some(Change::new("new-rule", format!("parentheses={wanted}"), message).rejects(example?))
    }

    /// Where wrong arguments drew only a warning, taking more of them keeps uses that were dropped. The changes from
    /// `start` on are this attribute's.
    pub fn malformed(&mut self, pair: Pair, start: usize) {
        let forms = |attr: &Attr| {
            let args =
                attr.args.iter().map(|arg| (arg.arity, arg.ways, (!arg.is_positional()).then(|| arg.path.clone())));
            (args.collect::<Vec<_>>(), attr.parentheses)
        };
        let is_wider =
            |change: &Change| change.rule.starts_with("wider-") || ["new-word", "new-argument"].contains(&change.rule);
        let example = sample::code(&[self.usage(pair.old_index)], None);
        let message =
            format!("`on_malformed` changes from {} to {}", pair.old.on_malformed.name(), pair.new.on_malformed.name());
        let change = match (pair.old.on_malformed, pair.new.on_malformed) {
            (Response::Error, Response::Error) => return,
            (Response::Error, _) => Change::new("looser-response", "on_malformed=warning", message),
            (_, Response::Error) => Change::new("stricter-response", "on_malformed=error", message).breaks(
                example,
                "with wrong arguments, a warning",
                "an error",
            ),
            _ if forms(pair.old) == forms(pair.new) && !self.changes[start..].iter().any(is_wider) => return,
            _ => self.exposing(
                pair,
                Lifted::Use,
                Change::new("looser-response", "args", "it may take arguments that drew a warning"),
                example,
            ),
        };
        self.add_to_field(pair, "on_malformed", change);
    }

    /// A new argument, or one that must now be given.
    fn demanded(&self, pair: Pair, matching: &Matching, at: usize) -> Option<Change> {
        let (new, name) = (&pair.new.args[at], &pair.new.args[at].path);
        let holder = matching.holder(new)?;
        let mut sources = matching.sources(at).map(|old| &pair.old.args[old]).peekable();
        if new.arity != Arity::Required {
            return sources
                .peek()
                .is_none()
                .then(|| Change::new("new-argument", name, format!("the argument `{name}` is new")));
        }
        let example = holder
            .map_or_else(|| sample::code(&[self.usage(pair.old_index)], None), |at| self.with_arg(pair, at, None));
        let change = Change::new("required-argument", name, format!("`{name}` must now be given"));
        (!sources.any(|old| old.arity == Arity::Required)).then(|| change.rejects(example))
    }

    /// An argument whose name, where programs wrote it, used to be the value of a positional one.
    fn captured(&self, pair: Pair, matching: &Matching, at: usize) -> Option<Change> {
        let (new, name) = (&pair.new.args[at], &pair.new.args[at].item.name);
        let level = pair.old.args_in(matching.holder(new)?);
        let is_named = |arg: &Arg| arg.is_nested() || arg.ways.name;
        if !is_named(new)
            || level
                .clone()
                .any(|(_, old)| old.item.name == *name && is_named(old) && old.is_nested() == new.is_nested())
        {
            return None;
        }
        let takes_it = |old: &Arg| match &old.ty {
            ArgType::Expr => true,
            _ if !new.is_nested() || old.quoted == Some(true) => false,
            ArgType::Word { on_unknown, .. } => old.can_be(name) || *on_unknown != Response::Error,
            ArgType::String | ArgType::Identifier | ArgType::Type | ArgType::Label => old.can_be(name),
            _ => old.is_deferred || name.parse::<bool>().is_ok(),
        };
        let (old_at, old) = level.filter(|(_, old)| old.ways.position).find(|(_, old)| takes_it(old))?;
        let written = if new.is_nested() { name.clone() } else { format!("{name} = 1") };
        let change = Change::new("captured-argument", &new.path, format!("`{name}` is now the name of an argument"));
        let example = self.with_arg(pair, old_at, Some(Scalar::Text(written)));
        Some(change.breaks(example, format!("it is the value of `{}`", old.path), format!("it is `{}`", new.path)))
    }

    /// Compares the numbers of arguments that `usage` may have with the new ones. `written` names a spelling, if any.
    pub fn counts(
        &mut self,
        pair: Pair,
        key: &str,
        written: &str,
        usage: &Use,
        (fewest, most): (usize, Option<usize>),
    ) {
        let (old_fewest, old_most) = usage.counts();
        let (subject, prefix) = if written.is_empty() {
            ("it".into(), String::new())
        } else {
            (format!("`{written}`"), format!("{written}:"))
        };
        let example = |count| sample::code(&[usage.clone().with_count(count, &self.old.default_setting())], None);
        let mut changes = Vec::new();
        if fewest > old_fewest {
            let message = format!("the number of arguments that {subject} needs rises from {old_fewest} to {fewest}");
            changes.push(
                Change::new("required-argument", format!("{prefix}{fewest}"), message).rejects(example(old_fewest)),
            );
        }
        if let Some(most) = most.filter(|most| *most < old_most.unwrap_or(usize::MAX)) {
            let message = format!("the number of arguments that {subject} takes falls to {most}");
            changes.push(
                Change::new("lost-argument", format!("{prefix}{most}"), message)
                    .rejects(example(old_fewest.max(most + 1))),
            );
        }
        let is_wider = fewest < old_fewest || most.unwrap_or(usize::MAX) > old_most.unwrap_or(usize::MAX);
        if is_wider && changes.is_empty() {
            let counts = match most {
                Some(most) => format!("{fewest} to {most}"),
                None => format!("{fewest} or more"),
            };
            changes.push(Change::new("wider-count", written, format!("{subject} now takes {counts} arguments")));
        }
        changes.into_iter().for_each(|change| self.add_to_field(pair, key, change));
    }
}

/// An old argument whose values now go to another: its name is at another position, or its forms no longer agree.
fn moved(pair: Pair, matching: &Matching, (old, new): (usize, usize), example: impl Fn() -> String) -> Option<Change> {
    let (before, after) = (&pair.old.args[old], &pair.new.args[new]);
    let (name, successor) = (&before.item.name, &after.item.name);
    let is_split = !before.is_positional() && matching.pairs.iter().any(|other| other.0 == old && other.1 != new);
    let namesake = pair.new.args_in(after.parent).position(|(_, arg)| arg.item.name == *name);
    let now = namesake.or(is_split.then_some(0)).filter(|_| name != successor)? + 1;
    let was = pair.old.args_in(before.parent).position(|(at, _)| at == old)? + 1;
    let change =
        Change::new("moved-argument", format!("{name}:{now}"), format!("`{name}` moves from position {was} to {now}"));
    let outcome = |name| format!("argument {was} is `{name}`");
    Some(change.breaks(example(), outcome(name), outcome(successor)))
}
