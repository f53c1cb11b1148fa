//! Running Clang, which preprocesses, parses, compiles the host's code and links.

use super::{
    command_line::{CommandLine, Input},
    flags,
    installation::Installation,
};
use crate::diagnostic::{Failure, Result};
use std::{
    io::Write,
    path::Path,
    process::{Command, Output, Stdio},
};

pub const CLANG: &str = env!("ATTRCC_CLANG");

/// Flags that go before the user's, which can override them. Fusing a multiplication and an addition across statements
/// is what nvcc and GCC do. Valgrind 3.19 gives up on Clang's DWARF 5 in an object with several compile units.
const DEFAULTS: [&str; 4] =
    ["-fdebug-default-version=4", "-Qunused-arguments", "-fno-crash-diagnostics", "-ffp-contract=fast-honor-pragmas"];

/// Makes Clang check a whole file, however many errors it has, and produce nothing.
pub const ALL_ERRORS: [&str; 3] = ["-fsyntax-only", "-ferror-limit=0", "-Wno-fatal-errors"];

/// Makes Clang emit, unoptimised, the IR that it would optimise, with the types and places that analysis needs.
const PARSE: &[&str] = &[
    "-c",
    "-emit-llvm",
    "-fno-lto",
    "-g",
    "-fstandalone-debug",
    "-Xclang",
    "-debug-forward-template-params",
    "-Xclang",
    "-disable-llvm-passes",
    "-Xclang",
    "-mno-constructor-aliases",
    // These two mark each virtual call and each class's table with the classes that they are for.
    "-Xclang",
    "-fwhole-program-vtables",
    "-Xclang",
    "-flto-unit",
    "-Xclang",
    "-fno-diagnostics-use-presumed-location",
    "-fno-caret-diagnostics",
    "-fno-color-diagnostics",
    "-fmessage-length=0",
    "-ftemplate-backtrace-limit=0",
    "-undef",
    "-Wno-gnu-line-marker",
    "-Wno-macro-redefined",
    "-Wno-builtin-macro-redefined",
];

/// The variable that sets options of the C library.
const TUNABLES: &str = "GLIBC_TUNABLES";

/// Clang, set up for one command line.
pub struct Clang<'a> {
    pub line: &'a CommandLine,
    pub installation: &'a Installation,
    /// The macros that tell a program which SYCL it has.
    pub macros: Vec<String>,
}

impl Clang<'_> {
    /// Clang with the flags that every step takes.
    pub fn command(&self) -> Command {
        self.command_with(|_| true)
    }

    /// Clang with those of them that `keep` accepts. Of `-Xclang FLAG` it is shown the flag.
    pub fn command_with(&self, keep: impl Fn(&str) -> bool) -> Command {
        self.command_after(&[], keep)
    }

    fn command_after(&self, defaults: &[&str], keep: impl Fn(&str) -> bool) -> Command {
        let mut command = Command::new(CLANG);
        // With huge pages for its heap, Clang parses a large file in a tenth less time.
        if std::env::var_os(TUNABLES).is_none() {
            command.env(TUNABLES, "glibc.malloc.hugetlb=1");
        }
        let is_kept = |flag: &&[String]| keep(flag.get(usize::from(flag[0] == "-Xclang")).unwrap_or(&flag[0]));
        command.args(DEFAULTS).args(defaults).args(self.line.flags().filter(is_kept).flatten());
        command
    }

    /// Adds what every C++ file starts with.
    pub fn add_prelude(&self, command: &mut Command) {
        command.args(&self.macros).arg("-include").arg(self.installation.prelude());
    }

    /// Adds one of the user's files, and all that is needed to read it.
    pub fn add_input(&self, command: &mut Command, input: &Input) {
        command.args(&self.line.preprocessor);
        for folder in &self.installation.include {
            command.arg("-isystem").arg(folder);
        }
        command.arg(if self.line.policy.colour { "-fcolor-diagnostics" } else { "-fno-color-diagnostics" });
        command.args(input.language.iter().flat_map(|language| ["-x", language])).arg(&input.path);
    }

    /// The command that turns rewritten text on standard input into bitcode on standard output. It has no `-Werror`,
    /// since whether a warning is an error is settled on the file as the user wrote it. Text that attrcc has printed
    /// uses one macro, so it is preprocessed. Text that the user preprocessed (`is_input`) must not be.
    pub fn parsing(&self, is_input: bool) -> Command {
        let unwanted = [
            flags::garbles_messages,
            flags::imports_headers,
            flags::makes_warnings_errors,
            flags::records_optimisations,
            flags::shapes_debug_info,
            flags::writes_front_end_file,
        ];
        // Below -O2 Clang would forbid unrolling in each loop's metadata, which kernels keep.
        let keep = |flag: &str| flag != "-v" && !unwanted.iter().any(|is_unwanted| is_unwanted(flag));
        let mut command = self.command_after(&["-funroll-loops"], keep);
        // At -O0 every function is `noinline`, and members of extern templates have no body.
        if !self.line.optimises() {
            command.arg("-O2");
        }
        command.args(PARSE).args(["-x", if is_input { "c++-cpp-output" } else { "c++" }, "-", "-o", "-"]);
        command
    }

    /// Compiles code for the host's processor, with those of the user's flags that `keep` accepts and then with `more`.
    pub fn compile_bitcode(
        &self,
        bitcode: &[u8],
        keep: impl Fn(&str) -> bool,
        more: &[&str],
        object: &Path,
    ) -> Result<()> {
        let mut command = self.command_with(|flag| keep(flag) && !flags::writes_front_end_file(flag));
        command.args(more).args(["-fno-lto", "-gno-split-dwarf", "-w", "-c", "-x", "ir", "-", "-o"]).arg(object);
        self.succeed(&mut command, Some(bitcode)).map(drop)
    }

    /// Runs a command and collects what it prints.
    pub fn capture(&self, command: &mut Command, input: Option<&[u8]>) -> Result<Output> {
        self.announce(command);
        let program = command.get_program().to_string_lossy().into_owned();
        // Otherwise a crash of Clang leaves the symbolizer's temporary files behind.
        command.env("LLVM_DISABLE_SYMBOLIZATION", "1");
        command.stdout(Stdio::piped()).stderr(Stdio::piped()).stdin(if input.is_some() {
            Stdio::piped()
        } else {
            Stdio::inherit()
        });
        let mut child = command.spawn().map_err(|error| cannot_run(&program, &error))?;
        let pipe = child.stdin.take().zip(input);
        let output = std::thread::scope(|scope| {
            // A child that stops reading has failed, and says why itself.
            scope.spawn(|| pipe.map(|(mut pipe, input)| pipe.write_all(input)));
            child.wait_with_output()
        });
        let output = output.map_err(|error| cannot_run(&program, &error))?;
        let stderr = String::from_utf8_lossy(&output.stderr);
        if output.status.code().is_none() || stderr.contains("PLEASE submit a bug report") {
            return Err(format!("'{program}' crashed ({}):\n{}", output.status, stderr.trim_end()).into());
        }
        Ok(output)
    }

    /// Runs a command, passes its messages on, and returns its output if it succeeds.
    pub fn succeed(&self, command: &mut Command, input: Option<&[u8]>) -> Result<Vec<u8>> {
        let output = self.capture(command, input)?;
        let _ = std::io::stderr().write_all(&output.stderr);
        if output.status.success() { Ok(output.stdout) } else { Err(Failure::Reported) }
    }

    /// Runs a command with attrcc's own standard input and output.
    pub fn hand_over(&self, command: &mut Command) -> Result<()> {
        self.announce(command);
        match command.status().map_err(|error| cannot_run(CLANG, &error))? {
            status if status.success() => Ok(()),
            status if status.code().is_some() => Err(Failure::Reported),
            status => Err(format!("'{CLANG}' crashed ({status})").into()),
        }
    }

    fn announce(&self, command: &Command) {
        if self.line.verbose {
            eprintln!("{command:?}");
        }
    }
}

fn cannot_run(program: &str, error: &std::io::Error) -> Failure {
    let package = if program == CLANG { "clang-22" } else { "binutils" };
    format!("cannot run '{program}': {error}. On Debian or Ubuntu it is in the package {package}").into()
}
