"""What the gate delivers satisfies the receiver's schema as written, by the judgement of `jsonschema`."""

import copy
from random import Random

import jsonschema
from hypothesis import given, settings
from hypothesis import strategies as st

import semantic
from semantic.model import Alignment, Mapping, minted_namespace
from semantic.ontology import export_turtle
from tests.schemas.generated import message_schema, subschemas, value_near, varied, with_assertions


def judge(schema):
    return jsonschema.validators.validator_for(schema)(schema, format_checker=jsonschema.FormatChecker())


def gate_between(sent, received):
    """A gate on which terms of the same name are mapped, and the receiver's warnings."""
    sender = semantic.load({**sent, "title": "Job"}, name="sender")
    receiver = semantic.load({**received, "title": "Job"}, name="receiver")
    ours, theirs = minted_namespace("sender"), minted_namespace("receiver")
    mappings = [Mapping(iri, iri.replace(ours, theirs)) for iri in (*sender.concepts, *sender.properties)]
    alignment = Alignment(tuple(mapping for mapping in mappings if mapping.target in receiver))
    return semantic.Gate(sender, receiver, alignment), receiver.warnings


def delivered(gate, value):
    """The receiver's content less the key that names its concept, or None."""
    content = gate.check_content({"@type": "Job", **value}).content
    if content is None:
        return None
    naming = "@type" if "@type" in content else "type"
    return {key: member for key, member in content.items() if key != naming}


def trial(random):
    """Sends values between two versions of a schema, and gives how many were delivered."""
    sent = message_schema(random)
    received = varied(random, sent) if random.random() < 0.7 else sent
    received = with_assertions(random, received) if random.random() < 0.8 else received
    sent = received if random.random() < 0.2 else sent
    if random.random() < 0.25:
        sent, received = received, sent
    gate, _ = gate_between(sent, received)
    promised = judge(received)
    values = [value_near(random, sent, sent) for _ in range(20)]
    arrivals = [(value, content) for value in values if (content := delivered(gate, value)) is not None]
    if gate.compat(["Job"])[0].passes == "never":
        assert arrivals == []
    for value, content in arrivals:
        assert [error.message for error in promised.iter_errors(content)] == [], (sent, received, value, content)
    return len(arrivals)


@settings(max_examples=200)
@given(st.integers(0, 2**32).map(Random))
def test_what_is_delivered_satisfies_every_keyword(random):
    trial(random)


def test_the_trials_do_deliver():
    assert sum(trial(Random(seed)) for seed in range(50)) > 50 * 20 * 0.15


def spelt_out(schema):
    """The schema with our stricter reading written in, or None where a few keywords could not say it."""
    schema = copy.deepcopy(schema)
    for place in subschemas(schema):
        if place.keys() & {"allOf", "unevaluatedProperties", "prefixItems"} or ("$ref" in place and len(place) > 1):
            return None
        if "properties" in place:
            place["type"] = "object"
        if place.get("properties"):
            place.setdefault("additionalProperties", False)
    return {"additionalProperties": False, **schema}


@settings(max_examples=200)
@given(st.integers(0, 2**32).map(Random))
def test_what_is_valid_is_delivered_unchanged(random):
    while True:
        schema = spelt_out(message_schema(random))
        if schema is not None:
            gate, warnings = gate_between(schema, schema)
            if not warnings:
                break
    for value in (value_near(random, schema, schema) for _ in range(20)):
        # Beside `@type`, a `type` that the concept does not declare is no field.
        if judge(schema).is_valid(value) and ("type" in schema["properties"] or "type" not in value):
            assert delivered(gate, value) == value, (schema, gate.check_content({"@type": "Job", **value}).problems)


@settings(max_examples=60)
@given(st.integers(0, 2**32).map(Random))
def test_any_schema_loads_back_equal_from_owl(random):
    ontology = semantic.load(with_assertions(random, message_schema(random)), name="vendor")
    assert semantic.load(export_turtle(ontology).encode(), name="vendor") == ontology
