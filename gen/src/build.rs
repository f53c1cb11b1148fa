//! What a `build.rs` calls. On an error these functions print it and end the build script.
#![allow(clippy::print_stdout, clippy::print_stderr, clippy::exit)]

use std::path::Path;

use crate::{Files, Report, Spec, emit};

/// Generates `NAME.rs` in `OUT_DIR` from the spec `NAME.toml`, along with the outputs that the spec declares. Cargo
/// runs the script again when the spec, a file that it includes or a template changes, and shows the spec's lints.
///
/// ```no_run
/// // In build.rs's `main`:
/// attrgen::build::generate("attrs.toml");
/// ```
///
/// The crate then includes the code in a module of its own:
///
/// ```text
/// mod attrs {
///     include!(concat!(env!("OUT_DIR"), "/attrs.rs"));
/// }
/// ```
pub fn generate(spec: impl AsRef<Path>) {
    let path = spec.as_ref();
    let outside = || Report::failure("not-a-build-script", "OUT_DIR is not set".into(), "call this from `build.rs`");
    let folder = or_fail(std::env::var_os("OUT_DIR").ok_or_else(outside));
    let spec = load(path);
    let mut files = Files::default();
    files.0.insert(format!("{}.rs", path.file_stem().unwrap_or_default().display()), spec.rust());
    if !spec.model.outputs.is_empty() {
        or_fail(emit::add_outputs(&spec, &emit::template::context(&spec), &mut files));
    }
    // Another spec's files may share the folder.
    or_fail(files.update(Path::new(&folder), false));
}

/// Fails the build unless `folder` holds what `attrgen generate SPEC --out FOLDER` writes. It is for a crate
/// whose generated code is committed; `command` is what the error tells people to run.
pub fn assert_fresh(spec: impl AsRef<Path>, folder: impl AsRef<Path>, command: &str) {
    let folder = folder.as_ref();
    let files = or_fail(load(spec.as_ref()).generate());
    files.iter().for_each(|(path, _)| watch(&folder.join(path)));
    let stale: Vec<_> = files.stale(folder).iter().map(|path| path.display().to_string()).collect();
    if !stale.is_empty() {
        let message = format!("the generated files do not match the spec: {}", stale.join(", "));
        or_fail(Err(Report::failure("stale-output", message, format!("run `{command}`"))))
    }
}

fn load(path: &Path) -> Spec {
    let spec = or_fail(Spec::load(path));
    spec.inputs().iter().for_each(|input| watch(input));
    spec.warnings().lines().for_each(|line| println!("cargo::warning={line}"));
    spec
}

fn watch(path: &Path) {
    println!("cargo::rerun-if-changed={}", path.display());
}

fn or_fail<T>(result: Result<T, Report>) -> T {
    result.unwrap_or_else(|report| {
        eprint!("{report}");
        std::process::exit(1)
    })
}
