"""The kinds of rule that write one value in another form: as JSON or Base64 text, or a map as a list of pairs."""

import base64
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

from semantic._util.json_codec import read_json, write_json
from semantic.errors import Code, SemanticError
from semantic.model import ANY, Json, Kind, ValueType
from semantic.model.wording import show

from .keys import SOME_TEXT, one_of, rule_key, two_of
from .operand import Operand
from .rule_kind import TEXT, RuleKind

_STRING_OR_SEPARATOR = re.compile(r'("(?:[^"\\]|\\.)*+")|[,:]')
_PAIR_KEYS = two_of(SOME_TEXT, "the field for each key and the one for its value")


class Encoding(StrEnum):
    JSON = "json"
    SPACED_JSON = "spaced-json"
    BASE64 = "base64"


class Decoding(StrEnum):
    JSON = "json"
    BASE64 = "base64"


@dataclass(frozen=True)
class _Recoding(RuleKind):
    """What is inside the value crosses as it stands, so neither side may give it a unit."""

    takes_modifiers = False

    def check(self, sources: Sequence[Operand], targets: Sequence[Operand]) -> Iterator[str]:
        yield from super().check(sources, targets)
        for each in (*sources, *targets):
            if each.unit or each.has_inner_units:
                yield f"{each.name} has a unit, which `{self.marker}` would not convert; move its numbers one by one"


@dataclass(frozen=True)
class EncodeRule(_Recoding):
    """
    >>> EncodeRule(encode=Encoding.SPACED_JSON).evaluate([{"city": "Lyon,FR", "days": [1, 2]}])
    ['{"city": "Lyon,FR", "days": [1, 2]}']
    """

    title, marker, result_type = "an encoding", "encode", TEXT
    example = "{from: /input, to: /arguments, encode: json}"
    encode: Encoding = rule_key(one_of(Encoding), "Encodes as `json`, `spaced-json` or `base64`.", example)

    @property
    def input_type(self) -> ValueType:
        return TEXT if self.encode is Encoding.BASE64 else ANY

    def evaluate(self, inputs: list[Json]) -> list[Json]:
        if self.encode is Encoding.BASE64:
            try:
                return [base64.b64encode(inputs[0].encode()).decode()]
            except UnicodeError:
                raise SemanticError(Code.WRONG_TYPE, "holds half a character, which UTF-8 can't write") from None
        text = write_json(inputs[0])
        if self.encode is Encoding.SPACED_JSON:
            text = _STRING_OR_SEPARATOR.sub(lambda match: match[1] or f"{match[0]} ", text)
        return [text]

    def describe(self, targets: str) -> str:
        return f"written as {self.encode} into {targets}"


@dataclass(frozen=True)
class DecodeRule(_Recoding):
    title, marker, input_type = "a decoding", "decode", TEXT
    example = "{from: /arguments, to: /input, decode: json}"
    decode: Decoding = rule_key(one_of(Decoding), "Decodes `json` or `base64` text.", example)

    def evaluate(self, inputs: list[Json]) -> list[Json]:
        try:
            if self.decode is Decoding.JSON:
                return [read_json(inputs[0])]
            return [base64.b64decode(inputs[0], validate=True).decode()]
        except SemanticError as error:
            raise SemanticError(Code.WRONG_TYPE, f"must hold JSON: {error.detail}") from None
        except ValueError:
            raise SemanticError(Code.WRONG_TYPE, f"must be UTF-8 text in Base64, not {show(inputs[0])}") from None

    def risks(self) -> Iterator[tuple[Code, str]]:
        yield Code.WRONG_TYPE, f"passes only where it is {self.decode}, of a value that the receiver takes"

    def describe(self, targets: str) -> str:
        return f"read as {self.decode} into {targets}"


@dataclass(frozen=True)
class ToPairsRule(_Recoding):
    """
    >>> ToPairsRule(to_pairs=("Name", "Value")).evaluate([{"X-Order": "7"}])
    [[{'Name': 'X-Order', 'Value': '7'}]]
    """

    title, marker, input_type = "a map as pairs", "to_pairs", ANY
    example = "{from: /headers, to: /Headers, to_pairs: [Name, Value]}"
    to_pairs: tuple[str, str] = rule_key(_PAIR_KEYS, "Turns an object into key-value pairs.", example)

    def evaluate(self, inputs: list[Json]) -> list[Json]:
        if not isinstance(inputs[0], dict):
            raise SemanticError(Code.WRONG_TYPE, f"must be an object, not {show(inputs[0])}")
        return [[dict(zip(self.to_pairs, member, strict=True)) for member in inputs[0].items()]]

    def check(self, sources: Sequence[Operand], targets: Sequence[Operand]) -> Iterator[str]:
        yield from super().check(sources, targets)
        yield from _shapes(sources[0], targets[0])

    def risks(self) -> Iterator[tuple[Code, str]]:
        yield Code.WRONG_TYPE, "passes only where the receiver takes each key and value as a pair"

    def describe(self, targets: str) -> str:
        return f"listed as pairs in {targets}"


@dataclass(frozen=True)
class FromPairsRule(_Recoding):
    title, marker, input_type = "pairs as a map", "from_pairs", ANY
    example = "{from: /Headers, to: /headers, from_pairs: [Name, Value]}"
    from_pairs: tuple[str, str] = rule_key(_PAIR_KEYS, "Turns key-value pairs into an object.", example)

    def evaluate(self, inputs: list[Json]) -> list[Json]:
        (key, value), members = self.from_pairs, {}
        for pair in inputs[0] if isinstance(inputs[0], list) else inputs:
            if not (isinstance(pair, dict) and pair.keys() == {key, value} and isinstance(pair[key], str)):
                raise SemanticError(Code.WRONG_TYPE, f"must list objects with just a text {key} and a {value}")
            if pair[key] in members:
                raise SemanticError(Code.UNALIGNED_VALUE, f"has {show(pair[key])} twice, and a map holds a key once")
            members[pair[key]] = pair[value]
        return [members]

    def check(self, sources: Sequence[Operand], targets: Sequence[Operand]) -> Iterator[str]:
        yield from super().check(sources, targets)
        yield from _shapes(targets[0], sources[0])

    def risks(self) -> Iterator[tuple[Code, str]]:
        yield Code.UNALIGNED_VALUE, "passes only where no key comes twice, and the receiver takes each pair"

    def describe(self, targets: str) -> str:
        return f"made a map in {targets}"


def _shapes(members: Operand, pairs: Operand) -> Iterator[str]:
    for operand, kind, noun in ((members, Kind.OBJECT, "an object"), (pairs, Kind.LIST, "a list")):
        if operand.type.kind not in (kind, Kind.ANY, Kind.UNION):
            yield f"{operand.name} is not {noun}"
