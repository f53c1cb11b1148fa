//! Runs the code generated from the project's specs, with line numbers for places.

mod collection;
mod rules;

use generated::{AttrSet, CallGraph, Declaration, Diagnostic, Options, Placed, Spelling, Subject, Syntax, Value};

fn options(settings: &[(&str, &str)]) -> Options {
    let mut options = Options::default();
    settings.iter().for_each(|(name, value)| options.set(name, value).unwrap());
    options
}

/// Checks `namespace::name(1, word)` on a function. With no namespace it is the GNU spelling.
fn place(
    options: &Options,
    text: &str,
    line: usize,
    diagnostics: &mut Vec<Diagnostic<usize>>,
) -> Option<Placed<usize>> {
    let (name, args) = text.split_once('(').unwrap_or((text, ""));
    let (namespace, name) = name.split_once("::").unwrap_or(("", name));
    let syntax = if namespace.is_empty() { Syntax::Gnu } else { Syntax::Standard };
    let value = |arg: &str| match arg {
        "float" | "double" => Value::Type(arg.into()),
        _ => arg.parse().map_or(Value::Word(arg.into()), Value::Int),
    };
    let values: Vec<Value> = args.split([',', ')']).filter(|arg| !arg.is_empty()).map(value).collect();
    let spelling = Spelling::find(options, syntax, namespace, name).unwrap_or_else(|| panic!("unknown: {text}"));
    spelling.check_use(options, Subject::Function, Some(values.len()), &line, diagnostics).then_some(())?;
    let attr = spelling.kind.check_values(options, &values, &line, diagnostics)?;
    Some(Placed { attr, spelling: Some(spelling), place: line })
}

/// Merges declarations that `;` separates. `{}` marks the definition.
fn merge(options: &Options, text: &str, line: usize, diagnostics: &mut Vec<Diagnostic<usize>>) -> AttrSet<usize> {
    let declaration = |text: &str| {
        let written = text.split_whitespace().filter(|word| *word != "{}");
        let attrs = written.filter_map(|attr| place(options, attr, line, diagnostics)).collect();
        Declaration { place: line, attrs, is_definition: text.contains("{}") }
    };
    let declarations: Vec<_> = text.split(';').map(declaration).collect();
    AttrSet::merge(options, declarations, diagnostics)
}

struct Graph {
    attrs: Vec<AttrSet<usize>>,
    calls: Vec<Vec<usize>>,
}

impl CallGraph for Graph {
    type Node = usize;
    type Place = usize;

    fn attrs(&self, node: usize) -> Option<&AttrSet<usize>> {
        self.attrs.get(node)
    }

    fn callees(&self, node: usize) -> Vec<usize> {
        self.calls[node].clone()
    }

    fn name(&self, node: usize) -> String {
        format!("f{node}")
    }
}
