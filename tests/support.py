"""What tests in several folders need."""

import os
import sys
from datetime import datetime
from pathlib import Path

import pytest

import semantic

SHARED = Path(__file__).resolve().parents[2] / "shared"

PREFIXES = """
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix qudt: <http://qudt.org/schema/qudt/> . @prefix unit: <http://qudt.org/vocab/unit/> .
@prefix sh: <http://www.w3.org/ns/shacl#> . @prefix schema: <https://schema.org/> .
"""


def need(present, what):
    """Skips where something optional is absent, except in CI, which must have it all."""
    if present:
        return
    if os.environ.get("CI"):
        pytest.fail(f"needs {what}")
    pytest.skip(f"needs {what}", allow_module_level=True)


def turtle(name, body):
    """An ontology from Turtle in which `:` is https://example.org/NAME#."""
    return semantic.load(f"@prefix : <https://example.org/{name}#> .{PREFIXES}{body}".encode(), name=name)


def message(content, performative="request", **parameters):
    return {"performative": performative, "sender": "a", "receiver": "b", "content": content, **parameters}


def refused(code, call, *arguments, **options):
    """The error that the call raises, which must have this code."""
    with pytest.raises(semantic.SemanticError) as caught:
        call(*arguments, **options)
    assert caught.value.code == code, caught.value
    return caught.value


def shift_clock(monkeypatch, shift):
    """The service, in this process, lives that much later than now."""

    class Shifted(datetime):
        @classmethod
        def now(cls, tz=None):
            return datetime.now(tz) + shift

    for name, module in list(sys.modules.items()):
        if name.startswith("semantic.service.") and hasattr(module, "datetime"):
            monkeypatch.setattr(module, "datetime", Shifted)
