//! The host's own processor, which runs kernels that were vectorised and linked into the program.

mod checked;
mod choice;
mod code;
mod crash;
mod device;
mod environment;
mod launch;
mod properties;
mod verbatim;

pub use device::Processor;
pub use launch::{Fault, launch};

use crate::{
    driver::{About, Backend, Code, DeviceKind, Handle, Module},
    error::Result,
};
use std::sync::Arc;

pub struct Cpu;

impl Backend for Cpu {
    fn about(&self) -> &'static About {
        &About {
            name: "native_cpu",
            platform: "attrcc CPU",
            id: 0,
            target: attrrt_abi::cpu::TARGET,
            code_name: "CPU",
            kinds: &[DeviceKind::Cpu],
            is_optional: false,
        }
    }

    fn start(&self) -> Result<Vec<Handle>> {
        Ok(vec![Handle::Host])
    }

    fn load(&self, module: Module) -> Result<Vec<Arc<dyn Code>>> {
        let functions = module.addresses;
        let link = |mut code: attrrt_abi::cpu::Code| {
            Arc::new(code::Linked { checked: code.checked.take().map(Arc::new), code, functions }) as _
        };
        Ok(module.parse()?.into_iter().map(link).collect())
    }
}
