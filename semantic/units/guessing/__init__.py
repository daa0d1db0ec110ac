"""Units and scales that nobody declared, found in a field's name or description."""

from .scales import Scale, read_scale, scale_around
from .temperatures import Sense, temperature_sense
from .units import UnitGuess, guess_unit

__all__ = ["Scale", "Sense", "UnitGuess", "guess_unit", "read_scale", "scale_around", "temperature_sense"]
