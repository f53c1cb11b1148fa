//! Rust for tables and special classes.

use proc_macro2::Ident;
use quote::quote;

use super::names::{Scope, variants};
use super::text::{block, braced, documented, named_enum};
use super::{Emitter, int, pretty};
use crate::model::{ColumnType, Row, Scalar, Table};

impl Emitter<'_> {
    pub fn tables(&self) -> Vec<String> {
        let tables: Vec<_> = self.model.tables.iter().filter(|table| table.has_rust).collect();
        let (mut types, _) = self.root_scope();
        let names: Vec<_> = tables.iter().map(|table| types.camel(&table.item.name)).collect();
        tables.iter().zip(&names).flat_map(|(table, name)| self.table(table, name, &mut types)).collect()
    }

    /// `types` holds the names at the crate's root.
    fn table(&self, table: &Table, name: &Ident, types: &mut Scope) -> Vec<String> {
        let rows = variants(table.rows.iter().map(|row| &row.item.name));
        let mut methods = Scope::with("name from_name");
        let (mut accessors, mut word_enums) = (Vec::new(), Vec::new());
        for (index, column) in table.columns.iter().enumerate() {
            let (ty, words) = match &column.ty {
                ColumnType::Text => ("&'static str".into(), Vec::new()),
                ColumnType::Int => ("i64".into(), Vec::new()),
                ColumnType::Bool => ("bool".into(), Vec::new()),
                ColumnType::Words(words) => {
                    let ty = types.camel(&format!("{}_{}", table.item.name, column.name));
                    let about = format!("A value of the column `{}` of [`{name}`].", column.name);
                    let members = words.iter().map(|word| (word, format!("`{word}`")));
                    word_enums.push(named_enum(&ty, &about, members));
                    let values =
                        words.iter().zip(variants(words)).map(|(word, value)| (word, format!("{ty}::{value}")));
                    (ty.to_string(), values.collect())
                }
            };
            let cell = |row: &Row| match &row.cells[index] {
                Scalar::Text(text) => words
                    .iter()
                    .find(|(word, _)| *word == text)
                    .map_or_else(|| format!("{text:?}"), |word| word.1.clone()),
                other => other.to_string(),
            };
            let arms = rows.iter().zip(&table.rows).map(|(variant, row)| format!("Self::{variant} => {}", cell(row)));
            let method = block(
                &format!("pub const fn {}(self) -> {ty}", methods.snake(&column.name)),
                [braced("match self", arms)],
            );
            accessors.push(documented(&format!("The row's `{}`.", column.name), method));
        }
        let members = table.rows.iter().map(|row| (&row.item.name, self.summary(&row.item)));
        let accessors = (!accessors.is_empty()).then(|| block(&format!("impl {name}"), accessors) + "\n");
        [named_enum(name, &self.about(&table.item), members)].into_iter().chain(accessors).chain(word_enums).collect()
    }

    pub fn special_classes(&self) -> Vec<String> {
        let (classes, field_types) = (&self.model.special_classes, &self.model.field_types);
        let names = variants(classes.iter().map(|class| &class.item.name));
        let types = variants(field_types.iter().map(|ty| &ty.item.name));
        let fields = classes.iter().map(|class| {
            let fields = class.fields.iter().map(|field| {
                let (name, ty) = (&field.item.name, &types[field.ty]);
                let (offset, size) = (int(field.offset.into()), int(field_types[field.ty].size.into()));
                quote!(Field { name: #name, ty: FieldType::#ty, offset: #offset, size: #size })
            });
            quote!(&[#(#fields),*])
        });
        let sizes = classes.iter().map(|class| int(class.size.into()));
        let finalize = classes.iter().map(|class| class.finalize);
        let methods = quote! {
            /// Its leading data members, which are also the parameters that initialise it.
            pub const fn fields(self) -> &'static [Field] {
                match self { #(Self::#names => #fields,)* }
            }
            /// The bytes that the fields take, with their padding.
            pub const fn size(self) -> usize {
                match self { #(Self::#names => #sizes,)* }
            }
            /// Whether an object is finalised after use.
            pub const fn has_finalize(self) -> bool {
                match self { #(Self::#names => #finalize,)* }
            }
        };
        let members = classes.iter().map(|class| (&class.item.name, self.about(&class.item)));
        let about = "A class that is passed as its fields, and rebuilt from them.";
        let mut items =
            vec![named_enum("SpecialClass", about, members), pretty(quote!(impl SpecialClass { #methods }))];
        items.push(pretty(quote! {
            /// A data member of a special class.
            #[derive(Clone, Copy, Debug, PartialEq, Eq)]
            pub struct Field {
                /// Its name in the spec.
                pub name: &'static str,
                /// Its type.
                pub ty: FieldType,
                /// Bytes from the start of the object.
                pub offset: usize,
                /// Its size in bytes.
                pub size: usize,
            }
        }));
        let members = field_types.iter().map(|ty| (&ty.item.name, self.summary(&ty.item)));
        items.push(named_enum("FieldType", "The type of a [`Field`].", members));
        items
    }
}
