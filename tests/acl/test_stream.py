import io
import json
import tracemalloc

import pytest

from semantic import limits
from semantic.acl import read_messages, write_message
from semantic.model import Problem
from tests.support import message

SENT = [message({"type": "ocr", "pages": pages, "title": 'é "x"'}, language="fipa-sl") for pages in range(3)]
LINES = [json.dumps(sent) for sent in SENT]
FIPA = [write_message(sent, "fipa") for sent in SENT]


class Trickle(io.BytesIO):
    """A pipe that gives a few bytes at a time."""

    def read1(self, size):
        return super().read1(3)


@pytest.fixture(params=[io.BytesIO, Trickle])
def read(request):
    return lambda text: list(read_messages(request.param(text.encode(errors="surrogateescape"))))


def outline(results):
    return [(line, "bad" if isinstance(each, Problem) else each["content"]["pages"]) for line, each in results]


@pytest.mark.parametrize(
    "text",
    [
        "\n".join(LINES),
        "\ufeff" + "\r\n\r\n".join(LINES) + "\r\n",
        "\r".join(LINES),
        "\n\ufeff".join(LINES),
        "".join(LINES),
        json.dumps(SENT),
        f"{json.dumps(SENT[:1])}\n{json.dumps(SENT[1:])}",
        json.dumps(SENT, indent=2),
        "\n".join(json.dumps(sent, indent=2) for sent in SENT),
        "\n".join(FIPA),
        "\r\n".join(text.replace(" :", "\r\n :", 4) for text in FIPA),
        f"{LINES[0]}\n{FIPA[1]} {FIPA[2]}",
    ],
    ids=range(12),
)
def test_every_layout_gives_the_same_messages(read, text):
    assert [each for _, each in read(text)] == SENT


@pytest.mark.parametrize("text", ["", " \n", "[]", "[\n]\n"])
def test_an_empty_file_has_no_messages(read, text):
    assert read(text) == []


@pytest.mark.parametrize("good", [LINES, FIPA], ids=["json", "fipa"])
@pytest.mark.parametrize(
    "bad",
    [
        "not a message",
        "42",
        "[1, 2]",
        "[]",
        '{"performative": "request",',
        '{"content":',
        '{"content": "cut',
        '{"a": 1, "a": 2}',
        '{"a": "\udce9"}',
        '{"a":' * 5000,
        "(inform :sender (agent-identifier :name a",
        '(tell :sender a :content "cut',
        "(tell :sender a :content",
        "(standby :sender a)",
    ],
    ids=range(14),
)
def test_a_bad_line_costs_only_itself(read, good, bad):
    results = read("\n".join([good[0], bad, good[1], good[2], bad]))
    assert outline(results) == [(1, 0), (2, "bad"), (3, 1), (4, 2), (5, "bad")]
    assert "line 2" in results[1][1].detail


def test_each_of_several_bad_lines_is_reported(read):
    assert outline(read(f'{{"a"\n{{"b"\njunk\njunk\n  {LINES[0]}')) == [*((n, "bad") for n in range(1, 5)), (5, 0)]


def test_a_broken_message_of_many_lines_is_one_problem(read):
    array = json.dumps(SENT, indent=1).replace('"pages": 1', '"pages": one')
    assert outline(read(array)) == [(2, 0), (13, "bad"), (24, 2)]
    assert "(line 19, column 13)" in read(array)[1][1].detail
    jade = "\n".join(text.replace(" :", "\n :", 4) for text in [FIPA[0][:-1], FIPA[1]])
    assert outline(read(jade)) == [(1, "bad"), (6, 1)]


def test_a_bad_item_of_an_array_on_one_line_costs_only_itself(read):
    items = [each for _, each in read(f'[{LINES[0]}, null, {{"a": 1, "a": 2}}, {LINES[1]}]')]
    assert (items[:2], items[2].code, items[3:]) == ([SENT[0], None], "malformed-message", [SENT[1]])


def test_a_cut_off_array_is_reported(read):
    assert outline(read(json.dumps(SENT)[:-1])) == [(1, 0), (1, 1), (1, 2), (1, "bad")]


def test_a_message_past_the_limit_is_skipped():
    large = json.dumps(message("x" * 3 * limits.MESSAGE_BYTES))
    results = list(read_messages(io.BytesIO(f"{large}\n{LINES[0]}".encode())))
    assert outline(results) == [(1, "bad"), (2, 0)]
    assert "bytes at most" in results[0][1].detail


def test_utf16_is_named_as_the_cause():
    assert "not UTF-8" in next(read_messages(io.BytesIO(LINES[0].encode("utf-16"))))[1].detail


@pytest.mark.parametrize("text", ["\n".join(LINES * 5000), json.dumps(SENT * 5000)], ids=["lines", "array"])
def test_memory_holds_only_a_piece_of_the_file(text):
    stream = io.BytesIO(text.encode())
    tracemalloc.start()
    count = sum(isinstance(each, dict) for _, each in read_messages(stream))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 15000
    assert peak < len(text) / 4


@pytest.mark.parametrize("broken", ["{", "not a message", "(tell :x)"])
def test_reading_gives_up_after_too_many_unreadable_messages_in_a_row(broken, monkeypatch):
    monkeypatch.setattr(limits, "UNREADABLE_MESSAGES", 2)
    lines = [broken, broken, LINES[0], *[broken] * 5, LINES[1]]
    results = list(read_messages(io.BytesIO("\n".join(lines).encode())))
    assert outline(results) == [(1, "bad"), (2, "bad"), (3, 0), (4, "bad"), (5, "bad"), (6, "bad")]
    assert "reading stops here (line 6)" in results[-1][1].detail
