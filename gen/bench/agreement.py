#!/usr/bin/env python3
"""Compares the code generated from Clang's imported attributes with Clang itself, on subjects and argument counts."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import agreement_clang as clang

Json = dict[str, Any]

# The syntaxes of each language that have a feature test, with that test. The first is preferred, since only in brackets
# does the place of an attribute decide its subject.
FEATURE_TESTS = {
    "c++": {"standard": "__has_cpp_attribute", "gnu": "__has_attribute", "declspec": "__has_declspec_attribute"},
    "c": {"c23": "__has_c_attribute", "gnu": "__has_attribute", "declspec": "__has_declspec_attribute"},
}

# Each use is written with each of these for its numbers: a parameter's index, and a size or an alignment.
NUMBERS = [1, 16]


@dataclass
class Use:
    syntax: str
    subject: str
    text: str
    ours: set[str] = field(default_factory=set)
    diagnostics: list[clang.Diagnostic] = field(default_factory=list)

    def theirs(self, faults: dict[str, str] = clang.FAULTS) -> set[str]:
        return {fault for each in self.diagnostics if (fault := each.fault(faults))}

    def difference(self, faults: dict[str, str] = clang.FAULTS) -> str | None:
        """Clang stops at the first fault, so either one is right for a use that has two."""
        ours, theirs = self.ours - {"other"}, self.theirs(faults)
        if clang.CRASH in self.diagnostics:
            return "Clang gives no verdict"
        if theirs - ours:
            return f"only Clang finds a wrong {max(theirs - ours)}"
        return f"only the spec finds a wrong {max(ours)}" if ours and not theirs else None

    def clang_accepts(self) -> bool:
        return not self.theirs() and not any(each.is_error for each in self.diagnostics)


@dataclass
class Checker:
    """The generated code, with the options of the target and the language."""

    program: Path
    options: list[str]

    def verdicts(self, uses: list[Use]) -> list[list[str]]:
        lines = "".join(f"{use.syntax}\t{use.subject}\t{use.text}\n" for use in uses)
        output = subprocess.check_output([self.program, *self.options], input=lines, text=True)
        return [line.split() for line in output.splitlines()]


def build(attrgen: Path, include: Path, folder: Path) -> tuple[Json, Json]:
    """Imports `Attr.td` and compiles the checker in `folder`. Gives TableGen's records and the spec's dump."""
    records, spec, library = folder / "attr.json", folder / "clang.toml", folder / "libattrs.rlib"
    source = include / "clang/Basic/Attr.td"
    subprocess.check_call(["llvm-tblgen-22", "--dump-json", "-I", include, source, "-o", records])

    def run(*arguments: str | Path) -> bytes:
        result = subprocess.run([attrgen, *arguments], capture_output=True, check=False)
        if result.returncode:
            sys.exit(result.stderr.decode())
        return result.stdout

    spec.write_bytes(run("import", "tablegen", records))
    run("check", spec)
    run("generate", spec, "--out", folder, "--rust-only")
    rustc: list[str | Path] = ["rustc", "--edition", "2024", "-D", "warnings"]
    subprocess.check_call(
        [*rustc, "--crate-type", "lib", "--crate-name", "attrs", folder / "src/lib.rs", "-o", library]
    )
    driver = Path(__file__).with_suffix(".rs")
    subprocess.check_call([*rustc, "--extern", f"attrs={library}", driver, "-o", folder / "checker"])
    return json.loads(records.read_text()), json.loads(run("dump", spec))


def settings(spec: Json, language: str) -> list[str]:
    """The options for x86-64 Linux. A target's condition in C++ is set, which leaves it to the feature test."""
    wanted: Json = {"c_plus_plus": language == "c++", "target_arch": "x86_64", "target_format": "ELF"}
    chosen = {each["name"]: wanted.get(each["name"], each["name"].startswith("target_")) for each in spec["options"]}
    known = [each["name"] for each in spec["options"] if chosen[each["name"]] in each["values"]]
    return [f"{name}={json.dumps(chosen[name]).strip(chr(34))}" for name in known]


def value(arg: Json, number: int) -> str:
    """A plausible way to write an argument."""
    if arg["type"] == "nested":
        return str(arg["name"])
    texts = {"type": "int", "version": "1.2", "bool": "1", "string": "text", "identifier": "name"}
    text = arg["words"][0] if arg["type"] == "word" else texts.get(arg["type"], str(number))
    text = json.dumps(text) if arg["quoted"] else text
    return str(text) if "position" in arg["written"] else f"{arg['name']} = {text}"


def argument_lists(args: list[Json]) -> list[str]:
    """From one too few to one too many. A variadic argument gets up to two values, and cannot have too many."""
    required = sum(not (arg["optional"] or arg["variadic"] or arg["default"] is not None) for arg in args)
    lists = []
    for number in NUMBERS:
        values = [value(arg, number) for arg in args]
        values.append(values[-1] if args and args[-1]["variadic"] else str(number))
        counts = range(max(required - 1, 0), len(values) + 1)
        lists += [f"({', '.join(values[:count])})" if count else "" for count in counts]
    return list(dict.fromkeys(lists))


def choose(spec: Json, checker: Checker, language: str, prefer: str | None) -> tuple[dict[str, Json], Json]:
    """A spelling for each attribute that the target has, and the names of the others by the reason."""
    tests = FEATURE_TESTS[language]
    order = sorted(tests, key=lambda syntax: syntax != prefer)
    forms = {syntax["name"]: syntax["form"] for syntax in spec["syntaxes"]}
    pairs = [
        (attr["name"], each)
        for attr in spec["attrs"]
        for syntax in order
        for each in attr["spellings"]
        if each["syntax"] == syntax
    ]
    subject = spec["subjects"][0]["name"]
    uses = [Use(each["syntax"], subject, forms[each["syntax"]].replace("{}", each["name"], 1)) for _, each in pairs]
    answers = clang.evaluate(language, [f"{tests[each['syntax']]}({each['name']})" for _, each in pairs])
    chosen: dict[str, Json] = {}
    available, versions = set(), []
    for (name, spelling), verdict, answer in zip(pairs, checker.verdicts(uses), answers, strict=True):
        if verdict[0] == name:
            available.add(name)
            if answer:
                chosen.setdefault(name, spelling)
                versions.append(answer == (spelling["version"] or 1))
    print(f"spellings whose version is the feature test's: {share(sum(versions), len(versions))}")
    testable = {name for name, _ in pairs}
    left_out = defaultdict(list)
    for attr in spec["attrs"]:
        reasons = {
            "no spelling": not attr["spellings"],
            "no spelling with a feature test in this language": attr["name"] not in testable,
            "ignored by the spec under these options": attr["name"] not in available,
            "unknown to Clang's feature test": attr["name"] not in chosen,
        }
        if any(reasons.values()):
            left_out[next(reason for reason, holds in reasons.items() if holds)].append(attr["name"])
    return chosen, left_out


def samples(spec: Json, language: str, form: str) -> dict[str, str]:
    """The samples that are valid in the language, and where a syntax can stand: an unknown attribute is no error."""
    every = {subject["name"]: subject["sample"] for subject in spec["subjects"] if subject["sample"]}
    control = form.replace("{}", "no_such_attribute", 1)
    found = clang.diagnose(language, [sample.replace("{}", control, 1) for sample in every.values()])
    return {name: every[name] for name, each in zip(every, found, strict=True) if not any(d.is_error for d in each)}


def compare(spec: Json, checker: Checker, language: str, chosen: dict[str, Json]) -> dict[str, list[Use]]:
    forms = {syntax["name"]: syntax["form"] for syntax in spec["syntaxes"]}
    syntaxes = sorted({spelling["syntax"] for spelling in chosen.values()})
    places = {syntax: samples(spec, language, forms[syntax]) for syntax in syntaxes}
    for syntax, code in places.items():
        count = sum(spelling["syntax"] == syntax for spelling in chosen.values())
        print(f"{count} attributes in the syntax {syntax}, on {len(code)} subjects: {' '.join(code)}")

    def uses_of(attr: Json) -> list[Use]:
        name, syntax = chosen[attr["name"]]["name"], chosen[attr["name"]]["syntax"]
        texts = [forms[syntax].replace("{}", name + arguments, 1) for arguments in argument_lists(attr["args"])]
        code = places[syntax]
        uses = [Use(syntax, subject, text) for subject in code for text in texts]
        found = clang.diagnose(language, [code[use.subject].replace("{}", use.text, 1) for use in uses])
        for use, verdict, diagnostics in zip(uses, checker.verdicts(uses), found, strict=True):
            use.ours, use.diagnostics = set(verdict[1:]), diagnostics
        return uses

    attrs = [attr for attr in spec["attrs"] if attr["name"] in chosen]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return dict(zip((attr["name"] for attr in attrs), pool.map(uses_of, attrs), strict=True))


def is_declarative(records: Json, name: str) -> bool:
    """Whether an attribute's record states its subjects and has no custom parsing."""
    subjects = records[name]["Subjects"]
    return bool(subjects and records[subjects["def"]]["Subjects"]) and not records[name]["HasCustomParsing"]


def share(part: int, whole: int) -> str:
    return f"{part} of {whole} ({100 * part / max(whole, 1):.1f}%)"


def report(records: Json, results: dict[str, list[Use]], is_verbose: bool) -> None:
    agreeing = {name for name, uses in results.items() if not any(use.difference() for use in uses)}
    for name in sorted(results.keys() - agreeing):
        differences = defaultdict(list)
        for use in results[name]:
            if difference := use.difference():
                differences[difference].append(use)
        for difference, uses in differences.items():
            said = "; ".join(each.message for each in uses[0].diagnostics) or "nothing"
            print(f"{name}: {difference} in {len(uses)} uses, as {uses[0].text} on {uses[0].subject}. Clang: {said}")
    every = [use for uses in results.values() for use in uses]
    if is_verbose:
        neither = [
            (name, each)
            for name in results
            for use in results[name]
            for each in use.diagnostics
            if not each.fault(clang.FAULTS)
        ]
        for kind, count in Counter(each.name for _, each in neither).most_common():
            names = sorted({name for name, each in neither if each.name == kind})
            message = next(each.message for _, each in neither if each.name == kind)
            print(f"neither: {kind}, {count} times, for {' '.join(names)}: {message}")
    declarative = {name for name in results if is_declarative(records, name)}
    untried = sorted(name for name in agreeing if not any(use.clang_accepts() for use in results[name]))
    print(f"agreeing, though Clang accepts none of the uses ({len(untried)}): {' '.join(untried)}")
    strict = sorted(name for name, uses in results.items() if any(use.ours and use.clang_accepts() for use in uses))
    print(f"with a use that only the spec refuses ({len(strict)}): {' '.join(strict)}")
    print(f"uses that agree: {share(sum(not use.difference() for use in every), len(every))}")
    print(f"attributes that agree: {share(len(agreeing), len(results))}")
    print(f"  of those with subjects and no custom parsing: {share(len(agreeing & declarative), len(declarative))}")
    common = sum(not any(use.difference(clang.COMMON_FAULTS) for use in uses) for uses in results.values())
    print(f"  if only the diagnostics that any attribute may draw are counted: {share(common, len(results))}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("attrgen", type=Path)
    parser.add_argument("include", type=Path, help="the folder clang/include of Clang's source")
    parser.add_argument("--language", choices=list(FEATURE_TESTS), default="c++")
    parser.add_argument("--prefer", choices=["gnu"], help="use this syntax where an attribute has it")
    parser.add_argument("--verbose", action="store_true", help="also list Clang's diagnostics of neither category")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        records, spec = build(arguments.attrgen.resolve(), arguments.include, Path(scratch))
        checker = Checker(Path(scratch) / "checker", settings(spec, arguments.language))
        print(f"{len(spec['attrs'])} attributes")
        chosen, left_out = choose(spec, checker, arguments.language, arguments.prefer)
        for reason, names in left_out.items():
            print(f"left out, {reason} ({len(names)}): {' '.join(names)}")
        report(records, compare(spec, checker, arguments.language, chosen), arguments.verbose)


if __name__ == "__main__":
    main()
