//! attrcc as a C++ compiler driver: its flags, its messages, and what it does with bad input.

mod support;

use support::{Project, Ran};

const KERNEL: &str = r#"#include <sycl/sycl.hpp>
int main() {
  sycl::queue q;
  int *v = sycl::malloc_shared<int>(1, q);
  q.single_task([=]() [[intel::max_concurrency(2)]] {
     *v = 42;
   }).wait();
  std::printf("%d", *v);
}
"#;

/// A kernel that needs no header, and so compiles quickly.
const BARE: &str = "template <class N> void sycl_kernel_launch(const char *, int *) {}
[[clang::sycl_kernel_entry_point(class K)]] void entry(int *v) { *v = 1; }
";

#[test]
fn a_plain_file_is_compiled_as_clang_would_and_needs_no_runtime() {
    let project = Project::new(&[("a.cpp", "int c();\nint main() { return 0; }\n"), ("c.c", "int new = 1;\n")]);
    let needed =
        project.sh("attrcc -S a.cpp; attrcc -std=c++11 -c a.cpp; attrcc a.cpp -x c c.c; ./a.out; ldd a.out").ok();
    assert!(!needed.contains("attrrt") && project.read("a.s").contains("main:"));
}

#[test]
fn dependency_and_response_files_work() {
    let project = Project::new(&[
        ("my src/a.cpp", &format!("#include \"é.hpp\"\n{BARE}")),
        ("my src/é.hpp", ""),
        ("out/keep", ""),
    ]);
    project.write("flags", "\u{feff}-MD -MP\r\n-c 'my src/a.cpp'\r\n-o out/a.o\r\n");
    project.sh("attrcc @flags").ok();
    let dependencies = project.read("out/a.d");
    assert!(dependencies.starts_with("out/a.o: my\\ src/a.cpp") && dependencies.contains("é.hpp"), "{dependencies}");
    assert_eq!(project.list("out"), ["a.d", "a.o", "keep"]);
    assert!(project.sh("echo @loop > loop; attrcc @loop").failed().contains("nested"));
}

#[test]
fn preprocessed_text_and_standard_input_compile() {
    let project = Project::new(&[("a.cpp", KERNEL)]);
    assert_eq!(project.sh("attrcc -E a.cpp -o a.ii; attrcc a.ii; ./a.out").ok(), "42");
    project.write("b.txt", BARE);
    assert!(project.sh("attrcc -x c++ - --emit=kernels-json < b.txt").ok().contains("\"K\""));
    for input in ["-", "/dev/stdin"] {
        assert!(
            project.sh(&format!("echo '#include \"b.txt\"' | attrcc -x c++ -E {input}")).ok().contains("void entry")
        );
    }
}

#[test]
fn crlf_a_bom_accents_and_spaces_change_nothing() {
    let text = format!("// café\n{BARE}int counter;\nSYCL_EXTERNAL int  read() {{ return   counter; }}\n");
    let project = Project::new(&[("a.cpp", &text), ("é é/a.cpp", &format!("\u{feff}{}", text.replace('\n', "\r\n")))]);
    let clean = project.sh("attrcc -c a.cpp").failed();
    assert!(clean.starts_with("a.cpp:5:38: error: "), "{clean}");
    assert_eq!(project.sh("attrcc -c 'é é/a.cpp'").failed().replace("é é/", ""), clean);
    assert_eq!(project.sh("attrcc -c \"$PWD/a.cpp\" 2>&1 | sed \"s|$PWD/||\"").ok(), clean);
    project.write("latin.cpp", [b"const char *text = \"caf\xe9\";\n", BARE.as_bytes()].concat());
    project.sh("attrcc -c latin.cpp").ok();
}

#[test]
fn errors_keep_their_columns_and_macro_notes() {
    let project = Project::new(&[(
        "a.cpp",
        &format!("{BARE}#define CALL(f) f(1)\nint x   =   CALL(missing);\nint y = CALL(x);\n"),
    )]);
    let messages = project.sh("attrcc -c a.cpp").failed();
    assert!(messages.starts_with("a.cpp:4:18: error: use of undeclared identifier 'missing'"), "{messages}");
    assert!(messages.contains("a.cpp:3:18: note: expanded from macro 'CALL'"), "{messages}");
}

#[test]
fn a_requirement_of_the_library_is_an_error_at_the_launch() {
    let project = Project::new(&[("a.cpp", &KERNEL.replace("[=]()", "[=]() mutable"))]);
    let messages = project.sh("attrcc -c a.cpp").failed();
    assert!(messages.starts_with("a.cpp:5:5: error: the kernel needs a const call operator"), "{messages}");
    assert!(messages.contains("[library-requirement]"), "{messages}");
}

#[test]
fn warnings_are_those_of_the_file_as_written() {
    let project = Project::new(&[("a.cpp", &format!("{BARE}void f() {{   int   unused; }}\n"))]);
    let warned = project.sh("attrcc -Wall -c a.cpp");
    assert!(warned.succeeded() && warned.stderr.starts_with("a.cpp:3:20: warning: unused variable"), "{warned:?}");
    assert!(
        project.sh("rm a.o; attrcc -Wall -Werror -c a.cpp").failed().starts_with("a.cpp:3:20: error: unused variable")
    );
    assert_eq!(project.list("."), ["a.cpp"]);
}

#[test]
fn the_header_cache_changes_neither_objects_nor_messages() {
    let project = Project::new(&[("a.cpp", KERNEL), ("b.cpp", &KERNEL.replace("[=]()", "[=](int, int)"))]);
    let compile = |cache: &str, rest: &str| project.sh(&format!("ATTRCC_CACHE={cache} attrcc -O2 -c {rest}"));
    let error = compile("off", "b.cpp").failed();
    assert!(error.contains("entry.hpp:"), "{error}");
    compile("/dev/null/unwritable", "a.cpp -o first.o").ok();
    project.sh("for n in 1 2; do ATTRCC_CACHE=cache attrcc -O2 -c a.cpp -o racing$n.o & done; wait").ok();
    assert_eq!(project.list("cache").iter().filter(|name| name.ends_with(".pch")).count(), 1);
    assert_eq!(compile("cache", "b.cpp").failed(), error);
    project.sh("for entry in cache/*.pch; do truncate -s 1000 $entry; done").ok();
    compile("cache", "a.cpp -o damaged.o").ok();
    project.sh("cmp first.o racing1.o; cmp first.o racing2.o; cmp first.o damaged.o").ok();
}

#[test]
fn files_share_a_cache_entry_unless_their_order_matters() {
    let project = Project::new(&[
        ("first.cpp", KERNEL),
        (
            "later.cpp",
            &format!("#define THREE 3\n#include <set>\n#include <stdio.h>\n{KERNEL}std::set<int> s{{THREE}};"),
        ),
        ("macro.cpp", &format!("#include <set>\n#define NDEBUG\n{KERNEL}void f() {{ assert(undeclared); }}")),
        ("test.cpp", &format!("#include <set>\n#ifdef FLT_MAX\n#error\n#endif\n{KERNEL}")),
        ("own.cpp", &format!("#include <set>\nusing namespace std;\nstruct mutex;\nmutex *m;\n{KERNEL}")),
    ]);
    let uses_cache = |file: &str| {
        let ran = project.sh(&format!("ATTRCC_CACHE=cache attrcc -v -fsyntax-only {file}.cpp"));
        assert!(ran.succeeded(), "{ran:?}");
        ran.stderr.contains("-include-pch")
    };
    assert_eq!(["first", "later", "macro", "test", "own"].map(uses_cache), [true, true, false, false, false]);
    assert_eq!(project.list("cache").len(), 1);
}

#[test]
fn builds_do_not_depend_on_their_folder() {
    let project = Project::new(&[("one/a.cpp", KERNEL), ("other/a.cpp", KERNEL)]);
    let build = "attrcc -g -ffile-prefix-map=$PWD=. a.cpp";
    project.sh(&format!("(cd one; {build}); (cd other; {build}); cmp one/a.out other/a.out")).ok();
}

#[test]
fn gdb_stops_in_a_cpu_kernel() {
    let project = Project::new(&[("a.cpp", KERNEL)]);
    let session = project
        .sh("attrcc -g a.cpp; ONEAPI_DEVICE_SELECTOR='*:cpu' gdb -batch -ex 'break a.cpp:6' -ex run -ex bt ./a.out")
        .ok();
    assert!(session.contains("*v = 42;") && session.contains("lambda::a_cpp_"), "{session}");
    assert!(project.sh("attrcc -g --emit=ptx a.cpp").ok().contains(".loc"));
}

#[test]
fn sanitizers_and_hardening_leave_kernels_right() {
    let project = Project::new(&[("a.cpp", &KERNEL.replace("*v = 42;", "*v = 42; printf(\"%d \", *v + 1);"))]);
    project.sh("attrcc -c -fsanitize=address,undefined --coverage a.cpp").ok();
    assert_eq!(project.sh("attrcc -Os -flto -D_FORTIFY_SOURCE=2 -fstack-protector-all a.cpp; ./a.out").ok(), "43 42");
}

#[test]
fn missing_libdevice_costs_only_the_gpu_code() {
    let project = Project::new(&[("a.cpp", &BARE.replace("*v = 1", "*v = __builtin_tan(*v)"))]);
    let ran = project.sh("attrcc --cuda-path=. -c a.cpp");
    assert!(ran.succeeded() && ran.stderr.contains("[-Wmissing-libdevice]"), "{ran:?}");
    assert!(
        project.sh("attrcc --cuda-path=. -fsycl-targets=nvptx64-nvidia-cuda -c a.cpp").failed().contains("CUDA_PATH")
    );
    assert!(project.sh("attrcc --cuda-path=. --doctor").ok().contains("libdevice  MISSING"));
}

#[track_caller]
fn fails_cleanly(script: &str, words: &str) {
    let project = Project::new(&[("a.cpp", BARE), ("a.o", "earlier"), ("tmp/.keep", "")]);
    let Ran { status, stderr, .. } = project.sh(&format!("export TMPDIR=$PWD/tmp; {script}"));
    assert!(
        status != Some(0) && stderr.contains(words) && !stderr.contains("panicked"),
        "{script}: {status:?} {stderr}"
    );
    assert_eq!(
        (project.list("."), project.list("tmp")),
        (["a.cpp", "a.o", "tmp"].map(String::from).to_vec(), vec![".keep".to_owned()])
    );
    assert_eq!(project.read("a.o"), "earlier");
}

#[test]
fn bad_input_gives_an_error_and_leaves_nothing_behind() {
    fails_cleanly("attrcc", "no input files");
    fails_cleanly("attrcc -c missing.cpp -o a.o", "missing.cpp");
    fails_cleanly("attrcc -c a.cpp -o nowhere/a.o", "nowhere");
    fails_cleanly("attrcc -c a.cpp -o /dev/full", "No space left");
    fails_cleanly("trap '' XFSZ; ulimit -f 1; attrcc -c a.cpp", "too large");
    fails_cleanly("attrcc -c a.cpp -sycl-std=2042", "121, 2017, 2020");
    fails_cleanly("attrcc -c a.cpp --emit=bytes", "kernels-json");
    fails_cleanly("attrcc -c a.cpp -fsycl-targets=amdgcn-amd-amdhsa", "not supported");
    fails_cleanly("attrcc -c a.cpp --cuda-gpu-arch=sm_1", "--cuda-gpu-arch");
    fails_cleanly("attrcc -c a.cpp -march=abacus", "abacus");
    fails_cleanly("attrcc -c a.cpp --no-such-flag", "--no-such-flag");
    fails_cleanly("attrcc -S a.cpp", "--emit=ptx");
    fails_cleanly("(cat a.cpp; echo '#pragma clang __debug parser_crash') | attrcc -c -x c++ - -o a.o", "crashed");
    // It is interrupted while it waits for its input.
    fails_cleanly("sleep 2 | timeout --verbose -s INT 1 attrcc -c -x c++ - -o a.o", "INT");
    fails_cleanly("sleep 2 | timeout -s SEGV 1 attrcc -c -x c++ - -o a.o", "a fault in attrcc");
}

#[test]
fn the_installation_describes_itself() {
    let project = Project::new(&[]);
    let report = project.sh("attrcc --doctor").ok();
    assert!(report.contains("clang version 22") && report.to_lowercase().contains("cpu"), "{report}");
    assert!(project.sh("attrcc --version").ok().starts_with("attrcc "));
    let complete =
        "eval \"$(attrcc --completions=bash)\"; COMP_LINE='attrcc --emit=k' COMP_POINT=15; _attrcc; echo $COMPREPLY";
    assert_eq!(project.sh(complete).ok(), "kernels-json\n");
}
