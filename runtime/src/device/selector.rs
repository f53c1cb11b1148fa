//! `ONEAPI_DEVICE_SELECTOR`: terms such as `cuda:0,1` or `!*:gpu`, with `;` between them.

use super::Backend;
use crate::error::{Error, Result};

pub const VARIABLE: &str = "ONEAPI_DEVICE_SELECTOR";

#[derive(Clone, Debug, Default)]
pub struct Selector {
    accepted: Vec<Pattern>,
    discarded: Vec<Pattern>,
}

/// A set of devices.
#[derive(Clone, Copy, Debug)]
struct Pattern {
    cpu: bool,
    gpu: bool,
    ordinal: Option<usize>,
}

impl Pattern {
    fn covers(&self, backend: Backend) -> bool {
        if backend == Backend::Cpu { self.cpu } else { self.gpu }
    }
}

impl Selector {
    pub fn parse(text: &str) -> Result<Selector> {
        let wrong = |problem: String| Error::invalid(format!("{VARIABLE}={text} is invalid: {problem}"));
        let mut selector = Selector::default();
        for term in text.to_ascii_lowercase().split(';').map(str::trim).filter(|term| !term.is_empty()) {
            let (list, term) = match term.strip_prefix('!') {
                Some(rest) => (&mut selector.discarded, rest),
                None => (&mut selector.accepted, term),
            };
            let Some((backend, devices)) = term.split_once(':') else {
                return Err(wrong(format!("`{term}` has no colon; write BACKEND:DEVICES, as in cuda:* or *:cpu")));
            };
            let (cpu, gpu) = match backend.trim() {
                "*" => (true, true),
                "cuda" => (false, true),
                // Scripts written for other implementations ask for the CPU as `opencl:cpu`.
                "native_cpu" | "opencl" => (true, false),
                "level_zero" | "hip" => (false, false),
                other => return Err(wrong(format!("`{other}` is no back end; use cuda, native_cpu or *"))),
            };
            for device in devices.split(',').map(str::trim) {
                list.push(match (device, device.parse()) {
                    ("*", _) => Pattern { cpu, gpu, ordinal: None },
                    ("cpu", _) => Pattern { cpu, gpu: false, ordinal: None },
                    ("gpu", _) => Pattern { cpu: false, gpu, ordinal: None },
                    ("fpga" | "acc", _) => Pattern { cpu: false, gpu: false, ordinal: None },
                    (_, Ok(ordinal)) => Pattern { cpu, gpu, ordinal: Some(ordinal) },
                    _ => return Err(wrong(format!("`{device}` is no device; use cpu, gpu, a number or *"))),
                });
            }
        }
        Ok(selector)
    }

    pub fn allows(&self, backend: Backend, ordinal: usize) -> bool {
        let matches = |pattern: &Pattern| pattern.covers(backend) && pattern.ordinal.is_none_or(|n| n == ordinal);
        (self.accepted.is_empty() || self.accepted.iter().any(matches)) && !self.discarded.iter().any(matches)
    }

    /// Whether the back end is worth starting.
    pub fn allows_any(&self, backend: Backend) -> bool {
        (self.accepted.is_empty() || self.accepted.iter().any(|pattern| pattern.covers(backend)))
            && !self.discarded.iter().any(|pattern| pattern.covers(backend) && pattern.ordinal.is_none())
    }
}

#[cfg(test)]
mod tests {
    use super::{Backend::*, Selector};

    #[test]
    fn terms_choose_devices() {
        // The CPU, the first two GPUs, and whether CUDA starts.
        for (text, expected) in [
            ("", [true, true, true, true]),
            ("*:*", [true, true, true, true]),
            ("*:cpu", [true, false, false, false]),
            ("OpenCL:CPU", [true, false, false, false]),
            ("opencl:gpu", [false, false, false, false]),
            ("cuda:*", [false, true, true, true]),
            ("cuda:1; *:cpu", [true, false, true, true]),
            ("*:gpu;!cuda:0", [false, false, true, true]),
            ("!cuda:*", [true, false, false, false]),
            ("level_zero:gpu", [false, false, false, false]),
        ] {
            let chosen = Selector::parse(text).unwrap();
            let found =
                [chosen.allows(Cpu, 0), chosen.allows(Cuda, 0), chosen.allows(Cuda, 1), chosen.allows_any(Cuda)];
            assert_eq!(found, expected, "{text}");
        }
    }

    #[test]
    fn mistakes_are_named() {
        for (text, named) in [("gpu", "`gpu` has no colon"), ("cdua:*", "`cdua`"), ("cuda:-1", "`-1`"), ("cuda:", "``")]
        {
            assert!(Selector::parse(text).unwrap_err().message.contains(named), "{text}");
        }
    }
}
