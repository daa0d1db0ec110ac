import json

import pytest

import semantic
from semantic import Document
from semantic.pair_files.corrections import Correction, corrected
from tests.pairs.vendors import MANIFEST, joined
from tests.support import refused

POST = "$.components.schemas.Post.properties"


def with_correction(root, text):
    return joined(root, manifest=MANIFEST.replace("operations:", f"  corrections:\n    - {text}\noperations:"))


def after(schema, **action):
    return json.loads(corrected(Document("a.yaml", schema.encode()), [Correction(action)]).data)


def test_a_correction_lets_through_what_the_published_schema_refused(tmp_path):
    reply = {"number": 7, "title": None}
    assert "title" in semantic.load_pair(joined(tmp_path)).translate_reply(reply, "addNote").problems[0].detail
    published = (tmp_path / "posts.json").read_bytes()
    folder = with_correction(tmp_path, f"{{target: {POST}.title, update: {{nullable: true}}}}")
    (folder / "reply-rules.yaml").write_text(
        "[{from: Post, to: Note, rules: [{from: /number, to: /id}, {from: /title, drop: true}]}]"
    )
    semantic.load_pair(folder).save(tmp_path / "deep/copy")
    copy = semantic.load_pair(tmp_path / "deep/copy")
    assert copy.translate_reply(reply, "addNote").content == {"id": "7"}
    assert copy.target.named("Post")[0].fields[1].value.nullable
    assert (tmp_path / "posts.json").read_bytes() == published


@pytest.mark.parametrize(
    ("action", "result"),
    [
        ({"target": "$.a", "update": {"b": [3], "c": 1}}, {"a": {"b": [1, 2, 3], "c": 1}, "d": {"b": [1, 2]}}),
        ({"target": "$.a.b", "update": 3}, {"a": {"b": [1, 2, 3]}, "d": {"b": [1, 2]}}),
        ({"target": "$.a.b[0]", "update": True}, {"a": {"b": [True, 2]}, "d": {"b": [1, 2]}}),
        ({"target": "$..b[*]", "remove": True}, {"a": {"b": []}, "d": {"b": []}}),
        ({"target": "$..*", "remove": True}, {}),
        ({"target": "$", "copy": "$.a"}, {"a": {"b": [1, 2]}, "d": {"b": [1, 2]}, "b": [1, 2]}),
    ],
)
def test_actions_follow_the_overlay_specification_and_leave_aliases_alone(action, result):
    assert after("a: &same {b: [1, 2]}\nd: *same", **action) == result


@pytest.mark.parametrize(
    ("text", "code", "words"),
    [
        (f"{{target: {POST}.gone, remove: true}}", "stale-correction", "has nothing at"),
        (f"{{target: {POST}.title, update: {{type: string}}}}", "stale-correction", "already says this"),
        (f"{{target: {POST}.title, update: 5}}", "bad-pair", "another kind"),
        (f"{{target: {POST}}}", "bad-pair", "one of update"),
        ("{target: $.paths./posts, remove: true}", "bad-pair", "not a JSONPath"),
        ("{target: $, remove: true}", "bad-pair", "whole file"),
    ],
)
def test_a_correction_that_does_not_apply_is_an_error_at_its_line(tmp_path, text, code, words):
    error = refused(code, semantic.load_pair, with_correction(tmp_path, text))
    assert (error.line, words in error.detail) == (5, True), error


def test_an_overlay_file_and_units_correct_too(tmp_path):
    more = "  overlay: fixes.yaml\n  units: {Post.weight: kg}\noperations:"
    folder = joined(tmp_path, manifest=MANIFEST.replace("operations:", more))
    action = {"target": POST, "update": {"weight": {"type": "number"}}}
    (folder / "fixes.yaml").write_text(json.dumps({"overlay": "1.0.0", "info": {}, "actions": [action]}))
    semantic.load_pair(folder).save(tmp_path / "copy")
    (folder / "fixes.yaml").unlink()
    assert semantic.load_pair(tmp_path / "copy").target.named("Post")[0].fields[-1].unit.text == "kg"
