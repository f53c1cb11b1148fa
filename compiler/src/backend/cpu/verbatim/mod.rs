//! Makes a verbatim program fit for Clang, which compiles it as it does the host's code.
//!
//! Nothing is inlined or moved, so a debugger finds every function, variable and line, and a sanitizer every access.
//! The runtime gives each work-item a stack of its own: see [`attrrt_abi::verbatim`].

mod builtins;
mod members;
mod stack;

use super::{Error, Options, Output, Program, Remark, VISIBLE_SUB_GROUP, asked_sub_group, functions, symbol};
use crate::{
    analysis::with_callers,
    ir::{Attribute, Builder, Context, Linkage, Module, Slot, Value, Visibility},
};
use attrrt_abi::{cpu::Code, verbatim};

/// The sub-group size of a kernel that does not look at it. The library's group functions take fewer turns with a small
/// one.
const HIDDEN_SUB_GROUP: u32 = VISIBLE_SUB_GROUP / 4;

/// The attributes that ask for instrumentation which takes a thread to have one stack, or to be the only one that it must
/// see synchronise.
const UNFIT_ATTRIBUTES: [&str; 9] = [
    "sanitize_thread",
    "sanitize_memory",
    "safestack",
    "shadowcallstack",
    "split-stack",
    "instrument-function-entry",
    "instrument-function-exit",
    "instrument-function-entry-inlined",
    "instrument-function-exit-inlined",
];

const REMARK: &str = "not vectorised across work-items: it is compiled for a debugger, a sanitizer or coverage";

pub fn compile(program: &Program, options: &Options) -> Result<Output, Error> {
    let context = Context::create();
    let module = Module::parse(&context, &program.bitcode).map_err(Error::Llvm)?;
    let kernels = functions(&module, &program.kernels)?;
    let definitions: Vec<Value> = module.functions().into_iter().filter(|each| !each.is_declaration()).collect();
    let waits = with_callers(module.functions().into_iter().filter(|&function| builtins::waits(function)));

    // The running work-item, which gdb can also pass to the functions that its user calls.
    let item = module.add_variable("attrcc.item", module.pointer(), 0);
    item.set_initializer(module.pointer().zero());
    item.set_linkage(Linkage::LLVMInternalLinkage);
    item.make_thread_local();
    module.forget_dropped_variables();
    module.lift_local_classes();
    members::place(&module, &definitions, item);
    members::name_subscripts(&module, &definitions);
    builtins::lower(&module, &definitions, item).map_err(Error::Llvm)?;
    definitions.into_iter().for_each(adapt);

    let (mut output, mut stacks) = (Output::default(), stack::Bounds::new(&module));
    for (index, (kernel, function)) in program.kernels.iter().zip(kernels).enumerate() {
        let symbol = symbol(program, index, "verbatim");
        add_entry(&module, &symbol, function, item);
        let verbatim = verbatim::Code {
            function: index as u32,
            stack_bytes: stacks.of(function),
            waits: waits.contains(&function),
            variables: kernel.variables.clone(),
        };
        let sub_group = asked_sub_group(kernel, options).unwrap_or(HIDDEN_SUB_GROUP);
        output.functions.push(symbol);
        output.codes.push(Code { sub_group, verbatim: Some(verbatim), ..Code::default() });
        output.remarks.push(Remark { vectorised: false, message: REMARK.to_owned(), savings: Vec::new() });
    }
    module.verify().map_err(Error::Llvm)?;
    Ok(Output { for_clang: Some(module.bitcode()), ..output })
}

fn adapt(function: Value) {
    function.set_linkage(Linkage::LLVMInternalLinkage);
    function.set_section("");
    // A debugger can call a function only if it has code of its own.
    function.remove_attribute(Slot::Function, "alwaysinline");
    UNFIT_ATTRIBUTES.iter().for_each(|name| function.remove_attribute(Slot::Function, name));
    if !function.has_attribute(Slot::Function, "sanitize_address") {
        // ThreadSanitizer would otherwise still follow its calls and atomics.
        function.add_attribute(Slot::Function, Attribute::Flag("disable_sanitizer_instrumentation"));
    }
    // Other work-items use a restricted pointer too, while this one waits.
    (0..function.params().len()).for_each(|index| function.remove_attribute(Slot::Param(index), "noalias"));
    describe_frame(function);
}

/// Lets every tool make a backtrace through a function.
fn describe_frame(function: Value) {
    function.add_attribute(Slot::Function, Attribute::Int("uwtable", 2));
    function.add_attribute(Slot::Function, Attribute::Text("frame-pointer", "all"));
}

/// Adds a [`verbatim::Function`] that notes its work-item in `item` and calls the kernel.
fn add_entry<'c>(module: &Module<'c>, symbol: &str, kernel: Value<'c>, item: Value<'c>) {
    let entry = module.add_function(symbol, module.void().function(&[module.pointer(); 2]));
    entry.set_linkage(Linkage::LLVMWeakAnyLinkage);
    entry.set_visibility(Visibility::LLVMHiddenVisibility);
    entry.add_attribute(Slot::Function, Attribute::Flag("disable_sanitizer_instrumentation"));
    describe_frame(entry);
    let at = Builder::at_end(entry.append_block(""));
    at.store(entry.params()[1], item);
    // Inlined here, the kernel would lose its debug information.
    at.call(kernel, &entry.params()[..1]).add_attribute(Slot::Function, Attribute::Flag("noinline"));
    at.ret(None);
}
