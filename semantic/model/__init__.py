"""Frozen values that every layer shares. No RDF, files or network."""

from typing import TYPE_CHECKING

from semantic._util.lazy import lazy_exports

from .alignment import Alignment, Mapping, Method, Relation, Status, Temperature
from .assertions import SchemaAssertion
from .ontology import MINTED, Concept, Direction, Fault, Field, OneWay, Ontology, Property, Term, Text, minted_namespace
from .patterns import Dialect, Pattern
from .unenforceable import Unenforceable
from .values import ANY, Bound, Choice, FieldUnit, Json, Kind, Place, Scalar, Tag, UnitBasis, ValueType

if TYPE_CHECKING:
    from .rules import Rule, RuleEntry, Rules
    from .secrets import Secret
    from .verdict import Change, Problem, Verdict
else:
    __getattr__ = lazy_exports(
        __name__, {"rules": "Rule RuleEntry Rules", "secrets": "Secret", "verdict": "Change Problem Verdict"}
    )

__all__ = [
    "ANY",
    "MINTED",
    "Alignment",
    "Bound",
    "Change",
    "Choice",
    "Concept",
    "Dialect",
    "Direction",
    "Fault",
    "Field",
    "FieldUnit",
    "Json",
    "Kind",
    "Mapping",
    "Method",
    "OneWay",
    "Ontology",
    "Pattern",
    "Place",
    "Problem",
    "Property",
    "Relation",
    "Rule",
    "RuleEntry",
    "Rules",
    "Scalar",
    "SchemaAssertion",
    "Secret",
    "Status",
    "Tag",
    "Temperature",
    "Term",
    "Text",
    "Unenforceable",
    "UnitBasis",
    "ValueType",
    "Verdict",
    "minted_namespace",
]
