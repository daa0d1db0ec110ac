"""Agents made of typed functions."""

from .answers import Refusal
from .function_agent import FunctionAgent, agent
from .signatures import Envelope, unit

__all__ = ["Envelope", "FunctionAgent", "Refusal", "agent", "unit"]
