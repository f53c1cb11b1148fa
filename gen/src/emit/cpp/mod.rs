//! Writes the C++ headers, as text.
//!
//! The headers in `engine/` are copied into the output with its namespace. They follow the files of the same names in
//! `../rust/engine/`, and `tests/programs/cpp.rs` holds the two to the same results.

mod attrs;
mod conditions;
mod data;
mod definitions;
mod expr;
mod headers;
mod lower;
mod names;
mod options;
mod rules;
mod text;

use super::names::Scope;
use super::wording;
use crate::model::{Attr, Item, Model, Type};
use crate::source::Span;
use crate::spec::Spec;
pub use headers::headers;
pub use names::Namespace;
use names::{enumerators, scope};

/// The type names of the fixed code, which a spec's own names must keep clear of.
const RESERVED_TYPES: &str = "ArgType Argument Arity Attr AttrKind AttrSet CallGraph Collection Declaration Deferred \
    Diagnostic Field FieldType Float Found Hooks Int Layout Note Options Param Placed Propagation Role Rule Severity \
    Span SpecialClass Spelling Subject Syntax Value Version";

/// The model, and the identifiers that more than one header uses.
struct Emitter<'a> {
    spec: &'a Spec,
    model: &'a Model,
    attrs: Vec<AttrNames>,
    subjects: Vec<String>,
    options: Vec<String>,
    modes: Vec<String>,
    hooks: Vec<String>,
    /// The abstract class of each target.
    targets: Vec<String>,
    /// The type names that are taken, to which the tables add theirs.
    types: Scope,
    conditions: conditions::Conditions,
}

struct AttrNames {
    /// `AttrKind::Name`
    kind: String,
    /// Its struct.
    ty: String,
    fields: Vec<String>,
}

impl<'a> Emitter<'a> {
    fn new(spec: &'a Spec) -> Self {
        let (model, mut types) = (&spec.model, scope(RESERVED_TYPES));
        let targets = model.targets.iter().map(|target| types.camel(&format!("{}_target", target.item.name))).collect();
        let names = |(attr, kind): (&Attr, String)| {
            let mut members = scope("attr_kind with_fields");
            let fields = attr.args.iter().map(|arg| members.snake(&arg.path)).collect();
            let ty = types.claim(format!("{}Attr", kind.trim_end_matches('_')), "", "");
            AttrNames { kind: format!("AttrKind::{kind}"), ty, fields }
        };
        let attrs = model.attrs.iter().zip(enumerators(model.attrs.iter().map(|attr| &attr.item.name))).map(names);
        let (mut members, mut hooks) = (scope("hooks set values"), scope(""));
        let subjects = enumerators(model.subjects.iter().map(|subject| &subject.item.name));
        Emitter {
            spec,
            model,
            attrs: attrs.collect(),
            subjects: subjects.iter().map(|subject| format!("Subject::{subject}")).collect(),
            options: model.options.iter().map(|option| members.snake(&option.item.name)).collect(),
            modes: model.modes.iter().map(|mode| members.snake(&format!("is_{}", mode.item.name))).collect(),
            hooks: model.hooks.iter().map(|hook| hooks.snake(&hook.item.name)).collect(),
            targets,
            types,
            conditions: conditions::Conditions::default(),
        }
    }

    fn origin(&self, span: Span) -> String {
        self.spec.sources.origin(span)
    }

    /// `code`, after an item's documentation and the spec line that declares it.
    fn documented(&self, item: &Item, code: impl std::fmt::Display) -> String {
        text::documented(&wording::about(self.spec, item), code)
    }
}

/// The parameters of a hook or an effect: their declarations, and their names.
fn params(params: &[(String, Type)]) -> (String, Vec<String>) {
    let mut scope = scope("");
    let declare = |(name, ty): &(String, Type)| {
        let ty = match ty {
            Type::Int => "Int ",
            Type::Ints => "const std::vector<Int> &",
            Type::Bool => "bool ",
            Type::Float => "double ",
            Type::Text | Type::Version => "std::string_view ",
            Type::Texts | Type::Floats | Type::Versions => "const std::vector<std::string> &",
        };
        let name = scope.snake(name);
        (format!("{ty}{name}"), name)
    };
    let (declarations, names): (Vec<_>, _) = params.iter().map(declare).unzip();
    (declarations.join(", "), names)
}
