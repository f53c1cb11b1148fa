//! The virtual calls that cannot be made. They fail the launch as an assertion does, on every device.

use super::tables::is_constant_tag;
use crate::{
    diagnostic::{Diagnostic, Reporter},
    ir::{Attribute, Builder, Module, Opcode, Slot, Value},
    source::Place,
};
use generated::Problem;

const ASSERT: &str = "__assert_fail";

pub const KNOWN_OBJECT: &str = "device code made the object, with a class that this file's device code makes";

/// Adds a call that never returns, and reports that `claim` is false.
pub fn fail<'c>(module: &Module<'c>, at: &Builder<'c>, place: Option<&Place>, claim: &str) {
    let (file, line) = place.map_or(("", 0), |place| (&place.file, place.line));
    let [claim, file, function] = [claim, file, "virtual call"].map(|text| module.add_text(text));
    let call = at.call_named(module, ASSERT, module.void(), &[claim, file, module.int(32).int(line.into()), function]);
    for name in ["noreturn", "nounwind", "cold"] {
        call.add_attribute(Slot::Function, Attribute::Flag(name));
    }
}

/// Reports the calls that, now that everything is inlined, are on an object in a kernel's arguments.
pub fn report_hosts_objects(module: &Module, reporter: &Reporter) {
    for call in module.function(ASSERT).into_iter().flat_map(Value::calls) {
        let mut choices = call.block().predecessors().into_iter().filter_map(|block| block.terminator()?.condition());
        if call.operand(0).as_text().is_some_and(|claim| claim == KNOWN_OBJECT)
            && choices.any(|condition| tests_argument(module, condition))
        {
            let place = call.operand(1).as_text().zip(call.operand(2).as_unsigned());
            let place = place.map(|(file, line)| Place { file: file.into(), line: line as u32, column: 0 });
            let message = "device code cannot call a virtual function of a kernel's argument, which the host made";
            let error = Diagnostic::new(Problem::DeviceIndirectCall, place, message);
            reporter.report(error.note(None, "make the object in a kernel"));
        }
    }
}

/// Whether a value is loaded from a kernel's argument block, or compares such a value for equality with a tag. A test
/// of some bits is none: that is how code finds out that it can read the host's table.
fn tests_argument<'c>(module: &Module<'c>, value: Value<'c>) -> bool {
    match value.opcode() {
        Some(Opcode::LLVMICmp) => is_constant_tag(value.operand(1)) && tests_argument(module, value.operand(0)),
        Some(Opcode::LLVMPtrToInt | Opcode::LLVMFreeze) => tests_argument(module, value.operand(0)),
        Some(Opcode::LLVMLoad) if module.size_of(value.ty()) == 8 => {
            module.root_of(value.operand(0)).0.is_param() && !value.block().function().is_internal()
        }
        _ => false,
    }
}
