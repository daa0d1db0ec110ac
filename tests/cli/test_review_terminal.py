"""`review` as a person runs it: a real process in a pseudo-terminal."""

import json
import os
import re
import select
import shutil
import signal
import struct
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest
from rich.cells import cell_len

import semantic
from tests.cli.reviewing import start_review
from tests.review.vendors import files_in, pair

fcntl, termios = pytest.importorskip("fcntl"), pytest.importorskip("termios")

HOME, DOWN = "\x1b[H", "\x1b[B"
PATIENCE = 120
FILES = ("hearth.json", "ember.json", "--alignment", "pair.tsv")


class Terminal:
    def __init__(self, *arguments, matcher=("--lexical",)):
        self._ours, theirs = os.openpty()
        fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
        environment = {**os.environ, "TERM": "xterm", "PYTHONUTF8": "1", "COLUMNS": "80", "LINES": "24"}
        command = [sys.executable, "-m", "semantic", "review", *arguments, *matcher, "--by", "ann"]
        self.process = subprocess.Popen(command, stdin=theirs, stdout=theirs, stderr=theirs, env=environment)
        os.close(theirs)
        self.written = b""
        self._wait(0)

    @property
    def screen(self):
        """The last one, and all that was printed after it."""
        last = self.written.decode().rpartition(HOME)[2]
        return re.sub(r"\x1b\[[0-9;?]*[a-zA-Z]", "", last).replace("\r", "")

    @property
    def words(self):
        return " ".join(self.screen.split())

    def press(self, *keys):
        for key in keys:
            screens = self.written.count(HOME.encode())
            os.write(self._ours, key.encode())
            self._wait(screens)
        return self.words

    def close(self):
        self.process.kill()
        self.process.wait()
        os.close(self._ours)

    def _wait(self, screens):
        """Until there is a new screen and the program reads keys again, or it has ended."""
        deadline = time.monotonic() + PATIENCE
        while time.monotonic() < deadline:
            drawn = self.written.count(HOME.encode()) > screens
            done = self.process.poll() is not None or (drawn and not termios.tcgetattr(self._ours)[3] & termios.ICANON)
            with suppress(OSError):
                while select.select([self._ours], [], [], 0.02)[0] and (more := os.read(self._ours, 65536)):
                    self.written += more
            if done:
                return
        pytest.fail(f"no new screen after {self.screen}")


@pytest.fixture
def review(run, tmp_path):
    files_in(tmp_path)
    started = []

    def review(*arguments, **options):
        started.append(Terminal(*arguments, **options))
        return started[-1]

    yield review
    for terminal in started:
        terminal.close()


def delivered(content, alignment=None):
    return semantic.Gate(*pair(), alignment or semantic.load_alignment("pair.tsv")).check_content(content).content


def test_two_keys_confirm_an_operation_and_the_screen_says_what_they_confirm(review):
    terminal = review(*FILES, "--operation", "set_heat")
    lines = terminal.screen.split("\n")
    assert (len(lines), max(map(cell_len, lines))) == (24, 80)
    assert "Sets the temperature of a zone." in terminal.words
    assert 'Arrives {"type": "setTemperature", "zone": "text", "target": 33.8' in terminal.words
    assert r"\x1b]0;owned\x07\x1b[2J[bold]" in terminal.words
    assert b"\x1b]0;" not in terminal.written
    assert "(a number; required)" in terminal.press("j", DOWN)
    assert "°C → °F" in terminal.words
    assert "drop it with the rule {from: /mood, drop: true}" in terminal.press("j")
    assert "Doubt: the names differ" in terminal.press("s", "s")
    assert "accept all the likely mappings" in terminal.press("?")
    assert "/mood: mood can't be delivered" in terminal.press("x", "e", *[DOWN] * 5)
    assert "That key does nothing" in terminal.press("x", "all pasted")
    assert semantic.load_alignment("pair.tsv").decisions == []

    ending = terminal.press("l", "q")
    assert terminal.process.wait() == 0
    assert "Accepted 4 mappings (4 in bulk); saved in pair.tsv." in ending
    assert "Next: semantic compat hearth.json ember.json --alignment pair.tsv --concept set_heat" in ending
    call = {"type": "set_heat", "room": "hall", "level": 20, "retries": 2}
    assert delivered(call) == {"type": "setTemperature", "zone": "hall", "target": 68, "attempts": 2}
    assert delivered({"type": "remove_photo", "user": "bo"}) is None


def test_undo_then_picking_by_number_and_by_search(review):
    terminal = review(*FILES, "--operation", "remove_photo")
    assert "remove_photo → deleteUser accepted" in terminal.press("a")
    assert "remove_photo → deleteUser in doubt" in terminal.press("u")
    assert semantic.load_alignment("pair.tsv").decisions == []
    number = re.search(r"(\d) clearAvatar", terminal.words)[1]
    assert "remove_photo → clearAvatar accepted" in terminal.press(number)
    assert "Rejected by ann, so its messages are rejected" in terminal.press("u", "r")
    assert "── 1 of " in terminal.press("p", *"picx", "\x7f", "t")
    terminal.press("\r", "a", "n")
    assert terminal.process.wait() == 0
    assert delivered({"type": "remove_photo", "user": "bo"}) == {"type": "clearAvatar", "user": "bo"}


def test_a_temperature_is_switched_and_a_kill_loses_nothing(review):
    terminal = review(*FILES, "--operation", "set_heat")
    assert "These are not two temperatures" in terminal.press("a", "t")
    assert '"target": 1.8' in terminal.press("a", "t")
    terminal.press("a", "a")
    terminal.process.send_signal(signal.SIGKILL)
    terminal.process.wait()
    assert delivered({"type": "set_heat", "room": "hall", "level": 5, "retries": 1})["target"] == 9

    terminal = review(*FILES, "--operation", "set_heat")
    assert "> schedule" in terminal.words
    assert '"target": 33.8' in terminal.press("k", "k", "k", "t")
    assert "Accepted 1 mapping" in terminal.press("\x03")
    assert delivered({"type": "set_heat", "room": "hall", "level": 5, "retries": 1})["target"] == 41


def test_the_store_takes_each_decision_and_keeps_another_person_s(review, run):
    run("load", "hearth.json", "ember.json")
    with semantic.Hub() as hub:
        stored = hub.alignments.put("ember", "hearth", semantic.load_alignment("pair.tsv"), by="bo")
        terminal = review("hearth", "ember")
        terminal.press("a", "a", "u")
        [decision] = hub.alignments.current("hearth", "ember").decisions
        assert (decision.source.endswith("#set_heat"), decision.decided_by) == (True, "ann")
        [room] = (row for row in hub.alignments.get(stored.id)[1] if row.terms[0].endswith(".zone"))
        hub.alignments.decide(stored.id, semantic.mapping_id(room), "rejected", by="bo")
        assert "it would undo what bo did" in terminal.press("a")
        assert terminal.process.wait() == 2
        assert sorted(row.decided_by for row in hub.alignments.current("hearth", "ember").decisions) == ["ann", "bo"]


def test_a_file_that_changes_meanwhile_is_not_written_over(review, tmp_path):
    terminal = review(*FILES)
    edited = semantic.load_alignment("pair.tsv").accept_likely("bo")
    semantic.save_alignment(edited, "pair.tsv")
    assert "something else has changed it" in terminal.press("r")
    assert {row.decided_by for row in semantic.load_alignment("pair.tsv").decisions} == {"bo"}


def test_a_pair_folders_gaps_are_settled_by_keys(run, review, tmp_path):
    shutil.copytree(Path(__file__).parents[2] / "examples/joining", tmp_path, dirs_exist_ok=True)
    chosen = ("--operation", "open_ticket=createTicket")
    run("init", "helpdesk.json", "casefile.yaml", "-o", "pair", *chosen)
    terminal = review("--pair", "pair", matcher=())
    assert "> team*" in terminal.words
    assert "/queue* needs a value" in terminal.words
    assert "Wrote {from: /team, drop: true}" in terminal.press("d")
    assert "Wrote {from: /board, to: /queue}" in terminal.press("m", *"queue", "\r")
    terminal.press("u", "u")
    assert semantic.load_pair("pair").rules.entries[0].draft
    assert "w writes {from: [/team, /board]" in terminal.press(*"j" * 7)
    assert "The rule's join: /_" in terminal.press("w", "/")
    assert "w writes {from: /state, to: /status" in terminal.press("\r", "l", "D")
    terminal.press("w", "w")
    assert "Not written" in terminal.press("c", *"estim", "\r", "x", "\r")
    assert "open_ticket → createTicket: 0 gaps" in terminal.press("q")
    [verdict] = run("validate", "call.json", "--pair", "pair", "--json").lines
    assert (verdict["content"]["queue"], verdict["content"]["status"]) == ("billing/refunds", "opened")


@pytest.fixture
def weights(run, tmp_path):
    for name, field in (("a", "weight"), ("b", "weight_grams")):
        (tmp_path / f"{name}.json").write_text(json.dumps({"title": "ship", "properties": {field: {"type": "number"}}}))
    run("init", "a.json", "b.json", "-o", "pair", "--operation", "ship=ship", "--lexical")


def test_in_a_pair_folder_a_number_crosses_only_once_its_unit_is_stated(weights, review):
    terminal = review("--pair", "pair")
    assert "Not accepted: only one side gives a unit" in terminal.press("a")
    assert "Not accepted" in terminal.press("p", "\r")
    assert "The rule's from_unit: _" in terminal.press("m", "\r")
    assert "Not written" in terminal.press("\r")
    assert semantic.load_pair("pair").translate({"weight": 2}).status == "rejected"
    terminal.press("m", "\r", *"kg", "\r")
    assert semantic.load_pair("pair").translate({"weight": 2}).content == {"weight_grams": 2000}


def test_elsewhere_accepting_asks_whether_the_unit_is_the_same(weights, review):
    shutil.copy("pair/alignment.sssom.tsv", "rows.tsv")
    terminal = review("a.json", "b.json", "--alignment", "rows.tsv")
    assert "Accepting assumes that the sender's weight is in g too." in terminal.press("a")
    assert "Not accepted" in terminal.press("a")
    assert "Accepted weight → weight_grams" in terminal.press("a", "y")


@pytest.fixture
def flags(run):
    silent = {"type": "boolean", "description": "Do not notify the guest"}
    start_review(run, {"properties": {"notify_guest": {"type": "boolean"}}}, {"properties": {"silent": silent}})


def test_in_a_pair_folder_a_flag_crosses_only_once_its_sense_is_stated(flags, review):
    terminal = review("--pair", "pair")
    assert "Not accepted: the two flags may be opposites" in terminal.press("p", "\r")
    assert "1 inverted 2 the same" in terminal.press("m", "\r")
    terminal.press("1")
    assert semantic.load_pair("pair").translate({"notify_guest": True}).content == {"silent": False}


def test_elsewhere_accepting_asks_whether_two_flags_mean_the_same(flags, review):
    shutil.copy("pair/alignment.sssom.tsv", "rows.tsv")
    terminal = review("a.json", "b.json", "--alignment", "rows.tsv")
    assert "may mean the opposite" in terminal.press("p", "\r")
    assert "Not accepted" in terminal.press("a")
    assert "Accepted notify_guest → silent" in terminal.press("p", "\r", "y")
