//! `attrgen matrix`.

use std::iter::once;

use crate::model::Model;

/// A table of each attribute's propagation in each mode.
pub fn matrix(model: &Model) -> String {
    let modes = model.modes.iter().map(|mode| mode.item.name.clone());
    let mut rows: Vec<Vec<String>> = vec![once("attribute".into()).chain(modes).collect()];
    for attr in &model.attrs {
        let cells = (0..model.modes.len()).map(|mode| model.behaviour_in(attr, mode));
        rows.push(once(attr.item.name.clone()).chain(cells).collect());
    }
    let width = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
    let widths: Vec<_> = (0..rows[0].len()).map(width).collect();
    let line = |row: &Vec<String>| {
        let cells = row.iter().zip(&widths).map(|(cell, width)| format!("{cell}{}  ", " ".repeat(width - cell.len())));
        cells.collect::<String>().trim_end().to_owned() + "\n"
    };
    rows.iter().map(line).collect()
}
