//! Code that was ready to load before its GPU had a context.
//!
//! A load keeps all other threads out of the driver for 30 µs or more, so in the background it would delay the program's
//! first copies and launches by as much. The thread that has waited for the context does these loads instead.

use super::background::{self, Turn};
use crate::sync::Lock;
use std::time::{Duration, Instant};

/// How long that thread may load, which is about a tenth of what a context takes. The rest goes to the background.
const MOST_TIME: Duration = Duration::from_millis(10);

type Load = Box<dyn FnOnce() + Send>;

/// It holds `None` once the loads have begun.
pub struct FirstLoads(Lock<Option<Vec<Load>>>);

impl Default for FirstLoads {
    fn default() -> FirstLoads {
        FirstLoads(Lock::new(Some(Vec::new())))
    }
}

impl FirstLoads {
    /// Keeps a load for [`FirstLoads::run`], or does it now if that has been called.
    pub fn add(&self, load: impl FnOnce() + Send + 'static) {
        if let Some(loads) = self.0.lock().as_mut() {
            return loads.push(Box::new(load));
        }
        load();
    }

    /// Does the loads that were kept. The context exists by now.
    pub fn run(&self) {
        let (mut loads, start) = (self.0.lock().take().unwrap_or_default().into_iter(), Instant::now());
        for load in loads.by_ref() {
            load();
            if start.elapsed() > MOST_TIME {
                break;
            }
        }
        loads.for_each(|load| background::run(Turn::Last, load));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use std::{sync::mpsc, thread};

    #[test]
    fn a_load_is_done_by_the_thread_that_has_the_context() {
        let (loads, (sender, done)) = (FirstLoads::default(), mpsc::channel());
        let add = || {
            let load = |sender: mpsc::Sender<_>| move || sender.send(thread::current().id()).unwrap();
            thread::scope(|scope| scope.spawn(|| loads.add(load(sender.clone()))).thread().id())
        };
        add();
        assert!(done.try_recv().is_err());
        loads.run();
        assert_eq!(done.try_recv(), Ok(thread::current().id()));
        assert_eq!(Ok(add()), done.try_recv());
    }
}
