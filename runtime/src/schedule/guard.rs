//! Commands on buffers that the program shares through a mutex.
//!
//! The program may read and write such a buffer's host memory whenever it holds the mutex, so that memory is the only
//! copy that counts. A command locks the mutex, brings the contents to its device, runs, brings them back and
//! unlocks. One worker does all of that, since a mutex must be unlocked by the thread that locked it.

use super::{
    action::{Action, Transfer},
    describe,
    event::Event,
    job::Place,
};
use crate::{error::Failure, foreign::Mutex, trace};
use std::{collections::BTreeSet, sync::Arc};

#[derive(Clone)]
pub struct Guarded {
    /// Every command locks them in this one order.
    pub mutexes: BTreeSet<Mutex>,
    pub loans: Vec<Loan>,
    pub place: Place,
    pub action: Action,
}

/// Contents that a device with memory of its own has while the action runs.
#[derive(Clone)]
pub struct Loan {
    pub on_host: usize,
    pub on_device: usize,
    pub bytes: usize,
    pub is_written: bool,
}

/// What a trace says that a loan's copies are for.
const CAUSE: Option<&str> = Some("property::buffer::use_mutex");

impl Guarded {
    /// Runs the command of `event`, whose dependencies are complete.
    pub(super) fn run(&mut self, event: &Event) -> Result<(), Failure> {
        let _locks: Vec<_> = self.mutexes.iter().map(Mutex::lock).collect();
        event.begin();
        let device = event.origin.device;
        for &Loan { on_host, on_device, bytes, .. } in &self.loans {
            let (stream, upload) = (device.transfer_stream()?, Transfer { to: on_device, from: on_host, bytes });
            let _span = trace::span(|| describe::on_device(&Action::Upload(upload), device, CAUSE));
            Action::Upload(upload).put_in(device, stream, |_| Ok(0), &|| Ok(()))?;
            stream.synchronize()?;
        }
        let result = match &self.place {
            Place::Host => {
                let _span = trace::span(|| describe::on_host(&self.action, event));
                self.action.run_on_host()
            }
            Place::Streams(streams) => {
                let step = Event::new(Arc::clone(&event.origin), &[]);
                let put = streams.put(&step, &[], &mut self.action);
                put.and(step.wait_for_point()).map_err(Into::into)
            }
        };
        let download = |&Loan { on_host, on_device, bytes, .. }: &Loan| {
            let mut action = Action::Download(device, Transfer { to: on_host, from: on_device, bytes });
            let _span = trace::span(|| describe::on_device(&action, device, CAUSE));
            action.run_on_host()
        };
        result.and(self.loans.iter().filter(|loan| loan.is_written).try_for_each(download))
    }
}
