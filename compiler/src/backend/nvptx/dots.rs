//! Finds dot products of the bytes of two words, and gives each to the instruction `dp4a`.
//!
//! Programs that were ported from CUDA spell `__dp4a` out as four products, which is some twenty instructions.

use crate::ir::{Builder, Module, Opcode::*, Value};

/// Up to eight neighbouring bits of a word, extended to 32.
#[derive(Clone, Copy)]
struct Byte<'c> {
    word: Word<'c>,
    /// Which byte of the shifted word it is, and the bits of that which are kept.
    index: usize,
    mask: u64,
}

/// A value that has been shifted right by less than a byte, and whether its bytes have signs.
#[derive(Clone, Copy, PartialEq)]
struct Word<'c> {
    source: Value<'c>,
    shift: u64,
    is_signed: bool,
}

/// The terms of a sum that multiply the bytes of two words, each with its two masks.
struct Dot<'c> {
    words: [Word<'c>; 2],
    terms: [Option<(Value<'c>, [u64; 2])>; 4],
}

pub fn combine<'c>(module: &Module<'c>, function: Value<'c>) {
    for sum in function.instructions().into_iter().filter(|&it| is_sum(it) && !is_partial_sum(it)) {
        let mut terms = terms(sum);
        let dots = dots(&terms);
        if dots.is_empty() {
            continue;
        }
        for (taken, _) in dots.iter().flat_map(|dot| dot.terms).flatten() {
            _ = terms.iter().position(|&term| term == taken).map(|at| terms.remove(at));
        }
        let at = Builder::before(sum);
        let rest = terms.into_iter().reduce(|a, b| at.add(a, b)).unwrap_or(sum.ty().zero());
        sum.replace_with(dots.iter().fold(rest, |total, dot| dot.add_to(module, &at, total)));
    }
}

fn is_sum(value: Value) -> bool {
    value.is_instruction() && value.is(LLVMAdd) && value.ty().int_bits() == Some(32) && !value.ty().is_vector()
}

/// Whether a sum is used only by a longer one beside it.
fn is_partial_sum(value: Value) -> bool {
    is_sum(value)
        && matches!(value.users()[..], [user] if is_sum(user) && user.block() == value.block() && user.operand(0) != user.operand(1))
}

fn terms(sum: Value<'_>) -> Vec<Value<'_>> {
    let (mut left, mut terms) = (sum.operands(), Vec::new());
    while let Some(value) = left.pop() {
        if is_partial_sum(value) { left.extend(value.operands()) } else { terms.push(value) }
    }
    terms.reverse();
    terms
}

/// The dot products that have all four of their terms among these.
fn dots<'c>(terms: &[Value<'c>]) -> Vec<Dot<'c>> {
    let mut dots: Vec<Dot> = Vec::new();
    for &term in terms.iter().filter(|term| term.is(LLVMMul)) {
        let Some((a, b)) = byte(term.operand(0)).zip(byte(term.operand(1))).filter(|(a, b)| a.index == b.index) else {
            continue;
        };
        let lacks =
            |dot: &Dot<'c>| dot.terms[a.index].is_none() && [[a.word, b.word], [b.word, a.word]].contains(&dot.words);
        let at = dots.iter().rposition(lacks).unwrap_or_else(|| {
            dots.push(Dot { words: [a.word, b.word], terms: [None; 4] });
            dots.len() - 1
        });
        let masks = if dots[at].words[0] == a.word { [a.mask, b.mask] } else { [b.mask, a.mask] };
        dots[at].terms[a.index] = Some((term, masks));
    }
    dots.retain(|dot| dot.terms.iter().all(Option::is_some));
    dots
}

/// Reads the forms that LLVM gives a byte: `x << 16 >> 24` or `x >> 8 << 24 >> 24` with a sign, and `x >> 8 & 255` without.
fn byte<'c>(value: Value<'c>) -> Option<Byte<'c>> {
    let amount = value.is_instruction().then(|| value.operands())?.get(1)?.as_unsigned()?;
    let inner = value.operand(0);
    let undo = |shift, value: Value<'c>| {
        let by = value.is(shift).then(|| value.operand(1).as_unsigned()).flatten().filter(|by| *by < 32);
        by.map_or((value, 0), |by| (value.operand(0), by))
    };
    let (source, first, mask, is_signed) = match (value.opcode()?, amount) {
        (LLVMAShr, 24) => match undo(LLVMShl, inner) {
            (shifted, 24) if let (source, by @ ..=24) = undo(LLVMLShr, shifted) => (source, by, 255, true),
            (source, by @ (8 | 16 | 24)) => (source, 24 - by, 255, true),
            _ => (inner, 24, 255, true),
        },
        (LLVMLShr, 24..32) => (inner, amount, 255, false),
        (LLVMAnd, ..256) => {
            let (source, by) = undo(LLVMLShr, inner);
            (source, by, amount, false)
        }
        _ => return None,
    };
    Some(Byte { word: Word { source, shift: first % 8, is_signed }, index: first as usize / 8, mask })
}

impl<'c> Dot<'c> {
    fn add_to(&self, module: &Module<'c>, at: &Builder<'c>, total: Value<'c>) -> Value<'c> {
        let [a, b] = [0, 1].map(|side| {
            let Word { source, shift, .. } = self.words[side];
            let mask = self.terms.iter().flatten().rfold(0, |mask, (_, masks)| mask << 8 | masks[side]);
            at.and(at.binary(LLVMLShr, source, total.ty().int(shift)), total.ty().int(mask))
        });
        instruction(module, at, self.words.map(|word| word.is_signed), [a, b, total])
    }
}

/// Adds the products of two words' bytes to a total.
pub fn instruction<'c>(
    module: &Module<'c>,
    at: &Builder<'c>,
    are_signed: [bool; 2],
    args: [Value<'c>; 3],
) -> Value<'c> {
    let [first, second] = are_signed.map(|is_signed| if is_signed { 's' } else { 'u' });
    at.call_named(module, &format!("llvm.nvvm.idp4a.{first}.{second}"), args[2].ty(), &args)
}
