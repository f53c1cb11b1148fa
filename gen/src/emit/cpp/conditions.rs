//! The conditions of attributes and spellings, each as one function. Many share one, and a lambda for each use would be
//! slow to compile.

use std::collections::BTreeMap;

use super::Emitter;
use super::expr::Translator;
use super::names::scope;
use super::text::{block, namespace};
use crate::emit::names::Scope;
use crate::model::Expr;

/// What stands for the parts of a condition's code in its function's name.
#[rustfmt::skip]
const WORDS: [(&str, &str); 13] = [
    ("options.", ""), ("ops::", ""), ("\"sv", ""), ("&&", "and"), ("||", "or"), ("==", "is"), ("!=", "is_not"),
    ("<=", "at_most"), (">=", "at_least"), ("<", "below"), (">", "above"), ("!", " not "), ("-", " minus "),
];

const LONGEST_NAME: usize = 60;

pub struct Conditions {
    scope: Scope,
    names: BTreeMap<Expr, String>,
    functions: Vec<String>,
}

impl Default for Conditions {
    fn default() -> Conditions {
        Conditions { scope: scope(""), names: BTreeMap::new(), functions: Vec::new() }
    }
}

impl Conditions {
    pub fn items(&mut self) -> Vec<String> {
        vec![namespace("when", std::mem::take(&mut self.functions))]
    }
}

impl Emitter<'_> {
    /// The name of a `Condition` for an expression.
    pub fn condition(&mut self, expr: &Expr) -> String {
        if let Expr::Bool(value) = expr {
            return if *value { "detail::always" } else { "detail::never" }.into();
        }
        if let Some(name) = self.conditions.names.get(expr) {
            return name.clone();
        }
        let mut translator = Translator::new(self);
        let code = translator.expr(expr);
        let parameter = translator.parameter("const Options &", "options");
        let words = WORDS.iter().fold(code.clone(), |text, (part, word)| text.replace(part, word));
        let numbered = format!("condition_{}", self.conditions.functions.len() + 1);
        // Words cannot show parentheses.
        let is_plain = words.len() <= LONGEST_NAME && !words.replace("()", "").contains('(');
        let name = self.conditions.scope.snake(if is_plain { &words } else { &numbered });
        self.conditions.functions.push(block(&format!("inline bool {name}({parameter})"), [format!("return {code};")]));
        self.conditions.names.entry(expr.clone()).or_insert(format!("when::{name}")).clone()
    }
}
