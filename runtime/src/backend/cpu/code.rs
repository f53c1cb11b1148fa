//! A kernel's CPU code.

use crate::{
    driver::{Choice, Code, Device, Launch},
    error::Result,
};
use attrrt_abi::{Kernel, checker::Checked, cpu};
use std::{ffi::c_void, sync::Arc};

pub struct Linked {
    pub code: cpu::Code,
    /// Taken out of the code, since the checker keeps it for as long as it may report a launch.
    pub checked: Option<Arc<Checked>>,
    /// The addresses of its object file, among which are its functions.
    pub functions: *const *const c_void,
}

// SAFETY: the pointer is to constant data.
unsafe impl Send for Linked {}
unsafe impl Sync for Linked {}

impl Code for Linked {
    fn sub_group_size(&self, _: &'static dyn Device, _: &Kernel) -> Result<u32> {
        Ok(self.code.sub_group.max(1))
    }

    /// The last version runs one work-item at a time, so its frame is one work-item's.
    fn private_bytes(&self, _: &'static dyn Device, _: &Kernel) -> Result<u64> {
        let stack = self.code.verbatim.as_ref().map_or(0, |verbatim| verbatim.stack_bytes);
        Ok(self.code.versions.last().map_or(stack, |version| version.frame_bytes))
    }

    fn choice(&self, _: &dyn Device, Launch { kernel, shape, .. }: Launch) -> Option<Choice> {
        match self.checked {
            Some(_) => Some(Choice { code: "checked code".into(), reason: Some("it has -fsanitize=sycl".into()) }),
            None => super::choice::of(&self.code, shape, kernel.uses_groups),
        }
    }
}
