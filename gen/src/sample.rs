//! Makes up uses of attributes, for the examples of a review and the cases of a test suite.

use crate::load::shape::is_name;
use crate::model::{Arg, ArgType, Arity, Attr, Model, Scalar, Setting, Spelling};

/// An attribute with arguments.
#[derive(Clone)]
pub struct Use<'a> {
    pub model: &'a Model,
    pub index: usize,
    pub spelling: Option<&'a Spelling>,
    /// The values of each argument. Integers are `Int`, and all else is `Text`. A nested one that is written has 1.
    pub slots: Vec<Vec<Scalar>>,
    /// How many more values it has than it takes.
    surplus: usize,
    /// An argument, and the way in which to write it if it has several.
    way: Option<(usize, &'static str)>,
}

impl<'a> Use<'a> {
    /// A use of the preferred spelling, with valid values for as few arguments as it takes.
    pub fn new(model: &'a Model, index: usize, setting: &Setting) -> Self {
        let spelling = model.attrs[index].spellings.first();
        Use { model, index, spelling, slots: Vec::new(), surplus: 0, way: None }.spelled(spelling, setting)
    }

    /// A use with these values and any more that they need, of the first spelling that takes so many.
    pub fn with_slots(model: &'a Model, index: usize, slots: Vec<Vec<Scalar>>, setting: &Setting) -> Self {
        let usage = Use { model, index, spelling: None, slots, surplus: 0, way: None }.completed(setting);
        let spellings = &model.attrs[index].spellings;
        let fitting = spellings.iter().find(|spelling| spelling.count.is_none_or(|count| count == usage.count()));
        Use { spelling: fitting.or(spellings.first()), ..usage }
    }

    pub fn attr(&self) -> &'a Attr {
        &self.model.attrs[self.index]
    }

    /// How many arguments it has.
    pub fn count(&self) -> usize {
        self.attr().args_in(None).map(|(at, _)| self.slots[at].len()).sum::<usize>() + self.surplus
    }

    pub fn counts(&self) -> (usize, Option<usize>) {
        self.spelling.map_or(self.attr().counts(), |spelling| self.attr().counts_of(spelling))
    }

    pub fn spelled(mut self, spelling: Option<&'a Spelling>, setting: &Setting) -> Self {
        self.spelling = spelling;
        let fewest = self.counts().0;
        self.with_count(fewest, setting)
    }

    /// A use with so many valid values, whether or not it takes that number.
    pub fn with_count(mut self, count: usize, setting: &Setting) -> Self {
        let attr = self.attr();
        let mut order: Vec<_> = attr.args_in(None).collect();
        order.sort_by_key(|(_, arg)| arg.arity as u8);
        (self.slots, self.surplus) = (vec![Vec::new(); attr.args.len()], 0);
        for position in 0..count {
            match order.get(position).or(order.last().filter(|(_, last)| last.arity == Arity::Variadic)) {
                Some(&(at, arg)) => self.slots[at].push(valid_value(self.model, arg, setting)),
                None => self.surplus += 1,
            }
        }
        self.fill_nested(setting);
        self
    }

    /// The same use with a value for the argument `at`.
    pub fn with_value(mut self, at: usize, value: Scalar, setting: &Setting) -> Self {
        self.slots[at] = vec![value];
        self.completed(setting)
    }

    pub fn with_way(self, at: usize, way: &'static str) -> Self {
        Use { way: Some((at, way)), ..self }
    }

    fn give(&mut self, at: usize, setting: &Setting) {
        if self.slots[at].is_empty() {
            let value = valid_value(self.model, &self.attr().args[at], setting);
            self.slots[at].push(value);
        }
    }

    /// Adds the arguments without which the others could not be written.
    fn completed(mut self, setting: &Setting) -> Self {
        let attr = self.attr();
        for (at, arg) in attr.args.iter().enumerate().rev() {
            let is_needed = attr.args.iter().zip(&self.slots).skip(at + 1).any(|(later, values)| {
                let comes_after =
                    later.parent == arg.parent && arg.ways.position && later.ways.position && !later.ways.name;
                !values.is_empty() && (later.parent == Some(at) || comes_after)
            });
            if is_needed || attr.always_has(at) {
                self.give(at, setting);
            }
        }
        self.fill_nested(setting);
        self
    }

    fn fill_nested(&mut self, setting: &Setting) {
        for (at, arg) in self.attr().args.iter().enumerate() {
            if arg.arity == Arity::Required && arg.parent.is_some_and(|parent| !self.slots[parent].is_empty()) {
                self.give(at, setting);
            }
        }
    }

    /// As source code.
    pub fn written(&self) -> String {
        let mut args = self.list(None);
        if args.is_empty() && self.attr().parentheses == Some(true) {
            args += "()";
        }
        self.spelling.map_or_else(|| format!("{}{args}", self.attr().item.name), |each| self.model.written(each, &args))
    }

    /// The arguments in `parent`, with their parentheses.
    fn list(&self, parent: Option<usize>) -> String {
        let (mut parts, mut has_gap) = (Vec::new(), false);
        for (at, arg) in self.attr().args_in(parent) {
            let may = |way| self.way.is_none_or(|chosen| chosen.0 != at || chosen.1 == way);
            for value in &self.slots[at] {
                parts.push(match &arg.item.name {
                    name if arg.is_nested() => format!("{name}{}", self.list(Some(at))),
                    _ if arg.ways.position && !has_gap && may("position") => literal(arg, value),
                    name if arg.ways.name && may("name") => format!("{name} = {}", literal(arg, value)),
                    _ => return format!(" = {}", literal(arg, value)),
                });
            }
            has_gap |= arg.ways.position && self.slots[at].is_empty();
        }
        parts.extend(std::iter::repeat_n("1".into(), if parent.is_none() { self.surplus } else { 0 }));
        if parts.is_empty() { String::new() } else { format!("({})", parts.join(", ")) }
    }
}

fn literal(arg: &Arg, value: &Scalar) -> String {
    let text = value.to_string();
    let is_quoted = match &arg.ty {
        ArgType::Enum { source_type, .. } => return format!("{source_type}({value})"),
        ArgType::String => true,
        ArgType::Word { .. } => !is_name(&text),
        _ => false,
    };
    if arg.quoted.unwrap_or(is_quoted) { format!("{text:?}") } else { text }
}

pub fn valid_value(model: &Model, arg: &Arg, setting: &Setting) -> Scalar {
    match &arg.ty {
        ArgType::Word { words, .. } => Scalar::Text(words.first().cloned().unwrap_or_default()),
        ArgType::String | ArgType::Identifier => {
            let example =
                arg.format.as_ref().filter(|format| !format.matches("text")).and_then(|format| format.example(None));
            Scalar::Text(example.unwrap_or("text".into()))
        }
        ArgType::Type => Scalar::Text("int".into()),
        ArgType::Version => Scalar::Text("1.0".into()),
        ArgType::Float { min, max } => {
            Scalar::Text(format!("{:?}", min.unwrap_or(1.0).max(1.0).min(max.unwrap_or(f64::MAX))))
        }
        _ => {
            let (min, max) = model.range(arg, setting);
            Scalar::Int(min.unwrap_or(1).max(1).min(max.unwrap_or(i128::MAX)))
        }
    }
}

/// Source code with these attributes on a subject: by default the first that the first attribute applies to.
pub fn code(uses: &[Use], subject: Option<usize>) -> String {
    let model = uses[0].model;
    code_on(model, uses, subject.or(model.subjects_of(uses[0].attr()).first().copied()))
}

/// The same for any number of attributes.
pub fn code_on(model: &Model, uses: &[Use], subject: Option<usize>) -> String {
    match subject.map(|subject| &model.subjects[subject]) {
        Some(subject) if subject.sample.contains("{}") => fill(&subject.sample, uses),
        Some(subject) => format!("{} <{}>", fill("{}", uses), subject.item.name),
        None => fill("{}", uses),
    }
}

/// `sample`, with these attributes in place of its first `{}`.
pub fn fill(sample: &str, uses: &[Use]) -> String {
    sample.replacen("{}", &uses.iter().map(Use::written).collect::<Vec<_>>().join(" "), 1)
}
