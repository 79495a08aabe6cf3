"""Home Assistant's grammars beside hassil, and a grammar alone against real wording."""

import shutil

from support import (
    DATA,
    WORK,
    keep_untuned_commands,
    library,
    parse,
    per_line,
    project,
    read_rows,
    report,
    timed,
    tool,
)

LANGUAGES = ["en", "de", "fr", "es", "nl", "zh-CN"]
HOME = DATA / "home-assistant"


def languages() -> None:
    for language in LANGUAGES:
        grammar, cases, rejects = (HOME / language / name for name in ("grammar.json", "cases.jsonl", "rejects.jsonl"))
        folder = project(language, {"grammars/home.json": grammar})
        compiled = library(folder, cases, "--exact")
        line_us, _ = per_line(folder, cases, "parse", "--exact")
        peer = tool("peer_hassil.py", grammar, cases, "--seconds", 5)["mean_us"]
        report(
            f"grammar {language}",
            hassil_us=peer,
            library_us=compiled["mean_us"],
            library_ratio=peer / compiled["mean_us"],
            command_us=line_us,
            command_ratio=peer / line_us,
            miss_us=library(folder, rejects, "--exact")["mean_us"],
            rejects_accepted=sum(bool(row["intent"]) for row in read_rows(parse(folder, rejects, "--exact"))),
            compile_ms=compiled["load_us"] / 1000,
            first_answer_ms=1000 * min(timed(folder, "parse", "--exact", "x").seconds for _ in range(5)),
        )


def many_names() -> None:
    grammar, cases = HOME / "en/grammar.json", HOME / "en/cases.jsonl"
    small, large = project("small", {"grammars/home.json": grammar}), project("large", {})
    tool("peer_hassil.py", grammar, cases, "--names", 100_000, "--seconds", 0.1, "--save", large / "grammars/home.json")
    times = [library(folder, cases, "--exact")["mean_us"] for folder in (small, large)]
    report("100,000 names", slowdown=times[1] / times[0], peak_mb=per_line(large, cases, "parse", "--exact")[1])


def blind() -> None:
    folder = WORK / "blind"
    shutil.rmtree(folder, ignore_errors=True)
    tool("blind.py", "make", folder)
    report("blind", **tool("blind.py", "score", folder, parse(folder, folder / "blind.jsonl")))
    found = parse(folder, keep_untuned_commands(folder / "blind.jsonl"))
    report("blind, commands not tuned on", **tool("blind.py", "score", folder, found))


def demo() -> None:
    report("demo", **library())
