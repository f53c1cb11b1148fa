"""Asks Clang about pieces of code, and sorts its diagnostics. This is a part of agreement.py."""

import functools
import json
import re
import subprocess
import sys
from dataclasses import dataclass

CLANG = "clang-22"
DIAGTOOL = "diagtool-22"
TARGET = "x86_64-pc-linux-gnu"

# A subject is wrong if Clang objects to the kind of declaration, statement or type, in the terms by which subjects
# differ: node, storage, `inline`, being a function. An objection to the type of a variable or a result, to linkage, to
# a value or to a missing attribute is in neither category.
#
# These are the diagnostics that any attribute may draw.
COMMON = {
    "subject": """
        warn_attribute_wrong_decl_type err_attribute_wrong_decl_type warn_attribute_wrong_decl_type_str
        err_attribute_wrong_decl_type_str err_decl_attribute_invalid_on_stmt err_attribute_invalid_on_decl
        warn_type_attribute_deprecated_on_decl err_attribute_not_type_attr warn_attribute_not_on_decl
        warn_cxx11_gnu_attribute_on_type warn_type_attribute_wrong_type err_type_attribute_wrong_type
    """,
    "count": """
        err_attribute_wrong_number_arguments err_attribute_too_many_arguments err_attribute_too_few_arguments
        err_cxx11_attribute_forbids_arguments
    """,
}

# These say the same in the words of one attribute's handler. `--verbose` shows what is in neither table.
PARTICULAR = {
    "subject": """
        warn_attribute_ignored warn_attribute_iboutlet warn_independentclass_attribute warn_nsobject_attribute
        err_attribute_no_member_function warn_function_attribute_ignored_in_stmt warn_attr_swift_name_decl_kind
        err_destroy_attr_on_non_static_var warn_internal_linkage_local_storage err_attribute_weakref_not_global_context
        warn_unused_result_typedef_unsupported_spelling err_attribute_address_function_type
        err_field_with_address_space warn_attribute_ignored_non_function_pointer
        warn_gnu_inline_attribute_requires_inline
    """,
    "count": """
        warn_attribute_nonnull_parm_no_args err_callback_attribute_no_callee err_capture_by_attribute_no_entity
    """,
}


def faults(*tables: dict[str, str]) -> dict[str, str]:
    """The category of each diagnostic in these tables."""
    return {name: fault for table in tables for fault, names in table.items() for name in names.split()}


COMMON_FAULTS = faults(COMMON)
FAULTS = faults(COMMON, PARTICULAR)


@dataclass(frozen=True)
class Diagnostic:
    name: str
    message: str
    is_error: bool

    def fault(self, table: dict[str, str]) -> str | None:
        # Where the parser knows the arguments, as with a type, this is how it says that there are too many or too few.
        return "count" if self.message in ("expected ')'", "expected ','") else table.get(self.name)


CRASH = Diagnostic("crash", "it crashed", True)


@functools.cache
def diagnostic_name(number: str) -> str:
    return subprocess.check_output([DIAGTOOL, "find-diagnostic-id", number], text=True).strip()


def compile_lines(language: str, lines: list[str]) -> list[list[Diagnostic]] | None:
    """The diagnostics of each line, or None if Clang crashes."""
    flags = ["-fsyntax-only", "-ferror-limit=0", "-fno-spell-checking", "-fno-crash-diagnostics"]
    flags += ["-fdiagnostics-format=sarif", "-Wno-sarif-format-unstable"]
    command = [CLANG, f"--target={TARGET}", *flags, "-x", language, "-"]
    run = subprocess.run(command, input="\n".join(lines), capture_output=True, text=True, timeout=120, check=False)
    logs = [line for line in run.stderr.splitlines() if line.startswith('{"$schema"')]
    if run.returncode not in (0, 1) or not logs:
        return None
    found: list[list[Diagnostic]] = [[] for _ in lines]
    for result in json.loads(logs[0])["runs"][0]["results"]:
        if result["level"] != "note":
            if not result.get("locations"):
                return None
            line = result["locations"][0]["physicalLocation"]["region"]["startLine"]
            name = diagnostic_name(result["ruleId"])
            found[line - 1].append(Diagnostic(name, result["message"]["text"], result["level"] == "error"))
    return found


def diagnose(language: str, pieces: list[str]) -> list[list[Diagnostic]]:
    """The diagnostics of pieces of one line each, as if each were a file. Names of one letter are a piece's own.

    A run for each would be slow, so they share a file. A function that fails an assertion follows each, to show that
    the parser is back at file scope. Where it is not, the pieces are run in halves.
    """
    lines = []
    for index, piece in enumerate(pieces):
        lines.append(re.sub(r"\b[a-z]\b", rf"\g<0>{index}", piece))
        lines.append(f'void end{index}(void) {{ _Static_assert(0, ""); }}')
    found = compile_lines(language, lines if len(pieces) > 1 else pieces)
    if len(pieces) == 1:
        return found or [[CRASH]]
    if found and all([each.name for each in end] == ["err_static_assert_failed"] for end in found[1::2]):
        return found[::2]
    half = len(pieces) // 2
    return diagnose(language, pieces[:half]) + diagnose(language, pieces[half:])


def evaluate(language: str, tests: list[str]) -> list[int]:
    """The values of feature tests, such as `__has_attribute(cold)`."""
    command = [CLANG, f"--target={TARGET}", "-E", "-P", "-x", language, "-"]
    values = subprocess.check_output(command, input="\n".join(tests), text=True).split()
    if len(values) != len(tests):
        sys.exit("Clang did not answer every feature test")
    return [int(value.rstrip("L")) for value in values]
