//! The attributes of each function, with the values that Clang worked out.

use super::{
    File,
    annotations::Annotations,
    describe::{place_of, template_argument},
    graph::Graph,
};
use crate::{
    ir::{Node, Value},
    scan::{self, Form, Target, function, identity::Identity},
    source::Place,
};
use generated::{AttrSet, Declaration, Placed, Role};
use std::collections::HashMap;

/// One instantiation of a declaration that has attributes.
pub struct Record {
    site: usize,
    pub declaration: Declaration<Place>,
}

impl Record {
    /// Checks the attributes of the scanner's declaration `site`. `evaluated` has the values of each argument that
    /// Clang worked out. Messages point at `used_at` if it is given, and otherwise at the attributes.
    fn check(
        site: usize,
        used_at: Option<Place>,
        mut evaluated: impl Iterator<Item = Vec<generated::Value>>,
        file: &File,
        diagnostics: &mut Vec<generated::Diagnostic<Place>>,
    ) -> Self {
        let written = &file.scan.declarations[site].attributes;
        let check = |attribute: &scan::Occurrence| {
            let value = |arg: &scan::Argument| match &arg.form {
                Form::Word(word) => vec![generated::Value::Word(word.clone())],
                Form::Expression(text) => {
                    evaluated.next().into_iter().flatten().map(|_| generated::Value::Word(text.clone())).collect()
                }
                _ => evaluated.next().unwrap_or_default(),
            };
            let (values, place) = (
                attribute.args.iter().flat_map(value).collect::<Vec<_>>(),
                used_at.clone().unwrap_or_else(|| file.source.place(attribute.token)),
            );
            let attr = attribute.kind.check_values(file.options, &values, &place, diagnostics)?;
            Some(Placed { attr, spelling: Some(attribute.spelling), place })
        };
        let attrs = written.iter().filter_map(check).collect();
        Self {
            site,
            declaration: Declaration { attrs, place: file.source.place(written[0].token), is_definition: false },
        }
    }

    /// The parameter list, if this is a function's declaration.
    fn params(&self, file: &File) -> Option<usize> {
        if let Target::Function { params } = file.scan.declarations[self.site].target { Some(params) } else { None }
    }

    /// The function's identity as written, if it is outside any template. In a template, one declaration is many
    /// functions.
    fn written_identity(&self, file: &File) -> Option<Identity> {
        Identity::of(&file.source.tokens, self.params(file)?).filter(|identity| !identity.is_generic)
    }
}

/// The checked attributes of a file.
pub struct Attributes<'c> {
    /// By the prelude's `declaration::keep`.
    pub records: HashMap<Value<'c>, Record>,
    pub functions: HashMap<Value<'c>, AttrSet<Place>>,
    /// By the prelude's `declaration::keep`.
    pub loops: HashMap<Value<'c>, AttrSet<Place>>,
}

/// The thing that a declaration declares. The attributes of all the declarations of one entity are merged.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Entity<'c> {
    Function(Value<'c>),
    /// A function that Clang did not emit, known by its text.
    Written(Identity),
    /// A loop in one instantiation, by the prelude's `declaration::keep`.
    Loop(Value<'c>),
    /// Anything else, by the record's position.
    Alone(usize),
}

impl<'c> Attributes<'c> {
    /// Checks the values of every declaration, then each entity's declarations together.
    pub fn read(annotations: &Annotations<'c>, graph: &Graph<'c, '_>, file: &File) -> Self {
        let mut diagnostics = Vec::new();
        let mut users: HashMap<Value, Vec<Value>> = HashMap::new();
        for (function, args) in annotations.tagged("attributes").filter(|(subject, _)| subject.is_function()) {
            args.iter().for_each(|&keep| users.entry(keep).or_default().push(function));
        }
        // A kernel property becomes an attribute on a function in our headers, but its value is the user's. So a
        // message about it points at the first launch that reaches that function.
        let used_at = |keep: Value<'c>, site: usize| {
            let is_part = |each: &scan::Occurrence| each.kind.role() == Some(Role::OwnFunction);
            let function =
                *users.get(&keep).filter(|_| file.scan.declarations[site].attributes.iter().any(is_part))?.first()?;
            let mut entries = annotations.tagged("entry").filter(|_| graph.user_place(function).is_none());
            let (_, args) = entries.find(|(run, _)| graph.reach(&[*run]).functions.contains(&function))?;
            graph.user_place(*graph.user_calls(*args.get(2)?).first()?)
        };
        let records = records(annotations, &used_at, file, &mut diagnostics);
        let mut entities: HashMap<Entity, Vec<&Record>> = HashMap::new();
        for (index, (keep, record)) in records.iter().enumerate() {
            let owners = match keep.and_then(|keep| users.get(&keep)) {
                Some(functions) => functions.iter().map(|&function| Entity::Function(function)).collect(),
                None if file.scan.declarations[record.site].target.is_loop() => Vec::from_iter(keep.map(Entity::Loop)),
                None => vec![record.written_identity(file).map_or(Entity::Alone(index), Entity::Written)],
            };
            owners.into_iter().for_each(|owner| entities.entry(owner).or_default().push(record));
        }
        let (mut functions, mut loops) = (HashMap::new(), HashMap::new());
        for (entity, mut records) in entities {
            records.dedup_by(|a, b| std::ptr::eq(*a, *b));
            let subject = scan::subject(file.scan.declarations[records[0].site].target);
            let set = AttrSet::merge_on(file.options, subject, declarations(&records, file), &mut diagnostics);
            match entity {
                Entity::Function(function) => _ = functions.insert(function, set),
                Entity::Loop(keep) => _ = loops.insert(keep, set),
                Entity::Written(_) | Entity::Alone(_) => {}
            }
        }
        diagnostics.sort_by(|a, b| (&a.place, &a.message).cmp(&(&b.place, &b.message)));
        file.reporter.report_all(diagnostics);
        let records = records.into_iter().filter_map(|(keep, record)| Some((keep?, record))).collect();
        Self { records, functions, loops }
    }

    /// The functions that have attributes, in source order.
    pub fn sorted(&self) -> Vec<(Value<'c>, &AttrSet<Place>)> {
        let mut all: Vec<_> = self.functions.iter().map(|(&function, set)| (function, set)).collect();
        all.sort_by_cached_key(|(function, _)| (place_of(*function), function.name()));
        all
    }
}

/// Every record in source order, with its `declaration::keep` if Clang evaluated it.
fn records<'c>(
    annotations: &Annotations<'c>,
    used_at: &dyn Fn(Value<'c>, usize) -> Option<Place>,
    file: &File,
    diagnostics: &mut Vec<generated::Diagnostic<Place>>,
) -> Vec<(Option<Value<'c>>, Record)> {
    let ints: HashMap<Value, &[Value]> = annotations.tagged("ints").collect();
    let values = |keep: &Value<'c>| match ints.get(keep) {
        Some(ints) => ints.iter().filter_map(|int| int.as_wide()).map(generated::Value::Int).collect(),
        None => {
            Vec::from_iter(keep.subprogram().and_then(Node::scope).map(template_argument).map(generated::Value::Type))
        }
    };
    let mut records = Vec::new();
    for (keep, args) in annotations.tagged("declaration") {
        let site = args.first().and_then(|site| site.as_unsigned()).map(|site| site as usize);
        if let Some(site) = site.filter(|&site| site < file.scan.declarations.len()) {
            records.push((
                Some(keep),
                Record::check(site, used_at(keep, site), args[1..].iter().map(values), file, diagnostics),
            ));
        }
    }
    for (site, declaration) in file.scan.declarations.iter().enumerate() {
        if !declaration.has_carrier() {
            records.push((None, Record::check(site, None, std::iter::empty(), file, diagnostics)));
        }
    }
    records.sort_by_key(|(_, record)| record.site);
    records
}

/// A function's declarations. An explicit specialisation is a first declaration, which takes from its template the
/// attributes that it does not give itself.
fn declarations(records: &[&Record], file: &File) -> Vec<Declaration<Place>> {
    let is_specialisation = |record: &&Record| {
        record.params(file).is_some_and(|params| function::is_explicit_specialisation(&file.source.tokens, params))
    };
    let mut all: Vec<_> = records.iter().map(|record| record.declaration.clone()).collect();
    if let Some(index) = records.iter().position(is_specialisation) {
        let inherited: Vec<_> = all.drain(..index).flat_map(|declaration| declaration.attrs).collect();
        let own: Vec<_> = all[0].attrs.iter().map(|placed| placed.attr.kind()).collect();
        all[0].attrs.extend(inherited.into_iter().filter(|placed| !own.contains(&placed.attr.kind())));
    }
    all
}
