//! What some of Clang's flags do, as far as that decides which of our runs of Clang may have them.

/// The flags that change the first line of a message, which we read.
const MESSAGE_FORMS: [&str; 9] = [
    "-fdiagnostics-format",
    "-fdiagnostics-print-source-range-info",
    "-fdiagnostics-show-category",
    "-fdiagnostics-show-template-tree",
    "-fdiagnostics-absolute-paths",
    "-fno-diagnostics-show-option",
    "-fno-show-column",
    "-fno-show-source-location",
    "-fmessage-length",
];

pub fn garbles_messages(flag: &str) -> bool {
    MESSAGE_FORMS.iter().any(|form| flag.starts_with(form))
}

pub fn makes_warnings_errors(flag: &str) -> bool {
    flag.starts_with("-Werror") || flag == "-pedantic-errors"
}

/// Whether a flag changes what debug information says about types and places. The DWARF version does not.
pub fn shapes_debug_info(flag: &str) -> bool {
    flag.starts_with("-g") && !["-gdwarf", "-gcc-", "-gen-"].iter().any(|other| flag.starts_with(other))
        || flag.starts_with("-debug-info-kind")
        || matches!(flag, "-fdebug-macro" | "-dwarf-ext-refs")
}

/// Whether a flag has the front end write a file that is named after its input or output. Ours are pipes.
pub fn writes_front_end_file(flag: &str) -> bool {
    saved_temps(flag).is_some() || time_trace(flag).is_some()
}

/// Whether a flag has the optimiser write a report, which only the host's compile has anything for.
pub fn records_optimisations(flag: &str) -> bool {
    flag.starts_with("-fsave-optimization-record") || flag.starts_with("-foptimization-record")
}

/// Whether a flag has headers read as Clang's modules. Their text, which we need, means the same.
pub fn imports_headers(flag: &str) -> bool {
    flag == "-fmodules"
}

/// For `-save-temps`, whether the files go beside the output and not into the working directory.
pub fn saved_temps(flag: &str) -> Option<bool> {
    flag.trim_start_matches('-').strip_prefix("save-temps").map(|rest| rest == "=obj")
}

/// For `-ftime-trace`, the file or folder that it names, which may be empty.
pub fn time_trace(flag: &str) -> Option<&str> {
    flag.strip_prefix("-ftime-trace=").or((flag == "-ftime-trace").then_some(""))
}

/// Whether a flag only changes what `-E` prints.
pub fn shapes_printed_text(flag: &str) -> bool {
    matches!(flag, "-P" | "-C" | "-CC" | "-dM" | "-dD" | "-dI" | "-frewrite-includes" | "-fdirectives-only")
        || matches!(flag, "-fuse-line-directives" | "-fminimize-whitespace" | "-fkeep-system-includes")
}

/// Whether a flag can make one text mean other code. Those that hold a path are left out, so that a build does not
/// depend on its folder.
pub fn changes_code(flag: &str) -> bool {
    let is_incidental = ["/", "-map", "-dir", "debug", "diagnostics"].iter().any(|part| flag.contains(part));
    ["-f", "-m", "-O", "-std"].iter().any(|start| flag.starts_with(start))
        && !(is_incidental || garbles_messages(flag) || writes_front_end_file(flag))
}

/// What a flag replaces in the file names of debug information, and with what.
pub fn prefix_map(flag: &str) -> Option<(String, String)> {
    let map = flag.strip_prefix("-fdebug-prefix-map=").or(flag.strip_prefix("-ffile-prefix-map="))?;
    map.split_once('=').map(|(old, new)| (old.to_owned(), new.to_owned()))
}
