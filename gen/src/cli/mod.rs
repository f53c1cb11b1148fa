//! The `attrgen` program.
#![allow(clippy::print_stdout, clippy::print_stderr)]

use std::path::PathBuf;
use std::process::ExitCode;

use clap::Parser;

use crate::{Report, Spec};

/// Generates attribute checking, collection and lowering code from TOML specs.
#[derive(Parser)]
#[command(version)]
enum Command {
    /// Reports every problem in a spec.
    Check {
        #[arg(default_value = "specs/attrs.toml")]
        spec: PathBuf,
    },
    /// Writes all outputs.
    Generate {
        #[arg(default_value = "specs/attrs.toml")]
        spec: PathBuf,
        #[arg(long, default_value = "generated")]
        out: PathBuf,
        /// Writes nothing, and exits with 1 if an output is stale.
        #[arg(long)]
        check: bool,
    },
    /// Prints the resolved model as JSON.
    Dump {
        #[arg(default_value = "specs/attrs.toml")]
        spec: PathBuf,
    },
}

/// Runs the program.
pub fn main() -> ExitCode {
    run(Command::parse()).unwrap_or_else(|report| {
        eprint!("{report}");
        ExitCode::from(2)
    })
}

fn run(command: Command) -> Result<ExitCode, Report> {
    match command {
        Command::Check { spec } => eprint!("{}", Spec::load(spec)?.warnings()),
        Command::Dump { spec } => println!("{:#}", crate::emit::view::spec(&Spec::load(spec)?)),
        Command::Generate { spec, out, check: false } => Spec::load(spec)?.generate()?.write(out)?,
        Command::Generate { spec, out, check: true } => {
            let stale = Spec::load(spec)?.generate()?.stale(out);
            stale.iter().for_each(|path| eprintln!("stale: {}", path.display()));
            return Ok(ExitCode::from(u8::from(!stale.is_empty())));
        }
    }
    Ok(ExitCode::SUCCESS)
}
