"""Refuses a value whose parts the two sides' descriptions put in different orders."""

from semantic.model import Kind
from semantic.units.guessing.layouts import rival_layouts

from .context import CompileContext
from .field_spec import FieldSpec

_STARTS_WITH_A_DATE = ("date", "zoned-date", "date-time", "local-date-time")


def layout_clash(sender: FieldSpec, receiver: FieldSpec, context: CompileContext) -> str | None:
    """Why the value may not cross as it stands. A rule that rewrites it, or moves its items, settles that."""
    if context.cursors or (context.rule and (context.rule.interprets or context.rule.computes)):
        return None
    if receiver.kind is Kind.ANY:
        receiver = receiver.narrowed(sender.kind)
    if sender.kind is not receiver.kind:
        return None
    own, theirs = _wording(sender), _wording(receiver)
    rivals = rival_layouts(own, theirs) if own and theirs else None
    return rivals and (
        f"{sender} is written “{rivals[0]}”, and {receiver} “{rivals[1]}”;"
        " give it a rule with from_format and to_format, or rules that move its parts"
    )


def _wording(spec: FieldSpec) -> str:
    """What says how its parts are ordered: its format, or else its description."""
    if spec.kind is Kind.TEXT and spec.type.format in _STARTS_WITH_A_DATE:
        return "YYYY-MM-DD"
    return spec.hints.openings if _has_parts(spec) else ""


def _has_parts(spec: FieldSpec) -> bool:
    element = spec.type.element
    if spec.kind is Kind.LIST:
        return all(each.is_numeric or each.kind is Kind.ANY for each in element.options or (element,))
    return spec.kind is Kind.TEXT and not spec.type.format and spec.type.choices is None
