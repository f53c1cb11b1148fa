//! Counts the agreement, and finds the explanation of each difference.

use regex_lite::Regex;
use serde::Deserialize;

use crate::language::{Fallible, Use, Verdict};

/// The least share of uses, in percent, on which the verdicts must agree.
const REQUIRED: f64 = 95.0;

pub struct Outcome<'a> {
    pub family: &'static str,
    pub case: &'a Use,
    pub ours: Verdict,
    pub theirs: Verdict,
}

impl Outcome<'_> {
    fn agrees(&self) -> bool {
        self.ours.accepts() == self.theirs.accepts()
    }
}

/// The line that the patterns of explanations see.
impl std::fmt::Display for Outcome<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (self.ours.errors.first(), self.theirs.errors.first()) {
            (None, None) => write!(out, "{}: both accept", self.case),
            (Some(_), Some(_)) => write!(out, "{}: both reject", self.case),
            (Some(error), None) => write!(out, "{}: we reject: {error}", self.case),
            (None, Some(error)) => write!(out, "{}: peer rejects: {}", self.case, error.replace('\n', " ")),
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Explanations {
    /// The version of the peer that they were written for.
    pub version: String,
    differences: Vec<Explanation>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Explanation {
    side: Side,
    why: String,
    patterns: Vec<String>,
}

/// Who departs from the language's specification.
#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Side {
    Peer,
    Attrgen,
    /// The specification leaves it open, or the fault is in other code than the attribute.
    Neither,
}

pub fn print_figures(outcomes: &[Outcome]) {
    let row = |name: &str, is_counted: &dyn Fn(&Outcome) -> bool| {
        let counted: Vec<&Outcome> = outcomes.iter().filter(|each| is_counted(each)).collect();
        let accepted = counted.iter().filter(|each| each.theirs.accepts()).count();
        let agreed = counted.iter().filter(|each| each.agrees()).count();
        println!("{name:<14}{:>6}{accepted:>14}{agreed:>8}{:>7.1}%", counted.len(), percent(agreed, counted.len()));
    };
    println!("{:<14}{:>6}{:>14}{:>8}", "", "uses", "peer accepts", "agreed");
    let mut families: Vec<&str> = outcomes.iter().map(|each| each.family).collect();
    families.sort_unstable();
    families.dedup();
    families.into_iter().for_each(|family| row(family, &|each| each.family == family));
    row("peer accepts", &|each| each.theirs.accepts());
    row("peer rejects", &|each| !each.theirs.accepts());
    row("all", &|_| true);
    let accepted: Vec<&Outcome> = outcomes.iter().filter(|each| each.ours.accepts() && each.theirs.accepts()).collect();
    let count =
        |warns| accepted.iter().filter(|each| (each.ours.has_warning, each.theirs.has_warning) == warns).count();
    let [neither, both, we, peer] = [(false, false), (true, true), (true, false), (false, true)].map(count);
    println!(
        "Where both accept: neither warns on {neither}, both on {both}, only we on {we}, only the peer on {peer}."
    );
}

/// Prints the explanations with their counts, and gives what is wrong. Only all the uses show a pattern to be stale.
pub fn explain(outcomes: &[Outcome], explanations: &Explanations, is_complete: bool) -> Fallible<Vec<String>> {
    let mut lines: Vec<String> = outcomes.iter().filter(|each| !each.agrees()).map(Outcome::to_string).collect();
    let mut faults = Vec::new();
    let agreement = percent(outcomes.len() - lines.len(), outcomes.len());
    // A sample may fall short by chance, so it is allowed two standard errors.
    let margin = if is_complete { 0.0 } else { 2.0 * (REQUIRED * (100.0 - REQUIRED) / outcomes.len() as f64).sqrt() };
    if agreement + margin < REQUIRED {
        faults.push(format!("the agreement is {agreement:.1}%, below {REQUIRED}%"));
    }
    for Explanation { side, why, patterns } in &explanations.differences {
        let before = lines.len();
        for pattern in patterns {
            let (regex, left) = (Regex::new(pattern)?, lines.len());
            lines.retain(|line| !regex.is_match(line));
            faults.extend((is_complete && lines.len() == left).then(|| format!("explains nothing: {pattern}")));
        }
        println!("{:>4} {side:?}: {why}", before - lines.len());
    }
    faults.extend(lines.iter().map(|line| format!("unexplained: {line}")));
    Ok(faults)
}

fn percent(part: usize, whole: usize) -> f64 {
    100.0 * part as f64 / whole.max(1) as f64
}
