"""sayso --exact against hassil, on seeded sentences that are generated from each grammar and then mutated."""

import json
import random
from collections import Counter
from concurrent.futures import ProcessPoolExecutor

from hassil import Intents, recognize_best
from support import WORK, Row, parse, project, read_rows, report, sayso, write_rows

from grammars import HOME, LANGUAGES

# hassil is slowest on German and Dutch.
SENTENCES = {"en": 45_000, "de": 5_000, "fr": 10_000, "es": 10_000, "nl": 5_000, "zh-CN": 25_000}
CONTEXT = {"area": "__context_area__"}


def mutated(text: str, other: str, rng: random.Random) -> str:
    gap = " " if " " in text else ""
    words, others = (sentence.split() if gap else list(sentence) for sentence in (text, other))
    at = rng.randrange(len(words))
    swapped, replaced, added = words[at : at + 2][::-1], [rng.choice(others)], [rng.choice(others), words[at]]
    change, length = rng.choice([([], 1), (swapped, 2), (replaced, 1), (added, 1), ([words[at].upper() + "?"], 1)])
    return gap.join([*words[:at], *change, *words[at + length :]])


def kind_of_difference(ours: Row | None, theirs: Row | None) -> str:
    if ours is None or theirs is None:
        return "only hassil matches" if ours is None else "only sayso matches"

    def has_only_more(own: object, other: object) -> bool:
        letters = iter(str(own))
        return own == other or isinstance(own, str) and isinstance(other, str) and all(x in letters for x in other)

    is_same = ours.keys() == theirs.keys() and all(has_only_more(ours[key], theirs[key]) for key in ours)
    return "a wildcard keeps its own text" if is_same else "another reading"


def compare(language: str) -> tuple[Counter[str], list[Row]]:
    grammar, rng = HOME / language / "grammar.json", random.Random(0)
    folder = project(f"differential-{language}", {"grammars/home.json": grammar})
    texts = [json.loads(line)["text"] for line in sayso(folder, "generate", "-n", SENTENCES[language]).split("\n")[:-1]]
    texts = [mutated(text, rng.choice(texts), rng) if index % 2 else text for index, text in enumerate(texts)]
    rows = write_rows(folder / "rows.jsonl", ({"text": text, "context": CONTEXT} for text in texts))
    intents = Intents.from_dict(json.loads(grammar.read_text(encoding="utf-8")))
    counts, differences = Counter[str](), []
    for text, found in zip(texts, read_rows(parse(folder, rows, "--exact")), strict=True):
        result = recognize_best(text, intents, intent_context=dict(CONTEXT), best_slot_name="name")
        slots = {name: slot.value for name, slot in result.entities.items()} if result else {}
        theirs = {"intent": result.intent.name, **slots} if result else None
        ours = found["intent"] and {
            "intent": found["intent"],
            **{slot["name"]: slot["value"] for slot in found["slots"]},
        }
        kind = "same" if ours == theirs else "several commands" if "then" in found else kind_of_difference(ours, theirs)
        counts[kind] += 1
        if kind != "same":
            differences.append({"kind": kind, "text": text, "sayso": ours, "hassil": theirs})
    return counts, differences


def run() -> None:
    with ProcessPoolExecutor() as pool:
        for language, (counts, differences) in zip(LANGUAGES, pool.map(compare, LANGUAGES), strict=True):
            write_rows(WORK / f"differences-{language}.jsonl", differences)
            report(f"differential {language}", **counts)
