//! Finds the new argument that takes what programs wrote for an old one: by position, by name or by assignment.

use crate::model::{Arg, Arity, Attr};

#[derive(Default)]
pub struct Matching {
    /// An old argument, and a new one that takes some of its values.
    pub pairs: Vec<(usize, usize)>,
    /// An old argument, and a way to write it that no new one takes.
    pub lost: Vec<(usize, &'static str)>,
}

impl Matching {
    pub fn new(old: &Attr, new: &Attr) -> Matching {
        let mut matching = Matching::default();
        matching.level(old, new, (None, None));
        matching
    }

    fn level(&mut self, old: &Attr, new: &Attr, parents: (Option<usize>, Option<usize>)) {
        let find = |fits: &dyn Fn(&Arg) -> bool| new.args_in(parents.1).find(|(_, arg)| fits(arg)).map(|(at, _)| at);
        let mut position = 0;
        for (at, arg) in old.args_in(parents.0) {
            let (name, is_variadic) = (&arg.item.name, arg.arity == Arity::Variadic);
            let mut takers = Vec::new();
            if arg.ways.position {
                let last = if is_variadic { position + new.args.len() } else { position };
                takers.extend((position..=last).map(|position| ("position", new.arg_at(parents.1, position))));
                position += 1;
            }
            if arg.ways.name {
                let takes_all = |other: &Arg| !is_variadic || other.arity == Arity::Variadic;
                takers.push(("name", find(&|other| other.ways.name && other.item.name == *name && takes_all(other))));
            }
            takers.extend(arg.ways.assignment.then(|| ("assignment", find(&|other| other.ways.assignment))));
            takers.extend(
                arg.is_nested().then(|| ("name", find(&|other| other.is_nested() && other.item.name == *name))),
            );
            for (way, taker) in takers {
                match taker {
                    Some(taker) if !self.pairs.contains(&(at, taker)) => self.pairs.push((at, taker)),
                    None if !self.lost.contains(&(at, way)) => self.lost.push((at, way)),
                    _ => {}
                }
                if arg.is_nested() && taker.is_some() {
                    self.level(old, new, (Some(at), taker));
                }
            }
        }
    }

    /// The old arguments whose values a new one takes.
    pub fn sources(&self, new: usize) -> impl Iterator<Item = usize> {
        self.pairs.iter().filter(move |pair| pair.1 == new).map(|pair| pair.0)
    }

    /// The old argument that a new one stands for, if the two have each other alone.
    pub fn twin(&self, new: usize) -> Option<usize> {
        let old = self.sources(new).next()?;
        self.pairs.iter().all(|pair| (pair.0 == old) == (pair.1 == new)).then_some(old)
    }

    /// What holds a new argument in the old attribute. There is nothing if it is in a nested one that is new.
    pub fn holder(&self, new: &Arg) -> Option<Option<usize>> {
        new.parent.map_or(Some(None), |parent| self.sources(parent).next().map(Some))
    }
}
