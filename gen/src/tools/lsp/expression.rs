//! What may come next in a half-typed expression.

use std::ops::Range;

use lsp_types::CompletionItemKind as Kind;

use super::complete::Offer;
use super::outline::{Step, content, keys_of};
use crate::emit::describe;
use crate::load::shape::{Content, is_name};
use crate::model::{Arg, ArgType, Attr, FORMS, FUNCTIONS, Function, Item, Model, Scalar, Type};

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

/// What may follow `before` in `whole`, the expression at `path`.
pub fn offers(model: &Model, path: &[Step], before: &str, whole: &str) -> Vec<Offer> {
    let (scope, before) = (Scope { model, path, content: content(path) }, before.replace("\\\"", "\""));
    if let Some(quote) = open_quote(&before) {
        return scope.compared(&before[..quote], true);
    }
    let (before, is_effect) = (before.trim(), scope.content == Content::Effect);
    let mut words = whole.split(|c| !is_name_part(c)).filter(|word| !word.is_empty());
    if is_effect && !before.contains('(') {
        let Some(name) = before.strip_suffix('.') else {
            return model.targets.iter().map(|target| Offer::of(&target.item, Kind::Module)).collect();
        };
        let targets = model.targets.iter().filter(|target| target.item.name == name.trim());
        return targets
            .flat_map(|target| &target.effects)
            .map(|effect| callable(&effect.item, &effect.params))
            .collect();
    }
    if before.ends_with(|last| is_name_part(last) || ")]'\"".contains(last))
        && !["if", "in"].contains(&last_word(before))
    {
        // A value has just ended, or a variable is being named.
        let goes_on = scope.computes() && last_word(before) != "for";
        return ["if", "for", "in"]
            .into_iter()
            .filter(|_| goes_on)
            .map(|word| Offer::new(word, Kind::Keyword))
            .collect();
    }

    let (lead, owners) = last_path(before.strip_suffix('.').map_or("", |_| before));
    let lead = if owners.is_empty() { before } else { lead };
    match lead.trim_end().strip_suffix('(').map(last_word).filter(|_| scope.computes()) {
        Some("on") => return scope.subjects().collect(),
        Some("has") if owners.is_empty() && is_effect => {
            return scope.members(&[]).into_iter().chain(scope.attrs()).collect();
        }
        Some("has" | "known") => return scope.members(&owners),
        _ if !owners.is_empty() => return scope.members(&owners),
        _ => {}
    }
    let mut offers = scope.compared(before, false);
    while scope.computes() && words.any(|word| word == "for") {
        offers.extend(words.next().map(|variable| Offer::new(variable, Kind::Variable)));
    }
    offers.extend(scope.members(&[]));
    offers.extend(model.options.iter().map(|option| Offer::of(&option.item, Kind::Variable)));
    for mode in model.modes.iter().filter(|_| scope.content != Content::OverOptions) {
        offers.push(Offer { detail: mode.condition.text.clone(), ..Offer::of(&mode.item, Kind::Constant) });
    }
    if scope.computes() {
        offers.extend(model.hooks.iter().map(|hook| callable(&hook.item, &hook.params)));
        let functions = FUNCTIONS.iter().filter(|function| !function.name.is_empty());
        offers.extend(functions.map(|each| Offer { detail: signature(each), ..Offer::new(each.name, Kind::Function) }));
        offers.extend(FORMS.map(|form| Offer::new(form, Kind::Function)));
        offers.push(Offer::new("subject", Kind::Keyword));
    }
    offers
}

/// Splits off the names, joined by dots, that a text ends with.
fn last_path(text: &str) -> (&str, Vec<&str>) {
    let lead = text.trim_end_matches(|c| is_name_part(c) || c == '.');
    (lead, text[lead.len()..].split_terminator('.').collect())
}

/// Where a string starts that the text ends in.
fn open_quote(text: &str) -> Option<usize> {
    let step = |open: Option<(usize, char)>, (at, quote)| match open {
        Some((_, first)) if first == quote => None,
        _ => open.or(Some((at, quote))),
    };
    text.char_indices().filter(|(_, c)| matches!(c, '\'' | '"')).fold(None, step).map(|open| open.0)
}

/// Where an expression stands.
struct Scope<'a> {
    model: &'a Model,
    path: &'a [Step],
    content: Content,
}

impl<'a> Scope<'a> {
    fn computes(&self) -> bool {
        matches!(self.content, Content::Constraint | Content::Effect)
    }

    fn attrs(&self) -> impl Iterator<Item = Offer> {
        self.model.attrs.iter().map(|attr| Offer::of(&attr.item, Kind::Struct))
    }

    fn subjects(&self) -> impl Iterator<Item = Offer> {
        self.model.subjects.iter().map(|subject| Offer::of(&subject.item, Kind::EnumMember))
    }

    /// The attributes that a path of names leads into, each with the nested argument or other that it ends at.
    fn follow(&self, names: &[&str]) -> Vec<(&'a Attr, Option<usize>)> {
        let named = |name| Vec::from_iter(self.model.attr_named(name).map(|attr| &self.model.attrs[attr]));
        let (attrs, rest) = match (self.content, names) {
            (Content::Effect, ["self", rest @ ..] | rest) => (owners(self.model, self.path).collect(), rest),
            (Content::Constraint, ["sibling", name, rest @ ..] | [name, rest @ ..]) => (named(name), rest),
            _ => return Vec::new(),
        };
        let follow = |attr: &'a Attr| {
            let step =
                |parent, name: &&str| Some(Some(attr.args_in(parent).find(|(_, arg)| arg.item.name == *name)?.0));
            Some((attr, rest.iter().try_fold(None, step)?))
        };
        attrs.into_iter().filter_map(follow).collect()
    }

    /// The names with which a path can start, or go on after a dot.
    fn members(&self, names: &[&str]) -> Vec<Offer> {
        let keyword = |word| Offer::new(word, Kind::Keyword);
        let mut offers: Vec<Offer> = match (self.content, names) {
            (Content::Constraint, []) => self.attrs().chain([keyword("sibling")]).collect(),
            (Content::Constraint, ["sibling"]) => self.attrs().chain([keyword("subject")]).collect(),
            _ => Vec::new(),
        };
        for (attr, parent) in self.follow(names) {
            let offer = |(_, arg): (_, &Arg)| Offer {
                detail: describe::arg(self.model, arg),
                ..Offer::of(&arg.item, Kind::Field)
            };
            offers.extend(attr.args_in(parent).map(offer));
            offers.extend(["args", "name"].map(keyword).into_iter().filter(|_| parent.is_none()));
        }
        offers.extend((self.content == Content::Effect && names.is_empty()).then(|| keyword("self")));
        offers
    }

    /// The values of the option, argument or subject that `before` ends by comparing.
    fn compared(&self, before: &str, is_quoted: bool) -> Vec<Offer> {
        let Some(left) = before.trim_end().strip_suffix(['=', '<', '>']) else { return Vec::new() };
        let (_, names) = last_path(left.trim_end_matches(['=', '<', '>', '!']).trim_end());
        let options = self.model.options.iter().filter(|option| names == [&option.item.name]);
        // An option's string that is a name needs no quotes, whose kind would depend on those around the expression.
        let fits = |value: &&Scalar| match value {
            Scalar::Text(text) => is_quoted || is_name(text),
            _ => !is_quoted,
        };
        let values = options.flat_map(|option| &option.values).filter(fits);
        let mut offers: Vec<Offer> = values.map(|value| Offer::new(value, Kind::Value)).collect();
        for (attr, arg) in self.follow(&names).into_iter().filter(|_| is_quoted) {
            if let Some(ArgType::Word { words, .. }) = arg.map(|arg| &attr.args[arg].ty) {
                offers.extend(words.iter().map(|word| Offer::new(word, Kind::EnumMember)));
            }
        }
        offers.extend(self.subjects().filter(|_| is_quoted && self.computes() && names.last() == Some(&"subject")));
        offers
    }
}

/// The attribute that a path is in; or the base that it is in, and the attributes that extend that.
pub fn owners<'a>(model: &'a Model, path: &'a [Step]) -> impl Iterator<Item = &'a Attr> {
    let keys = keys_of(path);
    let base = model.bases.iter().position(|base| keys.starts_with(&["bases", &base.item.name]));
    let takes_it = move |attr: &&Attr| {
        keys.starts_with(&["attrs", &attr.item.name]) || base.is_some_and(|base| attr.bases.contains(&base))
    };
    base.and_then(|base| model.bases[base].attr.as_ref()).into_iter().chain(model.attrs.iter().filter(takes_it))
}

fn callable(item: &Item, params: &[(String, Type)]) -> Offer {
    let params: Vec<String> = params.iter().map(|(name, ty)| format!("{name}: {}", ty.name())).collect();
    Offer { detail: format!("{}({})", item.name, params.join(", ")), ..Offer::of(item, Kind::Function) }
}
