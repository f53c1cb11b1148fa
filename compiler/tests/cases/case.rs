//! One case in one language mode.

use crate::support::{ATTRCC, CPU, OPENCL, Project, Ran, run, run_on, validate_spirv};
use libtest_mimic::{Completion, Failed};
use std::{
    collections::BTreeSet,
    fs,
    path::{Path, PathBuf},
    process::Command,
    sync::RwLock,
};

/// Running programs share this, but one that is marked `alone` has it to itself.
static DEVICES: RwLock<()> = RwLock::new(());

#[derive(Clone)]
pub struct Case {
    path: PathBuf,
    text: String,
    pub mode: String,
    /// Whether the program checks itself, and must exit with status 0.
    checks_itself: bool,
    /// Whether the diagnostics must be exactly those in the file beside the case.
    is_pinned: bool,
    /// Whether it is built with SPIR-V.
    for_opencl: bool,
}

impl Case {
    pub fn all(path: &Path, checks_itself: bool, is_pinned: bool) -> Vec<Self> {
        let text = fs::read_to_string(path).unwrap();
        let case =
            Self { path: path.to_owned(), text, mode: String::new(), checks_itself, is_pinned, for_opencl: false };
        let default: &[&str] = if checks_itself { &["2020"] } else { &["2017", "2020"] };
        let modes = Some(case.words("modes")).filter(|modes| !modes.is_empty()).unwrap_or(default.to_vec());
        modes.into_iter().map(|mode| Self { mode: mode.to_owned(), ..case.clone() }).collect()
    }

    pub fn runs(&self) -> bool {
        self.checks_itself || !self.directives("prints").is_empty()
    }

    /// What follows the keyword on each of its lines that holds in this mode.
    fn directives(&self, keyword: &str) -> Vec<&str> {
        let (keyword, mode) = (format!("// {keyword}"), format!("[{}]", self.mode));
        let rests = self.text.lines().filter_map(|line| line.strip_prefix(&keyword));
        let rests = rests.map(|rest| rest.strip_prefix(&mode).unwrap_or(rest));
        rests.filter_map(|rest| [": ", ":", " "].iter().find_map(|separator| rest.strip_prefix(separator))).collect()
    }

    fn words(&self, keyword: &str) -> Vec<&str> {
        self.directives(keyword).into_iter().flat_map(str::split_whitespace).collect()
    }

    fn files(&self) -> Vec<&str> {
        [self.path.file_name().unwrap().to_str().unwrap()].into_iter().chain(self.words("with")).collect()
    }

    /// The places marked `// kind`, as `file:line:`.
    fn marks(&self, kind: &str) -> Vec<String> {
        let endings = [format!("// {kind}"), format!("// {kind}[{}]", self.mode)];
        let in_file = |name: &str| {
            let text = fs::read_to_string(self.path.with_file_name(name)).unwrap();
            let is_marked = |line: &str| {
                !line.trim_start().starts_with("//") && endings.iter().any(|end| line.trim_end().ends_with(end))
            };
            text.lines()
                .zip(1..)
                .filter(|(line, _)| is_marked(line))
                .map(|(_, number)| format!("{name}:{number}:"))
                .collect::<Vec<_>>()
        };
        self.files().into_iter().flat_map(in_file).collect()
    }

    fn attrcc(&self) -> Command {
        let mut command = Command::new(ATTRCC);
        command
            .current_dir(self.path.parent().unwrap())
            .arg(format!("-sycl-std={}", self.mode))
            .args(self.words("flags"));
        if self.for_opencl {
            command.arg("-fsycl-targets=spir64");
        }
        if self.checks_itself {
            command.args(["-Wall", "-Wextra"]);
        }
        command
    }

    pub fn check(&self, devices: &str) -> Result<(), Failed> {
        let scratch = Project::new(&[]);
        let (errors, kernels, link_errors) =
            (self.marks("error"), self.directives("kernel"), self.directives("link-error"));
        let has_verdict = self.runs() || !kernels.is_empty() || !link_errors.is_empty() || !errors.is_empty();
        assert!(
            has_verdict || !self.marks("warning").is_empty() || !self.directives("compiles").is_empty(),
            "the case expects nothing"
        );

        // Generated cases are many, and are about the front end alone.
        let first_step = if self.is_pinned || self.runs() { "-c" } else { "--emit=kernels-json" };
        let objects: Vec<PathBuf> = self.files().iter().map(|name| scratch.path(&format!("{name}.o"))).collect();
        let compile = |(name, object)| run(self.attrcc().arg(first_step).arg(name).arg("-o").arg(object));
        let compiles: Vec<Ran> = self.files().into_iter().zip(&objects).map(compile).collect();
        let mut messages: String = compiles.iter().map(|ran| &*ran.stderr).collect();
        assert!(compiles.iter().all(|ran| matches!(ran.status, Some(0 | 1))), "attrcc crashed:\n{messages}");
        assert_eq!(compiles.iter().all(Ran::succeeded), errors.is_empty(), "wrong verdict:\n{messages}");
        expect_places(&self.marks("warning"), &messages, &["warning"]);
        expect_places(&errors, &messages, &["error", "note"]);

        if errors.is_empty() && !kernels.is_empty() {
            let report = match first_step {
                "-c" => run(self.attrcc().arg("--emit=kernels-json").arg(self.files()[0])).ok(),
                _ => fs::read_to_string(&objects[0])?,
            };
            expect_kernels(&kernels, &report);
        }
        let program = scratch.path("program");
        let link = || run(self.attrcc().args(&objects).arg("-o").arg(&program));
        if !link_errors.is_empty() {
            let output = link().failed();
            assert!(
                link_errors.iter().all(|word| output.contains(word)),
                "the link must name {link_errors:?}:\n{output}"
            );
            messages.extend(output.split_inclusive('\n').filter(|line| line.ends_with("]\n")));
        } else if errors.is_empty() && self.runs() {
            link().ok();
            self.expect_printed(&self.run(devices, &program).ok());
        }
        if self.is_pinned { self.expect_pinned(&messages) } else { Ok(()) }
    }

    /// Whether the case may run on OpenCL, and whether it is among the few that always do.
    pub fn suits_opencl(&self) -> Option<bool> {
        (self.runs() && self.directives("not on OpenCL").is_empty()).then(|| self.words("on OpenCL") == ["always"])
    }

    /// Builds the program with SPIR-V for every kernel, validates that, and runs it on an OpenCL device.
    pub fn check_on_opencl(&self) -> Result<Completion, Failed> {
        let (case, scratch) = (Self { for_opencl: true, ..self.clone() }, Project::new(&[]));
        let program = scratch.path("program");
        run(case.attrcc().arg("-Werror=kernel-left-out").args(self.files()).arg("-o").arg(&program)).ok();
        validate_spirv(&program);
        let ran = self.run(OPENCL, &program);
        let is_lack =
            |line: &&str| line.ends_with("which the device lacks") || line.contains("but the device's sizes are");
        if let Some(lack) = ran.stderr.lines().find(is_lack).filter(|_| self.suits_opencl() == Some(false)) {
            return Ok(Completion::ignored_with(lack.trim()));
        }
        self.expect_printed(&ran.ok());
        Ok(Completion::Completed)
    }

    pub fn suits_checker(&self) -> bool {
        self.checks_itself && self.directives("not checked").is_empty()
    }

    /// Builds the program with `-fsanitize=sycl`, which must find nothing.
    pub fn check_with_checker(&self) -> Result<(), Failed> {
        let scratch = Project::new(&[]);
        let program = scratch.path("program");
        run(self.attrcc().arg("-fsanitize=sycl").args(self.files()).arg("-o").arg(&program)).ok();
        let ran = self.run(CPU, &program);
        assert!(!ran.stderr.contains("-fsanitize=sycl"), "{}", ran.stderr);
        self.expect_printed(&ran.ok());
        Ok(())
    }

    fn expect_printed(&self, printed: &str) {
        if !self.directives("prints").is_empty() {
            assert_eq!(printed.lines().collect::<Vec<_>>(), self.directives("prints"));
        }
    }

    fn run(&self, devices: &str, program: &Path) -> Ran {
        let is_alone = !self.directives("alone").is_empty();
        let _held = (is_alone.then(|| DEVICES.write()), (!is_alone).then(|| DEVICES.read()));
        run_on(devices, program)
    }

    /// Compares the messages that point into the case's own files, or nowhere. `BLESS=1` rewrites the expectation.
    fn expect_pinned(&self, messages: &str) -> Result<(), Failed> {
        let is_own =
            |line: &&str| line.starts_with("attrcc: ") || self.files().iter().any(|name| line.starts_with(name));
        let is_stable = |line: &&str| !line.contains("note: in instantiation of");
        let found: String = messages.split_inclusive('\n').filter(is_own).filter(is_stable).collect();
        let pinned = self.path.with_extension(format!("{}.stderr", self.mode));
        if std::env::var_os("BLESS").is_some() {
            let _ = fs::remove_file(&pinned);
            if !found.is_empty() {
                fs::write(&pinned, &found)?;
            }
        }
        let expected = fs::read_to_string(pinned).unwrap_or_default();
        if found == expected { Ok(()) } else { Err(format!("expected:\n{expected}\nfound:\n{found}").into()) }
    }
}

fn expect_places(places: &[String], messages: &str, levels: &[&str]) {
    for place in places {
        let points_there =
            |line: &str| line.starts_with(place) && levels.iter().any(|level| line.contains(&format!(": {level}: ")));
        assert!(messages.lines().any(points_there), "no {levels:?} at {place}\n{messages}");
    }
}

fn expect_kernels(expected: &[&str], report: &str) {
    let report: serde_json::Value = serde_json::from_str(report).unwrap();
    let text = |value: &serde_json::Value| value.as_str().map_or_else(|| value.to_string(), str::to_owned);
    for line in expected {
        let (name, listed) = line.split_once(':').unwrap();
        let listed = listed.replace(", ", ",");
        let wanted: BTreeSet<String> =
            listed.split_whitespace().filter(|word| *word != "none").map(str::to_owned).collect();
        let mut kernels = report["kernels"].as_array().unwrap().iter();
        let kernel = kernels.find(|kernel| text(&kernel["name"]).rsplit("::").next() == Some(name));
        let describe = |attribute: &serde_json::Value| {
            let (bare, args) =
                (text(&attribute["name"]), attribute["args"].as_array().unwrap().iter().map(text).collect::<Vec<_>>());
            match format!("{bare}(*)") {
                any if wanted.contains(&any) => any,
                _ if args.is_empty() => bare,
                _ => format!("{bare}({})", args.join(",")),
            }
        };
        let attributes = kernel.unwrap_or_else(|| panic!("no kernel {name}"))["attributes"].as_array().unwrap();
        assert_eq!(attributes.iter().map(describe).collect::<BTreeSet<_>>(), wanted, "the attributes of {name}");
    }
}
