//! Finds the kernels whose main work is to read along rows, one for each work-item, as in `sum += a[id * n + k]`.
//!
//! Neighbouring work-items then use different cache lines, and each needs its own to stay for the next passes. Too many
//! threads at once push each other's lines out, so the runtime lets fewer run. Only speed depends on the answer.

use crate::{
    analysis::{Loop, closure, loops, reverse_postorder},
    backend::gpu::{
        access::{Access, Accesses, Origin},
        calls,
    },
    ir::{Block, Module, Opcode::*, Value},
    symbols::builtin_of,
};
use attrrt_abi::{
    Extent,
    nvptx::{Product, Row},
};
use generated::Builtin;
use std::collections::{HashMap, HashSet};

/// The longest step, in bytes, that comes back to a cache line several times.
const LONGEST_STEP: u64 = 32;
/// Roughly how many plain instructions a division or a call of the maths library is worth.
const SLOW: u64 = 15;
/// The most instructions in a pass for each row. A longer pass needs many threads more than it needs the cache.
const MOST_FOR_ROW: u64 = 100;
/// How often a loop of unknown length is taken to run.
const PASSES: u64 = 64;

/// For the values that change with something, such as a work-item's index, by how much they change with each step of it.
type Rates<'c> = HashMap<Value<'c>, Product>;

/// The rows of the loop that has most. There are none if the kernel has more work elsewhere, uses local memory, or may wait
/// for another work-group, which then must not be kept from starting.
pub fn find<'c>(module: &Module<'c>, function: Value<'c>, accesses: &Accesses<'c>) -> Vec<Row> {
    let all = loops(function);
    let may_wait = |access: &Access| access.is_atomic() && !access.instruction.users().is_empty();
    if all.is_empty() || accesses.is_opaque || accesses.list.iter().any(|it| it.origin == Origin::Local || may_wait(it))
    {
        return Vec::new();
    }
    let instructions: Vec<Value> = reverse_postorder(function).into_iter().flat_map(Block::instructions).collect();
    let finder = Finder { module, accesses, arguments: accesses.arguments.iter().copied().collect() };
    let across = finder.rates(&instructions, |value, rates| {
        let is_id =
            matches!(builtin_of(value), Some(Builtin::GlobalId | Builtin::LocalId)) && value.operand(0).is_zero();
        // What each work-item loads for itself, such as the number of its row, is taken to differ.
        (is_id || value.is(LLVMLoad) && rates.contains_key(&value.operand(0))).then(|| constant(1))
    });

    let mut passes: HashMap<Block, u64> = HashMap::new();
    for each in &all {
        let trips = each.constant_trips().map_or(PASSES, |(_, trips)| trips);
        each.blocks
            .iter()
            .for_each(|block| _ = passes.insert(*block, trips.saturating_mul(*passes.get(block).unwrap_or(&1))));
    }
    let cost = |value: &Value<'c>| if value.is(LLVMFDiv) || accesses.dialect.is_math(*value) { SLOW } else { 1 };
    let work = |values: &[Value<'c>]| {
        values.iter().map(|value| cost(value) as f64 * *passes.get(&value.block()).unwrap_or(&1) as f64).sum::<f64>()
    };
    let (mut most, mut work_on_rows) = (Vec::new(), 0.0);
    for each in all.iter().filter(|each| all.iter().filter(|other| each.blocks.contains(&other.start)).count() == 1) {
        let body: Vec<Value> =
            instructions.iter().copied().filter(|value| each.blocks.contains(&value.block())).collect();
        let rows = finder.rows(each, &body, &across).unwrap_or_default();
        if body.iter().map(cost).sum::<u64>() <= MOST_FOR_ROW * rows.len() as u64 {
            work_on_rows += work(&body);
            most = std::cmp::max_by_key(most, rows, Vec::len);
        }
    }
    if 2.0 * work_on_rows >= work(&instructions) { most } else { Vec::new() }
}

fn constant(constant: u64) -> Product {
    Product { constant, arguments: Vec::new() }
}

fn times(a: &Product, b: &Product) -> Product {
    Product { constant: a.constant.saturating_mul(b.constant), arguments: [&a.arguments[..], &b.arguments].concat() }
}

/// The largest of some rates, which stands for their sum. An argument is taken to be large.
fn largest(rates: impl Iterator<Item = Product>) -> Option<Product> {
    rates.max_by_key(|rate| (rate.arguments.len(), rate.constant))
}

/// Whether an instruction adds its operands or passes one on.
fn is_sum(value: Value) -> bool {
    matches!(value.opcode(), Some(LLVMAdd | LLVMSub | LLVMOr | LLVMSExt | LLVMZExt | LLVMTrunc | LLVMGetElementPtr))
}

struct Finder<'a, 'c> {
    module: &'a Module<'c>,
    accesses: &'a Accesses<'c>,
    arguments: HashMap<Value<'c>, u32>,
}

impl<'c> Finder<'_, 'c> {
    /// The rows that a loop reads, if a launch's arguments tell how long it is.
    fn rows(&self, each: &Loop<'c>, body: &[Value<'c>], across: &Rates<'c>) -> Option<Vec<Row>> {
        let along =
            self.rates(body, |value, _| self.step_of(value).filter(|_| value.block() == each.start).map(constant));
        let trips = each.constant_trips().map(|(_, trips)| constant(trips)).or_else(|| {
            let sides = each.repeat.condition().filter(|test| test.is(LLVMICmp))?.operands();
            sides.iter().find_map(|side| self.known(*side, 0)).filter(|bound| !bound.arguments.is_empty())
        })?;
        let (mut rows, mut seen) = (Vec::new(), Vec::new());
        for read in self.accesses.list.iter().filter(|access| !access.writes && access.origin != Origin::Private) {
            let step =
                along.get(&read.pointer).filter(|step| step.arguments.is_empty() && step.constant <= LONGEST_STEP);
            let Some((step, distance)) = step.zip(across.get(&read.pointer)) else { continue };
            // Addresses that differ by a constant, such as those of `a[k]` and `a[k + 1]`, are in one row.
            let parts = closure([read.pointer], |value| if is_sum(value) { value.operands() } else { Vec::new() });
            let terms: HashSet<Value> =
                parts.into_iter().filter(|part| !is_sum(*part) && !part.is_constant()).collect();
            if (distance.constant >= Row::LINE || !distance.arguments.is_empty()) && !seen.contains(&terms) {
                rows.push(Row { distance: distance.clone(), length: times(&trips, step) });
                seen.push(terms);
            }
        }
        Some(rows)
    }

    /// The step of a loop's counter or pointer.
    fn step_of(&self, value: Value<'c>) -> Option<u64> {
        let step = |next: Value<'c>| match next.opcode() {
            Some(LLVMAdd) if next.operand(0) == value => next.operand(1).as_signed(),
            Some(LLVMGetElementPtr) => self.module.constant_offset(value, next),
            _ => None,
        };
        value.is(LLVMPHI).then(|| value.operands())?.into_iter().find_map(step).map(i64::unsigned_abs)
    }

    /// About what a value is, if that follows from the arguments.
    fn known(&self, value: Value<'c>, depth: u32) -> Option<Product> {
        const DEEPEST: u32 = 4;
        let operand = |at| self.known(value.operand(at), depth + 1);
        match value.opcode() {
            _ if value.is_constant() => value.as_signed().map(|number| constant(number.unsigned_abs())),
            Some(LLVMLoad) => {
                let argument = Extent { offset: *self.arguments.get(&value)?, size: value.ty().int_bits()? / 8 };
                Some(Product { constant: 1, arguments: vec![argument] })
            }
            _ if depth == DEEPEST => None,
            Some(LLVMSExt | LLVMZExt | LLVMTrunc) => operand(0),
            Some(LLVMAdd) if value.operand(1).is_constant() => operand(0),
            Some(LLVMCall) if ["llvm.smax.", "llvm.umax."].iter().any(|name| calls(value, name)) => operand(0),
            Some(LLVMMul) => Some(times(&operand(0)?, &operand(1)?)),
            Some(LLVMShl) => Some(times(&operand(0)?, &shift(value)?)),
            _ => None,
        }
    }

    /// Follows the rates that `given` knows through the arithmetic of some instructions, which come after their operands.
    fn rates(&self, instructions: &[Value<'c>], given: impl Fn(Value<'c>, &Rates<'c>) -> Option<Product>) -> Rates<'c> {
        let mut rates = Rates::new();
        for &value in instructions {
            let of = |operand: Value<'c>| rates.get(&operand).cloned();
            let scaled = |at: usize| Some(times(&of(value.operand(at))?, &self.known(value.operand(1 - at), 0)?));
            let rate = given(value, &rates).or_else(|| match value.opcode()? {
                LLVMGetElementPtr if value.operands().iter().any(|operand| rates.contains_key(operand)) => {
                    let terms = self.module.offset_terms(value).1.into_iter();
                    largest(
                        terms
                            .filter_map(|(index, size)| Some(times(&of(index)?, &constant(size))))
                            .chain(of(value.operand(0))),
                    )
                }
                LLVMMul => scaled(0).or_else(|| scaled(1)),
                LLVMShl => Some(times(&of(value.operand(0))?, &shift(value)?)),
                LLVMAnd | LLVMURem | LLVMSRem => of(value.operand(0)),
                opcode if opcode == LLVMPHI || is_sum(value) => largest(value.operands().into_iter().filter_map(of)),
                _ => None,
            });
            // A long chain of products would make ever longer lists.
            rates.extend(rate.filter(|rate| rate.arguments.len() <= 4).map(|rate| (value, rate)));
        }
        rates
    }
}

/// What a shift to the left multiplies by.
fn shift(value: Value) -> Option<Product> {
    1u64.checked_shl(value.operand(1).as_unsigned()?.try_into().ok()?).map(constant)
}
