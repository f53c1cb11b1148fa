//! Functions, their blocks and their attributes.

use super::{Linkage, Type, Value, borrowed_text, chain, handle};
use llvm_sys::{core::*, prelude::*};

handle!(
    /// A basic block.
    Block,
    LLVMBasicBlockRef
);

/// What an attribute of a function or call is about.
#[derive(Clone, Copy)]
pub enum Slot {
    Function,
    Return,
    Param(usize),
}

/// An LLVM attribute.
#[derive(Clone, Copy)]
pub enum Attribute<'a, 'c> {
    /// Such as `noalias`.
    Flag(&'a str),
    /// Such as `align 8`.
    Int(&'a str, u64),
    /// Such as `byval(T)`.
    Type(&'a str, Type<'c>),
    /// Such as `"target-cpu"="znver4"`.
    Text(&'a str, &'a str),
}

impl Slot {
    fn index(self) -> u32 {
        match self {
            Slot::Function => llvm_sys::LLVMAttributeFunctionIndex,
            Slot::Return => llvm_sys::LLVMAttributeReturnIndex,
            Slot::Param(index) => index as u32 + 1,
        }
    }
}

/// The number of a built-in attribute; 0 for the key of a text attribute.
fn attribute_kind(name: &str) -> u32 {
    unsafe { LLVMGetEnumAttributeKindForName(name.as_ptr().cast(), name.len()) }
}

impl<'c> Value<'c> {
    pub fn params(self) -> Vec<Self> {
        chain(unsafe { LLVMGetFirstParam(self.0) }, LLVMGetNextParam, Self::new)
    }

    /// A function's blocks, the entry first.
    pub fn blocks(self) -> Vec<Block<'c>> {
        chain(unsafe { LLVMGetFirstBasicBlock(self.0) }, LLVMGetNextBasicBlock, Block::new)
    }

    /// The first block of a function that has a body.
    pub fn entry_block(self) -> Block<'c> {
        Block::new(unsafe { LLVMGetEntryBasicBlock(self.0) })
    }

    /// All of a function's instructions.
    pub fn instructions(self) -> Vec<Self> {
        self.blocks().into_iter().flat_map(Block::instructions).collect()
    }

    /// The direct calls of a function.
    pub fn calls(self) -> Vec<Self> {
        let mut seen = std::collections::HashSet::new();
        self.users().into_iter().filter(|&user| user.called() == Some(self) && seen.insert(user)).collect()
    }

    pub fn append_block(self, name: &str) -> Block<'c> {
        Block::new(unsafe { LLVMAppendBasicBlockInContext(self.context(), self.0, super::c_text(name).as_ptr()) })
    }

    /// Makes a function a declaration.
    pub fn delete_body(self) {
        self.instructions().into_iter().for_each(Self::erase);
        self.blocks().into_iter().for_each(Block::erase);
        unsafe { LLVMGlobalClearMetadata(self.0) };
        self.remove_personality();
        self.set_linkage(Linkage::LLVMExternalLinkage);
    }

    /// Unties a function that has no landing pad from its exception handler.
    pub fn remove_personality(self) {
        unsafe { LLVMSetPersonalityFn(self.0, std::ptr::null_mut()) }
    }

    pub fn is_intrinsic(self) -> bool {
        unsafe { LLVMGetIntrinsicID(self.0) != 0 }
    }

    pub fn set_calling_convention(self, convention: llvm_sys::LLVMCallConv) {
        unsafe { LLVMSetFunctionCallConv(self.0, convention as u32) }
    }

    /// Adds an attribute to a function or a call.
    pub fn add_attribute(self, slot: Slot, attribute: Attribute<'_, 'c>) {
        let context = self.context();
        let raw = match attribute {
            Attribute::Flag(name) => unsafe { LLVMCreateEnumAttribute(context, attribute_kind(name), 0) },
            Attribute::Int(name, value) => unsafe { LLVMCreateEnumAttribute(context, attribute_kind(name), value) },
            Attribute::Type(name, ty) => unsafe { LLVMCreateTypeAttribute(context, attribute_kind(name), ty.0) },
            Attribute::Text(key, value) => unsafe {
                let (key_length, value_length) = (key.len() as u32, value.len() as u32);
                LLVMCreateStringAttribute(context, key.as_ptr().cast(), key_length, value.as_ptr().cast(), value_length)
            },
        };
        if self.is_function() {
            unsafe { LLVMAddAttributeAtIndex(self.0, slot.index(), raw) }
        } else {
            unsafe { LLVMAddCallSiteAttribute(self.0, slot.index(), raw) }
        }
    }

    /// Removes an attribute, built-in or text, from a function or a call.
    pub fn remove_attribute(self, slot: Slot, name: &str) {
        let (index, key, length) = (slot.index(), name.as_ptr().cast(), name.len() as u32);
        match (self.is_function(), attribute_kind(name)) {
            (true, 0) => unsafe { LLVMRemoveStringAttributeAtIndex(self.0, index, key, length) },
            (true, kind) => unsafe { LLVMRemoveEnumAttributeAtIndex(self.0, index, kind) },
            (false, 0) => unsafe { LLVMRemoveCallSiteStringAttribute(self.0, index, key, length) },
            (false, kind) => unsafe { LLVMRemoveCallSiteEnumAttribute(self.0, index, kind) },
        }
    }

    /// Whether a function or a call has a built-in attribute.
    pub fn has_attribute(self, slot: Slot, name: &str) -> bool {
        let get = if self.is_function() { LLVMGetEnumAttributeAtIndex } else { LLVMGetCallSiteEnumAttribute };
        !unsafe { get(self.0, slot.index(), attribute_kind(name)) }.is_null()
    }

    /// The value of a call's integer attribute, such as `align`.
    pub fn int_attribute(self, slot: Slot, name: &str) -> Option<u64> {
        let raw = unsafe { LLVMGetCallSiteEnumAttribute(self.0, slot.index(), attribute_kind(name)) };
        (!raw.is_null()).then(|| unsafe { LLVMGetEnumAttributeValue(raw) })
    }

    /// The value of a function's text attribute.
    pub fn text_attribute(self, key: &str) -> Option<String> {
        let index = Slot::Function.index();
        let raw = unsafe { LLVMGetStringAttributeAtIndex(self.0, index, key.as_ptr().cast(), key.len() as u32) };
        let mut length = 0;
        let start = (!raw.is_null()).then(|| unsafe { LLVMGetStringAttributeValue(raw, &mut length) })?;
        Some(borrowed_text(start, length as usize))
    }
}

/// The value of the attribute `memory` for `inaccessiblemem: readwrite`.
pub const HIDDEN_MEMORY: u64 = 0b1100;

impl<'c> Block<'c> {
    pub fn function(self) -> Value<'c> {
        Value::new(unsafe { LLVMGetBasicBlockParent(self.0) })
    }

    /// The block as a branch's operand.
    pub fn as_value(self) -> Value<'c> {
        Value::new(unsafe { LLVMBasicBlockAsValue(self.0) })
    }

    pub fn instructions(self) -> Vec<Value<'c>> {
        chain(unsafe { LLVMGetFirstInstruction(self.0) }, LLVMGetNextInstruction, Value::new)
    }

    pub fn first(self) -> Option<Value<'c>> {
        Value::maybe(unsafe { LLVMGetFirstInstruction(self.0) })
    }

    pub fn terminator(self) -> Option<Value<'c>> {
        Value::maybe(unsafe { LLVMGetBasicBlockTerminator(self.0) })
    }

    pub fn successors(self) -> Vec<Self> {
        self.terminator().map_or_else(Vec::new, Value::successors)
    }

    /// The block of each edge that leads here.
    pub fn predecessors(self) -> Vec<Self> {
        self.as_value().users().into_iter().filter(|user| user.is_instruction()).map(Value::block).collect()
    }

    /// Moves the block to the end of a function.
    pub fn move_to(self, function: Value<'c>) {
        unsafe {
            LLVMRemoveBasicBlockFromParent(self.0);
            LLVMAppendExistingBasicBlock(function.0, self.0);
        }
    }

    /// Moves what precedes `instruction` to a new block, which takes this one's place and predecessors and has no
    /// terminator yet.
    pub fn split_before(self, instruction: Value<'c>) -> Self {
        let head = Self::new(unsafe { LLVMInsertBasicBlockInContext(instruction.context(), self.0, c"".as_ptr()) });
        for branch in self.predecessors().into_iter().filter_map(Self::terminator) {
            for (index, _) in branch.successors().into_iter().enumerate().filter(|&(_, to)| to == self) {
                branch.set_successor(index, head);
            }
        }
        let builder = super::Builder::at_end(head);
        self.instructions().into_iter().take_while(|&other| other != instruction).for_each(|other| builder.take(other));
        head
    }

    /// Removes a block that nothing branches to.
    pub fn erase(self) {
        unsafe { LLVMDeleteBasicBlock(self.0) }
    }
}

impl std::fmt::Debug for Block<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.as_value().fmt(out)
    }
}
