"""`diff`: what a new version of a schema does to a pair's operations."""

import json

import pytest

from tests.pairs.vendors import MANIFEST, TEXT, folder_of, joined, notes, posts, record
from tests.support import SHARED, need


def call(api):
    return next(iter(api["paths"].values()))["post"]["requestBody"]["content"]["application/json"]["schema"]


def reply(api):
    return next(iter(api["components"]["schemas"].values()))


def operation(api):
    return next(iter(api["paths"].values()))["post"]


def require_author(api):
    call(api)["properties"]["author"] = TEXT
    call(api)["required"].append("author")


@pytest.fixture
def diff(run, tmp_path):
    def diff(vendor, change, *more, **folder):
        if not (tmp_path / "pair").exists():
            joined(tmp_path, **folder)
        change(api := vendor())
        (tmp_path / "next.json").write_text(json.dumps(api))
        result = run("diff", f"{vendor.__name__}.json", "next.json", "--pair", "pair", "--json", *more)
        assert result.status == any(each["breaks"] for each in result.lines), result.err
        return {each["operation"]: (" ".join(each["reasons"]), " ".join(each["notes"])) for each in result.lines}

    return diff


@pytest.mark.parametrize(
    ("vendor", "change", "words"),
    [
        (posts, require_author, "the call: missing-field at /author"),
        (notes, require_author, "the call: unaligned-field at /author"),
        (posts, lambda api: call(api)["properties"]["title"].update(maxLength=20), "out-of-range at /heading"),
        (posts, lambda api: call(api)["properties"]["visibility"].update(enum=["public"]), "/visibility"),
        (posts, lambda api: call(api)["properties"].pop("type"), "rules.yaml, line 5: /type leads nowhere"),
        (posts, lambda api: api["paths"]["/posts"].pop("post"), "posts no longer has createPost (POST /posts)"),
        (notes, lambda api: operation(api).update(operationId="notes/add"), "POST /notes is now called notes/add"),
        (posts, lambda api: operation(api).update(responses={}), "its reply is no longer described"),
    ],
)
def test_a_change_breaks_only_the_operation_that_it_touches(diff, vendor, change, words):
    report = diff(vendor, change, examples=())
    assert words in report["addNote"][0]
    assert report["listNotes"] == ("", "")


def test_a_new_field_in_a_shared_reply_breaks_each_operation_that_gets_it(diff):
    report = diff(posts, lambda api: reply(api)["properties"].update(likes=TEXT))
    assert "the reply: unaligned-field at /likes" in report["addNote"][0]
    assert "/likes" in report["listNotes"][0]


@pytest.mark.parametrize(
    ("vendor", "change", "note"),
    [
        (posts, lambda api: None, ""),
        (posts, lambda api: call(api)["properties"].update(tags=TEXT), ""),
        (notes, lambda api: reply(api)["properties"].update(tags=TEXT), ""),
        (
            notes,
            lambda api: call(api)["properties"].update(tags=TEXT),
            "/tags is new, and a call that has it is rejected",
        ),
        (posts, lambda api: operation(api).update(deprecated=True), "createPost is now deprecated"),
    ],
)
def test_what_stops_no_message_of_today_is_at_most_a_note(diff, vendor, change, note):
    assert diff(vendor, change) == {"addNote": ("", note), "listNotes": ("", "")}


def test_an_example_shows_a_change_in_what_arrives(diff):
    report = diff(notes, lambda api: reply(api)["properties"].update(id={"type": "integer"}))
    assert report["addNote"][0] == 'the example on line 2 fails: /id: expected "7", got 7'


def test_a_correction_that_the_vendor_has_made_stops_the_folder(diff):
    correction = "  corrections: [{target: $.components.schemas.Post.properties.title, update: {minLength: 1}}]\n"
    manifest = MANIFEST.replace("operations:", correction + "operations:")
    report = diff(posts, lambda api: reply(api)["properties"]["title"].update(minLength=1), manifest=manifest)
    assert "pair.yaml, line 4: this correction no longer applies" in report["listNotes"][0]


def test_a_schema_of_neither_side_is_refused(run, tmp_path):
    joined(tmp_path)
    result = run("diff", "inkwell.ttl", "papyra.ttl", "--pair", "pair")
    assert (result.status, "--side" in result.err) == (2, True)


def test_a_vendor_that_only_added_operation_ids(run):
    apis = SHARED / "data/apis"
    need(apis.is_dir(), "the published APIs")
    old, new = (apis / f"resend-{when}-44b7c31.yaml" for when in ("before", "after"))
    run("init", old, apis / "sendgrid.json", "-o", "pair", "--operation", "post_emails=POST_mail-send", "--lexical")
    result = run("diff", old, new, "--pair", "pair")
    assert (result.status, "POST /emails is now called emails/send" in result.out) == (1, True)
    assert run("diff", old, old, "--pair", "pair").status == 0


@pytest.mark.parametrize(
    ("rule", "side", "breaks"),
    [
        ("{from: /wait, to: /wait}", "old", False),
        ("{from: /wait, drop: true}", "old", False),
        ("{from: /wait, to: /wait, to_unit: min}", "old", False),
        ("{from: /wait, to: /wait, from_unit: s}", "old", True),
        ("{from: /wait, to: /at, from_format: epoch-s, to_format: iso8601}", "old", True),
        ("{from: /wait, drop: true, when: {/wait: 30}}", "old", True),
        ("{to: /wait, value: 30}", "other", True),
    ],
)
def test_a_new_unit_breaks_a_rule_that_was_written_for_the_old(run, tmp_path, rule, side, breaks):
    for name, unit in (("old", "s"), ("other", "s"), ("new", "ms")):
        fields = {"wait": {"type": "number", "x-unit": unit}, "at": TEXT}
        (tmp_path / f"{name}.json").write_text(json.dumps({"tools": [{"name": "go", "inputSchema": record(fields)}]}))
    folder_of(tmp_path, "{source: ../old.json, target: ../other.json}", f"[{{from: go, to: go, rules: [{rule}]}}]")
    role = "source" if side == "old" else "target"
    result = run("diff", f"{side}.json", "new.json", "--pair", "pair", "--side", role, "--json")
    assert (result.status, "does not follow it" in " ".join(result.lines[0]["reasons"])) == (breaks, breaks)
