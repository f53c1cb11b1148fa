//! What a `build.rs` calls. On an error these functions print it and end the build script.
#![allow(clippy::print_stdout, clippy::print_stderr, clippy::exit)]

use std::path::Path;

use crate::{Report, Spec};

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
