//! Lets a launch begin while those before it in its stream are still running, which CUDA calls programmatic dependent
//! launch. The entry then waits for them itself, in one of two places:
//!
//! - Usually it waits first. That hides only the time that a launch takes to start.
//! - In an *early* launch it waits at each [`LATE_WAIT`], and lets the next launch begin once its last blocks have. The
//!   runtime asks for that if no unfinished launch writes to its [`Code::early_reads`](super::Code::early_reads).
//!
//! A launch must not end before those ahead of it, though its threads may all return without a write. So an early launch
//! has one more layer of blocks along one axis, which only wait. A wait before each return would cost registers.
//!
//! Older GPUs lack the instructions, so stored PTX is rewritten when its GPU is known: by the compiler for the machine
//! code that it embeds, and otherwise by the runtime.

use super::Geometry;
use std::mem::offset_of;

/// The first GPU that can do this, as PTX numbers it.
pub const FIRST_SM: u32 = 90;

/// A comment that a thread passes before it writes to global memory, or reads what its kernel may write.
pub const LATE_WAIT: &str = "// wait for earlier launches";

const WAIT: &str = "griddepcontrol.wait;";

/// [`Geometry::early`] for a launch whose spare blocks lie along `axis`. All but its first `silent` blocks let the next
/// launch begin.
pub fn early(axis: usize, silent: u64) -> Option<u32> {
    (silent.checked_mul(8)? | 1 << axis).try_into().ok()
}

/// The text that starts a module, with a target that has the instructions.
pub fn shared_text(text: &str) -> Option<String> {
    let (head, rest) = text.split_once("\n.target sm_")?;
    let (sm, rest) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit())?);
    Some(format!("{head}\n.target sm_{}{rest}", sm.parse::<u32>().ok()?.max(FIRST_SM)))
}

/// Whether a wait at an entry's start holds back all of it. `shared_text` has the functions that it may call.
pub fn can_wait_first(text: &str, shared_text: &str) -> bool {
    // A read-only load may assume that nothing changes from the launch on, and so go before the wait.
    text.contains(BODY) && !text.contains(".nc.") && !(text.contains("call") && shared_text.contains(".nc."))
}

/// What separates an entry's declarations from its statements.
const BODY: &str = "\n{\n";

/// An entry with its waits. `waits_first` is the answer of [`can_wait_first`].
pub fn entry(text: &str, waits_first: bool) -> String {
    let Some((declarations, body)) = text.split_once(BODY) else { return text.into() };
    let geometry = declarations.split([' ', '[']).find(|word| word.ends_with("_param_1"));
    match geometry.filter(|_| body.contains(LATE_WAIT)) {
        Some(geometry) => {
            let body = body.replace(LATE_WAIT, WAIT).replace("%nctaid.", "%real_blocks_");
            [declarations, BODY, &start_by_launch(geometry), &body].concat()
        }
        None if waits_first => format!("{declarations}{BODY}\t{WAIT}\n{body}"),
        None => text.into(),
    }
}

/// The start of an entry that obeys [`Geometry::early`]. It leaves the grid's sizes without the spare layer in registers.
fn start_by_launch(geometry: &str) -> String {
    let offset = offset_of!(Geometry, early);
    format!(
        "\t.reg .b32 %real_blocks_x, %real_blocks_y, %real_blocks_z;
\t{{
\t.reg .pred %is_ordinary, %is_last, %is_real;
\t.reg .b32 %early, %spare, %silent, %block, %x, %y, %z;
\tld.param.b32 %early, [{geometry}+{offset}];
\tmov.u32 %real_blocks_x, %nctaid.x; mov.u32 %real_blocks_y, %nctaid.y; mov.u32 %real_blocks_z, %nctaid.z;
\tsetp.eq.b32 %is_ordinary, %early, 0;
\t@%is_ordinary bra.uni $ordinary;
\tmov.u32 %x, %ctaid.x; mov.u32 %y, %ctaid.y; mov.u32 %z, %ctaid.z;
\tmad.lo.u32 %block, %z, %real_blocks_y, %y;
\tmad.lo.u32 %block, %block, %real_blocks_x, %x;
\tbfe.u32 %spare, %early, 0, 1; sub.u32 %real_blocks_x, %real_blocks_x, %spare;
\tbfe.u32 %spare, %early, 1, 1; sub.u32 %real_blocks_y, %real_blocks_y, %spare;
\tbfe.u32 %spare, %early, 2, 1; sub.u32 %real_blocks_z, %real_blocks_z, %spare;
\tshr.u32 %silent, %early, 3;
\tsetp.ge.u32 %is_last, %block, %silent;
\t@%is_last griddepcontrol.launch_dependents;
\tsetp.lt.u32 %is_real, %x, %real_blocks_x;
\tsetp.lt.and.u32 %is_real, %y, %real_blocks_y, %is_real;
\tsetp.lt.and.u32 %is_real, %z, %real_blocks_z, %is_real;
\t@%is_real bra.uni $start;
\t{WAIT}
\tret;
$ordinary:
\t{WAIT}
$start:
\t}}
"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kernel(body: &str) -> String {
        format!(".visible .entry k(\n\t.param .b8 k_param_0[8],\n\t.param .b8 k_param_1[32]\n)\n{{\n{body}{{\n}}\n}}\n")
    }

    #[test]
    fn the_entry_waits_first() {
        assert_eq!(entry(&kernel(""), true), kernel("\tgriddepcontrol.wait;\n"));
        assert_eq!(entry(&kernel(""), false), kernel(""));
        let head = |sm| format!(".version 8.0\n.target sm_{sm}\n.func f()\n");
        assert_eq!([75, 100].map(|sm| shared_text(&head(sm))), [90, 100].map(|sm| Some(head(sm))));
    }

    #[test]
    fn an_entry_with_late_waits_asks_its_launch() {
        let start = start_by_launch("k_param_1");
        assert!(start.contains("[k_param_1+28]"));
        for waits_first in [false, true] {
            let found = entry(&kernel(&format!("mov %r, %nctaid.x;\n{LATE_WAIT}\nst;\n")), waits_first);
            assert_eq!(found, kernel(&format!("{start}mov %r, %real_blocks_x;\n{WAIT}\nst;\n")));
        }
    }

    #[test]
    fn read_only_loads_may_pass_a_wait() {
        let load = "ld.global.nc.b32 %r1, [%rd1];\n";
        assert!(!can_wait_first(&kernel(load), ""));
        assert!(!can_wait_first(&kernel("call.uni f, ();\n"), load));
        assert!(can_wait_first(&kernel(""), load));
    }
}
