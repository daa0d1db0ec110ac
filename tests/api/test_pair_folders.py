"""The service takes a pair folder, and gives one."""

import io
import json
import zipfile

import pytest

import semantic
from semantic import limits
from semantic.client import Client
from tests.pairs.vendors import CALL, MANIFEST, MEMO, REPLY_RULES, RULES, joined, posts
from tests.serving import serving
from tests.support import message, refused


@pytest.fixture
def root(tmp_path):
    joined(tmp_path / "repo")
    return tmp_path / "repo"


def packed(root, **more):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        files = {str(each.relative_to(root)): each.read_bytes() for each in root.rglob("*") if each.is_file()}
        for name, held in (files | more).items():
            archive.writestr(name, held)
    return data.getvalue()


def test_a_folder_that_is_put_serves_calls_and_replies_and_comes_back(http, hub, root, tmp_path):
    answer = http.put("/v1/pair-folders?by=ann", content=packed(root))
    assert answer.status_code == 200, answer.text
    assert http.put("/v1/pair-folders?by=bo", content=packed(root)).json()["changes"] == []
    call = hub.gate("notes", "posts").check(message(MEMO | {"@type": "addNote"}))
    assert call.content == CALL["target"] | {"@type": "createPost"}
    listed = hub.gate("posts", "notes").check_content({"type": "listPosts_result", "result": [{"number": 7}]})
    assert listed.content == {"type": "listNotes_result", "result": [{"id": "7"}]}

    archive = http.get(f"/v1/alignments/{answer.json()['id']}/folder").content
    zipfile.ZipFile(io.BytesIO(archive)).extractall(tmp_path / "back")
    back = semantic.load_pair(tmp_path / "back")
    assert (back.rules.text, back.translate(MEMO, "addNote").content) == (RULES, CALL["target"])
    assert http.put("/v1/pair-folders?by=ann", content=archive).status_code == 200


def test_a_correction_reaches_the_service(hub, root):
    correction = "  corrections: [{target: $..title, update: {maxLength: 1}}]\n"
    (root / "pair/pair.yaml").write_text(MANIFEST.replace("operations:", correction + "operations:"))
    hub.pairs.put(semantic.load_pair(root / "pair"), by="ann")
    assert hub.gate("notes", "posts").check_fields("addNote", MEMO).problems[0].code == "out-of-range"


def test_an_archive_reads_no_file_of_the_server(http, hub, root):
    manifest = MANIFEST.replace("../posts.json", json.dumps(str(root / "posts.json")))
    answer = http.put("/v1/pair-folders", content=packed(root, **{"pair/pair.yaml": manifest}))
    assert (answer.json()["code"], "notes" in hub.ontologies) == ("bad-pair", False)


def test_what_is_no_archive_of_one_folder_is_refused(http, root, monkeypatch):
    for body, code in (
        (b"", "unknown-format"),
        (packed(root)[40:], "unknown-format"),
        (packed(root, **{"pair.yaml": ""}), "bad-pair"),
    ):
        assert http.put("/v1/pair-folders", content=body).json()["code"] == code
    monkeypatch.setattr(limits, "ARCHIVE_BYTES", 100)
    assert http.put("/v1/pair-folders", content=packed(root)).json()["code"] == "too-large"


def test_a_refused_folder_stores_no_part_of_itself(hub, root):
    hub.pairs.put(semantic.load_pair(root / "pair"), by="ann")
    api = posts()
    api["components"]["schemas"]["Post"]["properties"]["likes"] = {"type": "integer"}
    (root / "posts.json").write_text(json.dumps(api))
    (root / "pair/reply-rules.yaml").write_text("")
    changed = semantic.load_pair(root / "pair")
    refused("name-taken", hub.pairs.put, changed, by="bo")
    refused("would-overwrite", hub.pairs.put, changed, by="bo", replace=True)
    assert hub.ontologies.info("posts").revision == 1
    hub.pairs.put(changed, by="bo", replace=True, overwrite=True)
    assert (hub.ontologies.info("posts").revision, hub.rules.get("posts", "notes")) == (2, None)
    assert hub.gate("notes", "posts").check_fields("addNote", MEMO).content == CALL["target"]


def test_a_folder_whose_alignment_is_refused_leaves_no_ontology(hub, root):
    rows = "subject_id\tpredicate_id\tobject_id\n"
    for ours, theirs in (("addNote", "createPost"), ("addNote.color", "createPost.type")):
        rows += f"urn:semantic:notes#{ours}\tskos:exactMatch\turn:semantic:posts#{theirs}\n"
    (root / "pair/alignment.sssom.tsv").write_text(rows)
    error = refused("bad-alignment", hub.pairs.put, semantic.load_pair(root / "pair"), by="ann")
    assert ("alignment.sssom.tsv, line 3" in str(error), "notes" in hub.ontologies) == (True, False)


def weighing(root, unit):
    """A folder with a mapping of the weight, and a rule that assumes the unit of the limit."""
    for name, own in (("shop", unit), ("depot", "kg")):
        fields = {key: {"type": "number", "x-unit": own} for key in ("weight", "limit")}
        tools = [{"name": key, "inputSchema": {"properties": {key: field}}} for key, field in fields.items()]
        (root / f"{name}.json").write_text(json.dumps({"tools": tools}))
    if not (root / "scales").exists():
        terms = ("weight", "weight.weight")
        rows = (semantic.Mapping(f"urn:semantic:shop#{each}", f"urn:semantic:depot#{each}") for each in terms)
        alignment = semantic.Alignment(tuple(row.decided("accepted", "ann") for row in rows))
        rules = semantic.load_rules(b"[{from: limit, to: limit, rules: [{from: /limit, to: /limit, from_unit: lb}]}]")
        sides = (semantic.load(root / f"{name}.json") for name in ("shop", "depot"))
        semantic.Pair(*sides, alignment, rules).save(root / "scales")
    return semantic.load_pair(root / "scales")


def test_a_folder_with_a_new_version_confirms_nothing_on_the_terms_that_changed(hub, root):
    def statuses():
        return [hub.gate("shop", "depot").check_fields(key, {key: 2}).status for key in ("weight", "limit")]

    hub.pairs.put(weighing(root, "lb"), by="ci")
    assert statuses() == ["translated"] * 2
    refused("stale-rules", hub.pairs.put, weighing(root, "g"), by="ci", replace=True)
    (root / "scales/meanings.json").unlink()  # The store also notices by itself.
    for _ in range(2):
        hub.pairs.put(weighing(root, "g"), by="ci", replace=True)
        assert statuses() == ["rejected"] * 2
    refused("stale-rules", hub.pairs.get("shop", "depot").save, root / "back")
    assert not (root / "back").exists()


def test_the_client_puts_and_gets_a_folder(store, root, tmp_path):
    with serving(store) as http, Client(str(http.base_url)) as client:
        stored = client.pairs.put(semantic.load_pair(root / "pair"), by="ann")
        assert (stored.source_name, stored.changes[0].by) == ("notes", "ann")
        client.pairs.get("notes", "posts").save(tmp_path / "back")
        assert client.pairs.get("posts", "notes").rules.text == REPLY_RULES
    assert semantic.load_pair(tmp_path / "back").translate(MEMO, "addNote").content == CALL["target"]
