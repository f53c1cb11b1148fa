//! The `attrgen` program: reads the command line, calls the library, prints and sets the exit status.
#![allow(clippy::print_stderr)]

mod args;
mod generate;

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::emit::{template, view};
use crate::problem::Problems;
use crate::tools::review::{Class, Review};
use crate::tools::{explain, fmt, git, import, lsp, matrix, schema};
use crate::{Files, Report, Spec, limits, load, source, write};
use args::{Command, Compared, Format, Source};

const REFERENCE_HTML: template::BuiltIn = ("attributes.html", include_str!("../../templates/attributes.html.tera"));

/// Whether a command found what it looks for: a breaking change, a stale file.
type Finding = bool;

/// Runs the program.
pub fn main() -> ExitCode {
    let command = Command::parse();
    let format = match command {
        Command::Check { format, .. } | Command::Diff { format, .. } => format,
        _ => Format::Text,
    };
    run(command).map(|finding| u8::from(finding).into()).unwrap_or_else(|report| {
        show(&report, format).unwrap_or_else(|error| eprint!("{error}"));
        ExitCode::from(2)
    })
}

fn run(command: Command) -> Result<Finding, Report> {
    match command {
        Command::Init { spec } => init(&spec)?,
        Command::Check { spec, format, deny_warnings } => {
            let warnings = Spec::load(spec.path())?.verdict()?;
            show(&warnings, format)?;
            return Ok(deny_warnings && !warnings.codes().is_empty());
        }
        Command::Generate(generate) => return generate.run(),
        Command::Diff { specs, format } => {
            let render = match format {
                Format::Text => Review::to_text,
                Format::Json => Review::to_json,
                Format::Github => Review::to_github,
            };
            return compare(specs, render);
        }
        Command::Review { specs } => return compare(specs, Review::to_markdown),
        Command::Explain { name, spec } => print(&explain::explain(&Spec::load(spec.path())?, &name)?)?,
        Command::Matrix { spec } => print(&matrix::matrix(&Spec::load(spec.path())?.model))?,
        Command::Dump { spec } => print(&format!("{:#}\n", view::spec(&Spec::load(spec.path())?)))?,
        Command::Docs { spec, out } => {
            let context = template::context(&Spec::load(spec.path())?);
            let pages = [template::REFERENCE_MD, REFERENCE_HTML]
                .map(|page| (page.0.into(), template::built_in(page, &context)));
            Files(pages.into()).update(&out, false)?;
        }
        Command::Render { spec, template } => {
            let context = template::context(&Spec::load(spec.path())?);
            let text = template::render_file(&template, template.to_string_lossy().trim_end_matches(".tera"), &context);
            print(&text.map_err(|message| Report::failure("template", message, template::HELP))?)?;
        }
        Command::Fmt { spec, check } => return format_files(&spec.path(), check),
        Command::Lsp { .. } => {
            return lsp::serve(io::BufReader::new(io::stdin()), io::stdout()).map(|orderly| !orderly);
        }
        Command::Schema => print(&schema::json_schema())?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Command::command(), "attrgen", &mut script);
            print(&String::from_utf8_lossy(&script))?;
        }
        Command::Import(Source::Tablegen { file }) => {
            let import = import::tablegen(&read_json(&file)?)?;
            print(&import.spec)?;
            import.losses.lines().for_each(|line| eprintln!("not carried: {line}"));
            eprintln!("imported {} attributes", import.count);
        }
    }
    Ok(false)
}

/// A reader that stops early, as `head` does, is no error.
fn print(text: &str) -> Result<(), Report> {
    let mut out = io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Report::failure("unwritable-file", format!("cannot write the output: {error}"), ""))
        }
        _ => Ok(()),
    }
}

fn show(report: &Report, format: Format) -> Result<(), Report> {
    match format {
        // There is nowhere to report a failure to write here.
        Format::Text => io::stderr().write_all(report.to_string().as_bytes()).or(Ok(())),
        Format::Json => print(&report.to_json()),
        Format::Github => print(&report.to_github()),
    }
}

fn list(paths: Vec<PathBuf>, what: &str) -> Finding {
    paths.iter().for_each(|path| eprintln!("{} {what}", path.display()));
    !paths.is_empty()
}

fn init(spec: &Path) -> Result<(), Report> {
    if spec.symlink_metadata().is_ok() {
        return Err(Report::failure("foreign-file", format!("{} already exists", spec.display()), "name a new file"));
    }
    write::replace(spec, include_str!("../../templates/starter.toml"))?;
    print(&format!("Wrote {}. Try `attrgen check`, `attrgen matrix` and `attrgen generate` on it.\n", spec.display()))
}

fn compare(specs: Compared, render: fn(&Review) -> String) -> Result<Finding, Report> {
    let first = specs.old.unwrap_or_else(args::project_spec);
    let new = Spec::load(specs.new.as_ref().unwrap_or(&first))?;
    let old = specs.base.map_or_else(|| Spec::load(&first), |revision| git::load_at(&revision, &first))?;
    let review = Review::new(&old, &new);
    print(&render(&review))?;
    Ok(review.count(Class::Breaking) > 0)
}

/// A spec needs only to be TOML for this, not valid.
fn format_files(spec: &Path, check: bool) -> Result<Finding, Report> {
    let mut problems = Problems::default();
    let (sources, document) = load::load(spec, &load::read_from_disk, &mut problems);
    if document.is_none() {
        return Err(Report::new(sources, problems));
    }
    let formatted = sources.own().iter().map(|file| (file, fmt::format(&file.text)));
    let mut changed = formatted.filter(|(file, text)| file.text != *text);
    if check {
        return Ok(list(changed.map(|(file, _)| file.path.clone()).collect(), "is not formatted; run `attrgen fmt`"));
    }
    changed
        .try_for_each(|(file, text)| write::replace(&file.path.canonicalize().unwrap_or(file.path.clone()), &text))?;
    Ok(false)
}

fn read_json(path: &Path) -> Result<serde_json::Value, Report> {
    let unreadable = |why: &dyn std::fmt::Display| {
        Report::failure(
            "import",
            format!("cannot read {}: {why}", path.display()),
            "give the output of `llvm-tblgen --dump-json`",
        )
    };
    let mut text = String::new();
    let file = std::fs::File::open(path);
    file.and_then(|file| file.take(limits::IMPORT_SIZE + 1).read_to_string(&mut text))
        .map_err(|error| unreadable(&error))?;
    if text.len() as u64 > limits::IMPORT_SIZE {
        return Err(unreadable(&format_args!("it is larger than the limit of {} MiB", limits::IMPORT_SIZE >> 20)));
    }
    serde_json::from_str(&source::normalise(&text)).map_err(|error| unreadable(&error))
}
