//! What the lowering hands to the back ends.

use super::Targets;
use attrrt_abi::Identifiers;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

/// Checked, portable device code.
///
/// Each kernel is a function `void (ptr noalias readonly %block)` that runs one work-item, given its argument
/// block. The module has x86-64's triple and layout but no processor's attributes, and has been simplified but
/// not unrolled or vectorised. There is no recursion, exception handling, indirect call, mutable global, `long double`
/// or dynamic `alloca`. The only inline assembly is PTX, in a program for a target that takes it.
///
/// A function that remains besides the kernels has `noinline`, and calls no built-in that sees an item or a group.
/// What is declared but not defined is one of:
///
/// - a built-in of `specs/builtins.toml`, other than `on_device`, `specialization_constant`, the marks of
///   sub-groups and threads, and those that the compiler calls for variables and function pointers;
/// - a function of `specs/math.toml`, which sets no `errno`;
/// - `printf` or `__assert_fail`;
/// - under `-fsanitize=sycl`, which only the CPU is built for, one of the [`super::hooks`];
/// - an LLVM intrinsic that belongs to no target. `llvm.trap` fails the launch.
#[derive(Clone, Debug, Default)]
pub struct Program {
    pub bitcode: Vec<u8>,
    /// A word that no other file's program has, for making global symbols.
    pub tag: String,
    pub kernels: Vec<Kernel>,
    /// Whether this is the CPU's own program for [`super::Tools`]. It has not been simplified or inlined, so it may call
    /// any built-in anywhere, and the C library. It keeps the host's attributes and instrumentation.
    pub is_verbatim: bool,
}

impl Program {
    /// The sum of its kernels' sizes.
    pub fn size(&self) -> usize {
        self.kernels.iter().map(|kernel| kernel.size).sum()
    }
}

/// What a kernel's attributes ask of one target, as keys and values that only its back end understands.
pub type Effects = Vec<(String, String)>;

/// A kernel function, which several names may share. An object whose kernel waits for the link step stores this.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Kernel {
    /// The function's name in the module: letters, digits and `_`. See [`super::names`].
    pub function: String,
    /// The table entry of its first name, without code.
    pub entry: attrrt_abi::Kernel,
    /// The effects on each target, by the target's name. Every target that the compiler of the kernel's file knew is
    /// listed. For any other, the attributes' meaning is lost, so the kernel cannot be built for it.
    pub effects: BTreeMap<String, Effects>,
    /// Whether the user's code asks for its sub-group. The use that the library's algorithms make of it does not count.
    #[serde(default)]
    pub sees_sub_group: bool,
    /// The symbol of the host's object for each of the entry's `variables`.
    #[serde(default)]
    pub variables: Vec<String>,
    /// Its sites, once it calls the checker.
    #[serde(skip)]
    pub checked: Option<attrrt_abi::checker::Checked>,
    /// About how many instructions it will have once its loops are unrolled, with those of the functions that it calls.
    /// It is known once the program is.
    #[serde(skip)]
    pub size: usize,
}

impl Kernel {
    /// What [`super::Backend::effects`] made of the kernel's attributes.
    pub fn effects_on(&self, target: &str) -> &[(String, String)] {
        self.effects.get(target).map_or(&[], Vec::as_slice)
    }
}

/// A kernel as the user's program knows it. Kernels that differ only in name share one function.
#[derive(Clone)]
pub struct KernelName {
    pub ids: Identifiers,
    /// The index among the program's kernels of the function that runs for this name.
    pub function: usize,
}

/// A program, and the targets to compile it for.
pub struct Build {
    pub program: Program,
    pub names: Vec<KernelName>,
    pub targets: Targets,
}
