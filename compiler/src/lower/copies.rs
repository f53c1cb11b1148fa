//! Reads a kernel's arguments from the argument block rather than from each work-item's copy of them.
//!
//! LLVM removes a copy by itself unless it is indexed by a variable and was made in several pieces. That is what a
//! kernel which captures both an array and an accessor gives, and the copy may be kilobytes long.

use crate::ir::{Builder, Module, Opcode::*, Slot, Value};

/// Redirects what reads it can. Returns whether there were any; a copy that has none left is dead.
pub fn bypass<'c>(module: &Module<'c>, function: Value<'c>) -> bool {
    let slots = function.blocks()[0].instructions().into_iter().filter(|value| value.is(LLVMAlloca));
    let block = function.params()[0];
    slots.filter_map(|slot| Mirror::of(module, block, slot)).filter(|copy| copy.redirect(module, block)).count() > 0
}

/// A stack slot that holds the block's bytes, or pointers to local memory in their place.
struct Mirror<'c> {
    /// Where in the block its first byte comes from.
    start: Option<i64>,
    /// The offsets of pointers that differ from the block's bytes.
    pointers: Vec<i64>,
    /// Each load or `memcpy` from it, with the addresses that lead from the slot to its own.
    reads: Vec<(Value<'c>, Vec<Value<'c>>)>,
}

fn calls(instruction: Value, prefix: &str) -> bool {
    instruction.callee().is_some_and(|callee| callee.name().starts_with(prefix))
}

impl<'c> Mirror<'c> {
    fn of(module: &Module<'c>, block: Value<'c>, slot: Value<'c>) -> Option<Self> {
        let mut copy = Mirror { start: None, pointers: Vec::new(), reads: Vec::new() };
        let mut paths = vec![vec![slot]];
        while let Some(path) = paths.pop() {
            let address = *path.last()?;
            for user in address.users() {
                let is_copy = calls(user, "llvm.memcpy.") && user.operand(3).is_zero();
                let source = match user.opcode()? {
                    LLVMGetElementPtr => {
                        paths.push([&path[..], &[user]].concat());
                        continue;
                    }
                    LLVMCall if calls(user, "llvm.lifetime.") => continue,
                    LLVMCall if is_copy && user.operand(0) == address => Some(user.operand(1)),
                    LLVMStore if user.operand(0) != address => {
                        Some(user.operand(0)).filter(|value| value.is(LLVMLoad)).map(|load| load.operand(0))
                    }
                    opcode if is_copy || opcode == LLVMLoad && !user.is_volatile() => {
                        copy.reads.push((user, path.clone()));
                        continue;
                    }
                    _ => return None,
                };
                let offset = module.constant_offset(slot, address)?;
                match source.and_then(|source| module.constant_offset(block, source)) {
                    Some(from) if *copy.start.get_or_insert(from - offset) == from - offset => {}
                    _ if user.is(LLVMStore) && user.operand(0).ty().is_pointer() => copy.pointers.push(offset),
                    _ => return None,
                }
            }
        }
        Some(copy)
    }

    fn redirect(&self, module: &Module<'c>, block: Value<'c>) -> bool {
        let Some(start) = self.start else { return false };
        let reads: Vec<_> =
            self.reads.iter().filter(|(read, path)| self.misses_pointers(module, *read, path)).collect();
        for (read, path) in &reads {
            let at = Builder::before(*read);
            let first = at.gep(module.int(8), block, &[module.int(64).int(start as u64)]);
            let address =
                path[1..].iter().fold(first, |base, gep| at.gep(gep.indexed_type(), base, &gep.operands()[1..]));
            // The slot may have been aligned further than the block is.
            let alignment = |old: u32| old.min(1 << (start | 8).trailing_zeros());
            if read.is(LLVMLoad) {
                read.aligned(alignment(read.alignment())).set_operand(0, address);
            } else {
                read.set_operand(1, address);
                read.remove_attribute(Slot::Param(1), "align");
            }
        }
        !reads.is_empty()
    }

    /// Whether a read cannot see one of the pointers: by where it is, or else by C++'s rules on its type.
    fn misses_pointers(&self, module: &Module<'c>, read: Value<'c>, path: &[Value<'c>]) -> bool {
        let size = if read.is(LLVMLoad) { Some(module.size_of(read.ty()) as i64) } else { read.operand(2).as_signed() };
        match module.constant_offset(path[0], path[path.len() - 1]).zip(size) {
            Some((offset, size)) => {
                self.pointers.iter().all(|pointer| offset + size <= *pointer || pointer + 8 <= offset)
            }
            None => {
                let ty = read.ty().scalar();
                self.pointers.is_empty() || ty.float_bits().is_some() || matches!(ty.int_bits(), Some(16 | 32))
            }
        }
    }
}
