//! Resolves the names in an expression and checks its types.

use std::ops::Range;

use super::Names;
use super::parse::{self, Kind, Tree};
use crate::load::node::{Node, Value};
use crate::model::{Arity, Condition, EffectCall, Expr, FUNCTIONS, LanguageOption, Model, Operator, Scalar, Type};
use crate::problem::Problems;
use crate::source::Span;

/// Where an expression stands, which decides what it may name.
#[derive(Clone, Copy)]
pub enum Place<'a> {
    /// Options, but none of these modes.
    Mode(&'a Names<'a>),
    /// Options and modes.
    Condition,
    /// Also `attribute.argument`.
    Constraint(&'a Names<'a>),
    /// Also the arguments of one attribute, and `has(attribute)`.
    Effect(&'a Names<'a>, usize),
}

/// An expression and its type. It has none if an error has been reported.
type Typed = (Expr, Option<Type>);
const INVALID: Typed = (Expr::Invalid, None);

pub fn condition(node: &Node, place: Place, model: &Model, problems: &mut Problems) -> Condition {
    match &node.value {
        Value::Bool(value) => Condition::constant(*value, node.span),
        _ => {
            let text = node.text().unwrap_or_default().trim().into();
            Condition { expr: predicate(node, place, model, problems), text, span: node.span }
        }
    }
}

/// An expression that must be a truth value.
pub fn predicate(node: &Node, place: Place, model: &Model, problems: &mut Problems) -> Expr {
    let Some(text) = node.text() else { return Expr::Invalid };
    let mut checker = Checker { model, place, problems, text, span: node.span };
    checker.parsed(parse::expression(text)).map_or(Expr::Invalid, |tree| checker.expect(&tree, Type::Bool))
}

pub fn effect(node: &Node, place: Place, model: &Model, problems: &mut Problems) -> Option<EffectCall> {
    let text = node.text()?;
    let mut checker = Checker { model, place, problems, text, span: node.span };
    let tree = checker.parsed(parse::effect(text))?;
    let Kind::Call(name, args) = &tree.call.kind else { return None };
    let targets = Names::of_items("target", model.targets.iter().map(|target| &target.item));
    let target = targets.find(tree.target, node.span, checker.problems)?;
    let effects = &model.targets[target].effects;
    let at = checker.within(&tree.call.at);
    let effect =
        Names::of_items("effect", effects.iter().map(|effect| &effect.item)).find(name, at, checker.problems)?;
    let params: Vec<Type> = effects[effect].params.iter().map(|param| param.1).collect();
    let args = checker.arguments(name, args, &params, at)?;
    let when = tree.condition.map(|condition| checker.expect(&condition, Type::Bool));
    Some(EffectCall { target, effect, args, when, text: text.trim().into(), span: node.span })
}

struct Checker<'a> {
    model: &'a Model,
    place: Place<'a>,
    problems: &'a mut Problems,
    text: &'a str,
    span: Span,
}

impl Checker<'_> {
    /// The place of some of the text. It is the whole string if escapes make the two differ.
    fn within(&self, at: &Range<usize>) -> Span {
        let start = self.span.start + 1;
        let is_plain = self.span.end - self.span.start == self.text.len() + 2;
        if is_plain { Span::new(self.span.file, start + at.start..start + at.end) } else { self.span }
    }

    fn parsed<T>(&mut self, result: Result<T, parse::Error>) -> Option<T> {
        let report = |error: parse::Error| {
            self.problems.error(error.code, self.within(&(error.at..error.at)), error.message).help(error.help);
        };
        result.map_err(report).ok()
    }

    fn ill_typed(&mut self, at: &Range<usize>, message: String, help: &str) -> Typed {
        self.problems.error("ill-typed", self.within(at), message).help(help);
        INVALID
    }

    fn expect(&mut self, tree: &Tree, wanted: Type) -> Expr {
        match self.check(tree) {
            (expr, Some(found)) if found == wanted => expr,
            (_, Some(found)) => {
                let help = match (wanted, found) {
                    (Type::Bool, _) => "compare it with a value; after `!`, put the comparison in parentheses",
                    (Type::Ints, Type::Int) => "put it in square brackets",
                    _ => "use a value of the right type",
                };
                let text = &self.text[tree.at.clone()];
                self.ill_typed(&tree.at, format!("expected {}, but `{text}` is {}", wanted.name(), found.name()), help)
                    .0
            }
            (_, None) => Expr::Invalid,
        }
    }

    fn check(&mut self, tree: &Tree) -> Typed {
        use Operator::{Add, And, Div, Mul, Or, Rem, Sub};
        let computes = matches!(tree.kind, Kind::List(_) | Kind::Call(..) | Kind::Member(..))
            || matches!(tree.kind, Kind::Binary(operator, ..) if operator.is_arithmetic());
        if computes && matches!(self.place, Place::Mode(_) | Place::Condition) {
            let help = "use only options, values, `== != < <= > >= && || !` and parentheses";
            return self.ill_typed(&tree.at, "a condition cannot compute values".into(), help);
        }
        match &tree.kind {
            Kind::Int(digits) => match digits.parse() {
                Ok(int) if (i64::MIN.into()..=u64::MAX.into()).contains(&int) => (Expr::Int(int), Some(Type::Int)),
                _ => self.ill_typed(&tree.at, "this integer does not fit in 64 bits".into(), "use a smaller one"),
            },
            Kind::Text(text) => (Expr::Text((*text).into()), Some(Type::Text)),
            Kind::Name(name) => self.name(name, &tree.at),
            Kind::Member(attr, arg) => self.member(attr, arg, &tree.at),
            Kind::List(items) => {
                (Expr::List(items.iter().map(|item| self.expect(item, Type::Int)).collect()), Some(Type::Ints))
            }
            Kind::Call(name, args) => self.call(name, args, &tree.at),
            Kind::Not(inner) => match self.expect(inner, Type::Bool) {
                Expr::Invalid => INVALID,
                inner => (Expr::Not(inner.into()), Some(Type::Bool)),
            },
            Kind::Binary(operator @ (And | Or | Add | Sub | Mul | Div | Rem), left, right) => {
                let ty = if matches!(operator, And | Or) { Type::Bool } else { Type::Int };
                (Expr::Binary(*operator, self.expect(left, ty).into(), self.expect(right, ty).into()), Some(ty))
            }
            Kind::Binary(operator, left, right) => self.comparison(*operator, left, right, &tree.at),
        }
    }

    fn comparison(&mut self, operator: Operator, left: &Tree, right: &Tree, at: &Range<usize>) -> Typed {
        let words = self.word_comparison(operator, left, right, false);
        if let Some(expr) = words.or_else(|| self.word_comparison(operator, right, left, true)) {
            return (expr, Some(Type::Bool));
        }
        let is_chain = matches!(left.kind, Kind::Binary(..));
        let ((left, Some(left_type)), (right, Some(right_type))) = (self.check(left), self.check(right)) else {
            return INVALID;
        };
        let is_equality = matches!(operator, Operator::Eq | Operator::Ne);
        if left_type != right_type || left_type == Type::Ints || left_type != Type::Int && !is_equality {
            let message =
                format!("`{}` cannot compare {} with {}", operator.symbol(), left_type.name(), right_type.name());
            let help = match (left_type, right_type) {
                (Type::Bool, Type::Int) if is_chain => "join two comparisons with `&&`",
                _ => "compare two integers, or test two like values with `==` or `!=`",
            };
            return self.ill_typed(at, message, help);
        }
        if let (Expr::Option(option), Expr::Int(int)) | (Expr::Int(int), Expr::Option(option)) = (&left, &right) {
            self.lint_comparison(&self.model.options[*option], is_equality, *int, at);
        }
        (Expr::Binary(operator, left.into(), right.into()), Some(Type::Bool))
    }

    /// Warns of a comparison of an option with a number that probably does not mean what it was meant to.
    fn lint_comparison(&mut self, option: &LanguageOption, is_equality: bool, int: i128, at: &Range<usize>) {
        let (name, values, span) = (&option.item.name, &option.values, self.within(at));
        if is_equality && !values.contains(&Scalar::Int(int)) {
            self.problems
                .warning("unlisted-value", span, format!("`{name}` is never {int}"))
                .also(option.item.span, "its values are listed here")
                .help("correct the number, or add it to `values`");
        } else if !is_equality && !values.is_sorted_by_key(Scalar::int) {
            self.problems
                .warning(
                    "unordered-values",
                    span,
                    format!("`{name}` is compared by size, not in the order of its values"),
                )
                .also(option.item.span, "these do not rise")
                .help("sort the values; or make them strings, which are ordered as they are listed");
        }
    }

    /// Compares an option of strings with one of its values, by their order in `values`.
    fn word_comparison(&mut self, operator: Operator, option: &Tree, word: &Tree, swapped: bool) -> Option<Expr> {
        let Kind::Name(name) = option.kind else { return None };
        let Some((Expr::Option(option), Some(Type::Text))) = self.lookup(name) else { return None };
        let text = match word.kind {
            Kind::Text(text) => text,
            Kind::Name(name) if self.lookup(name).is_none() => name,
            _ => return None,
        };
        let values: Vec<String> = self.model.options[option].values.iter().map(Scalar::to_string).collect();
        let Some(position) = values.iter().position(|value| value == text) else {
            let at = self.within(&word.at);
            self.problems.unknown("unknown-value", "value", text, at, values.iter().map(String::as_str));
            return Some(Expr::Invalid);
        };
        let order = |index: usize| if swapped { position.cmp(&index) } else { index.cmp(&position) };
        let accepted = values.into_iter().enumerate().filter(|(index, _)| operator.accepts(order(*index)));
        Some(Expr::OneOf(option, accepted.map(|(_, value)| value).collect()))
    }

    /// What a bare name stands for. An argument that cannot be used has no type.
    fn lookup(&self, name: &str) -> Option<Typed> {
        if let Ok(value) = name.parse() {
            return Some((Expr::Bool(value), Some(Type::Bool)));
        }
        if let Place::Effect(_, attr) = self.place
            && let Some(found) = self.argument(attr, name)
        {
            return Some(found);
        }
        if let Some(option) = self.model.options.iter().position(|option| option.item.name == name) {
            return Some(match self.model.options[option].values.first() {
                Some(Scalar::Int(_)) => (Expr::Option(option), Some(Type::Int)),
                Some(Scalar::Bool(_)) => (Expr::Option(option), Some(Type::Bool)),
                Some(Scalar::Text(_)) => (Expr::Option(option), Some(Type::Text)),
                None => INVALID,
            });
        }
        let mode = self.model.modes.iter().position(|mode| mode.item.name == name)?;
        Some((Expr::Mode(mode), Some(Type::Bool)))
    }

    fn argument(&self, attr: usize, name: &str) -> Option<Typed> {
        let args = &self.model.attrs[attr].args;
        let Some(arg) = args.iter().position(|arg| arg.item.name == name) else { return self.whole(attr, name) };
        let ty = match (args[arg].arity, args[arg].ty.value_type()) {
            (Arity::Variadic, Some(Type::Int)) => Some(Type::Ints),
            (Arity::Variadic, _) => None,
            (Arity::Optional, _) if args[arg].default.is_none() => None,
            (_, ty) => ty,
        };
        Some((Expr::Arg { attr, arg }, ty))
    }

    /// What every attribute has, whatever its arguments are called.
    fn whole(&self, attr: usize, name: &str) -> Option<Typed> {
        match name {
            "args" => Some((Expr::Args(attr), Some(Type::Ints))),
            "name" => Some((Expr::Text(self.model.attrs[attr].item.name.clone()), Some(Type::Text))),
            _ => None,
        }
    }

    fn usable(&mut self, found: Typed, at: &Range<usize>) -> Typed {
        let (Expr::Arg { .. }, None) = found else { return found };
        let message =
            format!("`{}` is not always one integer, one string or a list of integers", &self.text[at.clone()]);
        self.ill_typed(at, message, "give the argument a `default`, or use `args`: the integers as written")
    }

    fn name(&mut self, name: &str, at: &Range<usize>) -> Typed {
        if let Some(found) = self.lookup(name) {
            return self.usable(found, at);
        }
        let model = self.model;
        let (what, args) = match self.place {
            Place::Mode(modes) if modes.index.contains_key(name) => {
                let message = format!("`{name}` is a mode, and a mode can name only options");
                self.problems.error("unknown-name", self.within(at), message).help("write out its condition here");
                return INVALID;
            }
            Place::Mode(_) => ("option", &[][..]),
            Place::Effect(_, attr) => ("argument, option or mode", &model.attrs[attr].args[..]),
            _ => ("option or mode", &[][..]),
        };
        let items = model.options.iter().map(|option| &option.item).chain(model.modes.iter().map(|mode| &mode.item));
        let known = args.iter().map(|arg| &arg.item).chain(items).map(|item| item.name.as_str());
        self.problems.unknown("unknown-name", what, name, self.within(at), known);
        INVALID
    }

    fn member(&mut self, attr: &str, arg: &str, at: &Range<usize>) -> Typed {
        if let (Place::Effect(_, own), "self") = (self.place, attr)
            && let Some(found) = self.whole(own, arg)
        {
            return found;
        }
        let Place::Constraint(attrs) = self.place else {
            return self.ill_typed(at, "an effect sees only its own attribute's arguments".into(), "use the bare name");
        };
        let Some(attr) = attrs.find(attr, self.within(at), self.problems) else { return INVALID };
        if let Some(found) = self.argument(attr, arg) {
            return self.usable(found, at);
        }
        let known = self.model.attrs[attr].args.iter().map(|arg| arg.item.name.as_str()).chain(["args"]);
        self.problems.unknown("unknown-name", "argument", arg, self.within(at), known);
        INVALID
    }

    fn call(&mut self, name: &str, args: &[Tree], at: &Range<usize>) -> Typed {
        let span = self.within(at);
        if let (Place::Effect(attrs, _), "has", [Tree { kind: Kind::Name(attr), .. }]) = (self.place, name, args) {
            return attrs.find(attr, span, self.problems).map_or(INVALID, |attr| (Expr::Has(attr), Some(Type::Bool)));
        }
        let hooks = &self.model.hooks;
        if let Some(hook) = hooks.iter().position(|hook| hook.item.name == name) {
            let params: Vec<Type> = hooks[hook].params.iter().map(|param| param.1).collect();
            let args = self.arguments(name, args, &params, span);
            return args.map_or(INVALID, |args| (Expr::Hook(hook, args), Some(Type::Bool)));
        }
        let Some(function) = FUNCTIONS.iter().find(|function| function.name == name) else {
            let known =
                FUNCTIONS.iter().map(|known| known.name).chain(hooks.iter().map(|hook| hook.item.name.as_str()));
            self.problems.unknown("unknown-name", "function", name, span, known);
            return INVALID;
        };
        match self.arguments(name, args, function.params, span) {
            // The length bounds an allocation in generated code, so no user's value may decide it.
            Some(args) if name == "pad" && !matches!(args[1], Expr::Int(0..=64) | Expr::Invalid) => {
                self.ill_typed(at, "`pad` needs a fixed length".into(), "give it a number from 0 to 64")
            }
            Some(args) => (Expr::Call(function, args), Some(function.result)),
            None => INVALID,
        }
    }

    fn arguments(&mut self, name: &str, args: &[Tree], params: &[Type], span: Span) -> Option<Vec<Expr>> {
        if args.len() != params.len() {
            let types: Vec<_> = params.iter().map(|ty| ty.name()).collect();
            let message = format!("the wrong number of values for `{name}`: {}, not {}", args.len(), params.len());
            self.problems.error("ill-typed", span, message).help(format!("call it as `{name}({})`", types.join(", ")));
            return None;
        }
        Some(args.iter().zip(params).map(|(arg, ty)| self.expect(arg, *ty)).collect())
    }
}
