//! Changes to the options: which there are, their values and their defaults.

use super::joint::Region;
use super::{Change, Differ};
use crate::model::{Expr, Model, Scalar, Setting};

impl Differ<'_> {
    pub fn options(&mut self) {
        for (old_index, old) in self.old.options.iter().enumerate() {
            let (name, new_index) = (&old.item.name, self.joint.option(old_index));
            let successor = new_index.map(|at| &self.new.options[at].item.name);
            if successor != Some(name) {
                let message =
                    successor.map_or("the option is gone".into(), |now| format!("the option is renamed to `{now}`"));
                let change = self.reaching(readers(self.old, old_index), Change::new("lost-option", "", message));
                self.add_loss(name, old.item.span, change.breaks_as(format!("a build may set `{name}`"), "an error"));
            }
            if let Some(new_index) = new_index {
                self.values(old_index, new_index);
                self.default(old_index, new_index);
            }
        }
        for (at, option) in self.new.options.iter().enumerate() {
            if self.joint.reversed().option(at).is_none() {
                self.add(&option.item.name, option.item.span, Change::new("new-option", "", "the option is new"));
            }
        }
    }

    fn values(&mut self, old_index: usize, new_index: usize) {
        let (old, new) = (&self.old.options[old_index], &self.new.options[new_index]);
        let name = &new.item.name;
        for value in old.values.iter().filter(|value| !new.values.contains(value)) {
            let region = Region { values: vec![format!("{name} = {value}")], ..Region::default() };
            let change = Change::new("lost-value", value, format!("the option can no longer be {value}"));
            let change = self.reaching(readers(self.old, old_index), change).within(region);
            self.add(name, new.item.span, change.breaks_as(format!("a build may set `{name} = {value}`"), "an error"));
        }
        for value in new.values.iter().filter(|value| !old.values.contains(value)) {
            self.add(name, new.item.span, Change::new("new-value", value, format!("the option can now be {value}")));
        }
    }

    /// Another default breaks the attributes that tell it from the old one.
    fn default(&mut self, old_index: usize, new_index: usize) {
        let (old, new) = (&self.old.options[old_index], &self.new.options[new_index]);
        let defaults @ [before, after] = [&old.values[old.default], &new.values[new.default]];
        if before == after {
            return;
        }
        let in_new = || {
            let affected = affected(self.new, new_index, defaults)?;
            Some(affected.into_iter().filter_map(|attr| self.joint.reversed().attr(attr)).collect())
        };
        let mut attrs =
            affected(self.old, old_index, defaults).or_else(in_new).unwrap_or_else(|| readers(self.old, old_index));
        attrs.retain(|&attr| !self.old.attrs[attr].is_unstable);
        let name = &new.item.name;
        let mut change =
            Change::new("changed-default", after, format!("the option's default changes from {before} to {after}"));
        if !attrs.is_empty() {
            let outcome = |value| format!("a build that does not set it has `{name} = {value}`");
            let region = Region { values: vec![format!("{name} not set")], ..Region::default() };
            change = self.reaching(attrs, change).within(region).breaks_as(outcome(before), outcome(after));
        }
        self.add(name, new.item.span, change);
    }

    /// Names these old attributes in a change, with a use of the first as its example.
    fn reaching(&self, attrs: Vec<usize>, change: Change) -> Change {
        let example = attrs.first().map(|&first| self.called(&self.usage(first))).unwrap_or_default();
        Change { attrs: attrs.iter().map(|&at| self.old.attrs[at].item.name.clone()).collect(), example, ..change }
    }
}

/// Whether an option is read by an attribute's effects, or by a constraint on it.
fn computes_with(model: &Model, attr: usize, option: usize) -> bool {
    let effects = model.attrs[attr].lower.iter().flat_map(|call| call.exprs());
    let constraints = model.constraints.iter().filter(|each| each.involved().contains(&attr)).map(|each| &each.holds);
    model.options_in(effects.chain(constraints)).contains(&option)
}

/// The attributes that depend on an option in any way.
fn readers(model: &Model, option: usize) -> Vec<usize> {
    let reads = |&attr: &usize| {
        model.options_in(&model.attrs[attr].option_exprs()).contains(&option) || computes_with(model, attr, option)
    };
    (0..model.attrs.len()).filter(reads).collect()
}

/// The attributes that may behave otherwise under one of two values of an option than under the other, if it has both.
fn affected(model: &Model, option: usize, values: [&Scalar; 2]) -> Option<Vec<usize>> {
    let [first, second] = values.map(|value| model.options[option].values.iter().position(|known| known == value));
    let picks = [first?, second?];
    let differs = |&index: &usize| {
        let attr = &model.attrs[index];
        let rules: Vec<&Expr> = attr.spellings.iter().flat_map(|each| &each.rules).map(|rule| &rule.1.expr).collect();
        let behaviour = |setting: &Setting| {
            let ranges: Vec<_> = attr.args.iter().map(|arg| model.range(arg, setting)).collect();
            let rules: Vec<_> = rules.iter().map(|rule| model.holds(rule, setting)).collect();
            (model.is_ignored(attr, setting), model.propagation(attr, setting), ranges, rules)
        };
        let mut others = model.options_in(&attr.option_exprs());
        others.remove(&option);
        let differs_under = |mut setting: Setting| {
            let [first, second] = picks.map(|pick| {
                setting[option] = pick;
                behaviour(&setting)
            });
            first != second
        };
        computes_with(model, index, option) || model.settings(&others).map_or(true, |mut all| all.any(differs_under))
    };
    Some(readers(model, option).into_iter().filter(differs).collect())
}
