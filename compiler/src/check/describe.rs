//! Names and places of things in the IR, as a user would write them.

use crate::{
    ir::{Node, SourcePlace, Value},
    source::Place,
};

/// The DWARF tags that we tell apart.
pub mod tag {
    pub const ARRAY: u16 = 0x01;
    pub const CLASS: u16 = 0x02;
    pub const ENUMERATION: u16 = 0x04;
    pub const LEXICAL_BLOCK: u16 = 0x0b;
    pub const MEMBER: u16 = 0x0d;
    pub const POINTER: u16 = 0x0f;
    pub const REFERENCE: u16 = 0x10;
    pub const STRUCTURE: u16 = 0x13;
    pub const TYPEDEF: u16 = 0x16;
    pub const UNION: u16 = 0x17;
    pub const INHERITANCE: u16 = 0x1c;
    pub const BASE: u16 = 0x24;
    pub const CONST: u16 = 0x26;
    pub const SUBPROGRAM: u16 = 0x2e;
    pub const VOLATILE: u16 = 0x35;
    pub const RESTRICT: u16 = 0x37;
    pub const NAMESPACE: u16 = 0x39;
    pub const UNSPECIFIED: u16 = 0x3b;
    pub const RVALUE_REFERENCE: u16 = 0x42;
    pub const ATOMIC: u16 = 0x47;
    pub const TEMPLATE_ALIAS: u16 = 0x4309;
}

impl From<SourcePlace> for Place {
    fn from(place: SourcePlace) -> Self {
        Self { file: place.file.into(), line: place.line, column: place.column }
    }
}

pub fn place_of(value: Value) -> Option<Place> {
    value.place().map(Place::from)
}

/// A type without its typedefs and qualifiers; `None` for `void`.
pub fn bare(mut ty: Node) -> Option<Node> {
    while is_wrapper(ty) {
        ty = ty.base_type()?;
    }
    Some(ty)
}

fn is_wrapper(ty: Node) -> bool {
    matches!(ty.tag(), tag::TYPEDEF | tag::TEMPLATE_ALIAS | tag::CONST | tag::VOLATILE | tag::RESTRICT | tag::ATOMIC)
}

/// Whether a type is `const`, or an array of such.
pub fn is_const(ty: Node) -> bool {
    ty.tag() == tag::CONST || (is_wrapper(ty) || ty.tag() == tag::ARRAY) && ty.base_type().is_some_and(is_const)
}

/// What each parameter of a function points to, `this` included.
pub fn pointees(function: Value) -> Vec<Node> {
    let signature = function.subprogram().map(Node::signature).unwrap_or_default();
    signature.into_iter().skip(1).filter_map(|param| bare(bare(param?)?.base_type()?)).collect()
}

/// The name of a class or function, with those of the classes and namespaces around it.
pub fn qualified_name(node: Node) -> String {
    let is_named_scope =
        |scope: &Node| matches!(scope.tag(), tag::NAMESPACE | tag::CLASS | tag::STRUCTURE | tag::UNION);
    let path = std::iter::successors(Some(node), |node| node.scope().filter(is_named_scope));
    let mut names: Vec<String> = path.map(Node::name).filter(|name| !name.is_empty()).collect();
    names.reverse();
    names.join("::")
}

/// A function's name in quotes, or "a lambda".
pub fn function_name(function: Value) -> String {
    // A thunk is described without a name.
    match function.subprogram().filter(|described| !described.name().is_empty()) {
        Some(described)
            if is_call_operator(function) && described.scope().is_some_and(|class| class.name().is_empty()) =>
        {
            "a lambda".to_owned()
        }
        Some(described) => format!("'{}'", qualified_name(described)),
        None => format!("'{}'", demangle(&function.name())),
    }
}

pub fn is_call_operator(function: Value) -> bool {
    function.subprogram().is_some_and(|described| described.name().starts_with("operator()"))
}

/// The `T` in the name of something called `name<T>`.
pub fn template_argument(node: Node) -> String {
    let name = node.name();
    name.split_once('<').and_then(|(_, rest)| rest.strip_suffix('>')).unwrap_or(&name).trim_end().to_owned()
}

pub fn demangle(symbol: &str) -> String {
    let demangled = cpp_demangle::Symbol::new(symbol).ok().filter(|_| symbol.starts_with("_Z"));
    demangled.and_then(|symbol| symbol.demangle().ok()).unwrap_or_else(|| symbol.to_owned())
}
