//! The NVIDIA back end as the rest of the compiler sees it.

use super::{DEFAULT_SM, OLDEST_SM, architecture, libdevice, ptxas};
use crate::backend::{
    Backend, Effects, Error, Facts, Finding, ModuleFormat, Options, Output, Places, Program, Request,
};
use attrrt_abi::nvptx::{TARGET, binary_name};
use generated::{Attr, NvptxTarget};
use std::path::PathBuf;

pub struct Nvptx;

impl Backend for Nvptx {
    fn facts(&self) -> &'static Facts {
        &Facts {
            name: TARGET,
            devices: "NVIDIA GPUs",
            spellings: "nvptx64-nvidia-cuda, nvidia_gpu_sm_NN",
            help: "  -fsycl-targets=nvptx64-nvidia-cuda fail unless code for NVIDIA GPUs can be built
  --cuda-gpu-arch=sm_75              make machine code for this NVIDIA GPU; the oldest one named limits the PTX
  -fgpu-flush-denormals-to-zero      a GPU takes subnormal floats for zero
  -fno-offload-fp32-prec-div         a GPU may approximate float division; also -sqrt
  -Xcuda-ptxas --maxrregcount=N      the most registers for a GPU's thread
  -Xcuda-ptxas -v                    show each GPU entry's registers and spills
  --cuda-path=DIR                    where nvvm/libdevice and bin/ptxas are; also read from CUDA_PATH
",
            is_optional: false,
            pass_macro: "__NVPTX__",
            macro_words: &["NVPTX", "SYCL_CUDA_ARCH"],
            pass_name: "gpu",
            takes_ptx: true,
            module: Some(ModuleFormat { name: "ptx", title: "PTX", extension: "ptx", comment: Some("//") }),
        }
    }

    fn answer_to(&self, name: &str, options: &mut Options) -> Result<Request, String> {
        match name.strip_prefix("nvidia_gpu_") {
            Some(gpu) => choose_gpu(gpu, options).map(|()| Request::Demand),
            None if name == "nvptx64" => Ok(Request::Demand),
            None => Ok(Request::Nothing),
        }
    }

    fn take_flag(&self, flag: &str, value: &str, options: &mut Options) -> Result<bool, String> {
        match flag {
            "--cuda-gpu-arch" | "--offload-arch" => choose_gpu(value, options).map(|()| true),
            _ => Ok(false),
        }
    }

    fn caveat(&self, options: &Options) -> Option<String> {
        let sm = options.sm.filter(|&sm| sm < OLDEST_SM)?;
        Some(format!(
            "sm_{sm} is not supported: the GPU code is built for sm_{OLDEST_SM}, and older GPUs cannot run it"
        ))
    }

    fn find_files(&self, places: &Places, options: &mut Options) -> Vec<Finding> {
        let files = [
            ("libdevice", libdevice::find(places), &mut options.libdevice),
            ("ptxas", ptxas::find(places), &mut options.ptxas),
        ];
        let note = |(name, found, option): (_, Result<PathBuf, _>, &mut Option<PathBuf>)| {
            *option = found.clone().ok();
            Finding { name, found: found.map(|path| path.display().to_string()) }
        };
        files.map(note).into()
    }

    fn set_spec_options(
        &self,
        is_built: bool,
        options: &Options,
        specs: &mut generated::Options,
    ) -> Result<(), String> {
        specs.nvptx = is_built;
        specs
            .set("sm", &options.sm.unwrap_or(DEFAULT_SM).to_string())
            .map_err(|error| format!("--cuda-gpu-arch: {error}"))
    }

    /// With `__attrcc_nvvm`, the prelude declares NVIDIA's built-ins.
    fn more_macros(&self, options: &Options) -> Vec<String> {
        vec![format!("__SYCL_CUDA_ARCH__={}0", architecture(options)), "__attrcc_nvvm".to_owned()]
    }

    fn effects(&self, attrs: &[Attr], specs: &generated::Options) -> Effects {
        let mut attributes = EntryAttributes::default();
        generated::lower_nvptx(specs, attrs, &mut attributes);
        attributes.0
    }

    fn compile(&self, program: &Program, options: &Options) -> Result<Output, Error> {
        let super::Output { ptx, mut codes } = super::compile(program, options)?;
        let mut output = Output::default();
        let mut gpus: Vec<u32> = options.named_sms.iter().copied().filter(|&sm| sm >= OLDEST_SM).collect();
        let is_embedded = !gpus.is_empty();
        gpus.extend((!is_embedded && options.shows_resources).then(|| architecture(options)));
        // A program runs without machine code, so only `--doctor` and a flag that needs it speak of a missing `ptxas`.
        for sm in gpus.into_iter().filter(|_| options.ptxas.is_some() || options.shows_resources) {
            match ptxas::assemble(&ptx, &mut codes, sm, options) {
                Ok(ptxas::Assembled { cubin, log }) => {
                    output.log += &log;
                    output.binaries.extend(is_embedded.then(|| (binary_name(sm), cubin)));
                }
                Err(why) => output.lacks.push(format!("this file has no machine code for sm_{sm}: {why}")),
            }
        }
        Ok(Output { module: ptx.into_bytes(), kernels: Output::describe(TARGET, codes.into_iter().map(Ok)), ..output })
    }

    fn compile_for_tools(&self, program: &Program, options: &Options) -> Result<Output, Error> {
        match options.shows_resources {
            true => self.compile(program, options),
            false => self.compile(program, &Options { ptxas: None, ..options.clone() }),
        }
    }

    fn binary_format(&self) -> Option<&'static ModuleFormat> {
        Some(&ModuleFormat {
            name: "cubin",
            title: "machine code for an NVIDIA GPU",
            extension: "cubin",
            comment: None,
        })
    }

    /// A file holds one cubin, which is that of the oldest GPU that was named.
    fn compile_binary(&self, program: &Program, options: &Options) -> Result<Output, Error> {
        let super::Output { ptx, mut codes } = super::compile(program, options)?;
        let sm = options.sm.unwrap_or(DEFAULT_SM).max(OLDEST_SM);
        let ptxas::Assembled { cubin, log } = ptxas::assemble(&ptx, &mut codes, sm, options)
            .map_err(|why| Error::Llvm(format!("cannot make machine code for sm_{sm}: {why}")))?;
        Ok(Output { module: cubin, log, ..Output::default() })
    }
}

/// Takes a name such as `sm_80`. PTX for the oldest GPU that is named runs on all of them.
fn choose_gpu(name: &str, options: &mut Options) -> Result<(), String> {
    let number = name.strip_prefix("sm_").and_then(|rest| rest.trim_end_matches(['a', 'f']).parse::<u32>().ok());
    let number = number.ok_or_else(|| format!("'{name}' is no NVIDIA GPU architecture; write one such as sm_80"))?;
    options.named_sms.insert(number);
    options.sm = Some(options.sm.map_or(number, |earlier| earlier.min(number)));
    Ok(())
}

/// The LLVM attributes of a kernel's entries, such as `"nvvm.reqntid"="8,4,2"`.
#[derive(Default)]
struct EntryAttributes(Effects);

impl NvptxTarget for EntryAttributes {
    fn function_attribute(&mut self, key: &str, values: &[i128]) {
        self.0.push((key.to_owned(), values.iter().map(i128::to_string).collect::<Vec<_>>().join(",")));
    }
}
