"""Messages, their wire formats, and interaction protocols as tables."""

from .conversation import Conversation
from .cost import cost_of
from .envelope import PERFORMATIVES, asks, envelope_problem, receivers_of
from .jsontext import read_json, write_json
from .protocol import Protocol
from .stepping import Step, step
from .stream import read_messages
from .tables import PROTOCOLS
from .wire import WireFormat, read_message, write_message

__all__ = [
    "PERFORMATIVES",
    "PROTOCOLS",
    "Conversation",
    "Protocol",
    "Step",
    "WireFormat",
    "asks",
    "cost_of",
    "envelope_problem",
    "read_json",
    "read_message",
    "read_messages",
    "receivers_of",
    "step",
    "write_json",
    "write_message",
]
