//! The spec format as a JSON Schema, for editors.

use serde_json::{Value, json};

use crate::load::format;
use crate::load::shape::{INHERITED, Shape};

const NAME: &str = "^[A-Za-z_][A-Za-z0-9_]*$";

pub fn json_schema() -> String {
    let mut schema = of(&Shape::Record(&[format::FILE]));
    schema["$schema"] = json!("http://json-schema.org/draft-07/schema#");
    schema["title"] = json!("attrgen spec");
    schema["properties"]["format"]["const"] = json!(format::VERSION);
    format!("{schema:#}\n")
}

fn of(shape: &Shape) -> Value {
    match shape {
        Shape::Text => json!({ "type": "string" }),
        Shape::Name => json!({ "type": "string", "pattern": NAME }),
        Shape::Word(words) => json!({ "enum": words }),
        Shape::Int => json!({ "type": "integer" }),
        Shape::Float => json!({ "type": "number" }),
        Shape::Growing(item) => json!({ "type": "array", "items": { "anyOf": [of(item), { "const": INHERITED }] } }),
        Shape::Bool => json!({ "type": "boolean" }),
        Shape::List(item) => json!({ "type": "array", "items": of(item) }),
        Shape::Map(item) => {
            json!({ "type": "object", "propertyNames": { "pattern": NAME }, "additionalProperties": of(item) })
        }
        Shape::Either(shapes) => json!({ "anyOf": shapes.iter().map(of).collect::<Vec<_>>() }),
        Shape::Record(groups) => {
            let keys = || groups.iter().copied().flatten();
            let properties = keys().map(|key| {
                let mut property = of(&key.shape);
                property["description"] = json!(key.doc);
                (key.name, property)
            });
            let required: Vec<_> = keys().filter(|key| key.required).map(|key| key.name).collect();
            let properties = Value::from_iter(properties);
            json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": false })
        }
    }
}
