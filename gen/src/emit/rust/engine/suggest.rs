//! Finds the name that a mistyped one was meant to be.

use super::diagnostic::UNKNOWN;
use super::spellings::{SHARED_NAMESPACES, SYNTAXES};
use super::{Diagnostic, Options, Spelling, Syntax};

impl Spelling {
    /// The spelling that a name which [`Spelling::find`] does not know was probably meant to be. It is in the same
    /// syntax, and has the same name in another namespace or else a name that is a few slips away.
    pub fn suggest(options: &Options, syntax: Syntax, namespace: &str, name: &str) -> Option<&'static Spelling> {
        let mut usable: Vec<&Spelling> = Spelling::all().iter().filter(|each| each.syntax == syntax).collect();
        usable.retain(|each| each.kind.ignored(options).is_none() && !(each.unavailable)(options));
        usable.sort_by_key(|each| ((each.deprecated)(options), each.namespace != namespace));
        closest(name, usable.into_iter().map(|each| (each.name, each)))
    }

    /// [`Spelling::find`], which reports an unknown name with a suggestion. A shared namespace may hold any name.
    pub fn find_or_report<L: Clone>(
        options: &Options,
        syntax: Syntax,
        namespace: &str,
        name: &str,
        place: &L,
        diagnostics: &mut Vec<Diagnostic<L>>,
    ) -> Option<&'static Spelling> {
        let found = Spelling::find(options, syntax, namespace, name);
        let response =
            SYNTAXES[syntax as usize].1.filter(|_| found.is_none() && !SHARED_NAMESPACES.contains(&namespace));
        if let Some(severity) = response {
            let separator = if namespace.is_empty() { "" } else { "::" };
            let meant = Spelling::suggest(options, syntax, namespace, name);
            let advice = meant.map(|meant| format!("; did you mean '{meant}'?")).unwrap_or_default();
            let message = format!("unknown attribute '{namespace}{separator}{name}'{advice}");
            diagnostics.push(Diagnostic::new(UNKNOWN, severity, place, message));
        }
        found
    }
}

/// The first of the candidates whose name is nearest to `name`, if one slip in three letters, and three at most, explain it.
pub(super) fn closest<T>(name: &str, candidates: impl Iterator<Item = (&'static str, T)>) -> Option<T> {
    let allowed = (name.len() / 3).clamp(1, 3);
    let near = candidates.filter(|(other, _)| other.len().abs_diff(name.len()) <= allowed);
    let scored = near.map(|(other, candidate)| (distance(name.as_bytes(), other.as_bytes()), candidate));
    let likely = scored.filter(|(distance, _)| *distance <= allowed && *distance < name.len());
    likely.min_by_key(|(distance, _)| *distance).map(|(_, candidate)| candidate)
}

/// How many letters must be added, removed, replaced or swapped with the next, whatever their case.
fn distance(a: &[u8], b: &[u8]) -> usize {
    let same = |i: usize, j: usize| a[i - 1].eq_ignore_ascii_case(&b[j - 1]);
    let mut table: Vec<Vec<usize>> = (0..=a.len()).map(|i| (i..=i + b.len()).collect()).collect();
    for i in 1..=a.len() {
        for j in 1..=b.len() {
            let replaced = table[i - 1][j - 1] + usize::from(!same(i, j));
            table[i][j] = replaced.min(table[i - 1][j] + 1).min(table[i][j - 1] + 1);
            if i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j) {
                table[i][j] = table[i][j].min(table[i - 2][j - 2] + 1);
            }
        }
    }
    table[a.len()][b.len()]
}
