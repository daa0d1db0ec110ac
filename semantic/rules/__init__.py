"""The rule language: its kinds of rule, and its file. It knows no ontology; the gate binds rules to a pair."""

from .conditions import Comparison, Condition
from .operand import Operand
from .rounding import Rounding
from .rule_kind import ABSENT, EXACT_MOVE, PLAIN_MOVE, TEXT, FieldMoveRule, RuleKind
from .rules_file import load_rules, rules_schema, with_example
from .tables import ValueTable
from .times import TimeFormat
from .value_kinds import ComputeRule, ConstantRule, DropRule, EnvironmentRule, LookupRule, RejectRule

__all__ = [
    "ABSENT",
    "EXACT_MOVE",
    "PLAIN_MOVE",
    "TEXT",
    "Comparison",
    "ComputeRule",
    "Condition",
    "ConstantRule",
    "DropRule",
    "EnvironmentRule",
    "FieldMoveRule",
    "LookupRule",
    "Operand",
    "RejectRule",
    "Rounding",
    "RuleKind",
    "TimeFormat",
    "ValueTable",
    "load_rules",
    "rules_schema",
    "with_example",
]
