//! Holds the generated C++ to the generated Rust: `driver.cpp` must print the same bytes as `driver.rs`.

use std::collections::BTreeSet;
use std::thread;

use fastrand::Rng;
use serde_json::Value;

use super::specs::{self, Maker, PREFIX};
use super::{Project, seeds};
use crate::cpp::{COMPILERS, STRICT};

const FAMILIES_PER_SEED: usize = 30;
const PROGRAMS_PER_FAMILY: usize = 100;

#[rustfmt::skip]
const NUMBERS: &[&str] = &[
    "0", "-0", "-1", "2", "0x7fffffffffffffffffffffffffffffff", "-0x80000000000000000000000000000000",
    "0x80000000000000000000000000000000", "170141183460469231731687303715884105727", "18446744073709551615",
    "18446744073709551616", "-9223372036854775808", "-13043817825332782213", "13043817825332782212", "0b1_0U", "0o17",
    "1'0ll", "0x", "010", ".5", "5.", ".", "1e", "1E+2f", "-1e-400", "1.7976931348623159e308", "4.9e-324", "0.1h",
    "1.2.0", "0e99999999999999999999999999999999999999999", "9007199254740993", "1..2", "1.18446744073709551616",
];

#[rustfmt::skip]
const JUNK: &[&str] = &[
    "#[", "#", "@", "[", "]", "(", ")", "{", "}", ",", "=", "==", "::", ".", "\"", "\\", "\\\"", "\\n", "\\x", "'",
    "//", "/*", "*/", " ", "\t", "\r", "\0", "\u{feff}", "é", "-", "+", "_", "x", "A", "true", "flat", "align",
    "since", "inf", "\"é.é\"", "\"\"", "f(", "((((((((((((((((", "))))))))))))))))",
];

impl Project {
    /// Builds both drivers for a spec, and gives what they print for the programs, once it is seen to be the same.
    /// `CXXFLAGS` adds flags, such as those of sanitisers.
    fn compare_drivers(&self, spec: &str, compiler: &str, programs: &str) -> String {
        self.write("driver.cpp", include_str!("driver.cpp"));
        // Rules name their file, so both come from `spec.toml`.
        self.write("cpp/spec.toml", spec).attrgen("generate cpp/spec.toml --language cpp --out cpp").expect(0, "");
        let flags =
            format!("{STRICT} -Icpp driver.cpp -o cpp-driver {}", std::env::var("CXXFLAGS").unwrap_or_default());
        thread::scope(|scope| {
            scope.spawn(|| self.build_rust_driver(spec));
            self.run(compiler, flags.trim_end()).expect(0, "");
        });
        let [rust, cpp] = ["rust-driver", "cpp-driver"].map(|driver| self.drive(driver, programs));
        let [programs, rusts, cpps] = [programs, &rust, &cpp].map(|text| text.split_terminator("\nend\n"));
        for (program, (rust, cpp)) in programs.zip(rusts.zip(cpps)) {
            assert!(rust == cpp, "for\n{program}\nRust prints\n{rust}\nand C++\n{cpp}\nwith\n{spec}");
        }
        assert!(rust == cpp, "one driver prints more than the other");
        rust
    }
}

impl Maker {
    fn programs(&mut self, dump: &Value, settings: &str, count: usize) -> String {
        let is_written = |attr: &&Value| attr["spellings"].as_array().is_some_and(|all| !all.is_empty());
        let attrs: Vec<&Value> = dump["attrs"].as_array().unwrap().iter().filter(is_written).collect();
        (0..count).map(|_| self.program(dump, &attrs, settings)).collect()
    }

    /// Programs with some of their attributes' text replaced or cut, and with numbers of every size and form.
    fn damaged(&mut self, programs: &str) -> String {
        let mut text = String::new();
        for line in programs.lines() {
            let Some((command, rest)) = line.split_once(' ').filter(|_| line.starts_with("de")) else {
                text.extend([line, "\n"]);
                continue;
            };
            text.extend([command, " "]);
            let odds = self.pick(&[6, 30, 255]);
            for part in rest.split_inclusive(|c: char| !c.is_alphanumeric()) {
                match self.0.u8(..odds) {
                    0 => text += self.pick(JUNK),
                    1 => text.extend([self.pick(JUNK), part]),
                    _ if part.starts_with(|c: char| c.is_ascii_digit()) && self.0.bool() => {
                        text.extend([self.pick(NUMBERS), part.trim_start_matches(char::is_alphanumeric)]);
                    }
                    _ => text += part,
                }
            }
            text += "\n";
        }
        text
    }
}

/// The names of the diagnostics in an output.
fn diagnostics(output: &str) -> impl Iterator<Item = &str> {
    let is_diagnostic = |line: &&str| ["Error ", "Warning ", "Off "].iter().any(|start| line.starts_with(start));
    output.lines().filter(is_diagnostic).filter_map(|line| line.split(' ').nth(1))
}

fn summary(output: &str) -> String {
    let count = |start: &str| output.lines().filter(|line| line.starts_with(start)).count();
    let (programs, arrived, effects) = (count("end"), count("arrived"), count("effect"));
    assert!(arrived > programs / 20 && effects > programs / 20, "{programs}, {arrived}, {effects}");
    format!("{programs} programs, {} diagnostics, {arrived} arrivals, {effects} effects", diagnostics(output).count())
}

#[test]
fn rust_and_cpp_agree_on_random_specs() {
    for seed in 0..seeds(2) {
        let (project, mut maker, mut programs) = (Project::new(), Maker(Rng::with_seed(seed)), String::new());
        let families: Vec<Value> = (0..FAMILIES_PER_SEED).map(|_| maker.family()).collect();
        for (index, family) in families.iter().enumerate() {
            let dump = project.dump(&specs::alone(family));
            let sound = maker.programs(&dump, &format!("family={index}"), PROGRAMS_PER_FAMILY);
            let sound = sound.replace(PREFIX, &specs::prefix(index));
            programs.extend([maker.damaged(&sound), sound]);
        }
        let output = project.compare_drivers(&specs::joined(&families), COMPILERS[seed as usize % 2], &programs);
        println!("seed {seed}: {}", summary(&output));
    }
}

#[test]
fn rust_and_cpp_agree_on_every_construct_and_on_junk() {
    let (project, mut maker) = (Project::new(), Maker(Rng::with_seed(0)));
    let spec = [include_str!("../compile/language.toml"), include_str!("edges.toml")].concat();
    let sound = maker.programs(&project.dump(&spec), "", 5000 * seeds(1) as usize);
    let programs = [include_str!("language.programs"), &sound, &maker.damaged(&sound), &maker.damaged(&sound)].concat();
    let output = project.compare_drivers(&spec, COMPILERS[1], &programs);
    println!("{}", summary(&output));
    let seen: BTreeSet<&str> = diagnostics(&output).collect();
    for name in ["syntax", "unknown-attribute", "attribute-extension", "attribute-compatibility", "attribute-on-callee"]
    {
        assert!(seen.contains(name), "{seen:?}");
    }
}
