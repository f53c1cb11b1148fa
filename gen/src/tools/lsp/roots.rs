//! Finds the root spec through which a file is checked.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::buffers::{Buffers, identity};
use super::outline::{self, Outline, Step};
use crate::load::tidy;
use crate::tools::PROJECT_SPEC;
use crate::{limits, source};

/// The outermost file that includes `file`, or `file` itself if none does. `named` is the root from the settings.
pub fn root_of(file: &Path, named: Option<&Path>, buffers: &Buffers) -> PathBuf {
    let mut chain = vec![file.to_owned()];
    loop {
        let inner = &chain[chain.len() - 1];
        let key = identity(inner);
        let is_outer = |other: &PathBuf| {
            chain.iter().all(|seen| identity(seen) != identity(other)) && members(other, buffers).contains(&key)
        };
        let is_named = named.is_some_and(|named| identity(named) == key);
        let outer = if is_named { None } else { candidates(inner, named, buffers).find(is_outer) };
        match outer {
            Some(outer) => chain.push(outer),
            None => return inner.clone(),
        }
    }
}

/// The files that might include a file, the likeliest first.
fn candidates(file: &Path, named: Option<&Path>, buffers: &Buffers) -> impl Iterator<Item = PathBuf> {
    let folders = || file.ancestors().skip(1);
    let neighbours = folders().take(2).flat_map(|folder| {
        let paths = folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        BTreeSet::from_iter(paths.filter(|path| path.extension().is_some_and(|extension| extension == "toml")))
    });
    let open = buffers.0.values().map(|buffer| buffer.path.clone());
    let projects = folders().map(|folder| folder.join(PROJECT_SPEC));
    named.map(Path::to_owned).into_iter().chain(open).chain(projects).chain(neighbours)
}

/// The identities of a file and of all that it includes, whether or not they parse or exist.
pub fn members(root: &Path, buffers: &Buffers) -> BTreeSet<PathBuf> {
    let (mut found, mut pending) = (BTreeSet::new(), vec![root.to_owned()]);
    while let Some(path) = pending.pop().filter(|_| found.len() <= limits::FILES) {
        if found.insert(identity(&path)) {
            let text = source::normalise(&String::from_utf8_lossy(&buffers.read(&path).unwrap_or_default()));
            if text.contains("include") {
                let (outline, key) = (Outline::new(&text), [Step::Key("include".into())]);
                pending.extend(outline.values(&key).map(|mark| included(&path, &text[mark.bytes.clone()])));
            }
        }
    }
    found
}

/// The file that a string in the `include` of the file `from` names.
pub fn included(from: &Path, string: &str) -> PathBuf {
    tidy(&from.with_file_name("").join(outline::unquoted(string)))
}

/// Tells a spec that nothing includes from other TOML, since editors send all of it. A spec starts with a number as
/// `format`, or has only the format's own top-level keys.
pub fn looks_like_spec(path: &Path, text: &str) -> bool {
    let text = source::normalise(text);
    let (outline, key) = (Outline::new(&text), [Step::Key("format".into())]);
    let has_version = outline.values(&key).any(|mark| text[mark.bytes.clone()].parse::<u32>().is_ok());
    let is_known = |mark: &outline::Mark| mark.path.len() != 1 || outline::format_at(&mark.path).1.is_some();
    let has_entry = outline.marks.iter().any(|mark| mark.path.len() > 2 && outline::format_at(&mark.path).1.is_some());
    path.ends_with(PROJECT_SPEC) || has_version || has_entry && outline.marks.iter().all(is_known)
}
