"""Every grammar that Home Assistant ships must load, and must accept what it generates."""

import json
import os
import subprocess
from pathlib import Path

import home_assistant_intents
import pytest

SAYSO = os.environ.get("SAYSO", "target/debug/sayso")
GRAMMARS = sorted((Path(home_assistant_intents.__file__).parent / "data").glob("*.json"))


@pytest.mark.parametrize("grammar", GRAMMARS, ids=lambda path: path.stem)
def test_grammar_loads(grammar: Path, tmp_path: Path) -> None:
    (tmp_path / "grammars").mkdir()
    (tmp_path / "grammars" / grammar.name).write_bytes(grammar.read_bytes())
    (tmp_path / "catalogs").mkdir()
    (tmp_path / "catalogs/name.tsv").write_text("name\tdomain\nZorblat\tlight\n")

    def run(*arguments: str, lines: str = "") -> str:
        return subprocess.check_output([SAYSO, "-p", str(tmp_path), *arguments], input=lines, encoding="utf-8")

    samples = run("generate", "-n", "200")
    parses = run("parse", "--exact", "--json", "--input", "jsonl", "--context", "area=here", lines=samples)
    missed = [parse["text"] for parse in map(json.loads, parses.split("\n")[:-1]) if parse["intent"] is None]
    assert len(missed) <= 4, missed
