//! Queues, their errors and their events.

use super::{Status, choice, fail, give, native, or_default, status};
use crate::{
    checker::commands,
    device::Device,
    driver::Priority,
    error::{Error, Errors, Failure, end_context},
    foreign::Owned,
    memory::variables,
    memory_pool,
    queue::Queue,
    schedule::{
        event::{Event, State},
        pool::StreamSettings,
    },
    trace,
};
use generated::ErrorCode;
use std::{
    ffi::{c_int, c_void},
    sync::Arc,
};

/// `ATTRRT_RECORDED`.
const RECORDED: c_int = 3;

#[unsafe(no_mangle)]
unsafe extern "C" fn attrrt_queue_create(
    device: &'static Device,
    flags: c_int,
    owner: Owned,
    out: *mut *const Queue,
) -> Status {
    attrrt_queue_create_in(0, device, flags, None, owner, out)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn attrrt_queue_create_in(
    context: usize,
    device: &'static Device,
    flags: c_int,
    stream: Option<&*mut c_void>,
    owner: Owned,
    out: *mut *const Queue,
) -> Status {
    let [in_order, profiling, handled, low, normal, high] = [1, 2, 4, 8, 16, 32].map(|flag| flags & flag != 0);
    give(out, || {
        let errors = Errors::new(owner, handled);
        let priority = match (low, normal, high) {
            (true, false, false) => Priority::Low,
            (false, _, false) => Priority::Normal,
            (false, false, true) => Priority::High,
            _ => return Err(Error::invalid("a queue can have only one priority")),
        };
        let is_timed = profiling || trace::is_on();
        let borrowed = stream.map(|&stream| native::borrow_stream(device, stream, is_timed)).transpose()?;
        Queue::new(device, context, StreamSettings { in_order, profiling, priority, borrowed }, errors)
            .map(Arc::into_raw)
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn attrrt_queue_destroy(queue: *const Queue) {
    or_default(|| Arc::from_raw(queue).origin.errors.close())
}

#[unsafe(no_mangle)]
extern "C" fn attrrt_queue_join(queue: &Queue, context: usize) {
    or_default(|| queue.origin.errors.join(context))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn attrrt_context_end(context: usize, report: unsafe extern "C" fn(usize, &Errors)) {
    or_default(|| {
        end_context(context).into_iter().for_each(|errors| report(context, &errors));
        variables::end_context(context);
        memory_pool::end_context(context);
    })
}

#[unsafe(no_mangle)]
extern "C" fn attrrt_queue_wait(queue: &Queue) -> Status {
    status(|| {
        let result = queue.wait();
        commands::forget_queue(queue);
        result.map(|()| memory_pool::trim())
    })
}

#[unsafe(no_mangle)]
extern "C" fn attrrt_queue_is_empty(queue: &Queue) -> c_int {
    or_default(|| queue.is_empty().then(|| commands::forget_queue(queue)).is_some()).into()
}

#[unsafe(no_mangle)]
extern "C" fn attrrt_queue_errors(queue: &Queue) -> &Errors {
    &queue.origin.errors
}

#[unsafe(no_mangle)]
unsafe extern "C" fn attrrt_errors_take(errors: &Errors, out: *mut Owned) -> Status {
    let (status, thrown) = match errors.take() {
        None => (0, Owned::default()),
        Some(Failure::Device(error)) => (fail(error), Owned::default()),
        Some(Failure::Thrown(thrown)) => {
            (fail(Error::new(ErrorCode::Runtime, "a host task threw an exception")), thrown)
        }
    };
    out.write(thrown);
    status
}

#[unsafe(no_mangle)]
extern "C" fn attrrt_errors_owner(errors: &Errors) -> *mut c_void {
    errors.owner.data
}

#[unsafe(no_mangle)]
unsafe extern "C" fn attrrt_event_retain(event: *const Event) {
    Arc::increment_strong_count(event);
    (*event).retain();
}

#[unsafe(no_mangle)]
unsafe extern "C" fn attrrt_event_release(event: *const Event) {
    or_default(|| Arc::from_raw(event).release())
}

#[unsafe(no_mangle)]
extern "C" fn attrrt_event_wait(event: &Event) -> Status {
    // A wait that fails also adds to the queue's errors.
    status(|| {
        event.check_submitted()?;
        let _span = trace::wait("wait for event");
        drop(event.wait());
        commands::forget_event(event);
        event.origin.errors.after_wait()
    })
}

#[unsafe(no_mangle)]
extern "C" fn attrrt_event_state(event: &Event) -> c_int {
    or_default(|| match (!event.is_recorded()).then(|| event.state()) {
        None => RECORDED,
        Some(State::Complete) => {
            commands::forget_event(event);
            State::Complete as c_int
        }
        Some(state) => state as c_int,
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn attrrt_event_time(event: &Event, state: c_int, out: *mut u64) -> Status {
    give(out, || {
        let state = choice(state, &[State::Submitted, State::Running, State::Complete], "state")?;
        let time = event.time(state)?;
        if state != State::Submitted {
            commands::forget_event(event);
        }
        Ok(time)
    })
}

#[unsafe(no_mangle)]
unsafe extern "C" fn attrrt_event_dependencies(event: &Event, out: *mut *const Event, capacity: usize) -> usize {
    if capacity == 0 {
        return event.dependencies().count();
    }
    let mut count = 0;
    for dependency in event.dependencies().take(capacity) {
        dependency.retain();
        out.add(count).write(Arc::into_raw(dependency));
        count += 1;
    }
    count
}

#[unsafe(no_mangle)]
extern "C" fn attrrt_event_device(event: &Event) -> &Device {
    event.origin.device
}

#[unsafe(no_mangle)]
extern "C" fn attrrt_event_errors(event: &Event) -> &Errors {
    &event.origin.errors
}

#[unsafe(no_mangle)]
extern "C" fn attrrt_event_dependency_errors(event: &Event, index: usize) -> Option<&Errors> {
    event.other_origins().get(index).map(|origin| &origin.errors)
}
