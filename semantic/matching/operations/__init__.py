"""Matches whole APIs from the top: first their operations, so that fields need be compared only within each pair.

The evidence is the HTTP method, the verb, the resource in the path and its parents, tags, descriptions, the fields of
the call and the reply, and how other operations on the same resource match. Rejecting a pair promotes the next best.
Confirming one favours other operations on the same two resources, and makes those resources' names synonyms.
"""

from .counterparts import Counterparts, find_counterparts
from .profiles import are_apis
from .ranking import OperationComparison

__all__ = ["Counterparts", "OperationComparison", "are_apis", "find_counterparts"]
