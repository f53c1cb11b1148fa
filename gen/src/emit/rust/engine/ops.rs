//! Defaults and functions for the code that comes from the spec.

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

// What an expression sees of attributes.

pub fn args(attr: &Attr) -> Vec<i128> {
    attr.args().iter().filter_map(int).collect()
}

pub fn has(attrs: &[Attr], kind: AttrKind) -> bool {
    attrs.iter().any(|attr| attr.kind() == kind)
}
