"""Every feature through the command line and the server, on usual inputs and on ones ten times their size."""

import http.client
import itertools
import json
import random
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from serving import serving
from support import DATA, WORK, Row, corpus_project, project, read_rows, report, sayso, timed, write_rows

SENTENCES = 2000
REQUESTS = 500
INTENTS_A_DOMAIN = 25
EXAMPLES_AN_INTENT = 20
EXAMPLE_COUNTS = (25_000, 100_000, 500_000)


@dataclass
class Subject:
    name: str
    folder: Path
    rows: list[Row]
    """Sentences that it understands, each with its intent."""
    foreign: Path
    """The same in another tool's format."""
    catalog: str | None


def generate(folder: Path, count: int, seed: int = 0) -> list[Row]:
    return [json.loads(line) for line in sayso(folder, "generate", "-n", count, "--seed", seed).splitlines()]


def as_rasa(name: str, rows: list[Row]) -> Path:
    examples = defaultdict(list)
    for row in rows:
        text = row["text"]
        for slot in reversed(row["slots"]):
            start, end = slot["start"], slot["end"]
            text = f"{text[:start]}[{text[start:end]}]({slot['name']}){text[end:]}"
        examples[row["intent"]].append(f"    - {text}\n")
    items = (f"- intent: {intent}\n  examples: |\n{''.join(lines)}" for intent, lines in examples.items())
    (WORK / f"{name}.yml").write_text("nlu:\n" + "".join(items), encoding="utf-8")
    return WORK / f"{name}.yml"


def demo() -> Subject:
    folder = project("demo", {})
    sayso(folder, "init", "--demo")
    rows = generate(folder, SENTENCES)
    return Subject("demo", folder, rows, as_rasa("demo", rows), "song")


def german() -> Subject:
    grammar, cases = (DATA / "home-assistant/de" / name for name in ("grammar.json", "cases.jsonl"))
    folder = project("german", {"grammars/home.json": grammar, "grammars/home.cases.jsonl": cases})
    return Subject("Home Assistant de", folder, read_rows(cases), grammar, None)


def invented(intents: int) -> Subject:
    """Made-up words in patterns, with examples and cases sampled from them."""
    folder, rng = project(f"intents-{intents}", {"catalogs/place.tsv": DATA / "catalogs/place.tsv"}), random.Random(0)

    def words(count: int) -> list[str]:
        return ["".join(rng.choice("bdfgklmnprstvz") + rng.choice("aeiou") for _ in range(3)) for _ in range(count)]

    verbs = words(40)
    for domain in range(intents // INTENTS_A_DOMAIN):
        entries = []
        for number, noun in enumerate(words(INTENTS_A_DOMAIN)):
            verb = f"({'|'.join(rng.sample(verbs, 2))})"
            patterns = [
                f"[please] {verb} [the] [{{kind}}] {noun} [in {{place}}]",
                f"{verb} {{number:count}} {noun} [on {{date}}]",
                f"i want to {verb} my {noun} [called {{text:title}}]",
            ]
            entries.append(f'"intent_{domain}_{number}": (patterns: {json.dumps(patterns)}),\n')
        text = f'Domain(classes: {{"kind": {json.dumps(words(10))}}}, intents: {{\n{"".join(entries)}}})\n'
        (folder / f"grammars/domain{domain}.ron").write_text(text)
    rows, examples = generate(folder, SENTENCES), generate(folder, EXAMPLES_AN_INTENT * intents, seed=1)
    write_rows(folder / "grammars/all.examples.jsonl", examples)
    write_rows(folder / "grammars/all.cases.jsonl", ({"text": row["text"], "intent": row["intent"]} for row in rows))
    return Subject(f"{intents} intents", folder, rows, as_rasa(folder.name, examples), "place")


def command_line(subject: Subject) -> None:
    """Whole runs in milliseconds, and lines in microseconds without the start."""
    folder, text = subject.folder, subject.rows[0]["text"]
    other = next(row["intent"] for row in subject.rows if row["intent"] != subject.rows[0]["intent"])
    rows = write_rows(WORK / "rows.jsonl", itertools.islice(itertools.cycle(subject.rows), SENTENCES))
    build = timed(folder, "build")

    def run_ms(*arguments: object) -> float:
        return 1000 * min(timed(folder, *arguments, check=False).seconds for _ in range(3))

    def line_us(*arguments: str, lines: Path = rows) -> float:
        command = [*arguments, "--json", "--input", "jsonl", "--threads", "1"]
        return 1e6 * (timed(folder, *command, lines=lines).seconds - timed(folder, *command).seconds) / SENTENCES

    def resolve_us(catalog: str) -> float:
        header, *table = (line.split("\t") for line in (folder / f"catalogs/{catalog}.tsv").read_text().splitlines())
        misspelt = ({"text": row[header.index("name")][:-1]} for row in itertools.cycle(table))
        return line_us("resolve", catalog, lines=write_rows(rows, itertools.islice(misspelt, SENTENCES)))

    report(
        f"features: {subject.name}",
        build_s=build.seconds,
        build_cpu_s=build.cpu_seconds,
        build_mb=build.peak_mb,
        first_answer_ms=run_ms("parse", text),
        parse_us=line_us("parse"),
        explain_us=line_us("parse", "--explain"),
        chat_us=line_us("chat"),
        resolve_us=subject.catalog and resolve_us(subject.catalog),
        why_ms=run_ms("why", text),
        why_not_ms=run_ms("why", text, "--not", other),
        check_ms=run_ms("check"),
        test_ms=run_ms("test"),
        generate_us=1000 * run_ms("generate", "-n", 20 * SENTENCES) / (20 * SENTENCES),
        import_ms=1000 * timed(project("imported", {}), "import", subject.foreign).seconds,
    )


def server(subject: Subject) -> None:
    """One client's round trips, and how soon an edit is loaded and then retrained."""
    started = time.perf_counter()
    with serving(subject.folder) as address, closing(http.client.HTTPConnection(address.split("/")[-1])) as client:
        start_ms = 1000 * (time.perf_counter() - started)

        def ask(route: str, body: Row | None = None) -> Row:
            client.request("POST" if body else "GET", route, json.dumps(body).encode() if body else None)
            answer = dict(json.load(client.getresponse()))
            assert "error" not in answer, answer
            return answer

        def request_us(route: str, **options: bool) -> float:
            start = time.perf_counter()
            for row in itertools.islice(itertools.cycle(subject.rows), REQUESTS):
                ask(route, {"text": row["text"], "context": row.get("context"), **options})
            return 1e6 * (time.perf_counter() - start) / REQUESTS

        def seconds_until(is_done: Callable[[Row], bool]) -> float:
            while not is_done(ask("/health")):
                time.sleep(0.002)
            return time.perf_counter() - edited

        figures = {
            "parse_us": request_us("/parse"),
            "explain_us": request_us("/parse", explain=True),
            "chat_us": request_us("/chat"),
            "rasa_us": request_us("/model/parse"),
        }
        before, edited = ask("/health")["generation"], time.perf_counter()
        edit = subject.folder / "grammars/edit.ron"
        edit.write_text('Domain(intents: {"greet": (patterns: ["hello there"])})')
        reload_ms = 1000 * seconds_until(lambda health: health["generation"] > before)
        retrain_s = seconds_until(lambda health: not health["training"])
    report(f"served: {subject.name}", start_ms=start_ms, **figures, reload_ms=reload_ms, retrain_s=retrain_s)


def long_sentences(subject: Subject) -> None:
    """Milliseconds for 100 and for 1,000 words, without the start."""
    is_german = subject.catalog is None
    first = subject.rows[0]["text"].split()[:1]
    kinds = {
        "ordinary": [word for row in subject.rows for word in row["text"].split()],
        "numbers": ("zwei hundert drei und zwanzig" if is_german else "two hundred and twenty one thousand").split(),
        "names": ("Küche Wohnzimmer" if is_german else "hello adele new york").split(),
    }
    for command in ("parse", "why", "chat"):
        start, figures = timed(subject.folder, command, "x").seconds, {}
        for (kind, words), count in itertools.product(kinds.items(), (100, 1000)):
            text = " ".join(itertools.islice(itertools.chain(first, itertools.cycle(words)), count))
            figures[f"{kind}_{count}_ms"] = 1000 * max(0.0, timed(subject.folder, command, text).seconds - start)
        report(f"long {command}: {subject.name}", **figures)


def run() -> None:
    for subject in (demo(), german(), invented(50), invented(500)):
        command_line(subject)
        long_sentences(subject)
        server(subject)


def recombined(rows: list[Row]) -> Iterator[Row]:
    """The rows over and over, each time with other values in their slots and another word at the end."""
    rng, values = random.Random(0), defaultdict(list)
    words = [word for row in rows for word in row["text"].split()]
    for row in rows:
        for slot in row["slots"]:
            values[slot["name"]].append(row["text"][slot["start"] : slot["end"]])
    for row in itertools.cycle(rows):
        text, copied, slots = "", 0, []
        for slot in row["slots"]:
            text += row["text"][copied : slot["start"]]
            value, copied = rng.choice(values[slot["name"]]), slot["end"]
            slots.append({"name": slot["name"], "start": len(text), "end": len(text) + len(value)})
            text += value
        yield {**row, "text": f"{text}{row['text'][copied:]} {rng.choice(words)}", "slots": slots}


def many_examples() -> None:
    rows = read_rows(DATA / "massive-en/train.jsonl")
    for count in EXAMPLE_COUNTS:
        folder = corpus_project("many", write_rows(WORK / "many.jsonl", itertools.islice(recombined(rows), count)))
        build, first = timed(folder, "build"), timed(folder, "parse", rows[0]["text"])
        report(
            f"{count:,} examples",
            build_s=build.seconds,
            build_cpu_s=build.cpu_seconds,
            build_mb=build.peak_mb,
            first_answer_ms=1000 * first.seconds,
            check_s=timed(folder, "check").seconds,
        )
