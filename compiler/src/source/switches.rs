//! `#pragma clang diagnostic` and `#pragma GCC diagnostic`, which turn warnings on and off for parts of a file.

use super::{Directive, Lines, Place};

/// Stands for the word `diagnostic`, and is as long, in a pragma about one of attrcc's own warnings.
pub const OWN_SWITCH: &str = "__attrcc_w";

/// What a pragma makes of a warning.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wish {
    Ignored,
    Warning,
    Error,
}

enum Action {
    Push,
    Pop,
    Set(String, Wish),
}

/// One such pragma.
pub struct Switch {
    /// The index of its stretch, and its line there.
    position: (usize, u32),
    action: Action,
}

impl Switch {
    pub(super) fn read(pragma: &Directive) -> Option<Self> {
        let words = pragma.tokens();
        (matches!(words.get(1), "clang" | "GCC") && matches!(words.get(2), "diagnostic" | OWN_SWITCH)).then_some(())?;
        let set = |wish| Some(Action::Set(words.written(4).strip_prefix("\"-W")?.strip_suffix('"')?.to_owned(), wish));
        let action = match words.get(3) {
            "push" => Action::Push,
            "pop" => Action::Pop,
            "ignored" => set(Wish::Ignored)?,
            "warning" => set(Wish::Warning)?,
            "error" | "fatal" => set(Wish::Error)?,
            _ => return None,
        };
        Some(Self { position: (pragma.stretch, pragma.line), action })
    }
}

impl Lines {
    /// Whether any pragma is about a warning.
    pub fn mentions_warning(&self, name: &str) -> bool {
        self.switches.iter().any(|switch| matches!(&switch.action, Action::Set(other, _) if other == name))
    }

    /// What the pragmas before a place say about a warning. In a file that is included twice, the first time counts.
    pub fn wish_at(&self, place: &Place, name: &str) -> Option<Wish> {
        let Place { file, line, .. } = self.canonical(place);
        let stretch =
            self.stretches.iter().position(|each| each.file == file && (each.line..each.end).contains(&line))?;
        let (mut wish, mut saved) = (None, Vec::new());
        for switch in self.switches.iter().take_while(|switch| switch.position < (stretch, line)) {
            match &switch.action {
                Action::Push => saved.push(wish),
                Action::Pop => wish = saved.pop().unwrap_or(wish),
                Action::Set(other, new) if other == name || other == "everything" => wish = Some(*new),
                Action::Set(..) => {}
            }
        }
        wish
    }
}
