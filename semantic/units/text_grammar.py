"""Units as people type them, read by a closed grammar.

unit    = [term] {("/" | "per") term}
term    = [number] {["*" | "·" | "-"] factor}
factor  = ["square" | "cubic" | "delta" | "million" ...] (name | "(" unit ")") [power]
"""

import re
import unicodedata
from fractions import Fraction

from ..errors import Code, SemanticError, did_you_mean
from .unit import Factor, Unit, product
from .unit_names import Ambiguity, unit_names

_LOOK_ALIKES = str.maketrans(
    {"º": "°", "˚": "°", "Δ": "delta ", "∆": "delta ", "′": "'", "’": "'", "″": '"', "”": '"', "∕": "/", "⁄": "/"}
    | dict.fromkeys("−‐‑–", "-")
    | dict.fromkeys("⋅∙•", "·")
    | dict.fromkeys("\u200b\u200e\u200f\u2060\ufeff", "")
    | {glyph: " " + unicodedata.normalize("NFKC", glyph).replace("⁄", "/") for glyph in "¼½¾⅐⅑⅒⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"}
)
_SUPERSCRIPT = re.compile("[⁺⁻]?[⁰¹²³⁴-⁹]+")

_PIECE = re.compile(r"[^\W\d_]+|\d+|.")
_PIECES_IN_A_NAME = 12
_NUMBER = re.compile(
    r"(10\^[-+]?[0-9]{1,2}|(?:[0-9]{1,3}(?:,000)+|[0-9]*\.?[0-9]+)(?:[eE][-+]?[0-9]{1,2})?)(?![0-9,.])"
)
_POWER = re.compile(r"(?: ?(?:\^|\*\*) ?(?:([-+]?[1-9])|\(([-+]?[1-9])\))|(-?[1-9]))(?![0-9]|\.[0-9])")
_POWER_AFTER = re.compile(r"[ _-](?:(squared)|cubed)\b", re.IGNORECASE)
_POWER_BEFORE = re.compile(r"(?:(square|sq\.?)|cubic|cu\.?)(?:[ _-]|(?<=\.))", re.IGNORECASE)
_DIFFERENCE = re.compile(r"delta[ _-]*", re.IGNORECASE)
_MULTIPLE = re.compile(r"((?i:hundred|thousand|million|billion|trillion)|bn|[kKMB])[ _-](?!per\b)")
_DIVIDE = re.compile(
    r" ?/ ?|[ _-]?(?<![^\W_])per[ _-](?!(?:cent|mil|mille)\b)| an? (?=second|minute|hour|day|week|month|year)",
    re.IGNORECASE,
)
_OPTIONAL_PLURAL = re.compile(r"(?<=[A-Za-z]{3})\(s\)")
_TIMES = re.compile(r" ?([*×·]) ?|[ _.-]")
_OPERATOR = re.compile("[/*·]")
_OPEN, _CLOSE = re.compile(r"\( ?"), re.compile(r" ?\)")

_POWERS_OF_TEN = {
    "hundred": 2,
    "thousand": 3,
    "k": 3,
    "million": 6,
    "m": 6,
    "billion": 9,
    "bn": 9,
    "b": 9,
    "trillion": 12,
}


def normalised(text: str) -> str:
    """Plain spaces, signs and letters in place of their look-alikes, and `^2` for `²`."""
    if not text.isascii():
        text = _SUPERSCRIPT.sub(r"^\g<0>", text).translate(_LOOK_ALIKES)
        text = unicodedata.normalize("NFKC", text).translate(_LOOK_ALIKES)
    return " ".join(text.split())


def read_typed(text: str) -> Unit:
    return _UnitParser(_OPTIONAL_PLURAL.sub("", normalised(text))).whole()


class _UnitParser:
    def __init__(self, text: str) -> None:
        self.text = text
        self.at = 0

    def whole(self) -> Unit:
        factors = self._unit()
        if self.at < len(self.text):
            raise self._unknown()
        return product(factors)

    def _unit(self) -> list[Factor]:
        factors = [] if self._sees(_DIVIDE) else self._term(below=False)
        while self._take(_DIVIDE):
            factors += [(unit, -power) for unit, power in self._term(below=True)]
        return factors

    def _term(self, *, below: bool) -> list[Factor]:
        """All of a term after `/` is below the line, as in W/m·K."""
        factors = [self._number(number[1])] if (number := self._take(_NUMBER)) else self._factor()
        while self.at < len(self.text) and not self._sees(_DIVIDE) and not self._sees(_CLOSE):
            times = self._take(_TIMES)
            if below and times and times[1] in ("*", "×"):
                detail = f"{self.text!r} may multiply or divide by its last part; add brackets, as in J/(kg*K)"
                raise SemanticError(Code.AMBIGUOUS_UNIT, detail)
            factors += self._factor()
        return factors

    def _number(self, digits: str) -> Factor:
        scale = Fraction(digits.replace("10^", "1e").replace(",", ""))
        if not scale:
            raise SemanticError(Code.UNKNOWN_UNIT, f"{self.text!r} is not a unit, as its size is zero")
        return Unit(digits, scale), 1

    def _factor(self) -> list[Factor]:
        multiple = self._multiple()
        is_difference = self._take(_DIFFERENCE)
        before = self._take(_POWER_BEFORE)
        factors = self._group() if self._take(_OPEN) else [(self._name(), 1)]
        power = self._power() * (1 if not before else 2 if before[1] else 3)
        if is_difference:
            factors = [(unit.as_difference(), exponent) for unit, exponent in factors]
        return multiple + [(unit, exponent * power) for unit, exponent in factors]

    def _multiple(self) -> list[Factor]:
        """`million` multiplies anything, but `M`, `K` and `B` only what is counted: they are units too."""
        start = self.at
        if word := self._take(_MULTIPLE):
            following = self._longest_name()
            if len(word[1]) > 2 or (following and isinstance(following[0], Unit) and following[0].is_counted):
                size = 10 ** _POWERS_OF_TEN[word[1].lower()]
                return [(Unit(f"{size:,}", Fraction(size)), 1)]
        self.at = start
        return []

    def _group(self) -> list[Factor]:
        factors = self._unit()
        if not self._take(_CLOSE):
            raise self._unknown()
        return factors

    def _power(self) -> int:
        if digit := self._take(_POWER):
            return int(digit[1] or digit[2] or digit[3])
        if word := self._take(_POWER_AFTER):
            return 2 if word[1] else 3
        return 1

    def _name(self) -> Unit:
        found = self._longest_name()
        if found is None:
            raise self._unknown()
        reading, name = found
        if isinstance(reading, Ambiguity):
            *others, last = reading.options
            choice = f"{', '.join(others)} or {last}" if others else last
            raise SemanticError(Code.AMBIGUOUS_UNIT, f"{name!r} is ambiguous; write {choice}")
        self.at += len(name)
        return reading

    def _longest_name(self) -> tuple[Unit | Ambiguity, str] | None:
        """A name may hold spaces, digits and signs: `fl. oz. (US)`, `cmH2O`, `Mb/s`."""
        pieces = _PIECE.findall(self.text, self.at)[:_PIECES_IN_A_NAME]
        for count in range(len(pieces), 0, -1):
            name = "".join(pieces[:count])
            is_whole = name[0] not in " _-.(" and name[-1] not in " _-" and name.count("(") == name.count(")")
            if is_whole and (reading := unit_names().look_up(name)) and self._may_stand(name, reading):
                return reading, name
        return None

    def _may_stand(self, name: str, reading: Unit | Ambiguity) -> bool:
        """A name made of two units must not reach into a longer unit: N·m² is no (N·m)², nor mg/L/min mg/(L/min)."""
        spellings = name + reading.symbol if isinstance(reading, Unit) else name
        if name.isalpha() or not _OPERATOR.search(spellings):
            return True
        return self.at + len(name) == len(self.text) and not _DIVIDE.search(self.text, 0, self.at)

    def _sees(self, pattern: re.Pattern[str]) -> bool:
        return pattern.match(self.text, self.at) is not None

    def _take(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        if match := pattern.match(self.text, self.at):
            self.at = match.end()
        return match

    def _unknown(self) -> SemanticError:
        rest = _PIECE.match(self.text, self.at)
        word = rest[0] if rest and rest[0].isalpha() else ""
        what = f"{word!r} in {self.text!r}" if word and word != self.text else repr(self.text)
        hint = len(word) > 3 and did_you_mean(word, unit_names().words)
        advice = hint or "; write a symbol or a name, such as km, MB/s, °C, tokens or USD/h"
        return SemanticError(Code.UNKNOWN_UNIT, f"{what} is not a known unit{advice}")
