"""The A2A and MCP libraries hold a number with a fraction as a double, so they can't deliver a longer one."""

from collections.abc import Iterator
from decimal import Decimal

from semantic.errors import Code
from semantic.model import Json, Problem, Verdict
from semantic.model.pointers import format_key


def within_doubles(verdict: Verdict) -> Verdict:
    """The verdict, or a rejection if a number in its content would be rounded on its way."""
    places = list(_long_numbers(verdict.content, ""))
    if not places:
        return verdict
    sent_as, problems = {change.delivered_path: change.path for change in verdict.changes}, {}
    for place in places:
        path, detail = sent_as.get(place, ""), f"the receiver's {place} would be rounded; send at most 15 digits"
        problems[path] = Problem(Code.PRECISION_LOSS.value, path, detail)
    return Verdict("rejected", problems=problems.values())


def _long_numbers(value: Json, path: str) -> Iterator[str]:
    if isinstance(value, Decimal):
        yield path
    elif isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _long_numbers(item, path + format_key(key))
