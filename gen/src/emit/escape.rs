//! Keeps a spec's text from becoming code or markup in what is written from it.

/// Text on one line, without the characters that would hide or reorder what follows them.
pub fn one_line(text: &str) -> String {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) && !text.contains("  ") {
        return text.trim().into();
    }
    let reorders = |c: char| matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let words = text.split(|c: char| c.is_whitespace() || c.is_control() || reorders(c));
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join(" ")
}

/// Text that stays inside a `//` or `/* */` comment.
pub fn comment(text: &str) -> String {
    one_line(text).replace("*/", "* /").replace("/*", "/ *").replace("??/", "?? /").trim_end_matches(['\\', ' ']).into()
}

/// A C string literal, quotes included.
pub fn c_string(text: &str) -> String {
    let mut literal = String::with_capacity(text.len() + 4);
    literal.push('"');
    for c in text.chars() {
        match c {
            '"' | '\\' | '?' => literal.extend(['\\', c]),
            _ if c.is_ascii_control() => literal += &format!("\\{:03o}", c as u8),
            _ => literal.push(c),
        }
    }
    literal + "\""
}

/// Text for one Markdown paragraph. Code spans stay; nothing else is markup.
pub fn markdown(text: &str) -> String {
    let line = one_line(text);
    let parts: Vec<&str> = line.split('`').collect();
    let balanced = parts.len() % 2 == 1 && !line.contains("``");
    let mut out = String::new();
    for (index, part) in parts.iter().enumerate() {
        if balanced && index % 2 == 1 {
            out += &format!("`{part}`");
            continue;
        }
        if !balanced && index > 0 {
            out += "\\`";
        }
        for c in part.chars() {
            match c {
                '<' => out += "&lt;",
                '&' => out += "&amp;",
                '\\' | '*' | '[' | ']' | '#' | '~' => out.extend(['\\', c]),
                _ => out.push(c),
            }
        }
    }
    out
}

/// A Markdown code span that holds any text.
pub fn markdown_code(text: &str) -> String {
    let text = one_line(text);
    let fence = "`".repeat(longest_backtick_run(&text) + 1);
    let space = if fence.len() > 1 { " " } else { "" };
    format!("{fence}{space}{text}{space}{fence}")
}

pub fn longest_backtick_run(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or(0)
}

/// Text as HTML. Code spans become `<code>`; nothing else is markup.
pub fn html(text: &str) -> String {
    let text = text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;");
    if text.matches('`').count() % 2 == 1 {
        return text;
    }
    let part = |(index, part): (usize, &str)| if index % 2 == 1 { format!("<code>{part}</code>") } else { part.into() };
    text.split('`').enumerate().map(part).collect()
}
