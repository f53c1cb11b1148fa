//! The pipeline: load, resolve, validate, emit.

use std::path::{Path, PathBuf};

use crate::load::{self, ReadFile};
use crate::model::Model;
use crate::problem::Problems;
use crate::report::Report;
use crate::source::Sources;
use crate::write::Files;
use crate::{emit, resolve, trial, validate};

/// A spec that has passed every check. Nothing else can be emitted.
#[derive(Debug)]
pub struct Spec {
    pub(crate) model: Model,
    pub(crate) sources: Sources,
    warnings: Problems,
}

/// A spec that has been checked, and may have errors.
pub(crate) struct Draft {
    pub sources: Sources,
    /// There is none if a file could not be read or parsed.
    pub model: Option<Model>,
    pub problems: Problems,
}

impl Draft {
    pub fn read(path: &Path, read: ReadFile) -> Draft {
        let mut draft = Draft::untried(path, read);
        trial::try_edits(&draft.sources, draft.model.is_some(), draft.problems.sorted());
        draft
    }

    /// The same, with no problem's `fix` set.
    pub fn untried(path: &Path, read: ReadFile) -> Draft {
        let mut problems = Problems::default();
        let (sources, document) = load::load(path, read, &mut problems);
        let model = document.map(|document| resolve::resolve(&document, &mut problems));
        model.iter().for_each(|model| validate::validate(model, &mut problems));
        Draft { sources, model, problems }
    }
}

impl Spec {
    /// Reads and checks a spec and the files that it includes. The error holds every problem found.
    pub fn load(path: impl AsRef<Path>) -> Result<Spec, Report> {
        Spec::read(path.as_ref(), &load::read_from_disk)
    }

    /// Checks a spec that is one text, with no includes.
    pub fn parse(text: &str) -> Result<Spec, Report> {
        let root = Path::new("spec.toml");
        Spec::read(root, &|path| if path == root { Ok(text.into()) } else { Err(std::io::ErrorKind::NotFound.into()) })
    }

    pub(crate) fn read(path: &Path, read: ReadFile) -> Result<Spec, Report> {
        let Draft { sources, model, mut problems } = Draft::read(path, read);
        match model {
            Some(model) if !problems.has_errors() => Ok(Spec { model, sources, warnings: problems }),
            _ => {
                problems.tolerate_nothing();
                Err(Report::new(sources, problems))
            }
        }
    }

    /// What the lints found.
    pub fn warnings(&self) -> Report {
        Report::new(self.sources.clone(), self.warnings.clone())
    }

    /// The verdict of `attrgen check`, for which a mistake is an error: the lints, or else every problem.
    pub(crate) fn verdict(&self) -> Result<Report, Report> {
        let mut problems = self.warnings.clone();
        problems.tolerate_nothing();
        let verdict = if problems.has_errors() { Err } else { Ok };
        verdict(Report::new(self.sources.clone(), problems))
    }

    /// The spec's files and the templates that its outputs name.
    pub fn inputs(&self) -> Vec<PathBuf> {
        let files = self.sources.own().iter().map(|file| file.path.clone());
        files.chain(self.model.outputs.iter().map(|output| emit::template_path(self, output))).collect()
    }

    /// Everything that `attrgen generate` writes: a crate's `src/`, the reference, and the spec's own outputs.
    pub fn generate(&self) -> Result<Files, Report> {
        emit::all(self)
    }

    /// The Rust code alone, as one text for `include!`.
    pub fn rust(&self) -> String {
        emit::rust::single_file(self)
    }
}
