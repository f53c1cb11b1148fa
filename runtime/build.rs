fn main() {
    // The library's threads outlive a `dlclose` of whatever loaded it, so it must stay in memory.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-z,nodelete");
    println!("cargo::rerun-if-changed=build.rs");
}
