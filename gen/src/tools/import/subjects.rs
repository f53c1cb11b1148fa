//! Imports subjects: those that an attribute lists, those that its class implies, and how they nest.

use std::collections::BTreeMap;

use super::entities::{ENTITIES, Entity, FUNCTION_TYPE, NODE_SAMPLES, TYPE, TYPE_SAMPLES};
use super::records::Record;
use super::{Losses, predicate, snake, string, unique};
use crate::limits;

/// The widest nodes, which a spec has even if the records lack them.
const DECL: &str = "decl";
const STMT: &str = "stmt";

/// The category of the documentation of calling conventions, whose records list no subjects.
const CONVENTIONS: &str = "Calling Conventions";
/// The subject that stands for every declaration with a function's type.
const FUNCTION_LIKE: &str = "FunctionLike";
/// What a calling convention applies to. A property stands for its methods.
const CONVENTION_SUBJECTS: [&str; 3] = [FUNCTION_LIKE, "ObjCMethod", "ObjCProperty"];
/// The declarations in which a type is written.
const TYPED_SUBJECTS: [&str; 2] = ["Declarator", "TypedefName"];

pub struct Subjects<'a> {
    /// The records that become subjects, by the subject's name.
    declared: BTreeMap<String, Record<'a>>,
    /// The kinds of entity whose nodes the records have.
    entities: Vec<(&'static Entity, Record<'a>)>,
}

/// A subject, then the wider ones.
fn lineage(subject: Record) -> impl Iterator<Item = Record> {
    std::iter::successors(Some(subject), |each| each.record("Base")).take(limits::EXTENDS_DEPTH)
}

fn is_within(subject: Record, wider: &str) -> bool {
    lineage(subject).any(|each| each.name() == wider)
}

fn listed(attr: Record) -> Vec<Record> {
    attr.record("Subjects").into_iter().flat_map(|list| list.records("Subjects")).collect()
}

fn entity_name(entity: &Entity) -> String {
    format!("plain_{}", entity.name)
}

/// Whether everything of a node, or one kind of entity of that node, is a `subject`. `None` if that is not known.
fn fits(subject: Record, node: Record, entity: Option<&Entity>) -> Option<bool> {
    // The node of an entity is exact. A bare node stands for the narrower ones too.
    let is_a = |wider: Record| match is_within(node, wider.name()) {
        false if entity.is_none() && is_within(wider, node.name()) => None,
        is_within => Some(is_within),
    };
    let test = |test: &str| {
        let class = test.strip_prefix("isa<").and_then(|rest| rest.strip_suffix("Decl>(S)"));
        match (class, test.strip_prefix("S->getKind()==Decl::")) {
            (Some(class), _) => is_a(node.find(class)?),
            (_, Some(kind)) => entity.map(|_| node.name() == kind),
            _ => entity?.answer(test),
        }
    };
    let answer = |each: Record| match each.name() {
        _ if each.is_set("CheckCode") => predicate::holds(each.text("CheckCode"), &test),
        "DeclBase" => Some(!is_within(node, "Stmt")),
        _ => is_a(each),
    };
    let answers: Vec<_> = lineage(subject).map(answer).collect();
    if answers.contains(&Some(false)) { Some(false) } else { (!answers.contains(&None)).then_some(true) }
}

impl<'a> Subjects<'a> {
    /// `attrs` is not empty.
    pub fn new(attrs: &[Record<'a>]) -> Self {
        let any = attrs[0];
        let entities: Vec<_> = ENTITIES.iter().filter_map(|entity| Some((entity, any.find(entity.node)?))).collect();
        let sampled = NODE_SAMPLES.iter().filter_map(|(node, _)| any.find(node));
        let all = attrs.iter().flat_map(|attr| stated(*attr)).chain(sampled);
        let declared = all.map(|subject| (snake(subject.name()), subject)).collect();
        Subjects { declared, entities }
    }

    /// The values of `subjects` and `on_misplaced`.
    pub fn of(&self, attr: Record<'a>, losses: &mut Losses) -> Vec<(&'static str, String)> {
        // Clang drops these before it looks at where they are.
        if attr.is_set("Ignored") {
            return Vec::new();
        }
        let stated = stated(attr);
        let mut names: Vec<String> = stated.iter().map(|subject| snake(subject.name())).collect();
        names.extend(stated.iter().flat_map(|&subject| self.also_fitting(subject, &stated)));
        if listed(attr).is_empty() && attr.is_set("Spellings") {
            let what = match is_convention(attr) {
                false => "subjects that only Clang's C++ knows; it now applies to all that its class allows",
                true => {
                    "subjects that only Clang's C++ knows; it is taken for a calling convention, which is for functions"
                }
            };
            losses.add(what, attr.name());
        }
        if stated.is_empty() {
            let is_both = attr.is_a("DeclOrStmtAttr") || attr.is_a("InheritableParamOrStmtAttr");
            let is_for_decls = !attr.is_a("StmtAttr") && !attr.is_a("TypeAttr");
            names.extend((is_both || is_for_decls).then(|| DECL.into()));
            names.extend((is_both || attr.is_a("StmtAttr")).then(|| STMT.into()));
        }
        if is_for_types(attr) {
            let is_function = |each: &Record| each.name() == FUNCTION_LIKE || is_within(*each, "Function");
            names.push(if stated.iter().any(is_function) { FUNCTION_TYPE } else { TYPE }.into());
        }
        let names: Vec<_> = unique(names).iter().map(|name| string(name)).collect();
        let response = attr.record("Subjects").and_then(|list| list.record("Diag"));
        let warns = response.is_some_and(|response| response.name() == "WarnDiag" || response.is_set("Warn"));
        let mut fields = vec![("subjects", format!("[{}]", names.join(", ")))];
        fields.extend((warns || is_convention(attr)).then(|| ("on_misplaced", string("warning"))));
        fields
    }

    /// The nodes and kinds of entity for which a subject's C++ holds, but for those that `within` already gives.
    fn also_fitting(&self, subject: Record, stated: &[Record]) -> Vec<String> {
        if !subject.is_set("CheckCode") {
            return Vec::new();
        }
        let nodes = self.declared.values().filter(|node| !node.is_set("CheckCode")).map(|&node| (None, node));
        let entities = self.entities.iter().map(|&(entity, node)| (Some(entity), node));
        let fitting = nodes.chain(entities).filter(|&(entity, node)| {
            fits(subject, node, entity) == Some(true) && !stated.iter().any(|each| is_within(node, each.name()))
        });
        fitting.map(|(entity, node)| entity.map_or_else(|| snake(node.name()), entity_name)).collect()
    }

    /// The nearest of some records that is a subject, or else the widest subject of their sort.
    fn nearest(&self, mut records: impl Iterator<Item = Record<'a>>, of: Record) -> String {
        let widest = if is_within(of, "Stmt") { STMT } else { DECL };
        let found = records.find(|each| self.declared.contains_key(&snake(each.name())));
        found.map_or(widest.into(), |found| snake(found.name()))
    }

    pub fn to_toml(&self, losses: &mut Losses) -> String {
        let field = |key, value: &str| (!value.is_empty()).then(|| format!("{key} = {}", string(value)));
        let line = |doc: &str, within: &str, sample: &str| {
            let fields = [field("doc", doc), field("within", within), field("sample", sample)];
            format!("{{ {} }}", Vec::from_iter(fields.into_iter().flatten()).join(", "))
        };
        let mut lines = BTreeMap::new();
        for (name, &subject) in &self.declared {
            if subject.is_set("CheckCode") {
                let what = match self.entities.iter().all(|&(entity, node)| fits(subject, node, Some(entity)).is_some())
                {
                    true => {
                        "the C++ that recognises a subject, but for the `plain_` subjects; the compiler must name it"
                    }
                    false => "the C++ that recognises a subject; the compiler must name it",
                };
                losses.add(what, subject.name());
            }
            let sample = NODE_SAMPLES.iter().find(|(node, _)| *node == subject.name()).map_or("", |found| found.1);
            let within = self.nearest(lineage(subject).skip(1), subject);
            lines.insert(name.clone(), line(subject.text("DiagSpelling"), &within, sample));
        }
        for &(entity, node) in &self.entities {
            lines.insert(entity_name(entity), line("", &self.nearest(lineage(node), node), entity.sample));
        }
        lines.extend(TYPE_SAMPLES.map(|(name, sample)| (name.into(), line("", TYPE, sample))));
        for (name, doc) in [(DECL, "declarations"), (STMT, "statements"), (TYPE, "types, where they are written")] {
            lines.insert(name.into(), line(doc, "", ""));
        }
        let lines: String = lines.iter().map(|(name, fields)| format!("{name} = {fields}\n")).collect();
        format!("[subjects]\n{lines}")
    }
}

fn is_for_types(attr: Record) -> bool {
    attr.is_a("TypeAttr") || attr.is_a("DeclOrTypeAttr")
}

/// Whether it lists no subjects and is a calling convention. Its documentation says so, or it has the shape of one:
/// `DeclOrTypeAttr` was made for them, and they are attributes with no arguments, not qualifiers that are keywords.
fn is_convention(attr: Record) -> bool {
    let mut categories = attr.records("Documentation").filter_map(|doc| doc.record("Category"));
    let is_documented = categories.any(|category| category.text("Name") == CONVENTIONS);
    let is_keyword = attr.records("Spellings").all(|spelling| spelling.text("Variety") == "Keyword");
    let has_shape = attr.is_a("DeclOrTypeAttr") && !attr.is_set("Args") && !is_keyword;
    is_for_types(attr) && listed(attr).is_empty() && (is_documented || has_shape)
}

/// Whether it is for types, lists no subjects, and has GNU's syntax, in which it moves from a declaration to its type.
fn moves_to_type(attr: Record) -> bool {
    let is_gnu = |spelling: Record| ["GNU", "GCC", "Clang", "ClangGCC"].contains(&spelling.text("Variety"));
    attr.is_a("TypeAttr") && listed(attr).is_empty() && attr.records("Spellings").any(is_gnu)
}

/// The subjects that an attribute lists, or else those that are narrower than its class's and follow from its record.
fn stated(attr: Record) -> Vec<Record> {
    let named = |names: &[&str]| names.iter().filter_map(|name| attr.find(name)).collect();
    if is_convention(attr) {
        named(&CONVENTION_SUBJECTS)
    } else if moves_to_type(attr) {
        named(&TYPED_SUBJECTS)
    } else {
        listed(attr)
    }
}

pub fn is_only_for_parameters(attr: Record) -> bool {
    let listed = listed(attr);
    !listed.is_empty() && listed.into_iter().all(|subject| is_within(subject, "ParmVar"))
}
