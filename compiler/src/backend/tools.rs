//! The flags that ask for a debugger, a sanitizer or coverage to see into kernels.
//!
//! With any of them the CPU gets *verbatim* code: the kernel's functions as Clang parsed them, which Clang then compiles
//! as it does the host's. Every other target gets its usual code, without the instrumentation.

use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// The values of `-fsanitize` that add no checks to kernels.
const OTHER_SANITIZERS: [&str; 15] = [
    "thread",
    "memory",
    "leak",
    "hwaddress",
    "dataflow",
    "numerical",
    "realtime",
    "type",
    "scudo",
    "safe-stack",
    "shadow-call-stack",
    "cfi",
    "kcfi",
    "fuzzer",
    "fuzzer-no-link",
];

/// How much debug information a flag asks for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum DebugLevel {
    Nothing,
    Lines,
    Variables,
}

impl DebugLevel {
    pub fn of(flag: &str) -> Option<DebugLevel> {
        match flag {
            "-g0" | "-ggdb0" => Some(DebugLevel::Nothing),
            "-g1" | "-ggdb1" | "-gline-tables-only" | "-gmlt" => Some(DebugLevel::Lines),
            "-g" | "-g2" | "-g3" | "-glldb" => Some(DebugLevel::Variables),
            _ => (flag.starts_with("-ggdb") || flag.starts_with("-gdwarf")).then_some(DebugLevel::Variables),
        }
    }
}

/// Whether a flag asks for gcov's counters, which are placed by debug information.
pub fn is_gcov(flag: &str) -> bool {
    matches!(flag, "--coverage" | "-coverage" | "-fprofile-arcs" | "-ftest-coverage")
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Tools {
    /// What follows `-O` in the last such flag, and in the last that was meant for devices alone.
    level: Option<String>,
    device_level: Option<String>,
    /// Whether debug information has variables, and not only lines.
    describes_variables: bool,
    sanitizers: BTreeSet<String>,
    /// Whether there is source-based coverage, and whether there is gcov's.
    pub counts_regions: bool,
    pub counts_arcs: bool,
}

impl Tools {
    /// Takes note of a flag that is Clang's.
    pub fn observe(&mut self, flag: &str) {
        match flag.split_once('=').unwrap_or((flag, "")) {
            ("-fsanitize", names) => {
                let checks = |name: &&str| !OTHER_SANITIZERS.contains(name) && !name.starts_with("cfi-");
                self.sanitizers.extend(names.split(',').filter(checks).map(str::to_owned));
            }
            ("-fno-sanitize", names) => {
                self.sanitizers.retain(|kept| names.split(',').all(|name| name != kept && name != "all"));
            }
            ("-fcoverage-mapping" | "-fno-coverage-mapping", _) => self.counts_regions = !flag.starts_with("-fno-"),
            _ if is_gcov(flag) => self.counts_arcs = true,
            _ if let Some(debug) = DebugLevel::of(flag) => self.describes_variables = debug == DebugLevel::Variables,
            _ if let Some(level) = flag.strip_prefix("-O") => self.level = Some(level.to_owned()),
            _ => {}
        }
    }

    /// Takes the level of an `-O` flag that was meant for devices alone.
    pub fn optimise_devices(&mut self, level: &str) {
        self.device_level = Some(level.to_owned());
    }

    /// What follows `-O` when verbatim code is compiled.
    pub fn level(&self) -> &str {
        self.device_level.as_deref().or(self.level.as_deref()).unwrap_or("0")
    }

    /// Whether any of these flags needs verbatim code.
    pub fn wants_verbatim(&self) -> bool {
        let is_for_debugger = self.describes_variables && matches!(self.level(), "0" | "g");
        is_for_debugger || !self.sanitizers.is_empty() || self.counts_regions || self.counts_arcs
    }

    /// Adds the wishes of another file whose code goes into the same kernels.
    pub fn add(&mut self, other: &Tools) {
        if other.wants_verbatim() && !self.wants_verbatim() {
            *self = other.clone();
        }
        self.counts_regions |= other.counts_regions;
        self.counts_arcs |= other.counts_arcs;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_debugger_or_instrumentation_costs_kernels_their_speed() {
        let wants_verbatim = |flags: &str| {
            let mut tools = Tools::default();
            flags.split(' ').for_each(|flag| tools.observe(flag));
            tools.wants_verbatim()
        };
        for flags in ["-g", "-O2 -ggdb3 -O0", "-Og -g", "-O3 --coverage", "-fsanitize=leak,address -fno-sanitize=leak"]
        {
            assert!(wants_verbatim(flags), "{flags}");
        }
        for flags in ["-O0", "-g -O", "-g -g0", "-g1", "-fsanitize=thread", "-fsanitize=undefined -fno-sanitize=all"] {
            assert!(!wants_verbatim(flags), "{flags}");
        }
    }
}
