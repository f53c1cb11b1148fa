//! Checks comparisons, and finds those with a value that the other side can never have.

use std::ops::Range;

use super::{Checker, INVALID, Typed, converted};
use crate::model::{ArgType, Expr, Fact, LanguageOption, Operator, Scalar, Type};
use crate::problem::{closest, quoted};
use crate::resolve::Names;
use crate::resolve::parse::{Kind, Tree};

impl Checker<'_> {
    pub fn comparison(&mut self, operator: Operator, first: &Tree, second: &Tree, at: &Range<usize>) -> Typed {
        let words = self.word_comparison(operator, first, second, false);
        if let Some(expr) = words.or_else(|| self.word_comparison(operator, second, first, true)) {
            return (expr, Some(Type::Bool));
        }
        let ((left, Some(left_type)), (right, Some(right_type))) = (self.check(first), self.check(second)) else {
            return INVALID;
        };
        for (ty, op) in [(Type::Version, "compare_versions"), (Type::Float, "compare_floats")] {
            if [left_type, right_type].contains(&ty)
                && let (Some(left), Some(right)) = (converted(&left, left_type, ty), converted(&right, right_type, ty))
            {
                return (Expr::binary(operator, Expr::call(op, vec![left, right]), Expr::Int(0)), Some(Type::Bool));
            }
        }
        let is_equality = matches!(operator, Operator::Eq | Operator::Ne);
        if left_type != right_type || left_type.element().is_some() || left_type != Type::Int && !is_equality {
            let message =
                format!("`{}` cannot compare {} with {}", operator.symbol(), left_type.name(), right_type.name());
            let help = match (left_type, right_type) {
                (Type::Bool, Type::Int) if matches!(first.kind, Kind::Binary(..)) => "join two comparisons with `&&`",
                (Type::Version, _) | (_, Type::Version) => "write a version as numbers with dots, such as `'1.2.0'`",
                _ => "compare two integers, or test two like values with `==` or `!=`",
            };
            return self.ill_typed(at, message, help);
        }
        if let (Expr::Option(option), Expr::Int(int)) | (Expr::Int(int), Expr::Option(option)) = (&left, &right) {
            self.lint_comparison(&self.model.options[*option], is_equality, *int, at);
        }
        self.check_words(&left, second);
        self.check_words(&right, first);
        (Expr::binary(operator, left, right), Some(Type::Bool))
    }

    /// Reports each text that `other` spells out and that `values`, a text or a list of them, cannot be.
    pub fn check_words(&mut self, values: &Expr, other: &Tree) {
        let text = match &other.kind {
            Kind::Text(text) => *text,
            Kind::List(items) => return items.iter().for_each(|item| self.check_words(values, item)),
            _ => return,
        };
        let span = self.node.within(&(other.at.start + 1..other.at.end - 1));
        match values {
            Expr::Variable(depth) => self.check_words(&self.variables[*depth].list.clone(), other),
            // These give an empty text where the list has no such element.
            Expr::Call(function, args)
                if ["first_text", "last_text", "text_at"].contains(&function.op) && !text.is_empty() =>
            {
                self.check_words(&args[0], other);
            }
            Expr::Read(_, Fact::Subject) => {
                let subjects = self.model.subjects.iter().map(|subject| &subject.item);
                Names::of_items("subject", subjects).find(text, span, self.problems);
            }
            Expr::Read(_, Fact::Arg(attr, arg)) => {
                let arg = &self.model.attrs[*attr].args[*arg];
                if arg.can_be(text) {
                    return arg.word(text).into_iter().for_each(|word| self.problems.link(span, word));
                }
                let problem =
                    self.problems.mistake("impossible-word", span, format!("`{}` is never `{text}`", arg.path));
                match &arg.ty {
                    ArgType::Word { words, .. } => problem
                        .help(format!("use one of {}", quoted(words)))
                        .guess(closest(text, words.iter().map(String::as_str))),
                    _ => problem.help("use a text that has its format"),
                };
                problem.also(arg.item.span, "its values are given here");
            }
            _ => {}
        }
    }

    /// Warns of a comparison of an option with a number that probably does not mean what it was meant to.
    fn lint_comparison(&mut self, option: &LanguageOption, is_equality: bool, int: i128, at: &Range<usize>) {
        let (name, values, span) = (&option.item.name, &option.values, self.node.within(at));
        if is_equality && !values.contains(&Scalar::Int(int)) {
            self.problems
                .warning("unlisted-value", span, format!("`{name}` is never {int}"))
                .also(option.item.span, "its values are listed here")
                .help("correct the number, or add it to `values`");
        } else if !is_equality && !values.is_sorted_by_key(Scalar::int) {
            let message = format!("`{name}` is compared by size, not in the order of its values");
            self.problems
                .warning("unordered-values", span, message)
                .also(option.item.span, "these do not rise")
                .help("sort the values; or make them strings, which are ordered as they are listed");
        }
    }

    /// Compares an option of strings with one of its values, by their order in `values`.
    fn word_comparison(&mut self, operator: Operator, option: &Tree, word: &Tree, swapped: bool) -> Option<Expr> {
        let Some(((Expr::Option(index), Some(Type::Text)), Some(declaration))) = self.lookup(bare_name(option)?) else {
            return None;
        };
        let values: Vec<String> = self.model.options[index].values.iter().map(Scalar::to_string).collect();
        let is_word = |name: &&str| {
            let is_subject = *name == "subject" && !values.iter().any(|value| value == name);
            self.lookup(name).is_none() && !self.is_own(name) && !is_subject
        };
        let text = if let Kind::Text(text) = word.kind { text } else { bare_name(word).filter(is_word)? };
        self.problems.link(self.node.within(&option.at), declaration);
        let Some(position) = values.iter().position(|value| value == text) else {
            let at = self.node.within(&word.at);
            self.problems.unknown("unknown-value", "value", text, at, values.iter().map(String::as_str));
            return Some(Expr::Invalid);
        };
        let quote = usize::from(matches!(word.kind, Kind::Text(_)));
        let span = self.node.within(&(word.at.start + quote..word.at.end - quote));
        self.problems.link(span, self.model.options[index].value_spans[position]);
        let order = |index: usize| if swapped { position.cmp(&index) } else { index.cmp(&position) };
        let accepted = values.into_iter().enumerate().filter(|(index, _)| operator.accepts(order(*index)));
        Some(Expr::OneOf(index, accepted.map(|(_, value)| value).collect()))
    }
}

fn bare_name<'t>(tree: &Tree<'t>) -> Option<&'t str> {
    match &tree.kind {
        Kind::Path(names) if names.len() == 1 => Some(names[0].text),
        _ => None,
    }
}
