"""The exact, compiled check of each message."""

from .gate import Gate

__all__ = ["Gate"]
