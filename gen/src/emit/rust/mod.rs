//! Writes the Rust modules. Logic is built with `quote`, then parsed and formatted; plain lists are written as text.
//!
//! `engine/` is no part of this crate's module tree: its files are copied into the output as they are.

mod attrs;
mod data;
mod definitions;
mod expr;
mod modules;
mod names;
mod options;
mod rules;
mod text;

use std::cell::RefCell;
use std::collections::BTreeMap;

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::quote;

use super::escape::one_line;
use super::wording;
use crate::model::{Attr, Expr, Item, Model, Type};
use crate::spec::Spec;
pub use modules::{crate_sources, single_file};
use names::{Scope, variants};

/// The type names that a spec's own names must keep clear of: those of the fixed code, and the prelude's that it uses.
const RESERVED_TYPES: &str = "ArgType Arity Attr AttrKind AttrSet CallGraph Collection Condition Constraint \
    Declaration Definition Diagnostic Field FieldType Found Options Param Placed Propagation Role Rule Severity \
    SpecialClass Spelling Subject Syntax Value Option Some None Result Ok Err String Vec Clone Copy Default Eq Ord \
    PartialEq PartialOrd Sized";

/// Parses and formats some items.
fn pretty(items: TokenStream) -> String {
    let file = syn::parse2(items).expect("a valid spec gives valid Rust");
    prettyplease::unparse(&file).replace(&format!(" /// {COMMENT}"), " // ")
}

/// Tokens have no plain comments, so one travels as a doc comment that starts with this. No spec's text has it.
const COMMENT: char = '\u{1}';

fn comment(text: &str) -> TokenStream {
    let text = format!(" {COMMENT}{}", one_line(text));
    quote!(#[doc = #text])
}

/// The model, and the identifiers that more than one module uses.
struct Emitter<'a> {
    spec: &'a Spec,
    model: &'a Model,
    attrs: Vec<AttrNames>,
    subjects: Vec<Ident>,
    options: Vec<Ident>,
    modes: Vec<Ident>,
    hooks: Vec<Ident>,
    /// The text of each condition so far. Many attributes share one, and formatting it is slow.
    conditions: RefCell<BTreeMap<Expr, String>>,
}

struct AttrNames {
    variant: Ident,
    fields: Vec<Ident>,
}

impl<'a> Emitter<'a> {
    fn new(spec: &'a Spec) -> Self {
        let model = &spec.model;
        let names = |(attr, variant): (&Attr, Ident)| {
            let mut scope = Scope::default();
            AttrNames { variant, fields: attr.args.iter().map(|arg| scope.snake(&arg.path)).collect() }
        };
        let mut fields = Scope::with(if model.hooks.is_empty() { "" } else { "hooks" });
        let (mut methods, mut hooks) = (Scope::default(), Scope::default());
        let kinds = variants(model.attrs.iter().map(|attr| &attr.item.name));
        Emitter {
            spec,
            model,
            conditions: RefCell::default(),
            attrs: model.attrs.iter().zip(kinds).map(names).collect(),
            subjects: variants(model.subjects.iter().map(|subject| &subject.item.name)),
            options: model.options.iter().map(|option| fields.snake(&option.item.name)).collect(),
            modes: model.modes.iter().map(|mode| methods.snake(&format!("is_{}", mode.item.name))).collect(),
            hooks: model.hooks.iter().map(|hook| hooks.snake(&hook.item.name)).collect(),
        }
    }

    /// The type names at the crate's root that are left for tables, and the targets' traits.
    fn root_scope(&self) -> (Scope, Vec<Ident>) {
        let mut scope = Scope::with(RESERVED_TYPES);
        if !self.model.hooks.is_empty() {
            scope.camel("Hooks");
        }
        let traits =
            self.model.targets.iter().map(|target| scope.camel(&format!("{}_target", target.item.name))).collect();
        (scope, traits)
    }

    fn origin(&self, span: crate::source::Span) -> String {
        self.spec.sources.origin(span)
    }

    fn summary(&self, item: &Item) -> String {
        wording::summary(item)
    }

    /// An item's documentation, with the spec line that declares it.
    fn about(&self, item: &Item) -> String {
        wording::about(self.spec, item)
    }

    fn doc(&self, item: &Item) -> TokenStream {
        doc(&self.about(item))
    }
}

fn doc(text: &str) -> TokenStream {
    let lines = text::doc_lines(text);
    quote!(#(#[doc = #lines])*)
}

/// A method's parameters after its receiver, each with the comma before it.
fn params(params: &[(String, Type)]) -> TokenStream {
    let mut scope = Scope::default();
    let names = params.iter().map(|param| scope.snake(&param.0));
    let types = params.iter().map(|param| match param.1 {
        Type::Int => quote!(i128),
        Type::Ints => quote!(&[i128]),
        Type::Bool => quote!(bool),
        Type::Float => quote!(f64),
        Type::Text | Type::Version => quote!(&str),
        Type::Texts | Type::Floats | Type::Versions => quote!(&[String]),
    });
    quote!(#(, #names: #types)*)
}

fn ident(name: &str) -> Ident {
    Ident::new(name, Span::call_site())
}

fn int(value: i128) -> TokenStream {
    let magnitude = Literal::u128_unsuffixed(value.unsigned_abs());
    if value < 0 { quote!(-#magnitude) } else { quote!(#magnitude) }
}
