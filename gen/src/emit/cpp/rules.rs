//! C++ for constraints.

use super::Emitter;
use super::definitions::{Constants, severity};
use super::expr::Translator;
use super::names::scope;
use super::text::{array, block, documented, namespace, string, with};
use crate::model::{Constraint, Side};

impl Emitter<'_> {
    pub fn constraints(&self) -> Vec<String> {
        let (mut namespaces, mut items, mut all) = (scope(""), Vec::new(), Vec::new());
        for constraint in &self.model.constraints {
            let name = format!("rule_{}", namespaces.snake(&constraint.item.name));
            let about = format!("`{}` ({})", constraint.text, self.origin(constraint.item.span));
            items.push(documented(&about, namespace(&name, self.constraint(constraint))));
            all.push(format!("{name}::constraint"));
        }
        let sees_subject = self.model.constraints.iter().any(|constraint| constraint.holds.reads_subject());
        items.push(array("Constraint", "constraints", all));
        items.push(format!("inline constexpr bool constraints_see_subject = {sees_subject};"));
        items
    }

    fn constraint(&self, constraint: &Constraint) -> Vec<String> {
        let mut constants = Constants::new("constraint holds");
        constants.items.push(self.test(constraint));
        let mut parties = |side, prefix: &str| {
            let lists =
                [("named", constraint.named_on(side)), ("asked", &constraint.asked_on(side))].map(|(key, attrs)| {
                    let kinds = attrs.iter().map(|&attr| self.attrs[attr].kind.clone());
                    constants.list("AttrKind", &format!("{prefix}{key}"), kinds).unwrap_or("{}".into())
                });
            format!("Parties{{{}}}", lists.join(", "))
        };
        let fields = [
            ("own", Some(parties(Side::Own, ""))),
            ("sibling", constraint.sibling_attrs.is_some().then(|| parties(Side::Sibling, "sibling_"))),
            ("across_calls", constraint.across_calls.then(|| "true".into())),
        ];
        let (name, message) = (string(&constraint.diagnostic()), string(&constraint.item.doc));
        let entry = with("Constraint", &format!("{name}, {}, {message}, holds", severity(constraint.severity)), fields);
        constants.items.push(format!("inline constexpr Constraint constraint =\n  {entry};"));
        constants.items
    }

    /// The function that says whether a constraint holds.
    fn test(&self, constraint: &Constraint) -> String {
        let mut translator = Translator::of_constraint(self, constraint);
        let result = format!("return {};", translator.expr(&constraint.holds));
        let body = translator.bindings().into_iter().chain([result]);
        let params = [("const Options &", "options"), ("const Entity &", "own"), ("const Entity &", "sibling")];
        block(
            &format!("inline bool holds({})", params.map(|(ty, name)| translator.parameter(ty, name)).join(", ")),
            body,
        )
    }
}
