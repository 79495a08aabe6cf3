"""How many of MASSIVE's `date` and `time` values the built-in types read whole."""

import argparse
import json
import re
import subprocess
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
NOW = "2027-03-10T09:00:00+01:00[Europe/Berlin]"
GRAMMAR = 'Domain(intents: {"date": (patterns: ["date {date}"]), "time": (patterns: ["time {time}"])})'

# Whether a value names a day or a clock time is decided from its words alone, so misses stay in the count.
HOUR = "one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve"
NUMBER = rf"(?:{HOUR}|\w+teen|twenty|thirty|forty|fifty|hundred|and|oh|\d+)"
ORDINAL = r"first|second|third|(?:four|fif|six|seven|eigh|nin|ten|eleven|twelf|twelve|\w+teen|\w+tie)th"
MONTH = "january|february|march|april|may|june|july|august|september|october|november|december"
DAY = re.compile(
    r"\b(?:(?:mon|tues|wednes|thurs|fri|satur|sun|to|yester)day|tomorrow|tonight|christmas|easter)"
    rf"|\b(?:{ORDINAL})\b|\b(?:{MONTH}) (?:{HOUR}|twenty|thirty|\w+teen)\b|{NUMBER} (?:of )?(?:{MONTH})"
    r"|(?:day|week)s? (?:from now|ago)|^in \w+ (?:day|week)s?$"
)
CLOCK = re.compile(
    rf"\b(?:[ap]\.? ?m|o'clock|noon|midnight|midday)\b|(?:half|quarter|{NUMBER}) past \w+"
    rf"|^(?:(?:at|by|before|after|until) )?{NUMBER}(?: {NUMBER})*$"
)


def names_a_day_or_time(slot: str, text: str) -> bool:
    return bool(DAY.search(text) or slot == "time" and CLOCK.search(text))


def resolve(sayso: Path, values: list[tuple[str, str]]) -> list[str | None]:
    """What each value means as its slot's type, or None if it is not read."""
    with tempfile.TemporaryDirectory() as project:
        (Path(project) / "grammars").mkdir()
        (Path(project) / "grammars/values.ron").write_text(GRAMMAR)
        command = [str(sayso.resolve()), "-p", project, "parse", "--exact", "--json", "--now", NOW]
        lines = "".join(f"{slot} {text}\n" for slot, text in values)
        output = subprocess.run(command, input=lines, stdout=subprocess.PIPE, text=True, check=True).stdout
    return [next((slot["value"] for slot in json.loads(line)["slots"]), None) for line in output.splitlines()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, nargs="?", default=ROOT.parent / "shared/data/massive-en/test.jsonl")
    parser.add_argument("--sayso", type=Path, default=ROOT / "target/release/sayso")
    parser.add_argument("--list", action="store_true", help="also print each value and its meaning")
    options = parser.parse_args()

    slots = (slot for line in options.file.read_text().splitlines() for slot in json.loads(line)["slots"])
    values = [(slot["name"], slot["value"]) for slot in slots if slot["name"] in ("date", "time")]
    results = list(zip(values, resolve(options.sayso, values), strict=True))
    if options.list:
        for (slot, text), meaning in results:
            print(slot, text, meaning or "", sep="\t")
    named = [result for result in results if names_a_day_or_time(*result[0])]
    for title, rows in (("naming a day or a clock time", named), ("all values", results)):
        read = sum(meaning is not None for _, meaning in rows)
        print(f"{title}: {read} of {len(rows)} read ({read / max(len(rows), 1):.1%})")


if __name__ == "__main__":
    main()
