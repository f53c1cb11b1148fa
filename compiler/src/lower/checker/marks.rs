//! The marks on plain accesses. `*p = 1` becomes `*mark(p, 4, WRITES) = 1`.

use super::pointers;
use crate::{
    backend::hooks,
    ir::{Builder, Module, Opcode, Value},
    symbols::builtin_of,
};
use attrrt_abi::checker::{READS, SPARE_BYTES, WRITES};
use generated::Builtin;

const MARK: &str = "attrcc.mark";

/// What an instruction does through one of its operands.
#[derive(Clone, Copy)]
pub struct Access<'c> {
    pub operand: usize,
    pub bytes: Value<'c>,
    pub how: u64,
}

/// The accesses of a load, a store, an atomic instruction, or an intrinsic that copies or fills.
pub fn accesses<'c>(module: &Module<'c>, instruction: Value<'c>) -> Vec<Access<'c>> {
    let of = |operand, value: Value<'c>, how| {
        vec![Access { operand, bytes: module.int(64).int(module.stored_size_of(value.ty())), how }]
    };
    match instruction.opcode() {
        // Another sanitizer's own access is none of the program's.
        _ if instruction.metadata("nosanitize").is_some() => Vec::new(),
        Some(Opcode::LLVMLoad) => of(0, instruction, READS),
        Some(Opcode::LLVMStore) => of(1, instruction.operand(0), WRITES),
        Some(Opcode::LLVMAtomicRMW | Opcode::LLVMAtomicCmpXchg) => of(0, instruction.operand(1), READS | WRITES),
        _ => {
            let name = instruction.callee().filter(|callee| callee.is_intrinsic()).map(Value::name).unwrap_or_default();
            let sides: &[_] = match name.split('.').nth(1) {
                Some("memcpy" | "memmove") => &[(1, READS), (0, WRITES)],
                Some("memset") => &[(0, WRITES)],
                _ => &[],
            };
            sides.iter().map(|&(operand, how)| Access { operand, bytes: instruction.operand(2), how }).collect()
        }
    }
}

pub fn add<'c>(module: &Module<'c>, function: Value<'c>) {
    for instruction in function.instructions().into_iter().filter(|each| !each.is_atomic()) {
        for Access { operand, bytes, how } in accesses(module, instruction) {
            let (at, address) = (Builder::before(instruction), instruction.operand(operand));
            let bytes = at.resize(bytes, module.int(64));
            if is_harmless(module, address, bytes) {
                continue;
            }
            let mark = at.call_named(module, MARK, module.pointer(), &[address, bytes, module.int(64).int(how)]);
            instruction.set_operand(operand, mark);
            // A copy or a fill that may not fit in the spare memory is left out instead.
            if instruction.is_call() && bytes.as_unsigned().is_none_or(|bytes| bytes > SPARE_BYTES as u64) {
                let (length, is_valid) =
                    (instruction.operand(2), at.icmp(crate::ir::IntPredicate::LLVMIntEQ, mark, address));
                instruction.set_operand(2, at.select(is_valid, length, length.ty().zero()));
            }
        }
    }
    module.function(MARK).into_iter().for_each(hooks::describe);
}

pub fn is_mark(instruction: Value) -> bool {
    instruction.callee().is_some_and(|callee| callee.name() == MARK)
}

/// Drops the marks that [`is_harmless`] accepts, and returns whether there were any.
pub fn drop_private(module: &Module) -> bool {
    let mut marks = module.function(MARK).map_or_else(Vec::new, Value::calls);
    marks.retain(|mark| is_harmless(module, mark.operand(0), mark.operand(1)));
    marks.iter().for_each(|mark| mark.replace_with(mark.operand(0)));
    !marks.is_empty()
}

/// Whether an access is to a private or constant variable, and either lies within it or has bounds that cannot be told.
fn is_harmless<'c>(module: &Module<'c>, address: Value<'c>, bytes: Value<'c>) -> bool {
    let root = pointers::root(address);
    if !pointers::is_variable(root) {
        let is_constant = root.is_function() || builtin_of(root) == Some(Builtin::SpecializationConstant);
        return is_constant || pointers::origins(root).into_iter().all(pointers::is_variable);
    }
    let offset = module.constant_offset(root, address).and_then(|offset| u64::try_from(offset).ok());
    let end = offset.zip(bytes.as_unsigned()).and_then(|(offset, bytes)| offset.checked_add(bytes));
    end.is_some_and(|end| end <= pointers::size_of(module, root))
}
