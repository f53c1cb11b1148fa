//! The processor as a device.

use super::{Fault, code::Linked, launch, properties};
use crate::{
    checker::{self, launch::Notes},
    driver::{Device, DeviceKind, Ends, HostDevice, Launch, Limits, Memory, Properties, Value, number, own},
    error::{Error, Result},
    host,
};
use attrrt_abi::cpu::{MAX_GROUP_SIZE, SUB_GROUP_SIZES};
use generated::{Aspect, AspectCpu, ErrorCode, ExtensionInfo};

/// Local memory is ordinary memory here, so this limit is a choice. It is above that of NVIDIA's GPUs, so that a kernel
/// which was sized for one of them runs.
const LOCAL_BYTES: u64 = 256 << 10;

pub struct Processor;

impl Device for Processor {
    fn kind(&self) -> DeviceKind {
        DeviceKind::Cpu
    }

    fn limits(&self) -> &Limits {
        const ITEMS: u64 = MAX_GROUP_SIZE as u64;
        &Limits {
            group_items: ITEMS,
            group_sizes: [ITEMS; 3],
            sub_group_sizes: &SUB_GROUP_SIZES,
            local_bytes: LOCAL_BYTES,
        }
    }

    fn properties(&self) -> &Properties {
        properties::properties()
    }

    fn has(&self, aspect: Aspect) -> bool {
        // The checker holds a program to what every GPU can reach.
        aspect.cpu() == AspectCpu::All && !(aspect == Aspect::UsmSystemAllocations && checker::is_on())
    }

    fn extension_info(&self, what: ExtensionInfo) -> Result<Option<Value>> {
        Ok(match what {
            ExtensionInfo::DeviceId => Some(number(properties::model())),
            ExtensionInfo::FreeMemory => Some(number(properties::free_memory())),
            _ => None,
        })
    }

    /// All kinds of memory are the same here, except to the checker.
    fn allocate(&self, kind: Memory, bytes: usize, align: usize, ends: Ends) -> Result<usize> {
        match ends {
            Ends::Known if checker::is_on() => checker::allocations::allocate(kind.into(), bytes, align),
            _ => host::allocate(bytes, align),
        }
    }

    unsafe fn free(&self, address: usize) -> Result<()> {
        if !(checker::is_on() && checker::allocations::free(address)) {
            // SAFETY: the caller vouches that `allocate` gave it.
            unsafe { host::free(address) };
        }
        Ok(())
    }
}

impl HostDevice for Processor {
    unsafe fn run(&self, Launch { kernel, code, block, shape }: Launch) -> Result<()> {
        let Linked { code, functions, checked } = own(code)?;
        // SAFETY: the functions are those of the kernel's object file, and the caller vouches for the rest.
        let result = unsafe { launch(*functions, kernel, checked.is_none().then_some(code), block, shape) };
        result.map_err(|fault| failure(kernel, fault))
    }

    unsafe fn check(&self, launch: Launch, notes: &Notes, scratch: (usize, usize)) -> Result<()> {
        let Linked { code, functions, checked } = own(launch.code)?;
        // SAFETY: as above.
        match (checked, &code.verbatim) {
            (Some(checked), _) => unsafe { super::checked::run((*functions, code, checked), launch, notes, scratch) },
            (None, Some(verbatim)) => {
                let parts: Vec<_> = notes.local.iter().map(|&(offset, bytes, _)| offset..offset + bytes).collect();
                let Launch { kernel, block, shape, .. } = launch;
                unsafe { super::verbatim::launch(*functions, kernel, (code, verbatim), block, shape, &parts) }
            }
            (None, None) => return unsafe { self.run(launch) },
        }
        .map_err(|fault| failure(launch.kernel, fault))
    }
}

fn failure(kernel: &attrrt_abi::Kernel, fault: Fault) -> Error {
    let code = match fault {
        Fault::NoCode => ErrorCode::KernelNotSupported,
        Fault::TooLarge => ErrorCode::NdRange,
        Fault::OutOfMemory => ErrorCode::MemoryAllocation,
        Fault::Trap | Fault::Assert(_) => ErrorCode::Kernel,
    };
    Error::new(code, format!("kernel {} failed: {fault}", kernel.ids.name))
}
