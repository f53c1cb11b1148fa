//! What a trace shows of the simulated GPUs. A process has one trace, so each test runs its program in another.

use super::{
    machine::{CPU, Machine, buffer_of, finish, read},
    mixer::{self, mix},
};
use crate::{backend::simulated::Link, driver::Route};
use serde_json::Value;
use std::{collections::BTreeMap, env, fs, process::Command, thread, time::Duration};

const VARIABLE: &str = "ATTRCC_TRACE";

/// Runs the tests with a prefix in another process. Gives its complete events by their starts, which must nest.
fn trace_of(prefix: &str) -> Vec<Value> {
    let path = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    let mut command = Command::new(env::current_exe().unwrap());
    let output = command.arg(prefix).env(VARIABLE, &path).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    let file: Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
    let mut events: Vec<_> = file["traceEvents"].as_array().unwrap().iter().filter(|it| it["ph"] == "X").collect();
    events.sort_by(|a, b| start(a).total_cmp(&start(b)).then(end(b).total_cmp(&end(a))));
    let mut enclosing = BTreeMap::<_, Vec<f64>>::new();
    for event in &events {
        let ends = enclosing.entry(event["tid"].as_u64()).or_default();
        ends.retain(|end| *end > start(event));
        assert!(ends.last().is_none_or(|outer| end(event) <= *outer), "{event}");
        ends.push(end(event));
    }
    events.into_iter().cloned().collect()
}

fn start(event: &Value) -> f64 {
    event["ts"].as_f64().unwrap()
}

fn end(event: &Value) -> f64 {
    start(event) + event["dur"].as_f64().unwrap()
}

/// Gives the trace of a program. In the process that is traced, it runs the program instead.
fn traced(program: impl FnOnce(&Machine)) -> Option<Vec<Value>> {
    if env::var_os(VARIABLE).is_none() {
        return Some(trace_of(thread::current().name().unwrap()));
    }
    program(&Machine::new(1, |_, _| Link { route: Some(Route::Direct), can_wait: true }));
    None
}

#[test]
fn a_buffer_is_followed_from_device_to_device() {
    let Some(events) = traced(|machine| {
        let buffer = buffer_of(&[7; 8]);
        [0, 1, CPU].into_iter().for_each(|device| mixer::submit(&machine.queue(device), &buffer, None, 1));
        assert_eq!(read(&buffer).unwrap(), [(0..3).fold(7, |word, _| mix(word, 0, 1)); 8]);
    }) else {
        return;
    };
    let commands: Vec<_> = events.iter().filter(|event| event["cat"] != "wait").collect();
    let found = commands.iter().map(|event| [&event["name"], &event["args"]["device"], &event["args"]["note"]]);
    let found: Vec<_> = found.map(|texts| texts.map(|text| text.as_str().unwrap_or_default())).collect();
    let expected = [
        ["buffer copy to device", "simulated:0", "for kernel Mixer"],
        ["Mixer", "simulated:0", ""],
        ["buffer copy from peer", "simulated:1", "for kernel Mixer"],
        ["Mixer", "simulated:1", ""],
        ["buffer copy to host", "simulated:1", "for kernel Mixer"],
    ];
    assert_eq!((&found[..5], &found[5][..2], found.len()), (&expected[..], &["Mixer", "native_cpu:0"][..], 6));
    assert!(commands.iter().step_by(2).all(|copy| copy["args"]["bytes"] == 32));
}

#[test]
fn a_kernel_takes_the_time_that_its_device_needs() {
    const STALL: Duration = Duration::from_millis(30);
    let Some(events) = traced(|machine| {
        let (queue, buffer) = (machine.try_queue(0, true, false).unwrap(), buffer_of(&[0]));
        mixer::submit(&queue, &buffer, None, 1);
        assert_eq!(finish(&queue), []);
        machine.gpus[0].stall(true);
        mixer::submit(&queue, &buffer, None, 1);
        thread::sleep(STALL);
        machine.gpus[0].stall(false);
        assert_eq!(finish(&queue), []);
    }) else {
        return;
    };
    let [first, second] = Vec::from_iter(events.iter().filter(|event| event["name"] == "Mixer"))[..] else { panic!() };
    let waits = Vec::from_iter(events.iter().filter(|event| event["name"] == "wait for queue"));
    assert!(end(first) <= start(second) && end(second) >= end(waits[0]) + STALL.as_micros() as f64);
    assert!(start(second) >= end(waits[0]) && end(second) <= end(waits[1]));
}

#[test]
fn a_lost_device_leaves_its_commands_without_times() {
    let Some(events) = traced(|machine| {
        let (queue, buffer) = (machine.queue(0), buffer_of(&[0]));
        machine.gpus[0].stall(true);
        machine.gpus[0].faults.lock().lost_after = Some(0);
        mixer::submit(&queue, &buffer, None, 1);
        machine.gpus[0].stall(false);
        assert_eq!(finish(&queue).len(), 1);
    }) else {
        return;
    };
    let kernels = Vec::from_iter(events.iter().filter(|event| event["name"] == "Mixer"));
    assert!(matches!(kernels[..], [only] if only["args"]["timed"] == false), "{kernels:?}");
}

#[test]
fn queues_that_follow_each_other_share_a_track() {
    let Some(events) = traced(|machine| {
        for _ in 0..20 {
            let queue = machine.try_queue(0, true, false).unwrap();
            mixer::submit(&queue, &buffer_of(&[0]), None, 1);
            assert_eq!(finish(&queue), []);
        }
    }) else {
        return;
    };
    let tracks = Vec::from_iter(events.iter().filter(|event| event["name"] == "Mixer").map(|event| &event["tid"]));
    assert_eq!(tracks.len(), 20);
    assert!(tracks.iter().all(|track| *track == tracks[0]), "{tracks:?}");
}

/// Those tests check every word against a reference, with and without faults.
#[test]
fn random_programs_give_the_same_results() {
    let events = trace_of("tests::random_graphs");
    for category in ["kernel", "graph", "copy", "fill", "host_task", "submission", "wait"] {
        assert!(events.iter().any(|event| event["cat"] == category), "{category}");
    }
    let is_for_buffer = |event: &&Value| event["name"].as_str().unwrap().starts_with("buffer copy");
    assert!(events.iter().filter(is_for_buffer).all(|copy| copy["args"]["note"].is_string()));
}
