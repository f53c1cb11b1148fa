//! Evaluates the C++ with which a `SubsetSubject` recognises a declaration, as far as a few known facts decide it.

/// How deep operators and parentheses are followed. What lies deeper is undecided.
const DEPTH: usize = 32;

/// Whether `code` holds, or `None` if that depends on a test for which `test` has no answer. A test is what stands
/// between `&&`, `||` and `!`. It comes without white space, and with `a != b` as the negation of `a==b`.
pub fn holds(code: &str, test: &dyn Fn(&str) -> Option<bool>) -> Option<bool> {
    evaluate(&code.replace(char::is_whitespace, ""), test, DEPTH)
}

fn evaluate(code: &str, test: &dyn Fn(&str) -> Option<bool>, depth: usize) -> Option<bool> {
    let depth = depth.checked_sub(1)?;
    let inner = |part: &str| evaluate(part, test, depth);
    // `?:` binds more loosely than the operators below, so splitting at those would misread it.
    if split(code, "?").len() > 1 {
        return None;
    }
    if let [_, .., last] = split(code, ",")[..] {
        return inner(last);
    }
    for (operator, deciding) in [("||", true), ("&&", false)] {
        let parts = split(code, operator);
        if parts.len() > 1 {
            let values: Vec<_> = parts.into_iter().map(inner).collect();
            let is_decided = values.contains(&Some(deciding));
            return if is_decided { Some(deciding) } else { (!values.contains(&None)).then_some(!deciding) };
        }
    }
    for (operator, is_equal) in [("==", true), ("!=", false)] {
        match split(code, operator)[..] {
            [left, "0" | "nullptr"] => return inner(left).map(|value| value != is_equal),
            [left, right] => return test(&format!("{left}=={right}")).map(|value| value == is_equal),
            _ => {}
        }
    }
    match (code, code.strip_prefix('!'), enclosed(code)) {
        ("true" | "false", ..) => Some(code == "true"),
        (_, Some(operand), _) => inner(operand).map(|value| !value),
        (.., Some(inside)) => inner(inside),
        _ => test(code),
    }
}

/// The positions outside all parentheses. An opening one is outside itself.
fn outside(code: &str) -> impl Iterator<Item = usize> {
    let mut depth = 0;
    code.char_indices().filter_map(move |(at, each)| {
        let is_outside = depth == 0;
        depth += i64::from(each == '(') - i64::from(each == ')');
        is_outside.then_some(at)
    })
}

fn split<'a>(code: &'a str, operator: &str) -> Vec<&'a str> {
    let (mut parts, mut start) = (Vec::new(), 0);
    for at in outside(code) {
        if at >= start && code[at..].starts_with(operator) {
            parts.push(&code[start..at]);
            start = at + operator.len();
        }
    }
    parts.push(&code[start..]);
    parts
}

/// The inside, if one pair of parentheses holds all of it.
fn enclosed(code: &str) -> Option<&str> {
    code.strip_prefix('(')?.strip_suffix(')').filter(|_| outside(code).count() == 1)
}
