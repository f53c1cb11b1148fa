//! Breaks comments and lists into lines, for the emitters that write code as text.

const WIDTH: usize = 100;

/// The lines of a paragraph whose words have one space between them. Each line starts with a space.
pub fn wrapped(text: &str) -> Vec<String> {
    let fresh = || String::with_capacity(WIDTH);
    let mut lines = vec![fresh()];
    for word in text.split(' ') {
        let last = lines.len() - 1;
        if lines[last].len() + word.len() < WIDTH || lines[last].is_empty() {
            lines[last].extend([" ", word]);
        } else {
            lines.push_mut(fresh()).extend([" ", word]);
        }
    }
    lines
}

/// `open`, each item after `indent` and followed by `separator`, then `close`.
pub fn tall(open: &str, indent: &str, items: impl IntoIterator<Item = String>, separator: &str, close: &str) -> String {
    let mut text = open.to_owned();
    for item in items {
        text.reserve(2 * item.len() + 16);
        item.split('\n').for_each(|line| text.extend(["\n", if line.is_empty() { "" } else { indent }, line]));
        // Nothing may follow the base of a Rust struct.
        text += if item.starts_with("..") { "" } else { separator };
    }
    text.extend([if text.len() == open.len() { "" } else { "\n" }, close]);
    text
}

/// Whether these fit on one line, with commas between them.
pub fn is_short(items: &[String]) -> bool {
    items.iter().map(|item| item.len() + 2).sum::<usize>() < WIDTH - 15 && !items.iter().any(|item| item.contains('\n'))
}
