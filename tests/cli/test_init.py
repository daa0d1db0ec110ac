"""`init`, and `review --pair` without a terminal."""

import json

import pytest

import semantic
from tests.pairs.vendors import MEMO, TEXT, api, folder_of, joined, record, write_schemas

INIT = ("init", "notes.json", "posts.json", "-o", "pair", "--lexical", "--by", "ann")
REVIEW = ("review", "--pair", "pair", "--lexical", "--by", "ann")
ADD = ("--operation", "addNote=createPost")
SETTLE = ("--move", "heading=title", "--move", "/type=/type", "--drop", "colour", "--set", "visibility=private")


@pytest.fixture(autouse=True)
def schemas(tmp_path):
    write_schemas(tmp_path)


def files_in(folder):
    return {each.name: each.read_text() for each in (folder / "pair").iterdir()}


def test_a_chosen_counterpart_is_the_only_decision(run, tmp_path):
    assert run(*INIT, *ADD).status == 0
    pair, files = semantic.load_pair("pair"), files_in(tmp_path)
    assert [(row.target_label, row.decided_by) for row in pair.alignment.decisions] == [("createPost", "ann")]
    assert pair.translate(MEMO).status == "rejected"
    assert '# - {to: /visibility, value: "?"}  # GAP: the receiver requires one of "private"' in files["rules.yaml"]
    assert "- from: Post\n  to: Note\n  draft: true" in files["reply-rules.yaml"]
    assert "listNotes" not in "".join(files.values())
    assert run("test", "pair").status == 0


def test_a_bare_operation_gets_ranked_candidates_and_no_decision(run, tmp_path):
    result = run(*INIT, "--operation", "listNotes")
    assert (result.status, "1. listPosts  GET /posts\n  2. createPost" in result.out) == (0, True)
    assert semantic.load_pair("pair").alignment.decisions == []
    refusal = run(*REVIEW, "--drop", "x")
    assert (refusal.status, "no confirmed counterpart" in refusal.err) == (2, True)
    assert run(*INIT, "--operation", "listNotes=createPost").status == 0
    assert "listPosts" not in "".join(files_in(tmp_path).values())


def test_the_same_command_gives_the_same_files_and_a_repeat_changes_none(run, tmp_path):
    run(*INIT)
    first = files_in(tmp_path)
    assert "addNote\n  - listNotes" in first["pair.yaml"]
    run(*INIT)
    assert files_in(tmp_path) == first
    (tmp_path / "pair").rename(tmp_path / "first")
    run(*INIT)
    assert files_in(tmp_path) == first


def test_a_simple_operation_needs_no_yaml_by_hand(run, tmp_path):
    run(*INIT, *ADD)
    assert run(*REVIEW, *SETTLE).status == 0
    assert run(*REVIEW, "--reply", "--move", "number=id", "--move", "title=heading").status == 0
    pair, files = semantic.load_pair("pair"), files_in(tmp_path)
    assert pair.translate(MEMO | {"colour": "red"}).content == {"title": "Hi", "type": "memo", "visibility": "private"}
    assert pair.translate_reply({"number": 7, "title": "Hi"}).content == {"id": "7", "heading": "Hi"}
    assert "# GAP" not in files["rules.yaml"] + files["reply-rules.yaml"]
    assert (run(*REVIEW, *SETTLE).out, files_in(tmp_path)) == ("", files)


def test_a_further_operation_keeps_what_people_wrote_and_shares_the_items_of_a_list(run, tmp_path):
    run(*INIT, *ADD)
    run(*REVIEW, "--reply", "--move", "number=id", "--drop", "title")
    manifest = tmp_path / "pair/pair.yaml"
    manifest.write_text("# Ours.\n" + manifest.read_text())
    before = files_in(tmp_path)
    assert run("init", "--pair", "pair", "--operation", "listNotes=listPosts", "--lexical", "--by", "bo").status == 0
    after = files_in(tmp_path)
    assert after["pair.yaml"] == before["pair.yaml"] + "  - listNotes\n"
    assert (after["rules.yaml"], after["reply-rules.yaml"]) == (before["rules.yaml"], before["reply-rules.yaml"])
    assert semantic.load_pair("pair").translate_reply([{"number": 1}], "listNotes").content == [{"id": "1"}]


@pytest.mark.parametrize(
    ("typed", "value"), [("2024", "2024"), ("a: b # c", "a: b # c"), ("x=y", "x=y"), ("null", "null")]
)
def test_a_constant_for_a_text_stays_text(run, typed, value):
    run(*INIT, *ADD)
    run(*REVIEW, "--drop", "heading", "--set", f"title={typed}", "--set", "visibility=public")
    assert semantic.load_pair("pair").translate({"heading": ""}).content == {"title": value, "visibility": "public"}


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ((*REVIEW, "--drop", "colour", "--drop", "color"), "did you mean colour"),
        ((*REVIEW, "--set", "visibility=secret"), "secret"),
        ((*REVIEW, "--set", "visibility"), "--set /visibility=private"),
        ((*REVIEW, "--approve", "nothing"), "no rule is drafted"),
        ((*REVIEW, "--likely", "--operation", "listNotes"), "not in the pair yet"),
        ((*INIT, "--operation", "addNote=listPosts"), "already joined to createPost"),
        ((*INIT, "--operation", "listNotes=lstPosts"), "did you mean listPosts"),
        (("init", "inkwell.ttl", "posts.json", "-o", "pair"), "name another folder"),
    ],
)
def test_a_refused_command_changes_nothing(run, tmp_path, arguments, words):
    run(*INIT, *ADD)
    before, result = files_in(tmp_path), run(*arguments)
    assert (result.status, words in result.err) == (2, True), result.err
    assert files_in(tmp_path) == before


@pytest.mark.parametrize(
    "entry",
    [
        "- from: addNote\n  to: createPost\n",
        "- from: addNote\n  to: createPost\n  rules: []  # None yet.",
        "- from: addNote\r\n  to: createPost\r\n  rules:\r\n  - from: /type\r\n    to: /type\r\n\r\n# Next.\r\n",
    ],
)
def test_a_rule_is_added_to_an_entry_in_a_persons_own_layout(run, tmp_path, entry):
    (joined(tmp_path) / "rules.yaml").write_bytes(entry.encode())
    assert run(*REVIEW, "--operation", "addNote", *SETTLE).status == 0
    assert semantic.load_pair("pair").translate(MEMO, "addNote").status == "translated"
    written = (tmp_path / "pair/rules.yaml").read_bytes().decode()
    assert all(line in written for line in entry.replace(" []", "").splitlines(keepends=True))


def test_a_review_approves_no_rule_that_it_did_not_write(run, tmp_path):
    draft = "- from: addNote\n  to: createPost\n  draft: true\n  rules:\n    - {from: /type, drop: true}\n"
    run(*INIT, *ADD)
    (tmp_path / "pair/rules.yaml").write_text(draft)
    assert "nobody has approved" in run(*REVIEW, "--drop", "colour").err
    assert files_in(tmp_path)["rules.yaml"] == draft


def test_two_files_of_one_name_are_set_apart(run, tmp_path):
    for name in ("notes", "posts"):
        (tmp_path / name).mkdir()
        (tmp_path / f"{name}.json").rename(tmp_path / name / "openapi.json")
    run("init", "notes/openapi.json", "posts/openapi.json", *INIT[3:], *ADD)
    run(*REVIEW, *SETTLE)
    assert semantic.load_pair("pair").translate(MEMO).status == "translated"


def test_schemas_that_refer_to_one_another_give_a_short_draft(run, tmp_path):
    names = [f"part{n}" for n in range(40)]
    links = {
        name: {names[(3 * at + step) % 40]: {"$ref": f"#/$defs/{names[(3 * at + step) % 40]}"} for step in range(1, 5)}
        for at, name in enumerate(names)
    }
    parts = {name: {"properties": {"note": {"type": "string"}, **links[name]}} for name in names}
    for file in ("a.json", "b.json"):
        (tmp_path / file).write_text(json.dumps({"title": "order", **parts["part0"], "$defs": parts}))
    assert run("init", "a.json", "b.json", *INIT[3:], "--operation", "order=order").status == 0
    assert 5 < files_in(tmp_path)["rules.yaml"].count("\n") < 400


def test_dropping_the_unmatched_spares_an_object_that_is_mapped_to_a_union(run, tmp_path):
    place = record({"city": TEXT})
    for name, own in (("a", place), ("b", {"anyOf": [TEXT, place]})):
        fields = {"address": own} | ({"mood": TEXT} if name == "a" else {})
        (tmp_path / f"{name}.json").write_text(json.dumps({"title": "ship", **record(fields)}))
    run("init", "a.json", "b.json", *INIT[3:], "--operation", "ship=ship")
    assert run(*REVIEW, "--drop-unmatched").out == "wrote     {from: /mood, drop: true}\n"


def test_aligning_a_folder_again_guesses_for_new_fields_and_keeps_the_rest(run, tmp_path):
    run(*INIT, *ADD)
    run(*REVIEW, *SETTLE)
    for name in ("notes", "posts"):
        file = tmp_path / f"{name}.json"
        file.write_text(file.read_text().replace('"type": {', '"language": {"type": "string"}, "type": {', 1))
    assert "language" in run("align", "--pair", "pair", "--lexical").out
    assert "# - {from: /language, to: /language}  # GAP" in files_in(tmp_path)["rules.yaml"]
    assert semantic.load_pair("pair").translate(MEMO).status == "translated"


def test_sides_with_no_schema_get_rules_from_a_review_but_no_place_in_the_store(run, tmp_path):
    folder_of(tmp_path, "source: {}\ntarget: {}\n")
    assert run("init", "--pair", "pair", "--operation", "message=message", "--lexical", "--by", "ann").status == 0
    assert run(*REVIEW, "--move", "a=b", "--set", "c=1").status == 0
    assert run(*REVIEW, "--reply", "--move", "b=a").status == 0
    pair = semantic.load_pair("pair")
    assert (pair.translate({"a": 2}).content, pair.translate_reply({"b": 2}).content) == ({"b": 2, "c": 1}, {"a": 2})
    assert "has no schema" in run("adopt", "--pair", "pair", "--by", "ann").err


def test_a_users_own_columns_and_notes_survive_every_command(run, tmp_path):
    run(*INIT, *ADD)
    table = tmp_path / "pair/alignment.sssom.tsv"
    lines = table.read_text().splitlines()
    rows = [
        line if line.startswith("#") else f"{line}\t{'ticket' if 'subject_id' in line else 'T-1'}" for line in lines
    ]
    table.write_text("\n".join(["# Ask Bo first.", *rows]))
    count = table.read_text().count("T-1")
    for command in (
        (*REVIEW, "--likely"),
        (*INIT, "--operation", "listNotes=listPosts"),
        ("align", "--pair", "pair", "--lexical"),
        ("adopt", "--pair", "pair"),
        ("export", "--pair", "pair"),
    ):
        assert run(*command).status == 0
        assert ("# Ask Bo first." in table.read_text(), table.read_text().count("T-1")) == (True, count), command
    semantic.load_pair("pair").save("copy")
    assert (tmp_path / "copy/alignment.sssom.tsv").read_text().count("T-1") == count


def test_a_decision_on_a_field_that_is_gone_stops_no_review_and_stands_again(run, tmp_path):
    run(*INIT, *ADD)
    run(*REVIEW, "--likely")
    schema = tmp_path / "notes.json"
    first = schema.read_text()
    schema.write_text(first.replace('"type": {"type": "string"}, ', ""))
    assert run(*INIT, "--operation", "listNotes=listPosts").status == 0
    assert run(*REVIEW, "--take-back").status == 0
    schema.write_text(first)
    rows = {row.source_label: row for row in semantic.load_pair("pair").alignment}
    assert (rows["type"].status, rows["type"].decided_by) == ("accepted", "ann")
    assert all(row.fingerprints for row in rows.values())


@pytest.mark.parametrize("rejected_in", ["folder", "store"])
def test_an_export_replaces_only_a_decision_that_the_store_has_seen(run, tmp_path, rejected_in):
    run(*INIT, *ADD)
    run("adopt", "--pair", "pair", "--by", "ann")
    pair = semantic.load_pair("pair")
    [row] = pair.alignment.decisions
    rejected = pair.alignment.merged([row.decided("rejected", "bob")])
    if rejected_in == "folder":
        semantic.save_alignment(rejected, "pair/alignment.sssom.tsv")
    else:
        semantic.save_alignment(rejected, "bob.tsv")
        assert run("adopt", "notes", "posts", "--alignment", "bob.tsv", "--by", "bob", "--overwrite").status == 0
    assert run("export", "--pair", "pair").status == (2 if rejected_in == "folder" else 0)
    now = {each.key: each for each in semantic.load_pair("pair").alignment}[row.key]
    assert (now.status, now.decided_by) == ("rejected", "bob")


def write_listings(tmp_path, is_ours_bare):
    def listing(name, item, is_bare):
        items = {"type": "array", "items": {"$ref": f"#/components/schemas/{name}"}}
        document = api("/x", ("add", "list"), record({}), name, record({item: TEXT}, item))
        reply = document["paths"]["/x"]["get"]["responses"]["200"]["content"]["application/json"]
        reply["schema"] = items if is_bare else record({"data": items, "total": {"type": "integer"}})
        return json.dumps(document)

    (tmp_path / "a.json").write_text(listing("Shipment", "id", is_ours_bare))
    (tmp_path / "b.json").write_text(listing("Parcel", "tracking", not is_ours_bare))


def test_an_entry_for_a_lists_items_leaves_the_list_itself_a_gap(run, tmp_path):
    write_listings(tmp_path, is_ours_bare=True)
    run("init", "a.json", "b.json", *INIT[3:], "--operation", "add=add", "--operation", "list=list")
    run(*REVIEW, "--operation", "add", "--reply", "--move", "tracking=id")
    assert "1 in the reply" in run(*REVIEW, "--operation", "list", "--reply", "--drop", "total").err
    assert "0 in the reply" in run(*REVIEW, "--operation", "list", "--reply", "--approve", "data").err
    assert semantic.load_pair("pair").translate_reply({"data": [{"tracking": "t"}]}, "list").content == [{"id": "t"}]


@pytest.mark.parametrize("is_ours_bare", [True, False])
def test_a_reply_that_is_a_list_is_drafted_as_the_other_sides_list_and_then_by_its_fields(run, tmp_path, is_ours_bare):
    write_listings(tmp_path, is_ours_bare)
    own, theirs = ("data", "result") if is_ours_bare else ("result", "data")
    run("init", "a.json", "b.json", *INIT[3:], "--operation", "list=list")
    assert (
        f"{{from: /{own}, to: /{theirs}}}  # GAP: GUESS: one side's content" in files_in(tmp_path)["reply-rules.yaml"]
    )
    assert f"tracking, to: /{theirs}}}" not in files_in(tmp_path)["reply-rules.yaml"]

    assert "0 in the reply" not in run(*REVIEW, "--reply", "--approve", own).err
    assert f"{{from: /{own}/*/tracking, to: /{theirs}/*/id}}" in files_in(tmp_path)["reply-rules.yaml"]
    assert "0 in the reply" in run(*REVIEW, "--reply", "--approve", f"{theirs}/*/id", "--drop-unmatched").err
    sent, arrives = [{"tracking": "t"}], [{"id": "t"}]
    sent, arrives = ({"data": sent, "total": 1}, arrives) if is_ours_bare else (sent, {"data": arrives})
    assert semantic.load_pair("pair").translate_reply(sent).content == arrives
