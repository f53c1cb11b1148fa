//! Seeded property tests.

mod random;

use std::fmt::Write;
use std::process::Command;

use fastrand::Rng;

use crate::Spec;
use crate::emit::view;
use crate::tools::layout;
use crate::tools::review::{Class, Review};
use random::Formula;

fn valid_specs(count: usize) -> impl Iterator<Item = (u64, String, Spec)> {
    let spec = |seed| {
        let text = random::spec(&mut Rng::with_seed(seed));
        let spec = Spec::parse(&text).unwrap_or_else(|report| panic!("seed {seed}: {report}"));
        (seed, text, spec)
    };
    (0..).map(spec).take(count)
}

#[test]
fn a_condition_means_what_its_tree_does() {
    for seed in 0..400 {
        let mut random = Rng::with_seed(seed);
        let formula = Formula::new(&mut random, 4);
        let text = format!("format = 1\n{}\n[modes]\nm = '''{} '''", random::OPTIONS, formula.show(&mut random, 0));
        let spec = Spec::parse(&text).unwrap_or_else(|report| panic!("seed {seed}: {report}"));
        let settings: Vec<_> = spec.model.settings(&[0, 1, 2].into()).unwrap().collect();
        assert_eq!(settings.len(), 18);
        for setting in &settings {
            assert_eq!(spec.model.in_mode(0, setting), formula.holds(setting), "{text}\nwith {setting:?}");
        }
        let is_impossible = !settings.iter().any(|setting| formula.holds(setting));
        assert_eq!(spec.warnings().codes() == ["impossible-mode"], is_impossible, "{text}");
    }
}

#[test]
fn any_text_is_a_condition_or_a_located_error() {
    let parts =
        ["(", ")", "[", "]", "!", "&&", "||", "==", "<", "-", ".", ",", "'", "é", "9", "level", "fast", "len", " "];
    for seed in 0..1500 {
        let mut random = Rng::with_seed(seed);
        let junk: String = (0..random.usize(..9)).map(|_| random.choice(parts).unwrap()).collect();
        if let Err(report) = Spec::parse(&format!("format = 1\nmodes.m = \"{junk}\"\n{}", random::OPTIONS)) {
            assert!(report.to_string().contains("spec.toml:2:"), "{junk}: {report}");
        }
    }
}

#[test]
fn a_damaged_spec_never_panics() {
    for (seed, text, _) in valid_specs(40) {
        let mut random = Rng::with_seed(seed);
        let words: Vec<&str> = text.split_inclusive([' ', '\n', '"', '=', ',']).collect();
        for _ in 0..25 {
            let mut damaged = words.clone();
            let (at, other) = (random.usize(..words.len()), random.choice(&words).unwrap());
            damaged[at] = if random.bool() { other } else { "" };
            match Spec::parse(&damaged.concat()) {
                Ok(spec) => assert!(Review::new(&spec, &spec).to_text().starts_with("No change"), "seed {seed}"),
                Err(report) => assert!(report.to_string().contains("spec.toml:"), "seed {seed}: {report}"),
            }
        }
    }
}

#[test]
fn fmt_keeps_meaning_and_comments_and_is_done_in_one_pass() {
    for (seed, text, spec) in valid_specs(100) {
        let formatted = layout::format(&text);
        assert_eq!(layout::format(&formatted), formatted, "seed {seed}");
        assert_eq!(text.parse::<toml::Table>().unwrap(), formatted.parse().unwrap(), "seed {seed}");
        let comments = |text: &str| {
            text.lines().filter_map(|line| Some(line.split_once("# note")?.1.trim_end().to_owned())).collect::<Vec<_>>()
        };
        assert_eq!(comments(&formatted), comments(&text), "seed {seed}");
        let review = Review::new(&spec, &Spec::parse(&formatted).unwrap());
        assert_eq!(review.to_text(), "No change in meaning.\n", "seed {seed}");
    }
}

#[test]
fn a_spec_differs_from_others_but_not_from_itself() {
    let specs: Vec<_> = valid_specs(100).collect();
    for ((seed, text, spec), (_, _, next)) in specs.iter().zip(&specs[1..]) {
        assert_eq!(Review::new(spec, spec).to_text(), "No change in meaning.\n", "seed {seed}");
        let saved = Spec::parse(&format!("\u{feff}{}", text.replace('\n', "\r\n"))).unwrap();
        assert_eq!(view::spec(&saved), view::spec(spec), "seed {seed}");
        let review = Review::new(spec, next);
        assert!(review.count(Class::Breaking) > 0 && review.to_markdown().contains("### Breaking"), "seed {seed}");
    }
}

#[test]
fn a_valid_spec_gives_rust_without_warnings() {
    let folder = tempfile::tempdir().unwrap();
    let mut root = String::new();
    for (seed, _, spec) in valid_specs(12) {
        spec.generate().unwrap().write(folder.path().join(seed.to_string())).unwrap();
        writeln!(root, "#[path = \"{seed}/src/lib.rs\"] pub mod spec_{seed};").unwrap();
    }
    std::fs::write(folder.path().join("root.rs"), root).unwrap();
    let flags = "--edition 2024 --crate-type lib --emit metadata -D warnings root.rs";
    let output = Command::new("rustc").args(flags.split(' ')).current_dir(&folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
}
