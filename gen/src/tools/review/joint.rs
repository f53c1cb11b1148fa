//! Asks questions of two models under the same option values.

use std::collections::{BTreeMap, BTreeSet};

use crate::model::{Expr, Model, Scalar, Setting, TooMany, combinations};

/// The option values under which something is so.
#[derive(Clone, Debug, Default)]
pub struct Region {
    /// Each combination of the options involved, as `a = 1, b = 2`. Empty if options do not matter.
    pub values: Vec<String>,
    /// The modes that hold under some of them.
    pub modes: BTreeSet<String>,
    /// One of them, for the old model.
    pub sample: Setting,
}

#[derive(Clone, Copy)]
pub struct Joint<'a> {
    pub old: &'a Model,
    pub new: &'a Model,
}

/// An option of either model, with its index in each, and the values to try.
struct Variable<'a> {
    indices: [Option<usize>; 2],
    values: Vec<&'a Scalar>,
}

impl<'a> Joint<'a> {
    pub fn reversed(self) -> Self {
        Joint { old: self.new, new: self.old }
    }

    /// The new model's self of an old option. If one option is lost and one is added with its values and default, that
    /// is a renaming.
    pub fn option(&self, old: usize) -> Option<usize> {
        let option = &self.old.options[old];
        let named = |model: &Model, name: &str| model.options.iter().position(|each| each.item.name == name);
        let lone = |own: &Model, other: &Model| {
            let mut alike = own.options.iter().enumerate().filter(|(_, each)| {
                (&each.values, each.default) == (&option.values, option.default)
                    && named(other, &each.item.name).is_none()
            });
            alike.next().filter(|_| alike.next().is_none()).map(|(at, _)| at)
        };
        named(self.new, &option.item.name).or_else(|| lone(self.old, self.new).and(lone(self.new, self.old)))
    }

    /// The new model's self of an old attribute.
    pub fn attr(&self, old: usize) -> Option<usize> {
        self.new.attr_named(&self.old.attrs[old].item.name)
    }

    /// Each distinct answer of `ask`, with where it is given. `exprs` are what it reads, in the old and the new model.
    pub fn regions<T: PartialEq>(
        &self,
        exprs: (&[Expr], &[Expr]),
        mut ask: impl FnMut(&Setting, &Setting) -> Option<T>,
    ) -> Result<Vec<(T, Region)>, TooMany> {
        let (models, variables) = ([self.old, self.new], self.variables(exprs));
        let modes = [0, 1].map(|side| {
            let varied = variables.values().filter_map(|variable| variable.indices[side]).collect();
            decided_modes(models[side], &varied)
        });
        let sizes = variables.values().map(|variable| variable.values.len()).collect();
        let mut regions: Vec<(T, Region)> = Vec::new();
        for picks in combinations(sizes, vec![0; variables.len()])? {
            let picked = || variables.iter().zip(&picks).map(|((name, each), &pick)| (name, each, each.values[pick]));
            let settings = [0, 1].map(|side| {
                setting(models[side], picked().filter_map(|(_, each, value)| Some((each.indices[side]?, value))))
            });
            let Some(answer) = ask(&settings[0], &settings[1]) else { continue };
            let at = regions.iter().position(|region| region.0 == answer).unwrap_or_else(|| {
                regions.push((answer, Region { sample: settings[0].clone(), ..Region::default() }));
                regions.len() - 1
            });
            let region = &mut regions[at].1;
            let shown: Vec<_> = picked().map(|(name, _, value)| format!("{name} = {value}")).collect();
            region.values.extend((!shown.is_empty()).then(|| shown.join(", ")));
            for ((model, modes), setting) in models.iter().zip(&modes).zip(&settings) {
                let holding = modes.iter().filter(|&&mode| model.in_mode(mode, setting));
                region.modes.extend(holding.map(|&mode| model.modes[mode].item.name.clone()));
            }
        }
        Ok(regions)
    }

    /// The options that these expressions read, by name. A value that only one model has is a change of its own, and
    /// there is nothing to compare under it. No old build sets a new option, so that keeps its default.
    fn variables(&self, exprs: (&[Expr], &[Expr])) -> BTreeMap<&'a str, Variable<'a>> {
        let of_old = self.old.options_in(exprs.0).into_iter().map(|old| [Some(old), self.option(old)]);
        let of_new = self.new.options_in(exprs.1).into_iter().map(|new| [self.reversed().option(new), Some(new)]);
        let variable = |indices: [Option<usize>; 2]| {
            let (old, new) = (indices[0].map(|at| &self.old.options[at]), indices[1].map(|at| &self.new.options[at]));
            let shared = old?.values.iter().filter(|value| new.is_none_or(|new| new.values.contains(value)));
            Some((new.or(old)?.item.name.as_str(), Variable { indices, values: shared.collect() }))
        };
        of_old.chain(of_new).filter_map(variable).collect()
    }
}

/// The modes that depend on some of these options and on no others.
fn decided_modes(model: &Model, varied: &BTreeSet<usize>) -> Vec<usize> {
    if varied.is_empty() {
        return Vec::new();
    }
    let is_decided = |mode: &usize| {
        let options = model.options_in([&Expr::Mode(*mode)]);
        !options.is_empty() && options.is_subset(varied)
    };
    (0..model.modes.len()).filter(is_decided).collect()
}

/// The defaults, but for these options.
fn setting<'a>(model: &Model, values: impl Iterator<Item = (usize, &'a Scalar)>) -> Setting {
    let mut setting = model.default_setting();
    for (option, value) in values {
        setting[option] = model.options[option].values.iter().position(|known| known == value).expect("it is shared");
    }
    setting
}
