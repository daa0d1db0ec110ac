"""The exact, compiled check of each message."""

from .compat import Compatibility
from .enumerations import Spellings, loosely
from .gate import Gate
from .unit_explanation import UnitExplanation, explain_units

__all__ = ["Compatibility", "Gate", "Spellings", "UnitExplanation", "explain_units", "loosely"]
