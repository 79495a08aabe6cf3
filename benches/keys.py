"""Times the shell from a key to the end of its drawing, through a pseudo-terminal.

python benches/keys.py [-p PROJECT] [--sentences FILE.jsonl] [--edit SENTENCE]
"""

import argparse
import json
import statistics
import subprocess
import time
from pathlib import Path

from support import SAYSO, report
from terminal import Terminal, shell

CLEAR_LINE, F2, UNDO = "\x15", "\x1bOQ", "\x1a"
EDITS = 10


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
    """Spoils the sentence's pattern in the editor pane and undoes that, without saving."""

    def matches() -> bool:
        return any("▸" in line and " pattern " in line for line in terminal.screen.display)

    terminal.press(text + F2)
    terminal.wait_until(lambda: terminal.shows("Ctrl-S save") and matches())
    keys, parses, cases = [], [], []
    for _ in range(EDITS):
        terminal.settle(0.5)
        started = time.perf_counter()
        keys.append(terminal.time_key("q"))
        parses.append(terminal.wait_until(lambda: not matches()) - started)
        cases.append(terminal.wait_until(lambda: terminal.shows(" broke")) - started)
        terminal.press(UNDO)
        terminal.wait_until(lambda: matches() and not terminal.shows(" broke"))
    summarise("key drawn in the editor", keys)
    summarise("edit to new parse", parses)
    summarise("edit to all cases", cases)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-p", "--project", help="default: the demo")
    parser.add_argument("--sentences", type=Path, help="labelled sentences to type; default: generated ones")
    parser.add_argument("-n", type=int, default=100, help="how many sentences")
    parser.add_argument("--edit", metavar="SENTENCE", help="time edits to its pattern; no guess may save its case")
    options = parser.parse_args()
    project = ["-p", options.project] if options.project else []
    texts = [] if options.edit else sentences(project, options.sentences, options.n)
    with shell(project, columns=120, rows=36) as terminal:
        if options.edit:
            time_edits(terminal, options.edit)
        else:
            time_typing(terminal, texts)


if __name__ == "__main__":
    main()
