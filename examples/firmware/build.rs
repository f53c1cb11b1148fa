fn main() {
    attrgen::build::generate("attrs.toml");
}
