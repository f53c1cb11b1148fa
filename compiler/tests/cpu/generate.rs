//! Makes random kernels.

use crate::syntax::*;
use fastrand::Rng;

pub fn kernel(random: &mut Rng) -> Kernel {
    let (uses_groups, axes) = (random.u8(..3) > 0, random.usize(1..=3));
    // The back end declines to vectorise a kernel whose loops only one work-item runs.
    let lonely = random.u8(..8) == 0;
    let sub_groups = uses_groups && !lonely && random.bool();
    let mut maker = Maker { random, uses_groups, sub_groups, axes, loops: Vec::new() };
    let mut body: Vec<_> = (0..VARIABLES).map(|index| Statement::Assign(index, maker.index(Scope::Item, 1))).collect();
    let together = if uses_groups && !lonely { Scope::Group } else { Scope::Item };
    let work: Vec<_> = (0..3).flat_map(|_| maker.block(together, 3)).collect();
    if lonely {
        let id = if uses_groups { Expr::LocalId(0) } else { Expr::GlobalId(0) };
        let chosen = binary(Op::Equal, id, Expr::Constant(maker.random.u32(..20)));
        let times = Expr::Input(Index::Byte, Expr::Constant(1).into());
        body.push(Statement::If(chosen, vec![Statement::Loop(Expr::Constant(0), times, work)], Vec::new()));
    } else {
        body.extend(work);
    }
    body.extend((0..VARIABLES).map(|index| Statement::Output(0, Expr::Constant(index as u32), Expr::Variable(index))));
    Kernel { body, uses_groups, axes }
}

struct Maker<'a> {
    random: &'a mut Rng,
    uses_groups: bool,
    sub_groups: bool,
    axes: usize,
    /// For each enclosing loop, who goes through it together and who shares its counter's value.
    loops: Vec<(Scope, Scope)>,
}

fn binary(op: Op, a: Expr, b: Expr) -> Expr {
    Expr::Binary(op, a.into(), b.into())
}

impl Maker<'_> {
    fn block(&mut self, together: Scope, depth: u32) -> Vec<Statement> {
        (0..self.random.usize(1..4)).map(|_| self.statement(together, depth)).collect()
    }

    /// A value that some scope agrees on, and who is still together after branching on it.
    fn control(&mut self, together: Scope) -> (Expr, Scope) {
        match self.random.u8(..4) {
            0 if self.sub_groups && together >= Scope::SubGroup => (
                binary(Op::Remainder, Expr::Ballot(self.condition(Scope::Item).into()), Expr::Constant(3)),
                Scope::SubGroup,
            ),
            0 | 1 => (self.condition(Scope::Item), Scope::Item),
            2 => (self.value(Scope::Group, 2), together),
            _ => (self.condition(Scope::Group), together),
        }
    }

    fn statement(&mut self, together: Scope, depth: u32) -> Statement {
        let variable = self.random.usize(..VARIABLES);
        let (a, b) = (self.value(Scope::Item, 2), self.value(Scope::Item, 2));
        let any_scope = if self.random.bool() { Scope::Item } else { Scope::Group };
        let place = self.index(any_scope, 1);
        match self.random.u8(..20) {
            0..4 if depth > 0 => {
                let (condition, together) = self.control(together);
                let otherwise = if self.random.bool() { self.block(together, depth - 1) } else { Vec::new() };
                Statement::If(condition, self.block(together, depth - 1), otherwise)
            }
            4..7 if depth > 0 => {
                let (times, together) = if self.random.bool() { self.control(together) } else { (a, Scope::Item) };
                let together = if self.random.u8(..4) == 0 { Scope::Item } else { together };
                self.loops.push((together, if together == Scope::Group { any_scope } else { Scope::Item }));
                let body = self.block(together, depth - 1);
                self.loops.pop();
                Statement::Loop(place, binary(Op::Add, times, Expr::Constant(2)), body)
            }
            7..10 if !self.loops.is_empty() => {
                let (condition, agreeing) = self.control(together);
                let stays_together = self.loops.last().is_some_and(|&(needed, _)| agreeing >= needed);
                let leave = if self.random.bool() { Statement::Break } else { Statement::Continue };
                let then = [Statement::Assign(variable, a)].into_iter().chain(stays_together.then_some(leave));
                Statement::If(condition, then.collect(), Vec::new())
            }
            10 => {
                let rarely = binary(Op::Equal, binary(Op::And, a, Expr::Constant(7)), Expr::Constant(5));
                Statement::If(rarely, vec![Statement::Output(1, place, b), Statement::Return], Vec::new())
            }
            11..14 if together == Scope::Group => Statement::Exchange(variable, a, place),
            12..16 if self.sub_groups && together >= Scope::SubGroup => Statement::Shuffle(variable, a, place),
            8 | 16 => Statement::SetPrivate(place, a),
            9 | 17 => Statement::Output(self.random.u32(..REGIONS), place, a),
            18 => Statement::Count(place, if self.random.bool() { a } else { Expr::Constant(3) }),
            _ => Statement::Assign(variable, binary(Op::Add, a, Expr::Variable(variable))),
        }
    }

    fn condition(&mut self, scope: Scope) -> Expr {
        match self.random.u8(..3) {
            0 => binary(Op::And, self.value(scope, 2), Expr::Constant(1)),
            _ => {
                let op = [Op::Less, Op::SignedLess, Op::Equal][self.random.usize(..3)];
                binary(op, self.index(scope, 1), self.index(Scope::Group, 1))
            }
        }
    }

    fn leaf(&mut self, scope: Scope) -> Expr {
        let (axis, counter) = (self.random.usize(..self.axes), self.random.usize(..self.loops.len().max(1)));
        match self.random.u8(..10) {
            0..3 if scope == Scope::Item => Expr::GlobalId(if self.random.bool() { 0 } else { axis }),
            3 if scope == Scope::Item && self.uses_groups => Expr::LocalId(axis),
            4 if scope == Scope::Item && self.sub_groups => Expr::Lane,
            0..6 if self.loops.get(counter).is_some_and(|&(_, shared)| shared >= scope) => Expr::Counter(counter),
            0 | 6 if self.uses_groups => Expr::GroupId(axis),
            // The input starts with small numbers that the compiler cannot know.
            1 | 7 => Expr::Input(Index::Byte, Expr::Constant(self.random.u32(..8)).into()),
            8 => Expr::Constant([u32::MAX - 20, i32::MAX as u32 - 20, 120, 250][self.random.usize(..4)]),
            _ => Expr::Constant(self.random.u32(..40)),
        }
    }

    /// A value that is likely to step evenly from one work-item to the next, at least for a while.
    fn index(&mut self, scope: Scope, depth: u32) -> Expr {
        if depth == 0 {
            return self.leaf(scope);
        }
        let (a, shared) = (self.index(scope, depth - 1), self.leaf(Scope::Group));
        match self.random.u8(..12) {
            0..3 => binary(Op::Add, a, shared),
            3 => binary(Op::Sub, shared, a),
            4 => binary(Op::Mul, a, Expr::Constant(self.random.u32(2..6))),
            5 => binary(
                [Op::Min, Op::SignedMax, Op::Divide, Op::Remainder, Op::SignedDivide][self.random.usize(..5)],
                a,
                shared,
            ),
            6 => binary(Op::And, a, Expr::Constant([63, !31, 0x70, 0x1a0, 7][self.random.usize(..5)])),
            7 => binary(Op::Shift, a, Expr::Constant(self.random.u32(1..7))),
            8 => self.value(scope, depth - 1),
            _ => a,
        }
    }

    fn value(&mut self, scope: Scope, depth: u32) -> Expr {
        use Op::*;
        match self.random.u8(..12) {
            0..3 if scope == Scope::Item && depth < 2 && !self.loops.is_empty() || depth == 0 => {
                self.variable_or_leaf(scope)
            }
            0..4 => {
                let kinds = [Index::Byte, Index::SignedByte, Index::Masked, Index::Clamped, Index::Remainder];
                Expr::Input(kinds[self.random.usize(..kinds.len())], self.index(scope, 2).into())
            }
            4 if scope == Scope::Item => {
                let scope = if self.random.bool() { scope } else { Scope::Group };
                Expr::Private(self.index(scope, 1).into())
            }
            5 => Expr::Choose(self.condition(scope).into(), self.index(scope, 1).into(), self.index(scope, 1).into()),
            6 => self.variable_or_leaf(scope),
            _ if depth == 0 => self.variable_or_leaf(scope),
            _ => {
                let ops = [
                    Add,
                    Sub,
                    Mul,
                    Or,
                    Xor,
                    Shift,
                    Divide,
                    Remainder,
                    SignedDivide,
                    WideRemainder,
                    HighProduct,
                    RealProduct,
                ];
                binary(ops[self.random.usize(..ops.len())], self.value(scope, depth - 1), self.value(scope, depth - 1))
            }
        }
    }

    fn variable_or_leaf(&mut self, scope: Scope) -> Expr {
        if scope == Scope::Item && self.random.u8(..3) > 0 {
            Expr::Variable(self.random.usize(..VARIABLES))
        } else {
            self.leaf(scope)
        }
    }
}
