use std::{env, fs, os::unix::fs::symlink, path::PathBuf};

fn main() {
    // The library's threads outlive a `dlclose` of whatever loaded it, so it must stay in memory.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    // It notes the process's affinity mask before another library's initialiser can pin the main thread.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,initfirst");
    // A program that is linked with it as `libsycl.so` then asks for it by its own name.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libattrrt.so");
    println!("cargo::rerun-if-changed=build.rs");
    add_other_name();
}

/// Projects that are written for DPC++ link `-lsycl`, or look for that in the `lib` beside the compiler's folder. These
/// links let them use a compiler that is not installed, so a failure to make them is no failure of the build.
fn add_other_name() -> Option<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR")?);
    // `out` is PROFILE/build/PACKAGE/out.
    let profile = out.ancestors().nth(2).filter(|folder| folder.ends_with("build"))?.parent()?;
    _ = symlink("libattrrt.so", profile.join("libsycl.so"));
    let lib = profile.ends_with("release").then(|| profile.with_file_name("lib"))?;
    fs::create_dir_all(&lib).ok()?;
    symlink("../release/libattrrt.so", lib.join("libsycl.so")).ok()
}
