//! What `generate` reads, writes and leaves alone.

use std::fs;

use super::Project;

const SPEC: &str = include_str!("compile/fixed-keys.toml");
const OUTPUT: &str = "\n[[outputs]]\ntemplate = 'list.tera'\npath = 'list.h'\n";

fn generated(extra: &str) -> Project {
    let project = Project::new();
    project.write("specs/list.tera", "// {{ banner }}\n{{ attrs | length }}\n");
    project.write("specs/attrs.toml", format!("{SPEC}{extra}")).attrgen("generate").expect(0, "");
    project
}

#[test]
fn check_finds_stale_output_and_fresh_files_are_not_touched() {
    let project = generated("");
    let written = || fs::metadata(project.path("generated/src/lib.rs")).unwrap().modified().unwrap();
    let before = written();
    project.attrgen("generate --check").expect(0, "");
    project
        .write("specs/attrs.toml", SPEC.replace("16", "17"))
        .attrgen("generate --check")
        .expect(1, "definitions.rs is stale");
    project.attrgen("generate").expect(0, "");
    project.attrgen("generate --check").expect(0, "");
    assert_eq!(written(), before);
}

#[test]
fn line_ends_a_bom_and_the_folder_do_not_change_the_output() {
    let (clean, other) = (generated(""), Project::new());
    other.write("elsewhere/attrs.toml", format!("\u{feff}{}", SPEC.replace('\n', "\r\n")));
    other.attrgen("generate elsewhere/attrs.toml --out generated").expect(0, "");
    for file in clean.read("generated/.attrgen-files").lines().map(|file| format!("generated/{file}")) {
        assert_eq!(clean.read(&file), other.read(&file));
    }
    other.write("latin1.toml", b"format = 1\n# caf\xe9\n").attrgen("check latin1.toml").expect(2, "latin1.toml:2:6");
}

#[test]
fn only_its_own_files_are_deleted_or_overwritten() {
    let project = generated(OUTPUT);
    project.write("generated/src/mine.rs", "mine").write("specs/attrs.toml", SPEC);
    project.attrgen("generate --check").expect(1, "list.h");
    project.attrgen("generate").expect(0, "");
    assert!(!project.path("generated/list.h").exists());
    assert_eq!(project.read("generated/src/mine.rs"), "mine");

    let project = generated(OUTPUT);
    project.write("generated/list.h", "now mine").write("specs/attrs.toml", SPEC).attrgen("generate").expect(0, "");
    assert_eq!(project.read("generated/list.h"), "now mine");

    project.write("app/src/lib.rs", "mine").attrgen("generate --out app").expect(2, "foreign-file");
    assert_eq!((project.read("app/src/lib.rs"), project.path("app/docs").exists()), ("mine".into(), false));
}

#[test]
fn a_failed_run_changes_nothing() {
    let project = generated(OUTPUT);
    let before = project.read("generated/src/definitions.rs");
    project.write("specs/attrs.toml", SPEC.replace("16", "17") + OUTPUT).write("specs/list.tera", "{{ nothing }}");
    project.attrgen("generate").expect(2, "list.tera:1:4");
    assert_eq!(project.read("generated/src/definitions.rs"), before);
    project
        .write("specs/attrs.toml", SPEC.to_owned() + &OUTPUT.replace("list.h", "src"))
        .attrgen("generate")
        .expect(2, "invalid-path");
}

/// A limit on file size kills the program in the middle of a write.
#[cfg(unix)]
#[test]
fn an_interrupted_run_leaves_no_half_written_output() {
    let (whole, project) = (generated(""), Project::new());
    project.write("specs/attrs.toml", SPEC).write("run.sh", "ulimit -c 0; ulimit -f 8; exec \"$1\" generate");
    let mut shell = std::process::Command::new("sh");
    let killed = super::run(shell.args(["run.sh", env!("CARGO_BIN_EXE_attrgen")]).current_dir(project.path("")));
    assert_ne!(killed.status, 0);
    let files: Vec<_> =
        whole.read("generated/.attrgen-files").lines().map(|file| format!("generated/{file}")).collect();
    let present: Vec<_> = files.iter().filter(|file| project.path(file).exists()).collect();
    assert!(!present.is_empty() && present.len() < files.len());
    present.iter().for_each(|file| assert_eq!(project.read(file), whole.read(file)));
    project.attrgen("generate").expect(0, "");
    assert!(!project.path("generated/src/.attrgen-partial").exists());
}

#[test]
fn includes_are_relative_and_read_once() {
    let project = Project::new();
    project
        .write("spec.toml", "format = 1\ninclude = ['sub/a.toml', 'b.toml']")
        .write("sub/a.toml", "include = ['../b.toml']");
    project.write("b.toml", "[modes]\nm = 'true'").attrgen("matrix spec.toml").expect(0, "attribute  m");
    project.write("b.toml", "include = ['sub/a.toml']").attrgen("check spec.toml").expect(2, "include-cycle");
    project.write("b.toml", "\ninclude = ['gone.toml']").attrgen("check spec.toml").expect(2, "b.toml:2:12");
    project.write("sub/a.toml", "modes.m = 'true'").write("b.toml", "modes.m = 'true'");
    assert!(project.attrgen("check spec.toml").expect(2, "b.toml:1:7").contains("a.toml:1:7"));
    project.attrgen("check sub").expect(2, "unreadable-file");
}

#[test]
fn a_column_names_files_and_one_that_goes_is_deleted() {
    let spec = |files: &str| {
        let table = format!("[tables.kit]\ncolumns.files = 'string'\nrows.a.files = ''\nrows.b.files = '{files}'");
        format!("{SPEC}\n{table}\n[[outputs]]\ntemplate = 'one.tera'\npath = 'docs'\neach = 'kit.files'\n")
    };
    let project = Project::new();
    project
        .write("specs/one.tera", "// {{ banner }}\n{{ file.path }} of {{ tables[file.table].rows[file.row].name }}\n");
    project.write("specs/attrs.toml", spec("x.h  deep/y.h")).attrgen("generate").expect(0, "");
    assert!(fs::read_to_string(project.path("generated/docs/deep/y.h")).unwrap().ends_with("deep/y.h of b\n"));
    project.write("specs/attrs.toml", spec("x.h")).attrgen("generate").expect(0, "");
    assert!(project.path("generated/docs/x.h").exists() && !project.path("generated/docs/deep/y.h").exists());
    for (files, error) in [("../x.h", "not a file inside"), ("attributes.md", "in the way"), ("x x/y", "in the way")] {
        project.write("specs/attrs.toml", spec(files)).attrgen("generate").expect(2, error);
    }
    project
        .write("specs/attrs.toml", spec("").replace("kit.files", "kit.file"))
        .attrgen("check")
        .expect(2, "kit.files");
}
