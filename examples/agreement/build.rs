fn main() {
    attrgen::build::generate("specs/wgsl.toml");
    attrgen::build::generate("specs/rust.toml");
}
