//! How a kernel compiled for the CPU is called.

use serde::{Deserialize, Serialize};

/// A kernel's CPU code.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Code {}
