//! `attrgen explain`.

use crate::emit::describe;
use crate::emit::escape::one_line;
use crate::model::{Attr, FieldOrigin, Model};
use crate::problem::closest;
use crate::source::Sources;
use crate::{Report, Spec};

/// Each attribute with this name or spelling, with where each of its fields was written.
pub fn explain(spec: &Spec, name: &str) -> Result<String, Report> {
    let model = &spec.model;
    let found: Vec<usize> = match model.attr_named(name) {
        Some(index) => vec![index],
        None => (0..model.attrs.len()).filter(|&at| names(model, &model.attrs[at]).any(|each| each == name)).collect(),
    };
    if found.is_empty() {
        let known: Vec<String> = model.attrs.iter().flat_map(|attr| names(model, attr)).collect();
        let meant = closest(name, known.iter().map(String::as_str));
        let help = meant.map_or("`attrgen matrix` lists them".into(), |meant| format!("did you mean `{meant}`?"));
        return Err(Report::failure("unknown-name", format!("no attribute has the name or spelling `{name}`"), help));
    }
    Ok(found.into_iter().map(|index| attribute(model, &spec.sources, index)).collect::<Vec<_>>().join("\n"))
}

/// All that a person may call an attribute.
fn names(model: &Model, attr: &Attr) -> impl Iterator<Item = String> {
    let spelled = attr.spellings.iter().flat_map(|each| [each.name.clone(), each.full_name(), model.written(each, "")]);
    std::iter::once(attr.item.name.clone()).chain(spelled)
}

/// One attribute. The model may have errors.
pub fn attribute(model: &Model, sources: &Sources, index: usize) -> String {
    let attr = &model.attrs[index];
    let noted = |text: &str, note: String| if note.is_empty() { text.into() } else { format!("{text}: {note}") };
    let spellings =
        attr.spellings.iter().map(|each| noted(&describe::usage(model, attr, each), describe::spelling(each)));
    let subjects = attr.subjects.as_ref().map_or("anything".into(), |subjects| {
        subjects.iter().map(|&at| model.subjects[at].item.name.as_str()).collect::<Vec<_>>().join(", ")
    });
    let modes = model.modes.iter().enumerate().map(|(at, mode)| noted(&mode.item.name, model.behaviour_in(attr, at)));
    let sections: [(_, Vec<String>); 6] = [
        ("Spellings", spellings.collect()),
        ("Subjects", vec![subjects]),
        ("Arguments", attr.args.iter().map(|arg| noted(&arg.path, describe::arg(model, arg))).collect()),
        ("Propagation", modes.collect()),
        ("Rules", describe::rules(model, index)),
        ("Fields", attr.fields.iter().map(|each| field(model, sources, each)).collect()),
    ];
    let mut text = format!("{} ({})\n", attr.item.name, sources.origin(attr.item.span));
    if !attr.item.doc.is_empty() {
        text += &format!("  {}\n", one_line(&attr.item.doc));
    }
    for (title, lines) in sections.iter().filter(|section| !section.1.is_empty()) {
        text += &format!("\n{title}\n  {}\n", lines.join("\n  "));
    }
    text
}

/// Where a field comes from, and its value as it is written there.
fn field(model: &Model, sources: &Sources, field: &FieldOrigin) -> String {
    let base = field.base.map(|base| &model.bases[base].item.name);
    let source = base.map_or("its own".into(), |base| format!("from the base `{base}`"));
    let text = sources.text(field.value);
    // The place of a table that is not inline is only its header, or its key.
    let is_table = field.value == field.span || ["[[", "[attrs", "[bases"].iter().any(|start| text.starts_with(start));
    let value = if is_table { "(a table)".into() } else { text.replace('\n', "\n      ") };
    format!("{}, {source} ({})\n      {value}", field.key, sources.origin(field.span))
}
