//! Gives each written argument to its parameter, and checks its value.

use super::arguments::Argument;
use super::check::{alternatives, outcome, wrong_count};
use super::diagnostic::{COUNT, NAME, TYPE, VALUE};
use super::forms::Form;
use super::schema::Condition;
use super::suggest::closest;
use super::{ArgType, Arity, Attr, AttrKind, Diagnostic, Options, Param, Severity, Value, ops};

/// A diagnostic's name, severity and message.
pub(super) type Fault = (&'static str, Severity, String);

impl AttrKind {
    /// Checks evaluated arguments that are given by position, and gives the typed attribute unless it is to be dropped.
    pub fn check_values<L: Clone>(
        self,
        options: &Options,
        values: &[Value],
        place: &L,
        diagnostics: &mut Vec<Diagnostic<L>>,
    ) -> Option<Attr> {
        let arguments: Vec<Argument> = values.iter().cloned().map(Argument::Value).collect();
        self.check_arguments(options, &arguments, place, diagnostics)
    }

    /// The same for arguments of any form: named, nested or assigned too.
    pub fn check_arguments<L: Clone>(
        self,
        options: &Options,
        arguments: &[Argument],
        place: &L,
        diagnostics: &mut Vec<Diagnostic<L>>,
    ) -> Option<Attr> {
        let mut binder =
            Binder { kind: self, options, slots: vec![Vec::new(); self.params().len()], faults: Vec::new() };
        if let Some(what) = wrong_count(self, None, Some(arguments.len())) {
            binder.fail(COUNT, format!("'{}' attribute {what}", self.name()));
        }
        binder.list(None, arguments);
        binder.finish(place, diagnostics)
    }
}

impl Attr {
    /// Supplies the values of deferred arguments, and checks them. `evaluate` gets the text of each, and gives `None`
    /// for one that is still to come. Merge the result again, so that constraints see the values.
    pub fn resolve<L: Clone>(
        &self,
        options: &Options,
        mut evaluate: impl FnMut(&str) -> Option<i128>,
        place: &L,
        diagnostics: &mut Vec<Diagnostic<L>>,
    ) -> Option<Attr> {
        let (kind, mut slots, mut faults) = (self.kind(), self.slots(), Vec::new());
        for (param, slot) in
            kind.params().iter().zip(&mut slots).filter(|(param, _)| matches!(param.form, Form::Deferred))
        {
            for value in slot {
                let Value::Word(text) = value else { continue };
                let Some(int) = evaluate(text) else { continue };
                *value = Value::Int(int);
                faults.extend(value_fault(kind, param, value, options));
            }
        }
        Binder { kind, options, slots, faults }.finish(place, diagnostics)
    }
}

struct Binder<'a> {
    kind: AttrKind,
    options: &'a Options,
    /// The values of each parameter. A nested one that was written has the value 1.
    slots: Vec<Vec<Value>>,
    faults: Vec<Fault>,
}

impl Binder<'_> {
    fn fail(&mut self, name: &'static str, message: String) {
        self.faults.push((name, Severity::Error, message));
    }

    fn finish<L: Clone>(self, place: &L, diagnostics: &mut Vec<Diagnostic<L>>) -> Option<Attr> {
        if self.faults.is_empty() {
            return Attr::from_slots(self.kind, &self.slots);
        }
        if self.kind.ignored(self.options).is_none() {
            let report = |(name, severity, message): Fault| {
                let severity = if severity == Severity::Error { self.kind.definition().on_malformed } else { severity };
                Diagnostic::new(name, severity, place, message + outcome(severity))
            };
            diagnostics.extend(self.faults.into_iter().map(report));
        }
        None
    }

    /// Binds the arguments in the parentheses of the nested parameter `parent`, or of the attribute.
    fn list(&mut self, parent: Option<usize>, arguments: &[Argument]) {
        let (params, attr) = (self.kind.params(), self.kind.name());
        let level = || (0..params.len()).filter(move |&at| params[at].parent == parent);
        let named =
            |name: &str, fits: fn(&Param) -> bool| level().find(|&at| fits(&params[at]) && params[at].key() == name);
        let (mut position, faults_before) = (0, self.faults.len());
        for argument in arguments {
            let next = self.kind.position_in(parent, position);
            let takes_anything = next.is_some_and(|at| matches!(params[at].form, Form::Expr));
            let (name, inner) = match argument {
                Argument::Nested(name, inner) => (name.as_str(), &inner[..]),
                Argument::Identifier(name) | Argument::Value(Value::Word(name)) => (name.as_str(), &[][..]),
                _ => ("", &[][..]),
            };
            if let Some(at) = named(name, Param::is_nested) {
                if self.give(at, &Argument::Value(Value::Int(1))) {
                    self.list(Some(at), inner);
                }
                continue;
            }
            let suggestion = |name: &str, fits: fn(&Param) -> bool| {
                let known = level().filter(|&at| fits(&params[at])).map(|at| (params[at].key(), params[at].key()));
                closest(name, known).map(|meant| format!("; did you mean '{meant}'?")).unwrap_or_default()
            };
            match (argument, next) {
                (Argument::Assigned(value), _) => match level().find(|&at| params[at].by_assignment) {
                    Some(at) => drop(self.give(at, value)),
                    None => self.fail(NAME, format!("'{attr}' attribute takes no value after '='")),
                },
                (Argument::Named(name, value), _)
                    if !takes_anything || named(name, |param| param.by_name).is_some() =>
                {
                    match named(name, |param| param.by_name) {
                        Some(at) => drop(self.give(at, value)),
                        None => {
                            let advice = suggestion(name, |param| param.by_name);
                            self.fail(NAME, format!("'{attr}' attribute has no argument named '{name}'{advice}"));
                        }
                    }
                }
                (_, Some(at)) => {
                    position += 1;
                    if let (false, Some(fault)) = (self.give(at, argument), self.faults.last_mut()) {
                        fault.2 += &suggestion(name, Param::is_nested);
                    }
                }
                // The count has been reported.
                (_, None) if self.kind.is_positional() => {}
                (_, None) => {
                    let advice = suggestion(name, Param::is_nested);
                    self.fail(COUNT, format!("'{attr}' attribute takes no argument '{argument}' here{advice}"));
                }
            }
        }
        // A misspelt argument is probably the one that is missing.
        if !self.kind.is_positional() && self.faults.len() == faults_before {
            for at in level().filter(|&at| params[at].arity == Arity::Required) {
                if self.slots[at].is_empty() {
                    self.fail(COUNT, format!("'{attr}' attribute needs the argument '{}'", params[at].name));
                }
            }
        }
    }

    /// Gives a parameter one more value, and returns whether that is valid.
    fn give(&mut self, at: usize, argument: &Argument) -> bool {
        let (kind, param) = (self.kind, &self.kind.params()[at]);
        if param.arity != Arity::Variadic && !self.slots[at].is_empty() {
            self.fail(COUNT, format!("argument '{}' of '{}' is given twice", param.name, kind.name()));
            return false;
        }
        let value = value_of(param, argument);
        let fault = match &value {
            Some(value) => value_fault(kind, param, value, self.options),
            None => Some(fault(kind, param, argument, (TYPE, Severity::Error, expected(param)))),
        };
        self.slots[at].extend(value);
        let is_valid = fault.is_none();
        self.faults.extend(fault);
        is_valid
    }
}

/// The value that an argument stands for, if it has a form that the parameter takes.
fn value_of(param: &Param, argument: &Argument) -> Option<Value> {
    let is_word = matches!(param.ty, ArgType::Word(_) | ArgType::Label) && !matches!(param.form, Form::Float(..));
    let (may_be_bare, may_be_quoted) = (param.quoted != Some(true), param.quoted != Some(false));
    let takes_ints = param.ty == ArgType::Int || is_word && param.ty == ArgType::Label;
    let is_code = matches!(argument, Argument::Identifier(_) | Argument::Expr(_) | Argument::Nested(..));
    match (argument, param.form) {
        (Argument::Value(Value::Int(_)) | Argument::Number(_), Form::Float(..) | Form::Version) => {
            may_be_bare.then(|| Value::Word(argument.to_string()))
        }
        (Argument::Value(value), _) => Some(value.clone()),
        (Argument::Identifier(word), _) if takes_ints && (word == "true" || word == "false") => {
            Some(Value::Int((word == "true").into()))
        }
        (Argument::String(text), _) if is_word && may_be_quoted => Some(Value::Word(text.clone())),
        (Argument::Identifier(text), _) if is_word && may_be_bare => Some(Value::Word(text.clone())),
        (_, Form::Expr) => Some(Value::Word(argument.to_string())),
        (_, Form::Deferred) if is_code => Some(Value::Word(argument.to_string())),
        _ => (is_code && param.ty == ArgType::Type).then(|| Value::Type(argument.to_string())),
    }
}

/// `wanted` ends with what the value must be.
fn fault(kind: AttrKind, param: &Param, found: &dyn std::fmt::Display, (name, severity, wanted): Fault) -> Fault {
    let message = format!("argument '{}' of '{}' must be {wanted}, not '{found}'", param.name, kind.name());
    (name, severity, message)
}

/// What kind of value a parameter takes.
fn expected(param: &Param) -> String {
    match (param.form, param.ty, param.quoted) {
        (Form::Float(..), ..) => "a number".to_owned(),
        (Form::Version, _, Some(true)) => "a version in quotes, such as \"1.2\"".to_owned(),
        (Form::Version, ..) => "a version, such as 1.2".to_owned(),
        (_, ArgType::Int, _) => "an integer".to_owned(),
        (_, ArgType::Enum { source_type, .. }, _) => format!("of type '{source_type}'"),
        (_, ArgType::Word(_), Some(true)) => "a string".to_owned(),
        (_, ArgType::Word(_), Some(false)) => "an identifier".to_owned(),
        (_, ArgType::Word(_), None) => "an identifier or a string".to_owned(),
        (_, ArgType::Label, _) => "an identifier, a string or an integer".to_owned(),
        (_, ArgType::Type, _) => "a type".to_owned(),
    }
}

pub(super) fn value_fault(kind: AttrKind, param: &Param, value: &Value, options: &Options) -> Option<Fault> {
    let wrong_value = |wanted: String| (VALUE, Severity::Error, wanted);
    let wrong_type = || (TYPE, Severity::Error, expected(param));
    let wanted = match (param.form, param.ty, value) {
        (Form::Float(min, max), _, Value::Word(text)) => match ops::finite(text) {
            Some(number) => {
                let is_below = min.is_some_and(|min| number < ops::float(min));
                let is_above = max.is_some_and(|max| number > ops::float(max));
                (is_below || is_above).then(|| wrong_value(range(min, max)))?
            }
            None => wrong_type(),
        },
        (Form::Version, _, Value::Word(text)) => ops::version(text).is_none().then(wrong_type)?,
        (Form::Pattern(pattern), _, Value::Word(text)) => {
            (!pattern.matches(text)).then(|| wrong_value(format!("of the form '{}'", pattern.text)))?
        }
        (Form::Deferred, _, Value::Word(_)) => return None,
        (_, ArgType::Int | ArgType::Enum { .. }, Value::Int(int)) => {
            let in_force = |bounds: &'static [(i128, Condition)]| {
                bounds.iter().filter(|(_, applies)| applies(options)).map(|(bound, _)| *bound)
            };
            let (min, max) = (in_force(param.min).max(), in_force(param.max).min());
            wrong_value(match param.ty {
                _ if (min.unwrap_or(i128::MIN)..=max.unwrap_or(i128::MAX)).contains(int) => return None,
                ArgType::Enum { source_type, .. } => format!("an enumerator of '{source_type}'"),
                _ => range(min, max),
            })
        }
        (_, ArgType::Word(words), Value::Word(word)) if !words.is_empty() && !words.contains(&word.as_str()) => {
            (VALUE, param.on_unknown, alternatives(words.iter().map(|word| format!("'{word}'"))))
        }
        (_, ArgType::Word(_) | ArgType::Label, Value::Word(_)) | (_, ArgType::Label, Value::Int(_)) => return None,
        (_, ArgType::Type, Value::Type(_)) => return None,
        _ => wrong_type(),
    };
    Some(fault(kind, param, value, wanted))
}

fn range<T: std::fmt::Display>(min: Option<T>, max: Option<T>) -> String {
    match (min, max) {
        (Some(min), Some(max)) => format!("from {min} to {max}"),
        (Some(min), None) => format!("at least {min}"),
        (None, max) => max.map(|max| format!("at most {max}")).unwrap_or_default(),
    }
}
