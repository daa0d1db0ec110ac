"""The rate and CPU time of `semantic stream` beside a plain republisher, and its memory while the broker is slow.

python -m benchmarks.stream [MESSAGES [ROUNDS]]

It starts Mosquitto and nats-server on loopback, as the tests do. It reads /proc, so it needs Linux.
"""

import asyncio
import json
import signal
import socket
import statistics
import sys
import tempfile
import threading
import time
from contextlib import contextmanager
from pathlib import Path

from benchmarks.http_proxy import cpu_seconds, resident_megabytes
from semantic.limits import STREAM_WINDOW
from tests.bridges.stream.brokers import HOST, Mosquitto, Nats, Process

LARGE_NOTE, LARGE_MESSAGES = "x" * 10_000, 10_000


def republish_mqtt(port: int) -> None:
    """At QoS 1 from a lasting session, and it acknowledges a message once the broker has confirmed the copy."""
    from paho.mqtt import client as mqtt

    client = mqtt.Client(mqtt.CallbackAPIVersion.VERSION2, "plain", protocol=mqtt.MQTTv5, manual_ack=True)
    originals = {}

    def republish(_client, _user, message):
        topic = f"sink/{message.topic.partition('/')[2]}"
        originals[client.publish(topic, message.payload, 1, message.retain, message.properties).mid] = message.mid

    client.on_message = republish
    client.on_publish = lambda _client, _user, copy, *_: client.ack(originals.pop(copy), 1)
    client.on_subscribe = lambda *_: print("ready", flush=True)
    asked = mqtt.Properties(mqtt.PacketTypes.CONNECT)
    asked.SessionExpiryInterval, asked.ReceiveMaximum = 3600, STREAM_WINDOW
    client.connect(HOST, port, 600, clean_start=False, properties=asked)
    client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    client.subscribe("in/plain/+", 1)
    client.loop_forever()


async def republish_nats(port: int) -> None:
    """From a durable consumer, and it acknowledges a batch once the stream has confirmed the copies."""
    import nats

    streams = (await nats.connect(f"nats://{HOST}:{port}")).jetstream()
    consumer = await streams.pull_subscribe("in.plain.*", "plain")
    print("ready", flush=True)
    while True:
        try:
            batch = await consumer.fetch(STREAM_WINDOW, 1)
        except TimeoutError:
            continue
        copies = [await streams.publish_async(f"sink{each.subject[2:]}", each.data) for each in batch]
        await asyncio.gather(*copies)
        for each in batch:
            await each.ack()


@contextmanager
def started(kind, *settings):
    """A broker, and a function that counts how often the last message of a backlog has come through."""
    with tempfile.TemporaryDirectory() as folder, kind(Path(folder)) as broker:
        broker.start(*settings)
        if kind is Nats:
            broker.call(lambda streams: streams.add_stream(name="SINK", subjects=["sink.*.s"]))
            broker.call(lambda streams: streams.add_stream(name="LAST", subjects=["sink.*.last"]))
            yield broker, lambda: broker.call(lambda streams: streams.stream_info("LAST")).state.messages
        else:
            lasts, subscribed = [], threading.Event()
            watcher = broker.client("watcher", lambda *_: lasts.append(None))
            watcher.on_subscribe = lambda *_: subscribed.set()
            watcher.subscribe("sink/+/last", 1)
            subscribed.wait()
            yield broker, lambda: len(lasts)


def queue_backlog(broker, process: Process, name: str, count: int, note: str = "") -> None:
    """No two bodies are alike, so that nothing which the gate remembers helps it."""
    process.process.send_signal(signal.SIGSTOP)
    bodies = [json.dumps({"temp": 50 + n / 1000, "wind": n / 100, "note": f"{note}{n}"}).encode() for n in range(count)]
    for start in range(1, count, 1000):
        broker.send([(f"in/{name}/s", body) for body in bodies[start : start + 1000]])
    broker.send([(f"in/{name}/last", bodies[0])])


def stop_with_all_translated(bridge: Process, count: int) -> None:
    bridge.stop()
    if bridge.events("stopped")[0].get("translated", 0) < count or bridge.events("rejected"):
        sys.exit(f"not every message was translated:\n{bridge.log.read_text()[-2000:]}")


def compare(kind, count: int, rounds: int) -> None:
    with started(kind) as (broker, finished):
        command = [sys.executable, "-m", "benchmarks.stream", broker.scheme, broker.port]
        plain = Process(command, broker.folder / "plain.log", "ready").start()
        broker.callback(plain.kill)
        ours = broker.bridge(read="in/ours/+", write="sink/ours/{1}").start()
        rates, costs = {"plain": [], "ours": []}, {"plain": [], "ours": []}
        for name, process in [("plain", plain), ("ours", ours)] * rounds:
            queue_backlog(broker, process, name, count)
            before, cpu, start = finished(), cpu_seconds(process.process.pid), time.perf_counter()
            process.process.send_signal(signal.SIGCONT)
            while finished() == before:
                time.sleep(0.01)
            rates[name].append(count / (time.perf_counter() - start))
            costs[name].append((cpu_seconds(process.process.pid) - cpu) / count * 1e6)
        stop_with_all_translated(ours, count * rounds)
    for name in rates:
        rate, cost = statistics.median(rates[name]), statistics.median(costs[name])
        print(f"{broker.scheme} {name:6}{rate:8,.0f} messages a second, {cost:4.0f} µs of CPU each")
    ratios = sorted(ours / plain for plain, ours in zip(*rates.values(), strict=True))
    print(f"{broker.scheme} ours / plain: {statistics.median(ratios):.2f} ({ratios[0]:.2f} to {ratios[-1]:.2f})")


def memory(kind, settings=(), options=()) -> None:
    """The broker runs for a fifth of the time, with a backlog of 100 MB."""
    with started(kind, *settings) as (broker, finished):
        bridge = broker.bridge(*options, read="in/ours/+", write="sink/ours/{1}").start()
        sizes = [resident_megabytes(bridge.process.pid)]
        queue_backlog(broker, bridge, "ours", LARGE_MESSAGES, LARGE_NOTE)
        bridge.process.send_signal(signal.SIGCONT)
        while not finished():
            broker.server.process.send_signal(signal.SIGSTOP)
            time.sleep(0.08)
            sizes.append(resident_megabytes(bridge.process.pid))
            broker.server.process.send_signal(signal.SIGCONT)
            time.sleep(0.02)
        stop_with_all_translated(bridge, LARGE_MESSAGES)
    half = len(sizes) // 2
    peaks = f"{max(sizes[:half]):.0f} MB at most in the first half, {max(sizes[half:]):.0f} MB in the second"
    print(f"{' '.join([broker.scheme, *options])}, slow broker: {sizes[0]:.0f} MB idle, {peaks}")


def main(count: int = 10_000, rounds: int = 5) -> None:
    for kind in (Mosquitto, Nats):
        compare(kind, count, rounds)
    memory(Mosquitto)
    # Here the broker sends all that it has, with no regard for acknowledgements.
    memory(Mosquitto, ["max_inflight_messages 0"], ["--mqtt-version", "3.1.1"])
    memory(Nats)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["mqtt", port]:
            republish_mqtt(int(port))
        case ["nats", port]:
            asyncio.run(republish_nats(int(port)))
        case sizes:
            main(*map(int, sizes))
