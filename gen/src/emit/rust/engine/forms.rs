//! The finer kinds of parameters, which only the checks know.

// A spec uses only some of these.
#![allow(dead_code)]

/// What more there is to a parameter's values than its [`ArgType`] says.
#[derive(Clone, Copy, Debug)]
pub(super) enum Form {
    Plain,
    Deferred,
    /// With its least and greatest value.
    Float(Option<&'static str>, Option<&'static str>),
    Version,
    Pattern(&'static Pattern),
    Nested,
    Expr,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Join {
    Max,
    Min,
    Sum,
    Union,
}

/// The first and last of some bytes, and the state that they lead to.
type Step = (u8, u8, usize);

/// A regular expression, as an automaton over bytes.
#[derive(Debug)]
pub(super) struct Pattern {
    pub text: &'static str,
    /// For each state, whether a text may end there, and its steps. The first is the start.
    pub states: &'static [(bool, &'static [Step])],
}

impl Pattern {
    pub(super) fn matches(&self, text: &str) -> bool {
        let step = |state: usize, byte: u8| {
            self.states[state].1.iter().find(|step| (step.0..=step.1).contains(&byte)).map(|step| step.2)
        };
        text.bytes().try_fold(0, step).is_some_and(|end| self.states[end].0)
    }
}
