//! The CPU back end.

use super::{Error, Options, Program};

/// A program's CPU code.
pub struct Output {
    /// A position-independent ELF object.
    pub object: Vec<u8>,
    /// Its hidden, weak symbols that make up the image's `cpu_functions`, in order.
    pub functions: Vec<String>,
    /// The code of each of the program's kernels.
    pub codes: Vec<attrrt_abi::cpu::Code>,
    /// What became of each kernel, for `-Rpass`.
    pub remarks: Vec<Remark>,
}

/// Whether a kernel was vectorised, and how or why not.
pub struct Remark {
    pub vectorised: bool,
    pub message: String,
}

/// Compiles every kernel.
pub fn compile(_program: &Program, _options: &Options) -> Result<Output, Error> {
    Err(Error::Llvm("there is no CPU back end".into()))
}
