//! The symbols of a kernel's code, which every tool's demangler turns into a name that the kernel's author knows.
//!
//! A symbol is the Itanium mangling of a function that is named like the kernel. The types of its parameters tell it from
//! all others: first the kernel's identity, and then a word for each further translation. A symbol holds only letters,
//! digits and `_`, so that every target can use it.
//!
//! | Kernel | Demangled symbol |
//! |---|---|
//! | `ns::Scale<float>` | `void ns::Scale<float>(id_HASH*)` |
//! | a lambda in `main`, at line 12 of `a.cpp` | `void lambda::a_cpp_12<main::__0>(id_HASH*)` |

use attrrt_abi::Identifiers;
use std::path::Path;

/// A type with a longer mangling is left out of the symbol. Demanglers give up on very long ones, and PTX repeats an
/// entry's name wherever it reads a parameter.
const LONGEST_TYPE: usize = 400;

/// The most characters that are taken from a kernel's name when its type is not used.
const LONGEST_WORD: usize = 64;

/// What a kernel's key is the template argument of. Both names count as earlier parts that the key may refer to.
const KEY_START: &str = "_ZN8__attrcc3keyI";

/// The symbol of a kernel's function.
pub fn of_kernel(ids: &Identifiers) -> String {
    let ty = ids.lookup.split('.').next().unwrap_or_default().replace('$', "_");
    let ty = Some(&*ty).filter(|ty| (1..=LONGEST_TYPE).contains(&ty.len()) && ty.chars().all(is_plain));
    let identity = format!("P{}", word(&format!("id_{}", ids.identity)));
    let (scope, name) = match lambda_place(&ids.name) {
        Some(place) => ("lambda", place),
        None => match ty.and_then(|ty| as_function(ty, &identity)) {
            Some(symbol) => return symbol,
            None => ("kernel", ids.name.split('<').next().unwrap_or_default().to_owned()),
        },
    };
    let (scope, name) = (word(scope), word(&name));
    match ty {
        Some(ty) => format!("_ZN{scope}{name}I{ty}EEv{identity}"),
        None => format!("_ZN{scope}{name}E{identity}"),
    }
}

/// The symbol of one of several translations of the kernel whose function is `symbol`.
pub fn of_variant(symbol: &str, variant: &str) -> String {
    format!("{symbol}{}", word(variant))
}

fn is_plain(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// Some text as a mangled identifier.
fn word(text: &str) -> String {
    let parts: Vec<&str> = text.split(|character| !is_plain(character)).filter(|part| !part.is_empty()).collect();
    let mut word: String = parts.join("_").chars().take(LONGEST_WORD).collect();
    if !word.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_') {
        word.insert(0, '_');
    }
    format!("{}{word}", word.len())
}

/// The file's name and the line in `(lambda at src/a.cpp:12:5)`.
fn lambda_place(name: &str) -> Option<String> {
    let (place, _column) = name.strip_prefix("(lambda at ")?.strip_suffix(')')?.rsplit_once(':')?;
    let (file, line) = place.rsplit_once(':')?;
    let file: String = Path::new(file).file_name()?.to_str()?.chars().take(LONGEST_WORD - 12).collect();
    Some(format!("{file}:{line}"))
}

/// A function with the very name of a class, given that as a key has it. A mangling refers to its earlier parts by number,
/// and here the two of [`KEY_START`] are gone. Those references are found by their look, so the demangler has the last word.
fn as_function(ty: &str, parameters: &str) -> Option<String> {
    let demangle = |symbol: &str| cpp_demangle::Symbol::new(symbol).ok()?.demangle().ok();
    let key = demangle(&format!("{KEY_START}{ty}EE"))?;
    let name = key.split_once('<')?.1.strip_suffix('>')?.trim_end();
    let is_template = name.ends_with('>');
    let symbol = format!("_Z{}{}{parameters}", renumbered(ty)?, if is_template { "v" } else { "" });
    demangle(&symbol)?.starts_with(&format!("{}{name}(id_", if is_template { "void " } else { "" })).then_some(symbol)
}

/// Lowers each reference, which is `S_` for the first part and `S0_`, `S1_` and so on for later ones, by two.
fn renumbered(mut rest: &str) -> Option<String> {
    const DIGITS: &[u8; 36] = b"0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
    let mut result = String::new();
    while let Some(first) = rest.chars().next() {
        let digits = rest.len() - rest.trim_start_matches(|each: char| each.is_ascii_digit()).len();
        let reference = rest.strip_prefix('S').and_then(|rest| rest.split_once('_'));
        if let Some((number, after)) = reference.filter(|(number, _)| number.bytes().all(|it| DIGITS.contains(&it))) {
            let digit = |value: usize| char::from(DIGITS[value % 36]);
            result.push('S');
            if let Some(value) = usize::from_str_radix(number, 36).ok()?.checked_sub(1)?.checked_sub(1) {
                result.extend((value >= 36).then(|| digit(value / 36)).into_iter().chain([digit(value)]));
            }
            result.push('_');
            rest = after;
            continue;
        }
        // A number is the length of an identifier, unless it ends a literal or an array's size.
        let is_length = digits > 0 && !is_value(&result, &rest[digits..]);
        let length =
            if is_length { digits + rest[..digits].parse::<usize>().ok()? } else { digits.max(first.len_utf8()) };
        let (part, after) = rest.split_at_checked(length)?;
        result.push_str(part);
        rest = after;
    }
    Some(result)
}

/// Whether the number between these two parts of a mangling seems to be a value, as in `Li16E` or `A4_`.
fn is_value(before: &str, after: &str) -> bool {
    let follows_literal = before.trim_end_matches(char::is_lowercase).ends_with('L');
    follows_literal && after.starts_with('E') || before.ends_with(['A', 'E', 'T', 't', 'v']) && after.starts_with('_')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn symbols_demangle_to_what_the_author_wrote() {
        let long = format!("3BigI{}E", "i".repeat(LONGEST_TYPE));
        for (lookup, name, demangled) in [
            ("3Foo", "Foo", "Foo"),
            ("Z4mainE3Foo.tag", "Foo", "main::Foo"),
            ("N2ns5ScaleIfLi16EEE", "ns::Scale<float, 16>", "void ns::Scale<float, 16>"),
            ("N2ns4PairINS1_3S1_ES3_EE", "ns::Pair<ns::S1_, ns::S1_>", "void ns::Pair<ns::S1_, ns::S1_>"),
            ("Z4mainE3$_0.tag", "(lambda at /a b/1é.cpp:12:5)", "void lambda::_1_cpp_12<main::__0>"),
            ("PFvvE", "void (*)()", "void kernel::void<void (*)()>"),
            ("5Café", "Café", "kernel::Caf"),
            (&long, "Big<int, int>", "kernel::Big"),
        ] {
            let ids =
                Identifiers { lookup: lookup.into(), name: name.into(), identity: "7".into(), ..Default::default() };
            let symbol = of_variant(&of_kernel(&ids), "general");
            assert!(symbol.chars().all(is_plain), "{symbol}");
            let found = cpp_demangle::Symbol::new(&symbol).unwrap().demangle().unwrap();
            assert_eq!(found, format!("{demangled}(id_7*, general)"));
        }
    }
}
