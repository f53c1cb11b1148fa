//! Rust for what the spec says about each attribute: constants that the fixed checks read.

use proc_macro2::TokenStream;
use quote::quote;

use super::names::{Scope, variants};
use super::{Emitter, ident, int};
use crate::model::{Arg, ArgType, Attr, Expr, Response, Scalar};
use crate::source::Span;

pub fn severity(response: Response) -> TokenStream {
    if response == Response::Error { quote!(Severity::Error) } else { quote!(Severity::Warning) }
}

/// `base`, with these fields changed.
fn with(ty: &str, fields: &[TokenStream], base: TokenStream) -> TokenStream {
    let ty = ident(ty);
    if fields.is_empty() { base } else { quote!(#ty { #(#fields,)* ..#base }) }
}

impl Emitter<'_> {
    pub fn spellings(&self) -> Vec<TokenStream> {
        let syntaxes = variants(self.model.syntaxes.iter().map(|syntax| &syntax.item.name));
        let mut spellings = Vec::new();
        for (attr, names) in self.model.attrs.iter().zip(&self.attrs) {
            for spelling in &attr.spellings {
                let count = spelling.count.map(|count| int(count as i128)).map(|count| quote!(count: Some(#count)));
                let rules = spelling.rules.iter().map(|(key, condition)| {
                    let (key, condition) = (ident(key), self.condition(&condition.expr));
                    quote!(#key: #condition)
                });
                let (kind, syntax) = (&names.variant, &syntaxes[spelling.syntax]);
                let (namespace, name) = (&spelling.namespace, &spelling.name);
                let plain = quote!(ops::spelling(AttrKind::#kind, Syntax::#syntax, #namespace, #name));
                spellings.push(with("Spelling", &count.into_iter().chain(rules).collect::<Vec<_>>(), plain));
            }
        }
        let owned = &self.model.owned_namespaces;
        vec![
            quote!(
                use super::*;
            ),
            quote!(pub(super) static OWNED_NAMESPACES: &[&str] = &[#(#owned),*];),
            quote!(pub(super) static SPELLINGS: &[Spelling] = &[#(#spellings),*];),
        ]
    }

    pub fn definitions(&self) -> Vec<TokenStream> {
        let mut scope = Scope::with("definitions");
        let constant = |attr: &Attr| ident(&scope.snake(&attr.item.name).to_string().to_uppercase());
        let constants: Vec<_> = self.model.attrs.iter().map(constant).collect();
        let mut items = vec![
            quote! {
                use super::schema::Definition;
                use super::*;
            },
            quote! {
                /// In the order of [`AttrKind`].
                pub(super) static DEFINITIONS: &[&Definition] = &[#(&#constants),*];
            },
        ];
        for (attr, constant) in self.model.attrs.iter().zip(&constants) {
            let origin = self.origin(attr.item.span);
            let definition = with("Definition", &self.fields(attr), quote!(ops::attribute(#origin)));
            items.push(quote!(const #constant: Definition = #definition;));
        }
        items
    }

    fn rule(&self, text: &str, span: Span) -> TokenStream {
        let origin = self.origin(span);
        quote!(Rule { text: #text, origin: #origin })
    }

    fn fields(&self, attr: &Attr) -> Vec<TokenStream> {
        let mut fields = Vec::new();
        let mut list = |key: &str, items: Vec<TokenStream>| {
            let key = ident(key);
            fields.extend((!items.is_empty()).then(|| quote!(#key: &[#(#items),*])));
        };
        let subject = |&subject: &usize| {
            let variant = &self.subjects[subject];
            quote!(Subject::#variant)
        };
        let kind = |attr: usize| {
            let variant = &self.attrs[attr].variant;
            quote!(AttrKind::#variant)
        };
        list("subjects", attr.subjects.iter().flatten().map(subject).collect());
        let is_lenient = attr.on_misplaced == Response::Warning;
        list("ignored_on", attr.ignored_on.iter().filter(|_| !is_lenient).map(subject).collect());
        list("params", attr.args.iter().map(|arg| self.param(arg)).collect());
        let propagation = attr.propagation.iter().map(|rule| {
            let (value, mode) = (format!("{:?}", rule.value), &self.model.modes[rule.mode].item.name);
            let reason = self.rule(&format!("it is {value} in mode {mode}"), rule.span);
            let (condition, value) = (self.condition(&Expr::Mode(rule.mode)), ident(&value));
            quote!((#condition, Propagation::#value, #reason))
        });
        list("propagation", propagation.collect());
        list("excludes", attr.excludes.iter().map(|excluded| kind(excluded.0)).collect());
        let requires = attr.requires.iter().map(|&(required, span)| {
            let rule = self.rule(&format!("it needs '{}'", self.model.attrs[required].item.name), span);
            let kind = kind(required);
            quote!((#kind, #rule))
        });
        list("requires", requires.collect());
        fields.extend(is_lenient.then(|| quote!(ignored_on: Subject::ALL)));
        if let Some(ignored) = &attr.ignored {
            let (condition, rule) = (self.condition(&ignored.when.expr), self.rule(&ignored.reason, ignored.when.span));
            fields.push(quote!(ignored: Some((#condition, #rule))));
        }
        let responses =
            [("on_repeat", attr.on_repeat), ("on_mismatch", attr.on_mismatch), ("on_conflict", attr.on_conflict)];
        for (key, response) in responses.into_iter().filter(|(key, _)| attr.field(key).is_some()) {
            let (key, severity) = (ident(key), severity(response));
            fields.push(if response == Response::Allow { quote!(#key: None) } else { quote!(#key: Some(#severity)) });
        }
        if let Some(role) = attr.role {
            let role = &variants(self.model.roles.iter().map(|role| &role.name))[role];
            fields.push(quote!(role: Some(Role::#role)));
        }
        fields
    }

    fn param(&self, arg: &Arg) -> TokenStream {
        let always = Expr::Bool(true);
        let bounds =
            arg.bounds.iter().map(|bound| (bound.is_max, bound.value, bound.mode.map_or(always.clone(), Expr::Mode)));
        let (mut bounds, mut fields): (Vec<_>, Vec<_>) = (bounds.collect(), Vec::new());
        let ty = match &arg.ty {
            ArgType::Int => quote!(Int),
            ArgType::Bool => {
                bounds = vec![(false, 0, always.clone()), (true, 1, always)];
                quote!(Int)
            }
            ArgType::Word { words, on_unknown } => {
                fields.extend((*on_unknown != Response::Error).then(|| quote!(on_unknown: Severity::Warning)));
                quote!(Word(&[#(#words),*]))
            }
            ArgType::String | ArgType::Identifier => quote!(Word(&[])),
            ArgType::Type => quote!(Type),
            ArgType::Enum { source_type, table, closed } => {
                let rows = self.model.tables[*table].rows.len() as i128;
                bounds = vec![(false, 0, closed.expr.clone()), (true, rows - 1, closed.expr.clone())];
                let count = int(rows);
                quote!(Enum { source_type: #source_type, count: #count })
            }
            ArgType::Label | ArgType::Expr => quote!(Label),
        };
        for (key, is_max) in [(quote!(min), false), (quote!(max), true)] {
            let (values, conditions): (Vec<_>, Vec<_>) = bounds
                .iter()
                .filter(|bound| bound.0 == is_max)
                .map(|bound| (int(bound.1), self.condition(&bound.2)))
                .unzip();
            fields.extend((!values.is_empty()).then(|| quote!(#key: &[#((#values, #conditions)),*])));
        }
        let default = arg.default.as_ref().map(|default| match (default, &arg.ty) {
            (Scalar::Int(value), _) => (quote!(Int), int(*value)),
            (other, ty) => {
                let text = other.to_string();
                (if matches!(ty, ArgType::Type) { quote!(Type) } else { quote!(Word) }, quote!(#text.to_owned()))
            }
        });
        fields.extend(default.map(|(variant, value)| quote!(default: Some(|| Value::#variant(#value)))));
        let (name, arity) = (&arg.item.name, ident(&format!("{:?}", arg.arity)));
        with("Param", &fields, quote!(ops::param(#name, ArgType::#ty, Arity::#arity)))
    }
}
