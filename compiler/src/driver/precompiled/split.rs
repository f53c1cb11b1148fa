//! Divides rewritten text into the prefix that is precompiled and the rest.

use crate::source::is_macro;

/// Rewritten text, divided.
pub struct Split {
    /// The system headers, without what would tie them to one source file.
    pub prefix: Vec<u8>,
    /// The user's macros and the remaining text, at the line numbers that they had.
    pub suffix: Vec<u8>,
    /// For each line of the prefix, its number in the undivided text.
    prefix_lines: Vec<usize>,
}

impl Split {
    /// Divides `text` at `offset`, which is the start of a line marker with none of the user's code before it.
    pub fn new(text: &[u8], offset: usize) -> Self {
        let mut split = Self { prefix: Vec::with_capacity(offset), suffix: Vec::new(), prefix_lines: Vec::new() };
        let mut is_system = false;
        for (line, number) in lines(&text[..offset]).zip(1..) {
            is_system = Marker::parse(line).map_or(is_system, |marker| marker.is_system);
            if is_system {
                push_line(&mut split.prefix, line);
                split.prefix_lines.push(number);
            }
            let is_users_macro = !is_system && is_macro(line);
            // The first marker names the source file in the object.
            split.suffix.extend(if is_users_macro || number == 1 { line } else { b"\n" });
        }
        lines(&text[offset..]).for_each(|line| push_line(&mut split.suffix, line));
        split
    }

    /// Gives the places in Clang's messages the line numbers of the undivided text.
    pub fn renumber(&self, messages: &str) -> Vec<u8> {
        let renumber = |line: &str| {
            // Clang gives the prefix a path in the folder where it was precompiled.
            let (number, rest) = line.split_once("/<stdin>:")?.1.split_once(':')?;
            Some(format!("<stdin>:{}:{rest}", self.prefix_lines.get(number.parse::<usize>().ok()?.checked_sub(1)?)?))
        };
        messages
            .split_inclusive('\n')
            .flat_map(|line| renumber(line).unwrap_or_else(|| line.to_owned()).into_bytes())
            .collect()
    }
}

fn lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split_inclusive(|&byte| byte == b'\n')
}

struct Marker<'t> {
    /// Up to the end of the file's name.
    place: &'t [u8],
    is_system: bool,
}

impl<'t> Marker<'t> {
    fn parse(line: &'t [u8]) -> Option<Self> {
        let [b'#', b' ', b'0'..=b'9', ..] = line else { return None };
        let (place, flags) = line.split_at(line.iter().rposition(|&byte| byte == b'"')? + 1);
        // `<built-in>` has the macros of the command line.
        let is_system = flags.contains(&b'3') && !place.ends_with(b">\"");
        flags.iter().all(|byte| b" 1234\n".contains(byte)).then_some(Self { place, is_system })
    }
}

/// A marker loses the flags which say that a file is entered or left, since those do not pair up in either half.
fn push_line(text: &mut Vec<u8>, line: &[u8]) {
    match Marker::parse(line) {
        Some(Marker { place, is_system }) => text.extend([place, if is_system { b" 3\n" } else { b"\n" }].concat()),
        None => text.extend(line),
    }
}
