"""What the tests of protobuf, Avro, GraphQL and AsyncAPI share."""

import json

import semantic
from semantic.model import Alignment
from semantic.ontology import example_content, export_turtle
from tests.gate.pairs import Rejected, by_name


def document(name, content):
    return semantic.Document(name, (content if isinstance(content, str) else json.dumps(content, indent=1)).encode())


def sent(source, name, fields, target=None, renames=None, rules=None):
    """What arrives, or the problems. Without a target, the source is also the receiver."""
    alignment = by_name(source, target, renames) if target else Alignment()
    loaded = semantic.load_rules(json.dumps(rules).encode()) if rules else None
    verdict = semantic.Gate(source, target or source, alignment, loaded).check_fields(name, fields)
    return Rejected({each.path: each.code for each in verdict.problems}) if verdict.problems else verdict.content


def passing_examples(ontology):
    """Each message's example without its name, once it has passed unchanged and the ontology has survived an export."""
    assert semantic.load(export_turtle(ontology).encode(), name=ontology.name) == ontology
    gate, examples = semantic.Gate(ontology, ontology, Alignment()), {}
    for concept in (each for each in ontology.concepts.values() if each.is_message):
        content = example_content(ontology, concept)
        verdict = gate.check_content(content)
        assert verdict.status == "accepted", (content, verdict)
        examples[concept.name] = {key: value for key, value in content.items() if key != concept.type_key}
    return examples


def reply_of(ontology, name):
    return ontology.concepts[ontology.named(name)[0].reply].name
