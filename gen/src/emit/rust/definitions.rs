//! Rust for what the spec says about each attribute: constants that the fixed checks read.

use super::Emitter;
use super::names::{Scope, variants};
use super::text::{record, slice};
use crate::model::{Arg, ArgType, Attr, Expr, Response, Scalar, Spelling};
use crate::source::Span;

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

impl Emitter<'_> {
    pub fn spellings(&self) -> Vec<String> {
        let syntaxes = &variants(self.model.syntaxes.iter().map(|syntax| &syntax.item.name));
        let spellings = self.model.attrs.iter().zip(&self.attrs).flat_map(|(attr, names)| {
            attr.spellings.iter().map(|Spelling { syntax, namespace, name, count, rules, .. }| {
                let rules = rules.iter().map(|(key, condition)| format!("{key}: {}", self.condition(&condition.expr)));
                let fields = count.iter().map(|count| format!("count: Some({count})")).chain(rules).collect();
                let (kind, syntax) = (&names.variant, &syntaxes[*syntax]);
                with(
                    "Spelling",
                    fields,
                    format!("ops::spelling(AttrKind::{kind}, Syntax::{syntax}, {namespace:?}, {name:?})"),
                )
            })
        });
        let owned = slice(self.model.owned_namespaces.iter().map(|namespace| format!("{namespace:?}")));
        vec![
            "use super::*;\n".into(),
            format!("pub(super) static OWNED_NAMESPACES: &[&str] = {owned};\n"),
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
        for (attr, constant) in self.model.attrs.iter().zip(&constants) {
            let plain = format!("ops::attribute({:?})", self.origin(attr.item.span));
            items.push(format!("const {constant}: Definition = {};\n", with("Definition", self.fields(attr), plain)));
        }
        items
    }

    fn rule(&self, text: &str, span: Span) -> String {
        format!("ops::rule({text:?}, {:?})", self.origin(span))
    }

    fn fields(&self, attr: &Attr) -> Vec<String> {
        let subject = |&subject: &usize| format!("Subject::{}", self.subjects[subject]);
        let kind = |attr: usize| format!("AttrKind::{}", self.attrs[attr].variant);
        let propagation = attr.propagation.iter().map(|rule| {
            let (value, mode) = (rule.value, &self.model.modes[rule.mode].item.name);
            let reason = self.rule(&format!("it is {value:?} in mode {mode}"), rule.span);
            format!("({}, Propagation::{value:?}, {reason})", self.condition(&Expr::Mode(rule.mode)))
        });
        let requires = attr.requires.iter().map(|&(required, span)| {
            format!(
                "({}, {})",
                kind(required),
                self.rule(&format!("it needs '{}'", self.model.attrs[required].item.name), span)
            )
        });
        let ignored = attr.ignored.as_ref().map(|ignored| {
            format!(
                "ignored: Some(({}, {}))",
                self.condition(&ignored.when.expr),
                self.rule(&ignored.reason, ignored.when.span)
            )
        });
        let response = |key: &str, response| {
            attr.field(key).map(|_| match response {
                Response::Allow => format!("{key}: None"),
                severity => format!("{key}: Some(Severity::{severity:?})"),
            })
        };
        let fields = [
            list("subjects", attr.subjects.iter().flatten().map(subject)),
            match attr.on_misplaced {
                Response::Warning => Some("ignored_on: Subject::ALL".into()),
                _ => list("ignored_on", attr.ignored_on.iter().map(subject)),
            },
            list("params", attr.args.iter().map(|arg| self.param(arg))),
            list("propagation", propagation),
            ignored,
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

    fn param(&self, arg: &Arg) -> String {
        let always = Expr::Bool(true);
        let bounds =
            arg.bounds.iter().map(|bound| (bound.is_max, bound.value, bound.mode.map_or(always.clone(), Expr::Mode)));
        let (mut bounds, mut fields): (Vec<_>, Vec<_>) = (bounds.collect(), Vec::new());
        let ty = match &arg.ty {
            ArgType::Int => "Int".into(),
            ArgType::Bool => {
                bounds = vec![(false, 0, always.clone()), (true, 1, always)];
                "Int".into()
            }
            ArgType::Word { words, on_unknown } => {
                fields.extend((*on_unknown != Response::Error).then(|| "on_unknown: Severity::Warning".into()));
                format!("Word({})", slice(words.iter().map(|word| format!("{word:?}"))))
            }
            ArgType::String | ArgType::Identifier => "Word(&[])".into(),
            ArgType::Type => "Type".into(),
            ArgType::Enum { source_type, table, closed } => {
                let rows = self.model.tables[*table].rows.len() as i128;
                bounds = vec![(false, 0, closed.expr.clone()), (true, rows - 1, closed.expr.clone())];
                format!("Enum {{ source_type: {source_type:?}, count: {rows} }}")
            }
            ArgType::Label | ArgType::Expr => "Label".into(),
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
        with("Param", fields, format!("ops::param({:?}, ArgType::{ty}, Arity::{:?})", arg.item.name, arg.arity))
    }
}
