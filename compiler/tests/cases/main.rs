//! Makes a test of each file under tests/cases, tests/run and generated/cases, and of one example.
//! tests/README.md has the format.

mod case;
#[path = "../support/mod.rs"]
mod support;

use case::Case;
use libtest_mimic::{Arguments, Trial};
use support::{CPU, GPU, HAS_GPU, OPENCL_DRIVERS, Project, files, root, sources};

fn main() {
    let mut trials = Vec::new();
    for folder in ["tests/cases", "tests/run", "generated/cases", "examples/launch-library"] {
        for path in sources(&root().join(folder)).iter().filter(|path| !path.to_string_lossy().ends_with(".part.cpp")) {
            for case in Case::all(path, folder == "tests/run", folder == "tests/cases") {
                let name = format!("{}[{}]", path.strip_prefix(root()).unwrap().display(), case.mode);
                if case.runs() {
                    let case = case.clone();
                    trials.push(
                        Trial::test(format!("{name} on a GPU"), move || case.check(GPU)).with_ignored_flag(!*HAS_GPU),
                    );
                }
                if let Some(is_always) = case.suits_opencl() {
                    let case = case.clone();
                    let trial = Trial::ignorable_test(format!("{name} on OpenCL"), move || case.check_on_opencl());
                    trials.push(trial.with_ignored_flag(!is_always || OPENCL_DRIVERS.is_none()));
                }
                if case.suits_checker() {
                    let case = case.clone();
                    let trial = Trial::test(format!("{name} under the checker"), move || case.check_with_checker());
                    trials.push(trial.with_ignored_flag(true));
                }
                trials.push(Trial::test(name, move || case.check(CPU)));
            }
        }
    }
    for script in files(&root().join("tests/cases"), "sh") {
        let name = script.strip_prefix(root()).unwrap().display().to_string();
        let needs_opencl = std::fs::read_to_string(&script).unwrap().lines().any(|line| line == "# on OpenCL");
        let trial = Trial::test(name, move || {
            let project = Project::new(&[]);
            let drivers = OPENCL_DRIVERS.as_ref().filter(|_| needs_opencl);
            let drivers = drivers.map_or(String::new(), |folder| format!("OCL_ICD_VENDORS='{}'", folder.display()));
            let (here, script) = (script.parent().unwrap().display(), script.display());
            let printed =
                project.sh(&format!("{drivers} HERE='{here}' ONEAPI_DEVICE_SELECTOR='{CPU}' bash -e '{script}'")).ok();
            assert_eq!(printed.lines().last(), Some("ok"), "{printed}");
            Ok(())
        });
        trials.push(trial.with_ignored_flag(needs_opencl && OPENCL_DRIVERS.is_none()));
    }
    if !*HAS_GPU && !Arguments::from_args().list {
        println!("This machine has no NVIDIA GPU: the tests \"on a GPU\" are skipped.");
    }
    if OPENCL_DRIVERS.is_none() && !Arguments::from_args().list {
        println!("No OpenCL driver is installed for the tests: those \"on OpenCL\" are skipped.");
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
