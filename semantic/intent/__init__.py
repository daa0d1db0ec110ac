"""Requests in plain English: which concept one asks for, and its typed content where nothing must be guessed."""

from .ranking import Found, find
from .request_resolution import resolve

__all__ = ["Found", "find", "resolve"]
