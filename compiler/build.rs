//! Finds LLVM and Clang, links LLVM and builds the device's helpers. For `cargo install`, embeds the headers and the runtime.

use std::{
    env, fs, io,
    os::unix::fs::symlink,
    path::{Path, PathBuf},
    process::Command,
};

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
    compile_support(&clang)?;
    add_scanner();
    embed().map_err(|error| format!("cannot embed the runtime: {error}"))
}

/// Compiles the helpers that device code may call.
fn compile_support(clang: &Path) -> Result<(), String> {
    const SOURCE: &str = "src/lower/support.c";
    println!("cargo::rerun-if-changed={SOURCE}");
    println!("cargo::rerun-if-changed=src/lower/complex.h");
    let flags = "-x c -c -emit-llvm -O2 -Xclang -disable-llvm-passes -ffreestanding -fno-math-errno -fPIC -o";
    let output = Path::new(&env::var_os("OUT_DIR").unwrap_or_default()).join("support.bc");
    let status = Command::new(clang).args(flags.split(' ')).arg(output).arg(SOURCE).status();
    if status.is_ok_and(|status| status.success()) { Ok(()) } else { Err(format!("Clang failed on {SOURCE}")) }
}

/// CMake looks for its scanner of C++20 modules beside the compiler. The link serves a compiler that is not installed,
/// so a failure to make it is no failure of the build.
fn add_scanner() -> Option<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR")?);
    // `out` is PROFILE/build/PACKAGE/out.
    let profile = out.ancestors().nth(2).filter(|folder| folder.ends_with("build"))?.parent()?;
    symlink("attrcc", profile.join("clang-scan-deps-22.1")).ok()
}

/// `cargo install` keeps nothing but the program, so one that Cargo builds from its own copy of the sources carries the
/// files that `make install` would put beside it.
fn embed() -> io::Result<()> {
    let variable = |name| PathBuf::from(env::var_os(name).unwrap_or_default());
    let (out, root) = (variable("OUT_DIR"), variable("CARGO_MANIFEST_DIR").join(".."));
    let mut files = Vec::new();
    if root.ancestors().any(|folder| folder.ends_with("git/checkouts")) {
        let mut cargo = Command::new(variable("CARGO"));
        cargo.args(["build", "--release", "--locked", "--package", "attrrt", "--target-dir"]).arg(out.join("runtime"));
        if !cargo.current_dir(&root).env("CARGO_PROFILE_RELEASE_STRIP", "true").status()?.success() {
            return Err(io::Error::other("it did not build"));
        }
        files.push(("attrcc/libattrrt.so".into(), out.join("runtime/release/libattrrt.so")));
        files.push(("cmake/attrcc/attrcc-config.cmake".into(), root.join("packaging/attrcc-config.cmake")));
        files.push(("attrcc/libsycl.so".into(), root.join("packaging/libsycl.ld")));
        files.push(("cmake/IntelSYCL/IntelSYCLConfig.cmake".into(), root.join("packaging/IntelSYCLConfig.cmake")));
        files.push(("pkgconfig/attrcc.pc".into(), root.join("packaging/attrcc.pc")));
        for folder in ["runtime/include", "generated/include"] {
            list(&root.join(folder), Path::new("attrcc/include"), &mut files)?;
        }
    }
    let entries: String = files.iter().map(|(name, path)| format!("({name:?}, include_bytes!({path:?})),")).collect();
    fs::write(out.join("embedded.rs"), format!("&[{entries}]"))
}

/// Adds each file under a folder, with its name under `name`.
fn list(folder: &Path, name: &Path, files: &mut Vec<(PathBuf, PathBuf)>) -> io::Result<()> {
    for entry in folder.read_dir()? {
        let entry = entry?;
        match (name.join(entry.file_name()), entry.path()) {
            (name, path) if path.is_dir() => list(&path, &name, files)?,
            file => files.push(file),
        }
    }
    files.sort();
    Ok(())
}

fn ask(config: &str, question: &str) -> Result<String, String> {
    let output = Command::new(config).arg(question).output().map_err(|error| format!("{config}: {error}"))?;
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
