//! The translation of each instruction.

use super::{Parts, Space, Translator, is_native, limbs::Integers};
use crate::{
    analysis::helper_of,
    backend::spirv::calls::{parameter_of, symbol_of},
    ir::{IntPredicate::LLVMIntEQ, Opcode, Opcode::*, Type, Value},
    symbols::builtin_of,
};
use attrrt_abi::spirv::Parameter;
use generated::Builtin;
use std::ops::Range;

impl<'c> Translator<'_, 'c> {
    /// Translates an instruction or a constant expression. Arithmetic on vectors has been made scalar.
    pub(super) fn operation(&mut self, value: Value<'c>) -> Result<Parts<'c>, String> {
        let unknown = || format!("OpenCL has nothing like '{}'", format!("{value:?}").trim());
        let (opcode, ty, operands) = (value.opcode().ok_or_else(unknown)?, value.ty(), value.operands());
        let part = match opcode {
            LLVMAlloca => self.variable(value)?,
            LLVMGetElementPtr if ty.is_pointer() => self.address(value)?,
            LLVMLoad => return self.load(value),
            LLVMStore => return self.store(value).map(|()| Vec::new()),
            LLVMCall => self.call(value)?,
            LLVMRet => self.leave(value)?,
            LLVMUnreachable => self.calls.at.unreachable(),
            LLVMBr => self.branch(value)?,
            LLVMPHI => {
                let own = self.target.pointer_in(self.spaces.get(value) as u32);
                let types = if ty.is_pointer() { vec![own] } else { self.part_types(ty)? };
                return Ok(types.into_iter().map(|ty| self.calls.at.phi(ty)).collect());
            }
            LLVMSelect => {
                let condition = self.scalar(operands[0])?;
                let (then, otherwise) = (self.parts_for(operands[1], value)?, self.parts_for(operands[2], value)?);
                return Ok(then
                    .into_iter()
                    .zip(otherwise)
                    .map(|(a, b)| self.calls.at.select(condition, a, b))
                    .collect());
            }
            // Poison has become zero, and SPIR-V's operations make none.
            LLVMFreeze => return self.parts(operands[0]),
            LLVMBitCast if ty.is_pointer() => return self.parts(operands[0]),
            LLVMExtractValue | LLVMInsertValue => return self.member(value),
            LLVMExtractElement | LLVMInsertElement => return self.lane(value),
            LLVMIntToPtr if ty.is_pointer() => {
                let address = self.limbs(operands[0])?[0];
                self.number_as_pointer(address, self.spaces.get(value))
            }
            LLVMICmp if operands[0].ty().is_pointer() => {
                let is_shared = self.spaces.get(operands[0]) == self.spaces.get(operands[1]);
                let space = if is_shared { self.spaces.get(operands[0]) } else { Space::Generic };
                let (a, b) = (self.address_in(operands[0], space)?, self.address_in(operands[1], space)?);
                self.calls.at.icmp(value.int_predicate(), a, b)
            }
            LLVMPtrToInt | LLVMPtrToAddr if !ty.is_vector() => {
                // A global pointer's bits are those of a generic one.
                let space = if self.spaces.get(operands[0]) == Space::Global { Space::Global } else { Space::Generic };
                let address = self.address_in(operands[0], space)?;
                return Ok(self.parts_of(ty, self.integers(ty).fit(vec![address])));
            }
            _ if is_plain(opcode, value) => self.plain(opcode, value)?,
            LLVMBitCast => return self.reinterpret(operands[0], ty),
            _ if ty.is_vector() || operands.is_empty() => return Err(unknown()),
            _ => return self.on_limbs(opcode, value)?.ok_or_else(unknown),
        };
        Ok(vec![part])
    }

    fn integers(&self, ty: Type<'c>) -> Integers<'_, 'c> {
        Integers::new(&self.calls, ty.int_bits().or(ty.float_bits()).unwrap_or(64))
    }

    fn address_in(&mut self, pointer: Value<'c>, space: Space) -> Result<Value<'c>, String> {
        let pointer = self.pointer(pointer, space)?;
        Ok(self.calls.at.cast(LLVMPtrToInt, pointer, self.target.int(64)))
    }

    /// An `inttoptr`. That of a constant would be a constant expression, which drivers need not take.
    fn number_as_pointer(&self, mut address: Value<'c>, space: Space) -> Value<'c> {
        if address.is_constant() && !address.is_zero() {
            address = self.calls.library("u_max", &[address, address]);
        }
        self.calls.at.cast(LLVMIntToPtr, address, self.target.pointer_in(space as u32))
    }

    fn branch(&mut self, branch: Value<'c>) -> Result<Value<'c>, String> {
        let to: Vec<_> = branch.successors().iter().map(|block| self.blocks[block]).collect();
        Ok(match branch.condition().filter(|_| to[0] != to[1]) {
            Some(condition) => {
                let condition = self.scalar(condition)?;
                self.calls.at.branch(condition, to[0], to[1])
            }
            None => self.calls.at.jump(to[0]),
        })
    }

    /// An operation that SPIR-V has as it is.
    fn plain(&mut self, opcode: Opcode, value: Value<'c>) -> Result<Value<'c>, String> {
        let operands =
            value.operands().into_iter().map(|operand| self.scalar(operand)).collect::<Result<Parts, _>>()?;
        let at = &self.calls.at;
        Ok(match (opcode, &operands[..]) {
            // SPIR-V cannot say `disjoint`, and without it a driver would not see that addresses are consecutive.
            (LLVMOr, &[a, b]) if value.is_instruction() && value.is_disjoint() && a.ty().int_bits() != Some(1) => {
                at.add(a, b).without_wrapping()
            }
            (_, &[a]) if value.is_constant() => at.cast(opcode, a, value.ty()),
            (_, &[a, b]) if value.is_constant() => at.binary(opcode, a, b),
            _ => {
                let copy = at.copy(value);
                operands.into_iter().enumerate().for_each(|(index, operand)| copy.set_operand(index, operand));
                copy
            }
        })
    }

    /// An operation on integers of which SPIR-V lacks one.
    fn on_limbs(&mut self, opcode: Opcode, value: Value<'c>) -> Result<Option<Parts<'c>>, String> {
        let (to, from) = (value.ty(), value.operand(0).ty());
        [to, from].into_iter().try_for_each(|ty| self.part_types(ty).map(drop))?;
        let operands =
            value.operands().into_iter().map(|operand| self.limbs(operand)).collect::<Result<Vec<_>, _>>()?;
        let first = self.parts(value.operand(0))?[0];
        let (at, source, result) = (&self.calls.at, self.integers(from), self.integers(to));
        let is_short = |ty: Type| ty.int_bits().is_some_and(|bits| bits <= 64);
        let limbs = match (opcode, &operands[..]) {
            (LLVMICmp, [a, b]) => return Ok(Some(vec![source.compare(value.int_predicate(), a, b)])),
            (LLVMUIToFP, [a]) if is_short(from) => return Ok(Some(vec![at.cast(opcode, a[0], to)])),
            (LLVMSIToFP, [a]) if is_short(from) => return Ok(Some(vec![at.cast(opcode, source.signed(a, 1)[0], to)])),
            (LLVMFPToUI | LLVMFPToSI, _) if is_short(to) => {
                Some(result.fit(vec![at.cast(opcode, first, self.target.int(64))]))
            }
            (LLVMTrunc | LLVMZExt, [a]) => Some(result.fit(a.clone())),
            (LLVMSExt, [a]) => Some(result.fit(source.signed(a, self.part_types(to)?.len()))),
            (LLVMAdd | LLVMSub | LLVMMul | LLVMUDiv | LLVMSDiv | LLVMURem | LLVMSRem, [a, b])
            | (LLVMShl | LLVMLShr | LLVMAShr | LLVMAnd | LLVMOr | LLVMXor, [a, b]) => result.binary(opcode, a, b),
            _ => None,
        };
        Ok(limbs.map(|limbs| self.parts_of(to, limbs)))
    }

    /// A `bitcast` between types with different parts, such as `<2 x float>` and `i64`.
    fn reinterpret(&mut self, value: Value<'c>, to: Type<'c>) -> Result<Parts<'c>, String> {
        let lanes = |ty: Type<'c>| {
            let (element, count) = ty.elements().unwrap_or((ty, 1));
            (element, count as u32, element.int_bits().or(element.float_bits()).unwrap_or(64))
        };
        self.part_types(to)?;
        let (parts, (element, count, bits)) = (self.parts(value)?, lanes(value.ty()));
        let mut all = vec![self.target.int(64).zero(); (count * bits).div_ceil(64) as usize];
        for (lane, own) in (0..).zip(parts.chunks(parts.len() / count as usize)) {
            self.integers(element).insert(&mut all, lane * bits, &self.limbs_of(element, own));
        }
        let (element, count, bits) = lanes(to);
        Ok((0..count)
            .flat_map(|lane| self.parts_of(element, self.integers(element).extract(&all, lane * bits)))
            .collect())
    }

    /// An `extractvalue` or `insertvalue`.
    fn member(&mut self, value: Value<'c>) -> Result<Parts<'c>, String> {
        let (mut ty, mut start) = (value.operand(0).ty(), 0);
        for index in value.indices().into_iter().map(|index| index as usize) {
            let members = ty.elements().map_or_else(|| ty.fields(), |(element, _)| vec![element; index + 1]);
            for earlier in &members[..index] {
                start += self.part_types(*earlier)?.len();
            }
            ty = members[index];
        }
        let range: Range<usize> = start..start + self.part_types(ty)?.len();
        let mut parts = self.parts(value.operand(0))?;
        if value.is(LLVMExtractValue) {
            return Ok(parts[range].to_vec());
        }
        parts.splice(range, self.generic_parts(value.operand(1))?);
        Ok(parts)
    }

    /// An `extractelement` or `insertelement`. Choices on a constant index fold.
    fn lane(&mut self, value: Value<'c>) -> Result<Parts<'c>, String> {
        let operands = value.operands();
        let (parts, index) = (self.parts(operands[0])?, self.limbs(operands[operands.len() - 1])?[0]);
        let new = if value.is(LLVMInsertElement) { self.generic_parts(operands[1])? } else { Vec::new() };
        let (at, size) = (&self.calls.at, self.part_types(operands[0].ty().scalar())?.len());
        let choose = |position: usize, then, otherwise| match index.as_unsigned() {
            Some(index) => [otherwise, then][usize::from(index == (position / size) as u64)],
            None => at.select(at.icmp(LLVMIntEQ, index, index.ty().int((position / size) as u64)), then, otherwise),
        };
        if value.is(LLVMInsertElement) {
            return Ok(parts
                .iter()
                .enumerate()
                .map(|(position, old)| choose(position, new[position % size], *old))
                .collect());
        }
        let positions = |part| (part..parts.len()).step_by(size);
        Ok((0..size)
            .map(|part| positions(part).skip(1).fold(parts[part], |others, at| choose(at, parts[at], others)))
            .collect())
    }

    fn call(&mut self, call: Value<'c>) -> Result<Value<'c>, String> {
        if let Some(helper) = helper_of(call) {
            return self.call_helper(call, helper);
        }
        let name = call.callee().ok_or("it has inline assembly")?.name();
        match parameter_of(call) {
            Some(local @ Parameter::LocalMemory) => {
                return Ok(self.calls.parameter(local, self.target.pointer_in(Space::Local as u32)));
            }
            Some(other) if call.ty().is_pointer() => return Ok(self.address_parameter(other)),
            Some(other) => return Ok(self.calls.parameter(other, call.ty())),
            None if name == "printf" => return self.print(call),
            None if builtin_of(call) == Some(Builtin::AddressSpace) => return self.space_of(call.operand(0)),
            None => {}
        }
        if symbol_of(call, 0).is_none() {
            return Err(format!("OpenCL has no '{name}'"));
        }
        let mut args = Vec::new();
        for arg in call.args() {
            args.push(if arg.ty().is_pointer() { self.beyond(arg, 0)? } else { self.scalar(arg)? });
        }
        // OpenCL's atomic operations take no private pointer.
        if name.starts_with("spirv.Atomic") && args[0].ty().address_space() == Space::Private as u32 {
            args[0] = self.cast(args[0], Space::Generic);
        }
        Ok(self.calls.at.call_named(self.target, &name_for(call, &args), call.ty(), &args))
    }
}

fn name_for(call: Value, args: &[Value]) -> String {
    let space = args.iter().find(|arg| arg.ty().is_pointer()).map_or(0, |pointer| pointer.ty().address_space());
    symbol_of(call, space).unwrap_or_default()
}

/// Whether SPIR-V has an operation as it is. A `bool` has only logic, and conversions to and from integers.
fn is_plain(opcode: Opcode, value: Value) -> bool {
    let types: Vec<Type> = value.operands().iter().map(|operand| operand.ty()).collect();
    let has_bool = types.iter().chain([&value.ty()]).any(|ty| ty.int_bits() == Some(1));
    types.iter().chain([&value.ty()]).all(|ty| is_native(*ty))
        && match opcode {
            LLVMAnd | LLVMOr | LLVMXor | LLVMTrunc | LLVMZExt | LLVMSExt | LLVMFCmp => true,
            LLVMICmp => types[0].int_bits() != Some(1),
            LLVMAdd | LLVMSub | LLVMMul | LLVMUDiv | LLVMSDiv | LLVMURem | LLVMSRem | LLVMShl | LLVMLShr | LLVMAShr
            | LLVMFNeg | LLVMFAdd | LLVMFSub | LLVMFMul | LLVMFDiv | LLVMFPExt | LLVMFPTrunc | LLVMBitCast
            | LLVMUIToFP | LLVMSIToFP | LLVMFPToUI | LLVMFPToSI => !has_bool,
            _ => false,
        }
}
