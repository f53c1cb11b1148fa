//! Compares the values of attributes, joins them and shows them.

use std::cmp::Ordering;
use std::fmt;

use super::forms::{Form, Join};
use super::{Attr, Param, Value, ops};

impl Param {
    /// The order of two numbers or versions.
    fn order(&self, a: &Value, b: &Value) -> Option<Ordering> {
        match (self.form, a, b) {
            (_, Value::Int(a), Value::Int(b)) => Some(a.cmp(b)),
            (Form::Float(..), Value::Word(a), Value::Word(b)) => Some(ops::compare_floats(a, b).cmp(&0)),
            (Form::Version, Value::Word(a), Value::Word(b)) => Some(ops::compare_versions(a, b).cmp(&0)),
            _ => None,
        }
    }

    fn is_same(&self, a: &Value, b: &Value) -> bool {
        self.order(a, b).map_or(a == b, Ordering::is_eq)
    }

    fn joined(&self, old: &[Value], new: &[Value]) -> Vec<Value> {
        match (self.join, old, new) {
            (Some(Join::Union), ..) => {
                let mut all: Vec<Value> = Vec::new();
                for value in old.iter().chain(new) {
                    if !all.iter().any(|known| self.is_same(known, value)) {
                        all.push(value.clone());
                    }
                }
                all
            }
            (_, [], _) => new.to_vec(),
            (Some(Join::Sum), [Value::Int(a)], [Value::Int(b)]) => vec![Value::Int(ops::add(*a, *b))],
            (Some(Join::Max), [a], [b]) if self.order(a, b) == Some(Ordering::Less) => new.to_vec(),
            (Some(Join::Min), [a], [b]) if self.order(a, b) == Some(Ordering::Greater) => new.to_vec(),
            _ => old.to_vec(),
        }
    }
}

impl Attr {
    /// Its canonical name.
    pub fn name(&self) -> &'static str {
        self.kind().name()
    }

    /// The values that were written, in the order of its parameters, with no default filled in.
    pub fn args(&self) -> Vec<Value> {
        let slots = self.kind().params().iter().zip(self.slots());
        slots.filter(|(param, _)| !param.is_nested()).flat_map(|(_, values)| values).collect()
    }

    /// The values of each parameter, or else its default.
    fn filled(&self) -> Vec<Vec<Value>> {
        let mut slots = self.slots();
        for (param, slot) in self.kind().params().iter().zip(&mut slots).filter(|(_, slot)| slot.is_empty()) {
            slot.extend(param.default.map(|default| default()));
        }
        slots
    }

    /// Whether two attributes are of one kind, and equal in the parameters that `matters` picks.
    fn agrees(&self, other: &Attr, matters: fn(&Param) -> bool) -> bool {
        if self.kind() != other.kind() {
            return false;
        }
        let mut pairs = self.kind().params().iter().zip(self.filled().into_iter().zip(other.filled()));
        pairs.all(|(param, (a, b))| {
            !matters(param) || a.len() == b.len() && a.iter().zip(&b).all(|(a, b)| param.is_same(a, b))
        })
    }

    /// Whether two attributes mean the same, once defaults are filled in.
    pub fn same_as(&self, other: &Attr) -> bool {
        self.agrees(other, |_| true)
    }

    /// Whether one repeats the other: they are of one kind, and have the same `repeat_key`.
    pub(super) fn repeats(&self, other: &Attr) -> bool {
        self.agrees(other, |param| param.is_key)
    }

    /// The one attribute that two become, if they have parameters that join and are equal in the rest.
    pub(super) fn join(&self, other: &Attr) -> Option<Attr> {
        let params = self.kind().params();
        if params.iter().all(|param| param.join.is_none()) || !self.agrees(other, |param| param.join.is_none()) {
            return None;
        }
        let (mut slots, old, new) = (self.slots(), self.filled(), other.filled());
        for (at, param) in params.iter().enumerate().filter(|(_, param)| param.join.is_some()) {
            if param.parent.is_none_or(|parent| !old[parent].is_empty()) {
                slots[at] = param.joined(&old[at], &new[at]);
            }
        }
        Attr::from_slots(self.kind(), &slots)
    }
}

/// `(a, name = b, nested(c))` for the parameters directly in `parent`; empty if none was written.
fn shown(params: &[Param], slots: &[Vec<Value>], parent: Option<usize>) -> String {
    let mut parts = Vec::new();
    for (at, param) in params.iter().enumerate().filter(|(_, param)| param.parent == parent) {
        for value in &slots[at] {
            parts.push(match param {
                _ if param.is_nested() => format!("{}{}", param.key(), shown(params, slots, Some(at))),
                Param { by_name: true, .. } => format!("{} = {value}", param.key()),
                Param { by_position: true, .. } => value.to_string(),
                _ => return format!(" = {value}"),
            });
        }
    }
    if parts.is_empty() { String::new() } else { format!("({})", parts.join(", ")) }
}

/// Shows `name(args)`, or `name` if no argument was written.
impl fmt::Display for Attr {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}{}", self.name(), shown(self.kind().params(), &self.slots(), None))
    }
}
