//! Changes to an attribute's spellings, and to their rules.

use super::{Change, Differ, Pair};
use crate::emit::describe;
use crate::load::format::RULES;
use crate::model::{Expr, Setting, Spelling};
use crate::sample::{self, Use};

impl<'a> Differ<'a> {
    pub fn spellings(&mut self, pair: Pair<'a>) {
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
}
