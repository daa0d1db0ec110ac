"""Real brokers on a free port of 127.0.0.1, clients of them, and the bridge as a process of its own."""

import asyncio
import getpass
import json
import os
import shutil
import socket
import subprocess
import sys
import threading
from collections import namedtuple
from contextlib import ExitStack, suppress
from importlib.util import find_spec
from pathlib import Path

from tests.serving import eventually
from tests.support import need

HOST, PATIENCE = "127.0.0.1", 120
GREENHOUSE = Path(__file__).parents[3] / "examples" / "greenhouse"
Heard = namedtuple("Heard", "topic body headers retain properties", defaults=(False, None))


def program(name):
    """Debian keeps both brokers in /usr/sbin, which is not on a plain user's path."""
    path = shutil.which(name, path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    need(path, name)
    return path


def reading(number):
    return json.dumps({"temp": 68, "wind": 0, "note": str(number)}).encode()


def climate(number):
    return {"temperature": 20, "windSpeed": 0, "remark": str(number)}


class Process:
    """It logs to a file, which starts anew with each run."""

    def __init__(self, command, log, ready):
        self.command, self.log, self._ready, self.process = [*map(str, command)], log, ready, None

    def launch(self):
        with self.log.open("w") as output:
            self.process = subprocess.Popen(self.command, stdout=output, stderr=output)
        return self

    def start(self):
        self.launch()
        eventually(lambda: self._ready in self.log.read_text() or self.process.poll() is not None, PATIENCE)
        assert self.process.poll() is None, self.log.read_text()
        return self

    def stop(self):
        self.process.terminate()
        return self.process.wait(PATIENCE)

    def kill(self):
        if self.process:
            self.process.kill()
            self.process.wait()

    def events(self, name):
        lines = self.log.read_text().splitlines(keepends=True)
        return [event for line in lines if line.endswith("}\n") and (event := json.loads(line))["event"] == name]


class Broker(ExitStack):
    """Tests write topics as MQTT does. `heard` is all that has reached out/# and rejected."""

    def __init__(self, folder):
        super().__init__()
        self.folder, self._bridges = folder, 0
        with socket.create_server((HOST, 0)) as free:
            self.port = free.getsockname()[1]

    def serve(self, command, ready):
        self.server = Process(command, self.folder / "broker.log", ready)
        self.callback(self.server.kill)
        self.server.start()

    def restart(self):
        self.server.stop()
        self.server.start()

    def bridge(self, *options, scheme=None, read="in/+", write="out/{1}", pair=GREENHOUSE):
        """Not yet started."""
        topics = ["--read", self.spelt(read), "--write", self.spelt(write), "--rejected", "rejected"]
        url = f"{scheme or self.scheme}://{HOST}:{self.port}"
        self._bridges += 1
        command = [sys.executable, "-m", "semantic", "stream", url, "--pair", pair, *topics, *options]
        bridge = Process(command, self.folder / f"bridge-{self._bridges}.log", '"event": "ready"')
        self.callback(bridge.kill)
        return bridge

    def hear(self, count):
        """Without the repeats that a stalled machine may cause."""

        def distinct():
            return list({(each.topic, each.body): each for each in self.heard()}.values())

        return eventually(lambda: len(heard := distinct()) >= count and heard, PATIENCE)


class Mosquitto(Broker):
    scheme = "mqtt"

    def start(self, *settings, login=None, tls=None):
        need(find_spec("paho"), "the mqtt extra")
        self._login, self._tls, self._heard = login, tls, []
        # As root it would change to its own user. By default it queues 1,000 messages a client, and drops the rest.
        lines = [f"user {getpass.getuser()}", "persistence true", f"persistence_location {self.folder}/"]
        lines += ["max_queued_messages 0", "set_tcp_nodelay true", f"allow_anonymous {str(not login).lower()}"]
        if login:
            subprocess.run([program("mosquitto_passwd"), "-b", "-c", self.folder / "users", *login], check=True)
            lines.append(f"password_file {self.folder}/users")
        lines += [*settings, f"listener {self.port} {HOST}"]
        if tls:
            lines += [f"cafile {tls.cert}", f"certfile {tls.cert}", f"keyfile {tls.key}", "require_certificate true"]
        (self.folder / "mosquitto.conf").write_text("\n".join(lines) + "\n")
        self.serve([program("mosquitto"), "-c", self.folder / "mosquitto.conf"], " running")
        self._sender = self.client("sender")
        self.listen("listener", self._heard)
        return self

    def spelt(self, topic):
        return topic

    def client(self, name, on_message=None):
        from paho.mqtt import client as mqtt

        client = mqtt.Client(mqtt.CallbackAPIVersion.VERSION2, name, protocol=mqtt.MQTTv5)
        client.on_message, client.connect_timeout = on_message, PATIENCE
        client.reconnect_delay_set(0.05, 0.2)
        if self._login:
            client.username_pw_set(*self._login)
        if self._tls:
            client.tls_set_context(self._tls.context())
        lasting = mqtt.Properties(mqtt.PacketTypes.CONNECT)
        lasting.SessionExpiryInterval = 3600
        client.connect(HOST, self.port, clean_start=False, properties=lasting)
        client.loop_start()
        self.callback(client.loop_stop)
        self.callback(client.disconnect)
        eventually(client.is_connected, PATIENCE)
        return client

    def listen(self, name, heard):
        from paho.mqtt.subscribeoptions import SubscribeOptions

        def note(_client, _user, message):
            headers = dict(getattr(message.properties, "UserProperty", []))
            heard.append(Heard(message.topic, message.payload, headers, message.retain, message.properties))

        client, subscribed = self.client(name, note), threading.Event()
        client.on_subscribe = lambda *_: subscribed.set()
        client.subscribe([(topic, SubscribeOptions(qos=1, retainAsPublished=True)) for topic in ("out/#", "rejected")])
        assert subscribed.wait(PATIENCE)
        return heard

    def send(self, messages, headers=None, retain=False, **more):
        """Returns once the broker has taken each topic and body."""
        from paho.mqtt.client import PacketTypes, Properties

        properties = Properties(PacketTypes.PUBLISH)
        for name, value in (more | ({"UserProperty": list(headers.items())} if headers else {})).items():
            setattr(properties, name, value)
        eventually(self._sender.is_connected, PATIENCE)
        sent = [self._sender.publish(topic, body, 1, retain, properties) for topic, body in messages]
        eventually(lambda: all(each.is_published() for each in sent), PATIENCE)

    def heard(self):
        return list(self._heard)


class Nats(Broker):
    scheme = "nats"

    def start(self, *settings, login=None, tls=None):
        need(find_spec("nats"), "the nats extra")
        self._options = dict(zip(("user", "password"), login or (), strict=False)) | {"tls": tls and tls.context()}
        self._heard, self._runner, self._client = [], self.enter_context(asyncio.Runner()), None
        lines = [f"listen: {HOST}:{self.port}", f'jetstream {{store_dir: "{self.folder}"}}', *settings]
        if login:
            lines.append(f'authorization {{user: "{login[0]}", password: "{login[1]}", timeout: {PATIENCE}}}')
        if tls:
            files = f'cert_file: "{tls.cert}", key_file: "{tls.key}", ca_file: "{tls.cert}"'
            lines.append(f"tls {{{files}, verify: true, timeout: {PATIENCE}}}")
        (self.folder / "nats.conf").write_text("\n".join(lines) + "\n")
        self.serve([program("nats-server"), "-c", self.folder / "nats.conf"], "Server is ready")
        self.callback(self._disconnect)
        self.call(lambda streams: streams.add_stream(name="IN", subjects=["in.>"]))
        self.call(lambda streams: streams.add_stream(name="OUT", subjects=["out.>", "rejected"]))
        return self

    def spelt(self, topic):
        return topic.translate(str.maketrans("/+#", ".*>"))

    def restart(self):
        """JetStream has written all that it confirmed, so it needs no warning."""
        self._disconnect()
        self.server.kill()
        self.server.start()

    def _disconnect(self):
        if self._client:
            with suppress(OSError):
                self._runner.run(self._client.close())
        self._client = None

    def call(self, use):
        """`use` takes the JetStream context, and gives a coroutine."""
        import nats

        async def run():
            if not self._client:
                options = self._options | {"allow_reconnect": False, "connect_timeout": PATIENCE}
                self._client = await nats.connect(f"nats://{HOST}:{self.port}", **options)
            return await use(self._client.jetstream(timeout=PATIENCE))

        return self._runner.run(run())

    def send(self, messages, headers=None):
        async def publish(streams):
            sent = [await streams.publish_async(self.spelt(topic), body, headers=headers) for topic, body in messages]
            await asyncio.wait_for(asyncio.gather(*sent), PATIENCE)

        self.call(publish)

    def heard(self):
        async def read(streams):
            last = (await streams.stream_info("OUT")).state.last_seq
            numbers = range(len(self._heard) + 1, min(last, len(self._heard) + 200) + 1)
            return await asyncio.gather(*(streams.get_msg("OUT", number) for number in numbers))

        for each in self.call(read):
            self._heard.append(Heard(each.subject.replace(".", "/"), each.data, each.headers or {}))
        return list(self._heard)

    def consumer(self):
        [consumer] = self.call(lambda streams: streams.consumers_info("IN"))
        return consumer

    def change_stream(self, name, **changes):
        async def update(streams):
            await streams.update_stream((await streams.stream_info(name)).config, **changes)

        self.call(update)
