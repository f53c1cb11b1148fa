//! Takes a kernel's arguments apart, by their debug types, into plain data and special-class objects.

use super::{
    describe::{bare, qualified_name, tag},
    special::Special,
};
use crate::{diagnostic::Diagnostic, ir::Node, source::Place};
use generated::Problem;
use std::{cell::RefCell, collections::HashMap, rc::Rc};

// From llvm-c/DebugInfo.h.
const VIRTUAL: i32 = 1 << 5;
const STATIC_MEMBER: i32 = 1 << 12;
const BIT_FIELD: i32 = 1 << 19;

/// A data member or base of a class.
#[derive(Clone, Copy)]
pub struct Member<'c> {
    pub node: Node<'c>,
    pub ty: Node<'c>,
    pub offset: u64,
    pub size: u64,
}

impl Member<'_> {
    pub fn is_base(&self) -> bool {
        self.node.tag() == tag::INHERITANCE
    }

    pub fn is_bit_field(&self) -> bool {
        self.node.flags() & BIT_FIELD != 0
    }
}

pub fn is_class(ty: Node) -> bool {
    matches!(ty.tag(), tag::CLASS | tag::STRUCTURE | tag::UNION)
}

/// A class's bases and non-static data members; none for any other type.
pub fn members(ty: Node) -> Vec<Member> {
    let nodes = if is_class(ty) { ty.members() } else { Vec::new() };
    let is_data =
        |node: &Node| matches!(node.tag(), tag::MEMBER | tag::INHERITANCE) && node.flags() & STATIC_MEMBER == 0;
    let member = |node| {
        let ty = bare(Node::base_type(node)?)?;
        let start = node.offset_in_bits();
        let bits = if node.tag() == tag::MEMBER { node.size_in_bits() } else { ty.size_in_bits() };
        Some(Member { node, ty, offset: start / 8, size: (start + bits).div_ceil(8) - start / 8 })
    };
    nodes.into_iter().filter(is_data).filter_map(member).collect()
}

/// Whether a type is a class with no data.
pub fn is_empty(ty: Node) -> bool {
    is_class(ty) && members(ty).iter().all(|member| member.is_base() && is_empty(member.ty))
}

/// A run of an argument's bytes, or an object in it.
#[derive(Clone)]
pub struct Part<'c> {
    pub offset: u64,
    pub size: u64,
    pub what: What<'c>,
}

#[derive(Clone)]
pub enum What<'c> {
    Data,
    /// A member that is a parameter of its own.
    Own {
        is_pointer: bool,
    },
    /// A special-class object, and the parts of each of its host values.
    Object(Rc<Special<'c>>, Vec<Vec<Part<'c>>>),
}

/// What a file says about the types that are not just bytes.
pub struct Layouts<'c> {
    specials: HashMap<Node<'c>, Rc<Special<'c>>>,
    /// The members that are parameters of their own, by name.
    own: Vec<(String, Place)>,
    plain: RefCell<HashMap<Node<'c>, bool>>,
}

impl<'c> Layouts<'c> {
    pub fn new(specials: HashMap<Node<'c>, Rc<Special<'c>>>, own: Vec<(String, Place)>) -> Self {
        Self { specials, own, plain: RefCell::default() }
    }

    /// The parts of an object of this type, by rising offset. Neighbouring data is one part.
    pub fn parts(&self, ty: Node<'c>, offset: u64, size: u64) -> Result<Vec<Part<'c>>, Box<Diagnostic>> {
        let mut parts = Vec::new();
        self.add_parts(ty, offset, size, &mut parts)?;
        parts.sort_by_key(|part| part.offset);
        parts.dedup_by(|next, run| {
            let merges = matches!((&run.what, &next.what), (What::Data, What::Data));
            if merges {
                run.size = run.size.max(next.offset + next.size - run.offset);
            }
            merges
        });
        Ok(parts)
    }

    fn add_parts(
        &self,
        ty: Node<'c>,
        offset: u64,
        size: u64,
        parts: &mut Vec<Part<'c>>,
    ) -> Result<(), Box<Diagnostic>> {
        if self.is_plain(ty) {
            parts.push(Part { offset, size, what: What::Data });
            return Ok(());
        }
        if let Some(special) = self.specials.get(&ty) {
            let values = special.values.iter().map(|value| self.parts(value.ty, 0, value.size));
            parts.push(Part { offset, size, what: What::Object(special.clone(), values.collect::<Result<_, _>>()?) });
            return Ok(());
        }
        if let Some((element, stride)) = element(ty) {
            return (0..size / stride)
                .try_for_each(|index| self.add_parts(element, offset + index * stride, stride, parts));
        }
        for member in members(ty) {
            let (offset, size) = (offset + member.offset, member.size);
            self.check(ty, &member)?;
            if self.is_own(&member) && self.is_plain(member.ty) {
                parts.push(Part { offset, size, what: What::Own { is_pointer: member.ty.tag() == tag::POINTER } });
            } else if !(self.is_plain(member.ty) && is_empty(member.ty)) {
                self.add_parts(member.ty, offset, size, parts)?;
            }
        }
        Ok(())
    }

    fn check(&self, class: Node<'c>, member: &Member<'c>) -> Result<(), Box<Diagnostic>> {
        let (name, owner) = (member.node.name(), qualified_name(class));
        let message = if is_reference(member.ty) && class.name().is_empty() {
            format!("a kernel cannot capture '{name}' by reference")
        } else if is_reference(member.ty) {
            format!("a kernel's argument cannot hold a reference, as '{owner}::{name}' is")
        } else if class.tag() == tag::UNION && !self.is_plain(member.ty) {
            format!("a kernel cannot initialise '{name}', since it is in a union")
        } else if member.is_base() && member.node.flags() & VIRTUAL != 0 {
            format!("a kernel cannot take '{owner}' apart, since it has a virtual base")
        } else {
            return Ok(());
        };
        let place = member.node.place().or(class.place()).map(Place::from);
        Err(Box::new(Diagnostic::new(Problem::KernelArgument, place, message)))
    }

    fn is_own(&self, member: &Member) -> bool {
        self.own.iter().any(|(name, place)| {
            *name == member.node.name()
                && member
                    .node
                    .place()
                    .is_some_and(|at| place.file.ends_with(at.file.trim_start_matches("./")) && at.line == place.line)
        })
    }

    /// Whether a type can be passed as one run of bytes.
    fn is_plain(&self, ty: Node<'c>) -> bool {
        if let Some(&known) = self.plain.borrow().get(&ty) {
            return known;
        }
        let plain = !is_reference(ty)
            && !self.specials.contains_key(&ty)
            && element(ty).is_none_or(|(element, _)| self.is_plain(element))
            && members(ty).iter().all(|member| !self.is_own(member) && self.is_plain(member.ty));
        self.plain.borrow_mut().insert(ty, plain);
        plain
    }
}

fn is_reference(ty: Node) -> bool {
    matches!(ty.tag(), tag::REFERENCE | tag::RVALUE_REFERENCE)
}

/// The element type of an array of any rank, and its size.
fn element(ty: Node) -> Option<(Node, u64)> {
    let element = bare((ty.tag() == tag::ARRAY).then(|| ty.base_type())??)?;
    Some((element, (element.size_in_bits() / 8).max(1)))
}

/// The offsets of up to `limit` pointers in an object, leaving out those in unions.
pub fn pointers(ty: Node, offset: u64, limit: usize, found: &mut Vec<u64>) {
    match (ty.tag(), element(ty)) {
        _ if found.len() >= limit => {}
        (tag::POINTER, _) => found.push(offset),
        (tag::UNION, _) => {}
        (_, Some((element, stride))) => {
            let count = (ty.size_in_bits() / 8 / stride).min(limit as u64);
            (0..count).for_each(|index| pointers(element, offset + index * stride, limit, found));
        }
        _ => members(ty).iter().for_each(|member| pointers(member.ty, offset + member.offset, limit, found)),
    }
}
