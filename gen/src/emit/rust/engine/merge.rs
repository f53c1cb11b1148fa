//! Merges the attributes of one entity, and checks them together.

use super::diagnostic::{EXCLUDED, INCOMPLETE, LATE, MISMATCHED, NOT_FIRST, REPEATED};
use super::{Attr, AttrKind, Diagnostic, Options, Rule, Severity, Spelling, Subject};

/// A checked attribute, with how and where it was written.
#[derive(Clone, Debug)]
pub struct Placed<L> {
    /// The attribute.
    pub attr: Attr,
    /// `None` for one that the compiler adds by itself.
    pub spelling: Option<&'static Spelling>,
    /// Where it was written.
    pub place: L,
}

impl<L: Clone> Placed<L> {
    /// A note that points at it.
    pub(super) fn here(&self) -> (L, String) {
        (self.place.clone(), format!("'{}' is here", self.attr))
    }
}

/// One declaration of an entity.
#[derive(Clone, Debug)]
pub struct Declaration<L> {
    /// Where it is.
    pub place: L,
    /// The attributes written on it, in source order.
    pub attrs: Vec<Placed<L>>,
    /// Whether it is the definition, after which no attribute can be added.
    pub is_definition: bool,
}

/// The attributes of one entity, such as a function or a loop.
#[derive(Clone, Debug)]
pub struct AttrSet<L> {
    pub(super) kept: Vec<Placed<L>>,
    pub(super) dropped: Vec<(Placed<L>, Rule)>,
    pub(super) subject: Option<Subject>,
    /// That of its first declaration.
    pub(super) place: Option<L>,
}

impl<L: Clone> AttrSet<L> {
    /// Merges an entity's declarations, given in source order, and checks the result as a whole.
    pub fn merge_on(
        options: &Options,
        subject: Subject,
        declarations: impl IntoIterator<Item = Declaration<L>>,
        diagnostics: &mut Vec<Diagnostic<L>>,
    ) -> Self {
        AttrSet::merged(options, Some(subject), declarations, diagnostics)
    }

    pub(super) fn merged(
        options: &Options,
        subject: Option<Subject>,
        declarations: impl IntoIterator<Item = Declaration<L>>,
        diagnostics: &mut Vec<Diagnostic<L>>,
    ) -> Self {
        let mut set = AttrSet { kept: Vec::new(), dropped: Vec::new(), subject, place: None };
        let (mut first, mut definition): (Option<(L, Vec<AttrKind>)>, Option<L>) = (None, None);
        for Declaration { place, attrs, is_definition } in declarations {
            if definition.is_none() {
                set.drop_uninherited();
            }
            let mut here: Vec<Attr> = Vec::new();
            for placed in attrs {
                let (kind, attr) = (placed.attr.kind(), &placed.attr);
                if let Some(rule) = kind.ignored(options) {
                    set.dropped.push((placed, rule));
                    continue;
                }
                let must_be_first = placed.spelling.is_some_and(|spelling| spelling.must_be_first(options));
                if let Some((first, _)) = first.as_ref().filter(|(_, kinds)| must_be_first && !kinds.contains(&kind)) {
                    let message = format!("'{}' attribute must be on the first declaration", kind.name());
                    let error = Diagnostic::new(NOT_FIRST, Severity::Error, &placed.place, message);
                    diagnostics.push(error.note(first, "the first declaration is here".to_owned()));
                } else if let Some(definition) = definition.as_ref().filter(|_| !set.has_equal(attr)) {
                    let message = format!("'{attr}' is ignored: it comes after the definition");
                    let warning = Diagnostic::new(LATE, Severity::Warning, &placed.place, message);
                    diagnostics.push(warning.note(definition, "the definition is here".to_owned()));
                    set.dropped.push((placed, kind.rule("it comes after the definition")));
                    continue;
                }
                let is_repeat = here.iter().any(|earlier| earlier.repeats(attr));
                here.push(attr.clone());
                set.add(placed, is_repeat, diagnostics);
            }
            first.get_or_insert((place.clone(), here.iter().map(Attr::kind).collect()));
            definition = definition.or(is_definition.then_some(place));
        }
        set.drop_incomplete(diagnostics);
        set.place = first.map(|(place, _)| place);
        set.check_exclusions(diagnostics);
        set.check_constraints(options, diagnostics);
        set
    }

    /// The attributes that hold, in source order.
    pub fn iter(&self) -> impl Iterator<Item = &Placed<L>> {
        self.kept.iter()
    }

    /// The same without their places, for lowering an entity that is no root of a call graph, such as a loop or a type.
    pub fn attrs(&self) -> Vec<Attr> {
        self.iter().map(|placed| placed.attr.clone()).collect()
    }

    /// The first attribute of a kind.
    pub fn get(&self, kind: AttrKind) -> Option<&Placed<L>> {
        self.iter().find(|placed| placed.attr.kind() == kind)
    }

    fn has_equal(&self, attr: &Attr) -> bool {
        self.iter().any(|placed| placed.attr.same_as(attr))
    }

    /// `is_repeat` says that the same declaration has had one that this repeats.
    fn add(&mut self, new: Placed<L>, is_repeat: bool, diagnostics: &mut Vec<Diagnostic<L>>) {
        let kind = new.attr.kind();
        let definition = kind.definition();
        let Some(at) = self.iter().position(|old| old.attr.repeats(&new.attr)) else { return self.kept.push(new) };
        let is_equal = self.has_equal(&new.attr);
        let old = &self.kept[at];
        let mut report = |name, severity, message| {
            let diagnostic = Diagnostic::new(name, severity, &new.place, message);
            diagnostics.push(diagnostic.note(&old.place, format!("'{}' is here", old.attr)));
        };
        if is_equal {
            if let Some(severity) = definition.on_repeat.filter(|_| is_repeat) {
                report(REPEATED, severity, format!("'{}' attribute is repeated", kind.name()));
            }
            return;
        }
        let Some(severity) = definition.on_mismatch else { return self.kept.push(new) };
        let differs = format!("'{}' differs from an earlier '{}'", new.attr, old.attr);
        if severity == Severity::Error || is_repeat {
            report(MISMATCHED, severity, if severity == Severity::Error { differs } else { differs + ", which stays" });
            self.dropped.push((new, kind.rule("of differing repeats on one declaration, the first stays")));
        } else {
            report(MISMATCHED, severity, differs + ", and replaces it");
            let old = self.kept.remove(at);
            self.dropped.push((old, kind.rule("a later declaration gives it another value")));
            self.kept.push(new);
        }
    }

    fn drop_uninherited(&mut self) {
        while let Some(at) = self.kept.iter().position(|placed| !placed.attr.kind().definition().is_inherited) {
            let placed = self.kept.remove(at);
            let rule = placed.attr.kind().rule("a later declaration does not inherit it");
            self.dropped.push((placed, rule));
        }
    }

    /// Drops the attributes that lack one they require, until none does.
    fn drop_incomplete(&mut self, diagnostics: &mut Vec<Diagnostic<L>>) {
        while let Some((at, rule)) = self.find_incomplete() {
            let placed = self.kept.remove(at);
            let severity = placed.attr.kind().definition().on_missing;
            let outcome = if severity == Severity::Error { "cannot be used here" } else { "is ignored" };
            let message = format!("'{}' attribute {outcome}: {}", placed.attr.name(), rule.text);
            diagnostics.push(Diagnostic::new(INCOMPLETE, severity, &placed.place, message));
            self.dropped.push((placed, rule));
        }
    }

    fn find_incomplete(&self) -> Option<(usize, Rule)> {
        self.iter().enumerate().find_map(|(at, placed)| {
            let mut required = placed.attr.kind().definition().requires.iter();
            required.find(|(kind, _)| self.get(*kind).is_none()).map(|(_, rule)| (at, *rule))
        })
    }

    fn check_exclusions(&self, diagnostics: &mut Vec<Diagnostic<L>>) {
        for (at, later) in self.iter().enumerate() {
            let excludes = later.attr.kind().definition().excludes;
            for earlier in self.kept[..at].iter().filter(|earlier| excludes.contains(&earlier.attr.kind())) {
                let message =
                    format!("'{}' and '{}' attributes are not compatible", later.attr.name(), earlier.attr.name());
                let error = Diagnostic::new(EXCLUDED, Severity::Error, &later.place, message);
                diagnostics.push(Diagnostic { notes: vec![earlier.here()], ..error });
            }
        }
    }
}

impl AttrKind {
    /// A rule that follows from the attribute's definition.
    pub(super) fn rule(self, text: &'static str) -> Rule {
        Rule { text, origin: self.definition().origin }
    }
}
