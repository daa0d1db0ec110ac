"""Values as a URL, a header or a form writes them: as text, which the schema gives a type."""

import re
from decimal import Decimal
from typing import Self

from semantic import limits
from semantic._util.json_codec import read_json, write_json
from semantic.errors import Code, SemanticError
from semantic.model import ANY, Json, Kind, Ontology, ValueType
from semantic.model.operation_rows import concepts_held

from .failures import UnfitValueError

_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?")
_BOOLEANS = {"true": True, "false": False}


class Upload(str):
    """A file or a raw body. The gate sees it as text, in which a byte that is not UTF-8 is a lone surrogate."""

    __slots__ = ("filename", "media_type")
    filename: str | None
    media_type: str

    @classmethod
    def of(cls, data: bytes, media_type: str, filename: str | None = None) -> Self:
        upload = cls(data.decode(errors="surrogateescape"))
        upload.filename, upload.media_type = filename, media_type
        return upload


def options_of(declared: ValueType) -> list[ValueType]:
    if declared.kind is Kind.UNION:
        return [inner for option in declared.options for inner in options_of(option)]
    return [declared]


def option_of(declared: ValueType, kind: Kind) -> ValueType | None:
    return next((each for each in options_of(declared) if each.kind is kind), None)


def only_holds(declared: ValueType, *kinds: Kind) -> bool:
    return all(each.kind in kinds for each in options_of(declared))


def typed(written: Json, declared: ValueType, ontology: Ontology) -> Json:
    """`written` is text, or lists and objects of it. What does not fit stays as it is, for the gate to reject."""
    listed = option_of(declared, Kind.LIST)
    if isinstance(written, dict):
        positions = [str(index) for index in range(len(written))]
        if not (listed and written.keys() == set(positions)):
            return {key: typed(each, _member_type(declared, key, ontology), ontology) for key, each in written.items()}
        written = [written[each] for each in positions]
    if isinstance(written, list):
        return [typed(each, (listed and listed.item) or ANY, ontology) for each in written]
    if listed and not _takes_one(written, declared):
        return [typed(written, listed.item or ANY, ontology)]
    return _scalar(written, declared) if type(written) is str else written


def _takes_one(text: str, declared: ValueType) -> bool:
    scalars = (each for each in options_of(declared) if each.kind not in (Kind.LIST, Kind.OBJECT))
    return any(each.choices is None or any(text == own.value for own in each.choices) for each in scalars)


def _member_type(declared: ValueType, key: str, ontology: Ontology) -> ValueType:
    objects = [each for each in options_of(declared) if each.kind is Kind.OBJECT]
    concepts = [concept for each in objects for concept in concepts_held(ontology, each)]
    named = [field.value for concept in concepts for field in concept.fields if field.name == key]
    others = [*(concept.other_fields for concept in concepts), *(each.item for each in objects)]
    found = named or [each for each in others if each] or [ANY]
    return found[0] if len(found) == 1 else ValueType(Kind.UNION, options=tuple(found))


def _scalar(text: str, declared: ValueType) -> Json:
    options = options_of(declared)
    kinds = {each.kind for each in options}
    choices = [own.value for each in options for own in each.choices or ()]
    if text in choices:
        return text
    if text.lower() in _BOOLEANS and (Kind.BOOLEAN in kinds or any(isinstance(each, bool) for each in choices)):
        return _BOOLEANS[text.lower()]
    is_numeric = kinds & {Kind.INTEGER, Kind.NUMBER} or any(type(each) in (int, float) for each in choices)
    if is_numeric and len(text) <= limits.NUMBER_DIGITS and _NUMBER.fullmatch(text):
        try:
            return read_json(text)
        except SemanticError:
            return text
    return text


def as_text(value: Json, field: str) -> str:
    """Raises for what text could not tell from another value."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool | int | float | Decimal):
        return write_json(value)
    what = "null" if value is None else "a list or an object inside another"
    raise UnfitValueError(Code.WRONG_TYPE, field, f"the receiver takes {field} as text, which can't hold {what}")
