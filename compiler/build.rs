//! Finds LLVM and Clang, links LLVM and builds the device's helpers.

use std::{env, path::Path, process::Command};

const ADVICE: &str = "attrcc needs LLVM 22 and Clang 22. On Debian or Ubuntu, install the packages llvm-22-dev and \
                      clang-22. Elsewhere, install both and set LLVM_CONFIG to the path of their llvm-config.";

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-env-changed=LLVM_CONFIG");
    if let Err(cause) = configure() {
        println!("cargo::error={cause}. {ADVICE}");
    }
}

fn configure() -> Result<(), String> {
    let candidates = match env::var("LLVM_CONFIG") {
        Ok(path) => vec![path],
        Err(_) => vec!["llvm-config-22".to_owned(), "llvm-config".to_owned()],
    };
    let config = candidates
        .iter()
        .find(|config| ask(config, "--version").is_ok_and(|version| version.starts_with("22.")))
        .ok_or_else(|| format!("LLVM 22 was not found (tried {})", candidates.join(", ")))?;
    let libdir = ask(config, "--libdir")?;
    let clang = Path::new(&ask(config, "--bindir")?).join("clang++");
    for needed in [&Path::new(&libdir).join("libLLVM.so"), &clang] {
        if !needed.exists() {
            return Err(format!("{} is missing", needed.display()));
        }
    }
    println!("cargo::rustc-link-search=native={libdir}");
    println!("cargo::rustc-link-lib=dylib=LLVM");
    println!("cargo::rustc-link-arg=-Wl,-rpath,{libdir}");
    println!("cargo::rustc-env=ATTRCC_CLANG={}", clang.display());
    compile_support(&clang)
}

/// Compiles the helpers that device code may call.
fn compile_support(clang: &Path) -> Result<(), String> {
    const SOURCE: &str = "src/lower/support.c";
    println!("cargo::rerun-if-changed={SOURCE}");
    let flags = "-x c -c -emit-llvm -O2 -Xclang -disable-llvm-passes -ffreestanding -fno-math-errno -fPIC -o";
    let output = Path::new(&env::var_os("OUT_DIR").unwrap_or_default()).join("support.bc");
    let status = Command::new(clang).args(flags.split(' ')).arg(output).arg(SOURCE).status();
    if status.is_ok_and(|status| status.success()) { Ok(()) } else { Err(format!("Clang failed on {SOURCE}")) }
}

fn ask(config: &str, question: &str) -> Result<String, String> {
    let output = Command::new(config).arg(question).output().map_err(|error| format!("{config}: {error}"))?;
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
