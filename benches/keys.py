"""Times the shell from a key to the end of its drawing, through a pseudo-terminal.

python benches/keys.py [-p PROJECT] [--sentences FILE.jsonl] [--edit [SENTENCE]]
"""

import argparse
import json
import statistics
import subprocess
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from support import SAYSO, report
from terminal import Terminal, shell

CLEAR_LINE, F2, SPOIL, UNDO = "\x15", "\x1bOQ", "q", "\x1a"
EDITS = 10
# At this width the explanation stands to the right of the editor.
COLUMNS, EDITOR_PERCENT = 120, 60


def sentences(project: list[str], file: Path | None, count: int) -> list[str]:
    generate = [SAYSO, *project, "generate", "-n", str(count)]
    lines = (file.read_text() if file else subprocess.check_output(generate, text=True)).splitlines()
    return [json.loads(line)["text"] for line in lines[:: max(1, len(lines) // count)][:count]]


def summarise(what: str, seconds: list[float]) -> None:
    ms = sorted(1000 * one for one in seconds)
    report(what, median_ms=statistics.median(ms), p99_ms=ms[len(ms) * 99 // 100], count=len(ms))


def time_typing(terminal: Terminal, texts: list[str]) -> None:
    seconds = []
    for text in texts:
        seconds += [terminal.time_key(letter) for letter in text]
        terminal.time_key(CLEAR_LINE)
    summarise("key drawn", seconds)


def time_edits(terminal: Terminal, text: str) -> None:
    """Spoils the sentence's pattern in the editor pane and undoes that, without saving. Both are timed."""

    def explanation() -> list[str]:
        return [line[COLUMNS * EDITOR_PERCENT // 100 :] for line in terminal.screen.display[:-2]]

    def is_checked() -> bool:
        return not terminal.shows("checking")

    terminal.press(text + F2)
    terminal.wait_until(lambda: terminal.shows("Ctrl-S save"))
    terminal.settle(0.5)
    if not any("▸" in line and " pattern " in line for line in explanation()):
        raise SystemExit(f"no pattern matches “{text}”")
    keys, parses, cases = [], [], []
    for key in (SPOIL, UNDO) * EDITS:
        before, started = explanation(), time.perf_counter()
        keys.append(terminal.time_key(key))
        parses.append(terminal.wait_until(partial(differs, explanation, before)) - started)
        cases.append(terminal.wait_until(is_checked) - started)
        terminal.settle(0.5)
    summarise("key drawn in the editor", keys)
    summarise("edit to new parse", parses)
    summarise("edit to all cases", cases)


def differs(read: Callable[[], list[str]], before: list[str]) -> bool:
    return read() != before


def time_typing_while_retraining(terminal: Terminal, text: str) -> None:
    """Leaves the pattern spoilt, and types the sentence over and over until the model has caught up."""
    terminal.press(SPOIL + F2 + CLEAR_LINE)
    terminal.wait_until(lambda: terminal.shows("retraining"))
    seconds = []
    while terminal.shows("retraining"):
        seconds += [terminal.time_key(key) for key in text + CLEAR_LINE]
    summarise("key drawn while retraining", seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-p", "--project", help="default: the demo")
    parser.add_argument("--sentences", type=Path, help="labelled sentences to type; default: generated ones")
    parser.add_argument("-n", type=int, default=100, help="how many sentences")
    parser.add_argument(
        "--edit", metavar="SENTENCE", nargs="?", const="", help="time edits to its pattern; default: the first sentence"
    )
    options = parser.parse_args()
    project = ["-p", options.project] if options.project else []
    texts = [options.edit] if options.edit else sentences(project, options.sentences, options.n)
    with shell(project, COLUMNS, rows=36) as terminal:
        if options.edit is None:
            time_typing(terminal, texts)
        else:
            time_edits(terminal, texts[0])
            time_typing_while_retraining(terminal, texts[0])


if __name__ == "__main__":
    main()
