//! Runs the `attrgen` program as a user does.
//!
//! Most cases are files, found by folder. What a case prints is pinned in the `.txt` beside it; after an intended change,
//! run with `BLESS=1` and read the diff.

mod commands;
mod cpp;
mod files;
mod fixes;
mod limits;
mod lsp;
mod plugin;
mod programs;
mod properties;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

struct Outcome {
    status: i32,
    /// Standard output, then standard error.
    text: String,
}

fn run(command: &mut Command) -> Outcome {
    let output = command.output().unwrap();
    let text = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    Outcome { status: output.status.code().unwrap_or(-1), text }
}

impl Outcome {
    #[track_caller]
    fn expect(self, status: i32, part: &str) -> String {
        assert!(self.status == status && self.text.contains(part), "status {}, and:\n{}", self.status, self.text);
        self.text
    }
}

/// A scratch folder to run programs in.
struct Project(TempDir);

impl Project {
    fn new() -> Project {
        Project(tempfile::Builder::new().prefix("attrgen é ").tempdir().unwrap())
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), content).unwrap();
        self
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn run(&self, program: &str, args: &str) -> Outcome {
        run(Command::new(program).args(args.split(' ')).current_dir(&self.0))
    }

    fn attrgen(&self, args: &str) -> Outcome {
        self.run(env!("CARGO_BIN_EXE_attrgen"), args)
    }
}

fn test_folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests")
}

/// The files of a folder that have an extension, with their text.
fn cases(folder: &str, extension: &str) -> Vec<(PathBuf, String)> {
    let paths = fs::read_dir(test_folder().join(folder)).unwrap().map(|entry| entry.unwrap().path());
    let paths = paths.filter(|path| path.extension().is_some_and(|found| found == extension));
    let cases: Vec<_> = paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap())).collect();
    assert!(!cases.is_empty());
    cases
}

#[track_caller]
fn pin(case: &Path, Outcome { status, text }: Outcome) {
    let (file, actual) = (case.with_extension("txt"), format!("{text}exit status {status}\n"));
    if std::env::var_os("BLESS").is_some() {
        fs::write(&file, &actual).unwrap();
    }
    assert!(fs::read_to_string(&file).is_ok_and(|expected| expected == actual), "{} is not:\n{actual}", file.display());
}

#[test]
fn problems_are_as_pinned() {
    for (case, text) in cases("check", "toml") {
        let project = Project::new();
        pin(&case, project.write("spec.toml", &text).attrgen("check spec.toml"));
        pin(
            &case,
            project.write("spec.toml", format!("\u{feff}{}", text.replace('\n', "\r\n"))).attrgen("check spec.toml"),
        );
        let json = project.attrgen("check spec.toml --format json").text;
        for problem in serde_json::from_str::<serde_json::Value>(&json).unwrap()["problems"].as_array().unwrap() {
            assert!(problem["help"] != "" && problem["places"][0]["column"].is_u64(), "{problem}");
        }
    }
}

/// A line that starts with `-` is only in the old spec, and one with `+` only in the new.
fn before_and_after(text: &str) -> Project {
    let side = |own, other| {
        text.lines()
            .filter(|line| !line.starts_with(other))
            .map(|line| format!("{}\n", line.trim_start_matches(own)))
            .collect::<String>()
    };
    let project = Project::new();
    project.write("old.toml", side('-', '+')).write("new.toml", side('+', '-'));
    project
}

#[test]
fn changes_are_as_pinned() {
    for (case, text) in cases("review", "diff") {
        let project = before_and_after(&text);
        pin(&case, project.attrgen("diff old.toml new.toml"));
        project.attrgen("diff old.toml old.toml").expect(0, "No change in meaning.");
    }
}

#[test]
fn a_review_is_as_pinned() {
    let project = before_and_after(include_str!("review/waivers.diff"));
    pin(&test_folder().join("review/as-markdown"), project.attrgen("review old.toml new.toml"));
    pin(&test_folder().join("review/as-annotations"), project.attrgen("diff old.toml new.toml --format github"));
    project.attrgen("diff old.toml new.toml --format json").expect(1, r#""class": "waived""#);
}

const RUSTC: &str = "--crate-type lib --emit metadata -D warnings -D missing-docs generated/src/lib.rs --edition";

#[test]
fn output_compiles_without_warnings() {
    for ((_, text), edition) in cases("compile", "toml").into_iter().zip(["2021", "2024"].into_iter().cycle()) {
        let project = Project::new();
        project.write("spec.toml", text).attrgen("generate spec.toml").expect(0, "");
        project.run("rustc", &format!("{RUSTC} {edition}")).expect(0, "");
    }
}

#[test]
fn a_table_may_be_named_after_any_type_of_the_generated_code() {
    let (project, mut spec) = (Project::new(), include_str!("compile/defaults.toml").to_owned());
    let code = attrgen::Spec::parse(&spec).unwrap().rust();
    let is_type = |word: &&str| word.starts_with(char::is_uppercase) && word.contains(char::is_lowercase);
    for name in BTreeSet::from_iter(code.split(|c: char| !c.is_ascii_alphanumeric()).filter(is_type)) {
        spec += &format!("[tables.{name}]\n");
    }
    project.write("spec.toml", spec).attrgen("generate spec.toml").expect(0, "");
    project.run("rustc", &format!("{RUSTC} 2024")).expect(0, "");
}

#[test]
fn a_table_without_rust_still_serves_templates_and_arguments() {
    let project = Project::new();
    project.write("rows.tera", "{% for row in tables.colour.rows %}{{ row.name }}={{ row.tone }};{% endfor %}");
    let generate = |key: &str| {
        let spec = include_str!("compile/template-table.toml").replace("rust = false", key)
            + "[[outputs]]\ntemplate = 'rows.tera'\npath = 'rows.txt'\n";
        project.write("spec.toml", spec).attrgen("generate spec.toml").expect(0, "");
        project.run("rustc", &format!("{RUSTC} 2024")).expect(0, "");
        assert_eq!(project.read("generated/rows.txt").trim(), "red=warm;blue=cold;");
        project.read("generated/src/tables.rs")
    };
    let (without, with) = (generate("rust = false"), generate("rust = true"));
    assert!(without.contains("pub enum Shape ") && !without.contains("Colour"), "{without}");
    assert!(with.contains("pub enum Colour ") && with.contains("pub enum ColourTone "), "{with}");
    assert_eq!(generate(""), with);

    project.write("old.toml", project.read("spec.toml"));
    generate("rust = false");
    project.attrgen("diff old.toml spec.toml").expect(0, "it is no longer a Rust enum");
}

#[test]
fn an_edit_to_the_spec_changes_what_a_compiler_does() {
    let (project, spec) = (Project::new(), include_str!("compile/fixed-keys.toml"));
    project.write("main.rs", include_str!("compile/user.rs"));
    let output = |spec: &str| {
        project.write("spec.toml", spec).attrgen("generate spec.toml").expect(0, "");
        project.run("rustc", "--edition 2024 -A dead-code -A unused-imports main.rs").expect(0, "");
        run(&mut Command::new(project.path("main"))).expect(0, "")
    };
    let rejected = "argument 'banks' of 'memory_banks' must be from 1 to 16, not '17'\n";
    assert_eq!(output(spec), format!("{rejected}1: memory_banks(4) via [0, 1, 2]\n2: nothing\n"));
    assert_eq!(output(&spec.replace("Always", "Direct")), format!("{rejected}1: nothing\n2: nothing\n"));
}

#[test]
fn tablegen_records_import() {
    let project = Project::new();
    project.write("Attr.td", include_str!("import/Attr.td"));
    project.run("llvm-tblgen-22", "--dump-json Attr.td -o attr.json").expect(0, "");
    let outcome = project.attrgen("import tablegen attr.json");
    project.write("spec.toml", outcome.text.split("not carried:").next().unwrap());
    pin(&test_folder().join("import/Attr.td"), outcome);
    project.attrgen("generate spec.toml").expect(0, "");
    project.attrgen("fmt --check spec.toml").expect(0, "");
    project.run("rustc", &format!("{RUSTC} 2024")).expect(0, "");
    project.write("other.json", "{}").attrgen("import tablegen other.json").expect(2, "no record of the class `Attr`");
    project.attrgen("import tablegen Attr.td").expect(2, "line 1 column 1");
}

#[test]
fn the_compiler_in_the_manual_prints_what_it_says() {
    let manual = include_str!("../../docs/generated-code.md").split("## Lowering what is no function").nth(1).unwrap();
    let blocks: Vec<&str> =
        manual.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap().1).collect();
    let project = Project::new();
    project.write("attrs.toml", blocks[0]).attrgen("check --deny-warnings attrs.toml").expect(0, "");
    project.write("attrs.rs", attrgen::Spec::parse(blocks[0]).unwrap().rust()).write("main.rs", blocks[1]);
    let rustc = &mut Command::new("rustc");
    run(rustc
        .args(["--edition=2024", "-Dwarnings", "main.rs"])
        .current_dir(&project.0)
        .env("OUT_DIR", project.0.path()))
    .expect(0, "");
    assert_eq!(run(&mut Command::new(project.path("main"))).text, blocks[2]);
}

#[test]
fn a_spec_with_a_mistake_still_builds() {
    let (project, spec) = (Project::new(), include_str!("check/mistakes.toml"));
    project.write("spec.toml", spec).attrgen("generate spec.toml").expect(0, "");
    project.run("rustc", &format!("{RUSTC} 2024")).expect(0, "");
    assert!(attrgen::Spec::parse(spec).unwrap().warnings().to_string().contains("warning[impossible-word]"));
}
