//! How a kernel compiled for a GPU is launched.

use serde::{Deserialize, Serialize};

/// A kernel's GPU code.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Code {}
