"""Finds the fields that say what a number is counted in: its currency, its unit or its scale."""

import re
from collections.abc import Iterator
from typing import Literal, TypeAlias

from semantic import units
from semantic.errors import Code, SemanticError
from semantic.model import Concept, Field, Kind, Ontology
from semantic.model.content_terms import field_named
from semantic.model.pointers import Pointer
from semantic.model.values import UnitBasis
from semantic.units.guessing.labels import labelled_by
from semantic.units.guessing.unit_hints import words_of

LabelKind: TypeAlias = Literal["currency", "unit", "scale"]

_NAMES: dict[LabelKind, re.Pattern[str]] = {
    "currency": re.compile(r"\b(?:currency|ccy|curr?|denomination|iso ?4217)\b(?! (?:rate|amount|value))"),
    "unit": re.compile(
        r"\b(?:units?|uom|measure|per|basis)(?: of measure(?:ment)?)?(?: (?:code|text|name|type|id|symbol))?$"
    ),
    "scale": re.compile(r"\b(?:scale|exponent|decimals|decimal places|divisor|multiplier)$"),
}
_DESCRIPTIONS: dict[LabelKind, re.Pattern[str]] = {
    "currency": re.compile(r"(?i)\biso[ -]?4217\b|^(?:\w+ ){0,2}currency\b"),
    "unit": re.compile(r"(?i)^(?:\w+ ){0,2}units? (?:of|for|in which)\b"),
}


def label_kind(field: Field) -> LabelKind | None:
    """By its name, or by choices that are all units or currencies."""
    value, name = field.value.element, " ".join(_words(field.name))
    if value.concept or value.kind in (Kind.BOOLEAN, Kind.OBJECT):
        return None
    if kind := _named_kind(name):
        # A number called `units` counts things.
        return None if kind == "unit" and value.is_numeric and not (value.choices or "code" in name) else kind
    choices = [_unit_in(each.value) for each in value.choices or () if each.value is not None]
    # Sizes and grades such as `S`, `M` and `L` are symbols too, but not of one dimension.
    if len(choices) > 1 and (first := choices[0]):
        if all(each and each.is_money for each in choices):
            return "currency"
        if all(each and each.measures_like(first) for each in choices):
            return "unit"
    return None


def labels_of(amount: Field, owners: list[tuple[Pointer, Concept]], ontology: Ontology) -> list[tuple[Pointer, Field]]:
    """The fields that may denominate the amount. `owners` are the objects around it, from the outermost.

    Of each kind, the nearest ones count.
    """
    place, owner = owners[-1]
    if owner.quantity and owner.quantity.unit_keys:
        # The gate delivers a node in its fixed unit, or else with the first of its keys for one.
        label = field_named(owner.quantity.unit_keys[0].name, owner)
        return [((*place, label.name), label)] if label and not owner.fixed_units else []
    unit = amount.unit and amount.unit.basis is not UnitBasis.HINTED and units.unit_or_none(amount.unit.text)
    is_measured = bool(unit and not any(name.startswith("[") for name, _ in unit.dimensions))
    found: list[tuple[Pointer, Field]] = []
    settled: set[LabelKind] = {"currency"} if is_measured else set()
    for place, owner in reversed(owners):
        others = [each for each in owner.fields if each.name != amount.name and _is_amount(each)]
        if is_measured and any(each.unit is None for each in others):
            settled.add("unit")
        labels = [
            (at, label, kind)
            for at, label, kind in _labels_in(owner, place, ontology)
            if label is not amount and kind not in settled and not _is_anothers(label, amount, others)
        ]
        found += [(at, label) for at, label, _ in labels]
        settled |= {kind for _, _, kind in labels}
    return found


def repeats_unit(label: object, amount: Field) -> bool:
    """Whether a label's value is the amount's declared unit. Raises where it is another of the same kind."""
    own = amount.unit and amount.unit.basis is UnitBasis.DECLARED and units.unit_or_none(amount.unit.text)
    if not (own and (named := _unit_in(label))):
        return False
    if named != own and (named.measures_like(own) or (named.is_money and own.is_money)):
        raise SemanticError(Code.UNIT_MISMATCH, f"it says {named}, and {amount.name} is in {own}")
    return named == own


def _labels_in(
    owner: Concept, place: Pointer, ontology: Ontology, depth: int = 2
) -> Iterator[tuple[Pointer, Field, LabelKind]]:
    """Its own, and those of inner objects that have no number of their own to label."""
    for field in owner.fields:
        inner, at = ontology.concepts.get(field.value.element.concept or ""), (*place, field.name)
        if inner is None:
            if kind := label_kind(field) or _described_kind(field, ontology):
                yield at, field, kind
        elif depth and not any(map(_is_amount, inner.fields)):
            labels = list(_labels_in(inner, at, ontology, depth - 1))
            name = " ".join(_words(field.name))
            # As in `"currency": {"code": "EUR"}`.
            if not labels and (kind := _named_kind(name)):
                codes = [each for each in inner.fields if each.required] or inner.fields
                labels = [((*at, each.name), each, kind) for each in codes[:1]]
            yield from labels


def _named_kind(name: str) -> LabelKind | None:
    """Whatever the gate takes for a unit's label, and more: to rank by the wrong number is worse than to ask."""
    found = (kind for kind, pattern in _NAMES.items() if pattern.search(name))
    return next(found, "unit" if labelled_by(name, "") is not None else None)


def _described_kind(field: Field, ontology: Ontology) -> LabelKind | None:
    term = ontology.properties.get(field.iri)
    if term is None or field.value.element.kind is not Kind.TEXT:
        return None
    texts = [text.value for text in term.descriptions]
    return next((kind for kind, pattern in _DESCRIPTIONS.items() if any(map(pattern.search, texts))), None)


def _is_anothers(label: Field, amount: Field, others: list[Field]) -> bool:
    """As `weight_unit` is `weight`'s, and not `price`'s."""
    words = set(_words(label.name))
    return not words & set(_words(amount.name)) and any(words > set(_words(each.name)) for each in others)


def _is_amount(field: Field) -> bool:
    return field.value.element.is_numeric and label_kind(field) is None


def _unit_in(value: object) -> units.Unit | None:
    if not isinstance(value, str):
        return None
    spellings = (value, value.lower().removeprefix("per").strip("_- "), value.upper(), f"unece:{value}")
    return next(filter(None, map(units.unit_or_none, spellings)), None)


def _words(name: str) -> list[str]:
    return [word.lower() for word in words_of(name)]
