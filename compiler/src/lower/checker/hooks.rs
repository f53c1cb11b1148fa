//! Turns a kernel's marks, atomics and waits into calls of the checker.

use super::{marks, places::Files, pointers};
use crate::{
    backend::hooks::Hook,
    ir::{Block, Builder, IntPredicate::*, Module, Opcode, Ordering, Value},
    symbols::builtin_of,
};
use attrrt_abi::checker::{Checked, READS, WRITES};
use generated::{AtomicOperation, Builtin};
use std::collections::HashMap;

/// The most places that a site keeps.
const MOST_PLACES: usize = 4;

/// The value of `sycl::memory_scope::system`, which C++'s own atomics have.
const SYSTEM_SCOPE: u64 = 4;

#[derive(Clone)]
pub struct Writer<'a, 'c> {
    module: &'a Module<'c>,
    files: &'a Files,
    pub checked: Checked,
    /// The position of each of its places.
    positions: HashMap<String, u32>,
}

impl<'a, 'c> Writer<'a, 'c> {
    pub fn new(module: &'a Module<'c>, files: &'a Files) -> Self {
        Writer { module, files, checked: Checked { runs_rows: true, ..Checked::default() }, positions: HashMap::new() }
    }

    pub fn add(&mut self, function: Value<'c>) {
        function.instructions().into_iter().for_each(|instruction| self.visit(instruction));
    }

    fn number(&self, value: u64) -> Value<'c> {
        self.module.int(64).int(value)
    }

    /// Adds a site, and gives its number.
    fn site(&mut self, instruction: Value<'c>) -> Value<'c> {
        let Checked { places, sites, .. } = &mut self.checked;
        let position = |place| {
            *self.positions.entry(place).or_insert_with_key(|place: &String| {
                places.push(place.clone());
                places.len() as u32 - 1
            })
        };
        sites.push(self.files.programs_places(instruction).into_iter().take(MOST_PLACES).map(position).collect());
        self.module.int(64).int(sites.len() as u64 - 1)
    }

    fn call(&self, hook: Hook, before: Value<'c>, args: &[Value<'c>]) -> Value<'c> {
        hook.call(self.module, &Builder::before(before), args)
    }

    fn visit(&mut self, it: Value<'c>) {
        use Builtin::*;
        let is_atomic =
            matches!(builtin_of(it), Some(AtomicLoad | AtomicStore | AtomicUpdate | AtomicCompareExchange | Fence));
        self.checked.runs_rows &= !is_atomic && !it.is_atomic();
        match builtin_of(it) {
            Some(Barrier | AwaitFirstSubGroup | SubGroupBarrier | SubGroupOrder | Shuffle | Ballot) => {
                let site = self.site(it);
                self.call(Hook::WAIT, it, &[site]);
            }
            Some(builtin @ (LocalVariable | GroupVariable)) => {
                let args = [self.site(it), it, it.operand(usize::from(builtin == GroupVariable))];
                it.next().inspect(|&next| _ = self.call(Hook::VARIABLE, next, &args));
            }
            Some(builtin @ (AtomicLoad | AtomicStore | AtomicUpdate | AtomicCompareExchange)) => {
                let [.., bytes, order, scope] = it.args()[..] else { return };
                // An exchange may give a value that nothing wrote, since the program need not look at it.
                let is_exchange = || it.operand(2).as_unsigned() == Some(AtomicOperation::Exchange as u64);
                let how = match builtin {
                    AtomicLoad => READS,
                    AtomicStore => WRITES,
                    AtomicUpdate if is_exchange() && it.users().is_empty() => WRITES,
                    _ => READS | WRITES,
                };
                self.atomic(it, marks::Access { operand: 0, bytes, how }, [order, scope]);
            }
            Some(Fence) => _ = self.call(Hook::FENCE, it, &it.args()),
            Some(CheckItem) => _ = self.call(Hook::ITEM, it, &it.args()),
            Some(CheckGroupScope) => _ = self.call(Hook::GROUP_SCOPE, it, &[]),
            Some(MarkGroupScope) => self.checked.is_hierarchical = true,
            Some(_) => {}
            None if marks::is_mark(it) => self.plain(it),
            None if it.is(Opcode::LLVMFence) => _ = self.call(Hook::FENCE, it, &self.order_and_scope(it)),
            None if it.is_atomic() => {
                for access in marks::accesses(self.module, it) {
                    self.atomic(it, access, self.order_and_scope(it));
                }
            }
            None => {}
        }
    }

    /// The values of `sycl::memory_order` and `sycl::memory_scope` that an atomic instruction has.
    fn order_and_scope(&self, instruction: Value<'c>) -> [Value<'c>; 2] {
        let is_exchange = instruction.is(Opcode::LLVMAtomicCmpXchg);
        let order = match if is_exchange { instruction.success_ordering() } else { instruction.ordering() } {
            Ordering::LLVMAtomicOrderingAcquire => 1,
            Ordering::LLVMAtomicOrderingRelease => 2,
            Ordering::LLVMAtomicOrderingAcquireRelease | Ordering::LLVMAtomicOrderingSequentiallyConsistent => 3,
            _ => 0,
        };
        [order, SYSTEM_SCOPE].map(|value| self.number(value))
    }

    fn atomic(
        &mut self,
        it: Value<'c>,
        marks::Access { operand, bytes, how }: marks::Access<'c>,
        [order, scope]: [Value<'c>; 2],
    ) {
        let (site, address, how) = (self.site(it), it.operand(operand), self.number(how));
        let base = pointers::base(address);
        self.check_indices(it, [site, base, address, how]);
        it.set_operand(operand, self.call(Hook::ATOMIC, it, &[site, base, address, bytes, how, order, scope]));
    }

    fn plain(&mut self, mark: Value<'c>) {
        let [address, bytes, how] = mark.args()[..] else { return };
        let (site, root) = (self.site(mark), pointers::root(address));
        let checked = if pointers::is_variable(root) {
            let (at, size) = (Builder::before(mark), self.number(pointers::size_of(self.module, root)));
            let offset = self.distance(&at, root, address);
            let is_outside = at.or(at.icmp(LLVMIntUGT, offset, size), at.icmp(LLVMIntUGT, bytes, at.sub(size, offset)));
            let (spare, [start, join]) =
                self.call_if(is_outside, Hook::OUTSIDE, mark, &[site, offset, bytes, how, size]);
            let chosen = Builder::before(join.instructions()[0]).phi(address.ty());
            chosen.add_incoming(address, start);
            chosen.add_incoming(spare, spare.block());
            chosen
        } else {
            let base = pointers::base(address);
            self.check_indices(mark, [site, base, address, how]);
            let hook = if how.as_unsigned() == Some(READS) { Hook::READ } else { Hook::WRITE };
            self.call(hook, mark, &[site, base, address, bytes])
        };
        mark.replace_with(checked);
    }

    /// Checks the subscripts of the accessor's element that an access is to. A subscript alone is no access: programs
    /// write `&accessor[size]` for the end.
    fn check_indices(&self, before: Value<'c>, [site, base, address, how]: [Value<'c>; 4]) {
        for element in pointers::steps(address).filter(|&step| builtin_of(step) == Some(Builtin::CheckElement)) {
            let [_, bytes, dimension, index, size] = element.args()[..] else { continue };
            let at = Builder::before(before);
            let is_within = at.icmp(LLVMIntULT, self.distance(&at, element, address), bytes);
            let is_wrong = at.and(is_within, at.icmp(LLVMIntUGE, index, size));
            self.call_if(is_wrong, Hook::INDEX, before, &[site, base, how, dimension, index, size]);
        }
    }

    /// The bytes from one of an address's [`pointers::steps`] to the address.
    fn distance(&self, at: &Builder<'c>, from: Value<'c>, address: Value<'c>) -> Value<'c> {
        let steps = pointers::steps(address).take_while(|&step| step != from);
        steps.filter(|step| step.is(Opcode::LLVMGetElementPtr)).fold(self.number(0), |sum, step| {
            let (constant, terms) = self.module.offset_terms(step);
            terms.into_iter().fold(at.add(sum, self.number(constant as u64)), |sum, (index, stride)| {
                at.add(sum, at.mul(at.cast(Opcode::LLVMSExt, index, sum.ty()), self.number(stride)))
            })
        })
    }

    /// Calls a hook on a detour before an instruction. Gives the call, and the blocks where the ways part and meet.
    fn call_if(
        &self,
        condition: Value<'c>,
        hook: Hook,
        before: Value<'c>,
        args: &[Value<'c>],
    ) -> (Value<'c>, [Block<'c>; 2]) {
        let (at, after) = (Builder::before(before), before.block());
        let (start, [detour, join]) = (after.split_before(before), [(); 2].map(|()| after.function().append_block("")));
        at.move_to_end(start);
        at.branch(condition, detour, join);
        at.move_to_end(detour);
        let call = hook.call(self.module, &at, args);
        at.jump(join);
        at.move_to_end(join);
        at.jump(after);
        (call, [start, join])
    }
}
