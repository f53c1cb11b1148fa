//! The types that describe attributes, and the queries on them.

use std::collections::HashMap;
use std::fmt;
use std::sync::OnceLock;

use super::definitions::DEFINITIONS;
use super::forms::{Form, Join};
use super::spellings::{OWNED_NAMESPACES, SPELLINGS};
use super::{AttrKind, Options, Role, Rule, Severity, Subject, Syntax};

pub(super) type Condition = fn(&Options) -> bool;

/// The value of one argument.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    /// An integer, a truth value or an enumerator.
    Int(i128),
    /// An identifier, or the text of a string.
    Word(String),
    /// A type, spelled so that equal types are equal strings.
    Type(String),
}

impl fmt::Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Value::Int(int) => write!(out, "{int}"),
            Value::Word(text) | Value::Type(text) => out.write_str(text),
        }
    }
}

/// What an argument is, and so which [`Value`] to give for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ArgType {
    /// An integer constant: [`Value::Int`].
    Int,
    /// An identifier or string: [`Value::Word`]. It is one of these, unless there are none.
    Word(&'static [&'static str]),
    /// A type: [`Value::Type`].
    Type,
    /// A constant of an enumeration: [`Value::Int`].
    Enum {
        /// The enumeration, as the source language spells it.
        source_type: &'static str,
        /// The number of enumerators. Their values count from 0.
        count: usize,
    },
    /// A word or an integer that means nothing to the checks.
    Label,
}

/// How many values an argument stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arity {
    /// One.
    Required,
    /// One or none.
    Optional,
    /// Any number, or none.
    Variadic,
}

/// One argument of an attribute's signature.
#[derive(Debug)]
pub struct Param {
    /// Its name in the spec, after those of the nested arguments that hold it: `align.bytes`.
    pub name: &'static str,
    /// Its type. A float or a version is given as a word, and so is an integer whose value comes later.
    pub ty: ArgType,
    /// How many values it stands for.
    pub arity: Arity,
    /// The least and greatest values, each with the condition under which it applies.
    pub(super) min: &'static [(i128, Condition)],
    pub(super) max: &'static [(i128, Condition)],
    pub(super) default: Option<fn() -> Value>,
    /// The severity of a word that is not listed.
    pub(super) on_unknown: Severity,
    pub(super) form: Form,
    /// The position of the nested parameter that holds it.
    pub(super) parent: Option<usize>,
    /// Whether it must be in quotes, or must not.
    pub(super) quoted: Option<bool>,
    pub(super) by_position: bool,
    pub(super) by_name: bool,
    pub(super) by_assignment: bool,
    /// Whether it is part of the attribute's `repeat_key`.
    pub(super) is_key: bool,
    pub(super) join: Option<Join>,
}

impl Param {
    /// The name that a program writes for it.
    pub(super) fn key(&self) -> &'static str {
        self.name.rsplit_once('.').map_or(self.name, |(_, key)| key)
    }

    pub(super) fn is_nested(&self) -> bool {
        matches!(self.form, Form::Nested)
    }
}

/// Which functions an attribute is collected from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Propagation {
    /// None: it is only checked.
    Never,
    /// The root's own functions.
    Direct,
    /// Every function that the root reaches.
    Always,
}

/// One way to write an attribute.
#[derive(Debug)]
pub struct Spelling {
    /// The attribute.
    pub kind: AttrKind,
    /// The syntax that it is written in.
    pub syntax: Syntax,
    /// Empty if it has none.
    pub namespace: &'static str,
    /// The name after the namespace.
    pub name: &'static str,
    /// What a feature test for it gives, if the spec says.
    pub version: Option<u32>,
    pub(super) count: Option<usize>,
    pub(super) deprecated: Condition,
    pub(super) unavailable: Condition,
    pub(super) extension: Condition,
    pub(super) compatibility: Condition,
    pub(super) first_declaration: Condition,
    pub(super) callee_warning: Condition,
    pub(super) callee_must_match: Condition,
}

impl Spelling {
    /// Every spelling, in the spec's order.
    pub fn all() -> &'static [Spelling] {
        SPELLINGS
    }

    /// Looks a spelling up. Where attributes share one, it gives that which is available under `options`.
    pub fn find(options: &Options, syntax: Syntax, namespace: &str, name: &str) -> Option<&'static Spelling> {
        static BY_NAME: OnceLock<HashMap<&str, Vec<&Spelling>>> = OnceLock::new();
        let by_name = BY_NAME.get_or_init(|| {
            let mut by_name = HashMap::<_, Vec<_>>::new();
            SPELLINGS.iter().for_each(|spelling| by_name.entry(spelling.name).or_default().push(spelling));
            by_name
        });
        let matches = by_name.get(name)?.iter().filter(|each| each.syntax == syntax && each.namespace == namespace);
        matches
            .min_by_key(|each| each.kind.ignored(options).map(|_| each.kind.definition().on_ignored == Severity::Error))
            .copied()
    }

    /// Whether every attribute in a namespace is the spec's, so that any other name there is a mistake.
    pub fn owns_namespace(namespace: &str) -> bool {
        OWNED_NAMESPACES.contains(&namespace)
    }

    /// Whether a redeclaration may have it only if the first declaration does.
    pub fn must_be_first(&self, options: &Options) -> bool {
        (self.first_declaration)(options)
    }
}

/// Shows `namespace::name`.
impl fmt::Display for Spelling {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let separator = if self.namespace.is_empty() { "" } else { "::" };
        write!(out, "{}{separator}{}", self.namespace, self.name)
    }
}

/// What the spec says about one attribute. A response of `None` allows.
pub(super) struct Definition {
    pub origin: &'static str,
    pub subjects: &'static [Subject],
    /// How many of `subjects` a message names. The others are within those.
    pub named_subjects: usize,
    pub ignored_on: &'static [Subject],
    pub params: &'static [Param],
    pub propagation: &'static [(Condition, Propagation, Rule)],
    pub ignored: Option<(Condition, Rule)>,
    pub on_ignored: Severity,
    pub on_missing: Severity,
    pub on_malformed: Severity,
    /// Whether a use with no arguments must have `()`, or must not.
    pub parentheses: Option<bool>,
    pub is_inherited: bool,
    pub on_repeat: Option<Severity>,
    pub on_mismatch: Option<Severity>,
    pub on_conflict: Option<Severity>,
    pub excludes: &'static [AttrKind],
    pub requires: &'static [(AttrKind, Rule)],
    pub role: Option<Role>,
}

impl AttrKind {
    pub(super) fn definition(self) -> &'static Definition {
        DEFINITIONS[self as usize]
    }

    /// Its signature. The parameters of a nested one follow it.
    pub fn params(self) -> &'static [Param] {
        self.definition().params
    }

    /// The parameter that takes the argument at `index`, of those that are given by position.
    pub fn param(self, index: usize) -> Option<&'static Param> {
        self.position_in(None, index).map(|at| &self.params()[at])
    }

    /// The same within a nested parameter, as a position in the signature.
    pub(super) fn position_in(self, parent: Option<usize>, index: usize) -> Option<usize> {
        let params = self.params();
        let mut positional = (0..params.len()).filter(|&at| params[at].parent == parent && params[at].by_position);
        let rest = positional.clone().next_back().filter(|&last| params[last].arity == Arity::Variadic);
        positional.nth(index).or(rest)
    }

    /// Whether its arguments are given by position, and in no other way.
    pub(super) fn is_positional(self) -> bool {
        self.params().iter().all(|param| param.by_position && !param.by_name && !param.by_assignment)
    }

    /// What it can be written on.
    pub fn subjects(self) -> &'static [Subject] {
        self.definition().subjects
    }

    /// The special treatment that the spec asks for.
    pub fn role(self) -> Option<Role> {
        self.definition().role
    }

    /// Which functions it is collected from.
    pub fn propagation(self, options: &Options) -> Propagation {
        self.propagation_rule(options).0
    }

    pub(super) fn propagation_rule(self, options: &Options) -> (Propagation, Rule) {
        let Definition { propagation, origin, .. } = self.definition();
        match (self.ignored(options), propagation.iter().find(|(applies, ..)| applies(options))) {
            (Some(rule), _) => (Propagation::Never, rule),
            (None, Some(&(_, propagation, rule))) => (propagation, rule),
            (None, None) => (Propagation::Never, Rule { text: "no mode gives it a propagation", origin }),
        }
    }

    /// The rule under which it is ignored, if it is.
    pub fn ignored(self, options: &Options) -> Option<Rule> {
        self.definition().ignored.filter(|(applies, _)| applies(options)).map(|(_, rule)| rule)
    }
}
