"""Lets agents from different vendors understand each other, or says exactly why they can't.

The public interface is the names in `__all__`, with the members that docs/python.md lists. Each name is imported on
first use, so that start-up stays quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from ._util import installation

if TYPE_CHECKING:
    from ._util.document import Document
    from .alignment_files import load_alignment, save_alignment
    from .errors import SemanticError
    from .gate import Compatibility, Gate
    from .intent import Found, find
    from .learning import learn
    from .matching import align
    from .model import (
        Alignment,
        Change,
        Concept,
        Field,
        Mapping,
        Ontology,
        Problem,
        Relation,
        Rules,
        Status,
        Temperature,
        Verdict,
    )
    from .ontology import load
    from .responses import Agent, HistoryEntry, RejectedError, StoredOntology, Written
    from .rules import load_rules
    from .service import Hub, ImportedAlignment, StoredAlignment, Token, mapping_id
    from .translator import Pair, load_pair
    from .units import convert

_NAMES_BY_MODULE = {
    "_util.document": "Document",
    "alignment_files": "load_alignment save_alignment",
    "errors": "SemanticError",
    "gate": "Compatibility Gate",
    "intent": "Found find",
    "learning": "learn",
    "matching": "align",
    "model": "Alignment Change Concept Field Mapping Ontology Problem Relation Rules Status Temperature Verdict",
    "ontology": "load",
    "responses": "Agent HistoryEntry RejectedError StoredOntology Written",
    "rules": "load_rules",
    "service": "Hub ImportedAlignment StoredAlignment Token mapping_id",
    "translator": "Pair load_pair",
    "units": "convert",
}
_HOMES = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names.split()}

__all__ = [
    "Agent",
    "Alignment",
    "Change",
    "Compatibility",
    "Concept",
    "Document",
    "Field",
    "Found",
    "Gate",
    "HistoryEntry",
    "Hub",
    "ImportedAlignment",
    "Mapping",
    "Ontology",
    "Pair",
    "Problem",
    "RejectedError",
    "Relation",
    "Rules",
    "SemanticError",
    "Status",
    "StoredAlignment",
    "StoredOntology",
    "Temperature",
    "Token",
    "Verdict",
    "Written",
    "align",
    "convert",
    "find",
    "learn",
    "load",
    "load_alignment",
    "load_pair",
    "load_rules",
    "mapping_id",
    "save_alignment",
]

installation.find_sibling_folders()


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f".{_HOMES[name]}", __name__), name)
    return value


def __dir__() -> list[str]:
    return __all__
