"""Carries a change that was made to one reading of a mark over to the mark as its author wrote it."""

import math
from collections.abc import Iterator

from semantic.errors import Code, SemanticError
from semantic.model import Field, Json
from semantic.model.content import NUMBERS, identity_of, type_in

from .denominations import label_kind

_TYPE_KEYS = {"type", "@type"}
# A number that is converted there and back is rounded to a double each way.
_TOLERANCE = 1e-12


def apply_patch(value: Json, delta: Json) -> Json:
    """A JSON merge patch (RFC 7386): objects are merged, null removes a member, and any other value replaces."""
    if not isinstance(delta, dict):
        return delta
    members = dict(value) if isinstance(value, dict) else {}
    for name, change in delta.items():
        if change is None:
            members.pop(name, None)
        else:
            members[name] = apply_patch(members.get(name), change)
    return members


def merged(written: Json, before: Json, after: Json) -> Json:
    """`written`, changed as `before` was to make `after`. Those two are in its vocabulary, but may lack parts of it.

    Raises where the change would take along, or give another meaning to, a part that they lack.
    """
    if identity_of(before) == identity_of(after):
        return written
    if all(isinstance(each, dict) for each in (written, before, after)):
        return _merged_object(written, before, after)
    if isinstance(before, list) and isinstance(after, list) and written is not None:
        return _merged_list(written if isinstance(written, list) else [written], before, after)
    _check_all_seen(written, before)
    return after


def _merged_object(written: dict[str, Json], before: dict[str, Json], after: dict[str, Json]) -> Json:
    members = dict(written)
    changed = [name for name in before | after if name not in before or name not in after]
    changed += [name for name in after if name in before and identity_of(before[name]) != identity_of(after[name])]
    for name in changed:
        if label_kind(Field("", name)) and any(map(_holds_number, _unseen(written, before))):
            raise _unseen_error(f"a new {name} would stand beside a number")
        if name not in after:
            if isinstance(before[name], dict):
                _check_all_seen(written.get(name), before[name])
            members.pop(name, None)
        elif name not in written:
            members[name] = after[name]
        else:
            members[name] = merged(written[name], before.get(name, _nothing_like(after[name])), after[name])
    return members


def _merged_list(written: list[Json], before: list[Json], after: list[Json]) -> list[Json]:
    """An item that is still there stays as it was written, wherever it has moved."""
    if len(written) != len(before):
        raise _unseen_error("it would replace a list that has items")
    places: dict[object, list[int]] = {}
    for index, item in reversed(list(enumerate(before))):
        places.setdefault(identity_of(item), []).append(index)
    kept = [found.pop() if (found := places.get(identity_of(item))) else None for item in after]
    remaining = set(map(identity_of, after))
    for identity, gone in places.items():
        # It can't be told whether such an item was edited or removed, or which of two twins went.
        if None in kept or identity in remaining:
            for index in gone:
                _check_all_seen(written[index], before[index])
    left = {index for gone in places.values() for index in gone}
    return [
        written[index] if index is not None else merged(written[at], before[at], item) if at in left else item
        for at, (index, item) in enumerate(zip(kept, after, strict=True))
    ]


def _nothing_like(value: Json) -> Json:
    return {} if isinstance(value, dict) else [] if isinstance(value, list) else object()


def _unseen(written: Json, before: Json) -> Iterator[Json]:
    """The values that have no counterpart in a reading."""
    if isinstance(written, dict) and isinstance(before, dict):
        if type_in(written) not in (None, type_in(before)):
            yield type_in(written)
        for name, value in written.items():
            if name in before:
                yield from _unseen(value, before[name])
            elif name not in _TYPE_KEYS:
                yield value
    elif isinstance(written, list) and isinstance(before, list):
        yield from written[len(before) :]
        for pair in zip(written, before, strict=False):
            yield from _unseen(*pair)


def has_unseen(written: Json, reading: Json) -> bool:
    return any(True for _ in _unseen(written, reading))


def _check_all_seen(written: Json, before: Json) -> None:
    if has_unseen(written, before):
        raise _unseen_error("it would replace an object with a class or fields")


def _unseen_error(harm: str) -> SemanticError:
    detail = f"{harm} that the delta's writer can't read; write the whole mark, or add rules that carry them both ways"
    return SemanticError(Code.UNALIGNED_FIELD, detail)


def _holds_number(value: Json) -> bool:
    if isinstance(value, dict | list):
        return any(map(_holds_number, value.values() if isinstance(value, dict) else value))
    return _is_number(value) or (isinstance(value, str) and value.replace(".", "").lstrip("+-").isdigit())


def _is_number(value: Json) -> bool:
    return isinstance(value, NUMBERS) and not isinstance(value, bool)


def reads_alike(one: Json, other: Json) -> bool:
    """Equal, but for the last digits of a converted number, and for a lone value in place of a list of it."""
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(reads_alike(value, other[name]) for name, value in one.items())
    if isinstance(one, list) or isinstance(other, list):
        ones, others = (each if isinstance(each, list) else [each] for each in (one, other))
        return len(ones) == len(others) and all(map(reads_alike, ones, others))
    if _is_number(one) and _is_number(other) and float in (type(one), type(other)):
        return math.isclose(one, other, rel_tol=_TOLERANCE, abs_tol=_TOLERANCE**2)
    return identity_of(one) == identity_of(other)
