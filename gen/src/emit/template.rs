//! Renders Tera templates over the model.

use std::path::Path;

use tera::{Context, Kwargs, State, Tera, Value};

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

pub fn render(name: &str, template: &str, output: &str, context: &Context) -> Result<String, String> {
    let mut tera = Tera::new();
    let is_markup = [".html", ".htm", ".xml"].iter().any(|suffix| output.ends_with(suffix));
    tera.autoescape_on(is_markup.then_some(""));
    tera.register_filter("comment", |text: &str, _: Kwargs, _: &State| comment(text));
    tera.register_filter("c_string", |text: &str, _: Kwargs, _: &State| c_string(text));
    tera.register_filter("markdown", |text: &str, _: Kwargs, _: &State| markdown(text));
    tera.register_filter("markdown_cell", |text: &str, _: Kwargs, _: &State| markdown(text).replace('|', "\\|"));
    tera.register_filter("markdown_code", |text: &str, _: Kwargs, _: &State| markdown_code(text));
    tera.register_filter("html", |text: &str, _: Kwargs, _: &State| Value::safe_string(&html(text)));
    tera.add_raw_template(name, template).and_then(|()| tera.render(name, context)).map_err(|error| error.to_string())
}

/// Text on one line, without the characters that would hide or reorder what follows them.
pub fn one_line(text: &str) -> String {
    let reorders = |c: char| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let words = text.split(|c: char| c.is_whitespace() || c.is_control() || reorders(c));
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// Text that stays inside a `//` or `/* */` comment.
fn comment(text: &str) -> String {
    one_line(text).replace("*/", "* /").replace("/*", "/ *").replace("??/", "?? /").trim_end_matches(['\\', ' ']).into()
}

/// A C string literal, quotes included.
fn c_string(text: &str) -> String {
    let escape = |c: char| match c {
        '"' | '\\' | '?' => format!("\\{c}"),
        _ if c.is_ascii_control() => format!("\\{:03o}", c as u8),
        _ => c.to_string(),
    };
    format!("\"{}\"", text.chars().map(escape).collect::<String>())
}

/// Text for one Markdown paragraph. Code spans stay; nothing else is markup.
pub fn markdown(text: &str) -> String {
    let line = one_line(text);
    let parts: Vec<&str> = line.split('`').collect();
    let balanced = parts.len() % 2 == 1 && !line.contains("``");
    let mut out = String::new();
    for (index, part) in parts.iter().enumerate() {
        if balanced && index % 2 == 1 {
            out += &format!("`{part}`");
            continue;
        }
        if !balanced && index > 0 {
            out += "\\`";
        }
        for c in part.chars() {
            match c {
                '<' => out += "&lt;",
                '&' => out += "&amp;",
                '\\' | '*' | '[' | ']' | '#' | '~' => out.extend(['\\', c]),
                _ => out.push(c),
            }
        }
    }
    out
}

/// A Markdown code span that holds any text.
fn markdown_code(text: &str) -> String {
    let text = one_line(text);
    let fence = "`".repeat(longest_backtick_run(&text) + 1);
    let space = if fence.len() > 1 { " " } else { "" };
    format!("{fence}{space}{text}{space}{fence}")
}

pub fn longest_backtick_run(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

/// Text as HTML. Code spans become `<code>`; nothing else is markup.
fn html(text: &str) -> String {
    let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;");
    if text.matches('`').count() % 2 == 1 {
        return text;
    }
    let part = |(index, part): (usize, &str)| if index % 2 == 1 { format!("<code>{part}</code>") } else { part.into() };
    text.split('`').enumerate().map(part).collect()
}
