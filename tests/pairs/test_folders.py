"""Loading, saving and translating with a pair folder."""

import json
import shutil
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import semantic
from semantic import Alignment, Pair
from semantic.pair_checks.outcomes import differences_between
from semantic.pair_files import examples_of, schemaless
from tests.pairs.vendors import MEMO, folder_of, joined, notes, posts
from tests.support import refused

NO_SCHEMAS = "source: {}\ntarget: {}\n"
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=4),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["type", "@type", "a", "~/"]), inner),
    max_leaves=8,
)


def entry(*rules, name="message"):
    return f"- from: {name}\n  to: {name}\n  rules:\n" + "".join(f"    - {each}\n" for each in rules)


def problems(verdict):
    return [(each.code, each.path) for each in verdict.problems]


def files_in(folder):
    return {each.name: each.read_bytes() for each in folder.iterdir()}


def test_content_names_no_concept_and_type_is_a_field_like_any(tmp_path):
    pair = semantic.load_pair(joined(tmp_path))
    assert pair.translate(MEMO, "addNote").content == {"title": "Hi", "type": "memo", "visibility": "private"}
    assert problems(pair.translate(MEMO | {"@type": "addNote"}, "addNote")) == [("unknown-field", "/@type")]


def test_several_operations_need_the_concept(tmp_path):
    pair = semantic.load_pair(joined(tmp_path))
    assert [each.name for each in pair.operations] == ["addNote", "listNotes"]
    assert "addNote, listNotes" in pair.translate(MEMO).problems[0].detail
    assert "did you mean addNote" in pair.translate(MEMO, "addnotes").problems[0].detail


def test_a_reply_that_is_a_list_comes_and_goes_bare(tmp_path):
    pair = semantic.load_pair(joined(tmp_path))
    verdict = pair.translate_reply([{"number": 7, "title": "Hi"}], "listNotes")
    assert verdict.content == [{"id": "7", "heading": "Hi"}]
    assert "/0/number" in [each.path for each in verdict.changes]
    assert problems(pair.translate_reply([{"number": "x"}], "listNotes")) == [("wrong-type", "/0/number")]


def test_without_schemas_a_value_that_no_rule_reads_is_unaligned(tmp_path):
    rules = entry("{from: /a/b, to: /x}", "{from: /list/*/n, to: /ns/*}", "{from: /whole, to: /kept}")
    pair = semantic.load_pair(folder_of(tmp_path, NO_SCHEMAS, rules=rules))
    sent = {"a": {"b": 1}, "list": [{"n": 2}], "whole": {"type": [None]}}
    assert pair.translate(sent).content == {"x": 1, "ns": [2], "kept": {"type": [None]}}
    unread = pair.translate({"a": {"b": 1, "c": 2}, "list": [{"n": 2, "m": 3}], "x": None})
    assert problems(unread) == [("unaligned-field", path) for path in ("/a/c", "/list/0/m", "/x")]


def test_a_free_form_key_does_not_slip_into_a_side_without_a_schema():
    source = semantic.load({"title": "message", "type": "object", "additionalProperties": True}, name="open")
    pair = Pair(source, schemaless("any"), Alignment(), semantic.load_rules(entry("{from: /a, to: /b}").encode()))
    assert pair.translate({"a": 1}).content == {"b": 1}
    assert problems(pair.translate({"c": 1})) == [("unaligned-field", "/c")]


def test_without_schemas_content_need_be_no_object(tmp_path):
    rules = entry("{from: /@value/*/id, to: /ids/*}")
    replies = entry("{from: /count, to: /@value}", name="message_result")
    pair = semantic.load_pair(folder_of(tmp_path, NO_SCHEMAS, rules=rules, reply_rules=replies))
    assert pair.translate([{"id": 1}]).content == {"ids": [1]}
    assert problems(pair.translate([{"id": 1, "x": 2}])) == [("unaligned-field", "/0/x")]
    assert problems(pair.translate({"@value": [{"id": 1}]})) == [("unaligned-field", "/@value")]
    assert pair.translate_reply({"count": 2}).content == 2


MOVING = Pair(schemaless("a"), schemaless("b"), Alignment(), semantic.load_rules(entry("{from: /a, to: /b}").encode()))


@given(JSON)
def test_without_schemas_any_json_is_moved_as_it_is(value):
    assert list(differences_between({"b": value}, MOVING.translate({"a": value}).content)) == []


def test_saving_what_was_loaded_changes_no_byte(tmp_path):
    folder = joined(tmp_path)
    semantic.load_pair(folder).save(folder)
    before = files_in(folder)
    assert b"# Ours." in before["pair.yaml"]
    assert b'"source": ' in before["examples.jsonl"]
    semantic.load_pair(folder).save(folder)
    assert files_in(folder) == before


def test_saved_elsewhere_it_still_finds_its_schemas(tmp_path):
    pair = semantic.load_pair(joined(tmp_path / "repo"))
    pair.save(tmp_path / "repo/deep/er")
    shutil.move(tmp_path / "repo", tmp_path / "clone")
    assert semantic.load_pair(tmp_path / "clone/deep/er").translate(MEMO, "addNote") == pair.translate(MEMO, "addNote")
    assert not (tmp_path / "clone/deep/er/notes.json").exists()


def test_an_ontology_that_no_file_holds_is_saved_in_the_folder(tmp_path):
    rules = semantic.load_rules(b"[{from: listNotes, to: listPosts}]")
    examples = examples_of([{"source": {}, "target": {}}])
    pair = Pair(semantic.load(notes(), name="notes"), semantic.load(posts(), name="posts"), Alignment(), rules)
    replace(pair, examples=examples).save(tmp_path / "pair")
    again = semantic.load_pair(tmp_path / "pair")
    assert (again.source, again.target, again.examples) == (pair.source, pair.target, examples)
    assert again.translate({}).content == {}
    assert again.translate_reply([]).content == []


def test_another_pairs_folder_is_not_overwritten_unasked(tmp_path):
    folder = joined(tmp_path)
    before = files_in(folder)
    refused("would-overwrite", MOVING.save, folder)
    assert files_in(folder) == before
    MOVING.save(folder, overwrite=True)
    MOVING.save(folder)
    assert semantic.load_pair(folder).translate({"a": 1}).content == {"b": 1}


@pytest.mark.parametrize(
    ("manifest", "line", "words"),
    [
        ("source: {}\ntraget: {}", 2, "did you mean target"),
        ("source: {}", 1, "no target"),
        ("source: {}\ntarget:\n  shema: a.json", 3, "did you mean schema"),
        ("source: {}\ntarget:\n  waive: [a]", 3, "goes with a `schema`"),
        ("source: a/api.json\ntarget: b/api.json", 2, "both sides are called api"),
        (NO_SCHEMAS + "operations:\n  - {a: b}", 4, "is text"),
        ("[]", 1, "has the keys"),
    ],
)
def test_a_faulty_manifest_is_refused_by_line(tmp_path, manifest, line, words):
    error = refused("bad-pair", semantic.load_pair, folder_of(tmp_path, manifest))
    assert (error.line, words in error.detail) == (line, True), error


@pytest.mark.parametrize(
    "line",
    [
        '{"source": 1}',
        '{"source": 1, "target": 2, "rejected": true}',
        '{"source": 1, "targte": 2}',
        '{"source": 1, "target": 2, "reply": "yes"}',
        '{"source": 1, "target": 2, "request": {}}',
        '{"source": 1,',
        "[]",
    ],
)
def test_a_faulty_example_is_refused_by_line(tmp_path, line):
    examples = '\ufeff{"source": "\u2028", "target": null}\r\n\r\n' + line
    with pytest.raises(semantic.SemanticError, match=r"examples\.jsonl, line 3"):
        semantic.load_pair(folder_of(tmp_path, NO_SCHEMAS, examples=examples))


def test_a_misspelt_file_is_not_passed_over(tmp_path):
    folder = joined(tmp_path)
    (folder / "reply-rules.yaml").rename(folder / "reply_rules.yml")
    assert "rename it to reply-rules.yaml" in refused("bad-pair", semantic.load_pair, folder).detail


def test_a_route_that_gained_an_operation_id_is_named(tmp_path):
    folder = joined(tmp_path)
    (folder / "rules.yaml").write_text(json.dumps([{"from": "post_notes", "to": "createPost"}]))
    assert "POST /notes is now called addNote" in refused("bad-rules", semantic.load_pair, folder).detail


def test_an_empty_schema_key_does_not_turn_the_checks_off(tmp_path):
    error = refused("bad-pair", semantic.load_pair, folder_of(tmp_path, "source: {}\ntarget:\n  schema:\n"))
    assert error.line == 3
