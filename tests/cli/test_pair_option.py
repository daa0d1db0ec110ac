"""`test`, and `--pair` on the commands that gate."""

import json
from xml.etree import ElementTree

import pytest

from tests.pairs.vendors import CALL, MEMO, REPLY, REPLY_RULES, RULES, joined
from tests.support import message


def test_passing_examples_exit_0_and_say_what_they_leave_uncovered(run, tmp_path):
    joined(tmp_path)
    result = run("test", "pair")
    assert result.status == 0
    assert result.out.splitlines() == [
        "No example covers:",
        "  pair/rules.yaml, line 6: the rule for /colour",
        "  pair/reply-rules.yaml, line 5: the rule for /title → /heading",
        "  addNote: /colour",
        "  the reply to addNote: /title",
        "  listNotes: no example of it is delivered",
        "  the reply to listNotes: no example of it is delivered",
        "2 examples: 2 passed, 0 failed.",
    ]


def test_each_difference_has_its_line_and_path_in_junit_too(run, tmp_path):
    examples = [
        CALL | {"target": {"title": "Ho\x00", "type": "memo", "tags": []}, "name": "<odd>\x01"},
        REPLY,
        CALL | {"source": {}},
        {"concept": "addNote", "source": MEMO, "rejected": True},
        {"concept": "addNote", "source": {}, "rejected": True},
    ]
    joined(tmp_path, examples)
    result = run("test", "pair", "--junit", "report.xml", "--no-coverage")
    assert result.status == 1
    for words in (
        '/title: expected "Ho\\u0000", got "Hi"',
        "/tags: expected [], got nothing",
        '/visibility: expected nothing, got "private"',
        "line 3: addNote\n  /heading: rejected as missing-field",
        "line 4: addNote\n  expected a rejection",
        "5 examples: 2 passed, 3 failed.",
    ):
        assert words in result.out
    [suite] = ElementTree.parse(tmp_path / "report.xml").getroot()
    assert (suite.get("tests"), suite.get("failures")) == ("5", "3")
    assert [case.get("line") for case in suite if case.find("failure") is not None] == ["1", "3", "4"]


def test_a_draft_that_no_example_needs_is_no_failure(run, tmp_path):
    (joined(tmp_path) / "rules.yaml").write_text(RULES + "  draft: true\n")
    assert run("test", "pair").status == 0


@pytest.mark.parametrize("named", [{}, {"concept": "adNote"}])
def test_an_example_of_no_known_operation_does_not_pass_as_rejected(run, tmp_path, named):
    joined(tmp_path, [named | {"source": MEMO, "rejected": True}])
    result = run("test", "pair")
    assert (result.status, "examples.jsonl, line 1" in result.err) == (2, True)


def test_validate_takes_envelopes_and_bare_content(run, tmp_path):
    joined(tmp_path)
    enveloped = run("validate", "-", "--pair", "pair", "--json", stdin=json.dumps(message(MEMO | {"@type": "addNote"})))
    assert enveloped.lines[0]["content"] == CALL["target"] | {"@type": "createPost"}
    bare = run("validate", "-", "--pair", "pair", "--concept", "addNote", "--json", stdin=json.dumps(MEMO))
    assert bare.lines[0]["content"] == CALL["target"]


def test_validate_checks_replies_and_takes_a_list_for_one(run, tmp_path):
    joined(tmp_path)
    replies = '[{"number": 1},\n {"number": 2}]\n[]\n{"number": 3}x\n["a"]\n'
    result = run("validate", "-", "--pair", "pair", "--concept", "listNotes", "--reply", "--json", stdin=replies)
    assert [each["content"] for each in result.lines] == [[{"id": "1"}, {"id": "2"}], [], [{"id": "3"}], None, None]
    assert result.status == 1
    assert "name the concept" in run("validate", "-", "--pair", "pair", "--reply", stdin="{}").err


def test_a_replys_rules_get_the_request(run, tmp_path):
    rules = REPLY_RULES.replace("/title, to: /heading", "/$request/heading, to: /heading")
    (joined(tmp_path) / "reply-rules.yaml").write_text(rules)
    (tmp_path / "call.json").write_text(json.dumps(MEMO))
    command = "validate", "-", "--pair", "pair", "--concept", "addNote", "--json"
    assert "--request" in run(*command, "--reply", stdin="{}").lines[0]["problems"][0]["detail"]
    assert run(*command, "--reply", "--request", "call.json", stdin="{}").lines[0]["content"] == {"heading": "Hi"}
    assert "add --reply" in run(*command, "--request", "call.json").err


def test_no_change_of_bare_content_is_put_at_a_type_that_it_lacks(run, tmp_path):
    joined(tmp_path)
    result = run("validate", "-", "--pair", "pair", "--concept", "addNote", stdin='{"heading": "Hi"}')
    assert ("\n  addNote → createPost\n" in result.out, "/type" in result.out) == (True, False)


def test_compat_reports_on_the_chosen_operations_or_their_replies(run, tmp_path):
    joined(tmp_path)
    assert [each["concept"] for each in run("compat", "--pair", "pair", "--json").lines] == ["addNote", "listNotes"]
    replies = run("compat", "--pair", "pair", "--replies", "--json").lines
    assert [each["concept"] for each in replies] == ["Post", "listPosts_result"]


@pytest.mark.parametrize(
    "arguments",
    [("notes.json",), ("notes.json", "--pair", "pair"), ("--pair", "pair", "--rules", "pair/rules.yaml")],
)
def test_a_pair_comes_from_its_folder_or_from_its_parts(run, tmp_path, arguments):
    joined(tmp_path)
    result = run("compat", *arguments)
    assert (result.status, "--pair" in result.err) == (2, True)


def test_a_folder_goes_into_the_store_and_comes_out_again(run, tmp_path):
    folder = joined(tmp_path)
    before = {name: (folder / name).read_text() for name in ("pair.yaml", "rules.yaml", "examples.jsonl")}
    assert run("adopt", "--pair", "pair", "--by", "ann").status == 0
    sent = json.dumps(message(MEMO | {"@type": "addNote"}))
    assert run("validate", "-", "--from", "notes", "--to", "posts", stdin=sent).status == 0
    assert "Of 0 messages" in run("impact", "--pair", "pair").err
    assert run("export", "--pair", "pair").status == 0
    assert {name: (folder / name).read_text() for name in before} == before

    assert run("export", "notes", "posts", "--pair", "copy").status == 0
    (tmp_path / "copy/examples.jsonl").write_text(before["examples.jsonl"])
    assert run("init", "notes", "posts", "-o", "fresh", "--operation", "listNotes", "--lexical").status == 0
    (tmp_path / "notes.json").rename(tmp_path / "gone.json")
    assert (run("test", "copy").status, run("test", "fresh").status) == (0, 0)

    (tmp_path / "copy/rules.yaml").write_text(RULES + "# Mine.\n")
    assert "differs from the stored rules" in run("export", "--pair", "copy").err
