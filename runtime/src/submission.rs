//! A command that has been checked and completed, and how it is run.
//!
//! Describing a command is kept apart from running it, so that one description can be run any number of times. All that
//! can be refused has been by then. What each run needs for itself is made here or later: its event, its place in the
//! queue and among the users of its buffers, the transfers that those need, and its scratch memory.

use crate::{
    buffer::plan::{Need, plan},
    device::Device,
    error::Result,
    foreign::Owned,
    memory::text::Text,
    queue::{Barrier, Queue},
    schedule::{
        action::Action,
        describe,
        event::Event,
        job::{self, Job, Place},
        task::HostTask,
    },
    sync::Lock,
};
use std::{convert::Infallible, sync::Arc};

/// All that a command is, other than the events that it is told to follow. It keeps its buffers and its kernel alive.
/// Its addresses are those of one device and context, and any queue of those can run it.
#[derive(Default)]
pub struct Description {
    pub action: Action,
    /// Whether the action runs on the host, whatever the queue's device.
    pub on_host: bool,
    pub needs: Vec<Need>,
    pub barrier: Option<Barrier>,
    /// What must outlast the action.
    pub kept: Vec<Arc<Owned>>,
    /// What is printed after the action.
    pub texts: Vec<Text>,
}

/// One run of a description, which has its events but has not been started.
struct Run {
    description: Description,
    place: Place,
    /// The event of the action, if a step on the host follows it.
    first: Option<Arc<Event>>,
    event: Arc<Event>,
    after: Vec<Arc<Event>>,
    transfers: Vec<(Arc<Event>, Job)>,
}

/// Descriptions that run as one command, between two more that have no action.
pub struct Group<'a> {
    pub opening: Description,
    /// Each with the positions of the earlier ones that it follows.
    pub parts: Vec<(Description, &'a [usize])>,
    /// The positions of the parts that no other follows.
    pub leaves: &'a [usize],
    pub closing: Description,
    /// Whether the command's event may be asked for its times.
    pub is_timed: bool,
}

impl Description {
    /// The same command again. A run uses up its description, which saves the usual command, that runs once, a copy of
    /// its arguments. So to run a command several times, run duplicates. Their runs may overlap.
    pub fn duplicate(&self, device: &Device) -> Result<Description> {
        let Description { on_host, barrier, .. } = *self;
        let texts = self.texts.iter().map(|text| Text::new(device, text.capacity));
        let (texts, mut action) = (texts.collect::<Result<Vec<_>>>()?, self.action.clone());
        if let Some(launch) = action.launch_mut().filter(|_| !texts.is_empty()) {
            let text_at = |address| self.texts.iter().position(|text| text.block.address == address);
            let moved = |address| Ok(text_at(address).map_or(address, |index| texts[index].block.address));
            let Ok(()) = launch.map_pointers::<Infallible>(moved);
        }
        Ok(Description { action, on_host, needs: self.needs.clone(), barrier, kept: self.kept.clone(), texts })
    }

    /// Submits the command, to follow some events. Returns its own, with one user.
    #[inline(always)]
    pub fn run(self, queue: &Queue, after: Vec<Arc<Event>>) -> Arc<Event> {
        let mut run = Run::new(self, queue, Event::new(queue.origin.clone(), &after), after);
        run.event.retain();
        run.transfers = queue.admit(&run.event, run.description.barrier, &run.description.needs, &mut run.after);
        let event = run.start();
        queue.origin.backlog.throttle();
        event
    }
}

impl Run {
    #[inline(always)]
    fn new(description: Description, queue: &Queue, event: Arc<Event>, after: Vec<Arc<Event>>) -> Run {
        let place = match &description.action {
            _ if description.on_host => Place::Host,
            // The task knows the stream of the queue that it was described for, and puts its work there.
            Action::Native(HostTask { streams: Some(streams), .. }) => Place::Streams(streams.clone()),
            _ => queue.place.clone(),
        };
        // A stream can neither print nor drop what is kept, so a second job on the host does, and the program gets the
        // event of that one.
        let Description { texts, kept, .. } = &description;
        let ends_on_host = !texts.is_empty() || !kept.is_empty() && !matches!(place, Place::Host);
        let (first, event) = if ends_on_host { (Some(event.clone()), Event::around(&event)) } else { (None, event) };
        Run { description, place, first, event, after, transfers: Vec::new() }
    }

    /// Gives the run its place among the users of its buffers, but none in the queue.
    fn planned(mut self, queue: &Queue) -> Run {
        if !self.description.needs.is_empty() {
            self.transfers = plan(&self.description.needs, &self.event, &queue.place, &mut self.after);
        }
        self
    }

    #[inline(always)]
    fn start(self) -> Arc<Event> {
        let Run { description: Description { action, kept, texts, .. }, place, first, event, after, transfers } = self;
        for (transfer, job) in transfers {
            transfer.explain(|| describe::purpose(&action));
            job::start(&transfer, job);
        }
        if let Some(first) = first {
            job::start(&first, Job { after, place, action, kept: Vec::new() });
            job::start(
                &event,
                Job { after: vec![first], place: Place::Host, action: Action::Print(texts.into()), kept },
            );
        } else {
            job::start(&event, Job { after, place, action, kept });
        }
        event
    }
}

impl Group<'_> {
    /// Submits the command, to follow some events and the one in `latest`. Leaves its own there, and returns that with
    /// one user.
    pub fn run(self, queue: &Queue, mut after: Vec<Arc<Event>>, latest: &Lock<Option<Arc<Event>>>) -> Arc<Event> {
        let Group { opening, parts, leaves, closing, is_timed } = self;
        let (start, mut runs) = (Event::new(queue.origin.clone(), &after), Vec::with_capacity(parts.len() + 2));
        let mut latest = latest.lock();
        after.extend(latest.iter().filter(|earlier| !earlier.is_known_complete()).cloned());
        let event = queue.admit_group(|gate| {
            after.extend(gate);
            runs.push(Run::new(opening, queue, start.clone(), after).planned(queue));
            let events = |runs: &[Run], positions: &[usize]| match positions {
                [] => vec![start.clone()],
                _ => positions.iter().map(|position| runs[position + 1].event.clone()).collect(),
            };
            for (part, earlier) in parts {
                let event = Event::new(queue.origin.clone(), &[]);
                runs.push(Run::new(part, queue, event, events(&runs, earlier)).planned(queue));
            }
            let last = Run::new(closing, queue, Event::since(&start, is_timed), events(&runs, leaves)).planned(queue);
            last.event.retain();
            runs.push_mut(last).event.clone()
        });
        let _replaced = latest.replace(event.clone());
        drop(latest);
        runs.into_iter().for_each(|run| drop(run.start()));
        queue.origin.backlog.throttle();
        event
    }
}
