//! Compares the meanings of two specs. The policy: once released, an attribute may only become more permissive.

mod args;
mod attrs;
mod constraints;
mod data;
mod effects;
mod exposure;
mod joint;
mod matching;
mod options;
mod relations;
mod report;
mod responses;
mod spellings;
mod values;
mod world;

use std::collections::HashMap;

use crate::model::{Attr, FieldOrigin, Item, Model};
use crate::source::{Position, Span};
use crate::spec::Spec;
use joint::{Joint, Region};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    Breaking,
    Waived,
    Compatible,
}

/// One change in meaning.
#[derive(Debug)]
struct Change {
    class: Class,
    /// The stable name of this kind of change.
    rule: &'static str,
    /// What tells it from others of its kind on one owner, so that a waiver covers no later change.
    detail: String,
    message: String,
    /// The attribute, base or other item that was edited.
    owner: String,
    /// Whether the owner is a base.
    through_base: bool,
    attrs: Vec<String>,
    region: Region,
    place: Position,
    example: String,
    before: String,
    after: String,
    reason: String,
}

impl Change {
    /// A change that is compatible, unless [`breaks`](Self::breaks) or [`rejects`](Self::rejects) follows.
    fn new(rule: &'static str, detail: impl ToString, message: impl Into<String>) -> Change {
        Change {
            class: Class::Compatible,
            rule,
            detail: detail.to_string(),
            message: message.into(),
            owner: String::new(),
            through_base: false,
            attrs: Vec::new(),
            region: Region::default(),
            place: Position::default(),
            example: String::new(),
            before: String::new(),
            after: String::new(),
            reason: String::new(),
        }
    }

    /// Makes it a breaking change: `example` is user code, and the others say what becomes of it.
    fn breaks(self, example: impl Into<String>, before: impl Into<String>, after: impl Into<String>) -> Change {
        Change { example: example.into(), ..self }.breaks_as(before, after)
    }

    /// The same, for a change that has its example already.
    fn breaks_as(self, before: impl Into<String>, after: impl Into<String>) -> Change {
        Change { class: Class::Breaking, before: before.into(), after: after.into(), ..self }
    }

    fn rejects(self, example: String) -> Change {
        self.breaks(example, "accepted", "an error")
    }

    /// Makes it compatible, since it concerns an attribute that was released as unstable.
    fn exempt(&mut self) {
        if self.class == Class::Breaking {
            self.class = Class::Compatible;
            self.message += ", but it is unstable";
        }
    }

    fn within(self, region: Region) -> Change {
        Change { region, ..self }
    }

    /// What a waiver names.
    fn id(&self) -> String {
        let separator = if self.detail.is_empty() { "" } else { ":" };
        format!("{}:{}{separator}{}", self.rule, self.owner, self.detail)
    }
}

/// The changes from one spec to another.
pub struct Review {
    changes: Vec<Change>,
    unused_waivers: Vec<String>,
}

impl Review {
    pub fn new(old: &Spec, new: &Spec) -> Review {
        let joint = Joint { old: &old.model, new: &new.model };
        let mut differ = Differ { specs: (old, new), old: joint.old, new: joint.new, joint, changes: Vec::new() };
        differ.options();
        differ.attrs();
        differ.syntaxes();
        differ.constraints();
        differ.special_classes();
        differ.tables();
        let mut changes = group(differ.changes);
        let mut unused_waivers = Vec::new();
        for waiver in &new.model.waivers {
            let mut is_used = false;
            for change in
                changes.iter_mut().filter(|change| change.class == Class::Breaking && change.id() == waiver.change)
            {
                (change.class, change.reason, is_used) = (Class::Waived, waiver.reason.clone(), true);
            }
            unused_waivers.extend((!is_used).then(|| waiver.change.clone()));
        }
        changes.sort_by_key(|change| change.class);
        Review { changes, unused_waivers }
    }

    pub fn count(&self, class: Class) -> usize {
        self.changes.iter().filter(|change| change.class == class).count()
    }
}

/// Makes one change of those that an edit to a base causes in several attributes.
fn group(changes: Vec<Change>) -> Vec<Change> {
    let (mut groups, mut positions) = (Vec::<Change>::new(), HashMap::new());
    for change in changes {
        let key = (change.id(), change.through_base, change.message.clone(), change.region.values.clone());
        let at = *positions.entry(key).or_insert(groups.len());
        match groups.get_mut(at) {
            Some(group) if group.attrs.ends_with(&change.attrs) => {}
            Some(group) => group.attrs.extend(change.attrs),
            None => groups.push(change),
        }
    }
    groups
}

/// One attribute in both specs.
#[derive(Clone, Copy)]
struct Pair<'a> {
    old: &'a Attr,
    new: &'a Attr,
    old_index: usize,
    new_index: usize,
}

struct Differ<'a> {
    specs: (&'a Spec, &'a Spec),
    old: &'a Model,
    new: &'a Model,
    joint: Joint<'a>,
    changes: Vec<Change>,
}

impl<'a> Differ<'a> {
    /// Records a change to an item of the new spec.
    fn add(&mut self, owner: &str, span: Span, change: Change) {
        self.changes.push(Change { owner: owner.into(), place: self.specs.1.sources.position(span), ..change });
    }

    /// Records the loss of an item of the old spec.
    fn add_loss(&mut self, owner: &str, span: Span, change: Change) {
        self.changes.push(Change { owner: owner.into(), place: self.specs.0.sources.position(span), ..change });
    }

    /// Records a change to one of an attribute's fields, against the base that was edited if one was.
    fn add_to_field(&mut self, pair: Pair, key: &str, change: Change) {
        let base = self.edited_base(pair, key);
        let owner = base.unwrap_or(&pair.new.item);
        let is_in_owner = |field: &&FieldOrigin| field.base.is_none_or(|at| self.new.bases[at].item.span == owner.span);
        let span = pair.new.field(key).filter(is_in_owner).map_or(owner.span, |field| field.span);
        let change = Change { through_base: base.is_some(), attrs: vec![pair.new.item.name.clone()], ..change };
        self.add(&owner.name, span, change);
    }

    /// The base of the new spec that changed, gained or lost an attribute's field. An attribute that drops its own
    /// field, or moves to another base, has itself to blame.
    fn edited_base(&self, pair: Pair, key: &str) -> Option<&'a Item> {
        let giver = |model: &'a Model, attr: &Attr| Some(&model.bases[attr.field(key)?.base?].item);
        let has_own = |model: &'a Model, base: &Item| {
            let as_attr =
                model.bases.iter().find(|each| each.item.name == base.name).and_then(|each| each.attr.as_ref());
            as_attr.and_then(|attr| giver(model, attr)).is_some_and(|giver| giver.name == base.name)
        };
        let (before, after) = (giver(self.old, pair.old), giver(self.new, pair.new));
        if let Some(after) = after
            && (before.is_some_and(|before| before.name == after.name) || !has_own(self.old, after))
        {
            return Some(after);
        }
        let before = before.filter(|_| after.is_some() || pair.new.field(key).is_none())?;
        let mut extended = pair.new.bases.iter().map(|&base| &self.new.bases[base].item);
        extended.find(|base| base.name == before.name && !has_own(self.new, base))
    }
}

/// Matches two lists by a key: each old item with its new self if it has one, then the items that are only new.
fn matched<'a, T, K: std::hash::Hash + Eq>(
    old: &'a [T],
    new: &'a [T],
    key: impl Fn(&'a T) -> K,
) -> (Vec<(&'a T, Option<&'a T>)>, Vec<&'a T>) {
    let mut unmatched: HashMap<K, &T> = new.iter().map(|item| (key(item), item)).collect();
    let pairs = old.iter().map(|item| (item, unmatched.remove(&key(item)))).collect();
    (pairs, new.iter().filter(|item| unmatched.contains_key(&key(item))).collect())
}
