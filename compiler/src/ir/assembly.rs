//! Inline assembly: the value that such a call calls.

use super::{Value, borrowed_text};
use llvm_sys::core::*;

impl<'c> Value<'c> {
    pub fn assembly_text(self) -> String {
        let mut length = 0;
        let start = unsafe { LLVMGetInlineAsmAsmString(self.0, &mut length) };
        borrowed_text(start, length)
    }

    pub fn assembly_constraints(self) -> String {
        let mut length = 0;
        let start = unsafe { LLVMGetInlineAsmConstraintString(self.0, &mut length) };
        borrowed_text(start, length)
    }

    pub fn assembly_has_side_effects(self) -> bool {
        unsafe { LLVMGetInlineAsmHasSideEffects(self.0) != 0 }
    }

    /// Assembly with this one's type and effects, and other text and constraints.
    pub fn assembly_like(self, text: &str, constraints: &str) -> Self {
        let dialect = llvm_sys::LLVMInlineAsmDialect::LLVMInlineAsmDialectATT;
        let [(text, length), (rules, count)] = [text, constraints].map(|text| (text.as_ptr().cast(), text.len()));
        let (ty, effects) = unsafe { (LLVMGetInlineAsmFunctionType(self.0), LLVMGetInlineAsmHasSideEffects(self.0)) };
        Self::new(unsafe { LLVMGetInlineAsm(ty, text, length, rules, count, effects, 0, dialect, 0) })
    }
}
