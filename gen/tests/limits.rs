//! Input at each limit is accepted, and input past it is refused.

use super::Project;

#[track_caller]
fn limit(most: usize, message: &str, spec: impl Fn(&Project, usize) -> String) {
    for (size, status, part) in [(most, 0, ""), (most + 1, 2, message)] {
        let project = Project::new();
        project.write("spec.toml", format!("format = 1\n{}", spec(&project, size)));
        project.attrgen("generate spec.toml --rust-only").expect(status, part);
    }
}

fn repeat(count: usize, part: impl Fn(usize) -> String) -> String {
    (0..count).map(part).collect()
}

#[test]
fn file_size() {
    let project = Project::new();
    project.write("big.toml", "#".repeat((16 << 20) + 1)).attrgen("check big.toml").expect(2, "limit of 16 MiB");
}

#[test]
fn include_depth() {
    limit(32, "limit of 32 files", |project, files| {
        for at in 1..files {
            project.write(&format!("{at}.toml"), format!("include = ['{}.toml']", at + 1));
        }
        project.write(&format!("{}.toml", files - 1), "");
        "include = ['1.toml']".into()
    });
}

#[test]
fn extends_depth() {
    limit(64, "limit of 64 bases", |_, bases| {
        let chain = repeat(bases - 1, |at| format!("bases.b{at}.extends = ['b{}']\n", at + 1));
        format!("{chain}bases.b{}.spellings = []\nattrs.a.extends = ['b0']", bases - 1)
    });
}

#[test]
fn expressions() {
    const OPTION: &str = "options.x = { values = [false, true], default = true }";
    limit(32, "limit of 32 nested", |_, depth| {
        format!("{OPTION}\nmodes.m = '{}x{}'", "(".repeat(depth), ")".repeat(depth))
    });
    limit(128, "limit of 128 operators", |_, count| format!("{OPTION}\nmodes.m = '{}x'", "!".repeat(count)));
    limit(128, "limit of 128 operators", |_, count| format!("{OPTION}\nmodes.m = '{}x'", "x == ".repeat(count)));
    limit(4096, "limit of 4096 bytes", |_, size| format!("{OPTION}\nmodes.m = 'x{}'", " ".repeat(size - 1)));
}

#[test]
fn toml_nesting() {
    let spec = format!("format = 1\ninclude = {}{}", "[".repeat(10_000), "]".repeat(10_000));
    Project::new().write("spec.toml", spec).attrgen("check spec.toml").expect(2, "spec.toml:2:");
}

#[test]
fn option_combinations() {
    let options = repeat(100, |at| format!("options.o{at} = {{ values = [false, true], default = true }}\n"));
    limit(16, "limit of 65536 option", |_, count| {
        format!("{options}modes.m = '{}true'", repeat(count, |at| format!("o{at} && ")))
    });
    limit(16, "limit of 65536 option", |_, count| {
        let modes = repeat(count, |at| format!("modes.m{at} = 'o{at}'\n"));
        format!(
            "{options}{modes}[attrs.a]\nspellings = []\n{}",
            repeat(count, |at| format!("propagation.m{at} = 'Direct'\n"))
        )
    });
}

/// The automaton has a state before each letter, one after the last, and one in which the library reports the match.
#[test]
fn format_states() {
    limit(1022, "limit of 1024 states", |_, letters| {
        format!("attrs.a = {{ spellings = [], args = [{{ name = 's', type = 'string', format = 'a{{{letters}}}' }}] }}")
    });
}

#[test]
fn a_text_that_grows_without_end_is_not_worked_out() {
    let list = (0..30).fold("['a']".to_owned(), |list, _| format!("[x + x + x + x for x in {list}]"));
    let constraint = format!("constraints.c = {{ holds = \"has(a) || len({list}[0]) == 0\", message = '' }}");
    let spec = format!("format = 1\nattrs.a = {{ doc = 'A.', spellings = [] }}\n{constraint}");
    Project::new().write("spec.toml", spec).attrgen("check spec.toml").expect(0, "");
}
