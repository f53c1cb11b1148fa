//! Imports language options and targets, as options and `ignored` conditions.

use std::collections::{BTreeMap, BTreeSet};

use super::records::Record;
use super::{Losses, snake, string};
use crate::load::shape::is_name;

/// A target's lists, and the option that each becomes.
const TARGET_LISTS: [(&str, &str); 3] =
    [("Arches", "target_arch"), ("OSes", "target_os"), ("ObjectFormats", "target_format")];

#[derive(Default)]
pub struct Options {
    flags: BTreeSet<String>,
    words: BTreeMap<&'static str, BTreeSet<String>>,
}

pub struct Availability {
    /// The value of `ignored`.
    pub ignored: Option<String>,
    /// The only architectures that have the attribute. Empty if all do.
    pub arches: BTreeSet<String>,
}

/// Whether a target that lacks it gives an error. Clang does that for a `RegularKeyword`, which code depends on.
fn is_needed(attr: Record) -> bool {
    let is_keyword = attr.is_set("Spellings") && attr.records("Spellings").all(|each| each.is_a("RegularKeyword"));
    is_keyword && !attr.is_set("LangOpts")
}

impl Options {
    pub fn availability(&mut self, attr: Record, losses: &mut Losses) -> Availability {
        let target = attr.record("Target");
        let arches = target.into_iter().flat_map(|target| target.texts("Arches")).map(String::from).collect();
        // Each is a list of alternatives, one of which must hold.
        let mut demands: Vec<Vec<String>> =
            vec![attr.records("LangOpts").map(|option| self.language(option, losses)).collect()];
        if let Some(target) = target {
            for (key, option) in TARGET_LISTS.into_iter().filter(|(key, _)| target.is_set(key)) {
                self.words.entry(option).or_default().extend(target.texts(key).map(String::from));
                demands.push(target.texts(key).map(|word| format!("{option} == '{word}'")).collect());
            }
            demands.extend(target.is_set("CustomCode").then(|| vec![self.opaque(target, losses)]));
        }
        let unmet = demands.iter().filter_map(|alternatives| match &alternatives[..] {
            [] => None,
            [only] if is_name(only) => Some(format!("!{only}")),
            [only] if only.strip_prefix('!').is_some_and(is_name) => Some(only[1..].into()),
            _ => Some(format!("!({})", alternatives.join(" || "))),
        });
        let when = unmet.collect::<Vec<_>>().join(" || ");
        let ignored = match attr.is_set("Ignored") {
            true => Some(r#"{ when = true, reason = "it has no effect" }"#.into()),
            false if is_needed(attr) && !when.is_empty() => {
                Some(format!(r#"{{ when = {}, severity = "error" }}"#, string(&when)))
            }
            false => (!when.is_empty()).then(|| string(&when)),
        };
        Availability { ignored, arches }
    }

    fn language(&mut self, option: Record, losses: &mut Losses) -> String {
        let code = option.text("CustomCode").trim();
        let (negation, name) = match code.strip_prefix('!') {
            _ if code.is_empty() => ("", Some(option.text("Name"))),
            Some(rest) => ("!", rest.strip_prefix("LangOpts.")),
            None => ("", code.strip_prefix("LangOpts.")),
        };
        match name.filter(|name| is_name(name)) {
            Some(name) => format!("{negation}{}", self.flag(name)),
            None => self.opaque(option, losses),
        }
    }

    fn opaque(&mut self, record: Record, losses: &mut Losses) -> String {
        losses.add("the C++ of a condition; it is now an option for the compiler to set", record.name());
        self.flag(record.name())
    }

    fn flag(&mut self, name: &str) -> String {
        self.flags.insert(snake(name));
        snake(name)
    }

    pub fn to_toml(&self) -> String {
        let flags = self.flags.iter().map(|name| format!("{name} = {{ values = [false, true], default = false }}\n"));
        let words = self.words.iter().map(|(name, words)| {
            let values: Vec<_> =
                words.iter().map(String::as_str).filter(|word| *word != "other").chain(["other"]).map(string).collect();
            format!("{name} = {{ values = [{}], default = \"other\" }}\n", values.join(", "))
        });
        let lines: String = flags.chain(words).collect();
        if lines.is_empty() { lines } else { format!("[options]\n{lines}") }
    }
}
