//! Random programs for a spec, made from what `attrgen dump` prints. Most of their uses are valid.

use serde_json::Value;

use super::specs::Maker;

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

impl Maker {
    /// A program for `driver.rs` with these of the spec's attributes. `settings` are added to its first line.
    pub fn program(&mut self, dump: &Value, attrs: &[&Value], settings: &str) -> String {
        let mut lines = format!("program {settings}");
        for option in items(&dump["options"]) {
            if self.0.u8(..3) > 0 {
                lines += &format!(" {}={}", text(&option["name"]), self.pick(items(&option["values"])));
            }
        }
        // Few attributes in one program meet more often.
        let attrs: Vec<&Value> = (0..self.0.usize(1..4)).map(|_| self.pick(attrs)).collect();
        let count = self.pick(&[1, 1, 2, 2, 3, 4]);
        for index in 0..count {
            let own = self.pick(&attrs);
            let any = self.pick(items(&dump["subjects"]))["name"].clone();
            let subject =
                if own["subjects"].is_null() || self.0.u8(..8) == 0 { any } else { self.pick(items(&own["subjects"])) };
            let callees = (0..count).filter(|&callee| self.0.u8(..6) < if callee == index + 1 { 5 } else { 1 });
            let callees: String = callees.map(|callee| format!(" {callee}")).collect();
            lines += &format!("\nentity {} {}{callees}", text(&subject), self.0.u8(..2));
            for _ in 0..self.pick(&[1, 1, 1, 2]) {
                lines += self.pick(&["\ndeclaration", "\ndefinition"]);
                for _ in 0..self.pick(&[0, 1, 1, 1, 2, 2, 3]) {
                    let attr = if self.0.bool() { own } else { self.pick(&attrs) };
                    lines += &format!(" {}", self.usage(dump, attr));
                }
            }
        }
        lines + "\nend\n"
    }

    fn usage(&mut self, dump: &Value, attr: &Value) -> String {
        let spelling = self.pick(items(&attr["spellings"]));
        let form =
            text(&items(&dump["syntaxes"]).iter().find(|syntax| syntax["name"] == spelling["syntax"]).unwrap()["form"]);
        let assigned = items(&attr["args"]).iter().find(|arg| items(&arg["written"]).contains(&"assignment".into()));
        let args = match assigned.filter(|_| !form.ends_with("{}") && self.0.u8(..3) == 0) {
            Some(arg) => format!(" = {}", self.value(arg)),
            None => self.arguments(items(&attr["args"]), ""),
        };
        let is_enclosed = args.is_empty() && attr["parentheses"].as_bool().unwrap_or_else(|| self.0.u8(..4) == 0);
        let args = if is_enclosed { "()".into() } else { args };
        form.replacen("{}", &format!("{}{args}", text(&spelling["name"])), 1)
    }

    /// The arguments whose names are `prefix` and one more word, with their parentheses.
    fn arguments(&mut self, args: &[Value], prefix: &str) -> String {
        let mut parts = Vec::new();
        for arg in args {
            let Some(name) = text(&arg["name"]).strip_prefix(prefix).filter(|name| !name.contains('.')) else {
                continue;
            };
            let counts: &[u8] = if arg["variadic"] == true {
                &[0, 1, 2, 3]
            } else if arg["optional"] == true {
                &[0, 1]
            } else {
                &[1]
            };
            for _ in 0..if self.0.u8(..60) == 0 { self.0.u8(..3) } else { self.pick(counts) } {
                let ways: Vec<_> = items(&arg["written"]).iter().map(text).filter(|way| *way != "assignment").collect();
                parts.push(match self.0.choice(ways) {
                    _ if arg["type"] == "nested" => {
                        format!("{name}{}", self.arguments(args, &format!("{prefix}{name}.")))
                    }
                    Some("position") => self.value(arg),
                    _ => format!("{name} = {}", self.value(arg)),
                });
            }
        }
        if parts.is_empty() { String::new() } else { format!("({})", parts.join(", ")) }
    }

    fn value(&mut self, arg: &Value) -> String {
        const ODD: [&str; 12] =
            ["-1", "1.5", "\"é\"", "N + 1", "f(x = 1)", "true", "0x10", "010", "1e999", "a::b", "1.2.3", "q"];
        const INTS: [&str; 12] = ["0", "1", "1", "1", "2", "2", "2", "3", "4", "5", "8", "9"];
        let is_quoted = arg["quoted"].as_bool().unwrap_or_else(|| self.0.bool());
        let bare: &str = match text(&arg["type"]) {
            _ if self.0.u8(..40) == 0 => return self.pick(&ODD).into(),
            "int" if arg["deferred"] == true && self.0.u8(..4) == 0 => return self.pick(&["N", "M * 2"]).into(),
            "label" if self.0.bool() => self.pick(&["x", "k"]),
            "int" | "bool" | "enum" | "label" | "expr" => return self.pick(&INTS).into(),
            "float" => return self.pick(&["0", "0.5", "0.50", "1", "1.25", "1.5", "2.5e0"]).into(),
            "version" => self.pick(&["1", "1.0", "1.2", "1.2.0", "1.3.1", "1.10"]),
            "word" if self.0.u8(..6) > 0 => text(&arg["words"][self.0.usize(..items(&arg["words"]).len())]),
            "string" => return format!("{:?}", self.pick(&["x", "y", "x", "a.b", "", ".text.hot", "z y"])),
            _ => self.pick(&["x", "y", "z", "k"]),
        };
        if is_quoted { format!("{bare:?}") } else { bare.into() }
    }
}
