//! `attrgen explain` and `attrgen matrix`.

use crate::emit::describe;
use crate::emit::template::one_line;
use crate::model::{Attr, Model};
use crate::problem::closest;
use crate::{Report, Spec};

/// The attribute with this name or spelling, with where each of its fields was written.
pub fn explain(spec: &Spec, name: &str) -> Result<String, Report> {
    let model = &spec.model;
    let is_spelled = |attr: &Attr| attr.spellings.iter().any(|each| each.name == name || each.full_name() == name);
    let found =
        model.attrs.iter().position(|attr| attr.item.name == name).or_else(|| model.attrs.iter().position(is_spelled));
    let Some(index) = found else {
        let meant = closest(name, model.attrs.iter().map(|attr| attr.item.name.as_str()));
        let help = meant.map_or("`attrgen matrix` lists them".into(), |meant| format!("did you mean `{meant}`?"));
        return Err(Report::failure("unknown-name", format!("no attribute has the name or spelling `{name}`"), help));
    };
    let attr = &model.attrs[index];
    let with_note = |text: String, note: String| if note.is_empty() { text } else { format!("{text}: {note}") };
    let subjects = model.subjects_of(attr).into_iter().map(|at| model.subjects[at].item.name.as_str());
    let fields = attr.fields.iter().map(|field| {
        let source =
            field.base.map_or("its own".into(), |base| format!("from the base `{}`", model.bases[base].item.name));
        let value = &spec.sources.files[field.value.file].text[field.value.start..field.value.end];
        let value = if value.starts_with("[[") || value.starts_with("[attrs") || value.starts_with("[bases") {
            "(a table)"
        } else {
            value
        };
        format!(
            "{}, {source} ({})\n      {}",
            field.key,
            spec.sources.origin(field.span),
            value.replace('\n', "\n      ")
        )
    });
    let sections: [(_, Vec<String>); 6] = [
        (
            "Spellings",
            attr.spellings
                .iter()
                .map(|each| with_note(describe::usage(model, attr, each), describe::spelling(each)))
                .collect(),
        ),
        ("Subjects", vec![subjects.collect::<Vec<_>>().join(", ")]),
        (
            "Arguments",
            attr.args.iter().map(|arg| with_note(arg.item.name.clone(), describe::arg(model, arg))).collect(),
        ),
        (
            "Propagation",
            model
                .modes
                .iter()
                .enumerate()
                .map(|(at, mode)| with_note(mode.item.name.clone(), model.behaviour_in(attr, at)))
                .collect(),
        ),
        ("Rules", describe::rules(model, index)),
        ("Fields", fields.collect()),
    ];
    let mut text =
        format!("{} ({})\n  {}\n", attr.item.name, spec.sources.origin(attr.item.span), one_line(&attr.item.doc));
    for (title, lines) in sections.iter().filter(|section| !section.1.is_empty()) {
        text += &format!("\n{title}\n  {}\n", lines.join("\n  "));
    }
    Ok(text)
}

/// A table of each attribute's propagation in each mode.
pub fn matrix(model: &Model) -> String {
    let head =
        std::iter::once("attribute".into()).chain(model.modes.iter().map(|mode| mode.item.name.clone())).collect();
    let row = |attr: &Attr| {
        std::iter::once(attr.item.name.clone())
            .chain((0..model.modes.len()).map(|at| model.behaviour_in(attr, at)))
            .collect()
    };
    let rows: Vec<Vec<String>> = std::iter::once(head).chain(model.attrs.iter().map(row)).collect();
    let widths: Vec<_> =
        (0..=model.modes.len()).map(|at| rows.iter().map(|row| row[at].len()).max().unwrap_or(0)).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).map(|(cell, width)| format!("{cell}{}  ", " ".repeat(width - cell.len())));
        cells.collect::<String>().trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}
