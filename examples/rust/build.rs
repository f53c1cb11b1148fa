//! Compiles `src/squares.cpp` with attrcc, and links it and the runtime into the program.

use std::{env, path::Path, process::Command};

fn attrcc(arguments: &[&str]) -> String {
    let output = Command::new("attrcc").args(arguments).output().expect("attrcc is on the PATH");
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8_lossy(&output.stdout).trim().to_owned()
}

fn main() {
    let object = format!("{}/squares.o", env::var("OUT_DIR").expect("Cargo sets OUT_DIR"));
    attrcc(&["-O2", "-fPIC", "-c", "src/squares.cpp", "-o", &object]);
    let runtime = attrcc(&["-print-file-name=libattrrt.so"]);
    let folder = Path::new(&runtime).parent().expect("the runtime is in a folder").display();

    println!("cargo::rerun-if-changed=src/squares.cpp");
    for argument in [&object, &format!("-L{folder}"), &format!("-Wl,-rpath,{folder}"), "-lattrrt", "-lstdc++", "-lm", "-lc"] {
        println!("cargo::rustc-link-arg={argument}");
    }
}
