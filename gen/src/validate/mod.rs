//! The third stage: finds the contradictions in a model, and runs the lints.

mod modes;
mod rules;

use std::collections::HashMap;

use crate::edit::Edit;
use crate::model::{Attr, Model};
use crate::problem::Problems;
use modes::Prover;

pub fn validate(model: &Model, problems: &mut Problems) {
    let mut prover = Prover::new(model);
    prover.modes(problems);
    for base in model.bases.iter().flat_map(|base| &base.attr) {
        prover.contradictions(base, problems);
    }
    for (index, attr) in model.attrs.iter().enumerate() {
        prover.limit(attr, problems);
        prover.contradictions(attr, problems);
        prover.gap(attr, problems);
        relations(model, index, problems);
        subjects(model, attr, problems);
        counts(attr, problems);
    }
    duplicate_spellings(model, &prover, problems);
    lints(model, problems);
    if !problems.has_errors() {
        rules::check(model, problems);
    }
}

fn lints(model: &Model, problems: &mut Problems) {
    for base in model.bases.iter().filter(|base| !base.used) {
        let message = format!("no attribute extends the base `{}`", base.item.name);
        problems
            .warning("unused-base", base.item.span, message)
            .help("add it to an attribute's `extends`, or remove it");
    }
    let documented =
        model.attrs.iter().map(|attr| &attr.item).chain(model.special_classes.iter().map(|class| &class.item));
    for item in documented.filter(|item| item.doc.is_empty()) {
        let message = format!("`{}` has no documentation", item.name);
        problems.warning("missing-doc", item.span, message).help("add `doc = \"...\"`");
    }
}

fn relations(model: &Model, index: usize, problems: &mut Problems) {
    let attr = &model.attrs[index];
    let name = &attr.item.name;
    // An item that is inherited also serves other attributes.
    let removal = |key, span: &_| {
        attr.field(key).filter(|field| field.base.is_none() && field.value.contains(*span)).map(|_| Edit::Remove(*span))
    };
    for (_, span) in attr.excludes.iter().filter(|excluded| excluded.0 == index) {
        problems
            .error("self-exclusion", *span, format!("`{name}` excludes itself"))
            .help("remove it from the list; `on_repeat` and `on_mismatch` limit repeats")
            .edit(removal("excludes", span));
    }
    for (_, span) in attr.requires.iter().filter(|required| required.0 == index) {
        problems
            .error("contradiction", *span, format!("`{name}` requires itself"))
            .help("remove it from the list")
            .edit(removal("requires", span));
    }
    let needed = model.requirements(index);
    for (position, &(required, span)) in needed.iter().enumerate() {
        let other = &model.attrs[required];
        for &(excluded, place) in &other.excludes {
            let message = if excluded == index {
                format!("`{name}` both requires and excludes `{}`", other.item.name)
            } else if needed[..position].iter().any(|earlier| earlier.0 == excluded) {
                let first = &model.attrs[excluded].item.name;
                format!("`{name}` requires `{first}` and `{}`, which exclude each other", other.item.name)
            } else {
                continue;
            };
            problems.error("contradiction", span, message).also(place, "excluded here").help("remove one of the two");
        }
    }
}

fn subjects(model: &Model, attr: &Attr, problems: &mut Problems) {
    let name = &attr.item.name;
    let is_allowed = |subject: &&usize| attr.subjects.as_ref().is_none_or(|subjects| subjects.contains(subject));
    for &subject in attr.ignored_on.iter().filter(is_allowed) {
        let message = format!("`{name}` both applies to and is ignored on `{}`", model.subjects[subject].item.name);
        problems
            .error("contradiction", attr.span_of("ignored_on"), message)
            .also(attr.span_of("subjects"), "it applies because of this")
            .help("list the subject under only one of `subjects` and `ignored_on`");
    }
}

fn counts(attr: &Attr, problems: &mut Problems) {
    let (fewest, most) = attr.counts();
    let possible = fewest..=most.unwrap_or(u16::MAX.into());
    for spelling in
        attr.spellings.iter().filter(|spelling| spelling.count.is_some_and(|count| !possible.contains(&count)))
    {
        problems
            .error("contradiction", spelling.span, format!("`{}` cannot take this `count`", attr.item.name))
            .also(attr.span_of("args"), "its arguments")
            .help(format!("use a number from {} to {}", possible.start(), possible.end()));
    }
}

/// Two attributes may share a spelling only if no option values make both available.
fn duplicate_spellings(model: &Model, prover: &Prover, problems: &mut Problems) {
    let mut users: HashMap<_, Vec<(&Attr, _)>> = HashMap::new();
    for attr in &model.attrs {
        for spelling in &attr.spellings {
            let earlier = users.entry((spelling.syntax, &spelling.namespace, &spelling.name)).or_default();
            let clashes = |(other, _): &&(&Attr, _)| std::ptr::eq(*other, attr) || !prover.never_together(attr, other);
            if let Some((other, span)) = earlier.iter().find(clashes) {
                let message = format!("the spelling `{}` is used twice", model.written(spelling, ""));
                let problem = problems.error("duplicate-spelling", spelling.span, message);
                if *span == spelling.span {
                    problem.also(other.item.span, "this inherits it").also(attr.item.span, "and so does this");
                } else {
                    problem.also(*span, format!("also a spelling of `{}`", other.item.name));
                }
                problem.help("rename or remove one of them");
                problem.edit(std::ptr::eq(*other, attr).then_some(Edit::RemoveRepeat(*span, spelling.span)));
            }
            earlier.push((attr, spelling.span));
        }
    }
}
