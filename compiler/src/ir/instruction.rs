//! Reading and changing instructions.

use super::{AtomicOp, Block, IntPredicate, Opcode, Ordering, RealPredicate, Type, Value};
use llvm_sys::core::*;

impl<'c> Value<'c> {
    /// The operation of an instruction or constant expression.
    pub fn opcode(self) -> Option<Opcode> {
        if self.is_instruction() {
            return Some(unsafe { LLVMGetInstructionOpcode(self.0) });
        }
        (!unsafe { LLVMIsAConstantExpr(self.0) }.is_null()).then(|| unsafe { LLVMGetConstOpcode(self.0) })
    }

    pub fn is(self, opcode: Opcode) -> bool {
        self.opcode() == Some(opcode)
    }

    /// The type of the function that a call calls.
    pub fn called_type(self) -> Type<'c> {
        Type::new(unsafe { LLVMGetCalledFunctionType(self.0) })
    }

    /// The block that holds an instruction.
    pub fn block(self) -> Block<'c> {
        Block::new(unsafe { LLVMGetInstructionParent(self.0) })
    }

    /// The instruction after this one in its block.
    pub fn next(self) -> Option<Self> {
        Self::maybe(unsafe { LLVMGetNextInstruction(self.0) })
    }

    /// Whether this is a `call` or an `invoke`.
    pub fn is_call(self) -> bool {
        matches!(self.opcode(), Some(Opcode::LLVMCall | Opcode::LLVMInvoke))
    }

    /// What a call calls, which may be a pointer; `None` for any other value.
    pub fn called(self) -> Option<Self> {
        self.is_call().then(|| Self::new(unsafe { LLVMGetCalledValue(self.0) }))
    }

    /// The function that a direct call calls.
    pub fn callee(self) -> Option<Self> {
        self.called().filter(|called| called.is_function())
    }

    /// The arguments of a call.
    pub fn args(self) -> Vec<Self> {
        (0..unsafe { LLVMGetNumArgOperands(self.0) } as usize).map(|index| self.operand(index)).collect()
    }

    /// The values of a phi, each with the block that it comes from.
    pub fn incoming(self) -> Vec<(Self, Block<'c>)> {
        let pair = |index| unsafe {
            (Self::new(LLVMGetIncomingValue(self.0, index)), Block::new(LLVMGetIncomingBlock(self.0, index)))
        };
        (0..unsafe { LLVMCountIncoming(self.0) }).map(pair).collect()
    }

    pub fn add_incoming(self, value: Self, from: Block<'c>) {
        unsafe { LLVMAddIncoming(self.0, Self::array(&[value]), Block::array(&[from]), 1) }
    }

    /// The condition of a conditional branch or a `switch`.
    pub fn condition(self) -> Option<Self> {
        match self.opcode()? {
            Opcode::LLVMBr if unsafe { LLVMIsConditional(self.0) } != 0 => {
                Some(Self::new(unsafe { LLVMGetCondition(self.0) }))
            }
            Opcode::LLVMSwitch => Some(self.operand(0)),
            _ => None,
        }
    }

    /// Where a terminator goes: a branch's true block first, a `switch`'s default first.
    pub fn successors(self) -> Vec<Block<'c>> {
        let count = unsafe { LLVMGetNumSuccessors(self.0) };
        (0..count).map(|index| Block::new(unsafe { LLVMGetSuccessor(self.0, index) })).collect()
    }

    pub fn set_successor(self, index: usize, block: Block<'c>) {
        unsafe { LLVMSetSuccessor(self.0, index as u32, block.0) }
    }

    pub fn add_case(self, value: Self, block: Block<'c>) {
        unsafe { LLVMAddCase(self.0, value.0, block.0) }
    }

    pub fn int_predicate(self) -> IntPredicate {
        unsafe { LLVMGetICmpPredicate(self.0) }
    }

    pub fn real_predicate(self) -> RealPredicate {
        unsafe { LLVMGetFCmpPredicate(self.0) }
    }

    /// What an `alloca` allocates.
    pub fn allocated_type(self) -> Type<'c> {
        Type::new(unsafe { LLVMGetAllocatedType(self.0) })
    }

    /// The type that a `getelementptr` indexes.
    pub fn indexed_type(self) -> Type<'c> {
        Type::new(unsafe { LLVMGetGEPSourceElementType(self.0) })
    }

    /// The indices of an `extractvalue` or `insertvalue`.
    pub fn indices(self) -> Vec<u32> {
        unsafe { std::slice::from_raw_parts(LLVMGetIndices(self.0), LLVMGetNumIndices(self.0) as usize) }.to_vec()
    }

    /// Whether a memory access is volatile.
    pub fn is_volatile(self) -> bool {
        unsafe { LLVMGetVolatile(self.0) != 0 }
    }

    /// The ordering of a load, store, fence or `atomicrmw`.
    pub fn ordering(self) -> Ordering {
        unsafe { LLVMGetOrdering(self.0) }
    }

    pub fn ordered(self, ordering: Ordering) -> Self {
        unsafe { LLVMSetOrdering(self.0, ordering) };
        self
    }

    /// Sets an atomic instruction's synchronisation scope; the empty name is the whole system.
    pub fn scoped(self, scope: &str) -> Self {
        unsafe {
            LLVMSetAtomicSyncScopeID(self.0, LLVMGetSyncScopeID(self.context(), scope.as_ptr().cast(), scope.len()))
        };
        self
    }

    /// Whether this is an atomic instruction that synchronises only with its own thread.
    pub fn is_single_thread(self) -> bool {
        unsafe { LLVMIsAtomic(self.0) != 0 && LLVMIsAtomicSingleThread(self.0) != 0 }
    }

    /// Whether this is an atomic memory access or a fence.
    pub fn is_atomic(self) -> bool {
        unsafe { LLVMIsAtomic(self.0) != 0 }
    }

    /// Whether an `or` has `disjoint`.
    pub fn is_disjoint(self) -> bool {
        unsafe { LLVMGetIsDisjoint(self.0) != 0 }
    }

    /// Whether a `zext` has `nneg`.
    pub fn is_non_negative(self) -> bool {
        unsafe { LLVMGetNNeg(self.0) != 0 }
    }

    pub fn atomic_op(self) -> AtomicOp {
        unsafe { LLVMGetAtomicRMWBinOp(self.0) }
    }

    /// Whether an `add`, `sub`, `mul` or `shl` has `nsw`.
    pub fn no_signed_wrap(self) -> bool {
        unsafe { LLVMGetNSW(self.0) != 0 }
    }

    /// Whether an `add`, `sub`, `mul` or `shl` has `nuw`.
    pub fn no_unsigned_wrap(self) -> bool {
        unsafe { LLVMGetNUW(self.0) != 0 }
    }

    /// Gives an `add`, `sub`, `mul` or `shl` both `nsw` and `nuw`, unless it folded to a constant.
    pub fn without_wrapping(self) -> Self {
        if self.is_instruction() {
            unsafe { LLVMSetNSW(self.0, 1) };
            unsafe { LLVMSetNUW(self.0, 1) };
        }
        self
    }

    /// The fast-math flags; none for a value that cannot have any.
    pub fn fast_math_flags(self) -> u32 {
        if self.takes_fast_math_flags() { unsafe { LLVMGetFastMathFlags(self.0) } } else { 0 }
    }

    /// Sets the fast-math flags, if this value can have any.
    pub fn with_fast_math_flags(self, flags: u32) -> Self {
        if self.takes_fast_math_flags() {
            unsafe { LLVMSetFastMathFlags(self.0, flags) };
        }
        self
    }

    fn takes_fast_math_flags(self) -> bool {
        self.is_instruction() && unsafe { LLVMCanValueUseFastMathFlags(self.0) } != 0
    }

    /// Replaces an instruction's uses and erases it.
    pub fn replace_with(self, other: Self) {
        self.replace_uses_with(other);
        self.erase();
    }
}
