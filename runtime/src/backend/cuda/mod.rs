//! NVIDIA GPUs, through the CUDA driver, which is loaded at run time.
//!
//! `gpu`, `code`, `commands`, `graph` and `clock` implement [`crate::driver`] with the other modules. `miss`, `plan`,
//! `specialize`, `target`, `unfinished` and `version` do not call the driver. Each `unsafe` block in the rest that gives no
//! reason of its own passes handles that their owners keep alive and pointers to locals.

mod activity;
mod assembler;
mod background;
mod cache;
mod clock;
mod code;
mod commands;
mod device;
mod error;
mod first_loads;
mod function;
mod gpu;
mod graph;
mod hardware;
mod launch;
mod memory;
mod miss;
mod module;
mod occupancy;
pub mod owner;
mod placement;
mod plan;
mod readback;
mod source;
mod specialize;
mod staging;
mod stream;
mod sys;
mod target;
mod unfinished;
mod version;

pub use device::Device;
pub use stream::{Event, Stream};

use crate::{
    driver::{About, Backend, Code, DeviceKind, Handle, Module},
    error::{Error, Result},
};
use generated::ErrorCode;
use std::sync::Arc;

pub struct Cuda;

impl Backend for Cuda {
    fn about(&self) -> &'static About {
        &About {
            name: "cuda",
            platform: "attrcc NVIDIA CUDA",
            id: 1,
            target: attrrt_abi::nvptx::TARGET,
            code_name: "GPU",
            kinds: &[DeviceKind::Gpu],
            // A program without kernels of its own for a GPU may still call CUDA's libraries.
            is_optional: false,
        }
    }

    fn start(&self) -> Result<Vec<Handle>> {
        match device::devices()? {
            [] => Err(Error::new(ErrorCode::Runtime, "the NVIDIA driver finds no GPU")),
            found => Ok(found.iter().map(|gpu| Handle::Streams(gpu)).collect()),
        }
    }

    fn load(&self, module: Module) -> Result<Vec<Arc<dyn Code>>> {
        let codes = module.parse()?;
        let shared = Arc::new(module::Module::new(
            source::Bytes { ptx: module.bytes, binaries: module.others.to_vec() },
            &codes,
            module.kernels,
        ));
        let limits = module.kernels.iter().map(|(kernel, build)| kernel.limits_on(&build.target).clone());
        let ptx = |(code, limits)| Arc::new(code::Ptx { code, limits, module: shared.clone() }) as _;
        Ok(codes.into_iter().zip(limits).map(ptx).collect())
    }

    fn stop(&self) {
        background::stop();
    }

    fn disown(&self) {
        sys::disown();
    }

    fn check_owned(&self) -> Result<()> {
        Ok(sys::check_owned()?)
    }
}
