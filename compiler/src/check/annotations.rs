//! The facts that the prelude's templates and the rewritten source left in the IR.

use crate::ir::{Linkage, Module, Value};
use std::collections::HashSet;

const LIST: &str = "llvm.global.annotations";
const PREFIX: &str = "attrcc.";

/// One `annotate("attrcc.TAG", args...)`. Any further `.WORD` only keeps Clang from merging two of them.
struct Annotation<'c> {
    subject: Value<'c>,
    tag: String,
    args: Vec<Value<'c>>,
}

/// All of ours in a module.
pub struct Annotations<'c>(Vec<Annotation<'c>>);

impl<'c> Annotations<'c> {
    /// Takes our annotations out of a module, and lets the optimiser drop the functions that only carried them.
    pub fn take(module: &Module<'c>) -> Self {
        let mut ours = Vec::new();
        retain(module, LIST, |entry| parse(entry).map(|annotation| ours.push(annotation)).is_none());
        let is_carrier = |annotation: &&Annotation| !matches!(&*annotation.tag, "external" | "attributes");
        let carriers: HashSet<Value> = ours.iter().filter(is_carrier).map(|annotation| annotation.subject).collect();
        retain(module, "llvm.compiler.used", |global| !carriers.contains(&global));
        Self(ours)
    }

    /// Whether a module has one with this tag. Its functions need not have been read.
    pub fn any_in(module: &Module<'c>, tag: &str) -> bool {
        let entries = module.variable(LIST).and_then(Value::initializer).map(Value::elements).unwrap_or_default();
        entries.into_iter().filter_map(parse).any(|each| each.tag == tag)
    }

    /// The subject and arguments of each annotation with this tag.
    pub fn tagged(&self, tag: &'static str) -> impl Iterator<Item = (Value<'c>, &[Value<'c>])> {
        self.0.iter().filter(move |each| each.tag == tag).map(|each| (each.subject, &each.args[..]))
    }

    pub fn subjects(&self, tag: &'static str) -> impl Iterator<Item = Value<'c>> {
        self.tagged(tag).map(|(subject, _)| subject)
    }
}

fn parse(entry: Value) -> Option<Annotation> {
    let tag = entry.element(1)?.as_text()?.strip_prefix(PREFIX)?.split('.').next()?.to_owned();
    let args = entry.element(4)?.initializer().map(Value::elements).unwrap_or_default();
    Some(Annotation { subject: entry.element(0)?, tag, args })
}

/// Filters one of LLVM's special arrays.
fn retain<'c>(module: &Module<'c>, name: &str, mut keep: impl FnMut(Value<'c>) -> bool) {
    let Some(old) = module.variable(name) else { return };
    let kept: Vec<Value> =
        old.initializer().into_iter().flat_map(Value::elements).filter(|&entry| keep(entry)).collect();
    old.erase();
    if let Some(first) = kept.first() {
        let entries = first.ty().constants(&kept);
        let new = module.add_variable(name, entries.ty(), 0);
        new.set_initializer(entries);
        new.set_linkage(Linkage::LLVMAppendingLinkage);
        new.set_section("llvm.metadata");
    }
}
