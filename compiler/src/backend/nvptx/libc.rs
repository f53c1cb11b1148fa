//! `printf` and `assert`, which the driver provides in forms of its own.

use crate::ir::{Builder, Module, Type, Value};

/// Lowers a call of one of them, and returns whether it was.
pub fn lower<'c>(module: &Module<'c>, call: Value<'c>) -> bool {
    let Some(callee) = call.callee().filter(|callee| callee.is_declaration()) else { return false };
    let (at, args) = (Builder::before(call), call.args());
    match callee.name().as_str() {
        "printf" => {
            // The call has promoted its arguments already; `vprintf` takes them as a struct.
            let record = module.struct_of(&args[1..].iter().map(|arg| arg.ty()).collect::<Vec<Type>>());
            let start = call.block().function().blocks()[0].instructions()[0];
            let values =
                if args.len() > 1 { Builder::before(start).alloca(record).aligned(8) } else { module.pointer().zero() };
            for (index, arg) in args[1..].iter().enumerate() {
                at.store(*arg, at.offset(values, module.offset_of(record, index as u32)));
            }
            call.replace_with(at.call_named(module, "vprintf", call.ty(), &[args[0], values]));
        }
        "__assert_fail" => {
            let character_size = module.int(64).int(1);
            at.call_named(module, "__assertfail", module.void(), &[&args[..], &[character_size]].concat());
            call.erase();
        }
        _ => return false,
    }
    true
}
