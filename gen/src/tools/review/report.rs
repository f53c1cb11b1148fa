//! Shows a review as text, JSON, GitHub annotations or Markdown.

use serde_json::{Value, json};

use super::{Change, Class, Review};
use crate::emit::escape::{longest_backtick_run, one_line};
use crate::emit::template::{self, BuiltIn};
use crate::report::github_annotation;

const MARKDOWN: BuiltIn = ("review.md", include_str!("../../../templates/review.md.tera"));
/// The most option combinations that a person is shown for one change.
const SHOWN_VALUES: usize = 6;

impl Change {
    fn class_name(&self) -> String {
        format!("{:?}", self.class).to_lowercase()
    }

    fn shown_values(&self) -> Vec<String> {
        let values = &self.region.values;
        let more = (values.len() > SHOWN_VALUES).then(|| format!("and {} more", values.len() - SHOWN_VALUES));
        values.iter().take(SHOWN_VALUES).cloned().chain(more).collect()
    }

    fn value(&self) -> Value {
        json!({
            "id": self.id(),
            "rule": self.rule,
            "class": self.class_name(),
            "owner": self.owner,
            "base": self.through_base.then_some(&self.owner),
            "attrs": self.attrs,
            "message": self.message,
            "options": self.region.values,
            "modes": self.region.modes,
            "place": self.place.to_string(),
            "example": self.example,
            "before": self.before,
            "after": self.after,
            "reason": (self.class == Class::Waived).then_some(&self.reason),
        })
    }

    /// All but the first line of the text form.
    fn details(&self) -> String {
        let through = if self.through_base { format!(" (through the base `{}`)", self.owner) } else { String::new() };
        let modes = Vec::from_iter(self.region.modes.iter().map(String::as_str)).join(", ");
        let is_breaking = self.class != Class::Compatible;
        let mut values = self.shown_values().join("; ");
        if values.is_empty() && is_breaking {
            values = "any".into();
        }
        let lines = [
            (
                "attributes",
                if is_breaking || self.through_base { self.attrs.join(", ") + &through } else { String::new() },
            ),
            ("options", values),
            ("modes", modes),
            ("example", self.example.replace('\n', &format!("\n{:14}", ""))),
            ("before", self.before.clone()),
            ("after", self.after.clone()),
            ("reason", one_line(&self.reason)),
            ("id", if is_breaking { self.id() } else { String::new() }),
        ];
        lines
            .iter()
            .filter(|line| !line.1.is_empty())
            .map(|(label, text)| format!("  {:12}{text}\n", format!("{label}:")))
            .collect()
    }
}

impl Review {
    fn summary(&self) -> String {
        let [breaking, waived, compatible] =
            [Class::Breaking, Class::Waived, Class::Compatible].map(|class| self.count(class));
        match self.changes.len() {
            0 => "No change in meaning.".into(),
            _ => format!("{breaking} breaking, {waived} waived, {compatible} compatible."),
        }
    }

    pub fn to_text(&self) -> String {
        let show = |change: &Change| {
            let Change { rule, owner, message, .. } = change;
            format!("{}: {}[{rule}]: {owner}: {message}\n{}\n", change.place, change.class_name(), change.details())
        };
        let unused =
            self.unused_waivers.iter().map(|id| format!("note: the waiver `{id}` matches no breaking change\n"));
        let advice = "If a breaking change is meant, add `[[waivers]]` with its id as `change`, and a `reason`.\n";
        let advice = if self.count(Class::Breaking) > 0 { advice } else { "" };
        self.changes.iter().map(show).chain(unused).collect::<String>() + &self.summary() + "\n" + advice
    }

    pub fn to_json(&self) -> String {
        let changes: Vec<_> = self.changes.iter().map(Change::value).collect();
        format!("{:#}\n", json!({ "changes": changes, "unused_waivers": self.unused_waivers }))
    }

    pub fn to_github(&self) -> String {
        let annotate = |change: &Change| {
            let level = if change.class == Class::Breaking { "error" } else { "notice" };
            let message = format!("{}: {}\n{}", change.owner, change.message, change.details());
            github_annotation(level, change.rule, Some(change.place.clone()), message.trim_end())
        };
        self.changes.iter().map(annotate).collect()
    }

    pub fn to_markdown(&self) -> String {
        let value = |change: &Change| {
            let mut value = change.value();
            value["options"] = change.shown_values().into();
            value["fence"] = "`".repeat(longest_backtick_run(&change.example).max(2) + 1).into();
            value
        };
        let groups = [Class::Breaking, Class::Waived, Class::Compatible].map(|class| {
            let changes: Vec<_> = self.changes.iter().filter(|change| change.class == class).map(value).collect();
            json!({ "title": format!("{class:?}"), "changes": changes })
        });
        let view = json!({ "summary": self.summary(), "groups": groups, "unused_waivers": self.unused_waivers });
        template::built_in(MARKDOWN, &tera::Context::from_serialize(&view).expect("the view is a JSON object"))
    }
}
