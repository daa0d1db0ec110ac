"""Aligns two ontologies: anchors → candidates → features → score → doubts → repair."""

from .aligner import align, rejudge

__all__ = ["align", "rejudge"]
