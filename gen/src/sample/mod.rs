//! Makes up uses of attributes, for the examples of a review and the cases of a test suite.

mod evaluate;
#[path = "../emit/rust/engine/functions.rs"]
mod functions;

pub use evaluate::{apply, constant, meets};

use crate::load::shape::is_name;
use crate::model::{Arg, ArgType, Attr, Model, Scalar, Setting, Spelling};

/// An attribute with arguments. Numbers are `Int`, and all else is `Text`.
#[derive(Clone)]
pub struct Use<'a> {
    pub model: &'a Model,
    pub index: usize,
    pub spelling: Option<&'a Spelling>,
    pub values: Vec<Scalar>,
}

impl<'a> Use<'a> {
    /// A use of the preferred spelling, with valid values for as few arguments as it takes.
    pub fn new(model: &'a Model, index: usize, setting: &Setting) -> Self {
        let spelling = model.attrs[index].spellings.first();
        Use { model, index, spelling, values: Vec::new() }.spelled(spelling, setting)
    }

    /// A use of the first spelling that takes this many values.
    pub fn with_values(model: &'a Model, index: usize, values: Vec<Scalar>) -> Self {
        let spellings = &model.attrs[index].spellings;
        let fitting = spellings.iter().find(|spelling| spelling.count.is_none_or(|count| count == values.len()));
        Use { model, index, spelling: fitting.or(spellings.first()), values }
    }

    pub fn attr(&self) -> &'a Attr {
        &self.model.attrs[self.index]
    }

    pub fn counts(&self) -> (usize, Option<usize>) {
        self.spelling.map_or(self.attr().counts(), |spelling| self.attr().counts_of(spelling))
    }

    pub fn spelled(mut self, spelling: Option<&'a Spelling>, setting: &Setting) -> Self {
        self.spelling = spelling;
        let fewest = self.counts().0;
        self.with_count(fewest, setting)
    }

    pub fn with_count(mut self, count: usize, setting: &Setting) -> Self {
        let value = |at| self.attr().arg(at).map_or(Scalar::Int(1), |arg| valid_value(self.model, arg, setting));
        self.values = (0..count).map(value).collect();
        self
    }

    pub fn with_value(self, at: usize, value: Scalar, setting: &Setting) -> Self {
        let count = self.values.len().max(at + 1);
        let mut longer = self.with_count(count, setting);
        longer.values[at] = value;
        longer
    }

    /// As source code.
    pub fn written(&self) -> String {
        let show = |(at, value): (usize, &Scalar)| match (self.attr().arg(at).map(|arg| &arg.ty), value) {
            (Some(ArgType::String), _) => format!("\"{value}\""),
            (Some(ArgType::Word { .. }), Scalar::Text(word)) if !is_name(word) => {
                format!("{word:?}")
            }
            (Some(ArgType::Enum { source_type, .. }), _) => format!("{source_type}({value})"),
            _ => value.to_string(),
        };
        let args: Vec<String> = self.values.iter().enumerate().map(show).collect();
        let args = if args.is_empty() { String::new() } else { format!("({})", args.join(", ")) };
        self.spelling.map_or_else(|| format!("{}{args}", self.attr().item.name), |each| self.model.written(each, &args))
    }
}

pub fn valid_value(model: &Model, arg: &Arg, setting: &Setting) -> Scalar {
    match &arg.ty {
        ArgType::Word { words, .. } => Scalar::Text(words[0].clone()),
        ArgType::String | ArgType::Identifier => Scalar::Text("text".into()),
        ArgType::Type => Scalar::Text("int".into()),
        _ => {
            let (min, max) = model.range(arg, setting);
            Scalar::Int(min.unwrap_or(1).max(1).min(max.unwrap_or(i128::MAX)))
        }
    }
}

/// Source code with these attributes on a subject: by default the first that the first attribute applies to.
pub fn code(uses: &[Use], subject: Option<usize>) -> String {
    let model = uses[0].model;
    let subject =
        subject.or(model.subjects_of(uses[0].attr()).first().copied()).map(|subject| &model.subjects[subject]);
    match subject {
        Some(subject) if subject.sample.contains("{}") => fill(&subject.sample, uses),
        Some(subject) => format!("{} <{}>", fill("{}", uses), subject.item.name),
        None => fill("{}", uses),
    }
}

/// `sample`, with these attributes in place of its first `{}`.
pub fn fill(sample: &str, uses: &[Use]) -> String {
    sample.replacen("{}", &uses.iter().map(Use::written).collect::<Vec<_>>().join(" "), 1)
}
