//! A run of memory that a kernel may access.

use super::{Place, report::count, shadow::Shadow};
use crate::sync::Lock;
use attrrt_abi::checker::{READS, WRITES};
use std::sync::OnceLock;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Device,
    Host,
    Shared,
    Buffer,
    LocalAccessor,
    /// A kernel's own variable in local memory, or the scratch memory there.
    LocalVariable,
    /// The memory of a reduction or a stream.
    Library,
    /// Private variables, arguments and constants, which need no shadow.
    Private,
}

impl Kind {
    pub fn is_local(self) -> bool {
        matches!(self, Kind::LocalAccessor | Kind::LocalVariable)
    }

    pub fn is_usm(self) -> bool {
        matches!(self, Kind::Device | Kind::Host | Kind::Shared)
    }

    pub fn noun(self) -> &'static str {
        match self {
            Kind::Device => "a device allocation",
            Kind::Host => "a host allocation",
            Kind::Shared => "a shared allocation",
            Kind::Buffer => "a buffer",
            Kind::LocalAccessor => "a local accessor",
            Kind::LocalVariable => "a work-group variable",
            Kind::Library => "the memory of a reduction or a stream",
            Kind::Private => "private or constant memory",
        }
    }
}

pub struct Area {
    pub start: usize,
    pub bytes: usize,
    pub kind: Kind,
    /// Where the program made it.
    pub place: Place,
    /// Where the program freed it.
    pub freed: OnceLock<Place>,
    pub(super) shadow: Lock<Option<Shadow>>,
}

impl Area {
    pub fn new(start: usize, bytes: usize, kind: Kind, place: Place) -> Area {
        Area { start, bytes, kind, place, freed: OnceLock::new(), shadow: Lock::new(None) }
    }

    #[inline]
    pub fn holds(&self, address: usize, bytes: usize) -> bool {
        self.bytes.checked_sub(address.wrapping_sub(self.start)).is_some_and(|rest| bytes <= rest)
    }

    pub fn end(&self) -> usize {
        self.start + self.bytes
    }

    /// Such as "a buffer of 64 bytes, whose accessor was made at main.cpp:7:12".
    pub fn describe(&self) -> String {
        if self.kind == Kind::Private {
            return self.kind.noun().to_owned();
        }
        let made = match self.kind {
            Kind::Buffer => "whose accessor was made",
            Kind::LocalVariable => "declared",
            _ => "made",
        };
        let made = self.place.as_ref().map(|place| format!(", {made} at {place}")).unwrap_or_default();
        let joint = if made.is_empty() { "," } else { " and" };
        let freed = self.freed.get().and_then(Option::as_ref).map(|place| format!("{joint} freed at {place}"));
        format!("{} of {}{made}{}", self.kind.noun(), count(self.bytes, "byte"), freed.unwrap_or_default())
    }

    /// A report's line on where an address lies.
    pub fn locate(&self, address: usize) -> String {
        match address.wrapping_sub(self.start) as isize {
            _ if self.kind == Kind::Private => format!("the address {address:#x} is beyond {}", self.describe()),
            offset @ ..0 => format!("that is {} before {}", count(offset.unsigned_abs(), "byte"), self.describe()),
            offset => format!("that is at byte {offset} of {}", self.describe()),
        }
    }

    /// The title of a report on an access that was meant for this area, unless it is valid.
    pub fn refusal(&self, address: usize, bytes: usize, how: u64) -> Option<String> {
        match () {
            () if self.freed.get().is_some() => {
                Some(format!("use after free: a {} of {}", noun(how), self.kind.noun()))
            }
            () if !self.holds(address, bytes) => {
                Some(format!("out of bounds: a {} outside {}", noun(how), self.kind.noun()))
            }
            () => None,
        }
    }
}

pub fn noun(how: u64) -> &'static str {
    if how & WRITES == 0 { "read" } else { "write" }
}

pub fn verb(how: u64) -> &'static str {
    match how & (READS | WRITES) {
        READS => "reads",
        WRITES => "writes",
        _ => "updates",
    }
}
