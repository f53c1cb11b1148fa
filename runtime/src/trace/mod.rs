//! What `ATTRCC_TRACE` asks for: a Chrome trace of all that the runtime does, or a summary of it.
//!
//! The other modules describe their work in [`Record`]s, and build one only if [`is_on`]. A record goes straight to a
//! file or into the summary's sums, so none is kept. Both are finished when the library's finaliser runs, which is after
//! every exit handler and static destructor of the program.

mod chrome;
mod output;
mod record;
mod summary;

pub use record::{DeviceName, Kind, Place, Record};

use crate::{error::warn, process, sync::Lock};
use chrome::Chrome;
use output::Output;
use std::{
    env,
    ffi::OsStr,
    io::{self, Write},
    mem,
    ops::Range,
    path::{self, PathBuf},
    sync::atomic::{AtomicU8, Ordering::Relaxed},
};
use summary::Summary;

const VARIABLE: &str = "ATTRCC_TRACE";

// The values of `STATE`. It changes only while `TRACER` is locked, and never leaves `OFF`.
const OFF: u8 = 0;
const ON: u8 = 1;
const UNREAD: u8 = 2;

static STATE: AtomicU8 = AtomicU8::new(UNREAD);
static TRACER: Lock<Tracer> = Lock::new(Tracer { pattern: None, sink: None });

struct Tracer {
    /// The variable's path, or `None` for a summary.
    pattern: Option<PathBuf>,
    /// The child of a `fork` has none until its first record.
    sink: Option<Sink>,
}

enum Sink {
    Summary(Summary),
    Trace(Chrome<Output>),
}

/// Whether records are wanted. The first call reads the variable.
#[inline(always)]
pub fn is_on() -> bool {
    STATE.load(Relaxed) != OFF && start()
}

#[cold]
fn start() -> bool {
    if STATE.load(Relaxed) == UNREAD {
        let mut tracer = TRACER.lock();
        if STATE.load(Relaxed) == UNREAD {
            let value = env::var_os(VARIABLE).filter(|value| !value.is_empty());
            STATE.store(if value.is_some() { ON } else { OFF }, Relaxed);
            value.iter().for_each(|value| tracer.start(value));
        }
    }
    STATE.load(Relaxed) == ON
}

/// Adds work that is over. Its times are on the clock of [`process::now`], and are `None` if they cannot be had.
pub fn add(record: &Record, times: Option<Range<u64>>) {
    TRACER.lock().with_sink(|sink| match sink {
        Sink::Summary(summary) => {
            summary.add(record, times.map(|times| times.end - times.start));
            Ok(())
        }
        Sink::Trace(chrome) => chrome.add(record, times),
    });
}

/// Work that the calling thread does until this is dropped.
#[must_use]
pub struct Span(Option<Box<Begun>>);

struct Begun {
    record: Record,
    start: u64,
    generation: u32,
}

/// Starts a span, if records are wanted and `describe` gives one.
#[inline(always)]
pub fn span<R: Into<Option<Record>>>(describe: impl FnOnce() -> R) -> Span {
    #[cold]
    #[inline(never)]
    fn begin<R: Into<Option<Record>>>(describe: impl FnOnce() -> R) -> Option<Box<Begun>> {
        let record = describe().into()?;
        Some(Box::new(Begun { record, start: process::now(), generation: process::generation() }))
    }
    Span(if is_on() { begin(describe) } else { None })
}

/// Starts a span in which the calling thread waits.
#[inline(always)]
pub fn wait(name: &'static str) -> Span {
    span(move || Record::new(Kind::Wait, name))
}

impl Drop for Span {
    #[inline(always)]
    fn drop(&mut self) {
        #[cold]
        #[inline(never)]
        fn end(begun: &mut Option<Box<Begun>>) {
            // A host task that forks ends in both processes, but is the parent's.
            if let Some(begun) = begun.take().filter(|begun| begun.generation == process::generation()) {
                add(&begun.record, Some(begun.start..process::now()));
            }
        }
        if self.0.is_some() {
            end(&mut self.0);
        }
    }
}

impl Tracer {
    fn start(&mut self, value: &OsStr) {
        // The program may change its working directory before the file is written.
        self.pattern = (value != "summary").then(|| path::absolute(value).unwrap_or_else(|_| value.into()));
        self.with_sink(|_| Ok(()));
    }

    /// Uses the sink, which is first opened if need be. A failure is reported, and ends the trace.
    fn with_sink(&mut self, action: impl FnOnce(&mut Sink) -> io::Result<()>) {
        if STATE.load(Relaxed) != ON {
            return;
        }
        let sink = self.sink.take().map_or_else(|| self.open(), Ok);
        sink.and_then(|sink| action(self.sink.insert(sink))).unwrap_or_else(|error| self.give_up(&error));
    }

    fn open(&self) -> io::Result<Sink> {
        match self.path() {
            Some(path) => Chrome::new(Output::create(&path)?, &output::title()).map(Sink::Trace),
            None => Ok(Sink::Summary(Summary::default())),
        }
    }

    fn path(&self) -> Option<PathBuf> {
        self.pattern.as_deref().map(output::path_for_this_process)
    }

    fn give_up(&mut self, error: &io::Error) {
        STATE.store(OFF, Relaxed);
        self.sink = None;
        warn(&format!("{VARIABLE}: no trace is written to '{}': {error}", self.path().unwrap_or_default().display()));
    }

    fn finish(&mut self) {
        STATE.store(OFF, Relaxed);
        match self.sink.take() {
            // One write keeps the tables of several processes apart.
            Some(Sink::Summary(summary)) => drop(io::stderr().write_all(summary.text(&output::title()).as_bytes())),
            Some(Sink::Trace(chrome)) => {
                chrome.finish().and_then(Output::publish).unwrap_or_else(|error| self.give_up(&error))
            }
            None => {}
        }
    }
}

#[used]
#[unsafe(link_section = ".fini_array")]
static FINISH: extern "C" fn() = {
    extern "C" fn finish() {
        if STATE.load(Relaxed) == ON {
            TRACER.lock().finish();
        }
    }
    finish
};

pub fn lock_for_fork() -> impl Sized {
    TRACER.lock()
}

/// Starts afresh in a child process. The parent's sink is not dropped, since that would write to the parent's file.
pub fn forget_parent() {
    mem::forget(TRACER.lock().sink.take());
}
