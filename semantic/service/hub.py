"""The service, in process."""

from collections.abc import Mapping
from os import PathLike
from typing import Any, Self

from semantic import limits
from semantic.errors import Code, SemanticError
from semantic.gate import Gate
from semantic.model import Json
from semantic.store import Store, export_store, import_store

from .agent_search import find_among
from .coordination.boards import Boards
from .coordination.tasks import Tasks
from .messaging.checker import MessageChecker
from .messaging.conversations import Conversations
from .messaging.costs import Costs
from .messaging.dispatch import Messages
from .messaging.inboxes import Inboxes
from .messaging.rejections import Rejections
from .registry.agents import Agents, Tokens
from .registry.alignments import Alignments
from .registry.gate_cache import GateCache
from .registry.jobs import Jobs
from .registry.ontologies import Ontologies
from .registry.pair_rules import PairRules
from .registry.protocols import Protocols
from .retention import sweep


class Hub:
    """All that the HTTP service does, for a program that would rather call it. Threads may share one.

    `store` is a path or a URL. Without one it is $SEMANTIC_STORE, else a file in the user's data folder.
    `matching` holds options of `semantic.align`, such as `model`, for wherever the hub matches terms or text.

    Members that start with `_`, here and on the parts, are for this package and the HTTP routes, and promise nothing.
    """

    def __init__(
        self,
        store: str | PathLike[str] | None = None,
        *,
        inbox_limit: int = limits.INBOX_MESSAGES,
        matching: Mapping[str, Any] | None = None,
    ) -> None:
        self._store = Store(store)
        self._matching = matching or {}
        self.ontologies = Ontologies(self._store)
        self.alignments = Alignments(self._store, self.ontologies, self._matching)
        self.rules = PairRules(self._store, self.ontologies)
        self.agents = Agents(self._store)
        self.tokens = Tokens(self._store)
        self.protocols = Protocols(self._store)
        self._gates = GateCache(self._store, self.ontologies)
        self._checker = MessageChecker(self._gates, self._matching)
        self._jobs = Jobs(self._store, self.ontologies, self.alignments, self._matching)
        self.messages = Messages(self._store, self._gates, self._checker, inbox_limit)
        self.inboxes = Inboxes(self._store)
        self.conversations = Conversations(self._store)
        self.rejections = Rejections(self._store, self._gates, self._checker, self.messages)
        self.tasks = Tasks(self._store, self._gates, self._checker, self.messages)
        self.boards = Boards(self._store, self._gates)
        self.costs = Costs(self._store)

    def gate(self, source: str, target: str) -> Gate:
        """From one stored ontology to another, by the pair's current alignment and rules."""
        route = self._gates.get(self._gates.snapshot(), source, target)
        if route.gate is None:
            raise SemanticError(Code.STALE_RULES, route.fault)
        return route.gate

    def find(self, text: str, *, limit: int = 10) -> list[dict[str, Json]]:
        """The concepts that can serve a request in plain English, best first, each with the `agents` that speak it.

        It looks in the ontologies that agents speak or, while there is no agent, in all.
        """
        snapshot = self._gates.snapshot()
        agents: dict[str, list[str]] = {} if snapshot.agents else {name: [] for name in snapshot.ontologies}
        for agent, settings in snapshot.agents.items():
            agents.setdefault(settings.ontology, []).append(agent)
        vendors = ((self.ontologies.get(name), agents[name]) for name in sorted(agents))
        return find_among(text, vendors, limit, self._matching)

    def sweep(self, days: float = limits.RETENTION_DAYS) -> int:
        """Removes what is older and done with, and gives the number of messages. An unacknowledged one always stays."""
        return sweep(self._store, days)

    def export_to(self, path: str | PathLike[str]) -> dict[str, int]:
        """Writes one moment of the whole store to a new file, and gives the number of rows in each table."""
        return export_store(self._store, path)

    def import_from(self, path: str | PathLike[str]) -> dict[str, int]:
        """Fills an empty store from such a file, all or nothing."""
        return import_store(self._store, path)

    def close(self) -> None:
        self._jobs.stop()
        self._store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()
