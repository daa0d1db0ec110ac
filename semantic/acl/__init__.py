"""Messages, their wire formats, and interaction protocols as tables. No I/O and no clock."""

from .conversation import Conversation
from .envelope import PERFORMATIVES, asks, envelope_problem, receivers_of
from .protocol import Protocol
from .stepping import Step, step
from .tables import PROTOCOLS

__all__ = [
    "PERFORMATIVES",
    "PROTOCOLS",
    "Conversation",
    "Protocol",
    "Step",
    "asks",
    "envelope_problem",
    "receivers_of",
    "step",
]
