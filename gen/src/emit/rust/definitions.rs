//! Rust for what the spec says about each attribute: constants that the fixed checks read.

use std::collections::HashMap;

use super::Emitter;
use super::names::{Scope, variants};
use super::text::{documented, record, slice};
use crate::emit::wording;
use crate::model::{Arg, ArgType, Attr, Expr, Format, Response, Scalar, Spelling};
use crate::source::Span;

/// The most subjects that stand in a definition itself.
const SHORT_LIST: usize = 4;

/// `base`, with these fields changed.
fn with(ty: &str, mut fields: Vec<String>, base: String) -> String {
    if fields.is_empty() {
        return base;
    }
    fields.push(format!("..{base}"));
    record(ty, fields)
}

/// A field that holds a list, unless it is empty.
fn list(key: &str, items: impl Iterator<Item = String>) -> Option<String> {
    let mut items = items.peekable();
    items.peek().is_some().then(|| format!("{key}: {}", slice(items)))
}

fn severity(response: Response) -> String {
    if response == Response::Allow { "None".into() } else { format!("Some(Severity::{response:?})") }
}

fn pattern(format: &Format) -> String {
    let states = format
        .states
        .iter()
        .map(|state| format!("({}, {})", state.accepts, slice(state.steps.iter().map(|step| format!("{step:?}")))));
    record("&forms::Pattern", vec![format!("text: {:?}", format.pattern), format!("states: {}", slice(states))])
}

/// The `Form` of a parameter, unless it is plain.
fn form(arg: &Arg) -> Option<String> {
    Some(match (&arg.ty, &arg.format) {
        (_, Some(format)) => format!("Pattern({})", pattern(format)),
        (ArgType::Float { min, max }, _) => {
            let [min, max] = [min, max].map(|bound| bound.map(|bound| format!("{bound:?}")));
            format!("Float({min:?}, {max:?})")
        }
        (ArgType::Version | ArgType::Nested | ArgType::Expr, _) => format!("{:?}", arg.ty),
        _ => arg.is_deferred.then_some("Deferred")?.into(),
    })
}

impl Emitter<'_> {
    pub fn spellings(&self) -> Vec<String> {
        let syntaxes = &variants(self.model.syntaxes.iter().map(|syntax| &syntax.item.name));
        let spellings = self.model.attrs.iter().zip(&self.attrs).flat_map(|(attr, names)| {
            attr.spellings.iter().map(|Spelling { syntax, namespace, name, count, version, rules, .. }| {
                let rules = rules.iter().map(|(key, condition)| format!("{key}: {}", self.condition(&condition.expr)));
                let numbers = [
                    count.map(|count| format!("count: Some({count})")),
                    version.map(|version| format!("version: Some({version})")),
                ];
                let fields = numbers.into_iter().flatten().chain(rules).collect();
                let (kind, syntax) = (&names.variant, &syntaxes[*syntax]);
                with(
                    "Spelling",
                    fields,
                    format!("ops::spelling(AttrKind::{kind}, Syntax::{syntax}, {namespace:?}, {name:?})"),
                )
            })
        });
        let [owned, shared] = [&self.model.owned_namespaces, &self.model.shared_namespaces]
            .map(|namespaces| slice(namespaces.iter().map(|namespace| format!("{namespace:?}"))));
        let forms = slice(
            self.model
                .syntaxes
                .iter()
                .map(|each| format!("({:?}, {}, {})", each.form, severity(each.on_unknown), each.is_list)),
        );
        vec![
            "use super::*;\n".into(),
            format!("pub(super) static OWNED_NAMESPACES: &[&str] = {owned};\n"),
            format!("pub(super) static SHARED_NAMESPACES: &[&str] = {shared};\n"),
            documented(
                "For each [`Syntax`], its form, the response to an unknown name, and whether it holds a list.",
                format!("pub(super) static SYNTAXES: &[(&str, Option<Severity>, bool)] = {forms};\n"),
            ),
            format!("pub(super) static SPELLINGS: &[Spelling] = {};\n", slice(spellings)),
        ]
    }

    pub fn definitions(&self) -> Vec<String> {
        let mut scope = Scope::with("definitions");
        let constant = |attr: &Attr| scope.snake(&attr.item.name).to_string().to_uppercase();
        let constants: Vec<_> = self.model.attrs.iter().map(constant).collect();
        let all = slice(constants.iter().map(|constant| format!("&{constant}")));
        let mut items = vec![
            "use super::schema::Definition;\nuse super::*;\n".into(),
            format!("/// In the order of [`AttrKind`].\npub(super) static DEFINITIONS: &[&Definition] = {all};\n"),
        ];
        // A long list of subjects mostly comes from `within`, and many attributes have the same one.
        let mut shared = HashMap::new();
        for (attr, constant) in self.model.attrs.iter().zip(&constants) {
            let subjects = attr.subjects.as_ref().map(|subjects| match subjects.len() {
                ..=SHORT_LIST => self.subject_list(subjects),
                _ => shared
                    .entry(subjects)
                    .or_insert_with(|| {
                        let name = scope.snake(&format!("subjects_of_{}", attr.item.name)).to_string().to_uppercase();
                        items.push(format!("const {name}: &[Subject] = {};\n", self.subject_list(subjects)));
                        name
                    })
                    .clone(),
            });
            let fields = subjects.map(|subjects| format!("subjects: {subjects}")).into_iter().chain(self.fields(attr));
            let plain = format!("ops::attribute({:?})", self.origin(attr.item.span));
            items.push(format!("const {constant}: Definition = {};\n", with("Definition", fields.collect(), plain)));
        }
        items
    }

    fn subject_list(&self, subjects: &[usize]) -> String {
        slice(subjects.iter().map(|&subject| format!("Subject::{}", self.subjects[subject])))
    }

    fn rule(&self, text: &str, span: Span) -> String {
        format!("ops::rule({text:?}, {:?})", self.origin(span))
    }

    fn fields(&self, attr: &Attr) -> Vec<String> {
        let kind = |attr: usize| format!("AttrKind::{}", self.attrs[attr].variant);
        let propagation = attr.propagation.iter().map(|rule| {
            let (value, reason) = (rule.value, self.rule(&wording::propagation(self.model, rule), rule.span));
            format!("({}, Propagation::{value:?}, {reason})", self.condition(&Expr::Mode(rule.mode)))
        });
        let requires = attr.requires.iter().map(|&(required, span)| {
            format!("({}, {})", kind(required), self.rule(&wording::requirement(self.model, required), span))
        });
        let ignored = attr.ignored.as_ref().map(|ignored| {
            format!(
                "ignored: Some(({}, {}))",
                self.condition(&ignored.when.expr),
                self.rule(&ignored.reason, ignored.when.span)
            )
        });
        let response = |key: &str, response| attr.field(key).map(|_| format!("{key}: {}", severity(response)));
        let if_error = |key: &str, response| (response == Response::Error).then(|| format!("{key}: Severity::Error"));
        let fields = [
            match attr.on_misplaced {
                Response::Warning => Some("ignored_on: Subject::ALL".into()),
                _ => (!attr.ignored_on.is_empty())
                    .then(|| format!("ignored_on: {}", self.subject_list(&attr.ignored_on))),
            },
            list(
                "params",
                attr.args.iter().enumerate().map(|(at, arg)| self.param(arg, attr.repeat_key.contains(&at))),
            ),
            list("propagation", propagation),
            ignored,
            attr.ignored.as_ref().and_then(|ignored| if_error("on_ignored", ignored.severity)),
            if_error("on_missing", attr.on_missing),
            (attr.on_malformed == Response::Warning).then(|| "on_malformed: Severity::Warning".into()),
            attr.parentheses.map(|wanted| format!("parentheses: Some({wanted})")),
            self.model.named_subjects(attr).map(|count| format!("named_subjects: {count}")),
            (!attr.is_inherited).then(|| "is_inherited: false".into()),
            response("on_repeat", attr.on_repeat),
            response("on_mismatch", attr.on_mismatch),
            response("on_conflict", attr.on_conflict),
            list("excludes", attr.excludes.iter().map(|excluded| kind(excluded.0))),
            list("requires", requires),
            attr.role.map(|role| {
                format!("role: Some(Role::{})", variants(self.model.roles.iter().map(|role| &role.name))[role])
            }),
        ];
        fields.into_iter().flatten().collect()
    }

    fn param(&self, arg: &Arg, is_key: bool) -> String {
        let (bounds, mut fields) = (self.model.bounds(arg), Vec::new());
        let ty = match &arg.ty {
            ArgType::Int | ArgType::Bool => "Int".into(),
            ArgType::Word { words, on_unknown } => {
                fields.extend((*on_unknown != Response::Error).then(|| "on_unknown: Severity::Warning".into()));
                format!("Word({})", slice(words.iter().map(|word| format!("{word:?}"))))
            }
            ArgType::String | ArgType::Identifier | ArgType::Version => "Word(&[])".into(),
            ArgType::Type => "Type".into(),
            ArgType::Enum { source_type, table, .. } => {
                let rows = self.model.tables[*table].rows.len();
                format!("Enum {{ source_type: {source_type:?}, count: {rows} }}")
            }
            ArgType::Label | ArgType::Expr | ArgType::Float { .. } | ArgType::Nested => "Label".into(),
        };
        for (key, is_max) in [("min", false), ("max", true)] {
            let side = bounds.iter().filter(|bound| bound.0 == is_max);
            fields.extend(list(key, side.map(|(_, value, when)| format!("({value}, {})", self.condition(when)))));
        }
        let default = arg.default.as_ref().map(|default| match (default, &arg.ty) {
            (Scalar::Int(value), _) => format!("Int({value})"),
            (text, ArgType::Type) => format!("Type({:?}.to_owned())", text.to_string()),
            (text, _) => format!("Word({:?}.to_owned())", text.to_string()),
        });
        fields.extend(default.map(|value| format!("default: Some(|| Value::{value})")));
        let others = [
            form(arg).map(|form| format!("form: forms::Form::{form}")),
            arg.parent.map(|parent| format!("parent: Some({parent})")),
            arg.quoted.map(|quoted| format!("quoted: Some({quoted})")),
            (!arg.ways.position).then(|| "by_position: false".into()),
            arg.ways.name.then(|| "by_name: true".into()),
            arg.ways.assignment.then(|| "by_assignment: true".into()),
            is_key.then(|| "is_key: true".into()),
            arg.join.map(|join| format!("join: Some(forms::Join::{join:?})")),
        ];
        fields.extend(others.into_iter().flatten());
        with("Param", fields, format!("ops::param({:?}, ArgType::{ty}, Arity::{:?})", arg.path, arg.arity))
    }
}
