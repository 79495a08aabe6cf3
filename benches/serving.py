"""The HTTP server under wrk, at rest and while its grammar is rewritten ten times a second."""

import itertools
import re
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from corpora import full_project
from support import DATA, SAYSO, WORK, read_rows, report, sayso, write_rows

SCRIPT = """
local bodies, turn = {}, 0
function init() for line in io.lines("%s") do bodies[#bodies + 1] = wrk.format("POST", nil, nil, line) end end
function request() turn = turn %% #bodies + 1 return bodies[turn] end
"""
GRAMMAR = 'Domain(intents: {"greet": (patterns: ["hello number %d"])})'


@contextmanager
def serving(folder: Path) -> Iterator[str]:
    """The address of a server of the project."""
    with subprocess.Popen([SAYSO, "serve", "-p", folder, "--http", "0"], stderr=subprocess.PIPE, text=True) as server:
        assert server.stderr
        try:
            yield next(line.split()[-1] for line in server.stderr if line.startswith("listening"))
        finally:
            server.terminate()


def load() -> None:
    folder = full_project("snips")
    grammar = folder / "grammars/greet.ron"
    grammar.write_text(GRAMMAR % 0)
    sayso(folder, "build")
    bodies = write_rows(WORK / "bodies.jsonl", ({"text": row["text"]} for row in read_rows(DATA / "snips/test.jsonl")))
    (WORK / "post.lua").write_text(SCRIPT % bodies)
    with serving(folder) as address:
        for rewrites in (False, True):
            command = ["wrk", "-t1", "-c16", "-d8s", "--latency", "-s", str(WORK / "post.lua"), f"{address}/parse"]
            with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as wrk:
                for version in itertools.takewhile(lambda _: rewrites and wrk.poll() is None, itertools.count(1)):  # noqa: B023
                    grammar.write_text(GRAMMAR % version)
                    time.sleep(0.1)
                output = wrk.communicate()[0]
            rate, p99 = (re.findall(pattern, output)[0] for pattern in (r"Requests/sec:\s+(\S+)", r"99%\s+(\S+)\n"))
            failures = re.findall(r"(?:Non-2xx|Socket errors).*", output)
            report("serving", rewrites=rewrites, requests_a_second=float(rate), p99=p99, failures=failures)
