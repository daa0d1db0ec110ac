"""Rejects the weakest mapping of each logical conflict, without a reasoner."""

from .conflicts import repair

__all__ = ["repair"]
