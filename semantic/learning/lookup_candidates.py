"""Proposes finding a wanted value by an identifier, in another item of the same message."""

from collections.abc import Iterator

from semantic.model import Json
from semantic.model.pointers import EACH, Pointer, format_pointer

from .program import Candidate
from .scopes import Scope
from .values import ABSENT, FAILS, distinct, is_telling, same


def lookup_candidates(scope: Scope, wanted: list[Json], row: int) -> Iterator[Candidate]:
    values = scope.rows[row]
    identifiers = {value: key for key, value in values.items() if isinstance(value, str) and scope.owns(key)}
    for item in _items(values[()], ()) if is_telling(wanted[row]) else ():
        for found in (pointer for pointer, value in item.items() if same(value, wanted[row])):
            for key, value in item.items():
                source = identifiers.get(value) if isinstance(value, str) and is_telling(value) else None
                if source and key not in (found, source) and value != wanted[row]:
                    outputs = [_looked_up(each, source, key, found) for each in scope.rows]
                    lookup = {"key": format_pointer(key), "value": format_pointer(found)}
                    yield Candidate((source,), {"lookup": lookup}, outputs, 0.7)


def _looked_up(row: dict[Pointer, Json], source: Pointer, key: Pointer, found: Pointer) -> Json:
    if source not in row:
        return ABSENT
    values = distinct(
        item.get(found, FAILS) for item in _items(row[()], ()) if same(item.get(key, ABSENT), row[source])
    )
    return values[0] if len(values) == 1 else FAILS


def _items(value: Json, pointer: Pointer) -> Iterator[dict[Pointer, Json]]:
    """Each item of each list, as its values outside further lists."""
    if isinstance(value, dict):
        for key, member in value.items():
            yield from _items(member, (*pointer, key))
    for item in value if isinstance(value, list) else ():
        yield dict(_scalars(item, (*pointer, EACH)))
        yield from _items(item, (*pointer, EACH))


def _scalars(value: Json, pointer: Pointer) -> Iterator[tuple[Pointer, Json]]:
    if isinstance(value, dict):
        for key, member in value.items():
            yield from _scalars(member, (*pointer, key))
    elif not isinstance(value, list):
        yield pointer, value
