//! Making and reading constants.

use super::{Type, Value};
use llvm_sys::core::*;

impl<'c> Type<'c> {
    /// An integer, truncated to this type; for a vector type, that integer in every lane.
    pub fn int(self, value: u64) -> Value<'c> {
        let bits = self.scalar().int_bits().unwrap_or(64).min(64);
        self.splat(Value::new(unsafe { LLVMConstInt(self.scalar().0, value & (u64::MAX >> (64 - bits)), 0) }))
    }

    /// A floating-point number; for a vector type, that number in every lane.
    pub fn real(self, value: f64) -> Value<'c> {
        self.splat(Value::new(unsafe { LLVMConstReal(self.scalar().0, value) }))
    }

    fn splat(self, scalar: Value<'c>) -> Value<'c> {
        self.elements().map_or(scalar, |(_, lanes)| Value::vector(&vec![scalar; lanes as usize]))
    }

    pub fn zero(self) -> Value<'c> {
        Value::new(unsafe { LLVMConstNull(self.0) })
    }

    pub fn ones(self) -> Value<'c> {
        Value::new(unsafe { LLVMConstAllOnes(self.0) })
    }

    pub fn poison(self) -> Value<'c> {
        Value::new(unsafe { LLVMGetPoison(self.0) })
    }

    pub fn undef(self) -> Value<'c> {
        Value::new(unsafe { LLVMGetUndef(self.0) })
    }

    /// An array of constants of this type.
    pub fn constants(self, elements: &[Value<'c>]) -> Value<'c> {
        Value::new(unsafe { LLVMConstArray2(self.0, Value::array(elements), elements.len() as u64) })
    }
}

impl<'c> Value<'c> {
    /// A vector of constants.
    pub fn vector(lanes: &[Self]) -> Self {
        Self::new(unsafe { LLVMConstVector(Self::array(lanes), lanes.len() as u32) })
    }

    /// A constant pointer in another address space.
    pub fn constant_in_space(self, pointer_type: Type<'c>) -> Self {
        Self::new(unsafe { LLVMConstPointerCast(self.0, pointer_type.0) })
    }

    fn is_small_int(self) -> bool {
        !unsafe { LLVMIsAConstantInt(self.0) }.is_null() && self.ty().int_bits().is_some_and(|bits| bits <= 64)
    }

    /// The value of an integer constant of up to 64 bits, zero-extended.
    pub fn as_unsigned(self) -> Option<u64> {
        self.is_small_int().then(|| unsafe { LLVMConstIntGetZExtValue(self.0) })
    }

    /// The value of an integer constant of up to 64 bits, sign-extended.
    pub fn as_signed(self) -> Option<i64> {
        self.is_small_int().then(|| unsafe { LLVMConstIntGetSExtValue(self.0) })
    }

    /// The value of an `i128` constant, which the C API gives only as text.
    pub fn as_wide(self) -> Option<i128> {
        format!("{self:?}").strip_prefix("i128 ")?.parse().ok()
    }

    pub fn as_real(self) -> Option<f64> {
        let is_real = !unsafe { LLVMIsAConstantFP(self.0) }.is_null() && !self.ty().is_vector();
        is_real.then(|| unsafe { LLVMConstRealGetDouble(self.0, &mut 0) })
    }

    pub fn is_zero(self) -> bool {
        unsafe { LLVMIsNull(self.0) != 0 }
    }

    /// An element of a constant struct, array or vector.
    pub fn element(self, index: usize) -> Option<Self> {
        self.is_constant().then(|| Self::maybe(unsafe { LLVMGetAggregateElement(self.0, index as u32) }))?
    }

    /// Every element of a constant struct, array or vector.
    pub fn elements(self) -> Vec<Self> {
        (0..).map_while(|index| self.element(index)).collect()
    }

    /// The text of a variable that holds a C string.
    pub fn as_text(self) -> Option<String> {
        let bytes: Option<Vec<u8>> =
            self.initializer()?.elements().iter().map(|byte| u8::try_from(byte.as_unsigned()?).ok()).collect();
        Some(String::from_utf8_lossy(bytes?.strip_suffix(&[0])?).into_owned())
    }
}
