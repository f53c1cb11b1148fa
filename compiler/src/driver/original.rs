//! A file as the user wrote it, and the runs of Clang that read it.

use super::{
    clang::{ALL_ERRORS, Clang},
    command_line::Input,
    flags,
    overlay::Overlay,
    scratch::Scratch,
};
use crate::{
    diagnostic::{self, Result},
    source::{Source, Written},
};
use std::{
    fs,
    io::{self, Read},
    os::unix::fs::FileTypeExt,
    process::{Command, Output},
};

#[derive(Clone)]
pub struct Original<'a> {
    clang: &'a Clang<'a>,
    input: Input,
    overlay: Overlay,
    /// The flags that define a device's macros.
    macros: Vec<String>,
    /// Whether a pragma names one of attrcc's warnings, which Clang does not know.
    names_our_warning: bool,
    /// Whether the input is a copy of what came through a pipe.
    is_copy: bool,
    /// Whether it is a C++20 module unit. Nothing may come before such a file's `module`, not even the prelude.
    pub is_module: bool,
}

impl<'a> Original<'a> {
    /// Standard input or a pipe can be read only once, so it is copied to a file.
    pub fn new(clang: &'a Clang, input: &Input, scratch: &Scratch) -> Result<Self> {
        let (mut input, is_stdin) = (input.clone(), input.path == "-");
        let is_copy = is_stdin || fs::metadata(&input.path).is_ok_and(|found| found.file_type().is_fifo());
        if is_copy {
            let mut text = format!("#line 1 {:?}\n", if is_stdin { "<stdin>" } else { &input.path }).into_bytes();
            let read = if is_stdin {
                io::stdin().read_to_end(&mut text)
            } else {
                fs::File::open(&input.path).and_then(|mut pipe| pipe.read_to_end(&mut text))
            };
            read.map_err(|error| format!("cannot read the input: {error}"))?;
            input.path = scratch.write("stdin", &text)?.display().to_string();
        }
        let text = Written::load(&input.path).unwrap_or_default();
        let tokens = Written::new(&text).tokens;
        let keyword = usize::from(tokens.get(0) == "export");
        let is_module =
            tokens.get(keyword) == "module" && (tokens.get(keyword + 1) == ";" || tokens.is_word(keyword + 1));
        Ok(Self {
            clang,
            input,
            overlay: Overlay::default(),
            macros: Vec::new(),
            names_our_warning: false,
            is_copy,
            is_module,
        })
    }

    /// The same file as a device sees it.
    pub fn with_macros(&self, macros: Vec<String>) -> Self {
        Self { macros, ..self.clone() }
    }

    /// Clang, about to read the file, with those of the user's flags that `keep` accepts.
    pub fn reading(&self, keep: impl Fn(&str) -> bool) -> Command {
        let mut command = self.clang.command_with(keep);
        command.args(&self.macros).args(self.names_our_warning.then_some("-Wno-unknown-pragmas"));
        if !self.is_module {
            self.clang.add_prelude(&mut command);
        }
        // Clang looks in the working directory for the headers that standard input names in quotes.
        command.args(["-iquote", "."].iter().filter(|_| self.is_copy));
        self.clang.add_input(&mut command, &self.input);
        command.args(&self.overlay.flags);
        command
    }

    /// A command that reads the file for attrcc's own use, and not to make something that the user asked for.
    fn inspecting(&self) -> Command {
        let unwanted = [flags::garbles_messages, flags::imports_headers, flags::writes_front_end_file];
        self.reading(|flag| !unwanted.iter().any(|is_unwanted| is_unwanted(flag)))
    }

    /// Preprocesses the file. Its `#define`s stay in the output, since later steps need to know which words are macros.
    pub fn preprocess(&self, flags: &[impl AsRef<std::ffi::OsStr>]) -> Result<Output> {
        if self.input.is_preprocessed() {
            let path = &self.input.path;
            let stdout = std::fs::read(path).map_err(|error| format!("cannot read '{path}': {error}"))?;
            return Ok(Output { status: Default::default(), stdout, stderr: Vec::new() });
        }
        self.clang.capture(self.inspecting().args(flags).args(["-E", "-dD", "-o", "-"]), None)
    }

    /// Reads what `preprocess` gave.
    pub fn source<'t>(&self, text: &'t [u8]) -> Source<'t> {
        let mut source = if self.input.is_preprocessed() { Source::new(text) } else { Source::printed(text) };
        source.lines.prefix_maps = self.clang.line.flags().filter_map(|flag| flags::prefix_map(&flag[0])).collect();
        source
    }

    /// Has Clang read changed copies of some files from now on. It is also kept quiet about pragmas that name
    /// attrcc's warnings. Returns whether there are new copies, which outdates `source`.
    pub fn adapt(&mut self, source: &Source, scratch: &Scratch) -> Result<bool> {
        self.names_our_warning = diagnostic::names().any(|name| source.lines.mentions_warning(name));
        Ok(!source.is_input && self.overlay.extend(source, scratch)?)
    }

    /// Whether this is the file as the host sees it.
    pub fn is_hosts(&self) -> bool {
        self.macros.is_empty()
    }

    /// Clang's bitcode for the file, in which attrcc's attributes do nothing, or else Clang's first error.
    pub fn bitcode(&self, flags: &[&str]) -> Result<std::result::Result<Vec<u8>, String>> {
        let mut command = self.inspecting();
        command.args(["-c", "-emit-llvm", "-fno-lto", "-g0", "-Xclang", "-disable-llvm-passes", "-o", "-"]);
        let output = self.clang.capture(command.args(flags).arg("-fno-color-diagnostics"), None)?;
        let messages = String::from_utf8_lossy(&output.stderr);
        let error = messages.lines().find(|line| line.contains("error: ")).unwrap_or_default().to_owned();
        Ok(if output.status.success() { Ok(output.stdout) } else { Err(error) })
    }

    /// All that Clang has to say about the file.
    pub fn messages(&self) -> Result<String> {
        Ok(String::from_utf8_lossy(&self.clang.capture(self.inspecting().args(ALL_ERRORS), None)?.stderr).into_owned())
    }
}
