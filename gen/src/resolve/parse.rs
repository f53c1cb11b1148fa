//! Parses expressions into trees whose names are not yet resolved.

use std::ops::Range;
use std::sync::LazyLock;

use pest::Parser;
use pest::error::{ErrorVariant, InputLocation};
use pest::iterators::{Pair, Pairs};
use pest::pratt_parser::{Assoc, Op, PrattParser};

use crate::limits;
use crate::model::Operator;
use crate::problem::{lookalike_help, without_lookalikes};

#[derive(pest_derive::Parser)]
#[grammar = "src/resolve/expr.pest"]
struct Grammar;

#[derive(Debug)]
pub struct Tree<'a> {
    /// Its bytes in the parsed text.
    pub at: Range<usize>,
    pub kind: Kind<'a>,
}

#[derive(Debug)]
pub enum Kind<'a> {
    Int(&'a str),
    Float(&'a str),
    Text(&'a str),
    /// One name, or several with dots between them.
    Path(Vec<Name<'a>>),
    List(Vec<Tree<'a>>),
    Call(Name<'a>, Vec<Tree<'a>>),
    /// A body with its `for` and `if`: the only item of a list or a call.
    Each(Box<Tree<'a>>, Box<Binding<'a>>, Option<Box<Tree<'a>>>),
    Index(Box<Tree<'a>>, Box<Tree<'a>>),
    Not(Box<Tree<'a>>),
    Binary(Operator, Box<Tree<'a>>, Box<Tree<'a>>),
}

#[derive(Clone, Debug)]
pub struct Name<'a> {
    pub text: &'a str,
    pub at: Range<usize>,
}

/// `for variable in list`
#[derive(Debug)]
pub struct Binding<'a> {
    pub variable: Name<'a>,
    pub list: Tree<'a>,
}

/// `target.call(...) for variable in list if condition`
pub struct EffectTree<'a> {
    pub target: Name<'a>,
    pub call: Tree<'a>,
    pub binding: Option<Binding<'a>>,
    pub condition: Option<Tree<'a>>,
}

#[derive(Debug)]
pub struct Error {
    pub code: &'static str,
    pub at: usize,
    pub message: String,
    pub help: String,
    /// What the help would put in the place of some bytes.
    pub replacement: Option<(Range<usize>, String)>,
}

pub fn expression(text: &str) -> Result<Tree<'_>, Error> {
    Ok(tree(next(&mut pairs(Rule::whole_expression, text)?)))
}

pub fn effect(text: &str) -> Result<EffectTree<'_>, Error> {
    let mut parts = pairs(Rule::whole_effect, text)?;
    let (target, call) = (name(next(&mut parts)), tree(next(&mut parts)));
    let (binding, condition) = clauses(parts);
    Ok(EffectTree { target, call, binding, condition })
}

fn pairs(rule: Rule, text: &str) -> Result<Pairs<'_, Rule>, Error> {
    let past = |at, limit, what| Error {
        code: "limit",
        at,
        message: format!("past the limit of {limit} {what}"),
        help: "shorten it".into(),
        replacement: None,
    };
    if text.len() > limits::EXPRESSION_SIZE {
        return Err(past(0, limits::EXPRESSION_SIZE, "bytes in an expression"));
    }
    if let Some(at) = too_deep(text) {
        return Err(past(at, limits::EXPRESSION_NESTING, "nested brackets"));
    }
    let pairs = Grammar::parse(rule, text).map_err(|error| {
        let (InputLocation::Pos(at) | InputLocation::Span((at, _))) = error.location;
        let expected = match &error.variant {
            ErrorVariant::ParsingError { positives, .. } if positives.contains(&Rule::or) => {
                "an operator or a closing bracket"
            }
            _ if rule == Rule::whole_effect && !text[..at].contains('(') => "`target.effect(values)`",
            _ => "a name, a number or a quoted string",
        };
        let (help, replacement) = syntax_help(text, at);
        Error { code: "syntax", at, message: format!("invalid expression: expected {expected}"), help, replacement }
    })?;
    let operators = [Rule::or, Rule::and, Rule::comparison, Rule::sum, Rule::product, Rule::not, Rule::index];
    match pairs.clone().flatten().filter(|pair| operators.contains(&pair.as_rule())).nth(limits::EXPRESSION_OPERATORS) {
        Some(extra) => Err(past(extra.as_span().start(), limits::EXPRESSION_OPERATORS, "operators in an expression")),
        None => Ok(pairs),
    }
}

fn syntax_help(text: &str, at: usize) -> (String, Option<(Range<usize>, String)>) {
    const FOREIGN: [(&str, &str); 7] =
        [("=>", ">="), ("=<", "<="), ("=", "=="), ("&", "&&"), ("|", "||"), ("and ", "&&"), ("or ", "||")];
    let rest = &text[at..];
    if let Some((written, meant)) =
        FOREIGN.iter().find(|(written, _)| rest.starts_with(written) && !rest[1..].starts_with(written))
    {
        let written = written.trim();
        return (format!("write `{meant}` for `{written}`"), Some((at..at + written.len(), (*meant).into())));
    }
    if let Some(help) = lookalike_help(&rest[..rest.ceil_char_boundary(1)]) {
        // What stands between the odd characters is written back as it is, so it must need no escape.
        let odd = rest.rfind(|c: char| !c.is_ascii()).map(|last| &rest[..rest.ceil_char_boundary(last + 1)]);
        let plain = |odd: &str| (at..at + odd.len(), without_lookalikes(odd).replace('"', "'"));
        return (help, odd.filter(|odd| !odd.contains(['"', '\\'])).map(plain));
    }
    let closer = [('(', ')'), ('[', ']')]
        .into_iter()
        .find(|&(open, close)| text.matches(open).count() > text.matches(close).count());
    let is_after_value =
        text.trim_end().ends_with(|last: char| last.is_ascii_alphanumeric() || "_)]'\"".contains(last));
    match closer.filter(|_| rest.is_empty() && is_after_value) {
        Some((_, close)) => (format!("add the missing `{close}`"), Some((at..at, close.into()))),
        None => ("combine names and values with `== != < <= > >= && || !` and parentheses".into(), None),
    }
}

/// The first bracket past the nesting limit.
fn too_deep(text: &str) -> Option<usize> {
    let (mut depth, mut quote) = (0usize, None);
    text.bytes().position(|byte| {
        match (quote, byte) {
            (Some(open), _) if open == byte => quote = None,
            (None, b'\'' | b'"') => quote = Some(byte),
            (None, b'(' | b'[') => depth += 1,
            (None, b')' | b']') => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth > limits::EXPRESSION_NESTING
    })
}

fn next<'a>(pairs: &mut Pairs<'a, Rule>) -> Pair<'a, Rule> {
    pairs.next().expect("the grammar has this part")
}

static PRECEDENCE: LazyLock<PrattParser<Rule>> = LazyLock::new(|| {
    let levels = [Rule::or, Rule::and, Rule::comparison, Rule::sum, Rule::product];
    let infix = levels.into_iter().fold(PrattParser::new(), |parser, rule| parser.op(Op::infix(rule, Assoc::Left)));
    infix.op(Op::prefix(Rule::not)).op(Op::postfix(Rule::index))
});

fn name(pair: Pair<'_, Rule>) -> Name<'_> {
    Name { text: pair.as_str(), at: pair.as_span().start()..pair.as_span().end() }
}

fn tree(pair: Pair<'_, Rule>) -> Tree<'_> {
    let (rule, text, at) = (pair.as_rule(), pair.as_str(), pair.as_span().start()..pair.as_span().end());
    let mut parts = pair.into_inner();
    let kind = match rule {
        Rule::integer => Kind::Int(text),
        Rule::float => Kind::Float(text),
        Rule::string => Kind::Text(&text[1..text.len() - 1]),
        Rule::path => Kind::Path(parts.map(name).collect()),
        Rule::list => Kind::List(items(parts)),
        Rule::call => Kind::Call(name(next(&mut parts)), items(parts)),
        _ => return operations(parts),
    };
    // A path's pair ends after the white space in which another dot was looked for.
    Tree { at: at.start..at.start + text.trim_end().len(), kind }
}

fn items(mut parts: Pairs<'_, Rule>) -> Vec<Tree<'_>> {
    let (Some(binding), filter) = clauses(parts.clone()) else { return parts.map(tree).collect() };
    let body = tree(next(&mut parts));
    let at = body.at.start..filter.as_ref().unwrap_or(&binding.list).at.end;
    vec![Tree { at, kind: Kind::Each(body.into(), binding.into(), filter.map(Box::new)) }]
}

/// The `for` and the `if` among these parts.
fn clauses(parts: Pairs<'_, Rule>) -> (Option<Binding<'_>>, Option<Tree<'_>>) {
    let (mut binding, mut filter) = (None, None);
    for part in parts {
        let rule = part.as_rule();
        let mut inner = part.into_inner().filter(|each| matches!(each.as_rule(), Rule::name | Rule::expression));
        match rule {
            Rule::binding => {
                let both = inner.next().zip(inner.next());
                binding = both.map(|(variable, list)| Binding { variable: name(variable), list: tree(list) });
            }
            Rule::filter => filter = inner.next().map(tree),
            _ => {}
        }
    }
    (binding, filter)
}

fn operations(parts: Pairs<'_, Rule>) -> Tree<'_> {
    PRECEDENCE
        .map_primary(tree)
        .map_prefix(|not, inner| Tree { at: not.as_span().start()..inner.at.end, kind: Kind::Not(inner.into()) })
        .map_postfix(|list, index| {
            let at = list.at.start..index.as_span().end();
            Tree { at, kind: Kind::Index(list.into(), tree(next(&mut index.into_inner())).into()) }
        })
        .map_infix(|left, symbol, right| {
            let known = Operator::ALL.into_iter().find(|known| known.symbol() == symbol.as_str());
            let operator = known.expect("the grammar has no other operator");
            Tree { at: left.at.start..right.at.end, kind: Kind::Binary(operator, left.into(), right.into()) }
        })
        .parse(parts)
}
