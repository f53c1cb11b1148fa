//! A builder with the idioms that this back end's passes share, and questions that they all ask of a value.

use crate::ir::{Block, Builder, IntPredicate, Module, Opcode, Type, Value};
use std::ops::Deref;

/// Gives the position of the work-item in its gang, as an `i64`.
pub const LANE: &str = "attrcc.lane";

/// Ends the launch, given the four arguments of `__assert_fail`.
pub const FAIL: &str = "attrcc.fail";

pub struct Code<'m, 'c> {
    pub module: &'m Module<'c>,
    builder: Builder<'c>,
}

impl<'c> Deref for Code<'_, 'c> {
    type Target = Builder<'c>;

    fn deref(&self) -> &Builder<'c> {
        &self.builder
    }
}

impl<'m, 'c> Code<'m, 'c> {
    pub fn new(module: &'m Module<'c>, builder: Builder<'c>) -> Self {
        Self { module, builder }
    }

    pub fn before(module: &'m Module<'c>, instruction: Value<'c>) -> Self {
        Self::new(module, Builder::before(instruction))
    }

    /// A builder at the first place where `instruction`, which is no terminator, can be used.
    pub fn after(module: &'m Module<'c>, instruction: Value<'c>) -> Self {
        let mut later = std::iter::successors(instruction.next(), |other| other.next());
        Self::before(module, later.find(|other| !other.is(Opcode::LLVMPHI)).expect("a block ends in a terminator"))
    }

    pub fn i32(&self, value: u32) -> Value<'c> {
        self.module.int(32).int(value.into())
    }

    pub fn i64(&self, value: u64) -> Value<'c> {
        self.module.int(64).int(value)
    }

    pub fn bool(&self, value: bool) -> Value<'c> {
        self.module.int(1).int(value.into())
    }

    pub fn new_block(&self) -> Block<'c> {
        self.block().function().append_block("")
    }

    /// A stack slot, which LLVM turns into registers where it can.
    pub fn variable(&self, ty: Type<'c>) -> Value<'c> {
        let entry = self.block().function().entry_block();
        entry.first().map_or_else(|| Builder::at_end(entry), Builder::before).alloca(ty)
    }

    /// A stack slot that holds `value` from here on.
    pub fn variable_with(&self, value: Value<'c>) -> Value<'c> {
        let variable = self.variable(value.ty());
        self.store(value, variable);
        variable
    }

    pub fn get(&self, variable: Value<'c>) -> Value<'c> {
        self.load(variable.allocated_type(), variable)
    }

    pub fn intrinsic(&self, name: &str, overloads: &[Type<'c>], args: &[Value<'c>]) -> Value<'c> {
        self.call(self.module.intrinsic(name, overloads).expect("LLVM has the intrinsics that we name"), args)
    }

    /// Calls an intrinsic that is overloaded on the type of its first argument.
    pub fn apply(&self, name: &str, args: &[Value<'c>]) -> Value<'c> {
        self.intrinsic(name, &[args[0].ty()], args)
    }

    pub fn bit_cast(&self, value: Value<'c>, to: Type<'c>) -> Value<'c> {
        self.cast(Opcode::LLVMBitCast, value, to)
    }

    pub fn address(&self, pointer: Value<'c>) -> Value<'c> {
        self.cast(Opcode::LLVMPtrToInt, pointer, self.module.int(64))
    }

    /// The address any number of bytes away.
    pub fn advance(&self, pointer: Value<'c>, bytes: Value<'c>) -> Value<'c> {
        self.gep(self.module.int(8), pointer, &[bytes])
    }

    pub fn equal(&self, a: Value<'c>, b: Value<'c>) -> Value<'c> {
        self.icmp(IntPredicate::LLVMIntEQ, a, b)
    }

    pub fn below(&self, a: Value<'c>, b: Value<'c>) -> Value<'c> {
        self.icmp(IntPredicate::LLVMIntULT, a, b)
    }

    pub fn nonzero(&self, value: Value<'c>) -> Value<'c> {
        self.icmp(IntPredicate::LLVMIntNE, value, value.ty().zero())
    }

    /// `a && b`: false where `a` is, even if `b` is poison there.
    pub fn both(&self, a: Value<'c>, b: Value<'c>) -> Value<'c> {
        let is_defined = b.is(Opcode::LLVMBitCast) && b.operand(0).is(Opcode::LLVMFreeze) && a.ty() == b.ty();
        if a == b.ty().ones() {
            b
        } else if is_defined {
            self.and(a, b)
        } else {
            self.select(a, b, b.ty().zero())
        }
    }

    /// Runs `body` if `condition` holds.
    pub fn when(&self, condition: Value<'c>, body: impl FnOnce()) {
        let (then, after) = (self.new_block(), self.new_block());
        self.branch(condition, then, after);
        self.move_to_end(then);
        body();
        self.jump(after);
        self.move_to_end(after);
    }

    /// The value of `usual` if `condition` holds, which is likely, and otherwise that of `rare`.
    pub fn usually(
        &self,
        condition: Value<'c>,
        usual: impl FnOnce() -> Value<'c>,
        rare: impl FnOnce() -> Value<'c>,
    ) -> Value<'c> {
        let (first, second, after) = (self.new_block(), self.new_block(), self.new_block());
        self.likely_branch(condition, first, second);
        self.move_to_end(first);
        let first = (usual(), self.jump(after).block());
        self.move_to_end(second);
        let second = (rare(), self.jump(after).block());
        self.move_to_end(after);
        if first.0.ty().is_void() {
            return first.0;
        }
        let result = self.phi(first.0.ty());
        result.add_incoming(first.0, first.1);
        result.add_incoming(second.0, second.1);
        result
    }

    pub fn likely_branch(&self, condition: Value<'c>, usual: Block<'c>, rare: Block<'c>) {
        let weights = [self.module.text_node("branch_weights"), self.i32(15).as_node(), self.i32(1).as_node()];
        self.branch(condition, usual, rare).set_metadata("prof", Some(self.module.node(&weights)));
    }

    /// Runs `body` until it gives false.
    pub fn repeat(&self, body: impl FnOnce() -> Value<'c>) {
        let top = self.new_block();
        self.jump(top);
        self.move_to_end(top);
        let again = body();
        let after = self.new_block();
        self.branch(again, top, after);
        self.move_to_end(after);
    }

    /// Runs `body` for every `step`th `i64` of `begin..end`, which is not empty.
    pub fn count(&self, begin: Value<'c>, end: Value<'c>, step: u32, body: impl FnOnce(Value<'c>)) {
        let counter = self.variable_with(begin);
        self.repeat(|| {
            let index = self.get(counter);
            body(index);
            let next = self.add_nuw(index, self.i64(step.into()));
            self.store(next, counter);
            self.below(next, end)
        });
    }

    /// Repeats a pure instruction on other operands, giving a `result`, without the flags that can make it poison.
    pub fn rebuild(&self, model: Value<'c>, operands: &[Value<'c>], result: Type<'c>) -> Value<'c> {
        use Opcode::*;
        let built = match model.opcode().expect("only instructions are rebuilt") {
            LLVMICmp => self.icmp(model.int_predicate(), operands[0], operands[1]),
            LLVMFCmp => self.fcmp(model.real_predicate(), operands[0], operands[1]),
            LLVMSelect => self.select(operands[0], operands[1], operands[2]),
            LLVMFNeg => self.fneg(operands[0]),
            LLVMFreeze => self.freeze(operands[0]),
            LLVMGetElementPtr => self.gep(model.indexed_type(), operands[0], &operands[1..]),
            LLVMCall => self.apply(&intrinsic_of(model).expect("only intrinsics are rebuilt"), operands),
            opcode if is_cast(opcode) => self.cast(opcode, operands[0], result),
            opcode => self.binary(opcode, operands[0], operands[1]),
        };
        if operands.contains(&built) { built } else { built.with_fast_math_flags(model.fast_math_flags()) }
    }

    /// A copy of an instruction with other inputs.
    pub fn copy_with(&self, model: Value<'c>, inputs: &[Value<'c>]) -> Value<'c> {
        let copy = self.copy(model);
        inputs.iter().enumerate().for_each(|(index, &input)| copy.set_operand(index, input));
        copy
    }
}

/// An instruction's operands, without what a call calls.
pub fn inputs(instruction: Value<'_>) -> Vec<Value<'_>> {
    if instruction.is_call() { instruction.args() } else { instruction.operands() }
}

pub fn calls(instruction: Value, name: &str) -> bool {
    instruction.callee().is_some_and(|callee| callee.name() == name)
}

/// The name of the intrinsic that an instruction calls, without the types that it is overloaded on.
pub fn intrinsic_of(instruction: Value) -> Option<String> {
    let name = instruction.callee().filter(|callee| callee.is_intrinsic())?.name();
    let is_type = |part: &&str| part.starts_with(['i', 'f', 'p', 'v', 'b']) && part.ends_with(|c: char| c.is_numeric());
    Some(name.split('.').take_while(|part| !is_type(part)).collect::<Vec<_>>().join("."))
}

pub fn is_cast(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(opcode, LLVMTrunc | LLVMZExt | LLVMSExt | LLVMPtrToInt | LLVMIntToPtr | LLVMBitCast)
        || matches!(opcode, LLVMFPToUI | LLVMFPToSI | LLVMUIToFP | LLVMSIToFP | LLVMFPTrunc | LLVMFPExt)
}

pub fn is_division(instruction: Value) -> bool {
    use Opcode::*;
    matches!(instruction.opcode(), Some(LLVMUDiv | LLVMSDiv | LLVMURem | LLVMSRem))
}

pub fn is_min_or_max(instruction: Value) -> bool {
    matches!(intrinsic_of(instruction).as_deref(), Some("llvm.smin" | "llvm.smax" | "llvm.umin" | "llvm.umax"))
}

/// Whether an instruction is quick, touches no memory and is harmless on any operands, so that it may run anywhere.
pub fn is_simple(instruction: Value) -> bool {
    use Opcode::*;
    let Some(opcode) = instruction.opcode().filter(|_| instruction.is_instruction()) else { return false };
    is_cast(opcode)
        || matches!(opcode, LLVMAdd | LLVMSub | LLVMMul | LLVMShl | LLVMLShr | LLVMAShr | LLVMAnd | LLVMOr | LLVMXor)
        || matches!(opcode, LLVMFAdd | LLVMFSub | LLVMFMul | LLVMFNeg)
        || matches!(opcode, LLVMICmp | LLVMFCmp | LLVMSelect | LLVMFreeze | LLVMGetElementPtr)
        || is_min_or_max(instruction)
}

/// Whether an instruction reads a fixed place in one of `sources`, which nothing writes during a launch.
pub fn reads_constant<'c>(instruction: Value<'c>, sources: &[Value<'c>]) -> bool {
    if !instruction.is(Opcode::LLVMLoad) {
        return false;
    }
    let mut pointer = instruction.operand(0);
    while pointer.is(Opcode::LLVMGetElementPtr) && pointer.operands()[1..].iter().all(|index| index.is_constant()) {
        pointer = pointer.operand(0);
    }
    sources.contains(&pointer)
}
