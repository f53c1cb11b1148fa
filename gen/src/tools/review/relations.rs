//! Changes to the rules between attributes, and to what attributes do.

use super::{Change, Differ, Pair};
use crate::model::{Attr, Constraint, EffectCall, Expr, Model, Response, Scalar, combinations};
use crate::sample::{self, Use};
use crate::source::Span;

fn names<'a>(model: &'a Model, attrs: &[(usize, Span)]) -> Vec<&'a String> {
    attrs.iter().map(|(attr, _)| &model.attrs[*attr].item.name).collect()
}

fn position(model: &Model, name: &str) -> Option<usize> {
    model.attrs.iter().position(|attr| attr.item.name == name)
}

impl Differ<'_> {
    pub fn relations(&mut self, pair: Pair) {
        let own = &pair.new.item.name;
        let (before, after) = (names(self.old, &pair.old.excludes), names(self.new, &pair.new.excludes));
        // An exclusion is reported once, and breaks nothing if one of its attributes is new.
        for (other, (_, span)) in
            after.iter().zip(&pair.new.excludes).filter(|(other, _)| own < **other && !before.contains(other))
        {
            let Some(old_other) = position(self.old, other) else { continue };
            let example = sample::code(&[self.usage(pair.old_index), self.usage(old_other)], None);
            let change = Change::new("new-exclusion", other, format!("it can no longer be combined with `{other}`"));
            self.add(own, *span, Change { attrs: vec![own.clone(), (*other).clone()], ..change.rejects(example) });
        }
        for other in before.iter().filter(|other| own < **other && !after.contains(other)) {
            let change = Change::new("lost-exclusion", other, format!("it no longer excludes `{other}`"));
            self.add(own, pair.new.item.span, Change { attrs: vec![own.clone(), (*other).clone()], ..change });
        }

        let (before, after) = (names(self.old, &pair.old.requires), names(self.new, &pair.new.requires));
        for other in after.iter().filter(|other| !before.contains(other)) {
            let example = sample::code(&[self.usage(pair.old_index)], None);
            let change = Change::new("new-requirement", other, format!("it now needs `{other}`"));
            self.add_to_field(pair, "requires", change.breaks(example, "it applies", "it is ignored, with a warning"));
        }
        for other in before.iter().filter(|other| !after.contains(other)) {
            self.add_to_field(
                pair,
                "requires",
                Change::new("lost-requirement", other, format!("it no longer needs `{other}`")),
            );
        }
    }

    pub fn effects(&mut self, pair: Pair) {
        let (old, new) = (self.old, self.new);
        let example = || sample::code(&[Use::new(old, pair.old_index, &old.default_setting())], None);
        let role = |model: &Model, attr: &Attr| attr.role.map_or("none".into(), |role| model.roles[role].name.clone());
        let (before, after) = (role(old, pair.old), role(new, pair.new));
        if before != after {
            let change = Change::new("changed-role", &after, "its role changes");
            self.add_to_field(
                pair,
                "role",
                change.breaks(example(), format!("its role is {before}"), format!("its role is {after}")),
            );
        }
        let lost = pair.old.lower.iter().filter(|old| !pair.new.lower.iter().any(|new| self.same_effect(old, new)));
        let added = pair.new.lower.iter().filter(|new| !pair.old.lower.iter().any(|old| self.same_effect(old, new)));
        let changed = lost
            .map(|call| (call, old, "lost-effect", ["has", "lacks"]))
            .chain(added.map(|call| (call, new, "new-effect", ["lacks", "has"])));
        for (call, model, rule, verbs) in changed.collect::<Vec<_>>() {
            let mut change = Change::new(
                rule,
                call.text.replace(' ', ""),
                format!("it now {} the effect `{}`", verbs[1], call.text),
            );
            if !model.targets[call.target].effects[call.effect].records {
                change = change.breaks(
                    example(),
                    format!("it {} the effect", verbs[0]),
                    format!("it {} the effect", verbs[1]),
                );
            }
            self.add_to_field(pair, "lower", change);
        }
    }

    fn same_effect(&self, old: &EffectCall, new: &EffectCall) -> bool {
        let (from, to, always) = (&self.old.targets[old.target], &self.new.targets[new.target], Expr::Bool(true));
        (&from.item.name, &from.effects[old.effect].item.name) == (&to.item.name, &to.effects[new.effect].item.name)
            && old.args.len() == new.args.len()
            && old.args.iter().zip(&new.args).all(|(old, new)| self.joint.equivalent(old, new))
            && self.joint.equivalent(old.when.as_ref().unwrap_or(&always), new.when.as_ref().unwrap_or(&always))
    }

    pub fn constraints(&mut self) {
        let (old, new, joint) = (self.old, self.new, self.joint);
        let covers = |a: &Constraint, b: &Constraint| a.severity >= b.severity && a.across_calls >= b.across_calls;
        let attrs =
            |model: &Model, of: &Constraint| of.attrs.iter().map(|&at| model.attrs[at].item.name.clone()).collect();
        for added in &new.constraints {
            if old.constraints.iter().any(|known| covers(known, added) && joint.equivalent(&known.holds, &added.holds))
            {
                continue;
            }
            let message =
                format!("`{}` must now hold{}", added.text, if added.across_calls { ", across calls too" } else { "" });
            let detail = added.text.replace(' ', "");
            let is_old = |&at: &usize| position(old, &new.attrs[at].item.name).is_some();
            let change = match added.severity {
                Response::Error if added.attrs.iter().all(is_old) => {
                    self.counterexample(added, Change::new("new-constraint", detail, message))
                }
                Response::Error => Change::new("new-attribute-constraint", detail, message),
                _ => Change::new("new-warning", detail, message),
            };
            self.add(&added.item.name, added.item.span, Change { attrs: attrs(new, added), ..change });
        }
        for lost in &old.constraints {
            if !new.constraints.iter().any(|kept| covers(kept, lost) && joint.equivalent(&lost.holds, &kept.holds)) {
                let change =
                    Change::new("lost-constraint", "", format!("`{}` is no longer enforced as it was", lost.text));
                self.add_loss(&lost.item.name, lost.item.span, Change { attrs: attrs(old, lost), ..change });
            }
        }
    }

    /// Looks among small values for uses that break a new constraint, and preferably no old one.
    fn counterexample(&self, constraint: &Constraint, change: Change) -> Change {
        let (old, new) = (self.old, self.new);
        let longest = |&at: &usize| {
            Use::new(new, at, &new.default_setting()).with_count(new.attrs[at].args.len(), &new.default_setting())
        };
        let start: Vec<Use> = constraint.attrs.iter().map(longest).collect();
        let mut slots = Vec::new();
        for (which, each) in start.iter().enumerate() {
            for (at, arg) in
                each.attr().args.iter().enumerate().filter(|(at, _)| matches!(each.values[*at], Scalar::Int(_)))
            {
                let (min, max) = new.range(arg, &new.default_setting());
                let mut values = [1, 2, 3, 0, 1 << 20]
                    .map(|value: i128| value.max(min.unwrap_or(0)).min(max.unwrap_or(i128::MAX)))
                    .to_vec();
                values.dedup();
                slots.push((which, at, values));
            }
        }
        // The last arguments vary; more would take too long.
        let slots = &slots[slots.len().saturating_sub(5)..];
        let options = new.options_in([&constraint.holds]);
        let was_rejected = |uses: &[Use]| {
            let as_old = |each: &Use| {
                Some(Use {
                    model: old,
                    index: position(old, &each.attr().item.name)?,
                    spelling: None,
                    values: each.values.clone(),
                })
            };
            let uses: Vec<Use> = uses.iter().filter_map(as_old).collect();
            old.constraints.iter().any(|known| {
                known.severity == Response::Error && sample::meets(known, &uses, &old.default_setting()) == Some(false)
            })
        };
        let mut fallback = None;
        for setting in new.settings(&options).into_iter().flatten().take(64) {
            for picks in combinations(slots.iter().map(|slot| slot.2.len()).collect(), vec![0; slots.len()])
                .into_iter()
                .flatten()
            {
                let mut uses = start.clone();
                slots
                    .iter()
                    .zip(picks)
                    .for_each(|((which, at, values), pick)| uses[*which].values[*at] = Scalar::Int(values[pick]));
                if sample::meets(constraint, &uses, &setting) == Some(false) {
                    let values = Vec::from_iter((!options.is_empty()).then(|| new.show_setting(&options, &setting)));
                    if !was_rejected(&uses) {
                        return change
                            .rejects(sample::code(&uses, None))
                            .within(super::Region { values, ..Default::default() });
                    }
                    fallback.get_or_insert(uses);
                }
            }
        }
        change.breaks(
            sample::code(&fallback.unwrap_or(start), None),
            "not checked in this way",
            "an error unless the constraint holds",
        )
    }
}
