//! Tries the edits that the stages propose, by checking the spec with them. Only one that works becomes a fix.
//!
//! A stage cannot know that by itself: the nearest name may have the wrong type, close a cycle or be taken.

use std::collections::{HashMap, HashSet};
use std::io;

use crate::edit::Edit;
use crate::problem::{Problem, Severity};
use crate::source::{Sources, Span};
use crate::spec::Draft;

/// The most checks that are spent on trials, and the bytes that they may read in all. Past that, edits share a check.
const ROUNDS: usize = 32;
const BYTES: usize = 256 << 10;

struct Proposal {
    /// The position of its problem.
    problem: usize,
    span: Span,
    text: String,
}

enum Verdict {
    Works,
    /// It brings or uncovers the error with this message.
    Leaves(String),
    /// It fails, and there is no more to say.
    Fails,
}

/// Sets each problem's `fix` if its edit works, and else has its help say why not. The problems are distinct.
pub fn try_edits(sources: &Sources, is_whole: bool, problems: &mut [Problem]) {
    let propose = |(problem, each): (usize, &Problem)| {
        let (span, text) = each.edit.as_ref()?.replacement(sources)?;
        (span.file < sources.own().len()).then_some(Proposal { problem, span, text })
    };
    let mut proposals: Vec<Proposal> = problems.iter().enumerate().filter_map(propose).collect();
    proposals.sort_by_key(|proposal| proposal.span);
    let size: usize = sources.files.iter().map(|file| file.text.len()).sum();
    let rounds = (BYTES / size).clamp(1, ROUNDS).min(proposals.len());
    for first in 0..rounds {
        let mut round: Vec<&Proposal> = proposals.iter().skip(first).step_by(rounds).collect();
        round.dedup_by(|next, kept| touches(next.span, kept.span));
        let verdicts = Round::new(&round).judge(sources, is_whole, problems);
        for (proposal, verdict) in round.into_iter().zip(verdicts) {
            let problem = &mut problems[proposal.problem];
            match verdict {
                Verdict::Works => problem.fix = Some((proposal.span, proposal.text.clone())),
                Verdict::Leaves(error) => {
                    if let Some(Edit::Respell(_, guess)) = &problem.edit {
                        problem.help = format!("the nearest is `{guess}`");
                    }
                    problem.help += &format!(", though that leaves another error: {error}");
                }
                Verdict::Fails => {}
            }
        }
    }
}

fn touches(first: Span, second: Span) -> bool {
    first.file == second.file && first.start <= second.end && second.start <= first.end
}

/// Edits that are tried together. They are in order, and apart.
struct Round<'a> {
    proposals: &'a [&'a Proposal],
    /// Where the text of each is once all are made.
    results: Vec<Span>,
}

impl<'a> Round<'a> {
    fn new(proposals: &'a [&'a Proposal]) -> Self {
        let mut round = Round { proposals, results: Vec::new() };
        for Proposal { span, text, .. } in proposals {
            let start = round.moved(span.file, span.start);
            round.results.push(Span::new(span.file, start..start + text.len()));
        }
        round
    }

    /// Where a byte is after the edits. One that is replaced goes to the start of the new text.
    fn moved(&self, file: usize, offset: usize) -> usize {
        let made = &self.proposals[..self.results.len()];
        let count = made.partition_point(|each| (each.span.file, each.span.start) <= (file, offset));
        match count.checked_sub(1).map(|last| (made[last].span, self.results[last])) {
            Some((old, new)) if old.file == file => {
                offset.checked_sub(old.end).map_or(new.start, |past| new.end + past)
            }
            _ => offset,
        }
    }

    fn check(&self, sources: &Sources) -> Draft {
        Draft::untried(&sources.files[0].path, &|path| {
            let file = sources.files.iter().position(|file| file.path == path).ok_or(io::ErrorKind::NotFound)?;
            let (old, mut new, mut done) = (&sources.files[file].text, String::new(), 0);
            for Proposal { span, text, .. } in self.proposals.iter().filter(|each| each.span.file == file) {
                new.extend([&old[done..span.start], text]);
                done = span.end;
            }
            Ok((new + &old[done..]).into_bytes())
        })
    }

    fn judge(&self, sources: &Sources, was_whole: bool, before: &[Problem]) -> Vec<Verdict> {
        let Draft { model, problems, .. } = self.check(sources);
        let after = problems.into_sorted();
        let start = |problem: &Problem| problem.places.first().map(|place| (place.0.file, place.0.start));
        let moved = |problem: &Problem| start(problem).map(|(file, at)| (file, self.moved(file, at)));
        let remaining: HashSet<_> = after.iter().map(|new| (&new.message, start(new))).collect();
        let known: HashSet<_> = before.iter().map(|old| (&old.message, moved(old))).collect();
        // An error is not new if it only moves: within an edit, or on to the next of several equal slips.
        let mut growth: HashMap<&String, isize> = HashMap::new();
        for (problem, step) in before.iter().map(|old| (old, -1)).chain(after.iter().map(|new| (new, 1))) {
            *growth.entry(&problem.message).or_default() += step;
        }
        let is_new = |new: &&Problem| {
            new.severity != Severity::Warning
                && growth[&new.message] > 0
                && !known.contains(&(&new.message, start(new)))
        };
        let had_errors = before.iter().any(|old| old.severity == Severity::Error);

        // The first new error at each edit, and the first at none.
        let (mut at_edit, mut elsewhere) = (vec![None; self.results.len()], None);
        for new in after.iter().filter(is_new) {
            let mut is_at_edit = false;
            for (span, _) in &new.places {
                let first = self.results.partition_point(|result| (result.file, result.end) < (span.file, span.start));
                for at in (first..self.results.len()).take_while(|&at| touches(self.results[at], *span)) {
                    at_edit[at].get_or_insert(new);
                    is_at_edit = true;
                }
            }
            // Mistakes are looked for only once there is no error.
            let was_hidden = had_errors && new.severity == Severity::Mistake;
            if !is_at_edit && !was_hidden {
                elsewhere.get_or_insert(new);
            }
        }

        let verdict = |(proposal, at_edit): (&&Proposal, Option<&Problem>)| {
            let problem = &before[proposal.problem];
            // A syntax error hides others, which are no fault of its fix.
            let elsewhere = elsewhere.filter(|_| problem.code != "syntax");
            match at_edit.or(elsewhere.filter(|_| self.proposals.len() == 1)) {
                _ if was_whole && model.is_none() || remaining.contains(&(&problem.message, moved(problem))) => {
                    Verdict::Fails
                }
                Some(error) if error.code == "syntax" => Verdict::Fails,
                Some(error) => Verdict::Leaves(error.message.clone()),
                None if elsewhere.is_some() => Verdict::Fails,
                None => Verdict::Works,
            }
        };
        self.proposals.iter().zip(at_edit).map(verdict).collect()
    }
}
