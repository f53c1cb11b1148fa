//! Checks calls: of hooks, of functions, and of the forms that take a name or a `for`.

use std::ops::Range;

use super::names::Reached;
use super::{Checker, INVALID, Typed, converted};
use crate::model::{Expr, FORMS, FUNCTIONS, Fact, Function, Gives, Operator, Type};
use crate::resolve::Names;
use crate::resolve::parse::{Kind, Name, Tree};

impl Checker<'_> {
    pub fn call(&mut self, name: &Name, args: &[Tree], at: &Range<usize>) -> Typed {
        let (hooks, span) = (&self.model.hooks, self.node.within(&name.at));
        if let Some(hook) = hooks.iter().position(|hook| hook.item.name == name.text) {
            self.problems.link(span, hooks[hook].item.span);
            let params: Vec<Type> = hooks[hook].params.iter().map(|param| param.1).collect();
            let args = self.arguments(name.text, args, &params, at);
            return args.map_or(INVALID, |args| (Expr::Hook(hook, args), Some(Type::Bool)));
        }
        match (name.text, args) {
            ("all", [each]) => self.each(each, Some(Gives::All)),
            ("any", [each]) => self.each(each, Some(Gives::Any)),
            ("has" | "known" | "on", [Tree { kind: Kind::Path(names), at }]) => {
                let test = if name.text == "on" { self.on(names, at) } else { self.test(name.text, names, at) };
                test.map_or(INVALID, |test| (test, Some(Type::Bool)))
            }
            ("all" | "any", _) => self.ill_typed(at, "expected a `for`", "write it as `all(x > 0 for x in list)`"),
            ("has" | "known" | "on", _) => {
                self.ill_typed(at, format!("`{}` takes one name", name.text), "write the name without quotes")
            }
            _ if FUNCTIONS.iter().any(|function| function.name == name.text) => self.function(name.text, args, at),
            _ => {
                let mut known: Vec<&str> =
                    FUNCTIONS.iter().map(|known| known.name).filter(|name| !name.is_empty()).collect();
                known.dedup();
                known.extend(FORMS.into_iter().chain(hooks.iter().map(|hook| hook.item.name.as_str())));
                self.problems.unknown("unknown-name", "function", name.text, span, known);
                INVALID
            }
        }
    }

    /// `has(path)` or `known(path)`.
    fn test(&mut self, form: &str, names: &[Name], at: &Range<usize>) -> Option<Expr> {
        let (side, reached) = self.reach(names, at, form == "has")?;
        let fact = match (form, reached) {
            ("has", Reached::Attr(attr)) => Fact::Has(attr),
            ("has", Reached::Arg(attr, arg)) => Fact::Present(attr, arg),
            ("known", Reached::Arg(attr, arg)) => Fact::Known(attr, arg),
            ("known", Reached::Args(attr)) => {
                let args = self.model.attrs[attr].args.iter().enumerate().filter(|(_, arg)| arg.is_deferred);
                let each = args.map(|(arg, _)| Expr::Read(side, Fact::Known(attr, arg)));
                return each.reduce(|all, next| Expr::binary(Operator::And, all, next)).or(Some(Expr::Bool(true)));
            }
            _ => {
                let help = "give `has` an attribute or an argument, and `known` an argument or `args`";
                self.ill_typed(at, format!("`{form}` cannot test this"), help);
                return None;
            }
        };
        Some(Expr::Read(side, fact))
    }

    /// `on(subject)`, which also holds for the subjects within that one.
    fn on(&mut self, names: &[Name], at: &Range<usize>) -> Option<Expr> {
        let (side, [name]) = self.side(names) else {
            self.ill_typed(at, "`on` takes a subject", "write `on(name)` or `on(sibling.name)`");
            return None;
        };
        self.subject(at)?;
        let subjects = &self.model.subjects;
        let found = self.find(&Names::of_items("subject", subjects.iter().map(|subject| &subject.item)), name)?;
        Some(self.model.is_on(side, &[&[found], &subjects[found].narrower[..]].concat()))
    }

    /// Of the functions with this name, takes the first that fits most of the values.
    fn function(&mut self, name: &str, args: &[Tree], at: &Range<usize>) -> Typed {
        let found: Vec<Typed> = args.iter().map(|arg| self.check(arg)).collect();
        let misfits = |function: &&Function| {
            let fits = |((expr, found), wanted): (&Typed, &Type)| {
                found.is_none_or(|ty| converted(expr, ty, *wanted).is_some())
            };
            found.iter().zip(function.params).map(|pair| !fits(pair)).collect::<Vec<_>>()
        };
        let Some(function) = FUNCTIONS.iter().filter(|function| function.name == name).min_by_key(misfits) else {
            return INVALID;
        };
        if !self.has_count(name, args.len(), function.params, at) || found.iter().any(|typed| typed.1.is_none()) {
            return INVALID;
        }
        let convert = |((tree, found), wanted): ((&Tree, Typed), &Type)| self.convert(tree, found, *wanted);
        let exprs: Vec<Expr> = args.iter().zip(found).zip(function.params).map(convert).collect();
        match function.op {
            // The length bounds an allocation in generated code, so no user's value may decide it.
            "pad" if !matches!(exprs[1], Expr::Int(0..=64) | Expr::Invalid) => {
                return self.ill_typed(at, "`pad` needs a fixed length", "give it a number from 0 to 64");
            }
            "contains_text" => {
                self.check_words(&exprs[0], &args[1]);
                self.check_words(&exprs[1], &args[0]);
            }
            _ => {}
        }
        (Expr::Call(function, exprs), Some(function.result))
    }

    pub fn arguments(&mut self, name: &str, args: &[Tree], params: &[Type], at: &Range<usize>) -> Option<Vec<Expr>> {
        let fits = self.has_count(name, args.len(), params, at);
        fits.then(|| args.iter().zip(params).map(|(arg, ty)| self.expect(arg, *ty)).collect())
    }

    fn has_count(&mut self, name: &str, count: usize, params: &[Type], at: &Range<usize>) -> bool {
        if count != params.len() {
            let types: Vec<_> = params.iter().map(|ty| ty.name()).collect();
            let message = format!("the wrong number of values for `{name}`: {count}, not {}", params.len());
            self.ill_typed(at, message, &format!("call it as `{name}({})`", types.join(", ")));
        }
        count == params.len()
    }
}
