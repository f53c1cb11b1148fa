"""Reads a Chrome trace, and holds it against the format's rules."""
import collections
import decimal
import json


def read(path):
    """The complete events in the order of their starts, each with its `end` and the name of its `track`."""
    with open(path, encoding="utf-8") as file:
        everything = json.load(file, parse_float=decimal.Decimal)["traceEvents"]
    tracks = {(e["pid"], e["tid"]): e["args"]["name"] for e in everything if e["name"] == "thread_name"}
    events = sorted((e for e in everything if e["ph"] != "M"), key=lambda e: (e["ts"], -e["dur"]))
    enclosing = collections.defaultdict(list)
    for event in events:
        assert event["ph"] == "X" and event["dur"] >= 0, event
        event["end"], event["track"] = event["ts"] + event["dur"], tracks[event["pid"], event["tid"]]
        stack = enclosing[event["pid"], event["tid"]]
        while stack and stack[-1]["end"] <= event["ts"]:
            stack.pop()
        assert not stack or event["end"] <= stack[-1]["end"], (event, stack[-1])
        stack.append(event)
    return events


def named(events, part):
    return [event for event in events if part in event["name"]]
