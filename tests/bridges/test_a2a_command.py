import json
import re
import runpy
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

import semantic
from semantic import Alignment, Status
from semantic.cli import main
from tests.bridges.a2a_agents import ALIGNMENT, FLEET, PLANNER, Fleet, contents, listening, problems, send

DROP_KEY = "- {from: trip, to: book_ride, rules: [{from: /key, drop: true}]}"
ROUND_UP = "- {from: book_ride_result, to: trip_result, rules: [{from: /duration, to: /takes, round: up}]}"


@pytest.fixture
def fleet(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SEMANTIC_STORE", str(tmp_path / "store.db"))
    files = {
        "planner.json": json.dumps(PLANNER),
        "fleet.json": json.dumps(FLEET),
        "a.yaml": DROP_KEY,
        "b.yaml": ROUND_UP,
    }
    for name, text in files.items():
        Path(name).write_text(text)
    semantic.save_alignment(ALIGNMENT, "pair.tsv")
    fleet = Fleet()
    with listening(fleet.app) as fleet.url:
        yield fleet


@contextmanager
def command(*arguments):
    """Gives the proxy's address, and what the command said before it served."""
    words = [sys.executable, "-m", "semantic", "a2a", *arguments, "--port", "0"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as process:
        try:
            said = ""
            while not (found := re.search(r"^Offering .* at (http://127\.0\.0\.1:\d+)$", said, re.MULTILINE)):
                line = process.stderr.readline()
                assert line, said
                said += line
            yield found[1], said
        finally:
            process.terminate()
        assert process.wait(30) == 0


def status_of(*arguments):
    with pytest.raises(SystemExit) as ended:
        main(arguments)
    return ended.value.code


@pytest.mark.parametrize("kept", ["files", "folder", "store"])
def test_it_serves_from_files_a_folder_or_the_store(fleet, kept):
    given = "--as planner.json --to fleet.json --alignment pair.tsv --rules a.yaml --reply-rules b.yaml"
    if kept == "folder":
        sides, rules = (
            map(semantic.load, ("planner.json", "fleet.json")),
            map(semantic.load_rules, ("a.yaml", "b.yaml")),
        )
        semantic.Pair(*sides, ALIGNMENT, *rules).save("pair")
        given = "--pair pair"
    if kept == "store":
        assert status_of("load", "planner.json", "fleet.json") == 0
        assert status_of("adopt", "planner", "fleet", "--alignment", "pair.tsv", "--rules", "a.yaml") == 0
        assert status_of("adopt", "fleet", "planner", "--rules", "b.yaml") == 0
        given = "--as planner --to fleet"
    fleet.answer = {"duration": 90}
    with command(fleet.url, *given.split(), "--forward-header", "X-Api-Key") as (proxy, said):
        answer = send(proxy, {"type": "trip", "length": 2, "key": "k"}, headers={"X-Api-Key": "a"})
    assert contents(answer) == [{"type": "trip_result", "takes": 2}]
    assert (fleet.heard, fleet.headers[0]["x-api-key"]) == ([[{"type": "book_ride", "distance": 2000}]], "a")
    assert "flight is not offered" in said
    assert "payout is not offered: settle is not a skill" in said


def test_it_takes_our_token_and_the_agents_key_from_the_environment(fleet, monkeypatch):
    monkeypatch.setenv("SEMANTIC_TOKEN", "t0ken")
    monkeypatch.setenv("FLEET_KEY", "their-key")
    with command(fleet.url, "--to", "fleet.json", "--header", "X-Api-Key: ${FLEET_KEY}") as (proxy, _):
        assert httpx.post(proxy, json={}, trust_env=False).status_code == 401
        send(proxy, {"type": "book_ride", "distance": 5}, headers={"Authorization": "Bearer t0ken"})
    assert [(each["x-api-key"], each.get("authorization")) for each in fleet.headers] == [("their-key", None)]


def test_without_a_callers_ontology_it_gates_the_agents_own(fleet):
    with command(fleet.url, "--to", "fleet.json") as (proxy, _):
        send(proxy, {"type": "book_ride", "distance": "2 km"})
        task = send(proxy, {"type": "book_ride", "distance": 5, "mas": 1})
    assert fleet.heard == [[{"type": "book_ride", "distance": 2000}]]
    assert problems(task.status.message) == [("unknown-field", "/mas")]


def test_with_nothing_confirmed_it_says_so_and_a_review_of_the_cards_skills_helps(fleet, capsys):
    Path("mine.json").write_text(json.dumps({"skills": [{"id": "bookRide", "name": "Ride"}]}))
    assert status_of("a2a", fleet.url, "--port", "0", "--as", "mine.json", "--lexical") == 2
    assert "no concept is confirmed" in capsys.readouterr().err

    Path("card.json").write_bytes(httpx.get(f"{fleet.url}/.well-known/agent-card.json", trust_env=False).content)
    pair = semantic.load("mine.json"), semantic.load("card.json")
    semantic.save_alignment(
        Alignment(tuple(row.decided(Status.ACCEPTED, "me") for row in semantic.align(*pair, model=None))), "card.tsv"
    )
    with command(fleet.url, "--as", "mine.json", "--alignment", "card.tsv") as (proxy, _):
        send(proxy, {"type": "bookRide"})
    assert fleet.heard == [[{"type": "book-ride"}]]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        (["--host", "0.0.0.0"], "--no-auth"),
        (["--host", "0.0.0.0", "--no-auth"], "--public-url"),
        (["--public-url", "proxy"], "starts with http"),
        (["--forward-header", "Authorization: Bearer a"], "without its value"),
        (["--forward-header", "Host"], "can't be forwarded"),
        (["--as", "absent.json"], "no such file"),
    ],
)
def test_bad_usage_is_told(fleet, capsys, options, words):
    assert status_of("a2a", fleet.url, "--port", "0", *options) == 2
    assert words in capsys.readouterr().err


def test_the_example(capsys):
    runpy.run_path(str(Path(__file__).parents[2] / "examples" / "a2a_proxy.py"), run_name="__main__")
    printed = capsys.readouterr().out
    assert "'timeLimit': 120000.0" in printed
    assert "the caller got Dear Ada" in printed
    assert "unit-mismatch" in printed
