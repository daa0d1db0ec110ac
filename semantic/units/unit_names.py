"""The names of single units: symbols, words, their prefixes, and the ambiguous spellings."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import TypeAlias

from .unit import TEMPERATURE, Unit
from .unit_tables import Definition, items, resolve, rows

_PREFIX_SETS = {
    "SI": "q r y z a f p n µ m c d da h k M G T P E Z Y R Q",
    "large": "k M G T P E Z Y",
    "binary": "Ki Mi Gi Ti Pi Ei Zi Yi",
}
_MICRO_SIGNS = ("μ", "u")  # Greek mu, which is what the micro sign is normalised to, and its ASCII stand-in.
_WORD = re.compile(r"[^\s_\-.()]+")


@dataclass(frozen=True, slots=True)
class Ambiguity:
    """A spelling with several meanings. The options are their unambiguous spellings."""

    options: tuple[str, ...]


Meaning: TypeAlias = Unit | Ambiguity


def word_key(phrase: str) -> str:
    """A name without its capitals, plurals and punctuation."""
    return " ".join(word.removesuffix("s") if len(word) > 3 else word for word in _WORD.findall(phrase.casefold()))


class UnitNames:
    def __init__(self) -> None:
        units, prefixes = rows("units", 6), rows("prefixes", 2)
        defined = resolve(sorted({row[1] for row in units} | {f"{items(words)[0]}bit / bit" for _, words in prefixes}))
        self.prefixes = {
            word: Unit(symbol, defined[f"{items(words)[0]}bit / bit"].scale)
            for symbol, words in prefixes
            for word in items(words)
        }
        self.currencies = {
            code: Unit(code, dimensions=((f"[{code}]", 1),)) for (row,) in rows("currencies", 1) for code in items(row)
        }
        self.words: dict[str, Meaning] = {}
        self._symbols: dict[str, Meaning] = dict(self.currencies)
        self._prefixed: dict[str, tuple[Unit, Unit]] = {}
        self._prefixable_words: dict[str, Unit] = {}
        for symbol, expression, kinds, prefix_sets, symbols, words in units:
            unit = _unit(symbol, defined[expression], items(kinds))
            self._add(unit, [symbol, *items(symbols)], items(words))
            if prefix_sets:
                self._add_prefixes(unit, prefix_sets, [symbol, *items(symbols)], items(words))
        for symbols, words, options in rows("ambiguous", 3):
            self._add(Ambiguity(tuple(items(options))), items(symbols), items(words))

    @cached_property
    def _by_folded_symbol(self) -> dict[str, list[str]]:
        symbols = defaultdict(list)
        for symbol in self._symbols | self._prefixed:
            symbols[symbol.lower()].append(symbol)
        return symbols

    def look_up(self, name: str) -> Meaning | None:
        """A symbol as it is written comes first, so that an SI symbol keeps its SI reading."""
        symbol = name.removesuffix(".")
        return self._symbol(symbol) or self._word(word_key(name)) or self._symbol_in_other_case(symbol)

    def _add(self, reading: Meaning, symbols: list[str], words: list[str]) -> None:
        self._symbols.update(dict.fromkeys(symbols, reading))
        self.words.update(dict.fromkeys(map(word_key, words), reading))

    def _add_prefixes(self, unit: Unit, prefix_sets: str, symbols: list[str], words: list[str]) -> None:
        self._prefixable_words.update(dict.fromkeys(map(word_key, words), unit))
        allowed = " ".join(_PREFIX_SETS.get(name, name) for name in prefix_sets.split()).split()
        for prefix in self.prefixes.values():
            if prefix.symbol in allowed:
                signs = _MICRO_SIGNS if prefix.symbol == "µ" else (prefix.symbol,)
                self._prefixed.update({sign + symbol: (prefix, unit) for sign in signs for symbol in symbols})

    def _symbol(self, symbol: str) -> Meaning | None:
        if symbol in self._symbols:
            return self._symbols[symbol]
        if symbol in self._prefixed:
            prefix, unit = self._prefixed[symbol]
            return unit.prefixed(prefix)
        return None

    def _word(self, key: str) -> Meaning | None:
        if key in self.words:
            return self.words[key]
        for word, prefix in self.prefixes.items():
            if key.startswith(word) and (unit := self._prefixable_words.get(key.removeprefix(word).lstrip())):
                return unit.prefixed(prefix)
        return None

    def _symbol_in_other_case(self, symbol: str) -> Meaning | None:
        """`KWH` can only be kWh. `mw` may be mW or MW, and whoever writes `gl` does not mean gigalitres."""
        candidates = self._by_folded_symbol.get(symbol.lower(), [])
        readings = {self._symbol(candidate): candidate for candidate in candidates}
        if len(readings) > 1:
            return Ambiguity(tuple(text for found, name in readings.items() for text in _options(found, name)))
        if any(name in self._symbols or name.startswith("k") for name in candidates):
            return next(iter(readings))
        return None


def _options(reading: Meaning | None, symbol: str) -> tuple[str, ...]:
    return reading.options if isinstance(reading, Ambiguity) else (symbol,)


def _unit(symbol: str, definition: Definition, kinds: list[str]) -> Unit:
    dimensions, rivals = dict(definition.dimensions), set()
    for kind in kinds:
        family, _, member = kind.partition(":")
        if member:
            rivals.add((family, member))
        else:
            dimensions[kind] = 1
    unit = Unit(symbol, definition.scale, tuple(sorted(dimensions.items())), frozenset(rivals))
    return replace(unit, zero=definition.zero) if unit.dimensions == TEMPERATURE else unit


@cache
def unit_names() -> UnitNames:
    return UnitNames()
