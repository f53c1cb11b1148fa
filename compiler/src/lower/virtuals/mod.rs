//! Virtual calls on the objects that device code makes.
//!
//! A table's address differs from one module of kernels to the next. So on a device an object holds a *tag* in place of
//! its pointer to a table: a digest of the table's name, which is the same for every kernel. Before device code is
//! checked, a virtual call becomes a choice among the classes that the file's device code makes:
//!
//! ```text
//! shape->area()  becomes  tag == CIRCLE ? Circle::area(shape) : tag == BOX ? Box::area(shape) : fail()
//! ```
//!
//! No address is a tag, so an object of the host's takes the last arm.

mod failure;
mod made;
mod nesting;
mod tables;

pub use failure::report_hosts_objects;
pub use made::Made;
pub use nesting::break_cycles;
pub use tables::{Tags, remove_type_tests};

use crate::{
    check::virtuals::{GUESS, VirtualCall},
    ir::{Builder, IntPredicate, Module, Opcode, Slot, Value},
    source::Place,
};

/// Replaces a virtual call with the choice among its overriders. One that has none is left for the check to report.
pub fn expand<'c>(module: &Module<'c>, site: VirtualCall<'c>, made: &Made<'c>, tags: &Tags, place: Option<Place>) {
    let (call, overriders) = (site.call, made.overriders(&site));
    if overriders.is_empty() {
        return;
    }
    let (rest, last) = (call.block(), call.operands().len() - 1);
    let is_on_this = is_on_this(&site);
    let guess = module.node(&[module.text_node(&place.as_ref().map(Place::to_string).unwrap_or_default())]);
    let at = Builder::at_end(rest.split_before(call));
    at.locate_like(call);
    let result = (!call.ty().is_void()).then(|| Builder::at_start(call).phi(call.ty()));
    let tag = at.cast(Opcode::LLVMPtrToInt, site.table, module.int(64));
    for (function, points) in &overriders {
        let [chosen, next] = ["chosen", "next"].map(|name| rest.function().append_block(name));
        let tests = points.iter().map(|point| at.icmp(IntPredicate::LLVMIntEQ, tag, tag.ty().int(tags.of(point))));
        at.branch(tests.reduce(|a, b| at.or(a, b)).unwrap_or(module.int(1).zero()), chosen, next);
        at.move_to_end(chosen);
        let direct = at.copy(call);
        direct.set_operand(last, *function);
        // A function that calls itself on its own object is recursive whatever the object's class is.
        let is_certain = overriders.len() == 1 || is_on_this && *function == rest.function();
        direct.set_metadata(GUESS, (!is_certain).then_some(guess));
        result.iter().for_each(|result| result.add_incoming(direct, chosen));
        at.jump(rest);
        at.move_to_end(next);
    }
    failure::fail(module, &at, place.as_ref(), failure::KNOWN_OBJECT);
    at.unreachable();
    let loaded = call.operand(last);
    match result {
        Some(result) => call.replace_with(result),
        None => call.erase(),
    }
    let address = loaded.operand(0);
    [loaded, address].into_iter().filter(|each| each.users().is_empty()).for_each(Value::erase);
}

/// Whether a member function's call is on its own object. Unoptimised, `this` is loaded from a stack slot.
fn is_on_this<'c>(site: &VirtualCall<'c>) -> bool {
    let function = site.call.block().function();
    let this = function.params().get(usize::from(function.has_attribute(Slot::Param(0), "sret"))).copied();
    let holds_this = |user: &Value<'c>| user.is(Opcode::LLVMStore) && Some(user.operand(0)) == this;
    let loaded_from = |value: Value<'c>| value.is(Opcode::LLVMLoad).then(|| value.operand(0));
    let slot = loaded_from(site.table).and_then(loaded_from);
    slot.is_some_and(|slot| slot.is(Opcode::LLVMAlloca) && slot.users().iter().any(holds_this))
}
