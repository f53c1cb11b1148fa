fn main() {
    attrgen::build::assert_fresh("../specs/attrs.toml", ".", "cargo run -p attrgen -- generate");
}
