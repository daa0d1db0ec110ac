"""`python -m tests.release.freezing` writes this schema's store and files to frozen/, for later releases to open.

Run it once for each schema, and never change what it wrote.
"""

import json
import sqlite3
import sys
from contextlib import closing
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import semantic
from semantic import Alignment, Document, Mapping, Relation, Status
from semantic.service.registry import agents
from semantic.store import migrations
from tests.support import PREFIXES, message

FROZEN = Path(__file__).with_name("frozen")
ENDINGS = ("sssom.tsv", "rdf", "ttl", "json")
SECRET = "sem_only-for-this-test"
SCAN = {"type": "ocr", "scan_url": "https://example.org/a.png", "paper_width": 21, "timeout": "2 min"}

_ROOT = Path(__file__).resolve().parents[2]
_IMPORT = f"""@prefix : <https://example.org/inkwell#> .{PREFIXES}
:language a owl:DatatypeProperty ; rdfs:domain :ocr ; rdfs:range xsd:language ."""
_SIGN_OFF = {
    "name": "sign-off",
    "moves": [
        {"from": "new", "by": "initiator", "performative": "request", "to": "asked"},
        {"from": "asked", "by": "participant", "performative": "confirm", "to": "signed"},
    ],
}


def scan(content=SCAN, **parameters):
    return message(content, sender="scanner", receiver="reader", **parameters)


def readings(hub):
    """What a user can read of the store without changing it, as JSON. None of it depends on the date."""
    found = {
        "ontologies": hub.ontologies.all(),
        "files": {each.name: [file.name for file in hub.ontologies.files(each.name)] for each in hub.ontologies.all()},
        "alignments": {each.id: hub.alignments.get(each.id) for each in hub.alignments.all()},
        "agents": hub.agents.all(),
        "tokens": hub.tokens.all(),
        "protocol": hub.protocols.get("sign-off").to_dict(),
        "inboxes": {each.name: hub.inboxes.read(each.name) for each in hub.agents.all()},
        "conversations": [hub.conversations.get(each["id"]) for each in hub.conversations.recent()],
        "rejections": hub.rejections.recent(),
        "failures": hub.rejections.summary(),
        "observed": hub.rejections.summary(observed=True),
        "tasks": [hub.tasks.get(id) for id in ("awarded", "bidding")],
        "mark": hub.boards.read("jobs", "episode", agent="earmark"),
        "costs": hub.costs.by_agent(),
    }
    return json.loads(json.dumps(found, default=asdict))


def _document(path):
    return Document(Path(path).name, (_ROOT / path).read_bytes())


def _guesses(hub, source, target, *rows):
    """As a matcher would give them. Each row is two wire names, and perhaps a relation and a status."""
    iris = [{}, {}]
    for side, name in zip(iris, (source, target), strict=True):
        for concept in hub.ontologies.get(name).concepts.values():
            side |= {term.name: term.iri for term in (concept, *concept.fields)}

    def guess(ours, theirs, relation="=", status="likely"):
        terms, evidence = (iris[0][ours], iris[1][theirs]), (f"“{ours}” is like “{theirs}”",)
        row = Mapping(*terms, Relation(relation), 0.75, Status.REVIEW, evidence, "CompositeMatching", ours, theirs)
        return replace(row, likely=status == "likely")

    return tuple(guess(*row.split()) for row in rows)


def _add_documents(hub):
    extra = Document("languages.ttl", _IMPORT.encode())
    hub.ontologies.put(_document("ontologies/inkwell.ttl"), imports=[extra], units={"ocr.paper_width": "cm"})
    # The first of two revisions goes to the earlier ones.
    hub.ontologies.put(b"", name="papyra")
    hub.ontologies.put(_document("ontologies/papyra.ttl"), replace=True)
    rows = ("ocr text-extraction", "scan_url documentUrl", "paper_width pageWidth", "timeout timeLimit = review")
    rows += ("read_aloud speech-to-text = review", "summarize summarization < review", "text inputText")
    mappings = _guesses(hub, "inkwell", "papyra", *rows)
    suggestions = _guesses(hub, "inkwell", "papyra", "max_sentences sentenceLimit = review")
    id = hub.alignments.put("inkwell", "papyra", Alignment(mappings, suggestions=suggestions), by="review-desk").id
    hub.alignments.decide(id, semantic.mapping_id(mappings[3]), "accepted", by="review-desk")
    hub.alignments.decide(id, semantic.mapping_id(mappings[4]), "rejected", by="review-desk")
    hub.alignments.accept_likely(id, by="review-desk")
    hub.agents.put("scanner", "inkwell")
    hub.agents.put("reader", "papyra", free_text="read")
    with patch.object(agents, "token_urlsafe", return_value=SECRET.removeprefix(agents.TOKEN_PREFIX)):
        hub.tokens.create("scanner")
    hub.tokens.revoke(hub.tokens.create("reader")[0].id)


def _add_schemas(hub, rules):
    for name in ("helpdesk.json", "casefile.yaml"):
        hub.agents.put(Path(name).stem, hub.ontologies.put(_document(f"examples/joining/{name}")).name)
    mappings = _guesses(hub, "helpdesk", "casefile", "title title", "estimate_minutes estimate")
    hub.alignments.put("helpdesk", "casefile", Alignment(mappings).accept_likely(by="review-desk"), by="review-desk")
    hub.rules.put("helpdesk", "casefile", semantic.load_rules(rules))


def _add_market(hub):
    for name in ("castdeck", "earmark"):
        hub.agents.put(name, hub.ontologies.put(_document(f"ontologies/{name}.ttl")).name)
    # A job leaves a row of its own, and an alignment that the next one supersedes.
    hub.jobs.start("earmark", "castdeck")[1].result()
    rows = ("transcribe SpeechToText", "audio_length audioDuration", "quote Quotation", "turnaround turnaroundTime")
    hub.alignments.align("castdeck", "earmark")
    confirmed = Alignment(_guesses(hub, "castdeck", "earmark", *rows)).accept_likely(by="review-desk")
    hub.alignments.put("castdeck", "earmark", confirmed, by="review-desk")
    job, bid = {"type": "transcribe", "audio_length": 45}, {"type": "Quotation", "turnaroundTime": 2}
    for key in ("removed", "episode"):
        hub.boards.write("jobs", key, job, agent="castdeck")
    hub.boards.write("jobs", "fleeting", job, agent="castdeck", ttl=10)
    for id in ("awarded", "bidding"):
        hub.tasks.announce("castdeck", job, bid="quote", by="turnaround", seconds=10, id=id)
        hub.messages.dispatch(message(bid, "propose", sender="earmark", receiver="castdeck", conversation_id=id))
    hub.tasks.award("awarded")
    hub.boards.delete("jobs", "removed", agent="castdeck")
    hub.boards.limit("jobs", ["castdeck", "earmark", hub.agents.put("retired", "earmark").name])
    hub.agents.remove("retired")


def _add_forgotten_mark(hub):
    hub.boards.write("old", "note", SCAN, agent="scanner")
    hub.boards.delete("old", "note", agent="scanner")
    # Negative, so that a removal in this very millisecond is old enough.
    hub.sweep(-1)


def _add_traffic(hub):
    hub.inboxes.acknowledge("reader", hub.messages.dispatch(scan())["id"])
    hub.messages.dispatch(scan(), key="first-scan")
    hub.messages.dispatch(scan({"type": "summarize", "text": "Zoë’s café, 5 °C"}))
    hub.messages.dispatch(scan(SCAN | {"timeout": "8 kg"}), observe=True)
    hub.protocols.put(_SIGN_OFF)
    for protocol in ("fipa-request", "sign-off"):
        hub.messages.dispatch(scan(conversation_id=protocol, protocol=protocol))


def freeze(folder):
    folder.mkdir(parents=True)
    (folder / "rules.yaml").write_bytes(rules := _document("examples/joining/rules.yaml").data)
    with TemporaryDirectory() as scratch:
        with semantic.Hub(Path(scratch, "store.db"), matching={"model": None}) as hub:
            _add_documents(hub)
            _add_forgotten_mark(hub)
            _add_schemas(hub, rules)
            _add_market(hub)
            _add_traffic(hub)
            for ending in ENDINGS:
                semantic.save_alignment(hub.alignments.current("inkwell", "papyra"), folder / f"alignment.{ending}")
            lines = (
                f"{json.dumps(key)}: {json.dumps(value, ensure_ascii=False)}" for key, value in readings(hub).items()
            )
            (folder / "readings.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")
        # Without free pages, which would hold what was deleted.
        with closing(sqlite3.connect(Path(scratch, "store.db"))) as connection:
            connection.execute("VACUUM INTO ?", [str(folder / "store.db")])


if __name__ == "__main__":
    if (FROZEN / migrations.HEAD).exists():
        sys.exit(f"schema {migrations.HEAD} is frozen already; a change to it needs a migration")
    freeze(FROZEN / migrations.HEAD)
