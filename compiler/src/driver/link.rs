//! Linking, with the checks and the device code that need the whole program.

use super::{
    clang::Clang,
    installation::RUNTIME_LIBRARY,
    scratch::{Scratch, produce},
    verbatim,
};
use crate::{
    backend::Settings,
    check::names::{DEMANGLED_PREFIX, idle_identity},
    diagnostic::{Diagnostic, Failure, Reporter, Result},
    emit, lower,
    record::{DEVICE_LINK_SYMBOL, Record},
    source::Place,
};
use attrrt_abi::Identifiers;
use generated::Problem;
use std::{collections::HashMap, ffi::OsString, path::Path};

/// Links `inputs`, which are files and linker flags.
pub fn link(clang: &Clang, mut inputs: Vec<OsString>, output: &Path) -> Result<()> {
    let reporter = Reporter::new(&clang.line.policy, None);
    let is_partial = clang.line.common.iter().any(|flag| flag == "-r");
    if is_partial {
        return produce(output, |draft| clang.hand_over(clang.command().args(&inputs).arg("-o").arg(draft)));
    }
    produce(output, |draft| {
        // Only the linker knows which archive members are in the program, so the records are read from its output.
        let records = Record::read_all(&run_linker(clang, &inputs, draft, &reporter)?)?;
        check_names(&records, &reporter)?;
        if let Some(mut settings) = waiting_settings(&records) {
            settings.backend = settings.backend.with_files_of(&clang.line.settings.backend);
            let compile_verbatim = |mut bitcode| {
                if settings.tools.counts_arcs {
                    bitcode = verbatim::join_for_gcov(&[bitcode], Some(&output.with_added_extension("kernels")))?;
                }
                verbatim::compile(clang, &settings.tools, &bitcode).map(Some)
            };
            let builds = lower::link(&records, &settings, &reporter)?;
            let (image, code) = emit::compile(&builds, &settings, &reporter, compile_verbatim)?;
            let scratch = Scratch::new()?;
            inputs.extend(scratch.write_objects(&code)?.into_iter().map(OsString::from));
            inputs.push(scratch.write("image.o", &emit::object(image.as_ref(), &[], &[])?)?.into());
            run_linker(clang, &inputs, draft, &reporter)?;
        }
        reporter.checkpoint()
    })
}

/// How to compile the kernels that wait for the link step, if there are any: with the settings of the first file that
/// has one. An optional target is added if any of those files was built for it, so that linking an object from a
/// release without that target first does not take it from the others. A debugger or a sanitizer gets to see the kernels
/// if any file with code for them asked for that.
fn waiting_settings(records: &[Record]) -> Option<Settings> {
    let mut all = records.iter().filter(|record| !record.waiting.is_empty()).map(|record| &record.settings);
    let mut settings = all.next()?.clone();
    all.for_each(|other| settings.add_optional_of(other));
    if records.iter().any(|record| !record.waiting.is_empty() && record.settings.backend.checks) {
        settings.choose_checker();
    }
    records
        .iter()
        .filter(|record| !record.bitcode.is_empty())
        .for_each(|other| settings.tools.add(&other.settings.tools));
    Some(settings)
}

fn run_linker(clang: &Clang, inputs: &[OsString], output: &Path, reporter: &Reporter) -> Result<Vec<u8>> {
    let lib = &clang.installation.lib;
    let mut command = clang.command();
    command.args(inputs).arg("-o").arg(output);
    let scratch = Scratch::new()?;
    command.arg(scratch.write("attrcc.ld", format!("PROVIDE_HIDDEN({DEVICE_LINK_SYMBOL} = .);\n").as_bytes())?);
    if !clang.line.common.iter().any(|flag| flag == "-static" || flag == "-static-pie") {
        command.arg("-L").arg(lib).args([
            "-Wl,--push-state,--as-needed",
            &format!("-l:{RUNTIME_LIBRARY}"),
            "-Wl,--pop-state",
        ]);
        command.args(["-Xlinker", "-rpath", "-Xlinker"]).arg(lib);
    }
    let result = clang.capture(&mut command, None)?;
    let messages = String::from_utf8_lossy(&result.stderr);
    print!("{}", String::from_utf8_lossy(&result.stdout));
    eprint!("{messages}");
    if !result.status.success() {
        explain(&messages, reporter);
        return Err(Failure::Reported);
    }
    Ok(std::fs::read(output).map_err(|error| format!("cannot read what the linker wrote: {error}"))?)
}

/// Says what a linker's complaints about kernel names mean.
fn explain(messages: &str, reporter: &Reporter) {
    for line in messages.lines() {
        let Some((before, rest)) = line.split_once(DEMANGLED_PREFIX) else { continue };
        let name = rest.split('\'').next().and_then(|symbol| symbol.rsplit_once('>')).map_or(rest, |(name, _)| name);
        reporter.report(if before.contains("undefined") {
            Diagnostic::new(
                Problem::KernelNameUndefined,
                None,
                format!("the program asks for the kernel '{name}', which no file defines"),
            )
            .note(None, "a kernel that is launched under an explicit name is found by that name only")
        } else {
            Diagnostic::new(
                Problem::KernelNameClash,
                None,
                format!("the kernel name '{name}' is given to different kernels in two files"),
            )
        });
    }
}

/// Checks the rules for kernel names that a linker cannot: those that involve an implicit name, whose symbol is weak.
fn check_names(records: &[Record], reporter: &Reporter) -> Result<()> {
    let mut by_lookup: HashMap<&str, Vec<&Identifiers>> = HashMap::new();
    for ids in records.iter().flat_map(|record| &record.names) {
        let earlier = by_lookup.entry(&ids.lookup).or_default();
        if let Some(other) = earlier.iter().find(|other| other.clashes_with(ids)) {
            let message = format!("the kernel name '{}' is already given to a kernel in another file", ids.name);
            let clash = Diagnostic::new(Problem::KernelNameClash, Place::parse(&ids.location), message);
            reporter.report(clash.note(Place::parse(&other.location), "the other kernel is launched here"));
        } else if earlier.iter().all(|other| other.identity != ids.identity) {
            earlier.push(ids);
        } else if ids.identity == idle_identity(ids) && is_launched_elsewhere(ids, earlier[0]) {
            let message = format!("the kernel name '{}' is given to empty kernels in two files", ids.name);
            let warning = Diagnostic::new(Problem::KernelNameShared, Place::parse(&ids.location), message);
            reporter.report(warning.note(Place::parse(&earlier[0].location), "the other kernel is launched here"));
        }
    }
    for query in records.iter().flat_map(|record| &record.queries) {
        if let Some(found @ [_, _, ..]) = by_lookup.get(&*query.key).map(Vec::as_slice) {
            reporter.report(query.ambiguous(found.iter().copied()));
        }
    }
    reporter.checkpoint()
}

/// Whether two launches are at different places. Folders are ignored, since two files may reach one header by different
/// paths.
fn is_launched_elsewhere(one: &Identifiers, other: &Identifiers) -> bool {
    Path::new(&one.location).file_name() != Path::new(&other.location).file_name()
}
