//! `attrgen generate`.

use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};

use super::args::SpecPath;
use super::{Finding, list};
use crate::emit::cpp::{self, Namespace};
use crate::emit::rust;
use crate::{Report, Spec, load, write};

#[derive(Args)]
pub struct Generate {
    #[command(flatten)]
    spec: SpecPath,
    /// The output folder [default: `generated`, beside the spec or its `specs` folder]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[arg(long, value_enum, default_value_t)]
    language: Language,
    /// The namespace of the C++, which also names its headers [default: attrs]
    #[arg(long, value_name = "NAME")]
    namespace: Option<Namespace>,
    /// Write nothing, and exit with 1 if an output is stale
    #[arg(long)]
    check: bool,
    /// Write only the Rust modules
    #[arg(long, conflicts_with = "check")]
    rust_only: bool,
    /// Also write a rule for Make or Ninja that names the files that were read
    #[arg(long, value_name = "FILE", conflicts_with = "check")]
    depfile: Option<PathBuf>,
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
enum Language {
    /// A crate's modules, the reference and the spec's own outputs
    #[default]
    Rust,
    /// C++17 headers, and nothing else
    Cpp,
}

impl Generate {
    pub fn run(self) -> Result<Finding, Report> {
        let is_cpp = self.language == Language::Cpp;
        if is_cpp && self.rust_only || !is_cpp && self.namespace.is_some() {
            let (flag, language) = if is_cpp { ("--rust-only", "rust") } else { ("--namespace", "cpp") };
            return Err(Report::failure("misplaced-key", format!("{flag} needs `--language {language}`"), ""));
        }
        let (path, namespace) = (self.spec.path(), self.namespace.unwrap_or_default());
        let (out, spec) = (self.out.unwrap_or_else(|| default_output(&path)), Spec::load(&path)?);
        let (files, manifest, main_file) = match self.language {
            Language::Cpp => (cpp::headers(&spec, &namespace), namespace.manifest(), namespace.main_header()),
            Language::Rust => {
                let files = if self.rust_only { rust::crate_sources(&spec) } else { spec.generate()? };
                (files, write::MANIFEST.into(), "src/lib.rs".into())
            }
        };
        if self.check {
            let command = if is_cpp { namespace.command() } else { "attrgen generate".into() };
            return Ok(list(files.stale_among(&out, &manifest), &format!("is stale; run `{command}`")));
        }
        files.update_among(&out, &manifest, !self.rust_only)?;
        if let Some(depfile) = self.depfile {
            let own = || spec.sources.own().iter().map(|file| file.path.clone()).collect();
            let inputs = if is_cpp || self.rust_only { own() } else { spec.inputs() };
            write::replace(&depfile, &make_rule(&out.join(main_file), &inputs))?;
        }
        // The program ends here, and freeing the model piece by piece would take a twentieth of its time.
        std::mem::forget(spec);
        Ok(false)
    }
}

fn default_output(spec: &Path) -> PathBuf {
    let folder = spec.with_file_name("");
    let is_in_specs = std::path::absolute(spec).is_ok_and(|spec| spec.with_file_name("").ends_with("specs"));
    load::tidy(&folder.join(if is_in_specs { "../generated" } else { "generated" }))
}

/// The inputs are absolute, since a build tool may read the rule in another folder.
fn make_rule(target: &Path, inputs: &[PathBuf]) -> String {
    let escaped = |path: &Path| path.to_string_lossy().replace(' ', "\\ ").replace('#', "\\#").replace('$', "$$");
    let line = |input: &PathBuf| format!(" \\\n  {}", escaped(&std::path::absolute(input).unwrap_or(input.clone())));
    format!("{}:{}\n", escaped(target), inputs.iter().map(line).collect::<String>())
}
