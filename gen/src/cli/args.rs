//! The command line.

use std::path::{Path, PathBuf};

use clap::{Args, Parser, Subcommand, ValueEnum};

use super::generate::Generate;
use crate::tools::PROJECT_SPEC;

const EXIT_STATUS: &str =
    "Exit status: 0 if all is well, 1 for a finding (a breaking change, stale output), 2 for invalid input.";

/// Generates attribute checking, collection and lowering code from TOML specs.
#[derive(Parser)]
#[command(name = "attrgen", version, after_help = EXIT_STATUS)]
pub enum Command {
    /// Write a small spec to start from
    Init {
        /// The file to create
        #[arg(default_value = PROJECT_SPEC)]
        spec: PathBuf,
    },
    /// Report every problem in a spec
    Check {
        #[command(flatten)]
        spec: SpecPath,
        #[arg(long, value_enum, default_value_t)]
        format: Format,
        /// Exit with 1 if a lint fires
        #[arg(long)]
        deny_warnings: bool,
    },
    /// Write the Rust modules, the reference and the spec's own outputs; or C++ headers
    Generate(Generate),
    /// Classify each change in meaning between two specs
    Diff {
        #[command(flatten)]
        specs: Compared,
        #[arg(long, value_enum, default_value_t)]
        format: Format,
    },
    /// Print what `diff` finds as Markdown, for a pull request
    Review {
        #[command(flatten)]
        specs: Compared,
    },
    /// Show one resolved attribute, and where each of its fields came from
    Explain {
        /// The attribute's name, or one of its spellings
        name: String,
        #[command(flatten)]
        spec: SpecPath,
    },
    /// Show each attribute's propagation in each mode
    Matrix {
        #[command(flatten)]
        spec: SpecPath,
    },
    /// Print the resolved model as JSON
    Dump {
        #[command(flatten)]
        spec: SpecPath,
    },
    /// Write the reference as Markdown and as one searchable HTML page
    Docs {
        #[command(flatten)]
        spec: SpecPath,
        /// The folder for attributes.md and attributes.html
        #[arg(long, value_name = "DIR", default_value = "reference")]
        out: PathBuf,
    },
    /// Print a Tera template, rendered over the model
    Render {
        #[command(flatten)]
        spec: SpecPath,
        /// The template. Values are escaped if it is NAME.html.tera or NAME.xml.tera
        #[arg(long, value_name = "FILE")]
        template: PathBuf,
    },
    /// Format a spec and its includes, keeping comments
    Fmt {
        #[command(flatten)]
        spec: SpecPath,
        /// Write nothing, and exit with 1 if a file would change
        #[arg(long)]
        check: bool,
    },
    /// Run the language server for editors, on standard input and output
    Lsp {
        /// Changes nothing; some editors pass it
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Print the spec format as a JSON Schema, for editors
    Schema,
    /// Print the script that completes attrgen's commands in a shell
    Completions { shell: clap_complete::Shell },
    /// Print a spec made from another tool's tables
    #[command(subcommand)]
    Import(Source),
}

#[derive(Subcommand)]
pub enum Source {
    /// From Clang's Attr.td. What cannot be carried is listed on standard error
    Tablegen {
        /// The output of `llvm-tblgen --dump-json`
        file: PathBuf,
    },
}

#[derive(Clone, Copy, Default, PartialEq, ValueEnum)]
pub enum Format {
    /// For people
    #[default]
    Text,
    /// For programs
    Json,
    /// Annotations for GitHub Actions
    Github,
}

#[derive(Args)]
pub struct SpecPath {
    /// The root spec [default: specs/attrs.toml, in this folder or one above it]
    spec: Option<PathBuf>,
}

impl SpecPath {
    pub fn path(&self) -> PathBuf {
        self.spec.clone().unwrap_or_else(project_spec)
    }
}

pub fn project_spec() -> PathBuf {
    let depth = std::env::current_dir().map_or(1, |folder| folder.ancestors().count());
    let mut candidates = (0..depth).map(|up| Path::new(&"../".repeat(up)).join(PROJECT_SPEC));
    candidates.find(|path| path.exists()).unwrap_or(PROJECT_SPEC.into())
}

#[derive(Args)]
pub struct Compared {
    /// The old spec; with --base, the spec to compare with its old self [default: the project's]
    #[arg(required_unless_present = "base")]
    pub old: Option<PathBuf>,
    /// The new spec
    #[arg(required_unless_present = "base", conflicts_with = "base")]
    pub new: Option<PathBuf>,
    /// Take the old spec from this revision
    #[arg(long, value_name = "GIT_REV")]
    pub base: Option<String>,
}
