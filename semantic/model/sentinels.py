"""Numbers that a field singles out as no measurement, such as -1 for no limit."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from .content import identity_of
from .legends import read_legend
from .ontology import Field
from .values import Kind, ValueType
from .wording import show


@dataclass(frozen=True, slots=True)
class Sentinels:
    numbers: frozenset[Fraction] = frozenset()
    every_negative: bool = False

    def __contains__(self, number: Fraction) -> bool:
        return number in self.numbers or (self.every_negative and number < 0)

    def __str__(self) -> str:
        listed = [show(number) for number in sorted(self.numbers) if not (self.every_negative and number < 0)]
        return " or ".join(["a negative number"] * self.every_negative + listed)


def sentinels_of(field: Field, description: str) -> Sentinels | None:
    value = field.value.element
    if value.kind in (Kind.TEXT, Kind.BOOLEAN):
        return None
    described = _described(description)
    has_parts = value.choices or value.options or value.item
    if has_parts and (listed := frozenset(_listed(value, has_unit=field.unit is not None))):
        return Sentinels(listed | described.numbers, described.every_negative)
    return described if described.numbers or described.every_negative else None


def _listed(value: ValueType, *, has_unit: bool) -> Iterator[Fraction]:
    """Constants beside a range of numbers, or among a quantity's listed values."""
    options = [option for option in value.options if not value.places] or [value]
    ranges = [option.interval for option in options if option.is_numeric and option.choices is None]
    for option in options:
        for inner in (option.item, *(option.options if option.places else ())):
            yield from _listed(inner, has_unit=has_unit) if inner else ()
        for choice in (option.choices or ()) if ranges or has_unit else ():
            if isinstance(number := identity_of(choice.value), Fraction):
                is_apart = bool(ranges) and not any(low <= number <= high for low, high in ranges)
                is_named = any(map(_names_no_measurement, choice.labels))
                if (
                    (is_apart and (number <= 0 or _is_customary(number)))
                    or is_named
                    or (ranges and _is_never_measured(number))
                ):
                    yield number


_UNBOUNDED = (
    r"un(?:limited|bounded|restricted|capped|constrained)|infinit\w+|indefinite\w*|forever|never|endless\w*"
    r"|(?:no|without(?: an?y?)?|removes? (?:the|any)|not? have an?) (?:[\w-]+ ){0,2}?(?:limits?|limitation|time-?out"
    r"|max(?:imum)?|minimum|cap|bound|expir\w+|restrictions?|deadline|constraint|quota|threshold|ttl)"
    r"|(?:not|n't) (?:be )?(?:limited|expire|time out)|disabl\w+|deactivat\w+"
)
_UNKNOWN = (
    r"unknown|un(?:available|defined|specified|determined|measured)|n/a|disconnected|invalid"
    r"|not (?:yet )?(?:known|available|applicable|measured|connected|present|supported|reported|determined)"
    r"|no (?:valid )?(?:data|reading|value|measurement|signal|fix|sensor|estimate|information)"
)
_LEFT_TO_OTHERS = (
    r"off|auto(?:matic\w*|-?detect\w*)?|defaults?|inherit\w*|unset|not (?:set|used|specified)|ignored?|unchanged"
    r"|missing|all|any|everything"
)
_PLAINLY_NONE = re.compile(rf"\b(?:{_UNBOUNDED}|{_UNKNOWN})\b", re.IGNORECASE)
_NO_MEASUREMENT = re.compile(rf"\b(?:{_UNBOUNDED}|{_UNKNOWN}|{_LEFT_TO_OTHERS})\b", re.IGNORECASE)
# Zero errors or no rain is a measurement.
_OF_NONZERO = re.compile(r"\b(?:none|error|fault\w*|fail\w*|out of range|overflow)\b", re.IGNORECASE)

_NUMBER = re.compile(
    r"(?<![\w.:/+-])(?P<number>[-−]?\d{1,20}(?:\.\d{1,9})?)(?![\w:/]|[.,-]\d)(?P<or_less> or (?:less|lower|below|"
    r"(?:a |any )?negative(?: (?:value|number)s?)?))?"
    r"|(?P<below><=? ?0\b(?!\.\d)|≤ ?0\b|(?:less than|below) (?:0|zero)\b(?!\.\d)"
    r"|\b(?:negative|non-?positive) (?:value|number|integer)s?|(?<=if )negative|(?<=when )negative)|\bzero\b",
    re.IGNORECASE,
)
_UNIT = r"(?: ?(?:%|°\w?|m?s|seconds?|minutes?|hours?|days?|bytes?))?"
_DEFINES = re.compile(
    rf"{_UNIT}(?: \((?:the )?default\))?(?: ?(?:=|->|→|:|\()| [-–—] |,? \(?(?:which |will )?(?:means?|meaning"
    r"|indicates?|denotes?|signif\w+|represents?|stands? for|implies"
    r"|(?:is|are) (?:treated|interpreted|used|reserved|taken)"
    r"|(?=disabl|deactivat|turns? off|removes? |never|keeps? |waits? |blocks? |uses? |selects? )))",
    re.IGNORECASE,
)
_CONDITIONS = re.compile(
    r" (?:is (?:\w+ed |sent )?)?(?:if|when|for|while)\b| is\b| to (?!infinit|unlimited|the |an? |no |all\b|any\b)",
    re.IGNORECASE,
)
_AFTER_BOUND = re.compile(
    r"\b(?:defaults?(?: value)?(?: to| is|:)?|min\w*|max\w*|least|most|than|from|between|and|up to|\d to|above|below)"
    r"(?: of| is|:)? \Z",
    re.IGNORECASE,
)
_AFTER_IF = re.compile(r"\b(?:if|when)(?: (?:it|this|the|value|is|set|to|equals?|left|at))* \Z", re.IGNORECASE)
_AFTER_MEANING = re.compile(r"(?:\(|[=:] ?|\b(?:use|pass|specify|send|set(?: it| this)?(?: to)?) )\Z", re.IGNORECASE)
_ALTERNATIVE = re.compile(r" or (?:-?\d+|null|empty|unset|omitted|absent|not set)\b")
_CLAUSE = re.compile(r"[^,;\n]*?(?=[,;\n)]|\.(?:\s|\Z)|(?<![\w.])-?\d|\Z)")
_SENTENCE_START = re.compile(r".*(?:[.;\n]\s|\d)", re.DOTALL)
_REACH = 100


@lru_cache(maxsize=4096)
def _described(description: str) -> Sentinels:
    text = re.sub(r"[`*\"]|(?<!\w)'|'(?!\w)", "", description)
    numbers, every_negative = set(), False
    legend = read_legend(description)
    is_scale = not all(map(_names_no_measurement, legend.values()))
    for found in _NUMBER.finditer(text):
        number = Fraction((found["number"] or "0").replace("−", "-"))
        before, after = text[max(found.start() - _REACH, 0) : found.start()], text[found.end() : found.end() + _REACH]
        if found["below"]:
            if _is_explained_away(Fraction(0), before, after, is_scale=False):
                every_negative = True
                numbers |= {number} if re.search("=|≤|positive", found["below"]) else set()
        elif _is_explained_away(number, before, after, is_scale=is_scale):
            numbers.add(number)
            every_negative |= bool(found["or_less"]) and number <= 0
    return Sentinels(frozenset(numbers), every_negative)


def _is_explained_away(number: Fraction, before: str, after: str, *, is_scale: bool) -> bool:
    """With `is_scale`, the text explains other numbers as points of a scale or as codes, as in `0 = off, 9 = full`."""
    if alternative := _ALTERNATIVE.match(after):
        after = after[alternative.end() :]
    is_usual = number <= 0 or _is_customary(number)
    joint = _DEFINES.match(after)
    if not joint and is_usual and not _AFTER_BOUND.search(before):
        joint = _CONDITIONS.match(after) or (re.match(",?", after) if _AFTER_IF.search(before) else None)
    clause = _CLAUSE.match(after, joint.end()) if joint else None
    meaning = clause[0].strip() if clause else ""
    if is_scale and number >= 0 and not _is_customary(number):
        return bool(_PLAINLY_NONE.search(meaning)) and number == 0
    if _PLAINLY_NONE.search(meaning):
        return True
    if not is_usual:
        return False
    is_only_default = re.match(r" \((?:the |by )?default(?: value)?\)", after, re.IGNORECASE)
    if not is_only_default and (_NO_MEASUREMENT.search(meaning) or (number and _OF_NONZERO.search(meaning))):
        return True
    if meaning and (_is_never_measured(number) or (number == -1 and not is_scale)):
        return True
    lead = _SENTENCE_START.sub("", before, count=1)
    is_last = not after.strip() or after.lstrip()[0] in ".,;)"
    return is_last and bool(_PLAINLY_NONE.search(lead) and (_AFTER_MEANING.search(lead) or _AFTER_IF.search(lead)))


def _names_no_measurement(label: str) -> bool:
    words = re.sub(r"_|(?<=[a-z])(?=[A-Z])", " ", label)
    return bool(_NO_MEASUREMENT.search(words) or _OF_NONZERO.search(words))


def _is_never_measured(number: Fraction) -> bool:
    return bool(re.fullmatch(r"-99+|9999*", str(number)) or number in (Fraction("-999.9"), Fraction("9999.9")))


def _is_customary(number: Fraction) -> bool:
    """All nines, or the last value of an integer type."""
    return number == 99 or _is_never_measured(number) or any(number == 2**bits - 1 for bits in (7, 8, 15, 16, 31, 32))
