"""Units as people type them, read by a closed grammar.

unit    = [term] {("/" | "per") term}
term    = [number] {("*" | "·" | " " | "-") factor}
factor  = ["square" | "cubic" | "delta" | "million" ...] (name | "(" unit ")") [power] ["gauge" | "absolute"]

Names that only stand side by side multiply where that is the custom, as in `kW h`. In `mg N/L` they do not.
"""

import re
import unicodedata
from fractions import Fraction

from ..errors import Code, SemanticError, did_you_mean
from .unit import ANGLE, LENGTH, PRESSURE, TEMPERATURE, TIME, Factor, Unit, product
from .unit_names import Ambiguity, unit_names

_LOOK_ALIKES = str.maketrans(
    {"º": "°", "˚": "°", "Δ": "delta ", "∆": "delta ", "′": "'", "’": "'", "″": '"', "”": '"', "∕": "/", "⁄": "/"}
    | dict.fromkeys("−‐‑–", "-")
    | dict.fromkeys("⋅∙•", "·")
    | dict.fromkeys("\u200b\u200e\u200f\u2060\ufeff", "")
    | {glyph: " " + unicodedata.normalize("NFKC", glyph).replace("⁄", "/") for glyph in "¼½¾⅐⅑⅒⅓⅔⅕⅖⅗⅘⅙⅚⅛⅜⅝⅞"}
)
_SUPERSCRIPT = re.compile("[⁺⁻]?[⁰¹²³⁴-⁹]+")
# NFKC would make plain digits and letters of ①, Ⅴ, the ₂ of 5₂ and the raised letters of 1ˢᵗ.
_ONLY_LOOKS_PLAIN = re.compile(
    "[\u2460-\u24ff\u2160-\u217f\u3251-\u32bfª\u02b0-\u02b8\u02e1-\u02e3\u1d2c-\u1d61]|(?<=[0-9])[₀-₉]"
)

_PIECE = re.compile(r"[^\W\d_]+|\d+|.")
_PIECES_IN_A_NAME = 12
_NUMBER = re.compile(
    r"""(?: [x×] [ ]? (?=10[*^]) )?
        ( 10 (?:\^|\*\*) [-+]?[0-9]{1,2} | 10 \* [-+]?[0-9]{1,2} (?=/|$)
        | (?!0[0-9]) (?: [0-9]{1,3}(?:,000)+ | [0-9]*\.?[0-9]+ ) (?:[eE][-+]?[0-9]{1,2})? ) (?![0-9,.])""",
    re.VERBOSE,
)
_TEN_TO_THE = re.compile(r"^10(?:\^|\*\*?)")
# Laboratories write 10⁹/L as 10E9/L, and it becomes 109/L when it is copied as plain text.
_GARBLED_POWER = re.compile(r"10(?:[eE]\+?([0-9]+)|(3|6|9|12)(?= ?/))")
_FRACTION_OF_A_UNIT = re.compile(r"([0-9]+) ?/ ?([0-9]+) ?([^\W\d].*|[°%].*)")
_POWER = re.compile(r"(?: ?(?:\^|\*\*) ?(?:([-+]?[1-9])|\(([-+]?[1-9])\))|(-[1-9]))(?![0-9]|\.[0-9])")
_BARE_POWER = re.compile(r"[2-4](?![0-9]|\.[0-9])")
_DATUM = re.compile(r" ?\((g|a|gauge|abs|absolute)\)|[ _](g|a|gauge|abs|absolute)$", re.IGNORECASE)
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
_ALSO_BELOW_THE_LINE = ("kg", "g", "lb", "mol", "L", "Pa", "bar", "atm", "sr", "Hz", "V")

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
        text = unicodedata.normalize("NFKC", _ONLY_LOOKS_PLAIN.sub("\ufffd", text)).translate(_LOOK_ALIKES)
    return " ".join(text.split())


def read_typed(text: str, *, spaces_multiply: bool = False) -> Unit:
    """`spaces_multiply` is for the names of a vocabulary, in which units side by side are always a product."""
    text = _OPTIONAL_PLURAL.sub("", normalised(text))
    if fraction := _FRACTION_OF_A_UNIT.fullmatch(text):
        above, below, name = fraction.groups()
        detail = f"{text!r} may be a part of a unit or a rate; write its size as a decimal, or {above}/({below} {name})"
        raise SemanticError(Code.AMBIGUOUS_UNIT, detail)
    # SenML writes the plain ratio as a lone slash.
    return _UnitParser("1" if text == "/" else text, spaces_multiply).whole()


class _UnitParser:
    def __init__(self, text: str, spaces_multiply: bool) -> None:
        self.text, self.spaces_multiply = text, spaces_multiply
        self.at = 0
        self.has_name = False

    def whole(self) -> Unit:
        factors = self._unit()
        if self.at < len(self.text):
            raise self._unknown()
        unit = product(factors)
        # 0.01 and 1/255 are units. 22 and 24/7 are codes.
        if not (self.has_name or unit.scale.numerator == 1 or str(unit.scale).rstrip("0") == "1"):
            raise self._unknown()
        return unit

    def _unit(self) -> list[Factor]:
        factors = [] if self._sees(_DIVIDE) else self._term(below=False)
        while self._take(_DIVIDE):
            factors += [(unit, -power) for unit, power in self._term(below=True)]
        return factors

    def _term(self, *, below: bool) -> list[Factor]:
        """All of a term after `/` is below the line, as in W/m·K."""
        number = self._take(_NUMBER)
        factors = [self._number(number)] if number else self._factor()
        while self.at < len(self.text) and not self._sees(_DIVIDE) and not self._sees(_CLOSE):
            end, times = self.at, self._take(_TIMES)
            if below and times and times[1] in ("*", "×"):
                detail = f"{self.text!r} may multiply or divide by its last part; add brackets, as in J/(kg*K)"
                raise SemanticError(Code.AMBIGUOUS_UNIT, detail)
            start, following = self.at, self._factor()
            named = factors[1:] if number else factors
            if named and not (self.spaces_multiply or (times and times[1])):
                # Only a power parts two names without a space, as in W/m²K.
                is_apart = times or named[-1][1] != 1 or self.text[end - 1] == "."
                if not (is_apart and _is_customary_product(named, following, self.text[start : self.at], below)):
                    raise self._no_product(end, start)
            factors += following
        return factors

    def _number(self, found: re.Match[str]) -> Factor:
        digits = found[1]
        if (garbled := _GARBLED_POWER.match(self.text, found.start(1))) and garbled[0] == digits:
            detail = f"{digits!r} in {self.text!r} may be a power of ten; write 10^{garbled[1] or garbled[2]} if it is"
            raise SemanticError(Code.AMBIGUOUS_UNIT, detail)
        scale = Fraction(_TEN_TO_THE.sub("1e", digits).replace(",", ""))
        if not scale:
            raise SemanticError(Code.UNKNOWN_UNIT, f"{self.text!r} is not a unit, as its size is zero")
        return Unit(digits, scale), 1

    def _factor(self) -> list[Factor]:
        multiple = self._multiple()
        is_difference = self._take(_DIFFERENCE)
        before = self._take(_POWER_BEFORE)
        is_group = self._take(_OPEN)
        factors = self._group() if is_group else [(self._name(), 1)]
        # Nm³ is a normal cubic metre, and Nm² may be N·m².
        takes_power = is_group or not _OPERATOR.search(factors[0][0].symbol)
        power = (self._power(factors[0][0]) if takes_power else 1) * (1 if not before else 2 if before[1] else 3)
        if is_difference:
            factors = [(unit.as_difference(), exponent) for unit, exponent in factors]
        is_pressure = factors[0][0].dimensions == PRESSURE and not factors[0][0].kinds
        if is_pressure and len(factors) == power == 1 and (datum := self._take(_DATUM)):
            is_gauge = (datum[1] or datum[2]).lower().startswith("g")
            factors = [(factors[0][0].as_gauge() if is_gauge else factors[0][0].as_absolute(), 1)]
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

    def _power(self, unit: Unit) -> int:
        """A digit alone is a power only of a length or a time: H2, A4 and mp3 are names."""
        if unit.dimensions in (LENGTH, TIME) and (bare := self._take(_BARE_POWER)):
            return int(bare[0])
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
        self.has_name = True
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

    def _no_product(self, end: int, start: int) -> SemanticError:
        meant = f"{self.text[:end]}·{self.text[start:]}"
        return SemanticError(Code.UNKNOWN_UNIT, f"{self.text!r} is not a known unit; if it is a product, write {meant}")

    def _unknown(self) -> SemanticError:
        rest = _PIECE.match(self.text, self.at)
        word = rest[0] if rest and rest[0].isalpha() else ""
        what = f"{word!r} in {self.text!r}" if word and word != self.text else repr(self.text)
        hint = len(word) > 3 and did_you_mean(word, unit_names().words)
        advice = hint or "; write a symbol or a name, such as km, MB/s, °C, tokens or USD/h"
        return SemanticError(Code.UNKNOWN_UNIT, f"{what} is not a known unit{advice}")


def _is_customary_product(before: list[Factor], following: list[Factor], written: str, below: bool) -> bool:
    """As `N m`, `kg m-3` and `J/mol K`; but not `mg N`, `ft in`, `kg (lb)`, `USD m`, `dB m` or `degree days`."""
    (last, _), (unit, power) = before[-1], following[-1]
    if written.startswith("(") or not unit.dimensions:
        return False
    if power < 0:
        return True
    if any(each.dimensions == unit.dimensions for each, _ in before) or not last.dimensions:
        return False
    if last.dimensions == ANGLE or last.is_level or last.is_money:
        return False
    if unit.plain_dimensions in (TIME, LENGTH):
        return written != "as"
    is_word = len(written) > 3 and written.islower() and not unit.is_counted
    return is_word or (below and (unit.dimensions == TEMPERATURE or written in _ALSO_BELOW_THE_LINE))
