"""A world is one kind of difference at one place in a message: two schemas, an alignment, rules and messages."""

import json
import os
import random
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

import pytest

import semantic
from tests.laws.kinds import KINDS, TEXT
from tests.laws.rule_kinds import Unquoted
from tests.laws.values import alike
from tests.laws.vendors import array, json_schema, record, turtle

SCALE = int(os.environ.get("SEMANTIC_LAWS_SCALE", "1"))
MESSAGES = 20
WRITERS = {"json": json_schema, "owl": turtle}


@dataclass(frozen=True)
class Place:
    """Where a record stands in a message, and how the rules reach it."""

    language: str
    within: str = ""  # "/part" or "/part/*" of a message that holds the record
    pointed_at: bool = False  # the rules are in the holder's entry, not in the record's own
    subclass_row: str | None = None  # the record names a subclass that adds nothing, and has this row or none


PLACES = {
    "tool": Place("json"),
    "class": Place("owl"),
    "nested": Place("json", "/part"),
    "listed": Place("owl", "/part/*"),
    "pointed-at": Place("json", "/part/*", pointed_at=True),
    "fallback": Place("owl", subclass_row=""),
    "narrower": Place("owl", subclass_row="Special < Record"),
    "nested-subclass": Place("owl", "/part", subclass_row="Special < Record"),
}


@cache
def places_of(kind):
    """The places that can hold a kind, less those that would add nothing to it."""
    make, only = KINDS[kind]
    sample = make(random.Random(0))

    def suits(place):
        if place.subclass_row is not None or place.pointed_at:
            return sample.rules and not sample.ours.classes
        return sample.rules or sample.ours.classes or not place.within or place.language == "owl"

    return [name for name, place in PLACES.items() if only in (None, place.language) and suits(place)]


def yaml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{yaml(key)}: {yaml(each)}" for key, each in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(map(yaml, value)) + "]"
    return value if isinstance(value, Unquoted) else json.dumps(value)


def under(prefix, rule):
    """A rule with its pointers moved below a prefix."""

    def moved(pointer):
        if isinstance(pointer, dict):
            return {prefix + key: value for key, value in pointer.items()}
        return [prefix + each for each in pointer] if isinstance(pointer, list) else prefix + pointer

    lookup = {"lookup": {key: prefix + each for key, each in rule["lookup"].items()}} if "lookup" in rule else {}
    return rule | {key: moved(rule[key]) for key in ("from", "to", "when", "unless", "differ") if key in rule} | lookup


def iri(ontology, name):
    terms = [term for concept in ontology.concepts.values() for term in (concept, *concept.fields)]
    return next(term.iri for term in terms if term.name == name)


def alignment_of(source, target, rows):
    def mapping(our, relation, their, status="accepted"):
        confidence = 0.8 if status == "review" else 1.0
        ends = iri(source, our), iri(target, their)
        return semantic.Mapping(*ends, semantic.Relation(relation), confidence, semantic.Status(status))

    return semantic.Alignment(tuple(mapping(*row.split()) for row in rows), source.name, target.name)


class Vendor:
    """One side of a world. Each of its records also has a `note`, which no rule touches."""

    def __init__(self, name, side, place, concept, holder, classes):
        self.name, self.side, self.place, self.concept = name, side, place, concept
        self.schema, self.top = record(**side.fields, note=TEXT), concept
        if place.within:
            part = {"$ref": f"#/$defs/{concept}"}
            part = array(part) if place.within.endswith("*") else part
            self.schema, self.top = record(part=part) | {"$defs": {concept: self.schema}}, holder
        self.document = WRITERS[place.language](name, self.top, self.schema, side.classes | classes)
        self.ontology = semantic.load(self.document)

    def content(self, fields):
        if self.place.subclass_row is not None:
            fields = {"@type": "Special"} | fields
        if self.place.within:
            return {"type": self.top, "part": [fields] if self.place.within.endswith("*") else fields}
        return {"type": fields.get("@type", self.top)} | {key: fields[key] for key in fields if key != "@type"}

    def read(self, content):
        """What content means to this vendor."""
        try:
            fields = content.get("part", {}) if self.place.within else content
            (fields,) = fields if isinstance(fields, list) else [fields]
            fields = dict(fields)
            name = fields.pop("type", None) or fields.pop("@type", None)
            return self.side.read(fields | ({"@type": name} if name in self.side.classes else {}))
        except (AttributeError, KeyError, TypeError, ValueError):
            return Unreadable()


class Unreadable:
    """The meaning of content that its vendor could not have written. It is like no other."""

    def __repr__(self):
        return "nothing that it can read"


class World:
    def __init__(self, kind, place, seed):
        rng, self.place = random.Random(f"{kind} {place} {seed}"), PLACES[place]
        self.kind, self.title = KINDS[kind][0](rng), f"{kind} at {place}, seed {seed}"
        special = {} if self.place.subclass_row is None else {"Special": "rdfs:subClassOf :Entry"}
        tag = f"{rng.getrandbits(32):08x}"
        self.ours = Vendor(f"ours{tag}", self.kind.ours, self.place, "Entry", "Batch", special)
        self.theirs = Vendor(f"theirs{tag}", self.kind.theirs, self.place, "Record", "Bundle", {})
        self.rows = ["Entry = Record", "note = note", *self.kind.rows, *filter(None, [self.place.subclass_row])]
        self.rows += ["Batch = Bundle", "part = part"] if self.place.within else []
        self.alignment = alignment_of(self.ours.ontology, self.theirs.ontology, self.rows)
        self.rules = self._rules(self.ours, self.theirs, self.kind.rules)
        self.back_rules = self._rules(self.theirs, self.ours, self.kind.back)
        drawn = [self.kind.draw() for _ in range(MESSAGES)]
        self.records = [each if isinstance(each, list) else [each] for each in drawn]
        self.messages = [[self.ours.content(fields | {"note": "n"}) for fields in each] for each in self.records]
        self.sent = {repr(sent): sent for spellings in self.messages for sent in spellings}

    def _rules(self, source, target, rules):
        if not rules:
            return ""
        if self.place.pointed_at:
            return yaml([{"from": source.top, "to": target.top, "rules": [under(self.place.within, r) for r in rules]}])
        return yaml([{"from": source.concept, "to": target.concept, "rules": rules}])

    @cached_property
    def gate(self):
        """None where the rules are refused, which rejects every message."""
        try:
            return semantic.Gate(self.ours.ontology, self.theirs.ontology, self.alignment, load_rules(self.rules))
        except semantic.SemanticError:
            return None

    @cached_property
    def crossings(self):
        """For each message, what each of its spellings is sent and delivered as, if it is."""
        results = {key: deliver(self.gate, sent) for key, sent in self.sent.items()}
        crossed = [[(sent, results[repr(sent)]) for sent in spellings] for spellings in self.messages]
        return [[(sent, got) for sent, got in each if got is not None] for each in crossed]

    @cached_property
    def delivered(self):
        return list({repr(sent): (sent, got) for each in self.crossings for sent, got in each}.values())

    def meant(self, content):
        """What one of our messages means, but for what a rule plainly lets go."""
        meaning = self.ours.read(content)
        return meaning if isinstance(meaning, Unreadable) else self.kind.keeps(meaning)

    def alike(self, one, other):
        return alike(one, other, self.kind.tolerance)

    def keeps_meaning(self, sent, got):
        meaning = self.ours.read(sent)
        is_read = not isinstance(meaning, Unreadable)
        return is_read and self.alike((self.kind.arrives or self.kind.keeps)(meaning), self.theirs.read(got))

    def __str__(self):
        schemas = [f"{each.name}: {each.side.fields} {each.side.classes or ''}" for each in (self.ours, self.theirs)]
        return "\n".join(
            [self.title, *schemas, f"rows: {self.rows}", f"rules: {self.rules}", f"back: {self.back_rules}"]
        )


def load_rules(text):
    return semantic.load_rules(semantic.Document("rules.yaml", f"---\n{text}".encode())) if text else semantic.Rules()


def envelope(content, sender="a", receiver="b", performative="request", **more):
    return {"performative": performative, "sender": sender, "receiver": receiver, "content": content, **more}


def deliver(gate, content):
    return gate.check(envelope(content)).content if gate else None


_world = lru_cache(maxsize=1024)(World)


def worlds(kind, place):
    return (_world(kind, place, seed) for seed in range(SCALE))


def hold(breaches, world=""):
    """Fails with the shortest of the breaches, if there are any."""
    found = sorted(set(breaches), key=lambda breach: (len(breach), breach))
    if found:
        pytest.fail("\n".join([*found[:3], f"in {world}"]), pytrace=False)
