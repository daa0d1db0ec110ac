"""examples/contract-net, with each of its programs as a process of its own."""

import os
import signal
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import semantic
from tests.serving import eventually, serving

EXAMPLE = Path(__file__).resolve().parents[2] / "examples/contract-net"


def test_the_winner_is_killed_and_the_task_is_still_done_once(tmp_path):
    with serving(tmp_path / "store.db") as http, semantic.Hub(tmp_path / "store.db") as hub, ExitStack() as running:

        def start(name):
            environment = os.environ | {"SEMANTIC_URL": str(http.base_url)}
            command = [sys.executable, EXAMPLE / f"{name}.py"]
            process = running.enter_context(
                subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)
            )
            running.callback(process.kill)
            return process

        def has_won(worker):
            return any(each["performative"] == "accept-proposal" for each in hub.inboxes.read(worker))

        workers = {name: start(name) for name in ("swift", "hauler", "stroll")}
        eventually(lambda: len(hub.agents.all()) == 3, 120)
        manager = start("manager")
        eventually(lambda: has_won("swift"), 120)
        workers.pop("swift").kill()
        said = manager.communicate(timeout=120)[0].splitlines()
        assert said[0].startswith("swift won, but")
        assert said[1:] == ["hauler drove 3.11 mi", "done by hauler"]

        [conversation] = hub.conversations.recent()
        assert conversation["participants"] == {"hauler": "done", "stroll": "rejected", "swift": "cancelled"}
        assert not has_won("swift")
        for worker in workers.values():
            worker.send_signal(signal.SIGTERM)
        assert [worker.wait(60) for worker in workers.values()] == [0, 0]
