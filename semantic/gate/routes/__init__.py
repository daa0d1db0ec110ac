"""The gate between two ontologies that are each confirmed against a shared one."""

from .routed_gate import RoutedGate

__all__ = ["RoutedGate"]
