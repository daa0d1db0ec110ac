"""Messages, their wire formats, and interaction protocols as tables. No I/O and no clock."""

from .envelope import PERFORMATIVES, asks, envelope_problem, receivers_of

__all__ = ["PERFORMATIVES", "asks", "envelope_problem", "receivers_of"]
