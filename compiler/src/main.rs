//! The `attrcc` command.

fn main() -> std::process::ExitCode {
    attrcc::driver::main(std::env::args_os())
}
