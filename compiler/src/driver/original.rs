//! A file as the user wrote it, and the runs of Clang that read it.

use super::{clang::Clang, command_line::Input, features, scratch::Scratch};
use crate::{
    diagnostic::{Reporter, Result},
    source::Source,
};
use std::process::{Command, Output};

pub struct Original<'a> {
    clang: &'a Clang<'a>,
    input: Input,
    /// Flags that put changed copies in the place of some of the user's files.
    overlay: Vec<String>,
}

impl<'a> Original<'a> {
    /// Standard input can be read only once, so it is copied to a file.
    pub fn new(clang: &'a Clang, input: &Input, scratch: &Scratch) -> Result<Self> {
        let mut input = input.clone();
        if input.path == "-" {
            let mut text = b"#line 1 \"<stdin>\"\n".to_vec();
            std::io::Read::read_to_end(&mut std::io::stdin(), &mut text)
                .map_err(|error| format!("cannot read the input: {error}"))?;
            input.path = scratch.write("stdin", &text)?.display().to_string();
        }
        Ok(Self { clang, input, overlay: Vec::new() })
    }

    /// Clang, about to read the file.
    pub fn reading(&self) -> Command {
        let mut command = self.clang.reading(&self.input);
        command.args(&self.overlay);
        command
    }

    /// The definitions stay in the text, since a `#pragma` may use a macro.
    pub fn preprocess(&self, flags: &[impl AsRef<std::ffi::OsStr>]) -> Result<Output> {
        if self.input.is_preprocessed() {
            let path = &self.input.path;
            let stdout = std::fs::read(path).map_err(|error| format!("cannot read '{path}': {error}"))?;
            return Ok(Output { status: Default::default(), stdout, stderr: Vec::new() });
        }
        self.clang.capture(self.reading().args(flags).args(["-E", "-dD", "-o", "-"]), None)
    }

    /// Makes the tests for our attributes true from now on. Returns whether there are any, which outdates `source`.
    pub fn answer_feature_tests(&mut self, source: &Source, scratch: &Scratch) -> Result<bool> {
        if self.input.is_preprocessed() {
            return Ok(false);
        }
        let reporter = Reporter::new(&self.clang.line.policy, Some(&source.lines));
        for (index, (file, text)) in features::inspect(source, &reporter).iter().enumerate() {
            let copy = scratch.write(&format!("overlay{index}"), text)?;
            let pair = format!("{file};{}", copy.display());
            self.overlay.extend(["-Xclang", "-remap-file", "-Xclang", &pair].map(str::to_owned));
        }
        reporter.checkpoint()?;
        Ok(!self.overlay.is_empty())
    }

    /// All that Clang has to say about the file.
    pub fn messages(&self) -> Result<String> {
        let flags = ["-fsyntax-only", "-ferror-limit=0", "-Wno-fatal-errors"];
        Ok(String::from_utf8_lossy(&self.clang.capture(self.reading().args(flags), None)?.stderr).into_owned())
    }
}
