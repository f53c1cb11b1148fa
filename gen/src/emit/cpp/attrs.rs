//! C++ for the typed attributes.

use super::text::{array, block, documented, named_enum, namespace};
use super::{AttrNames, Emitter};
use crate::emit::wording::summary;
use crate::model::{Arity, Attr, Item, Type};

impl Emitter<'_> {
    pub fn kinds(&self) -> Vec<String> {
        let model = self.model;
        let members = model.attrs.iter().map(|attr| (&attr.item.name, format!("`{}`", attr.item.name)));
        let lists: [(_, _, Vec<&Item>); 3] = [
            ("Subject", "What an attribute is written on.", model.subjects.iter().map(|each| &each.item).collect()),
            ("Syntax", "A way to write attributes.", model.syntaxes.iter().map(|each| &each.item).collect()),
            ("Role", "A special treatment that an attribute asks of the compiler.", model.roles.iter().collect()),
        ];
        let mut items = vec![named_enum("AttrKind", "An attribute, without its arguments.", members)];
        items.extend(lists.map(|(name, about, items)| {
            named_enum(name, about, items.into_iter().map(|item| (&item.name, summary(item))))
        }));
        items.push(namespace("detail", [array("Subject", "every_subject", self.subjects.iter().cloned())]));
        items
    }

    pub fn typed_attrs(&self) -> Vec<String> {
        let typed = |(attr, names): (&Attr, &AttrNames)| {
            let mut members = vec![format!("static constexpr AttrKind attr_kind = {};", names.kind)];
            let fields = attr.args.iter().zip(&names.fields).enumerate();
            members.extend(fields.map(|(at, (arg, name))| {
                documented(&summary(&arg.item), format!("{} {name}{{}};", field_type(attr, at)))
            }));
            let fields: Vec<_> = names.fields.iter().map(|field| format!("this->{field}")).collect();
            members.push(format!("template <class F> void with_fields(F use) {{ use({}); }}", fields.join(", ")));
            self.documented(&attr.item, block(&format!("struct {}", names.ty), members) + ";")
        };
        self.model.attrs.iter().zip(&self.attrs).map(typed).collect()
    }
}

fn field_type(attr: &Attr, at: usize) -> String {
    let arg = &attr.args[at];
    let ty = match arg.ty.value_type() {
        _ if arg.is_deferred => "Deferred",
        Some(Type::Float) => "Float",
        Some(Type::Version) => "Version",
        Some(Type::Text) => "std::string",
        Some(_) => "Int",
        None => "Value",
    };
    match arg.arity {
        _ if arg.is_nested() => "bool".into(),
        Arity::Variadic => format!("std::vector<{ty}>"),
        _ if attr.always_has(at) => ty.into(),
        _ => format!("std::optional<{ty}>"),
    }
}
