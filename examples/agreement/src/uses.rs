//! Makes uses from a spec. Nothing here knows a language, an attribute or the peer's verdicts.

use std::collections::HashSet;

use crate::inputs::Level;
use crate::language::{Language, Use};
use crate::model::{Attr, Spelling, Subject};

/// How many of a spelling's valid inputs are combined with each other in repeats, and between siblings.
const COMBINED: usize = 5;

/// How many uses have two attributes. There are too many combinations to try them all.
const PAIRS: usize = 1000;

/// Every distinct use, with the name of the family that first made it.
pub fn generate(language: &Language) -> Vec<(&'static str, Use)> {
    let mut generator = Generator { language, demanded: Vec::new(), uses: Vec::new(), seen: HashSet::new() };
    let attrs = language.model.attrs.iter();
    let spellings = attrs.flat_map(|attr| attr.spellings.iter().map(move |spelling| (attr, spelling)));
    let spelled: Vec<Spelled> = spellings.map(|(attr, spelling)| generator.spell(attr, spelling)).collect();
    generator.find_demands(&spelled);
    let placed: Vec<Vec<Placed>> = spelled.iter().map(|each| generator.on_every_subject(each)).collect();
    for (each, places) in spelled.iter().zip(&placed) {
        generator.vary_arguments(each, places);
    }
    generator.pair(&spelled);
    generator.make_siblings(&spelled);
    generator.vary_types();
    generator.vary_options(&placed);
    generator.uses
}

/// A spelling, and its text with each well-formed input.
struct Spelled {
    attr: &'static Attr,
    spelling: &'static Spelling,
    texts: Vec<String>,
}

/// An attribute's text on a subject, beside the other attributes and in the type that suit it best.
#[derive(Clone)]
struct Placed {
    attr: &'static Attr,
    text: String,
    companions: Vec<String>,
    case: Use,
    /// The number of errors, and whether there is a warning.
    faults: (usize, bool),
}

impl Placed {
    fn is_valid(&self) -> bool {
        self.faults.0 == 0
    }

    /// The same use with another text in the place of the attribute's.
    fn with(&self, text: &str) -> Use {
        let texts: Vec<&str> = self.companions.iter().map(String::as_str).chain([text]).collect();
        Use { entities: vec![texts.join(" ")], ..self.case.clone() }
    }
}

struct Generator<'a> {
    language: &'a Language,
    /// For each subject that is not valid bare, the attributes that make it so.
    demanded: Vec<Placed>,
    uses: Vec<(&'static str, Use)>,
    seen: HashSet<String>,
}

impl Generator<'_> {
    fn add(&mut self, family: &'static str, case: Use) {
        if self.seen.insert(case.to_string()) {
            self.uses.push((family, case));
        }
    }

    fn accepts(&self, case: &Use) -> bool {
        (self.language.ours)(case).accepts()
    }

    fn spell(&self, attr: &'static Attr, spelling: &'static Spelling) -> Spelled {
        let inputs = Level::new(attr.params, self.language.integers).well_formed();
        Spelled { attr, spelling, texts: inputs.iter().map(|input| spelling.write(input)).collect() }
    }

    fn find_demands(&mut self, spelled: &[Spelled]) {
        for subject in self.language.model.subjects {
            let ty = (self.language.types)(subject).first().copied();
            let bare = Use { subject, entities: vec![String::new()], ty, option: None };
            if !self.accepts(&bare) {
                let fitting = spelled.iter().filter(|each| each.attr.applies_to(subject));
                let demand = fitting.map(|each| self.place_any(each, subject)).find(Placed::is_valid);
                self.demanded.extend(demand);
            }
            self.add("subjects", bare);
        }
    }

    /// Chooses the companions and the type with which a text has the fewest faults.
    fn place(&self, attr: &'static Attr, text: &str, subject: &'static Subject) -> Placed {
        let mut companies = vec![Vec::new()];
        if attr.applies_to(subject) {
            for required in self.required(attr) {
                let texts = self.spell(required, &required.spellings[0]).texts;
                let extend = |company: &Vec<String>, text: &String| [&company[..], std::slice::from_ref(text)].concat();
                companies = companies.iter().flat_map(|each| texts.iter().map(|text| extend(each, text))).collect();
            }
        }
        let mut demands = self.demanded.iter().filter(|demand| demand.case.subject.name == subject.name);
        if let Some(demand) = demands.find(|demand| demand.attr.name != attr.name) {
            let mut company = demand.companions.clone();
            company.push(demand.text.clone());
            companies.push([&company[..], &companies[0]].concat());
        }
        let types = (self.language.types)(subject);
        let settings = companies.iter().flat_map(|company| (0..types.len().max(1)).map(move |at| (company, at)));
        best(settings.map(|(company, at)| {
            let case = Use { subject, entities: Vec::new(), ty: types.get(at).copied(), option: None };
            let mut placed =
                Placed { attr, text: text.to_owned(), companions: company.clone(), case, faults: (0, false) };
            placed.case = placed.with(text);
            let verdict = (self.language.ours)(&placed.case);
            Placed { faults: (verdict.errors.len(), verdict.has_warning), ..placed }
        }))
    }

    /// The other attributes that one requires, directly or not.
    fn required(&self, attr: &'static Attr) -> Vec<&'static Attr> {
        let mut found = vec![attr];
        while let Some(next) = self.language.model.attrs.iter().find(|other| {
            found.iter().any(|each| each.requires.contains(&other.name))
                && found.iter().all(|each| each.name != other.name)
        }) {
            found.push(next);
        }
        found.split_off(1)
    }

    /// Chooses the input too.
    fn place_any(&self, spelled: &Spelled, subject: &'static Subject) -> Placed {
        best(spelled.texts.iter().map(|text| self.place(spelled.attr, text, subject)))
    }

    /// Gives the uses on the subjects that the attribute is for.
    fn on_every_subject(&mut self, spelled: &Spelled) -> Vec<Placed> {
        let (own, others): (Vec<_>, Vec<_>) =
            self.language.model.subjects.iter().partition(|subject| spelled.attr.applies_to(subject));
        let places: Vec<Placed> = own.into_iter().map(|subject| self.place_any(spelled, subject)).collect();
        let text = home(&places).map_or(&spelled.texts[0], |home| &home.text);
        let misplaced: Vec<Placed> =
            others.into_iter().map(|subject| self.place(spelled.attr, text, subject)).collect();
        for placed in places.iter().cloned().chain(misplaced) {
            self.add("subjects", placed.case.clone());
            self.add("subjects", Use { entities: vec![placed.text], ..placed.case });
        }
        places
    }

    fn vary_arguments(&mut self, spelled: &Spelled, places: &[Placed]) {
        let Some(home) = home(places) else { return };
        let (attr, spelling) = (spelled.attr, spelled.spelling);
        // Where a constraint relates the attribute to its subject, each input is tried on each subject.
        let sees_subject = self.constraints_on(attr).any(|holds| holds.contains("on("));
        for place in if sees_subject { places } else { std::slice::from_ref(home) } {
            for text in &spelled.texts {
                self.add("arguments", self.place(attr, text, place.case.subject).case);
            }
        }
        let is_valid = |input: &str| self.place(attr, &spelling.write(input), home.case.subject).is_valid();
        for (family, input) in Level::new(attr.params, self.language.integers).changed(&is_valid) {
            self.add(family, self.place_changed(home, &spelling.write(&input)));
        }
        let (opening, closing) = spelling.form.split_once("{}").unwrap_or_default();
        let inner = &home.text[opening.len()..home.text.len() - closing.len()];
        for form in self.language.model.forms {
            self.add("ways", home.with(&form.replacen("{}", inner, 1)));
        }
        self.add("ways", home.with(&home.text.replacen(spelling.name, &format!("{}s", spelling.name), 1)));

        let valid: Vec<&String> = spelled.texts.iter().filter(|text| self.accepts(&home.with(text))).collect();
        for (first, second) in pairs(&valid[..valid.len().min(COMBINED)]) {
            self.add("repeats", home.with(&format!("{first} {second}")));
        }
    }

    /// A changed text keeps the companions and the type of its home, unless others make it valid.
    fn place_changed(&self, home: &Placed, text: &str) -> Use {
        let placed = self.place(home.attr, text, home.case.subject);
        if placed.is_valid() { placed.case } else { home.with(text) }
    }

    fn constraints_on(&self, attr: &'static Attr) -> impl Iterator<Item = &'static str> + use<> {
        self.language.model.constraints.iter().filter(|each| each.attrs.contains(&attr.name)).map(|each| each.holds)
    }

    /// The valid uses of a spelling on a subject, one for each input.
    fn valid_on(&self, spelled: &Spelled, subject: &'static Subject) -> Vec<Placed> {
        let texts = spelled.texts.iter().filter(|_| spelled.attr.applies_to(subject));
        texts.map(|text| self.place(spelled.attr, text, subject)).filter(Placed::is_valid).collect()
    }

    /// Two spellings together, where each is valid by itself. Every two take turns, with a random subject and inputs.
    fn pair(&mut self, spelled: &[Spelled]) {
        let subjects = self.language.model.subjects;
        let on_each = |each| subjects.iter().map(|subject| self.valid_on(each, subject)).collect();
        let valid: Vec<Vec<Vec<Placed>>> = spelled.iter().map(on_each).collect();
        let (mut random, mut turns) = (fastrand::Rng::with_seed(0), Vec::new());
        for (at, firsts) in valid.iter().enumerate() {
            for seconds in &valid[..at] {
                let mut all = Vec::new();
                for (firsts, seconds) in firsts.iter().zip(seconds) {
                    all.extend(firsts.iter().flat_map(|first| seconds.iter().map(move |second| [first, second])));
                }
                random.shuffle(&mut all);
                turns.extend(all.into_iter().enumerate());
            }
        }
        turns.sort_by_key(|(turn, _)| *turn);
        for (_, mut both) in turns.into_iter().take(PAIRS) {
            random.shuffle(&mut both);
            let mut texts = vec![both[0].text.as_str(), &both[1].text];
            let name = |text: &str| text.split_once('(').map_or(text, |(name, _)| name).to_owned();
            for companion in both.iter().flat_map(|placed| &placed.companions) {
                if texts.iter().all(|text| name(text) != name(companion)) {
                    texts.push(companion);
                }
            }
            let case = self.in_either_type(vec![texts.join(" ")], both.map(|placed| &placed.case));
            self.add("pairs", case);
        }
    }

    /// Puts attributes in the place of those of the first use, or of the second if only that is valid.
    fn in_either_type(&self, entities: Vec<String>, cases: [&Use; 2]) -> Use {
        let [first, second] = cases.map(|case| Use { entities: entities.clone(), ..case.clone() });
        if !self.accepts(&first) && self.accepts(&second) { second } else { first }
    }

    /// Two entities of one group, with the attributes that constraints compare between siblings.
    fn make_siblings(&mut self, spelled: &[Spelled]) {
        for subject in self.language.model.subjects.iter().filter(|subject| (self.language.has_siblings)(subject)) {
            let mut singles = Vec::new();
            for each in spelled.iter().filter(|each| each.attr.applies_to(subject)) {
                if self.constraints_on(each.attr).any(|holds| holds.contains("sibling.")) {
                    // Some uses are valid only beside a sibling, so these are the best ones, valid or not.
                    let mut placed: Vec<_> =
                        each.texts.iter().map(|text| self.place(each.attr, text, subject)).collect();
                    placed.sort_by_key(|placed| placed.faults);
                    singles.extend(placed.into_iter().take(COMBINED).map(|placed| placed.case));
                }
            }
            for (first, second) in pairs(&singles) {
                let entities = [&first.entities[..], &second.entities].concat();
                self.add("siblings", self.in_either_type(entities, [first, second]));
            }
        }
    }

    /// The valid uses of single attributes, in the other types.
    fn vary_types(&mut self) {
        for case in self.single_attributes() {
            if self.accepts(&case) {
                for &ty in (self.language.types)(case.subject) {
                    self.add("types", Use { ty: Some(ty), ..case.clone() });
                }
            }
        }
    }

    /// Under each other option, one use of each spelling, and the uses of single attributes whose verdict it changes.
    fn vary_options(&mut self, placed: &[Vec<Placed>]) {
        let singles = self.single_attributes();
        for &option in self.language.options {
            let vary = |case: &Use| Use { option: Some(option), ..case.clone() };
            let changed = singles.iter().filter(|case| self.accepts(case) != self.accepts(&vary(case)));
            let homes = placed.iter().filter_map(|places| home(places)).map(|home| &home.case);
            for case in homes.chain(changed).map(vary).collect::<Vec<_>>() {
                self.add("options", case);
            }
        }
    }

    fn single_attributes(&self) -> Vec<Use> {
        let singles = self.uses.iter().filter(|(family, _)| ["subjects", "arguments"].contains(family));
        singles.map(|(_, case)| case.clone()).collect()
    }
}

/// The use of a spelling that changes to it start from.
fn home(places: &[Placed]) -> Option<&Placed> {
    places.iter().min_by_key(|placed| placed.faults)
}

/// The first with the fewest faults. There is at least one.
fn best(candidates: impl Iterator<Item = Placed>) -> Placed {
    let mut faulty = Vec::new();
    for placed in candidates {
        if placed.faults == (0, false) {
            return placed;
        }
        faulty.push(placed);
    }
    faulty.into_iter().min_by_key(|placed| placed.faults).expect("every attribute has a well-formed input")
}

/// Each item with itself and with each later one.
fn pairs<T>(items: &[T]) -> impl Iterator<Item = (&T, &T)> {
    items.iter().enumerate().flat_map(move |(at, first)| items[at..].iter().map(move |second| (first, second)))
}
