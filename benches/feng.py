"""Feng's experiments, on public data: the recognisers alone and together, naive Bayes, and the learning curve."""

import json
import random
import shutil
from pathlib import Path

from support import DATA, WORK, corpus_project, project, read_rows, report, sayso, write_rows

RECOGNISERS = ["single", "series", "bayes", "single,series,bayes", "tagger", "single,series,bayes,tagger"]


def items(folder: Path, gold: Path, *flags: str) -> dict[str, float]:
    scores = json.loads(sayso(folder, "eval", gold, "--json", "--always-answer", *flags))
    return {key: scores[f"item_{key}"] for key in ("precision", "recall", "f")}


def grammar_project(name: str) -> Path:
    """SNIPS has no grammar, so the 10 sentences of each intent become its patterns, and training values its classes."""
    values: dict[str, set[str]] = {}
    for row in read_rows(DATA / "snips/train.jsonl"):
        for slot in row["slots"]:
            values.setdefault(slot["name"], set()).add(slot["value"].replace("\t", " "))
    patterns: dict[str, list[str]] = {}
    for row in read_rows(DATA / "snips/train-10.jsonl"):
        text = row["text"]
        for slot in sorted(row["slots"], key=lambda slot: -slot["start"]):
            text = f"{text[: slot['start']]}{{{slot['name']}*}}{text[slot['end'] :]}"
        patterns.setdefault(row["intent"], []).append(text.replace("(", "").replace(")", "").replace(";", ""))
    folder = project(name, {})
    intents = "".join(f'"{name}": (patterns: {json.dumps(own, ensure_ascii=False)}),' for name, own in patterns.items())
    (folder / "grammars/snips.ron").write_text(f"Domain(intents: {{{intents}}})", encoding="utf-8")
    (folder / "catalogs").mkdir()
    for slot_name, names in values.items():
        (folder / f"catalogs/{slot_name}.tsv").write_text("\n".join(["name", *sorted(names)]), encoding="utf-8")
    return folder


def recognisers() -> None:
    test = DATA / "snips/test.jsonl"
    folders = {"grammar": grammar_project("feng"), "examples": corpus_project("snips", DATA / "snips/train.jsonl")}
    for source, folder in folders.items():
        for names in RECOGNISERS:
            report(f"{names} from {source}", **items(folder, test, "--recognisers", names))
    for estimate in ("posterior", "likelihood", "joint"):
        flags = ["--recognisers", "bayes", "--set", f"bayes={estimate}"]
        report(f"bayes {estimate}", **items(folders["grammar"], test, *flags))


def learning_curve() -> None:
    rows = read_rows(DATA / "snips/test.jsonl")
    random.Random(0).shuffle(rows)
    unseen = write_rows(WORK / "unseen.jsonl", rows[len(rows) // 2 :])
    for share in (0, 1 / 4, 1 / 3, 1 / 2):
        folder = grammar_project("curve")
        write_rows(
            folder / "grammars/blind.examples.jsonl",
            ({**row, "domain": "snips"} for row in rows[: int(len(rows) * share)]),
        )
        feng = items(folder, unseen, "--recognisers", "single,series,bayes")["f"]
        report(f"{share:.2f} of the blind set", feng_f=feng, all_f=items(folder, unseen)["f"])
        shutil.rmtree(folder)
