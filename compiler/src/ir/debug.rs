//! Changes to a module's debug information as a whole.

use super::{Context, Module, Node, Value};
use llvm_sys::{core::*, debuginfo::*};
use std::collections::HashSet;

/// The position of a compile unit's list of variables among its operands, from llvm/IR/DebugInfoMetadata.h.
const UNIT_VARIABLES: usize = 6;

/// The same of a function's name, and of its declaration in a class.
const NAME: usize = 2;
const DECLARATION: usize = 6;

/// The same of what a type was declared in.
const SCOPE: usize = 1;

const UNITS: &str = "llvm.dbg.cu";

/// For each compile unit, the names of gcov's two files.
const GCOV_FILES: &str = "llvm.gcov";

const DW_OP_DEREF: u64 = 0x06;
const DW_OP_PLUS_UCONST: u64 = 0x23;

impl<'c> Module<'c> {
    /// Stops describing the variables that are no longer in the module. A debugger would take each for one that was
    /// optimised out, and not look for another object's.
    pub fn forget_dropped_variables(&self) {
        let present: Vec<Node> = self.variables().into_iter().filter_map(Value::variable_description).collect();
        // A constant is described by its value, which is the expression.
        let is_constant = |each: &Node| {
            let expression = unsafe { LLVMDIGlobalVariableExpressionGetExpression(each.raw()) };
            expression != self.expression(&[])
        };
        for unit in self.notes(UNITS) {
            let mut variables = unit.list(UNIT_VARIABLES);
            variables.retain(|each| present.contains(each) || is_constant(each));
            unit.set_operand(UNIT_VARIABLES, self.node(&variables));
        }
    }

    /// Moves each class that is local to a function of another module, such as a kernel's closure type, out to the
    /// compile unit. gdb skips the members of a class within a function that has no code.
    pub fn lift_local_classes(&self) {
        use LLVMMetadataKind::*;
        let Some(&unit) = self.notes(UNITS).first() else { return };
        let kind = |node: &Node| unsafe { LLVMGetMetadataKind(node.raw()) };
        let is_block =
            |node: &Node| matches!(kind(node), LLVMDILexicalBlockMetadataKind | LLVMDILexicalBlockFileMetadataKind);
        let present: HashSet<Node> = self.functions().into_iter().filter_map(Value::subprogram).collect();
        let (mut seen, mut left) = (present.clone(), Vec::from_iter(present.iter().copied()));
        let mut classes = Vec::new();
        while let Some(node) = left.pop() {
            classes.extend(node.is_composite().then_some(node));
            left.extend(node.operands().into_iter().flatten().filter(|&operand| seen.insert(operand)));
        }
        for class in classes {
            let owner = std::iter::successors(class.scope(), |scope| scope.scope()).find(|scope| !is_block(scope));
            if owner.is_some_and(|it| matches!(kind(&it), LLVMDISubprogramMetadataKind) && !present.contains(&it)) {
                class.set_operand(SCOPE, unit);
            }
        }
    }

    fn expression(&self, operations: &[u64]) -> llvm_sys::prelude::LLVMMetadataRef {
        unsafe {
            let debug = LLVMCreateDIBuilder(self.raw());
            let expression = LLVMDIBuilderCreateExpression(debug, operations.as_ptr().cast_mut(), operations.len());
            LLVMDisposeDIBuilder(debug);
            expression
        }
    }

    /// Tells a debugger that a class's static member lies `offset` bytes after where the variable `pointer` points.
    pub fn place_static_member(&self, member: Node<'c>, pointer: Value<'c>, offset: u64) {
        let (Some(&unit), Some(ty)) = (self.notes(UNITS).first(), member.base_type()) else { return };
        let (name, place) = (member.name(), self.expression(&[DW_OP_DEREF, DW_OP_PLUS_UCONST, offset]));
        let described = unsafe {
            let debug = LLVMCreateDIBuilder(self.raw());
            let described = LLVMDIBuilderCreateGlobalVariableExpression(
                debug,
                unit.raw(),
                name.as_ptr().cast(),
                name.len(),
                std::ptr::null(),
                0,
                LLVMDIScopeGetFile(member.raw()),
                LLVMDITypeGetLine(member.raw()),
                ty.raw(),
                0,
                place,
                member.raw(),
                0,
            );
            LLVMDisposeDIBuilder(debug);
            LLVMGlobalAddDebugInfo(pointer.0, described);
            Node::wrap(self.context(), described)
        };
        unit.set_operand(UNIT_VARIABLES, self.node(&[unit.list(UNIT_VARIABLES), vec![described]].concat()));
    }

    /// Changes the name in a function's description.
    pub fn rename_function(&self, described: Node<'c>, name: &str) {
        let declaration = described.operands().get(DECLARATION).copied().flatten();
        declaration.into_iter().chain([described]).for_each(|each| each.set_operand(NAME, self.text_node(name)));
    }

    /// Has gcov's files for the first compile unit named `base.gcno` and `base.gcda`.
    pub fn name_gcov_files(&self, base: &str) {
        let Some(&unit) = self.notes(UNITS).first() else { return };
        let [notes, data] = ["gcno", "gcda"].map(|extension| self.text_node(&format!("{base}.{extension}")));
        match self.notes(GCOV_FILES).first() {
            Some(files) => [notes, data, unit].into_iter().enumerate().for_each(|(at, it)| files.set_operand(at, it)),
            None => self.add_note(GCOV_FILES, self.node(&[notes, data, unit])),
        }
    }

    /// The module with all its code in the first compile unit. The C API cannot remove a unit, so this edits the text.
    pub fn into_one_unit(self, context: &'c Context) -> Result<Self, String> {
        let units = self.notes(UNITS);
        if units.len() < 2 {
            return Ok(self);
        }
        let variables: Vec<Node> = units.iter().flat_map(|unit| unit.list(UNIT_VARIABLES)).collect();
        units[0].set_operand(UNIT_VARIABLES, self.node(&variables));
        let text = self.text();
        let members = |line: &str, name: &str| -> Option<Vec<String>> {
            let list = line.strip_prefix('!')?.strip_prefix(name)?.strip_prefix(" = !{")?.strip_suffix('}')?;
            Some(list.split(", ").map(str::to_owned).collect())
        };
        let units = text.lines().find_map(|line| members(line, UNITS)).unwrap_or_default();
        let Some((first, others)) = units.split_first() else { return Ok(self) };
        let edit = |line: &str| {
            if let Some((name, list)) = [UNITS, GCOV_FILES].iter().find_map(|name| Some((name, members(line, name)?))) {
                return format!("!{name} = !{{{}}}\n", list[0]);
            }
            let mut line = format!("{line}\n");
            if line.starts_with('!') {
                for (other, field, end) in others.iter().flat_map(|other| {
                    [("unit", ','), ("unit", ')'), ("scope", ','), ("scope", ')')]
                        .map(|(field, end)| (other, field, end))
                }) {
                    line = line.replace(&format!("{field}: {other}{end}"), &format!("{field}: {first}{end}"));
                }
            }
            line
        };
        Self::parse(context, text.lines().map(edit).collect::<String>().as_bytes())
    }
}

impl<'c> Node<'c> {
    /// Whether this describes a class, an enumeration or an array.
    pub fn is_composite(self) -> bool {
        matches!(unsafe { LLVMGetMetadataKind(self.raw()) }, LLVMMetadataKind::LLVMDICompositeTypeMetadataKind)
    }

    /// Whether this is one of a class's `members`, and a static variable.
    pub fn is_static_member(self) -> bool {
        matches!(unsafe { LLVMGetMetadataKind(self.raw()) }, LLVMMetadataKind::LLVMDIDerivedTypeMetadataKind)
            && self.flags() & LLVMDIFlagStaticMember != 0
    }

    fn set_operand(self, index: usize, operand: Node<'c>) {
        unsafe { LLVMReplaceMDNodeOperandWith(self.0, index as u32, operand.raw()) }
    }
}
