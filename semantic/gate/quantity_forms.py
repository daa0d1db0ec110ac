"""One side's way of writing a quantity: flat, as a node, or as the text of a `cdt:` datatype."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from semantic import units
from semantic.errors import Code, SemanticError
from semantic.model import Field, Json, Kind, ValueType
from semantic.model.content import NUMBERS
from semantic.model.quantities import ListedUnit, UnitKey
from semantic.model.wording import listing, show
from semantic.ontology.faults import says_difference
from semantic.rules import RuleKind
from semantic.units import Notation, Unit

from .constraints import check_text, is_quantity_object, wrong_type
from .convert import number_as_text
from .field_spec import FieldSpec

_DIGITS = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d{1,4})?", re.ASCII)
_NUMBER = ValueType(Kind.NUMBER)
ABSENT = object()


class NamedUnit(NamedTuple):
    text: str
    """As `units.read_unit` reads it."""
    spelling: str = ""
    """As the message has it. Empty where the ontology implies the unit."""


class SentQuantity(NamedTuple):
    number: Json
    unit: NamedUnit | None
    others: dict[str, Json]
    """What a node holds beside them."""


def kind_clash(sender: FieldSpec, receiver: FieldSpec, rule: RuleKind | None) -> str | None:
    """Why two fields measure different things, where neither has a unit that would show it."""
    own, theirs = _kinds_of(sender), _kinds_of(receiver)
    if not (own and theirs) or sender.unit or receiver.unit or (rule and (rule.rescales or rule.computes)):
        return None
    is_reading_for_difference = says_difference(own) != says_difference(theirs) and all(
        any(map(_is_temperature, kinds)) for kinds in (own, theirs)
    )
    if not (is_reading_for_difference or all(units.are_rival_kinds(one, other) for one in own for other in theirs)):
        return None
    return (
        f"{sender} measures {_in_words(own)}, and {receiver} {_in_words(theirs)};"
        " correct the mapping, or give the field a rule with the scale or formula that relates the two"
    )


def _kinds_of(spec: FieldSpec) -> tuple[str, ...]:
    return tuple(dict.fromkeys(spec.quantity_kinds + (spec.node.kinds if spec.node else ())))


def _is_temperature(kind: str) -> bool:
    return bool(units.fits_quantity_kind(units.read_unit("K"), kind)) and not units.is_quantity_datatype(kind)


def _in_words(kinds: tuple[str, ...]) -> str:
    return " or ".join(re.split("[/#]", kind)[-1] for kind in kinds)


class QuantityForm:
    def __init__(self, spec: FieldSpec) -> None:
        self.node, self.is_text = spec.node, spec.is_quantity_text
        self.is_flat = not (self.node or self.is_text)
        fixed = spec.concept.fixed_units if spec.concept and not spec.unit else []
        self.spec = spec.with_unit(fixed[0]) if fixed and units.unit_or_none(fixed[0]) else spec
        self.keys = self.node.unit_keys if self.node else ()
        self.listed = self.node.listed if self.node else ()
        self.kinds = _kinds_of(spec)
        self.requires_unit = self.is_text or spec.is_rival_option or any(key.required for key in self.keys)
        self.implied = self._implied()

    @property
    def has_word_for_unit(self) -> bool:
        return len(self.keys) == 1 and self.keys[0].notation is Notation.TEXT

    def number_spec(self, unit: str | None) -> FieldSpec:
        """The number as a flat field, in this unit unless the side has its own."""
        if self.is_flat:
            return replace(self.spec, quantity_kinds=())
        declared = self.node.number if self.node and self.node.number.is_numeric else _NUMBER
        spec = replace(self.spec, type=declared, quantity_kinds=(), is_rival_option=False)
        return spec if spec.unit else spec.with_unit(unit)

    def object_spec(self, unit: str | None) -> FieldSpec:
        """The node as a plain object, whose numbers are in this unit."""
        return replace(self.spec, is_taken_apart=True, unit=None, unit_text="").with_unit(unit)

    def fits_kind(self, unit: Unit) -> bool:
        fits = [units.fits_quantity_kind(unit, kind) for kind in self.kinds]
        return True in fits or False not in fits

    def check_kind(self, unit: Unit) -> None:
        if not self.fits_kind(unit):
            raise SemanticError(
                Code.UNIT_MISMATCH, f"{self.spec} measures {_in_words(self.kinds)}, and {unit} does not"
            )

    def has_own_keys(self, value: Json) -> bool:
        """Whether the value is written as a node, and not in a form that any quantity may take."""
        if not (self.node and isinstance(value, dict)):
            return False
        if not (is_quantity_object(value) and isinstance(value["unit"], str)):
            return True
        is_listed = not self.listed or any(each.name == value["unit"] for each in self.listed)
        return is_listed and value.keys() <= set(self.node.own_keys)

    def read(self, value: Json) -> SentQuantity:
        """A flat side's value stays as it is, for its own step to judge."""
        if self.is_flat:
            with suppress(SemanticError):
                return SentQuantity(value, self._read_flat(value)[1] or self.implied, {})
            return SentQuantity(value, self.implied, {})
        if self.has_own_keys(value):
            return self._read_node(value)
        number, unit = self._read_flat(value)
        if not unit and self.requires_unit and (self.spec.is_rival_option or not self.implied):
            raise SemanticError(Code.UNIT_MISSING, f'{self.spec} needs its unit; send it as in "5 {self._example}"')
        if unit and self.spec.unit:
            number = {"value": number, "unit": unit.text}
        return SentQuantity(number, unit or self.implied, {})

    def unit_named_in(self, node: dict[str, Json]) -> NamedUnit | None:
        given = [key for key in self.keys if key.name in node]
        # Text beside a code or an IRI is only a caption, unless it names another unit.
        meant = [key for key in given if key.listed or not _is_caption(key, node[key.name])] or given[:1]
        named = [self._named(key, node[key.name]) for key in meant]
        if not all(_are_equal(each.text, named[0].text) for each in named[1:]):
            detail = f"{self.spec} names several units ({listing(each.spelling for each in named)}); send one"
            raise SemanticError(Code.AMBIGUOUS_UNIT, detail)
        return named[0] if named else None

    def unit_for(self, sent: NamedUnit | None) -> tuple[str | None, dict[str, str]]:
        """The unit in which a receiver gets the number, and the keys that say so."""
        if self.is_flat:
            return None, {}
        if self.spec.unit:
            says = self.requires_unit or (sent and sent.spelling)
            return self.spec.unit_text, self._keys_for(NamedUnit(self.spec.unit_text), sent) if says else {}
        if sent is None:
            if self.requires_unit or self.listed or self.kinds or self.implied:
                detail = f'{self.spec} needs a unit, and the sender gives none; send it as in "5 {self._example}"'
                raise SemanticError(Code.UNIT_MISSING, detail)
            return None, {}
        chosen = self._nearest(sent)
        return chosen.text, self._keys_for(chosen, sent)

    def write(self, number: Json, unit_keys: dict[str, str], unit: str | None) -> Json:
        if self.is_text:
            text = f"{number_as_text(units.exact(number))} {self._spelt(NamedUnit(unit or '1'), Notation.UCUM)}"
            check_text(self.spec, text)
            return text
        if self.node is None:
            return number
        if number is ABSENT:
            return dict(unit_keys)
        if not self.node.number.is_numeric:
            number = number_as_text(units.exact(number))
            check_text(self.spec.typed(self.node.number), number)
        return {self.node.number_keys[0]: number, **unit_keys}

    @property
    def _example(self) -> str:
        texts = (self.spec.unit_text, *(each.text for each in self.listed))
        known = next(filter(None, map(units.unit_or_none, filter(None, texts))), None)
        return str(known or next(filter(None, map(units.example_unit, self.kinds)), "km"))

    def _implied(self) -> NamedUnit | None:
        """The unit of a value that names none."""
        if self.spec.unit:
            return NamedUnit(self.spec.unit_text)
        if len(self.listed) == 1:
            return NamedUnit(self.listed[0].text)
        return next((NamedUnit(key.default) for key in self.keys if key.default), None)

    def _read_flat(self, value: Json) -> tuple[Json, NamedUnit | None]:
        if isinstance(value, NUMBERS):
            return value, None
        if is_quantity_object(value) and isinstance(value["value"], NUMBERS) and isinstance(value["unit"], str):
            return value["value"], NamedUnit(value["unit"], value["unit"])
        if not isinstance(value, str):
            raise wrong_type(self.spec, value)
        if self.is_text:
            check_text(self.spec, value)
            digits, _, code = value.partition(" ")
            if _DIGITS.fullmatch(digits) and units.is_written_in(code, Notation.UCUM):
                return Decimal(digits), NamedUnit(f"ucum:{code}", code)
        try:
            number, unit = units.read_quantity(value)
        except SemanticError as error:
            raise SemanticError(error.code, f"{self.spec} must be {self.spec.expects}: {error.detail}") from None
        if unit is None:
            raise wrong_type(self.spec, value)
        return number, NamedUnit(unit.symbol, unit.symbol)

    def _read_node(self, value: dict[str, Json]) -> SentQuantity:
        assert self.node
        numbers = [self._only(key, value[key]) for key in self.node.number_keys if key in value]
        if len(numbers) > 1:
            raise SemanticError(Code.OUT_OF_RANGE, f"{self.spec} holds several numbers; send one")
        number = numbers[0] if numbers else ABSENT
        unit = self.unit_named_in(value)
        if unit is None and self.spec.is_rival_option:
            raise SemanticError(Code.UNIT_MISSING, f"{self.spec} may be in several units; say which")
        if isinstance(number, str) and (unit or self.implied) and self._takes_digits and _DIGITS.fullmatch(number):
            check_text(self.spec.typed(self.node.number), number)
            number = Decimal(number)
        if unit and self.spec.unit and len(self.listed) != 1:
            number = number if number is ABSENT else {"value": number, "unit": unit.text}
        elif unit and self.spec.unit:
            unit = unit._replace(text=self.spec.unit_text)  # The user may have corrected what the node declares.
        others = {key: member for key, member in value.items() if key not in self.node.own_keys}
        return SentQuantity(number, unit or self.implied, others)

    @property
    def _takes_digits(self) -> bool:
        assert self.node
        return not any(own.value.element.is_numeric for own in self.spec.fields if own.name in self.node.number_keys)

    def _only(self, key: str, value: Json) -> Json:
        """RDF may write one value as a list of one."""
        is_list = isinstance(value, list) and any(f.name == key and f.value.kind is Kind.LIST for f in self.spec.fields)
        return value[0] if is_list and len(value) == 1 else value

    def _named(self, key: UnitKey, value: Json) -> NamedUnit:
        value = self._only(key.name, value)
        spelling = value["@id"] if isinstance(value, dict) and value.keys() == {"@id"} else value
        if not isinstance(spelling, str):
            detail = f"the {key.name} of {self.spec} must name a unit, by an IRI, a code or text, not {show(value)}"
            raise SemanticError(Code.WRONG_TYPE, detail)
        for each in key.listed:
            if spelling in (each.name, each.iri):
                return NamedUnit(each.text, spelling)
        text = units.identify(spelling, key.notation)
        listed = key.listed or self.listed
        if not listed:
            return NamedUnit(text, spelling)
        unit = units.read_unit(text)
        alike = _measuring_like(listed, unit)
        if not any(_are_equal(each.text, text) for each in alike):
            detail = f"{self.spec} is in {listing(each.name for each in listed)}, not {unit}"
            raise SemanticError(Code.OUT_OF_RANGE if alike else Code.UNIT_MISMATCH, detail)
        return NamedUnit(text, spelling)

    def _nearest(self, sent: NamedUnit) -> NamedUnit:
        """The sent unit if the receiver can name it, or else the first that it can and that measures the same."""
        unit = units.read_unit(sent.text)
        if self.listed:
            alike = _measuring_like(self.listed, unit)
            if not alike:
                for each in self.listed:
                    units.read_unit(each.text)  # One that can't be read may have been the right one.
                detail = f"{self.spec} is in {listing(each.name for each in self.listed)}, and the value in {unit}"
                raise SemanticError(Code.UNIT_MISMATCH, detail)
            return NamedUnit(min(alike, key=lambda each: not _are_equal(each.text, sent.text)).text)
        if not (self.keys or self.is_text):
            detail = f"the value is in {unit}, and {self.spec} has no unit and no key for one; state its unit"
            raise SemanticError(Code.UNIT_MISSING, detail)
        notation = self._key_for(sent).notation if self.keys else Notation.UCUM
        spelling = self._spelt(sent, notation)
        return NamedUnit(units.identify(spelling, notation), spelling)

    def _key_for(self, unit: NamedUnit) -> UnitKey:
        """Of several that are all optional, the first that can name the unit."""
        if self.listed or self.keys[0].required:
            return self.keys[0]
        return min(self.keys, key=lambda key: not _can_name(unit, key.notation))

    def _keys_for(self, unit: NamedUnit, sent: NamedUnit | None) -> dict[str, str]:
        keys = [key for key in self.keys if key.required or key == self._key_for(unit)]
        as_iri = bool(sent and "://" in sent.spelling)
        said = {
            key.name: self._value_of(key, unit, as_iri) for key in keys if key.listed or _can_name(unit, key.notation)
        }
        for key in keys:
            if key.required and key.name not in said:
                raise self._unnamed(unit, key.notation)
        return said

    def _value_of(self, key: UnitKey, unit: NamedUnit, as_iri: bool) -> str:
        if not key.listed:
            return self._spelt(unit, key.notation)
        same = [each for each in key.listed if _are_equal(each.text, unit.text)]
        if not same and len(key.listed) > 1:
            raise self._unnamed(unit, key.notation)
        chosen = (same or key.listed)[0]
        return (as_iri and chosen.iri) or chosen.name

    def _spelt(self, unit: NamedUnit, notation: Notation) -> str:
        if _is_spelt_for(unit, notation):
            return unit.spelling or unit.text.removeprefix(f"{notation}:")
        known = units.read_unit(unit.text)
        spellings = units.written(known, known.symbol, notation)
        if not spellings or (self.spec.unit and not _can_name(unit, notation)):
            raise self._unnamed(unit, notation)
        return spellings[0]

    def _unnamed(self, unit: NamedUnit, notation: Notation) -> SemanticError:
        symbol = units.read_unit(unit.text).symbol
        detail = f"{self.spec} names its unit in {notation.upper()} notation, and we know no such name for {symbol}"
        return SemanticError(Code.UNKNOWN_UNIT, f"{detail}; name the unit in that notation")


def counterpart_in_node(sender: FieldSpec, own: Field, receiver: FieldSpec) -> Field | None:
    """Between two nodes, a key goes to the one that does its job. No mapping is needed, or heeded."""
    node, theirs = (spec.ontology.quantity_of(spec.type) for spec in (sender, receiver))
    if node is None or theirs is None:
        return None
    role = dict(node.companions).get(own.name)
    names = (
        theirs.number_keys if own.name in node.number_keys else [key for key, its in theirs.companions if its is role]
    )
    fields = {each.name: each for each in receiver.fields}
    return fields[own.name if own.name in names else names[0]] if names else None


def _is_caption(key: UnitKey, value: Json) -> bool:
    is_text = key.notation is Notation.TEXT and isinstance(value, str)
    return is_text and not units.unit_or_none(units.identify(value, key.notation))


def _measuring_like(listed: tuple[ListedUnit, ...], unit: Unit) -> list[ListedUnit]:
    return [each for each in listed if (known := units.unit_or_none(each.text)) and known.measures_like(unit)]


def _is_spelt_for(unit: NamedUnit, notation: Notation) -> bool:
    """The same letters may be another unit in another notation."""
    spelling = unit.spelling or unit.text.removeprefix(f"{notation}:")
    return units.is_written_in(spelling, notation) and _are_equal(units.identify(spelling, notation), unit.text)


def _can_name(unit: NamedUnit, notation: Notation) -> bool:
    known = units.read_unit(unit.text)
    spellings = units.written(known, known.symbol, notation)[:1]
    return _is_spelt_for(unit, notation) or any(_are_equal(units.identify(s, notation), unit.text) for s in spellings)


def _are_equal(one: str, other: str) -> bool:
    first, second = units.unit_or_none(one), units.unit_or_none(other)
    return bool(first and second and first.is_as_large_as(second))
