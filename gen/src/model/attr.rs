//! Attributes, and the things that they refer to.

use std::collections::BTreeSet;

use super::{Condition, Expr, Item, Model, Scalar, Setting, Type};
use crate::source::Span;

#[derive(Debug)]
pub struct Subject {
    pub item: Item,
    /// The subjects that are within it, directly or not.
    pub narrower: Vec<usize>,
    /// Source code whose first `{}` stands for an attribute.
    pub sample: String,
    /// The same, in which a root calls the subject.
    pub called_sample: String,
}

#[derive(Debug)]
pub struct Syntax {
    pub item: Item,
    pub form: String,
}

#[derive(Debug)]
pub struct Base {
    pub item: Item,
    /// What an attribute with only this base would be, but for its effects. `None` only after an error.
    pub attr: Option<Attr>,
    /// Whether an attribute extends it, directly or not.
    pub used: bool,
}

#[derive(Debug)]
pub struct Attr {
    pub item: Item,
    /// Every base that it extends, directly or not.
    pub bases: Vec<usize>,
    /// Where each of its fields was written.
    pub fields: Vec<FieldOrigin>,
    pub spellings: Vec<Spelling>,
    /// `None` allows any.
    pub subjects: Option<Vec<usize>>,
    pub ignored_on: Vec<usize>,
    pub on_misplaced: Response,
    pub args: Vec<Arg>,
    pub propagation: Vec<PropagationRule>,
    /// False if a rule was left out of `propagation` for an error.
    pub propagation_is_whole: bool,
    pub ignored: Option<Ignored>,
    pub on_repeat: Response,
    pub on_mismatch: Response,
    pub on_conflict: Response,
    /// In both directions, whichever attribute declares it.
    pub excludes: Vec<(usize, Span)>,
    pub requires: Vec<(usize, Span)>,
    pub role: Option<usize>,
    pub lower: Vec<EffectCall>,
}

#[derive(Debug)]
pub struct FieldOrigin {
    pub key: String,
    pub base: Option<usize>,
    /// The key.
    pub span: Span,
    pub value: Span,
}

impl Attr {
    pub fn field(&self, key: &str) -> Option<&FieldOrigin> {
        self.fields.iter().find(|field| field.key == key)
    }

    /// Where a field was written, or else the attribute.
    pub fn span_of(&self, key: &str) -> Span {
        self.field(key).map_or(self.item.span, |field| field.span)
    }

    /// The fewest arguments that it takes, and the most if there is a most.
    pub fn counts(&self) -> (usize, Option<usize>) {
        let required = self.args.iter().filter(|arg| arg.arity == Arity::Required).count();
        (required, self.args.iter().all(|arg| arg.arity != Arity::Variadic).then_some(self.args.len()))
    }

    /// `Allow` for a subject that it applies to.
    pub fn response_to(&self, subject: usize) -> Response {
        match &self.subjects {
            Some(subjects) if !subjects.contains(&subject) && self.ignored_on.contains(&subject) => Response::Warning,
            Some(subjects) if !subjects.contains(&subject) => self.on_misplaced,
            _ => Response::Allow,
        }
    }

    /// [`Attr::counts`] for one of its spellings.
    pub fn counts_of(&self, spelling: &Spelling) -> (usize, Option<usize>) {
        spelling.count.map_or(self.counts(), |count| (count, Some(count)))
    }

    /// The argument that the value at `index` belongs to.
    pub fn arg(&self, index: usize) -> Option<&Arg> {
        self.args.get(index).or(self.args.last().filter(|last| last.arity == Arity::Variadic))
    }

    /// The modes and the condition that decide its propagation and whether it is ignored.
    pub fn behaviour_exprs(&self) -> Vec<Expr> {
        let modes = self.propagation.iter().map(|rule| Expr::Mode(rule.mode));
        modes.chain(self.ignored.iter().map(|ignored| ignored.when.expr.clone())).collect()
    }

    /// All that makes its checks and its propagation depend on options.
    pub fn option_exprs(&self) -> Vec<Expr> {
        let mut exprs = self.behaviour_exprs();
        exprs.extend(self.spellings.iter().flat_map(|spelling| &spelling.rules).map(|rule| rule.1.expr.clone()));
        exprs.extend(self.args.iter().flat_map(Arg::option_exprs));
        exprs
    }
}

impl Model {
    pub fn attr_named(&self, name: &str) -> Option<usize> {
        self.attrs.iter().position(|attr| attr.item.name == name)
    }

    /// The other attributes that one requires, directly or not, each with the place that first asks for it.
    pub fn requirements(&self, attr: usize) -> Vec<(usize, Span)> {
        let (mut found, mut done) = (vec![(attr, self.attrs[attr].item.span)], 0);
        while let Some(&(next, _)) = found.get(done) {
            for &(required, span) in &self.attrs[next].requires {
                if found.iter().all(|known| known.0 != required) {
                    found.push((required, span));
                }
            }
            done += 1;
        }
        found.split_off(1)
    }

    pub fn propagation(&self, attr: &Attr, setting: &Setting) -> Propagation {
        let rule = attr.propagation.iter().find(|rule| self.in_mode(rule.mode, setting));
        rule.map_or(Propagation::Never, |rule| rule.value)
    }

    pub fn is_ignored(&self, attr: &Attr, setting: &Setting) -> bool {
        attr.ignored.as_ref().is_some_and(|ignored| self.holds(&ignored.when.expr, setting))
    }

    /// What an attribute does in a mode: `Always`, or `Direct or ignored` if options beyond the mode matter.
    pub fn behaviour_in(&self, attr: &Attr, mode: usize) -> String {
        let options = self.options_in(attr.behaviour_exprs().iter().chain([&Expr::Mode(mode)]));
        let Ok(settings) = self.settings(&options) else { return "varies".into() };
        let behaviour = |setting| (!self.is_ignored(attr, &setting)).then(|| self.propagation(attr, &setting));
        let found: BTreeSet<_> = settings.filter(|setting| self.in_mode(mode, setting)).map(behaviour).collect();
        let show = |found: &Option<Propagation>| found.map_or("ignored".into(), |value| format!("{value:?}"));
        if found.is_empty() { "-".into() } else { found.iter().rev().map(show).collect::<Vec<_>>().join(" or ") }
    }

    /// The subjects that an attribute applies to.
    pub fn subjects_of(&self, attr: &Attr) -> Vec<usize> {
        attr.subjects.clone().unwrap_or_else(|| (0..self.subjects.len()).collect())
    }

    /// The least and greatest value of an argument that is a number, where it has them.
    pub fn range(&self, arg: &Arg, setting: &Setting) -> (Option<i128>, Option<i128>) {
        let in_force = |is_max: bool| {
            let applies = move |bound: &&Bound| {
                bound.is_max == is_max && bound.mode.is_none_or(|mode| self.in_mode(mode, setting))
            };
            arg.bounds.iter().filter(applies).map(|bound| bound.value)
        };
        match &arg.ty {
            ArgType::Bool => (Some(0), Some(1)),
            ArgType::Enum { table, closed, .. } if self.holds(&closed.expr, setting) => {
                (Some(0), Some(self.tables[*table].rows.len() as i128 - 1))
            }
            _ => (in_force(false).max(), in_force(true).min()),
        }
    }

    /// A spelling as a user writes it, with `args` after its name.
    pub fn written(&self, spelling: &Spelling, args: &str) -> String {
        self.syntaxes[spelling.syntax].form.replacen("{}", &(spelling.full_name() + args), 1)
    }
}

#[derive(Debug)]
pub struct Spelling {
    pub syntax: usize,
    /// Empty if it has none.
    pub namespace: String,
    pub name: String,
    pub count: Option<usize>,
    /// The conditions of [`crate::load::format::RULES`] that it has, by key.
    pub rules: Vec<(&'static str, Condition)>,
    pub span: Span,
}

impl Spelling {
    pub fn rule(&self, key: &str) -> Option<&Condition> {
        self.rules.iter().find(|rule| rule.0 == key).map(|rule| &rule.1)
    }

    pub fn full_name(&self) -> String {
        if self.namespace.is_empty() { self.name.clone() } else { format!("{}::{}", self.namespace, self.name) }
    }
}

#[derive(Debug)]
pub struct Arg {
    pub item: Item,
    pub ty: ArgType,
    pub arity: Arity,
    pub default: Option<Scalar>,
    /// All those whose mode holds apply.
    pub bounds: Vec<Bound>,
}

impl Arg {
    /// All that makes its range depend on options.
    pub fn option_exprs(&self) -> Vec<Expr> {
        let closed = if let ArgType::Enum { closed, .. } = &self.ty { Some(closed.expr.clone()) } else { None };
        self.bounds.iter().filter_map(|bound| bound.mode).map(Expr::Mode).chain(closed).collect()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arity {
    Required,
    Optional,
    Variadic,
}

#[derive(Debug)]
pub enum ArgType {
    Int,
    Bool,
    Word { words: Vec<String>, on_unknown: Response },
    String,
    Identifier,
    Type,
    Enum { source_type: String, table: usize, closed: Condition },
    Label,
    Expr,
}

impl ArgType {
    /// As a spec spells it.
    pub fn name(&self) -> &'static str {
        match self {
            ArgType::Int => "int",
            ArgType::Bool => "bool",
            ArgType::Word { .. } => "word",
            ArgType::String => "string",
            ArgType::Identifier => "identifier",
            ArgType::Type => "type",
            ArgType::Enum { .. } => "enum",
            ArgType::Label => "label",
            ArgType::Expr => "expr",
        }
    }

    /// What an expression sees of one value, if anything.
    pub fn value_type(&self) -> Option<Type> {
        match self {
            ArgType::Int | ArgType::Bool | ArgType::Enum { .. } => Some(Type::Int),
            ArgType::Word { .. } | ArgType::String | ArgType::Identifier | ArgType::Type => Some(Type::Text),
            ArgType::Label | ArgType::Expr => None,
        }
    }
}

#[derive(Debug)]
pub struct Bound {
    pub is_max: bool,
    pub value: i128,
    pub mode: Option<usize>,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Propagation {
    Never,
    Direct,
    Always,
}

#[derive(Debug)]
pub struct PropagationRule {
    pub mode: usize,
    pub value: Propagation,
    pub span: Span,
}

#[derive(Debug)]
pub struct Ignored {
    pub when: Condition,
    pub reason: String,
}

/// From the most permissive to the least.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Response {
    Allow,
    Warning,
    Error,
}

impl Response {
    pub const ALL: [Response; 3] = [Response::Allow, Response::Warning, Response::Error];

    pub fn name(self) -> &'static str {
        ["allow", "warning", "error"][self as usize]
    }
}

#[derive(Debug)]
pub struct Constraint {
    /// Its `doc` is the message.
    pub item: Item,
    /// The attributes that it names.
    pub attrs: Vec<usize>,
    pub holds: Expr,
    pub text: String,
    pub severity: Response,
    pub across_calls: bool,
}

/// A test that the compiler implements.
#[derive(Debug)]
pub struct Hook {
    pub item: Item,
    pub params: Vec<(String, Type)>,
}

#[derive(Debug)]
pub struct Target {
    pub item: Item,
    pub effects: Vec<Effect>,
}

#[derive(Debug)]
pub struct Effect {
    pub item: Item,
    pub params: Vec<(String, Type)>,
    pub records: bool,
}

#[derive(Debug)]
pub struct EffectCall {
    pub target: usize,
    pub effect: usize,
    pub args: Vec<Expr>,
    pub when: Option<Expr>,
    pub text: String,
    pub span: Span,
}

#[derive(Debug)]
pub struct Waiver {
    pub change: String,
    pub reason: String,
}
