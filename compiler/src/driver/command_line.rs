//! Sorts a C++ compiler's arguments by the step that takes them.

use super::flags;
use crate::{
    backend::{Request, Settings, Target},
    diagnostic::{Format, Policy},
};
use std::{io::IsTerminal, path::PathBuf};

/// How deeply response files may name each other. It only stops one that names itself.
const MAX_RESPONSE_DEPTH: usize = 16;

/// How far to go, and what to produce.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Goal {
    #[default]
    Link,
    Object,
    Assembly,
    Preprocess,
    Check,
    /// A module's interface.
    Precompile,
    Print(Report),
    Help,
    Version,
    Doctor,
    Completions(super::help::Shell),
}

/// What can be printed about a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Report {
    KernelsJson,
    IntegrationHeader,
    Llvm,
    /// What a target's back end makes, such as PTX.
    Module(Target),
    /// The same as machine code.
    Binary(Target),
    Explanation,
}

/// The values of `--emit`.
fn emit_kinds() -> Vec<(&'static str, Report)> {
    let portable = [
        ("kernels-json", Report::KernelsJson),
        ("integration-header", Report::IntegrationHeader),
        ("llvm", Report::Llvm),
    ];
    let modules =
        Target::all().filter_map(|target| Some((target.facts().module.as_ref()?.name, Report::Module(target))));
    let binaries =
        Target::all().filter_map(|target| Some((target.backend().binary_format()?.name, Report::Binary(target))));
    portable.into_iter().chain(modules).chain(binaries).collect()
}

/// An argument whose place among the others matters to the linker.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Item {
    Source(Input),
    Linker(String),
}

/// A file to compile.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Input {
    pub path: String,
    /// What `-x` said, or else what the extension says for C++.
    pub language: Option<String>,
}

impl Input {
    pub fn is_cpp(&self) -> bool {
        matches!(self.language.as_deref(), Some("c++" | "c++-cpp-output" | "c++-header" | "c++-module"))
    }

    /// Whether it is to be precompiled, and gives the linker nothing.
    pub fn is_header(&self) -> bool {
        self.language.as_deref().is_some_and(|language| language.ends_with("-header"))
    }

    pub fn is_preprocessed(&self) -> bool {
        self.language.as_deref() == Some("c++-cpp-output")
    }
}

/// The arguments, sorted.
#[derive(Debug, Default)]
pub struct CommandLine {
    pub goal: Goal,
    pub output: Option<String>,
    pub items: Vec<Item>,
    /// For the steps that read the user's files: search paths and macros.
    pub preprocessor: Vec<String>,
    /// For the one run that preprocesses: `-MD`, `-H` and their relatives.
    pub dependencies: Vec<String>,
    /// For every run of Clang.
    pub common: Vec<String>,
    pub sycl_std: Option<String>,
    pub cuda_path: Option<PathBuf>,
    pub settings: Settings,
    pub policy: Policy,
    pub verbose: bool,
    /// Whether devices get the host's text, whatever macros it tests.
    pub single_pass: bool,
    /// For each flag that does nothing for a file with SYCL code, though its user would expect it to: a message.
    pub ignored: Vec<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Step {
    Preprocessor,
    Dependencies,
    Linker,
    Common,
}

/// The flags that take a value, which is the next argument unless it is joined on.
const WITH_VALUE: [(Step, &[&str]); 4] = [
    (
        Step::Preprocessor,
        &[
            "-I",
            "-D",
            "-U",
            "-isystem",
            "-iquote",
            "-idirafter",
            "-include-pch",
            "-include",
            "-imacros",
            "-iprefix",
            "-iwithprefixbefore",
            "-iwithprefix",
            "-cxx-isystem",
            "-ivfsoverlay",
            "-isystem-after",
            "-iwithsysroot",
            "-Xpreprocessor",
            "--define-macro",
            "--undefine-macro",
            "--include-directory",
        ],
    ),
    (Step::Dependencies, &["-MF", "-MT", "-MQ", "-MJ", "--serialize-diagnostics"]),
    (Step::Linker, &["-l", "-L", "-Xlinker", "-T", "-z", "-u", "-rpath"]),
    (
        Step::Common,
        &[
            "-Xclang",
            "-mllvm",
            "-Xassembler",
            "-target",
            "--sysroot",
            "-isysroot",
            "--param",
            "-B",
            "--config",
            "-resource-dir",
            "-dumpdir",
            "-Xarch_host",
            "-Xopenmp-target",
            "-Xanalyzer",
        ],
    ),
];

/// As with `clang++`, a `.c` file is C++.
const CPP_EXTENSIONS: [&str; 9] = ["cpp", "cc", "cxx", "C", "c++", "cp", "CPP", "c", "sycl"];
const HEADER_EXTENSIONS: [&str; 5] = ["h", "hpp", "hh", "hxx", "H"];
const MODULE_EXTENSIONS: [&str; 4] = ["cppm", "ccm", "cxxm", "c++m"];
const OTHER_SOURCE_EXTENSIONS: [&str; 6] = ["s", "S", "i", "ll", "bc", "pcm"];

impl CommandLine {
    pub fn parse(arguments: Vec<String>) -> Result<Self, String> {
        let mut line = Self::default();
        line.policy.colour = std::io::stderr().is_terminal() && std::env::var_os("NO_COLOR").is_none();
        let mut language = None;
        let mut for_devices = Vec::new();
        let mut rest = expand(arguments, 0)?.into_iter();
        while let Some(argument) = rest.next() {
            let mut value_of = |flag: &str| match &argument[flag.len()..] {
                "" => rest.next().ok_or_else(|| format!("'{flag}' needs a value")),
                joined => Ok(joined.to_owned()),
            };
            let with_value = WITH_VALUE.iter().find_map(|(step, flags)| {
                let fitting = flags.iter().filter(|flag| argument.starts_with(**flag) && argument != "-undef");
                Some((*step, *fitting.max_by_key(|flag| flag.len())?))
            });
            match (&*argument, with_value) {
                (path, _) if path == "-" || !path.starts_with('-') => line.add_input(argument, &language),
                ("-lsycl" | "-l:libsycl.so", _) => {}
                (flag @ ("-fp-model" | "-fsycl-default-sub-group-size"), _) => {
                    line.sycl_flag(&format!("{flag}={}", value_of(flag)?))?;
                }
                ("-xHost" | "-xhost", _) => line.other_flag("-march=native".to_owned()),
                // When a build tool runs attrcc as a launcher, the next argument is the compiler that it would have
                // run.
                ("--instead-of", _) => drop(value_of("--instead-of")?),
                (flag, _)
                    if flag.starts_with("-Xsycl-target-")
                        || matches!(flag, "-Xs" | "-Xcuda-ptxas" | "-Xarch_device") =>
                {
                    let value = rest.next().ok_or_else(|| format!("'{flag}' needs a value"))?;
                    for_devices.extend(value.split_whitespace().map(str::to_owned));
                }
                (flag, _) if flag.starts_with("-o") => line.output = Some(value_of("-o")?),
                (flag, _) if flag.starts_with("-x") => language = Some(value_of("-x")?).filter(|name| name != "none"),
                (whole, Some((step, flag))) if whole == flag => {
                    let value = value_of(flag)?;
                    line.add_pair(step, argument, value, &mut rest);
                }
                (_, Some((step, _))) => line.add(step, argument),
                (flag, None) if line.goal_flag(flag)? || line.sycl_flag(flag)? => {}
                _ => line.other_flag(argument),
            }
        }
        line.device_flags(for_devices)?;
        // A GPU's module is the same with the checker, which is only for the CPU.
        line.settings.backend.checks &= !matches!(line.goal, Goal::Print(Report::Module(_) | Report::Binary(_)));
        if line.settings.backend.checks {
            line.settings.choose_checker();
        }
        if let Goal::Print(Report::Module(target)) = line.goal
            && target.facts().is_optional
        {
            // Otherwise the target might have no text, or its errors would go unreported.
            line.settings.request(target, Request::Demand);
        }
        line.ignored.extend(Target::all().filter_map(|target| target.backend().caveat(&line.settings.backend)));
        Ok(line)
    }

    /// Takes the words that were meant for a device's compiler alone.
    fn device_flags(&mut self, words: Vec<String>) -> Result<(), String> {
        let mut words = words.into_iter().filter(|word| word != "-Xcuda-ptxas");
        while let Some(word) = words.next() {
            match word.trim_start_matches('-').split_once('=').unwrap_or((word.trim_start_matches('-'), "")) {
                ("maxrregcount", "") => self.settings.limit_registers(&words.next().unwrap_or_default())?,
                ("maxrregcount", count) => self.settings.limit_registers(count)?,
                ("v" | "verbose", _) => self.settings.backend.shows_resources = true,
                (flag @ ("O2" | "O3"), _) => self.settings.tools.optimise_devices(&flag[1..]),
                _ if self.sycl_flag(&word)? => {}
                _ => self.ignored.push(format!("'{word}' is not passed on: it has no effect on device code")),
            }
        }
        Ok(())
    }

    /// The flags that every run of Clang takes, each with its value if that is an argument of its own.
    pub fn flags(&self) -> impl Iterator<Item = &[String]> {
        let has_value =
            |flag: &str| WITH_VALUE.iter().any(|(step, flags)| *step == Step::Common && flags.contains(&flag));
        let mut rest = &self.common[..];
        std::iter::from_fn(move || rest.split_off(..1 + usize::from(has_value(rest.first()?))))
    }

    fn add(&mut self, step: Step, argument: String) {
        match step {
            Step::Preprocessor => self.preprocessor.push(argument),
            Step::Dependencies => self.dependencies.push(argument),
            Step::Linker => self.items.push(Item::Linker(argument)),
            Step::Common => self.common.push(argument),
        }
    }

    fn add_pair(&mut self, step: Step, flag: String, value: String, rest: &mut impl Iterator<Item = String>) {
        // CMake names a precompiled header as `-Xclang -include-pch -Xclang FILE`.
        let includes = flag == "-Xclang" && value.starts_with("-include");
        // Clang's driver would look for a precompiled form of the header, and warn that the prelude comes before it.
        if flag == "-include" {
            return self.preprocessor.extend(["-Xclang".to_owned(), flag, "-Xclang".to_owned(), value]);
        }
        let arguments = [flag, value].into_iter().chain(rest.take(if includes { 2 } else { 0 }));
        arguments.for_each(|argument| self.add(if includes { Step::Preprocessor } else { step }, argument));
    }

    fn add_input(&mut self, path: String, language: &Option<String>) {
        let extension = std::path::Path::new(&path).extension().and_then(|text| text.to_str()).unwrap_or_default();
        let language = match extension {
            _ if language.is_some() => language.clone(),
            "ii" => Some("c++-cpp-output".to_owned()),
            _ if CPP_EXTENSIONS.contains(&extension) || path == "-" => Some("c++".to_owned()),
            _ if HEADER_EXTENSIONS.contains(&extension) => Some("c++-header".to_owned()),
            _ if MODULE_EXTENSIONS.contains(&extension) => Some("c++-module".to_owned()),
            _ if OTHER_SOURCE_EXTENSIONS.contains(&extension) => None,
            _ => return self.items.push(Item::Linker(path)),
        };
        self.items.push(Item::Source(Input { path, language }));
    }

    fn goal_flag(&mut self, flag: &str) -> Result<bool, String> {
        let goal = match flag.split_once('=').unwrap_or((flag, "")) {
            ("-c", _) => Goal::Object,
            ("-S", _) => Goal::Assembly,
            ("-E", _) => Goal::Preprocess,
            ("-M" | "-MM", _) => {
                self.dependencies.push(flag.to_owned());
                Goal::Preprocess
            }
            ("-fsyntax-only", _) => Goal::Check,
            ("--precompile", _) => Goal::Precompile,
            ("--emit", kind) => Goal::Print(choose("--emit", kind, &emit_kinds())?),
            ("--explain-kernels", _) => Goal::Print(Report::Explanation),
            ("--help" | "-help" | "-h", _) => Goal::Help,
            ("--version", _) => Goal::Version,
            ("--doctor", _) => Goal::Doctor,
            ("--completions", shell) => Goal::Completions(choose("--completions", shell, &super::help::SHELLS)?),
            _ => return Ok(false),
        };
        // As in Clang, the flag that stops earliest wins.
        if goal != Goal::Object || self.goal == Goal::Link {
            self.goal = goal;
        }
        Ok(true)
    }

    /// Takes one of DPC++'s flags, which Clang must not see.
    fn sycl_flag(&mut self, flag: &str) -> Result<bool, String> {
        match flag.split_once('=').unwrap_or((flag, "")) {
            ("-sycl-std", version) => self.sycl_std = Some(version.replace('.', "")),
            ("-fsycl-targets", targets) => self.settings.choose_targets(targets)?,
            (name, value) if self.settings.take_target_flag(name, value)? => {}
            ("-fsycl-default-sub-group-size", size) => self.settings.choose_sub_group(size)?,
            ("-fsycl-single-pass" | "-fno-sycl-single-pass", _) => self.single_pass = !flag.starts_with("-fno-"),
            (name @ ("-fsanitize" | "-fno-sanitize"), list) => self.sanitizers(name, list),
            ("--cuda-path", path) => self.cuda_path = Some(path.into()),
            ("-fp-model", model) => self.other_flag(format!("-ffp-model={model}")),
            ("-qopenmp" | "-fiopenmp", _) => self.other_flag("-fopenmp".to_owned()),
            ("-fsycl-device-only" | "-fsycl-host-compiler", _) => {
                return Err(format!(
                    "'{flag}' is not supported: attrcc compiles a file's host and device code together"
                ));
            }
            _ if self.settings.choose_precision(flag) => {}
            ("-fsycl-pstl-offload", device) if device != "off" => {
                self.ignored
                    .push(format!("'{flag}' is not supported: the standard parallel algorithms run on the host"));
            }
            ("-fsycl-link", _) => {
                self.ignored.push(format!("'{flag}' is not supported: attrcc links device code with the program"))
            }
            ("-fpreview-breaking-changes" | "-flink-huge-device-code" | "-ipo" | "-no-ipo" | "-qopt-report", _) => {}
            ("-Wno-incorrect-sub-group-size", _) => self.other_flag("-Wno-unsupported-sub-group-size".to_owned()),
            (name, _) if name.starts_with("-Wsycl-") || name.starts_with("-Wno-sycl-") => {}
            (name, _) if name.starts_with("-fsycl") || name.starts_with("-fno-sycl") => {}
            _ => return Ok(false),
        }
        Ok(true)
    }

    /// Takes the checker out of a list of sanitizers, and leaves the others to Clang.
    fn sanitizers(&mut self, flag: &str, list: &str) {
        let (ours, others): (Vec<&str>, Vec<&str>) = list.split(',').partition(|&name| name == "sycl");
        let is_on = flag == "-fsanitize";
        if !ours.is_empty() || !is_on && others.contains(&"all") {
            self.settings.backend.checks = is_on;
        }
        if !others.is_empty() {
            self.other_flag(format!("{flag}={}", others.join(",")));
        }
    }

    /// Whether the last `-O` flag asks for any optimisation.
    pub fn optimises(&self) -> bool {
        self.common.iter().rfind(|flag| flag.starts_with("-O")).is_some_and(|level| level != "-O0")
    }

    fn other_flag(&mut self, flag: String) {
        let step = match &*flag {
            "-MD" | "-MMD" | "-MP" | "-MG" => Step::Dependencies,
            _ if flag.starts_with("-Wp,-M") => Step::Dependencies,
            _ if flag == "-H" || flags::shapes_printed_text(&flag) => Step::Dependencies,
            _ if flag.starts_with("-Wp,") => Step::Preprocessor,
            _ if flag.starts_with("-Wl,") => Step::Linker,
            _ => Step::Common,
        };
        match &*flag {
            "-v" => self.verbose = true,
            "-fcolor-diagnostics" | "-fdiagnostics-color" | "-fdiagnostics-color=always" => self.policy.colour = true,
            "-fno-color-diagnostics" | "-fdiagnostics-color=never" => self.policy.colour = false,
            "-fdiagnostics-format=clang" => self.policy.format = Format::Clang,
            "-fdiagnostics-format=msvc" => self.policy.format = Format::Msvc,
            "-fdiagnostics-format=vi" => self.policy.format = Format::Vi,
            "-ftrapv" => self.ignored.push(format!("'{flag}' has no effect on optimised kernels")),
            _ => self.settings.observe(&flag),
        }
        if self.policy.apply(&flag).is_some_and(|name| crate::diagnostic::names().any(|ours| ours == name)) {
            self.common.push("-Wno-unknown-warning-option".to_owned());
        }
        self.add(step, flag);
    }

    pub fn inputs(&self) -> impl Iterator<Item = &Input> {
        self.items.iter().filter_map(|item| if let Item::Source(input) = item { Some(input) } else { None })
    }
}

fn choose<T: Copy>(flag: &str, given: &str, choices: &[(&str, T)]) -> Result<T, String> {
    let names: Vec<&str> = choices.iter().map(|choice| choice.0).collect();
    let chosen = choices.iter().find(|choice| choice.0 == given).map(|choice| choice.1);
    chosen.ok_or_else(|| format!("'{flag}=' takes one of {}, not '{given}'", names.join(", ")))
}

/// Replaces each `@FILE` with the arguments in that file.
fn expand(arguments: Vec<String>, depth: usize) -> Result<Vec<String>, String> {
    let mut expanded = Vec::new();
    for argument in arguments {
        let Some(path) = argument.strip_prefix('@') else {
            expanded.push(argument);
            continue;
        };
        if depth == MAX_RESPONSE_DEPTH {
            return Err(format!("response files are nested more than {MAX_RESPONSE_DEPTH} deep at '{path}'"));
        }
        let text = std::fs::read_to_string(path).map_err(|error| format!("cannot read '{path}': {error}"))?;
        let words = shlex::split(&text.trim_start_matches('\u{feff}').replace("\r\n", "\n"));
        expanded.extend(expand(words.ok_or_else(|| format!("'{path}' has an unclosed quote"))?, depth + 1)?);
    }
    Ok(expanded)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> CommandLine {
        CommandLine::parse(shlex::split(text).unwrap()).unwrap()
    }

    #[test]
    fn flags_go_to_their_steps() {
        let line = parse("-I inc -DA=1 -O2 -MD -MF a.d -c a.cpp -o a.o -Wl,-z,now -l m b.o -x c c.txt");
        assert_eq!(line.preprocessor, ["-I", "inc", "-DA=1"]);
        assert_eq!(line.dependencies, ["-MD", "-MF", "a.d"]);
        assert_eq!(line.common, ["-O2"]);
        assert_eq!((line.goal, line.output.as_deref()), (Goal::Object, Some("a.o")));
        assert_eq!(line.inputs().map(Input::is_cpp).collect::<Vec<_>>(), [true, false]);
        assert_eq!(line.items.len(), 6);
    }

    #[test]
    fn a_default_sub_group_size_is_one_that_the_cpu_has() {
        let size = |flags| parse(flags).settings.backend.sub_group;
        assert_eq!(size("-fsycl-default-sub-group-size 32"), Some(32));
        assert_eq!(size("-fsycl-default-sub-group-size=8 -fsycl-default-sub-group-size=auto"), None);
        assert!(CommandLine::parse(vec!["-fsycl-default-sub-group-size=64".into()]).is_err());
    }

    #[test]
    fn dpcpp_flags_never_reach_clang() {
        let line = parse(
            "-fsycl -fsycl-targets=nvptx64-nvidia-cuda,spir64 -Xsycl-target-backend=nvptx64-nvidia-cuda \
             --cuda-gpu-arch=sm_90 -fsycl-unnamed-lambda -fno-sycl-id-queries-fit-in-int -sycl-std=1.2.1 -lsycl \
             -fp-model precise -ipo -Wno-sycl-target",
        );
        assert!(line.common == ["-ffp-model=precise"] && line.items.is_empty());
        let demanded: Vec<String> = line.settings.demanded.into();
        assert!(line.settings.backend.sm == Some(90) && demanded.starts_with(&["cpu".into(), "nvptx".into()]));
        assert_eq!(line.sycl_std.as_deref(), Some("121"));
    }
}
