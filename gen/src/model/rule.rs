//! The parts of a spec that compute: constraints, hooks and effects.

use super::{Expr, Fact, Item, Response, Side, Type};
use crate::source::Span;

#[derive(Debug)]
pub struct Constraint {
    /// Its `doc` is the message.
    pub item: Item,
    /// The attributes that it names. It is checked for each choice of one use of each.
    pub attrs: Vec<usize>,
    /// Those that it names on a sibling, if it spans siblings.
    pub sibling_attrs: Option<Vec<usize>>,
    pub holds: Expr,
    pub text: String,
    pub severity: Response,
    pub across_calls: bool,
}

impl Constraint {
    /// The name of its diagnostic.
    pub fn diagnostic(&self) -> String {
        self.item.name.replace('_', "-")
    }

    pub fn named_on(&self, side: Side) -> &[usize] {
        if side == Side::Own { &self.attrs } else { self.sibling_attrs.as_deref().unwrap_or_default() }
    }

    /// The attributes that it asks for with `has`, and does not name.
    pub fn asked_on(&self, side: Side) -> Vec<usize> {
        let asked = |read| match read {
            (on, Fact::Has(attr)) if on == side && !self.named_on(side).contains(&attr) => Some(attr),
            _ => None,
        };
        self.holds.facts().into_iter().filter_map(asked).collect()
    }

    /// Every attribute that it names or asks for, each once.
    pub fn involved(&self) -> Vec<usize> {
        let mut involved = Vec::new();
        for attr in
            [Side::Own, Side::Sibling].iter().flat_map(|&side| [self.named_on(side), &self.asked_on(side)].concat())
        {
            involved.extend((!involved.contains(&attr)).then_some(attr));
        }
        involved
    }
}

/// A test that the compiler implements.
#[derive(Debug)]
pub struct Hook {
    pub item: Item,
    pub params: Vec<(String, Type)>,
}

#[derive(Debug)]
pub struct Target {
    pub item: Item,
    /// The subjects that are lowered to it, if it says.
    pub subjects: Option<Vec<usize>>,
    pub effects: Vec<Effect>,
}

#[derive(Debug)]
pub struct Effect {
    pub item: Item,
    pub params: Vec<(String, Type)>,
    pub records: bool,
}

#[derive(Debug)]
pub struct EffectCall {
    pub target: usize,
    pub effect: usize,
    pub args: Vec<Expr>,
    /// The list for each of whose elements it is applied, and its type. `args` and `when` then see variable 0.
    pub each: Option<(Expr, Type)>,
    pub when: Option<Expr>,
    pub text: String,
    pub span: Span,
}

impl EffectCall {
    pub fn exprs(&self) -> impl Iterator<Item = &Expr> + Clone {
        self.args.iter().chain(self.each.iter().map(|each| &each.0)).chain(&self.when)
    }
}

#[derive(Debug)]
pub struct Waiver {
    pub change: String,
    pub reason: String,
}
