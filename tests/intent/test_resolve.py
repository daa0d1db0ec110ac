import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import semantic
from semantic.intent import resolve

URL = {"type": "string", "format": "uri"}
TEXT = {"type": "string"}
LANGUAGE = {"enum": ["English", "French", "German", "it"]}


def tool(name, description, required, /, **properties):
    schema = {"type": "object", "properties": properties, "required": required.split()}
    return {"name": name, "description": description, "inputSchema": schema}


TOOLS = [
    tool(
        "ocr",
        "Extracts printed or handwritten text from an image or a scanned page.",
        "file_url",
        file_url=URL,
        callback_url=URL,
        timeout={"type": "integer"},
        handwritten={"type": "boolean"},
    ),
    tool(
        "translation",
        "Translates text from one language into another.",
        "text target_language",
        text={"type": "string"},
        source_language=LANGUAGE,
        target_language=LANGUAGE,
    ),
    tool(
        "set_thermostat", "Sets the temperature that the heating keeps.", "temperature", temperature={"type": "number"}
    ),
    tool(
        "schedule_meeting",
        "Puts a meeting in the calendar.",
        "start",
        start={"type": "string", "format": "date-time"},
        title={"type": "string"},
        attendees={"type": "array", "items": {"type": "string", "format": "email"}},
    ),
    tool(
        "resize_image",
        "Scales an image.",
        "url width height",
        url=URL,
        width={"type": "integer"},
        height={"type": "integer"},
    ),
    tool("close_issue", "Marks an issue as done.", "issue_number", issue_number={"type": "integer"}),
    tool("move_file", "Moves a file.", "source destination", source=TEXT, destination=TEXT),
    tool("delete_file", "Deletes a file.", "path", path=TEXT),
    tool("emergency_stop", "Stop the vehicle immediately.", ""),
    tool("list_orders", "Lists orders.", "", customer=TEXT),
    tool("compare_images", "Says how two images differ.", "left right", left=URL, right=URL),
]
SCAN = "https://example.org/a.png"


@pytest.fixture(scope="module")
def tools():
    return semantic.load(TOOLS, name="tools", units={"ocr.timeout": "ms", "set_thermostat.temperature": "°C"})


@pytest.mark.parametrize(
    ("text", "concept", "values"),
    [
        (f"Please pull the text out of this scan: {SCAN}", "ocr", {"file_url": SCAN}),
        (f"Run OCR on {SCAN} within 2 min.", "ocr", {"file_url": SCAN, "timeout": "2 min"}),
        (f"extract the text from {SCAN}, timeout 1 h 30 min", "ocr", {"file_url": SCAN, "timeout": "1 h 30 min"}),
        (f"OCR {SCAN} with callback {SCAN}/done", "ocr", {"file_url": SCAN, "callback_url": f"{SCAN}/done"}),
        (
            'translate "do not stop now" into french',
            "translation",
            {"text": "do not stop now", "target_language": "French"},
        ),
        (
            "Translate “Guten Tag” from German to English",
            "translation",
            {"text": "Guten Tag", "source_language": "German", "target_language": "English"},
        ),
        (
            "Translate into German this: it's late, and cold",
            "translation",
            {"text": "it's late, and cold", "target_language": "German"},
        ),
        ("set the thermostat to 70 °F", "set_thermostat", {"temperature": "70 °F"}),
        ("Could you set the thermostat to -1.5°C, please?", "set_thermostat", {"temperature": "-1.5°C"}),
        ("schedule a meeting at 2030-01-01T12:00:00+01:00", "schedule_meeting", {"start": "2030-01-01T12:00:00+01:00"}),
        (
            'schedule a meeting called "Budget" on 3 March 2030 at 09:30 UTC with attendees a@example.org',
            "schedule_meeting",
            {"title": "Budget", "start": "2030-03-03T09:30:00Z", "attendees": ["a@example.org"]},
        ),
        (
            f"resize the image {SCAN} to height 600 and width 800",
            "resize_image",
            {"url": SCAN, "height": 600, "width": 800},
        ),
        (f"run OCR on this scan ({SCAN}?of=A_(b)).", "ocr", {"file_url": f"{SCAN}?of=A_(b)"}),
        (f"run OCR on {SCAN}?via=https://example.org/b,c!", "ocr", {"file_url": f"{SCAN}?via=https://example.org/b,c"}),
        (f'run OCR on "{SCAN}"', "ocr", {"file_url": SCAN}),
        ('move the file "a" to "b"', "move_file", {"source": "a", "destination": "b"}),
        ("set my thermostat to 20 °C for me", "set_thermostat", {"temperature": "20 °C"}),
        ("show me the orders", "list_orders", {}),
        ("Stop the vehicle now", "emergency_stop", {}),
        ("stop the vehicle right away", "emergency_stop", {}),
        ("close issue 42", "close_issue", {"issue_number": 42}),
        ("close issue #42", "close_issue", {"issue_number": 42}),
    ],
)
def test_a_clear_request_becomes_content_that_passes_the_gate(tools, text, concept, values):
    verdict = resolve(text, tools)
    assert (verdict.problems, verdict.content) == ([], {"type": concept, **values})
    assert len(verdict.changes) == 1 + len(values)
    assert semantic.Gate(tools, tools, semantic.Alignment()).check_content(verdict.content).problems == []


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("please pull the text out of this scan", "ocr needs file_url, as an absolute URI"),
        (f"don't run OCR on {SCAN}", "negation"),
        (f"run OCR on {SCAN} and translate it into French", "several things"),
        (f"run OCR on {SCAN} if it is a scan", "condition"),
        (f"run OCR on {SCAN} {SCAN}/b", f'takes "{SCAN}/b"'),
        (f"run OCR on {SCAN} in Hungarian", '"hungarian" would be lost'),
        (f"extract the handwritten text from {SCAN}", '"handwritten" would be lost'),
        (f"extract the text from page 3 of {SCAN}", 'takes "3"'),
        (f"extract the text from the first page of {SCAN}", '"first" would be lost'),
        (f"run OCR on {SCAN} within 30", 'takes "30"'),
        (f"run OCR on {SCAN} in 2 min", 'takes "2"'),
        (f"run OCR on {SCAN} tomorrow", '"tomorrow" would be lost'),
        ('translate "hi" from French', "needs target_language"),
        ('translate it, "hi"', "needs target_language"),
        ('translate "hi" into French or German', '"German"'),
        ("translate good morning into French", "needs text, as text in quotes"),
        ("set the thermostat to 21", "needs temperature, as a number with its unit"),
        ("set the thermostat to 21 C", "needs temperature"),
        ("set the thermostat to 5 km", "needs temperature"),
        ("set the thermostat up by 2 °C", "needs temperature"),
        ("set the thermostat to 20-22 °C", "needs temperature"),
        ("set the thermostat to 20 °C or 22 °C", 'takes "22"'),
        ("set the bedroom thermostat to 20 °C", '"bedroom" would be lost'),
        ("schedule a meeting now", "needs start"),
        ("schedule a meeting as soon as possible", "needs start"),
        ("schedule a meeting at 2030-01-01 12:00", "with an offset"),
        ("schedule a meeting at 2030-02-30T12:00:00Z", "needs start"),
        ("schedule a meeting at 2030-01-01T12:00:00Z with Ana", '"ana" would be lost'),
        (f"resize the image {SCAN} to 800 by 600", "needs width"),
        (f"resize the image {SCAN} to width 8 cm and height 6 cm", '"cm" would be lost'),
        (f"compare the images {SCAN} {SCAN}/b", "needs left"),
        ("close issue 4-7", "needs issue_number"),
        ("close the issue after 42", "condition"),
        ("close all issues up to 42", "42"),
        ("close 3 issues", "3"),
        (f"run OCR on {SCAN},{SCAN}/b", f'takes "{SCAN}/b"'),
        ("set the thermostat to −5 °C", '"−" would be lost'),
        ("set the thermostat to - 5 °C", '"-" would be lost'),
        ("set the thermostat to >20 °C", '">" would be lost'),
        ("set the thermostat down 2 °C", "needs temperature"),
        ('delete the files under "tmp"', "needs path"),
        ('delete the file like "a.txt"', "needs path"),
        (f"extract the text into {SCAN}", "needs file_url"),
        (f"extract the text from a page of {SCAN}", '"a page of" would be lost'),
        ("set the thermostat from 20 °C", "needs temperature"),
        ("close the issues up to 42", "needs issue_number"),
        ("close the issue about 42", "needs issue_number"),
        ("schedule a meeting around 2030-01-01T12:00:00Z", "needs start"),
        ("schedule a meeting at 2030-01-01T12:00:00Z with him", '"with him" would be lost'),
        ("stop the vehicle later", "later"),
        ("close issue 42 now", '"now" would be lost'),
        ("confirm {type: ocr}", "not a JSON object"),
        ("list my orders", '"my" would be lost'),
        ("list those orders", '"those" would be lost'),
        ("list some orders", '"some" would be lost'),
        ("order a pizza", "Candidates: "),
        ("", "no concept of tools fits"),
        ("ocr " * 3000, "over 10000 characters"),
    ],
)
def test_nothing_is_guessed_or_lost(tools, text, reason):
    verdict = resolve(text, tools)
    assert verdict.content is None
    (problem,) = verdict.problems
    assert (problem.code, problem.path) == ("ambiguous-content", "")
    assert reason in problem.detail


def test_a_candidate_says_what_it_lacks_and_its_reply_confirms_it(tools):
    [problem] = resolve(f"run OCR on {SCAN} in Hungarian", tools).problems
    first, *others = problem.candidates
    assert (first["concept"], first["missing"], first["ignored"]) == ("ocr", [], ["hungarian"])
    assert problem.detail.endswith(first["reply"]) and len(others) == 2
    assert resolve(first["reply"], tools).content == {"type": "ocr", "file_url": SCAN}
    assert resolve("close the issue", tools).problems[0].candidates[0]["missing"] == ["issue_number"]


def test_a_negation_is_offered_nothing_to_confirm(tools):
    assert resolve(f"don't run OCR on {SCAN}", tools).problems[0].candidates == ()


def test_the_service_gates_what_a_sender_of_another_ontology_confirms(tmp_path):
    with semantic.Hub(tmp_path / "store.db") as hub:
        for name, own in ("tools", TOOLS), ("planner", TOOLS[-1:]):
            hub.ontologies.put(json.dumps(own).encode(), name=name)
            hub.agents.put(name, name, free_text="resolve")

        def ask(text):
            message = {"performative": "request", "sender": "planner", "receiver": "tools", "content": text}
            return hub.messages.validate(message)

        reply = ask("close issue 42 for good")["problems"][0]["candidates"][0]["reply"]
        assert ask(reply)["content"] == {"type": "close_issue", "issue_number": 42}
        assert ask(reply.replace("42", "4.5"))["problems"][0]["code"] == "wrong-type"


def test_only_text_is_a_request(tools):
    with pytest.raises(semantic.SemanticError, match="as text"):
        resolve(None, tools)


PIECES = [
    "ocr",
    "set the thermostat",
    "close issue",
    " ",
    "to",
    "not",
    "'",
    '"',
    "“",
    ":",
    ".",
    "-",
    "1",
    "1e999",
    "°C",
    SCAN,
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=4), max_size=8), st.sampled_from(["", " "]))
def test_any_text_gets_a_verdict(tools, pieces, separator):
    verdict = resolve(separator.join(pieces), tools, model=None)
    assert (verdict.content is None) == bool(verdict.problems)
