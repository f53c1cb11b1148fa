//! The files that flags such as `-save-temps` and `-ftime-trace` ask for beside a compile's output.
//!
//! Clang names them after its own input and output, which for a file with SYCL code are pipes and temporary files.

use super::{
    command_line::{CommandLine, Goal},
    flags,
    scratch::produce,
};
use crate::{backend::Targets, trace};
use std::{
    fs,
    path::{Path, PathBuf},
};

pub struct SideFiles<'a> {
    line: &'a CommandLine,
    /// The source file's name without its folder and extension.
    stem: PathBuf,
    /// The path that most of the files share, apart from their extensions.
    base: PathBuf,
    /// The word for a device's pass.
    pass: Option<&'static str>,
}

impl<'a> SideFiles<'a> {
    /// `target` is the object file or the program. Clang names a program's files `PROGRAM-SOURCE`.
    pub fn new(line: &'a CommandLine, source: &str, target: &Path) -> Self {
        let stem = PathBuf::from(Path::new(source).file_stem().unwrap_or_default());
        let base = match &line.output {
            _ if line.goal != Goal::Link => target.with_extension(""),
            output => format!("{}-{}", output.as_deref().unwrap_or("a"), stem.display()).into(),
        };
        Self { line, stem, base, pass: None }
    }

    /// The files of a device's pass, which are named like `main.gpu.ii`.
    pub fn for_pass(&self, targets: Targets) -> Self {
        let word = targets.principal().map_or("device", |target| target.facts().pass_name);
        Self {
            line: self.line,
            stem: self.stem.with_added_extension(word),
            base: self.base.with_added_extension(word),
            pass: Some(word),
        }
    }

    fn last<T>(&self, read: impl Fn(&'a str) -> Option<T>) -> Option<T> {
        self.line.common.iter().rev().find_map(|flag| read(flag))
    }

    /// The file that `-ftime-trace` asks for.
    fn trace(&self) -> Option<PathBuf> {
        let (named, default) = (self.last(flags::time_trace)?, self.base.with_added_extension("json"));
        Some(match Path::new(named) {
            _ if named.is_empty() => default,
            folder if folder.is_dir() => folder.join(default.file_name().unwrap_or_default()),
            file => self.pass.map_or(file.to_owned(), |word| file.with_extension(format!("{word}.json"))),
        })
    }

    pub fn start_trace(&self) {
        if self.trace().is_some() {
            trace::start();
        }
    }

    /// Adds attrcc's events to the trace that Clang's parse has written.
    pub fn finish_trace(&self) -> Result<(), String> {
        self.trace().map_or(Ok(()), |path| write(&path, &trace::finish(&fs::read(&path).unwrap_or_default())))
    }

    /// The flags that tell the parse where its files go.
    pub fn parse_flags(&self) -> Vec<String> {
        let mut all = Vec::from_iter(self.trace().map(|path| format!("-ftime-trace={}", path.display())));
        if self.line.settings.tools.counts_arcs {
            let base = std::path::absolute(&self.base).unwrap_or_else(|_| self.base.clone());
            for (kind, extension) in [("notes", "gcno"), ("data", "gcda")] {
                all.extend(["-Xclang".to_owned(), format!("-coverage-{kind}-file={}.{extension}", base.display())]);
            }
        }
        all
    }

    /// Keeps one step's result, if `-save-temps` asks for that.
    pub fn save(&self, extension: &str, bytes: &[u8]) -> Result<(), String> {
        let Some(is_beside_output) = self.last(flags::saved_temps) else { return Ok(()) };
        let folder = self.base.parent().filter(|_| is_beside_output).unwrap_or(Path::new(""));
        write(&folder.join(&self.stem).with_added_extension(extension), bytes)
    }

    /// Takes what Clang has left beside the host's object, such as the report of `-fstack-usage`.
    pub fn collect(&self, host: &Path) -> Result<(), String> {
        let files = host.parent().into_iter().flat_map(Path::read_dir).flatten().flatten().map(|entry| entry.path());
        for file in files.filter(|file| file != host) {
            let name = file.file_name().unwrap_or_default().to_string_lossy();
            let bytes = fs::read(&file).map_err(|error| format!("cannot read '{}': {error}", file.display()))?;
            write(&self.base.with_added_extension(name.split_once('.').unwrap_or_default().1), &bytes)?;
        }
        Ok(())
    }
}

fn write(path: &Path, bytes: &[u8]) -> Result<(), String> {
    produce(path, |draft| {
        fs::write(draft, bytes).map_err(|error| format!("cannot write '{}': {error}", path.display()))
    })
}
