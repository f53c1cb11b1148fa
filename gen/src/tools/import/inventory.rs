//! Accounts for every field and class of the records that make up an attribute.
//!
//! Each is carried by another module, listed as a loss, or known to steer only Clang's own classes. Whatever else the
//! records have is listed as unknown, so nothing that a later Clang or a fork adds is dropped without a word.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::Losses;
use super::records::Record;

/// A sort of record. Its lists of names have spaces between them.
struct Sort {
    name: &'static str,
    /// The classes that are carried, or that only give values to fields.
    classes: &'static str,
    /// The fields that another module carries. It lists the values that it cannot.
    carried: &'static str,
    /// The fields that no user of the attribute can observe.
    internal: &'static str,
    /// The fields that are listed where they are set, with what is lost.
    listed: &'static [(&'static str, &'static str)],
    /// The carried fields that hold records, with their sort.
    parts: &'static [(&'static str, &'static Sort)],
}

const NOTHING: Sort = Sort { name: "", classes: "", carried: "", internal: "", listed: &[], parts: &[] };

static ATTR: Sort = Sort {
    name: "an attribute",
    classes: "Attr InheritableAttr InheritableParamAttr InheritableParamOrStmtAttr TypeAttr StmtAttr DeclOrTypeAttr \
              DeclOrStmtAttr TargetSpecificAttr IgnoredAttr ParameterABIAttr HLSLAnnotationAttr HLSLSemanticBaseAttr",
    carried: "Ignored LateParsed TemplateDependent IsTypeDependent Clone MeaningfulToClassTemplateDefinition \
              ParseArgumentsAsUnevaluated AcceptsExprPack InheritEvenIfAlreadyPresent StrictEnumParameters",
    internal: "ASTNode SemaHandler SimpleHandler HasCustomSerialization ParseKind SemanticIndex",
    listed: &[
        ("AdditionalMembers", "C++ in `AdditionalMembers`"),
        ("Accessors", "`Accessors`; test the spelling instead"),
        ("HasCustomParsing", "custom parsing; arguments after the first are now optional, and any may be named"),
        ("TargetSpecificSpellings", "that a spelling exists on only some targets; it is now on all"),
        (PRAGMA_SUPPORT, "whether `#pragma clang attribute` takes it"),
    ],
    parts: &[
        ("Spellings", &SPELLING),
        ("Subjects", &SUBJECT_LIST),
        ("Args", &ARGUMENT),
        ("LangOpts", &LANGUAGE_OPTION),
        ("Target", &TARGET),
        ("Documentation", &DOCUMENTATION),
    ],
};

/// A bit that has no default, so that 0 says something too.
const PRAGMA_SUPPORT: &str = "PragmaAttributeSupport";

static SPELLING: Sort = Sort {
    name: "a spelling",
    classes: "Spelling GNU Declspec Microsoft CXX11 C23 C2x Keyword RegularKeyword CustomKeyword Pragma GCC Clang \
              ClangGCC HLSLAnnotation",
    carried: "Name Variety Namespace Version AllowInC",
    listed: &[("HasOwnParseRules", "the grammar of a keyword, which says where it may stand")],
    ..NOTHING
};

static SUBJECT_LIST: Sort = Sort {
    name: "a list of subjects",
    classes: "SubjectList",
    listed: &[("CustomDiag", "the wording of the message for a wrong subject")],
    parts: &[("Subjects", &SUBJECT), ("Diag", &RESPONSE)],
    ..NOTHING
};

static RESPONSE: Sort = Sort { name: "a `SubjectDiag`", classes: "SubjectDiag", carried: "Warn", ..NOTHING };

static SUBJECT: Sort = Sort {
    name: "a subject",
    classes: "AttrSubject SubsetSubject DeclNode StmtNode ASTNode HasProperties DeclContext",
    carried: "DiagSpelling CheckCode",
    internal: "Abstract",
    parts: &[("Base", &SUBJECT)],
    ..NOTHING
};

static ARGUMENT: Sort = Sort {
    name: "an argument",
    classes: "Argument BoolArgument DefaultBoolArgument IntArgument DefaultIntArgument UnsignedArgument \
              IdentifierArgument StringArgument ExprArgument DeclArgument TypeArgument ParamIdxArgument EnumArgument \
              VersionArgument AlignedArgument WrappedAttr OMPTraitInfoArgument VariadicUnsignedArgument \
              VariadicExprArgument VariadicStringArgument VariadicIdentifierArgument VariadicParamIdxArgument \
              VariadicParamOrParamIdxArgument VariadicEnumArgument VariadicOMPInteropInfoArgument",
    carried: "Name Optional Fake Default Values Enums IsString",
    internal: "Type IsExternalType IsCovered",
    listed: &[("Kind", "the kind of declaration that an argument must name")],
    ..NOTHING
};

static LANGUAGE_OPTION: Sort =
    Sort { name: "a language option", classes: "LangOpt", carried: "Name CustomCode", ..NOTHING };

static TARGET: Sort = Sort {
    name: "a target",
    classes: "TargetSpec TargetArch",
    carried: "Arches OSes ObjectFormats CustomCode",
    ..NOTHING
};

static DOCUMENTATION: Sort = Sort {
    name: "documentation",
    classes: "Documentation",
    carried: "Content Category",
    internal: "Heading Label",
    listed: &[("Deprecated", "that the documentation calls it deprecated")],
    ..NOTHING
};

static EXCLUSIONS: Sort =
    Sort { name: "a group of exclusions", classes: "MutualExclusions", carried: "Exclusions", ..NOTHING };

/// The most characters of an unknown field's value that are shown.
const SHOWN: usize = 40;
/// How TableGen writes the lack of a value.
const UNSET: &str = "?";

/// A record, and the name under which it is listed: its own, or its attribute's if it has none.
type Owned<'a> = (&'a str, Record<'a>);

/// Lists all that the other modules do not look at.
pub fn list(root: &Value, losses: &mut Losses) {
    let attrs = Record::instances(root, "Attr").map(|attr| (&ATTR, (attr.name(), attr)));
    let groups = Record::instances(root, "MutualExclusions").map(|group| (&EXCLUSIONS, (group.name(), group)));
    let mut pending: Vec<(&Sort, Owned)> = attrs.chain(groups).collect();
    let (mut seen, mut by_sort) = (BTreeSet::new(), BTreeMap::<_, (&Sort, Vec<Owned>)>::new());
    while let Some((sort, (owner, record))) = pending.pop() {
        if !seen.insert((record.name(), sort.name, owner)) {
            continue;
        }
        by_sort.entry(sort.name).or_insert((sort, Vec::new())).1.push((owner, record));
        for &(key, sort) in sort.parts {
            let parts = record.record(key).into_iter().chain(record.records(key));
            pending.extend(parts.map(|part| (sort, (if part.is_anonymous() { owner } else { part.name() }, part))));
        }
    }
    by_sort.values().for_each(|(sort, records)| sort.list(records, losses));
    let seen: BTreeSet<&str> = seen.iter().map(|each| each.0).collect();
    list_relations(Record::all(root).filter(|record| !seen.contains(record.name())), losses);
}

/// Lists the other records that name attributes, as `MutualExclusions` does.
fn list_relations<'a>(others: impl Iterator<Item = Record<'a>>, losses: &mut Losses) {
    for other in others {
        let named = other.keys().flat_map(|key| other.record(key).into_iter().chain(other.records(key)));
        for attr in named.filter(|named| named.is_a("Attr")) {
            let class = other.classes().first().copied().unwrap_or(other.name());
            losses.add(format!("what the unknown `{class}` says of an attribute"), attr.name());
        }
    }
}

fn has(names: &str, name: &str) -> bool {
    names.split(' ').any(|each| each == name)
}

impl Sort {
    fn knows(&self, key: &str) -> bool {
        has(self.carried, key)
            || has(self.internal, key)
            || self.listed.iter().any(|listed| listed.0 == key)
            || self.parts.iter().any(|part| part.0 == key)
    }

    fn list(&self, records: &[Owned], losses: &mut Losses) {
        for &(owner, record) in records {
            for class in record.classes().into_iter().filter(|class| !has(self.classes, class)) {
                losses.add(format!("the unknown class `{class}` of {}", self.name), owner);
            }
            for &(key, what) in self.listed {
                if record.is_set(key) || key == PRAGMA_SUPPORT && !record.field(key).is_null() {
                    losses.add(what, owner);
                }
            }
        }
        let keys: BTreeSet<&str> = records.iter().flat_map(|(_, record)| record.keys()).collect();
        keys.into_iter().filter(|key| !self.knows(key)).for_each(|key| self.list_unknown(key, records, losses));
    }

    /// The JSON does not have a class's defaults. So this gives the value of most records, if they share one, and
    /// names all that have another.
    fn list_unknown(&self, key: &str, records: &[Owned], losses: &mut Losses) {
        let mut owners = BTreeMap::<String, Vec<&str>>::new();
        records.iter().for_each(|(owner, record)| owners.entry(show(record.field(key))).or_default().push(owner));
        let is_usual = |owners: &[&str]| owners.len() > 1 && 2 * owners.len() > records.len();
        let usual = owners.iter().find(|(_, owners)| is_usual(owners)).map_or(UNSET.into(), |(value, _)| value.clone());
        owners.remove(&usual);
        let mut what = format!("the unknown field `{key}` of {}", self.name);
        if usual != UNSET && owners.is_empty() {
            return losses.add(what, &format!("all = {}", shorten(&usual)));
        } else if usual != UNSET {
            what += &format!(", which is {} elsewhere", shorten(&usual));
        }
        for (value, owners) in &owners {
            owners.iter().for_each(|owner| losses.add(&what, &format!("{owner} = {}", shorten(value))));
        }
    }
}

fn shorten(value: &str) -> String {
    value.char_indices().nth(SHOWN).map_or(value.into(), |(end, _)| format!("{}...", &value[..end]))
}

/// A value much as TableGen writes it.
fn show(value: &Value) -> String {
    match (value, value["def"].as_str()) {
        (_, Some(record)) => record.into(),
        (Value::Array(items), _) => format!("[{}]", Vec::from_iter(items.iter().map(show)).join(", ")),
        (Value::Null, _) => UNSET.into(),
        _ => value.to_string(),
    }
}
