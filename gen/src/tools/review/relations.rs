//! Changes to the attributes that an attribute excludes or requires.

use super::exposure::Lifted;
use super::{Change, Differ, Pair};
use crate::model::{Model, Response};
use crate::sample;
use crate::source::Span;

fn names<'a>(model: &'a Model, attrs: &[(usize, Span)]) -> Vec<&'a String> {
    attrs.iter().map(|(attr, _)| &model.attrs[*attr].item.name).collect()
}

impl Differ<'_> {
    pub fn exclusions(&mut self, pair: Pair) {
        let own = &pair.new.item.name;
        let (before, after) = (names(self.old, &pair.old.excludes), names(self.new, &pair.new.excludes));
        // An exclusion is reported once, and breaks nothing if one of its attributes is new.
        for (other, (_, span)) in
            after.iter().zip(&pair.new.excludes).filter(|(other, _)| own < **other && !before.contains(other))
        {
            let Some(old_other) = self.old.attr_named(other) else { continue };
            let example = sample::code(&[self.usage(pair.old_index), self.usage(old_other)], None);
            let change = Change::new("new-exclusion", other, format!("it can no longer be combined with `{other}`"));
            let mut change = change.rejects(example);
            if self.old.attrs[old_other].is_unstable {
                change.exempt();
            }
            self.add(own, *span, Change { attrs: vec![own.clone(), (*other).clone()], ..change });
        }
        for other in before.iter().filter(|other| own < **other && !after.contains(other)) {
            let change = Change::new("lost-exclusion", other, format!("it no longer excludes `{other}`"));
            self.add(own, pair.new.item.span, Change { attrs: vec![own.clone(), (*other).clone()], ..change });
        }
    }

    pub fn requirements(&mut self, pair: Pair) {
        let (before, after) = (names(self.old, &pair.old.requires), names(self.new, &pair.new.requires));
        for other in after.iter().filter(|other| !before.contains(other)) {
            let example = sample::code(&[self.usage(pair.old_index)], None);
            let change = Change::new("new-requirement", other, format!("it now needs `{other}`"));
            let after =
                if pair.new.on_missing == Response::Error { "an error" } else { "it is ignored, with a warning" };
            self.add_to_field(pair, "requires", change.breaks(example, "it applies", after));
        }
        for other in before.iter().filter(|other| !after.contains(other)) {
            let mut change = Change::new("lost-requirement", other, format!("it no longer needs `{other}`"));
            if pair.old.on_missing == Response::Warning {
                change =
                    self.exposing(pair, Lifted::Requirement, change, sample::code(&[self.usage(pair.old_index)], None));
            }
            self.add_to_field(pair, "requires", change);
        }
    }
}
