"""Aligns two ontologies: anchors → candidates → features → score → doubts → repair."""

from .aligner import align, rank_again, rejudge

__all__ = ["align", "rank_again", "rejudge"]
