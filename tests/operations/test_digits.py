"""A number that needs no conversion keeps all its digits, on every way in and out."""

import json
from decimal import Decimal

import pytest

import semantic
from semantic.client import Client
from tests.cli.conftest import run  # noqa: F401
from tests.serving import populate, serving, vendor

DIGITS = ["0.12345678901234567890123", "1.00000000000000000001", "123456789012345678901234567890"]
AGENTS = ":sender (agent-identifier :name a) :receiver (set (agent-identifier :name twin))"
SENT = {
    "json": '{"performative":"inform","sender":"a","receiver":"twin","content":{"type":"trip","distance":N}}',
    "fipa": f'(inform {AGENTS} :content "((trip :distance N))")',
    "kqml": "(tell :sender a :receiver twin :content (trip :distance N))",
}


@pytest.fixture(scope="module")
def http(tmp_path_factory):
    store = tmp_path_factory.mktemp("digits") / "store.db"
    with semantic.Hub(store, matching={"model": None}) as hub:
        populate(hub)
        hub.agents.put("twin", "acme")
    with serving(store) as client:
        yield client


@pytest.mark.parametrize("digits", DIGITS)
@pytest.mark.parametrize("format", SENT)
def test_from_the_wire_to_the_inbox(http, format, digits):
    answer = http.post("/v1/messages", content=SENT[format].replace("N", digits))
    assert digits in answer.text
    for written_as in SENT:
        assert digits in http.get("/v1/agents/twin/inbox", params={"format": written_as}).text
    http.delete(f"/v1/agents/twin/inbox/{answer.json()['id']}").raise_for_status()


@pytest.mark.parametrize("digits", DIGITS)
def test_through_the_board_and_another_vendors_delta(http, digits):
    with Client(str(http.base_url)) as client:
        client.boards.write("map", "k", {"type": "trip", "distance": Decimal(digits)}, agent="a")
        client.boards.update("map", "k", {"note": "seen"}, agent="b")
        content = client.boards.read("map", "k", agent="twin").content
    assert content == {"type": "trip", "distance": Decimal(digits), "note": "seen"}


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_through_the_command_line(run, tmp_path, options):  # noqa: F811
    (tmp_path / "acme.ttl").write_bytes(vendor("acme", "trip", "distance", "km"))
    (tmp_path / "same.json").write_text(json.dumps({"source": "acme", "target": "acme", "mappings": []}))
    by_iri = "https://example.org/acme#trip"
    lines = "\n".join(text.replace("N", DIGITS[0]).replace("trip", by_iri) for text in SENT.values())
    pair = "--from", "acme.ttl", "--to", "acme.ttl", "--alignment", "same.json"
    assert run("validate", "-", *pair, *options, stdin=lines).out.count(DIGITS[0]) == len(SENT)
