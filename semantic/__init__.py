"""Lets agents from different vendors understand each other, or says exactly why they can't.

The names in `__all__` are the public interface. Each is imported on first use, so that start-up stays quick.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .errors import SemanticError
    from .formats import load_alignment, load_rules, save_alignment
    from .gate import Gate
    from .matching import align, find
    from .model import Alignment, Mapping, Ontology, Rules, Verdict
    from .ontology import load
    from .service import Hub
    from .units import convert

_HOMES = {
    "Alignment": "model",
    "Gate": "gate",
    "Hub": "service",
    "Mapping": "model",
    "Ontology": "model",
    "Rules": "model",
    "SemanticError": "errors",
    "Verdict": "model",
    "align": "matching",
    "convert": "units",
    "find": "matching",
    "load": "ontology",
    "load_alignment": "formats",
    "load_rules": "formats",
    "save_alignment": "formats",
}

__all__ = [
    "Alignment",
    "Gate",
    "Hub",
    "Mapping",
    "Ontology",
    "Rules",
    "SemanticError",
    "Verdict",
    "align",
    "convert",
    "find",
    "load",
    "load_alignment",
    "load_rules",
    "save_alignment",
]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f".{_HOMES[name]}", __name__), name)
    return value


def __dir__() -> list[str]:
    return __all__
