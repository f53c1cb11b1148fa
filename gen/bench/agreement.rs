//! Gives the generated code's verdict on uses of attributes. `agreement.py` compiles it against an imported spec.
//!
//! Each argument is `option=value`. Each line of the input is a syntax, a subject and an attribute's text, with tabs
//! between them. Each line of the output is the attribute's name and its faults, or `-` if the options have none such.

use std::error::Error;

use attrs::{Options, Spelling, Subject, Syntax, parser};

fn verdict(options: &Options, line: &str) -> Result<String, Box<dyn Error>> {
    let [syntax, subject, text] = line.split('\t').collect::<Vec<_>>()[..] else { Err("expected three columns")? };
    let syntax = Syntax::from_name(syntax).ok_or("unknown syntax")?;
    let subject = Subject::from_name(subject).ok_or("unknown subject")?;
    let written = parser::parse(&[syntax], text)?.0.pop().ok_or("expected an attribute")?;
    let spelling = Spelling::find(options, syntax, &written.namespace, &written.name);
    let Some(spelling) = spelling.filter(|spelling| spelling.kind.ignored(options).is_none()) else {
        return Ok("-".into());
    };
    // Both steps are always taken, so that a use with two faults shows both.
    let (mut words, mut diagnostics) = (vec![spelling.kind.name()], Vec::new());
    spelling.check_use(options, subject, Some(written.arguments.len()), &(), &mut diagnostics);
    spelling.kind.check_arguments(options, &written.arguments, &(), &mut diagnostics);
    words.extend(diagnostics.iter().map(|diagnostic| match diagnostic.name {
        // The options have the attribute, so only its subject can have it ignored.
        "attribute-subject" | "ignored-attribute" => "subject",
        "attribute-argument-count" => "count",
        _ => "other",
    }));
    Ok(words.join(" "))
}

fn main() -> Result<(), Box<dyn Error>> {
    let mut options = Options::default();
    for argument in std::env::args().skip(1) {
        let (name, value) = argument.split_once('=').ok_or("expected option=value")?;
        options.set(name, value)?;
    }
    for line in std::io::stdin().lines() {
        let line = line?;
        println!("{}", verdict(&options, &line).map_err(|error| format!("{line}: {error}"))?);
    }
    Ok(())
}
