//! WGSL: the hooks of its spec, and naga's verdicts.

use std::io::Write;
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use regex_lite::Regex;

use crate::language::{Fallible, Language, Use, Verdict, define_check, in_parallel};
use crate::model::{Attr, Constraint, Model, Param, Spelling, Subject};
use attrs::arguments::Argument;

mod attrs {
    include!(concat!(env!("OUT_DIR"), "/wgsl.rs"));
}

pub static WGSL: Language = Language {
    model: include!(concat!(env!("OUT_DIR"), "/wgsl_model.rs")),
    types: |subject| if subject.sample.contains(" T") { &TYPES } else { &[] },
    has_siblings: |subject| entity_line(subject).is_some(),
    integers: &["0x10", "16u", "16i", "SIXTEEN", "overridden", "overridden * 2"],
    // The spec's other extensions are off by default, and naga does not have them.
    options: &[("clip_distances", "false"), ("dual_source_blending", "false"), ("primitive_index", "false")],
    ours,
    peer: "naga",
    theirs: |cases, _| in_parallel(cases, |case| naga(case)),
    explanations: include_str!("../differences/naga.toml"),
    sample_size: 1000,
};

/// What every program declares, for arguments to name.
const DECLARATIONS: &str = "const SIXTEEN = 16;\noverride overridden = 16u;\n";

static ENTITY: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\bx").unwrap());
static COLOUR: LazyLock<Regex> = LazyLock::new(|| Regex::new("\x1b[^m]*m").unwrap());

const TYPES: [&str; 6] = ["f32", "vec4f", "u32", "vec3u", "bool", "array<f32, 1>"];

/// What the hooks know of an entity.
#[derive(Debug)]
struct Entity {
    ty: &'static str,
    has_blend_partner: bool,
}

impl Entity {
    fn size_and_alignment(&self) -> (i128, i128) {
        match self.ty {
            "vec4f" => (16, 16),
            "vec3u" => (12, 16),
            _ => (4, 4),
        }
    }
}

impl attrs::Hooks for Entity {
    fn has_type(&self, name: &str) -> bool {
        self.ty == name
    }

    fn is_numeric(&self) -> bool {
        ["f32", "vec4f"].contains(&self.ty) || self.is_integral()
    }

    fn is_integral(&self) -> bool {
        ["u32", "vec3u"].contains(&self.ty)
    }

    fn is_float_array(&self, limit: i128) -> bool {
        self.ty == "array<f32, 1>" && limit >= 1
    }

    fn fits_in(&self, bytes: i128) -> bool {
        self.size_and_alignment().0 <= bytes
    }

    fn may_align_to(&self, bytes: i128) -> bool {
        bytes % self.size_and_alignment().1 == 0
    }

    fn has_blend_partner(&self) -> bool {
        self.has_blend_partner
    }
}

define_check!();

/// The line of a sample that holds only its entity, which a sibling can repeat.
fn entity_line(subject: &Subject) -> Option<&'static str> {
    subject.sample.lines().find(|line| line.starts_with("{}") && line.contains(" x:"))
}

fn ours(case: &Use) -> Verdict {
    // The members that the sample itself has are siblings too.
    let members = case.subject.sample.lines().filter(|line| line.starts_with('@')).filter_map(|line| {
        let (declaration, ty) = line.strip_suffix(',')?.split_once(": ")?;
        Some((ty, declaration.rsplit_once(' ')?.0))
    });
    let own = case.entities.iter().map(|text| (case.ty.unwrap_or(TYPES[0]), text.as_str()));
    let group: Vec<(&str, &str)> = members.chain(own).collect();
    let with_options = |&(ty, text)| {
        let sources = group.iter().filter(|other| other.0 == ty && other.1.contains("@blend_src")).count();
        // Options hold their hooks for `'static`.
        (attrs::Options::new(Box::leak(Box::new(Entity { ty, has_blend_partner: sources > 1 }))), text)
    };
    let entities: Vec<_> = group.iter().map(with_options).collect();
    check(case, &entities, &[attrs::Syntax::Standard], |argument| {
        if matches!(argument, Argument::Identifier(name) if name == "SIXTEEN") {
            *argument = Argument::Value(attrs::Value::Int(16));
        }
    })
}

fn program(case: &Use) -> Fallible<String> {
    let enabled = WGSL.options.iter().filter(|&&option| case.option != Some(option));
    let mut text: String = enabled.map(|(extension, _)| format!("enable {extension};\n")).collect();
    text += DECLARATIONS;
    text.extend(case.ty.map(|ty| format!("alias T = {ty};\n")));
    let (before, after) = case.subject.sample.split_once("{}").ok_or("a sample has no `{}`")?;
    // A sibling repeats each line that mentions the entity, under another name.
    for line in format!("{before}\0{after}").lines() {
        text += &(line.replace('\0', &case.entities[0]) + "\n");
        if let Some(sibling) = case.entities.get(1).filter(|_| ENTITY.is_match(line)) {
            text += &(ENTITY.replace_all(line, "y").replace('\0', sibling) + "\n");
        }
    }
    Ok(text)
}

fn naga(case: &Use) -> Fallible<Verdict> {
    let mut command = Command::new("naga");
    command.args(["--stdin-file-path", "use.wgsl"]).env_remove("RUST_LOG");
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn()?;
    child.stdin.take().ok_or("naga has no input")?.write_all(program(case)?.as_bytes())?;
    let output = child.wait_with_output()?;
    let messages = COLOUR.replace_all(&String::from_utf8_lossy(&output.stderr), "").into_owned();
    let causes = messages.lines().filter_map(|line| line.strip_prefix("error: ").or(line.trim().strip_prefix("= ")));
    let causes = causes.collect::<Vec<_>>().join(": ");
    let errors = match output.status.success() {
        true => Vec::new(),
        false if causes.is_empty() => vec![format!("naga failed: {}", messages.trim().replace('\n', " "))],
        false => vec![causes],
    };
    Ok(Verdict { errors, has_warning: messages.contains("[WARN") })
}
