//! Rust for the typed attributes.

use super::Emitter;
use super::text::{block, braced, documented, named_enum, record};
use crate::model::{Arg, ArgType, Arity, Item, Type};

/// An argument as a field of its attribute's variant.
struct Field {
    declaration: String,
    /// Initialises it from `values`.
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
            let fields: Vec<Field> =
                attr.args.iter().enumerate().map(|(at, arg)| self.field(arg, at, &names[at])).collect();
            let each = |part: fn(&Field) -> &String| fields.iter().map(part).cloned().collect::<Vec<_>>();
            variants.push(documented(&about, braced(&variant, each(|field| &field.declaration))));
            kinds.push(format!("Self::{variant} {{ .. }} => AttrKind::{variant}"));
            readers.push(record(&format!("AttrKind::{variant} => Self::{variant}"), each(|field| &field.read)));
            let writes = each(|field| &field.write).join(", ");
            let values = if fields.len() == 1 { writes } else { format!("[{writes}].concat()") };
            writers.push(format!("Self::{variant} {{ {} }} => {values}", names.join(", ")));
        }
        let (values, ops) = if writers.is_empty() { ("_", "") } else { ("values", ", ops") };
        writers.extend((writers.len() < variants.len()).then(|| "_ => Vec::new()".into()));
        let declaration = braced("#[derive(Clone, Debug, PartialEq, Eq, Hash)]\npub enum Attr", variants);
        let args = block("pub fn args(&self) -> Vec<Value>", [braced("match self", writers)]);
        let reader = format!("pub(super) fn from_checked(kind: AttrKind, {values}: &[Value]) -> Option<Self>");
        let methods = [
            documented(
                "Which attribute it is.",
                block("pub fn kind(&self) -> AttrKind", [braced("match self", kinds)]),
            ),
            documented("Its arguments as they were written, with no default filled in.", args),
            block(&reader, [braced("Some(match kind", readers) + ")"]),
        ];
        vec![
            format!("use super::{{AttrKind, Value{ops}}};\n"),
            documented("An attribute with its checked arguments, as they were written.", declaration) + "\n",
            block("impl Attr", methods) + "\n",
        ]
    }

    fn field(&self, arg: &Arg, at: usize, name: &str) -> Field {
        let (ty, read, write) = match (&arg.ty, arg.ty.value_type()) {
            (ArgType::Type, _) => ("String", "ops::text", "ops::types"),
            (_, Some(Type::Text)) => ("String", "ops::text", "ops::words"),
            (_, Some(_)) => ("i128", "ops::int", "ops::ints"),
            (_, None) => ("Value", "ops::any", "ops::values"),
        };
        let (one, rest) = if at == 0 {
            ("first()".into(), "iter()".into())
        } else {
            (format!("get({at})"), format!("iter().skip({at})"))
        };
        let (ty, read, write) = match arg.arity {
            Arity::Required => (ty.into(), format!("{one}.and_then({read})?"), format!("{write}([{name}])")),
            Arity::Optional => (format!("Option<{ty}>"), format!("{one}.and_then({read})"), format!("{write}({name})")),
            Arity::Variadic => {
                (format!("Vec<{ty}>"), format!("{rest}.filter_map({read}).collect()"), format!("{write}({name})"))
            }
        };
        Field {
            declaration: documented(&self.summary(&arg.item), format!("{name}: {ty}")),
            read: format!("{name}: values.{read}"),
            write,
        }
    }
}
