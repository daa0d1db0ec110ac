"""What a field's name and description suggest about its numbers: a unit, and a scale to compare with another's."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise

from ...limits import UNIT_LENGTH
from ..unit import TIME, Unit
from ..unit_parser import normalised
from ..vocabularies import read_unit
from .possible_units import PossibleUnits, candidates_in
from .qualifiers import PERCENT, Qualifier, currencies_of_cents, hundredth_of, qualifiers, speaks_of_fraction
from .unit_hints import (
    CENTS,
    MEASURES,
    NOT_THE_UNIT,
    Hint,
    any_unit,
    first_sentence,
    hint_in_name,
    hints_in_description,
    mentions,
    mentions_in_name,
    pattern,
    readings,
    topics_of,
    unlisted_measure,
    words_of,
)

_DESCRIPTION_READ = 2000
_EPOCH = re.compile(r"\b(?:1970|epoch|unix|posix|time ?stamp|since midnight)\b", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class UnitGuess:
    text: str
    """As `read_unit` reads it, but for `cents` of no named currency."""
    sure: bool
    """Whether the hint is unmistakable. Any other is only a reason to have a person look."""
    clue: str
    is_partial: bool = False
    """Whether other words may make another unit of it, as in "USD millions", or contradict it."""


class FieldText:
    """A field's name and description, and the units that they name."""

    def __init__(self, name: str, description: str) -> None:
        self.name, self.text = name[-UNIT_LENGTH:], normalised(description[:_DESCRIPTION_READ])
        self.name_words = [word.lower() for word in words_of(self.name)]
        self.name_topics = topics_of(self.name_words)
        self.topics = self.name_topics | topics_of(re.findall("[a-z]+", self.text.lower()))
        in_name = hint_in_name(self.name)
        self.hints = [*([in_name] if in_name else []), *hints_in_description(self.text, self.topics)]
        if self.hints:
            self.hints += mentions(self.text, self.topics, rivals_of=self.hints[0].unit)
        self.cents_of = list(currencies_of_cents(self.name_words, self.text))
        if all(hint.unit == CENTS or hint.unit.is_money for hint in self.hints):
            named = mentions(self.text, self.topics) if self.hints and self.hints[0].unit == CENTS else []
            for each in (*self.cents_of, *named):
                if each.unit.is_money and all(each.unit != hint.unit for hint in self.hints):
                    self.hints.append(each)

    def qualifiers(self) -> list[Qualifier]:
        found = qualifiers(self.name_words, self.text, self.hints, self.topics)
        currencies = [each.unit for each in self.cents_of]
        return [each for each in found if not (currencies and any_unit(each.written) in currencies)]


def guess_unit(name: str, description: str) -> UnitGuess | None:
    """The unit that a numeric field's name or description suggests. It is sure only if nothing contradicts it."""
    wording = FieldText(name, description)
    if not wording.hints:
        return None
    found = wording.qualifiers()
    if cents := _cents(wording, found):
        return cents
    best = max(wording.hints, key=lambda hint: hint.sure)
    doubt = _doubt(best, wording, found)
    is_partial = bool(found) or any(hint.unit != best.unit for hint in wording.hints)
    return UnitGuess(best.unit.symbol, best.sure and not doubt, best.clue + doubt, is_partial)


def _cents(wording: FieldText, found: list[Qualifier]) -> UnitGuess | None:
    """Where the words say that it counts cents, and name no unit but the currency that they are of."""
    others = {hint.unit for hint in wording.hints} - {CENTS}
    if {each.meaning for each in found} != {"hundredths"}:
        return None
    if not others:
        return UnitGuess(CENTS.symbol, False, wording.hints[0].clue, is_partial=True)
    currency = others.pop()
    if others or not (currency.is_money and (wording.cents_of or any(hint.unit == CENTS for hint in wording.hints))):
        return None
    clue = f"the word “{found[0].written}” with {next(hint.clue for hint in wording.hints if hint.unit == currency)}"
    # `price_cents`, "Price in EUR" may as well be a contradiction.
    return UnitGuess(hundredth_of(currency), False, clue, is_partial=not wording.cents_of)


def _doubt(best: Hint, wording: FieldText, found: list[Qualifier]) -> str:
    if rival := next((hint for hint in wording.hints if hint.unit != best.unit), None):
        return f", though {rival.clue} suggests {rival.unit}"
    if best.unit.dimensions == TIME and ("instant" in wording.name_topics or _EPOCH.search(wording.text)):
        return ", though it seems to be a point in time rather than a duration"
    return f", though it also says “{found[0].written}”" if found else ""


Span = tuple[Fraction, Fraction]

_UNIT_INTERVAL, _PERCENTAGE = (Fraction(0), Fraction(1)), (Fraction(0), Fraction(100))
_USUAL_TOPS = (1, 100, 255)
_MONTHS_AND_WEEKDAYS = {(Fraction(low), Fraction(low + steps)) for low in (0, 1) for steps in (6, 11)}
# These say no more than their qualifiers do.
_ONLY_FACTORS = ("1e-6", "1e-9")
_OF_TEXT = ("characters", "tokens", "B")
_PERIODS = {"hourly": "h", "daily": "d", "weekly": "week", "monthly": "month", "yearly": "year", "annual": "year"}
_MULTIPLES = {"k": 1000, "thousand": 1000, "m": 10**6, "million": 10**6, "hundred": 100}
UNITS_BY_TOPIC = {
    "time": "s",
    "length": "m",
    "area": "m²",
    "volume": "L",
    "mass": "kg",
    "temperature": "K",
    "angle": "°",
    "speed": "m/s",
    "pressure": "Pa",
    "power": "W",
    "voltage": "V",
    "current": "A",
    "size": "B",
}

_NUMBER = r"-?[0-9]{1,6}(?:\.[0-9]{1,6})?"
_RANGE = pattern(
    rf"""(?<![\w.-]) ({_NUMBER}) \s? (?:\(([^()]{{1,30}})\)\s?)? (?: - | – | \.\.\.? | to\b | and\b | through\b ) \s?
         \+?({_NUMBER}) (?![\w-]|[.,][0-9]) \s? (?:\(([^()]{{1,30}})\))?
       | \[ ({_NUMBER}) , \s? ({_NUMBER}) [\])] | \bout\sof\s({_NUMBER})"""
)
_WHOLE_UNITS = pattern(r"\b (?:major|main|whole|full|standard) \s (?:currency\s)? units? \b | \bdecimal\samount\b")
_MONEY_EXAMPLE = pattern(r"(?:e\.g\.|such\sas|like|example) [,:]? \s [$€£]? [0-9]+\.[0-9]{2} \b")
_UNIX_TIME = pattern(r"\b (?: unix|posix|epoch|unixtime ) \b")
_FIRST_INDEX = pattern(
    r"""\b (?: (0|1|zero|one) [-\s] (?:based|indexed)
             | (?:start|count|number)(?:s|ing|ed)? \s (?:at|from) \s (0|1|zero|one) ) \b (?![.,][0-9])"""
)
_PER = pattern(r"\bper \s (?: ([0-9][0-9,]{0,9}) \s? )? (?: (k|m|hundred|thousand|million) \s )? ([^\W\d]+)")


@dataclass(frozen=True, slots=True)
class Scale:
    """Two fields whose scales agree can pass a number as it is. An empty one agrees with any."""

    units: tuple[Unit, ...] = ()
    qualifiers: frozenset[str] = frozenset()
    is_whole: bool = False
    """Whether it says that it counts whole units, and not cents or the like."""
    span: Span | None = None
    ends: tuple[str, str] | None = None
    """What the lowest and the highest number are called."""
    first_index: int | None = None
    per: tuple[Fraction, Unit] | None = None
    clue: str = field(default="", compare=False)
    candidates: PossibleUnits = field(default=PossibleUnits(), compare=False)

    def __bool__(self) -> bool:
        return self != _NOTHING

    def differs_from(self, other: "Scale") -> bool:
        is_reversed = self.ends and other.ends and (self.ends[0] == other.ends[1] or self.ends[1] == other.ends[0])
        return bool(
            (self.units and other.units and self.units != other.units)
            or (self.gives_size and other.gives_size and self.qualifiers != other.qualifiers)
            or (self.span and other.span and self.span != other.span)
            or self._is_other_ratio(other)
            or other._is_other_ratio(self)
            or {self.first_index, other.first_index} == {0, 1}
            or self.is_per_another(other)
            or is_reversed
            or self._may_be_another_unit(other)
            or other._may_be_another_unit(self)
        )

    def _may_be_another_unit(self, other: "Scale") -> bool:
        return not self.gives_size and self.candidates.are_rivalled_by(
            other.candidates, other.units, gives_size=other.gives_size
        )

    def is_per_another(self, other: "Scale") -> bool:
        return bool(self.per and other.per and self.per != other.per and self.per[1].measures_like(other.per[1]))

    def within(self, outer: "Scale") -> "Scale":
        """With what the enclosing object says of its numbers."""
        if not (self and outer):
            return self or replace(outer, candidates=self.candidates)
        rivals = (unit for unit in outer.units if not self.units or unit.measures_like(self.units[0]))
        merged = replace(
            self,
            units=tuple(dict.fromkeys((*self.units, *rivals))),
            qualifiers=self.qualifiers | outer.qualifiers,
            span=self.span or outer.span,
            per=self.per or outer.per,
        )
        return self if merged == self else replace(merged, clue=f"{self.clue} and {outer.clue}")

    def for_text(self) -> "Scale":
        """What holds for a number that is written as text. Ranges and characters are then about its length."""
        units = tuple(unit for unit in self.units if not any(unit.measures_like(read_unit(each)) for each in _OF_TEXT))
        return Scale(units, self.qualifiers, self.is_whole, clue=self.clue, candidates=self.candidates.of_measures())

    @property
    def is_fraction(self) -> bool:
        return self.span == _UNIT_INTERVAL

    @property
    def gives_size(self) -> bool:
        return bool(self.units or self.qualifiers or self.is_whole)

    def _is_other_ratio(self, other: "Scale") -> bool:
        """A range against parts per million or the like, or a fraction against any unit."""
        if not (self.span and other.units) or self.units or other.span:
            return False
        return not other.units[0].dimensions or self.is_fraction


_NOTHING = Scale()


@lru_cache(maxsize=4096)
def read_scale(name: str, description: str) -> Scale:
    wording = FieldText(name, description)
    spelt = " ".join(wording.name_words)
    unknown: list[Qualifier] = []
    if not wording.hints:
        wording.hints, unknown = _weak_hints(wording, spelt)
    factors = CENTS, *map(read_unit, _ONLY_FACTORS)
    units = tuple(dict.fromkeys(hint.unit for hint in wording.hints if hint.unit not in factors))
    found = wording.qualifiers() or unknown
    clues = [hint.clue for hint in wording.hints] + [f"“{each.written}”" for each in found]
    whole = _WHOLE_UNITS.search(wording.text)
    if "money" in wording.topics:
        whole = whole or _MONEY_EXAMPLE.search(wording.text) or re.search(r"\bmajor\b", spelt)
    span, ends, range_clue = _range(wording, units)
    index = _FIRST_INDEX.search(wording.text)
    per, per_clue = next(_pers(spelt, first_sentence(wording.text)), (None, ""))
    clues += [f"“{each}”" for each in (whole and whole[0], range_clue, index and index[0], per_clue) if each]
    first_index = int((index[1] or index[2]).lower() in ("1", "one")) if index else None
    said = [clue for clue in dict.fromkeys(clues) if not any(clue != each and clue[1:-1] in each for each in clues)]
    qualifiers = frozenset(each.meaning for each in found if each.meaning)
    clue, candidates = " and ".join(said[:3] or clues[:1]), candidates_in(wording.name, wording.text)
    return Scale(units, qualifiers, bool(whole), span, ends, first_index, per, clue, candidates)


def _weak_hints(wording: FieldText, spelt: str) -> tuple[list[Hint], list[Qualifier]]:
    """Hints too weak to name a field's unit, which can still show that two fields differ; and any unknown unit."""
    sentence = first_sentence(wording.text)
    written, unit = unlisted_measure(sentence) or ("", None)
    if unit:
        return [Hint(unit, False, f"the phrase “in {written}”")], []
    found = [*mentions_in_name(wording.name_words), *mentions(sentence, wording.topics)]
    found = found or [*_attributes(wording.name_words), *_attributes(sentence.lower().split())][:1]
    if not found and (unix := _UNIX_TIME.search(f"{spelt} {wording.text}")):
        found = [Hint(read_unit("s"), False, f"“{unix[0]}”, which usually counts seconds")]
    subject = topics_of([*wording.name_words, *sentence.lower().split()[:2]])
    is_unknown = written and subject & MEASURES and (not found or re.match("[0-9]", written))
    return found, [Qualifier(written.lower(), f"in {written}")] if is_unknown else []


def _attributes(words: list[str]) -> Iterator[Hint]:
    """A unit before what it measures: "Dollar amount", `kilogram_weight`. A "frame size" is not in frames."""
    for index, (word, noun) in enumerate(pairwise(words)):
        topics = topics_of([noun.rstrip(".,:;")])
        is_quantity = NOT_THE_UNIT.search(" ".join([*words[max(0, index - 2) : index], ""]))
        if len(word) < 3 or is_quantity or word == "second" or topics_of([word]) & {"ordinary", "statistic"}:
            continue
        measures = [read_unit(unit).dimensions for topic, unit in UNITS_BY_TOPIC.items() if topic in topics]
        units = [any_unit(word)] if any_unit(word) else sorted(readings(word), key=str)
        for unit in filter(None, units):
            is_money = unit.is_counted and unit.symbol.isupper()
            fits = "money" in topics if is_money else unit.plain_dimensions in measures
            if fits or ("figure" in topics and (is_money or (any_unit(word) and not unit.is_counted))):
                yield Hint(unit, False, f"the words “{word} {noun.rstrip('.,:;')}”")


def _range(wording: FieldText, units: tuple[Unit, ...]) -> tuple[Span | None, tuple[str, str] | None, str]:
    """A range that is the number's scale. That of a count or a quantity is only its bounds."""
    is_percent = bool(units) and units[0].symbol == PERCENT
    if is_percent:
        fraction = speaks_of_fraction(wording.text)
        return (_UNIT_INTERVAL if fraction else _PERCENTAGE), None, ""
    if units or "count" in wording.name_topics:
        return None, None, ""
    for found in _RANGE.finditer(wording.text):
        low, high = Fraction(found[1] or found[5] or 0), Fraction(found[3] or found[6] or found[7])
        ends = (found[2].lower(), found[4].lower()) if found[2] and found[4] and found[2] != found[4] else None
        is_usual = (low in (0, -1) and high in _USUAL_TOPS) or (
            (low, high) in _MONTHS_AND_WEEKDAYS and "calendar" in wording.topics
        )
        if low < high and (ends or is_usual or "rating" in wording.topics):
            # Nobody rescales from 1-100 to 0-100, and "out of 5" does not say where it starts.
            low = Fraction(0) if high >= 100 and low == 1 else Fraction(high < 100) if found[7] else low
            return (low, high), ends, found[0].strip()
    heads = (*wording.name_words, *wording.text.lower().split()[:2])
    fraction = speaks_of_fraction(wording.text) or next((word for word in heads if "fraction" in topics_of([word])), "")
    return (_UNIT_INTERVAL if fraction else None), None, fraction


def _pers(spelt: str, sentence: str) -> Iterator[tuple[tuple[Fraction, Unit], str]]:
    for text in (spelt, sentence):
        for found in _PER.finditer(text):
            if unit := any_unit(found[3].lower()):
                count = Fraction((found[1] or "1").replace(",", "")) * _MULTIPLES.get((found[2] or "").lower(), 1)
                yield (count, unit), found[0]
    for word in (*spelt.split(), *sentence.lower().split()[:3]):
        if word in _PERIODS:
            yield (Fraction(1), read_unit(_PERIODS[word])), word


def scale_around(name: str, outer_name: str, outer_description: str, *, is_message: bool) -> Scale:
    """What an object's words say of one of its fields: "Dimensions in inches" holds for `width`, not for `count`.

    A message's words are about much else, so they reach only a field that plainly measures the same.
    """
    outer = read_scale(outer_name, outer_description)
    if not outer:
        return outer
    topics = FieldText(name, "").name_topics
    measures = [read_unit(unit).dimensions for topic, unit in UNITS_BY_TOPIC.items() if topic in topics]
    is_about_all = re.search(r"\b(?:all|every|each) (?:\w+ )?(?:values?|numbers?|figures?)\b", outer_description, re.I)
    is_open = not (measures or topics & {"money", "count"}) and (is_about_all or not is_message)
    units = tuple(
        unit
        for unit in outer.units
        if is_open or unit.plain_dimensions in measures or (unit.is_counted and "money" in topics)
    )
    if units or is_open:
        fitting = replace(outer, units=units)
    elif outer.units or "count" in topics:
        return _NOTHING
    elif "money" in topics:
        fitting = Scale(qualifiers=outer.qualifiers, is_whole=outer.is_whole, per=outer.per)
    else:
        fitting = Scale(qualifiers=frozenset() if is_message else outer.qualifiers)
    return replace(fitting, clue=f"{outer.clue} on {outer_name}")
