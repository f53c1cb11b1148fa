//! What a command tells the checker of `-fsanitize=sycl`.

use super::Command;
use crate::{
    buffer::{Buffer, plan::Need},
    checker::{
        self,
        buffers::{self, Watch},
        commands::{self, Doer, Submission},
        launch::Notes,
    },
    error::Result,
    schedule::{
        action::{Action, Launch},
        event::Event,
    },
};
use attrrt_abi::checker::{READS, WRITES};
use std::{ptr, sync::Arc};

impl commands::Progress for Event {
    fn is_complete(&self) -> bool {
        self.is_known_complete()
    }
}

impl Command<'_> {
    /// Where the program made the command's accessor to a buffer.
    fn place_of(&self, buffer: &Buffer) -> checker::Place {
        self.accessors.iter().find(|(each, _)| *each == ptr::from_ref(buffer).addr())?.1.clone()
    }

    fn watch(&self, Need { buffer, device, writes, .. }: &Need) -> Option<(usize, Arc<Watch>)> {
        let storage = buffer.storage().filter(|_| *writes && buffer.mutex().is_none())?;
        Some((buffer.address(device).ok()?, buffers::watch(storage..storage + buffer.size(), self.place_of(buffer))))
    }

    /// Describes the memory of a launch whose argument block is complete.
    #[cold]
    pub(super) fn notes(&self, launch: &Launch) -> Result<Box<Notes>> {
        let buffer =
            |Need { buffer, device, .. }: &Need| Ok((buffer.address(device)?, buffer.size(), self.place_of(buffer)));
        let text = |&at: &usize| {
            let address = usize::from_ne_bytes(*launch.block[at..].first_chunk()?);
            Some((at, self.texts.iter().find(|text| text.block.address == address)?.bytes()))
        };
        Ok(Box::new(Notes {
            dimensions: self.space.map_or(1, |space| space.dimensions),
            buffers: self.needs_on_device().map(buffer).collect::<Result<_>>()?,
            local: self.local.parts().collect(),
            group_scratch: self.group_scratch,
            texts: launch.kernel.global_pointers.iter().filter_map(text).collect(),
            ..Notes::default()
        }))
    }

    /// Submits the command, and tells the checker of its place among the others.
    #[cold]
    pub(super) fn submit_checked(&mut self) -> Result<Arc<Event>> {
        // What such a command orders is not followed. All before it counts as ordered before all after it.
        if self.is_rare() || self.barrier.is_some() || self.on_host || self.is_native {
            commands::forget_all();
            buffers::forget_all();
            let event = self.submit_rare()?;
            if !event.is_recorded() {
                commands::add_gate(event.clone());
            }
            return Ok(event);
        }
        let mut action = self.prepare()?;
        let (sides, doer): (&[_], _) = match action {
            Action::Copy { to, from } => (&[(from, READS), (to, WRITES)], Doer::Copy),
            Action::Fill { to, .. } => (&[(to, WRITES)], Doer::Fill),
            _ => (&[], Doer::Copy),
        };
        let spans = sides.iter().map(|&(region, how)| checker::host::spans(region, how, doer, &self.place));
        let spans = spans.collect::<Option<Vec<_>>>().unwrap_or_else(|| {
            action = Action::Nothing;
            Vec::new()
        });
        let notes = action.launch_mut().and_then(|launch| launch.notes.as_mut());
        let command = commands::add(Submission {
            queue: ptr::from_ref(self.queue).addr(),
            is_in_order: self.queue.is_in_order(),
            after: self.after.iter().map(|event| Arc::as_ptr(event).addr()).collect(),
            uses_buffers: !self.needs.is_empty(),
            is_launch: notes.is_some(),
            spans: spans.concat(),
        });
        if let Some(notes) = notes {
            notes.command = Some(command.clone());
            notes.watches = self.needs_on_device().filter_map(|need| self.watch(need)).collect();
        }
        self.submit_prepared(action, false).inspect(|event| command.set_event(event.clone()))
    }
}
