//! What all values have, and global values.

use super::{Linkage, Type, Visibility, borrowed_text, c_text, chain, handle, owned_text};
use llvm_sys::{comdat::*, core::*, prelude::*};

handle!(
    /// A constant, global, function, parameter or instruction.
    Value,
    LLVMValueRef
);

macro_rules! predicates {
    ($($name:ident $test:ident)*) => {$(
        pub fn $name(self) -> bool {
            !unsafe { $test(self.0) }.is_null()
        }
    )*};
}

impl<'c> Value<'c> {
    predicates! {
        is_instruction LLVMIsAInstruction
        is_param LLVMIsAArgument
        is_constant LLVMIsAConstant
        is_function LLVMIsAFunction
        is_variable LLVMIsAGlobalVariable
        is_alias LLVMIsAGlobalAlias
        is_global LLVMIsAGlobalValue
        is_inline_assembly LLVMIsAInlineAsm
        is_label_address LLVMIsABlockAddress
        is_undefined LLVMIsAUndefValue
    }

    pub fn ty(self) -> Type<'c> {
        Type::new(unsafe { LLVMTypeOf(self.0) })
    }

    pub(super) fn context(self) -> LLVMContextRef {
        unsafe { LLVMGetTypeContext(self.ty().0) }
    }

    pub fn name(self) -> String {
        let mut length = 0;
        let start = unsafe { LLVMGetValueName2(self.0, &mut length) };
        borrowed_text(start, length)
    }

    pub fn set_name(self, name: &str) {
        unsafe { LLVMSetValueName2(self.0, name.as_ptr().cast(), name.len()) }
    }

    /// The operands of an instruction or constant; none for any other value.
    pub fn operands(self) -> Vec<Self> {
        if unsafe { LLVMIsAUser(self.0) }.is_null() {
            return Vec::new();
        }
        let count = unsafe { LLVMGetNumOperands(self.0) } as u32;
        (0..count).filter_map(|index| Self::maybe(unsafe { LLVMGetOperand(self.0, index) })).collect()
    }

    pub fn operand(self, index: usize) -> Self {
        assert!(index < unsafe { LLVMGetNumOperands(self.0) } as usize);
        Self::new(unsafe { LLVMGetOperand(self.0, index as u32) })
    }

    pub fn set_operand(self, index: usize, value: Self) {
        unsafe { LLVMSetOperand(self.0, index as u32, value.0) }
    }

    /// The user of each use. Constant data, such as an integer, keeps no list of them.
    pub fn users(self) -> Vec<Self> {
        chain(unsafe { LLVMGetFirstUse(self.0) }, LLVMGetNextUse, |link| Self::new(unsafe { LLVMGetUser(link) }))
    }

    pub fn replace_uses_with(self, other: Self) {
        unsafe { LLVMReplaceAllUsesWith(self.0, other.0) }
    }

    /// Removes an instruction, function or variable. Any remaining use becomes poison.
    pub fn erase(self) {
        if !unsafe { LLVMGetFirstUse(self.0) }.is_null() {
            self.replace_uses_with(self.ty().poison());
        }
        match () {
            () if self.is_function() => unsafe { LLVMDeleteFunction(self.0) },
            () if self.is_variable() => unsafe { LLVMDeleteGlobal(self.0) },
            () => unsafe { LLVMInstructionEraseFromParent(self.0) },
        }
    }

    /// The alignment of a global, `alloca` or memory access.
    pub fn alignment(self) -> u32 {
        unsafe { LLVMGetAlignment(self.0) }
    }

    pub fn aligned(self, bytes: u32) -> Self {
        unsafe { LLVMSetAlignment(self.0, bytes) };
        self
    }

    /// Whether a global has no body or initialiser.
    pub fn is_declaration(self) -> bool {
        unsafe { LLVMIsDeclaration(self.0) != 0 }
    }

    /// The type of what a global names: a function's signature or a variable's contents.
    pub fn value_type(self) -> Type<'c> {
        Type::new(unsafe { LLVMGlobalGetValueType(self.0) })
    }

    pub fn linkage(self) -> Linkage {
        unsafe { LLVMGetLinkage(self.0) }
    }

    pub fn is_internal(self) -> bool {
        matches!(self.linkage(), Linkage::LLVMInternalLinkage | Linkage::LLVMPrivateLinkage)
    }

    /// Sets a global's linkage and takes it out of its COMDAT.
    pub fn set_linkage(self, linkage: Linkage) {
        if !self.is_alias() {
            unsafe { LLVMSetComdat(self.0, std::ptr::null_mut()) };
        }
        unsafe { LLVMSetLinkage(self.0, linkage) }
    }

    /// Whether a global cannot be seen from outside its shared library or program.
    pub fn is_hidden(self) -> bool {
        unsafe { LLVMGetVisibility(self.0) == Visibility::LLVMHiddenVisibility }
    }

    pub fn set_visibility(self, visibility: Visibility) {
        unsafe { LLVMSetVisibility(self.0, visibility) }
    }

    pub fn set_section(self, name: &str) {
        unsafe { LLVMSetSection(self.0, c_text(name).as_ptr()) }
    }

    /// Puts a global in the COMDAT group of that name, of which a linker keeps one.
    pub fn set_comdat(self, name: &str) {
        unsafe { LLVMSetComdat(self.0, LLVMGetOrInsertComdat(LLVMGetGlobalParent(self.0), c_text(name).as_ptr())) }
    }

    /// A variable's initial value.
    pub fn initializer(self) -> Option<Self> {
        self.is_variable().then(|| Self::maybe(unsafe { LLVMGetInitializer(self.0) }))?
    }

    pub fn set_initializer(self, value: Self) {
        unsafe { LLVMSetInitializer(self.0, value.0) }
    }

    /// Whether a variable is never written.
    pub fn is_read_only(self) -> bool {
        unsafe { LLVMIsGlobalConstant(self.0) != 0 }
    }

    pub fn set_read_only(self, read_only: bool) {
        unsafe { LLVMSetGlobalConstant(self.0, read_only.into()) }
    }

    pub fn make_thread_local(self) {
        unsafe { LLVMSetThreadLocal(self.0, 1) }
    }

    /// Whether each thread has its own copy of a variable.
    pub fn is_thread_local(self) -> bool {
        unsafe { LLVMIsThreadLocal(self.0) != 0 }
    }
}

impl std::fmt::Debug for Value<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&owned_text(unsafe { LLVMPrintValueToString(self.0) }))
    }
}
