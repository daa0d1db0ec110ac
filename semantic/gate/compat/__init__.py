"""Static analysis of what can pass, made from the same steps that check the messages."""

from .report import Compatibility, report

__all__ = ["Compatibility", "report"]
