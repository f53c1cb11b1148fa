//! What the `-W` flags say, and how messages are to look.

use super::{Diagnostic, Severity};
use crate::source::{Place, Wish};
use generated::Problem;
use std::collections::HashMap;

/// How a message gives its place: the value of `-fdiagnostics-format`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Format {
    #[default]
    Clang,
    Msvc,
    Vi,
}

impl Format {
    pub fn show(self, place: &Place) -> String {
        let (Place { file, line, .. }, column) = (place, place.column.max(1));
        match self {
            Self::Clang => place.to_string(),
            Self::Msvc => format!("{file}({line},{column})"),
            Self::Vi => format!("{file} +{line}:{column}"),
        }
    }
}

/// The command line's wishes about warnings. As in Clang, the last flag about a name wins.
#[derive(Debug, Default)]
pub struct Policy {
    pub colour: bool,
    pub format: Format,
    silent: bool,
    everything: bool,
    all_errors: bool,
    enabled: HashMap<String, bool>,
    errors: HashMap<String, bool>,
}

impl Policy {
    /// Takes note of `-w` or a `-W` flag, and returns the diagnostic that it names.
    pub fn apply<'f>(&mut self, flag: &'f str) -> Option<&'f str> {
        match flag {
            "-w" => self.silent = true,
            "-Weverything" => self.everything = true,
            "-Werror" | "-Wno-error" => self.all_errors = flag == "-Werror",
            _ => {
                let wish = flag.strip_prefix("-W")?;
                let (on, wish) = wish.strip_prefix("no-").map_or((true, wish), |rest| (false, rest));
                let name = wish.strip_prefix("error=").unwrap_or(wish);
                if name != wish {
                    self.errors.insert(name.to_owned(), on);
                }
                if name == wish || on {
                    self.enabled.insert(name.to_owned(), on);
                }
                return Some(name);
            }
        }
        None
    }

    /// Whether a diagnostic is an error; `None` if it is not shown. An error cannot be turned off. What a pragma
    /// says about a warning overrides every flag but `-w`.
    pub(super) fn judge(&self, diagnostic: &Diagnostic, in_system_header: bool, pragma: Option<Wish>) -> Option<bool> {
        if diagnostic.severity == Severity::Error {
            return Some(true);
        } else if let Some(wish) = pragma {
            return (wish != Wish::Ignored && !self.silent && !in_system_header).then_some(wish == Wish::Error);
        }
        let wish = |wishes: &HashMap<String, bool>| wishes.get(diagnostic.name?).copied();
        let enabled = wish(&self.enabled).unwrap_or(self.everything || diagnostic.severity == Severity::Warning);
        // A build with `-fsycl-targets=spir64 -Werror` must keep working where only its CPU code can be made.
        let is_spared = |problem: Problem| diagnostic.name == Some(problem.flag());
        let by_default =
            self.all_errors && ![Problem::KernelLeftOut, Problem::NoMachineCode].into_iter().any(is_spared);
        (enabled && !self.silent && !in_system_header).then(|| wish(&self.errors).unwrap_or(by_default))
    }
}
