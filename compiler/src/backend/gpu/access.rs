//! What a kernel does to memory, and through which of its arguments.

use super::{Dialect, calls};
use crate::{
    analysis::closure,
    ir::{Module, Opcode, Opcode::*, Ordering, Slot, Value},
    symbols::BUILTIN_PREFIX,
};
use std::collections::{BTreeMap, HashMap, HashSet};

/// What a pointer is derived from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    /// The pointer at this offset in the argument block.
    Argument(u32),
    Local,
    /// The stack, the argument block or a constant.
    Private,
    Unknown,
}

/// A use of memory. An instruction such as `memcpy` has two.
#[derive(Clone, Copy)]
pub struct Access<'c> {
    pub instruction: Value<'c>,
    pub pointer: Value<'c>,
    pub origin: Origin,
    /// Whether it is anything but an ordinary read.
    pub writes: bool,
}

impl Access<'_> {
    pub fn is_atomic(&self) -> bool {
        match self.instruction.opcode() {
            Some(LLVMLoad | LLVMStore) => self.instruction.ordering() != Ordering::LLVMAtomicOrderingNotAtomic,
            Some(LLVMCall) => self.instruction.called().is_some_and(Value::is_inline_assembly),
            _ => true,
        }
    }
}

/// All the uses of memory in a kernel.
pub struct Accesses<'c> {
    pub dialect: &'static Dialect,
    /// The loads from constant offsets in the argument block, in program order.
    pub arguments: Vec<(Value<'c>, u32)>,
    pub list: Vec<Access<'c>>,
    /// Whether the list is not the whole story: the kernel calls an unknown function, or it has a fence or an atomic
    /// read through which it can see another thread's writes.
    pub is_opaque: bool,
}

/// The pointers that a pointer is computed from.
pub fn sources(pointer: Value<'_>) -> Vec<Value<'_>> {
    match pointer.opcode() {
        Some(LLVMGetElementPtr | LLVMAddrSpaceCast | LLVMFreeze) => vec![pointer.operand(0)],
        Some(LLVMSelect) => pointer.operands().split_off(1),
        Some(LLVMPHI) => pointer.operands(),
        _ => Vec::new(),
    }
}

/// Some pointers, and every address that is computed from them by indexing.
pub fn addresses_in<'c>(pointers: impl IntoIterator<Item = Value<'c>>) -> HashSet<Value<'c>> {
    closure(pointers, |at| at.users().into_iter().filter(|user| user.is(LLVMGetElementPtr)).collect())
}

/// Whether a call is only a note to the optimiser.
pub fn is_note(call: Value) -> bool {
    ["llvm.assume", "llvm.lifetime.", "llvm.experimental.noalias.", "llvm.invariant."]
        .iter()
        .any(|prefix| calls(call, prefix))
}

/// Whether a call only computes a value. The library functions that devices have do, unless they take a pointer.
pub fn is_arithmetic(call: Value) -> bool {
    call.callee().is_some_and(|callee| match callee.is_intrinsic() {
        true => callee.has_attribute(Slot::Function, "speculatable"),
        false => callee.is_declaration() && !call.args().iter().any(|arg| arg.ty().is_pointer()),
    })
}

impl<'c> Accesses<'c> {
    /// Examines a kernel function, whose parameter is the argument block.
    pub fn of(module: &Module<'c>, function: Value<'c>, dialect: &'static Dialect) -> Self {
        let block = function.params()[0];
        let mut accesses = Accesses { dialect, arguments: Vec::new(), list: Vec::new(), is_opaque: false };
        let instructions = function.instructions();
        for &load in instructions.iter().filter(|instruction| instruction.is(LLVMLoad)) {
            accesses.arguments.extend(
                module.constant_offset(block, load.operand(0)).and_then(|at| Some((load, at.try_into().ok()?))),
            );
        }
        let arguments: HashMap<_, _> = accesses.arguments.iter().copied().collect();
        for instruction in instructions {
            for (pointer, writes) in accesses.pointers(instruction) {
                accesses.list.push(Access {
                    instruction,
                    pointer,
                    origin: origin(pointer, &arguments, dialect),
                    writes,
                });
            }
        }
        accesses
    }

    /// The accesses through each pointer in the argument block, by its offset.
    pub fn by_argument(&self) -> BTreeMap<u32, Vec<Access<'c>>> {
        let mut roots: BTreeMap<u32, Vec<Access>> = BTreeMap::new();
        for access in &self.list {
            if let Origin::Argument(offset) = access.origin {
                roots.entry(offset).or_default().push(*access);
            }
        }
        roots
    }

    /// The offsets of the pointers in the argument block that it writes through, and of those that it only reads through.
    pub fn written_and_read(&self) -> (Vec<u32>, Vec<u32>) {
        let roots = self.by_argument();
        roots.keys().partition(|root| roots[root].iter().any(|access| access.writes))
    }

    /// Whether the list has every write, and the origin of each.
    pub fn are_all_writes_known(&self) -> bool {
        !self.is_opaque && !self.list.iter().any(|access| access.writes && access.origin == Origin::Unknown)
    }

    /// The `getelementptr`s that lead to accesses of local memory.
    pub fn local_addresses(&self) -> Vec<Value<'c>> {
        let pointers = self.list.iter().filter(|access| access.origin == Origin::Local).map(|access| access.pointer);
        closure(pointers, sources).into_iter().filter(|value| value.is(LLVMGetElementPtr)).collect()
    }

    /// The offsets of the arguments that say where in local memory an array starts.
    pub fn local_starts(&self) -> Vec<u32> {
        let firsts = self.local_addresses().into_iter().filter(|gep| gep.operand(0).is_constant());
        self.words_among(firsts.flat_map(Value::operands))
    }

    /// The offsets of the 64-bit integer arguments that are among some values.
    pub fn words_among(&self, values: impl Iterator<Item = Value<'c>>) -> Vec<u32> {
        let values: HashSet<_> = values.filter(|value| value.ty().int_bits() == Some(64)).collect();
        self.arguments.iter().filter(|(load, _)| values.contains(load)).map(|(_, offset)| *offset).collect()
    }

    fn pointers(&mut self, instruction: Value<'c>) -> Vec<(Value<'c>, bool)> {
        let is_plain = || !instruction.is_volatile() && instruction.ordering() == Ordering::LLVMAtomicOrderingNotAtomic;
        match instruction.opcode() {
            Some(LLVMLoad) => {
                self.is_opaque |= !is_plain();
                vec![(instruction.operand(0), !is_plain())]
            }
            Some(LLVMStore) => vec![(instruction.operand(1), true)],
            Some(opcode @ (LLVMAtomicRMW | LLVMAtomicCmpXchg)) => {
                self.is_opaque |= opcode == LLVMAtomicCmpXchg;
                vec![(instruction.operand(0), true)]
            }
            Some(LLVMCall) if !self.dialect.ignores_memory(instruction) => {
                let name = instruction.callee().filter(|callee| callee.is_declaration()).map(Value::name);
                let name = name.unwrap_or_default();
                self.is_opaque |=
                    !["llvm.", self.dialect.math_prefix, BUILTIN_PREFIX].iter().any(|prefix| name.starts_with(prefix));
                let pointers = instruction.args().into_iter().filter(|arg| arg.ty().is_pointer()).enumerate();
                let writes = |index| index == 0 || !name.starts_with("llvm.mem");
                let only_reads = name.starts_with(self.dialect.reading_prefix);
                pointers.map(|(index, pointer)| (pointer, !only_reads && writes(index))).collect()
            }
            opcode => {
                self.is_opaque |= opcode == Some(Opcode::LLVMFence);
                Vec::new()
            }
        }
    }
}

fn origin<'c>(pointer: Value<'c>, arguments: &HashMap<Value<'c>, u32>, dialect: &Dialect) -> Origin {
    let roots = closure([pointer], sources).into_iter().filter(|value| sources(*value).is_empty());
    let mut origins = roots.map(|root| {
        let loaded = if root.is(LLVMIntToPtr) { root.operand(0) } else { root };
        match arguments.get(&loaded) {
            Some(offset) if loaded.ty().is_pointer() || loaded.ty().int_bits() == Some(64) => Origin::Argument(*offset),
            _ if root.is_variable() && root.ty().address_space() == dialect.local_space => Origin::Local,
            _ if root.is(LLVMAlloca) || root.is_param() || root.is_variable() => Origin::Private,
            _ => Origin::Unknown,
        }
    });
    let first = origins.next().unwrap_or(Origin::Unknown);
    if origins.all(|origin| origin == first) { first } else { Origin::Unknown }
}
