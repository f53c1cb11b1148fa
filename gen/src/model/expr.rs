//! Typed expressions: conditions over options, constraints over values, and the arguments of effects.

use crate::source::Span;

/// A float or a version is a text here, which only the functions that compare them read as more.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Expr {
    Int(i128),
    Bool(bool),
    Text(String),
    /// A list of the type [`Type::Ints`] or [`Type::Texts`].
    List(Type, Vec<Expr>),
    Option(usize),
    /// Whether an option of strings has one of these values.
    OneOf(usize, Vec<String>),
    Mode(usize),
    /// Something about the entity, or about its sibling.
    Read(Side, Fact),
    /// The variable of a `for`, by how many others are around that one.
    Variable(usize),
    Each(Box<Each>),
    Not(Box<Expr>),
    Binary(Operator, Box<Expr>, Box<Expr>),
    Call(&'static Function, Vec<Expr>),
    Hook(usize, Vec<Expr>),
    /// What has been reported as wrong; it is in no valid model. In a review, a value about which nothing is known.
    Invalid,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Side {
    Own,
    Sibling,
}

/// What an expression can read of an entity. The numbers are an attribute and one of its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fact {
    /// An argument's value, or its default.
    Arg(usize, usize),
    /// Whether an argument was written.
    Present(usize, usize),
    /// Whether no value of an argument is still to come.
    Known(usize, usize),
    /// The integers among an attribute's positional arguments, as written.
    Args(usize),
    /// Whether the entity has an attribute.
    Has(usize),
    /// The name of the entity's subject.
    Subject,
}

impl Fact {
    /// The attribute whose arguments it reads.
    pub fn owner(self) -> Option<usize> {
        match self {
            Fact::Arg(attr, _) | Fact::Present(attr, _) | Fact::Known(attr, _) | Fact::Args(attr) => Some(attr),
            Fact::Has(_) | Fact::Subject => None,
        }
    }
}

/// `body for variable in list if filter`
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Each {
    pub gives: Gives,
    /// The type of the list that it goes through: [`Type::Ints`] or [`Type::Texts`].
    pub over: Type,
    pub list: Expr,
    pub filter: Expr,
    pub body: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Gives {
    All,
    Any,
    /// A list of this type.
    List(Type),
}

impl Expr {
    pub fn binary(operator: Operator, left: Expr, right: Expr) -> Expr {
        Expr::Binary(operator, left.into(), right.into())
    }

    pub fn negated(self) -> Expr {
        Expr::Not(self.into())
    }

    /// A call of the function that the generated code knows as `op`.
    pub fn call(op: &str, args: Vec<Expr>) -> Expr {
        Expr::Call(FUNCTIONS.iter().find(|function| function.op == op).expect("the function exists"), args)
    }

    /// Calls `visit` on this and everything in it.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Expr)) {
        visit(self);
        match self {
            Expr::List(_, items) | Expr::Call(_, items) | Expr::Hook(_, items) => {
                items.iter().for_each(|item| item.walk(visit))
            }
            Expr::Each(each) => [&each.list, &each.filter, &each.body].into_iter().for_each(|part| part.walk(visit)),
            Expr::Not(inner) => inner.walk(visit),
            Expr::Binary(_, left, right) => {
                left.walk(visit);
                right.walk(visit);
            }
            _ => {}
        }
    }

    /// The same expression, with `change` applied to each of its direct parts.
    pub fn map(&self, mut change: impl FnMut(&Expr) -> Expr) -> Expr {
        match self {
            Expr::List(ty, items) => Expr::List(*ty, items.iter().map(change).collect()),
            Expr::Call(function, items) => Expr::Call(function, items.iter().map(change).collect()),
            Expr::Hook(hook, items) => Expr::Hook(*hook, items.iter().map(change).collect()),
            Expr::Each(each) => {
                let [list, filter, body] = [&each.list, &each.filter, &each.body].map(change);
                Expr::Each(Each { list, filter, body, ..**each }.into())
            }
            Expr::Not(inner) => change(inner).negated(),
            Expr::Binary(operator, left, right) => Expr::binary(*operator, change(left), change(right)),
            _ => self.clone(),
        }
    }

    /// Whether `test` accepts this or anything in it.
    pub fn any(&self, test: impl Fn(&Expr) -> bool) -> bool {
        let mut found = false;
        self.walk(&mut |part| found |= test(part));
        found
    }

    /// What it reads of entities, each once.
    pub fn facts(&self) -> Vec<(Side, Fact)> {
        let mut facts = Vec::new();
        self.walk(&mut |part| match *part {
            Expr::Read(side, fact) if !facts.contains(&(side, fact)) => facts.push((side, fact)),
            _ => {}
        });
        facts
    }

    pub fn reads_subject(&self) -> bool {
        self.any(|part| matches!(part, Expr::Read(_, Fact::Subject)))
    }

    pub fn is_valid(&self) -> bool {
        !self.any(|part| *part == Expr::Invalid)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Type {
    Int,
    Ints,
    Bool,
    Text,
    Texts,
    Float,
    Floats,
    Version,
    Versions,
}

impl Type {
    /// Those that a parameter of an effect or a hook may have.
    pub const OF_PARAMS: [Type; 6] = [Type::Int, Type::Ints, Type::Bool, Type::Text, Type::Texts, Type::Float];
    const LISTS: [(Type, Type); 4] = [
        (Type::Int, Type::Ints),
        (Type::Text, Type::Texts),
        (Type::Float, Type::Floats),
        (Type::Version, Type::Versions),
    ];

    /// As a spec spells it.
    pub fn name(self) -> &'static str {
        ["int", "ints", "bool", "string", "strings", "float", "floats", "version", "versions"][self as usize]
    }

    pub fn list(self) -> Option<Type> {
        Type::LISTS.iter().find(|pair| pair.0 == self).map(|pair| pair.1)
    }

    pub fn element(self) -> Option<Type> {
        Type::LISTS.iter().find(|pair| pair.1 == self).map(|pair| pair.0)
    }

    /// The type as which generated code holds it.
    pub fn held_as(self) -> Type {
        match self {
            Type::Float | Type::Version => Type::Text,
            Type::Floats | Type::Versions => Type::Texts,
            other => other,
        }
    }
}

/// A function of the expression language.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Function {
    /// Its name in a spec, which functions with other parameters may share. Empty if an operator stands for it.
    pub name: &'static str,
    /// Its name in the generated `ops` module.
    pub op: &'static str,
    pub params: &'static [Type],
    pub result: Type,
}

pub const FUNCTIONS: &[Function] = {
    use Type::{Bool, Int, Ints, Text, Texts};
    const fn function(name: &'static str, op: &'static str, params: &'static [Type], result: Type) -> Function {
        Function { name, op, params, result }
    }
    &[
        function("len", "len", &[Ints], Int),
        function("len", "count", &[Texts], Int),
        function("len", "length", &[Text], Int),
        function("first", "first", &[Ints], Int),
        function("first", "first_text", &[Texts], Text),
        function("last", "last", &[Ints], Int),
        function("last", "last_text", &[Texts], Text),
        function("min", "min", &[Ints], Int),
        function("max", "max", &[Ints], Int),
        function("sum", "sum", &[Ints], Int),
        function("product", "product", &[Ints], Int),
        function("reverse", "reverse", &[Ints], Ints),
        function("pad", "pad", &[Ints, Int, Int], Ints),
        function("fits", "fits", &[Ints, Ints], Bool),
        function("contains", "contains", &[Ints, Int], Bool),
        function("contains", "contains_text", &[Texts, Text], Bool),
        function("contains", "contains_part", &[Text, Text], Bool),
        function("is_power_of_two", "is_power_of_two", &[Int], Bool),
        function("is_distinct", "is_distinct", &[Ints], Bool),
        function("is_distinct", "is_distinct_text", &[Texts], Bool),
        function("starts_with", "starts_with", &[Text, Text], Bool),
        function("ends_with", "ends_with", &[Text, Text], Bool),
        function("split", "split", &[Text, Text], Texts),
        function("join", "join", &[Texts, Text], Text),
        function("string", "digits", &[Int], Text),
        function("", "at", &[Ints, Int], Int),
        function("", "text_at", &[Texts, Int], Text),
        function("", "concat", &[Text, Text], Text),
        function("", "compare_floats", &[Text, Text], Int),
        function("", "compare_versions", &[Text, Text], Int),
    ]
};

/// What is called like a function, but takes a name or a `for`.
pub const FORMS: [&str; 5] = ["has", "known", "on", "all", "any"];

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
