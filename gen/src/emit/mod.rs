//! The last stage: turns a valid spec into files. Rust comes from `quote`, everything else from templates.

mod cases;
pub mod describe;
pub mod escape;
pub mod rust;
pub mod template;
pub mod view;

use std::path::{Path, PathBuf};

use crate::model::Output;
use crate::problem::Problems;
use crate::report::Report;
use crate::spec::Spec;
use crate::write::{self, Files};

pub fn all(spec: &Spec) -> Result<Files, Report> {
    let (mut files, context) = std::thread::scope(|scope| {
        let sources = scope.spawn(|| rust::crate_sources(spec));
        let context = template::context(spec);
        let reference = template::built_in(template::REFERENCE_MD, &context);
        let mut files = sources.join().expect("the emitter does not panic");
        files.0.insert("docs/attributes.md".into(), reference);
        (files, context)
    });
    add_outputs(spec, &context, &mut files)?;
    Ok(files)
}

/// Renders the outputs that the spec declares.
pub fn add_outputs(spec: &Spec, context: &tera::Context, files: &mut Files) -> Result<(), Report> {
    let mut problems = Problems::default();
    for output in &spec.model.outputs {
        let path = Path::new(&output.path);
        let overlaps = |taken: &str| path.starts_with(taken) || Path::new(taken).starts_with(path);
        if files.0.keys().map(String::as_str).chain([write::MANIFEST, write::PARTIAL]).any(overlaps) {
            let message = format!("`{}` is in the way of another generated file", output.path);
            problems.error("invalid-path", output.span, message).help("choose another path");
            continue;
        }
        let template = template_path(spec, output);
        let rendered = match output.cases {
            true => cases::render(&spec.model, &template, &output.path, context.clone()),
            false => {
                template::render_file(&template, &output.path, context).map(|text| vec![(output.path.clone(), text)])
            }
        };
        match rendered {
            Ok(rendered) => files.0.extend(rendered),
            Err(message) => drop(problems.error("template", output.span, message).help(template::HELP)),
        }
    }
    if problems.has_errors() { Err(Report::new(spec.sources.clone(), problems)) } else { Ok(()) }
}

pub fn template_path(spec: &Spec, output: &Output) -> PathBuf {
    spec.sources.files[output.span.file].path.with_file_name("").join(&output.template)
}

/// The line that opens a generated file, in a comment.
fn banner(spec: &Spec) -> String {
    let root = spec.sources.files[0].name.escape_debug();
    format!("{} from {root} and its includes. Do not edit: run `attrgen generate`.", write::MARK)
}
