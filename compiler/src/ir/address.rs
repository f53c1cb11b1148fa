//! Address arithmetic.

use super::{Module, Opcode, Value};

impl<'c> Module<'c> {
    /// The terms of the offset that a `getelementptr` adds: a constant, and indices with the bytes that each steps by.
    pub fn offset_terms(&self, gep: Value<'c>) -> (i64, Vec<(Value<'c>, u64)>) {
        let (mut ty, mut constant, mut terms) = (gep.indexed_type().array_of(0), 0i64, Vec::new());
        for index in gep.operands().into_iter().skip(1) {
            if let Some((element, _)) = ty.elements() {
                ty = element;
                match index.as_signed() {
                    Some(index) => constant = constant.wrapping_add(index.wrapping_mul(self.size_of(ty) as i64)),
                    None => terms.push((index, self.size_of(ty))),
                }
            } else {
                let field = index.as_unsigned().unwrap_or(0);
                constant = constant.wrapping_add(self.offset_of(ty, field as u32) as i64);
                ty = ty.fields()[field as usize];
            }
        }
        (constant, terms)
    }

    /// Takes the constant offset off an address.
    pub fn root_of(&self, mut pointer: Value<'c>) -> (Value<'c>, i64) {
        let mut offset = 0;
        while pointer.is(Opcode::LLVMGetElementPtr)
            && let [base, index] = pointer.operands()[..]
            && let Some(index) = index.as_signed().and_then(|index| i32::try_from(index).ok())
        {
            offset += i64::from(index) * self.size_of(pointer.indexed_type()) as i64;
            pointer = base;
        }
        (pointer, offset)
    }

    /// How many bytes a pointer lies after `base`, if it is that plus constants.
    pub fn constant_offset(&self, base: Value<'c>, mut pointer: Value<'c>) -> Option<i64> {
        let mut offset = 0i64;
        while pointer != base && pointer.is(Opcode::LLVMGetElementPtr) {
            let (constant, terms) = self.offset_terms(pointer);
            offset = offset.checked_add(constant).filter(|_| terms.is_empty())?;
            pointer = pointer.operand(0);
        }
        (pointer == base).then_some(offset)
    }
}
