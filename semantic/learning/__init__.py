"""Learns rules from pairs of messages, and rejects what those leave open."""

from .learner import learn

__all__ = ["learn"]
