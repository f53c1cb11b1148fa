// A compiler for the programs of these tests. It is included beside a module `attrs` that was generated from a spec with
// the subjects, targets and hook of `compile/language.toml`. It reads these lines, and prints all that the checks give:
//
//     program OPTION=VALUE...           begins a program
//     entity SUBJECT GROUP CALLEE...    entities are numbered from 0; those of one group are siblings; 0 is the root
//     declaration TEXT                  the attributes on one declaration of the last entity; or `definition TEXT`
//     end

use attrs::{AttrSet, CallGraph, Declaration, Diagnostic, Found, Options, Subject, Syntax};

/// A line of the program, counted from `program`, and a byte of its text.
type Place = (usize, usize);

struct Entity {
    subject: Subject,
    group: usize,
    callees: Vec<usize>,
    declarations: Vec<Declaration<Place>>,
}

struct Graph<'a>(&'a [Entity], &'a [AttrSet<Place>]);

impl CallGraph for Graph<'_> {
    type Node = usize;
    type Place = Place;

    fn attrs(&self, node: usize) -> Option<&AttrSet<Place>> {
        self.1.get(node)
    }

    fn callees(&self, node: usize) -> Vec<usize> {
        self.0[node].callees.clone()
    }

    fn name(&self, node: usize) -> String {
        format!("f{node}")
    }
}

#[derive(Debug)]
struct Tests;

impl attrs::Hooks for Tests {
    fn accepts(&self, texts: &[String], weight: f64) -> bool {
        (texts.len() as f64) < 2.0 + weight
    }
}

/// Adds lines to the output.
struct Printer(String);

impl Printer {
    fn line(&mut self, text: String) {
        self.0 += &(text + "\n");
    }

    fn found(&mut self, what: &str, found: &Found<usize, Place>) {
        let path: Vec<String> = found.path.iter().map(usize::to_string).collect();
        self.line(format!("{what} {} at {}:{} by {}", found.attr, found.place.0, found.place.1, path.join(" ")));
    }
}

impl attrs::CodeTarget for Printer {
    fn number(&mut self, name: &str, value: i128) {
        self.line(format!("effect number {name} {value}"));
    }

    fn numbers(&mut self, values: &[i128]) {
        self.line(format!("effect numbers{}", values.iter().map(|value| format!(" {value}")).collect::<String>()));
    }

    fn texts(&mut self, values: &[String]) {
        self.line(format!("effect texts{}", values.iter().map(|value| format!(" <{value}>")).collect::<String>()));
    }

    fn real(&mut self, value: f64) {
        self.line(format!("effect real {}", value.to_bits()));
    }

    fn mark(&mut self, name: &str) {
        self.line(format!("record {name}"));
    }
}

impl attrs::LocalTarget for Printer {
    fn note(&mut self, text: &str, flag: bool) {
        self.line(format!("effect note <{text}> {flag}"));
    }
}

fn declare(
    options: &Options,
    subject: Subject,
    line: usize,
    text: &str,
    out: &mut Printer,
    diagnostics: &mut Vec<Diagnostic<Place>>,
) -> Vec<attrs::Placed<Place>> {
    let (written, rest) = match attrs::parser::parse(Syntax::ALL, text) {
        Ok(parsed) => parsed,
        Err(error) => {
            out.line(format!("Error syntax {line}:{} {error}", error.offset));
            return Vec::new();
        }
    };
    if !rest.is_empty() {
        out.line(format!("rest {rest}"));
    }
    let mut placed = Vec::new();
    for each in written {
        let (place, before) = ((line, each.span.start), diagnostics.len());
        placed.extend(each.check(options, subject, &place, diagnostics));
        // A use that is dropped for its subject or the options gets no diagnostic for its arguments.
        if diagnostics[before..].iter().any(|diagnostic| diagnostic.name == "ignored-attribute") {
            let kind = attrs::Spelling::find(options, each.syntax, &each.namespace, &each.name).unwrap().kind;
            if kind.check_arguments(options, &each.arguments, &place, &mut Vec::new()).is_none() {
                out.line("malformed".into());
            }
        }
    }
    placed
}

fn finish(options: &Options, entities: &[Entity], out: &mut Printer, mut diagnostics: Vec<Diagnostic<Place>>) {
    let mut sets = Vec::new();
    for (index, entity) in entities.iter().enumerate() {
        let set = AttrSet::merge_on(options, entity.subject, entity.declarations.clone(), &mut diagnostics);
        out.line(format!("entity {index}"));
        for placed in set.iter() {
            let mut faults = Vec::new();
            let resolved =
                placed.attr.resolve(options, |text| (text == "N").then_some(300), &placed.place, &mut faults);
            let resolved = resolved.map_or_else(|| faults[0].message.clone(), |attr| attr.to_string());
            out.line(format!("kept {}, then {resolved}", placed.attr));
        }
        attrs::lower_local(options, entity.subject, &set.attrs(), out);
        sets.push(set);
    }
    for group in 0..2 {
        let siblings: Vec<_> =
            entities.iter().zip(&sets).filter(|(entity, _)| entity.group == group).map(|both| both.1).collect();
        AttrSet::check_siblings(options, &siblings, &mut diagnostics);
    }
    let collection = attrs::collect(options, &Graph(entities, &sets), 0, &[0], &(0, 0));
    out.line("root".into());
    collection.arrived.iter().for_each(|found| out.found("arrived", found));
    for (found, rule) in &collection.dropped {
        out.found(&format!("dropped ({}; {})", rule.text, rule.origin), found);
    }
    attrs::lower_code(options, &collection.attrs(), out);
    for Diagnostic { name, severity, message, place, notes } in diagnostics.iter().chain(&collection.diagnostics) {
        out.line(format!("{severity:?} {name} {}:{} {message}", place.0, place.1));
        notes.iter().for_each(|(place, note)| out.line(format!("  note {}:{} {note}", place.0, place.1)));
    }
    out.line("end".into());
}

fn main() {
    let (input, mut out) = (std::io::read_to_string(std::io::stdin()).unwrap(), Printer(String::new()));
    for program in input.split_terminator("\nend\n") {
        let (mut options, mut entities, mut diagnostics) = (Options::new(&Tests), Vec::<Entity>::new(), Vec::new());
        for (line, text) in program.split('\n').enumerate() {
            let (command, rest) = text.split_once(' ').unwrap_or((text, ""));
            let mut words = rest.split_whitespace();
            match command {
                "program" => words
                    .filter_map(|word| word.split_once('='))
                    .for_each(|(name, value)| options.set(name, value).unwrap()),
                "entity" => {
                    let subject = Subject::from_name(words.next().unwrap()).unwrap();
                    let mut numbers = words.map(|word| word.parse().unwrap());
                    entities.push(Entity {
                        subject,
                        group: numbers.next().unwrap(),
                        callees: numbers.collect(),
                        declarations: Vec::new(),
                    });
                }
                _ => {
                    let entity = entities.last_mut().unwrap();
                    let attrs = declare(&options, entity.subject, line, rest, &mut out, &mut diagnostics);
                    entity.declarations.push(Declaration {
                        place: (line, 0),
                        attrs,
                        is_definition: command == "definition",
                    });
                }
            }
        }
        finish(&options, &entities, &mut out, diagnostics);
    }
    print!("{}", out.0);
}
