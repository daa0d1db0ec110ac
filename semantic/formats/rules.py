"""Reading a rules file: its syntax and keys. The gate checks its pointers against the ontologies."""

import json
import re
from collections.abc import Callable, Collection
from enum import StrEnum
from fractions import Fraction
from functools import cached_property, partial
from typing import TypeVar

from semantic import limits
from semantic._util.document import Document
from semantic._util.yaml_reader import read_positions, read_yaml
from semantic.errors import SemanticError, did_you_mean
from semantic.model import Condition, Json, Rounding, Rule, RuleEntry, Rules, Scalar, TimeFormat
from semantic.model.pointers import Pointer, parse_pointer

from .files import Source, document_of

_T = TypeVar("_T")
_Choice = TypeVar("_Choice", bound=StrEnum)

_ENTRY_KEYS = ("from", "to", "rules", "draft")
_DROP_KEYS = ("from", "drop", "when")
_CONSTANT_KEYS = ("to", "value", "when")
_MOVE_KEYS = (
    *("from", "to", "join", "split", "values", "from_unit", "to_unit", "from_format", "to_format"),
    *("scale", "offset", "round", "when"),
)
_NUMBER = re.compile(r"[-+]?(?:[0-9]+ */ *0*[1-9][0-9]*|(?:[0-9]+(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3})?)")


def load_rules(source: Source) -> Rules:
    """Reads a rules file, given as a path or as bytes."""
    document = document_of(source, "rules")
    tree = read_yaml(document)
    return Rules(_RulesReader(document).entries(tree), document.name, document.text())


class _RulesReader:
    """Each method takes a value and `at`, where it stands in the file."""

    def __init__(self, document: Document) -> None:
        self._file = document.name
        self._places = read_positions(document)

    def entries(self, tree: Json) -> tuple[RuleEntry, ...]:
        if tree is not None and not isinstance(tree, list):
            raise self._error((), "a rules file is a list of entries, each starting with `- from: CONCEPT`")
        entries = tuple(self._entry(entry, (str(index),)) for index, entry in enumerate(tree or ()))
        approved: dict[str, RuleEntry] = {}
        for entry in entries:
            if not entry.draft and (first := approved.setdefault(entry.source, entry)) is not entry:
                detail = f"{entry.source} already has an entry, on line {first.line}; put its rules there"
                raise SemanticError("bad-rules", detail, self._file, entry.line)
        return entries

    def _entry(self, entry: Json, at: Pointer) -> RuleEntry:
        self._check_keys(entry, at, "an entry", _ENTRY_KEYS)
        self._require(entry, at, "an entry", "from", "to")
        rules = [] if entry.get("rules") is None else entry["rules"]
        if not isinstance(rules, list):
            raise self._error((*at, "rules"), "`rules` is a list; start each rule with `- `")
        if not isinstance(entry.get("draft", False), bool):
            raise self._error((*at, "draft"), "`draft` is true or false; remove it to approve the entry")
        return RuleEntry(
            self._text(entry["from"], (*at, "from")),
            self._text(entry["to"], (*at, "to")),
            tuple(self._rule(rule, (*at, "rules", str(index))) for index, rule in enumerate(rules)),
            entry.get("draft", False),
            self._line(at),
        )

    def _rule(self, rule: Json, at: Pointer) -> Rule:
        self._check_keys(rule, at, "a rule", (*_MOVE_KEYS, "drop", "value"))
        self._check_combination(rule, at)

        def optional(key: str, read: Callable[[Json, Pointer], _T]) -> _T | None:
            return read(rule[key], (*at, key)) if key in rule else None

        return Rule(
            sources=optional("from", self._pointers) or (),
            targets=optional("to", self._pointers) or (),
            value=optional("value", self._constant),
            join=optional("join", partial(self._text, may_be_empty=True)),
            split=optional("split", self._text),
            values=optional("values", self._table),
            from_unit=optional("from_unit", self._unit),
            to_unit=optional("to_unit", self._unit),
            from_format=optional("from_format", partial(self._choice, TimeFormat)),
            to_format=optional("to_format", partial(self._choice, TimeFormat)),
            scale=optional("scale", self._number),
            offset=optional("offset", self._number),
            round=optional("round", partial(self._choice, Rounding)),
            when=optional("when", self._conditions) or (),
            line=self._line(at),
        )

    def _check_combination(self, rule: dict[str, Json], at: Pointer) -> None:
        if "drop" in rule:
            self._allow_only(rule, at, "drop", _DROP_KEYS)
            self._require(rule, at, "a drop", "from")
            if rule["drop"] is not True:
                raise self._error((*at, "drop"), "write `drop: true`, or remove the rule")
        elif "value" in rule:
            self._allow_only(rule, at, "value", _CONSTANT_KEYS)
            self._require(rule, at, "a constant", "to")
        elif "from" not in rule or "to" not in rule:
            raise self._error(at, "a rule needs `from` and `to`, or `from` and `drop: true`, or `to` and `value`")
        if "join" in rule and "split" in rule:
            raise self._error((*at, "split"), "a rule either joins or splits")
        for side, separator in (("from", "join"), ("to", "split")):
            if isinstance(rule.get(side), list) and separator not in rule:
                raise self._error(
                    (*at, side), f"`{side}` is a list only with `{separator}`; else write a rule for each"
                )

    def _check_keys(self, members: Json, at: Pointer, what: str, known: Collection[str]) -> None:
        if not isinstance(members, dict):
            raise self._error(at, f"{what} has keys such as `from` and `to`, but this is {_shown(members)}")
        for key in members:
            if key not in known:
                hint = did_you_mean(key, known) or f"; its keys are {', '.join(known)}"
                raise self._error((*at, key), f"{what} has no key {key[:80]!r}{hint}")

    def _allow_only(self, rule: dict[str, Json], at: Pointer, kind: str, allowed: Collection[str]) -> None:
        for key in rule:
            if key not in allowed:
                hint = "; a table is `values`" if kind == "value" and isinstance(rule[kind], dict) else ""
                raise self._error((*at, key), f"a rule with `{kind}` can't have `{key}`{hint}")

    def _require(self, members: dict[str, Json], at: Pointer, what: str, *keys: str) -> None:
        for key in keys:
            if key not in members:
                raise self._error(at, f"{what} needs `{key}`")

    def _text(self, text: Json, at: Pointer, may_be_empty: bool = False) -> str:
        if not isinstance(text, str):
            raise self._error(at, f"`{at[-1]}` takes text, but this is {_shown(text)}; put it in quotes")
        if not text and not may_be_empty:
            raise self._error(at, f"`{at[-1]}` can't be empty")
        return text

    def _unit(self, unit: Json, at: Pointer) -> str:
        # The plain number is the one unit that YAML does not read as text.
        return "1" if type(unit) is int and unit == 1 else self._text(unit, at)

    def _choice(self, choices: type[_Choice], word: Json, at: Pointer) -> _Choice:
        if word not in list(choices):
            hint = did_you_mean(word, choices) if isinstance(word, str) else ""
            raise self._error(at, f"`{at[-1]}` is one of {', '.join(choices)}, not {_shown(word)}{hint}")
        return choices(word)

    def _number(self, number: Json, at: Pointer) -> Fraction:
        text = str(number).strip() if type(number) in (int, float, str) else ""
        if len(text) > limits.NUMBER_DIGITS or not _NUMBER.fullmatch(text):
            raise self._error(at, f"`{at[-1]}` is a number such as 0.5 or 100/255, not {_shown(number)}")
        amount = Fraction(text.replace(" ", ""))
        if at[-1] == "scale" and not amount:
            raise self._error(at, "a scale of 0 loses the value; set a constant with `to` and `value`")
        return amount

    def _pointers(self, pointers: Json, at: Pointer) -> tuple[Pointer, ...]:
        if not isinstance(pointers, list):
            return (self._pointer(pointers, at),)
        if not pointers:
            raise self._error(at, f"`{at[-1]}` needs at least one pointer")
        return tuple(self._pointer(text, (*at, str(index))) for index, text in enumerate(pointers))

    def _pointer(self, text: Json, at: Pointer) -> Pointer:
        if not isinstance(text, str) or not text.startswith("/"):
            meant = re.sub(r"[.\[\]]+", "/", text[:80]).strip("$/") if isinstance(text, str) else ""
            hint = f"; did you mean /{meant}?" if meant else ", as in /owner"
            raise self._error(at, f"{_shown(text)} is no pointer to a field, which starts with /{hint}")
        if re.search("~(?![01])", text):
            raise self._error(at, f"in the pointer {_shown(text)}, write ~ as ~0, and a / inside a name as ~1")
        return parse_pointer(text)

    def _conditions(self, when: Json, at: Pointer) -> tuple[Condition, ...]:
        if not when or not isinstance(when, dict):
            return (Condition(self._pointer(when, at)),)
        return tuple(
            Condition(self._pointer(text, (*at, text)), True, self._constant(value, (*at, text)))
            for text, value in when.items()
        )

    def _constant(self, value: Json, at: Pointer) -> Json:
        try:
            json.dumps(value, allow_nan=False)
        except ValueError:
            raise self._error(at, "no message can hold NaN or an infinity") from None
        return value

    def _table(self, table: Json, at: Pointer) -> tuple[tuple[Scalar, Json], ...]:
        if not table or not isinstance(table, dict):
            raise self._error(at, f"`values` is a table such as {{OPEN: opened}}, not {_shown(table)}")
        pairs: dict[tuple[bool, Scalar], tuple[Scalar, Json]] = {}
        for text, value in table.items():
            key = self._constant(self._typed_key((*at, text)), (*at, text))
            if (isinstance(key, bool), key) in pairs:
                raise self._error((*at, text), f"the table has {_shown(key)} twice")
            pairs[isinstance(key, bool), key] = (key, self._constant(value, (*at, text)))
        return tuple(pairs.values())

    def _typed_key(self, at: Pointer) -> Scalar:
        if at in self._places:
            return self._places[at].key
        # What an alias repeats has no place of its own, but the same key stands in the original.
        readings = self._readings_of_keys.get(at[-1]) or {str: at[-1]}
        if len(readings) > 1:
            raise self._error(
                at, f"the key {_shown(at[-1])} is quoted in one table and not in another; write this one out"
            )
        return next(iter(readings.values()))

    @cached_property
    def _readings_of_keys(self) -> dict[str, dict[type, Scalar]]:
        readings: dict[str, dict[type, Scalar]] = {}
        for at, place in self._places.items():
            if at[3:4] == ("values",) and len(at) == 5:
                readings.setdefault(at[-1], {})[type(place.key)] = place.key
        return readings

    def _line(self, at: Pointer) -> int | None:
        known = (at[:length] for length in range(len(at), -1, -1) if at[:length] in self._places)
        return next((self._places[pointer].line for pointer in known), None)

    def _error(self, at: Pointer, detail: str) -> SemanticError:
        return SemanticError("bad-rules", detail, self._file, self._line(at))


def _shown(value: Json) -> str:
    return "empty" if value is None else json.dumps(value, ensure_ascii=False)[:80]
