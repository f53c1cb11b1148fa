//! A kernel's SPIR-V, and what drivers have compiled from it.

use super::{api, device::Device, plan::Rows};
use crate::{
    driver::{self, Device as _, DeviceKind, Ends, Memory, own},
    error::{Error, Result},
    sync::Lock,
    trace::{self, Kind, Record},
};
use attrrt_abi::{
    Extent, Kernel,
    spirv::{Code, Version, switch},
};
use cl3::ext::*;
use generated::{Aspect, ErrorCode};
use std::{ptr, sync::Arc};

/// The capabilities of SPIR-V that not every device has, by their numbers.
const OPTIONAL: [(u32, Aspect); 3] = [(9, Aspect::Fp16), (10, Aspect::Fp64), (12, Aspect::Atomic64)];

/// The first word of an `OpCapability`. These follow a module's five words of header.
const CAPABILITY: u32 = 2 << 16 | 17;
const HEADER_BYTES: usize = 20;

pub struct Spirv {
    pub code: Code,
    bytes: &'static [u8],
    built: Lock<Vec<Arc<Built>>>,
}

/// A kernel that a driver has compiled.
pub struct Built {
    device: &'static Device,
    rows: Option<Rows>,
    /// It is locked from setting its arguments until it is queued.
    pub kernel: Lock<api::Kernel>,
    most_items: u64,
    /// The addresses for the parameters of these names, or 0.
    pub constants: usize,
    pub failure: usize,
}

impl Spirv {
    pub fn new(code: Code, bytes: &'static [u8]) -> Spirv {
        Spirv { code, bytes, built: Lock::default() }
    }

    fn part(&self, Extent { offset, size }: Extent) -> &'static [u8] {
        self.bytes.get(offset as usize..offset as usize + size as usize).unwrap_or_default()
    }

    /// The version that a device runs.
    pub fn version(&self, device: &dyn driver::Device) -> Result<&Version> {
        let suits = |version: &&Version| version.lanes == 1 || device.limits().sub_group_sizes.contains(&version.lanes);
        let lack = || Error::new(ErrorCode::KernelNotSupported, "needs a sub-group size that the device lacks");
        self.code.versions.iter().find(suits).ok_or_else(lack)
    }

    /// The kernel for a device and a shape of work-group, which is compiled when it is first asked for.
    pub fn built(&self, device: &'static Device, kernel: &Kernel, rows: Option<Rows>) -> Result<Arc<Built>> {
        let mut all = self.built.lock();
        if let Some(built) = all.iter().find(|built| ptr::eq(built.device, device) && built.rows == rows) {
            return Ok(built.clone());
        }
        let named = |error: Error| Error { message: format!("kernel {}: {}", kernel.ids.name, error.message), ..error };
        let built = Arc::new(self.build(device, kernel, rows).map_err(named)?);
        all.push(built.clone());
        Ok(built)
    }

    /// Any kernel for a device, for a question that does not depend on the shape.
    fn any_built(&self, device: &'static dyn driver::Device, kernel: &Kernel) -> Result<Arc<Built>> {
        let device = own(device)?;
        let found = self.built.lock().iter().find(|built| ptr::eq(built.device, device)).cloned();
        found.map_or_else(|| self.built(device, kernel, None), Ok)
    }

    #[cold]
    fn build(&self, device: &'static Device, kernel: &Kernel, rows: Option<Rows>) -> Result<Built> {
        let _span = trace::span(|| Record::new(Kind::Compile, "compile").with("kernel", &*kernel.ids.name));
        let (version, mut options) = (self.version(device)?, String::new());
        if !self.code.loose_division
            && device.id.number(CL_DEVICE_SINGLE_FP_CONFIG) & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT != 0
        {
            options += "-cl-fp32-correctly-rounded-divide-sqrt ";
        }
        if self.code.flush_denormals {
            options += "-cl-denorms-are-zero";
        }
        let module = self.part(version.module);
        let switches =
            rows.into_iter().flat_map(|rows| [(switch::ROW_LENGTH, rows.length), (switch::ROWS, rows.count)]);
        let switches = switches.chain([(switch::ON_CPU, (device.kind() == DeviceKind::Cpu).into())]);
        // A driver refuses a value for a constant that the optimiser has removed.
        let switches: Vec<_> = switches.filter(|(id, _)| has_switch(module, *id)).collect();
        let compiled = device.context()?.build(device.id, module, &self.code.name, &switches, &options)?;
        let most_items = compiled.number(device.id, CL_KERNEL_WORK_GROUP_SIZE)?;
        let mut built = Built { device, rows, kernel: Lock::new(compiled), most_items, constants: 0, failure: 0 };
        if !version.failures.is_empty() {
            let messages =
                version.failures.iter().map(|message| format!("kernel {} failed: {message}", kernel.ids.name));
            built.failure = device.failures.watch(device, messages.collect())?;
        }
        if version.constants.bytes.size > 0 {
            self.upload_constants(&mut built, version)?;
        }
        Ok(built)
    }

    fn upload_constants(&self, built: &mut Built, version: &Version) -> Result<()> {
        let (device, mut bytes) = (built.device, self.part(version.constants.bytes).to_vec());
        built.constants =
            device.allocate(Memory::Device, bytes.len(), version.constants.align.max(1) as usize, Ends::Hidden)?;
        for offset in &version.constants.pointers {
            if let Some(pointer) = bytes.get_mut(*offset as usize..).and_then(<[u8]>::first_chunk_mut) {
                *pointer = usize::from_le_bytes(*pointer).wrapping_add(built.constants).to_le_bytes();
            }
        }
        // A queue of its own has no earlier work to wait for.
        let (context, queue) = (device.context()?, device.context()?.open_queue(device.id, false)?);
        // SAFETY: the copy is complete before the bytes are dropped.
        unsafe { context.copy(&queue, built.constants, bytes.as_ptr().addr(), bytes.len()) }
            .and_then(|()| queue.finish())
    }
}

fn words(module: &[u8]) -> impl Iterator<Item = u32> {
    module.get(HEADER_BYTES..).unwrap_or_default().as_chunks().0.iter().map(|word| u32::from_le_bytes(*word))
}

/// Whether a module has an `OpDecorate` that gives a constant this `SpecId`.
fn has_switch(module: &[u8], id: u32) -> bool {
    const DECORATE: u32 = 4 << 16 | 71;
    const SPEC_ID: u32 = 1;
    let words: Vec<u32> = words(module).collect();
    let starts = std::iter::successors(Some(0), |at| Some(at + (*words.get(*at)? as usize >> 16).max(1)));
    starts.filter_map(|at| words.get(at..at + 4)).any(|each| [each[0], each[2], each[3]] == [DECORATE, SPEC_ID, id])
}

impl Drop for Built {
    fn drop(&mut self) {
        if self.constants != 0 {
            // SAFETY: code is dropped after its last launch.
            let _ = unsafe { self.device.free(self.constants) };
        }
    }
}

impl driver::Code for Spirv {
    fn refusal(&self, device: &dyn driver::Device) -> Option<String> {
        let mut words = match self.version(device) {
            Ok(version) => words(self.part(version.module)),
            Err(error) => return Some(error.message),
        };
        let capabilities =
            std::iter::from_fn(|| words.next().filter(|word| *word == CAPABILITY).and_then(|_| words.next()));
        let mut needs = capabilities.filter_map(|number| OPTIONAL.iter().find(|(optional, _)| *optional == number));
        let (_, aspect) = needs.find(|(_, aspect)| !device.has(*aspect))?;
        Some(format!("needs aspect::{}, which the device lacks", aspect.name()))
    }

    /// A later version may need more, which its launch checks.
    fn local_bytes(&self) -> u64 {
        self.code.versions.iter().map(|version| version.local_bytes.into()).min().unwrap_or(0)
    }

    fn most_group_items(&self, device: &'static dyn driver::Device, kernel: &Kernel) -> Result<Option<u64>> {
        Ok(Some(self.any_built(device, kernel)?.most_items))
    }

    fn sub_group_size(&self, device: &'static dyn driver::Device, _: &Kernel) -> Result<u32> {
        Ok(Some(self.code.sub_group).filter(|size| device.limits().sub_group_sizes.contains(size)).unwrap_or(1))
    }

    fn private_bytes(&self, device: &'static dyn driver::Device, kernel: &Kernel) -> Result<u64> {
        let built = self.any_built(device, kernel)?;
        built.kernel.lock().number(built.device.id, CL_KERNEL_PRIVATE_MEM_SIZE)
    }
}
