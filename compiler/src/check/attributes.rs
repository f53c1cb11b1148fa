//! The attributes of each function, with the values that Clang worked out.

use super::{
    annotations::Annotations,
    describe::{place_of, template_argument},
};
use crate::{
    diagnostic::Reporter,
    ir::{Node, Value},
    scan::{self, Form, Scan, Target},
    source::{Place, Source},
};
use generated::{AttrSet, Declaration, Options, Placed};
use std::collections::HashMap;

/// One instantiation of a declaration that has attributes.
pub struct Record {
    site: usize,
    pub declaration: Declaration<Place>,
}

pub struct Attributes<'c> {
    /// By the prelude's `declaration::keep`.
    pub records: HashMap<Value<'c>, Record>,
    pub functions: HashMap<Value<'c>, AttrSet<Place>>,
}

impl<'c> Attributes<'c> {
    /// Checks the values of every declaration, then every function's declarations together.
    pub fn read(
        annotations: &Annotations<'c>,
        source: &Source,
        scan: &Scan,
        options: &Options,
        reporter: &Reporter,
    ) -> Self {
        let ints: HashMap<Value, &[Value]> = annotations.tagged("ints").collect();
        let values = |keep: Value<'c>| match ints.get(&keep) {
            Some(ints) => ints.iter().filter_map(|int| int.as_wide()).map(generated::Value::Int).collect(),
            None => Vec::from_iter(
                keep.subprogram().and_then(Node::scope).map(template_argument).map(generated::Value::Type),
            ),
        };
        let mut diagnostics = Vec::new();
        let mut check = |site: usize, args: &[Value<'c>]| {
            let mut evaluated = args.iter().map(|&keep| values(keep));
            let written = &scan.declarations[site].attributes;
            let place = |attribute: &scan::Occurrence| source.place(attribute.token);
            let attrs = written.iter().filter_map(|attribute| {
                let value = |arg: &scan::Argument| match &arg.form {
                    Form::Word(word) => vec![generated::Value::Word(word.clone())],
                    _ => evaluated.next().unwrap_or_default(),
                };
                let values: Vec<_> = attribute.args.iter().flat_map(value).collect();
                let attr = attribute.kind.check_values(options, &values, &place(attribute), &mut diagnostics)?;
                Some(Placed { attr, spelling: Some(attribute.spelling), place: place(attribute) })
            });
            let declaration = Declaration { attrs: attrs.collect(), place: place(&written[0]), is_definition: false };
            Record { site, declaration }
        };
        let mut records = HashMap::new();
        let mut order = Vec::new();
        for (keep, args) in annotations.tagged("declaration") {
            let site = args.first().and_then(|site| site.as_unsigned()).map(|site| site as usize);
            if let Some(site) = site.filter(|&site| site < scan.declarations.len()) {
                records.insert(keep, check(site, &args[1..]));
                order.push(keep);
            }
        }
        let needs_no_record = |(_, declaration): &(usize, &scan::Declaration)| !declaration.has_carrier();
        let unrecorded: Vec<Record> =
            scan.declarations.iter().enumerate().filter(needs_no_record).map(|(site, _)| check(site, &[])).collect();

        let mut of_function: Vec<(Value, Vec<&Record>)> = Vec::new();
        let mut indices = HashMap::new();
        for (function, args) in annotations.tagged("attributes").filter(|(subject, _)| subject.is_function()) {
            let index = *indices.entry(function).or_insert_with(|| {
                of_function.push((function, Vec::new()));
                of_function.len() - 1
            });
            of_function[index].1.extend(args.first().and_then(|keep| records.get(keep)));
        }
        let mut merged = std::collections::HashSet::new();
        let mut functions = HashMap::new();
        for (function, mut found) in of_function {
            found.sort_by_key(|record| record.site);
            found.dedup_by_key(|record| record.site);
            merged.extend(found.iter().map(|&record| std::ptr::from_ref(record)));
            functions.insert(function, AttrSet::merge(options, declarations(&found, source, scan), &mut diagnostics));
        }
        // What is left are loops, classes, and functions that Clang did not emit, whose redeclarations are unknown.
        let left =
            order.iter().map(|keep| &records[keep]).filter(|&record| !merged.contains(&std::ptr::from_ref(record)));
        for record in left.chain(&unrecorded) {
            AttrSet::merge(options, [record.declaration.clone()], &mut diagnostics);
        }
        diagnostics.sort_by(|a, b| a.place.cmp(&b.place));
        reporter.report_all(diagnostics);
        Self { records, functions }
    }

    /// The functions that have attributes, in source order.
    pub fn sorted(&self) -> Vec<(Value<'c>, &AttrSet<Place>)> {
        let mut all: Vec<_> = self.functions.iter().map(|(&function, set)| (function, set)).collect();
        all.sort_by_cached_key(|(function, _)| (place_of(*function), function.name()));
        all
    }
}

/// A function's declarations. An explicit specialisation is a first declaration, which takes from its template the
/// attributes that it does not give itself.
fn declarations(records: &[&Record], source: &Source, scan: &Scan) -> Vec<Declaration<Place>> {
    let is_specialisation = |record: &&Record| match scan.declarations[record.site].target {
        Target::Function { params } => {
            let head: Vec<&str> = scan::specifiers_before(&source.tokens, params - 1).collect();
            head.windows(3).any(|words| words == [">", "<", "template"])
        }
        _ => false,
    };
    let mut all: Vec<_> = records.iter().map(|record| record.declaration.clone()).collect();
    if let Some(index) = records.iter().position(is_specialisation) {
        let inherited: Vec<_> = all.drain(..index).flat_map(|declaration| declaration.attrs).collect();
        let own: Vec<_> = all[0].attrs.iter().map(|placed| placed.attr.kind()).collect();
        all[0].attrs.extend(inherited.into_iter().filter(|placed| !own.contains(&placed.attr.kind())));
    }
    all
}
