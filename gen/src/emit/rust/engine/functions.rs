// The functions of the expression language. Arithmetic saturates, and nothing panics.

pub fn add(a: i128, b: i128) -> i128 {
    a.saturating_add(b)
}

pub fn sub(a: i128, b: i128) -> i128 {
    a.saturating_sub(b)
}

pub fn mul(a: i128, b: i128) -> i128 {
    a.saturating_mul(b)
}

pub fn div(a: i128, b: i128) -> i128 {
    if b == 0 { 0 } else { a.saturating_div(b) }
}

pub fn rem(a: i128, b: i128) -> i128 {
    if b == 0 { a } else { a.wrapping_rem(b) }
}

pub fn len(list: &[i128]) -> i128 {
    list.len() as i128
}

pub fn first(list: &[i128]) -> i128 {
    list.first().copied().unwrap_or(0)
}

pub fn last(list: &[i128]) -> i128 {
    list.last().copied().unwrap_or(0)
}

pub fn min(list: &[i128]) -> i128 {
    list.iter().copied().min().unwrap_or(0)
}

pub fn max(list: &[i128]) -> i128 {
    list.iter().copied().max().unwrap_or(0)
}

pub fn product(list: &[i128]) -> i128 {
    list.iter().copied().fold(1, mul)
}

pub fn reverse(list: &[i128]) -> Vec<i128> {
    list.iter().rev().copied().collect()
}

pub fn pad(list: &[i128], length: usize, filler: i128) -> Vec<i128> {
    let mut padded = list.to_vec();
    padded.resize(length.max(list.len()), filler);
    padded
}

pub fn fits(list: &[i128], limits: &[i128]) -> bool {
    list.iter().zip(limits).all(|(value, limit)| value <= limit)
}

pub fn contains(list: &[i128], value: i128) -> bool {
    list.contains(&value)
}

pub fn is_power_of_two(value: i128) -> bool {
    value > 0 && value.count_ones() == 1
}

pub fn sum(list: &[i128]) -> i128 {
    list.iter().copied().fold(0, add)
}

pub fn at(list: &[i128], index: i128) -> i128 {
    usize::try_from(index).ok().and_then(|index| list.get(index)).copied().unwrap_or(0)
}

pub fn is_distinct(list: &[i128]) -> bool {
    list.iter().collect::<std::collections::HashSet<_>>().len() == list.len()
}

pub fn count(list: &[String]) -> i128 {
    list.len() as i128
}

pub fn first_text(list: &[String]) -> String {
    list.first().cloned().unwrap_or_default()
}

pub fn last_text(list: &[String]) -> String {
    list.last().cloned().unwrap_or_default()
}

pub fn text_at(list: &[String], index: i128) -> String {
    usize::try_from(index).ok().and_then(|index| list.get(index)).cloned().unwrap_or_default()
}

pub fn contains_text(list: &[String], text: &str) -> bool {
    list.iter().any(|each| each == text)
}

pub fn is_distinct_text(list: &[String]) -> bool {
    list.iter().collect::<std::collections::HashSet<_>>().len() == list.len()
}

pub fn length(text: &str) -> i128 {
    text.chars().count() as i128
}

pub fn contains_part(text: &str, part: &str) -> bool {
    text.contains(part)
}

pub fn starts_with(text: &str, part: &str) -> bool {
    text.starts_with(part)
}

pub fn ends_with(text: &str, part: &str) -> bool {
    text.ends_with(part)
}

pub fn split(text: &str, separator: &str) -> Vec<String> {
    if separator.is_empty() { vec![text.to_owned()] } else { text.split(separator).map(str::to_owned).collect() }
}

pub fn join(list: &[String], separator: &str) -> String {
    list.join(separator)
}

pub fn concat(a: &str, b: &str) -> String {
    [a, b].concat()
}

pub fn digits(value: i128) -> String {
    value.to_string()
}

/// The value of a decimal number such as `-1.5e3`, unless it is too large.
pub fn finite(text: &str) -> Option<f64> {
    text.parse().ok().filter(|value: &f64| value.is_finite())
}

pub fn float(text: &str) -> f64 {
    finite(text).unwrap_or(0.0)
}

pub fn compare_floats(a: &str, b: &str) -> i128 {
    float(a).partial_cmp(&float(b)).map_or(0, |order| order as i128)
}

/// The numbers of a version such as `1.2.0`, without the zeros at its end.
pub fn version(text: &str) -> Option<Vec<u64>> {
    let number = |part: &str| part.parse().ok().filter(|_| !part.starts_with('+'));
    let mut numbers = text.split('.').map(number).collect::<Option<Vec<u64>>>()?;
    while numbers.last() == Some(&0) {
        numbers.pop();
    }
    Some(numbers)
}

pub fn compare_versions(a: &str, b: &str) -> i128 {
    version(a).unwrap_or_default().cmp(&version(b).unwrap_or_default()) as i128
}
