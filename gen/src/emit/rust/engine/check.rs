//! Checks one use of an attribute.

use super::diagnostic::{COMPATIBILITY, COUNT, DEPRECATED, EXTENSION, IGNORED, SUBJECT, TYPE, VALUE};
use super::schema::Condition;
use super::{ArgType, Arity, Attr, AttrKind, Diagnostic, Options, Param, Severity, Spelling, Subject, Value};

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
        if !definition.subjects.contains(&subject) {
            let allowed = alternatives(definition.subjects.iter().map(|subject| subject.name().replace('_', " ")));
            match definition.ignored_on.contains(&subject) {
                true => report(IGNORED, Severity::Warning, &format!("is ignored here: its subject must be {allowed}")),
                false => report(SUBJECT, Severity::Error, &format!("is misplaced: its subject must be {allowed}")),
            }
            return false;
        }
        let wrong_count = wrong_count(self.kind, self.count, count);
        if let Some(rule) = self.kind.ignored(options) {
            report(IGNORED, Severity::Warning, &format!("is ignored: {}", rule.text));
            return wrong_count.is_none();
        }
        if let Some(what) = wrong_count {
            report(COUNT, Severity::Error, &what);
            return false;
        }
        if (self.deprecated)(options) {
            let current = Spelling::all().iter().find(|other| other.kind == self.kind && !(other.deprecated)(options));
            let advice = current.map(|current| format!("; use '{current}'")).unwrap_or_default();
            report(DEPRECATED, Severity::Warning, &format!("is deprecated{advice}"));
        }
        if (self.extension)(options) {
            report(EXTENSION, Severity::Warning, "is an extension in this language mode");
        }
        if (self.compatibility)(options) {
            report(COMPATIBILITY, Severity::Off, "is not part of every language mode");
        }
        true
    }
}

impl AttrKind {
    /// Checks evaluated arguments, and gives the typed attribute unless it is to be dropped.
    pub fn check_values<L: Clone>(
        self,
        options: &Options,
        values: &[Value],
        place: &L,
        diagnostics: &mut Vec<Diagnostic<L>>,
    ) -> Option<Attr> {
        let attr = self.name();
        let mut faults = Vec::new();
        if let Some(what) = wrong_count(self, None, Some(values.len())) {
            faults.push(Diagnostic::new(COUNT, Severity::Error, place, format!("'{attr}' attribute {what}")));
        }
        for (value, param) in values.iter().zip((0..).map_while(|index| self.param(index))) {
            let Some((name, severity, wanted)) = wrong_value(param, value, options) else { continue };
            let outcome = if severity == Severity::Error { "" } else { "; the attribute is ignored" };
            let message = format!("argument '{}' of '{attr}' must be {wanted}, not '{value}'{outcome}", param.name);
            faults.push(Diagnostic::new(name, severity, place, message));
        }
        if faults.is_empty() {
            return Attr::from_checked(self, values);
        }
        if self.ignored(options).is_none() {
            diagnostics.extend(faults);
        }
        None
    }
}

fn wrong_count(kind: AttrKind, exact: Option<usize>, count: Option<usize>) -> Option<String> {
    let params = kind.params();
    let fewest = exact.unwrap_or(params.iter().filter(|param| param.arity == Arity::Required).count());
    let most = exact.or(params.iter().all(|param| param.arity != Arity::Variadic).then_some(params.len()));
    let Some(count) = count else { return most.map(|_| "cannot take a pack expansion".to_owned()) };
    if (fewest..=most.unwrap_or(usize::MAX)).contains(&count) {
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

/// The diagnostic's name and severity, and what the value must be.
fn wrong_value(param: &Param, value: &Value, options: &Options) -> Option<(&'static str, Severity, String)> {
    let wrong_type = |wanted: &str| Some((TYPE, Severity::Error, wanted.to_owned()));
    match (param.ty, value) {
        (ArgType::Int | ArgType::Enum { .. }, Value::Int(int)) => {
            let in_force = |bounds: &'static [(i128, Condition)]| {
                bounds.iter().filter(|(_, applies)| applies(options)).map(|(bound, _)| *bound)
            };
            let (min, max) = (in_force(param.min).max(), in_force(param.max).min());
            let wanted = match (param.ty, min, max) {
                _ if (min.unwrap_or(i128::MIN)..=max.unwrap_or(i128::MAX)).contains(int) => return None,
                (ArgType::Enum { source_type, .. }, ..) => format!("an enumerator of '{source_type}'"),
                (_, Some(min), Some(max)) => format!("from {min} to {max}"),
                (_, Some(min), None) => format!("at least {min}"),
                (_, None, max) => format!("at most {}", max?),
            };
            Some((VALUE, Severity::Error, wanted))
        }
        (ArgType::Word(words), Value::Word(word)) if !words.is_empty() && !words.contains(&word.as_str()) => {
            Some((VALUE, param.on_unknown, alternatives(words.iter().map(|word| format!("'{word}'")))))
        }
        (ArgType::Word(_) | ArgType::Label, Value::Word(_)) | (ArgType::Label, Value::Int(_)) => None,
        (ArgType::Type, Value::Type(_)) => None,
        (ArgType::Int, _) => wrong_type("an integer"),
        (ArgType::Enum { source_type, .. }, _) => wrong_type(&format!("of type '{source_type}'")),
        (ArgType::Word(_), _) => wrong_type("an identifier or a string"),
        (ArgType::Label, _) => wrong_type("an identifier, a string or an integer"),
        (ArgType::Type, _) => wrong_type("a type"),
    }
}

/// `a, b or c`
fn alternatives(items: impl Iterator<Item = String>) -> String {
    let mut items: Vec<String> = items.collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} or {last}", items.join(", ")) }
}
