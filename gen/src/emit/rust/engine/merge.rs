//! Merges the attributes of one entity, and checks them together.

use super::constraints::CONSTRAINTS;
use super::diagnostic::{EXCLUDED, INCOMPLETE, LATE, MISMATCHED, NOT_FIRST, REPEATED};
use super::schema::Constraint;
use super::{Attr, AttrKind, Diagnostic, Options, Rule, Severity, Spelling};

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
    kept: Vec<Placed<L>>,
    pub(super) dropped: Vec<(Placed<L>, Rule)>,
}

impl<L: Clone> AttrSet<L> {
    /// Merges an entity's declarations, given in source order, and checks the result as a whole.
    pub fn merge(
        options: &Options,
        declarations: impl IntoIterator<Item = Declaration<L>>,
        diagnostics: &mut Vec<Diagnostic<L>>,
    ) -> Self {
        let mut set = AttrSet { kept: Vec::new(), dropped: Vec::new() };
        let (mut first, mut definition): (Option<(L, Vec<AttrKind>)>, Option<L>) = (None, None);
        for Declaration { place, attrs, is_definition } in declarations {
            let mut here = Vec::new();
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
                set.add(placed, here.contains(&kind), diagnostics);
                here.push(kind);
            }
            first.get_or_insert((place.clone(), here));
            definition = definition.or(is_definition.then_some(place));
        }
        set.drop_incomplete(diagnostics);
        set.check_combinations(options, diagnostics);
        set
    }

    /// The attributes that hold, in source order.
    pub fn iter(&self) -> impl Iterator<Item = &Placed<L>> {
        self.kept.iter()
    }

    /// The first attribute of a kind.
    pub fn get(&self, kind: AttrKind) -> Option<&Placed<L>> {
        self.iter().find(|placed| placed.attr.kind() == kind)
    }

    fn has_equal(&self, attr: &Attr) -> bool {
        self.iter().any(|placed| placed.attr.same_as(attr))
    }

    /// `is_repeat` says that the same declaration has had one of this kind.
    fn add(&mut self, new: Placed<L>, is_repeat: bool, diagnostics: &mut Vec<Diagnostic<L>>) {
        let kind = new.attr.kind();
        let definition = kind.definition();
        let Some(at) = self.iter().position(|old| old.attr.kind() == kind) else { return self.kept.push(new) };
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

    /// Drops the attributes that lack one they require, until none does.
    fn drop_incomplete(&mut self, diagnostics: &mut Vec<Diagnostic<L>>) {
        while let Some((at, rule)) = self.find_incomplete() {
            let placed = self.kept.remove(at);
            let message = format!("'{}' attribute is ignored: {}", placed.attr.name(), rule.text);
            diagnostics.push(Diagnostic::new(INCOMPLETE, Severity::Warning, &placed.place, message));
            self.dropped.push((placed, rule));
        }
    }

    fn find_incomplete(&self) -> Option<(usize, Rule)> {
        self.iter().enumerate().find_map(|(at, placed)| {
            let mut required = placed.attr.kind().definition().requires.iter();
            required.find(|(kind, _)| self.get(*kind).is_none()).map(|(_, rule)| (at, *rule))
        })
    }

    fn check_combinations(&self, options: &Options, diagnostics: &mut Vec<Diagnostic<L>>) {
        let here = |placed: &Placed<L>| (placed.place.clone(), format!("'{}' is here", placed.attr));
        for (at, later) in self.iter().enumerate() {
            let excludes = later.attr.kind().definition().excludes;
            for earlier in self.kept[..at].iter().filter(|earlier| excludes.contains(&earlier.attr.kind())) {
                let message =
                    format!("'{}' and '{}' attributes are not compatible", later.attr.name(), earlier.attr.name());
                let error = Diagnostic::new(EXCLUDED, Severity::Error, &later.place, message);
                diagnostics.push(Diagnostic { notes: vec![here(earlier)], ..error });
            }
        }
        let attrs: Vec<&Attr> = self.iter().map(|placed| &placed.attr).collect();
        for constraint in CONSTRAINTS {
            for mut parties in constraint.violations(options, &attrs) {
                parties.sort_unstable();
                let Some((&last, others)) = parties.split_last() else { continue };
                let message = format!("'{}': {}", attrs[last], constraint.message);
                let diagnostic = Diagnostic::new(constraint.name, constraint.severity, &self.kept[last].place, message);
                diagnostics
                    .push(Diagnostic { notes: others.iter().map(|&at| here(&self.kept[at])).collect(), ..diagnostic });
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

impl Constraint {
    /// Each choice from `attrs` that breaks the constraint, as positions.
    pub(super) fn violations(&self, options: &Options, attrs: &[&Attr]) -> Vec<Vec<usize>> {
        let mut choices = vec![Vec::new()];
        for &kind in self.attrs {
            let candidates = (0..attrs.len()).filter(|&at| attrs[at].kind() == kind);
            choices =
                candidates.flat_map(|at| choices.iter().map(move |choice| [&choice[..], &[at]].concat())).collect();
        }
        choices.retain(|choice| !(self.holds)(options, &choice.iter().map(|&at| attrs[at]).collect::<Vec<_>>()));
        choices
    }
}
