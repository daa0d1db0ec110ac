"""No message is lost when the bridge or the broker goes down, and copies share the load."""

import json
import signal

import pytest

from tests.bridges.stream.brokers import PATIENCE, climate, reading
from tests.serving import eventually

BURST = 600


def load(numbers):
    """Three topics, on which every tenth message is no JSON."""
    return [(f"in/s{number % 3}", reading(number) if number % 10 else b"#%d" % number) for number in numbers]


def number_of(heard):
    body = json.loads(heard.body)
    if heard.topic == "rejected":
        number = int(body["body"][1:])
        assert (number % 10, body["verdict"]["status"]) == (0, "rejected")
    else:
        number = int(body["remark"])
        assert (heard.topic, body) == (f"out/s{number % 3}", climate(number))
    return number


def first_arrivals(broker, count):
    """Once all have arrived or been rejected."""

    def numbers():
        return list(dict.fromkeys(map(number_of, broker.heard())))

    return eventually(lambda: len(arrived := numbers()) >= count and arrived, PATIENCE)


def handled_by(bridge):
    [stopped] = bridge.events("stopped")
    return stopped.get("translated", 0) + stopped.get("rejected", 0)


def await_failure(bridge, cause):
    eventually(lambda: any(cause in event["cause"] for event in bridge.events("disconnected")), PATIENCE)


def hold_under_load(broker, bridge, numbers):
    """Freezes the bridge as soon as it is at work on a backlog."""
    rejected = len(bridge.events("rejected"))
    bridge.process.send_signal(signal.SIGSTOP)
    broker.send(load(numbers))
    bridge.process.send_signal(signal.SIGCONT)
    eventually(lambda: len(bridge.events("rejected")) > rejected, PATIENCE)
    bridge.process.send_signal(signal.SIGSTOP)


@pytest.mark.parametrize(
    ("kind", "options"), [("mosquitto", ()), ("mosquitto", ("--mqtt-version", "3.1.1")), ("jetstream", ())]
)
def test_every_message_arrives_in_order_through_a_kill_and_a_restart(request, kind, options):
    broker = request.getfixturevalue(kind).start()
    bridge = broker.bridge(*options).start()

    hold_under_load(broker, bridge, range(BURST))
    broker.send(load(range(BURST, 2 * BURST)))
    bridge.kill()
    broker.send(load(range(2 * BURST, 3 * BURST)))
    bridge.start()
    assert first_arrivals(broker, 3 * BURST) == list(range(3 * BURST))

    hold_under_load(broker, bridge, range(3 * BURST, 4 * BURST))
    broker.send(load(range(4 * BURST, 5 * BURST)))
    broker.restart()
    bridge.process.send_signal(signal.SIGCONT)
    assert first_arrivals(broker, 5 * BURST) == list(range(5 * BURST))
    assert bridge.events("disconnected")
    assert bridge.stop() == 0


def test_a_clean_stop_resumes_where_it_stopped(broker):
    bridge = broker.start().bridge().start()
    broker.send(load(range(20)))
    broker.hear(20)
    assert bridge.stop() == 0
    broker.send(load(range(20, 25)))
    bridge.start()
    assert first_arrivals(broker, 25) == list(range(25))
    assert bridge.stop() == 0
    assert 5 <= handled_by(bridge) < 25


def test_copies_in_a_group_share_the_messages(broker):
    broker.start()
    names = [("--name", name) if broker.scheme == "mqtt" else () for name in "ab"]
    copies = [broker.bridge("--group", "plant", *name).start() for name in names]
    sent = 0
    while not all(copy.events("rejected") for copy in copies):
        assert sent < 20 * BURST, "one copy gets nothing"
        # Mosquitto deals messages out in turn, so the bad ones must fall on odd and even places.
        broker.send(load([*range(sent, sent + 111), *reversed(range(sent + 111, sent + 221))]))
        sent += 221
        first_arrivals(broker, sent)
    assert sorted(first_arrivals(broker, sent)) == list(range(sent))
    assert [copy.stop() for copy in copies] == [0, 0]
    assert all(0 < handled_by(copy) < sent for copy in copies)

    broker.send(load(range(sent, sent + 20)))
    for copy in copies:
        copy.start()
    assert sorted(first_arrivals(broker, sent + 20)) == list(range(sent + 20))


def test_a_deleted_consumer_is_made_again(jetstream):
    bridge = jetstream.start().bridge().start()
    name = jetstream.consumer().name
    jetstream.call(lambda streams: streams.delete_consumer("IN", name))
    jetstream.send(load(range(5)))
    assert first_arrivals(jetstream, 5) == list(range(5))
    assert bridge.events("disconnected")


def test_a_message_stays_while_the_target_stream_is_full(jetstream):
    jetstream.start().change_stream("OUT", max_msgs=5, discard="new")
    bridge = jetstream.bridge().start()
    jetstream.send(load(range(20)))
    await_failure(bridge, "maximum messages exceeded")
    assert jetstream.consumer().ack_floor.stream_seq <= 5
    jetstream.change_stream("OUT", max_msgs=-1)
    assert sorted(first_arrivals(jetstream, 20)) == list(range(20))


def test_a_message_stays_while_the_broker_refuses_its_rejection(mosquitto, tmp_path):
    rights = tmp_path / "rights"
    rights.write_text("topic in/#\ntopic out/#\ntopic read rejected\n")
    bridge = mosquitto.start(f"acl_file {rights}").bridge().start()
    mosquitto.send(load([0]))
    await_failure(bridge, "Not authorized")
    rights.write_text("topic #\n")
    mosquitto.server.process.send_signal(signal.SIGHUP)
    assert first_arrivals(mosquitto, 1) == [0]
