//! C++ for targets: an abstract class and a function for each, and the listing of their effects.

use super::expr::Translator;
use super::names::scope;
use super::text::{block, class, documented, namespace, string};
use super::{Emitter, params};
use crate::emit::escape::comment;
use crate::model::{EffectCall, Target};

/// The name of each effect's method.
fn methods(target: &Target) -> Vec<String> {
    let mut scope = scope("");
    target.effects.iter().map(|effect| scope.snake(&effect.item.name)).collect()
}

impl Emitter<'_> {
    /// The name of each target's function.
    fn functions(&self) -> Vec<String> {
        let mut scope = scope("");
        self.model.targets.iter().map(|target| scope.snake(&format!("lower_{}", target.item.name))).collect()
    }

    pub fn lowering(&self) -> Vec<String> {
        let mut items = Vec::new();
        for (index, (target, function)) in self.model.targets.iter().zip(self.functions()).enumerate() {
            let (name, methods) = (&self.targets[index], methods(target));
            let signatures = target.effects.iter().zip(&methods).map(|(effect, method)| {
                self.documented(&effect.item, format!("virtual void {method}({}) = 0;", params(&effect.params).0))
            });
            let members = [format!("virtual ~{name}() = default;")].into_iter().chain(signatures);
            items.push(self.documented(&target.item, class(&format!("class {name}"), members)));
            let about = format!("Applies the effects that `attrs` have on the target `{}`.", target.item.name);
            items.push(documented(&about, self.lower(index, &function, &methods)));
        }
        items
    }

    fn lower(&self, target: usize, function: &str, methods: &[String]) -> String {
        let (mut cases, mut uses_options, mut uses_ops) = (Vec::new(), false, false);
        for (attr, names) in self.model.attrs.iter().zip(&self.attrs) {
            let calls: Vec<&EffectCall> = attr.lower.iter().filter(|call| call.target == target).collect();
            let Some(first) = calls.first() else { continue };
            let mut translator = Translator::new(self);
            let statements: Vec<_> = calls.iter().map(|call| self.statement(&mut translator, call, methods)).collect();
            let body = translator.bindings().into_iter().chain(statements).chain(["break;".into()]);
            let case = block(&format!("case {}:", names.kind), body);
            cases.push(format!("// {}\n{case}", comment(&self.origin(first.span))));
            uses_options |= translator.uses("options");
            uses_ops |= translator.uses("ops");
        }
        let (class, subjects) = (&self.targets[target], self.model.targets[target].subjects.as_ref());
        if cases.is_empty() {
            let subject = subjects.map_or("", |_| "Subject, ");
            return format!(
                "inline void {function}(const Options &, {subject}const std::vector<Attr> &, {class} &) {{}}"
            );
        }
        let guard = subjects.map(|subjects| {
            let tests: Vec<_> =
                subjects.iter().map(|&subject| format!("subject != {}", self.subjects[subject])).collect();
            format!("if ({}) return;", tests.join(" && "))
        });
        cases.push("default: break;".into());
        let each = block("for (const Attr &attr : attrs)", [block("switch (attr.kind())", cases)]);
        let body = uses_ops.then(|| "namespace ops = detail::ops;".into()).into_iter().chain(guard).chain([each]);
        let (options, subject) =
            (if uses_options { "options" } else { "" }, subjects.map_or("", |_| "Subject subject, "));
        let params = format!("const Options &{options}, {subject}const std::vector<Attr> &attrs, {class} &target");
        block(&format!("inline void {function}({params})"), body)
    }

    fn statement(&self, translator: &mut Translator, call: &EffectCall, methods: &[String]) -> String {
        let (method, params) = (&methods[call.effect], &self.model.targets[call.target].effects[call.effect].params);
        let once = |translator: &mut Translator| {
            let effect = format!("target.{method}({});", translator.arguments(&call.args, params));
            let when = call.when.as_ref().map(|when| translator.expr(when));
            when.map_or(effect.clone(), |when| block(&format!("if ({when})"), [effect]))
        };
        let Some((list, over)) = &call.each else { return once(translator) };
        let (list, (variable, body)) = (translator.expr(list), translator.within(*over, once));
        block(&format!("for ({variable} : {list})"), [body])
    }

    pub fn listing(&self) -> Vec<String> {
        let (mut classes, mut of_roots, mut of_entities) = (Vec::new(), Vec::new(), Vec::new());
        for ((target, base), function) in self.model.targets.iter().zip(&self.targets).zip(self.functions()) {
            let overrides = target.effects.iter().zip(methods(target)).map(|(effect, method)| {
                let (declarations, mut values) = params(&effect.params);
                values.insert(0, string(&format!("{}.{}", target.item.name, effect.item.name)));
                let body = format!("Add({});", values.join(", "));
                block(&format!("void {method}({declarations}) override"), [body])
            });
            let members = ["using Listing::Listing;".into()].into_iter().chain(overrides);
            classes.push(block(&format!("struct {base}Lister final : {base}, Listing"), members) + ";");
            let (calls, subject) =
                if target.subjects.is_some() { (&mut of_entities, "subject, ") } else { (&mut of_roots, "") };
            calls.push(format!("detail::{base}Lister for_{function}(effects);"));
            calls.push(format!("{function}(options, {subject}attrs, for_{function});"));
        }
        let function = |about: &str, params: &[(&str, &str)], calls: Vec<String>| {
            let params = params.iter().map(|(ty, name)| format!("{ty}{}", if calls.is_empty() { "" } else { name }));
            let params: Vec<_> = params.collect();
            let head = format!("inline std::vector<std::string> list_effects({})", params.join(", "));
            let body = ["std::vector<std::string> effects;".into()].into_iter().chain(calls);
            documented(about, block(&head, body.chain(["return effects;".into()])))
        };
        let (options, attrs) = (("const Options &", "options"), ("const std::vector<Attr> &", "attrs"));
        let about =
            "What a root's attributes do to the targets that have no subjects, each as `target.effect(values)`.";
        vec![
            namespace("detail", [classes.join("\n\n")]),
            function(about, &[options, attrs], of_roots),
            function(
                "The same for the targets that have subjects.",
                &[options, ("Subject ", "subject"), attrs],
                of_entities,
            ),
        ]
    }
}
