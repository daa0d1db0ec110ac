"""What can pass before any traffic, read off the same steps that judge the traffic."""

from .report import Compatibility, report

__all__ = ["Compatibility", "report"]
