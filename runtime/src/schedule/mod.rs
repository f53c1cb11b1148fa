//! When and where commands run.
//!
//! A command's *event* is *settled* once the command is complete or is in a device's stream. A *job* starts when all
//! the events that it follows are settled, on whichever thread settles the last; as a rule that is the submitting
//! thread, at once. A job for a device with streams then goes into one, which takes care of the order. A job for the
//! host goes to a worker, which first waits for any stream that it follows. So does a job for a stream that follows a
//! device which that stream cannot wait for.
//!
//! Nothing in a stream ever waits for the host, so waiting for a stream cannot deadlock.
//!
//! A job that fails still ends only after all that it follows, because later jobs count on that order.

pub mod action;
pub mod batch;
pub mod describe;
pub mod event;
pub mod exit;
pub mod frontier;
pub mod guard;
pub mod job;
mod point;
pub mod pool;
pub mod task;
pub mod timeline;
pub mod workers;
