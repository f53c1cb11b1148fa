//! Kernels, as a back end sees them.

use super::Device;
use crate::error::{Error, Result};
use attrrt_abi::{Build, Kernel, Shape};
use generated::ErrorCode;
use serde::de::DeserializeOwned;
use std::{any::Any, ffi::c_void};

/// What one object file has for one target.
pub struct Module<'a> {
    /// What the target's kernels have in common, such as their PTX.
    ///
    /// The bytes go away when their library is closed. They last until [`Code::close`] returns, and dropping a [`Code`]
    /// must not read them.
    pub bytes: &'static [u8],
    /// All the object file's modules by name, among which is any machine code that was made of those bytes.
    pub others: &'a [(&'static str, &'static [u8])],
    /// The host's functions and variables that a kernel's code may refer to by index. They last as the bytes do.
    pub addresses: *const *const c_void,
    /// The kernels that have code for the target.
    pub kernels: &'a [(&'a Kernel, &'a Build)],
}

impl Module<'_> {
    /// Parses the target's own description of each kernel.
    pub fn parse<T: DeserializeOwned>(&self) -> Result<Vec<T>> {
        let parse = |(kernel, build): &(&Kernel, &Build)| {
            build.code().map_err(|error| {
                let (name, target) = (&kernel.ids.name, &build.target);
                Error::new(ErrorCode::Runtime, format!("the {target} code of kernel {name} is damaged: {error}"))
            })
        };
        self.kernels.iter().map(parse).collect()
    }
}

/// One kernel's code, for all of its back end's devices. It is dropped after its last launch is complete.
pub trait Code: Any + Send + Sync {
    /// Why the device cannot run this code, in words that follow the kernel's name, such as "was compiled for ...".
    /// Aspects and required sizes are checked above. Each launch asks, so it must be quick.
    fn refusal(&self, _device: &dyn Device) -> Option<String> {
        None
    }

    /// Says that the program has chosen a device, so that the code may be made ready for it in the background. It must be
    /// quick.
    fn prepare(&self, _device: &'static dyn Device) {}

    /// Ends any use of the [`Module`]'s bytes by a thread of the back end's own. No other method is called after this.
    fn close(&self) {}

    /// How much of the device's local memory the kernel's own variables take, beside [`Shape::local_bytes`].
    fn local_bytes(&self) -> u64 {
        0
    }

    /// The most work-items that a work-group of this kernel can have on the device, if that may be fewer than the
    /// device's limit. Each launch with work-groups asks, so keep the answer.
    fn most_group_items(&self, _device: &'static dyn Device, _kernel: &Kernel) -> Result<Option<u64>> {
        Ok(None)
    }

    /// The size of a full sub-group, which is at least 1.
    fn sub_group_size(&self, device: &'static dyn Device, kernel: &Kernel) -> Result<u32>;

    /// How much private memory a work-item takes.
    fn private_bytes(&self, device: &'static dyn Device, kernel: &Kernel) -> Result<u64>;

    /// Which of the kernel's translations a launch gets, if it has several. Only a trace asks.
    fn choice(&self, _device: &dyn Device, _launch: Launch) -> Option<Choice> {
        None
    }
}

/// One of a kernel's translations, in the words of "ran the `code`, because `reason`".
#[derive(Debug, PartialEq, Eq)]
pub struct Choice {
    pub code: String,
    /// Why the launch did not get a faster one. It holds no value of the launch's, since a summary counts each reason.
    pub reason: Option<String>,
}

/// One run of a kernel, which has passed every check against the kernel's and the device's limits.
#[derive(Clone, Copy)]
pub struct Launch<'a> {
    pub kernel: &'a Kernel,
    pub code: &'a dyn Code,
    /// The argument block, at any alignment. Its pointers are already the device's.
    pub block: &'a [u8],
    pub shape: &'a Shape,
}
