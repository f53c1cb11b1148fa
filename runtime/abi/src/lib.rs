//! What the compiler writes into an object file and the runtime reads back.
//!
//! Users keep object files, so every type here is a stored format. A new field takes a `#[serde(default)]`;
//! any other change raises [`FORMAT`] and needs a migration.
//!
//! Each target has a module here with its name, what the table says of a kernel's code, and how that code is called.

pub mod checker;
pub mod cpu;
mod format1;
mod image;
pub mod nvptx;
pub mod spirv;
mod table;
pub mod verbatim;

pub use image::*;
pub use table::*;

/// The version of [`Image`], of the [`Table`] and of the targets' launch conventions. Every earlier one is read too.
pub const FORMAT: u32 = 2;

/// The index space of one launch. Axis 0 is x, which varies fastest: SYCL's last dimension.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// The number of work-items along each axis; 1 along an unused one. None is 0.
    pub global: [u64; 3],
    /// The work-group size, which divides `global`. With `None` the back end chooses; it must be given
    /// for a kernel with [`Kernel::uses_groups`].
    pub local: Option<[u32; 3]>,
    /// What the `global_offset` built-in returns.
    pub offset: [u64; 3],
    /// How many bytes of each work-group's memory lie behind the `local_memory` built-in.
    pub local_bytes: u64,
}
