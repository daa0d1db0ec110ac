"""Topics, and what is published for a body, with no broker."""

import json
import logging
import shutil
from base64 import b64decode
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

import semantic
from semantic import limits
from semantic.bridges.stream.router import Router
from semantic.bridges.stream.topics import MQTT, NATS, Topics
from semantic.translator import Pair
from tests.bridges.stream.brokers import GREENHOUSE, reading
from tests.serving import VENDORS, proposed, vendor
from tests.support import refused

TOPICS = Topics(MQTT, "in/+", "out/{1}", "rejected")
ROUTER = Router(semantic.load_pair(GREENHOUSE), TOPICS)


def rejection_of(body, router=ROUTER, topic="in/a", room=limits.MESSAGE_BYTES):
    output = router.route(topic, body, room)
    assert (output.topic, output.is_rejection) == ("rejected", True)
    assert len(output.topic) + len(output.body) <= room
    return json.loads(output.body.decode(), parse_constant=pytest.fail)


@pytest.mark.parametrize(
    ("syntax", "read", "write", "topic", "target"),
    [
        (MQTT, "a/+/+", "b/{2}/x/{1}", "a/1/2", "b/2/x/1"),
        (MQTT, "a/+", "b/{1}/c", "a/x.y {1}", "b/x.y {1}/c"),
        (MQTT, "a/+", "b/{1}/c", "a/", "b//c"),
        (MQTT, "a/#", "b/{1}", "a/1/2", "b/1/2"),
        (MQTT, "a/#", "b/{1}", "a", "b"),
        (NATS, "a.*", "b.{1}.c", "a.x/y", "b.x/y.c"),
        (NATS, "a.*.>", "b.{1}.{2}", "a.1.2.3", "b.1.2.3"),
    ],
)
def test_what_a_wildcard_matched_keeps_its_levels(syntax, read, write, topic, target):
    assert Topics(syntax, read, write, "r").target_of(topic) == target


@pytest.mark.parametrize(
    ("syntax", "read", "write", "rejected", "cause"),
    [
        (MQTT, "a", "a", "r", "its own output"),
        (MQTT, "a/#", "a", "r", "its own output"),
        (MQTT, "+/x", "b/{1}", "r", "its own output"),
        (MQTT, "a/+", "b", "a/rejected", "--rejected a/rejected: --read a/+ matches it"),
        (NATS, "a.>", "a.out.{1}", "r", "its own output"),
        (MQTT, "a/+", "b/{1}", "b/rejected", "receivers would read it"),
        (MQTT, "a/+", "b/+", "r", "write {1}"),
        (MQTT, "a/+", "b/{2}", "r", "no wildcard number 2"),
        (MQTT, "a/+", "b/x{1}", "r", "as a whole level"),
        (MQTT, "a/+", "b", "r/{1}", "one fixed topic"),
        (MQTT, "a/#", "b/{1}/c", "r", "so it comes last"),
        (MQTT, "a/#/b", "c", "r", "only be the last level"),
        (MQTT, "a+", "c", "r", "a wildcard is a whole level"),
        (MQTT, "$share/g/a", "a", "r", "--group"),
        (MQTT, "a", "", "r", "it is empty"),
        (NATS, "a/+", "b", "r", "* and >"),
        (NATS, "a", "b c", "r", "does not allow"),
        (NATS, "a", "$JS.b", "r", "the broker's own"),
    ],
)
def test_topics_that_cannot_work_are_refused(syntax, read, write, rejected, cause):
    assert cause in refused("bad-usage", Topics, syntax, read, write, rejected).detail


@pytest.mark.parametrize("topic", ["a.$JS.b", "a._INBOX.b", "a.*.b", f"a.{'x' * limits.TOPIC_BYTES}.b"])
def test_a_sender_cannot_choose_a_wildcard_or_one_of_the_brokers_topics(topic):
    refused("malformed-message", Topics(NATS, "a.*.b", "{1}.out", "r").target_of, topic)


FILTERS = st.builds(list.__add__, st.lists(st.sampled_from("ab+"), max_size=3), st.sampled_from([["a"], ["+"], ["#"]]))


@given(FILTERS, FILTERS)
def test_filters_overlap_just_where_paho_matches_a_topic_to_both(one, other):
    matches = pytest.importorskip("paho.mqtt.client").topic_matches_sub
    topics = ("/".join(levels) for length in range(1, 5) for levels in product("ab", repeat=length))
    assert MQTT.overlap(one, other) == any(all(matches("/".join(f), each) for f in (one, other)) for each in topics)


def test_a_rejection_has_the_topic_the_body_and_the_verdict():
    body = {"temp": 185, "wind": 0}
    verdict = semantic.load_pair(GREENHOUSE).translate(body).to_dict()
    assert rejection_of(json.dumps(body).encode()) == {"topic": "in/a", "body": body, "verdict": verdict}


@pytest.mark.parametrize("body", [b"", b"21.5 C", b'{"temp": NaN}', b'{"temp": 1, "temp": 2}'])
def test_a_body_that_is_no_json_is_kept_as_text(body):
    rejection = rejection_of(body)
    assert (rejection["body"], rejection["verdict"]["problems"][0]["code"]) == (body.decode(), "malformed-message")


def test_a_body_that_nests_too_deep_is_kept_as_text():
    body = "[" * 5000 + "]" * 5000
    rejection = rejection_of(body.encode())
    assert (rejection["body"], rejection["verdict"]["problems"][0]["code"]) == (body, "too-deep")


def test_a_target_that_the_broker_refused_is_tried_again_later(monkeypatch):
    router = Router(semantic.load_pair(GREENHOUSE), TOPICS)
    router.bar_target("out/a", "not allowed")
    assert rejection_of(reading(1), router)["verdict"]["problems"][0]["detail"] == "not allowed"
    assert router.route("in/b", reading(1), 999).topic == "out/b"
    monkeypatch.setattr(limits, "BROKER_SECONDS", 0)
    router.bar_target("out/a", "not allowed")
    assert router.route("in/a", reading(1), 999).topic == "out/a"


def test_a_body_that_is_no_text_is_kept_in_base64():
    rejection = rejection_of(b"\xff\x00")
    assert (b64decode(rejection["body"]), rejection["body_encoding"]) == (b"\xff\x00", "base64")


def test_a_body_past_the_limit_is_kept_whole_where_there_is_room():
    body = reading("x" * limits.MESSAGE_BYTES)
    cut = rejection_of(body)
    assert (cut["verdict"]["problems"][0]["code"], cut["cut_from_bytes"]) == ("too-large", len(body))
    assert cut["body"] == body[: limits.CUT_BODY_BYTES].decode()
    assert rejection_of(body, room=2 * len(body))["body"] == body.decode()


@given(
    st.binary(max_size=3000) | st.dictionaries(st.text(max_size=300), st.none()).map(json.dumps).map(str.encode),
    st.text(st.characters(codec="utf-8", exclude_characters="/"), max_size=500),
    st.integers(1000, 5000),
)
def test_a_rejection_always_fits(body, level, room):
    assert rejection_of(body * 3, topic=f"in/{level}", room=room)["verdict"]["problems"]


def test_a_byte_order_mark_and_line_ends_change_nothing():
    assert ROUTER.route("in/a", b"\xef\xbb\xbf" + reading(1) + b"\r\n", 999) == ROUTER.route("in/a", reading(1), 999)


def test_with_several_concepts_a_body_names_its_own():
    more = {"acme": ":stop a owl:Class .", "globex": ":halt a owl:Class ."}
    sides = [semantic.load(vendor(name, *VENDORS[name], more[name]), name=name) for name in more]
    stops = semantic.Mapping("https://example.org/acme#stop", "https://example.org/globex#halt")
    pair = Pair(*sides, semantic.Alignment((*proposed("acme", "globex"), stops)))
    named, fixed = Router(pair, TOPICS), Router(pair, TOPICS, "trip")
    assert named.route("in/a", b'{"type": "trip", "distance": 2}', 999).body == b'{"type":"journey","length":2000}'
    assert fixed.route("in/a", b'{"distance": 2}', 999).body == b'{"length":2000}'
    for body in (b'{"distance": 2}', b'"hello"', b"null"):
        assert rejection_of(body, named)["verdict"]["status"] == "rejected"


def test_a_value_from_the_environment_is_delivered_but_never_rejected_or_logged(tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("PLANT_KEY", "k-1234567")
    folder = shutil.copytree(GREENHOUSE, tmp_path / "pair")
    (folder / "rules.yaml").write_text("- {from: reading, to: climate, rules: [{to: /remark, env: PLANT_KEY}]}")
    router = Router(semantic.load_pair(folder), TOPICS)
    assert json.loads(router.route("in/a", b'{"temp": 68, "wind": 0}', 999).body)["remark"] == "k-1234567"

    schema = folder / "controller.yaml"
    schema.write_text(schema.read_text().replace("{type: string}", "{type: string, pattern: ^x}"))
    router = Router(semantic.load_pair(folder), TOPICS)
    with caplog.at_level(logging.INFO):
        rejections = [rejection_of(body, router) for body in (b'{"temp": 68, "wind": 0}', b'{"temp": "k-1234567"}')]
    assert caplog.records
    assert "k-1234567" not in f"{rejections} {[vars(record) for record in caplog.records]}"
