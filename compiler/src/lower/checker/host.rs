//! Has the host's code tell the checker of its accesses to USM and to buffers' memory, and of the place of each call into the runtime.

use super::{
    marks::{self, Access},
    places::{self, Files},
    pointers,
};
use crate::{
    ir::{Builder, Context, Machine, Module, Value},
    source::Lines,
};
use attrrt_abi::checker::{READS, WRITES};
use std::collections::HashMap;

/// A checked address keeps its variable in memory. So in a build that is to be fast, this comes first.
const SIMPLIFY: &str = "function(sroa,early-cse),cgscc(inline,function(sroa,early-cse))";

/// The bit of `attrrt_checker_access` for an atomic or volatile access.
const SYNCHRONISES: u64 = 4;

/// Takes and gives the host's bitcode. That has debug information, which is kept only if it is wanted.
pub fn instrument(bitcode: &[u8], lines: &Lines, is_optimised: bool, keep_debug_info: bool) -> Result<Vec<u8>, String> {
    let context = Context::create();
    let module = Module::parse(&context, bitcode)?;
    places::note_files(&module, lines);
    if is_optimised {
        module.run_passes(SIMPLIFY, &Machine::x86("x86-64", "")?)?;
    }
    let mut writer = Writer { module: &module, files: Files::of(&module), texts: HashMap::new() };
    module.functions().into_iter().flat_map(Value::instructions).for_each(|instruction| writer.visit(instruction));
    module.link(Module::parse(&context, include_bytes!("host.ll"))?)?;
    if !keep_debug_info {
        module.strip_debug_info();
    }
    Ok(module.bitcode())
}

struct Writer<'a, 'c> {
    module: &'a Module<'c>,
    files: Files,
    texts: HashMap<String, Value<'c>>,
}

impl<'c> Writer<'_, 'c> {
    /// The program's place that an instruction comes from, as a C string; or null.
    fn place(&mut self, instruction: Value<'c>) -> Value<'c> {
        let Some(place) = self.files.programs_places(instruction).into_iter().next() else {
            return self.module.pointer().zero();
        };
        *self.texts.entry(place).or_insert_with_key(|place| self.module.add_text(place))
    }

    fn visit(&mut self, it: Value<'c>) {
        let module = self.module;
        let call =
            |name: &str, args: &[Value<'c>]| _ = Builder::before(it).call_named(module, name, module.void(), args);
        for Access { operand, bytes, how } in [marks::accesses(module, it), self.library_accesses(it)].concat() {
            let address = it.operand(operand);
            if address.ty() == module.pointer() && !pointers::is_variable(pointers::root(address)) {
                let synchronises = !it.is_call() && (it.is_atomic() || it.is_volatile());
                let how = module.int(32).int(how | if synchronises { SYNCHRONISES } else { 0 });
                let bytes = Builder::before(it).resize(bytes, module.int(64));
                call("__attrcc_before_access", &[address, bytes, how, self.place(it)]);
            }
        }
        let Some(callee) = it.callee() else { return };
        if callee.name().starts_with("attrrt_") {
            call("__attrcc_before_runtime", &[self.place(it)]);
        } else if !callee.is_declaration() && !self.files.is_programs(callee) && !self.place(it).is_zero() {
            call("__attrcc_before_header", &[self.place(it)]);
        }
    }

    /// The accesses of the C library's functions that programs use on whole arrays.
    fn library_accesses(&self, call: Value<'c>) -> Vec<Access<'c>> {
        let name = call.callee().filter(|callee| callee.is_declaration()).map(Value::name).unwrap_or_default();
        let (sides, factors): (&[_], &[_]) = match name.trim_start_matches("__").trim_end_matches("_chk") {
            "memcpy" | "memmove" => (&[(1, READS), (0, WRITES)], &[2]),
            "memset" => (&[(0, WRITES)], &[2]),
            "memcmp" | "bcmp" => (&[(0, READS), (1, READS)], &[2]),
            "fwrite" => (&[(0, READS)], &[1, 2]),
            _ => return Vec::new(),
        };
        let (args, size) = (call.args(), self.module.int(64));
        let factors: Option<Vec<Value>> =
            factors.iter().map(|&at| args.get(at).copied().filter(|it| it.ty() == size)).collect();
        let bytes = factors.and_then(|factors| factors.into_iter().reduce(|a, b| Builder::before(call).mul(a, b)));
        bytes
            .into_iter()
            .flat_map(|bytes| sides.iter().map(move |&(operand, how)| Access { operand, bytes, how }))
            .collect()
    }
}
