//! Changes to options, special classes and tables.

use super::{Change, Differ, matched};
use crate::model::{Field, Model, Scalar, SpecialClass, Table};

impl Differ<'_> {
    pub fn options(&mut self) {
        let (pairs, added) = matched(&self.old.options, &self.new.options, |option| &option.item.name);
        for (old, new) in pairs {
            let (name, default) = (&old.item.name, &old.values[old.default]);
            let Some(new) = new else {
                let change = Change::new("lost-option", "", "the option is gone");
                self.add_loss(name, old.item.span, change.breaks("", format!("a build may set `{name}`"), "an error"));
                continue;
            };
            let lost = old.values.iter().filter(|value| !new.values.contains(value)).map(|value| {
                let change = Change::new("lost-value", value, format!("the option can no longer be {value}"));
                change.breaks("", format!("a build may set `{name} = {value}`"), "an error")
            });
            let added = new.values.iter().filter(|value| !old.values.contains(value));
            let added = added.map(|value| Change::new("new-value", value, format!("the option can now be {value}")));
            let moved = Some(&new.values[new.default]).filter(|now| *now != default).map(|now| {
                let outcome = |value| format!("a build that does not set it has `{name} = {value}`");
                Change::new("changed-default", now, "the option's default changes").breaks(
                    "",
                    outcome(default),
                    outcome(now),
                )
            });
            lost.chain(added).chain(moved).for_each(|change| self.add(name, new.item.span, change));
        }
        for option in added {
            self.add(&option.item.name, option.item.span, Change::new("new-option", "", "the option is new"));
        }
    }

    pub fn special_classes(&mut self) {
        let (pairs, added) = matched(&self.old.special_classes, &self.new.special_classes, |class| &class.item.name);
        for (old, new) in pairs {
            let name = &old.item.name;
            let example = format!("void use({name} object);");
            let Some(new) = new else {
                let change = Change::new("lost-special-class", "", "the special class is gone");
                self.add_loss(
                    name,
                    old.item.span,
                    change.breaks(example, "it is passed as its fields", "it is not special"),
                );
                continue;
            };
            let (before, after) = (layout(self.old, old), layout(self.new, new));
            let types = |model: &Model, class: &SpecialClass| {
                let types = class.fields.iter().map(|field| (&model.field_types[field.ty], field.offset));
                types
                    .map(|(ty, offset)| (ty.item.name.clone(), ty.source.clone(), ty.size, ty.align, offset))
                    .collect::<Vec<_>>()
            };
            let has_moved = |(at, field): (usize, &Field)| {
                new.fields.iter().position(|other| other.item.name == field.item.name).is_some_and(|now| now != at)
            };
            if types(self.old, old) != types(self.new, new)
                || old.finalize != new.finalize
                || old.fields.iter().enumerate().any(has_moved)
            {
                let change = Change::new("changed-layout", after.replace(' ', ""), "the layout changes");
                let after = format!("it is passed as `{after}`, which compiled code does not expect");
                self.add(
                    name,
                    new.item.span,
                    change.breaks(example, format!("an object is passed as `{before}`"), after),
                );
            } else if before != after {
                self.add(
                    name,
                    new.item.span,
                    Change::new("renamed-field", "", format!("the same layout is now `{after}`")),
                );
            }
        }
        for class in added {
            self.add(
                &class.item.name,
                class.item.span,
                Change::new("new-special-class", "", "the special class is new"),
            );
        }
    }

    /// A table's rows matter to users only as the enumerators of an argument, which are compared with that.
    pub fn tables(&mut self) {
        let (pairs, added) = matched(&self.old.tables, &self.new.tables, |table| &table.item.name);
        let change = |message| Change::new("changed-table", "", message);
        for (old, new) in pairs {
            match new {
                None => self.add_loss(&old.item.name, old.item.span, change("the table is gone")),
                Some(new) if rows(old) != rows(new) => {
                    self.add(&new.item.name, new.item.span, change("its rows change"))
                }
                Some(_) => {}
            }
        }
        added.into_iter().for_each(|table| self.add(&table.item.name, table.item.span, change("the table is new")));
    }
}

fn rows(table: &Table) -> Vec<(&String, &Vec<Scalar>)> {
    table.rows.iter().map(|row| (&row.item.name, &row.cells)).collect()
}

/// `{a: u64, b: bool} + finalize`
fn layout(model: &Model, class: &SpecialClass) -> String {
    let fields =
        class.fields.iter().map(|field| format!("{}: {}", field.item.name, model.field_types[field.ty].item.name));
    format!("{{{}}}{}", fields.collect::<Vec<_>>().join(", "), if class.finalize { " + finalize" } else { "" })
}
