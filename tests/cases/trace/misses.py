"""Checks the trace and the summary of misses.part.cpp, whose paths are the arguments."""
import re
import sys

from events import named, read

REASONS = {
    "Aliased": "at byte 0 of its captures, and the one at byte 8 is in the same allocation",
    "Foreign": "at byte 8 of its captures is not in a SYCL allocation",
    "Between": "at byte 8 of its captures is both the start of its allocation and the end of another",
    "Offset": "has an offset",
    "Long": "2^31 work-items",
    "Grids": "of a CUDA grid",
    "Unused": "never uses its index",
    "Wide": "integer at byte 8 of its captures is negative, or 2^31 or more",
    "Misaligned": "at byte 0 of its captures is not aligned to 16 bytes",
}

events = read(sys.argv[1])
kernels = {event["name"]: event for event in events if event["cat"] == "kernel"}
assert list(kernels) == ["Tuned", *REASONS], list(kernels)
assert kernels["Tuned"]["args"]["code"] == "tuned entry" and "note" not in kernels["Tuned"]["args"]
assert all(event["track"].startswith("cuda:0 stream 1") and "timed" not in event["args"] for event in kernels.values())
graphs = named(events, "graph of 2 commands")
assert [graph["args"]["kernels"] for graph in graphs] == [["TunedInGraph", "AliasedInGraph"]] * 3, graphs

with open(sys.argv[2]) as file:
    notes = dict(re.findall(r"cuda:0 +(\w+)\n((?: {11}\d.*\n)*)", file.read()))
assert notes["Tuned"] == ""
assert notes["TunedInGraph"].strip() == "3 ran in a graph, which has their time"
assert "3 ran the general entry, because it writes through" in notes["AliasedInGraph"], notes
for name, reason in REASONS.items():
    arguments = kernels[name]["args"]
    assert arguments["code"] == "general entry" and reason in arguments["note"], (name, arguments)
    assert notes[name].strip() == "1 " + arguments["note"], notes[name]

# An entry is compiled and loaded before it runs, by one thread or another. These kernels share theirs with no other.
assert named(events, "compile in background")
for name in ["Offset", "Long", "Grids", "Unused", "Wide", "Misaligned"]:
    steps = [e for e in events if e["cat"] == "compile" and e["args"].get("kernel") == name and e["ts"] < kernels[name]["ts"]]
    steps = {e["name"].split()[0] for e in steps if e["args"]["code"] == "general entry"}
    assert steps == {"compile", "load"}, (name, steps)
