"""A pair's commands give the cause that the user can act on, and leave out what is beside the point."""

import json
from pathlib import Path

import pytest

import semantic
from tests.pairs.vendors import TEXT, folder_of, record

ANSWER = {"200": {"description": "", "content": {"application/json": {"schema": record({"id": TEXT})}}}}
SILENCE = {"202": {"description": ""}}


def write_api(name, body, responses=ANSWER, *, required=True, **others):
    def path(operation, schema):
        sent = {"required": required, "content": {"application/json": {"schema": schema}}}
        return {"post": {"operationId": operation, "requestBody": sent, "responses": responses}}

    paths = {f"/{operation}": path(operation, schema) for operation, schema in {"send": body, **others}.items()}
    Path(f"{name}.json").write_text(json.dumps({"openapi": "3.1.0", "info": {"title": name}, "paths": paths}))


def join(*rules):
    folder_of(Path.cwd(), "source: ../a.json\ntarget: ../b.json\noperations: [send]\n")
    Path("pair/rules.yaml").write_text("- from: send\n  to: send\n  rules:\n" + "".join(f"  - {r}\n" for r in rules))


@pytest.mark.parametrize(("ours", "theirs", "side"), [(ANSWER, SILENCE, "target, b"), (SILENCE, ANSWER, "source, a")])
def test_the_side_that_describes_no_reply_is_named(run, ours, theirs, side):
    write_api("a", record({"x": TEXT}), ours)
    write_api("b", record({"y": TEXT}), theirs)
    join("{from: /x, to: /y}")
    cause = f"the {side}, describes no reply to send; give it a schema with a correction"
    assert cause in run("review", "--pair", "pair", "--reply", "--set", "id=x").err
    assert cause in run("compat", "--pair", "pair", "--replies").err
    assert cause in semantic.load_pair("pair").translate_reply({}).problems[0].detail


def test_suspended_rules_are_given_as_the_cause(run):
    write_api("a", record({"x": TEXT | {"description": "The sender's name."}}))
    write_api("b", record({"y": TEXT}))
    join("{from: /x, to: /y}")
    run("review", "--pair", "pair", "--confirm-rules")
    write_api("a", record({"x": TEXT | {"description": "The recipient's address."}}))
    pair = semantic.load_pair("pair")
    [cause] = pair.waiting_rules
    assert cause in pair.translate_reply({"id": "1"}).problems[0].detail
    assert cause in run("review", "--pair", "pair", "--reply", "--set", "id=x").err
    assert "--confirm-rules" in run("review", "--pair", "pair", "--likely", "--lexical").err.rpartition("Next:")[2]


@pytest.mark.parametrize(
    ("own", "has_body", "source", "words"),
    [
        (record({"x": TEXT}), True, "/x", "may leave out"),
        (record({"x": TEXT}, "x"), False, "/x", "no body at all"),
        (record({"x": {"type": "array", "items": TEXT}}, "x"), True, "/x/*", "an empty list"),
    ],
)
def test_compat_says_why_a_required_field_may_stay_empty(run, own, has_body, source, words):
    write_api("a", own, required=has_body)
    write_api("b", record({"y": {"type": "array", "items": record({"v": TEXT})}}, "y"))
    join(f"{{from: {source}, to: /y/-/v}}")
    [report] = run("compat", "--pair", "pair", "--json").lines
    assert [words in each["detail"] for each in report["reasons"] if each["code"] == "missing-field"] == [True]


@pytest.mark.parametrize("rules", [(), ("{from: /x, to: /y, values: {p: q}}",)])
def test_the_first_reject_rule_gives_the_reason_for_its_field(run, rules):
    write_api("a", record({"x": TEXT}))
    write_api("b", record({"y": TEXT}))
    join(*rules, "{reject: first, when: [/x]}", "{reject: second, when: [/x]}")
    [problem] = semantic.load_pair("pair").translate({"x": "1"}).problems
    assert (problem.code, problem.path, problem.detail.split()[0]) == ("unaligned-value", "/x", "first")


def test_coverage_waits_until_the_examples_pass(run):
    write_api("a", record({"x": TEXT}))
    write_api("b", record({"y": TEXT}))
    join("{from: /x, to: /y}")
    Path("pair/examples.jsonl").write_text('{"source": {"x": "1"}, "target": {"y": "2"}}\n')
    result = run("test", "pair")
    assert (result.status, "No example covers" in result.out) == (1, False)


def test_showing_one_concept_only_counts_the_warnings_about_others(run):
    write_api("a", record({"x": TEXT | {"format": "ours"}}), send_later=record({"x": TEXT | {"format": "theirs"}}))
    said = run("show", "a.json", "send").err
    assert ("ours is not" in said, "theirs is not" in said, "1 other warning" in said) == (True, False, True)
    assert "theirs is not" in run("show", "a.json").err
