//! Rust for the typed attributes.

use proc_macro2::TokenStream;
use quote::quote;

use super::{Emitter, doc, ident, int, named_enum};
use crate::model::{ArgType, Arity, Item, Type};

/// The Rust type of one value, the `ops` function that reads it, and the one that writes a list of them.
fn representation(ty: &ArgType) -> (TokenStream, TokenStream, TokenStream) {
    match (ty, ty.value_type()) {
        (ArgType::Type, _) => (quote!(String), quote!(ops::text), quote!(ops::types)),
        (_, Some(Type::Text)) => (quote!(String), quote!(ops::text), quote!(ops::words)),
        (_, Some(_)) => (quote!(i128), quote!(ops::int), quote!(ops::ints)),
        (_, None) => (quote!(Value), quote!(ops::any), quote!(ops::values)),
    }
}

impl Emitter<'_> {
    pub fn kinds(&self) -> Vec<TokenStream> {
        let model = self.model;
        let members = model.attrs.iter().map(|attr| (&attr.item.name, doc(&format!("`{}`", attr.item.name))));
        let mut items =
            named_enum(&ident("AttrKind"), doc("An attribute, without its arguments."), members, Vec::new());
        let lists: [(_, _, Vec<&Item>); 3] = [
            ("Subject", "What an attribute is written on.", model.subjects.iter().map(|each| &each.item).collect()),
            ("Syntax", "A way to write attributes.", model.syntaxes.iter().map(|each| &each.item).collect()),
            ("Role", "A special treatment that an attribute asks of the compiler.", model.roles.iter().collect()),
        ];
        for (name, about, members) in lists {
            let members = members.into_iter().map(|item| (&item.name, doc(self.summary(item))));
            items.extend(named_enum(&ident(name), doc(about), members, Vec::new()));
        }
        items
    }

    pub fn typed_attrs(&self) -> Vec<TokenStream> {
        let (mut variants, mut kinds, mut readers, mut writers) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (attr, names) in self.model.attrs.iter().zip(&self.attrs) {
            let (about, variant, fields) = (self.doc(&attr.item), &names.variant, &names.fields);
            if attr.args.is_empty() {
                variants.push(quote!(#about #variant));
                kinds.push(quote!(Self::#variant => AttrKind::#variant));
                readers.push(quote!(AttrKind::#variant => Self::#variant));
                continue;
            }
            let (mut types, mut reads, mut writes) = (Vec::new(), Vec::new(), Vec::new());
            for (index, (arg, field)) in attr.args.iter().zip(fields).enumerate() {
                let (ty, read, write) = representation(&arg.ty);
                let at = int(index as i128);
                let value = if index == 0 { quote!(values.first()) } else { quote!(values.get(#at)) };
                let rest = if index == 0 { quote!(values.iter()) } else { quote!(values.iter().skip(#at)) };
                let (ty, read, write) = match arg.arity {
                    Arity::Required => (ty, quote!(#value.and_then(#read)?), quote!(#write([#field]))),
                    Arity::Optional => (quote!(Option<#ty>), quote!(#value.and_then(#read)), quote!(#write(#field))),
                    Arity::Variadic => {
                        (quote!(Vec<#ty>), quote!(#rest.filter_map(#read).collect()), quote!(#write(#field)))
                    }
                };
                types.push(ty);
                reads.push(read);
                writes.push(write);
            }
            let docs = attr.args.iter().map(|arg| doc(self.summary(&arg.item)));
            variants.push(quote!(#about #variant { #(#docs #fields: #types),* }));
            kinds.push(quote!(Self::#variant { .. } => AttrKind::#variant));
            readers.push(quote!(AttrKind::#variant => Self::#variant { #(#fields: #reads),* }));
            let all = if let [only] = &writes[..] { only.clone() } else { quote!([#(#writes),*].concat()) };
            writers.push(quote!(Self::#variant { #(#fields),* } => #all));
        }
        let (values, ops) = if writers.is_empty() { (quote!(_), None) } else { (quote!(values), Some(quote!(, ops))) };
        if writers.len() < variants.len() {
            writers.push(quote!(_ => Vec::new()));
        }
        vec![
            quote!(use super::{AttrKind, Value #ops};),
            quote! {
                /// An attribute with its checked arguments, as they were written.
                #[derive(Clone, Debug, PartialEq, Eq, Hash)]
                pub enum Attr { #(#variants,)* }
            },
            quote! {
                impl Attr {
                    /// Which attribute it is.
                    pub fn kind(&self) -> AttrKind { match self { #(#kinds,)* } }
                    /// Its arguments as they were written, with no default filled in.
                    pub fn args(&self) -> Vec<Value> { match self { #(#writers,)* } }
                    pub(super) fn from_checked(kind: AttrKind, #values: &[Value]) -> Option<Self> {
                        Some(match kind { #(#readers,)* })
                    }
                }
            },
        ]
    }
}
