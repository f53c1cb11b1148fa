//! The code of `-fsanitize=sycl`: a gang function for one work-item, which the runtime's checker calls for each turn.

mod quick;

use super::{
    Batch, Compiler, Error, FINISH, Output, Remark, atomics, code::Code, functions, gang, prepare, scalar, vector,
    waits,
};
use crate::{
    analysis::helper_of,
    backend::hooks::Hook,
    ir::{Attribute, Linkage, Module, Slot, Value, Visibility},
};
use attrrt_abi::{
    checker::Context,
    cpu::{self, Version},
};
use std::mem::offset_of;

impl Compiler<'_, '_> {
    pub(super) fn run_checked(&self, batch: &Batch) -> Result<Output, Error> {
        let (module, &Batch { program, kernels, first }) = (self.module, batch);
        let functions = functions(module, kernels)?;
        self.prepare(&functions)?;
        let mut output =
            Output { functions: vec![format!("__attrcc_constants_{}_{first}", program.tag)], ..Output::default() };
        list_constants(module, &output.functions[0]);
        // Only one checked kernel runs at a time, so the functions that it calls can find its context here.
        let current = module.add_variable("context", module.pointer(), 0);
        current.set_initializer(module.pointer().zero());
        export(current, &format!("__attrcc_context_{}_{first}", program.tag));
        for helper in module.functions().into_iter().filter(|each| !each.is_declaration() && each.is_internal()) {
            call_hooks(module, helper, |code| code.load(module.pointer(), current));
        }

        for (index, (kernel, &function)) in (first..).zip(kernels.iter().zip(&functions)) {
            let unsupported = |message| Error::Unsupported { kernel: index, message };
            let needs = prepare::kernel(module, function, kernel.entry.uses_groups).map_err(unsupported)?;
            quick::guess_spaces(module, function);
            // This puts every private variable in the frame, where the checker knows it for what it is.
            let needs = prepare::Needs { address_spaces: true, ..needs };
            let job = self.start(kernel, function, needs, vector::Allowance::of(batch, kernel, self.options))?;
            let (turn, layout) = (job.scalar, &job.layout);
            job.fast.erase();
            self.inline()?;
            gang::lower_indices(module, turn, layout, 1..=1);
            scalar::lower(module, turn, layout);
            self.optimise(turn, "sroa,early-cse")?;
            atomics::unlock(module, turn);
            let frame = waits::split(module, turn, layout).map_err(unsupported)?;
            let context = gang::Params::of(turn).context;
            quick::pass_accesses(module, turn);
            call_hooks(module, turn, |_| context);
            for call in turn.instructions().into_iter().filter(|&call| helper_of(call).is_some()) {
                Code::before(module, call).store(context, current);
            }
            let mut checked = kernel.checked.clone().unwrap_or_default();
            checked.runs_rows &= !layout.uses_groups;
            let turn = if checked.runs_rows { quick::run_row(module, turn) } else { turn };
            self.oldest.apply(turn);
            gang::describe_constants(turn, layout);
            self.inline()?;
            self.optimise(turn, FINISH)?;

            let symbol = super::symbol(program, index, "checked");
            export(turn, &symbol);
            turn.add_attribute(Slot::Function, Attribute::Int("uwtable", 2));
            let (function, level) = (output.functions.len() as u32, self.oldest.level);
            output.functions.push(symbol);
            output.codes.push(cpu::Code {
                versions: vec![Version {
                    function,
                    level,
                    width: 1,
                    one_row: false,
                    frame_bytes: frame.bytes,
                    waits: frame.waits,
                }],
                sub_group: layout.sub_group,
                variable_bytes: scalar::variable_bytes(layout),
                packed: layout.is_packed(),
                checked: Some(checked),
                ..cpu::Code::default()
            });
            let message = "not vectorised across work-items: the checker runs one at a time".to_owned();
            output.remarks.push(Remark { vectorised: false, message, savings: Vec::new() });
        }
        Ok(output)
    }
}

fn export(global: Value, symbol: &str) {
    global.set_name(symbol);
    global.set_linkage(Linkage::LLVMWeakAnyLinkage);
    global.set_visibility(Visibility::LLVMHiddenVisibility);
}

/// Defines the list that [`attrrt_abi::checker::Checked::constants`] describes.
fn list_constants(module: &Module, symbol: &str) {
    let variables = module.variables().into_iter().filter(|variable| !variable.is_declaration());
    let words = variables.flat_map(|variable| [variable, module.int(64).int(module.size_of(variable.value_type()))]);
    let words: Vec<Value> = words.chain([module.pointer().zero()]).collect();
    export(module.add_constant(symbol, module.record(&words)).aligned(8), symbol);
}

/// Has each call of a hook go through the context.
fn call_hooks<'c>(module: &Module<'c>, function: Value<'c>, context: impl Fn(&Code<'_, 'c>) -> Value<'c>) {
    for call in function.instructions() {
        let Some(Hook(offset)) = Hook::of(call) else { continue };
        let code = Code::before(module, call);
        let context = context(&code);
        let field = |offset: usize| code.load(module.pointer(), code.offset(context, offset as u64));
        let args = [vec![field(offset_of!(Context, state))], call.args()].concat();
        let result = code.call_pointer(field(offset_of!(Context, hooks) + offset), call.ty(), &args);
        result.add_attribute(Slot::Function, Attribute::Flag("nounwind"));
        if call.has_attribute(Slot::Function, "cold") || [Hook::INDEX, Hook::OUTSIDE].contains(&Hook(offset)) {
            result.add_attribute(Slot::Function, Attribute::Flag("cold"));
        }
        if call.ty().is_void() { call.erase() } else { call.replace_with(result) }
    }
}
