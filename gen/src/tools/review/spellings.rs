//! Changes to an attribute's spellings, and to their rules.

use super::{Change, Differ, Pair};
use crate::emit::describe;
use crate::load::format::RULES;
use crate::model::{Expr, Response, Setting, Spelling};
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
        if new.version != old.version {
            let show = |spelling: &Spelling| spelling.version.map_or("none".into(), |version| version.to_string());
            let message = format!("the version of `{written}` changes from {} to {}", show(old), show(new));
            let mut change = Change::new("changed-version", format!("{written}:{}", show(new)), message);
            if new.version < old.version {
                change = change.breaks(usage.written(), "a feature test finds the version", "it does not");
            }
            self.add_to_field(pair, "spellings", change);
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
                    "unavailable" => Change::new("new-rule", detail, message).rejects(plain),
                    "callee_must_match" => Change::new("new-rule", detail, message).rejects(self.called(usage)),
                    _ => Change::new("new-warning", detail, message),
                };
                self.add_to_field(pair, field, change.within(region));
            }
        }
    }

    /// Changes to what a syntax holds, and to what becomes of a name that no attribute has.
    pub fn syntaxes(&mut self) {
        for new in self.new.syntaxes.iter().filter(|new| !new.is_list) {
            if self.old.syntaxes.iter().any(|old| old.form == new.form && old.is_list) {
                let change = Change::new("new-rule", "list", "it now holds only one attribute");
                self.add(&new.item.name, new.item.span, change.rejects(new.form.replacen("{}", "first, second", 1)));
            }
        }
        for new in self.new.syntaxes.iter().filter(|new| new.on_unknown == Response::Error) {
            let Some(old) = self.old.syntaxes.iter().find(|old| old.form == new.form) else { continue };
            let own = self.old.shared_namespaces.iter().filter(|name| !self.new.shared_namespaces.contains(name));
            let prefixes = (old.on_unknown != Response::Error).then(String::new).into_iter();
            for name in prefixes.chain(own.map(|namespace| format!("{namespace}::"))).map(|prefix| prefix + "unknown") {
                let change =
                    Change::new("stricter-response", &name, format!("a name such as `{name}` is now an error"));
                self.add(&new.item.name, new.item.span, change.rejects(new.form.replacen("{}", &name, 1)));
            }
        }
    }

    /// The subject of a use, without it.
    pub fn bare(&self, usage: &Use) -> String {
        sample::code(std::slice::from_ref(usage), None).replacen(&usage.written(), "", 1).trim().into()
    }
}
