//! The format of a string: a regular expression, as an automaton that generated code can run with no library.

use std::collections::{HashMap, HashSet, VecDeque};

use regex_automata::dfa::{Automaton, StartKind, dense};
use regex_automata::nfa::thompson;
use regex_automata::util::{start, syntax};
use regex_automata::{Anchored, MatchKind};

use crate::limits;

/// The bytes that building an automaton may take.
const MEMORY: Option<usize> = Some(4 << 20);

#[derive(Debug)]
pub struct Format {
    pub pattern: String,
    /// The first is the start.
    pub states: Vec<State>,
}

#[derive(Debug)]
pub struct State {
    /// Whether a text may end here.
    pub accepts: bool,
    /// The first and last of some bytes, and the state that they lead to. Any other byte fails.
    pub steps: Vec<(u8, u8, usize)>,
}

impl Format {
    /// The error says what is wrong with the pattern.
    pub fn new(pattern: &str) -> Result<Format, String> {
        let too_large = || format!("it needs more than the limit of {} states", limits::FORMAT_STATES);
        let config = dense::Config::new().start_kind(StartKind::Anchored).match_kind(MatchKind::All);
        let automaton = dense::Builder::new()
            .configure(config.dfa_size_limit(MEMORY).determinize_size_limit(MEMORY))
            .syntax(syntax::Config::new().unicode(false).utf8(false))
            .thompson(thompson::Config::new().utf8(false).nfa_size_limit(MEMORY))
            .build(pattern)
            .map_err(|error| {
                let causes = std::iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
                let text = causes.last().map(ToString::to_string).unwrap_or_default();
                text.rsplit_once("error: ").map_or_else(too_large, |(_, cause)| cause.into())
            })?;
        let first = automaton.start_state(&start::Config::new().anchored(Anchored::Yes)).map_err(|_| too_large())?;
        let (mut found, mut numbers, mut states) = (vec![first], HashMap::from([(first, 0)]), Vec::new());
        while let Some(&state) = found.get(states.len()) {
            let mut steps: Vec<(u8, u8, usize)> = Vec::new();
            for byte in 0..=u8::MAX {
                let next = automaton.next_state(state, byte);
                if automaton.is_dead_state(next) {
                    continue;
                }
                let to = *numbers.entry(next).or_insert(found.len());
                found.extend((to == found.len()).then_some(next));
                match steps.last_mut() {
                    Some(step) if (step.1 + 1, step.2) == (byte, to) => step.1 = byte,
                    _ => steps.push((byte, byte, to)),
                }
            }
            states.push(State { accepts: automaton.is_match_state(automaton.next_eoi_state(state)), steps });
            if states.len() > limits::FORMAT_STATES {
                return Err(too_large());
            }
        }
        // The library notices a match one byte late, and has a state for that which leads nowhere.
        let is_live: Vec<bool> = states.iter().map(|state| state.accepts || !state.steps.is_empty()).collect();
        states.iter_mut().for_each(|state| state.steps.retain(|step| is_live[step.2]));
        Ok(Format { pattern: pattern.into(), states })
    }

    fn step(&self, state: usize, byte: u8) -> Option<usize> {
        self.states[state].steps.iter().find(|step| (step.0..=step.1).contains(&byte)).map(|step| step.2)
    }

    pub fn matches(&self, text: &str) -> bool {
        text.bytes().try_fold(0, |state, byte| self.step(state, byte)).is_some_and(|end| self.states[end].accepts)
    }

    /// A shortest text that this matches and `other`, if there is one, does not. Letters and digits are preferred.
    pub fn example(&self, other: Option<&Format>) -> Option<String> {
        let bytes = || (b'a'..=b'z').chain(b'0'..=b'9').chain(b' '..=u8::MAX).chain(0..b' ');
        let first = (0, other.map(|_| 0));
        let (mut pending, mut seen) = (VecDeque::from([(first, Vec::new())]), HashSet::from([first]));
        while let Some(((own, theirs), text)) = pending.pop_front() {
            let rival = other.zip(theirs);
            if self.states[own].accepts && !rival.is_some_and(|(other, state)| other.states[state].accepts) {
                return Some(String::from_utf8_lossy(&text).into());
            }
            for byte in bytes() {
                let next = self.step(own, byte).map(|own| (own, rival.and_then(|(other, at)| other.step(at, byte))));
                pending
                    .extend(next.filter(|next| seen.insert(*next)).map(|next| (next, [&text[..], &[byte]].concat())));
            }
        }
        None
    }
}
