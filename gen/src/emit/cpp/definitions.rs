//! C++ for what the spec says about each attribute: constants that the fixed checks read.

use super::Emitter;
use super::names::{enumerators, scope};
use super::text::{array, documented, int, namespace, string, with};
use crate::emit::escape::comment;
use crate::emit::names::Scope;
use crate::emit::wording;
use crate::model::{Arg, ArgType, Attr, Expr, Format, Response, Scalar};
use crate::source::Span;

pub fn severity(response: Response) -> String {
    if response == Response::Allow { "std::nullopt".into() } else { format!("Severity::{response:?}") }
}

/// The constants in the namespace of one attribute or constraint.
pub struct Constants {
    scope: Scope,
    pub items: Vec<String>,
}

impl Constants {
    /// `taken` are the names of what the caller adds to `items`.
    pub fn new(taken: &str) -> Constants {
        Constants { scope: scope(taken), items: Vec::new() }
    }

    /// Adds an array and gives its name, unless it is empty.
    pub fn list(&mut self, ty: &str, name: &str, items: impl IntoIterator<Item = String>) -> Option<String> {
        let mut items = items.into_iter().peekable();
        items.peek()?;
        let name = self.scope.snake(name);
        self.items.push(array(ty, &name, items));
        Some(name)
    }

    /// Adds a `Pattern`, and gives its address.
    fn pattern(&mut self, arg: &str, format: &Format) -> String {
        let states = || format.states.iter().enumerate();
        let steps = states().flat_map(|(from, state)| {
            state.steps.iter().map(move |(first, last, to)| format!("{{{from}, {first}, {last}, {to}}}"))
        });
        let ends = states().filter(|(_, state)| state.accepts).map(|(at, _)| at.to_string());
        let lists =
            [self.list("Step", &format!("{arg}_steps"), steps), self.list("std::size_t", &format!("{arg}_ends"), ends)];
        let [steps, ends] = lists.map(|list| list.unwrap_or("{}".into()));
        let name = self.scope.snake(&format!("{arg}_pattern"));
        self.items.push(format!("inline constexpr Pattern {name} = {{{}, {steps}, {ends}}};", string(&format.pattern)));
        format!("&{name}")
    }
}

impl Emitter<'_> {
    pub fn spellings(&mut self) -> Vec<String> {
        let (model, mut entries) = (self.model, Vec::new());
        let syntaxes = enumerators(model.syntaxes.iter().map(|syntax| &syntax.item.name));
        for (index, attr) in model.attrs.iter().enumerate() {
            for each in &attr.spellings {
                let (kind, syntax) = (&self.attrs[index].kind, &syntaxes[each.syntax]);
                let arguments =
                    format!("{kind}, Syntax::{syntax}, {}, {}", string(&each.namespace), string(&each.name));
                let numbers = [
                    ("exact_count", each.count.map(|count| format!("{count}u"))),
                    ("version", each.version.map(|version| format!("{version}u"))),
                ];
                let rules = each.rules.iter().map(|(key, condition)| (*key, Some(self.condition(&condition.expr))));
                entries.push((&each.name, with("Spelling", &arguments, numbers.into_iter().chain(rules))));
            }
        }
        let mut order: Vec<usize> = (0..entries.len()).collect();
        order.sort_by_key(|&at| entries[at].0);
        let order = order.chunks(12).map(|line| line.iter().map(usize::to_string).collect::<Vec<_>>().join(", "));
        let forms = model.syntaxes.iter().map(|syntax| {
            let (opening, closing) = syntax.form.split_once("{}").unwrap_or_default();
            format!(
                "{{{}, {}, {}}}",
                [opening, closing, closing.trim()].map(string).join(", "),
                severity(syntax.on_unknown),
                syntax.is_list
            )
        });
        let texts = |name, texts: &[String]| array("std::string_view", name, texts.iter().map(|text| string(text)));
        vec![
            texts("owned_namespaces", &model.owned_namespaces),
            texts("shared_namespaces", &model.shared_namespaces),
            documented("In the order of `Syntax`.", array("SyntaxForm", "syntaxes", forms)),
            array("Spelling", "spellings", entries.into_iter().map(|entry| entry.1)),
            documented("Positions in `spellings`, sorted by name.", array("std::size_t", "spellings_by_name", order)),
        ]
    }

    pub fn definitions(&mut self) -> Vec<String> {
        let (mut namespaces, mut items, mut all) = (scope(""), Vec::new(), Vec::new());
        for attr in &self.model.attrs {
            let (name, mut constants) =
                (format!("of_{}", namespaces.snake(&attr.item.name)), Constants::new("definition"));
            let (fields, origin) = (self.fields(attr, &mut constants), self.origin(attr.item.span));
            let definition = with("Definition", &string(&origin), fields);
            constants.items.push(format!("inline constexpr Definition definition = {definition};"));
            items.push(format!(
                "// `{}` ({})\n{}",
                attr.item.name,
                comment(&origin),
                namespace(&name, constants.items)
            ));
            all.push(format!("&{name}::definition"));
        }
        items.push(documented("In the order of `AttrKind`.", array("Definition const *", "definitions", all)));
        items
    }

    fn rule(&self, text: &str, span: Span) -> String {
        format!("{{{}, {}}}", string(text), string(&self.origin(span)))
    }

    fn fields(&mut self, attr: &Attr, constants: &mut Constants) -> Vec<(&'static str, Option<String>)> {
        let model = self.model;
        let param = |(at, arg)| self.param(arg, attr.repeat_key.contains(&at), constants);
        let params: Vec<_> = attr.args.iter().enumerate().map(param).collect();
        let mut propagation = Vec::new();
        for rule in &attr.propagation {
            let (when, reason) = (self.condition(&Expr::Mode(rule.mode)), wording::propagation(model, rule));
            propagation.push(format!("{{{when}, Propagation::{:?}, {}}}", rule.value, self.rule(&reason, rule.span)));
        }
        let ignored = attr.ignored.as_ref();
        let is_ignored = ignored.map(|ignored| self.condition(&ignored.when.expr));
        let requirements = attr.requires.iter().map(|&(required, span)| {
            format!("{{{}, {}}}", self.attrs[required].kind, self.rule(&wording::requirement(model, required), span))
        });
        let subject = |&subject: &usize| self.subjects[subject].clone();
        let ignored_on = match attr.on_misplaced {
            Response::Warning => Some("every_subject".into()),
            _ => constants.list("Subject", "ignored_on", attr.ignored_on.iter().map(subject)),
        };
        let excludes = attr.excludes.iter().map(|excluded| self.attrs[excluded.0].kind.clone());
        let response = |key, response| (key, attr.field(key).map(|_| severity(response)));
        let if_error = |response| (response == Response::Error).then(|| severity(response));
        let role = |role: usize| format!("Role::{}", enumerators(model.roles.iter().map(|role| &role.name))[role]);
        vec![
            ("subjects", constants.list("Subject", "subjects", attr.subjects.iter().flatten().map(subject))),
            ("ignored_on", ignored_on),
            ("params", constants.list("Param", "params", params)),
            ("propagation", constants.list("PropagationRule", "propagation", propagation)),
            ("is_ignored", is_ignored),
            ("why_ignored", ignored.map(|ignored| self.rule(&ignored.reason, ignored.when.span))),
            ("on_ignored", ignored.and_then(|ignored| if_error(ignored.severity))),
            ("on_missing", if_error(attr.on_missing)),
            ("on_malformed", (attr.on_malformed == Response::Warning).then(|| severity(Response::Warning))),
            ("parentheses", attr.parentheses.map(|wanted| wanted.to_string())),
            ("named_subjects", model.named_subjects(attr).map(|count| format!("{count}u"))),
            ("is_inherited", (!attr.is_inherited).then(|| "false".into())),
            response("on_repeat", attr.on_repeat),
            response("on_mismatch", attr.on_mismatch),
            response("on_conflict", attr.on_conflict),
            ("excludes", constants.list("AttrKind", "excludes", excludes)),
            ("requirements", constants.list("Requirement", "requirements", requirements)),
            ("role", attr.role.map(role)),
        ]
    }

    fn param(&mut self, arg: &Arg, is_key: bool, constants: &mut Constants) -> String {
        let (bounds, mut fields) = (self.model.bounds(arg), Vec::new());
        let ty = match &arg.ty {
            ArgType::Int | ArgType::Bool => "Int",
            ArgType::Word { words, on_unknown } => {
                let words = words.iter().map(|word| string(word));
                fields.push(("words", constants.list("std::string_view", &format!("{}_words", arg.path), words)));
                fields.push(("on_unknown", (*on_unknown != Response::Error).then(|| severity(Response::Warning))));
                "Word"
            }
            ArgType::String | ArgType::Identifier | ArgType::Version => "Word",
            ArgType::Type => "Type",
            ArgType::Enum { source_type, table, .. } => {
                fields.push(("source_type", Some(string(source_type))));
                fields.push(("count", Some(self.model.tables[*table].rows.len().to_string())));
                "Enum"
            }
            ArgType::Float { min, max } => {
                let bounds = [("min_float", min), ("max_float", max)];
                fields.extend(bounds.map(|(key, bound)| (key, bound.map(|bound| format!("\"{bound:?}\"")))));
                "Label"
            }
            ArgType::Label | ArgType::Expr | ArgType::Nested => "Label",
        };
        for (key, is_max) in [("min", false), ("max", true)] {
            let side = bounds.iter().filter(|bound| bound.0 == is_max);
            let side = side.map(|(_, value, when)| format!("{{{}, {}}}", int(*value), self.condition(when)));
            fields.push((key, constants.list("Bound", &format!("{}_{key}", arg.path), side)));
        }
        let default = arg.default.as_ref().map(|default| match (default, &arg.ty) {
            (Scalar::Int(value), _) => format!("Literal{{Value::Kind::Int, {}, \"\"}}", int(*value)),
            (text, ArgType::Type) => format!("Literal{{Value::Kind::Type, 0, {}}}", string(&text.to_string())),
            (text, _) => format!("Literal{{Value::Kind::Word, 0, {}}}", string(&text.to_string())),
        });
        let form = match &arg.ty {
            _ if arg.format.is_some() => Some("Pattern"),
            ArgType::Float { .. } => Some("Float"),
            ArgType::Version => Some("Version"),
            ArgType::Nested => Some("Nested"),
            ArgType::Expr => Some("Expr"),
            _ => arg.is_deferred.then_some("Deferred"),
        };
        let unless = |usual: bool, flag: bool| (flag != usual).then(|| flag.to_string());
        fields.extend([
            ("fallback", default),
            ("form", form.map(|form| format!("Form::{form}"))),
            ("pattern", arg.format.as_ref().map(|format| constants.pattern(&arg.path, format))),
            ("parent", arg.parent.map(|parent| parent.to_string())),
            ("quoted", arg.quoted.map(|quoted| quoted.to_string())),
            ("by_position", unless(true, arg.ways.position)),
            ("by_name", unless(false, arg.ways.name)),
            ("by_assignment", unless(false, arg.ways.assignment)),
            ("is_key", unless(false, is_key)),
            ("join", arg.join.map(|join| format!("Join::{join:?}"))),
        ]);
        with("Param", &format!("{}, ArgType::{ty}, Arity::{:?}", string(&arg.path), arg.arity), fields)
    }
}
