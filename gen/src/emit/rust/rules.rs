//! Rust for constraints and lowering: the parts of a spec that compute.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::expr::Translator;
use super::names::Scope;
use super::{Emitter, doc, ident, params, pretty};
use crate::model::{Effect, EffectCall, Expr};

impl Emitter<'_> {
    pub fn constraints(&self) -> Vec<String> {
        let mut scope = Scope::with("collect diagnostic_names");
        let (mut entries, mut functions) = (Vec::new(), Vec::new());
        for constraint in &self.model.constraints {
            let function = scope.snake(&constraint.item.name);
            let mut translator = Translator::new(self);
            let (options, body) = (self.options_pattern([&constraint.holds]), translator.expr(&constraint.holds));
            let patterns = constraint.attrs.iter().map(|&attr| translator.pattern(attr));
            let about = doc(&format!("`{}` ({})", constraint.text, self.origin(constraint.item.span)));
            functions.push(quote! {
                #about
                fn #function(#options: &Options, attrs: &[&Attr]) -> bool {
                    let [#(#patterns),*] = attrs else { return true };
                    #body
                }
            });
            let kinds = constraint.attrs.iter().map(|&attr| &self.attrs[attr].variant);
            let (name, message) = (constraint.item.name.replace('_', "-"), &constraint.item.doc);
            let (severity, across_calls) = (ident(&format!("{:?}", constraint.severity)), constraint.across_calls);
            entries.push(quote! {
                Constraint {
                    name: #name, attrs: &[#(AttrKind::#kinds),*], holds: #function,
                    message: #message, severity: Severity::#severity, across_calls: #across_calls,
                }
            });
        }
        let mut uses = quote! { use super::schema::Constraint; };
        if !entries.is_empty() {
            uses.extend(quote! { use super::*; });
        }
        let list = quote!(pub(super) static CONSTRAINTS: &[Constraint] = &[#(#entries),*];);
        [uses, list].into_iter().chain(functions).map(pretty).collect()
    }

    pub fn lowering(&self) -> Vec<String> {
        let (_, traits) = self.root_scope();
        if traits.is_empty() {
            return Vec::new();
        }
        let mut items = vec![quote! { use super::*; }];
        let mut functions = Scope::default();
        for (index, (target, name)) in self.model.targets.iter().zip(&traits).enumerate() {
            let mut scope = Scope::default();
            let methods: Vec<_> = target.effects.iter().map(|effect| scope.snake(&effect.item.name)).collect();
            let signatures = target.effects.iter().zip(&methods).map(|(effect, method)| self.signature(effect, method));
            let about = self.doc(&target.item);
            items.push(quote!(#about pub trait #name { #(#signatures)* }));
            items.push(self.lower(index, &functions.snake(&format!("lower_{}", target.item.name)), name, &methods));
        }
        items.into_iter().map(pretty).collect()
    }

    fn signature(&self, effect: &Effect, method: &Ident) -> TokenStream {
        let (about, params) = (self.doc(&effect.item), params(&effect.params));
        quote!(#about fn #method(&mut self #params);)
    }

    fn lower(&self, target: usize, function: &Ident, name: &Ident, methods: &[Ident]) -> TokenStream {
        let mut arms = Vec::new();
        let mut exprs: Vec<&Expr> = Vec::new();
        for (index, attr) in self.model.attrs.iter().enumerate() {
            let calls: Vec<&EffectCall> = attr.lower.iter().filter(|call| call.target == target).collect();
            let Some(first) = calls.first() else { continue };
            exprs.extend(calls.iter().flat_map(|call| call.args.iter().chain(&call.when)));
            let mut translator = Translator::new(self);
            let statement = |call: &&EffectCall| {
                let (method, args) = (&methods[call.effect], call.args.iter().map(|arg| translator.expr(arg)));
                let effect = quote!(target.#method(#(#args),*););
                let when = call.when.as_ref().map(|when| translator.expr(when));
                when.map_or(effect.clone(), |when| quote!(if #when { #effect }))
            };
            let statements: Vec<_> = calls.iter().map(statement).collect();
            let (origin, pattern) = (super::comment(&self.origin(first.span)), translator.pattern(index));
            arms.push(quote!(#origin #pattern => { #(#statements)* }));
        }
        let about = doc(&format!(
            "Applies the effects that `attrs` have on the target `{}`.",
            self.model.targets[target].item.name
        ));
        if arms.is_empty() {
            return quote!(#about pub fn #function(_: &Options, _: &[Attr], _: &mut impl #name) {});
        }
        let options = self.options_pattern(exprs);
        let rest = (arms.len() < self.attrs.len()).then(|| quote!(_ => {}));
        quote! {
            #about
            #[allow(clippy::collapsible_match, clippy::single_match)]
            pub fn #function(#options: &Options, attrs: &[Attr], target: &mut impl #name) {
                for attr in attrs { match attr { #(#arms)* #rest } }
            }
        }
    }
}
