//! What uses are made from: the part of `attrgen dump` that `specs/model.rs.tera` writes out as Rust.

pub struct Model {
    /// The form of each syntax, such as `#[{}]`.
    pub forms: &'static [&'static str],
    /// Those that have a sample.
    pub subjects: &'static [Subject],
    pub constraints: &'static [Constraint],
    pub attrs: &'static [Attr],
}

pub struct Subject {
    pub name: &'static str,
    pub sample: &'static str,
}

pub struct Constraint {
    /// The attributes that it names.
    pub attrs: &'static [&'static str],
    pub holds: &'static str,
}

pub struct Attr {
    pub name: &'static str,
    pub spellings: &'static [Spelling],
    /// `None` if it applies to anything.
    pub subjects: Option<&'static [&'static str]>,
    pub requires: &'static [&'static str],
    pub params: &'static [Param],
}

pub struct Spelling {
    pub name: &'static str,
    pub form: &'static str,
}

pub struct Param {
    /// Its name, after those of the nested parameters around it: `align.bytes`.
    pub path: &'static str,
    pub doc: &'static str,
    pub ty: &'static str,
    pub written: &'static [&'static str],
    pub is_optional: bool,
    pub is_variadic: bool,
    pub is_quoted: bool,
    pub min: Option<i128>,
    pub max: Option<i128>,
    pub words: &'static [&'static str],
}

impl Attr {
    pub fn applies_to(&self, subject: &Subject) -> bool {
        self.subjects.is_none_or(|names| names.contains(&subject.name))
    }
}

impl Spelling {
    /// `input` is what follows the name, such as `(1, 2)`.
    pub fn write(&self, input: &str) -> String {
        self.form.replacen("{}", &format!("{}{input}", self.name), 1)
    }
}

impl Param {
    pub fn name(&self) -> &'static str {
        self.path.rsplit_once('.').map_or(self.path, |(_, name)| name)
    }

    /// The path of the nested parameter around it, or an empty one.
    pub fn parent(&self) -> &'static str {
        self.path.rsplit_once('.').map_or("", |(parent, _)| parent)
    }
}
