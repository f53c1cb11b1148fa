//! What the attributes of a kernel or a loop mean on every device, by the `ir`, `launch` and `loop` parts of
//! `specs/targets.toml`.
//!
//! What they mean for one target alone is its back end's business: see [`crate::backend::Backend::effects`].

use crate::ir::{Module, Value};
use attrrt_abi::Limits;
use generated::{Attr, IrTarget, LaunchTarget, LoopTarget, Options, Subject};

#[derive(Default)]
pub struct Effects {
    metadata: Vec<(String, Operands)>,
    pub noalias: bool,
    pub limits: Limits,
    /// Whether an attribute lists the aspects that the kernel needs. The list may be empty.
    pub lists_aspects: bool,
}

enum Operands {
    Ints(Vec<u64>),
    Word(String),
}

impl Effects {
    pub fn of(attrs: &[Attr], options: &Options) -> Self {
        let mut effects = Self::default();
        generated::lower_ir(options, attrs, &mut effects);
        generated::lower_launch(options, attrs, &mut effects);
        effects
    }

    pub fn attach_metadata<'c>(&self, module: &Module<'c>, function: Value<'c>) {
        for (name, operands) in &self.metadata {
            let operands = match operands {
                Operands::Ints(values) => values.iter().map(|&value| module.int_node(value)).collect(),
                Operands::Word(text) => vec![module.text_node(text)],
            };
            function.set_metadata(name, Some(module.node(&operands)));
        }
    }
}

/// A value that is negative or too large becomes `u64::MAX`, which no launch or device matches.
fn saturate(values: &[i128]) -> Vec<u64> {
    values.iter().map(|&value| u64::try_from(value).unwrap_or(u64::MAX)).collect()
}

impl IrTarget for Effects {
    fn metadata(&mut self, name: &str, values: &[i128]) {
        self.metadata.push((name.to_owned(), Operands::Ints(saturate(values))));
    }

    fn metadata_word(&mut self, name: &str, text: &str) {
        self.metadata.push((name.to_owned(), Operands::Word(text.to_owned())));
    }

    fn noalias_pointers(&mut self) {
        self.noalias = true;
    }
}

impl LaunchTarget for Effects {
    fn exact_group(&mut self, sizes: &[i128]) {
        self.limits.exact_group = Some(saturate(sizes));
    }

    fn largest_group(&mut self, sizes: &[i128]) {
        self.limits.largest_group = Some(saturate(sizes));
    }

    fn most_group_items(&mut self, count: i128) {
        self.limits.most_group_items = saturate(&[count]).pop();
    }

    fn preferred_group(&mut self, sizes: &[i128]) {
        self.limits.preferred_group = Some(saturate(sizes));
    }

    fn exact_sub_group(&mut self, size: i128) {
        self.limits.exact_sub_group = saturate(&[size]).pop();
    }

    fn needs_aspects(&mut self, aspects: &[i128]) {
        self.lists_aspects = true;
        self.limits.aspects.extend(saturate(aspects));
    }
}

#[derive(Default, PartialEq)]
pub struct LoopEffects {
    /// The properties to add to its `llvm.loop`, each a name and integers.
    pub properties: Vec<(String, Vec<u64>)>,
    dropped_prefixes: Vec<String>,
    pub is_independent: bool,
}

impl LoopEffects {
    pub fn of(attrs: &[Attr], options: &Options) -> Self {
        let mut effects = Self::default();
        generated::lower_loop(options, Subject::Loop, attrs, &mut effects);
        effects
    }

    /// Whether a property that Clang gave the loop must go.
    pub fn overrides(&self, name: &str) -> bool {
        self.dropped_prefixes.iter().any(|prefix| name.starts_with(prefix))
            || self.properties.iter().any(|(own, _)| own == name)
    }
}

impl LoopTarget for LoopEffects {
    fn hint(&mut self, name: &str, values: &[i128]) {
        self.properties.push((name.to_owned(), saturate(values)));
    }

    fn record(&mut self, name: &str, values: &[i128]) {
        self.hint(name, values);
    }

    fn drop_hints(&mut self, prefix: &str) {
        self.dropped_prefixes.push(prefix.to_owned());
    }

    fn independent_iterations(&mut self) {
        self.is_independent = true;
    }
}
