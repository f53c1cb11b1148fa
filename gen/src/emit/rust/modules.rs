//! The modules of the generated crate, and the two ways to package them.

use std::sync::Mutex;

use super::Emitter;
use crate::emit::banner;
use crate::spec::Spec;
use crate::write::Files;
use Content::{Emitted, Fixed};

struct Module {
    name: &'static str,
    reach: Reach,
    content: Content,
}

#[derive(PartialEq)]
enum Reach {
    Private,
    /// The crate's root exports its items.
    Items,
    /// The module itself is public. Its names can then clash with none that a spec gives to a table.
    Module,
}

enum Content {
    /// A file of `engine/`, which is the same for every spec.
    Fixed(&'static str),
    /// A summary, and what gives the items. A module with no items is left out.
    Emitted(&'static str, fn(&Emitter) -> Vec<String>),
}

const fn public(name: &'static str, content: Content) -> Module {
    Module { name, reach: Reach::Items, content }
}

const fn private(name: &'static str, content: Content) -> Module {
    Module { name, reach: Reach::Private, content }
}

const fn apart(name: &'static str, content: Content) -> Module {
    Module { name, reach: Reach::Module, content }
}

const OF_EVERY_SPEC: &[Module] = &[
    public("options", Emitted("The language options and modes.", |emitter| emitter.options())),
    public("special_classes", Emitted("The layouts of the special classes.", |emitter| emitter.special_classes())),
    public("tables", Emitted("The spec's tables.", |emitter| emitter.tables())),
];

/// The slowest to emit come first.
const OF_ATTRIBUTES: &[Module] = &[
    private("definitions", Emitted("What the spec says about each attribute.", |emitter| emitter.definitions())),
    public("attrs", Emitted("The typed attributes.", |emitter| emitter.typed_attrs())),
    private("spellings", Emitted("The ways to write each attribute.", |emitter| emitter.spellings())),
    public("kinds", Emitted("The names of attributes, and of what they refer to.", |emitter| emitter.kinds())),
    public("lower", Emitted("What attributes do to each target.", |emitter| emitter.lowering())),
    private("constraints", Emitted("The rules over attributes' values.", |emitter| emitter.constraints())),
    apart("arguments", Fixed(include_str!("engine/arguments.rs"))),
    apart("parser", Fixed(include_str!("engine/parser.rs"))),
    private("bind", Fixed(include_str!("engine/bind.rs"))),
    private("compare", Fixed(include_str!("engine/compare.rs"))),
    private("forms", Fixed(include_str!("engine/forms.rs"))),
    private("rules", Fixed(include_str!("engine/rules.rs"))),
    private("suggest", Fixed(include_str!("engine/suggest.rs"))),
    private("check", Fixed(include_str!("engine/check.rs"))),
    public("collect", Fixed(include_str!("engine/collect.rs"))),
    public("diagnostic", Fixed(include_str!("engine/diagnostic.rs"))),
    public("merge", Fixed(include_str!("engine/merge.rs"))),
    private("ops", Fixed(concat!(include_str!("engine/ops.rs"), "\n", include_str!("engine/functions.rs")))),
    public("schema", Fixed(include_str!("engine/schema.rs"))),
];

/// The `src/` folder of a crate.
pub fn crate_sources(spec: &Spec) -> Files {
    let (banner, modules) = (banner(spec), emit(spec));
    let mut root = format!("// {banner}\n\n//! The attributes, options, special classes and tables of a spec.\n\n");
    root.extend(modules.iter().map(|(module, _)| format!("{};\n", module.declaration())));
    let mut files = Files::default();
    files.0.insert("src/lib.rs".into(), format!("{root}\n{}", exports(&modules, "")));
    for (module, text) in modules {
        files.0.insert(format!("src/{}.rs", module.name), format!("// {banner}\n\n{text}"));
    }
    files
}

/// The same code as one text, for `include!`. A program need not use all of it.
pub fn single_file(spec: &Spec) -> String {
    let modules = emit(spec);
    let mut file = format!("// {}\n\n", banner(spec));
    for (module, text) in &modules {
        file += &format!("#[allow(dead_code, clippy::all)]\n{} {{\n{text}}}\n\n", module.declaration());
    }
    file + &exports(&modules, "#[allow(unused_imports)]\n")
}

fn exports(modules: &[(&Module, String)], prefix: &str) -> String {
    let public = modules.iter().filter(|(module, _)| module.reach == Reach::Items);
    public.map(|(module, _)| format!("{prefix}pub use self::{}::*;\n", module.name)).collect()
}

/// Each module with its text, in the order of their names.
fn emit(spec: &Spec) -> Vec<(&'static Module, String)> {
    const NO_PANIC: &str = "no worker panics";
    let of_attributes = if spec.model.attrs.is_empty() { &[] } else { OF_ATTRIBUTES };
    let pending = Mutex::new(of_attributes.iter().chain(OF_EVERY_SPEC));
    let work = || {
        // Tokens cannot cross threads, so each worker has its own emitter.
        let emitter = Emitter::new(spec);
        let taken = std::iter::from_fn(|| pending.lock().expect(NO_PANIC).next());
        taken.filter_map(|module| Some((module, module.text(&emitter)?))).collect::<Vec<_>>()
    };
    let count = std::thread::available_parallelism().map_or(1, |cores| cores.get().min(4));
    let mut modules: Vec<_> = std::thread::scope(|scope| {
        // Formatting recurses once for each operator of an expression.
        let start = |_| std::thread::Builder::new().stack_size(16 << 20).spawn_scoped(scope, work);
        let workers: Result<Vec<_>, _> = (0..count).map(start).collect();
        workers.expect("a thread can start").into_iter().flat_map(|worker| worker.join().expect(NO_PANIC)).collect()
    });
    modules.sort_by_key(|(module, _)| module.name);
    modules
}

impl Module {
    fn declaration(&self) -> String {
        format!("{}mod {}", if self.reach == Reach::Module { "pub " } else { "" }, self.name)
    }

    fn text(&self, emitter: &Emitter) -> Option<String> {
        match self.content {
            Fixed(text) => Some(text.into()),
            Emitted(about, items) => {
                let text = items(emitter).join("\n");
                debug_assert!(syn::parse_file(&text).is_ok(), "not Rust: {text}");
                (!text.is_empty()).then(|| format!("//! {about}\n\n{text}"))
            }
        }
    }
}
