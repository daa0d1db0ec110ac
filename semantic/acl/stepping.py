"""Judges one message against its conversation. The caller brings the clock and keeps the state."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime

from semantic._util.parse_errors import shown
from semantic.errors import Code, SemanticError, did_you_mean
from semantic.model import Json, Problem

from .conversation import Conversation, Part
from .envelope import names_in, read_instant, receivers_of
from .protocol import START, Move, Protocol, Role, Rule
from .tables import PROTOCOLS

# An initiator may always let a participant go, even one whose offer has lapsed.
_NEVER_LATE = frozenset({(Role.INITIATOR, "cancel"), (Role.INITIATOR, "reject-proposal")})


@dataclass(frozen=True, slots=True)
class Step:
    conversation: Conversation | None
    """As it stands once the message has reached each receiver that has no problem."""
    problems: Mapping[str, Problem]
    """By receiver."""


def step(
    conversation: Conversation | None,
    message: Mapping[str, Json],
    now: datetime,
    protocols: Mapping[str, Protocol] = PROTOCOLS,
) -> Step:
    """Makes a message's move. `conversation` is None for an id not seen before; `now` has an offset.

    The message must have passed `envelope_problem`. `protocols` are those that a conversation may open with.
    """
    receivers = receivers_of(message)
    try:
        current = conversation or _opened(message, protocols)
        if current is None:
            return Step(None, {})
        _check_named_protocol(current, message.get("protocol"))
        if current.protocol is None:
            return Step(current, {})
        turn = _Turn(current, current.protocol, message, now)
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


def _check_named_protocol(conversation: Conversation, name: str | None) -> None:
    followed = conversation.protocol
    if name is None or (followed and (name == followed.name or PROTOCOLS.get(name.lower()) is followed)):
        return
    raise _violation(
        f"this conversation follows {followed.name if followed else 'no protocol'}, not {shown(name)}; "
        "use a new conversation_id to start another"
    )


@dataclass(frozen=True, slots=True)
class _Turn:
    conversation: Conversation
    protocol: Protocol
    message: Mapping[str, Json]
    now: datetime

    def by_initiator(self) -> tuple[Conversation, dict[str, Problem]]:
        known = {part.participant: part for part in self.conversation.parts}
        moves: dict[Part, Move] = {}
        problems = {}
        for receiver in receivers_of(self.message):
            part = known.get(receiver) or Part(receiver)
            try:
                self._check_entry(part)
                moves[part] = self._move(part, Role.INITIATOR)
            except SemanticError as error:
                problems[receiver] = _problem(error)
        # Each is judged beside all the others, so that the order of the receivers picks no winner.
        for part, reason in dict(self._broken_rules(moves)).items():
            del moves[part]
            problems[part.participant] = _problem(_violation(reason))
        return self._after(moves), problems

    def by_participant(self) -> tuple[Conversation, dict[str, Problem]]:
        sender, initiator = self.message["sender"], self.conversation.initiator
        part = self.conversation.part_of(sender)
        if part is None:
            raise _violation(
                f"{sender} has no part in this conversation, so it may send nothing in it; "
                "use a new conversation_id to start another"
            )
        move = self._move(part, Role.PARTICIPANT)
        allowed = (initiator, *part.reply_to)
        stray = _problem(_violation(f"in this conversation {sender} may write only to {' or '.join(allowed)}"))
        return self._after({part: move}), {name: stray for name in receivers_of(self.message) if name not in allowed}

    def _check_entry(self, part: Part) -> None:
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

    def _broken_rules(self, moves: Mapping[Part, Move]) -> Iterator[tuple[Part, str]]:
        conversation, performative = self.conversation, self.message["performative"]
        won = f"{' and '.join(conversation.winners)} already won"
        winners = len(conversation.winners) + len(_under(Rule.AWARDS, moves))
        for part in _under(Rule.TO_FIRST, moves):
            first = next((other for other in conversation.parts if other.state == part.state), part)
            if first != part:
                yield part, f"{performative} goes to the first whose part became {part.state}: {first.participant}"
        for part in _under(Rule.TO_LEADER, moves):
            if part.participant != conversation.leader:
                yield part, f"{performative} goes only to the leader, and {conversation.leader or 'nobody'} leads"
        if len(leaders := _under(Rule.GIVES_LEAD, moves)) > 1:
            yield from ((part, f"only one participant leads; send {performative} to one") for part in leaders)
        if conversation.winners:
            yield from ((part, f"{won}, so no {performative} may follow") for part in _under(Rule.BEFORE_AWARD, moves))
        if winners > conversation.max_winners:
            reason = (
                f"{won if conversation.winners else f'this would make {winners} winners'}, and this conversation "
                f"allows {conversation.max_winners}; for more, open it with x_winners"
            )
            yield from ((part, reason) for part in _under(Rule.AWARDS, moves))

    def _after(self, moves: Mapping[Part, Move]) -> Conversation:
        conversation = self.conversation
        waiting = (part for part in conversation.parts if part not in moves)
        leaders = _under(Rule.GIVES_LEAD, moves)
        return replace(
            conversation,
            parts=(*waiting, *(self._moved(part, move) for part, move in moves.items())),
            winners=(*conversation.winners, *(part.participant for part in _under(Rule.AWARDS, moves))),
            leader=leaders[0].participant if leaders else conversation.leader,
            entry_closed=conversation.entry_closed or bool(_under(Rule.CLOSES_ENTRY, moves)),
        )

    def _moved(self, part: Part, move: Move) -> Part:
        reply_by = read_instant(self.message.get("reply_by"))
        if move.by is Role.PARTICIPANT:
            return Part(part.participant, move.end, reply_by, Role.INITIATOR, part.reply_to)
        reply_to = tuple(names_in(self.message.get("reply_to") or []))
        return Part(part.participant, move.end, reply_by, Role.PARTICIPANT, reply_to)


def _under(rule: Rule, moves: Mapping[Part, Move]) -> list[Part]:
    return [part for part, move in moves.items() if rule in move.rules]


def _violation(detail: str) -> SemanticError:
    return SemanticError(Code.PROTOCOL_VIOLATION, detail)


def _problem(error: SemanticError) -> Problem:
    return Problem(error.code, "", error.detail)
