//! The texts that generated code holds, which are the same in every language.

use crate::model::{Item, Model, PropagationRule};
use crate::spec::Spec;

pub fn summary(item: &Item) -> String {
    if item.doc.is_empty() { format!("`{}`", item.name) } else { item.doc.clone() }
}

/// An item's documentation, with the spec line that declares it.
pub fn about(spec: &Spec, item: &Item) -> String {
    format!("{} ({})", summary(item), spec.sources.origin(item.span))
}

/// Why an attribute travels as it does.
pub fn propagation(model: &Model, rule: &PropagationRule) -> String {
    format!("it is {:?} in mode {}", rule.value, model.modes[rule.mode].item.name)
}

/// Why an attribute is dropped without the one that it requires.
pub fn requirement(model: &Model, required: usize) -> String {
    format!("it needs '{}'", model.attrs[required].item.name)
}
