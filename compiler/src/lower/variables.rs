//! Gives device code its own copy of each variable that belongs to a device or to a work-group.
//!
//! First each use of such a variable becomes a call of a built-in, with the variable's symbol as a string. That
//! survives the link step, and has its callers inlined. Once a kernel is one function, each symbol gets a slot in the
//! argument block, where the runtime puts the address of the device's copy, or a place in local memory.

use crate::{
    backend::Kernel,
    check::variables::{Class, Owner, Variables, variable_in},
    ir::{Attribute, Builder, Context, Linkage, Machine, Module, Opcode, Slot, Value, Visibility},
    symbols::{builtin_of, builtin_symbol},
};
use attrrt_abi::Variable;
use generated::Builtin;
use std::collections::{HashMap, HashSet};

/// A variable's symbol. Two files may each have a `static` variable of one name, so those get the file's tag.
fn symbol(global: Value, tag: &str) -> String {
    if global.is_internal() { format!("{}.{tag}", global.name()) } else { global.name() }
}

/// Lets the kernel table refer to the host's objects of internal variables.
pub fn expose<'c>(module: &Module<'c>, variables: &Variables<'c>, tag: &str) {
    let is_devices = |each: &Value<'c>| variables.class_of(*each).is_some_and(|class| class.owner == Owner::Device);
    for variable in module.variables().into_iter().filter(|each| each.is_internal()).filter(is_devices) {
        variable.set_name(&symbol(variable, tag));
        variable.set_linkage(Linkage::LLVMWeakODRLinkage);
        variable.set_visibility(Visibility::LLVMHiddenVisibility);
    }
}

/// Replaces the uses in `functions` with calls. The runtime needs the host's object of each device variable, which
/// Clang leaves out of the host's code if that never uses it. So this returns an object file that defines those, if
/// there are any.
pub fn replace<'c>(
    context: &'c Context,
    module: &Module<'c>,
    functions: &[Value<'c>],
    variables: &Variables<'c>,
    tag: &str,
    machine: &Machine,
) -> Result<Option<Vec<u8>>, String> {
    let objects = Module::new(context, "variables");
    objects.retarget(machine);
    for &function in functions.iter().filter(|function| !function.is_declaration() && !variables.is_empty()) {
        let instructions = function.instructions();
        let Some(&start) = instructions.iter().find(|each| !each.is(Opcode::LLVMAlloca)) else { continue };
        let at = Builder::before(start);
        let mut addresses = HashMap::new();
        for &instruction in &instructions {
            for (index, operand) in instruction.operands().into_iter().enumerate() {
                let Some(variable) = variable_in(operand) else { continue };
                let Some(class) = variables.class_of(variable) else { continue };
                let address = *addresses.entry(variable).or_insert_with(|| {
                    define_if_needed(&objects, variable, class, tag);
                    call(module, &at, class, &symbol(variable, tag))
                });
                instruction.set_operand(index, rebuilt(&at, operand, address));
            }
        }
        // A work-group's variable that is declared in a block is an `alloca` here, but the group still shares one copy.
        let in_blocks = instructions.iter().filter(|each| each.is(Opcode::LLVMAlloca));
        let in_blocks: Vec<_> = in_blocks.filter_map(|&slot| Some((slot, variables.class_of(slot)?))).collect();
        let keys = (0..).map(|index| format!("{}.{index}", symbol(function, tag)));
        let calls: Vec<Value> = in_blocks.iter().zip(keys).map(|(each, key)| call(module, &at, each.1, &key)).collect();
        for ((slot, _), address) in in_blocks.into_iter().zip(calls) {
            // What `-ftrivial-auto-var-init` writes would race with the other work-items.
            let is_needless = |user: &Value| {
                user.metadata("annotation").is_some()
                    || user.callee().is_some_and(|callee| callee.name().starts_with("llvm.lifetime."))
            };
            slot.users().into_iter().filter(is_needless).for_each(Value::erase);
            slot.replace_with(address);
        }
    }
    (!objects.variables().is_empty()).then(|| machine.object(&objects)).transpose()
}

fn call<'c>(module: &Module<'c>, at: &Builder<'c>, class: Class, key: &str) -> Value<'c> {
    let builtin = if class.owner == Owner::Device { Builtin::DeviceVariable } else { Builtin::GroupVariable };
    let args = [module.add_text(key), module.int(64).int(class.size), module.int(64).int(class.align)];
    at.call_named(module, &builtin_symbol(builtin), module.pointer(), &args)
}

/// The instructions that compute a constant, with `address` in the place of its variable.
fn rebuilt<'c>(at: &Builder<'c>, constant: Value<'c>, address: Value<'c>) -> Value<'c> {
    match constant.opcode() {
        None => address,
        Some(Opcode::LLVMGetElementPtr) => {
            at.gep(constant.indexed_type(), rebuilt(at, constant.operand(0), address), &constant.operands()[1..])
        }
        Some(opcode) => at.cast(opcode, rebuilt(at, constant.operand(0), address), constant.ty()),
    }
}

fn define_if_needed<'c>(objects: &Module<'c>, variable: Value<'c>, class: Class, tag: &str) {
    let name = symbol(variable, tag);
    let may_be_dropped = variable.is_internal() || variable.linkage() == Linkage::LLVMLinkOnceODRLinkage;
    if let Some(value) = variable.initializer().filter(|_| may_be_dropped && class.owner == Owner::Device)
        && objects.variable(&name).is_none()
    {
        let object = objects.add_variable(&name, value.ty(), 0).aligned(class.align as u32);
        object.set_initializer(value);
        object.set_linkage(Linkage::LLVMWeakODRLinkage);
        if variable.is_internal() || variable.is_hidden() {
            object.set_visibility(Visibility::LLVMHiddenVisibility);
        }
    }
}

/// Lowers the calls in a kernel, into which everything has been inlined. Returns whether there were any.
pub fn lower<'c>(module: &Module<'c>, function: Value<'c>, kernel: &mut Kernel) -> Result<bool, String> {
    let is_wanted = |call: &Value| matches!(builtin_of(*call), Some(Builtin::DeviceVariable | Builtin::GroupVariable));
    let calls: Vec<Value> = function.instructions().into_iter().filter(is_wanted).collect();
    let mut addresses = HashMap::new();
    for &call in &calls {
        let (Some(key), Some(size), Some(align)) =
            (call.operand(0).as_text(), call.operand(1).as_unsigned(), call.operand(2).as_unsigned())
        else {
            return Err(format!("a variable of the kernel '{}' is not known when compiling", kernel.entry.ids.name));
        };
        let address = *addresses.entry(key.clone()).or_insert_with(|| {
            let at = Builder::before(function.entry_block().instructions()[0]);
            if builtin_of(call) == Some(Builtin::GroupVariable) {
                at.call_named(module, &builtin_symbol(Builtin::LocalVariable), module.pointer(), &call.args()[1..])
            } else {
                let slot = slot(kernel, key, size, align as u32);
                at.load(module.pointer(), at.offset(function.params()[0], slot.into())).aligned(8)
            }
        });
        call.replace_with(address);
    }
    if !calls.is_empty() && kernel.entry.block_size > 0 {
        function.add_attribute(Slot::Param(0), Attribute::Int("dereferenceable", kernel.entry.block_size.into()));
    }
    Ok(!calls.is_empty())
}

/// Gives a slot to each device variable that some of a kernel's functions use.
pub fn add_slots<'c>(module: &Module<'c>, functions: &HashSet<Value<'c>>, kernel: &mut Kernel) {
    let calls = module.function(&builtin_symbol(Builtin::DeviceVariable)).map(Value::calls).unwrap_or_default();
    for call in calls.into_iter().filter(|call| functions.contains(&call.block().function())) {
        if let (Some(key), Some(size), Some(align)) =
            (call.operand(0).as_text(), call.operand(1).as_unsigned(), call.operand(2).as_unsigned())
        {
            slot(kernel, key, size, align as u32);
        }
    }
}

fn slot(kernel: &mut Kernel, symbol: String, size: u64, align: u32) -> u32 {
    let entry = &mut kernel.entry;
    if let Some(index) = kernel.variables.iter().position(|known| *known == symbol) {
        return entry.variables[index].slot;
    }
    let slot = entry.block_size.next_multiple_of(8);
    entry.block_size = (slot + 8).next_multiple_of(entry.block_align);
    entry.variables.push(Variable { object: 0, size, align, slot });
    kernel.variables.push(symbol);
    slot
}
