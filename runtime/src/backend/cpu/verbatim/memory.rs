//! A thread's work-group memory. Each variable is an allocation of its own, whose bounds a tool can check.

use crate::host;
use attrrt_abi::{Kernel, cpu::MEMORY_ALIGN};
use generated::{FieldType, SpecialClass};
use std::{cell::RefCell, collections::BTreeMap, ops::Range};

/// The alignment that the built-in `local_memory` promises, and which suits any vector.
const LEAST_ALIGN: usize = 128;

/// Uninitialised bytes that are freed when this is dropped.
pub struct Allocation(pub Range<usize>);

impl Allocation {
    pub fn new(bytes: usize, align: usize) -> Option<Allocation> {
        let start = host::allocate(bytes, align.max(LEAST_ALIGN)).ok()?;
        Some(Allocation(start..start + bytes))
    }

    /// Whether an address is in it or just past it.
    pub fn reaches(&self, address: usize) -> bool {
        (self.0.start..=self.0.end).contains(&address)
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: `new` allocated it, and the work-items that used it do not run again.
        unsafe { host::free(self.0.start) };
    }
}

pub struct GroupMemory {
    /// What the launch asked for.
    pub launched: Allocation,
    /// What stands in for parts of that.
    accessors: Vec<Allocation>,
    /// The kernel's own variables, by the keys that its code gives them.
    variables: RefCell<BTreeMap<u64, Allocation>>,
}

impl GroupMemory {
    pub fn new(bytes: usize) -> Option<GroupMemory> {
        let launched = Allocation::new(bytes, MEMORY_ALIGN)?;
        Some(GroupMemory { launched, accessors: Vec::new(), variables: RefCell::default() })
    }

    /// Gives each of `parts` an allocation, and changes the offsets in the argument block to lead there.
    pub fn set_apart(&mut self, parts: &[Range<usize>], kernel: &Kernel, block: &mut [u8]) -> Option<()> {
        let allocate =
            |part: &Range<usize>| Allocation::new(part.len(), 1 << (part.start | MEMORY_ALIGN).trailing_zeros());
        self.accessors = parts.iter().map(allocate).collect::<Option<_>>()?;
        for param in kernel.params.iter().filter(|_| !parts.is_empty()) {
            let fields = param.class.as_deref().and_then(SpecialClass::from_name).map(SpecialClass::fields);
            for field in fields.into_iter().flatten().filter(|field| field.ty == FieldType::LocalPtr) {
                let offset = block.get_mut(param.offset as usize + field.offset..)?.first_chunk_mut()?;
                if let Some(index) = parts.iter().position(|part| part.start == usize::from_ne_bytes(*offset)) {
                    *offset = self.accessors[index].0.start.wrapping_sub(self.launched.0.start).to_ne_bytes();
                }
            }
        }
        Some(())
    }

    pub fn variable(&self, key: u64, bytes: usize, align: usize) -> Option<usize> {
        let mut variables = self.variables.borrow_mut();
        if let Some(known) = variables.get(&key) {
            return Some(known.0.start);
        }
        Some(variables.entry(key).or_insert(Allocation::new(bytes, align)?).0.start)
    }

    pub fn holds(&self, address: usize) -> bool {
        let variables = self.variables.borrow();
        [&self.launched].into_iter().chain(&self.accessors).chain(variables.values()).any(|each| each.reaches(address))
    }
}
