"""Aligning two ontologies, and finding the concept that a sentence asks for."""

from .aligner import align
from .embeddings import DEFAULT_MODEL

__all__ = ["DEFAULT_MODEL", "align"]
