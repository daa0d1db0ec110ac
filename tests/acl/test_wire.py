import json
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from kqml import KQMLPerformative

from semantic import SemanticError, limits
from semantic.acl import read_json, read_message, write_json, write_message
from semantic.acl.envelope import PERFORMATIVES, TEXT_PARAMETERS, receivers_of, tokens_of
from semantic.acl.s_expressions import FIPA, KQML, scan_group, slots, text_of
from tests.support import SHARED, message, need, turtle

AGENTS = ":sender (agent-identifier :name a) :receiver (set (agent-identifier :name b))"
ACTION = "(action (agent-identifier :name b) (ocr :pages 5))"
OCR = {"type": "ocr", "pages": 5}


def fipa(content, performative="inform", rest=":language fipa-sl"):
    return f"({performative} {AGENTS} :content {FIPA.quote(content)} {rest})"


def samples(name):
    path = SHARED / "data" / "acl" / name
    need(path.exists(), "the shared samples")
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


@pytest.mark.parametrize(("name", "syntax"), [("fipa", FIPA), ("kqml", KQML)], ids=["fipa", "kqml"])
def test_every_sample_parses_to_its_expected_values(name, syntax):
    for sample in samples(f"{name}.jsonl"):
        text, expected = sample["text"], sample["expected"]
        group = scan_group(text, 0, syntax)
        written = {key.lower(): text_of(value, text) for key, value in slots(group.items[1:], fold_case=True).items()}
        assert (group.head, written.get("content")) == (expected["performative"], expected.get("content"))
        if group.head == "register":
            with pytest.raises(SemanticError, match="'register' has no counterpart"):
                read_message(text)
            continue
        read = read_message(text, name)
        assert read.get("sender") == expected["sender"]
        assert receivers_of({"receiver": []} | read) == expected["receivers"]
        assert receivers_of({"receiver": read.get("reply_to", [])}) == expected.get("reply_to", [])
        for key in (*TEXT_PARAMETERS, "reply_by"):
            assert read.get(key) == expected.get(key), sample["id"]
        for key, value in expected.get("user_defined", {}).items():
            assert read["x_" + key.replace("-", "_")] == value
        if expected["sender"]:
            assert read_message(text) == read


@pytest.mark.parametrize(
    ("sl", "parameters"),
    [
        (f"({ACTION})", {"content": OCR, "x_sl_actor": "b"}),
        (f"({ACTION} true)", {"content": OCR, "x_sl_actor": "b"}),
        ("((ocr :pages 5L))", {"content": OCR, "x_sl_suffixes": "L/pages"}),
        ("(ocr :pages 5)", {"content": OCR}),
        (f"((done {ACTION}))", {"content": OCR, "x_sl": "done", "x_sl_actor": "b"}),
        (
            f"((result {ACTION.replace(':name b', ':name a')} (text :words 9)))",
            {"content": {"type": "text", "words": 9}},
        ),
        ("((costs tea 1.5))", {"content": {"type": "costs", "arguments": ["tea", 1.5]}}),
        ("((iota ?x (costs tea ?x)))", {"content": {"type": "costs", "arguments": ["tea", "?x"]}, "x_sl": "iota ?x"}),
        ("((= (iota ?x (costs tea ?x)) 12.5))", {"content": 12.5}),
        (f"({ACTION} (idle :cpu 2))", {"content": OCR | {"condition": {"@type": "idle", "cpu": 2}}, "x_sl_actor": "b"}),
        ("((= (price tea) 2))", {"content": {"type": "=", "arguments": [{"@type": "price", "arguments": ["tea"]}, 2]}}),
        ("((job :type fast))", {"content": {"@type": "job", "type": "fast"}}),
        ("((action :name x))", {"content": {"type": "action", "name": "x"}}),
        (
            '((job :id 007 :zip "12" :on TRUE :at 20300101T120000000Z :tags (set a b) :to (place :x -1.0E2)))',
            {
                "content": {"type": "job", "id": "007", "zip": "12", "on": True, "at": "2030-01-01T12:00:00Z"}
                | {"tags": ["a", "b"], "to": {"@type": "place", "x": -100}}
            },
        ),
    ],
)
def test_sl_becomes_content(sl, parameters):
    read = read_message(fipa(sl, rest=":language fipa-sl :in-reply-to q"))
    assert read == message(None, "inform", language="fipa-sl", in_reply_to="q") | parameters


@pytest.mark.parametrize(
    ("text", "content"),
    [
        (fipa('{"type": "ocr", "pages": 5}', rest=""), OCR),
        (fipa(f"({ACTION})", rest=""), OCR),
        (fipa("12", rest=""), 12),
        (fipa("12", rest=":language text"), "12"),
        (fipa("1234", rest=":X-JADE-Encoding Base64"), "1234"),
        (fipa("(maybe) later", rest=""), "(maybe) later"),
        (fipa(f'({ACTION} (busy "now"))', "refuse"), OCR),
        (fipa(r"C:\new", rest=""), r"C:\new"),
        (f'(inform {AGENTS} :content #4"5 µ :language text)', "5 µ"),
        (f'(inform {AGENTS} :content #3"5 µ :language text)', "5 µ"),
        (r'(tell :sender a :receiver b :content "C:\\new")', r"C:\new"),
        ("(ACHIEVE :SENDER a :RECEIVER b :CONTENT (ocr :pages 5))", OCR),
        (
            "(request :sender a :receiver b :content (job :to (:x 1) :tags (a b)))",
            {"type": "job", "to": {"x": 1}, "tags": ["a", "b"]},
        ),
    ],
)
def test_content_is_read_by_its_language_or_its_look(text, content):
    assert read_message(text)["content"] == content


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (f'(inform {AGENTS}\n :content "x)', "never closed (line 2, column 11)"),
        (f"(inform {AGENTS}", "never closed (line 1, column 1)"),
        (f"(inform {AGENTS})\n)", "more text follows the message (line 2, column 1)"),
        (f"(inform {AGENTS}\n:contents x)", "did you mean content? (line 2"),
        (f"(inform {AGENTS}\n:content two words)", "not 'words'; quote a value that has spaces (line 2, column 14)"),
        (f"(inform {AGENTS} :content a :CONTENT b)", "given twice"),
        (f"(inform {AGENTS} :content :language x)", "has no value"),
        (f"(inform {AGENTS} :reply-by 20300101T120000000)", "ends in Z"),
        (f"(inform {AGENTS} :reply-by +99990000T000000000)", "ends in Z"),
        (f'(inform {AGENTS} :content #99"x)', "shorter than the 99"),
        ("(infrom :sender a)", "did you mean inform?"),
        ("(broker-one :sender a)", "'broker-one' has no counterpart"),
        (fipa("((ocr :pages 5 :pages 6))"), "in the content, at character 16: ':pages' is given twice"),
        (fipa("((ocr :pages 5)"), "in the content, at character 1: this ( is never closed"),
        (fipa('{"type": ocr}', rest=""), "in the content, at character 10: bad JSON"),
        (fipa(f"((result {ACTION} 9))"), "say what it answers with :conversation-id"),
        (fipa(f"((result {ACTION} 9))", rest=":in-reply-to q"), "an action of 'b'"),
        (fipa("((action (someone) (ocr)))"), "expected (agent-identifier"),
        (fipa(f"({ACTION})", rest=":X-sl-actor c"), "contradicts the content"),
        (fipa(f"((ocr :pages {'9' * 5000}))"), "too long"),
        ("(tell :content " + "(" * 100_000, "nest more than"),
        ('{"a": 1,\n "b": }', "(line 2, column 7)"),
        ('{"a": 1, "a": 2}', "the key 'a' twice"),
        ('{"a": "\\ud800"}', "surrogate"),
        ('{"a": 1e99999999999999999999}', "too long"),
        ("[" * 100_000, "nest more than"),
        ("[" * 100 + "]" * 100, "nest more than"),
        (b'{"a": "\xe9"}', "not UTF-8"),
        ("", "bad JSON"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_fault_is_named_with_its_place(text, says):
    with pytest.raises(SemanticError) as caught:
        read_message(text)
    assert caught.value.code == ("too-deep" if says == "nest more than" else "malformed-message")
    assert says in caught.value.detail


def test_a_message_past_the_limit_is_refused_unread():
    with pytest.raises(SemanticError) as caught:
        read_message(b" " * limits.MESSAGE_BYTES + b"{}")
    assert caught.value.code == "too-large"


@pytest.mark.parametrize("padding", [" ", "[ ", "1", "\\", "( "])
def test_a_megabyte_of_one_thing_is_soon_read(padding):
    text = padding * (500_000 // len(padding)) + "x"
    assert read_message(fipa(text, rest=""))["content"] == text


@pytest.mark.parametrize("format", ["json", "fipa", "kqml"])
@pytest.mark.parametrize(
    "sent", [None, {"sender": "a"}, message(OCR | {"pages": {5}}), message(10**5000)], ids=range(4)
)
def test_what_is_no_message_is_not_written(sent, format):
    with pytest.raises(SemanticError) as caught:
        write_message(sent, format)
    assert caught.value.code == "malformed-message"


def test_a_relative_deadline_counts_from_now():
    before = datetime.now(UTC)
    deadline = datetime.fromisoformat(read_message(f"(cfp {AGENTS} :reply-by +00000001T000500000)")["reply_by"])
    assert before <= deadline - timedelta(days=1, minutes=5) <= datetime.now(UTC)


def test_digits_that_a_double_would_lose_are_kept():
    text = '{"near":0.1,"long":[0.10000000000000000001],"huge":1E+400}'
    assert read_json(text) == {"near": 0.1, "long": [Decimal("0.10000000000000000001")], "huge": Decimal("1e400")}
    assert write_json(read_json(text)) == text


def test_a_request_is_written_as_jade_expects():
    sent = message(OCR, conversation_id="7", reply_by="2030-01-01T13:00:00.25+01:00", id=3)
    assert write_message(sent, "fipa") == (
        f'(request {AGENTS} :content "({ACTION})" :language fipa-sl :conversation-id "7" '
        ':reply-by 20300101T120000250Z :X-id "3")'
    )


@pytest.mark.parametrize(
    ("performative", "sl"),
    [
        ("inform", "((done (action (agent-identifier :name a) (ocr :pages 5))))"),
        ("query-ref", "((iota ?x (costs (book :on 20300101T120000250Z) ?x)))"),
        ("request-when", f"({ACTION} (idle cpu))"),
        ("inform", "((done (action (agent-identifier :name c) (ocr :pages 5))))"),
        ("inform", f"({ACTION})"),
        ("agree", f"({ACTION})"),
        ("propose", "((action (agent-identifier :name a) (ocr :pages 5)))"),
        ("failure", '((action (agent-identifier :name a) (ocr :pages 5)) (internal-error "no paper"))'),
        ("refuse", f"({ACTION} (busy))"),
        ("inform", '((note :text "?x"))'),
    ],
)
def test_sl_is_written_back_as_it_came(performative, sl):
    text = fipa(sl, performative)
    assert write_message(read_message(text), "fipa") == text


SHIPPING = """
:ship a owl:Class . :Box a owl:Class .
:boxes a owl:ObjectProperty ; rdfs:domain :ship ; rdfs:range :Box .
:sideCm a owl:DatatypeProperty ; rdfs:domain :Box ; rdfs:range xsd:integer .
:speed a owl:DatatypeProperty ; rdfs:domain :ship ; rdfs:range [ owl:oneOf ("fast" "slow") ] .
"""


def test_the_readers_ontology_names_nested_frames():
    sent = message({"type": "ship", "boxes": [{"sideCm": 3}]}, "inform")
    assert "((ship :boxes (sequence (Box :sideCm 3))))" in write_message(sent, "fipa", turtle("shipping", SHIPPING))
    assert ":language json" in write_message(sent, "fipa")


def test_kqml_content_takes_the_case_of_the_senders_ontology():
    text = "(TELL :SENDER a :RECEIVER b :CONTENT (SHIP :SPEED FAST :BOXES ((BOX :SIDECM 3)) :OTHER X))"
    content = read_message(text, ontology_of={"a": turtle("shipping", SHIPPING)}.get)["content"]
    assert content == {"type": "ship", "speed": "fast", "boxes": [{"@type": "Box", "sideCm": 3}], "OTHER": "X"}


@pytest.mark.parametrize("performative", ["ask-all", "ask-one", "reply", "request", "sorry", "cfp"])
def test_kqml_keeps_its_performative(performative):
    text = f'({performative} :sender a :receiver b :comment "as it was")'
    assert write_message(read_message(text), "kqml") == text


def test_tokens_are_those_of_the_text_in_the_content():
    sent = message({"type": "note", "text": "twelve bytes", "pages": 5})
    assert tokens_of(sent) == 3


TEXT = st.text(max_size=8) | st.text('\\"() :#a1é\n', max_size=6) | st.sampled_from(["true", "12", "((a))", '{"a":1}'])
NAMES = TEXT.filter(bool)
WORDS = st.sampled_from(["ocr", "pages", "set", "action", "done", "arguments", "condition", "type", "a b"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | TEXT,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=3),
    max_leaves=6,
)
RECORDS = st.builds(lambda fields, name: fields | {"type": name}, st.dictionaries(WORDS, VALUES, max_size=3), WORDS)
MESSAGES = st.fixed_dictionaries(
    {
        "performative": st.sampled_from(sorted(PERFORMATIVES)),
        "sender": NAMES,
        "receiver": NAMES | st.lists(NAMES, min_size=2, max_size=3, unique=True),
    },
    optional={
        "content": RECORDS | VALUES.filter(lambda value: value is not None),
        "language": st.sampled_from(["fipa-sl", "json", "KIF", "English"]),
        "reply_to": NAMES,
        "conversation_id": NAMES,
        "reply_by": st.just("2030-01-01T12:00:00.250Z"),
        "x_trace_id": TEXT,
        "x_content": TEXT,
    },
)


@given(MESSAGES, st.sampled_from(["json", "fipa", "kqml"]))
def test_what_is_written_reads_back_the_same(sent, format):
    # Text in a content language reads back as what it says.
    assume(not isinstance(sent.get("content"), str) or sent.get("language") in (None, "English"))
    read = read_message(write_message(sent, format).encode())
    # In Python 1 == True, so equality would not notice one becoming the other.
    assert write_json(read.get("content")).count("true") == write_json(sent.get("content")).count("true")
    # The writer names the language that it chose.
    assert read | {"language": None} == sent | {"language": None}


@given(MESSAGES)
def test_pykqml_reads_what_we_write(sent):
    read = KQMLPerformative.from_string(write_message(sent, "kqml"))
    for keyword, value in [("sender", sent["sender"]), ("trace-id", sent.get("x_trace_id"))]:
        # pykqml doubles an escaped backslash.
        if value is not None and (value.isascii() or "\\" not in value):
            assert read.gets(keyword) == value


def test_pykqml_reads_our_content():
    read = KQMLPerformative.from_string(write_message(message(OCR | {"title": 'a "b" \\ c'}), "kqml"))
    content = read.get("content")
    assert (read.head(), content.head(), content.gets("pages")) == ("achieve", "ocr", "5")
    assert content.gets("title") == 'a "b" \\ c'


@given(MESSAGES, st.sampled_from(["json", "fipa", "kqml"]), st.data())
def test_damaged_text_is_read_or_refused(sent, format, data):
    text = write_message(sent, format)
    start = data.draw(st.integers(0, len(text)))
    damaged = text[:start] + data.draw(TEXT) + text[start + data.draw(st.integers(0, 5)) :]
    try:
        assert read_message(damaged) is not None
    except SemanticError as error:
        assert (error.code, "column" in error.detail) == ("malformed-message", True)
