//! Attributes, and the things that they refer to.

use std::collections::BTreeSet;

use super::{Arg, ArgType, Arity, Bound, Condition, EffectCall, Expr, Fact, Item, Model, Setting, Side, Type};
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
    /// Whether a form with a closing holds any number of attributes, and not just one.
    pub is_list: bool,
    pub on_unknown: Response,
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
    /// Nested ones too, each after the one that holds it.
    pub args: Vec<Arg>,
    /// The arguments that tell uses apart, so that they are no repeats.
    pub repeat_key: Vec<usize>,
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
    pub on_missing: Response,
    pub on_malformed: Response,
    /// Whether a use with no arguments must have `()`, or must not.
    pub parentheses: Option<bool>,
    pub is_inherited: bool,
    pub is_unstable: bool,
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

    /// The arguments directly in a nested one, or with `None` in the attribute, each with its index.
    pub fn args_in(&self, parent: Option<usize>) -> impl Iterator<Item = (usize, &Arg)> + Clone {
        self.args.iter().enumerate().filter(move |(_, arg)| arg.parent == parent)
    }

    /// The fewest arguments that it takes, and the most if there is a most. A nested one counts once.
    pub fn counts(&self) -> (usize, Option<usize>) {
        let arities = || self.args_in(None).map(|(_, arg)| arg.arity);
        let required = arities().filter(|arity| *arity == Arity::Required).count();
        (required, arities().all(|arity| arity != Arity::Variadic).then(|| arities().count()))
    }

    /// Whether its arguments are written by position, and in no other way.
    pub fn is_positional(&self) -> bool {
        self.args.iter().all(Arg::is_positional)
    }

    /// Whether every use gives the argument at `index` one value.
    pub fn always_has(&self, index: usize) -> bool {
        let arg = &self.args[index];
        arg.arity == Arity::Required && arg.parent.is_none_or(|parent| self.always_has(parent))
    }

    /// Whether some mode lets it reach a root.
    pub fn propagates(&self) -> bool {
        self.propagation.iter().any(|rule| rule.value != Propagation::Never)
    }

    /// Whether its values are joined where several reach one root.
    pub fn joins(&self) -> bool {
        self.args.iter().any(|arg| arg.join.is_some())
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

    /// The index of the argument that takes the value at a position in `parent`.
    pub fn arg_at(&self, parent: Option<usize>, position: usize) -> Option<usize> {
        let mut positional = self.args_in(parent).filter(|(_, arg)| arg.ways.position);
        let rest = positional.clone().last().filter(|(_, last)| last.arity == Arity::Variadic);
        positional.nth(position).or(rest).map(|(index, _)| index)
    }

    /// The modes and the condition that decide its propagation and whether it is ignored.
    pub fn behaviour_exprs(&self) -> Vec<Expr> {
        let modes = self.propagation.iter().map(|rule| Expr::Mode(rule.mode));
        modes.chain(self.ignored.iter().map(|ignored| ignored.when.expr.clone())).collect()
    }

    /// All that makes it depend on options whether it is available, and which values it takes.
    pub fn value_exprs(&self) -> Vec<Expr> {
        let ignored = self.ignored.iter().map(|ignored| ignored.when.expr.clone());
        ignored.chain(self.args.iter().flat_map(Arg::option_exprs)).collect()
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

    /// Whether some option values make a mode hold.
    pub fn can_hold(&self, mode: usize) -> bool {
        let options = self.options_in([&Expr::Mode(mode)]);
        self.settings(&options).map_or(true, |mut settings| settings.any(|setting| self.in_mode(mode, &setting)))
    }

    /// The subjects that an attribute applies to.
    pub fn subjects_of(&self, attr: &Attr) -> Vec<usize> {
        attr.subjects.clone().unwrap_or_else(|| (0..self.subjects.len()).collect())
    }

    /// How many of an attribute's subjects a message names, if it leaves out the last ones as within those.
    pub fn named_subjects(&self, attr: &Attr) -> Option<usize> {
        let subjects = attr.subjects.as_ref()?;
        let mut is_within = vec![false; self.subjects.len()];
        subjects
            .iter()
            .flat_map(|&subject| &self.subjects[subject].narrower)
            .for_each(|&inner| is_within[inner] = true);
        subjects
            .iter()
            .rposition(|&subject| !is_within[subject])
            .map(|last| last + 1)
            .filter(|count| *count < subjects.len())
    }

    /// The test that an entity is one of these subjects.
    pub fn is_on(&self, side: Side, subjects: &[usize]) -> Expr {
        let names = subjects.iter().map(|&at| Expr::Text(self.subjects[at].item.name.clone())).collect();
        Expr::call("contains_text", vec![Expr::List(Type::Texts, names), Expr::Read(side, Fact::Subject)])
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

    /// The bounds of an argument, also those that follow from its type: whether each is a maximum, its value, and the
    /// condition under which it applies.
    pub fn bounds(&self, arg: &Arg) -> Vec<(bool, i128, Expr)> {
        let from_zero = |max: i128, when: &Expr| vec![(false, 0, when.clone()), (true, max, when.clone())];
        let declared = |bound: &Bound| (bound.is_max, bound.value, bound.mode.map_or(Expr::Bool(true), Expr::Mode));
        match &arg.ty {
            ArgType::Bool => from_zero(1, &Expr::Bool(true)),
            ArgType::Enum { table, closed, .. } => from_zero(self.tables[*table].rows.len() as i128 - 1, &closed.expr),
            _ => arg.bounds.iter().map(declared).collect(),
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
    pub version: Option<u32>,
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
    pub severity: Response,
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
