//! C++ for expressions, and the variables that hold the attributes they read.
//!
//! A text is a `std::string` if it was computed, and else a `std::string_view` of what outlives the statement.

use std::collections::{BTreeMap, BTreeSet};

use super::Emitter;
use super::names::scope;
use super::text::{int, view};
use crate::emit::names::Scope;
use crate::model::{Arity, Constraint, Each, Expr, Fact, Gives, Operator, Scalar, Side, Type};

/// Translates the expressions of one C++ function, in which `options` and `ops` are in scope. So are `attrs`, `attr`
/// and `subject` in a lowering, and `own` and `sibling` in a constraint.
pub struct Translator<'a> {
    emitter: &'a Emitter<'a>,
    constraint: Option<&'a Constraint>,
    locals: Scope,
    /// Those of the function's own names that have been used.
    used: BTreeSet<&'static str>,
    /// The variable for each attribute whose fields have been read.
    bound: BTreeMap<(Side, usize), String>,
    /// The variables of the `for`s around the part being translated, and whether they are used.
    variables: Vec<(String, bool)>,
    /// The name of the variable at each depth.
    loop_names: Vec<String>,
}

/// How an expression binds. Compilers ask for parentheses wherever two of the operators meet.
#[derive(Clone, Copy, PartialEq)]
enum Level {
    Or,
    And,
    Comparison,
    Not,
    Operand,
}

impl<'a> Translator<'a> {
    pub fn new(emitter: &'a Emitter<'a>) -> Self {
        let locals = scope("options attrs attr target subject own sibling name_of");
        let (used, bound) = (BTreeSet::new(), BTreeMap::new());
        Translator { emitter, constraint: None, locals, used, bound, variables: Vec::new(), loop_names: Vec::new() }
    }

    pub fn of_constraint(emitter: &'a Emitter<'a>, constraint: &'a Constraint) -> Self {
        Translator { constraint: Some(constraint), ..Translator::new(emitter) }
    }

    pub fn uses(&self, name: &str) -> bool {
        self.used.contains(name)
    }

    /// A parameter of the function, which has a name only if the translated expressions use it.
    pub fn parameter(&self, ty: &str, name: &str) -> String {
        format!("{ty}{}", if self.uses(name) { name } else { "" })
    }

    /// The declarations that must come before the translated expressions.
    pub fn bindings(&mut self) -> Vec<String> {
        let bound = self.bound.clone();
        let declare = |((side, attr), local): ((Side, usize), String)| {
            format!("const auto {local} = *{}.as<{}>();", self.whole(side, attr), self.emitter.attrs[attr].ty)
        };
        bound.into_iter().map(declare).collect()
    }

    /// The values for a method's parameters.
    pub fn arguments(&mut self, args: &[Expr], params: &[(String, Type)]) -> String {
        let argument = |(arg, param): (&Expr, &(String, Type))| {
            let value = self.expr(arg);
            if param.1 == Type::Float { self.call("float_value", [value]) } else { value }
        };
        args.iter().zip(params).map(argument).collect::<Vec<_>>().join(", ")
    }

    /// Translates what is inside a `for` over a list of the type `over`, and gives the declaration of its variable too.
    pub fn within(&mut self, over: Type, translate: impl FnOnce(&mut Self) -> String) -> (String, String) {
        let depth = self.variables.len();
        if depth == self.loop_names.len() {
            self.loop_names.push(self.locals.snake("item"));
        }
        let name = self.loop_names[depth].clone();
        self.variables.push((name.clone(), false));
        let inside = translate(self);
        let unused = if self.variables.pop().is_some_and(|variable| variable.1) { "" } else { "[[maybe_unused]] " };
        (format!("{unused}{} {name}", if over == Type::Ints { "Int" } else { "std::string_view" }), inside)
    }

    pub fn expr(&mut self, expr: &Expr) -> String {
        self.translate(expr).1
    }

    /// The expression, in parentheses unless it is an operand or of one of the levels `bare`.
    fn operand(&mut self, bare: &[Level], expr: &Expr) -> String {
        let (level, code) = self.translate(expr);
        if level == Level::Operand || bare.contains(&level) { code } else { format!("({code})") }
    }

    fn name(&mut self, name: &'static str) -> &'static str {
        self.used.insert(name);
        name
    }

    fn call(&mut self, function: &str, args: impl IntoIterator<Item = String>) -> String {
        format!("{}::{function}({})", self.name("ops"), args.into_iter().collect::<Vec<_>>().join(", "))
    }

    fn all(&mut self, exprs: &[Expr]) -> Vec<String> {
        exprs.iter().map(|expr| self.expr(expr)).collect()
    }

    fn option(&mut self, option: usize) -> String {
        format!("{}.{}", self.name("options"), self.emitter.options[option])
    }

    fn translate(&mut self, expr: &Expr) -> (Level, String) {
        let code = match expr {
            Expr::Int(value) => int(*value),
            Expr::Bool(value) => value.to_string(),
            Expr::Text(text) => view(text),
            Expr::List(Type::Ints, items) => format!("detail::Ints{{{}}}", self.all(items).join(", ")),
            Expr::List(_, items) => {
                let items = format!("{{{}}}", self.all(items).join(", "));
                self.call("texts", [items])
            }
            Expr::Option(option) => self.option(*option),
            Expr::OneOf(_, words) if words.is_empty() => "false".into(),
            Expr::OneOf(option, words) => {
                let tests: Vec<_> =
                    words.iter().map(|word| format!("{} == {}", self.option(*option), view(word))).collect();
                return (if tests.len() == 1 { Level::Comparison } else { Level::Or }, tests.join(" || "));
            }
            Expr::Mode(mode) => format!("{}.{}()", self.name("options"), self.emitter.modes[*mode]),
            Expr::Read(side, fact) => return self.read(*side, *fact),
            Expr::Variable(depth) => {
                self.variables[*depth].1 = true;
                self.variables[*depth].0.clone()
            }
            Expr::Each(each) => self.each(each),
            Expr::Not(inner) => return (Level::Not, format!("!{}", self.operand(&[], inner))),
            Expr::Binary(operator, left, right) => return self.binary(*operator, left, right),
            Expr::Call(function, args) => {
                let args = self.all(args);
                self.call(function.op, args)
            }
            Expr::Hook(hook, args) => {
                let args = self.arguments(args, &self.emitter.model.hooks[*hook].params);
                format!("{}.hooks->{}({args})", self.name("options"), self.emitter.hooks[*hook])
            }
            Expr::Invalid => unreachable!("a valid model has no invalid expression"),
        };
        (Level::Operand, code)
    }

    fn binary(&mut self, operator: Operator, left: &Expr, right: &Expr) -> (Level, String) {
        let (level, bare): (_, &[Level]) = match operator {
            Operator::Or => (Level::Or, &[Level::Or, Level::Comparison, Level::Not]),
            Operator::And => (Level::And, &[Level::And, Level::Comparison, Level::Not]),
            _ if operator.is_arithmetic() => {
                let args = [self.expr(left), self.expr(right)];
                return (Level::Operand, self.call(&format!("{operator:?}").to_lowercase(), args));
            }
            _ => (Level::Comparison, &[]),
        };
        (level, format!("{} {} {}", self.operand(bare, left), operator.symbol(), self.operand(bare, right)))
    }

    fn lambda(&mut self, over: Type, body: &Expr) -> String {
        let (variable, body) = self.within(over, |inner| inner.expr(body));
        format!("[&]({variable}) {{ return {body}; }}")
    }

    fn each(&mut self, Each { gives, over, list, filter, body }: &Each) -> String {
        let mut list = self.expr(list);
        if *filter != Expr::Bool(true) {
            let test = self.lambda(*over, filter);
            list = self.call("filter", [list, test]);
        }
        let function = match gives {
            Gives::All => "all",
            Gives::Any => "any",
            Gives::List(Type::Ints) => "map<detail::Ints>",
            Gives::List(_) => "map<detail::Texts>",
        };
        let body = self.lambda(*over, body);
        self.call(function, [list, body])
    }

    fn entity(&mut self, side: Side) -> &'static str {
        self.name(if side == Side::Own { "own" } else { "sibling" })
    }

    /// An attribute as an `Attr`.
    fn whole(&mut self, side: Side, attr: usize) -> String {
        match self.constraint.and_then(|constraint| constraint.named_on(side).iter().position(|named| *named == attr)) {
            Some(at) => format!("{}.named({at})", self.entity(side)),
            None => "attr".into(),
        }
    }

    fn field(&mut self, side: Side, attr: usize, arg: usize) -> String {
        let name = &self.emitter.model.attrs[attr].item.name;
        let name = if side == Side::Own { name.clone() } else { format!("sibling_{name}") };
        let local = self.bound.entry((side, attr)).or_insert_with(|| self.locals.snake(&name));
        format!("{local}.{}", self.emitter.attrs[attr].fields[arg])
    }

    fn read(&mut self, side: Side, fact: Fact) -> (Level, String) {
        let (model, is_constraint) = (self.emitter.model, self.constraint.is_some());
        let code = match fact {
            Fact::Subject if is_constraint => format!("{}.subject", self.entity(side)),
            Fact::Subject => "name_of(subject)".into(),
            Fact::Has(attr) if is_constraint => format!("{}.has({})", self.entity(side), self.emitter.attrs[attr].kind),
            Fact::Has(attr) => self.call("has", ["attrs".into(), self.emitter.attrs[attr].kind.clone()]),
            Fact::Args(attr) => {
                let whole = self.whole(side, attr);
                self.call("args", [whole])
            }
            Fact::Present(attr, arg) if model.attrs[attr].always_has(arg) => "true".into(),
            Fact::Present(attr, index) => {
                let (field, arg) = (self.field(side, attr, index), &model.attrs[attr].args[index]);
                match arg.arity {
                    _ if arg.is_nested() => field,
                    Arity::Variadic => return (Level::Not, format!("!{field}.empty()")),
                    _ => format!("{field}.has_value()"),
                }
            }
            Fact::Known(attr, arg) if !model.attrs[attr].args[arg].is_deferred => "true".into(),
            Fact::Known(attr, arg) => {
                let field = self.field(side, attr, arg);
                self.call("is_known", [field])
            }
            Fact::Arg(attr, arg) => self.argument(side, attr, arg),
        };
        (Level::Operand, code)
    }

    /// An argument with no value and no default reads as 0 or as empty. The spec's guards keep that from mattering.
    fn argument(&mut self, side: Side, attr: usize, index: usize) -> String {
        let (field, attr) = (self.field(side, attr, index), &self.emitter.model.attrs[attr]);
        let (arg, is_single) = (&attr.args[index], attr.always_has(index));
        let number = int(arg.default.as_ref().and_then(Scalar::int).unwrap_or(0));
        let text = view(&arg.default.as_ref().map(Scalar::to_string).unwrap_or_default());
        match arg.seen_as() {
            Some(Type::Ints) if arg.is_deferred => self.call("known_ints", [field]),
            Some(Type::Int) if arg.is_deferred => self.call("known_or", [field, number]),
            Some(Type::Int) if !is_single => format!("{field}.value_or({number})"),
            Some(Type::Int | Type::Ints | Type::Texts) => field,
            Some(Type::Floats | Type::Versions) => self.call("as_texts", [field]),
            Some(Type::Text) if is_single => field,
            _ if is_single => format!("{field}.text"),
            _ => self.call("text_or", [field, text]),
        }
    }
}
