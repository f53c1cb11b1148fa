//! `--help`, and the shell completions that are made from it.

use crate::backend::Target;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shell {
    Bash,
    Zsh,
    Fish,
}

pub const SHELLS: [(&str, Shell); 3] = [("bash", Shell::Bash), ("zsh", Shell::Zsh), ("fish", Shell::Fish)];

/// The back ends' own lines go in place of `{targets}` and `{modules}`.
const HELP: &str = "\
attrcc compiles SYCL C++ for NVIDIA GPUs, OpenCL devices and the CPU.

Usage: attrcc [FLAGS] FILES

Use it as you would clang++, whose flags it takes:

    attrcc -O2 main.cpp -o app && ./app

A program holds code for NVIDIA GPUs and the CPU, and picks a GPU if there is one. To choose,
set ONEAPI_DEVICE_SELECTOR to cuda:* or *:cpu when you run it.

Language and targets:
  -sycl-std=2020                     SYCL 2020, the default
  -sycl-std=2017                     SYCL 1.2.1's rules for attributes; 121 is the same
{targets}  -fsycl-single-pass                 never define __SYCL_DEVICE_ONLY__: devices get the host's text
  -fsycl                             accepted and ignored, as are most of DPC++'s flags

Looking at kernels (to standard output, or to -o FILE):
  --explain-kernels                  which attributes reach each kernel, which do not, and why
  --emit=kernels-json                names, attributes and parameters as JSON
  --emit=integration-header          the same as a C++ header
  --emit=llvm                        device code as portable LLVM IR
{modules}  -Rpass=kernel                      say which kernels are vectorised for the CPU
  -Rpass-missed=kernel               say which are not, and why

Diagnostics:
  -fsanitize=sycl                    run kernels on the CPU, and report races and invalid accesses
  -Wno-NAME                          turn off the warning whose name a message ends in
  -Werror=NAME                       make it an error

This installation:
  --doctor                           check Clang, libdevice, the runtime and the devices
  --completions=bash                 print shell completions; also zsh and fish
  --version                          print the version
  --help                             print this text
";

pub fn text() -> String {
    let facts = || Target::all().map(Target::facts);
    let modules = Target::all().flat_map(|target| target.facts().module.iter().chain(target.backend().binary_format()));
    let modules: String =
        modules.map(|each| format!("  --emit={:<27} device code as {}\n", each.name, each.title)).collect();
    HELP.replace("{targets}", &facts().map(|facts| facts.help).collect::<String>()).replace("{modules}", &modules)
}

/// The flags that the help lists, up to any placeholder.
fn flags(help: &str) -> impl Iterator<Item = &str> {
    let listed =
        help.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next().filter(|word| word.starts_with('-')));
    listed.map(|flag| flag.trim_end_matches(|character: char| character.is_ascii_uppercase()))
}

pub fn completions(shell: Shell) -> String {
    let warnings = crate::diagnostic::names().flat_map(|name| [format!("-Wno-{name}"), format!("-Werror={name}")]);
    let words = flags(&text()).map(str::to_owned).chain(warnings).collect::<Vec<_>>().join(" ");
    match shell {
        Shell::Bash => format!(
            "_attrcc() {{\n  local word=${{COMP_LINE:0:COMP_POINT}}\n  word=${{word##* }}\n  [[ $word == -* ]] || return\n  \
             COMPREPLY=($(compgen -W '{words}' -- \"$word\"))\n  \
             if [[ $word == *=* ]]; then COMPREPLY=(\"${{COMPREPLY[@]#*=}}\"); fi\n}}\ncomplete -o default -F _attrcc attrcc\n"
        ),
        Shell::Zsh => format!("#compdef attrcc\nif [[ $PREFIX == -* ]]; then compadd -- {words}; else _files; fi\n"),
        Shell::Fish => format!("complete -c attrcc -n 'string match -q -- \"-*\" (commandline -ct)' -a '{words}'\n"),
    }
}
