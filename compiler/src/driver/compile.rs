//! Steps 1 and 2 for one C++ file: preprocessing, scanning, rewriting and parsing.

use super::{
    clang::Clang,
    command_line::Input,
    features, join, messages,
    precompiled::{Precompiled, Split},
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
use std::{ffi::OsString, io::Write, process::Output};

/// Makes Clang keep the calls under a constant condition, as coverage needs, while instrumenting nothing.
const UNFOLD: [&str; 4] = ["-Xclang", "-fprofile-instrument=clang", "-Xclang", "-fcoverage-mcdc"];
const INSTRUMENT_NOTHING: &str = "[clang]\ndefault:forbid\n";

/// A shorter prefix is parsed as quickly as it is loaded.
const MIN_PRECOMPILED_BYTES: usize = 200_000;

/// Compiles a file. `dependencies` are the flags that have the preprocessor write its dependency file.
pub fn compile(
    clang: &Clang,
    options: &Options,
    input: &Input,
    dependencies: &[String],
    product: Product,
) -> Result<()> {
    let scratch = Scratch::new()?;
    let input = &readable_twice(input, &scratch)?;
    let first = preprocess(clang, input, dependencies, &[])?;
    let first_source = Source::new(&first.stdout);
    let reporter = Reporter::new(&clang.line.policy, Some(&first_source.lines));
    let answered = if input.is_preprocessed() { Vec::new() } else { features::inspect(&first_source, &reporter) };
    reporter.checkpoint()?;
    let mut overlay = Vec::new();
    for (index, (file, text)) in answered.iter().enumerate() {
        let copy = scratch.write(&format!("overlay{index}"), text)?;
        overlay
            .extend(["-Xclang", "-remap-file", "-Xclang", &format!("{file};{}", copy.display())].map(OsString::from));
    }
    let second = (!overlay.is_empty()).then(|| preprocess(clang, input, dependencies, &overlay)).transpose()?;
    let preprocessed = second.as_ref().unwrap_or(&first);
    let original = || {
        let mut command = clang.reading(input);
        command.args(&overlay);
        command
    };

    let source = second.as_ref().map_or(first_source, |second| Source::new(&second.stdout));
    let reporter = Reporter::new(&clang.line.policy, Some(&source.lines));
    let scan = scan::scan(&source, options, &reporter);
    if let Some(mut command) = product.ask(original()).filter(|_| scan.is_plain() && preprocessed.status.success()) {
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
        let original =
            clang.capture(original().args(["-fsyntax-only", "-ferror-limit=0", "-Wno-fatal-errors"]), None)?;
        let [original, preprocessor] = [&original, preprocessed].map(|output| String::from_utf8_lossy(&output.stderr));
        messages::report(&messages, &original, &preprocessor, &rewritten, &source, &reporter);
    }
    if !parsed.status.success() {
        return Err(reporter.checkpoint().err().unwrap_or_else(|| format!("Clang failed: {messages}").into()));
    }
    product::make(clang, &Parsed { bitcode: parsed.stdout, unfolded }, &file, product)
}

/// Standard input can be read only once, so it is copied to a file.
fn readable_twice(input: &Input, scratch: &Scratch) -> Result<Input> {
    if input.path != "-" {
        return Ok(input.clone());
    }
    let mut text = b"#line 1 \"<stdin>\"\n".to_vec();
    std::io::Read::read_to_end(&mut std::io::stdin(), &mut text)
        .map_err(|error| format!("cannot read the input: {error}"))?;
    Ok(Input { path: scratch.write("stdin", &text)?.display().to_string(), ..input.clone() })
}

/// The definitions stay in the text, since a `#pragma` may use a macro.
fn preprocess(clang: &Clang, input: &Input, dependencies: &[String], overlay: &[OsString]) -> Result<Output> {
    if input.is_preprocessed() {
        let stdout = std::fs::read(&input.path).map_err(|error| format!("cannot read '{}': {error}", input.path))?;
        return Ok(Output { status: Default::default(), stdout, stderr: Vec::new() });
    }
    clang.capture(clang.reading(input).args(overlay).args(dependencies).args(["-E", "-dD", "-o", "-"]), None)
}

/// A digest of the user's code, which does not depend on where the file is.
fn tag(source: &Source) -> String {
    let mut hasher = xxhash_rust::xxh3::Xxh3::new();
    source.lines.user_code().for_each(|line| hasher.update(line));
    format!("{:016x}", hasher.digest())
}

/// Step 2. An attribute that comes from any function a kernel reaches needs a second, unfolded parse.
fn parse(clang: &Clang, rewritten: &Rewritten, file: &File, scratch: &Scratch) -> Result<(Output, Option<Vec<u8>>)> {
    let Source { lines, tokens, .. } = file.source;
    let end = lines.end_of_headers(&clang.installation.include).filter(|&end| tokens.is_between_declarations(end));
    let end = end.and_then(|end| rewritten.offset_of(end)).filter(|&end| end > MIN_PRECOMPILED_BYTES);
    let text = &rewritten.text;
    let precompiled = end.and_then(|end| Precompiled::of(clang, Split::new(text, end)?, scratch));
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
