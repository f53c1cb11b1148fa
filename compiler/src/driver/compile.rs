//! Steps 1 and 2 for one C++ file: preprocessing, scanning, rewriting and parsing.

use super::{
    clang::Clang,
    command_line::Input,
    installation::LIBRARY_HEADER,
    join,
    messages::Translator,
    original::Original,
    precompiled::{self, Position, Precompiled, Split},
    product::{self, Parsed, Product},
    scratch::Scratch,
    spawn,
};
use crate::{
    check::File,
    diagnostic::{Failure, Reporter, Result},
    rewrite::{self, Rewritten},
    scan,
    source::Source,
};
use generated::{Options, Propagation};
use std::{io::Write, process::Output};

/// Makes Clang keep the calls under a constant condition, as coverage needs, while instrumenting nothing.
const UNFOLD: [&str; 4] = ["-Xclang", "-fprofile-instrument=clang", "-Xclang", "-fcoverage-mcdc"];
const INSTRUMENT_NOTHING: &str = "[clang]\ndefault:forbid\n";

/// Compiles a file. `dependencies` are the flags that have the preprocessor write its dependency file.
pub fn compile(
    clang: &Clang,
    options: &Options,
    input: &Input,
    dependencies: &[String],
    product: Product,
) -> Result<()> {
    let scratch = Scratch::new()?;
    let mut original = Original::new(clang, input, &scratch)?;
    let first = original.preprocess(dependencies)?;
    let source = Source::new(&first.stdout);
    let second =
        original.answer_feature_tests(&source, &scratch)?.then(|| original.preprocess(dependencies)).transpose()?;
    let (preprocessed, source) =
        second.as_ref().map_or((&first, source), |second| (second, Source::new(&second.stdout)));

    let may_reorder = precompiled::is_enabled()
        && !input.is_preprocessed()
        && Position::of(&source.lines) == Position::AfterSystemHeaders;
    let reordered = may_reorder.then(|| original.preprocess(&["-include", LIBRARY_HEADER])).transpose()?;
    let source = match reordered.as_ref().filter(|run| run.status.success()).map(|run| Source::new(&run.stdout)) {
        Some(reordered) if precompiled::is_same_program(&source.lines, &reordered.lines) => reordered,
        _ => source,
    };

    let reporter = Reporter::new(&clang.line.policy, Some(&source.lines));
    let scan = scan::scan(&source, options, &reporter);
    if let Some(mut command) =
        product.ask(original.reading()).filter(|_| scan.is_plain() && preprocessed.status.success())
    {
        return clang.hand_over(&mut command);
    }
    let _ = std::io::stderr().write_all(&preprocessed.stderr);
    if !preprocessed.status.success() {
        return Err(Failure::Reported);
    }
    let tag = tag(&source);
    let file = File { source: &source, scan: &scan, options, tag: &tag, reporter: &reporter };
    let rewritten = rewrite::rewrite(&source, &scan, &reporter);
    let (parsed, unfolded) = parse(clang, &rewritten, &file, &scratch)?;
    let messages = String::from_utf8_lossy(&parsed.stderr);
    if !messages.is_empty() {
        let translator = Translator {
            rewritten: &rewritten,
            source: &source,
            installation: clang.installation,
            reporter: &reporter,
        };
        translator.report(&messages, &original.messages()?, &String::from_utf8_lossy(&preprocessed.stderr));
    }
    if !parsed.status.success() {
        return Err(reporter.checkpoint().err().unwrap_or_else(|| format!("Clang failed: {messages}").into()));
    }
    product::make(clang, &Parsed { bitcode: parsed.stdout, unfolded }, &file, product)
}

/// A digest of the user's code, which does not depend on where the file is.
fn tag(source: &Source) -> String {
    let mut hasher = xxhash_rust::xxh3::Xxh3::new();
    for stretch in source.lines.stretches().filter(|stretch| !stretch.is_system) {
        stretch.lines().filter(|line| !line.starts_with(b"#")).for_each(|line| hasher.update(line));
    }
    format!("{:016x}", hasher.digest())
}

/// Step 2. An attribute that comes from any function a kernel reaches needs a second, unfolded parse.
fn parse(clang: &Clang, rewritten: &Rewritten, file: &File, scratch: &Scratch) -> Result<(Output, Option<Vec<u8>>)> {
    let text = &rewritten.text;
    let precompiled = match Position::of(&file.source.lines) {
        Position::First(end) if precompiled::is_enabled() => {
            rewritten.offset_of(end).and_then(|end| Precompiled::of(clang, Split::new(text, end), scratch))
        }
        _ => None,
    };
    let run = |flags: &[&str]| {
        let quick = precompiled.as_ref().and_then(|precompiled| precompiled.parse(flags));
        quick.map_or_else(|| clang.capture(clang.parsing().args(flags), Some(text)), Ok)
    };

    let mut attributes = file.scan.declarations.iter().flat_map(|declaration| &declaration.attributes);
    if !attributes.any(|attribute| attribute.kind.propagation(file.options) == Propagation::Always) {
        return Ok((run(&[])?, None));
    }
    let list = format!("-fprofile-list={}", scratch.write("profile.list", INSTRUMENT_NOTHING.as_bytes())?.display());
    std::thread::scope(|scope| {
        let unfolded = spawn(scope, || run(&[&UNFOLD[..], &["-Xclang", &list, "-w"]].concat()));
        Ok((run(&[])?, Some(join(unfolded)?).filter(|output| output.status.success()).map(|output| output.stdout)))
    })
}
