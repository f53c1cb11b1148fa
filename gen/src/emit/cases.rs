//! Derives test cases and their verdicts from a spec. A project's template turns them into programs.

use std::collections::BTreeMap;
use std::path::Path;

use serde_json::{Value, json};

use super::{template, view};
use crate::logic::Entity;
use crate::model::{ArgType, Attr, Expr, Model, Propagation, Response, Scalar, Setting};
use crate::sample::{self, Use};

/// A path and text for each mode, setting and stage: `folder/MODE-STAGE.EXT` from the template `NAME.EXT.tera`.
pub fn render(
    model: &Model,
    template: &Path,
    folder: &str,
    mut context: tera::Context,
) -> Result<Vec<(String, String)>, String> {
    let extension = Path::new(template.file_stem().unwrap_or_default()).extension().unwrap_or("txt".as_ref());
    let mut files = Vec::new();
    for suite in suites(model) {
        let options = model.options.iter().zip(&suite.setting);
        let options: Value =
            options.map(|(option, &at)| (&option.item.name, view::scalar(&option.values[at]))).collect();
        for (stage, cases) in suite.stages {
            context.insert("suite", &json!({ "mode": suite.mode, "options": options, "stage": stage, "cases": cases }));
            let path = format!("{folder}/{}-{stage}.{}", suite.name, extension.display());
            let text = template::render_file(template, &path, &context)?;
            files.push((path, text));
        }
    }
    Ok(files)
}

/// The cases for one setting, by the stage that rejects them. A compiler may stop after any stage that finds errors.
struct Suite<'a> {
    model: &'a Model,
    name: String,
    mode: &'a str,
    setting: Setting,
    stages: BTreeMap<&'static str, Vec<Value>>,
}

/// For each mode, the setting nearest the default; then further ones for the attributes that it ignores.
fn suites(model: &Model) -> Vec<Suite<'_>> {
    let mut suites = Vec::new();
    let named = model.modes.iter().enumerate().map(|(at, mode)| (mode.item.name.as_str(), Expr::Mode(at)));
    for (mode, condition) in named.chain(model.modes.is_empty().then_some(("default", Expr::Bool(true)))) {
        let find = |attr: Option<&Attr>| {
            let ignored = attr.iter().flat_map(|attr| &attr.ignored).map(|ignored| &ignored.when.expr);
            let mut settings = model.settings(&model.options_in(ignored.chain([&condition]))).ok()?;
            settings.find(|setting| {
                model.holds(&condition, setting) && attr.is_none_or(|attr| !model.is_ignored(attr, setting))
            })
        };
        let Some(usual) = find(None) else { continue };
        let mut of_mode =
            vec![Suite { model, name: mode.into(), mode, setting: usual.clone(), stages: BTreeMap::new() }];
        for (index, attr) in model.attrs.iter().enumerate().filter(|(_, attr)| !attr.spellings.is_empty()) {
            of_mode[0].attribute(index);
            let Some(setting) = find(Some(attr)).filter(|_| model.is_ignored(attr, &usual)) else { continue };
            if of_mode.iter().all(|suite| suite.setting != setting) {
                let name = format!("{mode}-{}", of_mode.len() + 1);
                of_mode.push(Suite { model, name, mode, setting: setting.clone(), stages: BTreeMap::new() });
            }
            of_mode.iter_mut().filter(|suite| suite.setting == setting).for_each(|suite| suite.attribute(index));
        }
        suites.extend(of_mode);
    }
    suites
}

/// Where a case puts its attribute.
#[derive(Clone, Copy)]
enum Site {
    /// On a function this many calls below a root.
    Depth(usize),
    /// On the sample of a subject.
    Subject(usize),
}

fn callable_subject(model: &Model, attr: &Attr) -> Option<usize> {
    model.subjects_of(attr).into_iter().find(|&at| !model.subjects[at].called_sample.is_empty())
}

impl<'a> Suite<'a> {
    fn attribute(&mut self, index: usize) {
        let (model, setting) = (self.model, self.setting.clone());
        let (attr, usual) = (&model.attrs[index], Use::new(model, index, &setting));
        let subjects = model.subjects_of(attr);
        let has_sample = |at: &usize| model.subjects[*at].sample.contains("{}");
        let is_callable = callable_subject(model, attr).is_some() && attr.role.is_none();
        let Some(site) =
            is_callable.then_some(Site::Depth(0)).or(subjects.into_iter().find(has_sample).map(Site::Subject))
        else {
            return;
        };
        if let Some(ignored) = attr.ignored.as_ref().filter(|_| model.is_ignored(attr, &setting)) {
            return self.add("ignored", &usual, site, ignored.severity);
        }
        for at in (0..model.subjects.len()).filter(has_sample) {
            self.add("subject", &usual, Site::Subject(at), attr.response_to(at));
        }
        for spelling in &attr.spellings {
            let spelled = usual.clone().spelled(Some(spelling), &setting);
            let (fewest, most) = spelled.counts();
            let longest = most.unwrap_or(fewest + 2);
            let counts = fewest.saturating_sub(1)..=most.map_or(longest, |most| most + 1);
            for count in counts.filter(|count| attr.is_positional() || *count <= fewest) {
                let response = if (fewest..=longest).contains(&count) { Response::Allow } else { Response::Error };
                self.add("count", &spelled.clone().with_count(count, &setting), site, response);
            }
            for depth in (1..=2).filter(|_| is_callable) {
                self.add("propagation", &spelled, Site::Depth(depth), Response::Allow);
            }
        }
        for (at, arg) in attr.args.iter().enumerate() {
            let mut values = Vec::new();
            if let ArgType::Word { words, on_unknown } = &arg.ty {
                values.extend(words.iter().map(|word| (Scalar::Text(word.clone()), Response::Allow)));
                values.push((Scalar::Text(format!("not_{}", words.concat())), *on_unknown));
            }
            let (min, max) = model.range(arg, &setting);
            for (bound, step, far) in [(min, -1, -1), (max, 1, 1 << 32)] {
                values.extend(bound.map(|bound| (Scalar::Int(bound), Response::Allow)));
                values.extend(bound.map(|bound| (Scalar::Int(bound + step), Response::Error)));
                let is_inside = (min.unwrap_or(far)..=max.unwrap_or(far)).contains(&far);
                let is_open = bound.is_none() && is_inside && matches!(arg.ty, ArgType::Int);
                values.extend(is_open.then_some((Scalar::Int(far), Response::Allow)));
            }
            for (value, response) in values {
                let usage = usual.clone().with_value(at, value, &setting);
                if usage.count() <= usual.counts().1.unwrap_or(usize::MAX) {
                    self.add("value", &usage, site, response);
                }
            }
        }
    }

    /// A use, and those that it requires.
    fn with_required(&self, usage: &Use<'a>) -> Vec<Use<'a>> {
        let required = self.model.requirements(usage.index).into_iter();
        let required = required.map(|(index, _)| Use::new(self.model, index, &self.setting));
        std::iter::once(usage.clone()).chain(required).collect()
    }

    /// The stage and response for a valid use and those that it requires, unless a hook decides. `is_left` says that
    /// it is on a callee that it is not collected from.
    fn verdict(&self, uses: &[Use], site: Site, is_left: bool) -> Option<(&'static str, Response)> {
        let (model, setting) = (self.model, &self.setting);
        let mut response = Response::Allow;
        let subject = match site {
            Site::Subject(at) => Some(at),
            Site::Depth(_) => callable_subject(model, uses[0].attr()),
        };
        let entity = Entity { uses: uses.to_vec(), subject };
        for constraint in &model.constraints {
            if !entity.meets(model, constraint, setting)? {
                response = response.max(constraint.severity);
            }
        }
        let has_rule =
            |key| uses[0].spelling.and_then(|each| each.rule(key)).is_some_and(|rule| model.holds(&rule.expr, setting));
        Some(if response == Response::Error {
            ("bad-values", response)
        } else if is_left && has_rule("callee_must_match") {
            ("bad-calls", Response::Error)
        } else if has_rule("deprecated") || has_rule("extension") || is_left && has_rule("callee_warning") {
            ("accepted", Response::Warning)
        } else {
            ("accepted", response)
        })
    }

    /// `response` is that of the check under test. The spec's other rules are applied here.
    fn add(&mut self, check: &str, usage: &Use<'a>, site: Site, response: Response) {
        let (model, setting) = (self.model, &self.setting);
        let unavailable = usage.spelling.and_then(|spelling| spelling.rule("unavailable"));
        let (check, response) = match check {
            _ if unavailable.is_some_and(|rule| model.holds(&rule.expr, setting)) => ("ignored", Response::Error),
            "count" | "value" => (check, response.min(usage.attr().on_malformed)),
            _ => (check, response),
        };
        // A role makes demands of its subject that the spec does not know.
        if usage.attr().role.is_some() && response != Response::Error {
            return;
        }
        let uses = if response == Response::Allow { self.with_required(usage) } else { vec![usage.clone()] };
        let reaches = |each: &Use| match (site, model.propagation(each.attr(), setting)) {
            (Site::Depth(0), Propagation::Direct) | (Site::Depth(_), Propagation::Always) => {
                response == Response::Allow
            }
            _ => false,
        };
        let is_left = matches!(site, Site::Depth(1..)) && !reaches(usage);
        let (stage, response) = match response {
            Response::Error if check == "value" => ("bad-values", response),
            Response::Error => ("bad-uses", response),
            Response::Warning => ("accepted", response),
            Response::Allow if let Some(verdict) = self.verdict(&uses, site, is_left) => verdict,
            Response::Allow => return,
        };
        let arrival = |each: &Use| {
            let mut written = each.attr().args.iter().zip(&each.slots).filter(|(_, values)| !values.is_empty());
            let is_plain =
                written.all(|(arg, _)| arg.is_positional() && matches!(arg.ty, ArgType::Int | ArgType::Word { .. }));
            let args: Vec<_> = each.slots.iter().flatten().map(view::scalar).collect();
            json!({ "name": each.attr().item.name, "args": args, "plain": is_plain })
        };
        let (depth, subject) = match site {
            Site::Depth(depth) => (Some(depth), None),
            Site::Subject(at) => (None, Some(at)),
        };
        let case = json!({
            "attr": usage.attr().item.name,
            "check": check,
            "written": sample::fill("{}", &uses),
            "depth": depth,
            "code": subject.map(|at| sample::code(&uses, Some(at))),
            "response": response.name(),
            "arrives": uses.iter().filter(|each| reaches(each)).map(arrival).collect::<Vec<_>>(),
        });
        let cases = self.stages.entry(stage).or_default();
        let is_same = |other: &Value| ["written", "depth", "code"].iter().all(|key| other[key] == case[key]);
        if !cases.iter().rev().take_while(|other| other["attr"] == case["attr"]).any(is_same) {
            cases.push(case);
        }
    }
}
