//! Compares the verdicts of an example spec with those of a real compiler, on uses that are made from the spec.

mod inputs;
mod language;
mod model;
mod report;
mod rust;
mod uses;
mod wgsl;

use std::process::ExitCode;

use language::{Fallible, Use};
use report::{Explanations, Outcome};

const USAGE: &str = "usage: agreement wgsl|rust [--all] [--singly] [--list]
  --all     every use, in place of a seeded sample
  --singly  one run of the peer for each use
  --list    prints each use with its verdicts";

fn main() -> ExitCode {
    run().unwrap_or_else(|error| {
        eprintln!("{error}");
        ExitCode::from(2)
    })
}

fn run() -> Fallible<ExitCode> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let (language, flags) = match args.split_first() {
        Some((name, flags)) if name == "wgsl" => (&wgsl::WGSL, flags),
        Some((name, flags)) if name == "rust" => (&rust::RUST, flags),
        _ => return Err(USAGE.into()),
    };
    let given @ [takes_all, runs_singly, lists] =
        ["--all", "--singly", "--list"].map(|flag| flags.contains(&flag.into()));
    if given.into_iter().filter(|&is_given| is_given).count() != flags.len() {
        return Err(USAGE.into());
    }
    let explanations: Explanations = toml::from_str(language.explanations)?;
    let Some(version) = language.peer_version()? else {
        println!("skipped: {} is not installed", language.peer);
        return Ok(ExitCode::SUCCESS);
    };

    let mut uses = uses::generate(language);
    if !takes_all {
        fastrand::Rng::with_seed(0).shuffle(&mut uses);
        uses.truncate(language.sample_size);
    }
    let cases: Vec<&Use> = uses.iter().map(|(_, case)| case).collect();
    let verdicts = (language.theirs)(&cases, runs_singly)?;
    let outcome = |((family, case), theirs)| Outcome { family, case, ours: (language.ours)(case), theirs };
    let outcomes: Vec<Outcome> = uses.iter().map(|(family, case)| (*family, case)).zip(verdicts).map(outcome).collect();

    if lists {
        for each in &outcomes {
            let note = |has_warning, text| if has_warning { text } else { "" };
            println!(
                "{each}{}{}",
                note(each.ours.has_warning, "; we warn"),
                note(each.theirs.has_warning, "; peer warns")
            );
        }
    }
    println!("{} {version}", language.peer);
    report::print_figures(&outcomes);
    let faults = report::explain(&outcomes, &explanations, takes_all)?;
    faults.iter().for_each(|fault| println!("{fault}"));
    if version != explanations.version {
        println!(
            "skipped: the explanations are for {} {}, so nothing is demanded",
            language.peer, explanations.version
        );
        return Ok(ExitCode::SUCCESS);
    }
    Ok(u8::from(!faults.is_empty()).into())
}
