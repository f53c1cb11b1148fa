//! A small language of kernels that are free of races and undefined behaviour. Values are `uint32_t`.

pub const VARIABLES: usize = 5;
pub const PRIVATE_WORDS: usize = 12;
pub const INPUT_WORDS: usize = 1024;
pub const COUNTERS: usize = 4;

/// Each work-item owns this many words in each of the output's regions, which differ in how they lay them out.
pub const OUTPUT_WORDS: u32 = 6;
pub const REGIONS: u32 = 4;

/// The largest set of work-items in which a value is the same, or that reach a statement together.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Scope {
    Item,
    SubGroup,
    Group,
}

#[derive(Clone, Debug)]
pub enum Expr {
    Constant(u32),
    Variable(usize),
    /// The counter of the loop at this depth.
    Counter(usize),
    GlobalId(usize),
    LocalId(usize),
    GroupId(usize),
    Lane,
    Ballot(Box<Expr>),
    Input(Index, Box<Expr>),
    Private(Box<Expr>),
    Binary(Op, Box<Expr>, Box<Expr>),
    Choose(Box<Expr>, Box<Expr>, Box<Expr>),
}

/// How a value becomes an index of the input.
#[derive(Clone, Copy, Debug)]
pub enum Index {
    Byte,
    SignedByte,
    Masked,
    Clamped,
    Remainder,
}

#[derive(Clone, Copy, Debug)]
pub enum Op {
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    Shift,
    Divide,
    Remainder,
    SignedDivide,
    WideRemainder,
    HighProduct,
    RealProduct,
    Min,
    SignedMax,
    Less,
    SignedLess,
    Equal,
}

#[derive(Clone, Debug)]
pub enum Statement {
    Assign(usize, Expr),
    SetPrivate(Expr, Expr),
    /// Writes one of the work-item's own words in a region.
    Output(u32, Expr, Expr),
    Count(Expr, Expr),
    If(Expr, Vec<Statement>, Vec<Statement>),
    /// Counts from a start, up to a number of times that is reduced to below 4.
    Loop(Expr, Expr, Vec<Statement>),
    Break,
    Continue,
    Return,
    /// Publishes a value in local memory, and reads another work-item's into a variable.
    Exchange(usize, Expr, Expr),
    /// The same within the sub-group, giving 0 for a lane that is not there.
    Shuffle(usize, Expr, Expr),
}

#[derive(Clone, Debug)]
pub struct Kernel {
    pub body: Vec<Statement>,
    pub uses_groups: bool,
    pub axes: usize,
}
