//! What the command line says about device code.

use super::{Request, Target, Targets, Tools, tools::DebugLevel};
use crate::{diagnostic::Diagnostic, source::Place};
use attrrt_abi::cpu::SUB_GROUP_SIZES;
use generated::{Problem, Severity};
use serde::{Deserialize, Serialize};
use std::{collections::BTreeSet, path::PathBuf};

/// The flags that back ends read. Each heeds those that apply to its devices.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Options {
    /// The processor that `-march` named, which may be `native`.
    pub cpu: Option<String>,
    /// Whether `-fsycl-targets` names the CPU itself, which asks for the fastest CPU code however long that takes.
    #[serde(default)]
    pub names_cpu: bool,
    /// Whether the flags name GPUs and nothing that runs on a CPU, so that the CPU's code is worth little time.
    #[serde(default)]
    pub names_gpus_alone: bool,
    /// The oldest GPU to run on, such as 80 for `sm_80`, if one was named.
    pub sm: Option<u32>,
    /// Every GPU that was named, each of which gets machine code.
    #[serde(default)]
    pub named_sms: BTreeSet<u32>,
    /// The sub-group size for the kernels that require none, if one was named. An NVIDIA GPU has no choice.
    pub sub_group: Option<u32>,
    /// NVIDIA's `libdevice.10.bc`, if it was found.
    #[serde(skip)]
    pub libdevice: Option<PathBuf>,
    /// NVIDIA's assembler, if it was found.
    #[serde(skip)]
    pub ptxas: Option<PathBuf>,
    /// Whether to show what the assembler says of each entry's registers and spills.
    #[serde(default)]
    pub shows_resources: bool,
    /// Whether `-ffast-math` is in force. Instructions carry their own flags either way.
    pub fast_math: bool,
    /// For a GPU's `float`: whether subnormal numbers count as zero, and whether division and the square root are
    /// correctly rounded. Where no flag says, `fast_math` decides.
    #[serde(default)]
    pub flush_denormals: Option<bool>,
    #[serde(default)]
    pub precise_division: Option<bool>,
    #[serde(default)]
    pub precise_sqrt: Option<bool>,
    /// The most registers that a GPU's thread may use, in the kernels that have no limit of their own.
    #[serde(default)]
    pub max_registers: Option<u32>,
    /// Whether the module has debug information that must reach the output.
    pub debug: bool,
    /// Whether `-fsanitize=sycl` is in force.
    #[serde(default)]
    pub checks: bool,
}

impl Options {
    /// These options with the files that were found for `other`. Paths are not stored, since an object may be linked on
    /// another machine.
    pub fn with_files_of(&self, other: &Self) -> Self {
        Self { libdevice: other.libdevice.clone(), ptxas: other.ptxas.clone(), ..self.clone() }
    }
}

/// Which targets to build, and how. An object whose kernels wait for the link step stores these.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Settings {
    /// The targets to build for. The CPU is always among them.
    pub targets: Targets,
    /// Those for which being unable to build is an error, because a flag asked for them.
    pub demanded: Targets,
    /// Those that a flag has named. A later `-fsycl-targets` does not take them away.
    #[serde(default)]
    pub named: Targets,
    /// Whether `-Rpass` and `-Rpass-missed` were given.
    pub remarks: bool,
    pub missed_remarks: bool,
    pub backend: Options,
    #[serde(default)]
    pub tools: Tools,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            targets: Target::all().collect(),
            demanded: Targets::NONE,
            named: Targets::NONE,
            remarks: false,
            missed_remarks: false,
            backend: Options::default(),
            tools: Tools::default(),
        }
    }
}

impl Settings {
    /// The warning that `what`, such as "this file", goes without code for some optional targets. Unless a flag named one
    /// of them, it is shown only on request.
    pub fn omission(&self, what: &str, place: Option<Place>, targets: Targets, why: &str) -> Diagnostic {
        let message = format!("{what} has no code for {}: {why}", targets.describe());
        let severity = if targets.without(self.named) == targets { Severity::Off } else { Severity::Warning };
        Diagnostic { severity, ..Diagnostic::new(Problem::KernelLeftOut, place, message) }
    }

    /// The targets that must not make this build fail: see [`super::Facts::is_optional`].
    pub fn optional(&self) -> Targets {
        Target::all().filter(|target| target.facts().is_optional).collect::<Targets>().without(self.demanded)
    }

    /// Whether a text or a program is for optional targets alone, so that the build can do without it.
    pub fn are_optional(&self, targets: impl Into<Targets>) -> bool {
        let targets = targets.into();
        !targets.is_empty() && targets.without(self.optional()).is_empty()
    }

    /// A key that sorts a file's texts: a GPU's before the CPU's, and those of optional targets last. Reports show the
    /// first, and its slots come first in an argument block.
    pub fn rank(&self, targets: Targets) -> impl Ord + use<> {
        let gpu = targets.without(self.optional()).without(Target::CPU).iter().next();
        (self.are_optional(targets), gpu.is_none(), gpu)
    }

    /// Takes the value of `-fsycl-targets`.
    pub fn choose_targets(&mut self, list: &str) -> Result<(), String> {
        self.targets = self.named.with(Target::CPU);
        for item in list.split(',') {
            let mut is_known = false;
            for target in Target::all() {
                let request =
                    target.backend().answer_to(item.split('-').next().unwrap_or_default(), &mut self.backend)?;
                self.request(target, request);
                is_known |= request != Request::Nothing;
            }
            if !is_known {
                let others = Target::all().filter(|&target| target != Target::CPU);
                return Err(format!(
                    "the target '{item}' is not supported; the targets are {} and, for the CPU alone, {}",
                    others.map(|target| target.facts().spellings).collect::<Vec<_>>().join(", "),
                    Target::CPU.facts().spellings
                ));
            }
        }
        Ok(())
    }

    /// Takes `flag=value` if it is one back end's own, such as `--cuda-gpu-arch=sm_80`. Returns whether it was.
    pub fn take_target_flag(&mut self, flag: &str, value: &str) -> Result<bool, String> {
        for target in Target::all() {
            if target.backend().take_flag(flag, value, &mut self.backend)? {
                self.request(target, Request::Demand);
                return Ok(true);
            }
        }
        Ok(false)
    }

    pub fn request(&mut self, target: Target, request: Request) {
        if request != Request::Nothing {
            (self.targets, self.named) = (self.targets.with(target), self.named.with(target));
        }
        if request == Request::Demand {
            self.demanded = self.demanded.with(target);
            self.backend.names_gpus_alone = !self.demanded.contains(Target::CPU);
        }
    }

    /// Adds the optional targets of another file, each as strongly as that file asked for it.
    pub fn add_optional_of(&mut self, other: &Self) {
        let others: Targets = Target::all().filter(|target| !target.facts().is_optional).collect();
        self.targets = self.targets.with(other.targets.without(others));
        self.named = self.named.with(other.named.without(others));
        self.demanded = self.demanded.with(other.demanded.without(others));
    }

    /// Whether the CPU gets verbatim code. The checker's code comes before that.
    pub fn is_verbatim(&self) -> bool {
        self.tools.wants_verbatim() && !self.backend.checks
    }

    /// Builds for the checker, which runs kernels on the CPU alone.
    pub fn choose_checker(&mut self) {
        (self.targets, self.demanded, self.named) = (Target::CPU.into(), Target::CPU.into(), Targets::NONE);
        self.backend.checks = true;
    }

    /// Takes the value of `--maxrregcount`.
    pub fn limit_registers(&mut self, count: &str) -> Result<(), String> {
        let limit = count.parse().ok().filter(|&limit| limit > 0);
        self.backend.max_registers =
            Some(limit.ok_or_else(|| format!("'--maxrregcount' takes a positive number, not '{count}'"))?);
        Ok(())
    }

    /// Takes a flag about a GPU's single-precision arithmetic. Returns whether it was one.
    pub fn choose_precision(&mut self, flag: &str) -> bool {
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
    pub fn choose_sub_group(&mut self, size: &str) -> Result<(), String> {
        self.backend.sub_group = SUB_GROUP_SIZES.into_iter().find(|known| known.to_string() == size);
        if self.backend.sub_group.is_none() && !matches!(size, "auto" | "primary") {
            return Err(format!("'{size}' is no sub-group size; write 'auto' or one of {SUB_GROUP_SIZES:?}"));
        }
        Ok(())
    }

    /// Takes note of a flag that is Clang's.
    pub fn observe(&mut self, flag: &str) {
        self.tools.observe(flag);
        match flag.split_once('=').unwrap_or((flag, "")) {
            ("-march", cpu) => self.backend.cpu = Some(cpu.to_owned()),
            ("-ffast-math" | "-Ofast", _) | ("-ffp-model", "fast" | "aggressive") => self.backend.fast_math = true,
            ("-fno-fast-math" | "-ffp-model", _) => self.backend.fast_math = false,
            ("-Rpass", _) => self.remarks = true,
            ("-Rpass-missed" | "-Rpass-analysis", _) => self.missed_remarks = true,
            _ if let Some(debug) = DebugLevel::of(flag) => self.backend.debug = debug != DebugLevel::Nothing,
            _ => {}
        }
    }
}
