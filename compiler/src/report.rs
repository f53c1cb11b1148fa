//! What `--emit` and `--explain-kernels` print about a file's kernels.

use crate::{
    check::{Collected, Found, Kernel, Used},
    lower::params,
};
use serde_json::{Value, json};
use std::fmt::Write;

type Kernels<'k, 'c> = &'k [(Kernel<'c>, Collected)];

pub fn kernels_json(kernels: Kernels) -> String {
    let value = |value: &generated::Value| match value {
        generated::Value::Int(int) => serde_json::to_value(int).unwrap_or_else(|_| json!(int.to_string())),
        text => json!(text.to_string()),
    };
    let attribute = |found: &Found| {
        let args: Vec<Value> = found.attr.args().iter().map(value).collect();
        let from = found.path.last().map_or("", |name| name.trim_matches('\''));
        json!({ "name": found.attr.name(), "args": args, "from": format!("{from} at {}", found.place) })
    };
    let kernel = |(kernel, collected): &(Kernel, Collected)| {
        let param =
            |param: &attrrt_abi::Param| json!({ "kind": param.kind, "offset": param.offset, "size": param.size });
        json!({
            "name": kernel.ids.name,
            "symbol": kernel.ids.symbol,
            "attributes": collected.arrived.iter().map(attribute).collect::<Vec<_>>(),
            "params": params(kernel).iter().map(param).collect::<Vec<_>>(),
        })
    };
    format!("{:#}\n", json!({ "kernels": kernels.iter().map(kernel).collect::<Vec<_>>() }))
}

const HEADER: &str = "\
// The kernel table, written by attrcc --emit=integration-header.
#pragma once

namespace attrcc {

// A part of a kernel's argument block.
struct kernel_param {
  const char *kind;
  unsigned offset;
  unsigned size;
};

struct kernel_info {
  const char *name;
  const char *symbol; // What the launch function receives.
  const char *const *attributes;
  unsigned attribute_count;
  const kernel_param *params;
  unsigned param_count;
};

// Each array has one empty entry after those that are counted.
";

pub fn integration_header(kernels: Kernels) -> String {
    let (mut text, mut rows) = (HEADER.to_owned(), String::new());
    for (index, (kernel, collected)) in kernels.iter().enumerate() {
        let attributes: String = collected.arrived.iter().map(|found| quoted(&found.attr.to_string()) + ", ").collect();
        let params = params(kernel);
        let listed: String = params
            .iter()
            .map(|param| format!("{{{}, {}, {}}}, ", quoted(&param.kind), param.offset, param.size))
            .collect();
        let _ = writeln!(text, "constexpr const char *attributes_{index}[] = {{{attributes}nullptr}};");
        let _ = writeln!(text, "constexpr kernel_param params_{index}[] = {{{listed}{{}}}};");
        let (name, symbol) = (quoted(&kernel.ids.name), quoted(&kernel.ids.symbol));
        let _ = writeln!(
            rows,
            "    {{{name}, {symbol}, attributes_{index}, {}, params_{index}, {}}},",
            collected.arrived.len(),
            params.len()
        );
    }
    let count = kernels.len();
    text + &format!(
        "\nconstexpr unsigned kernel_count = {count};\nconstexpr kernel_info kernels[] = {{\n{rows}    {{}},\n}};\n\n}} // namespace attrcc\n"
    )
}

/// A C++ string literal.
fn quoted(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b'"' | b'\\' | b'?' => format!("\\{}", byte as char),
        b' '..=b'~' => (byte as char).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", text.bytes().map(escape).collect::<String>())
}

pub fn explanation(kernels: Kernels) -> String {
    let mut text = String::new();
    let route = |found: &Found| match found.is_own {
        true => format!("on {}, the kernel's own function", found.path.last().map_or("", String::as_str)),
        false => format!("through {}", found.path.join(" -> ")),
    };
    for (kernel, collected) in kernels {
        let _ = writeln!(text, "kernel '{}', launched at {}", kernel.ids.name, kernel.ids.location);
        if collected.arrived.is_empty() {
            text += "  has no attributes\n";
        }
        for found in &collected.arrived {
            let _ = writeln!(text, "  has {}\n    written at {}\n    {}", found.attr, found.place, route(found));
        }
        for (found, rule) in &collected.dropped {
            let _ = writeln!(text, "  drops {}\n    written at {}\n    {}", found.attr, found.place, route(found));
            let _ = writeln!(text, "    rule: {} ({})", rule.text, rule.origin);
        }
        for Used { aspect, place, path } in &collected.used {
            let _ = writeln!(text, "  uses aspect {}\n    at {place}\n    in {}", aspect.name(), path.join(" -> "));
        }
    }
    if kernels.is_empty() { "no kernels\n".to_owned() } else { text }
}
