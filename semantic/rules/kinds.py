"""Lists the kinds of rule. Each class is all that the parser, the schema, the gate and `compat` know of one."""

from .encoding_kinds import DecodeRule, EncodeRule, FromPairsRule, ToPairsRule
from .rule_kind import FieldMoveRule, RuleKind
from .text_kinds import JoinRule, ParseRule, SplitRule, TemplateRule
from .value_kinds import (
    ComputeRule,
    ConstantRule,
    DropRule,
    EnvironmentRule,
    FirstPresentRule,
    LookupRule,
    NumberingRule,
    RejectRule,
)

KINDS: tuple[type[RuleKind], ...] = (
    *(DropRule, ConstantRule, EnvironmentRule, NumberingRule, FirstPresentRule, LookupRule, ComputeRule),
    RejectRule,
    *(TemplateRule, JoinRule, ParseRule, SplitRule),
    *(EncodeRule, DecodeRule, ToPairsRule, FromPairsRule),
    FieldMoveRule,
)
"""A rule is of the first kind whose marker it has, and else a move."""
