//! Rust for options, modes and hooks.

use proc_macro2::TokenStream;
use quote::quote;

use super::expr::Translator;
use super::{Emitter, doc, int, params, pretty};
use crate::model::Scalar;

fn literal(value: &Scalar) -> TokenStream {
    match value {
        Scalar::Int(value) => int(*value),
        Scalar::Bool(value) => quote!(#value),
        Scalar::Text(value) => quote!(#value),
    }
}

impl Emitter<'_> {
    pub fn options(&self) -> Vec<String> {
        let (options, fields) = (&self.model.options, &self.options);
        let names = options.iter().map(|option| &option.item.name);
        let texts = options.iter().map(|option| {
            let texts = option.values.iter().map(Scalar::to_string);
            quote!(&[#(#texts),*])
        });
        let values = options.iter().map(|option| {
            let values = option.values.iter().map(literal);
            quote!([#(#values),*])
        });
        let positions = (0..options.len()).map(|index| int(index as i128));
        let modes = self.model.modes.iter().zip(&self.modes).map(|(mode, method)| {
            let about = doc(&format!("Whether the mode `{}` holds ({}).", mode.item.name, self.origin(mode.item.span)));
            let condition = &mode.condition.expr;
            let (options, body) = (self.options_pattern([condition]), Translator::new(self).expr(condition));
            quote! {
                #about
                pub fn #method(&self) -> bool {
                    let #options = self;
                    #body
                }
            }
        });
        let methods = quote! {
            impl Options {
                /// Each option's name and values, as [`Options::set`] takes them.
                pub const VALUES: &'static [(&'static str, &'static [&'static str])] = &[#((#names, #texts)),*];
                /// Sets an option. The error says which names or values there are.
                pub fn set(&mut self, name: &str, value: &str) -> Result<(), String> {
                    match Self::positions(name, value)? {
                        #((#positions, at) => self.#fields = #values[at],)*
                        _ => {}
                    }
                    Ok(())
                }
                fn positions(name: &str, value: &str) -> Result<(usize, usize), String> {
                    let Some(option) = Self::VALUES.iter().position(|option| option.0 == name) else {
                        let names: Vec<&str> = Self::VALUES.iter().map(|option| option.0).collect();
                        return Err(format!("unknown option '{name}'; the options are {}", names.join(", ")));
                    };
                    let values = Self::VALUES[option].1;
                    match values.iter().position(|known| *known == value) {
                        Some(at) => Ok((option, at)),
                        None => Err(format!("invalid {name} '{value}'; the values are {}", values.join(", "))),
                    }
                }
                #(#modes)*
            }
        };
        self.options_type().into_iter().chain([methods]).map(pretty).collect()
    }

    /// Options hold the compiler's hooks if the spec has any, and then have no default: so none can be forgotten.
    fn options_type(&self) -> Vec<TokenStream> {
        let (options, fields) = (&self.model.options, &self.options);
        let docs = options.iter().map(|option| self.doc(&option.item));
        let types = options.iter().map(|option| match option.values[0] {
            Scalar::Int(_) => quote!(i128),
            Scalar::Bool(_) => quote!(bool),
            Scalar::Text(_) => quote!(&'static str),
        });
        let defaults = options.iter().map(|option| literal(&option.values[option.default]));
        let about = quote! {
            /// The language options. The spec is proved unambiguous for the values in [`Options::VALUES`].
        };
        let (declared, defaults) = (quote!(#(#docs pub #fields: #types,)*), quote!(#(#fields: #defaults,)*));
        if self.model.hooks.is_empty() {
            return vec![
                quote!(#about #[derive(Clone, Debug, PartialEq, Eq, Hash)] pub struct Options { #declared }),
                quote!(impl Default for Options { fn default() -> Self { Options { #defaults } } }),
            ];
        }
        let signatures = self.model.hooks.iter().zip(&self.hooks).map(|(hook, method)| {
            let (about, params) = (self.doc(&hook.item), params(&hook.params));
            quote!(#about fn #method(&self #params) -> bool;)
        });
        vec![
            quote! {
                /// The tests that the spec leaves to the compiler.
                pub trait Hooks: ::std::fmt::Debug + ::std::marker::Sync { #(#signatures)* }
            },
            quote! {
                #about
                #[derive(Clone, Debug)]
                pub struct Options {
                    #declared
                    /// The compiler's tests.
                    pub hooks: &'static dyn Hooks,
                }
            },
            quote! {
                impl Options {
                    /// Every option at its default.
                    pub fn new(hooks: &'static dyn Hooks) -> Self { Options { #defaults hooks } }
                }
            },
        ]
    }
}
