//! The classes whose objects device code makes, and their overriders.

use super::tables::{Point, points_in};
use crate::{
    analysis::closure,
    check::{
        Graph,
        describe::{bare, qualified_name, tag},
        virtuals::VirtualCall,
    },
    ir::{Module, Node, Opcode, Value},
};

/// The places in tables that objects may point to when a virtual call is made.
#[derive(Default)]
pub struct Made<'c> {
    points: Vec<Point<'c>>,
    /// The classes whose tables are only declared.
    unknown: Vec<Node<'c>>,
}

impl<'c> Made<'c> {
    pub fn by(module: &Module<'c>, reached: &[Value<'c>], graph: &Graph<'c, '_>) -> Self {
        let mut made = Self::default();
        // A comparison, as in a `dynamic_cast` to a final class, makes no object.
        for (user, point) in points_in(module, reached, graph).into_iter().filter(|each| !each.0.is(Opcode::LLVMICmp)) {
            if made.points.contains(&point) || is_passing(module, user, &point, reached, graph) {
                continue;
            }
            made.unknown.extend(class_of(user.block().function()).filter(|_| point.table.is_declaration()));
            made.points.push(point);
        }
        made
    }

    /// Each function that a call may lead to, with the points that choose it.
    pub fn overriders(&self, site: &VirtualCall<'c>) -> Vec<(Value<'c>, Vec<Point<'c>>)> {
        let mut found: Vec<(Value, Vec<Point>)> = Vec::new();
        for &point in self.points.iter().filter(|point| point.is_for(site.class)) {
            let is_callable =
                |function: &Value| !matches!(&*function.name(), "__cxa_pure_virtual" | "__cxa_deleted_virtual");
            let entry = std::iter::successors(point.entry(site.slot), |each| each.is_alias().then(|| each.operand(0)));
            let Some(function) = entry.last().filter(|each| each.is_function()).filter(is_callable) else { continue };
            match found.iter_mut().find(|(known, _)| *known == function) {
                Some((_, points)) => points.push(point),
                None => found.push((function, vec![point])),
            }
        }
        found
    }

    /// The name of a class that the call's object may have, and whose table is in another file.
    pub fn unknown_class(&self, site: &VirtualCall<'c>) -> Option<String> {
        // What stands for a class in a type test is also the identifier in its debug information.
        let is_static_class = |class: &Node<'c>| class.operands().contains(&Some(site.class));
        self.unknown
            .iter()
            .copied()
            .find(|&class| closure([class], bases).iter().any(is_static_class))
            .map(qualified_name)
    }
}

fn bases(class: Node) -> Vec<Node> {
    let inherited = class.members().into_iter().filter(|member| member.tag() == tag::INHERITANCE);
    inherited.filter_map(|base| bare(base.base_type()?)).collect()
}

fn class_of(member: Value) -> Option<Node> {
    member.subprogram()?.scope().filter(|scope| matches!(scope.tag(), tag::CLASS | tag::STRUCTURE))
}

/// Whether a use of a table only gives an object a base's class for a while, during which no virtual call is made. That
/// happens in a destructor, and in a constructor that only derived classes call. The base's own functions then need not
/// be legal on a device.
fn is_passing<'c>(
    module: &Module<'c>,
    user: Value<'c>,
    point: &Point<'c>,
    reached: &[Value<'c>],
    graph: &Graph<'c, '_>,
) -> bool {
    let function = user.block().function();
    let (Some(class), Some(name)) = (class_of(function), function.subprogram().map(Node::name)) else { return false };
    if !user.is(Opcode::LLVMStore)
        || user.operand(0) != point.address
        || module.root_of(user.operand(1)).0.is(Opcode::LLVMAlloca)
    {
        return false;
    }
    // A whole object's constructor calls the one for a base, of the same class, unless there are virtual bases.
    let is_for_base = || {
        let callers = function.calls().into_iter().map(|call| call.block().function());
        let is_derived = |caller: Value<'c>| class_of(caller).is_some_and(|outer| bases(outer).contains(&class));
        name.split('<').next() == class.name().split('<').next()
            && !point.has_virtual_bases()
            && callers.filter(|caller| reached.contains(caller)).all(is_derived)
    };
    let calls_directly = |function: &Value<'c>| {
        graph
            .body(*function)
            .instructions
            .iter()
            .filter_map(|each| each.called())
            .all(|called| !called.is_instruction())
    };
    (name.starts_with('~') || is_for_base()) && graph.reach(&[function]).functions.iter().all(calls_directly)
}
