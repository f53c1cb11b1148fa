//! Runs programs through generated code. `driver.rs` is the compiler, and says what a program looks like.

mod cpp;
mod mutations;
mod specs;
mod uses;

use std::fs::File;
use std::process::Command;

use super::{Outcome, Project, pin, run, test_folder};

/// How many seeds a test tries: `usual`, unless the environment variable `SEEDS` says.
fn seeds(usual: u64) -> u64 {
    std::env::var("SEEDS").map_or(usual, |count| count.parse().unwrap())
}

impl Project {
    /// Builds `driver.rs` with the Rust of a spec, as the program `rust-driver`.
    fn build_rust_driver(&self, spec: &str) {
        self.write("spec.toml", spec).attrgen("generate spec.toml --rust-only").expect(0, "");
        let head = "#[allow(dead_code, unused_imports)]\n#[path = \"generated/src/lib.rs\"]\nmod attrs;\n";
        self.write("main.rs", [head, include_str!("driver.rs")].concat());
        self.run("rustc", "--edition 2024 -D warnings main.rs -o rust-driver").expect(0, "");
    }

    /// What a driver prints for some programs.
    fn drive(&self, driver: &str, programs: &str) -> String {
        let input = File::open(self.write("programs", programs).path("programs")).unwrap();
        run(Command::new(self.path(driver)).stdin(input)).expect(0, "")
    }

    fn dump(&self, spec: &str) -> serde_json::Value {
        serde_json::from_str(&self.write("dumped.toml", spec).attrgen("dump dumped.toml").expect(0, "")).unwrap()
    }
}

#[test]
fn programs_get_the_pinned_verdicts() {
    let (project, programs) = (Project::new(), include_str!("language.programs"));
    project.build_rust_driver(include_str!("../compile/language.toml"));
    let output = project.drive("rust-driver", programs);
    let both = programs.split_terminator("\nend\n").zip(output.split_terminator("\nend\n"));
    let text = both.map(|(program, output)| format!("> {}\n{output}\n\n", program.replace('\n', "\n> "))).collect();
    pin(&test_folder().join("programs/language"), Outcome { status: 0, text });
}
