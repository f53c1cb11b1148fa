//! A kernel's PTX.

use super::{
    Device,
    memory::{allocations, is_allocated},
    miss::Miss,
    module::Module,
    occupancy::{can_hold_back, long_rows},
    plan::{Plan, WARP, argument, argument_miss},
    source::entry_name,
};
use crate::{
    driver::{self, Choice, Launch, own},
    error::Result,
};
use attrrt_abi::{
    Kernel, Limits, Shape,
    nvptx::{self, Tuned},
};
use std::sync::Arc;

pub struct Ptx {
    pub code: nvptx::Code,
    /// The kernel's limits on this target, which a launch would otherwise have to look up by name.
    pub limits: Limits,
    pub module: Arc<Module>,
}

impl Ptx {
    /// Plans a launch. With that come its [long rows](long_rows), and what keeps its arguments from the tuned entry.
    #[inline(always)]
    pub fn plan(&self, device: &Device, kernel: &Kernel, block: &[u8], shape: &Shape) -> (Plan, u64, Option<Miss>) {
        let Ptx { code: nvptx::Code { tuned, keeps_groups, rows, .. }, limits, .. } = self;
        let pointers = tuned.written.iter().chain(&tuned.read).map(|offset| argument(block, *offset));
        let miss = argument_miss(tuned, block, allocations(pointers));
        let rows = if can_hold_back(device.limits.local_bytes) { long_rows(rows, block) } else { 0 };
        // A thread with a bundle would have the rows of all its work-items.
        let unbundled = (rows > 0).then(|| Tuned { axes: tuned.axes, ..Tuned::default() });
        let tuned = miss.is_none().then_some(unbundled.as_ref().unwrap_or(tuned));
        let keeps_groups = kernel.uses_groups || *keeps_groups;
        (Plan::new(limits, keeps_groups, tuned, shape, device.properties.compute_units), rows, miss)
    }
}

impl driver::Code for Ptx {
    fn refusal(&self, device: &dyn driver::Device) -> Option<String> {
        let capability @ (major, minor) = own::<Device>(device).ok()?.hardware.compute_capability;
        let target = self.module.target.filter(|target| !target.runs_on(capability))?;
        Some(format!("was compiled for {target}, but the GPU is sm_{major}{minor}; see --cuda-gpu-arch"))
    }

    fn prepare(&self, device: &'static dyn driver::Device) {
        if let Ok(gpu) = own::<Device>(device)
            && self.refusal(device).is_none()
        {
            self.module.prepare(gpu);
        }
    }

    fn close(&self) {
        self.module.close();
    }

    fn local_bytes(&self) -> u64 {
        self.code.local_bytes.into()
    }

    fn sub_group_size(&self, _: &'static dyn driver::Device, _: &Kernel) -> Result<u32> {
        Ok(WARP as u32)
    }

    fn private_bytes(&self, device: &'static dyn driver::Device, kernel: &Kernel) -> Result<u64> {
        Ok(self.module.private_bytes(own(device)?, kernel, &self.code)?.into())
    }

    fn choice(&self, device: &dyn driver::Device, Launch { kernel, block, shape, .. }: Launch) -> Option<Choice> {
        let (plan, _, miss) = self.plan(own(device).ok()?, kernel, block, shape);
        let reason =
            miss.or_else(|| plan.shape_miss(&self.code.tuned)).filter(|_| !plan.tuned).map(|miss| match miss {
                Miss::Foreign(offset) if is_allocated(argument(block, offset)) => Miss::Between(offset),
                _ => miss,
            });
        Some(Choice { code: entry_name(plan.tuned).into(), reason: reason.map(|miss| miss.to_string()) })
    }
}
