//! Sums records up by name and device, and lays the sums out as tables.

use super::{DeviceName, Kind, Record};
use std::{cmp::Reverse, collections::BTreeMap, fmt::Write};

/// For each table: the heading of its counts, that of its names, and the kinds in it.
const TABLES: [(&str, &str, &[Kind]); 5] = [
    ("Launches", "Kernel", &[Kind::Kernel, Kind::Graph, Kind::Native]),
    ("Count", "Copy or fill", &[Kind::Copy, Kind::Fill]),
    ("Count", "Work on the host", &[Kind::HostTask, Kind::Submission]),
    ("Count", "Wait", &[Kind::Wait]),
    ("Count", "Compilation", &[Kind::Compile]),
];

#[derive(Default)]
pub struct Summary(BTreeMap<Key, Sums>);

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    kind: Kind,
    device: Option<DeviceName>,
    name: String,
    symbol: String,
}

#[derive(Default)]
struct Sums {
    count: u64,
    /// How many of those have a time.
    timed: u64,
    nanoseconds: u64,
    bytes: Option<u64>,
    notes: BTreeMap<String, u64>,
}

impl Sums {
    fn note(&mut self, note: &str) {
        *self.notes.entry(note.into()).or_default() += 1;
    }
}

impl Summary {
    pub fn add(&mut self, record: &Record, nanoseconds: Option<u64>) {
        let device = record.place.device();
        let sums = self.count(record, device);
        match nanoseconds {
            Some(nanoseconds) => (sums.timed, sums.nanoseconds) = (sums.timed + 1, sums.nanoseconds + nanoseconds),
            None => sums.note("could not be timed"),
        }
        for part in record.parts.as_deref().unwrap_or_default() {
            self.count(part, device).note("ran in a graph, which has their time");
        }
    }

    fn count(&mut self, record: &Record, device: Option<DeviceName>) -> &mut Sums {
        let key = Key { kind: record.kind, device, name: record.name.clone(), symbol: record.symbol.clone() };
        let sums = self.0.entry(key).or_default();
        sums.count += 1;
        sums.bytes = record.bytes.map(|bytes| sums.bytes.unwrap_or(0) + bytes as u64);
        record.note.iter().for_each(|note| sums.note(note));
        sums
    }

    pub fn text(&self, title: &str) -> String {
        let mut text = format!("attrrt: summary of {title}, process {}\n", std::process::id());
        for (counts, names, kinds) in TABLES {
            let mut rows: Vec<_> = self.0.iter().filter(|(key, _)| kinds.contains(&key.kind)).collect();
            rows.sort_by_key(|(_, sums)| Reverse(sums.nanoseconds));
            if !rows.is_empty() {
                table(&mut text, [counts, names], &rows);
            } else if kinds.contains(&Kind::Kernel) {
                text += "\nNo kernel was launched.\n";
            }
        }
        text
    }
}

/// The names come last, since they can be of any length.
fn table(text: &mut String, [counts, names]: [&str; 2], rows: &[(&Key, &Sums)]) {
    let all: u64 = rows.iter().map(|(_, sums)| sums.nanoseconds).sum();
    let has_bytes = rows.iter().any(|(_, sums)| sums.bytes.is_some());
    let has_devices = rows.iter().any(|(key, _)| key.device.is_some());
    let line = |[count, total, mean, share, bytes, device, name]: [&str; 7]| {
        let bytes = if has_bytes { format!("{bytes:>11}") } else { String::new() };
        let device = if has_devices { format!("{device:<14}") } else { String::new() };
        format!("{count:>9}{total:>11}{mean:>11}{share:>8}{bytes}  {device}{name}\n")
    };
    _ = write!(text, "\n{}", line([counts, "Total", "Mean", "Share", "Bytes", "Device", names]));
    for (key, sums) in rows {
        let nanoseconds = sums.nanoseconds as f64;
        let [total, mean, share] = match sums.timed {
            0 => ["-"; 3].map(String::from),
            timed => {
                let share = format!("{:.1}%", 100.0 * nanoseconds / all.max(1) as f64);
                [time(nanoseconds), time(nanoseconds / timed as f64), share]
            }
        };
        let bytes = sums.bytes.map(size).unwrap_or_default();
        let device = key.device.map(|device| device.to_string()).unwrap_or_default();
        *text += &line([&sums.count.to_string(), &total, &mean, &share, &bytes, &device, &key.name]);
        let mut notes = Vec::from_iter(&sums.notes);
        notes.sort_by_key(|(_, count)| Reverse(**count));
        notes.into_iter().for_each(|(note, count)| _ = writeln!(text, "{:11}{count} {note}", ""));
    }
}

fn time(nanoseconds: f64) -> String {
    match nanoseconds {
        ..1e6 => format!("{:.2} us", nanoseconds / 1e3),
        ..1e9 => format!("{:.2} ms", nanoseconds / 1e6),
        _ => format!("{:.2} s", nanoseconds / 1e9),
    }
}

fn size(bytes: u64) -> String {
    match (bytes.max(1).ilog2() / 10).min(4) {
        0 => format!("{bytes} B"),
        power => {
            let unit = ["KiB", "MiB", "GiB", "TiB"][power as usize - 1];
            format!("{:.1} {unit}", bytes as f64 / (1u64 << (10 * power)) as f64)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{super::Place, *};

    #[test]
    fn rows_are_sums_with_the_longest_first() {
        let gpu = DeviceName { backend: "gpu", ordinal: 1, model: "" };
        let on = |stream, kind, name: &str| Record { place: Place::Stream(gpu, stream), ..Record::new(kind, name) };
        let mut summary = Summary::default();
        for launch in 0..1000 {
            let note = (launch < 7).then(|| "ran slowly".into());
            summary.add(&Record { note, ..on(launch, Kind::Kernel, "Brief") }.with("launch", launch), Some(1500));
        }
        let parts = Some([Record::new(Kind::Kernel, "Part")].into());
        summary.add(&Record { parts, ..on(1, Kind::Graph, "graph") }, Some(4_500_000));
        for time in [Some(2_000_000_000), None] {
            summary.add(&Record { bytes: Some(3 << 19), ..on(1, Kind::Copy, "copy") }, time);
        }
        summary.add(&Record::new(Kind::Wait, "wait"), Some(10));
        assert_eq!(summary.0.len(), 5);
        let expected = "
 Launches      Total       Mean   Share  Device        Kernel
        1    4.50 ms    4.50 ms   75.0%  gpu:1         graph
     1000    1.50 ms    1.50 us   25.0%  gpu:1         Brief
           7 ran slowly
        1          -          -       -  gpu:1         Part
           1 ran in a graph, which has their time

    Count      Total       Mean   Share      Bytes  Device        Copy or fill
        2     2.00 s     2.00 s  100.0%    3.0 MiB  gpu:1         copy
           1 could not be timed

    Count      Total       Mean   Share  Wait
        1    0.01 us    0.01 us  100.0%  wait
";
        assert_eq!(summary.text("main").split_once('\n').unwrap().1, expected);
    }
}
