//! Infers the aspects that code uses, and warns when a function that lists those it needs uses another.
//!
//! Each function whose own instructions use an aspect gets the attribute that has the role `used_aspects`. The
//! generated collection then joins those that a kernel or any other function reaches.

use super::{
    attributes::Attributes,
    describe::{bare, function_name, qualified_name},
    graph::Graph,
};
use crate::{
    diagnostic::{Diagnostic, Reporter},
    effects::Effects,
    ir::{Node, Value},
    source::Place,
};
use generated::{Aspect, Attr, AttrKind, AttrSet, CallGraph, Declaration, Options, Placed, Problem, Role, Subject};
use std::collections::HashMap;

/// The aspects that a file's functions use by themselves.
pub struct Aspects<'c, 'a> {
    graph: &'a Graph<'c, 'a>,
    options: &'a Options,
    functions: HashMap<Value<'c>, Own>,
}

/// What one function uses.
struct Own {
    attrs: AttrSet<Place>,
    /// The first use of each aspect.
    places: Vec<(Aspect, Place)>,
}

/// What a function uses, with all that it calls.
#[derive(Default)]
pub struct Inferred<'c> {
    /// The joined attribute, if there is any use.
    pub attrs: Vec<Attr>,
    /// The nearest use of each aspect.
    pub uses: Vec<Use<'c>>,
}

pub struct Use<'c> {
    pub aspect: Aspect,
    pub place: Place,
    /// The calls that lead to the function that it is in.
    pub path: Vec<Value<'c>>,
}

impl<'c, 'a> Aspects<'c, 'a> {
    /// Reads the program's functions that kernels reach from `roots`, or that a function with a list of aspects does.
    pub fn read(
        roots: impl Iterator<Item = Value<'c>>,
        attributes: &Attributes<'c>,
        graph: &'a Graph<'c, 'a>,
        options: &'a Options,
    ) -> Self {
        let listing = attributes.functions.iter().filter(|(_, set)| list_in(set, options).is_some());
        let roots: Vec<Value> = roots.chain(listing.map(|(&function, _)| function)).collect();
        let users = graph.reach(&roots).functions.into_iter().filter(|&function| graph.user_place(function).is_some());
        let functions = users.filter_map(|function| Some((function, Own::read(function, graph, options)?))).collect();
        Self { graph, options, functions }
    }

    /// What some functions use together. Paths start at the first.
    pub fn infer(&self, roots: &[Value<'c>], place: &Place) -> Inferred<'c> {
        if self.functions.is_empty() {
            return Inferred::default();
        }
        let collection = generated::collect(self.options, self, roots[0], roots, place);
        // The parts of a joined value count as dropped, and a value with one part has only arrived.
        let mut parts: Vec<_> = collection.dropped.iter().map(|(part, _)| part).chain(&collection.arrived).collect();
        parts.sort_by_key(|part| part.path.len());
        let mut uses: Vec<Use> = Vec::new();
        for path in parts.into_iter().map(|part| &part.path) {
            for (aspect, place) in path.last().into_iter().flat_map(|function| &self.functions[function].places) {
                if uses.iter().all(|earlier| earlier.aspect != *aspect) {
                    uses.push(Use { aspect: *aspect, place: place.clone(), path: path.clone() });
                }
            }
        }
        Inferred { attrs: collection.attrs(), uses }
    }

    /// Warns of each aspect that a function uses and leaves out of its list.
    pub fn check_lists(&self, attributes: &Attributes<'c>, reporter: &Reporter) {
        for (function, set) in attributes.sorted() {
            let Some((list, listed)) = list_in(set, self.options) else { continue };
            let uses = self.infer(&[function], &list.place).uses;
            for Use { aspect, place, path } in uses.into_iter().filter(|each| !listed.contains(&(each.aspect as u64))) {
                let (user, aspect) = (function_name(function), aspect.name());
                let message = format!("{user} uses aspect '{aspect}', which '{}' does not list", list.attr.name());
                let calls = path.windows(2).rev().filter_map(|pair| self.graph.call_between(pair[0], pair[1]));
                let warning = Diagnostic::new(Problem::UndeclaredAspect, list.place.clone(), message);
                reporter.report(warning.note(place, "it is used here").notes(self.graph.call_notes(calls)));
            }
        }
    }
}

impl<'c> CallGraph for Aspects<'c, '_> {
    type Node = Value<'c>;
    type Place = Place;

    fn attrs(&self, node: Value<'c>) -> Option<&AttrSet<Place>> {
        self.functions.get(&node).map(|own| &own.attrs)
    }

    fn callees(&self, node: Value<'c>) -> Vec<Value<'c>> {
        self.graph.callees(node)
    }

    fn name(&self, node: Value<'c>) -> String {
        function_name(node)
    }
}

impl Own {
    /// `None` if the function uses no aspect.
    fn read<'c>(function: Value<'c>, graph: &Graph<'c, '_>, options: &Options) -> Option<Self> {
        let mut places: Vec<(Aspect, Place)> = Vec::new();
        for &instruction in &graph.body(function).instructions {
            let aspect = used_by(instruction).filter(|aspect| places.iter().all(|(seen, _)| seen != aspect));
            places.extend(aspect.and_then(|aspect| Some((aspect, graph.user_place(instruction)?))));
        }
        let place = places.first()?.1.clone();
        let kind = AttrKind::ALL.iter().find(|kind| kind.role() == Some(Role::UsedAspects))?;
        let values: Vec<_> = places.iter().map(|&(aspect, _)| generated::Value::Int(aspect as i128)).collect();
        // The user wrote nothing here, so there is nothing to tell them.
        let unsaid = &mut Vec::new();
        let placed =
            Placed { attr: kind.check_values(options, &values, &place, unsaid)?, spelling: None, place: place.clone() };
        let declaration = Declaration { place, attrs: vec![placed], is_definition: true };
        Some(Self { attrs: AttrSet::merge_on(options, Subject::Function, [declaration], unsaid), places })
    }
}

/// The attribute that lists the aspects which a function needs, and that list.
fn list_in<'s>(set: &'s AttrSet<Place>, options: &Options) -> Option<(&'s Placed<Place>, Vec<u64>)> {
    set.iter().find_map(|placed| {
        let effects = Effects::of(std::slice::from_ref(&placed.attr), options);
        effects.lists_aspects.then_some((placed, effects.limits.aspects))
    })
}

/// The optional feature that an instruction uses by its types, or by the library class whose member it calls.
fn used_by(instruction: Value) -> Option<Aspect> {
    let class = instruction.callee().and_then(Value::subprogram).and_then(Node::scope);
    let class = class.map(|class| (qualified_name(class), class));
    let widths: Vec<u32> = instruction
        .operands()
        .iter()
        .chain([&instruction])
        .filter_map(|value| value.ty().scalar().float_bits())
        .collect();
    match class {
        Some((name, class)) if name.starts_with("sycl::atomic") && class.template_type(0).is_some_and(is_64_bits) => {
            Some(Aspect::Atomic64)
        }
        Some((name, _)) if name.starts_with("sycl::") && name.ends_with("::half") => Some(Aspect::Fp16),
        _ if widths.contains(&16) => Some(Aspect::Fp16),
        _ => widths.contains(&64).then_some(Aspect::Fp64),
    }
}

fn is_64_bits(ty: Node) -> bool {
    bare(ty).is_some_and(|ty| ty.size_in_bits() == 64)
}
