//! Arranges PTX so that the runtime can cut a module for one entry out of it.

use super::{
    pin::{ZERO, declare_zero, pin},
    read_only,
    shared::Shared,
};
use attrrt_abi::{
    Extent,
    nvptx::{Code, overlap::LATE_WAIT},
};
use std::collections::HashMap;

/// Joins the texts of a program's batches, with the entries behind all else, and records where each is.
pub fn arrange(batches: &[String], codes: &mut [Code]) -> String {
    let (mut shared, mut entries) = (Shared::default(), HashMap::new());
    for assembly in batches {
        let mut statements = statements(assembly);
        let own: Vec<&str> = statements.extract_if(.., |statement| entry_name(statement).is_some()).collect();
        let renaming = shared.add(&statements);
        entries.extend(own.into_iter().filter_map(|entry| Some((entry_name(entry)?, renaming.apply(entry)))));
    }

    let shared = polish(&shared.finish(), codes.iter().any(|code| code.is_pinned));
    let mut text_of =
        |name: &str, code: &Code| polish(&name_parameters(&entries.remove(name).unwrap_or_default()), code.is_pinned);
    let texts: Vec<[String; 2]> =
        codes.iter().map(|code| [&code.tuned.entry, &code.general].map(|entry| text_of(&entry.name, code))).collect();
    let needs_zero = texts.iter().flatten().chain([&shared]).any(|text| text.contains(ZERO));

    let mut ptx = if needs_zero { declare_zero(&shared) } else { shared };
    let shared_text = ptx.len() as u32;
    for (code, texts) in codes.iter_mut().zip(texts) {
        code.shared_text = shared_text;
        // An entry that writes nothing has no place to wait.
        code.early_reads.take_if(|_| !texts[0].contains(LATE_WAIT));
        for (entry, text) in [&mut code.tuned.entry, &mut code.general].into_iter().zip(texts) {
            ptx.push('\n');
            entry.text = Extent { offset: ptx.len() as u32, size: text.len() as u32 };
            ptx.push_str(&text);
        }
    }
    ptx
}

/// Makes the changes to an entry, or to the functions that entries may call, that LLVM has no way to say.
fn polish(text: &str, is_pinned: bool) -> String {
    let text = read_only::drop_useless(text);
    if is_pinned { pin(&text) } else { text.into_owned() }
}

fn entry_name(statement: &str) -> Option<&str> {
    Some(statement.strip_prefix(".visible .entry ")?.split_once('(')?.0)
}

/// Cuts PTX into its outermost statements, which are whole lines. The comments between them are dropped.
fn statements(assembly: &str) -> Vec<&str> {
    let (mut statements, mut start, mut end, mut depth) = (Vec::new(), 0, 0, 0_usize);
    for line in assembly.split_inclusive('\n') {
        let (code, is_first) = (line.split("//").next().unwrap_or_default().trim(), start == end);
        end += line.len();
        let is_one_line =
            is_first && [".version", ".target", ".address_size", ".file"].iter().any(|it| code.starts_with(it));
        if is_first && code.is_empty() {
            start = end;
            continue;
        } else if !is_one_line {
            depth = (depth + code.matches('{').count()).saturating_sub(code.matches('}').count());
        }
        if is_one_line || depth == 0 && code.ends_with([';', '}']) {
            statements.push(&assembly[start..end]);
            start = end;
        }
    }
    statements
}

/// Makes loads name the parameter that they read, since the runtime finds the loads to fold into constants by that
/// name. LLVM often goes through a register that only ever holds the parameter's address:
///
/// ```text
/// mov.b64 %rd1, k_param_0;  ld.param.b32 %r1, [%rd1+8];   becomes   ...  ld.param.b32 %r1, [k_param_0+8];
/// ```
fn name_parameters(entry: &str) -> String {
    let mut addresses: HashMap<&str, Option<&str>> = HashMap::new();
    for line in entry.lines() {
        if let [operation, register, source, ..] = line.split_whitespace().collect::<Vec<_>>()[..] {
            let is_address = operation == "mov.b64" && source.contains("_param_");
            let address = source.strip_suffix(';').filter(|_| is_address);
            addresses.entry(register.trim_matches(['{', ','])).and_modify(|old| *old = None).or_insert(address);
        }
    }
    let rename = |line: &str| {
        let (start, address) = line.split_once('[').filter(|_| line.starts_with("\tld.param."))?;
        let (register, end) = address.split_at(address.find(['+', ']'])?);
        Some(format!("{start}[{}{end}", (*addresses.get(register)?)?))
    };
    entry.split_inclusive('\n').map(|line| rename(line).unwrap_or_else(|| line.to_owned())).collect()
}

/// A part of the PTX, such as an entry.
pub fn part(ptx: &str, Extent { offset, size }: Extent) -> &str {
    &ptx[offset as usize..][..size as usize]
}
