import json
import re
from importlib.util import find_spec

import pytest
from pydantic import TypeAdapter
from semantic.api.openapi import ProblemDocument
from semantic.api.routes.alignments import AlignmentJson

from semantic.responses import VerdictJson
from tests.serving import VENDORS, eventually, serving, trip, vendor
from tests.support import need

PAIR = {"source": "acme", "target": "globex"}


def test_an_ontologys_etag_is_its_revision(http):
    def put(unit, **headers):
        answer = http.put("/v1/ontologies/new", content=vendor("new", "hop", "far", unit), headers=headers)
        return answer.status_code, answer.headers.get("etag")

    assert [put("km"), put("km"), put("m")] == [(201, '"1"'), (200, '"1"'), (200, '"2"')]
    assert [put("mm", **{"If-Match": tag}) for tag in ('"1"', "x", '"2"')] == [(412, None), (412, None), (200, '"3"')]
    [concept] = http.get("/v1/ontologies/new/concepts").json()["concepts"]
    assert (concept["example"]["type"], concept["fields"][0]["unit"]) == ("hop", "mm")
    assert http.get("/v1/ontologies/new/file").content == vendor("new", "hop", "far", "mm")


def test_a_broken_file_gives_its_line_and_a_path_is_never_opened(http, tmp_path):
    broken = http.put("/v1/ontologies/new", content=b"@prefix : <urn:x#> .\n:a :b :c\n:d :e :f .")
    assert (broken.status_code, broken.json()["line"]) == (400, 3)
    path = tmp_path / "own.ttl"
    path.write_bytes(vendor("acme", *VENDORS["acme"]))
    assert http.put("/v1/ontologies/new", content=str(path)).status_code == 400
    assert http.post("/v1/alignments", json=PAIR | {"source": str(path)}).json()["code"] == "unknown-ontology"
    assert http.get("/v1/ontologies/new").status_code == 404


def test_a_form_brings_imports_and_unit_corrections(http):
    schema = {"title": "wait", "type": "object", "properties": {"time": {"$ref": "common.json#/$defs/time"}}}
    files = [
        ("file", ("wait.json", json.dumps(schema))),
        ("imports", ("common.json", json.dumps({"$defs": {"time": {"type": "integer"}}}))),
    ]

    def field():
        return http.get("/v1/ontologies/new/concepts").json()["concepts"][0]["fields"][0]

    assert http.put("/v1/ontologies/new", files=files, data={"units": "[]"}).status_code == 400
    assert http.put("/v1/ontologies/new", files=files, data={"units": '{"time": "ms"}'}).json()["warnings"] == []
    assert (field()["type"], field()["unit"]) == ("an integer", "ms")
    assert http.put("/v1/ontologies/new/units", json={"wait.time": "s"}).json()["revision"] == 2
    assert (field()["type"], field()["unit"]) == ("an integer", "s")


def test_protobuf_comes_as_a_body_or_with_its_imports(http):
    need(find_spec("grpc_tools"), "the protobuf extra")
    money = 'syntax = "proto3"; message Money { int64 cents = 1; }'
    bill = 'syntax = "proto3";\nimport "shared/money.proto"; message Bill { Money sum = 1; }'
    assert http.put("/v1/ontologies/money", content=money).json()["fields"] == 1
    assert "line 2: it imports shared/money.proto" in http.put("/v1/ontologies/bill", content=bill).json()["detail"]
    files = [("file", ("bill.proto", bill)), ("imports", ("money.proto", money))]
    assert http.put("/v1/ontologies/bill", files=files).json()["fields"] == 2


def test_a_constraint_is_waived_in_a_form_or_afterwards(http):
    files = {"file": json.dumps({"title": "job", "properties": {"code": {"pattern": "("}}})}
    assert http.put("/v1/ontologies/new", files=files, data={"waive": "x"}).json()["code"] == "unknown-constraint"
    stored = http.put("/v1/ontologies/new", files=files, data={"waive": "code.pattern"}).json()
    assert (stored["waivers"], stored["warnings"]) == (["code.pattern"], [])
    assert "--waive code.pattern" in http.put("/v1/ontologies/new/waivers", json=[]).json()["warnings"][0]


def test_align_decide_and_align_again(http):
    made = http.post("/v1/alignments", json=PAIR)
    assert made.status_code == 201 and http.get(made.headers["location"]).json() == made.json()
    note = next(
        each
        for each in TypeAdapter(AlignmentJson).validate_python(made.json()).mappings
        if each.source.endswith("#note")
    )
    path = f"{made.headers['location']}/mappings/{note.id}"
    assert http.patch(path, json={"status": "maybe"}).status_code == 400
    decided = http.patch(
        path, json={"status": "rejected", "by": "ann"}, headers={"If-Match": made.headers["etag"]}
    ).json()
    assert (decided["status"], decided["decided_by"]) == ("rejected", "ann")
    assert decided in http.post("/v1/alignments", json=PAIR).json()["mappings"]
    assert http.patch(path, json={"status": "accepted"}).json()["code"] == "superseded"


@pytest.mark.parametrize("terms_worth_a_process", [0, 1000])
def test_a_job_runs_in_the_background(http, hub, monkeypatch, terms_worth_a_process):
    monkeypatch.setattr("semantic.service.registry.jobs._TERMS_WORTH_A_PROCESS", terms_worth_a_process)
    started = http.post("/v1/alignments", json=PAIR, headers={"Prefer": "respond-async"})
    assert started.status_code == 202
    eventually(lambda: http.get(started.headers["location"]).json()["status"] not in ("queued", "running"), 90)
    job = http.get(started.headers["location"]).json()
    assert (job["status"], job["alignment"]) == ("done", hub.alignments.all()[0].id)


def test_a_missing_model_is_said_and_nothing_falls_back(hub, store, tmp_path):
    with serving(store, matching={"model": str(tmp_path)}) as http:
        answer = http.post("/v1/alignments", json=PAIR)
    assert (answer.status_code, answer.json()["code"]) == (503, "model-unavailable")


def test_an_alignment_comes_back_unchanged_from_every_format(http, alignment):
    def said(answer):
        return {(each["id"], each["status"], each["decided_by"]) for each in answer.json()["mappings"]}

    first, second, _third = http.get(alignment).json()["mappings"]
    http.patch(f"{alignment}/mappings/{first['id']}?overwrite=true", json={"status": "rejected", "by": "ann"})
    http.patch(f"{alignment}/mappings/{second['id']}?overwrite=true", json={"status": "review", "by": "bob"})
    before = http.get(alignment)
    files = [http.get(f"{alignment}/file?format={format}") for format in ("tsv", "rdf", "ttl", "json")]
    for file in (*files, before):
        assert said(http.put(alignment, content=file.content)) == said(before), file.url
    assert http.put(alignment, content=before.content, headers={"If-Match": before.headers["etag"]}).status_code == 412
    assert http.put(alignment, content=b"").status_code == 400


def test_rules_compat_and_trying_a_message(http, alignment):
    note = next(each for each in http.get(alignment).json()["mappings"] if each["source"].endswith("#note"))
    http.patch(f"{alignment}/mappings/{note['id']}", json={"status": "rejected", "by": "setup"})

    def passes(query=""):
        return [each["passes"] for each in http.get(f"{alignment}/compat{query}").json()["concepts"]]

    assert passes() == ["sometimes"]
    assert http.put(f"{alignment}/rules", content=http.get(f"{alignment}/rules/draft").content).status_code == 200
    assert passes() == ["sometimes"]
    rules = "# Notes are private.\n- from: trip\n  to: journey\n  rules:\n    - {from: /note, drop: true}\n"
    wrong = http.put(f"{alignment}/rules", content=rules.replace("/note", "/noet"))
    assert (wrong.status_code, wrong.json()["line"]) == (400, 5)
    http.put(f"{alignment}/rules", content=rules)
    assert (passes(), passes("?reverse=true")) == (["always"], ["sometimes"])
    assert http.get(f"{alignment}/rules").text == rules
    tried = http.post(f"{alignment}/validate", json=trip(sender="anyone", content={"type": "trip", "note": "x"}))
    assert tried.json()["content"] == {"type": "journey"}
    http.delete(f"{alignment}/rules")
    assert passes() == ["sometimes"]


def test_every_error_is_a_problem_document(http):
    for status, answer in [
        (404, http.get("/v1/nothing")),
        (405, http.get("/v1/messages")),
        (400, http.post("/v1/alignments", content=b"{")),
        (413, http.post("/v1/alignments", content=b"[" * 100_000)),
        (400, http.post("/v1/alignments", json={"source": 1})),
        (400, http.put("/v1/agents/x", content=rb'{"ontology": "acme", "\ud800": NaN}')),
        (400, http.put("/v1/ontologies/x", content=b"x", headers={"Content-Type": "multipart/form-data"})),
        (400, http.get("/v1/agents/b/inbox?wait=nan")),
        (400, http.get("/v1/agents/b/inbox?after=" + "9" * 30)),
        (404, http.put("/v1/agents/x", json={"ontology": "acne"})),
    ]:
        assert (answer.status_code, answer.headers["content-type"]) == (status, "application/problem+json"), answer.url
        assert ProblemDocument(**answer.json()).status == status


def test_the_docs_need_no_other_host_and_their_examples_work(tmp_path):
    with serving(tmp_path / "store.db") as http:
        assets = re.findall(r'(?:src|href)="([^"]+)"', http.get("/docs").text)
        assert assets and all(asset.startswith("/") and http.get(asset).status_code == 200 for asset in assets)
        paths = http.get("/openapi.json").json()["paths"]
        documented = paths["/v1/messages"]["post"]["responses"]["202"]["content"]["application/json"]
        assert documented["schema"] == {"$ref": "#/components/schemas/VerdictJson"}

        def examples(method, path):
            contents = paths[path][method]["requestBody"]["content"].values()
            named = {name: each["value"] for content in contents for name, each in content.get("examples", {}).items()}
            return {name: value if isinstance(value, str) else json.dumps(value) for name, value in named.items()}

        for name, text in examples("put", "/v1/ontologies/{name}").items():
            assert http.put(f"/v1/ontologies/{name}", content=text).json()["warnings"] == []
        alignment = http.post("/v1/alignments", json=PAIR).headers["location"]
        assert http.post(f"{alignment}/accept-likely").json()["counts"]["accepted"] == 2
        http.put(alignment, content=examples("put", "/v1/alignments/{id}")["sssom"]).raise_for_status()
        http.put(f"{alignment}/rules", content=examples("put", "/v1/alignments/{id}/rules")["rules"]).raise_for_status()
        for agent, ontology in (("planner", "acme"), ("reader", "globex")):
            # As `curl -d` sends it.
            form = {"Content-Type": "application/x-www-form-urlencoded"}
            http.put(f"/v1/agents/{agent}", content=json.dumps({"ontology": ontology}), headers=form).raise_for_status()
        sent = {
            name: http.post("/v1/messages", content=body) for name, body in examples("post", "/v1/messages").items()
        }
        assert {name: each.status_code for name, each in sent.items()} == {
            "translated": 202,
            "rejected": 422,
            "fipa": 202,
            "kqml": 202,
        }
        assert TypeAdapter(VerdictJson).validate_python(sent["translated"].json())["content"] == {
            "type": "PlanRoute",
            "distance": 5000,
        }
        [protocol] = paths["/v1/protocols/{name}"]["put"]["requestBody"]["content"]["application/json"]["schema"][
            "examples"
        ]
        assert http.put("/v1/protocols/ask-once", json=protocol).json() == http.get("/v1/protocols/ask-once").json()
