//! Temporary files, and outputs that appear whole or not at all.

use signal_hook::{
    consts::{SIGHUP, SIGINT, SIGTERM},
    iterator::Signals,
    low_level::emulate_default_handler,
};
use std::{
    fs, io,
    path::{Path, PathBuf},
    sync::{Mutex, MutexGuard, PoisonError},
};

/// Every folder of ours that exists, for removal on an interrupt.
static FOLDERS: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Makes an interrupt remove our temporary files before it ends the process.
pub fn clean_up_on_interrupt() -> io::Result<()> {
    let mut signals = Signals::new([SIGINT, SIGTERM, SIGHUP])?;
    std::thread::Builder::new().spawn(move || {
        if let Some(signal) = signals.forever().next() {
            let _folders = remove_all();
            let _ = emulate_default_handler(signal);
        }
    })?;
    Ok(())
}

/// Removes our temporary files, for a process that is ending. No thread makes more while the result is held.
pub fn remove_all() -> MutexGuard<'static, Vec<PathBuf>> {
    let folders = FOLDERS.lock().unwrap_or_else(PoisonError::into_inner);
    folders.iter().for_each(|folder| drop(fs::remove_dir_all(folder)));
    folders
}

/// A folder that is removed with its contents when dropped.
pub struct Scratch(tempfile::TempDir);

impl Scratch {
    pub fn new() -> Result<Self, String> {
        Self::inside(&std::env::temp_dir())
    }

    fn inside(parent: &Path) -> Result<Self, String> {
        let mut folders = FOLDERS.lock().unwrap_or_else(PoisonError::into_inner);
        let folder = tempfile::Builder::new().prefix(".attrcc-").tempdir_in(parent);
        let folder = folder.map_err(|error| format!("cannot write in '{}': {}", parent.display(), error.kind()))?;
        folders.push(folder.path().to_owned());
        Ok(Self(folder))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, bytes: &[u8]) -> Result<PathBuf, String> {
        let path = self.path(name);
        fs::write(&path, bytes).map_err(|error| format!("cannot write '{}': {error}", path.display()))?;
        Ok(path)
    }

    pub fn write_objects(&self, objects: &[Vec<u8>]) -> Result<Vec<PathBuf>, String> {
        objects.iter().enumerate().map(|(index, bytes)| self.write(&format!("cpu{index}.o"), bytes)).collect()
    }
}

/// Has `write` make a file, and gives that file the name `target` only if it succeeds.
pub fn produce<E: From<String>>(target: &Path, write: impl FnOnce(&Path) -> Result<(), E>) -> Result<(), E> {
    // Something like /dev/null must be written to, not replaced.
    let is_special = target == Path::new("-") || fs::metadata(target).is_ok_and(|found| !found.is_file());
    let parent = target.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let scratch = if is_special { Scratch::new()? } else { Scratch::inside(parent)? };
    let draft = scratch.0.path().join(target.file_name().unwrap_or("output".as_ref()));
    write(&draft)?;
    let placed = match is_special {
        false => fs::rename(&draft, target),
        true if target == Path::new("-") => {
            fs::read(&draft).and_then(|bytes| io::Write::write_all(&mut io::stdout(), &bytes))
        }
        true => fs::read(&draft).and_then(|bytes| fs::write(target, bytes)),
    };
    Ok(placed.map_err(|error| format!("cannot write '{}': {error}", target.display()))?)
}
