//! The warning about code that attrcc accepts, and Clang or DPC++ does not. Each rule was tried with Clang 22 and with
//! DPC++ 2025.3. It is off by default, and then costs nothing.

mod declarations;
mod device;
mod names;

use super::{File, Kernel, annotations::Annotations, attributes::Attributes, graph::Graph};
use crate::{
    diagnostic::{Diagnostic, Note},
    ir::Value,
    source::Place,
};
use generated::Problem;

/// `external` holds the functions that are declared `SYCL_EXTERNAL`.
pub fn check<'c>(
    kernels: &[Kernel<'c>],
    external: &[Value<'c>],
    annotations: &Annotations<'c>,
    attributes: &Attributes<'c>,
    graph: &Graph<'c, '_>,
    file: &File,
) {
    if !file.reporter.may_show(Problem::NonPortableSycl) {
        return;
    }
    let mut found = declarations::check(file);
    found.extend(names::of_entry_points(annotations, file));
    found.extend(names::of_launches(kernels, graph, file));
    found.extend(device::check(kernels, external, attributes, graph, file.source));
    found.sort_by(|a, b| (&a.place, &a.message).cmp(&(&b.place, &b.message)));
    found.into_iter().for_each(|warning| file.reporter.report(warning));
}

pub fn rejects(who: &str, what: &str, place: impl Into<Option<Place>>) -> Diagnostic {
    Diagnostic::new(Problem::NonPortableSycl, place, format!("{who} rejects {what}"))
}

/// A note, if there is a place for it.
fn note_at(place: Option<Place>, message: &str) -> Option<Note> {
    place.map(|place| Note::new(place, message))
}
