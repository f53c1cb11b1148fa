//! Drives `attrgen lsp` over its standard input and output.

mod editor;

use std::process::Command;

use fastrand::Rng;
use serde_json::{Value, json};

use crate::Project;
use editor::{Editor, edited};

const ROOT: &str = "root.toml";
const MORE: &str = "parts/more.toml";

fn project() -> Project {
    let project = Project::new();
    project.write(ROOT, include_str!("lsp/root.toml")).write(MORE, include_str!("lsp/more.toml"));
    project
}

#[test]
fn problems_follow_edits_across_files() {
    let project = project();
    let mut editor = Editor::new(&project);
    editor.open(ROOT).expect(ROOT, &[]);
    editor.replace(ROOT, "[bases.kernel]", "[bases.kernels]").expect(MORE, &["unknown-name \"kernel\""]);
    assert_eq!(editor.diagnostics[MORE][0]["message"], "unknown base `kernel`\nhelp: did you mean `kernels`?");
    editor.replace(ROOT, "[bases.kernels]", "[bases.kernel").expect(MORE, &[]);
    editor.expect(ROOT, &["syntax "]);

    editor.replace(ROOT, "[bases.kernel", "[bases.kernel]").replace(ROOT, "lang::width", "lang::depth");
    editor.expect(MORE, &["duplicate-spelling \"lang::depth\""]);
    let other = json!([editor.diagnostics[MORE][0]["relatedInformation"][0]["location"]]);
    assert_eq!(editor.places(&other), ["root.toml: spellings = [<\"lang::depth\">]"]);
    editor.close(ROOT);
    editor.expect(MORE, &[]);
}

#[test]
fn an_included_file_is_checked_through_its_root() {
    let part = "format = 1\nattrs.a = { doc = 'A.', spellings = [], extends = ['known', 'other'] }\n";
    let cases = [
        ("a/sibling.toml", "part.toml", Value::Null),
        ("above.toml", "a/part.toml", Value::Null),
        ("specs/attrs.toml", "../a/part.toml", Value::Null),
        ("far/away.toml", "../a/part.toml", json!({ "spec": "far/away.toml" })),
        ("far/open.toml", "../a/part.toml", Value::Null),
    ];
    for (root, include, options) in cases {
        let project = Project::new();
        project.write("a/part.toml", part).write(root, format!("format = 1\ninclude = ['{include}']\n[bases.known]\n"));
        let mut editor = Editor::with_options(&project, options);
        editor.open("a/part.toml");
        if root.contains("open") {
            editor.expect("a/part.toml", &["unknown-name 'known'", "unknown-name 'other'"]);
            editor.open(root);
        }
        editor.expect("a/part.toml", &["unknown-name 'other'"]);
        // Once it is left out, it is a spec of its own.
        editor.replace(root, &format!("'{include}'"), "");
        editor.expect("a/part.toml", &["unknown-name 'known'", "unknown-name 'other'"]);
    }
}

#[test]
fn a_change_on_the_disk_is_noticed() {
    let project = project();
    let mut editor = Editor::new(&project);
    editor.open(MORE).expect(MORE, &[]);
    project.write(ROOT, project.read(ROOT).replace("kernel", "entry"));
    editor.expect(MORE, &["unknown-name \"kernel\""]);
}

#[test]
fn other_toml_is_left_alone() {
    let project = project();
    project.write("Cargo.toml", "[package]\nname = 'x'\n").write("ruff.toml", "[format]\nquote-style = 'single'\n");
    project.write("new.toml", "");
    let mut editor = Editor::new(&project);
    editor.open("Cargo.toml").open("ruff.toml").open("new.toml");
    assert_eq!(editor.ask("completion", "Cargo.toml", "^name", json!({})), Ok(Value::Null));
    editor.set("new.toml", "format = 1\nbase = {}\n").expect("new.toml", &["unknown-key base"]);
    editor.set("new.toml", "formats = 1\n").expect("new.toml", &["unknown-key formats"]);
    assert_eq!(Vec::from_iter(editor.diagnostics.keys()), ["new.toml"]);
}

#[test]
fn positions_count_utf16_in_any_kind_of_file() {
    for (mark, end) in [("", "\n"), ("\u{feff}", "\r\n")] {
        let project = Project::new();
        let line =
            |name| format!("attrs.{name} = {{ doc = 'é😀', spellings = [], extends = ['base', 'nothing'] }}{end}");
        project.write("spec.toml", format!("{mark}{}format = 1{end}{}bases.base = {{}}{end}", line("a"), line("b")));
        let mut editor = Editor::new(&project);
        editor.open("spec.toml").expect("spec.toml", &["unknown-name 'nothing'"; 2]);
        let expected = editor.text("spec.toml").replace("'base'", "'core'").replace(".base ", ".core ");
        let edit = editor.ask("rename", "spec.toml", "'^base'", json!({ "newName": "core" })).unwrap();
        editor.apply(&edit);
        assert_eq!(editor.text("spec.toml"), expected);
    }
}

#[test]
fn names_lead_to_their_declarations_even_among_errors() {
    let project = project();
    let mut editor = Editor::new(&project);
    editor.open(MORE);
    for damage in ["", "role = 'nothing'", "excludes = [\"wid", "[attrs.", "args = [{ name = 'x',"] {
        editor.set(MORE, &project.read(MORE).replace("\n[attrs.paint]", &format!("{damage}\n[attrs.paint]")));
        editor.set(ROOT, &project.read(ROOT).replace("\n[tables", &format!("{damage}\n[tables")));
        let mut definition = |name, near| {
            let found = editor.ask("definition", name, near, json!({})).unwrap();
            editor.places(&found).join("; ")
        };
        assert_eq!(definition(MORE, "\"ker^nel\""), "root.toml: [bases.<kernel>]", "{damage}");
        assert_eq!(definition(MORE, "table = \"colour^\""), "root.toml: [tables.<colour>]");
        assert_eq!(definition(ROOT, "{ ^new = 64"), "root.toml: <new> = \"std >= 2\"");
        assert_eq!(definition(MORE, "is_^fitted("), "root.toml: [hooks.<is_fitted>]");
        assert_eq!(definition(MORE, "width.s^ize"), "root.toml: name = \"<size>\"");
        assert_eq!(definition(MORE, "ir.n^ote"), "root.toml: <note> = { params = { size = \"int\" } }");
        assert_eq!(definition(ROOT, "parts/^more"), "parts/more.toml: <>format = 1");
        assert_eq!(definition(ROOT, "\"fun^ction\""), "");
        assert_eq!(definition(ROOT, "How ^wide"), "");
    }
}

#[test]
fn references_are_found_in_every_file() {
    let project = project();
    let mut editor = Editor::new(&project);
    let more = json!({ "context": { "includeDeclaration": true } });
    let found = editor.open(ROOT).ask("references", ROOT, "[attrs.^width]", more).unwrap();
    let expected = [
        "root.toml: [attrs.<width>]",
        "root.toml: [[attrs.<width>.args]]",
        "parts/more.toml: requires = [\"<width>\"]",
        r#"parts/more.toml: lower = ["ir.note(shade) if has(<width>) && tier == \"high\""]"#,
        "parts/more.toml:   depth.size <= max(<width>.args) &&",
        r#"parts/more.toml:   is_fitted(<width>.size)""""#,
    ];
    assert_eq!(editor.places(&found), expected);
}

/// Each name of these cases stands for one thing, so a rename must change it everywhere.
#[test]
fn a_rename_reaches_every_use() {
    let project = project();
    let names = "std tier old new lang is_fitted ir note kernel shade coat thin high low warm red tone fits";
    for name in names.split(' ') {
        let mut editor = Editor::new(&project);
        let words = |text: &str| {
            Vec::from_iter(text.split_inclusive(|c: char| !c.is_alphanumeric() && c != '_').map(String::from))
        };
        let is_name = |word: &String| word[..word.len() - 1] == *name;
        let (file, all) = [MORE, ROOT]
            .map(|file| (file, words(&project.read(file))))
            .into_iter()
            .find(|each| each.1.iter().any(is_name))
            .unwrap();
        let offset = all.iter().take_while(|word| !is_name(word)).map(String::len).sum();
        let edit = editor.open(file).ask_at("rename", file, offset, json!({ "newName": "fresh" })).expect(name);
        editor.apply(&edit);
        for file in [ROOT, MORE] {
            let renamed = words(&project.read(file))
                .into_iter()
                .map(|word| if is_name(&word) { word.replace(name, "fresh") } else { word });
            assert_eq!(editor.text(file), String::from_iter(renamed));
        }
    }

    // A base's effect names the argument of two attributes, and not the parameters.
    let mut editor = Editor::new(&project);
    let edit = editor.open(MORE).ask("rename", MORE, "depth.^size", json!({ "newName": "fresh" })).unwrap();
    editor.apply(&edit);
    assert_eq!(
        [ROOT, MORE].map(|file| ["fresh", "size"].map(|name| editor.text(file).matches(name).count())),
        [[2, 2], [3, 0]]
    );
}

#[test]
fn a_rename_that_would_change_the_meaning_is_refused() {
    let cases = [
        ("", "attrs.^depth", "two words", "is not a name"),
        ("", "attrs.^depth", "paint", "is taken"),
        ("", "attrs.^depth", "width", "is taken"),
        ("", "note(^shade", "coat", "is taken"),
        ("", "is_^fitted", "len", "is taken"),
        (
            "modes.spare = 'std == 2'\nnamespaces.x.deprecated = 'spare'",
            "modes.^spare",
            "true",
            "would change a meaning",
        ),
        (
            "attrs.x = { spellings = [], args = [{ name = 'n', type = 'int' }], lower = ['ir.note(std)'] }",
            "'^n'",
            "std",
            "would change a meaning",
        ),
        ("attrs.x = { spellings = [], subjects = ['loop'] }", "'^loop'", "cycle", "is built in"),
        (
            "attrs.x = { spellings = [], ignored = 'tier = 1' }",
            "&& ^tier",
            "level",
            "may also be used at parts/more.toml:2",
        ),
        ("bases.idle.lower = ['ir.note(1)']", "ir.^note(shade", "mark", "may also be used at parts/more.toml:2"),
        ("attrs.x = [", "attrs.^depth", "fresh", "cannot be read or parsed"),
        ("", "^requires", "fresh", "no name here"),
    ];
    let project = project();
    let mut editor = Editor::new(&project);
    for (added, near, name, why) in cases {
        editor.set(MORE, &project.read(MORE).replacen("\n\n", &format!("\n{added}\n"), 1));
        let answer = editor.ask("rename", MORE, near, json!({ "newName": name }));
        assert!(answer.as_ref().is_err_and(|error| error.contains(why)), "{near} to {name}: {answer:?}");
    }
}

#[test]
fn a_quick_fix_mends_its_problem() {
    let project = project();
    let right = project.read(MORE).replace('\n', "\r\n") + "[attrs.last]\r\ndoc = 'é😀'\r\nspellings = [\"last\"]\r\n";
    let cases = [
        ("[\"width\"]", "[\"widht\"]", "^requires", "Change `widht` to `width`"),
        ("&&\r", "&\r", "^depth.size", "Change `&` to `&&`"),
        ("\r\nspellings = [\"last\"]", "", "^last]", "Insert `spellings = [\"last\"]`"),
    ];
    let mut editor = Editor::new(&project);
    for (old, new, near, title) in cases {
        editor.set(MORE, &right.replace(old, new));
        let more = json!({ "context": { "diagnostics": [] } });
        assert_eq!(editor.ask("codeAction", MORE, "^format", more.clone()), Ok(json!([])));
        let actions = editor.ask("codeAction", MORE, near, more).unwrap();
        assert_eq!(actions[0]["title"], title);
        editor.apply(&actions[0]["edit"]);
        assert_eq!(editor.text(MORE), right);
    }
}

#[test]
fn a_rule_that_cannot_work_is_an_error_as_in_check() {
    let project = project();
    let mut editor = Editor::new(&project);
    editor.replace(MORE, "has(width)", "coat != 'none'").expect(MORE, &["impossible-word none"]);
    assert_eq!(editor.diagnostics[MORE][0]["severity"], 1);
}

fn hover(editor: &mut Editor, name: &str, near: &str) -> String {
    editor.ask("hover", name, near, json!({})).unwrap()["contents"]["value"].as_str().unwrap_or_default().into()
}

#[test]
fn hover_explains_attributes_keys_and_names() {
    let project = project();
    let mut editor = Editor::new(&project);
    editor.open(ROOT).open(MORE);
    let explained = format!("```text\n{}```", project.attrgen("explain width root.toml").text);
    for (name, near) in [(ROOT, "attrs.wi^dth]"), (ROOT, "attrs.^width.args"), (MORE, "[\"wid^th\"]")] {
        assert_eq!(hover(&mut editor, name, near), explained);
    }
    assert!(hover(&mut editor, MORE, "req^uires").contains("a list\n\nAttributes that"));
    assert!(hover(&mut editor, MORE, "source^_type").contains("as the source language spells it"));
    assert!(hover(&mut editor, MORE, "m^ax(").contains("max(ints) -> int"));
    assert_eq!(hover(&mut editor, ROOT, "o^ld = \"Always"), "```toml\n# root.toml:9\nold = \"std == 1\"\n```");
    assert!(hover(&mut editor, MORE, "\"k^ernel").contains("[bases.kernel]\nsubjects"));
    assert!(hover(&mut editor, ROOT, "\"fun^ction").contains("A function or lambda."));
    assert_eq!(hover(&mut editor, ROOT, "How ^wide"), "");
}

#[test]
fn completion_knows_its_place_in_a_half_typed_document() {
    // What is typed, what is offered there, and what is not.
    let cases = [
        ("^", "subjects excludes deprecated", "doc requires holds"),
        ("exc^", "excludes", "values"),
        ("[^", "attrs waivers", "format"),
        ("[attrs.x.^]", "args propagation", "doc"),
        ("[constraints.c]\n^", "holds message", "spellings"),
        ("[[attrs.x.args]]\nname = 'a'\n^", "type min", "name"),
        ("[attrs.x]\nargs = [{ name = 'a' }, { type = 'int', ^", "name min", "type"),
        ("[attrs.x]\nargs = [\n  { type = \"^", "int word", "Always"),
        ("on_repeat = ^", "allow error", "true"),
        ("excludes = [\"paint\", \"^", "width", "paint depth kernel"),
        ("subjects = ['^']", "function loop", "width"),
        ("propagation = { old = 'Never', ^ }", "new", "old"),
        ("propagation.new = \"D^", "Direct", "new"),
        ("ignored = \"^", "std old", "len width"),
        ("ignored = { when = \"old && tier == '^", "low high", "std"),
        ("[modes]\nm = \"std == ^\"", "1 2", "old"),
        ("lower = [\"^", "ir", "std"),
        ("lower = [\"ir.^", "note", "ir"),
        ("lower = [\"ir.note(si^", "size args len is_fitted new", "shade width"),
        ("lower = [\"ir.note(1) if has(^)\"]", "width paint", "std"),
        ("[constraints.c]\nholds = \"^", "width pad is_fitted std", "size"),
        ("[constraints.c]\nholds = '''\nold &&\n paint.^'''", "shade coat args", "size width"),
        ("[constraints.c]\nholds = 'sibling.^", "width subject", "std"),
        ("[constraints.c]\nholds = 'on(^", "function", "width"),
        ("[constraints.c]\nholds = 'all(^ for item in width.args)'", "item width", "size"),
        ("[constraints.c]\nholds = \"paint.coat == \\\"^", "thin thick", "width"),
        ("lower = ['ir.note(1) ^']", "if for", "size"),
        ("repeat_key = '^'", "size", "shade"),
        ("[tables.t]\ncolumns = { a = ['x'], b = 'bool' }\nrows.r = { a = 'x', ^", "b doc", "a"),
        ("[tables.t]\ncolumns = { a = ['x'], b = 'bool' }\nrows.r = { a = ^", "x", "true"),
        ("[tables.colour.rows]\n# ^", "", "tone"),
        ("[attrs.x]\ndoc = \"^", "", "std doc"),
    ];
    let project = project();
    let mut editor = Editor::new(&project);
    let mut complete = |typed: &str| {
        let text = project.read(MORE).replace("\n[attrs.paint]", &format!("{typed}\n[attrs.paint]"));
        editor.set(MORE, &text.replace('^', ""));
        let items = editor.ask_at("completion", MORE, text.find('^').unwrap(), json!({})).unwrap();
        (editor.text(MORE), items.as_array().unwrap().clone())
    };
    for (typed, offered, others) in cases {
        let labels = Vec::from_iter(complete(typed).1.iter().map(|item| item["label"].as_str().unwrap().to_owned()));
        let is_offered = |word| labels.iter().any(|label| label == word);
        assert!(
            offered.split_whitespace().all(is_offered) && !others.split(' ').any(is_offered),
            "{typed}: {labels:?}"
        );
    }
    let accepted = [
        ("on_repeat = ^", "allow", "on_repeat = \"allow\"\n"),
        ("excludes = ['w^i']", "width", "excludes = ['width']\n"),
        ("excludes = ['w^]", "width", "excludes = ['width]\n"),
        ("ignored = '!o^ && new'", "old", "ignored = '!old && new'\n"),
        ("ig^n = true", "ignored", "\nignored = true\n"),
    ];
    for (typed, label, line) in accepted {
        let (text, items) = complete(typed);
        let item = items.iter().find(|item| item["label"] == label).unwrap();
        assert!(edited(&text, &[item["textEdit"].clone()]).contains(line), "{item}");
    }
}

fn commit(project: &Project) {
    for args in ["init -q", "add .", "-c user.name=a -c user.email=a@example.org -c commit.gpgsign=false commit -qm a"]
    {
        project.run("git", args).expect(0, "");
    }
}

#[test]
fn breaking_changes_are_warnings_until_they_are_waived_or_committed() {
    let project = project();
    commit(&project);
    let mut editor = Editor::new(&project);
    editor
        .replace(ROOT, "new = 64", "new = 32")
        .wait(|editor| editor.diagnostics.get(ROOT).is_some_and(|all| all.len() == 1));
    let warning = editor.diagnostics[ROOT][0].clone();
    let message = warning["message"].as_str().unwrap();
    assert!(warning["severity"] == 2 && message.starts_with("breaking change since HEAD: width:"), "{warning}");
    let marked = format!("{} args]]", warning["code"].as_str().unwrap());
    editor.expect(ROOT, &[&marked]);

    let narrowed = editor.text(ROOT);
    editor.set(ROOT, &format!("{narrowed}[[waivers]]\n{}\nreason = 'r'\n", message.rsplit('`').nth(3).unwrap()));
    editor.expect(ROOT, &[]);
    editor.set(ROOT, &narrowed).expect(ROOT, &[&marked]);
    commit(project.write(ROOT, &narrowed));
    editor.expect(ROOT, &[]);

    let mut earlier = Editor::with_options(&project, json!({ "base": "HEAD~1" }));
    earlier.open(ROOT).expect(ROOT, &[&marked]);
    let mut wrong = Editor::with_options(&project, json!({ "base": "nothing" }));
    wrong.open(ROOT).wait(|editor| editor.warnings.iter().any(|each| each.contains("the revision `nothing`")));
}

#[test]
fn a_removal_is_marked_where_it_was() {
    let project = Project::new();
    let attr = |name| format!("attrs.{name} = {{ doc = 'D.', spellings = ['{name}'] }}\n");
    commit(project.write("spec.toml", format!("format = 1\n{}{}# end\n", attr("a"), attr("b"))));
    let mut editor = Editor::new(&project);
    editor.set("spec.toml", &format!("#\n#\n#\nformat = 1\n{}# end\n", attr("a")));
    editor.expect("spec.toml", &["lost-attribute # end"]);
}

/// Neither git nor the review stands between an edit and its problems.
#[cfg(unix)]
#[test]
fn problems_do_not_wait_for_git() {
    let project = project();
    project.write("bin/git", "#!/bin/sh\necho >> calls\nwhile [ -e root.toml ]; do sleep 0.1; done\n");
    project.run("chmod", "+x bin/git").expect(0, "");
    let path = format!("{}:{}", project.path("bin").display(), std::env::var("PATH").unwrap());
    let mut editor = Editor::uninitialised(&project, Command::new(env!("CARGO_BIN_EXE_attrgen")).env("PATH", path));
    editor.initialise(Value::Null);
    editor.open(ROOT).expect(ROOT, &[]);
    while !project.path("calls").exists() {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    editor.replace(ROOT, "default = 2", "default = 3").expect(ROOT, &["invalid-default 3"]);
}

#[test]
fn queued_edits_are_checked_once() {
    let project = Project::new();
    let attrs: String = (0..300).map(|at| format!("attrs.a{at} = {{ doc = 'D.', spellings = [] }}\n")).collect();
    let mut editor = Editor::new(project.write("spec.toml", "format = 1"));
    for at in 0..100 {
        editor.set("spec.toml", &format!("format = 1\nkey{at} = 1\n{attrs}"));
    }
    editor.expect("spec.toml", &["unknown-key key99"]);
    assert!(editor.publications < 100);
}

#[test]
fn bad_messages_get_errors_and_the_session_goes_on() {
    let project = project();
    let mut editor = Editor::uninitialised(&project, &mut Command::new(env!("CARGO_BIN_EXE_attrgen")));
    let code = |result: Result<Value, String>| result.unwrap_err()[..6].to_owned();
    assert_eq!(code(editor.request("shutdown", Value::Null)), "-32002");
    assert_eq!(code(editor.request("initialize", json!({ "initializationOptions": { "base": 1 } }))), "-32602");
    editor.initialise(Value::Null);
    editor.open(ROOT);
    assert_eq!(code(editor.request("textDocument/hover", json!({ "position": 1 }))), "-32602");
    assert_eq!(code(editor.request("textDocument/moniker", json!({}))), "-32601");
    editor.write(b"Content-Length: 3\r\n\r\n{{{Content-Length: 1\r\n\r\n\xff");
    editor.notify("textDocument/didChange", json!([]));
    for uri in [editor.uri(ROOT), editor.uri("nothing.toml"), "untitled:1".into()] {
        let params = json!({ "textDocument": { "uri": uri }, "position": { "line": u32::MAX, "character": 900 } });
        assert_eq!(editor.request("textDocument/hover", params), Ok(Value::Null));
    }
    assert_eq!(editor.warnings.len(), 3, "{:?}", editor.warnings);

    let range = json!({ "start": { "line": 0, "character": 9 }, "end": { "line": 0, "character": 99 } });
    let changes = json!([{ "range": range, "text": "7" }]);
    let document = json!({ "uri": editor.uri(ROOT), "version": 1 });
    editor.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": changes }));
    editor.expect(ROOT, &["unknown-format 1"]);

    assert_eq!(editor.request("shutdown", Value::Null), Ok(Value::Null));
    editor.notify("exit", Value::Null);
    assert_eq!(editor.server.wait().unwrap().code(), Some(0));
    project.attrgen("lsp --stdio").expect(1, "");
}

#[test]
fn every_question_has_an_answer_in_a_damaged_spec() {
    let project = project();
    let mut editor = Editor::new(&project);
    for seed in 0..150 {
        let mut random = Rng::with_seed(seed);
        let name = [ROOT, MORE][random.usize(..2)];
        let mut text = project.read(name);
        let at = random.usize(..text.len());
        let junk =
            random.choice(["", "", "\"", "'''", "[", "]", "{", "}", ".", "=", "\n", "\r", "é", "\\", "#"]).unwrap();
        text.replace_range(at..text.len().min(at + random.usize(..6)), junk);
        editor.set(name, &text);
        for offset in [at, at + junk.len(), text.floor_char_boundary(random.usize(..text.len()))] {
            for method in ["hover", "completion", "definition", "references", "rename", "codeAction"] {
                let more = json!({ "newName": "x", "context": { "includeDeclaration": true, "diagnostics": [] } });
                let answer = editor.ask_at(method, name, offset, more);
                assert!(answer.as_ref().err().is_none_or(|why| why.starts_with("-32803")), "seed {seed}: {answer:?}");
            }
        }
        editor.close(name);
    }
    assert_eq!(editor.warnings, [""; 0]);
}
