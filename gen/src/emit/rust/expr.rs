//! Rust for expressions, and the patterns that bind the arguments they use.

use std::collections::BTreeMap;

use proc_macro2::{Ident, Literal, TokenStream};
use quote::quote;

use super::names::Scope;
use super::{Emitter, ident, int, pretty};
use crate::model::{ArgType, Arity, Expr, Operator, Scalar, Type};

/// Translates the expressions of one Rust function, in which `options` and `attrs` are in scope.
pub struct Translator<'a> {
    emitter: &'a Emitter<'a>,
    locals: Scope,
    /// The variable for each attribute (`None`) and argument that has been used.
    bound: BTreeMap<(usize, Option<usize>), Ident>,
}

/// How tightly an expression binds, from the loosest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Level {
    Or,
    And,
    Comparison,
    Operand,
}

impl<'a> Translator<'a> {
    pub fn new(emitter: &'a Emitter<'a>) -> Self {
        Translator { emitter, locals: Scope::with("options attrs attr target"), bound: BTreeMap::new() }
    }

    pub fn expr(&mut self, expr: &Expr) -> TokenStream {
        self.at_least(Level::Or, expr)
    }

    /// A pattern for an attribute that binds what the translated expressions use of it.
    pub fn pattern(&self, attr: usize) -> TokenStream {
        let names = &self.emitter.attrs[attr];
        let fields = self.bound.range((attr, Some(0))..(attr + 1, None)).map(|((_, arg), local)| {
            let field = &names.fields[arg.unwrap_or_default()];
            if field == local { quote!(#field) } else { quote!(#field: #local) }
        });
        let (variant, whole) = (&names.variant, self.bound.get(&(attr, None)).into_iter());
        let fields = (!names.fields.is_empty()).then(|| quote!({ #(#fields,)* .. }));
        quote!(#(#whole @)* Attr::#variant #fields)
    }

    fn at_least(&mut self, wanted: Level, expr: &Expr) -> TokenStream {
        let (level, tokens) = self.translate(expr);
        if level < wanted { quote!((#tokens)) } else { tokens }
    }

    fn translate(&mut self, expr: &Expr) -> (Level, TokenStream) {
        let tokens = match expr {
            Expr::Int(value) => int(*value),
            Expr::Bool(value) => quote!(#value),
            Expr::Text(text) => quote!(#text),
            Expr::List(items) => {
                let items = items.iter().map(|item| self.expr(item));
                quote!(&[#(#items),*])
            }
            Expr::Option(option) => {
                let field = &self.emitter.options[*option];
                quote!(options.#field)
            }
            Expr::OneOf(option, words) => {
                let field = &self.emitter.options[*option];
                quote!([#(#words),*].contains(&options.#field))
            }
            Expr::Mode(mode) => {
                let method = &self.emitter.modes[*mode];
                quote!(options.#method())
            }
            Expr::Arg { attr, arg } => self.argument(*attr, *arg),
            Expr::Args(attr) => {
                let whole = self.bind(*attr, None);
                quote!(&ops::args(#whole))
            }
            Expr::Has(attr) => {
                let variant = &self.emitter.attrs[*attr].variant;
                quote!(ops::has(attrs, AttrKind::#variant))
            }
            Expr::Not(inner) => {
                let inner = self.at_least(Level::Operand, inner);
                quote!(!#inner)
            }
            Expr::Binary(operator, left, right) => return self.binary(*operator, left, right),
            Expr::Call(function, args) => {
                let (name, borrow) = (ident(function.name), (function.result == Type::Ints).then(|| quote!(&)));
                let args = args.iter().map(|arg| self.expr(arg));
                quote!(#borrow ops::#name(#(#args),*))
            }
            Expr::Hook(hook, args) => {
                let (method, args) = (&self.emitter.hooks[*hook], args.iter().map(|arg| self.expr(arg)));
                quote!(Hooks::#method(options.hooks #(, #args)*))
            }
            Expr::Invalid => unreachable!("a valid model has no invalid expression"),
        };
        (Level::Operand, tokens)
    }

    fn binary(&mut self, operator: Operator, left: &Expr, right: &Expr) -> (Level, TokenStream) {
        let (level, operands) = match (operator, left, right) {
            (Operator::Or, ..) => (Level::Or, Level::Or),
            (Operator::And, ..) => (Level::And, Level::And),
            _ if operator.is_arithmetic() => {
                let name = ident(&format!("{operator:?}").to_lowercase());
                let (left, right) = (self.expr(left), self.expr(right));
                return (Level::Operand, quote!(ops::#name(#left, #right)));
            }
            // Two literals would be compared as `i32`.
            (_, Expr::Int(left), Expr::Int(right)) => {
                return self.translate(&Expr::Bool(operator.accepts(left.cmp(right))));
            }
            _ => (Level::Comparison, Level::Operand),
        };
        let symbol: TokenStream = operator.symbol().parse().expect("Rust has the same operators");
        let (left, right) = (self.at_least(operands, left), self.at_least(operands, right));
        (level, quote!(#left #symbol #right))
    }

    fn argument(&mut self, attr: usize, index: usize) -> TokenStream {
        let local = self.bind(attr, Some(index));
        let arg = &self.emitter.model.attrs[attr].args[index];
        match (&arg.default, arg.arity, &arg.ty) {
            (Some(Scalar::Text(text)), ..) => {
                let text = Literal::string(text);
                quote!(#local.as_deref().unwrap_or(#text))
            }
            (Some(Scalar::Int(value)), ..) => {
                let value = int(*value);
                quote!(#local.unwrap_or(#value))
            }
            (_, Arity::Variadic, _) => quote!(#local),
            (_, _, ArgType::Int | ArgType::Bool | ArgType::Enum { .. }) => quote!(*#local),
            _ => quote!(#local.as_str()),
        }
    }

    fn bind(&mut self, attr: usize, arg: Option<usize>) -> Ident {
        let model = &self.emitter.model.attrs[attr];
        let name = arg.map_or(&model.item.name, |arg| &model.args[arg].item.name);
        self.bound.entry((attr, arg)).or_insert_with(|| self.locals.snake(name)).clone()
    }
}

impl Emitter<'_> {
    /// `options`, or `_` if these expressions do not use it.
    pub fn options_pattern<'e>(&self, exprs: impl IntoIterator<Item = &'e Expr>) -> TokenStream {
        let uses_options =
            |part: &Expr| matches!(part, Expr::Option(_) | Expr::OneOf(..) | Expr::Mode(_) | Expr::Hook(..));
        if exprs.into_iter().any(|expr| expr.any(uses_options)) { quote!(options) } else { quote!(_) }
    }

    /// The text of a condition as a `fn(&Options) -> bool`.
    pub fn condition(&self, expr: &Expr) -> String {
        match expr {
            Expr::Bool(true) => "ops::always".into(),
            Expr::Mode(mode) => format!("Options::{}", self.modes[*mode]),
            _ => {
                let (options, body) = (self.options_pattern([expr]), Translator::new(self).expr(expr));
                let constant = pretty(quote!(const _: F = |#options| #body;));
                constant.trim_start_matches("const _: F = ").trim_end_matches([';', '\n']).into()
            }
        }
    }
}
