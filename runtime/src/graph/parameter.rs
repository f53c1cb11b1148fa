//! Dynamic parameters: values in a kernel's arguments that can be changed after its node was added.
//!
//! The program names an argument by its number, but a C++ kernel is one object, whose members the kernel table does not
//! list. So the arguments are taken to be its first members in order, which gives their offsets. That is a guess, and
//! is refused unless the object holds the given values there.

use crate::{
    buffer::{Claim, plan::Need},
    device::Device,
    error::{Error, Result},
    schedule::action::{Action, Launch},
    submission::Description,
    sync::Lock,
};
use generated::ErrorCode;
use std::{
    ops::Range,
    sync::{
        Arc,
        atomic::{AtomicU64, Ordering::Relaxed},
    },
};

pub struct Parameter {
    first: Vec<u8>,
    value: Lock<Value>,
}

#[derive(Clone)]
struct Value {
    bytes: Vec<u8>,
    /// The buffer of an accessor, and whether that writes.
    buffer: Option<(Claim, bool)>,
    /// Its number among all updates, or 0. Of several parameters for one argument, the last to be updated counts.
    stamp: u64,
}

/// What a command group has said of one of its kernel's arguments.
pub struct Argument {
    pub index: usize,
    pub bytes: Vec<u8>,
    pub align: usize,
    /// Whether equal values have equal bytes, which padding would prevent.
    pub is_comparable: bool,
    pub parameter: Option<Arc<Parameter>>,
}

/// Where a parameter lies in a launch's argument block.
pub struct Binding {
    offset: usize,
    parameter: Arc<Parameter>,
}

impl Parameter {
    pub fn new(bytes: &[u8], buffer: Option<(Claim, bool)>) -> Arc<Parameter> {
        Arc::new(Parameter { first: bytes.into(), value: Lock::new(Value { bytes: bytes.into(), buffer, stamp: 0 }) })
    }

    pub fn size(&self) -> usize {
        self.first.len()
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.value.lock().bytes.clone()
    }

    pub fn buffer(&self) -> Option<(Claim, bool)> {
        self.value.lock().buffer.clone()
    }

    /// The value has the parameter's size.
    pub fn set(&self, bytes: &[u8], buffer: Option<(Claim, bool)>) {
        static UPDATES: AtomicU64 = AtomicU64::new(0);
        let value = Value { bytes: bytes.into(), buffer, stamp: UPDATES.fetch_add(1, Relaxed) + 1 };
        let _replaced = std::mem::replace(&mut *self.value.lock(), value);
    }
}

/// The offsets in a list that lie within a range, counted from its start.
fn within(offsets: &[usize], range: &Range<usize>) -> impl Iterator<Item = usize> {
    offsets.iter().filter(|offset| range.contains(offset)).map(|offset| offset - range.start)
}

/// Finds the dynamic ones among a launch's arguments. Its block is still as the program gave it.
pub fn bind(launch: &Launch, mut arguments: Vec<Argument>) -> Result<Vec<Binding>> {
    let Launch { kernel, block, .. } = launch;
    let refuse = |index: usize, problem: &str| {
        let advice = "the arguments are what the kernel captures, in order, and must all be set from the first on";
        Err(kernel.error(ErrorCode::KernelArgument, format!("{problem} argument {index}; {advice}")))
    };
    let object = kernel.entry.args.first().map_or(0..0, |it| it.offset as usize..(it.offset + it.size) as usize);
    arguments.sort_by_key(|argument| argument.index);
    let (mut bindings, mut end) = (Vec::new(), 0_usize);
    for (index, same) in arguments.chunk_by(|a, b| a.index == b.index).enumerate() {
        let Argument { index: given, bytes, align, .. } = &same[0];
        if *given != index {
            return refuse(index, "was given no");
        }
        let start = end.next_multiple_of((*align).max(1));
        end = start + bytes.len();
        let place = object.start + start..object.start + end;
        if place.end > object.end || same.iter().any(|other| other.bytes.len() != bytes.len()) {
            return refuse(index, "has no room for");
        }
        let captured = &block[place.clone()];
        let holds = |value: &[u8], is_comparable: bool| {
            let same_pointer = |at: usize| value.get(at..at + 8) == captured.get(at..at + 8);
            (!is_comparable || value == captured) && within(&kernel.global_pointers, &place).all(same_pointer)
        };
        let is_captured = |Argument { bytes, is_comparable, parameter, .. }: &Argument| {
            holds(bytes, *is_comparable) || parameter.as_ref().is_some_and(|it| holds(&it.first, *is_comparable))
        };
        if !same.iter().any(is_captured) {
            return refuse(index, "has not captured the value of");
        }
        for parameter in same.iter().filter_map(|argument| argument.parameter.clone()) {
            if within(&kernel.local_pointers, &place).next().is_some() {
                return Err(kernel.error(ErrorCode::FeatureNotSupported, "has local memory as a dynamic parameter"));
            }
            bindings.push(Binding { offset: place.start, parameter });
        }
    }
    Ok(bindings)
}

impl Binding {
    /// Puts the parameters' present values into a command.
    pub(super) fn apply_all(bindings: &[Binding], command: &mut Description, device: &'static Device) -> Result<()> {
        let mut values: Vec<_> = bindings.iter().map(|it| (it.offset, it.parameter.value.lock().clone())).collect();
        values.sort_by_key(|(_, value)| value.stamp);
        values.into_iter().try_for_each(|(offset, value)| value.apply(offset, command, device))
    }
}

impl Value {
    fn apply(self, offset: usize, command: &mut Description, device: &'static Device) -> Result<()> {
        let Value { mut bytes, buffer, .. } = self;
        let is_guarded = matches!(command.action, Action::Guarded(_));
        let Some(Launch { kernel, block, notes, .. }) = command.action.launch_mut() else { return Ok(()) };
        let place = offset..offset + bytes.len();
        let need = buffer.map(|(buffer, writes)| Need { device: buffer.site(device), buffer, writes, discards: false });
        for at in within(&kernel.global_pointers, &place) {
            let wrong = |problem: &str| Err(kernel.error(ErrorCode::KernelArgument, problem));
            let Some(slot) = bytes[at..].first_chunk_mut() else { return wrong("has a parameter of the wrong size") };
            let on_host = usize::from_ne_bytes(*slot);
            match &need {
                _ if on_host == 0 => {}
                Some(Need { buffer, device, .. }) => {
                    *slot = (buffer.address(device)? + (on_host - buffer.host_address()?)).to_ne_bytes();
                }
                None => return wrong("has a dynamic parameter that holds an accessor, but is none itself"),
            }
        }
        block[place].copy_from_slice(&bytes);

        let Some(need) = need else { return Ok(()) };
        if let Some(notes) = notes {
            notes.buffers.push((need.buffer.address(need.device)?, need.buffer.size(), None));
        }
        let diverges = command.needs.iter().any(|other| other.diverges_from(&need));
        if is_guarded || diverges || need.buffer.mutex().is_some() || !need.buffer.is_aligned() {
            let problem = "a dynamic accessor cannot be used with buffers that have a mutex or lack their alignment";
            return Err(Error::new(ErrorCode::FeatureNotSupported, problem));
        }
        // The buffer that the parameter had at first is still required, but the kernel may no longer write it.
        command.needs.iter_mut().for_each(|other| other.discards = false);
        need.add_to(&mut command.needs);
        Ok(())
    }
}
