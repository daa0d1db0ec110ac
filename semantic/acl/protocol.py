"""A protocol is a table of moves between an initiator and one participant."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from semantic import limits
from semantic._util.parse_errors import shown
from semantic.errors import Code, SemanticError, did_you_mean
from semantic.model import Json

from .envelope import PERFORMATIVES

START = "new"
CANCELLING = "cancelling"
_NAME = re.compile(r"[A-Za-z0-9][\w.\-]{0,99}", re.ASCII)


class Role(StrEnum):
    INITIATOR = "initiator"
    PARTICIPANT = "participant"


class MoveConstraint(StrEnum):
    """A constraint on an initiator's move that involves the other participants."""

    AWARDS = "awards"
    """Made to one participant in a conversation, or as many as the opening message's `x_winners` says."""
    BEFORE_AWARD = "before-award"
    """Not made once there is a winner."""
    TO_FIRST = "to-first"
    """Made to the participant that has been in its state the longest."""
    GIVES_LEAD = "gives-lead"
    """Made to one participant at a time, which takes the lead from any other."""
    TO_LEADER = "to-leader"
    """Made to the participant that leads."""
    CLOSES_ENTRY = "closes-entry"
    """No participant joins after it, nor after an award."""


@dataclass(frozen=True, slots=True)
class Move:
    start: str
    by: Role
    performative: str
    end: str
    rules: tuple[MoveConstraint, ...] = ()


@dataclass(frozen=True)
class Protocol:
    """An interaction protocol. Each participant starts in the state `new`.

    `cancel` and `not-understood` need no rows of their own.
    """

    name: str
    moves: tuple[Move, ...]
    ends: tuple[str, ...] = ()
    """States in which a part may be left although a move leads on."""

    def moves_from(self, state: str, by: Role) -> dict[str, Move]:
        """By performative."""
        return self._table.get((state, by), {})

    def may_end_in(self, state: str) -> bool:
        return state in self.ends or state == CANCELLING or state not in self._leading_on

    @cached_property
    def _leading_on(self) -> frozenset[str]:
        return frozenset(state for state, _by in self._table)

    @cached_property
    def _table(self) -> dict[tuple[str, Role], dict[str, Move]]:
        table: dict[tuple[str, Role], dict[str, Move]] = {}
        for move in (*self.moves, *self._common_moves()):
            table.setdefault((move.start, move.by), {}).setdefault(move.performative, move)
        return table

    def _common_moves(self) -> Iterator[Move]:
        under_way = {move.start for move in self.moves} - {START, CANCELLING}
        for state in under_way:
            yield Move(state, Role.INITIATOR, "cancel", CANCELLING)
        yield Move(CANCELLING, Role.PARTICIPANT, "inform", "cancelled")
        yield Move(CANCELLING, Role.PARTICIPANT, "failure", "failed")
        for state in (*under_way, CANCELLING):
            yield from (Move(state, role, "not-understood", "not-understood") for role in Role)

    def to_dict(self) -> dict[str, Json]:
        moves = [
            {"from": move.start, "by": move.by.value, "performative": move.performative, "to": move.end}
            | ({"rules": [rule.value for rule in move.rules]} if move.rules else {})
            for move in self.moves
        ]
        return {"name": self.name, "moves": moves, "ends": list(self.ends)}

    @classmethod
    def from_dict(cls, definition: Json) -> "Protocol":
        """Reads and checks a user's definition. Raises `bad-protocol`."""
        _check_keys(definition, "a protocol", required=("name", "moves"), optional=("ends",))
        rows = definition["moves"]
        if not isinstance(rows, list) or not 0 < len(rows) <= limits.PROTOCOL_MOVES:
            raise _bad(f"moves is a list of 1 to {limits.PROTOCOL_MOVES} moves")
        moves = tuple(_read_move(row, f"move {number}") for number, row in enumerate(rows, 1))
        _check_moves(moves)
        states = {move.end for move in moves}
        ends = tuple(_one_of(state, states, "ends") for state in _listed(definition, "ends", "a protocol"))
        return cls(_name(definition["name"], "name"), moves, ends)


def _read_move(row: Json, place: str) -> Move:
    _check_keys(row, place, required=("from", "by", "performative", "to"), optional=("rules",))
    move = Move(
        _name(row["from"], f"{place}: from"),
        Role(_one_of(row["by"], list(Role), f"{place}: by")),
        _one_of(row["performative"], PERFORMATIVES, f"{place}: performative"),
        _name(row["to"], f"{place}: to"),
        tuple(
            MoveConstraint(_one_of(rule, list(MoveConstraint), f"{place}: rules"))
            for rule in _listed(row, "rules", place)
        ),
    )
    if move.by is Role.PARTICIPANT and (move.rules or move.start == START):
        raise _bad(f"{place}: only the initiator moves from {START}, and only its moves have rules")
    if move.end == START:
        raise _bad(f"{place}: no move leads back to {START}")
    return move


def _check_moves(moves: tuple[Move, ...]) -> None:
    if not any(move.start == START for move in moves):
        raise _bad(f"no move opens the conversation; add one from {START}")
    reached = {START, CANCELLING}
    while more := {move.end for move in moves if move.start in reached} - reached:
        reached |= more
    numbers: dict[tuple[str, Role, str], int] = {}
    for number, move in enumerate(moves, 1):
        if move.start not in reached:
            raise _bad(f"move {number}: nothing leads to the state {move.start}{did_you_mean(move.start, reached)}")
        if (first := numbers.setdefault((move.start, move.by, move.performative), number)) != number:
            raise _bad(f"moves {first} and {number} are both the {move.by}'s {move.performative} from {move.start}")


def _check_keys(value: Json, place: str, required: tuple[str, ...], optional: tuple[str, ...]) -> None:
    if not isinstance(value, dict):
        raise _bad(f"{place} is an object with {', '.join(required)}, not {shown(value)}")
    for key in value:
        _one_of(key, required + optional, f"a key of {place}")
    if missing := [key for key in required if key not in value]:
        raise _bad(f"{place} has no {' and no '.join(missing)}")


def _listed(value: dict[str, Json], key: str, place: str) -> list[Json]:
    items = value.get(key, [])
    if not isinstance(items, list):
        raise _bad(f"{place}: {key} is a list, not {shown(items)}")
    return items


def _one_of(value: Json, known: Collection[str], place: str) -> str:
    if isinstance(value, str) and value in known:
        return value
    hint = isinstance(value, str) and did_you_mean(value, known)
    raise _bad(f"{place} cannot be {shown(value)}{hint or '; use one of ' + ', '.join(sorted(known))}")


def _name(value: Json, place: str) -> str:
    if isinstance(value, str) and _NAME.fullmatch(value):
        return value
    raise _bad(f"{place} is a name of up to 100 letters, digits, '-', '_' and '.', not {shown(value)}")


def _bad(detail: str) -> SemanticError:
    return SemanticError(Code.BAD_PROTOCOL, detail)
