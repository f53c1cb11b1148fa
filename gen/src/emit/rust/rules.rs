//! Rust for constraints and lowering: the parts of a spec that compute.

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::expr::Translator;
use super::names::Scope;
use super::{Emitter, doc, ident, params, pretty};
use crate::model::{Constraint, Effect, EffectCall, Expr, Fact, Side};

impl Emitter<'_> {
    pub fn constraints(&self) -> Vec<String> {
        let constraints = &self.model.constraints;
        let mut scope = Scope::with("collect diagnostic_names");
        let functions: Vec<Ident> = constraints.iter().map(|constraint| scope.snake(&constraint.item.name)).collect();
        let entries = constraints.iter().zip(&functions).map(|(constraint, function)| self.entry(constraint, function));
        let types = if constraints.is_empty() { quote!(Constraint) } else { quote!({Constraint, Entity, Parties}) };
        let mut items = vec![
            quote! { use super::rules::#types; use super::*; },
            quote!(pub(super) static CONSTRAINTS: &[Constraint] = &[#(#entries),*];),
        ];
        items.extend(constraints.iter().zip(&functions).map(|(constraint, function)| self.test(constraint, function)));
        // Leaving the method out makes a compiler that gives no subject fail to compile, and not skip the constraint.
        if !constraints.iter().any(|constraint| constraint.holds.reads_subject()) {
            items.push(quote! {
                impl<L: Clone> AttrSet<L> {
                    /// [`AttrSet::merge_on`] without the subject, which no constraint of this spec sees.
                    pub fn merge(
                        options: &Options,
                        declarations: impl ::std::iter::IntoIterator<Item = Declaration<L>>,
                        diagnostics: &mut Vec<Diagnostic<L>>,
                    ) -> Self {
                        AttrSet::merged(options, None, declarations, diagnostics)
                    }
                }
            });
        }
        items.into_iter().map(pretty).collect()
    }

    fn entry(&self, constraint: &Constraint, function: &Ident) -> TokenStream {
        let parties = |side| {
            let [named, asked] = [constraint.named_on(side), &constraint.asked_on(side)]
                .map(|attrs| attrs.iter().map(|&attr| &self.attrs[attr].variant).collect::<Vec<_>>());
            quote!(Parties { named: &[#(AttrKind::#named),*], asked: &[#(AttrKind::#asked),*] })
        };
        let (own, sibling) = (parties(Side::Own), parties(Side::Sibling));
        let sibling = if constraint.sibling_attrs.is_some() { quote!(Some(#sibling)) } else { quote!(None) };
        let (name, message) = (constraint.diagnostic(), &constraint.item.doc);
        let (severity, across_calls) = (ident(&format!("{:?}", constraint.severity)), constraint.across_calls);
        quote! {
            Constraint {
                name: #name, own: #own, sibling: #sibling, holds: #function,
                message: #message, severity: Severity::#severity, across_calls: #across_calls,
            }
        }
    }

    /// The function that says whether a constraint holds.
    fn test(&self, constraint: &Constraint, function: &Ident) -> TokenStream {
        let mut translator = Translator::of_constraint(self);
        let (options, body) = (self.options_pattern([&constraint.holds]), translator.expr(&constraint.holds));
        let [(own, bind_own), (sibling, bind_sibling)] =
            [(Side::Own, "own"), (Side::Sibling, "sibling")].map(|(side, name)| {
                let (name, named) = (ident(name), constraint.named_on(side));
                let patterns = named.iter().map(|&attr| translator.pattern(side, attr));
                let binding =
                    (!named.is_empty()).then(|| quote!(let [#(#patterns),*] = #name.chosen[..] else { return true };));
                let is_read = constraint
                    .holds
                    .any(|part| matches!(part, Expr::Read(on, Fact::Has(_) | Fact::Subject) if *on == side));
                (if is_read || binding.is_some() { quote!(#name) } else { quote!(_) }, binding)
            });
        let about = doc(&format!("`{}` ({})", constraint.text, self.origin(constraint.item.span)));
        quote! {
            #about
            fn #function(#options: &Options, #own: &Entity, #sibling: &Entity) -> bool {
                #bind_own
                #bind_sibling
                #body
            }
        }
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
            exprs.extend(calls.iter().flat_map(|call| call.exprs()));
            let mut translator = Translator::new(self);
            let statements: Vec<_> = calls.iter().map(|call| self.statement(&mut translator, call, methods)).collect();
            let (origin, pattern) = (super::comment(&self.origin(first.span)), translator.pattern(Side::Own, index));
            arms.push(quote!(#origin #pattern => { #(#statements)* }));
        }
        let about = doc(&format!(
            "Applies the effects that `attrs` have on the target `{}`.",
            self.model.targets[target].item.name
        ));
        let subjects = self.model.targets[target].subjects.as_ref();
        if arms.is_empty() {
            let subject = subjects.map(|_| quote!(_: Subject,));
            return quote!(#about pub fn #function(_: &Options, #subject _: &[Attr], _: &mut impl #name) {});
        }
        let (options, subject) = (self.options_pattern(exprs), subjects.map(|_| quote!(subject: Subject,)));
        let guard = subjects.map(|subjects| {
            let subjects = subjects.iter().map(|&subject| &self.subjects[subject]);
            quote!(if ![#(Subject::#subjects),*].contains(&subject) { return; })
        });
        let rest = (arms.len() < self.attrs.len()).then(|| quote!(_ => {}));
        quote! {
            #about
            #[allow(clippy::collapsible_match, clippy::single_match)]
            pub fn #function(#options: &Options, #subject attrs: &[Attr], target: &mut impl #name) {
                #guard
                for attr in attrs { match attr { #(#arms)* #rest } }
            }
        }
    }

    fn statement(&self, translator: &mut Translator, call: &EffectCall, methods: &[Ident]) -> TokenStream {
        let (method, params) = (&methods[call.effect], &self.model.targets[call.target].effects[call.effect].params);
        let once = |translator: &mut Translator| {
            let args = translator.arguments(&call.args, params);
            let effect = quote!(target.#method(#(#args),*););
            let when = call.when.as_ref().map(|when| translator.expr(when));
            when.map_or(effect.clone(), |when| quote!(if #when { #effect }))
        };
        let Some((list, over)) = &call.each else { return once(translator) };
        let (elements, (variable, body)) = (translator.elements(list, *over), translator.within(*over, once));
        quote!(for #variable in #elements { #body })
    }
}
