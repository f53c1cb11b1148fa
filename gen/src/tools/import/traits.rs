//! Imports what a compiler must know of an attribute and a spec has no key for, as the table `attr_traits`.

use super::records::Record;
use super::{identifier, snake, string, unique};

type Flag = (&'static str, fn(Record) -> bool);

/// The columns of truth values. Each is false for an ordinary attribute.
const FLAGS: [Flag; 9] = [
    ("template_dependent", |attr| attr.is_set("TemplateDependent")),
    ("type_dependent", |attr| attr.is_set("IsTypeDependent")),
    ("not_instantiated", |attr| attr.field("Clone") == 0),
    ("on_template_definition", |attr| attr.is_set("MeaningfulToClassTemplateDefinition")),
    ("unevaluated_args", |attr| attr.is_set("ParseArgumentsAsUnevaluated")),
    ("accepts_packs", |attr| attr.is_set("AcceptsExprPack")),
    ("custom_parsing", |attr| attr.is_set("HasCustomParsing")),
    ("inherited_by_parameters", |attr| attr.is_a("InheritableParamAttr")),
    ("inherited_if_present", |attr| attr.is_set("InheritEvenIfAlreadyPresent")),
];

const NEVER: &str = "never";

fn late_parsed(attr: Record) -> String {
    match attr.record("LateParsed") {
        Some(kind) => snake(kind.name().trim_start_matches("LateAttrParse")),
        // It was a bit up to Clang 18.
        None => if attr.is_set("LateParsed") { "standard" } else { NEVER }.into(),
    }
}

/// The table, with a row for each attribute that is not ordinary. Empty if none is.
pub fn to_toml(attrs: &[Record]) -> String {
    let is_special = |attr: &Record| late_parsed(*attr) != NEVER || FLAGS.iter().any(|(_, holds)| holds(*attr));
    let special: Vec<Record> = attrs.iter().copied().filter(is_special).collect();
    if special.is_empty() {
        return String::new();
    }
    let kinds = unique(std::iter::once(NEVER.into()).chain(special.iter().map(|attr| late_parsed(*attr))));
    let kinds: Vec<_> = kinds.iter().map(|kind| string(kind)).collect();
    let columns: String = FLAGS.iter().map(|(name, _)| format!("{name} = \"bool\"\n")).collect();
    let row = |attr: &Record| {
        let flags: String = FLAGS.iter().map(|(name, holds)| format!(", {name} = {}", holds(*attr))).collect();
        format!("{} = {{ late_parsed = {}{flags} }}\n", identifier(attr.name()), string(&late_parsed(*attr)))
    };
    let doc = "How an attribute is parsed, instantiated and inherited. One with no row has `never` and `false`.";
    format!(
        "[tables.attr_traits]\ndoc = {}\n[tables.attr_traits.columns]\nlate_parsed = [{}]\n{columns}\
         [tables.attr_traits.rows]\n{}",
        string(doc),
        kinds.join(", "),
        special.iter().map(row).collect::<String>()
    )
}
