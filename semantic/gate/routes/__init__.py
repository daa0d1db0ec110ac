"""The gate between two ontologies that are each confirmed against a shared one.

A route has one leg from each vendor to the shared ontology. `composition` looks each term up in both legs, and
`routed_planner` normally plans one walk with the composed mappings. It uses a `relay`, which runs both legs in turn, if
rules mention the concept's terms or `probes` finds that the shared ontology changes a value's meaning. `stopover` then
relaxes the shared ontology's constraints, and numbers cross it as fractions.
"""

from .legs import terms_of
from .routed_gate import RoutedGate

__all__ = ["RoutedGate", "terms_of"]
