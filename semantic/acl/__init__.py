"""Messages, their wire formats, and interaction protocols as tables.

The names in `__all__` are public. Our other layers take the rest from the modules in here.
"""

from semantic._util.json_codec import read_json, write_json

from .conversation import Conversation, Step, step
from .envelope import envelope_problem
from .fipa_protocols import PROTOCOLS
from .protocol import Protocol
from .stream import read_messages
from .wire import read_message, write_message

__all__ = [
    "PROTOCOLS",
    "Conversation",
    "Protocol",
    "Step",
    "envelope_problem",
    "read_json",
    "read_message",
    "read_messages",
    "step",
    "write_json",
    "write_message",
]
