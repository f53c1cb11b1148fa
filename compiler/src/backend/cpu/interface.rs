//! The CPU back end as the rest of the compiler sees it.

use crate::backend::{Backend, Error, Facts, Options, Output, Program, Remark, Request};
use attrrt_abi::cpu::TARGET;

pub struct Cpu;

impl Backend for Cpu {
    fn facts(&self) -> &'static Facts {
        &Facts {
            name: TARGET,
            devices: "the CPU device",
            spellings: "spir64_x86_64",
            help: "  -fsycl-targets=spir64_x86_64       build for the CPU alone, with no limit on compile time
  -march=CPU                         the processor for host code and CPU kernels
  -fsycl-default-sub-group-size=8    narrower sub-groups than 32, on all but NVIDIA GPUs
",
            is_optional: false,
            pass_macro: "__SYCL_NATIVE_CPU__",
            macro_words: &["NATIVE_CPU"],
            pass_name: "cpu",
            takes_ptx: false,
            module: None,
        }
    }

    /// A program that DPC++ builds for any of these runs on a CPU.
    fn answer_to(&self, name: &str, options: &mut Options) -> Result<Request, String> {
        let is_own = matches!(name, "spir64_x86_64" | "x86_64" | "native_cpu");
        options.names_cpu |= is_own;
        Ok(if is_own || name == "spir64" { Request::Demand } else { Request::Nothing })
    }

    fn compile(&self, program: &Program, options: &Options) -> Result<Output, Error> {
        let super::Output { objects, for_clang, functions, codes, remarks } = super::compile(program, options)?;
        let remarks = remarks.into_iter().enumerate().flat_map(|(kernel, remark)| {
            let savings = remark.savings.into_iter().map(move |message| Remark { kernel, is_missed: true, message });
            [Remark { kernel, is_missed: !remark.vectorised, message: remark.message }].into_iter().chain(savings)
        });
        let kernels = Output::describe(TARGET, codes.into_iter().map(Ok));
        Ok(Output { kernels, objects, functions, for_clang, remarks: remarks.collect(), ..Output::default() })
    }
}
