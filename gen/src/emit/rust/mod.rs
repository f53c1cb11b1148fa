//! Writes the Rust modules. Logic is built with `quote`, then parsed and formatted; plain lists are written as text.

mod attrs;
mod data;
mod definitions;
mod expr;
pub mod names;
mod options;
mod rules;
mod text;

use std::sync::Mutex;

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::quote;

use super::banner;
use super::template::one_line;
use crate::model::{Attr, Item, Model};
use crate::spec::Spec;
use crate::write::Files;
use names::{Scope, variants};

/// The type names that a spec's own names must keep clear of: those of the fixed API, and the prelude's that it uses.
const RESERVED_TYPES: &str = "ArgType Arity Attr AttrKind AttrSet CallGraph Collection Declaration Diagnostic Field \
    FieldType Found Options Param Placed Propagation Role Rule Severity SpecialClass Spelling Subject Syntax Value \
    Option Some None Result Ok Err String Vec Clone Copy Default Eq Ord PartialEq PartialOrd Sized";

/// The modules that are the same for every spec with attributes: name, whether it is public, summary and text.
const ENGINE: [(&str, bool, &str, &str); 6] = [
    ("check", false, "Checks one use of an attribute.", include_str!("engine/check.rs")),
    ("collect", true, "Collects attributes along a call graph.", include_str!("engine/collect.rs")),
    ("diagnostic", true, "What the checks report.", include_str!("engine/diagnostic.rs")),
    ("merge", true, "Merges the attributes of one entity, and checks them together.", include_str!("engine/merge.rs")),
    ("ops", false, "Defaults and functions for the code that comes from the spec.", include_str!("engine/ops.rs")),
    ("schema", true, "The types that describe attributes, and the queries on them.", include_str!("engine/schema.rs")),
];

struct Module {
    name: &'static str,
    is_public: bool,
    about: &'static str,
    text: String,
}

/// The `src/` folder of a crate.
pub fn crate_sources(spec: &Spec) -> Files {
    let banner = banner(spec);
    let mut files = Files::default();
    let modules = modules(spec);
    let mut root = format!("// {banner}\n\n//! The attributes, options, special classes and tables of a spec.\n\n");
    root.extend(modules.iter().map(|module| format!("mod {};\n", module.name)));
    files.0.insert("src/lib.rs".into(), format!("{root}\n{}", exports(&modules, "")));
    for Module { name, about, text, .. } in modules {
        files.0.insert(format!("src/{name}.rs"), format!("// {banner}\n\n//! {about}\n\n{text}"));
    }
    files
}

/// The same code as one text, for `include!`. A program need not use all of it.
pub fn single_file(spec: &Spec) -> String {
    let modules = modules(spec);
    let inline = |Module { name, about, text, .. }: &Module| {
        format!("/// {about}\n#[allow(dead_code, clippy::all)]\nmod {name} {{\n{text}}}\n\n")
    };
    let inlined: String = modules.iter().map(inline).collect();
    format!("// {}\n\n{inlined}{}", banner(spec), exports(&modules, "#[allow(unused_imports)]\n"))
}

fn exports(modules: &[Module], prefix: &str) -> String {
    let public = modules.iter().filter(|module| module.is_public);
    public.map(|module| format!("{prefix}pub use self::{}::*;\n", module.name)).collect()
}

fn modules(spec: &Spec) -> Vec<Module> {
    type Items = fn(&Emitter) -> Vec<String>;
    let mut pending: Vec<(_, _, _, Items)> = vec![
        ("options", true, "The language options and modes.", |emitter| emitter.options()),
        ("special_classes", true, "The layouts of the special classes.", |emitter| emitter.special_classes()),
        ("tables", true, "The spec's tables.", |emitter| emitter.tables(&mut emitter.root_scope().0)),
    ];
    let mut modules = Vec::new();
    if !spec.model.attrs.is_empty() {
        pending.extend::<[(_, _, _, Items); 6]>([
            ("constraints", false, "The rules over attributes' values.", |emitter| emitter.constraints()),
            ("lower", true, "What attributes do to each target.", |emitter| emitter.lowering(&emitter.root_scope().1)),
            ("kinds", true, "The names of attributes, and of what they refer to.", |emitter| emitter.kinds()),
            ("spellings", false, "The ways to write each attribute.", |emitter| emitter.spellings()),
            ("attrs", true, "The typed attributes.", |emitter| emitter.typed_attrs()),
            ("definitions", false, "What the spec says about each attribute.", |emitter| emitter.definitions()),
        ]);
        modules.extend(ENGINE.map(|(name, is_public, about, text)| Module {
            name,
            is_public,
            about,
            text: text.into(),
        }));
    }
    let (pending, modules) = (Mutex::new(pending), Mutex::new(modules));
    // Tokens cannot cross threads, so each worker has its own emitter.
    let work = || {
        let emitter = Emitter::new(spec);
        while let Some((name, is_public, about, items)) = { pending.lock().expect(POISONED).pop() } {
            let text = items(&emitter).join("\n");
            debug_assert!(syn::parse_file(&text).is_ok(), "not Rust: {text}");
            modules.lock().expect(POISONED).extend((!text.is_empty()).then_some(Module {
                name,
                is_public,
                about,
                text,
            }));
        }
    };
    let workers = std::thread::available_parallelism().map_or(1, |cores| cores.get().min(4));
    std::thread::scope(|scope| {
        for _ in 0..workers {
            // Formatting recurses once for each operator of an expression.
            std::thread::Builder::new().stack_size(16 << 20).spawn_scoped(scope, work).expect("a thread can start");
        }
    });
    let mut modules = modules.into_inner().expect(POISONED);
    modules.sort_by_key(|module| module.name);
    modules
}

const POISONED: &str = "no worker panics";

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
            AttrNames { variant, fields: attr.args.iter().map(|arg| scope.snake(&arg.item.name)).collect() }
        };
        let (mut fields, mut methods) = (Scope::default(), Scope::default());
        Emitter {
            spec,
            model,
            attrs: model
                .attrs
                .iter()
                .zip(variants(model.attrs.iter().map(|attr| &attr.item.name)))
                .map(names)
                .collect(),
            subjects: variants(model.subjects.iter().map(|subject| &subject.item.name)),
            options: model.options.iter().map(|option| fields.snake(&option.item.name)).collect(),
            modes: model.modes.iter().map(|mode| methods.snake(&format!("is_{}", mode.item.name))).collect(),
        }
    }

    /// The type names at the crate's root that are left for tables, and the targets' traits.
    fn root_scope(&self) -> (Scope, Vec<Ident>) {
        let mut scope = Scope::with(RESERVED_TYPES);
        let traits =
            self.model.targets.iter().map(|target| scope.camel(&format!("{}_target", target.item.name))).collect();
        (scope, traits)
    }

    fn origin(&self, span: crate::source::Span) -> String {
        self.spec.sources.origin(span)
    }

    fn summary(&self, item: &Item) -> String {
        if item.doc.is_empty() { format!("`{}`", item.name) } else { item.doc.clone() }
    }

    /// An item's documentation, with the spec line that declares it.
    fn about(&self, item: &Item) -> String {
        format!("{} ({})", self.summary(item), self.origin(item.span))
    }

    fn doc(&self, item: &Item) -> TokenStream {
        doc(&self.about(item))
    }
}

fn doc(text: &str) -> TokenStream {
    let lines = text::doc_lines(text);
    quote!(#(#[doc = #lines])*)
}

fn ident(name: &str) -> Ident {
    Ident::new(name, Span::call_site())
}

fn int(value: i128) -> TokenStream {
    let magnitude = Literal::u128_unsuffixed(value.unsigned_abs());
    if value < 0 { quote!(-#magnitude) } else { quote!(#magnitude) }
}
