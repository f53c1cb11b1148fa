//! What the command line says about device code.

use crate::backend::{self, nvptx::OLDEST_SM};
use attrrt_abi::cpu::SUB_GROUP_SIZES;
use serde::{Deserialize, Serialize};

/// An object whose kernels wait for the link step stores these.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Settings {
    /// Whether to build GPU code.
    pub gpu: bool,
    /// Whether a flag asked for it, so that being unable to is an error.
    pub gpu_demanded: bool,
    /// Whether a flag asked for CPU code too. It is built either way, if the file's text for the CPU compiles.
    #[serde(default)]
    pub cpu_demanded: bool,
    pub remarks: bool,
    pub missed_remarks: bool,
    pub backend: backend::Options,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            gpu: true,
            gpu_demanded: false,
            cpu_demanded: false,
            remarks: false,
            missed_remarks: false,
            backend: Default::default(),
        }
    }
}

impl Settings {
    /// Takes the value of `-fsycl-targets`.
    pub(super) fn choose_targets(&mut self, targets: &str) -> Result<(), String> {
        self.gpu = self.gpu_demanded;
        for target in targets.split(',') {
            match target.split('-').next().unwrap_or_default() {
                "nvptx64" => (self.gpu, self.gpu_demanded) = (true, true),
                "spir64" | "spir64_x86_64" | "x86_64" | "native_cpu" => self.cpu_demanded = true,
                name => match name.strip_prefix("nvidia_gpu_") {
                    Some(gpu) => self.choose_gpu(gpu)?,
                    None => {
                        return Err(format!(
                            "the target '{target}' is not supported; the targets are nvptx64-nvidia-cuda, \
                             nvidia_gpu_sm_NN and, for the CPU alone, spir64_x86_64"
                        ));
                    }
                },
            }
        }
        Ok(())
    }

    /// Takes a name such as `sm_80`. PTX for the oldest GPU that is named runs on all of them.
    pub(super) fn choose_gpu(&mut self, name: &str) -> Result<(), String> {
        let number = name.strip_prefix("sm_").and_then(|rest| rest.trim_end_matches(['a', 'f']).parse::<u32>().ok());
        let number =
            number.ok_or_else(|| format!("'{name}' is no NVIDIA GPU architecture; write one such as sm_80"))?;
        self.backend.sm = Some(self.backend.sm.map_or(number, |earlier| earlier.min(number)));
        (self.gpu, self.gpu_demanded) = (true, true);
        Ok(())
    }

    /// What to tell a user who named a GPU that is older than any we build for.
    pub(super) fn unmet_wish(&self) -> Option<String> {
        let sm = self.backend.sm.filter(|&sm| sm < OLDEST_SM)?;
        Some(format!(
            "sm_{sm} is not supported: the GPU code is built for sm_{OLDEST_SM}, and older GPUs cannot run it"
        ))
    }

    /// Takes the value of `--maxrregcount`.
    pub(super) fn limit_registers(&mut self, count: &str) -> Result<(), String> {
        let limit = count.parse().ok().filter(|&limit| limit > 0);
        self.backend.max_registers =
            Some(limit.ok_or_else(|| format!("'--maxrregcount' takes a positive number, not '{count}'"))?);
        Ok(())
    }

    /// Takes a flag about a GPU's single-precision arithmetic. Returns whether it was one.
    pub(super) fn choose_precision(&mut self, flag: &str) -> bool {
        let (name, is_on) =
            flag.strip_prefix("-fno-").map_or((flag.strip_prefix("-f"), true), |name| (Some(name), false));
        let wish = match name {
            Some("gpu-flush-denormals-to-zero" | "cuda-flush-denormals-to-zero") => &mut self.backend.flush_denormals,
            Some("offload-fp32-prec-div") => &mut self.backend.precise_division,
            Some("offload-fp32-prec-sqrt" | "sycl-fp32-prec-sqrt" | "cuda-prec-sqrt") => &mut self.backend.precise_sqrt,
            _ => return false,
        };
        *wish = Some(is_on);
        true
    }

    /// Takes the value of `-fsycl-default-sub-group-size`.
    pub(super) fn choose_sub_group(&mut self, size: &str) -> Result<(), String> {
        self.backend.sub_group = SUB_GROUP_SIZES.into_iter().find(|known| known.to_string() == size);
        if self.backend.sub_group.is_none() && !matches!(size, "auto" | "primary") {
            return Err(format!("'{size}' is no sub-group size; write 'auto' or one of {SUB_GROUP_SIZES:?}"));
        }
        Ok(())
    }

    /// Takes note of a flag that is Clang's.
    pub(super) fn observe(&mut self, flag: &str) {
        match flag.split_once('=').unwrap_or((flag, "")) {
            ("-march", cpu) => self.backend.cpu = Some(cpu.to_owned()),
            ("-ffast-math" | "-Ofast", _) | ("-ffp-model", "fast" | "aggressive") => self.backend.fast_math = true,
            ("-fno-fast-math" | "-ffp-model", _) => self.backend.fast_math = false,
            ("-Rpass", _) => self.remarks = true,
            ("-Rpass-missed" | "-Rpass-analysis", _) => self.missed_remarks = true,
            ("-g0" | "-ggdb0", _) => self.backend.debug = false,
            ("-g" | "-g1" | "-g2" | "-g3" | "-gline-tables-only" | "-gmlt" | "-glldb", _) => self.backend.debug = true,
            (name, _) if name.starts_with("-ggdb") || name.starts_with("-gdwarf") => self.backend.debug = true,
            _ => {}
        }
    }
}
