//! Makes up what follows an attribute's name, from its parameters alone.

use crate::model::Param;

/// One value of each kind that the parser tells apart.
const KINDS: &[&str] = &["1", "1.5", "true", "\"text\"", "\"\"", "name", "some::path", "name(1)"];

/// One argument: its parameter, its way of being written and its value.
#[derive(Clone)]
struct Argument {
    param: &'static Param,
    way: &'static str,
    value: String,
}

impl Argument {
    fn text(&self) -> String {
        match self.way {
            "name" => format!("{} = {}", self.param.name(), self.value),
            _ => self.value.clone(),
        }
    }
}

fn write(list: &[Argument]) -> String {
    match list {
        [] => String::new(),
        [only] if only.way == "assignment" => format!(" = {}", only.value),
        _ => format!("({})", list.iter().map(Argument::text).collect::<Vec<_>>().join(", ")),
    }
}

/// The parameters in one pair of parentheses.
#[derive(Clone, Copy)]
pub struct Level {
    params: &'static [Param],
    parent: &'static str,
    integers: &'static [&'static str],
}

impl Level {
    pub fn new(params: &'static [Param], integers: &'static [&'static str]) -> Level {
        Level { params, parent: "", integers }
    }

    /// The inputs that the parameters allow. Constraints may still forbid them.
    pub fn well_formed(self) -> Vec<String> {
        self.lists().iter().map(|list| write(list)).collect()
    }

    /// Inputs with one thing changed, each with its family. The changes start from `valid` inputs, if possible.
    pub fn changed(self, valid: &dyn Fn(&str) -> bool) -> Vec<(&'static str, String)> {
        let mut lists = self.lists();
        lists.sort_by_cached_key(|list| !valid(&write(list)));
        let mut inputs = vec![("ways", "()".to_owned()), ("ways", "(unknown = \"text\")".to_owned())];
        inputs.extend(["", "(1)", "(name)", " = \"text\""].map(|input| ("counts", input.to_owned())));
        for param in self.own() {
            let find = |list: &Vec<Argument>| list.iter().position(|argument| argument.param.path == param.path);
            let Some((list, at)) = lists.iter().find_map(|list| Some((list, find(list)?))) else { continue };
            let edited = |edit: &dyn Fn(&mut Vec<Argument>)| {
                let mut list = list.clone();
                edit(&mut list);
                write(&list)
            };
            let with = |value: &str| edited(&|list| list[at].value = value.to_owned());
            if param.ty == "nested" {
                let inner = Level { parent: param.path, ..self }.changed(&|input| valid(&with(&nest(param, input))));
                inputs.extend(inner.into_iter().map(|(family, input)| (family, with(&nest(param, &input)))));
            } else {
                inputs.extend(self.odd_values(param).iter().map(|value| ("values", with(value))));
                inputs.extend(KINDS.iter().map(|value| ("kinds", with(value))));
                inputs
                    .extend(["position", "name", "assignment"].map(|way| ("ways", edited(&|list| list[at].way = way))));
            }
            inputs.push(("counts", edited(&|list| drop(list.remove(at)))));
            inputs.push(("counts", edited(&|list| list.push(list[at].clone()))));
            inputs.push(("ways", edited(&|list| list.reverse())));
            inputs.extend(write(list).strip_suffix(')').map(|open| ("ways", format!("{open},)"))));
        }
        let longest = lists.iter().filter(|list| valid(&write(list))).max_by_key(|list| list.len());
        let one_more = longest.and_then(|list| Some(format!("{}, 1)", write(list).strip_suffix(')')?)));
        inputs.extend(one_more.map(|input| ("counts", input)));
        inputs
    }

    fn own(self) -> impl Iterator<Item = &'static Param> {
        self.params.iter().filter(move |param| param.parent() == self.parent)
    }

    /// The required parameters with one, two and no optional ones, in every combination of their values and ways.
    fn lists(self) -> Vec<Vec<Argument>> {
        let own: Vec<&Param> = self.own().collect();
        let optional: Vec<usize> = (0..own.len()).filter(|&at| own[at].is_optional || own[at].is_variadic).collect();
        let mut choices: Vec<Vec<usize>> = optional.iter().map(|&only| vec![only]).collect();
        choices
            .extend(optional.iter().flat_map(|&b| optional.iter().filter(move |&&a| a < b).map(move |&a| vec![a, b])));
        choices.push(Vec::new());
        let mut all = Vec::new();
        for chosen in choices {
            let is_given = |at: &usize| chosen.contains(at) || !optional.contains(at);
            let by_position = (0..own.len()).filter(|&at| own[at].written == ["position"]);
            if by_position.skip_while(is_given).any(|at| is_given(&at)) {
                continue;
            }
            let mut lists = vec![vec![]];
            for at in (0..own.len()).filter(is_given) {
                let runs = self.runs(own[at]);
                lists = lists.iter().flat_map(|list| runs.iter().map(move |run| [&list[..], run].concat())).collect();
            }
            lists.retain(|list| list.len() == 1 || list.iter().all(|argument| argument.way != "assignment"));
            all.extend(lists);
        }
        all
    }

    /// What may stand for a parameter: each value in each way, and for a variadic one two values too.
    fn runs(self, param: &'static Param) -> Vec<Vec<Argument>> {
        let values = self.values(param);
        let mut runs = Vec::new();
        for &way in if param.ty == "nested" { &["position"] } else { param.written } {
            let arguments = values.iter().map(|value| Argument { param, way, value: value.clone() });
            runs.extend(arguments.clone().map(|argument| vec![argument]));
            runs.extend(param.is_variadic.then(|| arguments.cycle().take(2).collect()));
        }
        runs
    }

    /// A text's values are the code spans in its `doc`, since no example follows from a format or a hook.
    fn values(self, param: &'static Param) -> Vec<String> {
        let examples: Vec<&str> = param.doc.split('`').skip(1).step_by(2).collect();
        let texts = match param.ty {
            "nested" => {
                let inputs = Level { parent: param.path, ..self }.well_formed();
                return inputs.iter().map(|input| nest(param, input)).collect();
            }
            "int" => {
                let usual = 16.clamp(param.min.unwrap_or(i128::MIN), param.max.unwrap_or(i128::MAX));
                return [Some(usual), param.min].iter().flatten().map(i128::to_string).collect();
            }
            "word" => param.words.to_vec(),
            "version" => vec!["1.2.3", "2"],
            _ if examples.is_empty() => vec!["text"],
            _ => examples,
        };
        texts.into_iter().map(|text| quote(param, text)).collect()
    }

    /// Values of the right kind that are at the maximum, past a bound, unknown or unusual.
    fn odd_values(self, param: &'static Param) -> Vec<String> {
        if param.ty != "int" {
            let requoted = self.values(param).into_iter().take(1).filter(|_| param.ty == "word");
            let requoted =
                requoted.map(|word| if param.is_quoted { word.replace('"', "") } else { format!("{word:?}") });
            return requoted.chain([quote(param, "unknown")]).collect();
        }
        let past = [param.min.map(|min| min - 1), param.max, param.max.map(|max| max + 1), Some(-1), Some(3)];
        let past = past.into_iter().flatten().map(|value| value.to_string());
        past.chain(self.integers.iter().map(|&value| value.to_owned())).collect()
    }
}

fn nest(param: &Param, input: &str) -> String {
    format!("{}{input}", param.name())
}

fn quote(param: &Param, text: &str) -> String {
    if param.is_quoted { format!("{text:?}") } else { text.to_owned() }
}
