//! Which kinds of device a text or a program is for.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Devices {
    pub cpu: bool,
    pub gpu: bool,
}

impl Devices {
    pub const NONE: Self = Self { cpu: false, gpu: false };
    pub const CPU: Self = Self { cpu: true, gpu: false };
    pub const GPU: Self = Self { cpu: false, gpu: true };
    pub const ALL: Self = Self { cpu: true, gpu: true };

    pub fn with(self, other: Self) -> Self {
        Self { cpu: self.cpu || other.cpu, gpu: self.gpu || other.gpu }
    }

    /// For use in a sentence.
    pub fn describe(self) -> &'static str {
        match self {
            Self::NONE => "the host",
            Self::CPU => "the CPU device",
            Self::GPU => "NVIDIA GPUs",
            Self::ALL => "devices",
        }
    }
}

/// Objects that were stored before there were device passes have one program for all.
impl Default for Devices {
    fn default() -> Self {
        Self::ALL
    }
}
