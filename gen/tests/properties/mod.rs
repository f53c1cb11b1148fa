//! Seeded property tests.

pub mod random;

use std::fmt::Write;

use attrgen::Spec;
use fastrand::Rng;

use super::Project;
use random::{Constraint, Formula};

fn specs(count: u64) -> impl Iterator<Item = (u64, String)> {
    (0..count).map(|seed| (seed, random::spec(&mut Rng::with_seed(seed))))
}

/// The first modes each hold for one setting, so an attribute's row of the matrix is its condition's truth table.
#[test]
fn a_condition_means_what_its_tree_does() {
    let settings: Vec<[usize; 3]> = (0..18).map(|at| [at % 3, at / 3 % 2, at / 6]).collect();
    for seed in 0..20 {
        let mut random = Rng::with_seed(seed);
        let mut text = format!("format = 1\n{}\n[modes]\n", random::OPTIONS);
        for (at, [level, fast, tier]) in settings.iter().enumerate() {
            let (level, fast, tier) = ([-1, 5, 20][*level], *fast == 1, ["low", "high", "extra"][*tier]);
            writeln!(text, "s{at} = \"level == {level} && fast == {fast} && tier == '{tier}'\"").unwrap();
        }
        let formulas: Vec<_> = (0..20).map(|_| Formula::new(&mut random, 4)).collect();
        let mut attrs = String::from("[attrs]\n");
        for (at, formula) in formulas.iter().enumerate() {
            writeln!(text, "m{at} = \"{}\"", formula.show(&mut random, 0)).unwrap();
            writeln!(attrs, "a{at} = {{ spellings = [], propagation.m{at} = 'Direct' }}").unwrap();
        }
        text += &attrs;
        let matrix = Project::new().write("spec.toml", &text).attrgen("matrix spec.toml").expect(0, "a19");
        for (formula, row) in formulas.iter().zip(matrix.lines().skip(1)) {
            let found: Vec<bool> = row.split_whitespace().skip(1).take(18).map(|cell| cell == "Direct").collect();
            assert_eq!(found, settings.iter().map(|each| formula.holds(each)).collect::<Vec<_>>(), "{row}\n{text}");
        }
        let impossible = formulas.iter().filter(|formula| !settings.iter().any(|each| formula.holds(each))).count();
        let lints = Spec::parse(&text).unwrap().warnings().codes();
        assert_eq!(lints.iter().filter(|code| **code == "impossible-mode").count(), impossible, "{text}");
    }
}

#[test]
fn any_text_is_a_condition_or_a_located_error() {
    let parts =
        ["(", ")", "[", "]", "!", "&&", "||", "==", "<", "-", ".", ",", "'", "é", "9", "level", "fast", "len", " "];
    for seed in 0..1000 {
        let mut random = Rng::with_seed(seed);
        let junk: String = (0..random.usize(..9)).map(|_| random.choice(parts).unwrap()).collect();
        if let Err(report) = Spec::parse(&format!("format = 1\nmodes.m = \"{junk}\"\n{}", random::OPTIONS)) {
            assert!(report.to_string().contains("spec.toml:2:"), "{junk}: {report}");
        }
    }
}

#[test]
fn a_damaged_spec_gives_rust_or_a_located_error() {
    for (seed, text) in specs(30) {
        let mut random = Rng::with_seed(seed);
        let words: Vec<&str> = text.split_inclusive([' ', '\n', '"', '=', ',']).collect();
        for _ in 0..15 {
            let mut damaged = words.clone();
            let (at, other) = (random.usize(..words.len()), random.choice(&words).unwrap());
            damaged[at] = if random.bool() { other } else { "" };
            match Spec::parse(&damaged.concat()) {
                Ok(spec) => assert!(spec.rust().contains("pub struct Options"), "seed {seed}"),
                Err(report) => assert!(report.to_string().contains("spec.toml:"), "seed {seed}: {report}"),
            }
        }
    }
}

#[test]
fn fmt_keeps_meaning_and_comments_and_is_done_in_one_pass() {
    let comments = |text: &str| -> Vec<String> {
        text.lines().filter_map(|line| Some(line.split_once("# note")?.1.trim_end().to_owned())).collect()
    };
    for (seed, text) in specs(50) {
        let project = Project::new();
        project.write("old.toml", &text).write("new.toml", &text).attrgen("fmt new.toml").expect(0, "");
        project.attrgen("fmt --check new.toml").expect(0, "");
        project.attrgen("diff old.toml new.toml").expect(0, "No change in meaning.");
        let formatted = project.read("new.toml");
        assert_eq!(text.parse::<toml::Table>().unwrap(), formatted.parse().unwrap(), "seed {seed}");
        assert_eq!(comments(&formatted), comments(&text), "seed {seed}");
    }
}

#[test]
fn a_spec_differs_from_others_but_not_from_itself() {
    for ((seed, text), (_, other)) in specs(50).zip(specs(51).skip(1)) {
        let project = Project::new();
        project
            .write("a.toml", &text)
            .write("b.toml", other)
            .attrgen("diff a.toml a.toml")
            .expect(0, "No change in meaning.");
        project.attrgen("review a.toml b.toml").expect(1, "### Breaking");
        let clean = project.attrgen("dump a.toml").expect(0, "");
        project.write("a.toml", format!("\u{feff}{}", text.replace('\n', "\r\n")));
        assert_eq!(project.attrgen("dump a.toml").text, clean, "seed {seed}");
    }
}

/// Without arithmetic the verdict is exact. With it, a break is still never missed.
#[test]
fn a_rewritten_constraint_breaks_if_some_values_say_so() {
    let mut verdicts = [0, 0];
    for seed in 0..300 {
        let (mut random, has_arithmetic) = (Rng::with_seed(seed), seed % 3 == 0);
        let [old, new] = [(); 2].map(|()| Constraint::new(&mut random, 2, has_arithmetic));
        let spec = |constraint: &Constraint| {
            let args = "{ name = 'x', type = 'int', min = -1 }, { name = 'y', type = 'int' }";
            let holds = &constraint.text;
            format!(
                "format = 1\nattrs.a = {{ spellings = ['a'], args = [{args}] }}\nconstraints.c = {{ holds = '{holds}', message = '' }}"
            )
        };
        let project = Project::new();
        let outcome =
            project.write("old.toml", spec(&old)).write("new.toml", spec(&new)).attrgen("diff old.toml new.toml");
        let breaks = old.truth.iter().zip(&new.truth).any(|(old, new)| *old && !new);
        if breaks || !has_arithmetic {
            assert_eq!(outcome.status, i32::from(breaks), "from {} to {}: {}", old.text, new.text, outcome.text);
            verdicts[usize::from(breaks)] += 1;
        }
    }
    assert!(verdicts.iter().all(|count| *count > 30), "{verdicts:?}");
}

#[test]
fn a_valid_spec_gives_rust_without_warnings() {
    let (project, mut root) = (Project::new(), String::new());
    for (seed, text) in specs(12) {
        Spec::parse(&text).unwrap().generate().unwrap().write(project.path(&seed.to_string())).unwrap();
        writeln!(root, "#[path = \"{seed}/src/lib.rs\"] pub mod spec_{seed};").unwrap();
    }
    project
        .write("root.rs", root)
        .run("rustc", "--edition 2024 --crate-type lib --emit metadata -D warnings root.rs")
        .expect(0, "");
}
