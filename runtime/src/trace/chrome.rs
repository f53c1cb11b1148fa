//! Writes records in Chrome's Trace Event Format, as complete events, one to a line.
//!
//! The format demands that the events of one thread nest. A device's tracks are therefore threads with made-up numbers,
//! on which no two events overlap.

use super::{Place, Record};
use crate::process;
use serde_json::json;
use std::{
    collections::{BTreeMap, BTreeSet},
    ffi::CStr,
    fmt,
    io::{self, Write},
    ops::Range,
};

/// Linux gives no thread so large a number.
const FIRST_TRACK: u32 = 10_000_000;

/// The least nanoseconds between two events on a device's track. Viewers read times as floating-point microseconds, and
/// events that touch could then seem to overlap.
const GAP: u64 = 10;

pub struct Chrome<W> {
    out: W,
    process: u32,
    named_threads: BTreeSet<u32>,
    /// A stream has one track. A device has as many as it has done things at once.
    tracks: BTreeMap<Place, Vec<Track>>,
    next_track: u32,
}

struct Track {
    number: u32,
    /// The earliest start of its next event.
    free: u64,
}

/// Nanoseconds, in the format's unit.
struct Microseconds(u64);

impl fmt::Display for Microseconds {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{}.{:03}", self.0 / 1000, self.0 % 1000)
    }
}

impl<W: Write> Chrome<W> {
    pub fn new(mut out: W, title: &str) -> io::Result<Chrome<W>> {
        let process = std::process::id();
        let name = json!({"ph": "M", "name": "process_name", "pid": process, "tid": process, "args": {"name": title}});
        write!(out, "{{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n{name}")?;
        Ok(Chrome { out, process, named_threads: BTreeSet::new(), tracks: BTreeMap::new(), next_track: FIRST_TRACK })
    }

    /// Work without times is shown with no length, as it is added.
    pub fn add(&mut self, record: &Record, times: Option<Range<u64>>) -> io::Result<()> {
        let is_timed = times.is_some();
        let mut times = times.unwrap_or_else(|| {
            let now = process::now();
            now..now
        });
        let track = match record.place {
            Place::Thread => self.this_thread()?,
            place => self.fit(place, &mut times)?,
        };
        let (start, length) = (Microseconds(times.start), Microseconds(times.end - times.start));
        let (out, process, category) = (&mut self.out, self.process, record.kind.name());
        write!(out, ",\n{{\"ph\":\"X\",\"cat\":\"{category}\",\"name\":")?;
        serde_json::to_writer(&mut *out, &record.name)?;
        write!(out, ",\"pid\":{process},\"tid\":{track},\"ts\":{start},\"dur\":{length},\"args\":{{")?;
        let common = [
            record.place.device().map(|device| ("device", device.to_string().into())),
            record.bytes.map(|bytes| ("bytes", bytes.into())),
            record.note.as_deref().map(|note| ("note", note.into())),
            (!is_timed).then(|| ("timed", false.into())),
        ];
        for (index, (key, value)) in common.iter().flatten().chain(&record.details).enumerate() {
            write!(out, "{}\"{key}\":{value}", if index == 0 { "" } else { "," })?;
        }
        out.write_all(b"}}")
    }

    pub fn finish(mut self) -> io::Result<W> {
        self.out.write_all(b"\n]}\n").map(|()| self.out)
    }

    fn this_thread(&mut self) -> io::Result<u32> {
        // SAFETY: it cannot fail.
        let thread = unsafe { libc::gettid() } as u32;
        if self.named_threads.insert(thread) {
            let mut name = [0u8; 16];
            // SAFETY: the call writes at most the size that it is given.
            unsafe { libc::pthread_getname_np(process::this_thread(), name.as_mut_ptr().cast(), name.len()) };
            self.name_track(thread, &CStr::from_bytes_until_nul(&name).unwrap_or_default().to_string_lossy())?;
        }
        Ok(thread)
    }

    /// Finds a track of a device for an event. A stream's event seems to overlap the one before it only as far as clocks
    /// err, or if that was put in from within a native command. It is then cut short.
    fn fit(&mut self, place: Place, times: &mut Range<u64>) -> io::Result<u32> {
        let tracks = self.tracks.entry(place).or_default();
        let suits = |track: &Track| matches!(place, Place::Stream(..)) || track.free <= times.start + GAP;
        let index = tracks.iter().position(suits).unwrap_or(tracks.len());
        let is_new = index == tracks.len();
        if is_new {
            tracks.push(Track { number: self.next_track, free: 0 });
            self.next_track += 1;
        }
        let Track { number, free } = &mut tracks[index];
        *times = times.start.max(*free)..times.end.max(*free);
        *free = times.end + GAP;
        let number = *number;
        match place {
            Place::Stream(device, stream) if is_new => {
                self.name_track(number, &format!("{device} stream {stream} ({})", device.model))?
            }
            Place::Device(device) if is_new => self.name_track(number, &format!("{device} ({})", device.model))?,
            _ => {}
        }
        Ok(number)
    }

    fn name_track(&mut self, track: u32, name: &str) -> io::Result<()> {
        let event =
            json!({"ph": "M", "name": "thread_name", "pid": self.process, "tid": track, "args": {"name": name}});
        write!(self.out, ",\n{event}")
    }
}

#[cfg(test)]
mod tests {
    use super::{super::*, *};
    use serde_json::Value;

    const GPU: DeviceName = DeviceName { backend: "gpu", ordinal: 0, model: "a \"model\"" };

    /// The complete events that some records become.
    fn events(records: impl IntoIterator<Item = (Record, Range<u64>)>) -> Vec<Value> {
        let mut chrome = Chrome::new(Vec::new(), "C:\\é").unwrap();
        records.into_iter().for_each(|(record, times)| chrome.add(&record, Some(times)).unwrap());
        let file: Value = serde_json::from_slice(&chrome.finish().unwrap()).unwrap();
        file["traceEvents"].as_array().unwrap().iter().filter(|event| event["ph"] == "X").cloned().collect()
    }

    #[test]
    fn names_stay_text() {
        let name = "K<'\"', '\\\\'> in \"é\n\u{1}\".cpp";
        let record = Record { note: Some(name.into()), ..Record::new(Kind::Kernel, name) }.with("source", name);
        let [event] = &events([(record, 1_002..3_004)])[..] else { panic!() };
        assert_eq!([&event["name"], &event["args"]["note"], &event["args"]["source"]], [name; 3]);
        assert_eq!([&event["ts"], &event["dur"]], [1.002, 2.002]);
    }

    #[test]
    fn events_on_a_track_of_a_device_never_overlap() {
        let mut random = fastrand::Rng::with_seed(1);
        let records = (0..2000).map(|step| {
            let place = [Place::Device(GPU), Place::Stream(GPU, 1)][random.usize(..2)];
            let start = step * 100 + random.u64(..300);
            (Record { place, ..Record::new(Kind::Kernel, "k") }, start..start + random.u64(..300))
        });
        let mut ends = BTreeMap::new();
        for event in events(records) {
            let [start, length] = ["ts", "dur"].map(|key| event[key].as_f64().unwrap());
            assert!(ends.insert(event["tid"].as_u64(), start + length).is_none_or(|end| end < start), "{event}");
        }
        assert!((3..10).contains(&ends.len()), "{ends:?}");
    }

    #[test]
    fn work_that_a_device_does_side_by_side_keeps_its_times() {
        let record = Record { place: Place::Device(GPU), ..Record::new(Kind::Kernel, "k") };
        let found = events([1000..3000, 2000..4000, 5000..6000].map(|times| (record.clone(), times)));
        let found: Vec<_> = found.iter().map(|event| json!([event["tid"], event["ts"], event["dur"]])).collect();
        assert_eq!(
            json!(found),
            json!([[FIRST_TRACK, 1.0, 2.0], [FIRST_TRACK + 1, 2.0, 2.0], [FIRST_TRACK, 5.0, 1.0]])
        );
    }
}
