"""Matches whole APIs from the top: first their operations, so that fields need be compared only within each pair."""

from .counterparts import Counterparts, find_counterparts
from .profiles import are_apis
from .ranking import OperationComparison

__all__ = ["Counterparts", "OperationComparison", "are_apis", "find_counterparts"]
