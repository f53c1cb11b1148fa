#!/usr/bin/env python3
"""Builds programs of 1, 10 and 100 kernels with attrcc and DPC++, and prints their times and memory as Markdown."""

import argparse
import os
import shlex
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

# A program takes these in turn, each with a constant of its own.
KERNELS = [
    """q.submit([&](sycl::handler &h) {
    sycl::accessor in(a, h, sycl::read_only);
    sycl::accessor out(b, h);
    h.parallel_for(sycl::range(n), [=](sycl::id<1> i) { out[i] += in[i] * NUMBER; });
  });""",
    "q.parallel_for(sycl::range(n), [=](sycl::id<1> i) { v[i] = sycl::sin(v[i]) + sycl::sqrt(v[i] + NUMBER); });",
    """q.parallel_for(sycl::range(30, 30), [=](sycl::id<2> p) {
    size_t i = (p[0] + 1) * 32 + p[1] + 1;
    v[n + i] = (v[i - 32] + v[i - 1] + v[i + 1] + v[i + 32]) / NUMBER;
  });""",
    """q.submit([&](sycl::handler &h) {
    sycl::local_accessor<float> tile(64, h);
    h.parallel_for(sycl::nd_range<1>(n, 64), [=](sycl::nd_item<1> it) {
      tile[it.get_local_id(0)] = v[it.get_global_id(0)];
      sycl::group_barrier(it.get_group());
      v[it.get_global_id(0)] = tile[63 - it.get_local_id(0)] + NUMBER;
    });
  });""",
    """q.parallel_for(sycl::range(n), sycl::reduction(v + n, sycl::plus<float>()),
                 [=](sycl::id<1> i, auto &sum) { sum += v[i] * NUMBER; });""",
]

PROGRAM = """#include <sycl/sycl.hpp>
int main() {
  constexpr size_t n = 1024;
  sycl::queue q{sycl::property::queue::in_order()};
  sycl::buffer<float> a(n), b(n);
  float *v = sycl::malloc_shared<float>(2 * n, q);
  KERNELS
  q.wait();
  sycl::free(v, q);
}
"""


@dataclass(frozen=True, order=True)
class Cost:
    """Wall time, and the peak memory of the largest process."""

    seconds: float
    megabytes: float


def program(kernels: int) -> str:
    launches = (KERNELS[index % len(KERNELS)].replace("NUMBER", f"{index + 2}.f") for index in range(kernels))
    return PROGRAM.replace("KERNELS", "\n  ".join(launches))


def build(compiler: list[str], source: Path, cache: str) -> Cost:
    command = [*compiler, "-O2", str(source), "-o", str(source.with_suffix(""))]
    begin = time.perf_counter()
    process = subprocess.Popen(command, env=os.environ | {"ATTRCC_CACHE": cache})
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{shlex.join(command)} failed")
    return Cost(time.perf_counter() - begin, usage.ru_maxrss / 1024)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    built = Path(__file__).resolve().parent.parent / "target/release/attrcc"
    parser.add_argument("--attrcc", default=shlex.quote(str(built)))
    parser.add_argument("--dpcpp", default="icpx -fsycl")
    parser.add_argument("--runs", type=int, default=3, help="the fastest of these counts")
    parser.add_argument("kernels", type=int, nargs="*", default=[1, 10, 100])
    args = parser.parse_args()
    attrcc, dpcpp = shlex.split(args.attrcc), shlex.split(args.dpcpp)
    print("| Kernels | DPC++ | attrcc | Faster by | With `ATTRCC_CACHE=off` | Faster by |")
    print("|--:" * 6 + "|")
    with tempfile.TemporaryDirectory() as folder:
        source, cache = Path(folder, "program.cpp"), str(Path(folder, "cache"))
        source.write_text(program(0))
        build(attrcc, source, cache)
        for kernels in args.kernels:
            source.write_text(program(kernels))
            sides = [(dpcpp, "off"), (attrcc, cache), (attrcc, "off")]
            runs = [[build(compiler, source, where) for compiler, where in sides] for _ in range(args.runs)]
            peer, *ours = map(min, zip(*runs))
            cells = [f"{peer.seconds:.2f} s, {peer.megabytes:.0f} MB"]
            for cost in ours:
                cells += [f"{cost.seconds:.2f} s, {cost.megabytes:.0f} MB", f"{peer.seconds / cost.seconds:.1f}"]
            print(f"| {kernels} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
