"""Words that make another unit of the one beside them: "USD cents", "Celsius (x10)", "troy ounces", `area_ft`."""

import re
from collections.abc import Iterator
from fractions import Fraction
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from ..unit import Dimensions, Unit
from ..unit_names import unit_names
from ..unit_tables import items, rows
from ..vocabularies import read_unit, unit_or_none
from .unit_hints import NOT_THE_UNIT, Hint, any_unit, listed_unit, pattern, topics_of

PERCENT = "%"
_STEPS = {10: "tenths", 100: "hundredths", 1000: "thousandths", 10**6: "millionths", 10**9: "billionths"}

_WORD = re.compile(r"[^\W\d_]+")
_MINOR_UNIT = pattern(r"\b (?:minor|smallest|lowest|fractional) \s (?:\w+\s){0,2}? (?:units?|denominations?) \b")
_MULTIPLIED = pattern(
    r"""(?: (?<![\w.]) (?<![0-9]\s) [x×*] \s? | \b (?:times|multiplied\sby|scaled\sby|factor\sof) \s | \b1/(?=10)
          | \b (?:units|increments) \s of \s (?=0\.0*1\b) )
        (?P<factor> 10\^-?[0-9] | 1e-?[0-9] | [0-9][0-9,]{0,12}(?:\.[0-9]{1,9})? ) (?![\w*])"""
)
_POWER_OF_TEN = re.compile("× 10+")
_MULTIPLIED_IN_NAME = re.compile(r"x([0-9]{1,10})|e([0-9])")
_RESCALED = pattern(
    r"""\b (?: divided?\sby\s[0-9]+ | fixed[-\s]point | implied\sdecimals? | logarithm\w* | log(?:10|2|\sscale)
             | (?:is|are|value)\sscaled | previously | formerly | used\sto\sbe ) \b | \(?\b000'?s\b"""
)
_SCALED_MONEY = re.compile(r"[$€£] ?(?:[kKMB]|mm|MM|bn)\b|\b[kKM](?:USD|EUR|GBP|[$€£])")
_OTHER_ORIGIN = pattern(r"\bsince \s (?:\S+\s){0,3}? ((?!1970)[12][0-9]{3}|midnight|boot) \b")
_EXAMPLE = pattern(
    r"""(?<![\w.,]) ([0-9]{1,12}) \s? (?: =+ | →|-> | means | for | is | represents | equals | stands\sfor ) \s?
        [$€£]? ([0-9]{1,12}(?:\.[0-9]{1,9})?) (?![0-9,]) \s? ([^\s,;.)]*)"""
)
_FRACTION = pattern(
    r"""\b (?: as\san?\s(?:decimal\s)?(?:fraction|ratio|proportion) | decimal\sfraction | unit\sinterval ) \b
      | \b 0\.[0-9]+ \s? (?: =+ | means | for | is | represents ) \s? [1-9][0-9.]* \s? (?:%|percent)
      | (?<![\w.]) 0(?:\.0)? \s? (?:-|–|\.\.|to|and|,) \s? 1(?:\.0)? (?![0-9%]|[.,][0-9])"""
)
_PER = pattern(r"(?:\bper|\bfor\seach|\bfor\sone)\s(\w+)")
_NAMED_DEGREES = re.compile(r"\b[Dd]egrees? (?!North|East|West|South|WGS)([A-Z][^\W\d_]{2,})")
_CENT_WORD = pattern(r"(?: \b | (?<=\beuro) ) (?: cents? | pence ) \b")
_LAST_WORDS = pattern(r"(?: [a-z]+ \s )? ( [a-z]+ | [€£] ) (?= [\s-]? $ )")
_NEXT_WORD = pattern(r"\s (?: \( | (?:of|in) \s (?:an?\s|the\s)? )? ([a-z]++) (?! \sor\b | / )")
_NO_CURRENCIES = ("ALL", "TOP", "TRY", "MAD", "PEN", "CUP", "us")
_SUBJECT = pattern(r"(\w+) (?= \s(?:in|of|for|at|to|per|from|on|as|by|that|which)\b | \s?[,.;:(] | $ )")


class Qualifier(NamedTuple):
    meaning: str
    """The same for two ways to say one thing. Empty where it only casts doubt on the unit."""
    written: str


def qualifiers(name_words: list[str], text: str, hints: list[Hint], topics: set[str]) -> list[Qualifier]:
    units = [hint.unit for hint in hints]
    # The factor in "units of 0.1 K" is part of the unit.
    factors = _factors(name_words, text, units, topics)
    scaled = " ".join(hint.clue for hint in hints if hint.sure and hint.unit.symbol[0].isdigit())
    found = [each for each in (*factors, *_examples(text, units)) if each.written not in scaled]
    explained = {each.written for each in found}
    found += [Qualifier(hint.leftover, hint.leftover) for hint in hints if hint.leftover not in {"", *explained}]
    if units:
        found += [*_varieties(text, units), *_clashes(name_words, text, units[0])]
    return found


def currencies_of_cents(name_words: list[str], text: str) -> Iterator[Hint]:
    """Each currency that stands beside the word "cents" or "pence": "euro cents", `fee_cents_cad`."""
    for words in " ".join(name_words).upper(), text.replace("U.S.", "US"):
        for word in _CENT_WORD.finditer(words):
            lead = words[max(0, word.start() - 30) : word.start()]
            before, after = _LAST_WORDS.search(lead), _NEXT_WORD.match(words, word.end())
            leads = (lead, lead[: before.start(1)]) if before else (lead,)
            if any(NOT_THE_UNIT.search(each) or each.lower().endswith(" or ") for each in leads):
                continue
            names = [before[0], before[1], f"{before[1]} dollar"] if before else []
            currency = next(filter(None, map(_currency, [*names, *(after.groups() if after else ())])), None)
            if currency:
                yield Hint(currency, False, f"the currency {currency}")


def _currency(written: str) -> Unit | None:
    """A code in lower case is more often a word, and so are a few in a name."""
    unit = unit_or_none(written) if written.split()[0] not in _NO_CURRENCIES else None
    is_word = unit and written.islower() and unit.symbol == written.upper() and not any_unit(written)
    return unit if unit and unit.is_money and unit.scale == 1 and not is_word else None


def hundredth_of(currency: Unit) -> str:
    """By its own name, if it has one."""
    text = f"0.01 {currency}"
    named = (each for each in unit_names().words.values() if isinstance(each, Unit) and each == read_unit(text))
    return next((each.symbol for each in named), text)


def speaks_of_fraction(text: str) -> str:
    found = _FRACTION.search(text)
    return found[0] if found else ""


def _factors(name_words: list[str], text: str, units: list[Unit], topics: set[str]) -> Iterator[Qualifier]:
    spelt = " ".join(name_words)
    for words in (spelt, text.lower()):
        yield from _factor_words_in(words, topics, is_name=words is spelt)
    if money := _SCALED_MONEY.search(text):
        yield Qualifier(money[0], money[0])
    if units and (origin := _OTHER_ORIGIN.search(text)):
        yield Qualifier(f"since {origin[1].lower()}", origin[0])
    if minor := _MINOR_UNIT.search(text):
        yield Qualifier("hundredths", minor[0])
    for found in _MULTIPLIED.finditer(text):
        step = _step(Fraction(found["factor"].replace(",", "").replace("10^", "1e")))
        # X509 is a name, and a star may begin an item of a list.
        if step in _STEPS.values() or (units and (found[0][0] not in "*X" or _POWER_OF_TEN.fullmatch(step))):
            yield Qualifier(step, found[0])
    if ending := re.search(rf"\b(?:{_MULTIPLIED_IN_NAME.pattern})$", spelt):
        yield Qualifier(_step(Fraction(ending[1] or f"1e{ending[2]}")), ending[0])
    if units and (rescaled := _RESCALED.search(text)):
        yield Qualifier(rescaled[0].lower(), rescaled[0])


def _factor_words_in(text: str, topics: set[str], *, is_name: bool) -> Iterator[Qualifier]:
    found = list(_WORD.finditer(text))
    words = ["", *(each[0] for each in found), "", ""]
    for index, word in enumerate(found, 1):
        meaning, where = _factor_words().get(word[0], ("", ""))
        if not meaning or NOT_THE_UNIT.search(text[max(0, word.start() - 20) : word.start()]):
            continue
        before, after, beyond = words[index - 1], words[index + 1], words[index + 2]
        stands_by_unit = before == "in" or any_unit(before) or any_unit(after) or (is_name and not after)
        counts = {
            "": after != "of" or before == "in" or beyond in ("a", "an", "the") or any_unit(beyond),
            "beside a unit": stands_by_unit and not (after and listed_unit(word[0] + after, topics)),
            "money": "money" in topics and (is_name or before == "in"),
        }[where]
        if counts and not (word[0] == "micros" and "time" in topics and "money" not in topics):
            yield Qualifier(meaning, word[0])


def _step(factor: Fraction) -> str:
    return _STEPS.get(int(max(factor, 1 / factor)), f"× {factor}") if factor else "× 0"


def _examples(text: str, units: list[Unit]) -> Iterator[Qualifier]:
    """In "1999 for $19.99" the number counts hundredths; in "5000 for 5 seconds" it may well be in ms."""
    for found in _EXAMPLE.finditer(text):
        sent, meant, named = Fraction(found[1]), Fraction(found[2]), any_unit(found[3].lower())
        is_same_unit = named in units if named else not found[3] or "." in found[2]
        if meant and sent / meant in _STEPS and is_same_unit:
            yield Qualifier(_STEPS[int(sent / meant)], found[0].strip())


def _varieties(text: str, units: list[Unit]) -> Iterator[Qualifier]:
    words = _WORD.findall(text.lower())
    for before, word in pairwise(words):
        is_variety = "variety" in topics_of([before]) and not listed_unit(before + word, set())
        if is_variety and (unit := any_unit(word)) and unit in units:
            yield Qualifier(before, before)
    for scale in _NAMED_DEGREES.finditer(text):
        if unit_or_none(scale[0]) not in units:
            yield Qualifier(scale[1].lower(), scale[1].lower())
    for per in _PER.finditer(text):
        # "Price per kilogram" is not in kilograms.
        if any_unit(per[1].lower()) == units[0] and not units[0].is_counted:
            yield Qualifier("", per[0])
    for above, word, below in zip(words, words[1:], words[2:], strict=False):
        # "In mg per kg" is not in mg.
        divisor = any_unit(below) if word == "per" and any_unit(above) == units[0] else None
        if divisor and not divisor.is_counted:
            yield Qualifier(f"per {divisor}", f"per {below}")
    if units[0].symbol == PERCENT and (fraction := speaks_of_fraction(text)):
        yield Qualifier("", fraction)


def _clashes(name_words: list[str], text: str, unit: Unit) -> Iterator[Qualifier]:
    about = [
        word for word in name_words if not any_unit(word) and word != "in" and "statistic" not in topics_of([word])
    ]
    subject = _SUBJECT.search(text)
    for word in (*about[-1:], *([subject[1].lower()] if subject else ())):
        # Rain is measured by its depth, and a rate limit has a window.
        is_usual = (word == "volume" and unit.symbol == "mm") or (word == "rate" and "limit" in name_words)
        if unit.plain_dimensions in _clashing().get(word, ()) and not is_usual:
            yield Qualifier("", word)


@cache
def _factor_words() -> dict[str, tuple[str, str]]:
    return {word: (meaning, where) for words, meaning, where in rows("hint-factors", 3) for word in items(words)}


@cache
def _clashing() -> dict[str, set[Dimensions]]:
    table = (
        (items(words), {read_unit(each).plain_dimensions for each in items(units)})
        for words, units in rows("hint-clashes", 2)
    )
    return {word: dimensions for words, dimensions in table for word in words}
