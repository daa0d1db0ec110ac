"""`review` where it asks nothing."""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import semantic
from semantic.model.alignment import DEMOTED
from tests.review.vendors import files_in
from tests.support import message

PAIR = ("hearth.json", "ember.json")
FILES = (*PAIR, "--alignment", "pair.tsv")
LIKELY = ("--likely", "--lexical", "--by", "ann")
FROZEN = Path(__file__).resolve().parents[1] / "release" / "frozen" / "0001"


@pytest.fixture(autouse=True)
def vendors(run, tmp_path):
    files_in(tmp_path)


def decisions(file="pair.tsv"):
    return semantic.load_alignment(file).decisions


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (FILES, "add --likely"),
        ((*PAIR, *LIKELY), "nowhere to write"),
        ((*PAIR, *LIKELY, "-o", "absent/a.tsv"), "no such folder"),
        ((*PAIR, *LIKELY, "-o", "a.txt"), "must end in .tsv"),
        ((*PAIR, *LIKELY, "-o", "ember.json"), "ember.json"),
        ((*PAIR, *LIKELY, "-o", "papyra.ttl"), "papyra.ttl"),
        ((*PAIR, *LIKELY, "--alignment", "absent.tsv"), "absent.tsv"),
        (("inkwell.ttl", "papyra.ttl", *LIKELY, "-o", "pair.tsv"), "is it for another pair?"),
        ((*FILES, *LIKELY, "--operation", "set_heet"), "set_heat"),
        ((*FILES, *LIKELY, "--messages", "messages.jsonl"), "no message with a concept of hearth"),
        ((*FILES, *LIKELY, "--take-back"), "only one of"),
        ((*FILES, "--likely", "--by", " "), "--by"),
    ],
)
def test_bad_usage_is_said_and_changes_nothing(run, tmp_path, arguments, said):
    before = {file: file.read_bytes() for file in tmp_path.iterdir() if file.is_file()}
    result = run("review", *arguments)
    assert (result.status, said in result.err) == (2, True), result.err
    assert {file: file.read_bytes() for file in tmp_path.iterdir() if file.is_file()} == before


def test_likely_rows_are_accepted_listed_and_taken_back(run):
    result = run("review", *FILES, *LIKELY)
    assert "accepted  set_heat.room = setTemperature.zone" in result.out.splitlines()
    assert len(result.out.splitlines()) == len(decisions()) == 5
    assert "Still waiting: 2 mappings" in result.err
    assert "To go on: semantic review hearth.json ember.json --alignment pair.tsv" in result.err
    assert run("review", *FILES, *LIKELY).out == ""
    assert run("review", *FILES, "--bulk").out.count("(ann, ") == 5
    assert run("review", *FILES, "--take-back", "--operation", "remove_photo").out == ""
    assert run("review", *FILES, "--take-back").out.count("taken back") == 5
    assert len(semantic.load_alignment("pair.tsv").likely_guesses()) == 5


def test_messages_narrow_what_is_accepted_and_are_shown_as_they_arrive(run):
    calls = [{"type": "set_heat", "room": "hall", "level": 20}, {"type": "remove_photo", "user": "bo"}, {"type": "x"}]
    Path("calls.jsonl").write_text("\n".join(json.dumps(message(call)) for call in calls))
    result = run("review", *FILES, *LIKELY, "--messages", "calls.jsonl")
    assert sorted(row.source.rpartition(".")[2] for row in decisions())[:3] == ["level", "retries", "room"]
    assert len(decisions()) == 4
    assert 'set_heat: translated {"type":"setTemperature","zone":"hall","target":68' in result.out
    assert "remove_photo: rejected" in result.out
    assert "line 3 is left out" in result.err
    assert "semantic validate calls.jsonl --from hearth.json --to ember.json --alignment pair.tsv" in result.err


def test_an_output_file_is_gone_on_with_and_its_decisions_stand(run):
    given = semantic.load_alignment("pair.tsv")
    refusal = given.mappings[1].decided("rejected", "bo")
    semantic.save_alignment(semantic.Alignment((refusal,)), "out.json")
    assert run("review", *FILES, *LIKELY, "-o", "out.json").status == 0
    assert sorted(row.decided_by for row in decisions("out.json")) == ["ann"] * 4 + ["bo"]
    assert decisions() == []


def test_a_file_for_the_other_direction_stays_that_way(run):
    run("review", *reversed(PAIR), "--alignment", "pair.tsv", *LIKELY)
    assert [row.source.startswith("urn:semantic:hearth#") for row in decisions()] == [True] * 5


@pytest.mark.parametrize("names", [("inkwell", "papyra"), ("inkwell.ttl", "papyra.ttl")])
def test_it_aligns_first_and_writes_to_the_store(run, names):
    run("load", "inkwell.ttl", "papyra.ttl")
    result = run("review", *names, *LIKELY)
    with semantic.Hub() as hub:
        assert len(hub.alignments.current("inkwell", "papyra").decisions) == len(result.out.splitlines()) > 0


def test_rows_of_an_earlier_release_are_judged_again_and_those_left_waiting_are_listed(run):
    given = semantic.load_alignment("pair.tsv")
    demoted = tuple(replace(row, likely=False, evidence=(DEMOTED,)) for row in given)
    semantic.save_alignment(replace(given, mappings=demoted), "pair.tsv")
    lines = run("review", *FILES, *LIKELY).out.splitlines()
    assert len(lines) == len(demoted)
    assert any(line.startswith("waits     remove_photo = deleteUser: ") for line in lines)
    assert semantic.load_alignment("pair.tsv").demoted == []


def test_one_command_restores_the_traffic_of_a_released_store(run):
    shutil.copy(FROZEN / "store.db", "old.db")
    with semantic.Hub("old.db") as hub:
        stored, count = hub.alignments.demoted()[0]
        earlier = set(hub.alignments.get(stored.id)[1].decisions)
    result = run("review", stored.source, stored.target, "--likely", "--by", "ann", "--store", "old.db")
    with semantic.Hub("old.db") as hub:
        alignment = hub.alignments.get(stored.id)[1]
    assert (alignment.demoted, earlier <= set(alignment)) == ([], True)
    assert result.out.count("accepted  ") == sum(row.is_bulk_acceptance for row in alignment) > 0
    assert len(result.out.splitlines()) >= count
