//! Imports spellings, expanding the shorthands that stand for several.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::records::Record;
use super::{Losses, snake, string, unique};
use crate::load::shape::is_name;

/// TableGen's plain varieties: the syntax that each becomes, and its form unless every spec has it.
const VARIETIES: [(&str, &str, &str); 8] = [
    ("CXX11", "standard", ""),
    ("GNU", "gnu", ""),
    ("C23", "c23", "[[{}]] /* C */"),
    // Its name up to Clang 17.
    ("C2x", "c23", "[[{}]] /* C */"),
    ("Declspec", "declspec", "__declspec({})"),
    ("Microsoft", "microsoft", "[{}]"),
    ("Keyword", "keyword", "{}"),
    ("HLSLAnnotation", "hlsl_annotation", ": {}"),
];

#[derive(Default)]
pub struct Spellings {
    forms: BTreeMap<String, String>,
    /// For each syntax and name, the architectures of the attributes that have it.
    taken: HashMap<(String, String), Vec<BTreeSet<String>>>,
}

impl Spellings {
    pub fn of(&mut self, attr: Record, arches: &BTreeSet<String>, losses: &mut Losses) -> Vec<String> {
        let (mut own, mut versions) = (Vec::new(), HashMap::new());
        for spelling in attr.records("Spellings") {
            let expanded = self.expand(spelling);
            if expanded.is_empty() || !expanded.iter().all(|(_, name)| name.split("::").all(is_name)) {
                losses
                    .add(format!("the {} spelling `{}`", spelling.text("Variety"), spelling.text("Name")), attr.name());
                continue;
            }
            // 1 is what a feature test gives for any attribute that exists.
            if let Some(version) = spelling.field("Version").as_i64().filter(|version| *version != 1) {
                versions.extend(expanded.iter().map(|each| (each.clone(), version)));
            }
            own.extend(expanded);
        }
        let mut own = unique(own);
        own.retain(|each| {
            let users = self.taken.entry(each.clone()).or_default();
            let is_free =
                users.iter().all(|other| !other.is_empty() && !arches.is_empty() && other.is_disjoint(arches));
            match is_free {
                true => users.push(arches.clone()),
                false => losses.add(format!("the spelling `{}`, which an earlier attribute has", each.1), attr.name()),
            }
            is_free
        });
        let show = |each: (String, String)| {
            let version = versions.get(&each).map(|version| format!(", version = {version}")).unwrap_or_default();
            let (syntax, name) = each;
            let syntax = if syntax == "standard" { String::new() } else { format!(", syntax = {}", string(&syntax)) };
            match syntax + &version {
                rest if rest.is_empty() => string(&name),
                rest => format!("{{ name = {}{rest} }}", string(&name)),
            }
        };
        own.into_iter().map(show).collect()
    }

    /// Each syntax and name that a record stands for.
    fn expand(&mut self, spelling: Record) -> Vec<(String, String)> {
        let (variety, namespace, name) = (spelling.text("Variety"), spelling.text("Namespace"), spelling.text("Name"));
        let vendors: &[&str] = match variety {
            "GCC" => &["gnu"],
            "Clang" => &["clang"],
            "ClangGCC" => &["clang", "gnu"],
            "Pragma" => {
                let mut words: Vec<&str> = std::iter::once("pragma")
                    .chain(namespace.split_whitespace())
                    .chain(name.split_whitespace())
                    .collect();
                let name = words.pop().unwrap_or_default();
                self.forms.insert(snake(&words.join("_")), format!("#{} {{}}", words.join(" ")));
                return vec![(snake(&words.join("_")), name.into())];
            }
            _ => return Vec::from_iter(self.plain(variety, namespace, name)),
        };
        let bracketed = ["CXX11", "C23"].into_iter().take(if spelling.is_set("AllowInC") { 2 } else { 1 });
        let all =
            bracketed.flat_map(|variety| vendors.iter().map(move |vendor| (variety, *vendor))).chain([("GNU", "")]);
        all.filter_map(|(variety, namespace)| self.plain(variety, namespace, name)).collect()
    }

    fn plain(&mut self, variety: &str, namespace: &str, name: &str) -> Option<(String, String)> {
        let &(_, syntax, form) = VARIETIES.iter().find(|known| known.0 == variety)?;
        if !form.is_empty() {
            self.forms.insert(syntax.into(), form.into());
        }
        Some((syntax.into(), if namespace.is_empty() { name.into() } else { format!("{namespace}::{name}") }))
    }

    pub fn to_toml(&self) -> String {
        let lines: String =
            self.forms.iter().map(|(name, form)| format!("{name} = {{ form = {} }}\n", string(form))).collect();
        if lines.is_empty() { lines } else { format!("[syntaxes]\n{lines}") }
    }
}
