//! Rust for expressions, and the patterns that bind the arguments they use.

use std::collections::BTreeMap;

use proc_macro2::{Ident, TokenStream};
use quote::quote;

use super::names::Scope;
use super::{Emitter, ident, int, pretty};
use crate::model::{Arity, Each, Expr, Fact, Gives, Operator, Scalar, Side, Type};

/// Translates the expressions of one Rust function, in which `options` is in scope. So are `attrs` and `subject` in a
/// lowering, and `own` and `sibling` in a constraint.
pub struct Translator<'a> {
    emitter: &'a Emitter<'a>,
    is_constraint: bool,
    locals: Scope,
    /// The variable for each attribute (`None`) and argument that has been used.
    bound: BTreeMap<(Side, usize, Option<usize>), Ident>,
    /// The variables of the `for`s around the part being translated, with their lists' types and whether they are used.
    variables: Vec<(Ident, Type, bool)>,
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
        let locals = Scope::with("options attrs attr target subject own sibling");
        Translator { emitter, is_constraint: false, locals, bound: BTreeMap::new(), variables: Vec::new() }
    }

    pub fn of_constraint(emitter: &'a Emitter<'a>) -> Self {
        Translator { is_constraint: true, ..Translator::new(emitter) }
    }

    /// The values for a method's parameters.
    pub fn arguments(&mut self, args: &[Expr], params: &[(String, Type)]) -> Vec<TokenStream> {
        let argument = |(arg, param): (&Expr, &(String, Type))| {
            let value = self.expr(arg);
            if param.1 == Type::Float { quote!(ops::float(#value)) } else { value }
        };
        args.iter().zip(params).map(argument).collect()
    }

    /// Translates what is inside a `for` over a list of the type `over`, and gives the pattern of its variable too.
    pub fn within<T>(&mut self, over: Type, translate: impl FnOnce(&mut Self) -> T) -> (TokenStream, T) {
        self.variables.push((self.locals.snake("item"), over, false));
        let inside = translate(self);
        let used = self.variables.pop().filter(|variable| variable.2);
        (used.map_or(quote!(_), |(name, ..)| quote!(#name)), inside)
    }

    /// An iterator over references to a list's elements.
    pub fn elements(&mut self, list: &Expr, over: Type) -> TokenStream {
        let list = self.expr(list);
        if over == Type::Ints { quote!(ops::each::<i128>(#list)) } else { quote!(ops::each::<String>(#list)) }
    }

    pub fn expr(&mut self, expr: &Expr) -> TokenStream {
        self.at_least(Level::Or, expr)
    }

    /// A pattern for an attribute that binds what the translated expressions use of it.
    pub fn pattern(&self, side: Side, attr: usize) -> TokenStream {
        let names = &self.emitter.attrs[attr];
        let fields = self.bound.range((side, attr, Some(0))..(side, attr + 1, None)).map(|((.., arg), local)| {
            let field = &names.fields[arg.unwrap_or_default()];
            if field == local { quote!(#field) } else { quote!(#field: #local) }
        });
        let (variant, whole) = (&names.variant, self.bound.get(&(side, attr, None)).into_iter());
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
            Expr::List(ty, items) => {
                let is_plain = *ty == Type::Ints || items.is_empty();
                let items = items.iter().map(|item| self.expr(item));
                if is_plain { quote!(&[#(#items),*]) } else { quote!(&ops::strings([#(#items),*])) }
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
            Expr::Read(side, fact) => self.read(*side, *fact),
            Expr::Variable(depth) => {
                let (name, over, is_used) = &mut self.variables[*depth];
                *is_used = true;
                if *over == Type::Ints { quote!(*#name) } else { quote!(#name.as_str()) }
            }
            Expr::Each(each) => self.each(each),
            Expr::Not(inner) => {
                let inner = self.at_least(Level::Operand, inner);
                quote!(!#inner)
            }
            Expr::Binary(operator, left, right) => return self.binary(*operator, left, right),
            Expr::Call(function, args) => {
                let (name, args) = (ident(function.op), args.iter().map(|arg| self.expr(arg)));
                let call = quote!(ops::#name(#(#args),*));
                match function.result {
                    Type::Ints | Type::Texts => quote!(&#call),
                    Type::Text => quote!(#call.as_str()),
                    _ => call,
                }
            }
            Expr::Hook(hook, args) => {
                let method = &self.emitter.hooks[*hook];
                let args = self.arguments(args, &self.emitter.model.hooks[*hook].params);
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

    fn each(&mut self, Each { gives, over, list, filter, body }: &Each) -> TokenStream {
        let elements = self.elements(list, *over);
        let kept = (*filter != Expr::Bool(true)).then(|| {
            let (variable, test) = self.within(*over, |inner| inner.expr(filter));
            quote!(.filter(|&#variable| #test))
        });
        let (variable, body) = self.within(*over, |inner| inner.expr(body));
        match gives {
            Gives::All => quote!(#elements #kept.all(|#variable| #body)),
            Gives::Any => quote!(#elements #kept.any(|#variable| #body)),
            Gives::List(Type::Ints) => quote!(&#elements #kept.map(|#variable| #body).collect::<Vec<i128>>()),
            Gives::List(_) => quote!(&#elements #kept.map(|#variable| String::from(#body)).collect::<Vec<_>>()),
        }
    }

    fn read(&mut self, side: Side, fact: Fact) -> TokenStream {
        let (model, entity) = (self.emitter.model, ident(if side == Side::Own { "own" } else { "sibling" }));
        match fact {
            Fact::Subject if self.is_constraint => quote!(#entity.subject),
            Fact::Subject => quote!(subject.name()),
            Fact::Has(attr) => {
                let variant = &self.emitter.attrs[attr].variant;
                if self.is_constraint {
                    quote!(#entity.has(AttrKind::#variant))
                } else {
                    quote!(ops::has(attrs, AttrKind::#variant))
                }
            }
            Fact::Args(attr) => {
                let whole = self.bind(side, attr, None);
                quote!(&ops::args(#whole))
            }
            Fact::Present(attr, arg) if model.attrs[attr].always_has(arg) => quote!(true),
            Fact::Present(attr, index) => {
                let (local, arg) = (self.bind(side, attr, Some(index)), &model.attrs[attr].args[index]);
                match arg.arity {
                    _ if arg.is_nested() => quote!(*#local),
                    Arity::Variadic => quote!(!#local.is_empty()),
                    _ => quote!(#local.is_some()),
                }
            }
            Fact::Known(attr, arg) if !model.attrs[attr].args[arg].is_deferred => quote!(true),
            Fact::Known(attr, arg) => {
                let values = self.values(side, attr, arg);
                quote!(ops::is_known(#values))
            }
            Fact::Arg(attr, arg) => self.argument(side, attr, arg),
        }
    }

    /// The values of an argument, as something to iterate over.
    fn values(&mut self, side: Side, attr: usize, arg: usize) -> TokenStream {
        let local = self.bind(side, attr, Some(arg));
        if self.emitter.model.attrs[attr].always_has(arg) { quote!([#local]) } else { quote!(#local) }
    }

    /// An argument with no value and no default reads as 0 or as empty. The spec's guards keep that from mattering.
    fn argument(&mut self, side: Side, attr: usize, index: usize) -> TokenStream {
        let (local, values) = (self.bind(side, attr, Some(index)), self.values(side, attr, index));
        let attr = &self.emitter.model.attrs[attr];
        let (arg, is_single) = (&attr.args[index], attr.always_has(index));
        let number = int(arg.default.as_ref().and_then(Scalar::int).unwrap_or(0));
        let text = arg.default.as_ref().map(Scalar::to_string).unwrap_or_default();
        match arg.seen_as() {
            Some(Type::Ints) if arg.is_deferred => quote!(&ops::known_ints(#values)),
            Some(Type::Int) if arg.is_deferred => quote!(ops::known_or(#values, #number)),
            Some(Type::Int) if is_single => quote!(*#local),
            Some(Type::Int) => quote!(#local.unwrap_or(#number)),
            Some(Type::Ints | Type::Texts) => quote!(#local),
            Some(Type::Floats | Type::Versions) => quote!(&ops::strings(#local)),
            _ if is_single => quote!(ops::as_str(#local)),
            _ => quote!(ops::text_or(#local, #text)),
        }
    }

    fn bind(&mut self, side: Side, attr: usize, arg: Option<usize>) -> Ident {
        let model = &self.emitter.model.attrs[attr];
        let name = arg.map_or(&model.item.name, |arg| &model.args[arg].path);
        let name = if side == Side::Own { name.clone() } else { format!("sibling_{name}") };
        self.bound.entry((side, attr, arg)).or_insert_with(|| self.locals.snake(&name)).clone()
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
            _ => self
                .conditions
                .borrow_mut()
                .entry(expr.clone())
                .or_insert_with(|| {
                    let (options, body) = (self.options_pattern([expr]), Translator::new(self).expr(expr));
                    let constant = pretty(quote!(const _: F = |#options| #body;));
                    constant.trim_start_matches("const _: F = ").trim_end_matches([';', '\n']).into()
                })
                .clone(),
        }
    }
}
