"""Requests that only catalogs can settle, and Wang's table on them. The requests and the usage log are simulated."""

import functools
import random
from pathlib import Path

from support import (
    WORK,
    Row,
    corpus_project,
    library,
    parse,
    per_line,
    read_rows,
    report,
    sayso,
    tool,
    tool_output,
    write_rows,
)

ANSWER = "--always-answer"
DOMAINS = ["music", "video", "local"]
MUSIC = ["song", "album", "artist"]
RANKINGS = ["baseline", "er", "no-match", "regression", "yeo-johnson"]


@functools.cache
def source() -> Path:
    tool_output("make_ambiguous.py", WORK / "ambiguous-source")
    return WORK / "ambiguous-source"


def ambiguous_project(name: str, with_catalogs: bool = True) -> Path:
    catalogs = source() / "catalogs" if with_catalogs else None
    return corpus_project(name, source() / "train.jsonl", source() / "dev.jsonl", catalogs)


def results(folder: Path, *flags: str) -> list[tuple[Row, Row]]:
    test = source() / "test.jsonl"
    return list(zip(read_rows(test), read_rows(parse(folder, test, ANSWER, *flags)), strict=True))


def scores(pairs: list[tuple[Row, Row]]) -> Row:
    gold, found = (write_rows(WORK / f"side-{side}.jsonl", (pair[side] for pair in pairs)) for side in (0, 1))
    return tool("score.py", gold, found)


def semers(pairs: list[tuple[Row, Row]]) -> Row:
    """Across domains, and for each domain's own sentences. In-domain takes the best hypothesis of the right domain."""
    figures = {domain: scores([pair for pair in pairs if pair[0]["domain"] == domain])["semer"] for domain in DOMAINS}
    own = [
        (gold, next((h for h in found["hypotheses"] if h["domain"] == gold["domain"]), found)) for gold, found in pairs
    ]
    return {"across": scores(pairs)["semer"], "in_domain": scores(own)["semer"], **figures}


def ambiguous() -> None:
    folder, test = ambiguous_project("ambiguous"), source() / "test.jsonl"
    pairs = results(folder)
    ids = [
        bool(found["slots"]) and found["slots"][0].get("entity", {}).get("id") in gold["slots"][0]["ids"]
        for gold, found in pairs
    ]
    typos = scores([pair for pair in pairs if pair[0]["typo"]])["frame_accuracy"]
    report("ambiguous", **scores(pairs), with_typos=typos, right_entity=sum(ids) / len(ids))
    line_us, peak = per_line(folder, test, "parse", ANSWER)
    peer = tool("peer_crf.py", source() / "train.jsonl", test, WORK / "peer.jsonl", "--catalogs", folder / "catalogs")
    mapped = sum(file.stat().st_size for file in (folder / ".sayso/catalogs").iterdir()) / 2**20
    speed = {"us": line_us, "ratio": 1000 * peer["mean_ms"] / line_us, "p99_us": library(folder, test)["p99_us"]}
    report("ambiguous speed", **speed, peak_mb_beyond_mapped=peak - mapped)


def late_names() -> None:
    """Trains on catalogs that lack every test name, and then adds them."""
    folder = ambiguous_project("late")
    late = {entity for row in read_rows(source() / "test.jsonl") for entity in row["slots"][0]["ids"]}
    whole = {file: file.read_text(encoding="utf-8") for file in (folder / "catalogs").iterdir()}
    for file, text in whole.items():
        file.write_text(
            "\n".join(line for line in text.split("\n") if line.split("\t")[0] not in late), encoding="utf-8"
        )
    sayso(folder, "build")
    for file, text in whole.items():
        file.write_text(text, encoding="utf-8")
    report("names added after training", frame_accuracy=scores(results(folder))["frame_accuracy"])


def simulated_log(pairs: list[tuple[Row, Row]]) -> Path:
    """Each sentence is said by 3 to 40 users, who mostly stay with a right answer and interrupt a wrong one."""
    rng, log = random.Random(0), []
    for gold, found in pairs:
        is_right = [slot["name"] for slot in gold["slots"]] == [slot["name"] for slot in found["slots"]]
        for user in range(rng.randint(3, 40)):
            friction, engaged = (rng.random() < chance for chance in ((0.1, 0.8) if is_right else (0.7, 0.15)))
            log.append({"text": gold["text"], "user": user, "friction": friction, "engaged": engaged})
    return write_rows(WORK / "log.jsonl", log)


def table() -> None:
    folder, bare = ambiguous_project("wang"), ambiguous_project("bare", with_catalogs=False)
    served = results(bare, "--explain")
    report("no catalogs", **semers(served))
    for ranking in RANKINGS:
        report(ranking, **semers(results(folder, "--explain", "--set", f"ranking={ranking}")))
    gazetteer = sayso(folder, "gazetteer", simulated_log(results(folder)))
    (bare / "grammars/x.gazetteer.jsonl").write_text(gazetteer, encoding="utf-8")
    report("gazetteer", **semers(results(bare, "--explain")), kilobytes=len(gazetteer.encode()) // 1000)

    for file in (folder / "catalogs").iterdir():
        if file.stem not in MUSIC:
            file.unlink()
    runs = {ranking: results(folder, "--set", f"ranking={ranking}") for ranking in RANKINGS}
    for ranking, pairs in {"no catalogs": served, **runs}.items():
        others = [found["domain"] == "music" for gold, found in pairs if gold["domain"] != "music"]
        report(
            f"only music has catalogs, {ranking}",
            false_positives=sum(others) / len(others),
            semer=scores(pairs)["semer"],
        )
