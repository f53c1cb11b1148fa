//! Holds `attrgen diff` against what two versions of a spec really do to programs.
//!
//! With `--nocapture` it prints how often changes were flagged although no program showed harm.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::{Value, json};

use super::specs::{self, ARGS, ATTRS, Maker, PREFIX};
use super::{Project, seeds};

const MUTANTS_PER_SEED: usize = 40;
const PROGRAMS: usize = 400;

fn list(value: &mut Value) -> &mut Vec<Value> {
    value.as_array_mut().unwrap()
}

impl Maker {
    /// One of the keys in which two tables differ takes the second's value.
    fn copy_key(&mut self, into: &mut Value, from: &Value) {
        let keys = into.as_object().unwrap().keys().chain(from.as_object().unwrap().keys());
        let differing: Vec<String> = keys.filter(|key| into[key] != from[key]).cloned().collect();
        if let Some(key) = self.0.choice(differing) {
            into[&key] = from[&key].clone();
        }
    }

    /// Any small edit.
    fn mutate(&mut self, family: &mut Value) {
        let (name, constraint) = (self.pick(&ATTRS), self.pick(&["P_first", "P_second", "P_third"]));
        let (fresh, has_constraint) = (self.constraint(family), family["constraints"][constraint].is_object());
        let attr = &mut family["attrs"][name];
        let args = attr["args"].clone();
        let [at_arg, at_effect] = ["args", "lower"].map(|key| self.0.choice(0..list(&mut attr[key]).len()));
        match (self.0.u8(..24), at_arg, at_effect) {
            (0..=3, Some(at), _) => {
                let other = self.arg(args[at]["name"].as_str().unwrap());
                self.copy_key(&mut attr["args"][at], &other);
            }
            (4, ..) => {
                let (name, at) = (self.pick(&ARGS), self.0.usize(..=list(&mut attr["args"]).len()));
                list(&mut attr["args"]).insert(at, self.arg(name));
            }
            (5, Some(at), _) if self.0.bool() => drop(list(&mut attr["args"]).remove(at)),
            (5, Some(at), _) => attr["args"][at]["type"] = self.pick(&["label", "expr", "string", "int"]).into(),
            (6, _, Some(at)) => list(&mut attr["lower"]).swap(0, at),
            (7, _, Some(at)) => drop(list(&mut attr["lower"]).remove(at)),
            (8, _, Some(at)) => {
                let again = attr["lower"][at].clone();
                list(&mut attr["lower"]).push(again);
            }
            (9, ..) => list(&mut attr["lower"]).push(self.effect(&args).into()),
            (10, ..) => family["constraints"][constraint] = if self.0.bool() { fresh } else { Value::Null },
            (11 | 12, ..) if has_constraint => self.copy_key(&mut family["constraints"][constraint], &fresh),
            (13, ..) if self.0.bool() => family["options"]["P_level"]["default"] = self.pick(&[1, 3]).into(),
            (13, ..) => family["modes"] = json!({ "P_low": "P_level < 3", "P_high": "P_level >= 3" }),
            (14..=17, ..) => {
                let key = self.pick(&["requires", "ignored", "subjects", "inherited", "on_mismatch", "on_conflict"]);
                attr[key] = if key.starts_with("on_") { "allow".into() } else { Value::Null };
            }
            _ => {
                let other = self.attr(name, args);
                self.copy_key(attr, &other);
            }
        }
    }

    /// An edit that is known to harm no program.
    fn grow(&mut self, family: &mut Value) {
        let name = self.pick(&ATTRS);
        let (effect, constraint) = (self.effect(&family["attrs"][name]["args"]), self.constraint(family));
        let holds = constraint["holds"].as_str().unwrap();
        let with = |holds: String| json!({ "holds": holds, "message": "New.", "attrs": [name] });
        let attr = &mut family["attrs"][name];
        match self.0.u8(..9) {
            0 if attr["on_malformed"].is_null() => {
                list(&mut attr["args"])
                    .push(json!({ "name": "extra", "type": "int", "written": "name", "default": 0 }));
                list(&mut attr["lower"]).insert(0, format!("{effect} && extra != 0").into());
                family["constraints"]["P_new"] = with(format!("{name}.extra == 0 || {holds}"));
            }
            1 => {
                list(&mut attr["lower"]).push(format!("{effect} && P_opt").into());
                let when = attr["ignored"]["when"].as_str().unwrap_or("false");
                attr["ignored"]["when"] = format!("P_opt || {when}").into();
                family["constraints"]["P_new"] = with(format!("!P_opt || {holds}"));
                family["options"]["P_opt"] = json!({ "values": [false, true], "default": false });
            }
            2 => {
                list(&mut attr["lower"]).insert(0, "extra.note(self.name)".into());
                family["new_target"] = json!({ "effects": { "note": { "params": { "text": "string" } } } });
            }
            3 => {
                list(&mut attr["lower"]).push(format!("{effect} && has(P_d)").into());
                family["attrs"]["P_d"] = json!({ "doc": "New.", "spellings": ["P_d"], "lower": ["code.real(1)"] });
                family["constraints"]["P_new"] = with(format!("!has(P_d) || {holds}"));
            }
            4 if attr["on_malformed"].is_null() => {
                for arg in list(&mut attr["args"]) {
                    ["min", "max", "format", "quoted"].into_iter().for_each(|key| arg[key] = Value::Null);
                }
            }
            5 => {
                for key in ["on_repeat", "on_mismatch", "on_conflict", "on_missing", "on_misplaced"] {
                    attr[key] = if attr[key] == "error" { "warning".into() } else { attr[key].take() };
                }
                ["excludes", "first_declaration", "callee_must_match"]
                    .into_iter()
                    .for_each(|key| attr[key] = Value::Null);
            }
            6 => {
                for known in
                    family["constraints"].as_object_mut().unwrap().values_mut().filter(|known| known.is_object())
                {
                    known["holds"] = format!("({}) || P_strict", known["holds"].as_str().unwrap()).into();
                }
            }
            7 => {
                for call in list(&mut attr["lower"]) {
                    let (call_text, when) = call
                        .as_str()
                        .unwrap()
                        .rsplit_once(" && true")
                        .map_or((call.as_str().unwrap(), ""), |both| both);
                    *call = format!("{call_text}{when} && (P_low || P_high)").into();
                }
                list(&mut attr["lower"]).insert(0, "code.mark('new')".into());
            }
            _ => {
                list(&mut attr["spellings"]).push(format!("tool::{name}").into());
                attr["deprecated"] = true.into();
                family["constraints"]["P_new"] = with(holds.into());
                family["constraints"]["P_new"]["severity"] = "warning".into();
            }
        }
    }
}

struct Mutant {
    old: Value,
    new: Value,
    is_growth: bool,
}

fn mutant(maker: &mut Maker, old: &Value, is_growth: bool) -> Mutant {
    loop {
        let mut new = old.clone();
        if is_growth {
            maker.grow(&mut new);
        } else {
            (0..maker.pick(&[1, 1, 1, 2])).for_each(|_| maker.mutate(&mut new));
        }
        if specs::alone(&new) != specs::alone(old) && specs::is_valid(&new) {
            return Mutant { old: old.clone(), new, is_growth };
        }
    }
}

/// The effects of a program, each after the line that says whose they are; or nothing if it is rejected.
fn effects(output: &str, family: usize) -> Option<String> {
    let is_kept = |line: &&str| ["effect", "entity", "root"].iter().any(|start| line.starts_with(start));
    let kept = || output.lines().filter(is_kept).collect::<Vec<_>>().join("\n").replace(&specs::prefix(family), PREFIX);
    (!output.lines().any(|line| line.starts_with("Error"))).then(kept)
}

/// For each mutant, a program that its old version accepts and on which its new one differs.
fn harm(maker: &mut Maker, mutants: &[Mutant]) -> Vec<Option<String>> {
    let project = Project::new();
    let families: Vec<Value> = mutants.iter().flat_map(|each| [each.old.clone(), each.new.clone()]).collect();
    project.build_rust_driver(&specs::joined(&families));
    let find = |(index, mutant): (usize, &Mutant)| {
        let dump = project.dump(&specs::alone(&mutant.old));
        let stable: Vec<&Value> =
            dump["attrs"].as_array().unwrap().iter().filter(|attr| attr["unstable"] == false).collect();
        let programs: Vec<String> = (0..PROGRAMS).map(|_| maker.program(&dump, &stable, "family=?")).collect();
        let [old, new] = [2 * index, 2 * index + 1].map(|family| {
            let input = programs
                .concat()
                .replace(PREFIX, &specs::prefix(family))
                .replace("family=?", &format!("family={family}"));
            project.drive("rust-driver", &input)
        });
        let mut runs = programs.iter().zip(old.split_terminator("\nend\n").zip(new.split_terminator("\nend\n")));
        // A use whose own arguments the old spec does not allow was never promised to work.
        let harmed = runs.find(|(_, (old, new))| {
            let before = effects(old, 2 * index).filter(|_| !old.contains("malformed"));
            before.is_some() && before != effects(new, 2 * index + 1)
        });
        harmed.map(|(program, (old, new))| format!("{program}\nbefore:\n{old}\n\nafter:\n{new}"))
    };
    mutants.iter().enumerate().map(find).collect()
}

#[test]
fn a_change_that_harms_a_program_is_breaking() {
    let mut counts = BTreeMap::<String, usize>::new();
    for seed in 0..seeds(2) {
        let (mut maker, mut mutants) = (Maker(Rng::with_seed(seed)), Vec::new());
        while mutants.len() < MUTANTS_PER_SEED {
            let old = maker.family();
            mutants.extend([false, false, false, true].map(|is_growth| mutant(&mut maker, &old, is_growth)));
        }
        for (mutant, harm) in mutants.iter().zip(harm(&mut maker, &mutants)) {
            let (project, [old, new]) = (Project::new(), [&mutant.old, &mutant.new].map(specs::alone));
            let review = project.write("old.toml", &old).write("new.toml", &new).attrgen("diff old.toml new.toml");
            let edited: String =
                new.lines().filter(|line| !old.contains(line)).map(|line| format!("+{line}\n")).collect();
            let context =
                format!("seed {seed}\n{old}\n{edited}\n{}\n{}", review.text, harm.as_deref().unwrap_or("no harm"));
            assert!(review.status == 1 || review.status == 0 && harm.is_none(), "missed: {context}");
            assert!(!mutant.is_growth || review.status == 0, "flagged: {context}");
            let kind = if mutant.is_growth {
                "growth"
            } else if harm.is_some() {
                "harmful"
            } else {
                "no harm seen"
            };
            *counts.entry(format!("{kind}, {}", ["passed", "flagged"][review.status as usize])).or_default() += 1;
            if let Some((_, rest)) = review.text.split_once("breaking[").filter(|_| harm.is_none()) {
                *counts.entry(format!("{kind}, flagged as {}", rest.split(']').next().unwrap())).or_default() += 1;
            }
        }
    }
    println!("{counts:#?}");
    assert!(counts["harmful, flagged"] > 10 && counts["no harm seen, passed"] > 10, "{counts:?}");
}
