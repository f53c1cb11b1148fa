//! Rewrites an entry's PTX for the values that it is launched with, so that the driver's compiler can fold them.
//!
//! The launch still passes the values, so a line that is not understood is right as it stands.

use super::version::Version;
use std::fmt::Write;

/// The text of one version of an entry.
pub fn specialize(entry: &str, version: &Version) -> String {
    let (head, body) = entry.split_at(entry.find("\n{\n").map_or(0, |end| end + 1));
    let lacks = |directives: [&str; 2]| !head.is_empty() && !directives.iter().any(|name| head.contains(name));
    let mut text = String::with_capacity(entry.len()) + head;
    if let Some([x, y, z]) = version.threads.filter(|_| lacks(["\n.reqntid", "\n.maxntid"])) {
        _ = writeln!(text, ".reqntid {x}, {y}, {z}");
    }
    // Left alone, the assembler saves registers for the sake of many threads. Given a limit, it uses them to load ahead.
    if let Some(registers) = version.registers.filter(|_| lacks(["\n.maxnreg", "\n.minnctapersm"])) {
        _ = writeln!(text, ".maxnreg {registers}");
    }
    for line in body.lines() {
        let folded = fold_load(line, version).or_else(|| fold_block_size(line, version.threads?));
        text.extend([folded.as_deref().unwrap_or(line), "\n"]);
    }
    text
}

fn fold_block_size(line: &str, sizes: [u32; 3]) -> Option<String> {
    let (start, axis) = line.split_once("%ntid.")?;
    Some(format!("{start}{};", sizes[["x;", "y;", "z;"].iter().position(|name| *name == axis)?]))
}

/// Turns `ld.param.v2.b32 {%r1, %r2}, [entry_param_0+8];` and its like into moves.
fn fold_load(line: &str, version: &Version) -> Option<String> {
    let (kind, operands) = line.trim_start().strip_prefix("ld.param.")?.split_once(char::is_whitespace)?;
    let (registers, address) = operands.strip_suffix("];")?.split_once(", [")?;
    let (parameter, offset) = address.split_once('+').unwrap_or((address, "0"));
    let offset: usize = offset.parse().ok().filter(|_| parameter.ends_with("_param_0"))?;
    let (sign, bits) = kind.rsplit('.').next()?.split_at_checked(1)?;
    let size = bits.parse::<usize>().ok().filter(|bits| [8, 16, 32, 64].contains(bits))? / 8;

    let (mut moves, mut needs_load) = (String::new(), false);
    for (index, register) in registers.split([',', '{', '}']).map(str::trim).filter(|r| !r.is_empty()).enumerate() {
        let bytes = offset + index * size..offset + (index + 1) * size;
        let Some(bytes) = bytes.map(|at| version.byte(at)).collect::<Option<Vec<u8>>>() else {
            needs_load = true;
            continue;
        };
        let width = match register.trim_end_matches(|c: char| c.is_ascii_digit()) {
            "%rs" => 16,
            "%r" => 32,
            "%rd" => 64,
            _ => return None,
        };
        let mut value = [if sign == "s" && bytes[size - 1] >= 0x80 { 0xff } else { 0 }; 8];
        value[..size].copy_from_slice(&bytes);
        _ = write!(moves, "\tmov.b{width} {register}, {:#x};", u64::from_le_bytes(value) & (u64::MAX >> (64 - width)));
    }
    Some(if needs_load { format!("{line}{moves}") } else { moves })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rewrite(entry: &str, threads: Option<[u32; 3]>) -> String {
        let bytes = (4..20).map(|at| if at < 16 { at } else { 0xf0 }).collect();
        specialize(entry, &Version { threads, constants: vec![(4, bytes)], registers: None }).trim_end().to_owned()
    }

    #[test]
    fn folded_loads_become_moves() {
        for (load, expected) in [
            ("ld.param.b64 \t%rd1, [k_param_0+8];", "\tmov.b64 %rd1, 0xf0e0d0c0b0a0908;"),
            ("ld.param.b32 \t%rd1, [k_param_0+16];", "\tmov.b64 %rd1, 0xf0f0f0f0;"),
            ("ld.param.s16 \t%r7, [k_param_0+16];", "\tmov.b32 %r7, 0xfffff0f0;"),
            ("ld.param.b8 \t%rs1, [k_param_0+5];", "\tmov.b16 %rs1, 0x5;"),
            ("ld.param.v2.b16 \t{%rs1, %rs2}, [k_param_0+4];", "\tmov.b16 %rs1, 0x504;\tmov.b16 %rs2, 0x706;"),
            (
                "ld.param.v2.b32 \t{%r1, %r2}, [k_param_0];",
                "ld.param.v2.b32 \t{%r1, %r2}, [k_param_0];\tmov.b32 %r2, 0x7060504;",
            ),
        ] {
            assert_eq!(rewrite(load, None), expected);
        }
    }

    #[test]
    fn other_loads_stay() {
        for load in [
            "ld.param.b64 \t%rd1, [k_param_0];",
            "ld.param.b64 \t%rd1, [k_param_0+16];",
            "ld.param.b64 \t%rd1, [k_param_1+8];",
            "ld.param.b64 \t%rd1, [%rd2+8];",
            "ld.param.b32 \t%r1, [retval0+4];",
        ] {
            assert_eq!(rewrite(load, None), load);
        }
    }

    #[test]
    fn block_sizes_are_declared_once() {
        let exact = Some([8, 4, 1]);
        assert_eq!(rewrite(")\n{\nmov.u32 %r1, %ntid.y;\n{", exact), ")\n.reqntid 8, 4, 1\n{\nmov.u32 %r1, 4;\n{");
        assert_eq!(rewrite(")\n.maxntid 64\n{\n", exact), ")\n.maxntid 64\n{");
    }

    #[test]
    fn a_kernel_keeps_its_own_limit_on_registers() {
        let rewrite = |entry| specialize(entry, &Version { registers: Some(96), ..Version::default() });
        assert_eq!(rewrite(")\n{\n{\n"), ")\n.maxnreg 96\n{\n{\n");
        for entry in [")\n.maxnreg 40\n{\n", ")\n.minnctapersm 4\n{\n"] {
            assert_eq!(rewrite(entry), entry);
        }
    }
}
