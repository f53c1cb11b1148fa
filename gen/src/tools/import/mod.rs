//! `attrgen import tablegen`: makes a spec from what `llvm-tblgen --dump-json` gives for Clang's `Attr.td`.

mod args;
mod availability;
mod records;
mod spellings;

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::fmt;
use crate::emit::escape::one_line;
use crate::emit::names::words;
use crate::{Report, Spec};
use availability::Options;
use records::Record;
use spellings::Spellings;

/// The fields that hold C++, or steer Clang's own parser.
const CLANG_ONLY: [(&str, &str); 4] = [
    ("AdditionalMembers", "C++ in `AdditionalMembers`"),
    ("Accessors", "`Accessors`; test the spelling instead"),
    ("HasCustomParsing", "custom parsing; the arguments are as declared, which may not be how they are written"),
    ("TargetSpecificSpellings", "spellings that exist on only some targets"),
];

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
    let mut importer = Importer { exclusions: exclusions(root), ..Importer::default() };
    let body: String = attrs.iter().map(|attr| importer.attr(*attr)).collect();
    let head = [importer.options.to_toml(), importer.spellings.to_toml(), importer.subjects()].concat();
    let Importer { losses, .. } = importer;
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

#[derive(Default)]
struct Importer<'a> {
    losses: Losses,
    options: Options,
    spellings: Spellings,
    subjects: BTreeMap<String, Record<'a>>,
    exclusions: BTreeMap<&'a str, BTreeSet<&'a str>>,
}

impl<'a> Importer<'a> {
    fn attr(&mut self, attr: Record<'a>) -> String {
        let name = attr.name();
        let availability = self.options.availability(attr, &mut self.losses);
        let mut fields = Vec::from_iter(summary(attr).map(|doc| ("doc", string(&doc))));
        fields.push(("spellings", tall_list(self.spellings.of(attr, &availability.arches, &mut self.losses))));
        if let Some(list) = attr.record("Subjects").filter(|list| list.records("Subjects").next().is_some()) {
            self.subjects.extend(list.records("Subjects").map(|subject| (snake(subject.name()), subject)));
            let names = unique(list.records("Subjects").map(|subject| string(&snake(subject.name()))));
            fields.push(("subjects", format!("[{}]", names.join(", "))));
            if list.record("Diag").is_some_and(|diag| diag.name() == "WarnDiag") {
                fields.push(("on_misplaced", string("warning")));
            }
        }
        let args = args::of(attr, &mut self.losses);
        if !args.is_empty() {
            // TableGen does not say what a repeat means: hand-written code decides.
            fields.extend([("args", tall_list(args)), ("on_mismatch", string("allow"))]);
        }
        fields.extend(availability.ignored.map(|ignored| ("ignored", ignored)));
        if let Some(others) = self.exclusions.get(name).filter(|others| !others.is_empty()) {
            let others: Vec<_> = others.iter().map(|other| string(&identifier(other))).collect();
            fields.push(("excludes", format!("[{}]", others.join(", "))));
        }
        CLANG_ONLY.iter().filter(|(key, _)| attr.is_set(key)).for_each(|(_, what)| self.losses.add(*what, name));
        let lines: String = fields.iter().map(|(key, value)| format!("{key} = {value}\n")).collect();
        format!("[attrs.{}]\n{lines}", identifier(name))
    }

    fn subjects(&mut self) -> String {
        let mut text = String::from(if self.subjects.is_empty() { "" } else { "[subjects]\n" });
        for (name, subject) in &self.subjects {
            if subject.is_set("CheckCode") {
                self.losses
                    .add("the C++ that recognises a subject; the compiler must name the subject", subject.name());
            }
            let wider = std::iter::successors(subject.record("Base"), |base| base.record("Base"))
                .take(self.subjects.len() + 64);
            let within = wider.map(|base| snake(base.name())).find(|base| self.subjects.contains_key(base));
            let doc = Some(subject.text("DiagSpelling")).filter(|doc| !doc.is_empty());
            let fields = doc.map(|doc| format!("doc = {}", string(doc))).into_iter();
            let fields: Vec<_> = fields.chain(within.map(|base| format!("within = {}", string(&base)))).collect();
            text += &format!("{name} = {{ {} }}\n", fields.join(", "));
        }
        text
    }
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
    identifier(&words(&name.replace("ObjC", "Objc").replace("OpenCL", "Opencl").replace("OpenMP", "Openmp")).join("_"))
}
