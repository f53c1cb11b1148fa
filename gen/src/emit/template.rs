//! Renders Tera templates over the model.

use std::path::Path;

use tera::{Context, Kwargs, State, Tera, Value};

use super::escape::{c_string, comment, html, markdown, markdown_code};
use super::{banner, view};
use crate::spec::Spec;
use crate::{limits, load, source};

pub const HELP: &str = "a template sees `banner` and what `attrgen dump` prints";

/// A template that is part of attrgen: the name of what it gives, and its text.
pub type BuiltIn = (&'static str, &'static str);
pub const REFERENCE_MD: BuiltIn = ("attributes.md", include_str!("../../templates/attributes.md.tera"));

pub fn built_in((name, text): BuiltIn, context: &Context) -> String {
    render(name, text, name, context).unwrap_or_else(|error| panic!("the built-in template is wrong: {error}"))
}

/// What a template sees.
pub fn context(spec: &Spec) -> Context {
    let mut context = Context::from_serialize(&view::spec(spec)).expect("the view is a JSON object");
    context.insert("banner", &banner(spec));
    context
}

/// Renders a template from the disk. Values are escaped if `output` names an HTML or XML file.
pub fn render_file(path: &Path, output: &str, context: &Context) -> Result<String, String> {
    let unreadable = |why: &dyn std::fmt::Display| format!("cannot read the template {}: {why}", path.display());
    let bytes = load::read_from_disk(path).map_err(|error| unreadable(&error))?;
    if bytes.len() > limits::FILE_SIZE {
        return Err(unreadable(&format_args!("it is larger than the limit of {} MiB", limits::FILE_SIZE >> 20)));
    }
    let text = std::str::from_utf8(&bytes).map_err(|error| unreadable(&error))?;
    render(&path.to_string_lossy(), &source::normalise(text), output, context)
}

fn render(name: &str, template: &str, output: &str, context: &Context) -> Result<String, String> {
    let mut tera = Tera::new();
    let is_markup = [".html", ".htm", ".xml"].iter().any(|suffix| output.ends_with(suffix));
    tera.autoescape_on(is_markup.then_some(""));
    tera.register_filter("comment", |text: &str, _: Kwargs, _: &State| comment(text));
    tera.register_filter("c_string", |text: &str, _: Kwargs, _: &State| c_string(text));
    tera.register_filter("rust_string", |text: &str, _: Kwargs, _: &State| format!("{text:?}"));
    tera.register_filter("markdown", |text: &str, _: Kwargs, _: &State| markdown(text));
    tera.register_filter("markdown_cell", |text: &str, _: Kwargs, _: &State| markdown(text).replace('|', "\\|"));
    tera.register_filter("markdown_code", |text: &str, _: Kwargs, _: &State| markdown_code(text));
    tera.register_filter("html", |text: &str, _: Kwargs, _: &State| Value::safe_string(&html(text)));
    tera.add_raw_template(name, template).and_then(|()| tera.render(name, context)).map_err(|error| error.to_string())
}
