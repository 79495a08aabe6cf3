"""What the benchmarks share: the data, temporary projects, and running sayso and its peers."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
DATA = ROOT.parent / "shared" / "data"
TOOLS = ROOT.parent / "shared" / "tools"
SAYSO = os.environ.get("SAYSO", str(ROOT / "target" / "release" / "sayso"))
TIMED_LINES = 100_000

Row = dict[str, Any]

_workspace = tempfile.TemporaryDirectory()
WORK = Path(os.environ.get("SAYSO_BENCH_DIR", _workspace.name))


@dataclass
class Timed:
    seconds: float
    cpu_seconds: float
    peak_mb: float


def read_rows(path: Path) -> list[Row]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def write_rows(path: Path, rows: Iterable[Row]) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row, ensure_ascii=False) + "\n" for row in rows), encoding="utf-8")
    return path


def report(name: str, **figures: object) -> None:
    rounded = {key: round(value, 4) if isinstance(value, float) else value for key, value in figures.items()}
    print(json.dumps({"benchmark": name, **rounded}, ensure_ascii=False), flush=True)


def tool_output(script: str, *arguments: object) -> str:
    command = [sys.executable, str(TOOLS / script), *map(str, arguments)]
    return subprocess.check_output(command, encoding="utf-8", env={**os.environ, "OMP_NUM_THREADS": "1"})


def tool(script: str, *arguments: object) -> Row:
    return dict(json.loads(tool_output(script, *arguments) or "{}"))


def project(name: str, files: dict[str, Path]) -> Path:
    """A fresh project made of these files or folders."""
    folder = WORK / name
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "grammars").mkdir(parents=True)
    for path, source in files.items():
        (folder / path).parent.mkdir(exist_ok=True)
        if source.is_dir():
            shutil.copytree(source, folder / path)
        else:
            shutil.copy2(source, folder / path)
    return folder


def corpus_project(name: str, train: Path, dev: Path | None = None, catalogs: Path | None = None) -> Path:
    files = {"grammars/x.examples.jsonl": train, "grammars/x.dev.jsonl": dev, "catalogs": catalogs}
    return project(name, {path: source for path, source in files.items() if source})


def sayso(folder: Path, *arguments: object, lines: Path | None = None) -> str:
    with open(lines or os.devnull, "rb") as stdin:
        return subprocess.check_output([SAYSO, "-p", str(folder), *map(str, arguments)], stdin=stdin, encoding="utf-8")


def parse(folder: Path, rows: Path, *flags: str) -> Path:
    """The file that holds the results."""
    found = folder / "found.jsonl"
    found.write_text(sayso(folder, "parse", "--json", "--input", "jsonl", *flags, lines=rows), encoding="utf-8")
    return found


def score(folder: Path, gold: Path, *flags: str) -> Row:
    return tool("score.py", gold, parse(folder, gold, *flags))


def timed(folder: Path, *arguments: object, lines: Path | None = None, check: bool = True) -> Timed:
    # A child inherits its parent's peak memory, so GNU time, which is small, must be the parent.
    usage = folder / "usage.txt"
    command = ["time", "-q", "-f", "%U %S %M", "-o", str(usage), SAYSO, "-p", str(folder), *map(str, arguments)]
    with open(lines or os.devnull, "rb") as stdin:
        start = time.perf_counter()
        subprocess.run(command, stdin=stdin, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=check)
        seconds = time.perf_counter() - start
    user, system, kilobytes = map(float, usage.read_text().split())
    return Timed(seconds, user + system, kilobytes / 1024)


def repeated(rows: Path, count: int = TIMED_LINES) -> Path:
    """The rows' sentences and contexts, over and over."""
    kept: list[Row] = [{key: row[key] for key in ("text", "context") if key in row} for row in read_rows(rows)]
    return write_rows(WORK / "repeated.jsonl", (kept[index % len(kept)] for index in range(count)))


def per_line(folder: Path, rows: Path, *arguments: str, threads: int = 1) -> tuple[float, float]:
    """Microseconds a line through the command line, and the peak memory."""
    run = timed(folder, *arguments, "--json", "--input", "jsonl", "--threads", threads, lines=repeated(rows))
    return 1e6 * run.seconds / TIMED_LINES, run.peak_mb


def library(*arguments: object) -> Row:
    """The figures of benches/library.rs."""
    command = ["cargo", "bench", "--quiet", "--bench", "library", "--", *map(str, arguments)]
    return dict(json.loads(subprocess.check_output(command, cwd=ROOT)))


def keep_untuned_commands(blind: Path) -> Path:
    """Leaves in a blind set only the commands that are not from MASSIVE's training split."""
    tuned_on = [row["text"] for row in read_rows(DATA / "massive-en/train.jsonl")]
    commands = [row for row in read_rows(blind) if row["kind"] == "command"]
    return write_rows(blind, [row for row in commands if not any(text.endswith(row["text"]) for text in tuned_on)])
