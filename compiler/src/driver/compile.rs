//! The five steps, for one C++ file.

use super::{
    clang::Clang,
    command_line::{Input, Report},
    features, join, messages,
    precompiled::{Precompiled, Split},
    scratch::Scratch,
    spawn,
};
use crate::{
    backend::nvptx,
    check::{self, Checked, File},
    diagnostic::{Failure, Reporter, Result},
    emit,
    ir::{Context, Module},
    lower::{self, Lowered},
    report,
    rewrite::{self, Rewritten},
    scan,
    source::Source,
};
use generated::{Options, Propagation};
use std::{
    ffi::OsString,
    io::Write,
    path::Path,
    process::{Command, Output},
};

/// Makes Clang keep the calls under a constant condition, as coverage needs, while instrumenting nothing.
const UNFOLD: [&str; 4] = ["-Xclang", "-fprofile-instrument=clang", "-Xclang", "-fcoverage-mcdc"];
const INSTRUMENT_NOTHING: &str = "[clang]\ndefault:forbid\n";

/// A shorter prefix is parsed as quickly as it is loaded.
const MIN_PRECOMPILED_BYTES: usize = 200_000;

/// What to make of a file.
#[derive(Clone, Copy)]
pub enum Product<'a> {
    Nothing,
    Object(&'a Path),
    Assembly(&'a Path),
    Report(Report, &'a Path),
}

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
    if scan.is_plain() && preprocessed.status.success() {
        match product {
            Product::Nothing => return clang.hand_over(original().arg("-fsyntax-only")),
            Product::Object(path) => return clang.hand_over(original().args(["-c", "-o"]).arg(path)),
            Product::Assembly(path) => return clang.hand_over(original().args(["-S", "-o"]).arg(path)),
            Product::Report(..) => {}
        }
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
        let original = clang.capture(original().arg("-fsyntax-only"), None)?;
        let [original, preprocessor] = [&original, preprocessed].map(|output| String::from_utf8_lossy(&output.stderr));
        messages::report(&messages, &original, &preprocessor, &rewritten, &source, &reporter);
    }
    if !parsed.status.success() {
        return Err(reporter.checkpoint().err().unwrap_or_else(|| format!("Clang failed: {messages}").into()));
    }
    finish(clang, &parsed.stdout, unfolded.as_deref(), &file, &scratch, product)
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

/// Steps 3 to 5. Clang compiles the host's code meanwhile.
fn finish(
    clang: &Clang,
    parsed: &[u8],
    unfolded: Option<&[u8]>,
    file: &File,
    scratch: &Scratch,
    product: Product,
) -> Result<()> {
    let settings = &clang.line.settings;
    let host_object = scratch.path("host.o");
    let tag = file.tag;
    std::thread::scope(|scope| {
        let compile_host =
            || clang.compile_host(&lower::host_bitcode(parsed, tag, settings.backend.debug)?, &host_object);
        let host = matches!(product, Product::Object(_)).then(|| spawn(scope, compile_host));
        let context = Context::create();
        let module = Module::parse(&context, parsed)?;
        let unfolded = unfolded.map(|bitcode| Module::parse(&context, bitcode)).transpose()?;
        let checked = check::check(&module, unfolded.as_ref(), file)?;
        let lower = |checked| lower::lower(&context, &module, checked, tag, file.options, settings);
        let write = |path: &Path, text: String| {
            Ok(std::fs::write(path, text).map_err(|error| format!("cannot write the output: {error}"))?)
        };
        let Checked { kernels, .. } = &checked;
        match product {
            Product::Nothing => Ok(()),
            Product::Assembly(_) => {
                Err("'-S' is not supported for SYCL code; use --emit=ptx or --emit=llvm".to_owned().into())
            }
            Product::Report(Report::KernelsJson, path) => write(path, report::kernels_json(kernels)),
            Product::Report(Report::IntegrationHeader, path) => write(path, report::integration_header(kernels)),
            Product::Report(Report::Explanation, path) => write(path, report::explanation(kernels)),
            Product::Report(Report::Llvm, path) => {
                lower(checked).map_err(Failure::from).and_then(|_| write(path, module.text()))
            }
            Product::Report(Report::Ptx, path) => {
                let Lowered { program, record, .. } = lower(checked)?;
                let ptx = nvptx::compile(&program, &settings.backend)
                    .map_err(|error| emit::failure(error, &program, file.reporter))?
                    .ptx;
                let waiting = record.waiting.iter().map(|kernel| {
                    format!("// {} is compiled when linking: it calls SYCL_EXTERNAL code.\n", kernel.function)
                });
                write(path, waiting.fold(ptx, |text, line| text + &line))
            }
            Product::Object(path) => {
                let Lowered { program, names, record } = lower(checked)?;
                let mut merge = Command::new("ld");
                merge.arg("-r").arg("-o").arg(path).arg(&host_object);
                let device = (!names.is_empty())
                    .then(|| emit::compile(&program, &names, settings, file.reporter))
                    .transpose()?;
                if let Some((_, code)) = &device {
                    merge.arg(scratch.write("cpu.o", code)?);
                }
                merge.arg(scratch.write("image.o", &emit::object(device.as_ref().map(|device| &device.0), &record)?)?);
                host.map(join).transpose()?;
                file.reporter.checkpoint()?;
                clang.succeed(&mut merge, None).map(drop)
            }
        }
    })
}
