//! The devices that a program may use. The GPU driver starts only when a GPU could be the answer.

pub mod extension_info;
pub mod info;
pub mod peer;
mod selector;

use crate::{
    cuda,
    error::{Error, Result},
    kernel,
    schedule::clock::Clock,
};
use attrrt_abi::cpu::{MAX_GROUP_SIZE, SUB_GROUP_SIZES};
use generated::{Aspect, AspectCpu, AspectGpu, ErrorCode};
use selector::{Selector, VARIABLE};
use std::sync::{LazyLock, OnceLock};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Backend {
    Cpu,
    Cuda,
}

pub struct Device {
    pub gpu: Option<&'static cuda::Device>,
    /// The stream for copies that belong to no queue.
    downloads: OnceLock<cuda::Stream>,
    clock: OnceLock<Clock>,
    complete: OnceLock<cuda::Event>,
}

/// The CPU, whose memory is the host's.
pub static HOST: Device = Device::new(None);

/// Stands for a second copy of a buffer on the host, which has a larger alignment than the first. No queue has it.
pub static ALIGNED_HOST: Device = Device::new(None);

static SELECTOR: LazyLock<Result<Selector>> =
    LazyLock::new(|| Selector::parse(&std::env::var_os(VARIABLE).unwrap_or_default().to_string_lossy()));

static GPUS: OnceLock<Vec<Device>> = OnceLock::new();

fn selector() -> Result<&'static Selector> {
    SELECTOR.as_ref().map_err(Error::clone)
}

pub fn cpu() -> Result<Option<&'static Device>> {
    Ok(selector()?.allows(Backend::Cpu, 0).then_some(&HOST))
}

fn gpus() -> Result<&'static [Device]> {
    let selector = selector()?;
    Ok(GPUS.get_or_init(|| {
        let found =
            selector.allows_any(Backend::Cuda).then(cuda::devices).and_then(cuda::Result::ok).unwrap_or_default();
        let allowed = found.iter().enumerate().filter(|(ordinal, _)| selector.allows(Backend::Cuda, *ordinal));
        allowed.map(|(_, gpu)| Device::new(Some(gpu))).collect()
    }))
}

/// Every device, GPUs first.
pub fn all() -> Result<impl Iterator<Item = &'static Device>> {
    Ok(gpus()?.iter().chain(cpu()?))
}

/// The device for the GPU that a context or a stream of the program's was found to have.
pub fn of_gpu(gpu: Option<&cuda::Device>) -> Result<&'static Device> {
    let problem = "the CUDA object must belong to a GPU's primary context, which the CUDA runtime uses too";
    let gpu = gpu.ok_or_else(|| Error::invalid(problem))?;
    let found = gpus()?.iter().find(|device| device.gpu.is_some_and(|own| std::ptr::eq(own, gpu)));
    found.ok_or_else(|| Error::invalid(format!("the CUDA object's GPU is excluded by {VARIABLE}")))
}

/// The first device that can run the program, or else the first.
pub fn default() -> Result<&'static Device> {
    let found = match cpu()? {
        Some(cpu) if kernel::lacks_gpu_code() || cuda::is_disowned() => Some(cpu),
        _ => all()?.find(|device| device.gpu.and_then(kernel::targets::beyond).is_none()).or(all()?.next()),
    };
    found.ok_or_else(|| Error::new(ErrorCode::Runtime, format!("no device is available\n{}", report())))
}

/// A line for each device, and for each reason that one is missing.
pub fn report() -> String {
    let selector = match selector() {
        Ok(selector) => selector,
        Err(error) => return error.message,
    };
    let excluded = || format!("excluded by {VARIABLE}={}", std::env::var(VARIABLE).unwrap_or_default());
    let mut lines = Vec::new();
    match selector.allows_any(Backend::Cuda).then(|| cuda::check_owned().and_then(|()| cuda::devices())) {
        None => lines.push(format!("cuda: {}", excluded())),
        Some(Err(error)) => lines.push(format!("cuda: {error}")),
        Some(Ok([])) => lines.push("cuda: the NVIDIA driver finds no GPU".into()),
        Some(Ok(found)) => lines.extend(found.iter().enumerate().map(|(ordinal, gpu)| {
            let cuda::Properties { name, compute_capability: (major, minor), global_memory, .. } = &gpu.properties;
            let unfit = kernel::targets::beyond(gpu).map(|target| format!(", but the program is for {target}"));
            let unfit = unfit.unwrap_or_default();
            match selector.allows(Backend::Cuda, ordinal) {
                true => format!("cuda:{ordinal}: {name}, sm_{major}{minor}, {} GiB{unfit}", global_memory >> 30),
                false => format!("cuda:{ordinal}: {name}, {}", excluded()),
            }
        })),
    }
    let cpu = crate::cpu::properties();
    lines.push(match selector.allows(Backend::Cpu, 0) {
        true => format!("native_cpu:0: {}, {} threads", cpu.name, cpu.compute_units),
        false => format!("native_cpu: {}", excluded()),
    });
    lines.join("\n")
}

impl PartialEq for Device {
    fn eq(&self, other: &Device) -> bool {
        std::ptr::eq(self, other)
    }
}

impl Device {
    const fn new(gpu: Option<&'static cuda::Device>) -> Device {
        Device { gpu, downloads: OnceLock::new(), clock: OnceLock::new(), complete: OnceLock::new() }
    }

    pub fn backend(&self) -> Backend {
        if self.gpu.is_some() { Backend::Cuda } else { Backend::Cpu }
    }

    /// The GPU, for a caller that wants a CUDA object.
    pub fn cuda(&self) -> Result<&'static cuda::Device> {
        self.gpu.ok_or_else(|| Error::new(ErrorCode::BackendMismatch, "the device is not a CUDA device"))
    }

    pub fn has(&self, aspect: Aspect) -> bool {
        let Some(gpu @ cuda::Device { properties, .. }) = self.gpu else { return aspect.cpu() == AspectCpu::All };
        match aspect {
            Aspect::UsmSharedAllocations => properties.shared_memory,
            Aspect::UsmAtomicHostAllocations => properties.host_atomics,
            // The driver may leave a contended page on the host, so moving pages is not enough.
            Aspect::UsmAtomicSharedAllocations => properties.concurrent_shared_memory && properties.host_atomics,
            Aspect::UsmSystemAllocations => properties.system_memory,
            Aspect::ExtIntelDeviceId => gpu.model().is_some(),
            _ => aspect.gpu() == AspectGpu::All,
        }
    }

    pub fn max_group(&self) -> u64 {
        self.gpu.map_or(MAX_GROUP_SIZE, |gpu| gpu.properties.max_group).into()
    }

    /// The largest work-group along each axis, starting with x.
    pub fn max_group_sizes(&self) -> [u64; 3] {
        self.gpu.map_or([MAX_GROUP_SIZE; 3], |gpu| gpu.properties.max_group_sizes).map(u64::from)
    }

    pub fn sub_group_sizes(&self) -> &'static [u32] {
        if self.gpu.is_some() { &[32] } else { &SUB_GROUP_SIZES }
    }

    pub fn local_memory(&self) -> u64 {
        self.gpu.map_or_else(|| crate::cpu::properties().local_memory_bytes, |gpu| gpu.properties.local_memory)
    }

    pub fn clock(&self) -> Result<&Clock> {
        if let Some(clock) = self.clock.get() {
            return Ok(clock);
        }
        let clock = Clock::new(self.cuda()?)?;
        Ok(self.clock.get_or_init(|| clock))
    }

    /// A CUDA event that is never recorded, and so always complete.
    pub fn complete_event(&self) -> Result<&cuda::Event> {
        if let Some(event) = self.complete.get() {
            return Ok(event);
        }
        let event = cuda::Event::new(self.cuda()?, false)?;
        Ok(self.complete.get_or_init(|| event))
    }

    pub fn download_stream(&self) -> Result<&cuda::Stream> {
        if let Some(stream) = self.downloads.get() {
            return Ok(stream);
        }
        let stream = cuda::Stream::new(self.cuda()?)?;
        Ok(self.downloads.get_or_init(|| stream))
    }
}
