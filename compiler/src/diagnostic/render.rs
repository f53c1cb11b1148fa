//! The text of a diagnostic, with the user's own line under it.

use super::{Diagnostic, Severity};
use crate::source::{Lines, Place};

const RED: &str = "1;31";
const MAGENTA: &str = "1;35";
const CYAN: &str = "1;36";
const BLUE: &str = "1;34";

pub fn diagnostic(diagnostic: &Diagnostic, is_error: bool, lines: Option<&Lines>, colour: bool) -> String {
    let name = match (diagnostic.name, diagnostic.severity, is_error) {
        (None, ..) => String::new(),
        (Some(name), Severity::Error, _) => format!(" [{name}]"),
        (Some(name), _, true) => format!(" [-Werror,-W{name}]"),
        (Some(name), _, false) => format!(" [-W{name}]"),
    };
    let level = if is_error { ("error", RED) } else { ("warning", MAGENTA) };
    let mut text = message(diagnostic.place.as_ref(), level, &(diagnostic.message.clone() + &name), lines, colour);
    for note in &diagnostic.notes {
        text += &message(note.place.as_ref(), ("note", CYAN), &note.message, lines, colour);
    }
    text
}

pub fn remark(place: Option<&Place>, text: &str, lines: Option<&Lines>, colour: bool) -> String {
    message(place, ("remark", BLUE), text, lines, colour)
}

fn message(
    place: Option<&Place>,
    (level, tint): (&str, &str),
    text: &str,
    lines: Option<&Lines>,
    colour: bool,
) -> String {
    let level = if colour { format!("\x1b[{tint}m{level}:\x1b[0m") } else { format!("{level}:") };
    let Some(place) = place else { return format!("attrcc: {level} {text}\n") };
    let place = &lines.map_or(place.clone(), |lines| lines.canonical(place));
    let Some(line) = lines.and_then(|_| written_line(place)) else { return format!("{place}: {level} {text}\n") };
    let expanded = lines.and_then(|lines| lines.preprocessed_line(place)).unwrap_or(&line);
    let offset = written_offset(&line, expanded, place.column);
    let place = Place { column: offset as u32 + 1, ..place.clone() };
    let show = |bytes: &[u8]| String::from_utf8_lossy(bytes).replace('\t', "    ");
    let indent = " ".repeat(show(&line[..offset]).chars().count());
    format!("{place}: {level} {text}\n{:>5} | {}\n{:>5} | {indent}^\n", place.line, show(&line), "")
}

fn written_line(place: &Place) -> Option<Vec<u8>> {
    let file = std::fs::read(&*place.file).ok()?;
    let file = file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&file);
    let line = file.split(|&byte| byte == b'\n').nth((place.line as usize).checked_sub(1)?)?;
    Some(line.trim_ascii_end().to_vec())
}

/// The offset in a line as written of a column of that line as preprocessed, which has other spacing and no
/// macros. Text is matched from both ends, and what lies between is put down to the first macro.
fn written_offset(written: &[u8], expanded: &[u8], column: u32) -> usize {
    let visible = |line: &[u8]| -> Vec<(usize, u8)> {
        line.iter().copied().enumerate().filter(|(_, byte)| !byte.is_ascii_whitespace()).collect()
    };
    let (written, expanded) = (visible(written), visible(expanded));
    let index = expanded.partition_point(|&(offset, _)| offset + 1 < column as usize);
    let same = |(a, b): &(&(usize, u8), &(usize, u8))| a.1 == b.1;
    let head = written.iter().zip(&expanded).take_while(same).count();
    let tail = written.iter().rev().zip(expanded.iter().rev()).take_while(same).count();
    let from_end = expanded.len() - index;
    let index = if index >= head && from_end <= tail { written.len() - from_end } else { index.min(head) };
    written.get(index).or(written.last()).map_or(0, |&(offset, _)| offset)
}

#[cfg(test)]
mod tests {
    use super::written_offset;

    #[test]
    fn columns_survive_spacing_and_macros() {
        assert_eq!(written_offset(b"  a  =   b;", b"  a = b;", 7), 9);
        assert_eq!(written_offset(b"x = LONG_NAME + y;", b"x = 1 + y;", 9), 16);
        assert_eq!(written_offset(b"x = M + y;", b"x = f(1, 2) + y;", 10), 4);
        assert_eq!(written_offset(b"\tx;", b" x;", 0), 1);
    }
}
