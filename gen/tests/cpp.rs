//! The generated C++: that it compiles, whatever the spec's names and text, and what `generate` does with its files.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::process::Command;

use fastrand::Rng;

use super::properties::random;
use super::{Project, cases, run};

pub const COMPILERS: [&str; 2] = ["g++", "clang++-22"];
pub const STRICT: &str = "-std=c++17 -Wall -Wextra -pedantic -Werror -fno-exceptions -fno-rtti";

impl Project {
    /// Generates a spec's C++ into `out`, and gives the line that includes it.
    fn cpp(&self, namespace: &str, spec: &str) -> String {
        let command = format!("generate spec.toml --language cpp --out out --namespace {namespace}");
        self.write("spec.toml", spec).attrgen(&command).expect(0, "");
        format!("#include \"{}.hpp\"\n", namespace.replace("::", "/"))
    }

    fn compiles(&self, source: &str, flags: &str) {
        self.write("all.cpp", source);
        for compiler in COMPILERS {
            self.run(compiler, &format!("{STRICT} {flags}-Iout -fsyntax-only all.cpp")).expect(0, "");
        }
    }

    fn output_of(&self, compiler: &str, sources: &str) -> String {
        self.run(compiler, &format!("{STRICT} -Iout {sources} -o main")).expect(0, "");
        run(&mut Command::new(self.path("main"))).expect(0, "")
    }
}

#[test]
fn every_spec_compiles_beside_the_others() {
    let project = Project::new();
    let awkward = (0..4).map(|seed| random::spec(&mut Rng::with_seed(seed)));
    let specs = cases("compile", "toml").into_iter().map(|case| case.1).chain(awkward);
    let source: String = specs.enumerate().map(|(at, spec)| project.cpp(&format!("all::spec{at}"), &spec)).collect();
    project.compiles(&source, "");
}

/// Which header includes which is the same for every spec, so one that uses every part of each is enough.
#[test]
fn each_header_compiles_alone() {
    let project = Project::new();
    let data =
        "[tables.t]\ncolumns.c = ['w']\nrows.r.c = 'w'\n[special_classes.s]\ninit = [{ name = 'f', type = 'u32' }]";
    project.cpp("attrs", &[include_str!("compile/language.toml"), data].concat());
    let headers: Vec<_> = project.read("out/.attrgen-files-attrs").lines().map(|file| format!("out/{file}")).collect();
    // Only this header includes the standard library, which would take most of the time.
    let library = project.read("out/attrs/support.hpp");
    project
        .write("std.hpp", library.lines().filter(|line| line.starts_with("#include")).collect::<Vec<_>>().join("\n"));
    for (compiler, (compiled, use_it)) in
        COMPILERS.iter().zip([("gch", "-include std.hpp"), ("pch", "-include-pch std.hpp.pch")])
    {
        project.run(compiler, &format!("{STRICT} -x c++-header std.hpp -o std.hpp.{compiled}")).expect(0, "");
        project.run(compiler, &format!("{STRICT} {use_it} -fsyntax-only -x c++ {}", headers.join(" "))).expect(0, "");
    }
    assert!(headers.len() > 20);
}

/// A spec that gives each name to one of everything that has a name.
fn spec_with_names(names: &BTreeSet<&str>) -> String {
    let each = |form: &str| names.iter().map(|name| form.replace('$', name)).collect::<String>();
    let mut spec = format!("format = 1\n[subjects]\n{}", each("$ = {}\n"));
    spec += &format!("[options]\n{}", each("o_$ = { values = [1], default = 1 }\n").replace("o_", "_"));
    spec += &format!("[tables]\n{}", each("$ = {}\n"));
    spec += &format!("[tables.zz]\ncolumns = {{ {} }}\n", each("$_ = 'int',"));
    spec += &format!("[hooks]\nzz.params = {{ {} }}\n{}", each("$ = 'int',"), each("$__ = {}\n"));
    spec += &format!("[targets.zz.effects]\nzz.params = {{ {} }}\n{}", each("$ = 'int',"), each("$ = {}\n"));
    spec + &format!("[attrs.zz]\nspellings = []\nargs = [{}]\n", each("{ name = '$', type = 'int' },"))
}

#[test]
fn keywords_macros_and_the_names_of_the_interface_are_names_like_any_other() {
    let project = Project::new();
    let system = "cassert cerrno cinttypes complex.h csetjmp csignal cstdarg cstdio dirent.h netdb.h pthread.h \
        sys/param.h sys/stat.h sys/sysmacros.h termios.h";
    let system: String = system.split(' ').map(|header| format!("#include <{header}>\n")).collect();
    let macros = project.write("system.cpp", &system).run("g++", "-dM -E system.cpp").expect(0, "errno");
    let macros = macros.lines().filter_map(|line| line.split([' ', '(']).nth(1));
    project.cpp("first", include_str!("compile/language.toml"));
    let code: String =
        project.read("out/.attrgen-files-first").lines().map(|file| project.read(&format!("out/{file}"))).collect();
    let code = code.lines().filter(|line| !line.trim_start().starts_with("//"));
    let words = code.flat_map(|line| line.split(|c: char| !c.is_ascii_alphanumeric() && c != '_'));
    let others =
        "NULL EOF DEBUG e_o_f n_u_l_l i b0 b9600 p_r_id64 _Foo __bar a__b and xor_eq co_await typeof goto long new";
    let names =
        macros.chain(words).filter(|name| name.starts_with(char::is_alphabetic) && name.contains(char::is_lowercase));
    let names: BTreeSet<&str> =
        names.filter(|name| !name.starts_with("PRI") && !name.starts_with("SCN")).chain(others.split(' ')).collect();
    let mut source = system + &project.cpp("names", &spec_with_names(&names));

    // These also become variables, and the beginnings of other names.
    let mut spec = String::from("format = 1\ntargets.attr.effects.attr.params.attr = 'int'\n");
    for name in
        "errno linux class std ops detail options attrs attr target own item name_of Attr attr_kind e_o_f _".split(' ')
    {
        let args = format!("[{{ name = '{name}', type = 'int', min = 0 }}]");
        let lower = format!("['attr.attr(self.{name} + zz) for zz in self.args if subject != \"loop\"']");
        writeln!(spec, "attrs.{name} = {{ spellings = ['{name}'], args = {args}, lower = {lower} }}").unwrap();
        writeln!(spec, "constraints.{name} = {{ holds = '{name}.{name} + 1 > sibling.{name}.{name}', message = '' }}")
            .unwrap();
    }
    source += &project
        .cpp("locals", &spec.replace("targets.attr.", "targets.attr.subjects = ['loop', 'class']\ntargets.attr."));
    project.compiles(&source, "-std=gnu++20 -DDEBUG ");
}

#[test]
fn text_stays_text() {
    let text = "a\0b \"q\" 'c' */ /* ??/ ??= é \u{202e} \u{2066} \\u0041 \\x41 \t1 \r\n R\"( \u{7f}7 \\";
    let quoted = serde_json::to_string(text).unwrap().replace('\u{7f}', "\\u007f");
    let doc = serde_json::to_string(&format!("{} ??/ \\ \\\n#error \u{202e} */ \\", "\\ ".repeat(120))).unwrap();
    let spec = format!(
        "format = 1\noptions.o = {{ doc = {doc}, values = [{quoted}], default = {quoted} }}\nroles.r = {doc}\n\
        tables.t = {{ columns.c = 'string', rows.r = {{ doc = {doc}, c = {quoted} }} }}\n\
        [attrs.a]\ndoc = {doc}\nspellings = []\nignored = {{ when = 'true', reason = {quoted} }}"
    );
    let project = Project::new();
    let main = "#include <iostream>\nint main() { using namespace attrs; std::cout << Options().o << '|' \
        << row_of(T::R).c << '|' << ignored(AttrKind::A, Options())->text; }";
    project.write("main.cpp", project.cpp("attrs", &spec) + main);
    for compiler in COMPILERS {
        assert_eq!(project.output_of(compiler, "main.cpp"), [text; 3].join("|"));
    }
}

#[test]
fn the_interface_works_from_several_files_and_before_main() {
    let project = Project::new();
    let includes = project.cpp("keys", include_str!("compile/fixed-keys.toml"))
        + &project.cpp("acme::language", include_str!("compile/language.toml"));
    project.write("other.cpp", includes + "const keys::Spelling *first() { return &keys::Spelling::all()[0]; }");
    project.write("main.cpp", include_str!("compile/user.cpp"));
    assert_eq!(project.output_of("g++", "-DWITH_SUBJECT main.cpp other.cpp"), "all is well\n");
    project.run("g++", "-std=c++17 -Iout -fsyntax-only main.cpp").expect(1, "sees the subject: call merge_on");
}

#[test]
fn the_compiler_in_the_manual_prints_what_it_says() {
    let manual = include_str!("../../docs/generated-cpp.md").split("## A whole compiler").nth(1).unwrap();
    let blocks: Vec<&str> =
        manual.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap().1).collect();
    // The folder's name has a space and an accent.
    let (project, package) = (Project::new(), concat!(env!("CARGO_MANIFEST_DIR"), "/../packaging"));
    let spec = blocks[0].replace("format = 1", "format = 1\ninclude = ['more files/b c.toml']");
    project.write("attrs.toml", spec).write("CMakeLists.txt", blocks[1]).write("main.cpp", blocks[2]);
    project.write("more files/b c.toml", "").attrgen("check --deny-warnings attrs.toml").expect(0, "");
    let program = concat!("-DATTRGEN_EXECUTABLE=", env!("CARGO_BIN_EXE_attrgen"));
    let flags =
        ["-GNinja", "-Bbuild", program, &format!("-Dattrgen_DIR={package}"), &format!("-DCMAKE_CXX_FLAGS={STRICT}")];
    run(Command::new("cmake").args(flags).current_dir(&project.0)).expect(0, "");
    let output = || {
        project.run("ninja", "-C build").expect(0, "Linking");
        project.run("ninja", "-C build").expect(0, "no work to do");
        run(&mut Command::new(project.path("build/toy"))).expect(0, "")
    };
    assert_eq!(output(), blocks[3]);
    project.write("more files/b c.toml", "constraints.c = { holds = 'stack.bytes < 64', message = 'too deep' }");
    assert!(output().contains("line 0: 'stack(64)': too deep"));
}

#[test]
fn languages_and_namespaces_share_a_folder() {
    let project = Project::new();
    let spec = include_str!("compile/fixed-keys.toml");
    project.write("spec.toml", format!("{spec}[[outputs]]\ntemplate = 'list.tera'\npath = 'list.hpp'\n"));
    project.write("list.tera", "// {{ banner }}\n");
    let commands =
        ["generate spec.toml --language cpp", "generate spec.toml", "generate spec.toml --language cpp --namespace b"];
    project
        .attrgen(&format!("{} --check", commands[0]))
        .expect(1, "attrs.hpp is stale; run `attrgen generate --language cpp`");
    project.attrgen(commands[0]).expect(0, "");
    assert!(["list.hpp", "docs", "src"].iter().all(|name| !project.path("generated").join(name).exists()));
    commands.iter().cycle().take(5).for_each(|command| drop(project.attrgen(command).expect(0, "")));
    commands.iter().for_each(|command| drop(project.attrgen(&format!("{command} --check")).expect(0, "")));

    project
        .write("#$.toml", project.read("spec.toml"))
        .attrgen("generate #$.toml --depfile rust.d --out other")
        .expect(0, "");
    let rule = project.read("rust.d");
    assert!(
        rule.starts_with("other/src/lib.rs: \\\n  /")
            && rule.contains("attrgen\\ é\\ ")
            && rule.contains("/\\#$$.toml")
            && rule.ends_with("/list.tera\n")
    );

    project.write("spec.toml", spec.replace("16", "17"));
    project.attrgen(&format!("{} --check", commands[0])).expect(1, "definitions.hpp is stale");
    project.write("mine/attrs.hpp", "mine").attrgen(&format!("{} --out mine", commands[0])).expect(2, "foreign-file");
    for namespace in ["class", "a::", "../a", "std", "a::EOF", "_A", "é"] {
        project.attrgen(&format!("{} --namespace {namespace}", commands[0])).expect(2, "invalid value");
    }
    project.attrgen("generate spec.toml --namespace a").expect(2, "needs `--language cpp`");
    project.attrgen(&format!("{} --rust-only", commands[0])).expect(2, "needs `--language rust`");
}
