"""A conversation's state, and the step that checks a message against it. The caller has the clock and the store."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TypeAlias

from semantic._util.parse_errors import shown
from semantic.errors import Code, SemanticError, did_you_mean
from semantic.model import Json, Problem

from .envelope import names_in, read_utc, receivers_of
from .fipa_protocols import PROTOCOLS
from .protocol import START, Move, MoveConstraint, Protocol, Role


@dataclass(frozen=True, slots=True)
class Part:
    """One participant's exchange with the initiator."""

    participant: str
    state: str = START
    reply_by: datetime | None = None
    awaited: Role | None = None
    """The role that must answer by `reply_by`."""
    reply_to: tuple[str, ...] = ()
    """Others whom the initiator asked the participant to answer."""


@dataclass(frozen=True, slots=True)
class Conversation:
    """The state of one conversation. `to_dict` and `from_dict` persist it."""

    initiator: str
    protocol: Protocol | None = None
    """None for a conversation that follows none, in which anyone may say anything."""
    parts: tuple[Part, ...] = ()
    """In the order of their last moves."""
    winners: tuple[str, ...] = ()
    max_winners: int = 1
    leader: str | None = None
    entry_closed: bool = False
    departed: tuple[str, ...] = ()
    """Those with a place in it who are gone. Another agent of the same name does not get that place."""

    @property
    def names(self) -> set[str]:
        """All who have or had a place in it, under a protocol."""
        return {self.initiator, *(name for part in self.parts for name in (part.participant, *part.reply_to))}

    @property
    def is_under_way(self) -> bool:
        """Whether its protocol still expects a move."""
        protocol = self.protocol
        return protocol is not None and not all(protocol.may_end_in(part.state) for part in self.parts)

    def part_of(self, participant: str) -> Part | None:
        return next((part for part in self.parts if part.participant == participant), None)

    def summary(self, viewer: str | None = None) -> dict[str, Json]:
        """What a user is shown. A participant that is the viewer sees only its own part, so bids stay sealed."""
        if self.protocol is None:
            return {"state": "open", "ended": False, "protocol": None, "initiator": self.initiator, "participants": {}}
        parts = [part for part in self.parts if viewer in (None, self.initiator, part.participant, *part.reply_to)]
        under_way = [part for part in parts if not self.protocol.may_end_in(part.state)]
        telling = [part for part in parts if part.participant in self.winners] or under_way or parts
        return {
            "state": telling[-1].state if telling else START,
            "ended": not under_way,
            "protocol": self.protocol.name,
            "initiator": self.initiator,
            "participants": dict(sorted((part.participant, part.state) for part in parts)),
        }

    def to_dict(self) -> dict[str, Json]:
        """For a store. A user's protocol goes in whole, so that replacing it leaves this conversation as it began."""
        protocol = self.protocol
        return {
            "initiator": self.initiator,
            "protocol": protocol
            and (protocol.name if protocol is PROTOCOLS.get(protocol.name) else protocol.to_dict()),
            "parts": [_part_to_dict(part) for part in self.parts],
            "winners": list(self.winners),
            "max_winners": self.max_winners,
            "leader": self.leader,
            "entry_closed": self.entry_closed,
            "departed": list(self.departed),
        }

    @classmethod
    def from_dict(cls, stored: Json) -> "Conversation":
        """Reads what `to_dict` gave."""
        protocol = stored["protocol"]
        return cls(
            stored["initiator"],
            PROTOCOLS[protocol] if isinstance(protocol, str) else protocol and Protocol.from_dict(protocol),
            tuple(_part_from_dict(part) for part in stored["parts"]),
            tuple(stored["winners"]),
            stored["max_winners"],
            stored["leader"],
            stored["entry_closed"],
            tuple(stored.get("departed", ())),
        )


def _part_to_dict(part: Part) -> dict[str, Json]:
    return {
        "participant": part.participant,
        "state": part.state,
        "reply_by": part.reply_by and part.reply_by.isoformat(),
        "awaited": part.awaited and part.awaited.value,
        "reply_to": list(part.reply_to),
    }


def _part_from_dict(stored: Json) -> Part:
    return Part(
        stored["participant"],
        stored["state"],
        stored["reply_by"] and datetime.fromisoformat(stored["reply_by"]),
        stored["awaited"] and Role(stored["awaited"]),
        tuple(stored["reply_to"]),
    )


# An initiator may always let a participant go, even one whose offer has lapsed.
_NEVER_LATE = frozenset({(Role.INITIATOR, "cancel"), (Role.INITIATOR, "reject-proposal")})


@dataclass(frozen=True, slots=True)
class Step:
    """The result of `step`, with `problems` by receiver."""

    conversation: Conversation | None
    """The state after delivery to each receiver that has no problem."""
    problems: Mapping[str, Problem]
    """By receiver."""


def step(
    conversation: Conversation | None,
    message: Mapping[str, Json],
    now: datetime,
    protocols: Mapping[str, Protocol] = PROTOCOLS,
) -> Step:
    """Advances a conversation by one message. `conversation` is None for an id not seen before; `now` has an offset.

    The message must have passed `envelope_problem`. `protocols` are those that a conversation may open with.
    """
    receivers = receivers_of(message)
    try:
        current = conversation or _opened(message, protocols)
        if current is None:
            return Step(None, {})
        _check_place(current, message["sender"])
        _check_named_protocol(current, message.get("protocol"))
        if current.protocol is None:
            return Step(current, {})
        turn = _Turn(current, current.protocol, message, receivers, now)
        moved, problems = turn.by_initiator() if message["sender"] == current.initiator else turn.by_participant()
    except SemanticError as error:
        return Step(conversation, dict.fromkeys(receivers, _problem(error)))
    return Step(conversation if len(problems) == len(receivers) else moved, problems)


def _opened(message: Mapping[str, Json], protocols: Mapping[str, Protocol]) -> Conversation | None:
    name, has_id = message.get("protocol"), message.get("conversation_id") is not None
    if name is None:
        return Conversation(message["sender"]) if has_id else None
    protocol = protocols.get(name) or PROTOCOLS.get(name.lower())
    if protocol is None:
        hint = did_you_mean(name, {**PROTOCOLS, **protocols}) or "; define it first, or send no protocol"
        raise _violation(f"there is no protocol {shown(name)}{hint}")
    if not has_id:
        raise _violation(f"a message under {name} needs a conversation_id, which the initiator makes up")
    winners = message.get("x_winners", 1)
    # FIPA and KQML strings carry it as text.
    if isinstance(winners, str) and winners.isdecimal() and len(winners) < 10:
        winners = int(winners)
    if type(winners) is not int or winners < 1:
        raise _violation("x_winners is how many participants may win: a whole number, 1 or more")
    return Conversation(message["sender"], protocol, max_winners=winners)


def _check_place(conversation: Conversation, sender: str) -> None:
    """It comes first, so that an outsider learns nothing of the conversation."""
    has_place = sender == conversation.initiator or conversation.part_of(sender)
    if conversation.protocol and (not has_place or sender in conversation.departed):
        raise _violation(
            f"{sender} has no part in this conversation, so it may send nothing in it; "
            "use a new conversation_id to start another"
        )


def _check_named_protocol(conversation: Conversation, name: str | None) -> None:
    followed = conversation.protocol
    if name is None or (followed and (name == followed.name or PROTOCOLS.get(name.lower()) is followed)):
        return
    raise _violation(
        f"this conversation follows {followed.name if followed else 'no protocol'}, not {shown(name)}; "
        "use a new conversation_id to start another"
    )


_Moves: TypeAlias = Sequence[tuple[Part, Move]]


@dataclass(slots=True)
class _Turn:
    conversation: Conversation
    protocol: Protocol
    message: Mapping[str, Json]
    receivers: list[str]
    now: datetime

    def by_initiator(self) -> tuple[Conversation, dict[str, Problem]]:
        known = {part.participant: part for part in self.conversation.parts}
        moves: list[tuple[Part, Move]] = []
        problems = {}
        for receiver in self.receivers:
            part = known.get(receiver) or Part(receiver)
            try:
                self._check_entry(part)
                moves.append((part, self._move(part, Role.INITIATOR)))
            except SemanticError as error:
                problems[receiver] = _problem(error)
        # The moves are checked together, so that the order of the receivers picks no winner.
        if any(move.rules for _part, move in moves):
            problems |= {part.participant: _problem(_violation(reason)) for part, reason in self._broken_rules(moves)}
            moves = [(part, move) for part, move in moves if part.participant not in problems]
        return self._after(moves), problems

    def by_participant(self) -> tuple[Conversation, dict[str, Problem]]:
        sender, initiator = self.message["sender"], self.conversation.initiator
        part = self.conversation.part_of(sender)
        assert part
        move = self._move(part, Role.PARTICIPANT)
        allowed = (initiator, *part.reply_to)
        stray = _problem(_violation(f"in this conversation {sender} may write only to {' or '.join(allowed)}"))
        problems = {name: stray for name in self.receivers if name not in allowed}
        gone = (name for name in self.receivers if name in allowed and name in self.conversation.departed)
        return self._after([(part, move)]), problems | {name: _problem(_departure(name)) for name in gone}

    def _check_entry(self, part: Part) -> None:
        if part.participant in self.conversation.departed:
            raise _departure(part.participant)
        if part.participant == self.conversation.initiator:
            raise _violation(f"{part.participant} cannot be both the initiator and a participant")
        if part.state == START and (self.conversation.entry_closed or self.conversation.winners):
            raise _violation(f"{part.participant} has no part in this conversation, and it is too late to join")

    def _move(self, part: Part, role: Role) -> Move:
        performative = self.message["performative"]
        move = self.protocol.moves_from(part.state, role).get(performative)
        if move is None:
            raise _violation(f"{self.protocol.name} allows no {performative} here: {self._allowed(part, role)}")
        if (
            part.reply_by
            and part.awaited is role
            and self.now > part.reply_by
            and (role, performative) not in _NEVER_LATE
        ):
            raise SemanticError(
                Code.DEADLINE_PASSED,
                f"the reply was due by {part.reply_by.isoformat()}, and came at {self.now.isoformat()}",
            )
        return move

    def _allowed(self, part: Part, role: Role) -> str:
        own = " or ".join(self.protocol.moves_from(part.state, role))
        if part.state == START:
            return f"nothing has been said to {part.participant} in this conversation, which opens with {own}"
        if not any(self.protocol.moves_from(part.state, anyone) for anyone in Role):
            return f"{part.participant}'s part has ended as {part.state}; use a new conversation_id to start another"
        return (
            f"{part.participant}'s part is {part.state}, in which {self.message['sender']} may send {own or 'nothing'}"
        )

    def _broken_rules(self, moves: _Moves) -> Iterator[tuple[Part, str]]:
        conversation, performative = self.conversation, self.message["performative"]
        won = f"{' and '.join(conversation.winners)} already won"
        winners = len(conversation.winners) + len(_under(MoveConstraint.AWARDS, moves))
        for part in _under(MoveConstraint.TO_FIRST, moves):
            first = next((other for other in conversation.parts if other.state == part.state), part)
            if first != part:
                yield part, f"{performative} goes to the first whose part became {part.state}: {first.participant}"
        for part in _under(MoveConstraint.TO_LEADER, moves):
            if part.participant != conversation.leader:
                yield part, f"{performative} goes only to the leader, and {conversation.leader or 'nobody'} leads"
        if len(leaders := _under(MoveConstraint.GIVES_LEAD, moves)) > 1:
            yield from ((part, f"only one participant leads; send {performative} to one") for part in leaders)
        if conversation.winners:
            yield from (
                (part, f"{won}, so no {performative} may follow") for part in _under(MoveConstraint.BEFORE_AWARD, moves)
            )
        if winners > conversation.max_winners:
            reason = (
                f"{won if conversation.winners else f'this would make {winners} winners'}, and this conversation "
                f"allows {conversation.max_winners}; for more, open it with x_winners"
            )
            yield from ((part, reason) for part in _under(MoveConstraint.AWARDS, moves))

    def _after(self, moves: _Moves) -> Conversation:
        before = self.conversation
        moved = {part.participant: self._moved(part, move) for part, move in moves}
        parts = (*[part for part in before.parts if part.participant not in moved], *moved.values())
        winners, leader, entry_closed = before.winners, before.leader, before.entry_closed
        for part, move in moves:
            if MoveConstraint.AWARDS in move.rules:
                winners = (*winners, part.participant)
            if MoveConstraint.GIVES_LEAD in move.rules:
                leader = part.participant
            entry_closed = entry_closed or MoveConstraint.CLOSES_ENTRY in move.rules
        return Conversation(
            before.initiator, before.protocol, parts, winners, before.max_winners, leader, entry_closed, before.departed
        )

    def _moved(self, part: Part, move: Move) -> Part:
        reply_by = read_utc(self.message["reply_by"]) if "reply_by" in self.message else None
        if move.by is Role.PARTICIPANT:
            return Part(part.participant, move.end, reply_by, Role.INITIATOR, part.reply_to)
        reply_to = tuple(names_in(named)) if (named := self.message.get("reply_to")) else ()
        return Part(part.participant, move.end, reply_by, Role.PARTICIPANT, reply_to)


def _under(rule: MoveConstraint, moves: _Moves) -> list[Part]:
    return [part for part, move in moves if rule in move.rules]


def _violation(detail: str) -> SemanticError:
    return SemanticError(Code.PROTOCOL_VIOLATION, detail)


def _departure(name: str) -> SemanticError:
    return _violation(f"the {name} of this conversation was removed; use a new conversation_id to reach another")


def _problem(error: SemanticError) -> Problem:
    return Problem(error.code, "", error.detail)
