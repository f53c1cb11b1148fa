//! Metadata that a global may have several times, and metadata as an argument.

use super::{Node, Value};
use llvm_sys::core::*;

impl<'c> Value<'c> {
    /// A global's attachments of one kind.
    pub fn attachments(self, kind: &str) -> Vec<Node<'c>> {
        let (context, mut count) = (self.context(), 0);
        unsafe {
            let kind = LLVMGetMDKindIDInContext(context, kind.as_ptr().cast(), kind.len() as u32);
            let entries = LLVMGlobalCopyAllMetadata(self.0, &mut count);
            let chosen = (0..count as u32).filter(|&index| LLVMValueMetadataEntriesGetKind(entries, index) == kind);
            let node = |index| LLVMMetadataAsValue(context, LLVMValueMetadataEntriesGetMetadata(entries, index));
            let found = chosen.map(node).map(Node::new).collect();
            LLVMDisposeValueMetadataEntries(entries);
            found
        }
    }

    /// The node or string that a call's `metadata` argument holds.
    pub fn as_metadata(self) -> Node<'c> {
        Node::new(self.0)
    }
}
