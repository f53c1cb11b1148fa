//! Finds what the names in an expression stand for.
//!
//! A spec's own name always wins over one of the language's, such as `subject` or `sibling`.

use std::ops::Range;

use super::{Checker, INVALID, Place, Typed};
use crate::model::{Expr, Fact, Scalar, Side, Type};
use crate::resolve::Names;
use crate::resolve::parse::Name;
use crate::source::Span;

/// What a path through an entity ends at.
pub enum Reached {
    Attr(usize),
    Arg(usize, usize),
    /// `attribute.args`
    Args(usize),
    /// `attribute.name`
    Name(usize),
    Subject,
}

impl Checker<'_> {
    pub fn find(&mut self, names: &Names, name: &Name) -> Option<usize> {
        names.find(name.text, self.node.within(&name.at), self.problems)
    }

    /// A variable, an option or a mode, and where it is declared. An effect's own argument hides the last two.
    pub fn lookup(&self, name: &str) -> Option<(Typed, Option<Span>)> {
        if let Ok(value) = name.parse() {
            return Some(((Expr::Bool(value), Some(Type::Bool)), None));
        }
        if let Some(depth) = self.variables.iter().rposition(|variable| variable.name == name) {
            let variable = &self.variables[depth];
            return Some((variable.ty.map_or(INVALID, |ty| (Expr::Variable(depth), Some(ty))), Some(variable.span)));
        }
        if self.is_own(name) {
            return None;
        }
        if let Some(index) = self.model.options.iter().position(|option| option.item.name == name) {
            let option = &self.model.options[index];
            let ty = option.values.first().map(|value| match value {
                Scalar::Int(_) => Type::Int,
                Scalar::Bool(_) => Type::Bool,
                Scalar::Text(_) => Type::Text,
            });
            return Some((ty.map_or(INVALID, |_| (Expr::Option(index), ty)), Some(option.item.span)));
        }
        let mode = self.model.modes.iter().position(|mode| mode.item.name == name)?;
        Some(((Expr::Mode(mode), Some(Type::Bool)), Some(self.model.modes[mode].item.span)))
    }

    /// Whether, in an effect, a bare name is part of the attribute.
    pub fn is_own(&self, name: &str) -> bool {
        let Place::Effect(_, attr) = self.place else { return false };
        ["args", "name"].contains(&name) || self.model.attrs[attr].args_in(None).any(|(_, arg)| arg.item.name == name)
    }

    /// The value of a path.
    pub fn path(&mut self, names: &[Name], at: &Range<usize>) -> Typed {
        if let [name] = names {
            if let Some((typed, declaration)) = self.lookup(name.text) {
                declaration.into_iter().for_each(|span| self.problems.link(self.node.within(&name.at), span));
                return typed;
            }
            if !self.is_own(name.text) && name.text != "subject"
                || matches!(self.place, Place::Mode(_) | Place::Condition)
            {
                return self.unknown(name);
            }
        }
        let Some((side, reached)) = self.reach(names, at, false) else { return INVALID };
        let text = &self.text[at.clone()];
        let (fact, ty) = match reached {
            Reached::Name(attr) => return (Expr::Text(self.model.attrs[attr].item.name.clone()), Some(Type::Text)),
            Reached::Subject => (Fact::Subject, Type::Text),
            Reached::Args(attr) => (Fact::Args(attr), Type::Ints),
            Reached::Arg(attr, arg) if let Some(ty) = self.model.attrs[attr].args[arg].seen_as() => {
                (Fact::Arg(attr, arg), ty)
            }
            Reached::Arg(..) | Reached::Attr(_) => {
                let help = format!("test it with `has({text})`");
                return self.unwrapped(
                    at,
                    format!("`{text}` has no value that an expression can read"),
                    &help,
                    ["has(", ")"],
                );
            }
        };
        if self.is_guarded(side, fact, at) { (Expr::Read(side, fact), Some(ty)) } else { INVALID }
    }

    fn unknown(&mut self, name: &Name) -> Typed {
        let (model, span, text) = (self.model, self.node.within(&name.at), name.text);
        let (what, args) = match self.place {
            Place::Mode(modes) if modes.index.contains_key(text) => {
                let message = format!("`{text}` is a mode, and a mode can name only options");
                self.problems.error("unknown-name", span, message).help("write out its condition here");
                return INVALID;
            }
            Place::Constraint(attrs) | Place::Effect(attrs, _) if attrs.index.contains_key(text) => {
                let help = format!("test for it with `has({text})`");
                return self.unwrapped(&name.at, format!("the attribute `{text}` is no value"), &help, ["has(", ")"]);
            }
            Place::Mode(_) => ("option", &[][..]),
            Place::Effect(_, attr) => ("argument, option or mode", &model.attrs[attr].args[..]),
            _ => ("option or mode", &[][..]),
        };
        let items = model.options.iter().map(|option| &option.item).chain(model.modes.iter().map(|mode| &mode.item));
        let own = args.iter().filter(|arg| arg.parent.is_none()).map(|arg| &arg.item);
        let variables = self.variables.iter().map(|variable| variable.name.as_str());
        let known = variables.chain(own.chain(items).map(|item| item.name.as_str()));
        self.problems.unknown("unknown-name", what, text, span, known);
        INVALID
    }

    /// Follows a path. With `is_tested`, as in `has(name)`, a bare name is an attribute if there is one of that name.
    pub fn reach(&mut self, names: &[Name], at: &Range<usize>, is_tested: bool) -> Option<(Side, Reached)> {
        let (Place::Constraint(attrs) | Place::Effect(attrs, _)) = self.place else { return None };
        let is_attr = |name: &Name| attrs.index.contains_key(name.text);
        let (side, names) = self.side(names);
        let (first, rest) = names.split_first()?;
        let reached = match self.place {
            _ if is_tested && rest.is_empty() && (is_attr(first) || !self.is_own(first.text)) => {
                Reached::Attr(self.find(attrs, first)?)
            }
            Place::Effect(_, own) if first.text == "self" && !rest.is_empty() => self.member(own, rest, true)?,
            Place::Effect(_, own) if self.is_own(first.text) => self.member(own, names, false)?,
            _ if first.text == "subject" && rest.is_empty() => self.subject(at)?,
            Place::Effect(..) => {
                let help = "name its own without the attribute; of another attribute, it can only ask `has`";
                self.ill_typed(at, "an effect sees only its own attribute's arguments", help);
                return None;
            }
            _ => {
                let attr = self.find(attrs, first)?;
                self.member(attr, rest, false)?
            }
        };
        Some((side, reached))
    }

    /// The entity that a path is about, and the path from there.
    pub fn side<'n, 't>(&self, names: &'n [Name<'t>]) -> (Side, &'n [Name<'t>]) {
        match (self.place, names) {
            (Place::Constraint(attrs), [first, _, ..])
                if first.text == "sibling" && !attrs.index.contains_key("sibling") =>
            {
                (Side::Sibling, &names[1..])
            }
            _ => (Side::Own, names),
        }
    }

    pub fn subject(&mut self, at: &Range<usize>) -> Option<Reached> {
        if !self.sees_subject {
            self.ill_typed(at, "this effect's target does not see the subject", "give the target `subjects`");
        }
        self.sees_subject.then_some(Reached::Subject)
    }

    /// Follows a path from an attribute. After `self`, `args` and `name` win over an argument of that name.
    fn member(&mut self, index: usize, names: &[Name], is_self: bool) -> Option<Reached> {
        let (attr, mut parent) = (&self.model.attrs[index], None);
        for name in names {
            let span = self.node.within(&name.at);
            let found = attr.args_in(parent).find(|(_, arg)| arg.item.name == name.text);
            match (found, name.text) {
                (_, "args") if names.len() == 1 && (is_self || found.is_none()) => return Some(Reached::Args(index)),
                (_, "name") if names.len() == 1 && (is_self || found.is_none()) => return Some(Reached::Name(index)),
                (Some((at, arg)), _) => {
                    self.problems.link(span, arg.item.span);
                    parent = Some(at);
                }
                (None, _) => {
                    let known = attr.args_in(parent).map(|(_, arg)| arg.item.name.as_str());
                    let known = known.chain((names.len() == 1).then_some("args"));
                    self.problems.unknown("unknown-name", "argument", name.text, span, known);
                    return None;
                }
            }
        }
        Some(parent.map_or(Reached::Attr(index), |arg| Reached::Arg(index, arg)))
    }
}
