//! Metadata, and the debug information that it carries.

use super::{Builder, Context, Module, Value, borrowed_text, handle};
use llvm_sys::{core::*, debuginfo::*, prelude::*};

handle!(
    /// A metadata node or string, in the wrapping that the C API's accessors take.
    Node,
    LLVMValueRef
);

/// A position that debug information gives.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourcePlace {
    pub file: String,
    pub line: u32,
    /// 0 where only the line is known.
    pub column: u32,
}

fn kind_id(context: LLVMContextRef, kind: &str) -> u32 {
    unsafe { LLVMGetMDKindIDInContext(context, kind.as_ptr().cast(), kind.len() as u32) }
}

impl<'c> Module<'c> {
    /// A tuple of nodes.
    pub fn node(&self, operands: &[Node<'c>]) -> Node<'c> {
        let mut operands: Vec<_> = operands.iter().map(|node| node.raw()).collect();
        Node::wrap(self.context(), unsafe {
            LLVMMDNodeInContext2(self.context(), operands.as_mut_ptr(), operands.len())
        })
    }

    pub fn text_node(&self, text: &str) -> Node<'c> {
        Node::wrap(self.context(), unsafe { LLVMMDStringInContext2(self.context(), text.as_ptr().cast(), text.len()) })
    }

    /// An integer of 32 bits, or of 64 if it needs them.
    pub fn int_node(&self, value: u64) -> Node<'c> {
        self.int(if u32::try_from(value).is_ok() { 32 } else { 64 }).int(value).as_node()
    }

    /// A property of a loop, such as `!{!"llvm.loop.unroll.count", i32 4}`.
    pub fn loop_property(&self, name: &str, values: &[u64]) -> Node<'c> {
        let values = values.iter().map(|&value| self.int_node(value));
        self.node(&Vec::from_iter([self.text_node(name)].into_iter().chain(values)))
    }

    /// A new `llvm.loop` attachment, which differs from every other.
    pub fn loop_with(&self, properties: &[Node<'c>]) -> Node<'c> {
        let itself = unsafe { LLVMTemporaryMDNode(self.context(), std::ptr::null_mut(), 0) };
        let mut operands = Vec::from_iter([itself].into_iter().chain(properties.iter().map(|node| node.raw())));
        let node = unsafe { LLVMMDNodeInContext2(self.context(), operands.as_mut_ptr(), operands.len()) };
        unsafe { LLVMMetadataReplaceAllUsesWith(itself, node) };
        Node::wrap(self.context(), node)
    }

    /// A new `llvm.loop` attachment with one property, such as `llvm.loop.unroll.disable`.
    pub fn loop_node(&self, property: &str, value: Option<u64>) -> Node<'c> {
        self.loop_with(&[self.loop_property(property, value.as_slice())])
    }

    /// A new group for `llvm.access.group`. It must be empty and distinct, and the C API makes such a node only by
    /// parsing it. Nodes belong to the context, so it outlives the module that it was parsed in.
    pub fn access_group(context: &'c Context) -> Result<Node<'c>, String> {
        let holder = Self::parse(context, b"define void @f() { ret void, !llvm.access.group !0 } !0 = distinct !{}")?;
        let instruction = holder.functions().into_iter().flat_map(Value::instructions).next();
        instruction.and_then(|each| each.metadata("llvm.access.group")).ok_or("LLVM made no access group".to_owned())
    }

    /// Gives a function that we built a debug description at the place of `model`, a described function, and
    /// returns a builder at its new entry block. Calls need a location wherever both sides are described.
    pub fn start_body_like(&self, function: Value<'c>, model: Value<'c>) -> Builder<'c> {
        let builder = Builder::at_end(function.append_block("entry"));
        let Some(model) = model.subprogram() else { return builder };
        let symbol = function.name();
        let brief = cpp_demangle::DemangleOptions::new().no_params().no_return_type();
        let name = cpp_demangle::Symbol::new(&symbol).ok().and_then(|each| each.demangle_with_options(&brief).ok());
        let name = name.as_ref().unwrap_or(&symbol);
        unsafe {
            let unit = model.operand(SUBPROGRAM_UNIT).map_or(std::ptr::null_mut(), Node::raw);
            let (file, line) = (LLVMDIScopeGetFile(model.raw()), LLVMDISubprogramGetLine(model.raw()));
            let debug = LLVMCreateDIBuilder(self.raw());
            let ty = LLVMDIBuilderCreateSubroutineType(debug, file, std::ptr::null_mut(), 0, LLVMDIFlagZero);
            let described = LLVMDIBuilderCreateFunction(
                debug,
                file,
                name.as_ptr().cast(),
                name.len(),
                symbol.as_ptr().cast(),
                symbol.len(),
                file,
                line,
                ty,
                1,
                1,
                line,
                LLVMDIFlagArtificial,
                1,
            );
            LLVMDIBuilderFinalizeSubprogram(debug, described);
            LLVMDisposeDIBuilder(debug);
            let wrap = |raw| LLVMMetadataAsValue(self.context(), raw);
            LLVMReplaceMDNodeOperandWith(wrap(described), SUBPROGRAM_UNIT as u32, unit);
            LLVMSetSubprogram(function.0, described);
            let location = LLVMDIBuilderCreateDebugLocation(self.context(), line, 0, described, std::ptr::null_mut());
            LLVMSetCurrentDebugLocation2(builder.raw(), location);
        }
        builder
    }
}

impl<'c> Value<'c> {
    /// A constant as an operand of a node.
    pub fn as_node(self) -> Node<'c> {
        Node::wrap(self.context(), unsafe { LLVMValueAsMetadata(self.0) })
    }

    /// The text of a call's `metadata !"text"` argument; `None` for any other value.
    pub fn as_metadata_text(self) -> Option<String> {
        Node::maybe(unsafe { LLVMIsAMDString(self.0) }).map(Node::text)
    }

    /// An instruction's attachment of one kind.
    pub fn metadata(self, kind: &str) -> Option<Node<'c>> {
        Node::maybe(unsafe { LLVMGetMetadata(self.0, kind_id(self.context(), kind)) })
    }

    /// Sets or removes an instruction's or a global's attachment of one kind.
    pub fn set_metadata(self, kind: &str, node: Option<Node<'c>>) {
        let kind = kind_id(self.context(), kind);
        match (self.is_instruction(), node) {
            (true, _) => unsafe { LLVMSetMetadata(self.0, kind, node.map_or(std::ptr::null_mut(), |node| node.0)) },
            (false, Some(node)) => unsafe { LLVMGlobalSetMetadata(self.0, kind, node.tuple(self.context())) },
            (false, None) => unsafe { LLVMGlobalEraseMetadata(self.0, kind) },
        }
    }

    /// The type that debug information gives a global variable.
    pub fn variable_type(self) -> Option<Node<'c>> {
        let described = unsafe { LLVMDIGlobalVariableExpressionGetVariable(self.variable_description()?.raw()) };
        Node::wrap(self.context(), described).operand(VARIABLE_TYPE)
    }

    pub(super) fn variable_description(self) -> Option<Node<'c>> {
        let mut count = 0;
        let entries = unsafe { LLVMGlobalCopyAllMetadata(self.0, &mut count) };
        let is_debug =
            |&index: &u32| unsafe { LLVMValueMetadataEntriesGetKind(entries, index) } == kind_id(self.context(), "dbg");
        let found = (0..count as u32)
            .find(is_debug)
            .map(|index| unsafe { LLVMValueMetadataEntriesGetMetadata(entries, index) });
        unsafe { LLVMDisposeValueMetadataEntries(entries) };
        Some(Node::wrap(self.context(), found?))
    }

    /// A function's debug description.
    pub fn subprogram(self) -> Option<Node<'c>> {
        let raw = unsafe { LLVMGetSubprogram(self.0) };
        (!raw.is_null()).then(|| Node::wrap(self.context(), raw))
    }

    /// Where an instruction, a function or a variable was written.
    pub fn place(self) -> Option<SourcePlace> {
        let line = unsafe { LLVMGetDebugLocLine(self.0) };
        if line == 0 {
            return None;
        }
        let mut length = 0;
        let file = unsafe { LLVMGetDebugLocFilename(self.0, &mut length) };
        let column = if self.is_instruction() { unsafe { LLVMGetDebugLocColumn(self.0) } } else { 0 };
        Some(SourcePlace { file: borrowed_text(file, length as usize), line, column })
    }
}

// The C API has no getters for most fields of debug nodes. These are their positions among a node's operands, from
// llvm/IR/DebugInfoMetadata.h.
const SCOPE: usize = 1;
const NAME: usize = 2;
const VARIABLE_TYPE: usize = 3;
const SUBPROGRAM_TYPE: usize = 4;
const SUBPROGRAM_UNIT: usize = 5;
const SUBPROGRAM_TEMPLATE_PARAMS: usize = 9;
const TEMPLATE_PARAM_TYPE: usize = 1;
const TEMPLATE_PARAM_VALUE: usize = 2;
const BASE_TYPE: usize = 5;
const ELEMENTS: usize = 6;
const COMPOSITE_TEMPLATE_PARAMS: usize = 8;

/// `DW_TAG_GNU_template_parameter_pack`.
const TEMPLATE_PACK_TAG: u16 = 0x4107;

impl<'c> Node<'c> {
    pub(super) fn wrap(context: LLVMContextRef, raw: LLVMMetadataRef) -> Self {
        Self::new(unsafe { LLVMMetadataAsValue(context, raw) })
    }

    pub(super) fn raw(self) -> LLVMMetadataRef {
        unsafe { LLVMValueAsMetadata(self.0) }
    }

    /// The wrapping turns a tuple of one constant into that constant, which cannot be attached. This turns it back.
    fn tuple(self, context: LLVMContextRef) -> LLVMMetadataRef {
        if unsafe { LLVMIsAValueAsMetadata(self.0) }.is_null() {
            return self.raw();
        }
        unsafe { LLVMMDNodeInContext2(context, &mut self.raw(), 1) }
    }

    /// A node's operands, of which some may be absent.
    pub fn operands(self) -> Vec<Option<Self>> {
        if unsafe { LLVMIsAMDNode(self.0) }.is_null() {
            return Vec::new();
        }
        let mut operands = vec![std::ptr::null_mut(); unsafe { LLVMGetMDNodeNumOperands(self.0) } as usize];
        unsafe { LLVMGetMDNodeOperands(self.0, operands.as_mut_ptr()) };
        operands.into_iter().map(Self::maybe).collect()
    }

    fn operand(self, index: usize) -> Option<Self> {
        self.operands().get(index).copied().flatten()
    }

    pub(super) fn list(self, index: usize) -> Vec<Self> {
        self.operand(index).map_or_else(Vec::new, |list| list.operands().into_iter().flatten().collect())
    }

    /// The text of a string.
    pub fn text(self) -> String {
        let mut length = 0;
        let start = unsafe { LLVMGetMDString(self.0, &mut length) };
        borrowed_text(start, length as usize)
    }

    /// The value of an integer constant.
    pub fn as_unsigned(self) -> Option<u64> {
        Value::new(self.0).as_unsigned()
    }

    /// What an `llvm.loop` attachment holds besides itself: its properties, and where the loop starts and ends.
    pub fn loop_properties(self) -> Vec<Self> {
        self.operands().into_iter().skip(1).flatten().collect()
    }

    /// The name of a loop's property; empty for a place.
    pub fn property_name(self) -> String {
        self.operand(0).map(Self::text).unwrap_or_default()
    }

    /// The DWARF tag of a debug node.
    pub fn tag(self) -> u16 {
        unsafe { LLVMGetDINodeTag(self.raw()) }
    }

    /// The unqualified name of a type, member, function or namespace; empty if it has none.
    pub fn name(self) -> String {
        self.operand(NAME).map(Self::text).unwrap_or_default()
    }

    /// What a type, member, function or namespace was declared in.
    pub fn scope(self) -> Option<Self> {
        self.operand(SCOPE)
    }

    /// A function's return type and then its parameter types, `this` included.
    pub fn signature(self) -> Vec<Option<Self>> {
        self.operand(SUBPROGRAM_TYPE).and_then(|ty| ty.operand(BASE_TYPE)).map(Self::operands).unwrap_or_default()
    }

    /// The type of a function's or a class's template argument.
    pub fn template_type(self, index: usize) -> Option<Self> {
        let is_function =
            matches!(unsafe { LLVMGetMetadataKind(self.raw()) }, LLVMMetadataKind::LLVMDISubprogramMetadataKind);
        let params = self.list(if is_function { SUBPROGRAM_TEMPLATE_PARAMS } else { COMPOSITE_TEMPLATE_PARAMS });
        params.get(index)?.operand(TEMPLATE_PARAM_TYPE)
    }

    /// The types among a function's or a class's template arguments, those in packs too.
    pub fn template_types(self) -> Vec<Self> {
        self.types_of_template_params(LLVMMetadataKind::LLVMDITemplateTypeParameterMetadataKind)
    }

    /// The types of the values among them.
    pub fn template_value_types(self) -> Vec<Self> {
        self.types_of_template_params(LLVMMetadataKind::LLVMDITemplateValueParameterMetadataKind)
    }

    fn types_of_template_params(self, wanted: LLVMMetadataKind) -> Vec<Self> {
        use LLVMMetadataKind::*;
        let wanted = wanted as u32;
        let kind = |node: Self| unsafe { LLVMGetMetadataKind(node.raw()) };
        let mut params = match kind(self) {
            LLVMDISubprogramMetadataKind => self.list(SUBPROGRAM_TEMPLATE_PARAMS),
            LLVMDICompositeTypeMetadataKind => self.list(COMPOSITE_TEMPLATE_PARAMS),
            _ => Vec::new(),
        };
        let is_pack = |param: &Self| param.tag() == TEMPLATE_PACK_TAG;
        let in_packs: Vec<Self> =
            params.iter().copied().filter(is_pack).flat_map(|pack| pack.list(TEMPLATE_PARAM_VALUE)).collect();
        params.extend(in_packs);
        params.retain(|&param| kind(param) as u32 == wanted);
        params.into_iter().filter_map(|param| param.operand(TEMPLATE_PARAM_TYPE)).collect()
    }

    /// The type of a member or base, or the type that another is made from.
    pub fn base_type(self) -> Option<Self> {
        self.operand(BASE_TYPE)
    }

    /// A class's bases, members and methods.
    pub fn members(self) -> Vec<Self> {
        self.list(ELEMENTS)
    }

    /// The size of a type or member.
    pub fn size_in_bits(self) -> u64 {
        unsafe { LLVMDITypeGetSizeInBits(self.raw()) }
    }

    /// The offset of a member or base.
    pub fn offset_in_bits(self) -> u64 {
        unsafe { LLVMDITypeGetOffsetInBits(self.raw()) }
    }

    /// The `LLVMDIFlag` bits of a type, member or base.
    pub fn flags(self) -> LLVMDIFlags {
        unsafe { LLVMDITypeGetFlags(self.raw()) }
    }

    /// Where a type or member was declared.
    pub fn place(self) -> Option<SourcePlace> {
        let (file, line) = unsafe { (LLVMDIScopeGetFile(self.raw()), LLVMDITypeGetLine(self.raw())) };
        if file.is_null() || line == 0 {
            return None;
        }
        let mut length = 0;
        let name = unsafe { LLVMDIFileGetFilename(file, &mut length) };
        Some(SourcePlace { file: borrowed_text(name, length as usize), line, column: 0 })
    }
}

impl std::fmt::Debug for Node<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        Value::new(self.0).fmt(out)
    }
}
