//! Applies the fixes that `check --format json` gives.

use std::collections::BTreeSet;

use attrgen::Spec;
use fastrand::Rng;
use serde_json::Value;

use crate::{Project, cases};

/// The errors of a spec, as the library reports them.
fn errors(text: &str) -> Vec<Value> {
    Spec::parse(text).err().map_or(Vec::new(), |report| listed(&report.to_json()))
}

fn listed(json: &str) -> Vec<Value> {
    let mut problems = serde_json::from_str::<Value>(json).unwrap()["problems"].as_array().unwrap().clone();
    problems.retain(|problem| problem["severity"] == "error");
    problems
}

fn applied(text: &str, fix: &Value) -> String {
    let offset = |line: &str, column: &str| {
        let [line, column] = [line, column].map(|key| fix[key].as_u64().unwrap() as usize - 1);
        let start: usize = text.split_inclusive('\n').take(line).map(str::len).sum();
        start + text[start..].chars().take(column).map(char::len_utf8).sum::<usize>()
    };
    [&text[..offset("line", "column")], fix["text"].as_str().unwrap(), &text[offset("end_line", "end_column")..]]
        .concat()
}

/// Applies each fix by itself, and returns the codes of the problems that had one.
fn try_each(text: &str) -> Vec<String> {
    let (before, mut codes) = (errors(text), Vec::new());
    for problem in before.iter().filter(|problem| !problem["fix"].is_null()) {
        let fixed = applied(text, &problem["fix"]);
        let after = errors(&fixed);
        let is_same =
            |other: &&Value| other["message"] == problem["message"] && other["places"][0] == problem["places"][0];
        let count = |all: &[Value]| all.iter().filter(|other| other["message"] == problem["message"]).count();
        assert!(
            count(&after) < count(&before) || !after.iter().any(|other| is_same(&other)),
            "{problem} stays in:\n{fixed}"
        );
        // A syntax error hides others; and rules that can never hold are looked for only when there is no other error.
        let was_hidden =
            |new: &Value| problem["code"] == "syntax" || new["code"].as_str().unwrap().starts_with("impossible");
        for new in after.iter().filter(|new| !was_hidden(new)) {
            assert!(before.iter().any(|old| old["message"] == new["message"]), "{problem} brings {new} in:\n{fixed}");
        }
        codes.push(problem["code"].as_str().unwrap().into());
    }
    codes
}

#[test]
fn each_fix_of_the_pinned_cases_works() {
    let codes = BTreeSet::from_iter(cases("check", "toml").iter().flat_map(|case| try_each(&case.1)));
    assert!(codes.len() >= 12, "{codes:?}");
}

#[test]
fn each_fix_of_a_damaged_spec_works() {
    let whole =
        include_str!("lsp/root.toml").replace("include", "#") + &include_str!("lsp/more.toml").replace("format", "#");
    let mut count = 0;
    for seed in 0..200 {
        let mut random = Rng::with_seed(seed);
        let text = if seed % 3 == 0 { include_str!("compile/language.toml") } else { &whole };
        let mut words: Vec<String> = text.split_inclusive(|c: char| !c.is_alphanumeric()).map(String::from).collect();
        for _ in 0..random.usize(1..3) {
            let least = if random.u8(..5) == 0 { 1 } else { 4 };
            let places = Vec::from_iter((0..words.len()).filter(|&at| words[at].len() >= least));
            let [at, other] = [(); 2].map(|()| *random.choice(&places).unwrap());
            let other = words[other].clone();
            let (word, end) = words[at].split_at(words[at].floor_char_boundary(words[at].len().saturating_sub(1)));
            let other = other.trim_end_matches(|c: char| !c.is_alphanumeric());
            words[at] = match random.u8(..4) {
                0 => word.into(),
                1 => format!("{other}x{end}"),
                2 => format!("{other}{end}"),
                _ => format!("{}{end}", word.get(1..).unwrap_or_default()),
            };
        }
        count += try_each(&words.concat()).len();
    }
    assert!(count > 40, "{count}");
}

const START: &str = r#"format = 1
options.std = { values = [1, 2], default = 1 }
options.fast = { values = [false, true], default = true }
targets.ir.effects.note.params = { values = "ints" }
bases.plain = { doc = "Plain.", spellings = [] }
attrs.other = { extends = ["plain"], spellings = ["taken"] }
"#;

fn check(text: &str) -> Vec<Value> {
    listed(&Project::new().write("spec.toml", text).attrgen("check spec.toml --format json").text)
}

/// Each case has `«what is written|what it becomes»`.
#[test]
fn a_fix_gives_what_was_meant() {
    let cases = [
        "attrs.a = { «spelings|spellings» = [] }",
        "attrs.a = { doc = 'é', extends = ['«plan|plain»'] }",
        "attrs.a = { spellings = «'a'|['a']» }",
        "attrs.a = { spellings = ['«[[x::a(1)]]|x::a»'] }",
        "attrs.a = { spellings = ['a'«, 'a'|»] }",
        "attrs.a = { spellings = [], excludes = [«'a', |»'other'] }",
        "attrs.a = { spellings = [], requires = [\n  'other',\n«  'a', # itself\n|»] }",
        "attrs.a = { spellings = [], inherited = «'true'|true» }",
        "attrs.a = { doc = 'A.'«|, spellings = [\"a\"]» }",
        "[attrs.a]\ndoc = 'A.' # note«|\nspellings = [\"a\"]»\n",
        "attrs.a.doc = 'A.'«|\nattrs.a.spellings = [\"a\"]»",
        "attrs.«a-b|a_b».spellings = []",
        "attrs.a = { spellings = [], subjects = [«“loop”|\"loop\"»] }",
        "attrs.a = { spellings = [], on_repeat = «error|\"error\"» }",
        "«[waivers]|[[waivers]]»\nchange = 'a'\nreason = 'b'",
        "modes.m = 'std «=|==» 1'",
        "modes.m = 'std «=>|>=» 1'",
        "modes.m = '''\nstd == 1\n  «and|&&» fast'''",
        "modes.m = '!(std == 1«|)»'",
        "options.o = { values = ['one', 'other'], default = 'one' }\nmodes.m = \"o == \\\"«othr|other»\\\"\"",
        "options.o = { values = [1, 2], default = «'2'|2» }",
        "attrs.a = { spellings = [], propagation = { m = 'Always', n = 'Never' } }\n\
         modes = { n = 'std == 2', m = «'std > 0'|\"(std > 0) && !(std == 2)\"» }",
        "attrs.a = { spellings = [], lower = ['ir.note(«1 + 2|[1 + 2]»)'] }",
        "attrs.a = { spellings = [], lower = ['ir.note(args) if «other|has(other)»'] }",
        "attrs.a = { spellings = [], args = [{ name = 'n', type = 'int', min = «2, max = 1|1, max = 2» }] }",
        "attrs.a = { spellings = [], args = [{ name = 'n', type = 'bool'«, min = 2|» }] }",
        "attrs.a.spellings = []\n[[attrs.a.args]]\nname = 'n'\n«min = 2\n|»type = 'bool'",
        "attrs.a.spellings = []\nattrs.a.args = [{ name = 'm', type = 'int', default = 1 }, { name = 'n', type = 'int'«|, optional = true» }]",
        "attrs.a.spellings = []\nattrs.a.args = [«{ name = 'm', type = 'int', variadic = true }, { name = 'n', type = 'int' }|\
         { name = 'n', type = 'int' }, { name = 'm', type = 'int', variadic = true }»]",
        "attrs.a = { spellings = [], args = [{ name = 'w', type = 'word', words = ['thin', 'thick'], default = '«thik|thin»' }] }",
        "attrs.a = { spellings = [], args = [{ name = 'w', type = 'word', words = ['on', 'never'] }] }\n\
         constraints.c = { holds = 'a.w != \"«nevr|never»\"', message = 'M.' }",
    ];
    for case in cases {
        let [before, written, meant, after] = case.split(['«', '|', '»']).collect::<Vec<_>>()[..] else {
            panic!("{case}")
        };
        let [wrong, right] = [written, meant].map(|middle| [START, before, middle, after].concat());
        let problems = check(&wrong);
        assert!(problems.len() == 1 && !problems[0]["fix"].is_null(), "{case}: {problems:#?}");
        assert_eq!(applied(&wrong, &problems[0]["fix"]), right);
        assert_eq!(check(&right), [""; 0], "{case}");
    }
    assert_eq!(applied("#:schema a\n", &check("#:schema a\n")[0]["fix"]), "#:schema a\nformat = 1\n");
}

#[test]
fn what_would_not_work_is_not_proposed() {
    let cases = [
        (
            "attrs.a = { spellings = [], spelings = [] }",
            "the nearest is `spellings`, though that leaves another error: `spellings` is declared twice",
        ),
        (
            "modes.m = 'fast && stdd'",
            "the nearest is `std`, though that leaves another error: expected bool, but `std` is int",
        ),
        (
            "bases.one.extends = ['two']\nbases.two.extends = ['onne']",
            "the nearest is `one`, though that leaves another error: the base",
        ),
        ("attrs.wide = { spellings = [], excludes = ['wid'] }", "use one of `other`"),
        ("attrs.a = { spellings = [], excludes = ['other', 'othr'] }", "declare the attribute, or remove this"),
        ("attrs.taken.doc = 'T.'", "list them, or give an empty list"),
        ("attrs.a_b.spellings = []\nattrs.a-b.spellings = []", "the nearest is `a_b`, though"),
        ("attrs.a.spellings = 'taken'", "put it in brackets, though that leaves another error: the spelling"),
    ];
    for (text, help) in cases {
        let problems = check(&[START, text].concat());
        assert!(
            problems[0]["fix"].is_null() && problems[0]["help"].as_str().unwrap().starts_with(help),
            "{problems:#?}"
        );
    }
}

/// With so many, fixes are tried several at a time.
#[test]
fn a_bad_fix_does_not_take_the_good_ones_with_it() {
    let mode = |at| format!("modes.m{at} = '{}'\n", if at % 10 == 0 { "stdd" } else { "stdd == 1" });
    let problems = check(&(START.to_owned() + &String::from_iter((0..200).map(mode))));
    assert!(problems.iter().map(|problem| problem["fix"].is_null()).eq((0..200).map(|at| at % 10 == 0)));
}
