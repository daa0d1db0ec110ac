"""Requests in plain English: which concept one asks for, and its typed content where nothing must be guessed."""

from .finding import Found, find
from .resolving import resolve

__all__ = ["Found", "find", "resolve"]
