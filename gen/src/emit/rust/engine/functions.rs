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
