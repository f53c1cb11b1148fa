//! What the comparison needs of a language: its spec's verdicts and its peer's.

use std::error::Error;
use std::process::Command;

use crate::model::{Model, Subject};

pub type Fallible<T> = Result<T, Box<dyn Error + Send + Sync>>;

/// A small program with the attributes under test.
#[derive(Clone)]
pub struct Use {
    pub subject: &'static Subject,
    /// The attributes of the sample's entity, and then of its sibling if it has one.
    pub entities: Vec<String>,
    /// The type of the entities, if the sample leaves it open.
    pub ty: Option<&'static str>,
    /// The one option that is not at its default, with its value.
    pub option: Option<(&'static str, &'static str)>,
}

impl std::fmt::Display for Use {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{} on {}", self.entities.join(" beside "), self.subject.name)?;
        self.ty.map_or(Ok(()), |ty| write!(out, " of {ty}"))?;
        self.option.map_or(Ok(()), |(name, value)| write!(out, " with {name}={value}"))
    }
}

#[derive(Clone, Default)]
pub struct Verdict {
    pub errors: Vec<String>,
    pub has_warning: bool,
}

impl Verdict {
    pub fn accepts(&self) -> bool {
        self.errors.is_empty()
    }
}

pub struct Language {
    pub model: Model,
    /// The types that a sample's entity may have. There are none if the sample fixes it.
    pub types: fn(&Subject) -> &'static [&'static str],
    pub has_siblings: fn(&Subject) -> bool,
    /// Further values that an integer argument may have, such as the names of constants.
    pub integers: &'static [&'static str],
    /// The values of options, other than the defaults, that the peer can be given too.
    pub options: &'static [(&'static str, &'static str)],
    /// The verdict of the code that attrgen generated.
    pub ours: fn(&Use) -> Verdict,
    /// The peer's program.
    pub peer: &'static str,
    /// The peer's verdict on each use. With `true`, it runs once for each.
    pub theirs: fn(&[&Use], bool) -> Fallible<Vec<Verdict>>,
    /// The text of the file that explains the differences.
    pub explanations: &'static str,
    /// How many uses a quick run takes.
    pub sample_size: usize,
}

impl Language {
    /// `None` if the peer is not installed.
    pub fn peer_version(&self) -> Fallible<Option<String>> {
        let output = match Command::new(self.peer).arg("--version").output() {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(None),
            output => output?,
        };
        let text = String::from_utf8(output.stdout)?;
        let version = text.split_whitespace().find(|word| word.starts_with(|first: char| first.is_ascii_digit()));
        Ok(Some(version.ok_or(format!("`{} --version` gave no version", self.peer))?.to_owned()))
    }
}

/// Does the jobs on every core, and gives their results in order.
pub fn in_parallel<J: Sync, R: Send>(jobs: &[J], run: impl Fn(&J) -> Fallible<R> + Sync) -> Fallible<Vec<R>> {
    let threads = std::thread::available_parallelism()?.get();
    let share = |first: usize| jobs.iter().skip(first).step_by(threads).map(&run).collect::<Fallible<Vec<R>>>();
    let mut shares = std::thread::scope(|scope| {
        let workers: Vec<_> = (0..threads).map(|first| scope.spawn(move || share(first))).collect();
        let results =
            workers.into_iter().map(|worker| Ok(worker.join().map_err(|_| "a worker panicked")??.into_iter()));
        results.collect::<Fallible<Vec<_>>>()
    })?;
    Ok((0..jobs.len()).filter_map(|at| shares[at % threads].next()).collect())
}

/// Defines `check` over the generated module `attrs`, whose types differ from spec to spec. It takes a group of
/// entities, each with its options and the text of its attributes, and `evaluate` replaces constants in an argument.
macro_rules! define_check {
    () => {
        fn check(
            case: &Use,
            entities: &[(attrs::Options, &str)],
            syntaxes: &[attrs::Syntax],
            evaluate: fn(&mut attrs::arguments::Argument),
        ) -> Verdict {
            let subject = attrs::Subject::from_name(case.subject.name).expect("the model is of the same spec");
            let (mut diagnostics, mut sets, mut options) = (Vec::new(), Vec::new(), entities[0].0.clone());
            if let Some((name, value)) = case.option {
                options.set(name, value).expect("the spec has the language's options");
            }
            for (own, text) in entities {
                options.hooks = own.hooks;
                let mut written = match attrs::parser::parse(syntaxes, text) {
                    Ok((written, "")) => written,
                    Ok((_, rest)) => {
                        return Verdict { errors: vec![format!("unexpected '{rest}'")], has_warning: false };
                    }
                    Err(error) => return Verdict { errors: vec![error.message], has_warning: false },
                };
                written.iter_mut().flat_map(|each| &mut each.arguments).for_each(evaluate);
                let attrs = written.iter().filter_map(|each| each.check(&options, subject, &(), &mut diagnostics));
                let declaration = attrs::Declaration { place: (), attrs: attrs.collect(), is_definition: true };
                sets.push(attrs::AttrSet::merge_on(&options, subject, [declaration], &mut diagnostics));
            }
            attrs::AttrSet::check_siblings(&options, &sets.iter().collect::<Vec<_>>(), &mut diagnostics);
            let has_warning = diagnostics.iter().any(|each| each.severity == attrs::Severity::Warning);
            let errors = diagnostics.into_iter().filter(|each| each.severity == attrs::Severity::Error);
            Verdict { errors: errors.map(|each| each.message).collect(), has_warning }
        }
    };
}
pub(crate) use define_check;
