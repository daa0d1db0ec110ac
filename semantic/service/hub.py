"""The service, in process."""

from os import PathLike
from typing import Self

from semantic.store import Store

from .alignments import Alignments
from .ontologies import Ontologies
from .rulebooks import Rulebooks


class Hub:
    """All that the HTTP service does, for a program that would rather call it. Threads may share one.

    `store` is a path or a URL. Without one it is $SEMANTIC_STORE, else a file in the user's data folder.
    """

    def __init__(self, store: str | PathLike[str] | None = None) -> None:
        self._store = Store(store)
        self.ontologies = Ontologies(self._store)
        self.alignments = Alignments(self._store, self.ontologies)
        self.rules = Rulebooks(self._store, self.ontologies)

    def close(self) -> None:
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()
