//! What a trace says of an action.

use super::{
    action::{Action, Launch},
    event::Event,
};
use crate::{
    device::{Device, HOST},
    driver::Choice,
    region::Region,
    trace::{DeviceName, Kind, Place, Record},
};

/// How many of a graph's kernels its event names.
const NAMED_KERNELS: usize = 32;

pub fn name_of(device: &'static Device) -> DeviceName {
    DeviceName { backend: device.about().name, ordinal: device.ordinal, model: &device.driver.properties().name }
}

/// An action that is about to run on the host.
pub fn on_host(action: &Action, event: &Event) -> Option<Record> {
    let device = match action {
        Action::HostTask(_) => return Some(Record::new(Kind::HostTask, "host task")),
        Action::Prefetch(_) => return None,
        Action::Download(source, _) => source,
        Action::Relay { .. } => event.origin.device,
        _ => &HOST,
    };
    on_device(action, device, event.cause())
}

/// An action that does work on a device. Only a buffer's transfers have a `cause`.
pub fn on_device(action: &Action, device: &'static Device, cause: Option<&str>) -> Option<Record> {
    let moving = |kind, name: &str, bytes| Record { bytes: Some(bytes), ..Record::new(kind, name) };
    let for_buffer = |direction: &str, bytes| Record {
        note: cause.map(|cause| format!("for {cause}")),
        ..moving(Kind::Copy, &format!("buffer copy {direction}"), bytes)
    };
    let record = match action {
        Action::Launch(launch) => kernel(launch, device),
        Action::Batch(batch) => batch.record(device),
        Action::Native(_) => Record::new(Kind::Native, "native command"),
        Action::Copy { from, .. } if cause.is_some() => for_buffer("within host", from.size()),
        Action::Copy { to, from } => moving(Kind::Copy, copy_name(device, to, from), from.size()),
        Action::Relay { to: (target, _), from: (source, from) } => moving(Kind::Copy, "copy through host", from.size())
            .with("from", name_of(source).to_string())
            .with("to", name_of(target).to_string()),
        Action::Fill { to, .. } => moving(Kind::Fill, "fill", to.size()),
        Action::Prefetch(region) => moving(Kind::Copy, "prefetch", region.size()),
        Action::Upload(transfer) => for_buffer("to device", transfer.bytes),
        Action::Download(_, transfer) => for_buffer("to host", transfer.bytes),
        Action::FromPeer(peer, transfer) => {
            for_buffer("from peer", transfer.bytes).with("from", name_of(peer).to_string())
        }
        Action::Nothing | Action::Advise(..) | Action::HostTask(_) | Action::Guarded(_) | Action::Print(_) => {
            return None;
        }
    };
    Some(Record { place: Place::Device(name_of(device)), ..record })
}

fn copy_name(device: &Device, to: &Region, from: &Region) -> &'static str {
    match device.streams.map(|streams| [from, to].map(|side| streams.is_device_memory(side.address))) {
        Some([Some(false), Some(true)]) => "copy to device",
        Some([Some(true), Some(false)]) => "copy to host",
        Some([Some(true), Some(true)]) => "copy within device",
        Some([Some(false), Some(false)]) => "copy within host",
        _ => "copy",
    }
}

fn kernel(launch: &Launch, device: &'static Device) -> Record {
    let (ids, shape) = (&launch.kernel.entry.ids, &launch.shape);
    // A shape does not know how many dimensions were written, so leading ones of size 1 are left out.
    let dimensions = (2..=3).rfind(|count| shape.global[count - 1] > 1 || shape.offset[count - 1] > 0).unwrap_or(1);
    let written = |sizes: [u64; 3]| Vec::from_iter(sizes[..dimensions].iter().rev().copied());
    let mut record = Record { symbol: ids.symbol.clone(), ..Record::new(Kind::Kernel, &ids.name) };
    let details = [
        Some(("range", written(shape.global).into())),
        shape.local.map(|local| ("local_range", written(local.map(u64::from)).into())),
        (shape.offset != [0; 3]).then(|| ("offset", written(shape.offset).into())),
        (shape.local_bytes > 0).then(|| ("local_bytes", shape.local_bytes.into())),
        (!ids.location.is_empty()).then(|| ("source", ids.location.as_str().into())),
    ];
    record.details.extend(details.into_iter().flatten());
    let choice = launch.on(device).ok().and_then(|launch| launch.code.choice(device.driver, launch));
    let Some(Choice { code, reason }) = choice else { return record };
    record.note = reason.map(|reason| format!("ran the {code}, because {reason}"));
    record.with("code", code)
}

/// Actions that a device runs as one graph.
pub fn graph<'a>(actions: impl Iterator<Item = &'a Action>, device: &'static Device) -> Record {
    let mut parts: Vec<_> = actions.filter_map(|action| on_device(action, device, None)).collect();
    let record = Record::new(Kind::Graph, format!("graph of {} commands", parts.len()));
    parts.retain(|part| part.kind == Kind::Kernel);
    let mut names = Vec::new();
    for part in &parts {
        if names.len() < NAMED_KERNELS && !names.contains(&part.name) {
            names.push(part.name.clone());
        }
    }
    Record { parts: Some(parts.into()), ..record.with("kernels", names) }
}

/// What a command needs its buffers for, in words that follow "for".
pub fn purpose(action: &Action) -> String {
    match action {
        Action::Launch(launch) => return format!("kernel {}", launch.kernel.entry.ids.name),
        Action::Guarded(guarded) => return purpose(&guarded.action),
        Action::Copy { .. } | Action::Relay { .. } => "a copy command",
        Action::Fill { .. } => "a fill command",
        Action::HostTask(_) => "a host task",
        Action::Native(_) => "a native command",
        Action::Batch(_) => "a graph",
        _ => "update_host or another command group's accessor",
    }
    .into()
}
