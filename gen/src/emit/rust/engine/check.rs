//! Checks one use of an attribute.

use super::diagnostic::{COMPATIBILITY, COUNT, DEPRECATED, EXTENSION, IGNORED, SUBJECT, UNAVAILABLE};
use super::spellings::SYNTAXES;
use super::{Arity, AttrKind, Diagnostic, Options, Severity, Spelling, Subject};

impl Spelling {
    /// Checks all that needs no argument's value: the subject, the number of arguments and the availability. `count`
    /// is `None` if a pack expansion hides it.
    ///
    /// Returns whether to go on to [`AttrKind::check_values`]. An attribute that is ignored under `options` draws its
    /// warning here and does go on, so that merging can record the rule that drops it.
    pub fn check_use<L: Clone>(
        &self,
        options: &Options,
        subject: Subject,
        count: Option<usize>,
        place: &L,
        diagnostics: &mut Vec<Diagnostic<L>>,
    ) -> bool {
        let mut report = |name, severity, what: &str| {
            diagnostics.push(Diagnostic::new(name, severity, place, format!("'{self}' attribute {what}")));
        };
        let definition = self.kind.definition();
        let ignored = self.kind.ignored(options);
        // These come first, since a wrong subject may be only a warning.
        if (self.unavailable)(options) {
            report(
                UNAVAILABLE,
                Severity::Error,
                &format!("is not available in this language mode{}", self.advice(options)),
            );
            return false;
        }
        if let Some(rule) = ignored.filter(|_| definition.on_ignored == Severity::Error) {
            report(UNAVAILABLE, Severity::Error, &format!("is not available: {}", rule.text));
            return false;
        }
        if !definition.subjects.contains(&subject) {
            let named = definition.subjects.iter().take(definition.named_subjects);
            let allowed = alternatives(named.map(|subject| subject.name().replace('_', " ")));
            match definition.ignored_on.contains(&subject) {
                true => report(IGNORED, Severity::Warning, &format!("is ignored here: its subject must be {allowed}")),
                false => report(SUBJECT, Severity::Error, &format!("is misplaced: its subject must be {allowed}")),
            }
            return false;
        }
        let wrong_count = wrong_count(self.kind, self.count, count);
        if let Some(rule) = ignored {
            report(IGNORED, Severity::Warning, &format!("is ignored: {}", rule.text));
            return wrong_count.is_none();
        }
        if let Some(what) = wrong_count {
            report(COUNT, definition.on_malformed, &(what + outcome(definition.on_malformed)));
            return false;
        }
        if (self.deprecated)(options) {
            report(DEPRECATED, Severity::Warning, &format!("is deprecated{}", self.advice(options)));
        }
        if (self.extension)(options) {
            report(EXTENSION, Severity::Warning, "is an extension in this language mode");
        }
        if (self.compatibility)(options) {
            report(COMPATIBILITY, Severity::Off, "is not part of every language mode");
        }
        true
    }

    /// Names the first spelling of the same attribute that draws no objection, if there is one.
    fn advice(&self, options: &Options) -> String {
        let is_current = |other: &&Spelling| {
            other.kind == self.kind && !(other.deprecated)(options) && !(other.unavailable)(options)
        };
        let shown = |current: &Spelling| match current.to_string() {
            same if same == self.to_string() => SYNTAXES[current.syntax as usize].0.replacen("{}", &same, 1),
            other => other,
        };
        Spelling::all().iter().find(is_current).map(|current| format!("; use '{}'", shown(current))).unwrap_or_default()
    }
}

/// The end of a message about arguments.
pub(super) fn outcome(severity: Severity) -> &'static str {
    if severity == Severity::Error { "" } else { "; the attribute is ignored" }
}

/// What is wrong with a number of arguments. Where they have names, binding them gives the better message.
pub(super) fn wrong_count(kind: AttrKind, exact: Option<usize>, count: Option<usize>) -> Option<String> {
    let arities = || kind.params().iter().filter(|param| param.parent.is_none()).map(|param| param.arity);
    let fewest = exact.unwrap_or(arities().filter(|arity| *arity == Arity::Required).count());
    let most = exact.or(arities().all(|arity| arity != Arity::Variadic).then(|| arities().count()));
    let Some(count) = count else { return most.map(|_| "cannot take a pack expansion".to_owned()) };
    if (fewest..=most.unwrap_or(usize::MAX)).contains(&count) || exact.is_none() && !kind.is_positional() {
        return None;
    }
    let wanted = match most {
        Some(0) => "no".to_owned(),
        Some(most) if most == fewest => format!("exactly {most}"),
        Some(most) if fewest == 0 => format!("at most {most}"),
        Some(most) => format!("{fewest} to {most}"),
        None => format!("at least {fewest}"),
    };
    let plural = if most.unwrap_or(fewest) == 1 { "" } else { "s" };
    Some(format!("takes {wanted} argument{plural}, not {count}"))
}

/// `a, b or c`
pub(super) fn alternatives(items: impl Iterator<Item = String>) -> String {
    let mut items: Vec<String> = items.collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} or {last}", items.join(", ")) }
}
