//! Every key of the spec format. The loader's checks and the JSON Schema both come from this description.

use super::shape::Shape::{Bool, Either, Int, List, Map, Name, Record, Text, Word};
use super::shape::{Key, Shape, optional, required};

/// The version that `format` must name.
pub const VERSION: i128 = 1;

const DOC: Key = optional("doc", Text, "What it is for.");
const SCALAR: Shape = Either(&[Int, Bool, Text]);

pub const FILE: &[Key] = &[
    optional("format", Int, "The version of the spec format: 1. The root file must have it."),
    optional("include", List(&Text), "More spec files, relative to this one."),
    optional("field_types", Map(&Record(&[FIELD_TYPE])), "The types that a special class's fields may have."),
    optional("special_classes", Map(&Record(&[SPECIAL_CLASS])), "Classes that are passed as their fields."),
    optional("tables", Map(&Record(&[TABLE])), "Plain tables. Each becomes an enum with an accessor for each column."),
    optional("outputs", List(&Record(&[OUTPUT])), "Further files to generate, from Tera templates."),
];

const FIELD_TYPE: &[Key] = &[
    DOC,
    required("source", Text, "The type as the source language spells it."),
    required("size", Int, "Its size in bytes."),
    required("align", Int, "Its alignment in bytes."),
];

const SPECIAL_CLASS: &[Key] = &[
    DOC,
    optional("init", List(&Record(&[FIELD])), "The parameters that initialise an object, in order."),
    optional("finalize", Bool, "Whether an object is finalised after use."),
];

const FIELD: &[Key] = &[DOC, required("name", Name, "The field's name."), required("type", Text, "A field type.")];

const TABLE: &[Key] = &[
    DOC,
    optional(
        "columns",
        Map(&Either(&[Word(&["string", "int", "bool"]), List(&Text)])),
        "Each column's type, or the list of words that it may hold.",
    ),
    optional("rows", Map(&Map(&SCALAR)), "The rows in order, each with a value for every column and perhaps a `doc`."),
];

const OUTPUT: &[Key] = &[
    required("template", Text, "A Tera template, relative to this file."),
    required("path", Text, "The file to write, relative to the output folder."),
];
