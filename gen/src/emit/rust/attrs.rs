//! Rust for the typed attributes.

use super::Emitter;
use super::text::{block, braced, documented, named_enum, record};
use crate::model::{ArgType, Arity, Attr, Item, Type};

/// An argument as a field of its attribute's variant.
struct Field {
    declaration: String,
    /// Initialises it from `slots`.
    read: String,
    /// Its `Vec<Value>`.
    write: String,
}

impl Emitter<'_> {
    pub fn kinds(&self) -> Vec<String> {
        let model = self.model;
        let members = model.attrs.iter().map(|attr| (&attr.item.name, format!("`{}`", attr.item.name)));
        let lists: [(_, _, Vec<&Item>); 3] = [
            ("Subject", "What an attribute is written on.", model.subjects.iter().map(|each| &each.item).collect()),
            ("Syntax", "A way to write attributes.", model.syntaxes.iter().map(|each| &each.item).collect()),
            ("Role", "A special treatment that an attribute asks of the compiler.", model.roles.iter().collect()),
        ];
        let others = lists.map(|(name, about, items)| {
            named_enum(name, about, items.into_iter().map(|item| (&item.name, self.summary(item))))
        });
        [named_enum("AttrKind", "An attribute, without its arguments.", members)].into_iter().chain(others).collect()
    }

    pub fn typed_attrs(&self) -> Vec<String> {
        let (mut variants, mut kinds, mut readers, mut writers) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (attr, names) in self.model.attrs.iter().zip(&self.attrs) {
            let (about, variant) = (self.about(&attr.item), names.variant.to_string());
            if attr.args.is_empty() {
                variants.push(documented(&about, &variant));
                kinds.push(format!("Self::{variant} => AttrKind::{variant}"));
                readers.push(format!("AttrKind::{variant} => Self::{variant}"));
                continue;
            }
            let names: Vec<String> = names.fields.iter().map(ToString::to_string).collect();
            let fields: Vec<Field> = names.iter().enumerate().map(|(at, name)| self.field(attr, at, name)).collect();
            let each = |part: fn(&Field) -> &String| fields.iter().map(part).cloned().collect::<Vec<_>>();
            variants.push(documented(&about, braced(&variant, each(|field| &field.declaration))));
            kinds.push(format!("Self::{variant} {{ .. }} => AttrKind::{variant}"));
            readers.push(record(&format!("AttrKind::{variant} => Self::{variant}"), each(|field| &field.read)));
            let writes = each(|field| &field.write).join(", ");
            writers.push(format!("Self::{variant} {{ {} }} => vec![{writes}]", names.join(", ")));
        }
        let (slots, ops) = if writers.is_empty() { ("_", "") } else { ("slots", ", ops") };
        writers.extend((writers.len() < variants.len()).then(|| "_ => Vec::new()".into()));
        let declaration = braced("#[derive(Clone, Debug, PartialEq, Eq, Hash)]\npub enum Attr", variants);
        let args = block("pub(super) fn slots(&self) -> Vec<Vec<Value>>", [braced("match self", writers)]);
        let reader = format!("pub(super) fn from_slots(kind: AttrKind, {slots}: &[Vec<Value>]) -> Option<Self>");
        let methods = [
            documented(
                "Which attribute it is.",
                block("pub fn kind(&self) -> AttrKind", [braced("match self", kinds)]),
            ),
            documented("The values that were written for each parameter.", args),
            block(&reader, [braced("Some(match kind", readers) + ")"]),
        ];
        vec![
            format!("use super::{{AttrKind, Value{ops}}};\n"),
            documented("An attribute with its checked arguments, as they were written.", declaration) + "\n",
            block("impl Attr", methods) + "\n",
        ]
    }

    fn field(&self, attr: &Attr, at: usize, name: &str) -> Field {
        let arg = &attr.args[at];
        let (ty, read, write) = match (&arg.ty, arg.ty.value_type()) {
            _ if arg.is_deferred => ("super::arguments::Deferred", "ops::deferred_field", "ops::deferred"),
            (ArgType::Type, _) => ("String", "ops::text", "ops::types"),
            (_, Some(Type::Float)) => ("super::arguments::Float", "ops::float_field", "ops::words"),
            (_, Some(Type::Version)) => ("super::arguments::Version", "ops::version_field", "ops::words"),
            (_, Some(Type::Text)) => ("String", "ops::text", "ops::words"),
            (_, Some(_)) => ("i128", "ops::int", "ops::ints"),
            (_, None) => ("Value", "ops::any", "ops::values"),
        };
        let (slot, all) = (format!("slots[{at}]"), format!("{write}({name})"));
        let (ty, read, write) = match arg.arity {
            _ if arg.is_nested() => ("bool".into(), format!("!{slot}.is_empty()"), format!("ops::flag(*{name})")),
            Arity::Variadic => (format!("Vec<{ty}>"), format!("{slot}.iter().filter_map({read}).collect()"), all),
            _ if attr.always_has(at) => {
                (ty.into(), format!("{slot}.first().and_then({read})?"), format!("{write}([{name}])"))
            }
            _ => (format!("Option<{ty}>"), format!("{slot}.first().and_then({read})"), all),
        };
        let declaration = documented(&self.summary(&arg.item), format!("{name}: {ty}"));
        Field { declaration, read: format!("{name}: {read}"), write }
    }
}
