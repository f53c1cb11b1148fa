//! LLVM IR as the passes see it: untyped, copyable handles over inkwell's contexts and modules.
//!
//! inkwell's typed values suit building code from scratch. Our passes rewrite code that Clang built, where any
//! operand may have any type, and that needs parts of the C API which inkwell does not wrap. Every such call is
//! in this module.
//!
//! # Safety
//!
//! Each `unsafe` block passes LLVM handles that LLVM gave us, and a handle's lifetime ties it to its context.
//! Two duties remain with the caller, as with inkwell: do not use a handle after erasing what it names, and call
//! an accessor only on the kind of value that its documentation gives.
#![allow(unsafe_code)]

mod access;
mod address;
mod assembly;
mod attachments;
mod builder;
mod constant;
mod copy;
mod debug;
mod function;
mod instruction;
mod metadata;
mod module;
mod places;
mod target;
mod trap;
mod ty;
mod value;
pub mod worker;

pub use builder::Builder;
pub use function::{Attribute, Block, HIDDEN_MEMORY, Slot};
pub use inkwell::context::Context;
pub use llvm_sys::{
    LLVMAtomicOrdering as Ordering, LLVMAtomicRMWBinOp as AtomicOp, LLVMIntPredicate as IntPredicate,
    LLVMLinkage as Linkage, LLVMOpcode as Opcode, LLVMRealPredicate as RealPredicate, LLVMTypeKind as TypeKind,
    LLVMVisibility as Visibility,
};
pub use metadata::{Node, SourcePlace};
pub use module::Module;
pub use target::{Machine, host_cpu, on_fatal_error};
pub use ty::Type;
pub use value::Value;

use std::ffi::{CStr, CString, c_char};

/// Copies text that LLVM owns.
fn borrowed_text(start: *const c_char, length: usize) -> String {
    if start.is_null() {
        return String::new();
    }
    String::from_utf8_lossy(unsafe { std::slice::from_raw_parts(start.cast(), length) }).into_owned()
}

/// Copies and frees a message that LLVM allocated.
fn owned_text(message: *mut c_char) -> String {
    let text = unsafe { CStr::from_ptr(message) }.to_string_lossy().into_owned();
    unsafe { llvm_sys::core::LLVMDisposeMessage(message) };
    text
}

fn c_text(text: &str) -> CString {
    CString::new(text.replace('\0', "")).unwrap_or_default()
}

/// Lists an intrusive LLVM list, so that the caller may change it while walking.
fn chain<T, H>(first: *mut T, next: unsafe extern "C" fn(*mut T) -> *mut T, wrap: impl Fn(*mut T) -> H) -> Vec<H> {
    let live = |raw: *mut T| (!raw.is_null()).then_some(raw);
    std::iter::successors(live(first), |&raw| live(unsafe { next(raw) })).map(wrap).collect()
}

/// Declares a handle type: a transparent wrapper, so that a slice of handles is an array of LLVM's references.
macro_rules! handle {
    ($(#[$doc:meta])* $name:ident, $raw:ty) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        #[repr(transparent)]
        pub struct $name<'c>(pub(super) $raw, std::marker::PhantomData<&'c $crate::ir::Context>);

        #[allow(dead_code)] // Not every handle needs all three.
        impl<'c> $name<'c> {
            pub(super) fn new(raw: $raw) -> Self {
                Self(raw, std::marker::PhantomData)
            }

            pub(super) fn maybe(raw: $raw) -> Option<Self> {
                (!raw.is_null()).then(|| Self::new(raw))
            }

            pub(super) fn array(handles: &[Self]) -> *mut $raw {
                handles.as_ptr().cast_mut().cast()
            }
        }
    };
}
use handle;
