//! Changes to an attribute's arguments. They are matched by position, since users do not write their names.

use super::{Change, Differ, Pair};
use crate::model::{Arg, ArgType, Arity, Operator, Response, Scalar, Setting};
use crate::sample::{self, Use};

/// Whether every value of the old type is one of the new, bounds and words apart.
fn is_widened(old: &ArgType, new: &ArgType) -> bool {
    use ArgType::{Bool, Enum, Expr, Identifier, Int, Label, String, Word};
    match (old, new) {
        (Enum { source_type: old, .. }, Enum { source_type: new, .. }) => old == new,
        (Int | Bool, Int | Bool | Label | Expr) | (Word { .. } | String | Identifier, Label) => true,
        (Word { .. }, String | Identifier) => true,
        _ => old.name() == new.name(),
    }
}

impl<'a> Differ<'a> {
    pub fn args(&mut self, pair: Pair) {
        let usage = self.usage(pair.old_index);
        let free = pair.old.spellings.iter().find(|spelling| spelling.count.is_none());
        if free.is_some() || pair.old.spellings.is_empty() {
            self.counts(pair, "args", "", &usage.clone().spelled(free, &self.old.default_setting()), pair.new.counts());
        }
        for at in 0..pair.old.args.len().max(pair.new.args.len()) {
            let (Some(old), Some(new)) = (pair.old.arg(at), pair.new.arg(at)) else { break };
            let example = |value: Option<Scalar>| {
                let setting = self.old.default_setting();
                let valid = usage.clone().with_count(usage.values.len().max(at + 1), &setting);
                let usage = value.into_iter().fold(valid, |valid, value| valid.with_value(at, value, &setting));
                sample::code(&[usage], None)
            };
            let left_out = || sample::code(&[usage.clone().with_count(at, &self.old.default_setting())], None);
            let mut changes = words(old, new, &example);
            changes.extend(self.moved_enumerator(old, new));
            changes.extend(moved(pair, at, || example(None)));
            changes.extend(retyped(old, new, || example(None)));
            changes.extend(changed_default(old, new, left_out));
            changes.into_iter().for_each(|change| self.add_to_field(pair, "args", change));
            if is_widened(&old.ty, &new.ty) {
                self.range(pair, at, (old, new), &usage);
            }
        }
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

    fn range(&mut self, pair: Pair, at: usize, (old, new): (&Arg, &Arg), usage: &Use) {
        let (old_model, new_model, name) = (self.old, self.new, &new.item.name);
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
                    Some(after) if self.was_enforced(pair, at, operator, after) => continue,
                    Some(after) => {
                        let (min, max) = old_model.range(old, &region.sample);
                        let lost = (after + step).max(min.unwrap_or(i128::MIN)).min(max.unwrap_or(i128::MAX));
                        let example = usage.clone().with_value(at, Scalar::Int(lost), &region.sample);
                        Change::new("narrower-range", detail, message).rejects(sample::code(&[example], None))
                    }
                };
                self.add_to_field(pair, "args", change.within(region));
            }
        }
    }

    /// Another use of the same attribute, with a different first value where one is at hand.
    pub fn differing(&self, usage: &Use<'a>) -> Use<'a> {
        let setting = self.old.default_setting();
        let longer = usage.clone().with_count(usage.values.len().max(1), &setting);
        let value = match (usage.attr().arg(0), &longer.values[0]) {
            (None, _) => return usage.clone(),
            (Some(Arg { ty: ArgType::Word { words, .. }, .. }), _) => Scalar::Text(words[words.len() - 1].clone()),
            (Some(arg), Scalar::Int(int)) => {
                Scalar::Int(if self.old.range(arg, &setting).1 == Some(*int) { int - 1 } else { int + 1 })
            }
            _ => Scalar::Text("other".into()),
        };
        longer.with_value(0, value, &setting)
    }
}

/// An old argument whose name is now at another position: what users wrote for it goes to another.
fn moved(pair: Pair, at: usize, example: impl Fn() -> String) -> Option<Change> {
    let (name, successor) = (&pair.old.args.get(at)?.item.name, &pair.new.arg(at)?.item.name);
    let now = pair.new.args.iter().position(|arg| arg.item.name == *name).filter(|_| name != successor)?;
    let message = format!("`{name}` moves from position {} to {}", at + 1, now + 1);
    let outcome = |name| format!("argument {} is `{name}`", at + 1);
    let change = Change::new("moved-argument", format!("{name}:{}", now + 1), message);
    Some(change.breaks(example(), outcome(name), outcome(successor)))
}

fn retyped(old: &Arg, new: &Arg, example: impl Fn() -> String) -> Option<Change> {
    let name = &new.item.name;
    let message = format!("`{name}` changes from {} to {}", old.ty.name(), new.ty.name());
    if !is_widened(&old.ty, &new.ty) {
        return Some(Change::new("changed-type", format!("{name}:{}", new.ty.name()), message).rejects(example()));
    }
    (old.ty.name() != new.ty.name()).then(|| Change::new("wider-type", name, message))
}

fn changed_default(old: &Arg, new: &Arg, example: impl Fn() -> String) -> Option<Change> {
    if old.default == new.default || old.arity != Arity::Optional || new.arity == Arity::Required {
        return None;
    }
    let name = &new.item.name;
    let [before, after] = [old, new].map(|arg| arg.default.as_ref().map_or("nothing".into(), Scalar::to_string));
    let change = Change::new("changed-default", format!("{name}={after}"), format!("the default of `{name}` changes"));
    Some(change.breaks(example(), format!("it means {before}"), format!("it means {after}")))
}

fn words(old: &Arg, new: &Arg, example: &dyn Fn(Option<Scalar>) -> String) -> Vec<Change> {
    let (ArgType::Word { words: before, on_unknown: was }, ArgType::Word { words: after, on_unknown: is }) =
        (&old.ty, &new.ty)
    else {
        return Vec::new();
    };
    let name = &new.item.name;
    let lost = before.iter().filter(|word| !after.contains(word)).map(|word| {
        let change = Change::new("lost-word", format!("{name}={word}"), format!("`{name}` can no longer be `{word}`"));
        change.breaks(
            example(Some(Scalar::Text(word.clone()))),
            "accepted",
            if *is == Response::Error { "an error" } else { "ignored" },
        )
    });
    let added = after.iter().filter(|word| !before.contains(word));
    let added =
        added.map(|word| Change::new("new-word", format!("{name}={word}"), format!("`{name}` can now be `{word}`")));
    let message = format!("the response to an unknown `{name}` changes from {} to {}", was.name(), is.name());
    let response = (was != is).then(|| match is {
        Response::Error => Change::new("stricter-response", name, message).breaks(
            example(Some(Scalar::Text("unknown".into()))),
            "a warning",
            "an error",
        ),
        _ => Change::new("looser-response", name, message),
    });
    lost.chain(added).chain(response).collect()
}
