//! Defaults and functions for the code that comes from the spec.

// A spec uses only some of these.
#![allow(dead_code)]

use super::arguments::{Deferred, Float, Version};
use super::forms::Form;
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
        named_subjects: usize::MAX,
        ignored_on: &[],
        params: &[],
        propagation: &[],
        ignored: None,
        on_ignored: Severity::Warning,
        on_missing: Severity::Warning,
        on_malformed: Severity::Error,
        parentheses: None,
        is_inherited: true,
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
    Param {
        name,
        ty,
        arity,
        min: &[],
        max: &[],
        default: None,
        on_unknown: Severity::Error,
        form: Form::Plain,
        parent: None,
        quoted: None,
        by_position: true,
        by_name: false,
        by_assignment: false,
        is_key: false,
        join: None,
    }
}

pub const fn spelling(kind: AttrKind, syntax: Syntax, namespace: &'static str, name: &'static str) -> Spelling {
    Spelling {
        kind,
        syntax,
        namespace,
        name,
        version: None,
        count: None,
        deprecated: never,
        unavailable: never,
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

pub fn float_field(value: &Value) -> Option<Float> {
    text(value).map(Float)
}

pub fn version_field(value: &Value) -> Option<Version> {
    text(value).map(Version)
}

pub fn deferred_field(value: &Value) -> Option<Deferred> {
    int(value).map(Deferred::Known).or_else(|| text(value).map(Deferred::Later))
}

pub fn any(value: &Value) -> Option<Value> {
    Some(value.clone())
}

pub fn ints<'a>(values: impl IntoIterator<Item = &'a i128>) -> Vec<Value> {
    values.into_iter().copied().map(Value::Int).collect()
}

pub fn words(values: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<Value> {
    strings(values).into_iter().map(Value::Word).collect()
}

pub fn deferred<'a>(values: impl IntoIterator<Item = &'a Deferred>) -> Vec<Value> {
    let value = |value: &Deferred| match value {
        Deferred::Known(int) => Value::Int(*int),
        Deferred::Later(text) => Value::Word(text.clone()),
    };
    values.into_iter().map(value).collect()
}

pub fn flag(is_written: bool) -> Vec<Value> {
    is_written.then_some(Value::Int(1)).into_iter().collect()
}

pub fn types<'a>(values: impl IntoIterator<Item = &'a String>) -> Vec<Value> {
    values.into_iter().cloned().map(Value::Type).collect()
}

pub fn values<'a>(values: impl IntoIterator<Item = &'a Value>) -> Vec<Value> {
    values.into_iter().cloned().collect()
}

// What an expression sees of attributes.

pub fn args(attr: &Attr) -> Vec<i128> {
    let slots = attr.kind().params().iter().zip(attr.slots());
    let positional = slots.filter(|(param, _)| param.by_position && param.parent.is_none());
    positional.flat_map(|(_, values)| values).filter_map(|value| int(&value)).collect()
}

pub fn strings(texts: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
    texts.into_iter().map(|text| text.as_ref().to_owned()).collect()
}

pub fn each<T>(list: &[T]) -> std::slice::Iter<'_, T> {
    list.iter()
}

pub fn as_str(text: &impl AsRef<str>) -> &str {
    text.as_ref()
}

pub fn text_or<'a>(text: &'a Option<impl AsRef<str>>, default: &'a str) -> &'a str {
    text.as_ref().map_or(default, as_str)
}

pub fn is_known<'a>(values: impl IntoIterator<Item = &'a Deferred>) -> bool {
    values.into_iter().all(|value| matches!(value, Deferred::Known(_)))
}

pub fn known_ints<'a>(values: impl IntoIterator<Item = &'a Deferred>) -> Vec<i128> {
    deferred(values).iter().filter_map(int).collect()
}

pub fn known_or<'a>(value: impl IntoIterator<Item = &'a Deferred>, default: i128) -> i128 {
    known_ints(value).pop().unwrap_or(default)
}

pub fn has(attrs: &[Attr], kind: AttrKind) -> bool {
    attrs.iter().any(|attr| attr.kind() == kind)
}
