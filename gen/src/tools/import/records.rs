//! Reads TableGen's JSON. What is absent or of another type reads as empty.

use serde_json::Value;

#[derive(Clone, Copy)]
pub struct Record<'a> {
    root: &'a Value,
    name: &'a str,
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// The keys of an object, without those that TableGen adds.
fn keys(object: &Value) -> impl Iterator<Item = &str> {
    object.as_object().into_iter().flatten().map(|(key, _)| key.as_str()).filter(|key| !key.starts_with('!'))
}

impl<'a> Record<'a> {
    pub fn instances(root: &'a Value, class: &str) -> impl Iterator<Item = Record<'a>> {
        items(&root["!instanceof"][class]).filter_map(move |name| Some(Record { root, name: name.as_str()? }))
    }

    pub fn all(root: &'a Value) -> impl Iterator<Item = Record<'a>> {
        keys(root).map(move |name| Record { root, name })
    }

    /// Another record of the same file.
    pub fn find(self, name: &str) -> Option<Record<'a>> {
        self.root.as_object()?.get_key_value(name).map(|(name, _)| Record { root: self.root, name })
    }

    pub fn name(self) -> &'a str {
        self.name
    }

    pub fn is_anonymous(self) -> bool {
        self.field("!anonymous") == true
    }

    pub fn is_a(self, class: &str) -> bool {
        self.texts("!superclasses").any(|each| each == class)
    }

    /// The names of its fields.
    pub fn keys(self) -> impl Iterator<Item = &'a str> {
        keys(&self.root[self.name])
    }

    pub fn field(self, key: &str) -> &'a Value {
        &self.root[self.name][key]
    }

    pub fn text(self, key: &str) -> &'a str {
        self.field(key).as_str().unwrap_or_default()
    }

    pub fn texts(self, key: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        items(self.field(key)).filter_map(Value::as_str)
    }

    /// Whether a field is a set bit, a record, or a text or list that is not empty.
    pub fn is_set(self, key: &str) -> bool {
        self.field(key) == 1
            || self.record(key).is_some()
            || !self.text(key).trim().is_empty()
            || items(self.field(key)).next().is_some()
    }

    pub fn record(self, key: &str) -> Option<Record<'a>> {
        self.follow(self.field(key))
    }

    pub fn records(self, key: &str) -> impl Iterator<Item = Record<'a>> + use<'a> {
        items(self.field(key)).filter_map(move |reference| self.follow(reference))
    }

    /// Its classes, the most derived first.
    pub fn classes(self) -> Vec<&'a str> {
        self.texts("!superclasses").collect::<Vec<_>>().into_iter().rev().collect()
    }

    fn follow(self, reference: &'a Value) -> Option<Record<'a>> {
        Some(Record { root: self.root, name: reference["def"].as_str()? })
    }
}
