//! The published form of the model: what `attrgen dump` prints and what templates see.

use serde_json::{Map, Value, json};

use super::describe;
use crate::load::format;
use crate::model::*;
use crate::spec::Spec;

pub fn spec(spec: &Spec) -> Value {
    let model = &spec.model;
    let tables: Map<_, _> = model.tables.iter().map(|each| (each.item.name.clone(), table(each))).collect();
    let mut view = json!({
        "format": format::VERSION,
        "options": list(&model.options, |option| {
            let default = scalar(&option.values[option.default]);
            item(&option.item, json!({ "values": list(&option.values, scalar), "default": default }))
        }),
        "modes": list(model.modes.iter().enumerate(), |(index, mode)| {
            json!({ "name": mode.item.name, "condition": mode.condition.text, "can_hold": model.can_hold(index) })
        }),
        "subjects": list(&model.subjects, |subject| item(&subject.item, json!({ "sample": subject.sample }))),
        "syntaxes": list(&model.syntaxes, |syntax| item(&syntax.item, json!({ "form": syntax.form, "list": syntax.is_list, "on_unknown": syntax.on_unknown.name() }))),
        "roles": list(&model.roles, |role| item(role, json!({}))),
        "targets": list(&model.targets, |each| target(model, each)),
        "hooks": list(&model.hooks, |hook| item(&hook.item, json!({ "params": params(&hook.params) }))),
        "constraints": list(&model.constraints, |each| constraint(model, each)),
        "special_classes": list(&model.special_classes, |class| special_class(spec, class)),
    });
    view["attrs"] = list(0..model.attrs.len(), |index| attr(spec, index));
    for (key, of_attr) in [("any_propagates", "propagates"), ("any_only_recorded", "only_recorded")] {
        view[key] = view["attrs"].as_array().into_iter().flatten().any(|attr| attr[of_attr] == true).into();
    }
    view["tables"] = tables.into();
    view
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

pub fn scalar(scalar: &Scalar) -> Value {
    match scalar {
        Scalar::Int(int) => json!(int),
        Scalar::Bool(flag) => json!(flag),
        Scalar::Text(text) => json!(text),
    }
}

/// An object that takes its values without copying them.
fn object<const N: usize>(fields: [(&str, Value); N]) -> Value {
    fields.into_iter().collect()
}

pub fn attr(spec: &Spec, index: usize) -> Value {
    let model = &spec.model;
    let attr = &model.attrs[index];
    let subjects = |subjects: &[usize]| list(subjects, |&subject| json!(model.subjects[subject].item.name));
    let attrs = |attrs: &[(usize, _)]| list(attrs, |(other, _)| json!(model.attrs[*other].item.name));
    let mode = |mode: usize| model.modes[mode].item.name.as_str();
    let ignored = attr.ignored.as_ref().map(
        |ignored| json!({ "when": ignored.when.text, "reason": ignored.reason, "severity": ignored.severity.name() }),
    );
    let records = |call: &EffectCall| model.targets[call.target].effects[call.effect].records;
    let only_recorded = !model.targets.is_empty() && attr.role.is_none() && attr.lower.iter().all(records);
    let lower = list(&attr.lower, |call| {
        let target = &model.targets[call.target];
        json!({ "target": target.item.name, "effect": target.effects[call.effect].item.name, "text": call.text })
    });
    let fields = object([
        ("origin", spec.sources.origin(attr.item.span).into()),
        ("bases", list(&attr.bases, |&base| json!(model.bases[base].item.name))),
        ("spellings", list(&attr.spellings, |each| spelling(model, attr, each))),
        ("subjects", attr.subjects.as_deref().map(subjects).into()),
        ("ignored_on", subjects(&attr.ignored_on)),
        ("args", list(&attr.args, |each| arg(model, each))),
        ("propagation", attr.propagation.iter().map(|rule| (mode(rule.mode), format!("{:?}", rule.value))).collect()),
        (
            "by_mode",
            list(0..model.modes.len(), |at| json!({ "mode": mode(at), "value": model.behaviour_in(attr, at) })),
        ),
        (
            "propagates",
            attr.propagation.iter().any(|rule| rule.value != Propagation::Never && model.can_hold(rule.mode)).into(),
        ),
        ("ignored", ignored.into()),
        ("on_misplaced", attr.on_misplaced.name().into()),
        ("on_repeat", attr.on_repeat.name().into()),
        ("on_mismatch", attr.on_mismatch.name().into()),
        ("on_conflict", attr.on_conflict.name().into()),
        ("excludes", attrs(&attr.excludes)),
        ("requires", attrs(&attr.requires)),
        ("on_missing", attr.on_missing.name().into()),
        ("on_malformed", attr.on_malformed.name().into()),
        ("parentheses", attr.parentheses.into()),
        ("repeat_key", list(&attr.repeat_key, |&arg| json!(attr.args[arg].path))),
        ("inherited", attr.is_inherited.into()),
        ("unstable", attr.is_unstable.into()),
        ("role", attr.role.map(|role| model.roles[role].name.as_str()).into()),
        ("lower", lower),
        ("only_recorded", only_recorded.into()),
        ("rules", describe::rules(model, index).into()),
    ]);
    item(&attr.item, fields)
}

fn spelling(model: &Model, attr: &Attr, spelling: &Spelling) -> Value {
    object([
        ("name", spelling.full_name().into()),
        ("syntax", json!(model.syntaxes[spelling.syntax].item.name)),
        ("count", spelling.count.into()),
        ("version", spelling.version.into()),
        ("conditions", spelling.rules.iter().map(|(key, condition)| (*key, condition.text.as_str())).collect()),
        ("usage", describe::usage(model, attr, spelling).into()),
        ("summary", describe::spelling(spelling).into()),
    ])
}

fn arg(model: &Model, arg: &Arg) -> Value {
    let bound = |is_max: bool, mode: Option<usize>| {
        json!(arg.bounds.iter().find(|bound| bound.is_max == is_max && bound.mode == mode).map(|bound| bound.value))
    };
    let in_modes = |is_max: bool| {
        let modes = arg.bounds.iter().filter(|bound| bound.is_max == is_max).filter_map(|bound| bound.mode);
        modes.map(|mode| (model.modes[mode].item.name.as_str(), bound(is_max, Some(mode)))).collect()
    };
    let mut view = object([
        ("type", arg.ty.name().into()),
        ("optional", (arg.arity == Arity::Optional).into()),
        ("variadic", (arg.arity == Arity::Variadic).into()),
        ("default", arg.default.as_ref().map(scalar).into()),
        ("min", bound(false, None)),
        ("max", bound(true, None)),
        ("min_by_mode", in_modes(false)),
        ("max_by_mode", in_modes(true)),
        ("written", arg.ways.names().into()),
        ("quoted", arg.quoted.into()),
        ("deferred", arg.is_deferred.into()),
        ("format", arg.format.as_ref().map(|format| format.pattern.as_str()).into()),
        ("join", arg.join.map(Join::name).into()),
        ("summary", describe::arg(model, arg).into()),
    ]);
    match &arg.ty {
        ArgType::Word { words, on_unknown } => {
            (view["words"], view["on_unknown"]) = (json!(words), json!(on_unknown.name()))
        }
        ArgType::Enum { source_type, table, closed } => {
            view["source_type"] = json!(source_type);
            view["table"] = json!(model.tables[*table].item.name);
            view["closed"] = json!(closed.text);
        }
        ArgType::Float { min, max } => (view["min"], view["max"]) = (json!(min), json!(max)),
        _ => {}
    }
    (view["name"], view["doc"]) = (json!(arg.path), json!(arg.item.doc));
    view
}

fn constraint(model: &Model, constraint: &Constraint) -> Value {
    json!({
        "name": constraint.item.name,
        "attrs": list(constraint.involved(), |attr| json!(model.attrs[attr].item.name)),
        "holds": constraint.text,
        "message": constraint.item.doc,
        "severity": constraint.severity.name(),
        "across_calls": constraint.across_calls,
    })
}

fn params(params: &[(String, Type)]) -> Value {
    list(params, |(name, ty)| json!({ "name": name, "type": ty.name() }))
}

fn target(model: &Model, target: &Target) -> Value {
    let effects = list(&target.effects, |effect| {
        item(&effect.item, json!({ "params": params(&effect.params), "records": effect.records }))
    });
    let subjects = target.subjects.as_ref().map(|subjects| list(subjects, |&at| json!(model.subjects[at].item.name)));
    item(&target.item, json!({ "effects": effects, "subjects": subjects }))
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
