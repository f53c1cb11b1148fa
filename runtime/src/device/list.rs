//! Which devices there are, and which is the default.
//!
//! Starting a back end can take a good part of a second, so each is started only when one of its devices could be the
//! answer to the question at hand.

use super::{
    Device, HOST, program, report,
    selector::{Candidate, Selector, VARIABLE},
};
use crate::{
    backend,
    driver::{self, Backend, DeviceKind, Handle},
    error::{Error, Result},
};
use generated::ErrorCode;
use std::{
    ptr,
    sync::{LazyLock, OnceLock},
};

static SELECTOR: LazyLock<Result<Selector>> = LazyLock::new(|| {
    let names: Vec<_> = backend::ALL.iter().map(|backend| backend.about().name).collect();
    Selector::parse(&std::env::var_os(VARIABLE).unwrap_or_default().to_string_lossy(), &names)
});

/// What each back end found, once it was started.
static FOUND: [OnceLock<Result<Vec<&'static Device>>>; backend::ALL.len()] = [const { OnceLock::new() }; _];

/// Why a back end is not started.
pub(super) enum Idle {
    Excluded,
    WithoutCode,
}

pub(super) fn selector() -> Result<&'static Selector> {
    SELECTOR.as_ref().map_err(Error::clone)
}

/// The back end with a value of `sycl::backend`.
pub fn backend_with_id(id: i32) -> Result<&'static dyn Backend> {
    let found = backend::ALL.iter().find(|backend| backend.about().id == id);
    found.copied().ok_or_else(|| Error::invalid(format!("{id} is no back end")))
}

/// Starts a back end unless that is known to be useless, and gives all of its devices or the reason that it has none.
pub(super) fn start(
    selector: &Selector,
    index: usize,
) -> std::result::Result<&'static Result<Vec<&'static Device>>, Idle> {
    let (backend, about) = (backend::ALL[index], backend::ALL[index].about());
    if index != HOST.backend_index && !selector.may_allow(about.name, about.kinds) {
        return Err(Idle::Excluded);
    }
    if index != HOST.backend_index && crate::checker::is_on() && FOUND[index].get().is_none() {
        return Err(Idle::WithoutCode);
    }
    // Devices that the program has already been shown stay listed, whatever libraries it closes.
    if about.is_optional && FOUND[index].get().is_none() && program::lacks_code_for(about.target) {
        return Err(Idle::WithoutCode);
    }
    let wrap = |(ordinal, handle)| match handle {
        Handle::Host => &HOST,
        Handle::Streams(device) => &*Box::leak(Box::new(Device::new(device, Some(device), index, ordinal))),
    };
    Ok(FOUND[index].get_or_init(|| Ok(backend.start()?.into_iter().enumerate().map(wrap).collect())))
}

fn candidate(device: &Device) -> Candidate<'static> {
    Candidate { backend: device.about().name, kind: device.driver.kind(), ordinal: device.ordinal }
}

pub(super) fn is_allowed(selector: &Selector, device: &Device) -> bool {
    if !device.is_host() {
        return selector.allows(candidate(device));
    }
    selector.allows_host(candidate(device), |name| {
        let named = (0..HOST.backend_index).filter(|index| backend::ALL[*index].about().name == name);
        named.flat_map(|index| listed(selector, index)).map(candidate).collect()
    })
}

/// A back end's devices that the program may use, GPUs first.
fn listed(selector: &Selector, index: usize) -> impl Iterator<Item = &'static Device> {
    let backend = backend::ALL[index];
    // Only a selector that names a back end allows its CPUs.
    let may_list = index == HOST.backend_index || selector.names(backend.about().name) || backend.may_have_gpu();
    let found = may_list.then(|| start(selector, index).ok()?.as_deref().ok()).flatten().unwrap_or_default();
    let of_kind = |is_gpu| found.iter().copied().filter(move |device| device.is_gpu() == is_gpu);
    of_kind(true).chain(of_kind(false)).filter(|device| is_allowed(selector, device))
}

/// Every device that the program may use. A back end is started when the iterator reaches it.
pub fn all() -> Result<impl Iterator<Item = &'static Device>> {
    let selector = selector()?;
    Ok((0..backend::ALL.len()).flat_map(|index| listed(selector, index)))
}

/// Every device of the back ends that have been started, whether the program may use it or not.
pub fn started() -> impl Iterator<Item = &'static Device> {
    FOUND.iter().flat_map(OnceLock::get).flatten().flatten().copied()
}

/// One back end's devices that the program may use.
pub fn of_backend(id: i32) -> Result<impl Iterator<Item = &'static Device>> {
    let selector = selector()?;
    let own = (0..backend::ALL.len()).filter(move |index| backend::ALL[*index].about().id == id);
    Ok(own.flat_map(|index| listed(selector, index)))
}

/// The CPUs that are allowed, the one to use first. It starts no back end that has only GPUs.
pub fn cpus() -> Result<impl Iterator<Item = &'static Device>> {
    let selector = selector()?;
    let may_list_cpu = |index: &usize| {
        let about = backend::ALL[*index].about();
        about.kinds.contains(&DeviceKind::Cpu) && selector.may_allow(about.name, &[DeviceKind::Cpu])
    };
    let others = (0..HOST.backend_index).filter(may_list_cpu);
    let in_turn = std::iter::once(HOST.backend_index).chain(others).flat_map(|index| listed(selector, index));
    Ok(in_turn.filter(|device| !device.is_gpu()))
}

/// The first GPU that can run the program, or else the host's CPU, or else the first device of any kind.
pub fn default() -> Result<&'static Device> {
    let selector = selector()?;
    let is_promising = |index: &usize| {
        let backend = backend::ALL[*index];
        let can_run = !program::lacks_code_for(backend.about().target) && backend.check_owned().is_ok();
        *index == HOST.backend_index || can_run && selector.may_allow(backend.about().name, &[DeviceKind::Gpu])
    };
    let mut promising = (0..backend::ALL.len()).filter(is_promising).flat_map(|index| listed(selector, index));
    let best = promising.find(|device| {
        let has_kernels = || !device.about().is_optional || program::is_whole_for(device.about().target);
        device.is_host() || device.is_gpu() && program::beyond(device).is_none() && has_kernels()
    });
    let found = best.or_else(|| all().ok()?.next());
    found.ok_or_else(|| Error::new(ErrorCode::Runtime, format!("no device is available\n{}", report())))
}

/// The device that stands for one of a back end's own, which a native object was found to belong to.
pub fn of_driver(backend: &dyn Backend, wanted: &dyn driver::Device) -> Result<&'static Device> {
    let found = of_backend(backend.about().id)?.find(|device| ptr::addr_eq(device.driver, wanted));
    found.ok_or_else(|| Error::invalid(format!("the native object's device is excluded by {VARIABLE}")))
}
