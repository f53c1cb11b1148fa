//! Step 2: has Clang parse the rewritten text, and tells the user what it said.

use super::{
    clang::{ALL_ERRORS, Clang},
    messages::Translator,
    original::Original,
    precompiled::{self, Position, Precompiled, Split},
    product::Parsed,
    scratch::Scratch,
    side_files::SideFiles,
};
use crate::{
    backend::Target,
    check::{self, File},
    diagnostic::{Diagnostic, Result},
    ir::{Context, Module},
    rewrite::{self, Capture, Extras, Rewritten},
    scan::Declaration,
    source::{Author, Source},
    threads::{join, spawn},
};
use generated::{Problem, Propagation, Role};
use std::{collections::BTreeSet, process::Output};

/// Makes Clang keep the calls under a constant condition, as coverage needs, while instrumenting nothing.
const UNFOLD: [&str; 4] = ["-Xclang", "-fprofile-instrument=clang", "-Xclang", "-fcoverage-mcdc"];
const INSTRUMENT_NOTHING: &str = "[clang]\ndefault:forbid\n";

/// Turns off every warning, also those that a pragma or Clang's default makes an error.
const SILENT: [&str; 2] = ["-w", "-Wno-everything"];

pub struct Parser<'a> {
    pub clang: &'a Clang<'a>,
    pub original: &'a Original<'a>,
    pub file: &'a File<'a>,
    pub scratch: &'a Scratch,
    pub side_files: &'a SideFiles<'a>,
}

impl Parser<'_> {
    /// `reported` is what the preprocessor has said already.
    pub fn parse(&self, reported: &str) -> Result<Parsed> {
        let parsed = self.parse_with(&Extras::default(), reported)?;
        self.check_launch_functions()?;
        let captures = self.constant_captures(&parsed)?;
        let hiding = Extras { opaque: &captures, ..Extras::default() };
        let parsed = if captures.is_empty() { parsed } else { self.parse_with(&hiding, reported)? };
        self.side_files.save("bc", &parsed.bitcode)?;
        Ok(Parsed { mapping: self.coverage_mapping()?, ..parsed })
    }

    /// The bitcode that holds this text's mapping for source-based coverage, if anything that has counters runs it.
    fn coverage_mapping(&self) -> Result<Option<Vec<u8>>> {
        let File { targets, reporter, .. } = *self.file;
        let is_counted = self.original.is_hosts() || targets.contains(Target::CPU);
        if !self.clang.line.settings.tools.counts_regions || !is_counted || reporter.has_errors() {
            return Ok(None);
        }
        let bitcode = self.original.bitcode(&[&self.name_flags()[..], &SILENT].concat())?;
        let warn = |error: &String| {
            let message = "'-fcoverage-mapping' leaves this file out, since Clang cannot compile it without attrcc";
            reporter.report(Diagnostic::new(Problem::IgnoredFlag, None, message).note(None, error.clone()));
        };
        Ok(bitcode.inspect_err(warn).ok())
    }

    /// The flags that name the object and its debug information after the source file, and not after our pipe.
    fn name_flags(&self) -> Vec<&str> {
        let first = self.file.source.lines.stretches.get(1);
        first.iter().flat_map(|first| ["-Xclang", "-main-file-name", "-Xclang", &first.file]).collect()
    }

    fn parse_with(&self, extras: &Extras, reported: &str) -> Result<Parsed> {
        let File { scan, options, reporter, .. } = *self.file;
        let rewritten = self.rewrite(extras);
        let run = self.runner(&rewritten);
        let own_flags = self.side_files.parse_flags();
        let own_flags: Vec<&str> = own_flags.iter().map(String::as_str).collect();

        // Clang leaves out the call in `if (false) f();`, but some attributes of `f` must still reach the kernel. Those
        // need a second parse that keeps such calls. The library's own attributes are never under a condition.
        let is_programs = |each: &&Declaration| self.file.source.lines.stretch(each.specifier).author != Author::Attrcc;
        let mut attributes = scan.declarations.iter().filter(is_programs).flat_map(|each| &each.attributes);
        let needs_calls = !self.file.targets.is_empty()
            && attributes.any(|attribute| attribute.kind.propagation(options) == Propagation::Always);
        let list =
            needs_calls.then(|| self.scratch.write("profile.list", INSTRUMENT_NOTHING.as_bytes())).transpose()?;
        let list = list.map(|path| format!("-fprofile-list={}", path.display()));
        let (mut parsed, unfolded) = std::thread::scope(|scope| {
            let unfolded =
                list.as_ref().map(|list| spawn(scope, || run(&[&UNFOLD[..], &SILENT, &["-Xclang", list]].concat())));
            (run(&own_flags), unfolded.map(join).transpose())
        });
        // The pragma that marks a loop repeats the errors in its attributes' arguments, and in a template Clang then
        // crashes. So errors are taken from a text without it.
        let has_failed = |output: &Result<Output>| !output.as_ref().is_ok_and(|output| output.status.success());
        if !extras.leaves_loops_unmarked && self.loops().next().is_some() && has_failed(&parsed) {
            let unmarked = self.parse_with(&Extras { leaves_loops_unmarked: true, ..*extras }, reported)?;
            parsed = run(&[&own_flags[..], &SILENT].concat());
            if has_failed(&parsed) {
                self.report_unmarked_loops();
                return Ok(unmarked);
            }
        }
        let (mut parsed, unfolded) = (parsed?, unfolded?);

        let messages = String::from_utf8_lossy(&parsed.stderr).into_owned();
        // When the text is parsed again with hidden captures, its warnings have been given already.
        if !messages.is_empty() && (extras.opaque.is_empty() || !parsed.status.success()) {
            self.translator(&rewritten).report(&messages, &self.original.messages()?, reported);
        }
        if !parsed.status.success() {
            reporter.checkpoint()?;
            // The errors were warnings that the user's own text does not draw.
            parsed = run(&[&own_flags[..], &SILENT].concat())?;
        }
        let bitcode = |output: Output| match output.status.success() {
            true => Ok(output.stdout),
            false => Err(format!("Clang failed: {}", String::from_utf8_lossy(&output.stderr))),
        };
        Ok(Parsed { bitcode: bitcode(parsed)?, unfolded: unfolded.map(bitcode).transpose()?, mapping: None })
    }

    fn loops(&self) -> impl Iterator<Item = &Declaration> {
        self.file.scan.declarations.iter().filter(|each| each.target.is_loop())
    }

    fn report_unmarked_loops(&self) {
        for attribute in self.loops().flat_map(|each| &each.attributes) {
            let message = format!("'{}' is ignored, since attrcc cannot mark this file's loops", attribute.spelling);
            let warning =
                Diagnostic::new(Problem::LoopAttributeIgnored, self.file.source.place(attribute.token), message);
            self.file
                .reporter
                .report(warning.note(None, "no loop may have both attributes and '#pragma clang loop pipeline'"));
        }
    }

    fn rewrite(&self, extras: &Extras) -> Rewritten {
        let File { source, scan, reporter, targets, reads_ptx, .. } = *self.file;
        rewrite::rewrite(source, scan, &Extras { is_hosts_only: targets.is_empty(), reads_ptx, ..*extras }, reporter)
    }

    /// A function that parses a text with more flags, from the header cache if it can.
    fn runner<'r>(&'r self, rewritten: &'r Rewritten) -> impl Fn(&[&str]) -> Result<Output> + Sync + 'r {
        let (clang, source, text) = (self.clang, self.file.source, &rewritten.text);
        let (is_input, name_flags) = (source.is_input, self.name_flags());
        let is_possible = precompiled::is_enabled() && Position::of(source) == Position::First;
        let precompiled =
            is_possible.then(|| Precompiled::of(clang, Split::new(rewritten), is_input, self.scratch)).flatten();
        move |flags| {
            let flags = [&name_flags, flags].concat();
            let quick = precompiled.as_ref().and_then(|precompiled| precompiled.parse(&flags));
            quick.map_or_else(|| clang.capture(clang.parsing(is_input).args(flags), Some(text)), Ok)
        }
    }

    fn translator<'t>(&'t self, rewritten: &'t Rewritten) -> Translator<'t> {
        let (&File { source, reporter, .. }, clang) = (self.file, self.clang);
        Translator { rewritten, source, installation: clang.installation, reporter, format: clang.line.policy.format }
    }

    /// Where a file has both names of the launch function, overload resolution chooses between them. That cannot tell
    /// a newer function that does not fit from one that is ambiguous, deleted or private, but Clang's messages can.
    fn check_launch_functions(&self) -> Result<()> {
        if rewrite::mentions_older_launch(&self.file.source.tokens) && !self.file.reporter.has_errors() {
            let rewritten = self.rewrite(&Extras { newer_launch_only: true, ..Extras::default() });
            let output = self.runner(&rewritten)(&ALL_ERRORS)?;
            self.translator(&rewritten).report_unusable_launches(&String::from_utf8_lossy(&output.stderr));
        }
        Ok(())
    }

    fn constant_captures(&self, parsed: &Parsed) -> Result<Vec<Capture>> {
        let File { source, scan, .. } = *self.file;
        let mut classes = scan.with_role(Role::InitialisedClass);
        if !classes.any(|(_, attribute)| source.lines.stretch(attribute.token).author == Author::Program) {
            return Ok(Vec::new());
        }
        let context = Context::create();
        Ok(check::constant_captures(&Module::parse(&context, &parsed.bitcode)?))
    }
}

/// Returns those of some constant C++ conditions that are true at the end of the preprocessed text.
///
/// Clang is given `static_assert(!(condition), "...")` for each, and a condition holds if its message appears. The text
/// is not rewritten, so it may draw other errors, but none of those can make a condition seem true.
pub fn which_hold(clang: &Clang, source: &Source, conditions: BTreeSet<String>) -> Result<BTreeSet<String>> {
    let holds = |index| format!("attrcc: condition {index} holds");
    let question = |(index, condition)| format!("\nstatic_assert(!({condition}), \"{}\");", holds(index));
    let text = [source.text, conditions.iter().enumerate().map(question).collect::<String>().as_bytes()].concat();
    let mut command = clang.parsing(true);
    command.args(ALL_ERRORS).args(SILENT).args(["-fno-access-control", "-Xclang", "-skip-function-bodies"]);
    let messages = String::from_utf8_lossy(&clang.capture(&mut command, Some(&text))?.stderr).into_owned();
    Ok(conditions
        .into_iter()
        .enumerate()
        .filter(|(index, _)| messages.contains(&holds(*index)))
        .map(|(_, each)| each)
        .collect())
}
