"""What an operator uses at night, over HTTP: metrics, alert rules, and the client's calls for traces and inboxes."""

import re
import shutil
import subprocess
from datetime import timedelta
from pathlib import Path

import pytest
from prometheus_client.parser import text_string_to_metric_families

import semantic
from semantic.client import Client
from tests.serving import populate, proposed, serving, trip
from tests.support import need, refused, shift_clock

ALERTS = Path(__file__).resolve().parents[2] / "examples/monitoring/alerts.yaml"


@pytest.fixture
def hub(store):
    with semantic.Hub(store) as hub:
        populate(hub)
        yield hub


@pytest.fixture
def http(hub):
    with serving(hub.store.location, token="admin-secret") as client:
        yield client


def samples(http, name):
    families = text_string_to_metric_families(http.get("/metrics").text)
    found = (each for family in families for each in family.samples if each.name == name)
    return {" ".join(value for _label, value in sorted(each.labels.items())): each.value for each in found}


def test_metrics_give_verdicts_by_pair_and_code_and_the_oldest_wait(http, monkeypatch):
    shift_clock(monkeypatch, timedelta(hours=-1))
    http.post("/v1/messages", json=trip())
    monkeypatch.undo()
    for message in (trip(), trip("8 kg"), trip(5, ["b", "c"]), trip(5, "made-up")):
        http.post("/v1/messages", json=message)
    assert samples(http, "semantic_pair_verdicts_total") == {
        " dispatch acme translated globex": 3,
        "unit-mismatch dispatch acme rejected globex": 1,
        "unaligned-concept dispatch acme rejected initech": 1,
        "unknown-agent dispatch  rejected ": 1,
    }
    assert {agent: age // 3600 for agent, age in samples(http, "semantic_oldest_waiting_seconds").items()} == {
        "a": 0,
        "b": 1,
        "c": 0,
    }
    assert all(samples(http, name) for name in re.findall(r"semantic_\w+", ALERTS.read_text()))


def test_labels_are_bounded(http, monkeypatch):
    monkeypatch.setattr("semantic.limits.METRIC_LABELS", 1)
    for receiver in ("b", "c", "a"):
        http.post("/v1/messages", json=trip(5, receiver))
    assert samples(http, "semantic_inbox_depth") == {"a": 1, "(others)": 1}
    assert {each.split()[-1] for each in samples(http, "semantic_pair_verdicts_total")} == {"globex", "(others)"}


def test_each_alert_fires_on_its_fault_alone():
    need(shutil.which("promtool"), "promtool")
    cases = Path(__file__).with_name("alert_cases.yaml")
    ran = subprocess.run(["promtool", "test", "rules", cases], capture_output=True, text=True, check=False)
    assert ran.returncode == 0, ran.stdout + ran.stderr


def test_the_client_traces_and_stops_an_inbox(http):
    with Client(str(http.base_url), token="admin-secret") as admin:
        ids = [admin.send(trip(distance)).id for distance in (1, 2, 3)]
        token = admin.agents.create_token("on-call", role="read-only", expires_in=60)
        with Client(str(http.base_url), token=token.token) as reader:
            assert (reader.caller().name, reader.caller().expires_at) == ("on-call", token.expires_at)
            assert [each.id for each in reader.traces.deliveries(receiver="b", limit=2)] == ids[::-1]
            assert reader.traces.get(ids[0]).deliveries[0].arrived["content"]["length"] == 1000
            rules = semantic.load_rules(b"[{from: trip, to: journey, rules: [{to: /note, value: hi}]}]")
            found = reader.traces.impact("acme", "globex", alignment=proposed("acme", "globex"), rules=rules)
            assert [each.after["content"]["note"] for each in found.differences] == ["hi"] * 3
            refused("bad-request", list, reader.traces.deliveries(reciever="b"))
            refused("forbidden", reader.agents.pause, "b")
        assert admin.agents.set_max_age("b", 600).max_age == 600
        assert (admin.agents.pause("b").max_age, admin.inbox("b")) == (600, [])
        assert (admin.agents.resume("b").paused, len(admin.inbox("b"))) == (False, 3)
        assert (admin.agents.empty_inbox("b"), admin.agents.set_max_age("b", None).waiting) == (3, 0)
        assert admin.traces.get(admin.traces.get(ids[0]).deliveries[0].rejection).came_from == ids[0]
        assert admin.boards.limit("map", ["a"]) == admin.boards.get("map")


def test_the_service_tells_a_waiting_sender_of_a_late_order_by_itself(http):
    id = http.post("/v1/messages", json=trip(reply_by="2001-01-01T00:00:00Z")).json()["id"]
    assert [each["x_message"] for each in http.get("/v1/agents/a/inbox?wait=60").json()["messages"]] == [id]
