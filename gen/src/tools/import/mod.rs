//! `attrgen import tablegen`: makes a spec from what `llvm-tblgen --dump-json` gives for Clang's `Attr.td`.

mod args;
mod availability;
mod entities;
mod inventory;
mod predicate;
mod records;
mod spellings;
mod subjects;
mod traits;

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::fmt;
use crate::emit::escape::one_line;
use crate::emit::names::words;
use crate::{Report, Spec};
use availability::Options;
use records::Record;
use spellings::Spellings;
use subjects::Subjects;

pub struct Import {
    pub spec: String,
    pub count: usize,
    pub losses: Losses,
}

/// What could not be carried, and from which records.
#[derive(Default)]
pub struct Losses(BTreeMap<String, BTreeSet<String>>);

impl Losses {
    fn add(&mut self, what: impl Into<String>, record: &str) {
        self.0.entry(what.into()).or_default().insert(record.into());
    }

    pub fn lines(&self) -> impl Iterator<Item = String> {
        let line = |(what, records): (&String, &BTreeSet<String>)| {
            one_line(&format!("{what}: {}", Vec::from_iter(records.iter().map(String::as_str)).join(", ")))
        };
        self.0.iter().map(line)
    }
}

pub fn tablegen(root: &Value) -> Result<Import, Report> {
    let attrs: Vec<Record> = Record::instances(root, "Attr").collect();
    if attrs.is_empty() {
        let help = "make the file with `llvm-tblgen --dump-json -I clang/include clang/include/clang/Basic/Attr.td`";
        return Err(Report::failure("import", "the JSON has no record of the class `Attr`".into(), help));
    }
    let mut importer = Importer {
        losses: Losses::default(),
        options: Options::default(),
        spellings: Spellings::default(),
        subjects: Subjects::new(&attrs),
        exclusions: exclusions(root),
    };
    let body = attrs.iter().map(|attr| importer.attr(*attr)).collect::<String>() + &traits::to_toml(&attrs);
    let Importer { mut losses, options, spellings, subjects, .. } = importer;
    let head = [options.to_toml(), spellings.to_toml(), subjects.to_toml(&mut losses)].concat();
    inventory::list(root, &mut losses);
    let notes: String = losses.lines().map(|line| format!("# - {line}\n")).collect();
    let notes = if notes.is_empty() { notes } else { format!("\n# Not carried over:\n{notes}") };
    let spec = fmt::format(&format!("# Imported from TableGen.\nformat = 1\n{head}{body}{notes}"));
    Spec::parse(&spec)?;
    Ok(Import { spec, count: attrs.len(), losses })
}

/// For each attribute, those after it in a group that exclude each other.
fn exclusions(root: &Value) -> BTreeMap<&str, BTreeSet<&str>> {
    let mut exclusions = BTreeMap::<_, BTreeSet<_>>::new();
    for group in Record::instances(root, "MutualExclusions") {
        let members: Vec<&str> = group.records("Exclusions").map(Record::name).collect();
        for (at, &member) in members.iter().enumerate() {
            let others = members[at + 1..].iter().copied().filter(|&other| other != member);
            exclusions.entry(member).or_default().extend(others);
        }
    }
    exclusions
}

struct Importer<'a> {
    losses: Losses,
    options: Options,
    spellings: Spellings,
    subjects: Subjects<'a>,
    exclusions: BTreeMap<&'a str, BTreeSet<&'a str>>,
}

impl<'a> Importer<'a> {
    fn attr(&mut self, attr: Record<'a>) -> String {
        let name = attr.name();
        let availability = self.options.availability(attr, &mut self.losses);
        let mut fields = Vec::from_iter(summary(attr).map(|doc| ("doc", string(&doc))));
        fields.push(("spellings", tall_list(self.spellings.of(attr, &availability.arches, &mut self.losses))));
        fields.extend(self.subjects.of(attr, &mut self.losses));
        let args = args::of(attr, &mut self.losses);
        if !args.is_empty() {
            // TableGen does not say what a repeat means: hand-written code decides.
            fields.extend([("args", tall_list(args)), ("on_mismatch", string("allow"))]);
        }
        fields.extend((!is_inherited(attr)).then(|| ("inherited", "false".into())));
        fields.extend(availability.ignored.map(|ignored| ("ignored", ignored)));
        if let Some(others) = self.exclusions.get(name).filter(|others| !others.is_empty()) {
            let others: Vec<_> = others.iter().map(|other| string(&identifier(other))).collect();
            fields.push(("excludes", format!("[{}]", others.join(", "))));
        }
        let lines: String = fields.iter().map(|(key, value)| format!("{key} = {value}\n")).collect();
        format!("[attrs.{}]\n{lines}", identifier(name))
    }
}

/// A parameter passes on only an `InheritableParamAttr`. The key `inherited` holds for all of an attribute's subjects,
/// so for one with others too, that is left to the table of traits.
fn is_inherited(attr: Record) -> bool {
    attr.is_a("InheritableParamAttr") || attr.is_a("InheritableAttr") && !subjects::is_only_for_parameters(attr)
}

/// The first paragraph of the documentation.
fn summary(attr: Record) -> Option<String> {
    let is_written = |doc: &Record| !["Undocumented", "InternalOnly"].contains(&doc.name());
    let content = attr.records("Documentation").find(is_written)?.text("Content").replace("\r\n", "\n");
    let paragraph = content.split("\n\n").map(str::trim).find(|text| !text.is_empty() && !text.starts_with(".."))?;
    Some(one_line(paragraph).replace("``", "`"))
}

/// The first of each, in order.
fn unique<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut kept = Vec::new();
    for item in items {
        if !kept.contains(&item) {
            kept.push(item);
        }
    }
    kept
}

/// A TOML string on one line.
fn string(text: &str) -> String {
    Value::from(text).to_string().replace('\u{7f}', "\\u007f")
}

/// A TOML list with a line for each item, unless it has at most one.
fn tall_list(items: Vec<String>) -> String {
    if items.len() > 1 { format!("[\n{}\n]", items.join(",\n")) } else { format!("[{}]", items.concat()) }
}

fn identifier(name: &str) -> String {
    let name = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
    if crate::load::shape::is_name(&name) { name } else { format!("_{name}") }
}

fn snake(name: &str) -> String {
    identifier(
        &words(&name.replace("ObjC", "Objc").replace("OpenCL", "Opencl").replace("OpenMP", "Openmp"))
            .join("_")
            .to_ascii_lowercase(),
    )
}
