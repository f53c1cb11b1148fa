//! Takes the calls that Clang added for sanitizers and profilers out of device code.

use crate::{
    ir::{Module, Opcode, Value},
    library,
};

/// Must come before any pass that simplifies branches, which could join a check with the program's own condition.
pub fn remove(module: &Module) {
    for function in module.functions() {
        if function.name().starts_with("__ubsan_handle_") || function.name() == "llvm.ubsantrap" {
            function.calls().into_iter().for_each(|call| pass_check(module, call));
        } else if library::is_instrumentation(function) {
            function.calls().into_iter().for_each(Value::erase);
        }
    }
}

/// Makes a sanitizer's check succeed, given the call that reports its failure. Erasing the call is not enough: where it
/// never returns, the optimiser would take the failure to be impossible, though an unsigned overflow is no fault.
fn pass_check<'c>(module: &Module<'c>, report: Value<'c>) {
    for branch in report.block().predecessors().into_iter().filter_map(|block| block.terminator()) {
        if branch.is(Opcode::LLVMBr) && branch.condition().is_some() {
            branch.set_operand(0, module.int(1).int((branch.successors()[0] != report.block()).into()));
        }
    }
    report.erase();
}
