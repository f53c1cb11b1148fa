//! Writes the Rust modules. Each emitter gives a list of items, which are parsed and formatted here.

mod data;
mod names;

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::quote;

use super::banner;
use super::template::one_line;
use crate::model::{Item, Model};
use crate::spec::Spec;
use crate::write::Files;
use names::{Scope, variants};

/// The type names that a spec's own names must keep clear of: those of the fixed API, and the prelude's that it uses.
const RESERVED_TYPES: &str = "Field FieldType SpecialClass Option Some None Result Ok Err String Vec";

struct Module {
    name: &'static str,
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
    root.push('\n');
    root.extend(modules.iter().map(|module| format!("pub use self::{}::*;\n", module.name)));
    files.0.insert("src/lib.rs".into(), root);
    for Module { name, about, text } in modules {
        files.0.insert(format!("src/{name}.rs"), format!("// {banner}\n\n//! {about}\n\n{text}"));
    }
    files
}

fn modules(spec: &Spec) -> Vec<Module> {
    let emitter = Emitter { spec, model: &spec.model };
    let mut types = Scope::with(RESERVED_TYPES);
    let module =
        |name, about, items: Vec<TokenStream>| (!items.is_empty()).then(|| Module { name, about, text: format(items) });
    let modules = [
        module("special_classes", "The layouts of the special classes.", emitter.special_classes()),
        module("tables", "The spec's tables.", emitter.tables(&mut types)),
    ];
    modules.into_iter().flatten().collect()
}

fn format(items: Vec<TokenStream>) -> String {
    let format = |item| prettyplease::unparse(&syn::parse2(item).expect("a valid spec gives valid Rust"));
    items.into_iter().map(format).collect::<Vec<_>>().join("\n")
}

struct Emitter<'a> {
    spec: &'a Spec,
    model: &'a Model,
}

impl Emitter<'_> {
    fn summary<'a>(&self, item: &'a Item) -> &'a str {
        if item.doc.is_empty() { &item.name } else { &item.doc }
    }

    /// An item's documentation, with the spec line that declares it.
    fn doc(&self, item: &Item) -> TokenStream {
        doc(&format!("{} ({})", self.summary(item), self.spec.sources.origin(item.span)))
    }
}

/// A doc comment of one paragraph. No text can make it a code block, which rustdoc would run.
fn doc(text: &str) -> TokenStream {
    let mut lines = vec![String::new()];
    for word in one_line(text).replace("```", "`").replace("~~~", "~").split(' ') {
        let last = lines.len() - 1;
        if lines[last].len() + word.len() < 100 || lines[last].is_empty() {
            lines[last].extend([" ", word]);
        } else {
            lines.push(format!(" {word}"));
        }
    }
    quote!(#(#[doc = #lines])*)
}

fn ident(name: &str) -> Ident {
    Ident::new(name, Span::call_site())
}

fn int(value: i128) -> TokenStream {
    let magnitude = Literal::u128_unsuffixed(value.unsigned_abs());
    if value < 0 { quote!(-#magnitude) } else { quote!(#magnitude) }
}

/// An enum with `ALL`, `name` and `from_name`, and these further methods.
fn named_enum<'a>(
    name: &Ident,
    about: TokenStream,
    members: impl IntoIterator<Item = (&'a String, TokenStream)>,
    methods: Vec<TokenStream>,
) -> Vec<TokenStream> {
    let (names, docs): (Vec<_>, Vec<_>) = members.into_iter().unzip();
    let variants = variants(names.iter().copied());
    let declaration = quote! {
        #about
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum #name { #(#docs #variants,)* }
    };
    let implementation = quote! {
        impl #name {
            /// Every one, in the spec's order.
            pub const ALL: &'static [Self] = &[#(Self::#variants),*];
            /// Its name in the spec.
            pub const fn name(self) -> &'static str {
                match self { #(Self::#variants => #names,)* }
            }
            /// The one that has this name in the spec.
            pub fn from_name(name: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|each| each.name() == name)
            }
            #(#methods)*
        }
    };
    vec![declaration, implementation]
}
