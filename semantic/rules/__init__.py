"""The rule language: its kinds of rule, and its file. It knows no ontology; the gate binds rules to a pair."""

from .kinds import PLAIN_MOVE, TEXT, DropRule, RuleKind
from .modifiers import Condition, Operand, Rounding, TimeFormat
from .rules_file import load_rules, rules_schema

__all__ = [
    "PLAIN_MOVE",
    "TEXT",
    "Condition",
    "DropRule",
    "Operand",
    "Rounding",
    "RuleKind",
    "TimeFormat",
    "load_rules",
    "rules_schema",
]
