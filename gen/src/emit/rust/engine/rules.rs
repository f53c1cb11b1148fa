//! Checks the spec's constraints: on one entity, and between siblings.

use super::constraints::CONSTRAINTS;
use super::{Attr, AttrKind, AttrSet, Diagnostic, Options, Severity, Subject};

/// A rule over some attributes.
pub(super) struct Constraint {
    pub name: &'static str,
    pub own: Parties,
    /// What it reads of a sibling, if it spans siblings.
    pub sibling: Option<Parties>,
    /// Gets an entity and its sibling.
    pub holds: fn(&Options, &Entity, &Entity) -> bool,
    pub message: &'static str,
    pub severity: Severity,
    pub across_calls: bool,
}

/// The attributes of one entity that a constraint is about.
pub(super) struct Parties {
    /// It is checked for each choice of one use of each of these.
    pub named: &'static [AttrKind],
    /// It asks only whether these are present.
    pub asked: &'static [AttrKind],
}

/// What a constraint sees of an entity, or of the attributes that reach a root.
// A spec reads only some of this.
#[allow(dead_code)]
#[derive(Default)]
pub(super) struct Entity<'a> {
    /// In the order of [`Parties::named`].
    pub chosen: Vec<&'a Attr>,
    pub all: &'a [&'a Attr],
    /// The name of its subject.
    pub subject: &'static str,
    /// Where in `all` the chosen ones are.
    positions: Vec<usize>,
}

#[allow(dead_code)]
impl Entity<'_> {
    pub fn has(&self, kind: AttrKind) -> bool {
        self.all.iter().any(|attr| attr.kind() == kind)
    }
}

impl Parties {
    fn choices<'a>(&self, all: &'a [&'a Attr], subject: Option<Subject>) -> Vec<Entity<'a>> {
        // Most constraints are about attributes that an entity does not have.
        if self.named.first().is_some_and(|&kind| all.iter().all(|attr| attr.kind() != kind)) {
            return Vec::new();
        }
        let mut choices = vec![Vec::new()];
        for &kind in self.named {
            let candidates = (0..all.len()).filter(|&at| all[at].kind() == kind);
            choices =
                candidates.flat_map(|at| choices.iter().map(move |choice| [&choice[..], &[at]].concat())).collect();
        }
        let subject = subject.map_or("", Subject::name);
        let entity = |positions: Vec<usize>| Entity {
            chosen: positions.iter().map(|&at| all[at]).collect(),
            all,
            subject,
            positions,
        };
        choices.into_iter().map(entity).collect()
    }

    /// Where the attributes are that a violation is about: the chosen ones, then those asked for that are present.
    fn involved(&self, entity: &Entity) -> Vec<usize> {
        let asked = (0..entity.all.len()).filter(|&at| self.asked.contains(&entity.all[at].kind()));
        entity.positions.iter().copied().chain(asked).collect()
    }
}

impl Constraint {
    /// For each choice from `attrs` that breaks the constraint, the positions of those involved.
    pub(super) fn violations(&self, options: &Options, attrs: &[&Attr], subject: Option<Subject>) -> Vec<Vec<usize>> {
        let choices = self.own.choices(attrs, subject);
        let broken = choices.iter().filter(|own| !(self.holds)(options, own, &Entity::default()));
        broken.map(|own| self.own.involved(own)).collect()
    }

    /// The diagnostic is at the last of the attributes involved, or else at the entity.
    fn report<L: Clone>(&self, set: &AttrSet<L>, mut involved: Vec<usize>) -> Option<Diagnostic<L>> {
        involved.sort_unstable();
        let (place, message) = match involved.pop().map(|last| &set.kept[last]) {
            Some(last) => (&last.place, format!("'{}': {}", last.attr, self.message)),
            None => (set.place.as_ref()?, self.message.to_owned()),
        };
        let notes = involved.into_iter().map(|at| set.kept[at].here()).collect();
        Some(Diagnostic { notes, ..Diagnostic::new(self.name, self.severity, place, message) })
    }
}

impl<L: Clone> AttrSet<L> {
    pub(super) fn all(&self) -> Vec<&Attr> {
        self.iter().map(|placed| &placed.attr).collect()
    }

    pub(super) fn check_constraints(&self, options: &Options, diagnostics: &mut Vec<Diagnostic<L>>) {
        let attrs = self.all();
        for constraint in CONSTRAINTS.iter().filter(|constraint| constraint.sibling.is_none()) {
            let violations = constraint.violations(options, &attrs, self.subject);
            diagnostics.extend(violations.into_iter().filter_map(|involved| constraint.report(self, involved)));
        }
    }

    /// Checks the constraints that span siblings, such as the members of one struct, given in source order. Each
    /// sibling draws a constraint's diagnostic at most once, for the first earlier one that it clashes with.
    pub fn check_siblings(options: &Options, siblings: &[&AttrSet<L>], diagnostics: &mut Vec<Diagnostic<L>>) {
        let attrs: Vec<Vec<&Attr>> = siblings.iter().map(|set| set.all()).collect();
        for constraint in CONSTRAINTS {
            let Some(other) = &constraint.sibling else { continue };
            let choices = |parties: &Parties| -> Vec<_> {
                attrs.iter().zip(siblings).map(|(attrs, set)| parties.choices(attrs, set.subject)).collect()
            };
            let (as_own, as_sibling) = (choices(&constraint.own), choices(other));
            let clash = |a: usize, b: usize| {
                let mut pairs =
                    as_own[a].iter().flat_map(|own| as_sibling[b].iter().map(move |sibling| (own, sibling)));
                let (own, sibling) = pairs.find(|(own, sibling)| !(constraint.holds)(options, own, sibling))?;
                let mut diagnostic = constraint.report(siblings[a], constraint.own.involved(own))?;
                diagnostic.notes.extend(other.involved(sibling).into_iter().map(|at| siblings[b].kept[at].here()));
                Some(diagnostic)
            };
            for later in 1..siblings.len() {
                diagnostics
                    .extend((0..later).find_map(|earlier| clash(later, earlier).or_else(|| clash(earlier, later))));
            }
        }
    }
}
