//! The headers, and the frame around each. Every spec gives the same set of files, so a build can list them once.

use super::{Emitter, Namespace};
use crate::emit::escape::comment;
use crate::spec::Spec;
use crate::write::{Files, MARK};

macro_rules! engine {
    ($($name:literal)*) => { [$(($name, include_str!(concat!("engine/", $name, ".hpp")))),*] };
}

const ENGINE: &[(&str, &str)] = &engine!(
    "arguments" "attr" "bind" "check" "collect" "compare" "diagnostic" "effects" "forms" "functions" "merge" "ops"
    "parser" "queries" "rules" "schema" "suggest" "support"
);

/// A header that depends on the spec.
struct Emitted {
    name: &'static str,
    about: &'static str,
    includes: &'static [&'static str],
    /// What follows the spec's namespace in that of its items.
    inner: &'static str,
    items: fn(&mut Emitter) -> Vec<String>,
}

const fn public(
    name: &'static str,
    about: &'static str,
    includes: &'static [&'static str],
    items: fn(&mut Emitter) -> Vec<String>,
) -> Emitted {
    Emitted { name, about, includes, inner: "", items }
}

const fn private(header: Emitted) -> Emitted {
    Emitted { inner: "::detail", ..header }
}

#[rustfmt::skip]
const OTHERS: &[Emitted] = &[
    public("options", "The language options and modes.", &["functions"], |it| it.options()),
    public("kinds", "The names of attributes, and of what they refer to.", &["support"], |it| it.kinds()),
    public("tables", "The spec's tables.", &["support"], |it| it.tables()),
    public("special_classes", "The layouts of the special classes.", &["support"], |it| it.special_classes()),
    public("typed", "The typed attributes.", &["attr"], |it| it.typed_attrs()),
    public("lower", "What attributes do to each target.", &["ops", "typed"], |it| it.lowering()),
    public("listing", "The effects on every target, as text.", &["effects", "lower"], |it| it.listing()),
    private(public("constraints", "The rules over attributes' values.", &["ops", "typed"], |it| it.constraints())),
];

/// These are half of the work. The conditions come after the two that ask for them.
#[rustfmt::skip]
const DEFINITIONS: &[Emitted] = &[
    private(public("definitions", "What the spec says about each attribute.", &["conditions"], |it| it.definitions())),
    private(public("spellings", "The ways to write each attribute.", &["conditions"], |it| it.spellings())),
    private(public("conditions", "The conditions that attributes depend on.", &["schema"], |it| it.conditions.items())),
];

/// What the main header includes. These include the rest.
const INTERFACE: &[&str] = &["collect", "listing", "parser", "special_classes", "tables"];

/// A spec may test what is always so, and may have a text of any length.
const TOLERANCE: &str = "#pragma GCC diagnostic push
#pragma GCC diagnostic ignored \"-Woverlength-strings\"
#pragma GCC diagnostic ignored \"-Wtautological-compare\"";

/// `NAMESPACE.hpp`, and the folder of the headers that it includes.
pub fn headers(spec: &Spec, namespace: &Namespace) -> Files {
    let (root, command) = (comment(&spec.sources.files[0].name), namespace.command());
    // `#pragma once` draws a warning in a file that is compiled alone.
    let frame = |name: &str, about: &str, code: &str| {
        let guard = namespace.guard(name);
        let banner = format!("// {MARK} from {root} and its includes. Do not edit: run `{command}`.");
        format!("{banner}\n\n{about}#ifndef {guard}\n#define {guard}\n{code}\n#endif\n")
    };
    let (mut files, folder) = (Files::default(), namespace.folder());
    let mut add =
        |name, about: &str, code: &str| files.0.insert(format!("{folder}/{name}.hpp"), frame(name, about, code));
    for (name, text) in ENGINE {
        let (about, code) = text.split_once("#pragma once\n").expect("each header of the engine has this line");
        add(name, about, &code.replace("namespace attrs", &format!("namespace {}", namespace.0)));
    }
    let emitted = std::thread::scope(|scope| {
        let definitions = scope.spawn(|| emit(spec, namespace, DEFINITIONS));
        [emit(spec, namespace, OTHERS), definitions.join().expect("the emitter does not panic")]
    });
    for (header, code) in emitted.iter().flatten() {
        add(header.name, &format!("// {}\n", header.about), code);
    }
    let last = folder.rsplit('/').next().unwrap_or_default();
    let about = "// The attributes, options, special classes and tables of a spec. This is the header to include.\n";
    files.0.insert(
        namespace.main_header(),
        frame("all", about, &format!("\n{}", includes(&format!("{last}/"), INTERFACE))),
    );
    files
}

fn includes(folder: &str, names: &[&str]) -> String {
    names.iter().map(|name| format!("#include \"{folder}{name}.hpp\"\n")).collect()
}

/// Each header with what stands inside its guard.
fn emit(spec: &Spec, namespace: &Namespace, headers: &'static [Emitted]) -> Vec<(&'static Emitted, String)> {
    let mut emitter = Emitter::new(spec);
    let with_code = |header: &'static Emitted| {
        let (scope, includes) = (format!("{}{}", namespace.0, header.inner), includes("", header.includes));
        let mut code = format!("\n{includes}\n{TOLERANCE}\n\nnamespace {scope} {{\n\n");
        (header.items)(&mut emitter).iter().for_each(|item| code.extend([item, "\n\n"]));
        (header, code + &format!("}} // namespace {scope}\n\n#pragma GCC diagnostic pop\n"))
    };
    headers.iter().map(with_code).collect()
}
