"""The running server, against the real Wyoming client and the field names in Rasa's own source."""

import ast
import asyncio
import json
import os
import re
import signal
import socket
import subprocess
import time
import urllib.error
import urllib.request
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
import pytest
from wyoming.asr import Transcript
from wyoming.client import AsyncTcpClient
from wyoming.event import Event
from wyoming.handle import Handled
from wyoming.info import Describe, Info
from wyoming.intent import Intent, IntentsStart, IntentsStop, NotRecognized, Recognize

SAYSO = os.environ.get("SAYSO", "target/debug/sayso")
TOKEN = "s3cret"
HASSIL = """
intents:
  HassTurnOn:
    data:
      - sentences: ["turn on the lights"]
        requires_context: {area: {slot: true}}
        response: lights
responses:
  intents:
    HassTurnOn:
      lights: "Turned on {{ slots.area }}"
"""
FAQ = """Domain(intents: {
    "faq/hours": (patterns: ["when are you open"], reply: "All day."),
    "fly": (examples: ["fly from [oslo](city:origin#1) to [rome](city:goal#1)"]),
})"""


@dataclass
class Server:
    process: subprocess.Popen[str]
    project: Path
    http: int
    wyoming: int

    def post(self, path: str, body: object, token: str = TOKEN) -> tuple[int, Any]:
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        headers = {"Authorization": f"Bearer {token}"}
        request = urllib.request.Request(f"http://127.0.0.1:{self.http}{path}", data, headers)
        try:
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=30) as response:
                return response.status, json.load(response)
        except urllib.error.HTTPError as error:
            return error.code, json.load(error)

    def ask(self, event: Event, answers: int = 1) -> list[Event]:
        async def talk() -> list[Event]:
            async with AsyncTcpClient("127.0.0.1", self.wyoming) as client:
                await client.write_event(event)
                return [answer for _ in range(answers) if (answer := await client.read_event())]

        return asyncio.run(asyncio.wait_for(talk(), 30))


@pytest.fixture(scope="module")
def server(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Server]:
    project = tmp_path_factory.mktemp("project")
    subprocess.run([SAYSO, "init", project], check=True)
    (project / "grammars/home.yaml").write_text(HASSIL)
    (project / "grammars/faq.ron").write_text(FAQ)
    (project / "sayso.ron").write_text('(areas: {"sat1": "Loft"}, default_area: "Hall")')
    command = [SAYSO, "serve", "-p", str(project), "--http", "0", "--wyoming", "0", "--token", TOKEN]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        assert process.stderr
        ports = (int(line.rsplit(":", 1)[1]) for line in process.stderr if line.startswith("listening"))
        yield Server(process, project, next(ports), next(ports))
        process.send_signal(signal.SIGTERM)
        assert process.wait(30) == 0
        assert "latte" not in process.stderr.read()


@pytest.fixture(scope="module")
def rasa() -> dict[str, str]:
    """The string constants of Rasa's NLU messages, from the wheel that RASA_WHEEL names."""
    with zipfile.ZipFile(os.environ["RASA_WHEEL"]) as wheel:
        source = wheel.read("rasa/shared/nlu/constants.py") + wheel.read("rasa/nlu/constants.py")
        source += wheel.read("rasa/shared/constants.py")
    return {
        ast.unparse(node.targets[0]): node.value.value
        for node in ast.parse(source).body
        if isinstance(node, ast.Assign) and isinstance(node.value, ast.Constant) and isinstance(node.value.value, str)
    }


def test_wyoming_describes_and_recognises(server: Server) -> None:
    assert Info.from_event(server.ask(Describe().event())[0]).intent[0].models[0].languages == ["en"]
    for context, area in [({"satellite_id": "sat1"}, "Loft"), ({"device_id": "other"}, "Hall")]:
        intent = Intent.from_event(server.ask(Transcript("turn on the lights", context=context).event())[0])
        assert (intent.name, intent.text) == ("HassTurnOn", "Turned on {{ slots.area }}")
        assert [(entity.name, entity.value) for entity in intent.entities] == [("area", area)]
    assert NotRecognized.is_type(server.ask(Recognize("vrrp klonz").event())[0].type)
    start, *intents, stop = server.ask(Recognize("get me a small tea and turn on the lights").event(), 4)
    assert IntentsStart.is_type(start.type) and IntentsStop.is_type(stop.type)
    assert [Intent.from_event(event).name for event in intents] == ["order", "HassTurnOn"]


def test_wyoming_asks_before_it_acts(server: Server) -> None:
    def say(text: str, conversation: str) -> Event:
        return server.ask(Transcript(text, context={"conversation_id": conversation}).event())[0]

    assert Handled.from_event(say("get me a latte", "a")).text == "Which size?"
    assert not Intent.is_type(say("large", "b").type)
    assert Intent.from_event(say("large", "a")).text == "One large Latte coming up."


def test_users_words_are_never_template_code(server: Server) -> None:
    words = "add {{ 6*7 }} {% raw %} {# x"
    intent = Intent.from_event(server.ask(Recognize(f"remind me to {words} in ten minutes").event())[0])
    assert jinja2.Template(intent.text or "").render() == f"I will remind you to {words}."


def test_rasa_messages(server: Server, rasa: dict[str, str]) -> None:
    def parse(text: str) -> Any:
        return server.post(f"/model/parse?token={TOKEN}", {"text": text, "message_id": "1"}, token="")[1]

    intent, name, confidence = rasa["INTENT"], rasa["INTENT_NAME_KEY"], rasa["PREDICTED_CONFIDENCE_KEY"]
    flight = parse("fly from oslo to rome")
    assert flight[intent] == flight[rasa["INTENT_RANKING_KEY"]][0] and 0 < flight[intent][confidence] <= 1
    keys = [rasa[f"ENTITY_ATTRIBUTE_{key}"] for key in ("TYPE", "VALUE", "START", "END", "ROLE", "GROUP")]
    assert [flight[rasa["ENTITIES"]][0][key] for key in keys] == ["city", "oslo", 9, 13, "origin", "1"]
    assert parse("vrrp klonz")[intent][name] == rasa["DEFAULT_NLU_FALLBACK_INTENT_NAME"]
    faq = parse("when are you open")
    assert (faq[intent][name], faq[intent][rasa["FULL_RETRIEVAL_INTENT_NAME_KEY"]]) == ("faq", "faq/hours")
    selector = faq[rasa["RESPONSE_SELECTOR_PROPERTY_NAME"]]
    assert selector[rasa["RESPONSE_SELECTOR_RETRIEVAL_INTENTS"]] == ["faq"]
    assert selector["faq"][rasa["RESPONSE_SELECTOR_PREDICTION_KEY"]][rasa["INTENT_RESPONSE_KEY"]] == "faq/hours"
    button = parse('/order@0.5{"size": ["small", "large"]}')
    assert button[intent] == {name: "order", confidence: 0.5} and len(button[rasa["ENTITIES"]]) == 2


def test_chat_state_travels_with_the_caller(server: Server) -> None:
    _, question = server.post("/chat", {"text": "get me a latte"})
    _, answer = server.post("/chat", {"text": "small", "state": question["state"]})
    assert (question["status"], answer["status"], answer["frames"][0]["intent"]) == ("ask", "done", "order")


def test_bad_requests_hold_up_nobody(server: Server) -> None:
    with socket.create_connection(("127.0.0.1", server.http)) as slow:
        slow.sendall(b"POST /parse HTTP/1.1\r\nHost: localhost\r\nContent-Le")
        assert server.post("/parse", {"text": "get me a tea"}, token="wrong")[0] == 401
        assert server.post("/parse", b"{not json")[0] == 400
        assert server.post("/parse", {"text": "tea " * 5000})[0] == 400
        assert server.post("/parse", {"text": "get me a tea"})[1]["intent"] == "order"
    with socket.create_connection(("127.0.0.1", server.wyoming)) as client:
        client.sendall(b'{"type": "transcript", "data_length": 99999999999}\n')
        assert b'"error"' in client.makefile("rb").read()


def test_edits_take_effect_and_a_broken_save_keeps_the_last_good(server: Server) -> None:
    def wait_for(text: str, intent: str) -> None:
        deadline = time.monotonic() + 120
        while server.post("/parse", {"text": text, "exact": True})[1]["intent"] != intent:
            assert time.monotonic() < deadline
            time.sleep(0.05)

    grammar = server.project / "grammars/cafe.ron"
    grammar.write_text(re.sub("get me", "get me|fetch", grammar.read_text()))
    wait_for("fetch a tea", "order")
    grammar.write_text("Domain(")
    (server.project / "grammars/home.yaml").write_text(HASSIL.replace("turn on", "(turn|put) on"))
    while (
        server.post("/parse", {"text": "put on the lights", "exact": True, "context": {"area": "x"}})[1]["intent"]
        is None
    ):
        time.sleep(0.05)
    assert server.post("/parse", {"text": "fetch a tea", "exact": True})[1]["intent"] == "order"


@pytest.mark.parametrize("flag", ["--http", "--wyoming"])
def test_other_addresses_need_an_opt_out(flag: str) -> None:
    refusal = subprocess.run([SAYSO, "serve", flag, "0.0.0.0:0"], capture_output=True, text=True, check=False)
    assert refusal.returncode == 2 and "--no-auth" in refusal.stderr
