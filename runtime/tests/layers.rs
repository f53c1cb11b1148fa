//! The runtime's modules import each other in one direction, and only the list of back ends names one.

use std::{collections::BTreeSet, fs, path::Path};

/// A module may use those of earlier layers, and no other of its own layer. `ARCHITECTURE.md` says what each holds.
const LAYERS: &[&[&str]] = &[
    &["foreign", "pages", "printing", "process", "region", "sync"],
    &["error"],
    &["checker", "trace"],
    &["driver", "host"],
    &["backend"],
    &["device"],
    &["memory"],
    &["kernel"],
    &["schedule"],
    &["buffer", "image", "usm"],
    &["memory_pool", "queue"],
    &["submission"],
    &["graph"],
    &["command"],
    &["fork", "kernel_bundle", "reduction"],
    &["ffi", "tests"],
];

/// A source file.
struct Source {
    /// The parts of its path under `src`, without the extension.
    path: Vec<String>,
    /// Its text, without comments and without its module of tests.
    code: String,
}

fn sources_under(folder: &Path, path: &[String]) -> Vec<Source> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let read = |entry: &Path| {
        let path = [path, &[entry.file_stem().unwrap().to_str().unwrap().to_owned()]].concat();
        if entry.is_dir() {
            return sources_under(entry, &path);
        }
        let text = fs::read_to_string(entry).unwrap();
        let lines = text.lines().take_while(|line| *line != "mod tests {");
        vec![Source { path, code: lines.filter(|line| !line.trim_start().starts_with("//")).collect() }]
    };
    entries.flat_map(|entry| read(&entry)).collect()
}

fn sources() -> Vec<Source> {
    let mut sources = sources_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &[]);
    sources.retain(|source| source.path != ["lib"]);
    sources
}

/// The names that follow `prefix` in a text's paths. For `crate::`, `crate::{a::{b, c}, d}` gives `a` and `d`.
fn names_after(prefix: &str, code: &str) -> BTreeSet<String> {
    let word = |text: &str| text.trim_start().chars().take_while(|&c| c.is_alphanumeric() || c == '_').collect();
    let mut names = BTreeSet::new();
    for rest in code.split(prefix).skip(1) {
        names.insert(word(rest));
        let mut depth = 0;
        for (at, character) in rest.char_indices() {
            depth += i32::from(character == '{') - i32::from(character == '}');
            match (character, depth) {
                (_, ..=0) => break,
                ('{' | ',', 1) => _ = names.insert(word(&rest[at + 1..])),
                _ => {}
            }
        }
    }
    names.remove("");
    names
}

#[test]
fn paths_are_read_to_their_first_name() {
    let code = "use crate::{a::{b, c},\n d, };\nlet x = crate::e::f();";
    assert_eq!(Vec::from_iter(names_after("crate::", code)), ["a", "d", "e"]);
}

#[test]
fn a_module_uses_only_earlier_layers() {
    let layer = |module: &str| {
        let index = LAYERS.iter().position(|layer| layer.contains(&module));
        index.unwrap_or_else(|| panic!("the module '{module}' is in no layer"))
    };
    for Source { path, code } in sources() {
        let depth = path.iter().filter(|part| *part != "mod").count();
        assert!(!code.contains(&"super::".repeat(depth)), "{} reaches the crate's root through super", path.join("/"));
        for used in names_after("crate::", &code).iter().filter(|&used| *used != path[0]) {
            assert!(layer(used) < layer(&path[0]), "{} uses '{used}'", path.join("/"));
        }
    }
}

#[test]
fn only_the_list_and_the_native_entry_points_name_a_back_end() {
    let sources = sources();
    let is_in_back_end = |path: &[String]| path.len() > 2 && path[0] == "backend";
    let folders: BTreeSet<_> = sources.iter().filter(|it| is_in_back_end(&it.path)).map(|it| &it.path[1]).collect();
    assert!(folders.len() >= 3);
    for Source { path, code } in sources.iter().filter(|it| it.path[0] != "tests" && it.path != ["ffi", "native"]) {
        let mut named = names_after("backend::", code);
        if is_in_back_end(path) {
            named.extend(names_after(&"super::".repeat(if path[2] == "mod" { 1 } else { 2 }), code));
            named.remove(&path[1]);
        }
        assert!(named.iter().all(|name| !folders.contains(name)), "{} names one of {named:?}", path.join("/"));
    }
}
