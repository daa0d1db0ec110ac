"""A request beside the capabilities that agents commonly have, whether or not this vendor has them.

They lead from a request to a vendor's terse name, and they show when it asks for something that the vendor lacks.
"""

from functools import cache
from importlib.resources import files

import numpy as np

from semantic.model import Ontology
from semantic.ontology import load

from ..embeddings import Embedder, Vectors
from .index import index_of

_TEMPERATURE = 0.05
# By how much a common capability must fit better than a concept, to be the likelier reading.
_LEAD = 0.05


@cache
def _capabilities() -> Ontology:
    return load((files("semantic._ontologies") / "background-capabilities.ttl").read_bytes())


class CommonReading:
    def __init__(self, request: Vectors, embedder: Embedder) -> None:
        self._index = index_of(_capabilities(), embedder)
        self._meaning = self._index.meaning(request)

    def support(self, concepts: Vectors) -> Vectors:
        """How like each concept is to the capabilities that the request asks for, by how surely it does."""
        weights = np.exp(self._meaning / _TEMPERATURE)
        asked = weights @ self._index.described / weights.sum()
        return np.asarray(concepts @ asked * self._meaning.max(), dtype=np.float32)

    def likelier_than(self, concept: Vectors, meaning: float) -> str | None:
        """The name of a capability that fits the request better than the concept does, and is not that concept."""
        best = int(self._meaning.argmax())
        is_other = best != (self._index.described @ concept).argmax()
        is_better = self._meaning[best] > meaning + _LEAD
        return self._index.entries[best].concept.labels[0].value if is_other and is_better else None
