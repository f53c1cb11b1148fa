//! Lets a debugger show more of the library's classes than their data members.

use crate::ir::{Module, Node, Value};
use attrrt_abi::verbatim::Item;
use generated::Builtin;
use std::{collections::HashSet, mem::offset_of};

/// Shows the running work-item's position, to which the variable `item` points, in classes that have no data and only ask
/// the built-ins. Such a class declares static arrays of the types in the prelude's namespace `shown`, with one element
/// for each dimension.
pub fn place<'c>(module: &Module<'c>, functions: &[Value<'c>], item: Value<'c>) {
    let mut seen = HashSet::new();
    let scopes = functions.iter().filter_map(|function| function.subprogram()?.scope());
    for class in scopes.filter(|&scope| scope.is_composite() && seen.insert(scope)) {
        for member in class.members().into_iter().filter(|member| member.is_static_member()) {
            offset(member).inspect(|&offset| module.place_static_member(member, item, offset));
        }
    }
}

fn offset(member: Node) -> Option<u64> {
    let array = member.base_type().filter(|ty| ty.is_composite())?;
    let element = array.base_type().filter(|element| element.scope().is_some_and(|scope| scope.name() == "shown"))?;
    let field = match Builtin::from_name(&element.name())? {
        Builtin::GlobalId => offset_of!(Item, offset_id),
        Builtin::LocalId => offset_of!(Item, local_id),
        Builtin::GroupId => offset_of!(Item, group_id),
        _ => return None,
    };
    (field as u64 + size_of::<[u64; 3]>() as u64).checked_sub(array.size_in_bits() / 8)
}

/// Takes the template arguments off the names of subscript operators. gdb finds no such template for `print a[3]`.
pub fn name_subscripts<'c>(module: &Module<'c>, functions: &[Value<'c>]) {
    const SUBSCRIPT: &str = "operator[]";
    let described = functions.iter().filter_map(|function| function.subprogram());
    for function in described.filter(|each| each.name().strip_prefix(SUBSCRIPT).is_some_and(|rest| !rest.is_empty())) {
        module.rename_function(function, SUBSCRIPT);
    }
}
