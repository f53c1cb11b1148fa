#!/usr/bin/env python3
"""Times attrgen against clang-tblgen on Clang's attributes, and against itself on ten times as many.

It also times the compiling of the generated C++.

usage: tablegen.py ATTRGEN CLANG_INCLUDE_FOLDER
"""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

RUNS = 21
SCALE = 10

Command = list[str | Path]


@dataclass
class Cost:
    wall_ms: float
    cpu_ms: float
    memory_mib: float


def measure(commands: list[Command], out: Path) -> Cost:
    """Runs commands in turn, with an empty output folder."""
    shutil.rmtree(out, ignore_errors=True)
    out.mkdir()
    cost = Cost(0, 0, 0)
    for command in commands:
        start = time.perf_counter()
        child = subprocess.Popen(command)
        _, status, usage = os.wait4(child.pid, 0)
        cost.wall_ms += 1000 * (time.perf_counter() - start)
        cost.cpu_ms += 1000 * (usage.ru_utime + usage.ru_stime)
        if status:
            sys.exit(f"failed: {command}")
    return cost


def peak_memory(commands: list[Command]) -> float:
    """In MiB. A child of this script would report the script's own size, so GNU time starts it."""
    reports = [subprocess.run(["time", "-f", "%M", *each], capture_output=True, check=True) for each in commands]
    return max(int(report.stderr.split()[-1]) for report in reports) / 1024


def multiplied(records: dict[str, Any]) -> dict[str, Any]:
    """The records with each attribute, spelling and exclusion repeated under new names."""
    result = dict(records)
    classes = ["Attr", "Spelling", "MutualExclusions"]
    repeated = {name for kind in classes for name in records["!instanceof"][kind]}

    def renamed(value: Any, suffix: str) -> Any:
        if isinstance(value, list):
            return [renamed(item, suffix) for item in value]
        if isinstance(value, dict) and value.get("def") in repeated:
            return {"def": value["def"] + suffix}
        return value

    suffixes = [f"X{copy}" for copy in range(1, SCALE)]
    for suffix in suffixes:
        for name in repeated:
            record = {key: renamed(value, suffix) for key, value in records[name].items()}
            if "Variety" in record:
                record["Name"] += suffix
            result[name + suffix] = record
    result["!instanceof"] = {
        kind: [name + suffix for suffix in ["", *suffixes] for name in records["!instanceof"][kind]] for kind in classes
    }
    return result


def compile_times(attrgen: str, folder: Path) -> list[str]:
    """The CPU time to compile the main header, with no attributes and with each of the two specs."""
    (folder / "none.toml").write_text("format = 1")
    lines = []
    for name in ["none", "one", "ten"]:
        headers = folder / name
        subprocess.check_call([attrgen, "generate", folder / f"{name}.toml", "--out", headers, "--language", "cpp"])
        for compiler in ["g++", "clang++-22"]:
            flags = ["-std=c++17", "-Wall", "-Wextra", "-pedantic", "-Werror", "-fsyntax-only", "-x", "c++"]
            cost = measure([[compiler, *flags, headers / "attrs.hpp"]], folder / "out")
            lines.append(f"{compiler:15}{cost.cpu_ms / 1000:7.1f} s CPU for {name}.toml")
    return lines


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    attrgen, include = sys.argv[1], Path(sys.argv[2])
    source: Command = ["-I", include, include / "clang/Basic/Attr.td"]
    records = json.loads(subprocess.check_output(["llvm-tblgen-22", "--dump-json", *source]))
    with tempfile.TemporaryDirectory() as scratch:
        folder, out = Path(scratch), Path(scratch) / "out"
        for name, content in [("one", records), ("ten", multiplied(records))]:
            (folder / "records.json").write_text(json.dumps(content))
            importer: Command = [attrgen, "import", "tablegen", folder / "records.json"]
            (folder / f"{name}.toml").write_bytes(subprocess.check_output(importer, stderr=subprocess.DEVNULL))
        backends = ["-gen-clang-attr-parsed-attr-impl", "-gen-clang-attr-classes"]
        jobs: dict[str, list[Command]] = {
            "clang-tblgen": [["clang-tblgen-22", backend, *source, "-o", out / backend] for backend in backends],
            "Rust": [[attrgen, "generate", folder / "one.toml", "--out", out, "--rust-only"]],
            "Rust x10": [[attrgen, "generate", folder / "ten.toml", "--out", out, "--rust-only"]],
            "C++": [[attrgen, "generate", folder / "one.toml", "--out", out, "--language", "cpp"]],
            "C++ x10": [[attrgen, "generate", folder / "ten.toml", "--out", out, "--language", "cpp"]],
            "everything": [[attrgen, "generate", folder / "one.toml", "--out", out]],
            "everything x10": [[attrgen, "generate", folder / "ten.toml", "--out", out]],
        }
        rounds = [{name: measure(commands, out) for name, commands in jobs.items()} for _ in range(RUNS)]
        costs = {
            name: Cost(
                statistics.median(each[name].wall_ms for each in rounds),
                statistics.median(each[name].cpu_ms for each in rounds),
                peak_memory(commands),
            )
            for name, commands in jobs.items()
        }
        compiling = compile_times(attrgen, folder)
    print(f"{len(records['!instanceof']['Attr'])} attributes, median of {RUNS} interleaved runs")
    for name, cost in costs.items():
        base = name.removesuffix(" x10") if name.endswith("x10") else "clang-tblgen"
        peer = costs[base]
        print(
            f"{name:15}{cost.wall_ms:7.1f} ms{cost.cpu_ms:7.1f} ms CPU{cost.memory_mib:7.1f} MiB   over {base}: "
            f"{cost.wall_ms / peer.wall_ms:.2f}, {cost.cpu_ms / peer.cpu_ms:.2f}, {cost.memory_mib / peer.memory_mib:.2f}"
        )
    print("\n".join(compiling))


if __name__ == "__main__":
    main()
