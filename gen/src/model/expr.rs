//! Typed expressions: conditions over options, constraints over values, and the arguments of effects.

use crate::source::Span;

#[derive(Clone, Debug, PartialEq)]
pub enum Expr {
    Int(i128),
    Bool(bool),
    Text(String),
    List(Vec<Expr>),
    Option(usize),
    /// Whether an option of strings has one of these values.
    OneOf(usize, Vec<String>),
    Mode(usize),
    /// An argument's value, or its default.
    Arg {
        attr: usize,
        arg: usize,
    },
    /// An attribute's integer arguments, as written.
    Args(usize),
    /// Whether an attribute is among those being lowered.
    Has(usize),
    Not(Box<Expr>),
    Binary(Operator, Box<Expr>, Box<Expr>),
    Call(&'static Function, Vec<Expr>),
    Hook(usize, Vec<Expr>),
    /// What has been reported as wrong. It is in no valid model.
    Invalid,
}

impl Expr {
    /// Calls `visit` on this and everything in it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        match self {
            Expr::List(items) | Expr::Call(_, items) | Expr::Hook(_, items) => {
                items.iter().for_each(|item| item.walk(visit))
            }
            Expr::Not(inner) => inner.walk(visit),
            Expr::Binary(_, left, right) => {
                left.walk(visit);
                right.walk(visit);
            }
            _ => {}
        }
    }

    /// Whether `test` accepts this or anything in it.
    pub fn any(&self, test: impl Fn(&Expr) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |part| found |= test(part));
        found
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Or,
    And,
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    Add,
    Sub,
    Mul,
    Div,
    Rem,
}

impl Operator {
    pub const ALL: [Operator; 13] = {
        use Operator::*;
        [Or, And, Eq, Ne, Lt, Le, Gt, Ge, Add, Sub, Mul, Div, Rem]
    };

    pub fn symbol(self) -> &'static str {
        ["||", "&&", "==", "!=", "<", "<=", ">", ">=", "+", "-", "*", "/", "%"][self as usize]
    }

    pub fn is_arithmetic(self) -> bool {
        matches!(self, Operator::Add | Operator::Sub | Operator::Mul | Operator::Div | Operator::Rem)
    }

    /// The result of a comparison whose operands are in this order.
    pub fn accepts(self, order: std::cmp::Ordering) -> bool {
        match self {
            Operator::Eq => order.is_eq(),
            Operator::Ne => order.is_ne(),
            Operator::Lt => order.is_lt(),
            Operator::Le => order.is_le(),
            Operator::Gt => order.is_gt(),
            _ => order.is_ge(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Type {
    Int,
    Ints,
    Bool,
    Text,
}

impl Type {
    /// As a spec spells it.
    pub fn name(self) -> &'static str {
        match self {
            Type::Int => "int",
            Type::Ints => "ints",
            Type::Bool => "bool",
            Type::Text => "string",
        }
    }
}

/// A function of the expression language. The generated `ops` module has one of the same name.
#[derive(Debug, PartialEq)]
pub struct Function {
    pub name: &'static str,
    pub params: &'static [Type],
    pub result: Type,
}

pub const FUNCTIONS: &[Function] = &[
    Function { name: "len", params: &[Type::Ints], result: Type::Int },
    Function { name: "first", params: &[Type::Ints], result: Type::Int },
    Function { name: "last", params: &[Type::Ints], result: Type::Int },
    Function { name: "min", params: &[Type::Ints], result: Type::Int },
    Function { name: "max", params: &[Type::Ints], result: Type::Int },
    Function { name: "product", params: &[Type::Ints], result: Type::Int },
    Function { name: "reverse", params: &[Type::Ints], result: Type::Ints },
    Function { name: "pad", params: &[Type::Ints, Type::Int, Type::Int], result: Type::Ints },
    Function { name: "fits", params: &[Type::Ints, Type::Ints], result: Type::Bool },
    Function { name: "contains", params: &[Type::Ints, Type::Int], result: Type::Bool },
    Function { name: "is_power_of_two", params: &[Type::Int], result: Type::Bool },
];

/// A truth value that depends on the options alone.
#[derive(Clone, Debug)]
pub struct Condition {
    pub expr: Expr,
    pub text: String,
    pub span: Span,
}

impl Condition {
    pub fn constant(value: bool, span: Span) -> Condition {
        Condition { expr: Expr::Bool(value), text: value.to_string(), span }
    }
}
