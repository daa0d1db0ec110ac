import os
from pathlib import Path

import pytest

import semantic
from semantic.responses import Agent
from tests.serving import populate, trip


@pytest.fixture
def hub():
    with semantic.Hub() as hub:
        populate(hub)
        yield hub


def test_a_delivery_is_listed_and_traced(run, hub):
    id = hub.messages.dispatch(trip())["id"]
    assert [each["id"] for each in run("deliveries", "--agent", "b", "--since", "10min", "--json").lines] == [id]
    assert "acme r1 → globex r1, alignment" in run("deliveries").out
    assert run("deliveries", "--until", "2h").out == ""
    shown = run("trace", id).out
    assert all(part in shown for part in ('"distance":5', "to b: waiting", '"length":5000', "/distance: 5 km → length"))
    assert run("trace", id, "--json").lines == [hub.traces.get(id)]
    hub.messages.dispatch(trip("8 kg", ["b", "nobody"]))
    shown = run("trace", hub.rejections.recent()[0]["id"]).out
    assert "problem: unit-mismatch at /distance" in shown and "to nobody: rejected" in shown


@pytest.mark.parametrize(
    ("rule", "status", "shown"),
    [
        ("{to: /note, value: hi}", 0, '"note":"hi"'),
        ("{from: /distance, to: /length, values: {1: 2}}", 1, "unaligned-value"),
    ],
)
def test_impact_shows_what_would_change_and_fails_on_a_new_rejection(run, hub, rule, status, shown):
    id = hub.messages.dispatch(trip())["id"]
    Path("rules.yaml").write_text(f"[{{from: trip, to: journey, rules: [{rule}]}}]")
    result = run("impact", "acme", "globex", "--rules", "rules.yaml")
    assert (result.status, id in result.out, shown in result.out) == (status, True, True)
    assert run("impact", "acme", "globex", "--likely").err.startswith("Of 1 message, 0 would")


def test_an_inbox_is_paused_limited_and_emptied(run, hub):
    hub.messages.dispatch(trip())
    run("inbox", "pause", "b")
    run("inbox", "max-age", "b", "10min")
    assert "600 s paused" in " ".join(run("inbox", "list").out.split())
    assert "Set aside 1 message" in run("inbox", "empty", "b").err
    assert "by: the service" in run("trace", hub.inboxes.read("a")[0]["id"]).out
    run("inbox", "resume", "b")
    run("inbox", "max-age", "b", "none")
    assert hub.agents.get("b") == Agent("b", "globex", "reject", 0)


def test_a_token_has_a_role_and_an_end(run, hub):
    [made] = run("token", "create", "ann", "--role", "reviewer", "--expires-in", "30d", "--json").lines
    assert (made["role"], made["agent"], made["expires_at"] > made["created_at"]) == ("reviewer", None, True)
    assert made["expires_at"] in run("token", "list").out


@pytest.mark.parametrize(
    "arguments",
    [
        "trace x",
        "trace 5",
        "deliveries --since soon",
        "deliveries --since 2030-01-01",
        "inbox max-age b 5kg",
        "inbox max-age b 0",
        "inbox pause x",
        "impact acme globex",
        "impact acme x --likely",
    ],
)
def test_bad_input_is_a_plain_error(run, hub, arguments):
    result = run(*arguments.split())
    assert (result.status, result.err[:7]) == (2, "error: ")


def test_no_store_is_made_to_look_into(run):
    assert run("deliveries").status == 2 and not Path(os.environ["SEMANTIC_STORE"]).exists()
