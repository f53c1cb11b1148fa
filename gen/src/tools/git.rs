//! Reads a spec as it was in a revision.

use std::io;
use std::path::Path;
use std::process::Command;

use crate::{Report, Spec};

pub fn load_at(revision: &str, spec: &Path) -> Result<Spec, Report> {
    let folder = spec.with_file_name("");
    let git = |args: &[&str]| {
        let output = Command::new("git").current_dir(Path::new(".").join(&folder)).args(args).output()?;
        let complaint = String::from_utf8_lossy(&output.stderr).trim().to_owned();
        if output.status.success() { Ok(output.stdout) } else { Err(io::Error::other(complaint)) }
    };
    let commit =
        git(&["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")]).map_err(|error| {
            let message = format!("git cannot find the revision `{revision}` of {}: {error}", spec.display());
            Report::failure("unknown-revision", message, "check its name; a shallow clone must fetch it first")
        })?;
    let commit = String::from_utf8_lossy(&commit);
    Spec::read(spec, &|path| {
        let relative = path.strip_prefix(&folder).unwrap_or(path);
        git(&["cat-file", "blob", &format!("{}:./{}", commit.trim(), relative.display())])
    })
}
