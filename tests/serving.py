"""The real service on a loopback port, in a thread or as the command, and a small world of vendors for it."""

import json
import os
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import httpx
import pytest
import uvicorn
from semantic.api.app import create_app

import semantic
from semantic.model import Alignment, Mapping, Method, Status
from tests.support import PREFIXES


def vendor(name, concept, field, unit, more=""):
    """One concept with one quantity, and a free `note`."""
    return f"""@prefix : <https://example.org/{name}#> .{PREFIXES}
        :{concept} a owl:Class .
        :{field} a owl:DatatypeProperty ; rdfs:domain :{concept} ; rdfs:range xsd:decimal ; schema:unitText "{unit}" .
        :note a owl:DatatypeProperty ; rdfs:domain :{concept} ; rdfs:range xsd:string . {more}""".encode()


VENDORS = {
    "acme": ("trip", "distance", "km"),
    "globex": ("journey", "length", "m"),
    "initech": ("ride", "span", "cm"),
}


def proposed(source, target):
    """All three terms of two of the vendors, as a program that accepts a matcher's rows would align them."""
    pairs = zip((*VENDORS[source][:2], "note"), (*VENDORS[target][:2], "note"), strict=True)
    iris = (
        (f"https://example.org/{source}#{ours}", f"https://example.org/{target}#{theirs}") for ours, theirs in pairs
    )
    return Alignment(
        tuple(Mapping(*pair, confidence=0.9, status=Status.ACCEPTED, method=Method.COMPOSITE) for pair in iris)
    )


def populate(hub):
    """`a` speaks acme, `b` globex and `c` initech. Only acme and globex are aligned; gives that alignment's id."""
    for agent, (name, words) in zip("abc", VENDORS.items(), strict=True):
        hub.ontologies.put(vendor(name, *words), name=name)
        hub.agents.put(agent, name)
    return hub.alignments.put("acme", "globex", proposed("acme", "globex"), by="setup").id


@pytest.fixture
def hub(store):
    """On each kind of store, with the vendors and agents of `populate`."""
    with semantic.Hub(store, matching={"model": None}) as hub:
        populate(hub)
        yield hub


def trip(distance=5, receiver="b", **parameters):
    content = {"type": "trip", "distance": distance}
    return {"performative": "request", "sender": "a", "receiver": receiver, "content": content, **parameters}


def eventually(check, seconds=30):
    """The first true value that `check` gives."""
    deadline = time.monotonic() + seconds
    while not (value := check()):
        assert time.monotonic() < deadline, "it never came true"
        time.sleep(0.02)
    return value


def client_of(url, token=None):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    return httpx.Client(base_url=url, headers=headers, timeout=90, trust_env=False, verify=False)


@contextmanager
def serving(store, *, inbox_limit=1000, matching=None, port=0, **settings):
    """Gives a client of one replica that runs in this process, with the admin's token if there is one."""
    with semantic.Hub(store, inbox_limit=inbox_limit, matching=matching or {"model": None}) as hub:
        app = create_app(hub, **settings)
        server = uvicorn.Server(uvicorn.Config(app, port=port, log_config=None, ws="none"))
        thread = threading.Thread(target=server.run)
        thread.start()
        try:
            eventually(lambda: server.started)
            port = server.servers[0].sockets[0].getsockname()[1]
            with client_of(f"http://127.0.0.1:{port}", settings.get("token")) as client:
                yield client
        finally:
            app.state.service.async_hub.drain()
            server.should_exit = True
            thread.join()


class Command:
    """`semantic serve` as a process of its own, which logs to the file `log`."""

    def __init__(self, store, log, *options, token=None):
        self._log = log
        command = [sys.executable, "-m", "semantic", "serve", "--store", store]
        with log.open("w") as errors:
            environment = os.environ | ({"SEMANTIC_TOKEN": token} if token else {})
            self.process = subprocess.Popen([*command, "--port", "0", *options], stderr=errors, env=environment)
        self._token = token

    def events(self):
        return [json.loads(line) for line in self._log.read_text().splitlines(keepends=True) if line.endswith("}\n")]

    def __enter__(self):
        eventually(lambda: self.events() or self.process.poll() is not None, 90)
        assert self.process.poll() is None, self._log.read_text()
        self.url = self.events()[0]["url"]
        self.client = client_of(self.url, self._token)
        return self

    def __exit__(self, *error):
        self.client.close()
        self.process.kill()
        self.process.wait()
