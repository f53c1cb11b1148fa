// A spec uses only some of these.
#![allow(dead_code)]

use super::schema::Definition;
use super::{ArgType, Arity, Attr, AttrKind, Options, Param, Rule, Severity, Spelling, Subject, Syntax, Value};

pub fn always(_: &Options) -> bool {
    true
}

fn never(_: &Options) -> bool {
    false
}

/// What an attribute has where its spec says nothing.
pub const fn attribute(origin: &'static str) -> Definition {
    Definition {
        origin,
        subjects: Subject::ALL,
        ignored_on: &[],
        params: &[],
        propagation: &[],
        ignored: None,
        on_repeat: None,
        on_mismatch: Some(Severity::Warning),
        on_conflict: Some(Severity::Warning),
        excludes: &[],
        requires: &[],
        role: None,
    }
}

pub const fn rule(text: &'static str, origin: &'static str) -> Rule {
    Rule { text, origin }
}

pub const fn param(name: &'static str, ty: ArgType, arity: Arity) -> Param {
    Param { name, ty, arity, min: &[], max: &[], default: None, on_unknown: Severity::Error }
}

pub const fn spelling(kind: AttrKind, syntax: Syntax, namespace: &'static str, name: &'static str) -> Spelling {
    Spelling {
        kind,
        syntax,
        namespace,
        name,
        count: None,
        deprecated: never,
        extension: never,
        compatibility: never,
        first_declaration: never,
        callee_warning: never,
        callee_must_match: never,
    }
}

// Taking checked values apart, and putting them together again.

pub fn int(value: &Value) -> Option<i128> {
    if let Value::Int(int) = value { Some(*int) } else { None }
}

pub fn text(value: &Value) -> Option<String> {
    if let Value::Word(text) | Value::Type(text) = value { Some(text.clone()) } else { None }
}

pub fn any(value: &Value) -> Option<Value> {
    Some(value.clone())
}

pub fn ints<'a>(values: impl IntoIterator<Item = &'a i128>) -> Vec<Value> {
    values.into_iter().copied().map(Value::Int).collect()
}

pub fn words<'a>(values: impl IntoIterator<Item = &'a String>) -> Vec<Value> {
    values.into_iter().cloned().map(Value::Word).collect()
}

pub fn types<'a>(values: impl IntoIterator<Item = &'a String>) -> Vec<Value> {
    values.into_iter().cloned().map(Value::Type).collect()
}

pub fn values<'a>(values: impl IntoIterator<Item = &'a Value>) -> Vec<Value> {
    values.into_iter().cloned().collect()
}

// The expression language. Arithmetic saturates, and nothing panics.

pub fn args(attr: &Attr) -> Vec<i128> {
    attr.args().iter().filter_map(int).collect()
}

pub fn has(attrs: &[Attr], kind: AttrKind) -> bool {
    attrs.iter().any(|attr| attr.kind() == kind)
}

pub fn add(a: i128, b: i128) -> i128 {
    a.saturating_add(b)
}

pub fn sub(a: i128, b: i128) -> i128 {
    a.saturating_sub(b)
}

pub fn mul(a: i128, b: i128) -> i128 {
    a.saturating_mul(b)
}

pub fn div(a: i128, b: i128) -> i128 {
    if b == 0 { 0 } else { a.saturating_div(b) }
}

pub fn rem(a: i128, b: i128) -> i128 {
    if b == 0 { a } else { a.wrapping_rem(b) }
}

pub fn len(list: &[i128]) -> i128 {
    list.len() as i128
}

pub fn first(list: &[i128]) -> i128 {
    list.first().copied().unwrap_or(0)
}

pub fn last(list: &[i128]) -> i128 {
    list.last().copied().unwrap_or(0)
}

pub fn min(list: &[i128]) -> i128 {
    list.iter().copied().min().unwrap_or(0)
}

pub fn max(list: &[i128]) -> i128 {
    list.iter().copied().max().unwrap_or(0)
}

pub fn product(list: &[i128]) -> i128 {
    list.iter().copied().fold(1, mul)
}

pub fn reverse(list: &[i128]) -> Vec<i128> {
    list.iter().rev().copied().collect()
}

pub fn pad(list: &[i128], length: usize, filler: i128) -> Vec<i128> {
    let mut padded = list.to_vec();
    padded.resize(length.max(list.len()), filler);
    padded
}

pub fn fits(list: &[i128], limits: &[i128]) -> bool {
    list.iter().zip(limits).all(|(value, limit)| value <= limit)
}

pub fn contains(list: &[i128], value: i128) -> bool {
    list.contains(&value)
}

pub fn is_power_of_two(value: i128) -> bool {
    value > 0 && value.count_ones() == 1
}
