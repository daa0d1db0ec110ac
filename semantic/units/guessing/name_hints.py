"""The unit in a name such as `timeout_ms`, `sizeMb` or `tokens_per_minute`."""

import re
from collections.abc import Iterator

from ..unit import LENGTH, TIME, Unit, product
from .hint_words import MEASURES, Hint, any_unit, in_its_case, listed_unit, topics_of, unit_or_none

# Digits stay with their letters: `p99_ms` ends in a unit, and `temperature_2m` does not.
_WORD = re.compile(r"[A-Z]+(?![a-z])[0-9]*|[A-Z]?[a-z]+(?:[0-9]+[a-z]*)*|[0-9]+[a-z]*")
_LONGEST_SUFFIX = 3
_POWERS = {"square": 2, "sq": 2, "cubic": 3, "cu": 3}


def words_of(name: str) -> list[str]:
    return _WORD.findall(name)


def hint_in_name(name: str) -> Hint | None:
    words = [word.lower() for word in words_of(name)]
    found = _ending(words[:-1]) if "statistic" in topics_of(words[-1:]) else None  # latency_ms_max
    if found := found or _ending(words):
        unit, sure, start = found
        suffix = name[list(_WORD.finditer(name))[start].start() :]
        clue = f"the suffix {suffix}" if start else f"the name {name}"
        # In `rateMBps` the capital may mean bytes, or only begin a word.
        leftover = "Bps" if "Bps" in suffix else _leftover(words[:start])
        is_set_apart = not name.isupper() and not name.removesuffix(suffix)[-1:].isalnum()
        cased = in_its_case(suffix, unit) if is_set_apart else unit
        return Hint(cased, sure and not leftover and cased == unit, clue, leftover)
    leading = listed_unit(words[0], set()) if words and len(words[0]) > 3 else None
    return Hint(leading[0], False, f"the word {words[0]} in its name") if leading else None


def mentions_in_name(words: list[str]) -> Iterator[Hint]:
    """Units before the end, as in `latency_ms_p99`."""
    for index, word in enumerate(words[1:], 1):
        found = listed_unit(word, topics_of(words[:index]))
        if found and found[1] and "per" not in words[:index] and _in_context(words[:index], *found):
            yield Hint(found[0], False, f"the word {word} in its name")
    if len(words) > 1 and (unit := _unlisted_ending(words)):
        yield Hint(unit, False, f"the suffix {words[-1]}")


def _unlisted_ending(words: list[str]) -> Unit | None:
    """As in `price_sek`, `events_hour` and `mass_carats`."""
    last, topics = words[-1], topics_of(words[:-1])
    if (
        "money" in topics
        and len(last) == 3
        and last not in ("all", "try", "top")
        and (unit := unit_or_none(last.upper()))
    ):
        return unit if unit.is_counted else None
    if words[-2].endswith("s") and last in ("second", "minute", "hour", "day", "week", "month", "year"):
        return any_unit(last)
    unit = unit_or_none(last) if topics & MEASURES and len(last) > 3 and last.endswith("s") else None
    return None if unit and unit.is_counted else unit


def _leftover(before: list[str]) -> str:
    """The word before the unit, where it is a unit or changes one: `co2_g_km`, `lead_business_days`."""
    word = before[-1] if before else ""
    is_unit = len(before) > 1 and listed_unit(word, {"mass", "volume", "power"}) and word != "s"
    return word if is_unit or topics_of([word]) & {"modifier", "variety"} else ""


def _ending(words: list[str]) -> tuple[Unit, bool, int] | None:
    """The unit that the words end in, whether it is sure, and the index of its first word."""
    if "per" in words:
        return _rate(words, words.index("per"))
    for start in range(max(0, len(words) - _LONGEST_SUFFIX), len(words)):
        # Joined, since capitals cut `MiB` and `kWh` into words.
        found = listed_unit("".join(words[start:]), topics_of(words[:start]))
        if found and (start or len(words[-1]) > 1):
            return _in_context(words[:start], *found)
    return None


def _in_context(before: list[str], unit: Unit, sure: bool) -> tuple[Unit, bool, int] | None:
    start = len(before)
    previous = before[-1] if before else ""
    if previous in _POWERS and unit.dimensions == LENGTH:
        return _in_context(before[:-1], product([(unit, _POWERS[previous])]), sure)
    if (
        unit.plain_dimensions == TIME
        and unit.scale > 1
        and (previous[-1:].isdigit() or "span" in topics_of([previous]))
    ):
        return None  # clicks_last_7_days counts clicks.
    # `requests_sec` is a rate.
    is_plural = previous.endswith("s") and not previous.endswith(("ss", "us", "is")) and len(previous) > 3
    names_the_measure = topics_of([previous[:-1]]) & {"time", "length"}
    is_rate = is_plural and unit.plain_dimensions in (TIME, LENGTH) and unit.scale >= 1 and not names_the_measure
    is_altered = is_rate or previous.isdigit() or topics_of([previous]) & {"modifier", "variety"}
    neighbour = listed_unit(previous, set()) if previous else None
    return unit, sure and not is_altered and not neighbour, start


def _rate(words: list[str], per: int) -> tuple[Unit, bool, int] | None:
    below = _denominator(words[per + 1 :])
    above = _ending(words[:per]) or _counted(words[:per])
    if below is None:
        # In `price_per_night_usd` the unit still comes last, but what it is per is lost.
        last = _ending(words[per + 1 :])
        return (last[0], False, per + 1 + last[2]) if last else above and (above[0], False, above[2])
    if above:
        return product([(above[0], 1), (below, -1)]), above[1], above[2]
    return None if below.is_counted else (product([(below, -1)]), False, per)


def _denominator(words: list[str]) -> Unit | None:
    if "per" in words or any(word.isdigit() for word in words[1:]):
        return None
    listed = listed_unit("".join(words), {"time", "length"}) or listed_unit("".join(words) + "s", set())
    if listed:
        return listed[0]
    # What is left to read is `1k tokens` or `square meter`, never two units side by side.
    scaled = len(words) == 2 and (words[0][0].isdigit() or words[0] in ("thousand", "million", *_POWERS))
    return unit_or_none(" ".join(words)) if scaled else None


def _counted(words: list[str]) -> tuple[Unit, bool, int] | None:
    unit = unit_or_none(words[-1]) if words and len(words[-1]) > 3 else None
    return _in_context(words[:-1], unit, True) if unit and unit.is_counted else None
