//! Steps 3 to 5: from what Clang parsed to what the command line asked for.

use super::{
    checked::{self, Codes, Modules},
    clang::Clang,
    command_line::{CommandLine, Report},
    scratch::{Scratch, produce},
    side_files::SideFiles,
    verbatim,
};
use crate::{
    backend::{Build, Settings, Target, Tools},
    check::{Annotations, File},
    diagnostic::Result,
    emit,
    ir::{Context, Module},
    lower::{self, Code, Lowered},
    report,
    threads::{join, spawn},
    trace,
};
use std::{path::Path, process::Command, sync::Mutex};

/// What to make of a file, and where.
#[derive(Clone, Copy)]
pub enum Product<'a> {
    Nothing,
    /// Preprocessed text, which goes where the command line says.
    Text,
    /// A precompiled header.
    Header(&'a Path),
    /// A module's interface.
    Interface(&'a Path),
    Object(&'a Path),
    Assembly(&'a Path),
    Report(Report, &'a Path),
}

impl Product<'_> {
    /// Adds the flags with which Clang makes this product of a file that has no SYCL in it. It makes no reports.
    pub fn ask(self, mut clang: Command, line: &CommandLine) -> Option<Command> {
        match self {
            Self::Nothing => clang.arg("-fsyntax-only"),
            Self::Text => clang.arg("-E").args(line.output.iter().flat_map(|path| ["-o", path])),
            Self::Interface(path) => clang.args(["--precompile", "-o"]).arg(path),
            Self::Object(path) | Self::Header(path) => clang.args(["-c", "-o"]).arg(path),
            Self::Assembly(path) => clang.args(["-S", "-o"]).arg(path),
            Self::Report(..) => return None,
        };
        Some(clang)
    }
}

/// Clang's bitcode for a text.
#[derive(Default)]
pub struct Parsed {
    pub bitcode: Vec<u8>,
    /// The same with the calls that constant conditions guard, if an attribute needs those.
    pub unfolded: Option<Vec<u8>>,
    /// The bitcode of the text as written, if source-based coverage needs its mapping.
    pub mapping: Option<Vec<u8>>,
}

impl Parsed {
    pub fn has_kernels(&self) -> Result<bool> {
        let context = Context::create();
        Ok(Annotations::any_in(&Module::parse_lazily(&context, &self.bitcode)?, "entry"))
    }
}

/// One text of a file, parsed.
pub struct Pass<'a> {
    pub file: File<'a>,
    pub parsed: Parsed,
}

/// The first pass is the host's.
pub fn make(clang: &Clang, passes: &[Pass], product: Product, side_files: &SideFiles) -> Result<()> {
    match product {
        Product::Nothing | Product::Text | Product::Header(_) => with_checked(clang, passes, |_| Ok(())),
        Product::Assembly(_) => {
            Err("'-S' is not supported for SYCL code; use --emit=ptx or --emit=llvm".to_owned().into())
        }
        Product::Interface(_) => Err("'--precompile' needs a module unit".to_owned().into()),
        Product::Object(path) => object(clang, passes, path, side_files),
        Product::Report(report, path) => {
            let bytes = with_checked(clang, passes, |codes| describe(clang, codes, &passes[0].file, report))?;
            Ok(produce(path, |draft| {
                std::fs::write(draft, bytes).map_err(|error| format!("cannot write '{}': {error}", path.display()))
            })?)
        }
    }
}

fn with_checked<T>(clang: &Clang, passes: &[Pass], then: impl FnOnce(Codes) -> Result<T>) -> Result<T> {
    let span = trace::step("Check");
    let contexts: Vec<Context> = passes.iter().map(|_| Context::create()).collect();
    let modules = passes.iter().zip(&contexts).map(|(pass, context)| Modules::parse(pass, context));
    let modules: Vec<Modules> = modules.collect::<Result<_>>()?;
    let codes = checked::check(passes, &modules, &clang.line.settings)?;
    drop(span);
    then(codes)
}

/// Makes what `--emit` or `--explain-kernels` writes. Where devices have different texts, a target's module is made of
/// that target's, and any other report is about the first, which is a GPU's.
fn describe(clang: &Clang, codes: Codes, file: &File, report: Report) -> Result<Vec<u8>> {
    let settings = &Settings { tools: Tools::default(), ..clang.line.settings.clone() };
    let is_asked_for = |code: &Code| matches!(report, Report::Module(target) | Report::Binary(target) if code.targets.contains(target));
    let index = codes.own.iter().position(is_asked_for).unwrap_or(0);
    let mut shown: Vec<Code> = codes.own.into_iter().nth(index).into_iter().chain(codes.stray).collect();
    let mut kernels = || shown.iter_mut().flat_map(|code| code.checked.kernels.drain(..)).collect::<Vec<_>>();
    let llvm = |code: Code| -> Result<String> {
        let module = code.module;
        lower::lower(vec![code], file, settings).map(|_| module.text())
    };
    let text = match report {
        Report::KernelsJson => report::kernels_json(&kernels()),
        Report::IntegrationHeader => report::integration_header(&kernels()),
        Report::Explanation => report::explanation(&kernels()),
        Report::Llvm => shown.into_iter().map(llvm).collect::<Result<_>>()?,
        Report::Module(target) => return module(target, false, shown, file, settings),
        Report::Binary(target) => return module(target, true, shown, file, settings),
    };
    Ok(text.into_bytes())
}

/// A target's module for a file. `codes` are the target's text and, if there are any, the kernels that only the host's
/// text launches. Two modules of text are written one after the other, but a file can hold only one that is binary.
fn module(
    target: Target,
    is_machine_code: bool,
    mut codes: Vec<Code>,
    file: &File,
    settings: &Settings,
) -> Result<Vec<u8>> {
    let comment = target.facts().module.as_ref().and_then(|format| format.comment).filter(|_| !is_machine_code);
    if comment.is_none() && codes.len() > 1 {
        codes.remove(usize::from(!codes[0].checked.kernels.is_empty()));
    }
    let mut bytes = Vec::new();
    for code in codes {
        let Lowered { builds, records, .. } = lower::lower(vec![code], file, settings)?;
        for Build { program, .. } in &builds {
            let result = match is_machine_code {
                true => target.backend().compile_binary(program, &settings.backend),
                false => target.backend().compile_for_tools(program, &settings.backend),
            };
            bytes.extend(emit::accept(result, program, file.reporter)?.module);
        }
        for kernel in records.iter().flat_map(|record| &record.waiting) {
            let note = format!("{} is compiled when linking: it calls SYCL_EXTERNAL code", kernel.function);
            match comment {
                Some(start) => bytes.extend(format!("{start} {note}.\n").bytes()),
                None => file.reporter.remark(None, &note),
            }
        }
    }
    Ok(bytes)
}

/// Clang compiles the host's code while we compile the devices'.
fn object(clang: &Clang, passes: &[Pass], path: &Path, side_files: &SideFiles) -> Result<()> {
    let (Pass { file, parsed }, settings) = (&passes[0], &clang.line.settings);
    let (scratch, host_folder, tag) = (Scratch::new()?, Scratch::new()?, file.tag);
    let host = host_folder.path("host.o");
    let counts_arcs = settings.tools.counts_arcs;
    let keep_debug_info = settings.backend.debug || counts_arcs;
    // The checker needs the file's lines, which another thread cannot share.
    let check_host = || {
        let bitcode = lower::host_bitcode(&parsed.bitcode, tag, true)?;
        lower::check_host(&bitcode, &file.source.lines, clang.line.optimises(), keep_debug_info)
    };
    let checked_host = settings.backend.checks.then(check_host);
    let host_bitcode =
        || checked_host.clone().unwrap_or_else(|| lower::host_bitcode(&parsed.bitcode, tag, keep_debug_info));
    // gcov looks for one file of notes, so there the CPU's code joins the host's.
    let for_gcov = Mutex::new(Vec::new());
    let compile_verbatim = |bitcode: Vec<u8>| match for_gcov.lock() {
        Ok(mut kept) if counts_arcs => {
            kept.push(bitcode);
            Ok(None)
        }
        _ => verbatim::compile(clang, &settings.tools, &bitcode).map(Some),
    };
    let mut objects = Vec::new();
    std::thread::scope(|scope| {
        let compile_host = || {
            let _span = trace::step("Compile host code");
            clang.compile_bitcode(&host_bitcode()?, |_| true, &[], &host)
        };
        let host = (!counts_arcs).then(|| spawn(scope, compile_host));
        let (Lowered { builds, mut records, objects: variables }, mut stray, queries, device_only) =
            with_checked(clang, passes, |codes| {
                let _span = trace::step("Lower");
                let lower = |codes| lower::lower(codes, file, settings);
                Ok((lower(codes.own)?, lower(Vec::from_iter(codes.stray))?, codes.queries, codes.device_only))
            })?;
        records.extend(stray.records);
        objects.extend(variables.into_iter().chain(stray.objects));
        // The symbols of the two programs' code must differ.
        stray.builds.iter_mut().for_each(|build| build.program.tag.push('h'));
        if records.is_empty() {
            records.push(Default::default());
        }
        records[0].queries = queries;
        let _span = trace::step("Emit");
        let (image, cpu_code) = emit::compile(&builds, settings, file.reporter, compile_verbatim)?;
        for (target, bytes) in image.iter().flat_map(|image| &image.modules) {
            target.facts().module.iter().try_for_each(|format| side_files.save(format.extension, bytes))?;
        }
        objects.extend(cpu_code);
        objects.push(emit::object(image.as_ref(), &records, &device_only)?);
        if let (Some(image), cpu_code) = emit::compile(&stray.builds, settings, file.reporter, compile_verbatim)? {
            objects.extend(cpu_code.into_iter().chain([emit::object(Some(&image), &[], &[])?]));
        }
        host.map_or(Ok(()), join)
    })?;
    if counts_arcs {
        let _span = trace::step("Compile host code");
        let modules = [vec![host_bitcode()?], for_gcov.into_inner().unwrap_or_default()].concat();
        let joined = verbatim::join_for_gcov(&modules, None)?;
        clang.compile_bitcode(&joined, |_| true, &[verbatim::ATOMIC_COUNTERS], &host)?;
    }
    // Coverage takes the first mapping that it finds for a function. So a device's comes first, without the host's functions.
    for mapping in passes[1..].iter().filter_map(|pass| pass.parsed.mapping.as_ref()) {
        objects.push(lower::mapping_object(mapping, Some(&host_bitcode()?))?);
    }
    objects.extend(parsed.mapping.as_ref().map(|mapping| lower::mapping_object(mapping, None)).transpose()?);
    file.reporter.checkpoint()?;
    side_files.collect(&host)?;
    let _span = trace::step("Join objects");
    let mut merge = Command::new("ld");
    merge.arg("-r").arg(&host).args(scratch.write_objects(&objects)?);
    produce(path, |draft| clang.succeed(merge.arg("-o").arg(draft), None).map(drop))
}
