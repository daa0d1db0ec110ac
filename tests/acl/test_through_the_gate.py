"""Content as JADE and pykqml write it is judged like any other."""

import pytest

import semantic
from semantic.acl import read_message
from semantic.acl.s_expressions import FIPA
from tests.support import turtle

ONTOLOGY = """
:ocr a owl:Class . :Document a owl:Class .
:timeout a owl:DatatypeProperty ; rdfs:domain :ocr ; rdfs:range xsd:decimal ; schema:unitText "s" .
:deskew a owl:DatatypeProperty ; rdfs:domain :ocr ; rdfs:range xsd:boolean .
:languages a owl:DatatypeProperty ; rdfs:domain :ocr ; rdfs:range xsd:string .
:source a owl:ObjectProperty ; rdfs:domain :ocr ; rdfs:range :Document .
:type a owl:DatatypeProperty ; rdfs:domain :Document ; rdfs:range xsd:string .
:scanned a owl:DatatypeProperty ; rdfs:domain :Document ; rdfs:range xsd:dateTime .
"""
FRAME = (
    '(ocr :timeout "2 min" :deskew true :languages (sequence en de) :source (Document :scanned 20300101T120000250Z))'
)


def jade(frame):
    content = FIPA.quote(f"((action (agent-identifier :name b :addresses (sequence http://example.org/acc)) {frame}))")
    agents = ":sender ( agent-identifier :name a )\n :receiver (set ( agent-identifier :name b ) )"
    return f"(REQUEST\n {agents}\n :content {content} )"


def judge(text):
    ontology = turtle("documents", ONTOLOGY)
    return semantic.Gate(ontology, ontology, semantic.Alignment()).check(read_message(text, None, lambda _: ontology))


@pytest.mark.parametrize(
    "text", [jade(FRAME), f"(achieve :sender a :receiver b :content {FRAME.replace('(ocr :timeout', '(OCR :TIMEOUT')})"]
)
def test_a_typical_frame_passes(text):
    assert judge(text).content == {
        "type": "ocr",
        "timeout": 120,
        "deskew": True,
        "languages": ["en", "de"],
        "source": {"@type": "Document", "scanned": "2030-01-01T12:00:00.250Z"},
    }


@pytest.mark.parametrize(
    ("frame", "code"),
    [('(ocr :timeout "8 kg")', "unit-mismatch"), ("(not (ocr))", "unknown-concept"), ("(ocr 5)", "unknown-field")],
)
def test_a_wrong_frame_is_rejected(frame, code):
    assert [problem.code for problem in judge(jade(frame)).problems] == [code]
