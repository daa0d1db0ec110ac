"""The service takes a pair folder, and gives one."""

import io
import json
import zipfile

import pytest

import semantic
from semantic import limits
from tests.pairs.vendors import CALL, MANIFEST, MEMO, RULES, joined, posts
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
