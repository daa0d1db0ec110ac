"""The gaps that only a rule can close, and the rules with which a reviewer closes them."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass
from typing import TypeAlias

from rapidfuzz import fuzz

from semantic._util.json_codec import read_json
from semantic.drafting.entry_draft import OTHER_WAY, DraftedRule
from semantic.drafting.field_paths import FieldPath, field_paths
from semantic.drafting.operation_rules import OperationRules
from semantic.errors import Code, SemanticError
from semantic.model import Concept, Json, Kind
from semantic.model.operation_rows import types_within
from semantic.model.pointers import EACH, Pointer, field_names, format_pointer, parse_pointer

from .pair_view import Option
from .sheets import LineRole, Sheet, SheetLine

NewRules: TypeAlias = list[dict[str, Json]]


@dataclass(frozen=True, slots=True)
class SheetGaps:
    sheet: Sheet
    owner: OperationRules

    @classmethod
    def of(cls, sheet: Sheet, operation: Concept) -> SheetGaps | None:
        """None until the two operations are confirmed."""
        owner = OperationRules.of(sheet.view.pair, operation, reply=sheet.view.backward)
        return cls(sheet, owner) if owner and owner.is_confirmed else None

    def needed_lines(self) -> list[SheetLine]:
        needed = {gap.keys["to"] for gap in self.owner.gaps if "value" in gap.keys}
        places = (each for each in field_paths(*self.owner.end) if each.pointer() in needed)
        return [SheetLine(LineRole.NEEDED, _option(each, each.pointer()), {}, depth=1) for each in places]

    def is_open(self, line: SheetLine) -> bool:
        if line.role is LineRole.NEEDED or line.ruled:
            return not line.ruled
        if line.is_settled:
            return self.drafted(line) is not None
        # Rules may take an object apart, and leave nothing of it to decide.
        return any(names[: len(_names(line))] == _names(line) for gap in self.owner.gaps for names in _read(gap))

    def drafted(self, line: SheetLine) -> DraftedRule | None:
        """The rule that would settle the line, where accepting its row would not."""
        for gap in self.owner.gaps:
            if line.role is LineRole.NEEDED:
                if OTHER_WAY in gap.notes and gap.keys["to"] == line.own.iri:
                    return gap
            elif line.role is LineRole.FIELD and OTHER_WAY not in gap.notes:
                is_inside = line.counterpart is None and any(
                    each[: len(line.chain)] == _names(line) for each in _read(gap)
                )
                if (_read(gap) == [_names(line)] or is_inside) and self._says_more_than(gap, line):
                    return gap
        return None

    def _says_more_than(self, gap: DraftedRule, line: SheetLine) -> bool:
        if "drop" in gap.keys:
            return _read(gap) != [_names(line)] or line.counterpart is not None
        is_carried = line.counterpart and len(field_names(parse_pointer(gap.keys["to"]))) == len(line.chain)
        return len(gap.keys) > 2 or not is_carried

    def drop(self, line: SheetLine) -> NewRules:
        return (
            [{"from": format_pointer(line.path), "drop": True}]
            if line.role is LineRole.FIELD and not line.ruled
            else []
        )

    def drop_unmatched(self) -> NewRules:
        return unmatched_drops(self.owner)

    def places(self, like: SheetLine | None = None) -> list[Option]:
        """The receiver's, by their pointers. For a field that is to move, the most alike come first."""
        stars = like.path.count(EACH) if like else 0
        places = [_option(each, each.pointer(min(stars, each.lists_above))) for each in field_paths(*self.owner.end)]
        if like:
            places.sort(key=lambda each: -fuzz.ratio(like.own.name, each.name.rpartition("/")[2]))
        return places


def unmatched_drops(owner: OperationRules) -> NewRules:
    """For the fields that have neither a mapping nor a guess, and for credentials."""
    return [gap.keys for gap in owner.gaps if "drop" in gap.keys]


def drafted_rule(owner: OperationRules, pointer: str) -> DraftedRule | None:
    """The one that is marked for a field of the sender, else that which fills one of the receiver's.

    None where rules settle the field already.
    """
    names = field_names(parse_pointer(pointer))
    reading = (gap for gap in owner.gaps if _read(gap) == [names] and OTHER_WAY not in gap.notes)
    filling = (gap for gap in owner.gaps if OTHER_WAY in gap.notes and gap.keys["to"] == pointer)
    gap = next(reading, None) or next(filling, None)
    if gap is None and (names in owner.read.fields or names in owner.filled.fields):
        return None
    if gap is None:
        raise SemanticError(Code.BAD_USAGE, f"no rule is drafted for {pointer}; the GAP lines list those that are")
    return gap


def constant_rule(owner: OperationRules, pointer: str, typed: str) -> dict[str, Json]:
    """What was typed is JSON where the field takes that kind of value, and else text."""
    names = field_names(parse_pointer(pointer))
    place = next((each for each in field_paths(*owner.end) if each.names == names), None)
    value: Json = typed
    with suppress(SemanticError):
        value = read_json(typed)
    if place and not isinstance(value, str):
        types = [each for each in types_within(place.field.value) if each.kind is not Kind.UNION]
        takes_null = value is None and any(each.nullable for each in types_within(place.field.value))
        if all(each.kind is Kind.TEXT for each in types) and not takes_null:
            value = typed
    return {"to": pointer, "value": value}


def _option(place: FieldPath, pointer: str) -> Option:
    return Option(pointer, pointer, place.description, place.field)


def _names(line: SheetLine) -> Pointer:
    return field_names(line.path)


def _read(gap: DraftedRule) -> list[Pointer]:
    sources = gap.keys.get("from", [])
    return [field_names(parse_pointer(each)) for each in (sources if isinstance(sources, list) else [sources])]
