//! Builds `examples/clang-plugin`, and runs Clang with it on the programs in its `tests` folder.

use std::process::Command;

use super::{Outcome, Project, cases, pin, run, test_folder};

const EXAMPLE: &str = "../../examples/clang-plugin";

/// Each program is compiled once for each of its lines that start with `// flags: `.
#[test]
fn clang_learns_the_attributes_of_a_spec() {
    let project = Project::new();
    let program = concat!("-DATTRGEN_EXECUTABLE=", env!("CARGO_BIN_EXE_attrgen"));
    let flags = ["-GNinja", "-Bbuild", program, "-DCMAKE_CXX_COMPILER=clang++-22", "-DCMAKE_CXX_FLAGS=-Werror"];
    run(Command::new("cmake").arg(test_folder().join(EXAMPLE)).args(flags).current_dir(&project.0)).expect(0, "");
    project.run("ninja", "-C build").expect(0, "");
    let plugin = "-std=c++23 -fplugin=build/attrs.so -fplugin-arg-attrs-list -fno-caret-diagnostics -ferror-limit=0";
    for (case, source) in cases(&format!("{EXAMPLE}/tests"), "cpp") {
        let (name, mut all) = (case.file_name().unwrap().to_str().unwrap(), Outcome { status: 0, text: String::new() });
        for flags in source.lines().filter_map(|line| line.strip_prefix("// flags: ")) {
            let outcome = project.write(name, &source).run("clang++-22", &format!("{plugin} {flags} -c {name}"));
            all.text += &format!("> {flags}\n{}", outcome.text);
            all.status = all.status.max(outcome.status);
        }
        assert!(!all.text.is_empty(), "{name} has no flags");
        pin(&case, all);
    }
}
