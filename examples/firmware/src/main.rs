//! Prints how each task of a program is started: `cargo run -p firmware-example -- sensor.fw [KERNEL]`.
//!
//! Each line of a program is `@attribute(args)... task|routine NAME: CALLEE...`.

use std::error::Error;
use std::process::ExitCode;

use attrs::{AttrSet, BootTarget, CallGraph, Declaration, Diagnostic, Hooks, Options, Severity, Subject, Syntax};

mod attrs {
    include!(concat!(env!("OUT_DIR"), "/attrs.rs"));
}

/// Places are line numbers.
type Diagnostics = Vec<Diagnostic<usize>>;

struct Routine<'a> {
    name: &'a str,
    subject: Subject,
    attrs: AttrSet<usize>,
    calls: Vec<&'a str>,
}

struct Program<'a>(Vec<Routine<'a>>);

impl CallGraph for Program<'_> {
    type Node = usize;
    type Place = usize;

    fn attrs(&self, node: usize) -> Option<&AttrSet<usize>> {
        Some(&self.0[node].attrs)
    }

    fn callees(&self, node: usize) -> Vec<usize> {
        self.0[node].calls.iter().filter_map(|call| self.0.iter().position(|routine| routine.name == *call)).collect()
    }

    fn name(&self, node: usize) -> String {
        self.0[node].name.into()
    }
}

fn parse<'a>(options: &Options, text: &'a str, line: usize, diagnostics: &mut Diagnostics) -> Option<Routine<'a>> {
    let (written, rest) = attrs::parser::parse(&[Syntax::Standard], text).ok()?;
    let (head, calls) = rest.split_once(':')?;
    let (subject, name) = head.split_once(' ')?;
    let subject = Subject::from_name(subject)?;
    let attrs = written.iter().filter_map(|each| each.check(options, subject, &line, diagnostics)).collect();
    let attrs = AttrSet::merge(options, [Declaration { place: line, attrs, is_definition: true }], diagnostics);
    Some(Routine { name, subject, attrs, calls: calls.split_whitespace().collect() })
}

#[derive(Debug)]
struct Board;

impl Hooks for Board {
    fn is_fitted(&self, peripheral: &str) -> bool {
        ["adc", "radio"].contains(&peripheral)
    }
}

struct Listing;

impl BootTarget for Listing {
    fn power_on(&mut self, peripheral: &str) {
        println!("  power on {peripheral}");
    }

    fn reserve_stack(&mut self, bytes: i128) {
        println!("  reserve {bytes} bytes of stack");
    }

    fn set_priority(&mut self, level: i128) {
        println!("  run at priority {level}");
    }
}

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let mut args = std::env::args().skip(1);
    let source = std::fs::read_to_string(args.next().ok_or("usage: firmware-example PROGRAM [KERNEL]")?)?;
    let mut options = Options::new(&Board);
    args.try_for_each(|kernel| options.set("kernel", &kernel))?;

    let mut diagnostics = Diagnostics::new();
    let routine =
        |(line, text)| parse(&options, text, line, &mut diagnostics).ok_or(format!("cannot parse line {line}"));
    let program = Program((1..).zip(source.lines()).map(routine).collect::<Result<_, _>>()?);
    for (node, task) in program.0.iter().enumerate().filter(|(_, routine)| routine.subject == Subject::Task) {
        let collection = attrs::collect(&options, &program, node, &[node], &(node + 1));
        println!("{}:", task.name);
        attrs::lower_boot(&options, &collection.attrs(), &mut Listing);
        diagnostics.extend(collection.diagnostics);
    }
    for Diagnostic { place, severity, message, notes, .. } in &diagnostics {
        println!("line {place}: {severity:?}: {message}");
        notes.iter().for_each(|(line, note)| println!("  line {line}: {note}"));
    }
    Ok(u8::from(diagnostics.iter().any(|each| each.severity == Severity::Error)).into())
}
