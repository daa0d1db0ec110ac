"""Finds the rule that cuts one text into pieces, and parses each into an item of a list."""

from functools import partial

from semantic.model import Json
from semantic.model.pointers import NEW_LAST, Pointer, format_pointer
from semantic.rules import ABSENT as NOT_SENT
from semantic.rules import RuleKind
from semantic.rules.templates import split_outside_quotes

from .conditions import Conditions
from .program import LearntRule, Program
from .scopes import Input, mapped, rows_where
from .text_candidates import SEPARATORS, form_of, named, parts_of, rule_of, templates_of, usual_forms
from .values import ABSENT, is_code, same


def parsed_items(conditions: Conditions, target: Pointer, lists: list[list[Json]]) -> Program | None:
    if not all(isinstance(item, dict) for items in lists for item in items):
        return None
    for source in conditions.scope.inputs:
        if all(
            isinstance(text, str) if items else text is ABSENT for text, items in zip(source.column, lists, strict=True)
        ):
            for separator in SEPARATORS:
                if keys := _parse(source, separator, (*target, NEW_LAST), lists):
                    when = (*conditions.scope.when, *source.when)
                    return Program([LearntRule((source.pointer,), target, keys, when, rows_where(lists), True)])
    return None


def _parse(source: Input, separator: str, item: Pointer, lists: list[list[Json]]) -> dict[str, Json] | None:
    cut = [(split_outside_quotes(text, separator), own) for text, own in zip(source.column, lists, strict=True) if own]
    if any(len(pieces) != len(items) for pieces, items in cut):
        return None
    pairs = [pair for pieces, items in cut for pair in zip(pieces, items, strict=True)]
    constants = {
        key: value
        for key, value in pairs[0][1].items()
        if is_code(value) and all(same(members.get(key, ABSENT), value) for _, members in pairs)
    }
    varying = [(piece, [((*item, k), v) for k, v in members.items() if k not in constants]) for piece, members in pairs]
    if not (forms := usual_forms(form_of(piece, members) for piece, members in varying)):
        return None
    names = named(pointer for form in forms for pointer in parts_of(form))
    keys = {"to": {name: format_pointer(pointer) for pointer, name in names.items()}, "split": separator}
    keys |= {"parse": templates_of(forms, names), "quote": True} | ({"beside": constants} if constants else {})
    rule = rule_of({"from": "/text", **keys})
    outputs = mapped(source.column, partial(_items, rule, [pointer[-1] for pointer in names], constants))
    return keys if all(same(got, items) for got, items in zip(outputs, lists, strict=True) if items) else None


def _items(rule: RuleKind | None, keys: list[str], constants: dict[str, Json], text: str) -> list[Json]:
    parts = rule.evaluate([text]) if rule else []
    rows = (zip(keys, parts[first:], strict=False) for first in range(0, len(parts), len(keys)))
    return [{key: part for key, part in row if part is not NOT_SENT} | constants for row in rows]
