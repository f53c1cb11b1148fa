//! The command line, and everything that touches files or runs other programs.

mod checked;
mod clang;
mod command_line;
mod compile;
mod doctor;
mod flags;
mod help;
mod installation;
mod link;
mod messages;
mod module_scan;
mod original;
mod overlay;
mod parse;
mod passes;
mod pragmas;
mod precompiled;
mod product;
mod scratch;
mod side_files;
mod text;
mod verbatim;

use crate::{
    backend::{Finding, Places, Target},
    diagnostic::{Failure, Result},
    threads::{join, spawn},
};
use clang::Clang;
use command_line::{CommandLine, Goal, Input, Item};
use generated::Options;
use installation::Installation;
use product::Product;
use scratch::Scratch;
use std::{
    ffi::OsString,
    path::{Path, PathBuf},
    process::ExitCode,
};

/// Runs attrcc on its arguments, of which the first is its own name.
pub fn main(mut arguments: impl Iterator<Item = OsString>) -> ExitCode {
    let is_scanner = arguments.next().is_some_and(|program| module_scan::is_scanner(program.as_ref()));
    let mut arguments = arguments.peekable();
    if arguments.peek().is_some_and(|first| first == crate::ir::worker::WORKER_ARGUMENT) {
        return crate::ir::worker::serve().map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS);
    }
    let text = |argument: OsString| {
        argument.into_string().map_err(|argument| format!("the argument {argument:?} is not UTF-8"))
    };
    let arguments = arguments.map(text).collect::<std::result::Result<Vec<_>, _>>();
    let work = || if is_scanner { module_scan::scan(arguments?) } else { run(CommandLine::parse(arguments?)?) };
    match std::thread::scope(|scope| join(spawn(scope, work))) {
        Ok(()) => ExitCode::SUCCESS,
        Err(failure) => {
            failure.print();
            ExitCode::FAILURE
        }
    }
}

fn run(mut line: CommandLine) -> Result<()> {
    match line.goal {
        Goal::Help => return print(&help::text()),
        Goal::Completions(shell) => return print(&help::completions(shell)),
        Goal::Version => print(concat!("attrcc ", env!("CARGO_PKG_VERSION"), "\n"))?,
        _ => scratch::clean_up_on_interrupt().map_err(|error| format!("cannot handle signals: {error}"))?,
    }
    crate::ir::on_fatal_error(|message| {
        let _folders = scratch::remove_all();
        Failure::Message(format!("LLVM failed, which is a fault in attrcc: {message}")).print();
    });
    let installation = Installation::find()?;
    let findings = find_files(&mut line, &installation);
    let options = language_options(&line)?;
    let clang = Clang { line: &line, installation: &installation, macros: macros(&options, &line.settings) };
    let inputs: Vec<&Input> = line.inputs().collect();
    match line.goal {
        Goal::Doctor => doctor::doctor(&clang, findings),
        Goal::Version => clang.hand_over(clang.command().arg("--version")),
        _ if line.items.is_empty() && line.common.is_empty() => {
            Err("no input files; see 'attrcc --help'".to_owned().into())
        }
        // A question such as -dumpmachine or -print-search-dirs.
        _ if line.items.is_empty() => clang.hand_over(clang.command().arg("-B").arg(&installation.lib)),
        // Headers are precompiled, and nothing is linked.
        Goal::Link if inputs.len() == line.items.len() && inputs.iter().all(|input| input.is_header()) => {
            each(inputs, |input| translate(&clang, &options, input))
        }
        Goal::Link => build_program(&clang, &options),
        _ if inputs.is_empty() => Err("no source files among the inputs".to_owned().into()),
        _ if inputs.len() > 1 && line.output.is_some() => {
            Err("cannot write several outputs to one -o file".to_owned().into())
        }
        _ => each(inputs, |input| translate(&clang, &options, input)),
    }
}

fn print(text: &str) -> Result<()> {
    Ok(std::io::Write::write_all(&mut std::io::stdout(), text.as_bytes())
        .map_err(|error| format!("cannot print: {error}"))?)
}

/// Does every item, so that one run shows the errors of all.
fn each<T>(items: impl IntoIterator<Item = T>, mut work: impl FnMut(T) -> Result<()>) -> Result<()> {
    let failures = items.into_iter().filter_map(|item| work(item).err()).inspect(Failure::print).count();
    if failures == 0 { Ok(()) } else { Err(Failure::Reported) }
}

/// Has each back end look for the files that it needs.
fn find_files(line: &mut CommandLine, installation: &Installation) -> Vec<Finding> {
    let places = Places { cuda_path: line.cuda_path.as_deref(), bundled: &installation.bundled };
    Target::all().flat_map(|target| target.backend().find_files(&places, &mut line.settings.backend)).collect()
}

/// The values that the command line gives to the specs' options.
fn language_options(line: &CommandLine) -> Result<Options> {
    let mut options = Options::default();
    if let Some(version) = &line.sycl_std {
        options.set("std", version).map_err(|error| format!("-sycl-std: {error}"))?;
    }
    for target in Target::all() {
        let is_built = line.settings.targets.contains(target);
        target.backend().set_spec_options(is_built, &line.settings.backend, &mut options)?;
    }
    Ok(options)
}

/// The flags that define the macros of every pass. One for each optional target that a flag named tells the headers what
/// further devices there may be.
fn macros(options: &Options, settings: &crate::backend::Settings) -> Vec<String> {
    let further = settings.named.iter().map(|target| target.facts()).filter(|facts| facts.is_optional);
    let version: &[&str] = match options.std {
        2020.. => &["SYCL_LANGUAGE_VERSION=202012L"],
        _ => &["SYCL_LANGUAGE_VERSION=201707L", "CL_SYCL_LANGUAGE_VERSION=121"],
    };
    version
        .iter()
        .chain(&["__SYCL_SINGLE_SOURCE__=1", "__SYCL_UNNAMED_LAMBDA__=1"])
        .chain(settings.backend.checks.then_some(&"__attrcc_checker=1"))
        .map(|name| format!("-D{name}"))
        .chain(further.map(|facts| format!("-D__attrcc_target_{}=1", facts.name)))
        .collect()
}

/// Does to one file what a goal short of linking asks.
fn translate(clang: &Clang, options: &Options, input: &Input) -> Result<()> {
    let line = clang.line;
    let beside =
        |extension| Path::new(Path::new(&input.path).file_name().unwrap_or("-".as_ref())).with_extension(extension);
    let (default, product): (PathBuf, fn(&Path) -> Product) = match line.goal {
        Goal::Preprocess => return compile_any(clang, options, input, Path::new("-"), Product::Text),
        Goal::Print(report) => {
            let output = Path::new(line.output.as_deref().unwrap_or("-"));
            return compile_any(clang, options, input, output, Product::Report(report, output));
        }
        Goal::Assembly => (beside("s"), |path| Product::Assembly(path)),
        Goal::Check => (beside("o"), |_| Product::Nothing),
        Goal::Precompile => (beside("pcm"), |path| Product::Interface(path)),
        _ if input.is_header() => (format!("{}.pch", input.path).into(), |path| Product::Header(path)),
        _ => (beside("o"), |path| Product::Object(path)),
    };
    let output = line.output.as_ref().map_or(default, PathBuf::from);
    compile_any(clang, options, input, &output, product(&output))
}

/// Compiles a file of any language. `target` is the name that a dependency file gives the result.
fn compile_any(clang: &Clang, options: &Options, input: &Input, target: &Path, product: Product) -> Result<()> {
    let mut dependencies = clang.line.dependencies.clone();
    let has = |prefixes: &[&str]| {
        clang.line.dependencies.iter().any(|flag| prefixes.iter().any(|prefix| flag.starts_with(prefix)))
    };
    if has(&["-MD", "-MMD", "-Wp,-M"]) && !matches!(product, Product::Text) {
        if !has(&["-MF", "-Wp,-M"]) {
            dependencies.extend(["-MF".to_owned(), target.with_extension("d").display().to_string()]);
        }
        if !has(&["-MT", "-MQ"]) {
            dependencies.extend(["-MQ".to_owned(), target.display().to_string()]);
        }
    }
    if input.is_cpp() {
        return compile::compile(clang, options, input, &dependencies, target, product);
    }
    let mut command = clang.command();
    clang.add_input(&mut command, input);
    let mut command = product.ask(command, clang.line).ok_or_else(|| format!("'{}' is not a C++ file", input.path))?;
    clang.hand_over(command.args(dependencies))
}

fn build_program(clang: &Clang, options: &Options) -> Result<()> {
    let output = Path::new(clang.line.output.as_deref().unwrap_or("a.out"));
    let scratch = Scratch::new()?;
    let mut inputs: Vec<OsString> = Vec::new();
    each(&clang.line.items, |item| match item {
        Item::Linker(argument) => {
            inputs.push(argument.into());
            Ok(())
        }
        Item::Source(input) if input.is_header() => {
            let header = PathBuf::from(format!("{}.pch", input.path));
            compile_any(clang, options, input, &header, Product::Header(&header))
        }
        Item::Source(input) => {
            let stem = Path::new(&input.path).file_stem().unwrap_or_default().display();
            let object = scratch.path(&format!("{stem}-{}.o", inputs.len()));
            inputs.push(object.clone().into());
            compile_any(clang, options, input, output, Product::Object(&object))
        }
    })?;
    link::link(clang, inputs, output)
}
