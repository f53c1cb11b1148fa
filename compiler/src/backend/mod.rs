//! The back ends, which turn portable device code into code for one kind of device each.
//!
//! A back end implements [`Backend`] and has a line in [`BACKENDS`]. The rest of the compiler knows it only as a
//! [`Target`]. It asks the back end which flags name it, which macros its device pass defines and what the specs'
//! attributes mean for it, and in the end hands it a [`Program`]. A back end knows none of the compiler's steps.

mod batches;
pub mod cpu;
pub mod gpu;
pub mod hooks;
mod inlining;
pub mod names;
pub mod nvptx;
mod program;
mod settings;
pub mod spirv;
mod targets;
mod tools;

pub use program::{Build, Effects, Kernel, KernelName, Program};
pub use settings::{Options, Settings};
pub use targets::{Target, Targets};
pub use tools::{Tools, is_gcov};

use generated::{Attr, Problem};
use std::path::Path;

/// Every back end. The CPU comes first, since it is built whatever the flags say: see [`Target::CPU`].
const BACKENDS: &[&dyn Backend] = &[
    &cpu::Cpu,     // x86-64 machine code
    &nvptx::Nvptx, // PTX for NVIDIA GPUs
    &spirv::Spirv, // SPIR-V for OpenCL devices
];

/// Gives each cycle one entry. `fix-irreducible` miscompiles a branch that has more than one of the edges it redirects,
/// so the passes before it split those.
const UNTANGLE: &str = "lower-switch,unreachableblockelim,break-crit-edges,fix-irreducible";

/// A code generator for one kind of device. The methods come in the order in which a compile calls them.
pub trait Backend: Sync {
    fn facts(&self) -> &'static Facts;

    /// What one item of `-fsycl-targets` asks of this target. `name` is the item up to its first `-`, such as
    /// `nvptx64`. Several back ends may answer to one name.
    fn answer_to(&self, name: &str, options: &mut Options) -> Result<Request, String>;

    /// Takes `flag=value`, if it is a flag of this target's own. Using one demands the target.
    fn take_flag(&self, _flag: &str, _value: &str, _options: &mut Options) -> Result<bool, String> {
        Ok(false)
    }

    /// A warning for options that the back end accepts but cannot follow exactly.
    fn caveat(&self, _options: &Options) -> Option<String> {
        None
    }

    /// Looks for the files that the back end needs, and notes them in `options`. `--doctor` prints the findings.
    fn find_files(&self, _places: &Places, _options: &mut Options) -> Vec<Finding> {
        Vec::new()
    }

    /// Sets the options of the specs that describe this target, on which attributes' rules may depend.
    fn set_spec_options(
        &self,
        _is_built: bool,
        _options: &Options,
        _specs: &mut generated::Options,
    ) -> Result<(), String> {
        Ok(())
    }

    /// The macros that its device pass defines besides `__SYCL_DEVICE_ONLY__` and [`Facts::pass_macro`], each as `NAME`
    /// or `NAME=VALUE`.
    fn more_macros(&self, _options: &Options) -> Vec<String> {
        Vec::new()
    }

    /// What a kernel's attributes mean for this target, by its part of `specs/targets.toml`. The result comes back to
    /// [`Backend::compile`] in [`Kernel::effects_on`], perhaps after it was stored in an object file.
    fn effects(&self, _attrs: &[Attr], _specs: &generated::Options) -> Effects {
        Effects::new()
    }

    /// Compiles a program. Back ends run side by side, so each needs an LLVM context of its own.
    fn compile(&self, program: &Program, options: &Options) -> Result<Output, Error>;

    /// Compiles a program for `--emit`, whose module other tools read.
    fn compile_for_tools(&self, program: &Program, options: &Options) -> Result<Output, Error> {
        self.compile(program, options)
    }

    /// The form of the machine code that the back end can make of its module, if any.
    fn binary_format(&self) -> Option<&'static ModuleFormat> {
        None
    }

    /// Compiles a program for `--emit`, with that machine code in place of the module.
    fn compile_binary(&self, program: &Program, options: &Options) -> Result<Output, Error> {
        self.compile_for_tools(program, options)
    }
}

/// What is constant about a target.
pub struct Facts {
    /// Its name in object files, which is its `TARGET` in `attrrt_abi`.
    pub name: &'static str,
    /// Its devices, for use in a sentence: "NVIDIA GPUs".
    pub devices: &'static str,
    /// The items of `-fsycl-targets` to suggest for it, for use in a sentence.
    pub spellings: &'static str,
    /// Its lines in `--help`, each with two spaces before it and a newline after it.
    pub help: &'static str,
    /// Whether a build that does not demand this target goes on without it, with a warning, where the target's text does
    /// not compile or its back end refuses a kernel.
    pub is_optional: bool,
    /// The macro that its device pass defines as 1, and that no other does.
    pub pass_macro: &'static str,
    /// A part of the name of each macro that its pass defines. A file that holds none of these needs no pass for it.
    /// A part is better than the whole name, since a program may paste a name together with `##`.
    pub macro_words: &'static [&'static str],
    /// What `-save-temps` puts in the names of its pass's files, as `gpu` is in `main.gpu.ii`.
    pub pass_name: &'static str,
    /// Whether `asm` statements in its device pass are PTX. For any other target they are an error.
    pub takes_ptx: bool,
    /// The form of [`Output::module`], if it has one.
    pub module: Option<ModuleFormat>,
}

/// How a target's module is written to a file of its own.
pub struct ModuleFormat {
    /// The value of `--emit` that writes it.
    pub name: &'static str,
    /// What `--help` calls it: "PTX".
    pub title: &'static str,
    /// The extension of its file under `-save-temps`.
    pub extension: &'static str,
    /// What starts a comment, if the module is text. A binary module has `None`.
    pub comment: Option<&'static str>,
}

/// What an item of `-fsycl-targets` asks of a target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Request {
    /// The item is not about this target.
    Nothing,
    /// Build it, as a default build would.
    Build,
    /// Build it, or fail.
    Demand,
}

/// Where back ends look for their files.
pub struct Places<'a> {
    /// The value of `--cuda-path`.
    pub cuda_path: Option<&'a Path>,
    /// The folder for other makers' files that were installed along with attrcc.
    pub bundled: &'a Path,
}

/// A line of `--doctor` about a file that a back end needs.
pub struct Finding {
    pub name: &'static str,
    /// Where it is, or else what its lack means and what to do.
    pub found: Result<String, String>,
}

/// A program's code for one target.
#[derive(Default)]
pub struct Output {
    /// What the runtime hands to the device's driver, such as PTX. The image holds it under the target's name.
    pub module: Vec<u8>,
    /// For each of the program's kernels, its entry in the table or the reason why it has no code. A refusal is an
    /// error unless the target is optional.
    pub kernels: Vec<Result<attrrt_abi::Build, String>>,
    /// Object files to link with the host's code, and their functions, whose addresses start the image's list of
    /// addresses. So only one target can have any, and that is the CPU.
    pub objects: Vec<Vec<u8>>,
    pub functions: Vec<String>,
    /// Bitcode that Clang must make one more of those objects of, as it compiles the host's code.
    pub for_clang: Option<Vec<u8>>,
    pub remarks: Vec<Remark>,
    /// The module as machine code for the devices that were named, each with its name in the image.
    pub binaries: Vec<(String, Vec<u8>)>,
    /// For each named device that goes without machine code, a sentence that says why.
    pub lacks: Vec<String>,
    /// What another maker's tool had to say, because a flag asked it to.
    pub log: String,
}

impl Output {
    /// Makes [`Output::kernels`] of a target's own descriptions of code.
    pub fn describe<Code: serde::Serialize>(
        target: &str,
        codes: impl IntoIterator<Item = Result<Code, String>>,
    ) -> Vec<Result<attrrt_abi::Build, String>> {
        let build = |code| attrrt_abi::Build::new(target, &code).map_err(|error| error.to_string());
        codes.into_iter().map(|code| code.and_then(build)).collect()
    }
}

/// What `-Rpass` or `-Rpass-missed` prints about a kernel, which is given by its index.
pub struct Remark {
    pub kernel: usize,
    pub is_missed: bool,
    pub message: String,
}

/// Why a back end made no code at all.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Error {
    /// A file that the kernels need is not installed. Unless the target was demanded, that is only the warning
    /// `problem`. `need` follows "the kernels'" in a sentence, and `advice` says how to get the file.
    MissingFile { problem: Problem, need: &'static str, advice: &'static str },
    /// A kernel, given by its index, does what this target cannot.
    Unsupported { kernel: usize, message: String },
    /// LLVM failed, or the options name something that it lacks.
    Llvm(String),
}
