"""The exact, compiled check of each message."""

from .compat import Compatibility
from .enumerations import loosely
from .gate import Gate

__all__ = ["Compatibility", "Gate", "loosely"]
