//! Resolves the names in an expression and checks its types.

mod calls;
mod comparisons;
mod guards;
mod names;

use std::ops::Range;

use super::Names;
use super::parse::{self, Binding, Kind, Tree};
use crate::edit::Edit;
use crate::limits;
use crate::load::node::{Node, Value};
use crate::model::{Condition, Each, EffectCall, Expr, Fact, Gives, Model, Operator, Side, Type};
use crate::problem::Problems;
use crate::source::Span;

/// Where an expression stands, which decides what it may name.
#[derive(Clone, Copy)]
pub enum Place<'a> {
    /// Options, but none of these modes.
    Mode(&'a Names<'a>),
    /// Options and modes.
    Condition,
    /// Also `attribute.argument`, the subject, and the same of a sibling.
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
    let Some(mut checker) = Checker::new(node, place, model, problems) else { return Expr::Invalid };
    checker.parsed(parse::expression(checker.text)).map_or(Expr::Invalid, |tree| checker.expect(&tree, Type::Bool))
}

pub fn effect(node: &Node, place: Place, model: &Model, problems: &mut Problems) -> Option<EffectCall> {
    let mut checker = Checker::new(node, place, model, problems)?;
    let tree = checker.parsed(parse::effect(checker.text))?;
    let Kind::Call(name, args) = &tree.call.kind else { return None };
    let targets = Names::of_items("target", model.targets.iter().map(|target| &target.item));
    let target = checker.find(&targets, &tree.target)?;
    let effects = &model.targets[target].effects;
    let effect = checker.find(&Names::of_items("effect", effects.iter().map(|effect| &effect.item)), name)?;
    checker.sees_subject = model.targets[target].subjects.is_some();
    // The condition guards the list as it does the values, but it can be checked only once the variable is bound.
    checker.unguarded = Some(Vec::new());
    let each = tree.binding.as_ref().map(|binding| checker.bind(binding));
    let unguarded = checker.unguarded.take().unwrap_or_default();
    let when = tree.condition.map(|condition| checker.expect(&condition, Type::Bool));
    checker.assumed = when.as_ref().map_or(Vec::new(), |when| guards::implied(when, true));
    for (side, fact, at) in unguarded {
        checker.is_guarded(side, fact, &at);
    }
    let params: Vec<Type> = effects[effect].params.iter().map(|param| param.1).collect();
    let args = checker.arguments(name.text, args, &params, &tree.call.at)?;
    Some(EffectCall { target, effect, args, each, when, text: checker.text.trim().into(), span: node.span })
}

struct Checker<'a> {
    model: &'a Model,
    place: Place<'a>,
    problems: &'a mut Problems,
    node: &'a Node,
    text: &'a str,
    sees_subject: bool,
    /// The variables of the `for`s around the part being checked.
    variables: Vec<Variable>,
    /// What is true whenever that part is evaluated. `None` stands for a guard that was reported as wrong.
    assumed: Vec<Option<(Side, Fact)>>,
    /// If present, collects the reads that need a guard, for a later check.
    unguarded: Option<Vec<(Side, Fact, Range<usize>)>>,
}

struct Variable {
    name: String,
    span: Span,
    ty: Option<Type>,
    list: Expr,
}

impl<'a> Checker<'a> {
    fn new(node: &'a Node, place: Place<'a>, model: &'a Model, problems: &'a mut Problems) -> Option<Self> {
        let (text, sees_subject) = (node.text()?, matches!(place, Place::Constraint(_)));
        let (variables, assumed) = (Vec::new(), Vec::new());
        Some(Checker { model, place, problems, node, text, sees_subject, variables, assumed, unguarded: None })
    }

    fn parsed<T>(&mut self, result: Result<T, parse::Error>) -> Option<T> {
        let report = |error: parse::Error| {
            let edit = error.replacement.map(|(bytes, text)| Edit::Replace(self.node.within(&bytes), text));
            self.problems
                .error(error.code, self.node.within(&(error.at..error.at)), error.message)
                .help(error.help)
                .edit(edit);
        };
        result.map_err(report).ok()
    }

    fn ill_typed(&mut self, at: &Range<usize>, message: impl Into<String>, help: &str) -> Typed {
        self.problems.error("ill-typed", self.node.within(at), message).help(help);
        INVALID
    }

    /// The same, for a part that only needs something around it.
    fn unwrapped(&mut self, at: &Range<usize>, message: String, help: &str, around: [&'static str; 2]) -> Typed {
        let span = self.node.within(at);
        self.problems.error("ill-typed", span, message).help(help).edit(Edit::Wrap(span, around[0], around[1]));
        INVALID
    }

    fn expect(&mut self, tree: &Tree, wanted: Type) -> Expr {
        let found = self.check(tree);
        self.convert(tree, found, wanted)
    }

    fn convert(&mut self, tree: &Tree, (expr, found): Typed, wanted: Type) -> Expr {
        let Some(found) = found else { return Expr::Invalid };
        converted(&expr, found, wanted).unwrap_or_else(|| {
            let at = &tree.at;
            let message = format!("expected {}, but `{}` is {}", wanted.name(), &self.text[at.clone()], found.name());
            let invalid = match (wanted, found) {
                (Type::Bool, _) => {
                    self.ill_typed(at, message, "compare it with a value; after `!`, put the comparison in parentheses")
                }
                _ if found.list() == Some(wanted) => {
                    self.unwrapped(at, message, "put it in square brackets", ["[", "]"])
                }
                (Type::Text, Type::Int) => self.unwrapped(at, message, "pass it to `string`", ["string(", ")"]),
                _ => self.ill_typed(at, message, "use a value of the right type"),
            };
            invalid.0
        })
    }

    fn check(&mut self, tree: &Tree) -> Typed {
        use Operator::{And, Or};
        let computes = match &tree.kind {
            Kind::Float(_) | Kind::List(_) | Kind::Call(..) | Kind::Index(..) => true,
            Kind::Path(names) => names.len() > 1,
            Kind::Binary(operator, ..) => operator.is_arithmetic(),
            _ => false,
        };
        if computes && matches!(self.place, Place::Mode(_) | Place::Condition) {
            let help = "use only options, values, `== != < <= > >= && || !` and parentheses";
            return self.ill_typed(&tree.at, "a condition cannot compute values", help);
        }
        match &tree.kind {
            Kind::Int(digits) => match digits.parse() {
                Ok(int) if (i64::MIN.into()..=u64::MAX.into()).contains(&int) => (Expr::Int(int), Some(Type::Int)),
                _ => self.ill_typed(&tree.at, "this integer does not fit in 64 bits", "use a smaller one"),
            },
            Kind::Float(digits) if crate::logic::functions::finite(digits).is_none() => {
                self.ill_typed(&tree.at, "this number is not finite", "use a smaller one")
            }
            Kind::Float(digits) => (Expr::Text((*digits).into()), Some(Type::Float)),
            Kind::Text(text) => (Expr::Text((*text).into()), Some(Type::Text)),
            Kind::Path(names) => self.path(names, &tree.at),
            Kind::List(items) => self.list(items),
            Kind::Call(name, args) => self.call(name, args, &tree.at),
            Kind::Each(..) => {
                self.unwrapped(&tree.at, "this function takes no `for`".into(), "put it in square brackets", ["[", "]"])
            }
            Kind::Index(list, index) => self.index(list, index),
            Kind::Not(inner) => match self.expect(inner, Type::Bool) {
                Expr::Invalid => INVALID,
                inner => (inner.negated(), Some(Type::Bool)),
            },
            Kind::Binary(operator @ (And | Or), left, right) => {
                let left = self.expect(left, Type::Bool);
                let right = self.assuming(&left, *operator == And, |checker| checker.expect(right, Type::Bool));
                (Expr::binary(*operator, left, right), Some(Type::Bool))
            }
            Kind::Binary(operator, left, right) if operator.is_arithmetic() => match self.check(left) {
                (first, Some(Type::Text)) if *operator == Operator::Add => {
                    (Expr::call("concat", vec![first, self.expect(right, Type::Text)]), Some(Type::Text))
                }
                (_, None) => (Expr::Invalid, self.check(right).1.filter(|ty| *ty == Type::Int)),
                first => {
                    let (left, right) = (self.convert(left, first, Type::Int), self.expect(right, Type::Int));
                    (Expr::binary(*operator, left, right), Some(Type::Int))
                }
            },
            Kind::Binary(operator, left, right) => self.comparison(*operator, left, right, &tree.at),
        }
    }

    fn list(&mut self, items: &[Tree]) -> Typed {
        let Some((head, rest)) = items.split_first() else {
            return (Expr::List(Type::Ints, Vec::new()), Some(Type::Ints));
        };
        if let Kind::Each(..) = head.kind {
            return self.each(head, None);
        }
        let first = self.check(head);
        let Some(found) = first.1 else { return INVALID };
        let (element, list) = found.list().map_or((Type::Int, Type::Ints), |list| (found, list));
        let mut exprs = vec![self.convert(head, first, element)];
        exprs.extend(rest.iter().map(|item| self.expect(item, element)));
        (Expr::List(list.held_as(), exprs), Some(list))
    }

    /// An expression that must be a list, and the type of its elements.
    fn elements(&mut self, tree: &Tree) -> Typed {
        let (expr, Some(found)) = self.check(tree) else { return INVALID };
        if found.element().is_none() {
            let message = format!("expected a list, but `{}` is {}", &self.text[tree.at.clone()], found.name());
            return self.ill_typed(&tree.at, message, "use a variadic argument, `args`, or values in square brackets");
        }
        (expr, found.element())
    }

    fn index(&mut self, list: &Tree, index: &Tree) -> Typed {
        let ((list, element), index) = (self.elements(list), self.expect(index, Type::Int));
        let op = if element == Some(Type::Int) { "at" } else { "text_at" };
        element.map_or(INVALID, |_| (Expr::call(op, vec![list, index]), element))
    }

    /// Brings a variable into scope, and gives its list with the type as which that is held.
    fn bind(&mut self, Binding { variable, list }: &Binding) -> (Expr, Type) {
        let ((list, ty), span) = (self.elements(list), self.node.within(&variable.at));
        if self.variables.len() == limits::LOOP_NESTING {
            let message = format!("past the limit of {} nested `for`s", limits::LOOP_NESTING);
            self.problems.error("limit", span, message).help("use a hook");
        }
        self.variables.push(Variable { name: variable.text.into(), span, ty, list: list.clone() });
        (list, ty.and_then(Type::list).map_or(Type::Ints, Type::held_as))
    }

    /// `body for variable in list if filter`, as a truth value or with `None` as a list.
    fn each(&mut self, tree: &Tree, gives: Option<Gives>) -> Typed {
        let Kind::Each(body, binding, filter) = &tree.kind else {
            return self.ill_typed(&tree.at, "expected a `for`", "write it as `all(x > 0 for x in list)`");
        };
        let (list, over) = self.bind(binding);
        let filter = filter.as_ref().map_or(Expr::Bool(true), |filter| self.expect(filter, Type::Bool));
        let found = self.assuming(&filter, true, |checker| checker.check(body));
        self.variables.pop();
        let (element, result) = match (gives, found.1) {
            (Some(_), _) => (Type::Bool, Type::Bool),
            (None, None) => return INVALID,
            (None, Some(ty)) => ty.list().map_or((Type::Int, Type::Ints), |list| (ty, list)),
        };
        let (gives, body) = (gives.unwrap_or(Gives::List(result.held_as())), self.convert(body, found, element));
        (Expr::Each(Each { gives, over, list, filter, body }.into()), Some(result))
    }
}

/// An expression as a value of another type, if it can stand for one.
fn converted(expr: &Expr, found: Type, wanted: Type) -> Option<Expr> {
    match (expr, found, wanted) {
        _ if found == wanted || found.held_as() == wanted => Some(expr.clone()),
        (Expr::List(_, items), _, Type::Texts) if items.is_empty() => Some(Expr::List(Type::Texts, Vec::new())),
        (Expr::Int(int), _, Type::Float) => Some(Expr::Text(int.to_string())),
        (_, Type::Int, Type::Float) => Some(Expr::call("digits", vec![expr.clone()])),
        // `'1.2.3'`, `1.2` and `1` are all versions.
        (Expr::Int(int @ 0..), _, Type::Version) => Some(Expr::Text(int.to_string())),
        (Expr::Text(text), _, Type::Version) => crate::logic::functions::version(text).map(|_| expr.clone()),
        _ => None,
    }
}
