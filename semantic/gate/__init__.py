"""The exact, compiled check of each message."""

from .compat import Compatibility
from .enumerations import Spellings, loosely
from .explaining import UnitExplanation, explain_units
from .gate import Gate

__all__ = ["Compatibility", "Gate", "Spellings", "UnitExplanation", "explain_units", "loosely"]
