//! Changes to the attributes that an attribute excludes or requires.

use super::{Change, Differ, Pair};
use crate::model::Model;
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
            self.add(own, *span, Change { attrs: vec![own.clone(), (*other).clone()], ..change.rejects(example) });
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
}
