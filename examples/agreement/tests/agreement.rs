use std::io::Write;
use std::process::{Command, Output};

fn agreement(args: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_agreement"));
    command.args(args);
    command
}

fn printed(output: &Output) -> String {
    String::from_utf8_lossy(&[&output.stdout[..], &output.stderr].concat()).into_owned()
}

fn expect_agreement(language: &str) {
    let output = agreement(&[language]).output().unwrap();
    let text = printed(&output);
    assert!(output.status.success(), "{text}");
    // The test harness would swallow `eprintln!`.
    for line in text.lines().filter(|line| line.starts_with("skipped")) {
        std::io::stderr().write_all(format!("{line}\n").as_bytes()).unwrap();
    }
}

#[test]
fn the_wgsl_spec_agrees_with_naga() {
    expect_agreement("wgsl");
}

#[test]
fn the_rust_spec_agrees_with_rustc() {
    expect_agreement("rust");
}

/// Runs the comparison where the only `naga` is one of this version that accepts everything, or there is none.
#[cfg(unix)]
fn with_lax_naga(version: Option<&str>) -> (Option<i32>, String) {
    let folder = tempfile::tempdir().unwrap();
    if let Some(version) = version {
        // Another process writes it, since a file that this one holds open during a fork cannot be run.
        let script = format!("#!/bin/sh\n[ $1 = --version ] && echo {version} || while read -r _; do :; done\n");
        let mut write = Command::new("sh");
        write.args(["-c", "printf %s \"$0\" >naga && chmod +x naga", &script]).current_dir(&folder);
        assert!(write.status().unwrap().success());
    }
    let output = agreement(&["wgsl"]).env("PATH", folder.path()).output().unwrap();
    (output.status.code(), printed(&output))
}

#[cfg(unix)]
#[test]
fn only_the_explained_version_of_a_peer_can_fail() {
    let explanations: toml::Table = toml::from_str(include_str!("../differences/naga.toml")).unwrap();
    let (status, text) = with_lax_naga(explanations["version"].as_str());
    assert!(status == Some(1) && text.contains("\nunexplained: ") && text.contains("below 95%"), "{text}");
    let (status, text) = with_lax_naga(Some("0.1.0"));
    assert!(status == Some(0) && text.contains("skipped: the explanations are for naga"), "{text}");
    assert_eq!(with_lax_naga(None), (Some(0), "skipped: naga is not installed\n".to_owned()));
}
