//! Gives each lane its own copy of the private arrays.
//!
//! Where every access to an array can be seen, the copies are interleaved element by element, so that lanes which use
//! the same index make one contiguous access. Otherwise they lie one after another.

use super::{
    super::{
        code::{Code, intrinsic_of},
        gang,
    },
    memory::accessed,
};
use crate::{
    analysis::{allocation_bytes, origins},
    ir::{Builder, Module, Opcode, Slot, Type, Value},
};
use std::collections::HashSet;

/// The kind of metadata that marks an access to an interleaved array.
pub const INTERLEAVED: &str = "attrcc.interleaved";

/// The most elements that one load or store is cut into. Each piece is a vector access, so with more, interleaving
/// would cost more than it saves.
const PIECES_LIMIT: u64 = 4;

/// The most elements that a copy or fill moves in straight code. A longer one gets a loop, to keep the kernel small.
const UNROLL_LIMIT: u64 = 8;

/// Replaces each array with one for the whole gang, and tells whether there was any.
pub fn spread<'c>(module: &Module<'c>, function: Value<'c>, width: u32) -> bool {
    let arrays: Vec<_> = function.instructions().into_iter().filter(|array| array.is(Opcode::LLVMAlloca)).collect();
    for &array in &arrays {
        let bytes = allocation_bytes(module, array).next_multiple_of(array.alignment().into());
        let storage = module.int(8).array_of(bytes.saturating_mul(width.into()));
        let shared = Builder::before(array).alloca(storage).aligned(array.alignment().max(64));
        let Some(element) = accesses(array).and_then(|all| element_bytes(module, array, &all)) else {
            let code = Code::before(module, array);
            array.replace_with(code.advance(shared, code.mul(gang::lane(&code, width), code.i64(bytes))));
            continue;
        };
        for access in accesses(array).unwrap_or_default() {
            cut_up(module, access, module.int(element as u32 * 8));
        }
        for access in accesses(array).unwrap_or_default() {
            let (code, operand) = (Code::before(module, access), usize::from(access.is(Opcode::LLVMStore)));
            let offset = code.sub(code.address(access.operand(operand)), code.address(array));
            let row = code.advance(array, code.mul(offset, code.i64(width.into())));
            access.set_operand(operand, code.advance(row, code.mul(gang::lane(&code, width), code.i64(element))));
            access.aligned(element as u32).set_metadata(INTERLEAVED, Some(module.node(&[])));
        }
        array.replace_with(shared);
    }
    !arrays.is_empty()
}

/// The loads, stores, copies and fills of an array, unless its address goes anywhere else.
fn accesses(array: Value<'_>) -> Option<Vec<Value<'_>>> {
    let (mut seen, mut left, mut found) = (HashSet::new(), vec![array], Vec::new());
    while let Some(pointer) = left.pop() {
        for user in pointer.users() {
            match user.opcode()? {
                Opcode::LLVMStore if user.operand(0) == pointer => return None,
                _ if !seen.insert(user) => {}
                Opcode::LLVMGetElementPtr => left.push(user),
                Opcode::LLVMPHI | Opcode::LLVMSelect if origins(user) == [array] => left.push(user),
                Opcode::LLVMICmp => {}
                Opcode::LLVMLoad | Opcode::LLVMStore if !user.is_atomic() => found.push(user),
                _ if matches!(intrinsic_of(user)?.as_str(), "llvm.memset" | "llvm.memcpy") => found.push(user),
                _ => return None,
            }
        }
    }
    Some(found)
}

/// The size of element that all of an array's accesses are made of, if there is a useful one.
fn element_bytes<'c>(module: &Module<'c>, array: Value<'c>, accesses: &[Value<'c>]) -> Option<u64> {
    let sizes = accesses.iter().filter_map(|&access| accessed(access)).map(|(_, ty)| module.size_of(ty));
    let element = sizes.min().unwrap_or(4);
    let fits = |&access: &Value<'c>| match accessed(access) {
        Some((_, ty)) => {
            let bits = if ty.is_pointer() { Some(64) } else { ty.int_bits().or(ty.float_bits()) };
            bits.map(u64::from) == Some(module.size_of(ty) * 8)
                && module.size_of(ty) <= element * PIECES_LIMIT
                && u64::from(access.alignment()) >= element
        }
        None => {
            let is_aligned = |index| {
                let pointer = access.operand(index);
                !pointer.ty().is_pointer()
                    || !origins(pointer).contains(&array)
                    || access.int_attribute(Slot::Param(index), "align") >= Some(element)
            };
            is_aligned(0) && is_aligned(1) && access.operand(2).as_unsigned().is_some_and(|bytes| bytes % element == 0)
        }
    };
    (element > 0 && u64::from(array.alignment()) >= element && accesses.iter().all(fits)).then_some(element)
}

/// Replaces an access with loads and stores of one `element`, an integer type, each.
fn cut_up<'c>(module: &Module<'c>, access: Value<'c>, element: Type<'c>) {
    let (code, size) = (Code::before(module, access), module.size_of(element));
    let Some((pointer, ty)) = accessed(access) else { return expand(&code, access, element) };
    if module.size_of(ty) == size {
        return;
    }
    let whole = module.int(module.size_of(ty) as u32 * 8);
    let pieces = (0..module.size_of(ty)).step_by(size as usize).map(|at| (code.offset(pointer, at), whole.int(at * 8)));
    if access.is(Opcode::LLVMLoad) {
        let placed =
            pieces.map(|(from, shift)| code.shl(code.resize(code.freeze(code.load(element, from)), whole), shift));
        let bits = placed.fold(whole.zero(), |bits, piece| code.or(bits, piece));
        access.replace_with(code.cast(
            if ty.is_pointer() { Opcode::LLVMIntToPtr } else { Opcode::LLVMBitCast },
            bits,
            ty,
        ));
    } else {
        let bits =
            if ty.is_pointer() { code.address(access.operand(0)) } else { code.bit_cast(access.operand(0), whole) };
        pieces.for_each(|(to, shift)| _ = code.store(code.resize(code.lshr(bits, shift), element), to));
        access.erase();
    }
}

/// Replaces a `memcpy` or a `memset` of constant length.
fn expand<'c>(code: &Code<'_, 'c>, call: Value<'c>, element: Type<'c>) {
    let (size, bytes) = (code.module.size_of(element), call.operand(2).as_unsigned().unwrap_or(0));
    let align = |index| call.int_attribute(Slot::Param(index), "align").unwrap_or(1).min(size) as u32;
    let (to, from) = (call.operand(0), call.operand(1));
    let transfer = |offset| {
        let value = if from.ty().is_pointer() {
            code.load(element, code.advance(from, offset)).aligned(align(1))
        } else {
            code.mul(code.resize(from, element), code.udiv(element.ones(), element.int(255)))
        };
        code.store(value, code.advance(to, offset)).aligned(align(0));
    };
    if bytes <= size * UNROLL_LIMIT {
        (0..bytes).step_by(size as usize).for_each(|offset| transfer(code.i64(offset)));
    } else {
        let rest = call.block();
        // A stack slot would itself have to be spread, so the loop's counter is a phi from the start.
        let (before, body) = (rest.split_before(call), code.new_block());
        code.move_to_end(before);
        rest.instructions().into_iter().filter(|it| it.is(Opcode::LLVMAlloca)).for_each(|array| code.take(array));
        code.jump(body);
        code.move_to_end(body);
        let offset = code.phi(code.module.int(64));
        transfer(offset);
        let next = code.add_nuw(offset, code.i64(size));
        offset.add_incoming(code.i64(0), before);
        offset.add_incoming(next, body);
        code.branch(code.below(next, code.i64(bytes)), body, rest);
    }
    call.erase();
}
