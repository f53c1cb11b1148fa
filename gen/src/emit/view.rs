//! The published form of the model: what `attrgen dump` prints and what templates see.

use serde_json::{Map, Value, json};

use crate::load::format;
use crate::model::{ColumnType, Item, Scalar, SpecialClass, Table};
use crate::spec::Spec;

pub fn spec(spec: &Spec) -> Value {
    let model = &spec.model;
    let tables: Map<_, _> = model.tables.iter().map(|each| (each.item.name.clone(), table(each))).collect();
    json!({
        "format": format::VERSION,
        "special_classes": list(&model.special_classes, |class| special_class(spec, class)),
        "tables": tables,
    })
}

fn list<T>(items: impl IntoIterator<Item = T>, view: impl FnMut(T) -> Value) -> Value {
    items.into_iter().map(view).collect()
}

/// `fields`, with the item's name and documentation.
fn item(item: &Item, mut fields: Value) -> Value {
    fields["name"] = json!(item.name);
    fields["doc"] = json!(item.doc);
    fields
}

fn scalar(scalar: &Scalar) -> Value {
    match scalar {
        Scalar::Int(int) => json!(int),
        Scalar::Bool(flag) => json!(flag),
        Scalar::Text(text) => json!(text),
    }
}

fn special_class(spec: &Spec, class: &SpecialClass) -> Value {
    let init = list(&class.fields, |field| {
        let ty = &spec.model.field_types[field.ty];
        let (name, source) = (&ty.item.name, &ty.source);
        item(&field.item, json!({ "type": name, "source_type": source, "offset": field.offset, "size": ty.size }))
    });
    item(&class.item, json!({ "init": init, "finalize": class.finalize, "size": class.size, "align": class.align }))
}

fn table(table: &Table) -> Value {
    let columns = list(&table.columns, |column| match &column.ty {
        ColumnType::Text => json!({ "name": column.name, "type": "string" }),
        ColumnType::Int => json!({ "name": column.name, "type": "int" }),
        ColumnType::Bool => json!({ "name": column.name, "type": "bool" }),
        ColumnType::Words(words) => json!({ "name": column.name, "type": "word", "words": words }),
    });
    let rows = list(table.rows.iter().enumerate(), |(index, row)| {
        let cells = table.columns.iter().zip(&row.cells).map(|(column, cell)| (column.name.clone(), scalar(cell)));
        item(&row.item, cells.chain([("index".into(), json!(index))]).collect())
    });
    item(&table.item, json!({ "columns": columns, "rows": rows }))
}
