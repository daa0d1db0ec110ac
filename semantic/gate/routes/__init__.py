"""The gate between two ontologies that are each confirmed against a shared one."""

from .legs import terms_of
from .routed_gate import RoutedGate

__all__ = ["RoutedGate", "terms_of"]
