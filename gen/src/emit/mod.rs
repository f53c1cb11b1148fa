//! The last stage: turns a valid spec into files. Rust and C++ have emitters, and the rest comes from templates.

mod cases;
pub mod cpp;
pub mod describe;
pub mod escape;
mod layout;
pub mod names;
pub mod rust;
pub mod template;
pub mod view;
mod wording;

use std::path::{Path, PathBuf};

use crate::model::{Output, RowFile};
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
        // The files of `each` may share their folder with others.
        let claimed = match &output.each {
            Some(each) => each.iter().map(|file| format!("{}/{}", output.path, file.path)).collect(),
            None => vec![output.path.clone()],
        };
        let is_taken = |path: &&String| {
            let overlaps = |taken: &str| Path::new(path).starts_with(taken) || Path::new(taken).starts_with(path);
            let holds_another = claimed.iter().any(|other| other != *path && Path::new(other).starts_with(path));
            holds_another || files.0.keys().map(String::as_str).chain([write::MANIFEST, write::PARTIAL]).any(overlaps)
        };
        if let Some(path) = claimed.iter().find(is_taken) {
            let message = format!("`{path}` is in the way of another generated file");
            problems.error("invalid-path", output.span, message).help("choose another path");
            continue;
        }
        let template = template_path(spec, output);
        let rendered = match &output.each {
            Some(each) => render_each(&template, each, claimed, context.clone()),
            None if output.cases => cases::render(&spec.model, &template, &output.path, context.clone()),
            None => {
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

/// Renders a template for each file that a table names. It also sees `file`, with `path`, `table` and `row`.
fn render_each(
    template: &Path,
    each: &[RowFile],
    paths: Vec<String>,
    mut context: tera::Context,
) -> Result<Vec<(String, String)>, String> {
    let render = |(file, path): (&RowFile, String)| {
        context.insert("file", &serde_json::json!({ "path": file.path, "table": file.table, "row": file.row }));
        template::render_file(template, &path, &context).map(|text| (path, text))
    };
    each.iter().zip(paths).map(render).collect()
}

pub fn template_path(spec: &Spec, output: &Output) -> PathBuf {
    spec.sources.files[output.span.file].path.with_file_name("").join(&output.template)
}

/// The line that opens a generated file, in a comment.
fn banner(spec: &Spec) -> String {
    let root = spec.sources.files[0].name.escape_debug();
    format!("{} from {root} and its includes. Do not edit: run `attrgen generate`.", write::MARK)
}
