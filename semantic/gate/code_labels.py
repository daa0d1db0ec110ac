"""Matches two sides' codes by their labels."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cached_property

from semantic.model import Choice, Kind
from semantic.model.content import identity_of
from semantic.model.legends import read_legend
from semantic.units import exact

from .field_spec import FieldSpec

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W_A-Z]+")
_TYPE_WORDS = frozenset({"enum", "type", "kind", "code", "k", "e"})
_SHORTEST_WORD = 3


def codes_of(spec: FieldSpec) -> Sequence[Choice]:
    """A side's listed values, or else those that its description explains. A quantity's numbers are no codes."""
    listed = spec.type.choices
    if spec.unit and spec.kind is not Kind.TEXT:
        return [replace(choice, labels=()) for choice in listed or ()]
    if any(choice.labels for choice in listed or ()) or not (legend := read_legend(spec.hints.description)):
        return listed or ()
    if listed is not None:
        labels = {str(code): (label,) for code, label in legend.items()}
        return [replace(choice, labels=labels.get(str(choice.value), ())) for choice in listed]
    sentinels = spec.hints.sentinels or ()
    numbers = {code: label for code, label in legend.items() if isinstance(code, int) and exact(code) not in sentinels}
    if spec.type.is_numeric:
        return [Choice(code, labels=(label,)) for code, label in numbers.items()]
    is_plain_text = spec.kind is Kind.TEXT and not spec.type.format
    return [Choice(str(code), labels=(label,)) for code, label in legend.items()] if is_plain_text else ()


class Labels:
    def __init__(
        self,
        sides: tuple[FieldSpec, FieldSpec],
        codes: tuple[Sequence[Choice], Sequence[Choice]],
        speller: Callable[[Iterable[str], Iterable[str]], Callable[[str], list[str]]],
    ) -> None:
        """`speller` takes both sides' words, and finds the receiver's other spellings of one of the sender's."""
        own, theirs = (_names(spec, choices) for spec, choices in zip(sides, codes, strict=True))
        bearers: dict[str, list[Choice]] = defaultdict(list)
        for choice, names in theirs.items():
            for name in names:
                bearers[name].append(choice)
        respelt = speller(dict.fromkeys(name for names in own.values() for name in names), bearers)
        self._theirs = {identity_of(choice.value): choice for choice in theirs}
        self._agreeing: dict[Choice, list[Choice]] = {}
        self._claimants: dict[Choice, list[Choice]] = defaultdict(list)
        for choice, names in own.items():
            spellings = (each for name in names for each in ([name] if name in bearers else respelt(name)))
            self._agreeing[choice] = list(dict.fromkeys(other for name in spellings for other in bearers[name]))
            for other in self._agreeing[choice]:
                self._claimants[other].append(choice)

    def candidates(self, own: Choice | None, spelt_alike: list[Choice]) -> list[Choice]:
        """The codes with this one's label. Where a side gives it none, those that are spelt like it and are free."""
        if own and (agreeing := self._agreeing.get(own)):
            # Two codes with one label are still two codes.
            same = [choice for choice in agreeing if choice in spelt_alike]
            return same or [choice for choice in agreeing if self._claimants[choice] == [own]]
        if not (self._is_numbered_alike or (own and isinstance(own.value, str))):
            return []
        free = (choice for choice in spelt_alike if choice not in self._claimants or own is None)
        return [choice for choice in free if not (own and own.labels and choice.labels)]

    @cached_property
    def _is_numbered_alike(self) -> bool:
        """Whether no label speaks against passing a number as it is."""
        for own, agreeing in self._agreeing.items():
            same = self._theirs.get(identity_of(own.value))
            if (agreeing or same) and same not in agreeing:
                return False
        return True


def _names(spec: FieldSpec, choices: Sequence[Choice]) -> dict[Choice, list[str]]:
    """Each labelled code's labels, also without a prefix that only names the field, and a word that they repeat."""
    labelled = [choice for choice in choices if choice.labels]
    naming = _TYPE_WORDS | {word.lower() for word in _WORD.findall(f"{spec.name} {spec.hints.owner}")}
    prefix = _prefix([_WORD.findall(choice.labels[0]) for choice in labelled], naming)
    names = {}
    for choice in labelled:
        first, value = choice.labels[0], choice.value
        names[choice] = [label.rstrip(". ") for label in choice.labels]
        if prefix:
            names[choice].append(first[list(_WORD.finditer(first))[prefix - 1].end() :].lstrip("_ ."))
        if isinstance(value, str) and any(_repeats(label, value) for label in choice.labels):
            names[choice].append(value)
    return names


def _prefix(labels: list[list[str]], naming: frozenset[str]) -> int:
    """How many words every label starts with, as in MODE_IDLE and MODE_CHARGING."""
    length = 0
    for words in zip(*(label[:-1] for label in labels), strict=False):
        if len(set(words)) > 1 or words[0].lower() not in naming:
            break
        length += 1
    return length


def _repeats(label: str, value: str) -> bool:
    """As `Express delivery` does for `express`, which is then a word and no code."""
    words = [word.lower() for word in _WORD.findall(value)]
    is_word = sum(map(str.isalpha, value)) >= _SHORTEST_WORD
    return is_word and f" {' '.join(words)} " in f" {' '.join(_WORD.findall(label)).lower()} "
