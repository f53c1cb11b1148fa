//! For each run of a buffer's bytes: which devices have its latest contents, and which commands use it.

use crate::{
    device::{Device, HOST},
    schedule::event::{Event, Frontier},
};
use std::{ops::Range, sync::Arc};

/// A device that has, or is about to have, the latest contents.
#[derive(Clone)]
struct Holder {
    device: &'static Device,
    /// The command that puts them there.
    ready: Option<Arc<Event>>,
}

/// A run of bytes that has only ever been used as a whole.
#[derive(Clone)]
struct Segment {
    bytes: Range<usize>,
    /// Empty while the contents are undefined.
    holders: Vec<Holder>,
    /// The commands that read the latest contents.
    readers: Frontier,
}

pub struct Coherence {
    segments: Vec<Segment>,
}

/// A copy that has to be made.
pub struct Transfer {
    pub bytes: Range<usize>,
    pub from: &'static Device,
    pub after: Option<Arc<Event>>,
}

impl Coherence {
    pub fn new(bytes: usize, on_host: bool) -> Coherence {
        let holders = Vec::from_iter(on_host.then_some(Holder { device: &HOST, ready: None }));
        Coherence { segments: vec![Segment { bytes: 0..bytes, holders, readers: Frontier::default() }] }
    }

    /// The index of the segment that starts at an offset, which is made if there is none.
    fn split(&mut self, at: usize) -> usize {
        let index = self.segments.partition_point(|segment| segment.bytes.end <= at);
        match self.segments.get_mut(index).filter(|segment| segment.bytes.start < at) {
            None => index,
            Some(before) => {
                let after = Segment { bytes: at..before.bytes.end, ..before.clone() };
                before.bytes.end = at;
                self.segments.insert(index + 1, after);
                index + 1
            }
        }
    }

    fn covering(&mut self, bytes: &Range<usize>) -> &mut [Segment] {
        let (first, end) = (self.split(bytes.start), self.split(bytes.end));
        &mut self.segments[first..end]
    }

    /// Has the contents brought to a device that lacks them. `copy` makes the command for each transfer.
    pub fn fetch(&mut self, bytes: &Range<usize>, to: &'static Device, mut copy: impl FnMut(Transfer) -> Arc<Event>) {
        for segment in self.covering(bytes) {
            if let Some(source) = segment.holders.first().filter(|_| segment.holders.iter().all(|h| h.device != to)) {
                let ready =
                    copy(Transfer { bytes: segment.bytes.clone(), from: source.device, after: source.ready.clone() });
                segment.holders.push(Holder { device: to, ready: Some(ready) });
            }
        }
    }

    /// Notes a command's use of the bytes on a device, and calls `after` with each command that must come first.
    pub fn record(
        &mut self,
        bytes: &Range<usize>,
        device: &'static Device,
        writes: bool,
        command: &Arc<Event>,
        mut after: impl FnMut(&Arc<Event>),
    ) {
        for segment in self.covering(bytes) {
            let holders = segment.holders.iter().filter(|holder| writes || holder.device == device);
            holders.flat_map(|holder| &holder.ready).for_each(&mut after);
            if writes {
                segment.readers.events().iter().for_each(&mut after);
                segment.readers.clear();
                segment.holders.clear();
                segment.holders.push(Holder { device, ready: Some(command.clone()) });
            } else {
                segment.readers.add(command.clone());
            }
        }
    }
}
