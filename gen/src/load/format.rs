//! Every key of the spec format. The loader's checks and the JSON Schema both come from this description.

use super::shape::Shape::{Bool, Either, Float, Growing, Int, List, Map, Name, Record, Text, Word};
use super::shape::{Content, Key, Shape, optional, required};

/// The version that `format` must name.
pub const VERSION: i128 = 1;

const DOC: Key = optional("doc", Text, "What it is for.");
const SCALAR: Shape = Either(&[Int, Bool, Text]);

pub const FILE: &[Key] = &[
    optional("format", Int, "The version of the spec format: 1. The root file must have it."),
    optional("include", List(&Text), "More spec files, relative to this one."),
    optional("options", Map(&Record(&[OPTION])), "The language options."),
    optional("modes", Map(&Text), "Named conditions over the options.").of(Content::OverOptions),
    optional("bases", Map(&Record(&[ATTR, RULES])), "Fields that attributes share."),
    optional("attrs", Map(&Record(&[ATTR, RULES])), "The attributes."),
    optional("constraints", Map(&Record(&[CONSTRAINT])), "Rules over the values of the attributes in one place."),
    optional(
        "hooks",
        Map(&Record(&[HOOK])),
        "Tests that the compiler implements, for constraints and effects to call.",
    ),
    optional("namespaces", Map(&Record(&[NAMESPACE, RULES])), "Rules for all the spellings in a namespace."),
    optional("subjects", Map(&Record(&[SUBJECT])), "What attributes can be written on, in place of the defaults."),
    optional("syntaxes", Map(&Record(&[SYNTAX])), "Ways to write an attribute, beyond `standard` and `gnu`."),
    optional("roles", Map(&Text), "Words that tell a compiler to treat an attribute specially, with their meanings."),
    optional("targets", Map(&Record(&[TARGET])), "What attributes are lowered to. Each becomes a trait."),
    optional("waivers", List(&Record(&[WAIVER])), "Breaking changes that are meant."),
    optional("field_types", Map(&Record(&[FIELD_TYPE])), "The types that a special class's fields may have."),
    optional("special_classes", Map(&Record(&[SPECIAL_CLASS])), "Classes that are passed as their fields."),
    optional("tables", Map(&Record(&[TABLE])), "Plain tables. Each becomes an enum with an accessor for each column."),
    optional("outputs", List(&Record(&[OUTPUT])), "Further files to generate, from Tera templates."),
];

const OPTION: &[Key] = &[
    DOC,
    required("values", List(&SCALAR), "Its values in order: all integers, all booleans or all strings."),
    required("default", SCALAR, "One of the values."),
];

const CONDITION: Shape = Either(&[Text, Bool]);
const RESPONSE: Shape = Word(&["allow", "warning", "error"]);
const SEVERITY: Shape = Word(&["warning", "error"]);

pub const ATTR: &[Key] = &[
    DOC,
    optional("extends", List(&Text), "The bases to take fields from. An own field replaces an inherited one.")
        .of(Content::Base),
    optional("spellings", Growing(&Either(&[Text, Record(&[SPELLING, RULES])])), "Its names, the preferred one first."),
    optional("subjects", Growing(&Text), "What it can be written on. Anything, if absent.").of(Content::Subject),
    optional("ignored_on", Growing(&Text), "Subjects on which it draws a warning and not an error.")
        .of(Content::Subject),
    optional("on_misplaced", SEVERITY, "The response to any other subject. `error` by default."),
    optional("args", Growing(&Record(&[ARG, NESTED_3])), "Its arguments, in order."),
    optional("propagation", Map(&Word(&["Never", "Direct", "Always"])), "How it reaches a root, for each mode.")
        .of(Content::Mode),
    optional("ignored", Either(&[Text, Bool, Record(&[IGNORED])]), "When it is dropped with a warning.")
        .of(Content::Condition),
    optional("on_repeat", RESPONSE, "The response to an equal repeat on one declaration. `allow` by default."),
    optional("on_mismatch", RESPONSE, "The response to differing repeats on one entity. `warning` by default."),
    optional("on_conflict", RESPONSE, "The response to differing values that reach one root. `warning` by default."),
    optional("excludes", Growing(&Text), "Attributes that it is an error to combine it with.").of(Content::Attr),
    optional("requires", Growing(&Text), "Attributes that it needs beside it.").of(Content::Attr),
    optional("on_missing", SEVERITY, "The response to the lack of one that it requires. `warning` by default."),
    optional("repeat_key", Either(&[Text, List(&Text)]), "Arguments in which two uses may differ, and both stay.")
        .of(Content::Argument),
    optional("on_malformed", SEVERITY, "The response to arguments that it does not take. `error` by default."),
    optional("parentheses", Bool, "Whether a use with no arguments must have `()`, or must not. Either, if absent."),
    optional("inherited", Bool, "Whether later declarations of the entity have it too. `true` by default."),
    optional("unstable", Bool, "Whether it may change in any way, which exempts it from review."),
    optional("role", Text, "One of `roles`.").of(Content::Role),
    optional("lower", Growing(&Text), "Its effects: `target.effect(values) for x in list if condition`.")
        .of(Content::Effect),
];

/// The conditions that a spelling takes from itself, else its attribute, else its namespace.
pub const RULES: &[Key] = &[
    optional("deprecated", CONDITION, "When a use draws a deprecation warning.").of(Content::Condition),
    optional("unavailable", CONDITION, "When a use is an error.").of(Content::Condition),
    optional("extension", CONDITION, "When a use draws a warning that it is an extension.").of(Content::Condition),
    optional("compatibility", CONDITION, "When a use draws a warning, off by default, that other modes lack it.")
        .of(Content::Condition),
    optional("first_declaration", CONDITION, "When a redeclaration may have it only if the first declaration does.")
        .of(Content::Condition),
    optional("callee_warning", CONDITION, "When it draws a warning on a callee that it is not collected from.")
        .of(Content::Condition),
    optional("callee_must_match", CONDITION, "When it is an error on such a callee unless the root has its equal.")
        .of(Content::Condition),
];

const SPELLING: &[Key] = &[
    required("name", Text, "`name` or `namespace::name`."),
    optional("syntax", Text, "One of `syntaxes`. `standard` by default.").of(Content::Syntax),
    optional("count", Int, "The only number of arguments that this spelling takes."),
    optional("version", Int, "What a feature test for this spelling gives, such as 201907."),
];

const IGNORED: &[Key] = &[
    required("when", CONDITION, "A condition over options and modes.").of(Content::Condition),
    optional("reason", Text, "What the diagnostic says after `is ignored:` or `is not available:`."),
    optional("severity", SEVERITY, "`warning` by default."),
];

const BOUND: Shape = Either(&[Int, Float, Map(&Int)]);
const ARG_TYPES: Shape = Word(&[
    "int",
    "bool",
    "word",
    "string",
    "identifier",
    "type",
    "enum",
    "label",
    "expr",
    "float",
    "version",
    "nested",
]);
const WAY: Shape = Word(&["position", "name", "assignment"]);

/// The key `args` of an argument, by how many more levels there may be.
const NESTED_DOC: &str = "For `nested`: the arguments in its parentheses.";
const NESTED_3: &[Key] = &[optional("args", List(&Record(&[ARG, NESTED_2])), NESTED_DOC)];
const NESTED_2: &[Key] = &[optional("args", List(&Record(&[ARG, NESTED_1])), NESTED_DOC)];
const NESTED_1: &[Key] = &[optional("args", List(&Record(&[ARG])), NESTED_DOC)];

const ARG: &[Key] = &[
    DOC,
    required("name", Name, "The argument's name."),
    required("type", ARG_TYPES, "The argument's type."),
    optional("min", BOUND, "For `int` and `float`: the least value. An `int` may have one for each mode.")
        .of(Content::Mode),
    optional("max", BOUND, "For `int` and `float`: the greatest value. An `int` may have one for each mode.")
        .of(Content::Mode),
    optional("optional", Bool, "Whether it may be left out."),
    optional("variadic", Bool, "Whether it stands for any number of arguments, or none."),
    optional("default", Either(&[Int, Float, Bool, Text]), "What it means when it is left out. It may then be."),
    optional("written", Either(&[WAY, List(&WAY)]), "As `a(value)`, the default; `a(name = value)`; or `a = value`."),
    optional("join", Word(&["max", "min", "sum", "union"]), "How the values that reach one root become one."),
    optional("deferred", Bool, "For `int`: whether it may be an expression whose value comes later."),
    optional("format", Text, "For `string` and `identifier`: a regular expression that the whole text matches."),
    optional("quoted", Bool, "For a text or a version: whether it must be in quotes, or must not. Either, if absent."),
    optional("words", List(&Text), "For `word`: the words allowed."),
    optional("on_unknown", SEVERITY, "For `word`: the response to another word. `error` by default."),
    optional("source_type", Text, "For `enum`: the type as the source language spells it."),
    optional("table", Text, "For `enum`: the table whose rows' positions are the enumerators.").of(Content::Table),
    optional("closed", CONDITION, "For `enum`: when other values are an error. Always, by default.")
        .of(Content::Condition),
];

const CONSTRAINT: &[Key] = &[
    required("holds", Text, "What must be true wherever all the attributes that it names are present.")
        .of(Content::Constraint),
    required("message", Text, "What the diagnostic says when it is not."),
    optional("attrs", List(&Text), "Attributes that count as named, although `holds` reads none of their values.")
        .of(Content::Attr),
    optional("severity", SEVERITY, "`error` by default."),
    optional("across_calls", Bool, "Whether it also holds among the attributes that reach one root."),
];

const NAMESPACE: &[Key] = &[DOC, optional("shared", Bool, "Whether it also holds attributes that are not the spec's.")];

const SUBJECT: &[Key] = &[
    DOC,
    optional("within", Text, "A wider subject. What applies to that applies to this.").of(Content::Subject),
    optional("sample", Text, "Source code whose first `{}` stands for an attribute."),
    optional("called_sample", Text, "The same, in which a root calls the subject."),
];

const SYNTAX: &[Key] = &[
    DOC,
    required("form", Text, "How it is written, with `{}` for the name and arguments."),
    optional("list", Bool, "Whether a form with a closing holds any number of attributes. `true` by default."),
    optional("on_unknown", RESPONSE, "The response to a name that no attribute has. `warning` by default."),
];

const TARGET: &[Key] = &[
    DOC,
    optional("subjects", List(&Text), "The subjects that are lowered to it. Its effects can then see the subject.")
        .of(Content::Subject),
    optional("effects", Map(&Record(&[EFFECT])), "What an attribute can do to it."),
];

const PARAMS: Key = optional(
    "params",
    Map(&Word(&["int", "ints", "bool", "string", "strings", "float"])),
    "Each parameter's type, in order.",
);

const HOOK: &[Key] = &[DOC, PARAMS];

const EFFECT: &[Key] =
    &[DOC, PARAMS, optional("records", Bool, "Whether it only records the attribute, and changes no behaviour.")];

const WAIVER: &[Key] = &[
    required("change", Text, "The change's id, as `attrgen diff` prints it."),
    required("reason", Text, "Why it is acceptable."),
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

const FIELD: &[Key] =
    &[DOC, required("name", Name, "The field's name."), required("type", Text, "A field type.").of(Content::FieldType)];

const TABLE: &[Key] = &[
    DOC,
    optional(
        "columns",
        Map(&Either(&[Word(&["string", "int", "bool"]), List(&Text)])),
        "Each column's type, or the list of words that it may hold.",
    ),
    optional("rust", Bool, "Whether it becomes a Rust enum. `true` by default; `false` if only templates read it."),
    optional("rows", Map(&Map(&SCALAR)), "The rows in order, each with a value for every column and perhaps a `doc`."),
];

const OUTPUT: &[Key] = &[
    required("template", Text, "A Tera template, relative to this file."),
    required("path", Text, "The file to write, relative to the output folder."),
    optional("cases", Bool, "Whether to render it for each group of derived test cases, into the folder `path`."),
    optional("each", Text, "`TABLE.COLUMN`: render it into the folder `path` for each file that the column names."),
];
