//! Step 1, scan: finds the specs' attributes in preprocessed text, and what each is attached to.

pub mod function;
pub mod identity;
mod specifier;
mod subject;

pub use specifier::skip_back as before_specifiers;
pub use subject::{ObjectKind, Target, class_key};

use crate::{
    diagnostic::{Diagnostic, Reporter},
    source::{Author, Source, Tokens},
};
use generated::{ArgType, AttrKind, Options, Problem, Role, Spelling, Subject, Syntax};
use specifier::Written;
use std::{
    collections::{HashMap, HashSet},
    ops::Range,
    sync::LazyLock,
};

/// The attributes of one file.
#[derive(Default)]
pub struct Scan {
    /// The tokens of every attribute that the specs define, including those that were rejected or are ignored. The
    /// rewriter erases them all, since Clang does not know them.
    pub written: Vec<Range<usize>>,
    /// In source order. A declaration's index is its *site*, by which the IR refers to it.
    pub declarations: Vec<Declaration>,
    /// The tokens of each use of an [`UNWANTED`] attribute, which the rewriter erases too.
    pub hiding: Vec<Range<usize>>,
    /// Whether any of `written` is on something other than a loop.
    has_other_subjects: bool,
    /// Whether any function is declared `SYCL_EXTERNAL`.
    pub has_external: bool,
}

/// A declaration or statement that has attributes from the specs.
pub struct Declaration {
    pub target: Target,
    /// The first token of the specifier before which the rewriter puts its annotation. A `[[...]]` specifier is
    /// preferred to an `__attribute__((...))`.
    pub specifier: usize,
    /// Never empty.
    pub attributes: Vec<Occurrence>,
}

/// An attribute that has passed the checks that need no values.
pub struct Occurrence {
    pub spelling: &'static Spelling,
    pub kind: AttrKind,
    /// Its first token.
    pub token: usize,
    pub args: Vec<Argument>,
    /// Whether a function's first declaration must have it too.
    pub must_be_first: bool,
}

pub struct Argument {
    /// Without the `...` of a pack expansion.
    pub tokens: Range<usize>,
    pub is_pack: bool,
    pub form: Form,
}

/// How an argument gets its value.
pub enum Form {
    Int,
    /// A constant of this enumeration.
    Enum(&'static str),
    Type,
    /// A constant of any integer or enumeration type.
    Label,
    /// Any expression, such as a variable's name. Clang only checks it, and its value is this text.
    Expression(String),
    /// An identifier or a string. The scanner has its value already, so Clang need not evaluate it.
    Word(String),
}

impl Declaration {
    /// Whether the rewriter must add an annotation (see `rewrite/carrier.rs`). A function or a loop needs one so
    /// that its attributes can be found in the IR. Anything else needs one only if Clang has arguments to evaluate.
    pub fn has_carrier(&self) -> bool {
        let mut args = self.attributes.iter().flat_map(|attribute| &attribute.args);
        self.target.is_function() || self.target.is_loop() || !args.all(|arg| matches!(arg.form, Form::Word(_)))
    }
}

impl Scan {
    /// The declarations that have an attribute with a role, each with that attribute.
    pub fn with_role(&self, role: Role) -> impl Iterator<Item = (&Declaration, &Occurrence)> {
        let marked = self.declarations.iter().flat_map(|each| each.attributes.iter().map(move |found| (each, found)));
        marked.filter(move |(_, attribute)| attribute.kind.role() == Some(role))
    }

    /// Whether the file is plain C++, which Clang can compile as it is.
    pub fn is_plain(&self) -> bool {
        self.written.is_empty() && !self.has_external
    }

    /// Whether it is plain but for attributes of loops, which do nothing in a file that has no device code.
    pub fn is_plain_but_for_loops(&self) -> bool {
        !self.has_other_subjects && !self.has_external
    }
}

/// Attributes of Clang's that are erased. `nodebug` would remove debug information that attrcc reads. The `opencl_*`
/// ones put a pointer or a format string into an address space, which gives it a type of its own, whereas attrcc's
/// device code uses plain pointers for all memory.
const UNWANTED: [&str; 8] = [
    "nodebug",
    "opencl_constant",
    "opencl_generic",
    "opencl_global",
    "opencl_global_device",
    "opencl_global_host",
    "opencl_local",
    "opencl_private",
];

/// The name of every spelling. Most specifiers mention none of these, and are skipped without being parsed.
static NAMES: LazyLock<HashSet<&str>> =
    LazyLock::new(|| Spelling::all().iter().map(|spelling| spelling.name).collect());

fn find(options: &Options, is_gnu: bool, namespace: Option<&str>, name: &str) -> Option<&'static Spelling> {
    let (syntax, name) = if is_gnu { (Syntax::Gnu, without_underscores(name)) } else { (Syntax::Standard, name) };
    Spelling::find(options, syntax, namespace.unwrap_or_default(), name)
}

/// A GNU attribute may be written `__name__`.
fn without_underscores(name: &str) -> &str {
    name.strip_prefix("__").and_then(|rest| rest.strip_suffix("__")).unwrap_or(name)
}

/// Whether the specs have an attribute that is written like this.
pub fn is_spelling(is_gnu: bool, namespace: Option<&str>, name: &str) -> bool {
    find(&Options::default(), is_gnu, namespace, name).is_some()
}

/// Scans a file, and reports the faults that need no values: in spelling, subject, count and availability.
pub fn scan(source: &Source, options: &Options, reporter: &Reporter) -> Scan {
    let tokens = &source.tokens;
    let mut scan = Scan::default();
    let mut sites: HashMap<Target, usize> = HashMap::new();
    let mut next = 0;
    while tokens.indices().contains(&next) {
        let first = next;
        let last = specifier::end_of(tokens, first);
        next = last.unwrap_or(first) + 1;
        let Some(last) = last else { continue };
        scan.has_external |= is_external(tokens, first);
        let words = || (first..last).map(|at| without_underscores(tokens.get(at)));
        if words().any(|word| UNWANTED.contains(&word)) && source.lines.stretch(first).author != Author::Toolchain {
            let hides = |written: &Written| UNWANTED.contains(&without_underscores(written.name));
            scan.hiding.extend(specifier::parse(tokens, first, last).into_iter().filter(hides).map(|each| each.tokens));
        }
        if !words().any(|word| NAMES.contains(word)) {
            continue;
        }
        let target = subject::classify(tokens, first, last);
        for written in specifier::parse(tokens, first, last) {
            let Some(spelling) = find(options, written.is_gnu, written.namespace, written.name) else { continue };
            scan.written.push(written.tokens.clone());
            scan.has_other_subjects |= !target.is_loop();
            let Some(occurrence) = check(source, options, spelling, &written, target, reporter) else { continue };
            scan.has_external |= occurrence.kind.role() == Some(Role::External);
            let site = *sites.entry(target).or_insert_with(|| {
                scan.declarations.push(Declaration { target, specifier: first, attributes: Vec::new() });
                scan.declarations.len() - 1
            });
            let declaration = &mut scan.declarations[site];
            if tokens.is_word(declaration.specifier) && !written.is_gnu {
                declaration.specifier = first;
            }
            declaration.attributes.push(occurrence);
        }
    }
    scan
}

/// Whether a specifier is what the prelude's `SYCL_EXTERNAL` expands to.
fn is_external(tokens: &Tokens, first: usize) -> bool {
    tokens.get(first + 3) == "annotate" && tokens.written(first + 5) == "\"attrcc.external\""
}

/// Checks one use of an attribute and reads its arguments. Returns `None` if the attribute is to be dropped.
fn check(
    source: &Source,
    options: &Options,
    spelling: &'static Spelling,
    written: &Written,
    target: Target,
    reporter: &Reporter,
) -> Option<Occurrence> {
    let (tokens, token) = (&source.tokens, written.tokens.start);
    let has_pack = written.args.iter().any(|arg| is_pack(tokens, arg));
    let mut diagnostics = Vec::new();
    let count = (!has_pack).then_some(written.args.len());
    let keep = spelling.check_use(options, subject(target), count, &source.place(token), &mut diagnostics);
    reporter.report_all(diagnostics);
    if !keep {
        return None;
    }
    let argument = |(index, range): (usize, &Range<usize>)| {
        let found = argument(tokens, spelling.kind.param(index)?.ty, range, target);
        let complain = |wanted: &&str| {
            let message = format!("argument {} of '{spelling}' must be {wanted}", index + 1);
            reporter.report(Diagnostic::new(Problem::AttributeArgument, source.place(range.start), message));
        };
        found.inspect_err(complain).ok()
    };
    let args = written.args.iter().enumerate().map(argument).collect::<Option<_>>()?;
    Some(Occurrence { spelling, kind: spelling.kind, token, args, must_be_first: spelling.must_be_first(options) })
}

fn is_pack(tokens: &Tokens, argument: &Range<usize>) -> bool {
    argument.len() > 1 && tokens.get(argument.end - 1) == "..."
}

/// Reads an argument, or says what it must be.
fn argument(tokens: &Tokens, ty: ArgType, range: &Range<usize>, target: Target) -> Result<Argument, &'static str> {
    let is_pack = is_pack(tokens, range);
    let text = tokens.written(range.start);
    let quoted = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let word = quoted.or(tokens.is_word(range.start).then_some(&text)).filter(|_| range.len() == 1);
    let form = match (ty, word) {
        _ if range.is_empty() => return Err("given"),
        // Variables are in scope at a loop, and its attributes may speak of them.
        (ArgType::Label, _) if target.is_loop() => Form::Expression(tokens.joined(range.clone())),
        (ArgType::Word(_) | ArgType::Label, Some(word)) => Form::Word(word.to_owned()),
        (ArgType::Word(_), None) => return Err("an identifier or a string"),
        (ArgType::Label, None) => Form::Label,
        (ArgType::Int, _) => Form::Int,
        (ArgType::Type, _) => Form::Type,
        (ArgType::Enum { source_type, .. }, _) => Form::Enum(source_type),
    };
    Ok(Argument { tokens: range.start..range.end - usize::from(is_pack), is_pack, form })
}

pub fn subject(target: Target) -> Subject {
    match target {
        Target::Function { .. } | Target::Lambda { .. } => Subject::Function,
        Target::Class { .. } => Subject::Class,
        Target::Loop { .. } => Subject::Loop,
        Target::Object { kind: ObjectKind::Global, .. } => Subject::GlobalVariable,
        Target::Object { kind: ObjectKind::Local, .. } => Subject::Variable,
        Target::Object { kind: ObjectKind::Field, .. } => Subject::Field,
        Target::Object { kind: ObjectKind::Parameter, .. } => Subject::Parameter,
        Target::Statement { .. } => Subject::Statement,
        Target::Other { .. } => Subject::Other,
    }
}
