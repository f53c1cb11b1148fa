//! Modules.

use super::{Context, Linkage, Machine, Type, Value, c_text, chain};
use crate::trace;
use inkwell::{memory_buffer::MemoryBuffer, passes::PassBuilderOptions};
use llvm_sys::{core::*, prelude::*, target::*};

/// A module. Errors are LLVM's messages.
pub struct Module<'c>(pub(super) inkwell::module::Module<'c>);

impl<'c> Module<'c> {
    pub fn new(context: &'c Context, name: &str) -> Self {
        Self(context.create_module(name))
    }

    /// Reads bitcode or IR text.
    pub fn parse(context: &'c Context, bytes: &[u8]) -> Result<Self, String> {
        let buffer = unsafe {
            MemoryBuffer::new(LLVMCreateMemoryBufferWithMemoryRangeCopy(
                bytes.as_ptr().cast(),
                bytes.len(),
                c"".as_ptr(),
            ))
        };
        // Text cannot be read without its names.
        with_names(context.raw(), || {
            context.create_module_from_ir(buffer).map(Self).map_err(|message| message.to_string())
        })
    }

    /// Reads bitcode without its functions' bodies. Linking it reads those that the link needs.
    pub fn parse_lazily(context: &'c Context, bytes: &[u8]) -> Result<Self, String> {
        let (mut module, mut message) = (std::ptr::null_mut(), std::ptr::null_mut());
        // The module owns the buffer. The newer function would end the process on a damaged file.
        #[allow(deprecated)]
        let failed = unsafe {
            let buffer = LLVMCreateMemoryBufferWithMemoryRangeCopy(bytes.as_ptr().cast(), bytes.len(), c"".as_ptr());
            llvm_sys::bit_reader::LLVMGetBitcodeModuleInContext(context.raw(), buffer, &mut module, &mut message)
        };
        if failed != 0 {
            return Err(super::owned_text(message));
        }
        Ok(Self(unsafe { inkwell::module::Module::new(module) }))
    }

    pub(super) fn raw(&self) -> LLVMModuleRef {
        self.0.as_mut_ptr()
    }

    pub(super) fn context(&self) -> LLVMContextRef {
        unsafe { LLVMGetModuleContext(self.raw()) }
    }

    pub fn bitcode(&self) -> Vec<u8> {
        buffer_bytes(&self.0.write_bitcode_to_memory())
    }

    pub fn text(&self) -> String {
        self.0.to_string()
    }

    /// A copy in the same context.
    pub fn duplicate(&self) -> Self {
        Self(unsafe { inkwell::module::Module::new(LLVMCloneModule(self.raw())) })
    }

    pub fn verify(&self) -> Result<(), String> {
        self.0.verify().map_err(|message| message.to_string())
    }

    /// Moves another module of the same context into this one. Its `linkonce` definitions come only if used.
    pub fn link(&self, other: Self) -> Result<(), String> {
        self.diagnosed(|| self.0.link_in_module(other.0).map_err(|message| message.to_string()))
    }

    /// Makes the first error that LLVM reports during `work` its result, and drops LLVM's warnings. By itself LLVM
    /// prints both, and exits on an error.
    pub(super) fn diagnosed<T>(&self, work: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
        extern "C" fn keep(report: LLVMDiagnosticInfoRef, first: *mut std::ffi::c_void) {
            if unsafe { LLVMGetDiagInfoSeverity(report) } == llvm_sys::LLVMDiagnosticSeverity::LLVMDSError {
                let message = super::owned_text(unsafe { LLVMGetDiagInfoDescription(report) });
                unsafe { &mut *first.cast::<Option<String>>() }.get_or_insert(message);
            }
        }
        let mut first: Option<String> = None;
        unsafe { LLVMContextSetDiagnosticHandler(self.context(), Some(keep), (&raw mut first).cast()) };
        let result = work();
        unsafe { LLVMContextSetDiagnosticHandler(self.context(), None, std::ptr::null_mut()) };
        first.map_or(result, Err)
    }

    /// Runs a pipeline as `opt -passes=` spells it. The default pipelines unroll and vectorise.
    pub fn run_passes(&self, pipeline: &str, machine: &Machine) -> Result<(), String> {
        let _span = trace::detail("Run passes", || pipeline.to_owned());
        let options = PassBuilderOptions::create();
        options.set_loop_slp_vectorization(true);
        self.diagnosed(|| self.0.run_passes(pipeline, &machine.0, options).map_err(|message| message.to_string()))
    }

    /// Runs a pipeline of function passes on one function.
    pub fn run_passes_on(&self, function: Value<'c>, pipeline: &str, machine: &Machine) -> Result<(), String> {
        let _span = trace::detail("Run passes", || pipeline.to_owned());
        let (options, pipeline) = (PassBuilderOptions::create(), c_text(pipeline));
        let run = llvm_sys::transforms::pass_builder::LLVMRunPassesOnFunction;
        let error = unsafe { run(function.0, pipeline.as_ptr(), machine.0.as_mut_ptr(), options.as_mut_ptr()) };
        if error.is_null() {
            return Ok(());
        }
        let message = unsafe { llvm_sys::error::LLVMGetErrorMessage(error) };
        let text = unsafe { std::ffi::CStr::from_ptr(message) }.to_string_lossy().into_owned();
        unsafe { llvm_sys::error::LLVMDisposeErrorMessage(message) };
        Err(text)
    }

    /// Runs a pipeline that leaves 32-bit arithmetic as it is. LLVM would redo `int i = id; a[i + 1]` with 64-bit
    /// shifts, which forgets that it cannot overflow.
    pub fn simplify(&self, pipeline: &str, machine: &Machine) -> Result<(), String> {
        // inkwell remembers the layout's address, which linking may have changed.
        let layout =
            unsafe { std::ffi::CStr::from_ptr(LLVMGetDataLayoutStr(self.raw())) }.to_string_lossy().into_owned();
        let set = |layout: &str| unsafe { LLVMSetDataLayout(self.raw(), c_text(layout).as_ptr()) };
        set(&layout.replace("16:32:64", "16:32"));
        let result = self.run_passes(pipeline, machine);
        set(&layout);
        result
    }

    /// Takes a machine's triple and data layout.
    pub fn retarget(&self, machine: &Machine) {
        self.0.set_triple(&machine.0.get_triple());
        self.0.set_data_layout(&machine.0.get_target_data().get_data_layout());
    }

    /// Gives no name to the values and blocks that are made in this context from now on. Passes build such names from
    /// those of inlined functions, which can be thousands of characters long.
    pub fn discard_names(&self) {
        unsafe { LLVMContextSetDiscardValueNames(self.context(), 1) }
    }

    /// Lets some work give names all the same.
    pub fn with_names<T>(&self, work: impl FnOnce() -> T) -> T {
        with_names(self.context(), work)
    }

    pub fn strip_debug_info(&self) {
        self.0.strip_debug_info();
    }

    /// Replaces the assembly at file scope.
    pub fn set_assembly(&self, text: &str) {
        self.0.set_inline_assembly(text);
    }

    pub fn functions(&self) -> Vec<Value<'c>> {
        chain(unsafe { LLVMGetFirstFunction(self.raw()) }, LLVMGetNextFunction, Value::new)
    }

    pub fn variables(&self) -> Vec<Value<'c>> {
        chain(unsafe { LLVMGetFirstGlobal(self.raw()) }, LLVMGetNextGlobal, Value::new)
    }

    pub fn aliases(&self) -> Vec<Value<'c>> {
        chain(unsafe { LLVMGetFirstGlobalAlias(self.raw()) }, LLVMGetNextGlobalAlias, Value::new)
    }

    pub fn function(&self, name: &str) -> Option<Value<'c>> {
        Value::maybe(unsafe { LLVMGetNamedFunctionWithLength(self.raw(), name.as_ptr().cast(), name.len()) })
    }

    pub fn variable(&self, name: &str) -> Option<Value<'c>> {
        Value::maybe(unsafe { LLVMGetNamedGlobalWithLength(self.raw(), name.as_ptr().cast(), name.len()) })
    }

    /// Adds a function with no body. A name in use gets a suffix.
    pub fn add_function(&self, name: &str, signature: Type<'c>) -> Value<'c> {
        Value::new(unsafe { LLVMAddFunction(self.raw(), c_text(name).as_ptr(), signature.0) })
    }

    /// The function of that name, added if there is none.
    pub fn declare(&self, name: &str, signature: Type<'c>) -> Value<'c> {
        self.function(name).unwrap_or_else(|| self.add_function(name, signature))
    }

    /// An intrinsic, such as `llvm.umin`, for the types that it is overloaded on.
    pub fn intrinsic(&self, name: &str, overloads: &[Type<'c>]) -> Option<Value<'c>> {
        let id = unsafe { LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len()) };
        let declare =
            || unsafe { LLVMGetIntrinsicDeclaration(self.raw(), id, Type::array(overloads), overloads.len()) };
        (id != 0).then(|| Value::new(declare()))
    }

    /// Declares an external variable.
    pub fn add_variable(&self, name: &str, ty: Type<'c>, address_space: u32) -> Value<'c> {
        Value::new(unsafe { LLVMAddGlobalInAddressSpace(self.raw(), ty.0, c_text(name).as_ptr(), address_space) })
    }

    /// Defines a private, read-only variable.
    pub fn add_constant(&self, name: &str, value: Value<'c>) -> Value<'c> {
        let variable = self.add_variable(name, value.ty(), 0);
        variable.set_initializer(value);
        variable.set_read_only(true);
        variable.set_linkage(Linkage::LLVMPrivateLinkage);
        variable
    }

    /// Defines a private C string.
    pub fn add_text(&self, text: &str) -> Value<'c> {
        self.add_bytes(text.as_bytes())
    }

    /// Defines a private array of bytes, with a zero after them.
    pub fn add_bytes(&self, bytes: &[u8]) -> Value<'c> {
        let array = unsafe { LLVMConstStringInContext2(self.context(), bytes.as_ptr().cast(), bytes.len(), 0) };
        self.add_constant("text", Value::new(array))
    }

    /// A constant struct.
    pub fn record(&self, fields: &[Value<'c>]) -> Value<'c> {
        Value::new(unsafe { LLVMConstStructInContext(self.context(), Value::array(fields), fields.len() as u32, 0) })
    }

    pub fn void(&self) -> Type<'c> {
        Type::new(unsafe { LLVMVoidTypeInContext(self.context()) })
    }

    pub fn int(&self, bits: u32) -> Type<'c> {
        Type::new(unsafe { LLVMIntTypeInContext(self.context(), bits) })
    }

    pub fn float(&self) -> Type<'c> {
        Type::new(unsafe { LLVMFloatTypeInContext(self.context()) })
    }

    pub fn double(&self) -> Type<'c> {
        Type::new(unsafe { LLVMDoubleTypeInContext(self.context()) })
    }

    pub fn pointer(&self) -> Type<'c> {
        self.pointer_in(0)
    }

    pub fn pointer_in(&self, address_space: u32) -> Type<'c> {
        Type::new(unsafe { LLVMPointerTypeInContext(self.context(), address_space) })
    }

    pub fn struct_of(&self, fields: &[Type<'c>]) -> Type<'c> {
        Type::new(unsafe { LLVMStructTypeInContext(self.context(), Type::array(fields), fields.len() as u32, 0) })
    }

    /// The distance between a type's elements in an array.
    pub fn size_of(&self, ty: Type<'c>) -> u64 {
        unsafe { LLVMABISizeOfType(LLVMGetModuleDataLayout(self.raw()), ty.0) }
    }

    /// The bytes that a load or a store of a type touches, which for `i24` is 3.
    pub fn stored_size_of(&self, ty: Type<'c>) -> u64 {
        unsafe { LLVMStoreSizeOfType(LLVMGetModuleDataLayout(self.raw()), ty.0) }
    }

    pub fn align_of(&self, ty: Type<'c>) -> u32 {
        unsafe { LLVMABIAlignmentOfType(LLVMGetModuleDataLayout(self.raw()), ty.0) }
    }

    pub fn offset_of(&self, struct_type: Type<'c>, field: u32) -> u64 {
        unsafe { LLVMOffsetOfElement(LLVMGetModuleDataLayout(self.raw()), struct_type.0, field) }
    }
}

fn with_names<T>(context: LLVMContextRef, work: impl FnOnce() -> T) -> T {
    let discards = unsafe { LLVMContextShouldDiscardValueNames(context) };
    unsafe { LLVMContextSetDiscardValueNames(context, 0) };
    let result = work();
    unsafe { LLVMContextSetDiscardValueNames(context, discards) };
    result
}

/// A buffer's bytes, without the NUL that LLVM keeps after them.
pub(super) fn buffer_bytes(buffer: &MemoryBuffer) -> Vec<u8> {
    let raw = buffer.as_mut_ptr();
    unsafe { std::slice::from_raw_parts(LLVMGetBufferStart(raw).cast(), LLVMGetBufferSize(raw)) }.to_vec()
}
