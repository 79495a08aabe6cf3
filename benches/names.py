"""Resolving names, beside RapidFuzz."""

import csv
import random
from collections import defaultdict
from pathlib import Path

from support import (
    DATA,
    WORK,
    library,
    per_line,
    project,
    read_rows,
    report,
    sayso,
    timed,
    tool,
    tool_output,
    write_rows,
)


def shares_right(folder: Path, catalog: str, queries: Path) -> dict[str, float]:
    found = folder / "found.jsonl"
    found.write_text(sayso(folder, "resolve", catalog, "--json", "--input", "jsonl", lines=queries), encoding="utf-8")
    right: dict[str, list[bool]] = defaultdict(list)
    for query, answer in zip(read_rows(queries), read_rows(found), strict=True):
        right[query["kind"]].append((answer["hits"][0]["name"] if answer["hits"] else None) == query["name"])
    return {kind: round(sum(oks) / len(oks), 3) for kind, oks in right.items()}


def misspelt_queries(catalog: Path) -> Path:
    queries = WORK / "queries.jsonl"
    queries.write_text(tool_output("make_misspelt.py", catalog), encoding="utf-8")
    return queries


def misspelt() -> None:
    for name in ("album", "film", "artist"):
        catalog = DATA / "catalogs" / f"{name}.tsv"
        folder, queries = project(name, {f"catalogs/{name}.tsv": catalog}), misspelt_queries(catalog)
        right = shares_right(folder, name, queries)
        line_us, _ = per_line(folder, queries, "resolve", name)
        peer = tool("peer_rapidfuzz.py", catalog, write_rows(WORK / "some.jsonl", read_rows(queries)[::4]))
        report(f"names {name}", right=right, us=line_us, ratio=peer["mean_us"] / line_us, rapidfuzz=peer)


def heard() -> None:
    with (DATA / "misspellings/heard.tsv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    catalog = WORK / "said.tsv"
    catalog.write_text("\n".join(["name", *sorted({row["said"] for row in rows})]), encoding="utf-8")
    queries = write_rows(WORK / "heard.jsonl", ({"text": r["heard"], "kind": "heard", "name": r["said"]} for r in rows))
    right = shares_right(project("heard", {"catalogs/said.tsv": catalog}), "said", queries)
    report("heard", sayso=right["heard"], rapidfuzz=tool("peer_rapidfuzz.py", catalog, queries)["right"]["heard"])


def megabytes(folder: Path) -> float:
    return sum(file.stat().st_size for file in folder.iterdir()) / 1e6


def million() -> None:
    folder = project("million", {f"catalogs/{file.name}": file for file in (DATA / "catalogs").glob("*.tsv")})
    build = timed(folder, "build")
    opening = min(library(folder, "/dev/null", "--exact")["load_us"] for _ in range(3)) / 1000
    sizes = {"index_mb": megabytes(folder / ".sayso/catalogs"), "tsv_mb": megabytes(folder / "catalogs")}
    report("1.1 million names", build_s=build.seconds, open_ms=opening, **sizes)


def ten_million() -> None:
    """Invented names: the first half of one album's title and the second half of another's."""
    album, rng = DATA / "catalogs/album.tsv", random.Random(0)
    titles = [line.split("\t")[1].split() for line in album.read_text(encoding="utf-8").split("\n")[1:] if line]
    folder = project("ten-million", {"catalogs/album.tsv": album})
    queries = misspelt_queries(album)
    timed(folder, "build")
    small, _ = per_line(folder, queries, "resolve", "album")
    with (folder / "catalogs/album.tsv").open("a", encoding="utf-8") as file:
        for number in range(10_000_000 - len(titles)):
            first, second = rng.choice(titles), rng.choice(titles)
            file.write(f"x{number}\t{' '.join(first[: (len(first) + 1) // 2] + second[len(second) // 2 :])}\t0\n")
    build = timed(folder, "build")
    large, _ = per_line(folder, queries, "resolve", "album")
    report("10 million names", build_s=build.seconds, build_peak_mb=build.peak_mb, us=large, slowdown=large / small)
    report("10 million names, found", right=shares_right(folder, "album", queries))
