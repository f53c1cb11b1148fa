//! Tells a trace which version of its code a launch gets, and why that is the scalar one.

use super::launch::{SCALAR, as_seen_by, choose, is_runnable};
use crate::driver::Choice;
use attrrt_abi::{Shape, cpu::Code};

pub fn of(code: &Code, shape: &Shape, uses_groups: bool) -> Option<Choice> {
    if code.verbatim.is_some() {
        let reason = "it was built for a debugger, a sanitizer or coverage";
        return Some(Choice { code: "scalar code".into(), reason: Some(reason.into()) });
    }
    let shape = as_seen_by(code, shape);
    Some(match choose(code, &shape, uses_groups)?.width {
        1 => Choice { code: "scalar code".into(), reason: why_scalar(code, &shape).map(Into::into) },
        lanes => Choice { code: format!("vector code of {lanes} lanes"), reason: None },
    })
}

fn why_scalar(code: &Code, shape: &Shape) -> Option<&'static str> {
    let vectors = || code.versions.iter().filter(|version| version.width > 1);
    let runnable = || vectors().filter(|version| is_runnable(version));
    let has_rows = shape.local.is_some_and(|[_, y, z]| y > 1 || z > 1);
    Some(match () {
        // One work-item has nothing to gain.
        _ if shape.global == [1; 3] => return None,
        _ if *SCALAR => "ATTRCC_CPU_SCALAR=1 is set",
        _ if vectors().next().is_none() => "it was not vectorised; compile with -Rpass-missed=kernel to see why",
        _ if runnable().next().is_none() => "its vector code is for a newer processor; see -march",
        _ if has_rows && runnable().all(|version| version.one_row) => "its vector code is for work-groups of one row",
        _ => "its range or work-group has only one work-item in the dimension that is vectorised",
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use attrrt_abi::cpu::Version;

    #[test]
    fn scalar_code_has_a_reason_unless_there_is_one_work_item() {
        let version = |width, one_row| Version { width, one_row, ..Version::default() };
        for (vector, global, local, expected) in [
            (Some(false), [64, 1, 1], None, "vector code of 8 lanes: "),
            (Some(false), [1, 1, 1], None, "scalar code: "),
            (None, [64, 1, 1], None, "scalar code: it was not vectorised"),
            (Some(false), [1, 64, 1], None, "scalar code: its range or work-group has only one"),
            (Some(false), [64, 1, 1], Some([1; 3]), "scalar code: its range or work-group has only one"),
            (Some(true), [64, 64, 1], Some([8, 8, 1]), "scalar code: its vector code is for work-groups of one row"),
        ] {
            let versions = vector.map(|one_row| version(8, one_row)).into_iter().chain([version(1, false)]).collect();
            let shape = Shape { global, local, offset: [0; 3], local_bytes: 0 };
            let Choice { code, reason } = of(&Code { versions, ..Code::default() }, &shape, local.is_some()).unwrap();
            let found = format!("{code}: {}", reason.as_deref().unwrap_or_default());
            assert!(found.starts_with(expected) && reason.is_none() == expected.ends_with(' '), "{found}");
        }
    }
}
