"""`validate` and `compat`."""

import json
import os
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support import message

PAIR = "--from", "inkwell.ttl", "--to", "papyra.ttl"
OCR = json.dumps(message({"type": "ocr", "scan_url": "https://example.org/a.png"}))


@pytest.fixture
def reviewed(run):
    Path("a.tsv").write_text(
        "#curie_map:\n#  a: https://example.org/inkwell#\n#  b: https://example.org/papyra#\n"
        "subject_id,predicate_id,object_id,confidence\n"
        "a:ocr,=,b:TextExtraction\na:scan_url,=,b:documentUrl\na:paper_width,=,b:pageWidth\na:timeout,=,b:timeLimit\n"
        "a:summarize,=,b:Summarization,0.7\n"
    )
    return "--alignment", "a.tsv"


def test_one_verdict_a_message(run, reviewed):
    result = run("validate", "messages.jsonl", *PAIR, *reviewed, "--json")
    assert result.status == 1
    assert [line["status"] for line in result.lines] == ["translated", "rejected", "rejected", "accepted"]
    assert result.lines[0]["content"]["timeLimit"] == 120000
    assert "1 of 5 rows waits" in result.err
    assert "line 2: rejected\n  out-of-range at /timeout" in run("validate", "messages.jsonl", *PAIR, *reviewed).out


def test_without_an_alignment_it_aligns_now_confirms_nothing_and_makes_no_store(run):
    result = run("validate", "-", *PAIR, "--lexical", "--json", stdin=OCR)
    [problem] = result.lines[0]["problems"]
    assert (result.status, problem["code"]) == (1, "unaligned-concept")
    assert "likely mapping to text-extraction" in problem["detail"] and "no concept is confirmed" in result.err

    _, *command = shlex.split(problem["detail"].split("`")[1])
    assert command == ["review", "inkwell.ttl", "papyra.ttl", "-o", "inkwell-papyra.sssom.tsv", "--operation", "ocr"]
    assert run(*command, "--likely", "--lexical").status == 0
    assert run("validate", "-", *PAIR, "--alignment", "inkwell-papyra.sssom.tsv", stdin=OCR).status == 0
    assert not Path(os.environ["SEMANTIC_STORE"]).exists()


def test_a_broken_message_is_a_verdict_and_other_syntaxes_are_read(run, reviewed):
    kqml = '(achieve :sender a :receiver b :content (OCR :SCAN_URL "https://example.org/a.png"))'
    result = run("validate", "-", *PAIR, *reviewed, "--json", stdin=f"{{broken\n{OCR}\n{kqml}\n")
    assert [line["status"] for line in result.lines] == ["rejected", "translated", "translated"]


def test_a_pipe_gets_each_answer_before_it_ends(reviewed):
    command = [sys.executable, "-m", "semantic", "validate", "-", *PAIR, *reviewed, "--json"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        print(OCR, file=process.stdin, flush=True)
        assert json.loads(process.stdout.readline())["status"] == "translated"


def test_stored_rules_apply_unless_a_file_is_given(run, reviewed):
    Path("rules.yaml").write_text("- {from: ocr, to: text-extraction, rules: [{to: /qualityLevel, value: FAST}]}")
    Path("none.yaml").write_text("")
    run("load", "inkwell.ttl", "papyra.ttl")
    run("adopt", "inkwell", "papyra", *reviewed, "--rules", "rules.yaml")
    command = "validate", "-", "--from", "inkwell", "--to", "papyra", "--json"
    assert run(*command, stdin=OCR).lines[0]["content"]["qualityLevel"] == "FAST"
    assert "qualityLevel" not in run(*command, "--rules", "none.yaml", stdin=OCR).lines[0]["content"]
    assert run("export", "inkwell", "papyra", "--rules").out == Path("rules.yaml").read_text()


def test_a_rules_file_with_nothing_in_it_is_named(run, reviewed):
    Path("none.yaml").write_text("# Nothing yet.\n")
    assert (
        "none.yaml holds no rules"
        in run("compat", "inkwell.ttl", "papyra.ttl", "--lexical", "--rules", "none.yaml").err
    )


def test_an_unreadable_file_is_status_2(run, reviewed):
    assert run("validate", "absent.jsonl", *PAIR, *reviewed).status == 2
    assert run("validate", "messages.jsonl", *PAIR, "--alignment", "messages.jsonl").status == 2


def test_compat_fails_only_for_the_concepts_asked_about(run, reviewed):
    command = "compat", "inkwell.ttl", "papyra.ttl", *reviewed
    result = run(*command, "--json")
    assert result.status == 1
    assert {line["concept"]: line["passes"] for line in result.lines} == {
        "ocr": "sometimes",
        "summarize": "never",
        "read_aloud": "never",
    }
    result = run(*command, "--concept", "ocr")
    assert result.status == 0
    assert "/quality" in result.out
    assert "did you mean ocr" in run(*command, "--concept", "ocrr").err


def test_compat_says_where_defaults_differ(run):
    for name, default in (("a", 1), ("b", 2)):
        schema = {"title": "job", "properties": {"copies": {"type": "integer", "default": default}}}
        Path(f"{name}.json").write_text(json.dumps(schema))
    Path("rules.yaml").write_text("- {from: job, to: job, rules: [{from: /copies, to: /copies}]}")
    result = run("compat", "a.json", "b.json", "--rules", "rules.yaml", "--lexical")
    assert result.status == 0
    assert "Defaults differ in 1" in result.err
