"""Small gates for tests: two tools whose fields are given as JSON Schema."""

import json

import semantic
from semantic.model import Alignment, Mapping
from tests.support import message

TEXT, INTEGER, NUMBER = {"type": "string"}, {"type": "integer"}, {"type": "number"}


def record(required=(), **properties):
    return {"type": "object", "properties": properties, "required": list(required), "additionalProperties": False}


def array(items, **more):
    return {"type": "array", "items": items, **more}


def measured(unit, kind="number", **more):
    return {"type": kind, "x-unit": unit, **more}


def tool(vendor, schema, name="act"):
    return semantic.load({"tools": [{"name": name, "inputSchema": schema}]}, name=vendor)


def by_name(source, target, renames=None):
    """Accepts each pair of terms with one wire name, or with the names in `renames`."""
    terms = [[*side.concepts.values(), *side.properties.values()] for side in (source, target)]
    wanted = renames or {}
    pairs = [(a, b) for a in terms[0] for b in terms[1] if type(a) is type(b) and wanted.get(a.name, a.name) == b.name]
    return Alignment(tuple(Mapping(a.iri, b.iri) for a, b in pairs))


def gate_for(sender, receiver, rules=None, renames=None):
    source, target = tool("ours", sender), tool("theirs", receiver)
    entry = [{"from": "act", "to": "act", "rules": rules}]
    loaded = semantic.load_rules(json.dumps(entry).encode()) if rules else None
    return semantic.Gate(source, target, by_name(source, target, renames), loaded)


def outcome(gate, content):
    """What is delivered, less its type; or else the problems as {path: code}."""
    verdict = gate.check(message({"type": "act", **content}))
    if verdict.status == "rejected":
        assert verdict.content is None
        return Rejected({problem.path: problem.code for problem in verdict.problems})
    return {key: value for key, value in verdict.content.items() if key != "type"}


class Rejected:
    def __init__(self, problems):
        self.problems = problems

    def __eq__(self, other):
        return isinstance(other, Rejected) and self.problems == other.problems

    def __repr__(self):
        return f"Rejected({self.problems})"
