"""Where a conversation stands. `stepping.step` makes the next one."""

from dataclasses import dataclass
from datetime import datetime

from semantic.model import Json

from .protocol import START, Protocol, Role
from .tables import PROTOCOLS


@dataclass(frozen=True, slots=True)
class Part:
    """One participant's exchange with the initiator."""

    participant: str
    state: str = START
    reply_by: datetime | None = None
    awaited: Role | None = None
    """Whom `reply_by` binds."""
    reply_to: tuple[str, ...] = ()
    """Others whom the initiator asked the participant to answer."""


@dataclass(frozen=True, slots=True)
class Conversation:
    initiator: str
    protocol: Protocol | None = None
    """None for a conversation that follows none, in which anyone may say anything."""
    parts: tuple[Part, ...] = ()
    """The one that moved last comes last."""
    winners: tuple[str, ...] = ()
    max_winners: int = 1
    leader: str | None = None
    entry_closed: bool = False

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
