fn main() -> std::process::ExitCode {
    attrgen::cli::main()
}
