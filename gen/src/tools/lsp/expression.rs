//! What may come next in a half-typed expression.

use std::ops::Range;

use lsp_types::CompletionItemKind as Kind;

use super::complete::{Content, Offer, keys_of};
use super::outline::Step;
use crate::emit::describe;
use crate::model::{Attr, FUNCTIONS, Function, Item, Model, Scalar, Type};

fn is_name_part(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// The name that a byte is in or just after. It may be empty.
pub fn word_around(text: &str, offset: usize) -> Range<usize> {
    text[..offset].trim_end_matches(is_name_part).len()
        ..text.len() - text[offset..].trim_start_matches(is_name_part).len()
}

fn last_word(text: &str) -> &str {
    let text = text.trim_end();
    &text[word_around(text, text.len())]
}

pub fn signature(function: &Function) -> String {
    let params: Vec<&str> = function.params.iter().map(|ty| ty.name()).collect();
    format!("{}({}) -> {}", function.name, params.join(", "), function.result.name())
}

/// What may follow `before` in the expression at `path`.
pub fn offers(model: &Model, path: &[Step], content: Content, before: &str) -> Vec<Offer> {
    let before = before.replace("\\\"", "\"");
    if let Some(quote) = open_quote(&before) {
        return compared(model, &before[..quote], true).unwrap_or_default();
    }
    let before = before.trim();
    if let Some(owner) = before.strip_suffix('.') {
        return members(model, content, owner);
    }
    if content == Content::Effect && before.is_empty() {
        return model.targets.iter().map(|target| Offer::of(&target.item, Kind::Module)).collect();
    }
    let attrs = model.attrs.iter().map(|attr| Offer::of(&attr.item, Kind::Struct));
    if content == Content::Effect && before.strip_suffix('(').is_some_and(|call| last_word(call) == "has") {
        return attrs.collect();
    }
    if content == Content::Effect && before.ends_with(')') && before.matches('(').count() == before.matches(')').count()
    {
        let has_condition = before.split(|c| !is_name_part(c)).any(|word| word == "if");
        return Vec::from_iter((!has_condition).then(|| Offer::new("if", Kind::Keyword)));
    }

    let mut offers = compared(model, before, false).unwrap_or_default();
    match content {
        Content::Constraint => offers.extend(attrs),
        Content::Effect => {
            offers.extend(lowered(model, path).flat_map(|attr| arguments(model, attr)).chain(whole()));
            offers.extend([Offer::new("self", Kind::Keyword), Offer::new("has", Kind::Function)]);
        }
        _ => {}
    }
    offers.extend(model.options.iter().map(|option| Offer::of(&option.item, Kind::Variable)));
    for mode in model.modes.iter().filter(|_| content != Content::Mode) {
        offers.push(Offer { detail: mode.condition.text.clone(), ..Offer::of(&mode.item, Kind::Constant) });
    }
    if matches!(content, Content::Constraint | Content::Effect) {
        offers.extend(
            FUNCTIONS.iter().map(|each| Offer { detail: signature(each), ..Offer::new(each.name, Kind::Function) }),
        );
        offers.extend(model.hooks.iter().map(|hook| callable(&hook.item, &hook.params)));
    }
    offers
}

/// Where a string starts that the text ends in.
fn open_quote(text: &str) -> Option<usize> {
    let step = |open: Option<(usize, char)>, (at, quote)| match open {
        Some((_, first)) if first == quote => None,
        _ => open.or(Some((at, quote))),
    };
    text.char_indices().filter(|(_, c)| matches!(c, '\'' | '"')).fold(None, step).map(|open| open.0)
}

/// The values of the option that `before` ends by comparing.
fn compared(model: &Model, before: &str, is_quoted: bool) -> Option<Vec<Offer>> {
    let left = before.trim_end().strip_suffix(['=', '<', '>'])?.trim_end_matches(['=', '<', '>', '!']);
    let option = model.options.iter().find(|option| option.item.name == last_word(left))?;
    // An option's string that is a name needs no quotes, whose kind would depend on those around the expression.
    let fits = |value: &&Scalar| match value {
        Scalar::Text(text) => is_quoted || crate::load::shape::is_name(text),
        _ => !is_quoted,
    };
    Some(option.values.iter().filter(fits).map(|value| Offer::new(value, Kind::Value)).collect())
}

/// What may follow a dot.
fn members(model: &Model, content: Content, before: &str) -> Vec<Offer> {
    let owner = last_word(before);
    match content {
        Content::Effect if before.trim_end() == owner => {
            let effects =
                model.targets.iter().filter(|target| target.item.name == owner).flat_map(|target| &target.effects);
            effects.map(|effect| callable(&effect.item, &effect.params)).collect()
        }
        Content::Effect if owner == "self" => whole().into(),
        Content::Constraint => {
            let attr = model.attr_named(owner).map(|attr| &model.attrs[attr]);
            attr.into_iter().flat_map(|attr| arguments(model, attr).chain(whole())).collect()
        }
        _ => Vec::new(),
    }
}

/// The attribute that a path is in, or those that extend the base that it is in.
fn lowered<'a>(model: &'a Model, path: &'a [Step]) -> impl Iterator<Item = &'a Attr> {
    let keys = keys_of(path);
    let base = model.bases.iter().position(|base| keys.starts_with(&["bases", &base.item.name]));
    let takes_it = move |attr: &&Attr| {
        keys.starts_with(&["attrs", &attr.item.name]) || base.is_some_and(|base| attr.bases.contains(&base))
    };
    base.and_then(|base| model.bases[base].attr.as_ref()).into_iter().chain(model.attrs.iter().filter(takes_it))
}

fn arguments(model: &Model, attr: &Attr) -> impl Iterator<Item = Offer> {
    attr.args.iter().map(|arg| Offer { detail: describe::arg(model, arg), ..Offer::of(&arg.item, Kind::Field) })
}

/// What every attribute has, whatever its arguments are called.
fn whole() -> [Offer; 2] {
    [("args", "the integer arguments, as written"), ("name", "the attribute's name")]
        .map(|(name, detail)| Offer { detail: detail.into(), ..Offer::new(name, Kind::Field) })
}

fn callable(item: &Item, params: &[(String, Type)]) -> Offer {
    let params: Vec<String> = params.iter().map(|(name, ty)| format!("{name}: {}", ty.name())).collect();
    Offer { detail: format!("{}({})", item.name, params.join(", ")), ..Offer::of(item, Kind::Function) }
}
