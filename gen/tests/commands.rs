//! The commands that read a spec.

use serde_json::{Value, json};

use super::{Project, pin, test_folder};

fn started() -> Project {
    let project = Project::new();
    project.attrgen("init").expect(0, "specs/attrs.toml");
    project
}

#[test]
fn init_writes_a_clean_spec_and_overwrites_nothing() {
    let project = started();
    assert_eq!(project.attrgen("check --deny-warnings").expect(0, ""), "");
    project.attrgen("fmt --check").expect(0, "");
    project.write("specs/attrs.toml", "mine").attrgen("init").expect(2, "already exists");
    assert_eq!(project.read("specs/attrs.toml"), "mine");
}

#[test]
fn explain_and_matrix() {
    let project = started();
    pin(&test_folder().join("explain"), project.attrgen("explain lang::stack_size"));
    project.attrgen("explain stak_size").expect(2, "did you mean `stack_size`?");
    project.attrgen("explain lang::no_stak").expect(2, "did you mean `lang::no_stack`?");
    project.attrgen("explain [[lang::no_stack]]").expect(0, "no_stack (attrs.toml:");
    project.write("two.toml", "format = 1\nattrs.a.spellings = ['x::n']\nattrs.b.spellings = ['y::n']");
    assert!(project.attrgen("explain n two.toml").expect(0, "a (two.toml:2)").contains("b (two.toml:3)"));
    let matrix =
        "attribute   first_edition  current\nstack_size  Always         Direct\nno_stack    Always         Direct\n";
    assert_eq!(project.attrgen("matrix").text, matrix);
}

#[test]
fn dump_shows_the_resolved_model() {
    let dump: Value = serde_json::from_str(&started().attrgen("dump").text).unwrap();
    let attr = &dump["attrs"][0];
    assert_eq!(attr["propagation"], json!({ "first_edition": "Always", "current": "Direct" }));
    assert_eq!((&attr["args"][0]["min"], &attr["excludes"]), (&json!(256), &json!(["no_stack"])));
}

#[test]
fn the_schema_has_the_keys_that_check_takes() {
    let schema: Value = serde_json::from_str(&Project::new().attrgen("schema").text).unwrap();
    let attr = &schema["properties"]["attrs"]["additionalProperties"];
    assert_eq!(attr["additionalProperties"], false);
    assert_eq!(attr["properties"]["args"]["items"]["anyOf"][0]["required"], json!(["name", "type"]));
}

#[test]
fn bash_completes_a_command() {
    let project = Project::new();
    let ask = "COMP_WORDS=(attrgen expl) COMP_CWORD=1; _attrgen attrgen expl attrgen; echo \"${COMPREPLY[@]}\"";
    project.write("try.sh", project.attrgen("completions bash").expect(0, "") + ask);
    assert_eq!(project.run("bash", "try.sh").text, "explain\n");
}

#[test]
fn lints_fail_only_on_request_and_show_as_annotations() {
    let project = Project::new();
    project.write("a,b.toml", "format = 1\n[bases.idle]\n").attrgen("check a,b.toml").expect(0, "unused-base");
    let annotation =
        "::warning file=a%2Cb.toml,line=2,col=8,title=unused-base::no attribute extends the base `idle`%0Ahelp:";
    project.attrgen("check a,b.toml --deny-warnings --format github").expect(1, annotation);
}

#[test]
fn text_stays_text_in_documents() {
    let project = Project::new();
    project.write("spec.toml", "format = 1\n[attrs.a]\ndoc = 'Größe <b> & `x<y` {{ z }}'\nspellings = ['a']\n");
    project.attrgen("docs spec.toml --out site").expect(0, "");
    assert!(project.read("site/attributes.html").contains("Größe &lt;b&gt; &amp; <code>x&lt;y</code> {{ z }}"));
    assert!(project.read("site/attributes.md").contains("Größe &lt;b> &amp; `x<y` {{ z }}"));
    project
        .write("page.html.tera", "{{ attrs[0].doc }}")
        .attrgen("render spec.toml --template page.html.tera")
        .expect(0, "&lt;b&gt;");
    project
        .write("list.tera", "{{ attrs[0].doc | c_string }}")
        .attrgen("render spec.toml --template list.tera")
        .expect(0, "\"Größe <b>");
    project.write("bad.tera", "\n{{ atrs }}").attrgen("render spec.toml --template bad.tera").expect(2, "bad.tera:2:4");
}

#[test]
fn fmt_formats_includes_and_leaves_broken_files_alone() {
    let project = Project::new();
    project.write(
        "spec.toml",
        "format=1 # why\ninclude=[\n\n\n   'b.toml'  # it\n ]\n# about\n[ attrs . a ]\nargs=[{name='x',},]",
    );
    project
        .write("b.toml", "[modes]\n\tm='true'\n\n")
        .attrgen("fmt --check spec.toml")
        .expect(1, "b.toml is not formatted");
    project.attrgen("fmt spec.toml").expect(0, "");
    assert_eq!(
        project.read("spec.toml"),
        "format = 1 # why\ninclude = [\n\n  'b.toml', # it\n]\n\n# about\n[attrs.a]\nargs = [{ name = 'x' }]\n"
    );
    assert_eq!(project.read("b.toml"), "[modes]\nm = 'true'\n");
    project.write("b.toml", "m=[").attrgen("fmt spec.toml").expect(2, "b.toml:1:");
    assert_eq!(project.read("b.toml"), "m=[");
}

#[test]
fn cases_cover_bounds_counts_subjects_and_propagation() {
    let project = started();
    let line = "{{ case.check }} {{ case.code or case.written }} {{ case.depth }} {{ case.response }} {{ case.arrives | length }}";
    project.write("t.txt.tera", format!("{{% for case in suite.cases %}}{line}\n{{% endfor %}}"));
    let output = "[[outputs]]\ntemplate = '../t.txt.tera'\npath = 'cases'\ncases = true\n";
    project.write("specs/attrs.toml", project.read("specs/attrs.toml") + output).attrgen("generate").expect(0, "");
    for (file, case) in [
        ("first_edition-accepted", "propagation [[lang::stack_size(256)]] 2 allow 1"),
        ("current-accepted", "propagation [[lang::stack_size(256)]] 1 allow 0"),
        ("current-accepted", "value [[lang::stack_size(1048576)]] 0 allow 1"),
        ("current-bad-values", "value [[lang::stack_size(255)]] 0 error 0"),
        ("current-bad-uses", "count [[lang::no_stack(1)]] 0 error 0"),
        ("current-bad-uses", "subject struct [[lang::no_stack]] S {};"),
    ] {
        assert!(project.read(&format!("generated/cases/{file}.txt")).contains(case), "{file} lacks {case}");
    }
}

#[test]
fn no_case_guesses_what_a_hook_says() {
    let project = started();
    project.write("t.txt.tera", "{% for case in suite.cases %}{{ case.written }}{% endfor %}");
    let more = "[hooks.fine.params]\nn = 'int'\n[constraints.c]\nholds = 'fine(stack_size.bytes)'\nmessage = 'No.'\n\
        [[outputs]]\ntemplate = '../t.txt.tera'\npath = 'cases'\ncases = true\n";
    project.write("specs/attrs.toml", project.read("specs/attrs.toml") + more).attrgen("generate").expect(0, "");
    assert!(!project.read("generated/cases/current-accepted.txt").contains("stack_size"));
    assert!(project.read("generated/cases/current-bad-values.txt").contains("stack_size(255)"));
}

#[test]
fn diff_reads_includes_from_a_revision() {
    let project = Project::new();
    let attr = |max| format!("[attrs.a]\nspellings = ['a']\nargs = [{{ name = 'n', type = 'int', max = {max} }}]\n");
    project.write("specs/attrs.toml", "format = 1\ninclude = ['../more/a b.toml']").write("more/a b.toml", attr(9));
    for command in ["init -q", "add .", "-c user.name=test -c user.email=test@example.com commit -q -m first"] {
        project.run("git", command).expect(0, "");
    }
    project.attrgen("diff --base HEAD").expect(0, "No change");
    project
        .write("more/a b.toml", attr(8))
        .attrgen("diff --base HEAD specs/attrs.toml")
        .expect(1, "[[a(9)]] void f();");
    project.attrgen("review --base nowhere").expect(2, "unknown-revision");
}

#[test]
fn the_reference_leaves_out_propagation_that_says_nothing() {
    let pages = |modes: &str, propagation: &str| {
        let spec = format!(
            "format = 1\noptions.v = {{ values = [1], default = 1 }}\nmodes = {{ {modes} }}\n\
             attrs = {{ a = {{ spellings = [], propagation = {{ {propagation} }} }}, b.spellings = [] }}"
        );
        let project = Project::new();
        project.write("spec.toml", spec).attrgen("docs spec.toml").expect(0, "");
        ["html", "md"].map(|kind| project.read(&format!("reference/attributes.{kind}")))
    };
    let modes = "live = 'v == 1', dead = 'v > 1'";
    for (modes, propagation) in [("", ""), (modes, "live = 'Never'"), (modes, "dead = 'Always'")] {
        for page in pages(modes, propagation) {
            assert!(["Propagation", "Never", "<table", "|---"].iter().all(|part| !page.contains(part)), "{page}");
        }
    }
    let [html, markdown] = pages(modes, "live = 'Direct'");
    assert!(
        markdown.contains("| Attribute | `live` |\n|---|---|\n| [`a`](#a) | Direct |\n| [`b`](#b) | Never |\n"),
        "{markdown}"
    );
    assert!(html.contains("<th>live") && !html.contains("dead") && !html.contains("Note"), "{html}");
    assert!(
        html.matches("<dt>Propagation").count() == 1 && html.contains("<dd>Direct in <code>live</code>\n"),
        "{html}"
    );
}
