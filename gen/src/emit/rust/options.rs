//! Rust for options and modes.

use proc_macro2::TokenStream;
use quote::quote;

use super::expr::Translator;
use super::{Emitter, doc, int, pretty};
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
        let docs = options.iter().map(|option| self.doc(&option.item));
        let types = options.iter().map(|option| match option.values[0] {
            Scalar::Int(_) => quote!(i128),
            Scalar::Bool(_) => quote!(bool),
            Scalar::Text(_) => quote!(&'static str),
        });
        let defaults = options.iter().map(|option| literal(&option.values[option.default]));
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
        let items = [
            quote! {
                /// The language options. The spec is proved unambiguous for the values in [`Options::VALUES`].
                #[derive(Clone, Debug, PartialEq, Eq, Hash)]
                pub struct Options { #(#docs pub #fields: #types,)* }
            },
            quote! {
                impl Default for Options {
                    fn default() -> Self { Options { #(#fields: #defaults,)* } }
                }
            },
            quote! {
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
            },
        ];
        items.map(pretty).into()
    }
}
