//! Gives objects tags in place of their pointers to tables, and answers from the tag what else code reads in a table.

use super::failure::{KNOWN_OBJECT, fail};
use crate::{
    backend::Targets,
    check::{Graph, describe::place_of, virtuals::TYPE_TESTS},
    ir::{Builder, IntPredicate, Module, Node, Opcode, Value},
};
use std::collections::HashSet;

/// The size of a table's entry.
const ENTRY: i64 = 8;

/// The bits of a tag that are fixed, and their values. Being odd, a tag is no table's address. It does look like an
/// address in global memory, which every device stores and loads unchanged.
const FIXED_BITS: u64 = 0xffff_f000_0000_0001;
const FIXED_VALUE: u64 = 0x0000_3000_0000_0001;

/// A place in a table that objects point to. A class has one for each base that needs a pointer of its own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Point<'c> {
    pub table: Value<'c>,
    offset: i64,
    pub address: Value<'c>,
}

impl<'c> Point<'c> {
    fn at(module: &Module<'c>, address: Value<'c>) -> Option<Self> {
        let table = address.is(Opcode::LLVMGetElementPtr).then(|| address.operand(0)).filter(|&each| is_table(each))?;
        Some(Self { table, offset: module.offset_terms(address).0, address })
    }

    /// The entry that lies a number of places after the point, or before it.
    pub fn entry(&self, index: i64) -> Option<Value<'c>> {
        entries(self.table).get(usize::try_from(self.offset / ENTRY + index).ok()?).copied()
    }

    /// Whether an object that points here is of a class, or of one that is derived from it.
    pub fn is_for(&self, class: Node<'c>) -> bool {
        self.table.attachments("type").into_iter().any(|pair| match pair.operands()[..] {
            [Some(offset), Some(other)] => other == class && offset.as_unsigned() == Some(self.offset as u64),
            _ => false,
        })
    }

    /// Without virtual bases, only the offset to the whole object and its type come before a point.
    pub fn has_virtual_bases(&self) -> bool {
        self.address.operands().last().and_then(|index| index.as_signed()) != Some(2)
    }

    /// A class with virtual bases and no virtual function keeps its table, from which the host can read too.
    fn gets_tag(&self) -> bool {
        self.table.is_declaration() || entries(self.table).iter().any(|entry| entry.is_function() || entry.is_alias())
    }
}

/// Whether a value is the table of a class, or that of a base while it is being constructed.
fn is_table(value: Value) -> bool {
    value.is_variable() && ["_ZTV", "_ZTC"].iter().any(|prefix| value.name().starts_with(prefix))
}

fn entries(table: Value) -> Vec<Value> {
    table.initializer().into_iter().flat_map(Value::elements).flat_map(Value::elements).collect()
}

/// The points that some functions use, also by way of constants, each with an instruction that does.
pub fn points_in<'c>(
    module: &Module<'c>,
    functions: &[Value<'c>],
    graph: &Graph<'c, '_>,
) -> Vec<(Value<'c>, Point<'c>)> {
    let (mut found, mut seen) = (Vec::new(), HashSet::new());
    for &function in functions {
        for &user in &graph.body(function).instructions {
            let mut pending = user.operands();
            while let Some(value) = pending.pop() {
                if !value.is_constant() || value.is_function() || value.is_label_address() {
                    continue;
                }
                // The information about a type is an object too, but of the C++ library's own classes.
                let is_opaque = value.is_variable() && (is_table(value) || value.name().starts_with("_ZTI"));
                match Point::at(module, value) {
                    Some(point) => found.push((user, point)),
                    None if is_opaque || !seen.insert(value) => {}
                    None => pending.extend(value.operands()),
                }
            }
        }
    }
    found
}

/// The tags of one text of a file.
pub struct Tags {
    /// Tells the text's internal classes from others of the same name.
    salt: String,
}

impl Tags {
    pub fn new(file_tag: &str, targets: Targets) -> Self {
        Self { salt: format!("{file_tag} {}", targets.describe()) }
    }

    pub fn of(&self, point: &Point) -> u64 {
        let salt = if point.table.is_internal() { &self.salt } else { "" };
        let digest = xxhash_rust::xxh3::xxh3_64(format!("{} {} {salt}", point.table.name(), point.offset).as_bytes());
        digest & !FIXED_BITS | FIXED_VALUE
    }

    /// Has all that `roots` reach store tags in objects.
    pub fn apply<'c>(&self, module: &Module<'c>, roots: &[Value<'c>], graph: &Graph<'c, '_>) {
        remove_type_tests(module).into_iter().for_each(|function| graph.forget(function));
        let reached = graph.reach(roots).functions;
        let mut uses = points_in(module, &reached, graph);
        uses.retain(|(_, point)| point.gets_tag());
        if uses.is_empty() {
            return;
        }
        let mut seen = HashSet::new();
        let points: Vec<Point> = uses.iter().map(|each| each.1).filter(|point| seen.insert(point.address)).collect();
        for &function in &reached {
            for &load in &graph.body(function).instructions {
                table_read(module, load).into_iter().for_each(|index| self.answer(module, load, index, &points));
            }
        }
        for (comparison, point) in uses.into_iter().filter(|each| each.0.is(Opcode::LLVMICmp)) {
            require_tag(module, comparison, comparison.operand(usize::from(comparison.operand(0) == point.address)));
        }
        for point in points {
            let tag = module.int(64).int(self.of(&point));
            point.address.replace_uses_with(Builder::at_end(roots[0].entry_block()).cast(
                Opcode::LLVMIntToPtr,
                tag,
                module.pointer(),
            ));
        }
        reached.into_iter().for_each(|function| graph.forget(function));
    }

    /// Has a load from a table give the entry `index` of the point whose tag it finds. With an address it loads as
    /// before.
    fn answer<'c>(&self, module: &Module<'c>, load: Value<'c>, index: i64, points: &[Point<'c>]) {
        let (rest, pointer) = (load.block(), load.operand(0).operand(0));
        let at = Builder::at_end(rest.split_before(load));
        at.locate_like(load);
        let (result, tag) =
            (Builder::at_start(load).phi(load.ty()), at.cast(Opcode::LLVMPtrToInt, pointer, module.int(64)));
        for point in points {
            let is_fitting = |entry: &Value| !entry.is_function() && (load.ty().is_pointer() || !entry.is_global());
            let Some(entry) = point.entry(index).filter(is_fitting) else { continue };
            let entry = if load.ty().is_pointer() { entry } else { at.cast(Opcode::LLVMPtrToInt, entry, load.ty()) };
            let next = rest.function().append_block("next");
            result.add_incoming(entry, at.block());
            at.branch(at.icmp(IntPredicate::LLVMIntEQ, tag, tag.ty().int(self.of(point))), rest, next);
            at.move_to_end(next);
        }
        let [unknown, real] = ["unknown", "real"].map(|name| rest.function().append_block(name));
        at.branch(is_tag(&at, tag), unknown, real);
        at.move_to_end(unknown);
        fail(module, &at, place_of(load).as_ref(), KNOWN_OBJECT);
        at.unreachable();
        at.move_to_end(real);
        result.add_incoming(at.copy(load), real);
        at.jump(rest);
        load.replace_with(result);
    }
}

/// Whether a value is a tag, as an integer or a pointer.
pub fn is_constant_tag(value: Value) -> bool {
    let number = if value.is(Opcode::LLVMIntToPtr) { value.operand(0) } else { value };
    number.as_unsigned().is_some_and(|bits| bits & FIXED_BITS == FIXED_VALUE)
}

fn is_tag<'c>(at: &Builder<'c>, bits: Value<'c>) -> Value<'c> {
    at.icmp(IntPredicate::LLVMIntEQ, at.and(bits, bits.ty().int(FIXED_BITS)), bits.ty().int(FIXED_VALUE))
}

/// Fails the launch before a comparison of classes if the host made the object, since the answer would always be no.
fn require_tag<'c>(module: &Module<'c>, comparison: Value<'c>, pointer: Value<'c>) {
    let rest = comparison.block();
    let (at, unknown) = (Builder::at_end(rest.split_before(comparison)), rest.function().append_block("unknown"));
    at.locate_like(comparison);
    at.branch(is_tag(&at, at.cast(Opcode::LLVMPtrToInt, pointer, module.int(64))), rest, unknown);
    at.move_to_end(unknown);
    fail(module, &at, place_of(comparison).as_ref(), KNOWN_OBJECT);
    at.unreachable();
}

/// The entry that an instruction may load from before a point: an offset to a base or to the whole object, or the type.
/// Such a load has no alias information. One of the program's own that looks the same finds no tag, and is unharmed.
fn table_read<'c>(module: &Module<'c>, load: Value<'c>) -> Option<i64> {
    let address =
        load.is(Opcode::LLVMLoad).then(|| load.operand(0)).filter(|each| each.is(Opcode::LLVMGetElementPtr))?;
    let is_entry = load.ty().is_pointer() || load.ty().int_bits() == Some(64);
    let (offset, terms) = module.offset_terms(address);
    let is_read = is_entry && load.metadata("tbaa").is_none() && address.operand(0).is(Opcode::LLVMLoad);
    (is_read && terms.is_empty() && offset < 0 && offset % ENTRY == 0).then_some(offset / ENTRY)
}

/// Removes the marks of virtual calls. Returns the functions that had one.
pub fn remove_type_tests<'c>(module: &Module<'c>) -> Vec<Value<'c>> {
    let remove = |test: Value<'c>| {
        let function = test.block().function();
        test.users().into_iter().filter(|user| user.is_call()).for_each(Value::erase);
        test.replace_with(module.int(1).ones());
        function
    };
    TYPE_TESTS.iter().filter_map(|name| module.function(name)).flat_map(Value::calls).map(remove).collect()
}
