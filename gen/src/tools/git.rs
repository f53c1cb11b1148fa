//! Reads a spec as it was in a revision.

use std::io;
use std::path::Path;
use std::process::Command;

use crate::{Report, Spec};

pub fn load_at(revision: &str, spec: &Path) -> Result<Spec, Report> {
    let (folder, commit) = (spec.with_file_name(""), commit(revision, spec)?);
    Spec::read(spec, &|path| {
        let relative = path.strip_prefix(&folder).unwrap_or(path);
        git(spec, &["cat-file", "blob", &format!("{commit}:./{}", relative.display())])
    })
}

/// The commit that a revision names now, in the spec's repository.
pub fn commit(revision: &str, spec: &Path) -> Result<String, Report> {
    let found = git(spec, &["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{commit}}")]);
    found.map(|commit| String::from_utf8_lossy(&commit).trim().into()).map_err(|error| {
        let message = format!("git cannot find the revision `{revision}` of {}: {error}", spec.display());
        Report::failure("unknown-revision", message, "check its name; a shallow clone must fetch it first")
    })
}

/// Runs git in a spec's folder.
fn git(spec: &Path, args: &[&str]) -> io::Result<Vec<u8>> {
    let output = Command::new("git").current_dir(Path::new(".").join(spec.with_file_name(""))).args(args).output()?;
    let complaint = String::from_utf8_lossy(&output.stderr).trim().to_owned();
    if output.status.success() { Ok(output.stdout) } else { Err(io::Error::other(complaint)) }
}
