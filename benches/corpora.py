"""Learning from examples, beside the CRF peer."""

from pathlib import Path
from statistics import fmean

from support import (
    DATA,
    WORK,
    corpus_project,
    per_line,
    read_rows,
    report,
    sayso,
    score,
    timed,
    tool,
    tool_output,
    write_rows,
)

ANSWER = "--always-answer"


def full_project(corpus: str, catalogs: Path | None = None) -> Path:
    return corpus_project(corpus, DATA / corpus / "train.jsonl", DATA / corpus / "dev.jsonl", catalogs)


def beside_peer() -> None:
    for corpus in ("snips", "massive-en"):
        folder, train, test = full_project(corpus), DATA / corpus / "train.jsonl", DATA / corpus / "test.jsonl"
        build = timed(folder, "build")
        line_us, peak = per_line(folder, test, "parse", ANSWER)
        peer = tool("peer_crf.py", train, test, WORK / "peer.jsonl")
        report(corpus, **score(folder, test, ANSWER), peer=tool("score.py", test, WORK / "peer.jsonl"))
        two_threads = line_us / per_line(folder, test, "parse", ANSWER, threads=2)[0]
        speed = {"us": line_us, "ratio": 1000 * peer["mean_ms"] / line_us, "two_threads": two_threads}
        report(f"{corpus} speed", **speed, build_s=build.seconds, peak_mb=peak, peer=peer)


def accuracy() -> None:
    def compare(corpus: str, train: str, folder: Path, *flags: str) -> None:
        test = DATA / corpus / "test.jsonl"
        tool("peer_crf.py", DATA / corpus / f"{train}.jsonl", test, WORK / "peer.jsonl")
        report(
            f"{corpus} from {train}", **score(folder, test, *flags), peer=tool("score.py", test, WORK / "peer.jsonl")
        )

    for corpus in ("snips", "massive-en"):
        compare(corpus, "train-10", corpus_project("ten", DATA / corpus / "train-10.jsonl"), ANSWER)
    compare("clinc150", "train", full_project("clinc150"))
    compare("pizza", "dev", corpus_project("pizza", DATA / "pizza/dev.jsonl", catalogs=DATA / "pizza/catalogs"), ANSWER)
    compare("topv2", "train", full_project("topv2"), ANSWER)


def with_catalogs() -> None:
    for corpus in ("snips", "massive-en"):
        for known in (0.9, 0):
            catalogs = WORK / f"catalogs-{corpus}-{known}"
            tool_output("make_catalogs.py", DATA / corpus, catalogs, "--known", known)
            folder = full_project(corpus, catalogs)
            sayso(folder, "build")
            report(f"{corpus}, catalogs with {known} known", **score(folder, DATA / corpus / "test.jsonl", ANSWER))


def few_intents() -> None:
    """Fifteen projects of ten CLINC150 intents each, against their own test sentences and those out of scope."""
    train, test = (read_rows(DATA / "clinc150" / f"{split}.jsonl") for split in ("train-10", "test"))
    intents = sorted({row["intent"] for row in train if row["intent"]})
    for encoder in ("none", "fast", "full"):
        scores = []
        for own in (intents[first::15] for first in range(15)):
            examples = write_rows(WORK / "few.jsonl", (row for row in train if row["intent"] in own))
            gold = write_rows(WORK / "gold.jsonl", (row for row in test if row["intent"] in [*own, None]))
            scores.append(score(corpus_project("few", examples), gold, "--set", f"encoder={encoder}"))
        report(
            f"few intents, {encoder}",
            **{key: fmean(s[key] for s in scores) for key in ("in_scope_accuracy", "oos_recall")},
        )
