//! Rust: the hooks of its spec, and rustc's verdicts.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use serde::Deserialize;

use crate::language::{Fallible, Language, Use, Verdict, define_check, in_parallel};
use crate::model::{Attr, Constraint, Model, Param, Spelling, Subject};

mod attrs {
    include!(concat!(env!("OUT_DIR"), "/rust.rs"));
}

pub static RUST: Language = Language {
    model: include!(concat!(env!("OUT_DIR"), "/rust_model.rs")),
    types: |_| &[],
    has_siblings: |_| false,
    integers: &["0x10", "16u32"],
    options: &[("edition", "2015"), ("edition", "2018"), ("edition", "2021")],
    ours,
    peer: "rustc",
    theirs,
    explanations: include_str!("../differences/rustc.toml"),
    sample_size: 1000,
};

/// The compiler itself, since rustup's proxy takes a third of a short run.
static RUSTC: LazyLock<PathBuf> = LazyLock::new(|| {
    let sysroot = Command::new("rustc").arg("--print=sysroot").output().map(|output| output.stdout).unwrap_or_default();
    let path = Path::new(String::from_utf8_lossy(&sysroot).trim()).join("bin/rustc");
    if path.is_file() { path } else { "rustc".into() }
});

/// The files that lie beside every program.
const FILES: [&str; 2] = ["types.natvis", "types.py"];

/// The most uses in one file.
const BATCH: usize = 150;

/// Attributes that must be at the root of a crate, or that clash with their like in another module.
const CRATE_WIDE: [&str; 4] = ["macro_use", "macro_export", "global_allocator", "panic_handler"];

/// The samples use nothing that they declare.
const ALLOWED_LINTS: [&str; 4] = ["dead_code", "unused_imports", "unused_macros", "unused_variables"];

#[derive(Debug)]
struct Program {
    has_rust_abi: bool,
    is_union: bool,
}

impl attrs::Hooks for Program {
    fn has_rust_abi(&self) -> bool {
        self.has_rust_abi
    }

    /// The other built-in derives need further traits or a default variant, and on a union none works by itself.
    fn can_derive(&self, path: &str) -> bool {
        ["Clone", "Debug", "Hash", "PartialEq"].contains(&path) && !self.is_union
    }

    /// The sample's crate is `alloc`.
    fn exports_macro(&self, name: &str) -> bool {
        ["format", "vec"].contains(&name)
    }

    fn is_file(&self, path: &str) -> bool {
        FILES.contains(&path)
    }
}

define_check!();

fn ours(case: &Use) -> Verdict {
    let program = match case.subject.name {
        "union" => &Program { has_rust_abi: true, is_union: true },
        _ if case.subject.sample.contains("extern \"C\"") => &Program { has_rust_abi: false, is_union: false },
        _ => &Program { has_rust_abi: true, is_union: false },
    };
    let entity = (attrs::Options::new(program), case.entities[0].as_str());
    check(case, &[entity], &[attrs::Syntax::Standard, attrs::Syntax::Unsafe], |_| {})
}

/// What the uses in one run of rustc have in common.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Flags {
    edition: &'static str,
    /// Without `--test`, rustc drops a test before it looks at the other attributes.
    is_test: bool,
    /// Whether the sample says what kind of crate it is.
    is_whole_crate: bool,
}

impl Flags {
    fn of(case: &Use) -> Flags {
        Flags {
            edition: case.option.map_or("2024", |(_, value)| value),
            is_test: case.entities[0].contains("#[test"),
            is_whole_crate: case.subject.name == "crate" || case.subject.sample.starts_with("#!"),
        }
    }
}

fn source(case: &Use) -> String {
    let opening = if case.subject.name == "crate" { "#![" } else { "#[" };
    case.subject.sample.replacen("{}", &case.entities[0].replace("#[", opening), 1)
}

fn theirs(cases: &[&Use], singly: bool) -> Fallible<Vec<Verdict>> {
    let (mut groups, mut alone) = (BTreeMap::<Flags, Vec<usize>>::new(), Vec::new());
    for (at, case) in cases.iter().enumerate() {
        let flags = Flags::of(case);
        if singly || flags.is_whole_crate || CRATE_WIDE.iter().any(|name| case.entities[0].contains(name)) {
            alone.push(at);
        } else {
            groups.entry(flags).or_default().push(at);
        }
    }
    let batches: Vec<&[usize]> = groups.values().flat_map(|group| group.chunks(BATCH)).chain(alone.chunks(1)).collect();
    let results = in_parallel(&batches, |batch| judge(&batch.iter().map(|&at| cases[at]).collect::<Vec<_>>()))?;
    let mut verdicts = vec![Verdict::default(); cases.len()];
    for (&at, verdict) in batches.iter().copied().flatten().zip(results.into_iter().flatten()) {
        verdicts[at] = verdict;
    }
    Ok(verdicts)
}

/// An error can hide those of later passes, so the uses with errors are taken out until the rest compiles.
fn judge(cases: &[&Use]) -> Fallible<Vec<Verdict>> {
    let flags = Flags::of(cases[0]);
    if let [only] = cases {
        let messages = rustc(&source(only), flags)?;
        return Ok(vec![verdict(messages.iter())]);
    }
    let mut verdicts = vec![Verdict::default(); cases.len()];
    let mut left: Vec<usize> = (0..cases.len()).collect();
    while !left.is_empty() {
        let lines: Vec<String> = left.iter().map(|&at| format!("mod use{at} {{ {} }}", source(cases[at]))).collect();
        let messages = rustc(&lines.join("\n"), flags)?;
        for (line, &at) in (1..).zip(&left) {
            verdicts[at] = verdict(messages.iter().filter(|message| message.line() == Some(line)));
        }
        if !messages.iter().any(Message::is_error) {
            break;
        }
        let before = left.len();
        left.retain(|&at| verdicts[at].accepts());
        // No error says which use it is about.
        if left.len() == before {
            for at in std::mem::take(&mut left) {
                verdicts[at] = judge(&[cases[at]])?.remove(0);
            }
        }
    }
    Ok(verdicts)
}

fn verdict<'a>(messages: impl Iterator<Item = &'a Message> + Clone) -> Verdict {
    Verdict {
        errors: messages.clone().filter(|each| each.is_error()).map(|each| each.message.clone()).collect(),
        has_warning: messages.into_iter().any(|each| each.level == "warning"),
    }
}

#[derive(Deserialize)]
struct Message {
    level: String,
    message: String,
    spans: Vec<Span>,
}

#[derive(Deserialize)]
struct Span {
    file_name: String,
    line_start: usize,
    is_primary: bool,
}

impl Message {
    fn is_error(&self) -> bool {
        self.level.starts_with("error")
    }

    fn line(&self) -> Option<usize> {
        self.spans.iter().find(|span| span.is_primary && span.file_name == "uses.rs").map(|span| span.line_start)
    }
}

fn rustc(text: &str, flags: Flags) -> Fallible<Vec<Message>> {
    let folder = tempfile::tempdir()?;
    std::fs::write(folder.path().join("uses.rs"), text)?;
    FILES.iter().try_for_each(|file| std::fs::write(folder.path().join(file), ""))?;
    let mut command = Command::new(&*RUSTC);
    command.current_dir(&folder).args([
        "uses.rs",
        "--emit=metadata",
        "--error-format=json",
        "--edition",
        flags.edition,
    ]);
    command.args(ALLOWED_LINTS.map(|lint| format!("-A{lint}")));
    command.args(flags.is_test.then_some("--test"));
    command.args((!flags.is_test && !flags.is_whole_crate).then_some("--crate-type=lib"));
    let output = command.output()?;
    let stderr = String::from_utf8(output.stderr)?;
    let messages: Vec<Message> = stderr.lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
    if output.status.success() == messages.iter().any(Message::is_error) {
        return Err(format!("rustc ended with {} on\n{text}\n{stderr}", output.status).into());
    }
    Ok(messages)
}
