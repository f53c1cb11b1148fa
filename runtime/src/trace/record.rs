//! The description of one piece of work.

use serde_json::Value;
use std::{fmt, sync::Arc};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Kernel,
    Graph,
    Native,
    Copy,
    Fill,
    HostTask,
    Submission,
    Wait,
    Compile,
}

impl Kind {
    /// Its category in a trace.
    pub fn name(self) -> &'static str {
        match self {
            Kind::Kernel => "kernel",
            Kind::Graph => "graph",
            Kind::Native => "native",
            Kind::Copy => "copy",
            Kind::Fill => "fill",
            Kind::HostTask => "host_task",
            Kind::Submission => "submission",
            Kind::Wait => "wait",
            Kind::Compile => "compile",
        }
    }
}

/// It is shown as `ONEAPI_DEVICE_SELECTOR` names the device.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct DeviceName {
    pub backend: &'static str,
    pub ordinal: usize,
    pub model: &'static str,
}

impl fmt::Display for DeviceName {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}:{}", self.backend, self.ordinal)
    }
}

/// Where work is done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Place {
    /// On the thread that adds the record. Such work nests, as calls do.
    Thread,
    /// On a device, beside any amount of other work.
    Device(DeviceName),
    /// In a device's stream with some number. Its records are added in the stream's order.
    Stream(DeviceName, usize),
}

impl Place {
    pub fn device(self) -> Option<DeviceName> {
        match self {
            Place::Thread => None,
            Place::Device(device) | Place::Stream(device, _) => Some(device),
        }
    }
}

/// The summary has a row for each kind, name, symbol and device, with a line for each note. So those must not have
/// values that change from one command to the next, which belong in the details.
#[derive(Clone, Debug)]
pub struct Record {
    pub kind: Kind,
    pub name: String,
    /// What tells apart kernels with one name, as a lambda in a template has. It is not shown.
    pub symbol: String,
    pub place: Place,
    pub bytes: Option<usize>,
    /// Why the work was needed, or was done in a slower way, in words that can follow a count.
    pub note: Option<String>,
    pub details: Vec<(&'static str, Value)>,
    /// The kernels of a graph, which have no times of their own.
    pub parts: Option<Arc<[Record]>>,
}

impl Record {
    pub fn new(kind: Kind, name: impl Into<String>) -> Record {
        let (symbol, bytes, note, details, parts) = Default::default();
        Record { kind, name: name.into(), symbol, place: Place::Thread, bytes, note, details, parts }
    }

    pub fn with(mut self, key: &'static str, value: impl Into<Value>) -> Record {
        self.details.push((key, value.into()));
        self
    }
}
