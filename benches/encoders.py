"""Accuracy, build time and parse time with each encoder setting. Prints one JSON line for each run."""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from support import ROOT, keep_untuned_commands

SHARED = ROOT.parent / "shared"
# For each task: its corpus, and the file to learn from.
CORPORA = {
    "massive": ("massive-en", "train"),
    "snips": ("snips", "train"),
    "massive-10": ("massive-en", "train-10"),
    "clinc": ("clinc150", "train"),
}
TIMED_LINES = {"none": 100_000, "fast": 100_000, "full": 5_000}

Figures = dict[str, Any]


def tool(script: str, *arguments: object) -> Figures:
    command = [sys.executable, str(SHARED / "tools" / script), *map(str, arguments)]
    output = subprocess.check_output(command, env={**os.environ, "OMP_NUM_THREADS": "1"})
    return dict(json.loads(output or "{}"))


def run(command: list[str], lines: str = "") -> tuple[str, float]:
    """A command's output, and how many seconds it took."""
    start = time.perf_counter()
    output = subprocess.check_output(command, input=lines, encoding="utf-8")
    return output, time.perf_counter() - start


def measure(sayso: Path, task: str, encoder: str, split: str, peer: bool, project: Path) -> Figures:
    command = [str(sayso.resolve()), "-p", str(project), "--set", f"encoder={encoder}"]
    parse = [*command, "parse", "--json", "--input", "jsonl"]
    predicted = project / "predicted.jsonl"
    if task == "blind":
        tool("blind.py", "make", project)
        gold, scorer = project / "blind.jsonl", ["blind.py", "score", str(project)]
    else:
        corpus, train = CORPORA[task]
        data = SHARED / "data" / corpus
        gold = data / f"{split}.jsonl"
        scorer = ["score.py", str(gold)]
        (project / "grammars").mkdir()
        shutil.copy(data / f"{train}.jsonl", project / "grammars/x.examples.jsonl")
        if train == "train" and split == "test":
            shutil.copy(data / "dev.jsonl", project / "grammars/x.dev.jsonl")
        parse += [] if task == "clinc" else ["--always-answer"]
    figures: Figures = {"task": task, "encoder": encoder, "build_s": round(run([*command, "build"])[1], 1)}
    lines = gold.read_text(encoding="utf-8")
    predicted.write_text(run(parse, lines)[0], encoding="utf-8")
    figures |= tool(*scorer, predicted)
    if task == "blind":
        predicted.write_text(run(parse, keep_untuned_commands(gold).read_text(encoding="utf-8"))[0], encoding="utf-8")
        figures["not_tuned_on"] = tool(*scorer, predicted)
    if peer and task in CORPORA:
        lines *= -(-TIMED_LINES[encoder] // lines.count("\n"))
        figures["parse_ms"] = round(1e3 * run([*parse, "--threads", "1"], lines)[1] / lines.count("\n"), 4)
        figures["peer_ms"] = tool("peer_crf.py", data / f"{train}.jsonl", gold, predicted)["mean_ms"]
    return figures


def main() -> None:
    tasks = [*CORPORA, "blind"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sayso", type=Path, default=ROOT / "target/release/sayso")
    parser.add_argument("--tasks", nargs="+", choices=tasks, default=tasks)
    parser.add_argument("--encoders", nargs="+", choices=list(TIMED_LINES), default=["fast", "full"])
    parser.add_argument("--split", choices=["dev", "test"], default="test", help="what to score; blind has no splits")
    parser.add_argument(
        "--peer", action="store_true", help="time parsing beside peer_crf.py, with its packages installed"
    )
    args = parser.parse_args()
    for task in args.tasks:
        for encoder in args.encoders:
            with tempfile.TemporaryDirectory() as project:
                print(json.dumps(measure(args.sayso, task, encoder, args.split, args.peer, Path(project))), flush=True)


if __name__ == "__main__":
    main()
