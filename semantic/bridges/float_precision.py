"""The bridges' libraries read a JSON number with a fraction as a double, and would round a longer one."""

from collections.abc import Iterator
from decimal import Decimal

from semantic.errors import Code
from semantic.model import Json, Problem, Verdict
from semantic.model.pointers import format_key


def within_doubles(verdict: Verdict) -> Verdict:
    """The verdict, or a rejection if a number in its content would be rounded on its way."""
    places = dict(long_numbers(verdict.content))
    if not places:
        return verdict
    sent_as, problems = {change.delivered_path: change.path for change in verdict.changes}, {}
    for place in places:
        path, detail = sent_as.get(place, ""), f"the receiver's {place} would be rounded; send at most 15 digits"
        problems[path] = Problem(Code.PRECISION_LOSS.value, path, detail)
    return Verdict("rejected", problems=problems.values())


def with_long_numbers_quoted(value: Json) -> Json:
    """From text, pydantic gives a `Decimal` field every digit."""
    if isinstance(value, dict):
        return {key: with_long_numbers_quoted(item) for key, item in value.items()}
    if isinstance(value, list):
        return [with_long_numbers_quoted(item) for item in value]
    return str(value) if isinstance(value, Decimal) else value


def long_numbers(value: Json, path: str = "") -> Iterator[tuple[str, Decimal]]:
    if isinstance(value, Decimal):
        yield path, value
    elif isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from long_numbers(item, path + format_key(key))
