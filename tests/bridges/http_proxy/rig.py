"""Small OpenAPI files, a server that answers as a test says, and the proxy between them, all on loopback."""

import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass

import uvicorn
from starlette.requests import Request
from starlette.responses import JSONResponse

import semantic
from semantic.bridges.http import ProxyApp
from tests.laws.worlds import load_rules
from tests.serving import client_of, eventually

TEXT, INTEGER, NUMBER, FLAG = ({"type": each} for each in ("string", "integer", "number", "boolean"))
JSON, EVENTS, LINES = "application/json", "text/event-stream", "application/x-ndjson"
FORM, MULTIPART = "application/x-www-form-urlencoded", "multipart/form-data"


def record(*required, **properties):
    return {"type": "object", "properties": properties, "required": list(required), "additionalProperties": False}


def array(items):
    return {"type": "array", "items": items}


def parameter(name, place, schema=TEXT, **more):
    return {"name": name, "in": place, "schema": schema, "required": place == "path", **more}


def content(schema, media_type=JSON, **more):
    return {"description": "", "content": {media_type: {"schema": schema, **more}}}


def operation(name, *parameters, body=None, **responses):
    """A response is given as `_200=…`."""
    described = {"operationId": name, "parameters": list(parameters)}
    described["responses"] = {key[1:]: each for key, each in responses.items()} or {"204": {"description": ""}}
    return described | ({"requestBody": body | {"required": True}} if body else {})


def api(name, routes, base="", **more):
    """`routes` has keys such as `GET /items`."""
    paths = {}
    for route, described in routes.items():
        method, path = route.split()
        paths.setdefault(path, {})[method.lower()] = described
    file = {"openapi": "3.1.0", "info": {"title": name, "version": "1"}, "servers": [{"url": base or "/"}], **more}
    return semantic.load(semantic.Document(f"{name}.json", json.dumps(file | {"paths": paths}).encode()))


def pair_of(ours, theirs, rules="", reply_rules=""):
    """Terms of the same name are mapped."""

    def terms(side):
        return {iri.partition("#")[2]: iri for iri in (*side.concepts, *side.properties)}

    own, other = terms(ours), terms(theirs)
    alignment = semantic.Alignment(tuple(semantic.Mapping(own[name], other[name]) for name in own if name in other))
    return semantic.Pair(ours, theirs, alignment, load_rules(rules), load_rules(reply_rules))


@contextmanager
def running(app):
    """Gives the URL of an ASGI app that runs in a thread."""
    server = uvicorn.Server(uvicorn.Config(app, port=0, log_config=None, ws="none", timeout_graceful_shutdown=1))
    thread = threading.Thread(target=server.run)
    thread.start()
    try:
        eventually(lambda: server.started)
        yield f"http://127.0.0.1:{server.servers[0].sockets[0].getsockname()[1]}"
    finally:
        server.should_exit = True
        thread.join()


@dataclass
class Call:
    method: str
    target: str
    headers: dict
    body: bytes

    def json(self):
        return json.loads(self.body)


class Receiver:
    """Keeps each call, and gives `answer`: a response, JSON, or a function from the call to either."""

    def __init__(self, answer=None):
        self.answer, self.calls, self.url = answer, [], None

    async def __call__(self, scope, receive, send):
        if scope["type"] != "http":
            return
        request = Request(scope, receive)
        target = b"?".join(filter(None, (scope["raw_path"], scope["query_string"]))).decode()
        self.calls.append(call := Call(request.method, target, dict(request.headers), await request.body()))
        answer = self.answer(call) if type(self.answer).__name__ in ("function", "method") else self.answer
        await (answer if callable(answer) else JSONResponse(answer))(scope, receive, send)


@contextmanager
def proxied(pair, answer=None, suffix="", **options):
    """Gives a client of the proxy, and the receiver behind it. `suffix` follows the receiver's address."""
    receiver = Receiver(answer)
    with (
        running(receiver) as receiver.url,
        running(ProxyApp(pair, receiver.url + suffix, **options)) as url,
        client_of(url) as client,
    ):
        yield client, receiver
