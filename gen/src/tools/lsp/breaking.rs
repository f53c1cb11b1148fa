//! Reviews each valid spec against its git base. That can be slow, so it has a thread of its own.

use std::collections::BTreeMap;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::{Duration, Instant};

use serde_json::Value;

use super::analysis::Analysis;
use super::{Event, POLL};
use crate::Spec;
use crate::source::{File, Sources, Span};
use crate::tools::git;
use crate::tools::review::Review;

/// A review starts only after so long without an edit, so that it takes no time from checking them.
const PAUSE: Duration = Duration::from_millis(50);
/// What the paths of the base's files start with, which tells their places from those of the edited spec.
const IN_BASE: &str = "base:";

/// A breaking change that is not waived.
#[derive(Clone, PartialEq)]
pub struct Warning {
    pub span: Span,
    pub rule: String,
    pub message: String,
}

pub struct Outcome {
    pub root: PathBuf,
    /// The number of the check that was reviewed.
    pub number: u64,
    pub warnings: Vec<Warning>,
}

enum Job {
    /// A check's number, and its texts unless it found errors.
    Review(u64, Option<Sources>),
    Forget,
}

pub struct Reviewer(Sender<(PathBuf, Job)>);

impl Reviewer {
    /// The base is `HEAD` unless one is named.
    pub fn start(base: Option<String>, events: Sender<Event>) -> Reviewer {
        let (jobs, queue) = mpsc::channel();
        std::thread::spawn(move || work(base.as_deref(), &queue, &events));
        Reviewer(jobs)
    }

    pub fn review(&self, analysis: &Analysis, number: u64) {
        let sources = analysis.errors().next().is_none().then(|| analysis.sources.clone());
        drop(self.0.send((analysis.root.clone(), Job::Review(number, sources))));
    }

    pub fn forget(&self, root: PathBuf) {
        drop(self.0.send((root, Job::Forget)));
    }
}

/// What the thread knows of one spec.
#[derive(Default)]
struct Watched {
    number: u64,
    sources: Option<Sources>,
    is_reviewed: bool,
    /// When git was last asked which commit the base is, and its answer.
    asked: Option<Instant>,
    commit: Option<String>,
    /// There is none if that commit has no valid spec.
    base: Option<Spec>,
}

fn work(base: Option<&str>, queue: &Receiver<(PathBuf, Job)>, events: &Sender<Event>) {
    let (mut specs, mut wait) = (BTreeMap::<PathBuf, Watched>::new(), POLL);
    loop {
        match queue.recv_timeout(wait) {
            Ok((root, Job::Review(number, sources))) => {
                let spec = specs.entry(root).or_default();
                (spec.number, spec.sources, spec.is_reviewed, wait) = (number, sources, false, PAUSE);
            }
            Ok((root, Job::Forget)) => drop(specs.remove(&root)),
            Err(RecvTimeoutError::Disconnected) => return,
            Err(RecvTimeoutError::Timeout) => {
                wait = POLL;
                for (root, spec) in specs.iter_mut().filter(|(_, spec)| spec.sources.is_some()) {
                    if let Err(why) = spec.follow(base, root) {
                        drop(events.send(Event::Warning(format!("breaking changes are not shown: {why}"))));
                    }
                    if !std::mem::replace(&mut spec.is_reviewed, true) {
                        drop(events.send(match catch_unwind(AssertUnwindSafe(|| spec.review(base, root))) {
                            Ok(warnings) => {
                                Event::Reviewed(Outcome { root: root.clone(), number: spec.number, warnings })
                            }
                            Err(_) => Event::Warning("an internal error in the review".into()),
                        }));
                    }
                }
            }
        }
    }
}

impl Watched {
    /// Reads the base if it is another commit than before. A spec that is new, or in no repository, is no failure.
    fn follow(&mut self, base: Option<&str>, root: &Path) -> Result<(), String> {
        if self.asked.is_some_and(|asked| asked.elapsed() < POLL) {
            return Ok(());
        }
        let is_first = self.asked.replace(Instant::now()).is_none();
        let commit = git::commit(base.unwrap_or("HEAD"), root);
        if !is_first && commit.as_ref().ok() == self.commit.as_ref() {
            return Ok(());
        }
        (self.commit, self.base, self.is_reviewed) = (commit.as_ref().ok().cloned(), None, false);
        match commit.and_then(|commit| git::load_at(&commit, root)) {
            Ok(mut spec) => {
                spec.sources
                    .files
                    .iter_mut()
                    .for_each(|file| file.path = format!("{IN_BASE}{}", file.path.display()).into());
                self.base = Some(spec);
                Ok(())
            }
            Err(report) => match (report.codes().as_slice(), base) {
                (["unknown-revision"], None) | (["unreadable-file"], _) => Ok(()),
                (["unknown-revision"], _) => Err(report.lines().collect()),
                _ => Err(format!("the spec has errors in `{}`", base.unwrap_or("HEAD"))),
            },
        }
    }

    fn review(&self, base: Option<&str>, root: &Path) -> Vec<Warning> {
        let (Some(old), Some(sources)) = (&self.base, &self.sources) else { return Vec::new() };
        let read = |path: &Path| {
            let file = sources.files.iter().find(|file| file.path == path);
            file.map(|file| file.text.clone().into_bytes()).ok_or(io::ErrorKind::NotFound.into())
        };
        let Ok(new) = Spec::read(root, &read) else { return Vec::new() };
        let review: Value = serde_json::from_str(&Review::new(old, &new).to_json()).expect("a review is JSON");
        let warning = |change: &Value| {
            let field = |name: &str| change[name].as_str().unwrap_or_default();
            let details = ["example", "before", "after"].into_iter().filter(|name| !field(name).is_empty());
            let message = format!(
                "breaking change since {}: {}: {}\n{}\
                 help: if it is meant, add `[[waivers]]` with `change = {}` and a `reason`",
                base.unwrap_or("HEAD"),
                field("owner"),
                field("message"),
                details.map(|name| format!("{name}: {}\n", field(name))).collect::<String>(),
                change["id"],
            );
            let span = span(field("place"), &old.sources, sources).unwrap_or(rest_of_line(0, &sources.files[0], 0));
            Warning { span, rule: field("rule").into(), message }
        };
        let changes = review["changes"].as_array().into_iter().flatten();
        changes.filter(|change| change["class"] == "breaking").map(warning).collect()
    }
}

/// Where to show a change whose place is `path:line:column`.
fn span(place: &str, old: &Sources, new: &Sources) -> Option<Span> {
    let mut parts = place.rsplitn(3, ':');
    let (column, line, path) = (parts.next()?.parse::<usize>().ok()?, parts.next()?.parse().ok()?, parts.next()?);
    let find = |sources: &Sources, path: &str| sources.own().iter().position(|file| file.path == Path::new(path));
    let index = find(new, path.strip_prefix(IN_BASE).unwrap_or(path))?;
    let file = &new.files[index];
    let start = match find(old, path) {
        Some(before) => file.line_bytes(gap(&old.files[before].text, line, &file.text)).start,
        None => {
            let bytes = file.line_bytes(line);
            bytes.start + file.text[bytes].chars().take(column - 1).map(char::len_utf8).sum::<usize>()
        }
    };
    Some(rest_of_line(index, file, start))
}

fn rest_of_line(index: usize, file: &File, start: usize) -> Span {
    Span::new(index, start..file.line_around(start).end)
}

/// Where an old line was, as a line of the new text: itself, or else the one after the last line above it that is still
/// there. Only a line that each text has once can tell.
fn gap(old: &str, line: usize, new: &str) -> usize {
    let only = |text: &str, wanted: &str| {
        let mut found = text.lines().enumerate().filter(|(_, each)| *each == wanted);
        found.next().filter(|_| found.next().is_none()).map(|(at, _)| at + 1)
    };
    let above: Vec<&str> = old.lines().take(line).collect();
    let kept =
        above.iter().rev().enumerate().find_map(|(up, each)| Some(only(old, each).and(only(new, each))? + up.min(1)));
    kept.unwrap_or(1).min(new.lines().count().max(1))
}

/// The warnings that an edit did not touch, in their new places. They stay until the next review ends, so that they do
/// not blink with each key. A spec with errors gets no review, and keeps none.
pub fn carried(warnings: Vec<Warning>, old: &Analysis, new: &Analysis) -> Vec<Warning> {
    let carry = |warning: Warning| {
        let Span { file, start, end } = warning.span;
        let index = new.file(&old.documents[file].identity)?;
        let (before, after) = (&old.sources.files[file].text, &new.sources.files[index].text);
        let start = if after.starts_with(&before[..end]) { start } else { after.strip_suffix(&before[start..])?.len() };
        Some(Warning { span: Span::new(index, start..start + end - warning.span.start), ..warning })
    };
    warnings.into_iter().filter(|_| new.errors().next().is_none()).filter_map(carry).collect()
}
