//! Changes to the values that an argument takes, and to what they mean.

use super::exposure::Lifted;
use super::{Change, Differ, Pair};
use crate::model::{Arg, ArgType, Arity, Format, Join, Operator, Response, Scalar, Setting};
use crate::sample;

/// Whether every value of the old type is one of the new, bounds, words and formats apart.
fn is_widened(old: &Arg, new: &Arg) -> bool {
    use ArgType::{Bool, Enum, Expr, Identifier, Int, Label, String, Word};
    match (&old.ty, &new.ty) {
        _ if old.is_deferred && !new.is_deferred => false,
        (Enum { source_type: old, .. }, Enum { source_type: new, .. }) => old == new,
        (Int | Bool, Int | Bool | Label | Expr) => true,
        (Word { .. } | String | Identifier, Label) | (Word { .. }, String | Identifier) => true,
        (old, new) => old.name() == new.name(),
    }
}

fn type_name(arg: &Arg) -> &'static str {
    if arg.is_deferred { "deferred int" } else { arg.ty.name() }
}

impl Differ<'_> {
    /// A use with a value for an old argument: this one, or a valid one.
    pub fn with_arg(&self, pair: Pair, at: usize, value: Option<Scalar>) -> String {
        let setting = self.old.default_setting();
        let value = value.unwrap_or_else(|| sample::valid_value(self.old, &pair.old.args[at], &setting));
        sample::code(&[self.usage(pair.old_index).with_value(at, value, &setting)], None)
    }

    /// Compares the old argument at `at` with a new one that takes its values.
    pub fn arg_values(&mut self, pair: Pair, at: usize, new_at: usize) {
        let (old, new) = (&pair.old.args[at], &pair.new.args[new_at]);
        let example = |value: Option<Scalar>| self.with_arg(pair, at, value);
        let mut changes = self.words(pair, (old, new), &example);
        changes.extend(self.moved_enumerator(old, new));
        changes.extend(retyped(old, new, || example(old.is_deferred.then(|| Scalar::Text("later".into())))));
        changes.extend(self.changed_default(pair, at, new));
        changes.extend(self.changed_join(pair, old, new));
        if is_widened(old, new) {
            changes.extend(quoting(old, new, || example(None)));
            changes.extend(format(old, new, &example));
            changes.extend(float_range(old, new, &example));
        }
        changes.into_iter().for_each(|change| self.add_to_field(pair, "args", change));
        if is_widened(old, new) {
            self.range(pair, at, new_at);
        }
    }

    fn moved_enumerator(&self, old: &Arg, new: &Arg) -> Option<Change> {
        let (ArgType::Enum { source_type, table: before, .. }, ArgType::Enum { table: after, .. }) = (&old.ty, &new.ty)
        else {
            return None;
        };
        let (before, after) = (&self.old.tables[*before].rows, &self.new.tables[*after].rows);
        let at = (0..before.len()).find(|&at| after.get(at).is_none_or(|row| row.item.name != before[at].item.name))?;
        let name = &before[at].item.name;
        let change = Change::new("changed-enumerator", name, format!("the enumerator `{name}` moves or is gone"));
        Some(change.breaks(format!("{source_type}::{name}"), format!("it is {at}"), "it is another value, or unknown"))
    }

    fn range(&mut self, pair: Pair, at: usize, new_at: usize) {
        let (old_model, new_model, usage) = (self.old, self.new, self.usage(pair.old_index));
        let (old, new) = (&pair.old.args[at], &pair.new.args[new_at]);
        let name = &new.path;
        for is_max in [false, true] {
            let side = |range: (Option<i128>, Option<i128>)| if is_max { range.1 } else { range.0 };
            let ask = |a: &Setting, b: &Setting| {
                let bounds = (side(old_model.range(old, a)), side(new_model.range(new, b)));
                (bounds.0 != bounds.1).then_some(bounds)
            };
            for ((before, after), region) in self.regions(pair, "args", (&old.option_exprs(), &new.option_exprs()), ask)
            {
                let show = |bound: Option<i128>| bound.map_or("none".into(), |bound| bound.to_string());
                let (word, operator, step) =
                    if is_max { ("maximum", Operator::Le, 1) } else { ("minimum", Operator::Ge, -1) };
                let message = format!("the {word} of `{name}` changes from {} to {}", show(before), show(after));
                let detail = format!("{name}{}{}", operator.symbol(), show(after));
                let change = match after.filter(|after| before.is_none_or(|before| (before - after) * step > 0)) {
                    None => Change::new("wider-range", detail, message),
                    Some(after) => {
                        let (min, max) = old_model.range(old, &region.sample);
                        let lost = (after + step).max(min.unwrap_or(i128::MIN)).min(max.unwrap_or(i128::MAX));
                        let example = usage.clone().with_value(at, Scalar::Int(lost), &region.sample);
                        // A bound is checked on every use, and a constraint only on those that are kept.
                        let outcome = match self.was_enforced(pair, new_at, operator, after) {
                            true => {
                                "only a warning where it is dropped: as a differing repeat, or after the definition"
                            }
                            false => "accepted",
                        };
                        Change::new("narrower-range", detail, message).breaks(
                            sample::code(&[example], None),
                            outcome,
                            "an error",
                        )
                    }
                };
                self.add_to_field(pair, "args", change.within(region));
            }
        }
    }

    fn changed_default(&self, pair: Pair, at: usize, new: &Arg) -> Option<Change> {
        let old = &pair.old.args[at];
        if old.default == new.default || pair.old.always_has(at) || new.arity == Arity::Required {
            return None;
        }
        let (name, setting) = (&new.path, self.old.default_setting());
        let [before, after] = [old, new].map(|arg| arg.default.as_ref().map_or("nothing".into(), Scalar::to_string));
        let count = if pair.old.is_positional() { at } else { pair.old.counts().0 };
        let example = sample::code(&[self.usage(pair.old_index).with_count(count, &setting)], None);
        let change =
            Change::new("changed-default", format!("{name}={after}"), format!("the default of `{name}` changes"));
        Some(change.breaks(example, format!("it means {before}"), format!("it means {after}")))
    }

    fn changed_join(&self, pair: Pair, old: &Arg, new: &Arg) -> Option<Change> {
        let [before, after] = [old, new].map(|arg| arg.join.map_or("nothing", Join::name));
        let change =
            Change::new("changed-join", format!("{}={after}", new.path), format!("the join of `{}` changes", new.path));
        let outcome = |join| format!("several values are joined by {join}");
        (before != after)
            .then(|| change.breaks(self.called(&self.usage(pair.old_index)), outcome(before), outcome(after)))
    }

    fn words(&self, pair: Pair, (old, new): (&Arg, &Arg), example: &dyn Fn(Option<Scalar>) -> String) -> Vec<Change> {
        let ArgType::Word { words: before, on_unknown: was } = &old.ty else { return Vec::new() };
        let (name, with) = (&new.path, |word: &str| example(Some(Scalar::Text(word.into()))));
        let kept = |change, word: &str| match was {
            Response::Warning => self.exposing(pair, Lifted::Use, change, with(word)),
            _ => change,
        };
        let (after, is) = match &new.ty {
            ArgType::Word { words, on_unknown } => (&words[..], *on_unknown),
            _ => (&[][..], if new.format.is_some() { Response::Error } else { Response::Allow }),
        };
        let lost = before.iter().filter(|word| !new.can_be(word)).map(|word| {
            let change =
                Change::new("lost-word", format!("{name}={word}"), format!("`{name}` can no longer be `{word}`"));
            change.breaks(with(word), "accepted", if is == Response::Error { "an error" } else { "ignored" })
        });
        let added = after.iter().filter(|word| !before.contains(word)).map(|word| {
            kept(Change::new("new-word", format!("{name}={word}"), format!("`{name}` can now be `{word}`")), word)
        });
        let message = format!("the response to an unknown `{name}` changes from {} to {}", was.name(), is.name());
        let response = match (was, is) {
            (Response::Warning, Response::Error) => {
                Some(Change::new("stricter-response", name, message).breaks(with("unknown"), "a warning", "an error"))
            }
            (Response::Warning, Response::Allow) | (Response::Error, Response::Warning) => {
                Some(kept(Change::new("looser-response", name, message), "unknown"))
            }
            _ => None,
        };
        lost.chain(added).chain(response).collect()
    }
}

fn retyped(old: &Arg, new: &Arg, example: impl Fn() -> String) -> Option<Change> {
    let (name, before, after) = (&new.path, type_name(old), type_name(new));
    let message = format!("`{name}` changes from {before} to {after}");
    if !is_widened(old, new) {
        return Some(Change::new("changed-type", format!("{name}:{}", new.ty.name()), message).rejects(example()));
    }
    (before != after).then(|| Change::new("wider-type", name, message))
}

fn quoting(old: &Arg, new: &Arg, example: impl Fn() -> String) -> Option<Change> {
    let (name, form) = (&new.path, new.quoted.map(|quoted| if quoted { "in quotes" } else { "without quotes" }));
    (old.quoted != new.quoted).then(|| match form {
        None => {
            Change::new("wider-type", format!("{name}:quoted"), format!("`{name}` may now be with or without quotes"))
        }
        Some(form) => Change::new("changed-type", format!("{name}:quoted"), format!("`{name}` must now be {form}"))
            .breaks(example(), "it may be written the other way", "that is an error"),
    })
}

fn format(old: &Arg, new: &Arg, example: &dyn Fn(Option<Scalar>) -> String) -> Option<Change> {
    let name = &new.path;
    let wider = || Change::new("wider-format", name, format!("`{name}` now takes more texts"));
    let any = Format::new("(?s).*").ok();
    let (before, after) = match (&old.format, &new.format) {
        _ if matches!(old.ty, ArgType::Word { .. }) => return None,
        (before, None) => return before.as_ref().map(|_| wider()),
        (before, Some(after)) => (before.as_ref().or(any.as_ref())?, after),
    };
    let Some(lost) = before.example(Some(after)) else { return after.example(Some(before)).map(|_| wider()) };
    let message = format!("`{name}` must now be of the form `{}`", after.pattern);
    Some(
        Change::new("narrower-format", format!("{name}:{}", after.pattern), message)
            .rejects(example(Some(Scalar::Text(lost)))),
    )
}

fn float_range(old: &Arg, new: &Arg, example: &dyn Fn(Option<Scalar>) -> String) -> Option<Change> {
    let range = |arg: &Arg| match arg.ty {
        ArgType::Float { min, max } => Some((min.unwrap_or(f64::MIN), max.unwrap_or(f64::MAX))),
        _ => None,
    };
    let show = |bound: f64| if bound.abs() == f64::MAX { String::new() } else { format!("{bound:?}") };
    let (before, after, name) = (range(old)?, range(new)?, &new.path);
    let change = |rule| {
        Change::new(
            rule,
            format!("{name}:{}..{}", show(after.0), show(after.1)),
            format!("the range of `{name}` changes"),
        )
    };
    match [before.0, before.1].into_iter().find(|bound| !(after.0..=after.1).contains(bound)) {
        Some(lost) => Some(change("narrower-range").rejects(example(Some(Scalar::Text(format!("{lost:?}")))))),
        None => (before != after).then(|| change("wider-range")),
    }
}
