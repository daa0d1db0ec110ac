"""Takes content out of its format's JSON form, so that the gate and rules see plain values, and puts it back."""

import base64
import json
import re
from abc import ABC, abstractmethod
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction

from semantic import limits
from semantic.errors import Code, SemanticError
from semantic.units import exact, with_all_digits

from .content import NUMBERS
from .encoding import Encoding, Spelling
from .ontology import Concept, Field, Ontology
from .pointers import KeyPath, pointer_to
from .values import Json, Kind, ValueType
from .verdict import Problem
from .wording import show

_PLAIN = Encoding()
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:[eE][+-]?\d{1,4})?", re.ASCII)
_BYTES = re.compile(r"[\x00-\xff]*")
_FROM_URL_ALPHABET = str.maketrans("-_", "+/")


class _Walk(ABC):
    """One pass over one message. A value of the wrong shape is left as it is, for the gate to reject."""

    def __init__(self, ontology: Ontology, concept: Concept, members: dict[str, Json]) -> None:
        self._ontology = ontology
        self._moved: list[tuple[KeyPath, KeyPath]] = []
        self.problems: list[Problem] = []
        self.content = self._object(members, concept, None, None, 0)

    def written_paths(self) -> dict[str, str]:
        """By its plain pointer, that in the JSON form of each value whose own key differs."""
        return {pointer_to(plain): pointer_to(written) for plain, written in self._moved}

    @abstractmethod
    def _object(self, members: Json, concept: Concept, plain: KeyPath, written: KeyPath, depth: int) -> Json: ...

    @abstractmethod
    def _value(self, value: Json, place: "_Place") -> Json: ...

    @abstractmethod
    def _scalar(self, value: Json, place: "_Place") -> Json: ...

    def _inside(self, value: Json, place: "_Place") -> Json:
        kind, concept = place.type.kind, self._ontology.concepts.get(place.type.concept or "")
        if place.depth > limits.MESSAGE_DEPTH:
            return value
        if concept and isinstance(value, dict):
            return self._object(value, concept, place.plain, place.written, place.depth + 1)
        if place.type.item and kind is Kind.LIST and isinstance(value, list | tuple):
            return [self._value(item, place.item(index)) for index, item in enumerate(value)]
        if place.type.item and kind is Kind.OBJECT and isinstance(value, dict):
            return {key: self._value(item, place.item(key)) for key, item in value.items()}
        return value if kind in (Kind.LIST, Kind.OBJECT) else self._scalar(value, place)

    def _enter_branch(self, place: "_Place") -> None:
        place.written = place.written, place.branch
        self._moved.append((place.plain, place.written))


class _Place:
    __slots__ = ("depth", "encoding", "level", "plain", "type", "written")

    def __init__(
        self, type: ValueType, encoding: Encoding, plain: KeyPath, written: KeyPath, depth: int, level: int = 0
    ) -> None:
        self.type, self.encoding, self.plain, self.written = type, encoding, plain, written
        self.depth, self.level = depth, level

    @classmethod
    def of(cls, field: Field, key: str, plain: KeyPath, written: KeyPath, depth: int) -> "_Place":
        return cls(field.value, field.encoding or _PLAIN, (plain, field.name), (written, key), depth)

    @property
    def branch(self) -> str:
        return self.encoding.branch(self.level)

    def item(self, key: str | int) -> "_Place":
        assert self.type.item
        paths = (self.plain, key), (self.written, key)
        return _Place(self.type.item, self.encoding, *paths, self.depth + 1, self.level + 1)


class Decoded(_Walk):
    """`content` has the plain values of a concept's fields."""

    def _object(self, members: Json, concept: Concept, plain: KeyPath, written: KeyPath, depth: int) -> Json:
        fields, out = self._ontology.fields_by_key(concept), {}
        for key, value in members.items():
            if (field := fields.get(key)) is None:
                out[key] = value
                continue
            place = _Place.of(field, key, plain, written, depth)
            if key != field.name and field.name in members:
                self._reject(place, Code.UNKNOWN_FIELD, f"{key} is another name for {field.name}; send only one")
            elif value is not None or not place.encoding.null_is_absent:
                if key != field.name:
                    self._moved.append((place.plain, place.written))
                out[field.name] = self._value(value, place)
        return out

    def _value(self, value: Json, place: _Place) -> Json:
        if value is not None and (branch := place.branch):
            if not (isinstance(value, dict) and value.keys() == {branch} and value[branch] is not None):
                detail = f'{show(value)} does not name its branch of the union; send {{"{branch}": …}}'
                return self._reject(place, Code.WRONG_TYPE, detail)
            value = value[branch]
            self._enter_branch(place)
        return self._inside(value, place)

    def _scalar(self, value: Json, place: _Place) -> Json:
        encoding, spelling = place.encoding, place.encoding.spelling
        if spelling in (Spelling.LATIN_1, Spelling.DECIMAL) and value is not None:
            return self._bytes(value, place)
        if encoding.aliases and type(value) in (int, str):
            return encoding.by_alias.get(value, value)
        if not (spelling and isinstance(value, str)):
            return value
        if spelling is Spelling.BASE64:
            return value.translate(_FROM_URL_ALPHABET) + "=" * (0 if "=" in value else -len(value) % 4)
        digits = value.removesuffix("s") if spelling is Spelling.SECONDS else value
        with suppress(SemanticError):
            return with_all_digits(exact(Decimal(digits))) if _NUMBER.fullmatch(digits) else value
        return value

    def _bytes(self, value: Json, place: _Place) -> Json:
        encoding = place.encoding
        if not (isinstance(value, str) and _BYTES.fullmatch(value)):
            detail = f"{show(value)} is not a byte string; send text with one character from U+0000 to U+00FF for each"
            return self._reject(place, Code.WRONG_TYPE, detail)
        data = value.encode("latin-1")
        if encoding.size and len(data) != encoding.size:
            return self._reject(place, Code.OUT_OF_RANGE, f"it must have {encoding.size} bytes, not {len(data)}")
        if encoding.spelling is Spelling.LATIN_1:
            return base64.b64encode(data).decode()
        if not 0 < len(data) < limits.NUMBER_DIGITS // 3:
            return self._reject(place, Code.OUT_OF_RANGE, f"a decimal can't have {len(data)} bytes")
        return with_all_digits(Fraction(int.from_bytes(data, signed=True), 10**encoding.scale))

    def _reject(self, place: _Place, code: Code, detail: str) -> None:
        if len(self.problems) < limits.PROBLEMS:
            self.problems.append(Problem(str(code), pointer_to(place.written), detail))


class Encoded(_Walk):
    """`content` is the JSON form of plain values that are valid for the concept."""

    def _object(self, members: Json, concept: Concept, plain: KeyPath, written: KeyPath, depth: int) -> Json:
        out = dict(members)
        for field in concept.fields:
            place = _Place.of(field, field.name, plain, written, depth)
            if field.name in members:
                out[field.name] = self._value(members[field.name], place)
            elif place.encoding.writes_default and field.default:
                out[field.name] = self._value(json.loads(field.default), place)
        return out

    def _value(self, value: Json, place: _Place) -> Json:
        if value is None or not place.branch:
            return self._inside(value, place)
        self._enter_branch(place)
        return {place.branch: self._inside(value, place)}

    def _scalar(self, value: Json, place: _Place) -> Json:
        encoding, spelling = place.encoding, place.encoding.spelling
        if spelling is Spelling.LATIN_1 and isinstance(value, str):
            return base64.b64decode(value).decode("latin-1")
        if not (spelling.changes_what_is_written and isinstance(value, NUMBERS)):
            return value
        number = exact(value)
        if spelling is Spelling.DIGITS:
            return str(number)
        if spelling is Spelling.SECONDS:
            whole, nanos = divmod(int(abs(number) * 10**9), 10**9)
            return "-" * (number < 0) + re.sub(r"\.?(?:000)*\Z", "", f"{whole}.{nanos:09}") + "s"
        unscaled = int(number * 10**encoding.scale)
        return unscaled.to_bytes(encoding.size or unscaled.bit_length() // 8 + 1, signed=True).decode("latin-1")
