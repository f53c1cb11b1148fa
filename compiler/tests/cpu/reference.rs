//! Interprets a kernel: a work-group's work-items take each statement together.

use crate::{
    accesses::{Array, Log},
    syntax::*,
};
use attrrt_abi::Shape;

#[derive(Clone, Copy, PartialEq)]
enum State {
    Running,
    Continuing,
    Breaking,
    Returned,
}

struct Item {
    ids: [[u64; 3]; 3],
    variables: [u32; VARIABLES],
    own: [u32; PRIVATE_WORDS],
    counters: Vec<u32>,
    shared: u32,
    state: State,
}

struct Group<'a> {
    shape: &'a Shape,
    sub_group: usize,
    items: Vec<Item>,
    arrays: &'a mut [Vec<u32>],
    fault: Option<Fault<'a>>,
    log: &'a Log,
}

/// A statement, and which of its points has its index shifted by 1 or its barrier removed.
pub type Fault<'a> = (&'a Statement, usize);

fn points([width, height, depth]: [u64; 3]) -> impl Iterator<Item = [u64; 3]> {
    (0..depth).flat_map(move |z| (0..height).flat_map(move |y| (0..width).map(move |x| [x, y, z])))
}

/// Returns whether the kernel raced, or went outside an array.
pub fn run(kernel: &Kernel, shape: &Shape, sub_group: u32, arrays: &mut [Vec<u32>], fault: Option<Fault>) -> bool {
    let log = &Log::new(sub_group as usize);
    let size = shape.local.map_or([1; 3], |local| local.map(u64::from));
    for group in points([0, 1, 2].map(|axis| shape.global[axis] / size[axis])) {
        let item = |local: [u64; 3]| Item {
            ids: [[0, 1, 2].map(|axis| group[axis] * size[axis] + local[axis]), local, group],
            variables: [0; VARIABLES],
            own: [0; PRIVATE_WORDS],
            counters: Vec::new(),
            shared: 0,
            state: State::Running,
        };
        let mut group =
            Group { shape, sub_group: sub_group as usize, items: points(size).map(item).collect(), arrays, fault, log };
        let all = 0..group.items.len();
        log.begin_group();
        all.clone().for_each(|item| _ = log.access(Array::Shared, item, all.len(), item, true));
        group.block(&kernel.body, all.collect());
    }
    log.has_fault()
}

impl Group<'_> {
    fn block(&mut self, statements: &[Statement], mut active: Vec<usize>) {
        for statement in statements {
            active.retain(|&item| self.items[item].state == State::Running);
            self.statement(statement, &active);
        }
    }

    /// Each active work-item with its value of an expression.
    fn all(&self, value: &Expr, active: &[usize]) -> Vec<(usize, u32)> {
        active.iter().map(|&item| (item, self.value(value, item, active))).collect()
    }

    fn pairs(&self, a: &Expr, b: &Expr, active: &[usize]) -> Vec<(usize, u32, u32)> {
        active.iter().map(|&item| (item, self.value(a, item, active), self.value(b, item, active))).collect()
    }

    fn set_state(&mut self, active: &[usize], state: State) {
        active.iter().for_each(|&item| self.items[item].state = state);
    }

    fn statement(&mut self, statement: &Statement, active: &[usize]) {
        let (fault, log) = (self.fault, self.log);
        let shift =
            |point| usize::from(fault.is_some_and(|fault| std::ptr::eq(fault.0, statement) && fault.1 == point));
        match statement {
            Statement::Assign(variable, value) => {
                for (item, value) in self.all(value, active) {
                    self.items[item].variables[*variable] = value;
                }
            }
            Statement::SetPrivate(index, value) => {
                for (item, index, value) in self.pairs(index, value, active) {
                    self.items[item].own[index as usize % PRIVATE_WORDS] = value;
                }
            }
            Statement::Output(region, word, value) => {
                for (own, word, value) in self.pairs(word, value, active) {
                    let ([x, y, z], [width, height, depth]) = (self.items[own].ids[0], self.shape.global);
                    let (item, items) = (((z * height + y) * width + x) as u32, (width * height * depth) as u32);
                    let word = word % OUTPUT_WORDS;
                    let place = match region {
                        0 => word * items + item,
                        1 => word * items + (items - 1 - item),
                        2 => word / 3 * 3 * items + item * 3 + word % 3,
                        _ => item * 6 + word,
                    };
                    let place = (region * OUTPUT_WORDS * items + place) as usize + shift(0);
                    if log.access(Array::Output, place, self.arrays[1].len(), own, true) {
                        self.arrays[1][place] = value;
                    }
                }
            }
            Statement::Count(index, value) => {
                for (_, index, value) in self.pairs(index, value, active) {
                    let place = index as usize % COUNTERS + shift(0);
                    if log.is_within(place, COUNTERS) {
                        self.arrays[2][place] = self.arrays[2][place].wrapping_add(value);
                    }
                }
            }
            Statement::If(condition, then, otherwise) => {
                let (yes, no) = active.iter().partition(|&&item| self.value(condition, item, active) != 0);
                self.block(then, yes);
                self.block(otherwise, no);
            }
            Statement::Loop(start, times, body) => self.repeat(self.pairs(start, times, active), body),
            Statement::Break => self.set_state(active, State::Breaking),
            Statement::Continue => self.set_state(active, State::Continuing),
            Statement::Return => self.set_state(active, State::Returned),
            Statement::Exchange(variable, value, from) => {
                let (pairs, size) = (self.pairs(value, from, active), self.items.len());
                let barrier = |point| (shift(point) == 0 && !active.is_empty()).then(|| log.barrier());
                for &(item, value, _) in &pairs {
                    if log.access(Array::Shared, item + shift(0), size, item, true) {
                        self.items[item + shift(0)].shared = value;
                    }
                }
                barrier(1);
                for (item, _, from) in pairs {
                    let from = from as usize % size + shift(2);
                    if log.access(Array::Shared, from, size, item, false) {
                        self.items[item].variables[*variable] = self.items[from].shared;
                    }
                }
                barrier(3);
            }
            Statement::Shuffle(variable, value, from) => {
                let pairs = self.pairs(value, from, active);
                for &(item, _, from) in &pairs {
                    log.sub_group_wait(item);
                    let source = item - item % self.sub_group + from as usize % self.sub_group;
                    let found = pairs.iter().find(|&&(other, ..)| other == source);
                    self.items[item].variables[*variable] = found.map_or(0, |&(_, value, _)| value);
                }
            }
        }
    }

    fn repeat(&mut self, entering: Vec<(usize, u32, u32)>, body: &[Statement]) {
        for round in 0..4 {
            let goes_on =
                |&&(item, _, times): &&(usize, u32, u32)| round < times % 4 && self.items[item].state == State::Running;
            let active: Vec<_> = entering.iter().filter(goes_on).copied().collect();
            active.iter().for_each(|&(item, start, _)| self.items[item].counters.push(start.wrapping_add(round)));
            self.block(body, active.iter().map(|&(item, ..)| item).collect());
            for (item, ..) in active {
                self.items[item].counters.pop();
                self.resume(item, State::Continuing);
            }
        }
        entering.into_iter().for_each(|(item, ..)| self.resume(item, State::Breaking));
    }

    fn resume(&mut self, item: usize, from: State) {
        if self.items[item].state == from {
            self.items[item].state = State::Running;
        }
    }

    fn value(&self, value: &Expr, item: usize, active: &[usize]) -> u32 {
        let (own, input, of) = (&self.items[item], &self.arrays[0], |value| self.value(value, item, active));
        match value {
            Expr::Constant(value) => *value,
            Expr::Variable(variable) => own.variables[*variable],
            Expr::Counter(depth) => own.counters[*depth],
            Expr::GlobalId(axis) => (own.ids[0][*axis] + self.shape.offset[*axis]) as u32,
            Expr::LocalId(axis) => own.ids[1][*axis] as u32,
            Expr::GroupId(axis) => own.ids[2][*axis] as u32,
            Expr::Lane => (item % self.sub_group) as u32,
            Expr::Ballot(vote) => {
                self.log.sub_group_wait(item);
                let peers = active.iter().filter(|&&other| other / self.sub_group == item / self.sub_group);
                peers.map(|&other| u32::from(self.value(vote, other, active) != 0) << (other % self.sub_group)).sum()
            }
            Expr::Private(index) => own.own[of(index) as usize % PRIVATE_WORDS],
            Expr::Choose(condition, a, b) => of(if of(condition) != 0 { a } else { b }),
            Expr::Input(kind, index) => {
                let index = of(index) as usize;
                input[match kind {
                    Index::Byte => index % 256,
                    Index::SignedByte => (index + 128) % 256,
                    Index::Masked => index % INPUT_WORDS,
                    Index::Clamped => index.min(INPUT_WORDS - 1),
                    Index::Remainder => index % (input[0] as usize + 50),
                }]
            }
            Expr::Binary(op, a, b) => apply(*op, of(a), of(b)),
        }
    }
}

fn apply(op: Op, a: u32, b: u32) -> u32 {
    let positive = (b as i32).max(1);
    match op {
        Op::Add => a.wrapping_add(b),
        Op::Sub => a.wrapping_sub(b),
        Op::Mul => a.wrapping_mul(b),
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        Op::Shift => a >> (b % 32),
        Op::Divide => a / positive as u32,
        Op::Remainder => a % positive as u32,
        Op::SignedDivide => (a as i32 / positive) as u32,
        Op::WideRemainder => (u64::from(a) * 5 % (u64::from(b) + 1)) as u32,
        Op::HighProduct => ((u64::from(a) * u64::from(b)) >> 16) as u32,
        Op::RealProduct => (a & 1023) * (b & 255) / 4,
        Op::Min => a.min(b),
        Op::SignedMax => (a as i32).max(b as i32) as u32,
        Op::Less => (a < b).into(),
        Op::SignedLess => ((a as i32) < b as i32).into(),
        Op::Equal => (a == b).into(),
    }
}
