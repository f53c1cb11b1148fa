//! Writes a kernel as C. Its arrays are the input, the output and the counters.
//!
//! Each `SHIFT` and `barrier()` is a point at which the checker's test can put a fault.

use crate::syntax::*;

pub const PRELUDE: &str = "
typedef uint32_t u32;
#define SHIFT 0
static inline u32 min(u32 a, u32 b) { return a < b ? a : b; }
static inline u32 signed_max(u32 a, u32 b) { return (int)a > (int)b ? a : b; }
static inline u32 positive(u32 a) { return (int)a > 0 ? a : 1; }
";

pub fn kernel(name: &str, kernel: &Kernel) -> String {
    let flatten = |id: &str, size: &str| {
        (0..kernel.axes).rev().fold("0".to_owned(), |outer, axis| format!("({outer} * {size}({axis}) + {id}({axis}))"))
    };
    let group = format!(
        "u32 *shared = local_memory(), place = {}, size = local_size(0) * local_size(1) * local_size(2);
         shared[place] = 0;",
        flatten("local_id", "local_size")
    );
    format!(
        "KERNEL({name}) {{
         const u32 *in = args[0];
         u32 *out = args[1], *counters = args[2], v[{VARIABLES}] = {{0}}, own[{PRIVATE_WORDS}] = {{0}};
         int item = {}, items = global_size(0) * global_size(1) * global_size(2);
         {}\n{}}}\n",
        flatten("global_id", "global_size"),
        if kernel.uses_groups { &group } else { "" },
        block(&kernel.body, 0)
    )
}

fn block(statements: &[Statement], depth: usize) -> String {
    statements.iter().map(|one| statement(one, depth) + "\n").collect()
}

fn statement(statement: &Statement, depth: usize) -> String {
    match statement {
        Statement::Assign(variable, value) => format!("v[{variable}] = {};", expr(value)),
        Statement::SetPrivate(index, value) => format!("own[{} % {PRIVATE_WORDS}] = {};", expr(index), expr(value)),
        Statement::Output(region, word, value) => {
            let place = match region {
                0 => "word * items + item",
                1 => "word * items + (items - 1 - item)",
                2 => "word / 3 * 3 * items + item * 3 + word % 3",
                _ => "item * 6 + word",
            };
            let (word, value) = (expr(word), expr(value));
            format!(
                "{{ int word = {word} % {OUTPUT_WORDS}; out[{region} * {OUTPUT_WORDS} * items + {place} + SHIFT] = {value}; }}"
            )
        }
        Statement::Count(index, value) => {
            format!("atomic_update(counters + {} % {COUNTERS} + SHIFT, {}, 1, 4, 0, 3);", expr(index), expr(value))
        }
        Statement::If(condition, then, otherwise) => {
            format!("if ({}) {{\n{}}} else {{\n{}}}", expr(condition), block(then, depth), block(otherwise, depth))
        }
        Statement::Loop(start, times, body) => {
            let (start, times, body) = (expr(start), expr(times), block(body, depth + 1));
            format!("for (u32 i{depth} = {start}, left = {times} % 4; left > 0; --left, ++i{depth}) {{\n{body}}}")
        }
        Statement::Break => "break;".into(),
        Statement::Continue => "continue;".into(),
        Statement::Return => "return;".into(),
        Statement::Exchange(variable, value, from) => {
            let (value, from) = (expr(value), expr(from));
            format!(
                "shared[place + SHIFT] = {value}; barrier(); v[{variable}] = shared[{from} % size + SHIFT]; barrier();"
            )
        }
        Statement::Shuffle(variable, value, from) => format!(
            "{{ u32 from = {} % sub_group_width(), got = shuffle({}, from); v[{variable}] = ballot(1) >> from & 1 ? got : 0; }}",
            expr(from),
            expr(value)
        ),
    }
}

fn expr(value: &Expr) -> String {
    match value {
        Expr::Constant(value) => format!("{value}u"),
        Expr::Variable(variable) => format!("v[{variable}]"),
        Expr::Counter(depth) => format!("i{depth}"),
        Expr::GlobalId(axis) => format!("(u32)(global_id({axis}) + global_offset({axis}))"),
        Expr::LocalId(axis) => format!("(u32)local_id({axis})"),
        Expr::GroupId(axis) => format!("(u32)group_id({axis})"),
        Expr::Lane => "sub_group_lane()".into(),
        Expr::Ballot(vote) => format!("ballot({})", expr(vote)),
        Expr::Private(index) => format!("own[{} % {PRIVATE_WORDS}]", expr(index)),
        Expr::Choose(condition, a, b) => format!("({} ? {} : {})", expr(condition), expr(a), expr(b)),
        Expr::Input(kind, index) => {
            let index = expr(index);
            match kind {
                Index::Byte => format!("in[(uint8_t){index}]"),
                Index::SignedByte => format!("in[128 + (int8_t){index}]"),
                Index::Masked => format!("in[{index} & {}]", INPUT_WORDS - 1),
                Index::Clamped => format!("in[min({index}, {})]", INPUT_WORDS - 1),
                Index::Remainder => format!("in[{index} % (in[0] + 50)]"),
            }
        }
        Expr::Binary(op, a, b) => {
            let (a, b) = (expr(a), expr(b));
            let infix = |operator| format!("(u32)({a} {operator} {b})");
            match op {
                Op::Add => infix("+"),
                Op::Sub => infix("-"),
                Op::Mul => infix("*"),
                Op::And => infix("&"),
                Op::Or => infix("|"),
                Op::Xor => infix("^"),
                Op::Less => infix("<"),
                Op::Equal => infix("=="),
                Op::Shift => format!("({a} >> {b} % 32)"),
                Op::Divide => format!("({a} / positive({b}))"),
                Op::Remainder => format!("({a} % positive({b}))"),
                Op::SignedDivide => format!("(u32)((int){a} / (int)positive({b}))"),
                Op::WideRemainder => format!("(u32)({a} * 5ul % ({b} + 1ul))"),
                Op::HighProduct => format!("(u32)((uint64_t){a} * {b} >> 16)"),
                Op::RealProduct => format!("(u32)((float)({a} & 1023) * (double)({b} & 255) / 4)"),
                Op::Min => format!("min({a}, {b})"),
                Op::SignedMax => format!("signed_max({a}, {b})"),
                Op::SignedLess => format!("(u32)((int){a} < (int){b})"),
            }
        }
    }
}
