//! The file of a trace: what each process calls it, and how it comes to appear whole or not at all.

use crate::process;
use std::{
    env,
    ffi::OsString,
    fs::{self, File, Permissions},
    io::{self, BufWriter, ErrorKind, Seek, Write},
    os::unix::{
        ffi::{OsStrExt, OsStringExt},
        fs::PermissionsExt,
    },
    path::{Path, PathBuf},
};

/// Where launchers put a process's rank: Open MPI, MPICH and Intel MPI, any with PMIx, Cray's PALS, and Slurm.
const RANK_VARIABLES: [&str; 5] = ["OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "PALS_RANKID", "SLURM_PROCID"];

fn rank() -> Option<u32> {
    RANK_VARIABLES.iter().find_map(|name| env::var(name).ok()?.parse().ok())
}

/// What the user knows this process by.
pub fn title() -> String {
    let program = env::current_exe().unwrap_or_default();
    let rank = rank().map(|rank| format!(", rank {rank}")).unwrap_or_default();
    format!("{}{rank}", program.file_name().unwrap_or_default().display())
}

pub fn path_for_this_process(pattern: &Path) -> PathBuf {
    if is_sequential(pattern) {
        return pattern.into();
    }
    path_for(pattern, std::process::id(), rank().unwrap_or(0), process::generation() > 0)
}

/// Gives a process a name of its own. That of rank 0 is the one that was asked for, unless it has `%p` in it.
fn path_for(pattern: &Path, process: u32, rank: u32, is_forked: bool) -> PathBuf {
    let name = pattern.file_name().unwrap_or_default().as_bytes();
    if let Some(at) = name.windows(2).position(|pair| pair == b"%p") {
        let name = [&name[..at], process.to_string().as_bytes(), &name[at + 2..]].concat();
        return pattern.with_file_name(OsString::from_vec(name));
    }
    let mut name = pattern.file_stem().unwrap_or_default().to_owned();
    match rank {
        _ if is_forked => name.push(format!(".pid{process}")),
        0 => return pattern.into(),
        _ => name.push(format!(".rank{rank}")),
    }
    pattern.extension().iter().for_each(|extension| name.extend([".".as_ref(), *extension]));
    pattern.with_file_name(name)
}

/// Whether a path is a pipe, a device or the like, which is written to and must never be replaced. So is `/dev/stdout`,
/// wherever that leads.
fn is_sequential(path: &Path) -> bool {
    let is_descriptor =
        ["/dev", "/dev/fd", "/proc/self/fd"].iter().any(|folder| path.parent() == Some(folder.as_ref()));
    fs::metadata(path).is_ok_and(|found| is_descriptor || !found.is_file())
}

/// Gathers a trace in a file without a name, so that a process which is killed leaves nothing behind.
pub struct Output {
    draft: BufWriter<File>,
    path: PathBuf,
    /// The folder of `path`, unless that [is sequential](is_sequential).
    folder: Option<PathBuf>,
}

impl Output {
    pub fn create(path: &Path) -> io::Result<Output> {
        if path.is_dir() || path.as_os_str().as_bytes().ends_with(b"/") {
            return Err(ErrorKind::IsADirectory.into());
        }
        let (path, folder) = match is_sequential(path) {
            true => (path.to_owned(), None),
            // A symbolic link stays, and its target is replaced.
            false => {
                let path = path.canonicalize().unwrap_or_else(|_| path.into());
                (path.clone(), path.parent().map(Path::to_owned))
            }
        };
        // The library's message would name a temporary file that the user knows nothing of.
        let draft = tempfile::tempfile_in(folder.clone().unwrap_or_else(env::temp_dir)).map_err(|error| error.kind());
        let draft = draft.map_err(|kind| match kind {
            ErrorKind::NotFound => io::Error::new(kind, "its folder does not exist or takes no files"),
            _ => kind.into(),
        })?;
        Ok(Output { draft: BufWriter::with_capacity(64 << 10, draft), path, folder })
    }

    /// Puts what was written in its place.
    pub fn publish(self) -> io::Result<()> {
        let mut draft = self.draft.into_inner()?;
        draft.rewind()?;
        let Some(folder) = self.folder else {
            return io::copy(&mut draft, &mut File::options().append(true).open(&self.path)?).map(drop);
        };
        let mut whole = tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(folder)?;
        io::copy(&mut draft, whole.as_file_mut())?;
        whole.persist(&self.path).map(drop).map_err(|refused| refused.error)
    }
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.draft.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.draft.flush()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_process_has_a_name_of_its_own() {
        for (pattern, rank, is_forked, expected) in [
            ("/a/t.json", 0, false, "/a/t.json"),
            ("/a/é t.json", 3, false, "/a/é t.rank3.json"),
            ("/a.b/t", 3, false, "/a.b/t.rank3"),
            ("/a/t.json", 3, true, "/a/t.pid77.json"),
            ("/%p/t-%p.json", 3, true, "/%p/t-77.json"),
        ] {
            assert_eq!(path_for(pattern.as_ref(), 77, rank, is_forked), Path::new(expected));
        }
    }

    #[test]
    fn the_old_file_stays_until_the_new_one_is_whole() {
        let folder = tempfile::tempdir().unwrap();
        let [file, link] = ["file", "link"].map(|name| folder.path().join(name));
        fs::write(&file, "old").unwrap();
        std::os::unix::fs::symlink(&file, &link).unwrap();
        let state = || (fs::read_to_string(&file).unwrap(), fs::read_dir(&folder).unwrap().count(), link.is_symlink());
        let mut output = Output::create(&link).unwrap();
        output.write_all(b"new").and_then(|()| output.flush()).unwrap();
        assert_eq!(state(), ("old".into(), 2, true));
        output.publish().unwrap();
        assert_eq!(state(), ("new".into(), 2, true));
    }
}
