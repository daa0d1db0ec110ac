"""The rule language: its kinds of rule, and its file. It knows no ontology; the gate binds rules to a pair."""

from .kinds import PLAIN_MOVE, TEXT, RuleKind
from .modifiers import Operand, Rounding, TimeFormat
from .rules_file import load_rules, rules_schema

__all__ = ["PLAIN_MOVE", "TEXT", "Operand", "Rounding", "RuleKind", "TimeFormat", "load_rules", "rules_schema"]
