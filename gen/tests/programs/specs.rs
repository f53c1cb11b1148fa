//! Random specs that use the whole language, for `driver.rs`.
//!
//! Building a driver takes far longer than running it, so one spec holds many *families*: a few attributes with options and
//! constraints of their own. Each name in a family begins with [`PREFIX`], which becomes its number when they are joined.

use attrgen::Spec;
use fastrand::Rng;
use serde_json::{Value, json};

pub const PREFIX: &str = "P_";
pub const ATTRS: [&str; 3] = ["P_a", "P_b", "P_c"];
pub const ARGS: [&str; 7] = ["n", "w", "rest", "v", "f", "s", "k"];
pub const SUBJECTS: [&str; 4] = ["function", "member", "input", "loop"];
const WORDS: [&str; 4] = ["x", "y", "z", "k"];

/// What `driver.rs` needs of every spec.
const FRAME: &str = r#"format = 1
hooks.accepts.params = { texts = "strings", weight = "float" }
syntaxes = { standard.form = '#[{}]', at.form = "@{}" }
subjects = { function = {}, member = {}, input.within = "member", loop = {} }
targets.local = { subjects = ["member", "loop"], effects.note.params = { text = "string", flag = "bool" } }
[targets.code.effects]
number.params = { name = "string", value = "int" }
numbers.params = { values = "ints" }
texts.params = { values = "strings" }
real.params = { value = "float" }
mark = { params.name = "string", records = true }
"#;

fn toml(value: &Value) -> String {
    match value {
        Value::Array(items) => format!("[{}]", items.iter().map(toml).collect::<Vec<_>>().join(", ")),
        Value::Object(fields) => {
            let present = fields.iter().filter(|(_, value)| !value.is_null());
            format!(
                "{{ {} }}",
                present.map(|(key, value)| format!("{key} = {}", toml(value))).collect::<Vec<_>>().join(", ")
            )
        }
        other => other.to_string(),
    }
}

/// One family as a spec. A `null` is a key that is left out.
pub fn alone(family: &Value) -> String {
    let mut text = FRAME.to_owned();
    for (section, entries) in family.as_object().unwrap() {
        let present = entries.as_object().unwrap().iter().filter(|(_, entry)| !entry.is_null());
        let header = if section == "new_target" { "targets.extra" } else { section };
        text += &format!(
            "[{header}]\n{}",
            present.map(|(name, entry)| format!("{name} = {}\n", toml(entry))).collect::<String>()
        );
    }
    text
}

/// What stands for [`PREFIX`] in the family at `index`. All are of one length, so places in programs do not differ.
pub fn prefix(index: usize) -> String {
    format!("g{index:03}_")
}

/// Several families as one spec. A program sets the option `family` to the one that it uses.
pub fn joined(families: &[Value]) -> String {
    let mut all = json!({ "options": { "family": { "values": Vec::from_iter(0..families.len()), "default": 0 } } });
    for (index, family) in families.iter().enumerate() {
        let family: Value = serde_json::from_str(&family.to_string().replace(PREFIX, &prefix(index))).unwrap();
        for (section, entries) in family.as_object().unwrap() {
            for (name, entry) in entries.as_object().unwrap().iter().filter(|(_, entry)| !entry.is_null()) {
                all[section][name] = entry.clone();
                if let Some(holds) = entry["holds"].as_str() {
                    all[section][name]["holds"] = format!("family != {index} || ({holds})").into();
                }
            }
        }
    }
    alone(&all)
}

pub fn is_valid(family: &Value) -> bool {
    Spec::parse(&alone(family)).is_ok()
}

pub struct Maker(pub Rng);

impl Maker {
    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.0.usize(..items.len())].clone()
    }

    /// One of the values of a JSON list, once in `odds` times; else `null`.
    fn seldom(&mut self, odds: u8, values: Value) -> Value {
        if self.0.u8(..odds) == 0 { self.pick(values.as_array().unwrap()) } else { Value::Null }
    }

    fn some_of(&mut self, items: &[&'static str]) -> Vec<&'static str> {
        let first = self.pick(items);
        items.iter().copied().filter(|item| *item == first || self.0.bool()).collect()
    }

    /// A valid family.
    pub fn family(&mut self) -> Value {
        loop {
            let mut family = json!({
                "options": {
                    "P_level": { "values": [1, 2, 3], "default": 2 },
                    "P_strict": { "values": [false, true], "default": false },
                },
                "modes": { "P_low": "P_level < 2", "P_high": "P_level >= 2" },
                "constraints": {},
            });
            for name in ATTRS {
                let chosen: Vec<_> =
                    ARGS.into_iter().filter(|arg| self.0.u8(..8) < if *arg == "n" { 6 } else { 2 }).collect();
                let args: Vec<Value> = chosen.into_iter().map(|arg| self.arg(arg)).collect();
                family["attrs"][name] = self.attr(name, args.into());
            }
            for name in ["P_first", "P_second", "P_third"].into_iter().take(self.0.usize(..4)) {
                family["constraints"][name] = self.constraint(&family);
            }
            if is_valid(&family) {
                return family;
            }
        }
    }

    pub fn arg(&mut self, name: &str) -> Value {
        let mut arg = match name {
            "n" => json!({
                "type": "int",
                "min": self.seldom(2, json!([0, 1, { "P_high": 1 }])),
                "max": self.seldom(2, json!([4, 8, { "P_low": 3, "P_high": 8 }])),
                "deferred": self.seldom(6, json!([true])),
                "default": self.seldom(4, json!([1, 2])),
                "written": self.seldom(6, json!(["name", ["position", "name"]])),
                "join": self.seldom(5, json!(["max", "min", "sum"])),
            }),
            "w" => json!({
                "type": "word",
                "words": self.some_of(&WORDS),
                "on_unknown": self.seldom(3, json!(["warning"])),
                "quoted": self.seldom(6, json!([true, false])),
                "optional": true,
            }),
            "rest" => {
                let mut arg =
                    self.pick(&[json!({ "type": "int" }), json!({ "type": "identifier" }), json!({ "type": "label" })]);
                (arg["variadic"], arg["join"]) = (true.into(), self.seldom(3, json!(["union"])));
                arg
            }
            "v" => {
                json!({ "type": "version", "written": "name", "join": self.seldom(4, json!(["max", "min"])), "optional": true })
            }
            "f" => json!({
                "type": "float",
                "written": "name",
                "min": self.seldom(2, json!([0, 0.5])),
                "max": self.seldom(2, json!([1.5, 2.5])),
                "default": self.seldom(3, json!([0.5, 1])),
                "optional": true,
            }),
            "s" => json!({
                "type": "string",
                "written": self.pick(&[json!("name"), json!("name"), json!(["name", "assignment"])]),
                "format": self.seldom(2, json!(["[a-z]+", "[a-z.]*", "x|y", "[^.]+(\\.[a-z])?"])),
                "optional": self.0.u8(..5) > 0,
            }),
            _ => {
                let inner = json!([{ "name": "b", "type": "int", "max": self.seldom(2, json!([4, 8])), "default": self.seldom(2, json!([1, 2])) }]);
                json!({ "type": "nested", "args": if self.0.bool() { inner } else { Value::Null }, "optional": true })
            }
        };
        arg["name"] = name.into();
        arg
    }

    pub fn attr(&mut self, name: &str, args: Value) -> Value {
        let others: Vec<_> = ATTRS.into_iter().filter(|other| *other != name).map(|other| [other]).collect();
        let (responses, conditions) =
            (json!(["allow", "warning", "error"]), json!(["P_strict", "P_low", "P_level == 3 && !P_strict", true]));
        let propagation = [(); 2].map(|()| self.pick(&["Always", "Always", "Always", "Direct", "Never"]));
        let ignored = self.seldom(5, conditions.clone());
        let subjects = [self.some_of(&SUBJECTS), vec!["function", "loop"]];
        let keys: Vec<_> =
            args.as_array().unwrap().iter().map(|arg| arg["name"].clone()).chain([Value::Null]).collect();
        json!({
            "doc": "Random.",
            "spellings": [name, { "name": name, "syntax": "at" }],
            "subjects": self.seldom(2, json!(subjects)),
            "on_misplaced": self.seldom(2, json!(["warning"])),
            "propagation": { "P_low": propagation[0], "P_high": propagation[1] },
            "ignored": ignored.is_string().then(|| json!({ "when": ignored, "severity": self.seldom(3, json!(["error"])) })),
            "on_repeat": self.seldom(4, responses.clone()),
            "on_mismatch": self.seldom(2, responses.clone()),
            "on_conflict": self.seldom(2, responses),
            "repeat_key": self.seldom(4, keys.into()),
            "inherited": self.seldom(8, json!([false])),
            "unstable": name == "P_c" && self.0.u8(..10) == 0,
            "excludes": self.seldom(8, json!(others)),
            "requires": self.seldom(5, json!(others)),
            "on_missing": self.seldom(4, json!(["error"])),
            "on_malformed": self.seldom(8, json!(["warning"])),
            "parentheses": self.seldom(8, json!([true, false])),
            "unavailable": self.seldom(20, json!(["P_strict", "P_low"])),
            "deprecated": self.seldom(8, conditions.clone()),
            "first_declaration": self.seldom(12, conditions.clone()),
            "callee_must_match": self.seldom(12, conditions),
            "lower": (0..self.pick(&[0, 0, 1, 1, 2, 3])).map(|_| self.effect(&args)).collect::<Vec<_>>(),
            "args": args,
        })
    }

    /// A guard, and an expression of the wanted type that may be read behind it. `owner` is what stands before an argument.
    fn term(&mut self, owner: &str, args: &Value, wanted: &str) -> (String, String) {
        let mut terms: Vec<(String, String, &str)> = vec![
            ("true".into(), "P_level".into(), "int"),
            ("true".into(), "[1, P_level]".into(), "ints"),
            ("true".into(), "['x', 'y']".into(), "strings"),
            ("true".into(), "'x'".into(), "string"),
            ("true".into(), "0.5".into(), "float"),
        ];
        let plain = terms.len();
        terms.push((format!("known({owner}args)"), format!("{owner}args"), "ints"));
        for arg in args.as_array().unwrap() {
            let inner = if arg["args"].is_null() { "" } else { ".b" };
            let path = format!("{owner}{}{inner}", arg["name"].as_str().unwrap());
            let ty = match (arg["type"].as_str().unwrap(), arg["variadic"] == true) {
                ("int", true) => "ints",
                ("identifier", true) => "strings",
                ("int", _) => "int",
                ("nested", _) if !inner.is_empty() => "int",
                ("word" | "string" | "version", _) => "string",
                (ty, _) => ty,
            };
            let is_safe = (!arg["default"].is_null() || arg["variadic"] == true)
                && arg["deferred"].is_null()
                && self.0.u8(..4) > 0;
            terms.push((if is_safe { "true".into() } else { format!("has({path}) && known({path})") }, path, ty));
        }
        for at in plain..terms.len() {
            let (guard, list, ty) = terms[at].clone();
            let derived: &[(&str, &str)] = match ty {
                "int" => &[
                    ("@ % 2", "int"),
                    ("@ * 2 - 1", "int"),
                    ("string(@)", "string"),
                    ("@", "float"),
                    ("[@, 1]", "ints"),
                ],
                "ints" => &[
                    ("sum(@)", "int"),
                    ("@[1]", "int"),
                    ("len(@)", "int"),
                    ("[e + 1 for e in @ if e > 1]", "ints"),
                    ("pad(reverse(@), 2, 1)", "ints"),
                ],
                "strings" => &[("first(@)", "string"), ("join(@, '-')", "string"), ("len(@)", "int")],
                "string" => &[("split(@, '.')", "strings"), ("len(@)", "int"), ("'<' + @", "string")],
                _ => &[],
            };
            let choices = derived.iter().filter(|_| self.0.bool());
            terms.extend(choices.map(|(form, ty)| (guard.clone(), form.replace('@', &list), *ty)));
        }
        let fitting: Vec<_> = terms.into_iter().filter(|term| term.2 == wanted).collect();
        let (guard, term, _) = self.pick(&fitting[usize::from(fitting.len() > 1)..]);
        (guard, term)
    }

    /// A test that most programs pass.
    fn test(&mut self, owner: &str, args: &Value) -> String {
        let has = |name: &str| args.as_array().unwrap().iter().any(|arg| arg["name"] == name);
        let (number, other, word) = (self.0.u8(..6), self.pick(&ATTRS), self.pick(&WORDS));
        let (ty, form) = match self.0.u8(..14) {
            0 => return format!("{}has({other})", self.pick(&["", "!", "!"])),
            1 => return self.pick(&["P_strict", "!P_strict", "P_high"]).into(),
            2 if has("v") => return format!("(!has({owner}v) || {owner}v {} '1.{number}')", self.pick(&["<", ">="])),
            3 if has("k") => return format!("!has({owner}k)"),
            4 => ("string", format!("@ != '{word}'")),
            5 => ("string", self.pick(&["!starts_with(@, 'x')", "!contains(@, '.')", "!ends_with(@, 'y')"]).into()),
            6 => (
                "ints",
                self.pick(&["all(i < 4 for i in @)", "is_distinct(@)", "!contains(@, 2)", "fits(@, [4, 2])"]).into(),
            ),
            7 => ("strings", self.pick(&["!any(t == 'z' for t in @)", "is_distinct(@)", "accepts(@, 0.5)"]).into()),
            8 => ("float", format!("@ {} 1.{number}", self.pick(&["<", ">"]))),
            _ => ("int", format!("@ {} {number}", self.pick(&["<=", "!=", ">=", "<"]))),
        };
        let (guard, term) = self.term(owner, args, ty);
        format!("(!({guard}) || {})", form.replace('@', &term))
    }

    pub fn effect(&mut self, args: &Value) -> String {
        let (ty, form) = self.pick(&[
            ("int", "code.number(self.name, @)"),
            ("int", "code.number('other', @)"),
            ("ints", "code.numbers(@)"),
            ("ints", "code.number('each', item) for item in @"),
            ("strings", "code.texts(@)"),
            ("strings", "local.note(item, item == 'x') for item in @"),
            ("float", "code.real(@)"),
            ("string", "local.note(@, on(member))"),
            ("string", "code.mark(@)"),
        ]);
        let (guard, term) = self.term("self.", args, ty);
        let test = if self.0.bool() { "true".into() } else { self.test("self.", args) };
        format!("{} if {guard} && {test}", form.replace('@', &term))
    }

    pub fn constraint(&mut self, family: &Value) -> Value {
        let [first, second] = [(); 2].map(|()| self.pick(&ATTRS));
        let [a, b] = [first, second].map(|attr| self.test(&format!("{attr}."), &family["attrs"][attr]["args"]));
        let (guard, term) = self.term(&format!("{first}."), &family["attrs"][first]["args"], "int");
        let of_sibling = |text: &str| text.replace(&format!("{first}."), &format!("sibling.{first}."));
        let (holds, is_local) = match self.0.u8(..8) {
            0 => (format!("{a} && {b}"), false),
            1 | 2 => (format!("{a} || {b}"), false),
            3 => (format!("{a} || !on({})", self.pick(&SUBJECTS)), true),
            4 => (
                format!(
                    "!({guard} && {}) || {term} != {} || has(sibling.{second})",
                    of_sibling(&guard),
                    of_sibling(&term)
                ),
                true,
            ),
            _ => (a, false),
        };
        json!({
            "holds": holds,
            "message": "It does not hold.",
            "attrs": (self.0.u8(..6) > 0).then_some([first]),
            "severity": self.seldom(5, json!(["warning"])),
            "across_calls": !is_local && self.0.u8(..3) == 0,
        })
    }
}
