#!/usr/bin/env python3
"""Runs each workload under -fsanitize=sycl and as the CPU's scalar code, and prints how much slower the first is."""

import argparse
import os
import statistics
import sys
from pathlib import Path

from cpu import HERE, Side


def main() -> int:
    # These time launches or a GPU's features, not kernels.
    left_out = {"tensor_product", "async_allocation", "graph", "launch"}
    everything = sorted(path.name for path in (HERE / "workloads").iterdir() if path.name not in left_out)
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", default=everything, help="which to run (default: all)")
    parser.add_argument("--attrcc", default=HERE.parent / "target/release/attrcc", help="the compiler to measure")
    parser.add_argument("--out", type=Path, default=HERE.parent / "build/bench-checker", help="where the programs go")
    arguments = parser.parse_args()
    if unknown := set(arguments.workloads) - set(everything):
        parser.error(f"no workload is called {min(unknown)}; there are {', '.join(everything)}")

    os.environ.update(ONEAPI_DEVICE_SELECTOR="*:cpu", ATTRCC_CPU_SCALAR="1")
    out, compiler = arguments.out.resolve(), f"ATTRCC={arguments.attrcc}"
    scalar = Side(out / "scalar", "sycl", [compiler])
    checked = Side(out / "checked", "sycl", [compiler, "SYCLFLAGS=-O3 -fsanitize=sycl"])
    if not (scalar.build(arguments.workloads) and checked.build(arguments.workloads)):
        return 2
    if not all(side.run(workload) for workload in arguments.workloads for side in (scalar, checked)):
        return 1

    ratios = {name: checked.seconds[name] / scalar.seconds[name] for name in sorted(scalar.seconds)}
    print("| Workload | Scalar (ms) | Checked (ms) | Times slower |\n|---|---:|---:|---:|")
    for name, ratio in ratios.items():
        print(f"| {name} | {scalar.seconds[name] * 1e3:.1f} | {checked.seconds[name] * 1e3:.1f} | {ratio:.1f} |")
    mean, median = statistics.geometric_mean(ratios.values()), statistics.median(ratios.values())
    print(f"\nGeometric mean {mean:.1f}, median {median:.1f}, worst {max(ratios.values()):.1f}.")
    return 0


if __name__ == "__main__":
    sys.exit(main())
