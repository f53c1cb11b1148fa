//! Building instructions.

use super::{AtomicOp, Block, IntPredicate, Module, Opcode, Ordering, RealPredicate, Type, Value};
use llvm_sys::{core::*, debuginfo::LLVMInstructionGetDebugLoc, prelude::*};
use std::{ffi::c_char, marker::PhantomData};

const UNNAMED: *const c_char = c"".as_ptr();

/// Inserts instructions at a position. Operations on constants fold.
pub struct Builder<'c>(LLVMBuilderRef, PhantomData<Value<'c>>);

macro_rules! operations {
    ($($name:ident($($operand:ident),*) $build:ident)*) => {$(
        pub fn $name(&self, $($operand: Value<'c>),*) -> Value<'c> {
            Value::new(unsafe { $build(self.0, $($operand.0,)* UNNAMED) })
        }
    )*};
}

impl<'c> Builder<'c> {
    /// A builder at the end of a block.
    pub fn at_end(block: Block<'c>) -> Self {
        let builder = Self(unsafe { LLVMCreateBuilderInContext(block.as_value().context()) }, PhantomData);
        builder.move_to_end(block);
        builder
    }

    /// A builder before an instruction, with that instruction's debug location.
    pub fn before(instruction: Value<'c>) -> Self {
        let builder = Self::at_end(instruction.block());
        builder.move_before(instruction);
        builder
    }

    /// A builder for the phis of a block that starts with an instruction. They go before its debug records too.
    pub fn at_start(first: Value<'c>) -> Self {
        let builder = Self::before(first);
        unsafe { LLVMPositionBuilderBeforeInstrAndDbgRecords(builder.0, first.0) };
        builder
    }

    pub fn move_to_end(&self, block: Block<'c>) {
        unsafe { LLVMPositionBuilderAtEnd(self.0, block.0) }
    }

    pub fn move_before(&self, instruction: Value<'c>) {
        unsafe { LLVMPositionBuilderBefore(self.0, instruction.0) };
        self.locate_like(instruction);
    }

    /// Gives later instructions the debug location of this one.
    pub fn locate_like(&self, instruction: Value<'c>) {
        unsafe { LLVMSetCurrentDebugLocation2(self.0, LLVMInstructionGetDebugLoc(instruction.0)) }
    }

    pub(super) fn raw(&self) -> LLVMBuilderRef {
        self.0
    }

    pub fn block(&self) -> Block<'c> {
        Block::new(unsafe { LLVMGetInsertBlock(self.0) })
    }

    /// Inserts a copy of an instruction, with the same operands.
    pub fn copy(&self, instruction: Value<'c>) -> Value<'c> {
        let copy = unsafe { LLVMInstructionClone(instruction.0) };
        unsafe { LLVMInsertIntoBuilder(self.0, copy) };
        Value::new(copy)
    }

    /// Moves an instruction here.
    pub fn take(&self, instruction: Value<'c>) {
        unsafe {
            LLVMInstructionRemoveFromParent(instruction.0);
            LLVMInsertIntoBuilder(self.0, instruction.0);
        }
    }

    operations! {
        add(a, b) LLVMBuildAdd
        add_nuw(a, b) LLVMBuildNUWAdd
        add_nsw(a, b) LLVMBuildNSWAdd
        sub(a, b) LLVMBuildSub
        mul(a, b) LLVMBuildMul
        mul_nuw(a, b) LLVMBuildNUWMul
        udiv(a, b) LLVMBuildUDiv
        urem(a, b) LLVMBuildURem
        and(a, b) LLVMBuildAnd
        or(a, b) LLVMBuildOr
        xor(a, b) LLVMBuildXor
        shl(a, b) LLVMBuildShl
        lshr(a, b) LLVMBuildLShr
        not(a) LLVMBuildNot
        fneg(a) LLVMBuildFNeg
        freeze(a) LLVMBuildFreeze
        select(condition, then, otherwise) LLVMBuildSelect
        extract_element(vector, index) LLVMBuildExtractElement
        insert_element(vector, element, index) LLVMBuildInsertElement
        shuffle_vector(a, b, mask) LLVMBuildShuffleVector
    }

    pub fn binary(&self, opcode: Opcode, a: Value<'c>, b: Value<'c>) -> Value<'c> {
        Value::new(unsafe { LLVMBuildBinOp(self.0, opcode, a.0, b.0, UNNAMED) })
    }

    pub fn icmp(&self, predicate: IntPredicate, a: Value<'c>, b: Value<'c>) -> Value<'c> {
        Value::new(unsafe { LLVMBuildICmp(self.0, predicate, a.0, b.0, UNNAMED) })
    }

    pub fn fcmp(&self, predicate: RealPredicate, a: Value<'c>, b: Value<'c>) -> Value<'c> {
        Value::new(unsafe { LLVMBuildFCmp(self.0, predicate, a.0, b.0, UNNAMED) })
    }

    pub fn cast(&self, opcode: Opcode, value: Value<'c>, to: Type<'c>) -> Value<'c> {
        Value::new(unsafe { LLVMBuildCast(self.0, opcode, value.0, to.0, UNNAMED) })
    }

    /// Zero-extends or truncates an integer.
    pub fn resize(&self, value: Value<'c>, to: Type<'c>) -> Value<'c> {
        Value::new(unsafe { LLVMBuildIntCast2(self.0, value.0, to.0, 0, UNNAMED) })
    }

    pub fn extract_value(&self, aggregate: Value<'c>, index: u32) -> Value<'c> {
        Value::new(unsafe { LLVMBuildExtractValue(self.0, aggregate.0, index, UNNAMED) })
    }

    pub fn insert_value(&self, aggregate: Value<'c>, element: Value<'c>, index: u32) -> Value<'c> {
        Value::new(unsafe { LLVMBuildInsertValue(self.0, aggregate.0, element.0, index, UNNAMED) })
    }

    pub fn phi(&self, ty: Type<'c>) -> Value<'c> {
        Value::new(unsafe { LLVMBuildPhi(self.0, ty.0, UNNAMED) })
    }

    pub fn alloca(&self, ty: Type<'c>) -> Value<'c> {
        Value::new(unsafe { LLVMBuildAlloca(self.0, ty.0, UNNAMED) })
    }

    pub fn load(&self, ty: Type<'c>, pointer: Value<'c>) -> Value<'c> {
        Value::new(unsafe { LLVMBuildLoad2(self.0, ty.0, pointer.0, UNNAMED) })
    }

    pub fn store(&self, value: Value<'c>, pointer: Value<'c>) -> Value<'c> {
        Value::new(unsafe { LLVMBuildStore(self.0, value.0, pointer.0) })
    }

    pub fn gep(&self, ty: Type<'c>, pointer: Value<'c>, indices: &[Value<'c>]) -> Value<'c> {
        let count = indices.len() as u32;
        Value::new(unsafe { LLVMBuildGEP2(self.0, ty.0, pointer.0, Value::array(indices), count, UNNAMED) })
    }

    /// The address a constant number of bytes further into an object.
    pub fn offset(&self, pointer: Value<'c>, bytes: u64) -> Value<'c> {
        let context = pointer.context();
        unsafe {
            let mut index = LLVMConstInt(LLVMInt64TypeInContext(context), bytes, 0);
            Value::new(LLVMBuildInBoundsGEP2(self.0, LLVMInt8TypeInContext(context), pointer.0, &mut index, 1, UNNAMED))
        }
    }

    pub fn memcpy(&self, to: Value<'c>, from: Value<'c>, bytes: Value<'c>, alignment: u32) -> Value<'c> {
        Value::new(unsafe { LLVMBuildMemCpy(self.0, to.0, alignment, from.0, alignment, bytes.0) })
    }

    pub fn fence(&self, ordering: Ordering) -> Value<'c> {
        Value::new(unsafe { LLVMBuildFence(self.0, ordering, 0, UNNAMED) })
    }

    pub fn atomic_rmw(&self, op: AtomicOp, pointer: Value<'c>, value: Value<'c>, ordering: Ordering) -> Value<'c> {
        Value::new(unsafe { LLVMBuildAtomicRMW(self.0, op, pointer.0, value.0, ordering, 0) })
    }

    /// A `cmpxchg` with the orderings for success and failure.
    pub fn cmpxchg(&self, pointer: Value<'c>, old: Value<'c>, new: Value<'c>, orderings: [Ordering; 2]) -> Value<'c> {
        Value::new(unsafe { LLVMBuildAtomicCmpXchg(self.0, pointer.0, old.0, new.0, orderings[0], orderings[1], 0) })
    }

    /// A direct call, in the function's calling convention.
    pub fn call(&self, function: Value<'c>, args: &[Value<'c>]) -> Value<'c> {
        let (ty, count) = (function.value_type().0, args.len() as u32);
        let call = unsafe { LLVMBuildCall2(self.0, ty, function.0, Value::array(args), count, UNNAMED) };
        unsafe { LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(function.0)) };
        Value::new(call)
    }

    /// A call through a pointer.
    pub fn call_pointer(&self, pointer: Value<'c>, returns: Type<'c>, args: &[Value<'c>]) -> Value<'c> {
        let ty = returns.function(&args.iter().map(|arg| arg.ty()).collect::<Vec<_>>()).0;
        Value::new(unsafe { LLVMBuildCall2(self.0, ty, pointer.0, Value::array(args), args.len() as u32, UNNAMED) })
    }

    /// Calls a function or intrinsic by its full name, declaring it from the arguments' types if need be.
    pub fn call_named(&self, module: &Module<'c>, name: &str, returns: Type<'c>, args: &[Value<'c>]) -> Value<'c> {
        let params: Vec<Type> = args.iter().map(|arg| arg.ty()).collect();
        self.call(module.declare(name, returns.function(&params)), args)
    }

    /// Calls inline assembly that has side effects.
    pub fn assembly(&self, text: &str, constraints: &str, returns: Type<'c>, args: &[Value<'c>]) -> Value<'c> {
        let ty = returns.function(&args.iter().map(|arg| arg.ty()).collect::<Vec<_>>()).0;
        let dialect = llvm_sys::LLVMInlineAsmDialect::LLVMInlineAsmDialectATT;
        let [(text, length), (rules, count)] = [text, constraints].map(|text| (text.as_ptr().cast(), text.len()));
        let assembly = unsafe { LLVMGetInlineAsm(ty, text, length, rules, count, 1, 0, dialect, 0) };
        Value::new(unsafe { LLVMBuildCall2(self.0, ty, assembly, Value::array(args), args.len() as u32, UNNAMED) })
    }

    pub fn jump(&self, to: Block<'c>) -> Value<'c> {
        Value::new(unsafe { LLVMBuildBr(self.0, to.0) })
    }

    pub fn branch(&self, condition: Value<'c>, then: Block<'c>, otherwise: Block<'c>) -> Value<'c> {
        Value::new(unsafe { LLVMBuildCondBr(self.0, condition.0, then.0, otherwise.0) })
    }

    pub fn switch(&self, value: Value<'c>, default: Block<'c>) -> Value<'c> {
        Value::new(unsafe { LLVMBuildSwitch(self.0, value.0, default.0, 0) })
    }

    pub fn ret(&self, value: Option<Value<'c>>) -> Value<'c> {
        Value::new(match value {
            Some(value) => unsafe { LLVMBuildRet(self.0, value.0) },
            None => unsafe { LLVMBuildRetVoid(self.0) },
        })
    }

    pub fn unreachable(&self) -> Value<'c> {
        Value::new(unsafe { LLVMBuildUnreachable(self.0) })
    }
}

impl Drop for Builder<'_> {
    fn drop(&mut self) {
        unsafe { LLVMDisposeBuilder(self.0) }
    }
}
