//! Lowers the built-ins where they are called, to reads of the running work-item and to the runtime's services.

use crate::{
    analysis::{helper_of, with_callers},
    backend::cpu::{
        code::{Code, calls, intrinsic_of},
        math,
        prepare::{self, Needs},
    },
    ir::{Module, Type, Value},
    symbols::{builtin, builtin_of, builtin_symbol},
};
use attrrt_abi::{
    cpu::Failure,
    verbatim::{Item, Services, Wait},
};
use generated::Builtin;
use std::{collections::HashMap, mem::offset_of};

/// The keys of work-group variables that have a name start here. Those below count the calls of `local_variable`.
const FIRST_NAMED_KEY: u64 = 1 << 63;

/// The memory that stands in for a null `local_ptr`, as it does in optimised code.
const SPARE: (&str, u64) = ("", 1024);

fn wait_of(builtin: Builtin) -> Option<Wait> {
    use Builtin::*;
    match builtin {
        Barrier | AwaitFirstSubGroup => Some(Wait::Group),
        SubGroupBarrier | SubGroupOrder | Shuffle => Some(Wait::Shuffle),
        Ballot => Some(Wait::Ballot),
        _ => None,
    }
}

/// Whether a function is a built-in at which a work-item waits for others.
pub fn waits(function: Value) -> bool {
    builtin(function).and_then(wait_of).is_some()
}

/// `item` is the variable that points to the running work-item.
pub fn lower<'c>(module: &Module<'c>, functions: &[Value<'c>], item: Value<'c>) -> Result<(), String> {
    let mut lowering = Lowering { module, item, named: HashMap::new() };
    lowering.number_variables();
    for call in functions.iter().flat_map(|function| function.instructions()).filter(|each| each.is_call()) {
        let code = Code::before(module, call);
        match builtin_of(call) {
            Some(builtin) => lowering.builtin(&code, builtin, call)?,
            None if calls(call, "__assert_fail") => lowering.fail(&code, call, &call.args()),
            None if intrinsic_of(call).is_some_and(|name| name == "llvm.trap" || name == "llvm.debugtrap") => {
                lowering.fail(&code, call, &[]);
            }
            None => math::lower(&code, call),
        }
    }
    // Debug information still names the built-ins that were arguments of templates.
    for function in module.functions().into_iter().filter(|&each| each.is_declaration() && builtin(each).is_some()) {
        if function.users().is_empty() { function.erase() } else { module.define_as_trap(function) }
    }
    Ok(())
}

struct Lowering<'m, 'c> {
    module: &'m Module<'c>,
    item: Value<'c>,
    /// The key of each work-group variable that has a name.
    named: HashMap<String, u64>,
}

impl<'c> Lowering<'_, 'c> {
    fn field(&self, code: &Code<'_, 'c>, offset: usize) -> Value<'c> {
        code.offset(code.load(self.module.pointer(), self.item), offset as u64)
    }

    /// Calls one of the [`Services`], given its offset and the arguments that follow the work-item.
    fn service(&self, code: &Code<'_, 'c>, offset: usize, returns: Type<'c>, args: &[Value<'c>]) -> Value<'c> {
        let pointer = self.module.pointer();
        let services = code.load(pointer, self.field(code, offset_of!(Item, services)));
        let function = code.load(pointer, code.offset(services, offset as u64));
        code.call_pointer(function, returns, &[&[code.load(pointer, self.item)], args].concat())
    }

    fn group_variable(&self, code: &Code<'_, 'c>, key: Value<'c>, size: Value<'c>, align: Value<'c>) -> Value<'c> {
        self.service(code, offset_of!(Services, group_variable), self.module.pointer(), &[key, size, align])
    }

    fn named_key(&mut self, name: &str) -> Value<'c> {
        let next = FIRST_NAMED_KEY + self.named.len() as u64;
        self.module.int(64).int(*self.named.entry(name.to_owned()).or_insert(next))
    }

    /// Lowers `local_variable`, which gives other memory for each chain of calls that leads to it. The chains are numbered
    /// in order, and a caller leaves in the work-item the number of its callee's first.
    fn number_variables(&self) {
        let Some(builtin) = self.module.function(&builtin_symbol(Builtin::LocalVariable)) else { return };
        let (users, mut chains) = (with_callers([builtin]), HashMap::from([(builtin, 1)]));
        let functions: Vec<Value> =
            self.module.functions().into_iter().filter(|each| users.contains(each) && *each != builtin).collect();
        functions.iter().for_each(|&function| _ = count_chains(function, &mut chains));
        for function in functions {
            let instructions = function.instructions();
            let start = Code::before(self.module, instructions[0]);
            let (first, mut before) = (start.load(self.module.int(64), self.field(&start, offset_of!(Item, spare))), 0);
            for call in instructions {
                let Some(callee) = call.callee().filter(|callee| users.contains(callee)) else { continue };
                let code = Code::before(self.module, call);
                let key = code.add(first, code.i64(before));
                if callee == builtin {
                    call.replace_with(self.group_variable(&code, key, call.operand(0), call.operand(1)));
                } else {
                    code.store(key, self.field(&code, offset_of!(Item, spare)));
                }
                before = before.saturating_add(chains[&callee]);
            }
        }
    }

    fn builtin(&mut self, code: &Code<'_, 'c>, builtin: Builtin, call: Value<'c>) -> Result<(), String> {
        use Builtin::*;
        let (args, pointer, word) = (call.args(), self.module.pointer(), self.module.int(32));
        let read = |offset| code.load(call.ty(), self.field(code, offset));
        let along = |offset| {
            let index = code.sub(code.i32(2), code.apply("llvm.umin", &[args[0], code.i32(2)]));
            code.load(call.ty(), code.gep(call.ty(), self.field(code, offset), &[index]))
        };
        let result = match builtin {
            GlobalId => along(offset_of!(Item, global_id)),
            GlobalSize => along(offset_of!(Item, global_size)),
            GlobalOffset => along(offset_of!(Item, global_offset)),
            LocalId => along(offset_of!(Item, local_id)),
            LocalSize => along(offset_of!(Item, local_size)),
            GroupId => along(offset_of!(Item, group_id)),
            GroupCount => along(offset_of!(Item, group_count)),
            SubGroupWidth => read(offset_of!(Item, sub_group_width)),
            SubGroupLane => read(offset_of!(Item, sub_group_lane)),
            LocalMemory => read(offset_of!(Item, local_memory)),
            AsLocalLinearId => args[0],
            RsqrtF32 => math::reciprocal_root(code, args[0]),
            AddressSpace => self.service(code, offset_of!(Services, address_space), word, &args),
            DeviceVariable => self.service(code, offset_of!(Services, device_variable), pointer, &args[..1]),
            SpecializationConstant => self.service(code, offset_of!(Services, constant), pointer, &args[..2]),
            GroupVariable => {
                let key = self.named_key(&args[0].as_text().ok_or("a work-group variable has no name")?);
                self.group_variable(code, key, args[1], args[2])
            }
            LocalTarget => {
                let key = self.named_key(SPARE.0);
                let spare = self.group_variable(code, key, code.i64(SPARE.1), code.i64(1));
                code.select(code.nonzero(args[0]), args[0], spare)
            }
            UnresolvedCall => {
                self.fail(code, call, &[]);
                return Ok(());
            }
            MarkSubGroup | MarkSharedThread | MarkOwnThread => {
                call.erase();
                return Ok(());
            }
            _ if let Some(wait) = wait_of(builtin) => {
                let [value, lane] =
                    [0, 1].map(|index| args.get(index).map_or(word.zero(), |&it| code.resize(it, word)));
                let own = code.load(pointer, self.item);
                let result =
                    self.service(code, offset_of!(Services, wait), word, &[code.i32(wait as u32), value, lane]);
                // Other work-items have run meanwhile.
                code.store(own, self.item);
                result
            }
            _ => return prepare::lower_builtin(code, builtin, call, false, &mut Needs::default()),
        };
        if call.ty().is_void() {
            call.erase()
        } else {
            call.replace_with(result)
        }
        Ok(())
    }

    /// Replaces a call by one that ends the launch. `assertion` holds the arguments of `__assert_fail`, if any.
    fn fail(&self, code: &Code<'_, 'c>, call: Value<'c>, assertion: &[Value<'c>]) {
        let ty = self.module.int(64).array_of((size_of::<Failure>() / 8) as u64);
        let failure = code.variable_with(ty.zero());
        let fields = [offset_of!(Failure, expression), offset_of!(Failure, file)];
        let fields = fields.into_iter().chain([offset_of!(Failure, line), offset_of!(Failure, function)]);
        for (&value, offset) in assertion.iter().zip(fields) {
            code.store(value, code.offset(failure, offset as u64));
        }
        self.service(code, offset_of!(Services, fail), self.module.void(), &[failure]);
        call.erase();
    }
}

/// How many chains of calls lead from a function to the one that `known` starts with.
fn count_chains<'c>(function: Value<'c>, known: &mut HashMap<Value<'c>, u64>) -> u64 {
    if let Some(&count) = known.get(&function) {
        return count;
    }
    let mut count = 0_u64;
    for call in function.instructions() {
        let callee = helper_of(call).or_else(|| call.callee().filter(|callee| known.contains_key(callee)));
        count = count.saturating_add(callee.map_or(0, |callee| count_chains(callee, known)));
    }
    known.insert(function, count);
    count
}
