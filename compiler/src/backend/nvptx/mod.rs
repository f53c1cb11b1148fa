//! The NVIDIA back end.

use super::{Error, Options, Program};

/// The GPU that code is built for when the command line names none.
pub const DEFAULT_SM: u32 = 75;

/// A program's GPU code.
pub struct Output {
    pub ptx: String,
    /// The code of each of the program's kernels.
    pub codes: Vec<attrrt_abi::gpu::Code>,
}

/// Compiles every kernel.
pub fn compile(_program: &Program, _options: &Options) -> Result<Output, Error> {
    Err(Error::Llvm("there is no NVPTX back end".into()))
}
