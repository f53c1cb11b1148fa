//! The processors that code is generated for.

use crate::ir::{Attribute, Context, Machine, Module, Slot, Value, host_cpu};
use attrrt_abi::cpu::Level;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    cpu: String,
    features: String,
    pub level: Level,
}

impl Target {
    /// The processor to be fast on and the oldest one to run on. Both are what `-march` named, if anything.
    pub fn choose(march: Option<&str>) -> Result<(Target, Target), String> {
        let named = match march {
            None => return Ok((Target::of(Level::of_this_machine()), Target::of(Level::Baseline))),
            Some("native") => {
                let (cpu, features) = host_cpu();
                Target { cpu, features, level: Level::of_this_machine() }
            }
            Some(cpu) => Target { cpu: cpu.to_owned(), features: String::new(), level: level_of(cpu)? },
        };
        Ok((named.clone(), named))
    }

    fn of(level: Level) -> Target {
        let cpu = match level {
            Level::Baseline => "x86-64",
            Level::Avx2 => "x86-64-v3",
            Level::Avx512 => "x86-64-v4",
        };
        Target { cpu: cpu.to_owned(), features: String::new(), level }
    }

    pub fn machine(&self) -> Result<Machine, String> {
        Machine::x86(&self.cpu, &self.features)
    }

    /// The number of 32-bit values in a vector register.
    pub fn lanes(&self) -> u32 {
        match self.level {
            Level::Baseline => 4,
            Level::Avx2 => 8,
            Level::Avx512 => 16,
        }
    }

    pub fn vector_registers(&self) -> u32 {
        if self.level == Level::Avx512 { 32 } else { 16 }
    }

    /// Whether one instruction loads or stores some of a row of elements of so many bytes.
    pub fn masks_elements(&self, bytes: u64) -> bool {
        self.level == Level::Avx512 || self.level == Level::Avx2 && bytes >= 4
    }

    /// Whether one instruction gathers such elements or, if it `stores`, scatters them.
    pub fn scatters_elements(&self, bytes: u64, stores: bool) -> bool {
        bytes >= 4 && (self.level == Level::Avx512 || self.level == Level::Avx2 && !stores)
    }

    pub fn name(&self) -> &'static str {
        match self.level {
            Level::Baseline => "SSE2",
            Level::Avx2 => "AVX2",
            Level::Avx512 => "AVX-512",
        }
    }

    /// Has a function compiled for this processor, at its full vector width.
    pub fn apply(&self, function: Value) {
        let bits = (self.lanes() * 32).to_string();
        let tune = if self.cpu.starts_with("x86-64") { "generic" } else { &self.cpu };
        // LLVM uses AVX2's gathers only if it is told that they are fast.
        let features = [self.features.as_str(), if self.level == Level::Avx2 { "+fast-gather" } else { "" }].join(",");
        for (key, value) in [
            ("target-cpu", self.cpu.as_str()),
            ("tune-cpu", tune),
            ("target-features", features.trim_matches(',')),
            ("prefer-vector-width", &bits),
            ("min-legal-vector-width", &bits),
            ("no-trapping-math", "true"),
        ] {
            function.add_attribute(Slot::Function, Attribute::Text(key, value));
        }
        function.add_attribute(Slot::Function, Attribute::Flag("nounwind"));
    }
}

/// LLVM's C API cannot list a processor's features, so this looks at the code that LLVM generates for it.
fn level_of(cpu: &str) -> Result<Level, String> {
    let probe = "define <32 x i16> @probe(<32 x i16> %a, <32 x i16> %b) {
                   %product = mul <32 x i16> %a, %b
                   ret <32 x i16> %product
                 }";
    let context = Context::create();
    let (module, machine) = (Module::parse(&context, probe.as_bytes())?, Machine::x86(cpu, "")?);
    module.retarget(&machine);
    let assembly = machine.assembly(&module)?;
    let uses = |register| assembly.lines().any(|line| line.contains("pmullw") && line.contains(register));
    Ok(if uses("zmm") {
        Level::Avx512
    } else if uses("ymm") {
        Level::Avx2
    } else {
        Level::Baseline
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_named_processor_has_its_level() {
        for (cpu, level) in [
            ("x86-64-v2", Level::Baseline),
            ("sandybridge", Level::Baseline),
            ("haswell", Level::Avx2),
            ("znver3", Level::Avx2),
            ("skylake-avx512", Level::Avx512),
            ("znver4", Level::Avx512),
        ] {
            assert_eq!(level_of(cpu), Ok(level), "{cpu}");
        }
    }
}
