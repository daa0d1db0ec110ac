"""A sensor that reports in °F and mph, and a controller that reads °C and m/s, joined over MQTT.

python examples/greenhouse/run.py

It needs the extra `mqtt` and Mosquitto, and starts a broker of its own on a free port of 127.0.0.1.
"""

import json
import os
import queue
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path

from paho.mqtt.client import CallbackAPIVersion, Client

HOST = "127.0.0.1"
TOPICS = ["--read", "sensors/+/reading", "--write", "greenhouse/{1}/climate", "--rejected", "rejected/sensors"]
READINGS = [
    ("north", {"temp": 68, "wind": 5}),
    ("south", {"temp": 86, "wind": 10}),
    ("south", {"temp": 185, "wind": 0}),
]
PATIENCE_SECONDS = 60


def start(running: ExitStack, command: list, **options) -> subprocess.Popen:
    process = running.enter_context(subprocess.Popen(command, **options))
    running.callback(process.terminate)
    return process


def start_broker(running: ExitStack) -> int:
    program = shutil.which("mosquitto", path=f"{os.environ['PATH']}{os.pathsep}/usr/sbin")
    if not program:
        sys.exit("This example needs Mosquitto: apt-get install mosquitto")
    with socket.create_server((HOST, 0)) as free:
        port = free.getsockname()[1]
    settings = Path(running.enter_context(tempfile.TemporaryDirectory())) / "mosquitto.conf"
    settings.write_text(f"listener {port} {HOST}\nallow_anonymous true\n")
    broker = start(running, [program, "-c", settings], stderr=subprocess.PIPE, text=True)
    wait_for(broker, " running")
    return port


def wait_for(process: subprocess.Popen, words: str) -> None:
    log = []
    for line in process.stderr:
        if words in line:
            return
        log.append(line)
    sys.exit("".join(log))


def connect(running: ExitStack, port: int) -> Client:
    client = Client(CallbackAPIVersion.VERSION2)
    client.connect(HOST, port)
    client.loop_start()
    running.callback(client.loop_stop)
    running.callback(client.disconnect)
    return client


def react(topic: str, body: dict) -> str:
    if topic.startswith("rejected/"):
        return f"rejected    {body['verdict']['problems'][0]['detail']}"
    vents = "open" if body["temperature"] > 25 else "shut"
    return f"controller  {topic} {json.dumps(body)}: vents {vents}"


def main() -> None:
    with ExitStack() as running:
        port = start_broker(running)
        command = ["semantic", "stream", f"mqtt://{HOST}:{port}", "--pair", Path(__file__).parent, *TOPICS]
        wait_for(start(running, [sys.executable, "-m", *command], stderr=subprocess.PIPE, text=True), '"ready"')

        sensor, controller, heard = connect(running, port), connect(running, port), queue.Queue()
        controller.on_subscribe = lambda *_: heard.put(None)
        controller.on_message = lambda _client, _user, message: heard.put(message)
        controller.subscribe([("greenhouse/+/climate", 1), ("rejected/sensors", 1)])
        heard.get(timeout=PATIENCE_SECONDS)

        for place, reading in READINGS:
            print(f"sensor      sensors/{place}/reading {json.dumps(reading)}")
            sensor.publish(f"sensors/{place}/reading", json.dumps(reading), qos=1)
            message = heard.get(timeout=PATIENCE_SECONDS)
            print(react(message.topic, json.loads(message.payload)))


if __name__ == "__main__":
    main()
