"""Aligning two ontologies, and finding the concept that a sentence asks for."""

from .aligner import align, rejudge
from .embeddings import DEFAULT_MODEL
from .requests import Found, find, resolve

__all__ = ["DEFAULT_MODEL", "Found", "align", "find", "rejudge", "resolve"]
