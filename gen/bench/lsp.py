#!/usr/bin/env python3
"""Times the language server's answer to an edit against `attrgen check` of the same spec.

usage: lsp.py ATTRGEN SPEC

SPEC is one valid file. It is copied into a new git repository, so that the server also reviews each edit.
"""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

RUNS = 41
# Seconds between edits: about a fast typist's.
PAUSE = 0.1
# The field of an added attribute. A problem with a fix costs a second check, which tries that fix.
EDITS = {"valid": 'doc = "New."', "with an error": 'extends = ["nothing"]', "with a fix": 'dok = "New."'}


class Server:
    def __init__(self, attrgen: str, spec: Path) -> None:
        self.process = subprocess.Popen([attrgen, "lsp"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.uri, self.version = spec.as_uri(), 0
        self.send(framed("initialize", {"capabilities": {}}, id=1))
        self.send(framed("initialized", {}))
        document = {"uri": self.uri, "languageId": "toml", "version": 0, "text": spec.read_text()}
        self.send(framed("textDocument/didOpen", {"textDocument": document}))
        self.diagnostics()

    def send(self, message: bytes) -> None:
        assert self.process.stdin
        self.process.stdin.write(message)
        self.process.stdin.flush()

    def diagnostics(self) -> list[Any]:
        """Waits for those of the latest version."""
        assert self.process.stdout
        while True:
            length = int(self.process.stdout.readline().split(b":")[1])
            self.process.stdout.readline()
            params = json.loads(self.process.stdout.read(length)).get("params", {})
            if params.get("version") == self.version:
                return list(params["diagnostics"])

    def edit(self, text: str) -> tuple[float, int]:
        """The seconds from sending a new text to having read its diagnostics, and their number."""
        self.version += 1
        document = {"uri": self.uri, "version": self.version}
        message = framed("textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]})
        start = time.perf_counter()
        self.send(message)
        count = len(self.diagnostics())
        return time.perf_counter() - start, count


def framed(method: str, params: Any, **more: Any) -> bytes:
    body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
    return b"Content-Length: %d\r\n\r\n%s" % (len(body), body)


def check(attrgen: str, spec: Path) -> tuple[float, int]:
    """The seconds that `check` takes, and the number of its problems. JSON is its fastest format."""
    start = time.perf_counter()
    result = subprocess.run([attrgen, "check", spec, "--format", "json"], stdout=subprocess.PIPE, check=False)
    return time.perf_counter() - start, len(json.loads(result.stdout)["problems"])


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    attrgen, text = sys.argv[1], Path(sys.argv[2]).read_text()
    with tempfile.TemporaryDirectory() as scratch:
        spec, saved = Path(scratch) / "spec.toml", Path(scratch) / "saved.toml"
        spec.write_text(text)
        for command in ["init -q", "add .", "-c user.name=bench -c user.email=bench@example.org commit -qm base"]:
            subprocess.run(["git", *command.split()], cwd=scratch, check=True)
        server = Server(attrgen, spec)
        print(f"median of {RUNS} interleaved runs")
        for name, field in EDITS.items():
            checks, edits = [], []
            for run in range(RUNS):
                edited = f"{text}\n[attrs.added_{run}]\nspellings = []\n{field}\n"
                saved.write_text(edited)
                time.sleep(PAUSE)
                (check_s, reported), (edit_s, published) = check(attrgen, saved), server.edit(edited)
                if reported != published:
                    sys.exit(f"`check` reports {reported} problems, and the server {published}")
                checks.append(1000 * check_s)
                edits.append(1000 * edit_s)
            check_ms, edit_ms = statistics.median(checks), statistics.median(edits)
            print(f"{name:15}check{check_ms:6.1f} ms   edit{edit_ms:6.1f} ms   over check: {edit_ms / check_ms:.2f}")
        server.process.communicate()


if __name__ == "__main__":
    main()
