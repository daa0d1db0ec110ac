"""What crosses a real broker beside the body, and what is rejected there."""

import json
import subprocess
import sys
from importlib.util import find_spec

from tests.bridges.stream.brokers import GREENHOUSE, PATIENCE, climate, program, reading
from tests.serving import eventually
from tests.support import need


def code_of(heard):
    assert heard.topic == "rejected"
    return json.loads(heard.body)["verdict"]["problems"][0]["code"]


def test_headers_carry_over_but_for_credentials_that_nobody_named(broker):
    bridge = broker.start().bridge("--forward-header", "Routing-Key").start()
    kept = {"traceparent": "00-4b-01", "Status": "ok", "routing-key": "north"}
    broker.send([("in/a", reading(1)), ("in/a", b"{")], headers=kept | {"Authorization": "Bearer sensors-own"})
    translation, rejection = broker.hear(2)
    assert (translation.topic, json.loads(translation.body), translation.headers) == ("out/a", climate(1), kept)
    assert (code_of(rejection), rejection.headers) == ("malformed-message", kept)
    assert [event["header"] for event in bridge.events("header withheld")] == ["Authorization"]
    assert "sensors-own" not in bridge.log.read_text()


def test_mqtt_carries_retain_expiry_and_the_other_properties(mosquitto):
    mosquitto.start().bridge().start()
    properties = {"MessageExpiryInterval": 900, "ResponseTopic": "answers", "CorrelationData": b"\x00\xff"}
    mosquitto.send([("in/kept", reading(1)), ("in/gone", reading(2)), ("in/bad", b"[]")], retain=True, **properties)
    mosquitto.send([("in/gone", b"")], retain=True)
    mosquitto.send([("in/live", reading(3)), ("in/live", b"")])
    kept, _, rejection, deletion, live, empty = mosquitto.hear(6)
    assert (kept.retain, live.retain, rejection.retain) == (True, False, False)
    assert 0 < kept.properties.MessageExpiryInterval <= 900
    assert (kept.properties.ResponseTopic, kept.properties.CorrelationData) == ("answers", b"\x00\xff")
    assert not any(hasattr(rejection.properties, name) for name in ("MessageExpiryInterval", "ResponseTopic"))
    assert (deletion.topic, deletion.body, code_of(empty)) == ("out/gone", b"", "malformed-message")

    late = mosquitto.listen("latecomer", [])
    mosquitto.send([("out/end", b"1")])
    eventually(lambda: late and late[-1].topic == "out/end", PATIENCE)
    assert [each.topic for each in late] == ["out/kept", "out/end"]


def test_a_message_retained_before_the_first_run_is_retained_under_mqtt_3(mosquitto):
    mosquitto.start().send([("in/a", reading(1))], retain=True)
    mosquitto.bridge("--mqtt-version", "3.1.1").start()
    [heard] = mosquitto.hear(1)
    assert (heard.topic, json.loads(heard.body), heard.retain) == ("out/a", climate(1), True)


def test_jetstreams_own_headers_do_not_command_the_target(jetstream):
    """In one stream, the server would drop a translation with its original's id as a repeat."""
    jetstream.start().call(lambda streams: streams.delete_stream("IN"))
    jetstream.change_stream("OUT", subjects=["in.>", "out.>", "rejected"])
    jetstream.bridge().start()
    jetstream.send([("in/a", reading(1))], headers={"Nats-Msg-Id": "m1", "Nats-TTL": "1h"})
    _, translation = jetstream.hear(2)
    assert 3000 < int(translation.headers.pop("Nats-TTL")) <= 3600
    assert (translation.topic, translation.headers) == ("out/a", {"Original-Nats-Msg-Id": "m1"})


def test_what_is_too_large_for_the_broker_is_rejected_and_holds_nothing_up(broker):
    if broker.scheme == "mqtt":
        broker.start("max_packet_size 3000")
    else:
        broker.start().change_stream("OUT", max_msg_size=3000)
    broker.bridge().start()
    grows = json.dumps({"temp": 70, "wind": 1, "note": "x" * 2945}, separators=(",", ":")).encode()
    broker.send([("in/a", grows), ("in/a", b"\x00" * 2900), ("in/a", reading(1))])
    large, binary, fine = broker.hear(3)
    assert (code_of(large), code_of(binary), fine.topic) == ("too-large", "malformed-message", "out/a")
    assert json.loads(large.body)["cut_from_bytes"] == len(grows)

    broker.send([("in/a", reading(2))], headers={"trace": "x" * 2930})
    crowded = broker.hear(4)[3]
    assert (code_of(crowded), crowded.headers) == ("too-large", {})
    assert json.loads(crowded.body)["body"] == json.loads(reading(2))


def test_a_translation_that_the_broker_will_never_take_is_rejected(broker, tmp_path):
    if broker.scheme == "mqtt":
        (tmp_path / "rights").write_text("topic in/#\ntopic out/a\ntopic rejected\n")
        broker.start(f"acl_file {tmp_path}/rights")
    else:
        broker.start().change_stream("OUT", subjects=["out.a", "rejected"])
    broker.bridge().start()
    broker.send([("in/b", reading(1)), ("in/a", reading(2))])
    translation, rejection = sorted(broker.hear(2), key=lambda each: each.topic)
    assert (json.loads(translation.body), code_of(rejection)) == (climate(2), "upstream-error")
    assert json.loads(rejection.body)["body"] == json.loads(reading(1))


def test_the_example_translates_and_rejects():
    need(find_spec("paho"), "the mqtt extra")
    program("mosquitto")
    command = [sys.executable, "-X", "utf8", GREENHOUSE / "run.py"]
    printed = subprocess.check_output(command, encoding="utf-8", timeout=PATIENCE)
    assert '{"temperature": 30, "windSpeed": 4.4704}: vents open' in printed
    assert "at most 60, in °C, not 85 °C" in printed
