"""Lets agents from different vendors understand each other, or says exactly why they can't.

The public interface is the names in `__all__`, with the members that docs/python.md lists. Each name is imported on
first use, so that start-up stays quick.
"""

from typing import TYPE_CHECKING

from ._util import installation
from ._util.lazy import lazy_exports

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
        Unenforceable,
        Verdict,
    )
    from .ontology import load
    from .ontology.changes import TermChange
    from .registry_responses import HistoryEntry, StoredOntology, VersionChanges, Written
    from .responses import Agent, RejectedError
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
    "model.unenforceable": "Unenforceable",
    "ontology": "load",
    "ontology.changes": "TermChange",
    "registry_responses": "HistoryEntry StoredOntology VersionChanges Written",
    "responses": "Agent RejectedError",
    "rules": "load_rules",
    "service": "Hub ImportedAlignment StoredAlignment Token mapping_id",
    "translator": "Pair load_pair",
    "units": "convert",
}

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
    "TermChange",
    "Token",
    "Unenforceable",
    "Verdict",
    "VersionChanges",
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
__getattr__ = lazy_exports(__name__, _NAMES_BY_MODULE)


def __dir__() -> list[str]:
    return __all__
