//! The calls through which an instruction was inlined, and notes that stay with a module.

use super::{Module, Node, SourcePlace, Value, borrowed_text, c_text};
use llvm_sys::{core::*, debuginfo::*};

impl Value<'_> {
    /// Where an instruction was written, and then each call that was inlined to bring it here, innermost first.
    pub fn inlined_places(self) -> Vec<SourcePlace> {
        let live = |location: llvm_sys::prelude::LLVMMetadataRef| (!location.is_null()).then_some(location);
        let outer = |&location: &_| live(unsafe { LLVMDILocationGetInlinedAt(location) });
        let locations = std::iter::successors(live(unsafe { LLVMInstructionGetDebugLoc(self.0) }), outer);
        let place = |location| unsafe {
            let (file, mut length) = (live(LLVMDIScopeGetFile(LLVMDILocationGetScope(location)))?, 0);
            let name = LLVMDIFileGetFilename(file, &mut length);
            let (line, column) = (LLVMDILocationGetLine(location), LLVMDILocationGetColumn(location));
            (line > 0).then(|| SourcePlace { file: borrowed_text(name, length as usize), line, column })
        };
        locations.filter_map(place).collect()
    }
}

impl<'c> Module<'c> {
    /// Adds a tuple to a named list. Linking two modules joins their lists.
    pub fn add_note(&self, list: &str, note: Node<'c>) {
        unsafe { LLVMAddNamedMetadataOperand(self.raw(), c_text(list).as_ptr(), note.0) }
    }

    pub fn notes(&self, list: &str) -> Vec<Node<'c>> {
        let list = c_text(list);
        let count = unsafe { LLVMGetNamedMetadataNumOperands(self.raw(), list.as_ptr()) };
        let mut notes = vec![std::ptr::null_mut(); count as usize];
        unsafe { LLVMGetNamedMetadataOperands(self.raw(), list.as_ptr(), notes.as_mut_ptr()) };
        notes.into_iter().map(Node::new).collect()
    }
}
