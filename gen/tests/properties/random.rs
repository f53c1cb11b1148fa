//! Random conditions and constraints, and random valid specs with awkward names, text and spacing.

use fastrand::Rng;

pub const OPTIONS: &str = r#"[options]
level = { values = [-1, 5, 20], default = 5 }
fast = { values = [false, true], default = true }
tier = { values = ["low", "high", "extra"], default = "low" }"#;

const COMPARISONS: [&str; 6] = ["==", "!=", "<", "<=", ">", ">="];

fn compare(symbol: &str, a: i32, b: i32) -> bool {
    [a == b, a != b, a < b, a <= b, a > b, a >= b][COMPARISONS.iter().position(|known| *known == symbol).unwrap()]
}

/// A condition over [`OPTIONS`], with a meaning of its own to compare the parser's with.
pub enum Formula {
    Fast,
    Level(&'static str, i32),
    Tier(&'static str, usize),
    Not(Box<Formula>),
    Both(Box<[Formula; 2]>),
    Either(Box<[Formula; 2]>),
}

impl Formula {
    pub fn new(random: &mut Rng, depth: u32) -> Formula {
        let comparison = random.choice(COMPARISONS).unwrap();
        match random.u8(..if depth == 0 { 3 } else { 8 }) {
            0 => Formula::Fast,
            1 => Formula::Level(comparison, random.choice([-2, -1, 5, 6, 20]).unwrap()),
            2 => Formula::Tier(comparison, random.usize(..3)),
            3 => Formula::Not(Formula::new(random, depth - 1).into()),
            4 | 5 => Formula::Both([(); 2].map(|()| Formula::new(random, depth - 1)).into()),
            _ => Formula::Either([(); 2].map(|()| Formula::new(random, depth - 1)).into()),
        }
    }

    pub fn holds(&self, setting: &[usize]) -> bool {
        match self {
            Formula::Fast => setting[1] == 1,
            Formula::Level(symbol, value) => compare(symbol, [-1, 5, 20][setting[0]], *value),
            Formula::Tier(symbol, value) => compare(symbol, setting[2] as i32, *value as i32),
            Formula::Not(inner) => !inner.holds(setting),
            Formula::Both(parts) => parts.iter().all(|part| part.holds(setting)),
            Formula::Either(parts) => parts.iter().any(|part| part.holds(setting)),
        }
    }

    /// With the parentheses that an operand of precedence `outer` needs, and sometimes more.
    pub fn show(&self, random: &mut Rng, outer: u8) -> String {
        let gap = random.choice(["", " ", "\t "]).unwrap();
        let (own, text) = match self {
            Formula::Fast => (3, "fast".into()),
            Formula::Level(symbol, value) => (2, format!("level{gap}{symbol}{gap}{value}")),
            Formula::Tier(symbol, value) => {
                (2, format!("tier{gap}{symbol}{gap}'{}'", ["low", "high", "extra"][*value]))
            }
            Formula::Not(inner) => (3, format!("!{gap}{}", inner.show(random, 3))),
            Formula::Both(parts) => {
                (1, format!("{}{gap}&&{gap}{}", parts[0].show(random, 1), parts[1].show(random, 1)))
            }
            Formula::Either(parts) => {
                (0, format!("{}{gap}||{gap}{}", parts[0].show(random, 0), parts[1].show(random, 0)))
            }
        };
        if own < outer || random.u8(..6) == 0 { format!("({gap}{text})") } else { text }
    }
}

/// A constraint over `a.x`, which is at least -1, and `a.y`, with its value for each pair of small numbers.
pub struct Constraint {
    pub text: String,
    pub truth: Vec<bool>,
}

impl Constraint {
    pub fn new(random: &mut Rng, depth: u32, has_arithmetic: bool) -> Constraint {
        type Term = (&'static str, fn(i32, i32) -> i32);
        const ARGS: [Term; 4] =
            [("a.x", |x, _| x), ("a.y", |_, y| y), ("a.x % 2", |x, _| x % 2), ("a.y - a.x", |x, y| y - x)];
        const OTHERS: [Term; 5] = [ARGS[0], ARGS[1], ("-1", |_, _| -1), ("2", |_, _| 2), ("3", |_, _| 3)];
        if depth == 0 || random.u8(..4) == 0 {
            let (left, right) =
                (ARGS[random.usize(..if has_arithmetic { 4 } else { 2 })], random.choice(OTHERS).unwrap());
            let symbol = random.choice(COMPARISONS).unwrap();
            let truth = (-1..9).flat_map(|x| (-9..9).map(move |y| compare(symbol, left.1(x, y), right.1(x, y))));
            return Constraint { text: format!("{} {symbol} {}", left.0, right.0), truth: truth.collect() };
        }
        let [a, b] = [(); 2].map(|()| Constraint::new(random, depth - 1, has_arithmetic));
        let (text, join): (_, fn(bool, bool) -> bool) = match random.u8(..3) {
            0 => (format!("({}) && ({})", a.text, b.text), |a, b| a && b),
            1 => (format!("({}) || ({})", a.text, b.text), |a, b| a || b),
            _ => (format!("!({}) == ({})", a.text, b.text), |a, b| a != b),
        };
        Constraint { text, truth: a.truth.iter().zip(&b.truth).map(|(a, b)| join(*a, *b)).collect() }
    }
}

const NAMES: &str = "type self Self SELF crate super fn match gen r _ __ _1 a_b aB AB a__b Option option Some None Vec \
    String attr Attr attrs options target ops values kind ALL a_l_l default Iterator to_owned std core Value diagnostic \
    definitions collect i128 str bool from_name set fmt";

const TEXTS: [&str; 9] = [
    r#""plain""#,
    r#""*/ /* \" \\ {0} {{ x }} {% y %} # é \u202e \r \u0000""#,
    "'''\n```\nassert!(false)\n```\n\n    indented  \n# not a comment, [nor] = {this}\n'''",
    r#""/""#,
    r#""<script>alert(1)</script> | `a|b` ` [x](y)""#,
    r#""""#,
    r#""trailing \\""#,
    r#""- a list?\n1. or this""#,
    r#""@generated // ! //! r#\"""#,
];

fn names(random: &mut Rng, count: usize) -> Vec<&'static str> {
    let mut all: Vec<_> = NAMES.split(' ').collect();
    random.shuffle(&mut all);
    all[..count].to_vec()
}

struct Writer<'a> {
    random: &'a mut Rng,
    text: String,
}

impl Writer<'_> {
    fn gap(&mut self) -> &'static str {
        self.random.choice(["", " ", "   ", "\t"]).unwrap()
    }

    fn line(&mut self, line: &str) {
        let [before, after] = [self.gap(), self.gap()];
        let end =
            self.random.choice(["\n", "\n", "\n\n\n", "# note [a] = \"b\", \n", "\n  # note on its own\n"]).unwrap();
        self.text += &format!("{before}{line}{after}{end}");
    }

    fn field(&mut self, key: &str, value: &str) {
        let [before, after] = [self.gap(), self.gap()];
        self.line(&format!("{key}{before}={after}{value}"));
    }

    fn list(&mut self, key: &str, items: &[String]) {
        let separator = self.random.choice([",", " , ", ",\n", ", # note inside\n\n", "\n,"]).unwrap();
        let end = if items.is_empty() { "" } else { self.random.choice(["", ",", "\n", " # note last\n"]).unwrap() };
        let gap = self.gap();
        self.field(key, &format!("[{gap}{}{end}]", items.join(separator)));
    }

    fn some_text(&mut self) -> &'static str {
        self.random.choice(TEXTS).unwrap()
    }

    fn table(&mut self, header: &str) {
        self.line(&format!("[ {header} ]"));
        let doc = self.some_text();
        self.field("doc", doc);
    }

    fn condition(&mut self) -> String {
        format!("\"{}\"", Formula::new(self.random, 2).show(self.random, 0))
    }

    fn attr(&mut self, name: &str, earlier: &[&str], [mode, target, table]: [&str; 3]) {
        self.table(&format!("attrs . {name}"));
        let condition = self.condition();
        self.list(
            "spellings",
            &[format!("'a::{name}'"), format!("{{name='{name}',syntax='gnu',deprecated={condition}}}")],
        );
        let types = ["'bool'", "'string'", "'identifier'", "'type'", "'label'", "'expr'", "'word', words=['a','A','']"];
        let (count, args) = (self.random.usize(..4), names(self.random, 4));
        let mut written = vec![format!("{{name='{}',type='int',min=-3,max={{{mode}=4294967296}}}}", args[0])];
        for (at, arg) in args[1..].iter().enumerate().take(count) {
            let enumeration = format!("'enum', source_type={}, table='{table}'", self.some_text());
            let ty = if self.random.u8(..6) == 0 { &enumeration } else { self.random.choice(types).unwrap() };
            let arity = ["", ", optional=true", ", variadic=true"][at];
            written.push(format!("{{ name='{arg}', type={ty}{arity}, doc={} }}", self.some_text()));
        }
        let has_args = self.random.u8(..4) > 0;
        self.list("args", if has_args { &written } else { &[] });
        let propagation = self.random.choice(["Never", "Direct", "Always"]).unwrap();
        self.field("propagation", &format!("{{{mode}='{propagation}'}}"));
        if self.random.bool() {
            let (condition, reason) = (self.condition(), self.some_text());
            self.field("ignored", &format!("{{ when = {condition}, reason = {reason} }}"));
        }
        if let Some(other) = self.random.choice(earlier) {
            let key = self.random.choice(["excludes", "requires"]).unwrap();
            self.list(key, &[format!("'{other}'")]);
        }
        let value = if has_args { args[0] } else { "1 - -2 / 0" };
        self.list(
            "lower",
            &[format!("\"{target}.{table}(self.name, pad([{value}], 2, level)) if !has({name}) || {value} < 2\"")],
        );
        if has_args {
            self.line(&format!("[constraints.{name}]"));
            self.field("holds", &format!("\"{name}.{value} % 2 == 0 == fits({name}.args, [])\""));
            let message = self.some_text();
            self.field("message", message);
        }
    }
}

pub fn spec(random: &mut Rng) -> String {
    let (attrs, others, members) = (names(random, 6), names(random, 8), names(random, 5));
    let mut writer = Writer { random, text: format!("format = 1\n{OPTIONS}\n") };
    writer.field(others[0], "{values=[1],default=1}");
    writer.line("[modes]");
    for mode in &others[1..3] {
        let condition = writer.condition();
        writer.field(mode, &condition);
    }
    let [mode, target, table] = [others[1], others[3], others[4]];
    writer.table(&format!("targets.{target}"));
    writer.field(&format!("effects.{table}.params"), &format!("{{{}='string',{}='ints'}}", members[0], members[1]));
    for table in &others[4..] {
        writer.table(&format!("tables.{table}"));
        writer.field("columns", &format!("{{{}='string',{}=['x','X','1']}}", members[0], members[1]));
        for row in names(writer.random, 6) {
            let text = writer.some_text();
            writer.field(&format!("rows.{row}"), &format!("{{{}={text},{}='X'}}", members[0], members[1]));
        }
        writer.table(&format!("special_classes.{table}"));
        writer.list("init", &members.iter().map(|name| format!("{{name='{name}',type='u32'}}")).collect::<Vec<_>>());
    }
    let count = writer.random.usize(1..=attrs.len());
    (0..count).for_each(|at| writer.attr(attrs[at], &attrs[..at], [mode, target, table]));
    writer.text
}
