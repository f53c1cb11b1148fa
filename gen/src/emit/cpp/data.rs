//! C++ for tables and special classes.

use super::Emitter;
use super::names::{enumerators, scope};
use super::text::{array, block, braces, documented, int, named_enum, namespace, string};
use crate::emit::wording::{about, summary};
use crate::model::{ColumnType, Scalar, Table};

const LAYOUT: &str = "/// A data member of a special class.
struct Field {
  /// Its name in the spec.
  std::string_view name;
  FieldType type;
  /// Bytes from the start of the object.
  std::size_t offset;
  /// Its size in bytes.
  std::size_t size;
};

/// How a special class is laid out.
struct Layout {
  /// Its leading data members, which are also the parameters that initialise it.
  Span<Field> fields;
  /// The bytes that the fields take, with their padding.
  std::size_t size;
  /// Whether an object is finalised after use.
  bool has_finalize;
};";

/// A function that gives an enumerator's entry of a list, and the list before it.
fn lookup(function: &str, key: &str, entry: &str, list: &str, entries: Vec<String>) -> [String; 2] {
    let result = format!("return rows::{list}[static_cast<std::size_t>(key)];");
    [
        namespace("rows", [array(entry, list, entries)]),
        block(&format!("constexpr const {entry} &{function}({key} key)"), [result]),
    ]
}

impl Emitter<'_> {
    pub fn tables(&mut self) -> Vec<String> {
        let tables: Vec<_> = self.model.tables.iter().filter(|table| table.has_rust).collect();
        let names: Vec<_> = tables.iter().map(|table| self.types.camel(&table.item.name)).collect();
        let mut lists = scope("");
        let mut list = |table: &Table| lists.snake(&format!("{}_rows", table.item.name));
        tables.iter().zip(&names).flat_map(|(table, name)| self.table(table, name, &list(table))).collect()
    }

    fn table(&mut self, table: &Table, name: &str, list: &str) -> Vec<String> {
        let members = table.rows.iter().map(|row| (&row.item.name, summary(&row.item)));
        let mut items = vec![named_enum(name, &about(self.spec, &table.item), members)];
        let (mut members, mut fields, mut rows) = (scope(""), Vec::new(), vec![Vec::new(); table.rows.len()]);
        for (index, column) in table.columns.iter().enumerate() {
            let (ty, words): (String, &[String]) = match &column.ty {
                ColumnType::Text => ("std::string_view".into(), &[]),
                ColumnType::Int => ("std::int64_t".into(), &[]),
                ColumnType::Bool => ("bool".into(), &[]),
                ColumnType::Words(words) => {
                    let ty = self.types.camel(&format!("{}_{}", table.item.name, column.name));
                    let about = format!("A value of the column `{}` of `{name}`.", column.name);
                    items.push(named_enum(&ty, &about, words.iter().map(|word| (word, format!("`{word}`")))));
                    (ty, words)
                }
            };
            let values = enumerators(words);
            for (cells, row) in rows.iter_mut().zip(&table.rows) {
                cells.push(match &row.cells[index] {
                    Scalar::Int(value) => int(*value),
                    Scalar::Bool(flag) => flag.to_string(),
                    Scalar::Text(text) => match words.iter().position(|word| word == text) {
                        Some(at) => format!("{ty}::{}", values[at]),
                        None => string(text),
                    },
                });
            }
            fields.push(format!("{ty} {};", members.snake(&column.name)));
        }
        if !fields.is_empty() {
            let row = self.types.camel(&format!("{}_row", table.item.name));
            items.push(documented(
                &format!("The cells of one `{name}`."),
                block(&format!("struct {row}"), fields) + ";",
            ));
            items.extend(lookup("row_of", name, &row, list, rows.into_iter().map(braces).collect()));
        }
        items
    }

    pub fn special_classes(&self) -> Vec<String> {
        let (classes, field_types) = (&self.model.special_classes, &self.model.field_types);
        let (types, mut lists) = (enumerators(field_types.iter().map(|ty| &ty.item.name)), scope(""));
        let (mut arrays, mut layouts) = (Vec::new(), Vec::new());
        for class in classes {
            let fields = class.fields.iter().map(|field| {
                let (name, ty, size) = (string(&field.item.name), &types[field.ty], field_types[field.ty].size);
                format!("{{{name}, FieldType::{ty}, {}, {size}}}", field.offset)
            });
            let list = lists.snake(&format!("{}_fields", class.item.name));
            arrays.push(array("Field", &list, fields));
            layouts.push(format!("{{{list}, {}, {}}}", class.size, class.finalize));
        }
        let members = classes.iter().map(|class| (&class.item.name, about(self.spec, &class.item)));
        let kinds = field_types.iter().map(|ty| (&ty.item.name, summary(&ty.item)));
        let mut items = vec![
            named_enum("SpecialClass", "A class that is passed as its fields, and rebuilt from them.", members),
            named_enum("FieldType", "The type of a `Field`.", kinds),
            LAYOUT.into(),
            namespace("rows", arrays),
        ];
        items.extend(lookup("layout_of", "SpecialClass", "Layout", "layouts", layouts));
        items
    }
}
