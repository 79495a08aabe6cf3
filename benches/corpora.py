"""Learning from examples, beside the CRF peer."""

from pathlib import Path

from support import DATA, WORK, corpus_project, per_line, report, sayso, score, timed, tool, tool_output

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
