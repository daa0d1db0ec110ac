"""Fields that name the unit of a number beside them: `unit`, `uom`, `dose_unit`, `currency`."""

import re
from collections.abc import Iterable
from functools import lru_cache

from ...limits import UNIT_LENGTH
from ..unit import Unit
from ..vocabularies import read_unit, unit_or_none
from .scales import UNITS_BY_TOPIC
from .unit_hints import first_sentence, pattern, readings, topics_of, words_of

_UNIT_WORD = (
    "(?:(?:engineering|eng|measurement|measure|measuring) )?(?:units?(?: ?of ?measure(?:ment)?s?)?|uoms?|u o m|ucum"
    "|einheit|masseinheit|unite|unidad|unidade|unita|eenheid|enhet|enhed|jednostka|yksikko|measured in|denomination)"
)
_NAME = re.compile(
    rf"(?:has )?(?:(?P<before>.+?) )??{_UNIT_WORD}(?: (?:code|text|name|symbol|label|type|id|system|string|key))?"
    r"(?: (?:of|for) (?P<after>.+))?|(?P<run>[a-z]{3,})(?:unit|uom|einheit)|u|um|measure|measurement system"
)
_MAY_BE_NAME = re.compile(r"(?:.+ )?(?:currency|ccy|scale|dimension|measure|system|suffix)(?: code)?")
_CURRENCY = re.compile(r"(?:iso )?(?:(?P<before>.+?) )??(?:currency|ccy)(?: (?:iso )?code)?")
_DESCRIPTION = pattern(
    r"""(?:(?:the|an?|its|which|what)\s)? (?:[\w'’-]+\s){0,2}?
        (?: units? (?: \s (?:of|for|in|that|used|code|symbol|name|label|the) \b | \s?[,.:;(] | $ )
          | (?:is|are) \s (?:measured|expressed|given|counted) \s in \b [.]? $ )"""
)
# These say how something else is shown or grouped, or are no unit of measure.
_OTHER_USE = re.compile(
    r"\b(?:display|output|result units|response|target|to|preferred|report|granularity|resolution|precision|group"
    r"|bucket|business|org|organi[sz]ational|storage|housing|rental|care|stock keeping|address|apartment|systemd)\b"
)
_NO_MEASURES = frozenset(["count", "instant", "rating", "calendar", "fraction", "position"])
_SYSTEMS = frozenset(["metric", "imperial", "si", "us", "uk", "customary", "us customary", "english", "standard"])


@lru_cache(maxsize=4096)
def labelled_by(name: str, description: str) -> frozenset[str] | None:
    """The words for the number whose unit a field names; empty if it names any, and None if it is no label.

    >>> labelled_by("doseUnit", ""), labelled_by("uom", ""), labelled_by("unit_price", "")
    (frozenset({'dose'}), frozenset(), None)
    """
    spelt = _spelt(name)
    if _OTHER_USE.search(spelt):
        return None
    if found := _NAME.fullmatch(spelt):
        return frozenset((found["before"] or found["after"] or found["run"] or "").split())
    return frozenset() if _DESCRIPTION.match(first_sentence(description[:UNIT_LENGTH])) else None


def may_be_label(name: str) -> bool:
    """Whether it is one where its value is a unit, as `currency` and `scale` are."""
    return bool(_MAY_BE_NAME.fullmatch(_spelt(name))) and not has_other_use(name)


def currency_of(name: str) -> frozenset[str] | None:
    """As `labelled_by`, for a field that names a currency, and so says nothing of whether its number is in cents."""
    found = _CURRENCY.fullmatch(_spelt(name))
    return frozenset((found["before"] or "").split()) if found else None


def is_same_label(one: str, other: str) -> bool:
    """Whether both name the unit, or both the currency, of the same numbers, as `unit` and `uom` do."""
    ours, theirs = ((labelled_by(name, ""), currency_of(name)) for name in (one, other))
    return ours == theirs != (None, None)


def may_be_money(name: str) -> bool:
    return bool(topics_of(_spelt(name).split()) & {"money", "figure"})


def may_be_in(name: str, units: frozenset[Unit], measured: Iterable[str]) -> bool:
    """Whether a number's name leaves open that it is in one of these units, as the `measured` ones beside it are.

    >>> [may_be_in(name, units_named("cm"), ["width"]) for name in ("height", "limit", "weight", "sensor_id")]
    [True, True, False, False]
    """
    topics = _telling_topics(name)
    if any(topics & _telling_topics(other) for other in measured):
        return True
    if any(unit.is_money for unit in units):
        return may_be_money(name) or not topics
    measures = {read_unit(UNITS_BY_TOPIC[topic]).dimensions for topic in topics & UNITS_BY_TOPIC.keys()}
    return not topics or any(unit.plain_dimensions in measures for unit in units)


def _telling_topics(name: str) -> set[str]:
    """A limit or an amount may be of anything."""
    words = set(_spelt(name).split()) - {"limit", "amount", "size"}
    return topics_of(words) & {*UNITS_BY_TOPIC, *_NO_MEASURES, "money"}


def has_other_use(name: str) -> bool:
    return bool(_OTHER_USE.search(_spelt(name)))


def is_label_of(subject: frozenset[str], name: str) -> bool:
    """Whether a label's words are those of this field: `temp_unit` is for `max_temp` and for `temperature`."""
    words = _spelt(name).split()
    return bool(subject) and all(any(_is_short_for(one, other) for other in words) for one in subject)


def is_system_of_units(text: str) -> bool:
    return _spelt(text) in _SYSTEMS


@lru_cache(maxsize=4096)
def units_named(text: str) -> frozenset[Unit]:
    """Each unit that a label's value may stand for, as text or as a vocabulary's code."""
    if len(text) > UNIT_LENGTH:
        return frozenset()
    if as_text := frozenset(filter(None, [unit_or_none(text)])) | readings(text):
        return as_text
    return frozenset(filter(None, (unit_or_none(prefix + text) for prefix in ("ucum:", "unece:", "unit:", "om:"))))


def _is_short_for(one: str, other: str) -> bool:
    short, long = sorted((one, other), key=len)
    return short == long or (len(short) > 2 and long.startswith(short))


def _spelt(name: str) -> str:
    return " ".join(words_of(name[:UNIT_LENGTH])).lower()
