//! Resolves what attributes refer to: options, modes, subjects, syntaxes, roles, hooks and targets.

use std::mem::discriminant;

use super::typing::{self, Place};
use super::{Names, distinct, item, references, response, scalar};
use crate::edit::Edit;
use crate::limits;
use crate::load::Document;
use crate::load::node::{Entry, Node};
use crate::model::{Effect, Hook, Item, LanguageOption, Mode, Model};
use crate::model::{Response, Scalar, Subject, Syntax, Target, Type, Waiver};
use crate::problem::{Problems, closest, quoted};

pub fn options(document: &Document, problems: &mut Problems) -> Vec<LanguageOption> {
    document.section("options", problems).into_iter().map(|entry| option(entry, problems)).collect()
}

fn option(entry: &Entry, problems: &mut Problems) -> LanguageOption {
    let nodes = entry.node.items_at("values");
    let mut values: Vec<_> = nodes.iter().filter_map(|node| Some((scalar(node)?, node.span))).collect();
    distinct("value", values.iter().map(|(value, span)| (value.to_string(), *span)), problems);
    if let Some(list) = entry.node.get("values").filter(|list| nodes.is_empty() && !list.is_invalid()) {
        problems.error("empty-list", list.span, format!("the option `{}` has no values", entry.key)).help("list them");
    }
    if let Some((_, span)) = values.iter().find(|(value, _)| discriminant(value) != discriminant(&values[0].0)) {
        problems
            .error("wrong-type", *span, "the values of an option differ in type")
            .also(values[0].1, "the first value")
            .help("use only integers, only booleans or only strings");
        values.clear();
    }
    let (values, value_spans): (Vec<Scalar>, Vec<_>) = values.into_iter().unzip();
    let mut default = 0;
    if let Some((node, value)) = entry.node.get("default").and_then(|node| Some((node, scalar(node)?))) {
        match values.iter().position(|known| *known == value) {
            Some(position) => {
                default = position;
                node.text().inspect(|_| problems.link(node.span, value_spans[position]));
            }
            None if values.is_empty() => {}
            None if discriminant(&value) != discriminant(&values[0]) => {
                let message = format!("the default of `{}` is of another type than its values", entry.key);
                let problem = problems.error("invalid-default", node.span, message);
                match values.iter().find(|known| known.to_string() == value.to_string()) {
                    Some(known) => problem.help("write it as it is written in `values`").edit(match known {
                        Scalar::Text(_) => Edit::Wrap(node.span, "\"", "\""),
                        _ => Edit::Replace(node.span, known.to_string()),
                    }),
                    None => problem.help(format!("use one of {}", quoted(&values))),
                };
            }
            None => {
                let message = format!("the default `{value}` is not among the values of `{}`", entry.key);
                let meant = node.text().and_then(|text| closest(text, nodes.iter().filter_map(Node::text)));
                problems
                    .error("invalid-default", node.span, message)
                    .help(format!("use one of {}", quoted(&values)))
                    .guess(meant);
            }
        }
    }
    LanguageOption { item: item(entry), values, value_spans, default }
}

pub fn modes(document: &Document, model: &Model, problems: &mut Problems) -> Vec<Mode> {
    let entries = document.section("modes", problems);
    let names = Names::of_entries("mode", &entries);
    let resolve = |entry: &Entry| Mode {
        item: item(entry),
        condition: typing::condition(&entry.node, Place::Mode(&names), model, problems),
    };
    entries.iter().copied().map(resolve).collect()
}

/// The declared subjects. If there are none: the defaults, and the others that `users` name, unless they look misspelt.
pub fn subjects(document: &Document, users: &[&Entry], problems: &mut Problems) -> Vec<Subject> {
    let subject = |entry: &Entry| Subject {
        item: item(entry),
        narrower: Vec::new(),
        sample: entry.node.text_at("sample").into(),
        called_sample: entry.node.text_at("called_sample").into(),
    };
    let declared = document.section("subjects", problems);
    if !declared.is_empty() {
        return nest(declared.iter().copied().map(subject).collect(), &declared, problems);
    }
    let defaults = document.defaults.entries_at("subjects");
    let mut subjects: Vec<Subject> = defaults.iter().map(subject).collect();
    let lists = users.iter().flat_map(|user| ["subjects", "ignored_on"].map(|key| user.node.get(key))).flatten();
    for (name, span) in lists.flat_map(Node::texts) {
        let is_new = subjects.iter().all(|subject| subject.item.name != name);
        // `local_variable` is near `global_variable`, but a slip seldom changes the first letter.
        let starts_alike =
            |default: &&str| name.get(..1).is_some_and(|first| first.eq_ignore_ascii_case(&default[..1]));
        if is_new && closest(name, defaults.iter().map(|entry| entry.key.as_str()).filter(starts_alike)).is_none() {
            let known = quoted(defaults.iter().map(|entry| &entry.key));
            problems
                .warning("undeclared-subject", span, format!("the subject `{name}` is not declared"))
                .help(format!("use one of {known}, or declare the language's own under `[subjects]`"));
            subjects.push(Subject {
                item: Item { name: name.into(), doc: String::new(), span },
                sample: String::new(),
                called_sample: String::new(),
                narrower: Vec::new(),
            });
        }
    }
    subjects
}

/// Applies `within`.
fn nest(mut subjects: Vec<Subject>, entries: &[&Entry], problems: &mut Problems) -> Vec<Subject> {
    let names = Names::of_entries("subject", entries);
    let find = |entry: &&Entry| {
        let within = entry.node.get("within")?;
        names.find_other(within.text()?, within.span, |name| name == entry.key, problems)
    };
    let wider: Vec<_> = entries.iter().map(find).collect();
    for (index, entry) in entries.iter().enumerate() {
        let chain: Vec<_> = std::iter::successors(wider[index], |&at| wider[at]).take(limits::EXTENDS_DEPTH).collect();
        if chain.len() == limits::EXTENDS_DEPTH {
            let message = format!("the subjects around `{}` form a cycle, or nest {} deep", entry.key, chain.len());
            problems.error("within-cycle", entry.span, message).help("remove one `within`");
        } else {
            chain.into_iter().for_each(|at| subjects[at].narrower.push(index));
        }
    }
    subjects
}

pub fn syntaxes(document: &Document, problems: &mut Problems) -> Vec<Syntax> {
    let entries = document.section_with_defaults("syntaxes", problems);
    let resolve = |entry: &Entry| {
        if let Some(form) = entry.node.get("form").filter(|form| form.text().is_some_and(|text| !text.contains("{}"))) {
            problems.error("invalid-form", form.span, "the form has no place for the attribute").help("put `{}` in it");
        }
        let on_unknown = response(entry.node.get("on_unknown"), Response::Warning);
        Syntax {
            item: item(entry),
            form: entry.node.text_at("form").into(),
            is_list: entry.node.get("list").and_then(Node::truth).unwrap_or(true),
            on_unknown,
        }
    };
    entries.into_iter().map(resolve).collect()
}

pub fn roles(document: &Document, problems: &mut Problems) -> Vec<Item> {
    let role = |entry: &Entry| Item { doc: entry.node.text().unwrap_or_default().into(), ..item(entry) };
    document.section("roles", problems).into_iter().map(role).collect()
}

fn params(function: &Entry) -> Vec<(String, Type)> {
    let param = |entry: &Entry| {
        let ty = Type::OF_PARAMS.into_iter().find(|ty| entry.node.text() == Some(ty.name()));
        (entry.key.clone(), ty.unwrap_or(Type::Int))
    };
    function.node.entries_at("params").iter().map(param).collect()
}

/// The names that no hook may have. A hook with the name of any other function hides that function, so that a new
/// function breaks no spec.
const RESERVED: &str = "has len first last min max product reverse pad fits contains is_power_of_two";

pub fn hooks(document: &Document, problems: &mut Problems) -> Vec<Hook> {
    let entries = document.section("hooks", problems);
    let resolve = |entry: &Entry| {
        if RESERVED.split(' ').any(|name| name == entry.key) {
            let message = format!("`{}` is already a function", entry.key);
            problems.error("duplicate-name", entry.span, message).help("give the hook another name");
        }
        Hook { item: item(entry), params: params(entry) }
    };
    entries.into_iter().map(resolve).collect()
}

pub fn targets(document: &Document, model: &Model, problems: &mut Problems) -> Vec<Target> {
    let names = Names::of_items("subject", model.subjects.iter().map(|subject| &subject.item));
    let effect =
        |entry: &Entry| Effect { item: item(entry), params: params(entry), records: entry.node.flag("records") };
    let entries = document.section("targets", problems);
    let target = |entry: &Entry| Target {
        item: item(entry),
        subjects: entry.node.get("subjects").map(|list| {
            let listed: Vec<&Node> = list.items().iter().collect();
            some_subject(list, &listed, problems);
            listed_subjects(&listed, &names, model, problems)
        }),
        effects: entry.node.entries_at("effects").iter().map(effect).collect(),
    };
    entries.into_iter().map(target).collect()
}

/// Reports a list of subjects that has no items.
pub fn some_subject(list: &Node, items: &[&Node], problems: &mut Problems) {
    if items.is_empty() && list.items().is_empty() && !list.is_invalid() {
        problems.error("empty-list", list.span, "no subject is allowed").help("list some, or remove the key");
    }
}

/// The subjects of a list, then those within them.
pub fn listed_subjects(items: &[&Node], names: &Names, model: &Model, problems: &mut Problems) -> Vec<usize> {
    let mut all: Vec<usize> =
        references(items.iter().copied(), names, None, problems).iter().map(|found| found.0).collect();
    let mut is_added = vec![false; model.subjects.len()];
    all.iter().flat_map(|&subject| &model.subjects[subject].narrower).for_each(|&inner| is_added[inner] = true);
    all.iter().for_each(|&listed| is_added[listed] = false);
    all.extend((0..is_added.len()).filter(|&subject| is_added[subject]));
    all
}

pub fn waivers(document: &Document, problems: &mut Problems) -> Vec<Waiver> {
    let resolve = |node: &Node| {
        if let Some(reason) =
            node.get("reason").filter(|reason| reason.text().is_some_and(|text| text.trim().is_empty()))
        {
            problems
                .error("missing-reason", reason.span, "a waiver needs a reason")
                .help("say why users can live with the change");
        }
        Waiver { change: node.text_at("change").into(), reason: node.text_at("reason").trim().into() }
    };
    document.files.iter().flat_map(|file| file.items_at("waivers")).map(resolve).collect()
}
