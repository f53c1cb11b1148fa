//! Makes machine code of PTX with NVIDIA's assembler, so that a program's first run waits for no compiler.

use super::{Options, ptx::part, toolkit};
use crate::backend::Places;
use attrrt_abi::nvptx::{Code, overlap};
use std::{
    io::{Seek, Write},
    path::PathBuf,
    process::Command,
};

const ADVICE: &str = "install a CUDA toolkit, or the PyPI package nvidia-cuda-nvcc-cu12, and name the folder that holds \
                      bin/ptxas with --cuda-path= or CUDA_PATH";

/// PTX of more bytes than this is assembled on every core, which gives the same machine code.
const LONG_TEXT: usize = 256 << 10;

/// The assembler's path, or else what `--doctor` says about its lack.
pub fn find(places: &Places) -> Result<PathBuf, String> {
    toolkit::find(places, "bin/ptxas", "a GPU that is named gets PTX, but no machine code", ADVICE)
}

pub struct Assembled {
    pub cubin: Vec<u8>,
    /// Each entry's registers and spills, if the options ask for them.
    pub log: String,
}

/// Assembles every entry for one GPU, and notes in `codes` which were made to overlap.
pub fn assemble(ptx: &str, codes: &mut [Code], sm: u32, options: &Options) -> Result<Assembled, String> {
    let path = options.ptxas.as_ref().ok_or_else(|| format!("ptxas was not found; {ADVICE}"))?;
    let mut command = Command::new(path);
    command.arg(format!("--gpu-name=sm_{sm}")).args(["-", "--output-file=/dev/stdout"]);
    command.args(options.debug.then_some("--generate-line-info")).args(options.shows_resources.then_some("--verbose"));
    command.args((ptx.len() > LONG_TEXT).then_some("--split-compile=0"));
    let run = |mut input: std::fs::File| {
        input.write_all(for_gpu(ptx, codes, sm).as_bytes())?;
        input.rewind()?;
        command.stdin(input).output()
    };
    let output =
        tempfile::tempfile().and_then(run).map_err(|error| format!("cannot run {}: {error}", path.display()))?;
    let log = String::from_utf8_lossy(&output.stderr).into_owned();
    if !output.status.success() {
        return Err(format!("{} failed ({})\n{log}", path.display(), output.status).trim_end().to_owned());
    }
    Ok(Assembled { cubin: output.stdout, log: if options.shows_resources { log } else { String::new() } })
}

/// The PTX with its entries made to overlap, where the GPU can do that.
fn for_gpu(ptx: &str, codes: &mut [Code], sm: u32) -> String {
    let shared = &ptx[..codes.first().map_or(0, |code| code.shared_text as usize)];
    let Some(mut text) = overlap::shared_text(shared).filter(|_| sm >= overlap::FIRST_SM) else { return ptx.into() };
    for entry in codes.iter_mut().flat_map(|code| [&mut code.tuned.entry, &mut code.general]) {
        let own = part(ptx, entry.text);
        entry.overlaps = overlap::can_wait_first(own, shared);
        text.push_str(&overlap::entry(own, entry.overlaps));
    }
    text
}
