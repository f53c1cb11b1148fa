//! Loads and stores for a whole gang. Outside its own arrays, no access touches a byte that an active lane would not.

use super::{
    private::INTERLEAVED,
    shapes::Shape,
    streams::{self, LINE_BYTES, Streams},
    values::Emitter,
};
use crate::ir::{Attribute, Opcode, Slot, Type, Value};
use std::collections::HashMap;

/// Up to this many elements apart, reading or writing across the gaps is faster than a gather or a scatter.
const SPACING_LIMIT: i64 = 4;

/// How many operations of an address are computed only when its check fails.
const AFRESH_DEPTH: u32 = 5;

/// The accesses that get help with the cache.
pub struct Hints<'a, 'c> {
    pub streams: &'a Streams<'c>,
    /// How many bytes ahead of an access to prefetch.
    pub prefetches: HashMap<Value<'c>, u64>,
}

/// The address and the type of a load or store.
pub fn accessed(access: Value<'_>) -> Option<(Value<'_>, Type<'_>)> {
    match access.opcode()? {
        Opcode::LLVMLoad => Some((access.operand(0), access.ty())),
        Opcode::LLVMStore => Some((access.operand(1), access.operand(0).ty())),
        _ => None,
    }
}

/// How many elements of `size` bytes lie from one lane's address to the next, if they are close enough for one access.
pub fn spacing(address: Shape, size: u64) -> Option<i64> {
    let (stride, size) = (address.stride()?, size as i64);
    (stride.checked_rem(size)? == 0).then(|| stride / size).filter(|spacing| (-1..=SPACING_LIMIT).contains(spacing))
}

impl<'c> Emitter<'_, 'c> {
    /// Writes a load, giving its vector, or a store.
    pub fn access(&self, it: Value<'c>) -> Option<Value<'c>> {
        let (pointer, ty) = accessed(it)?;
        let is_plain = ty.is_pointer() || matches!(ty.int_bits().or(ty.float_bits()), Some(8 | 16 | 32 | 64));
        if !is_plain || it.is_atomic() || it.is_volatile() {
            return self.lane_by_lane(it);
        }
        if let Some(&ahead) = self.hints.prefetches.get(&it) {
            self.prefetch(self.base(pointer), ahead, self.code.module.size_of(ty) * u64::from(self.width));
        }
        let stored = it.is(Opcode::LLVMStore).then(|| self.vector(it.operand(0)));
        let scattered = || self.scattered(it, self.vector_afresh(pointer, AFRESH_DEPTH), stored);
        let result = match spacing(self.shapes.of_value(pointer), self.code.module.size_of(ty)) {
            None => self.scattered(it, self.vector(pointer), stored),
            Some(spacing) => {
                let regular = || self.regular(it, ty, self.base(pointer), spacing, stored);
                self.form(pointer).guard.map_or_else(regular, |guard| self.code.usually(guard, regular, scattered))
            }
        };
        stored.is_none().then_some(result)
    }

    /// Asks for the `bytes` that start `ahead` of `base` in the second level of cache.
    fn prefetch(&self, base: Value<'c>, ahead: u64, bytes: u64) {
        let code = self.code;
        let (for_reading, second_level, data) = (code.i32(0), code.i32(2), code.i32(1));
        for offset in (0..bytes).step_by(LINE_BYTES as usize) {
            code.apply(
                "llvm.prefetch",
                &[code.advance(base, code.i64(ahead + offset)), for_reading, second_level, data],
            );
        }
    }

    fn regular(
        &self,
        it: Value<'c>,
        ty: Type<'c>,
        base: Value<'c>,
        spacing: i64,
        stored: Option<Value<'c>>,
    ) -> Value<'c> {
        let (code, mask, width) = (self.code, self.mask.get(), self.width);
        match (spacing, stored) {
            (0, None) => self.splat(like(it, code.load(ty, base))),
            (0, Some(stored)) => {
                let last = code.sub(code.i32(31), code.apply("llvm.ctlz", &[self.bits(mask), code.bool(true)]));
                like(it, code.store(code.extract_element(stored, last), base))
            }
            // The whole row belongs to the gang, and unlike a masked store a plain one is forwarded to the next load.
            (1, _) if it.metadata(INTERLEAVED).is_some() => {
                let row = code.load(self.widen(ty), base).aligned(it.alignment());
                stored.map_or(row, |stored| code.store(self.blend(mask, stored, row), base).aligned(it.alignment()))
            }
            (1, _) => self.contiguous(it, ty, base, mask, stored),
            (-1, _) => {
                let reverse = |vector| self.rearrange(vector, (0..width).rev());
                let lowest = code.gep(ty, base, &[code.i64(1u64.wrapping_sub(width.into()))]);
                let result = self.contiguous(it, ty, lowest, reverse(mask), stored.map(reverse));
                if stored.is_some() { result } else { reverse(result) }
            }
            _ => {
                let (spacing, all) = (spacing as u32, spacing as u32 * width);
                let lane_or_none = |index: u32| if index.is_multiple_of(spacing) { index / spacing } else { width };
                let mask = self.pick(mask, mask.ty().zero(), (0..all).map(lane_or_none));
                let spread = stored.map(|stored| self.rearrange(stored, (0..all).map(|index| index / spacing)));
                let result = self.contiguous(it, ty, base, mask, spread);
                if stored.is_some() { result } else { self.rearrange(result, (0..width).map(|lane| lane * spacing)) }
            }
        }
    }

    /// Accesses as many consecutive elements as `mask` has.
    fn contiguous(
        &self,
        it: Value<'c>,
        ty: Type<'c>,
        at: Value<'c>,
        mask: Value<'c>,
        stored: Option<Value<'c>>,
    ) -> Value<'c> {
        let (code, wide) = (self.code, ty.vector_of(super::values::length(mask.ty())));
        let types = [wide, at.ty()];
        match (stored, mask == mask.ty().ones()) {
            (None, true) => like(it, code.load(wide, at)),
            (Some(stored), true) if self.hints.streams.contains(it) => {
                streams::store(code, stored, at, || like(it, code.store(stored, at)))
            }
            (Some(stored), true) => like(it, code.store(stored, at)),
            (None, false) => like(it, code.intrinsic("llvm.masked.load", &types, &[at, mask, wide.zero()])),
            (Some(stored), false) => like(it, code.intrinsic("llvm.masked.store", &types, &[stored, at, mask])),
        }
    }

    fn scattered(&self, it: Value<'c>, pointers: Value<'c>, stored: Option<Value<'c>>) -> Value<'c> {
        let (code, mask) = (self.code, self.mask.get());
        let wide = stored.map_or_else(|| self.widen(it.ty()), Value::ty);
        let types = [wide, pointers.ty()];
        like(
            it,
            match stored {
                None => code.intrinsic("llvm.masked.gather", &types, &[pointers, mask, wide.zero()]),
                Some(stored) => code.intrinsic("llvm.masked.scatter", &types, &[stored, pointers, mask]),
            },
        )
    }
}

/// Gives a new access the alignment of the one that it stands for, and what is known about its aliases.
fn like<'c>(model: Value<'c>, access: Value<'c>) -> Value<'c> {
    if access.is_call() {
        let pointer = usize::from(model.is(Opcode::LLVMStore));
        access.add_attribute(Slot::Param(pointer), Attribute::Int("align", model.alignment().into()));
    } else {
        access.aligned(model.alignment());
    }
    ["tbaa", "alias.scope", "noalias"].into_iter().for_each(|kind| access.set_metadata(kind, model.metadata(kind)));
    access
}
