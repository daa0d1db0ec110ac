"""Schemathesis on our OpenAPI document. SEMANTIC_FUZZ_SECONDS and SEMANTIC_FUZZ_SEED give a longer or another run."""

import os
import subprocess
import sys
from string import Template

from semantic.api import openapi_examples as examples

import semantic
from semantic.service import mapping_id
from tests.service.markets import open_market
from tests.serving import Command, populate, trip

SECONDS = os.environ.get("SEMANTIC_FUZZ_SECONDS")
SEED = os.environ.get("SEMANTIC_FUZZ_SEED", "1")

SCHEMATHESIS = """
import schemathesis.cli
for media_type in ("application/fipa-acl", "application/kqml", "application/zip", "text/turtle",
                   "text/tab-separated-values"):
    schemathesis.serializer(media_type)(lambda context, text: str(text).encode(errors="replace"))
schemathesis.cli.schemathesis()
"""

# Made-up names would end nearly every request at a 404, so most are drawn from what the store holds.
CONFIG = Template("""
generation.dictionaries.string = { dictionary = "words", probability = 0.4 }
generation.max-examples = 6
phases.coverage.unexpected-methods = []
cache.enabled = false
warnings = false

[dictionaries]
words.values = ["a", "b", "acme", "globex", "trip", "talk", "fipa-request", "000000000001", "km", "nul\\u0000"]
agents.values = ["a", "b", "manager", "mia"]
serials.values = [$serials, "0", "999999999999999999"]
unstorable.values = ["\\u0000"]
bids.values = ["estimate"]
amounts.values = ["duration", "/price"]
boss.values = ["https://example.org/boss#ocr", "https://example.org/boss#size"]
metric.values = ["https://example.org/metric#quote", "https://example.org/metric#cost"]

[parameters]
"query.wait" = 0
"body.wait" = 0
"query.agent" = { dictionary = "agents", probability = 0.9 }
"query.after" = { dictionary = "serials", probability = 0.8 }
"query.before" = { dictionary = "serials", probability = 0.8 }
"body.sender" = { dictionary = "agents", probability = 0.9 }
"body.receiver" = { dictionary = "agents", probability = 0.9 }
"body.manager" = "manager"
"body.bid" = { dictionary = "bids", probability = 0.9 }
"query.conversation" = { dictionary = "unstorable", probability = 0.5 }
"path.board" = "map"
"path.mapping_id" = "$mapping"

[[operations]]
include-path-regex = "^/v1/alignments/"
parameters."path.id" = "$alignment"
parameters."body.source" = { dictionary = "boss", probability = 0.8 }
parameters."body.target" = { dictionary = "metric", probability = 0.8 }

[[operations]]
include-path-regex = "^/v1/rejections/|^/v1/messages/|/inbox"
parameters."path.id" = { dictionary = "serials", probability = 0.8 }
parameters."path.name" = "b"

[[operations]]
include-path = "/v1/messages"
phases.fuzzing.generation = { max-examples = 60, mode = "positive" }

[[operations]]
include-path = "/v1/tasks"
parameters."body.by" = { dictionary = "amounts", probability = 0.9 }
""")


def stock(store):
    """Something of every kind. Gives the ids that can't be chosen."""
    with semantic.Hub(store, matching={"model": None}) as hub:
        populate(hub)
        open_market(hub)
        hub.messages.dispatch(trip(conversation_id="talk", protocol="fipa-request"))
        hub.messages.dispatch(trip("8 kg"))
        hub.messages.dispatch(trip(receiver=["b", "c"]), partial=True)
        hub.boards.write("map", "a", trip()["content"], agent="a")
        hub.tasks.announce("manager", {"type": "ocr", "size": 1}, bid="estimate", by="duration", seconds=3600, id="a")
        hub.tokens.create("a")
        # For the document's own examples.
        hub.ontologies.put(examples.ACME.encode(), name="example")
        for agent in ("planner", "reader"):
            hub.agents.put(agent, "example")
        alignment = next(each.id for each in hub.alignments.all() if each.target == "metric")
        mapping = mapping_id(hub.alignments.get(alignment)[1].mappings[0])
        stored = (*hub.inboxes.read("b"), *hub.rejections.recent())
    return {"alignment": alignment, "mapping": mapping, "serials": ", ".join(f'"{each["id"]}"' for each in stored)}


def fuzz(url, folder):
    options = ["--checks", "not_a_server_error", "--seed", SEED, "--generation-database", "none", "--no-shrink"]
    options += ["--max-redirects", "0", "--request-timeout", "90", "--suppress-health-check", "all"]
    options += ["--max-time", SECONDS] if SECONDS else ["--phases", "examples,coverage,fuzzing"]
    return subprocess.run(
        [sys.executable, "-c", SCHEMATHESIS, "run", f"{url}/openapi.json", *options],
        cwd=folder,
        env=os.environ | {"NO_PROXY": "*", "no_proxy": "*"},
        capture_output=True,
        text=True,
        timeout=600 + int(SECONDS or 0),
    )


def test_no_request_gives_a_server_error(store, tmp_path):
    (tmp_path / "schemathesis.toml").write_text(CONFIG.substitute(stock(store)))
    with Command(store, tmp_path / "log", "--lexical", "--access-log") as service:
        run = fuzz(service.url, tmp_path)
        events = service.events()
    assert [each for each in events if each["level"] == "error"] == []
    assert run.returncode == 0, run.stdout + run.stderr
    assert {each.get("status") for each in events} >= {200, 201, 202, 204, 400, 404, 409, 412, 422}
