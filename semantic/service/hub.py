"""The service, in process."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from typing import Any, Self

from semantic import limits
from semantic._util.records import as_dict
from semantic.errors import Code, SemanticError
from semantic.gate import Gate
from semantic.model import Json, Ontology, Status
from semantic.responses import Found
from semantic.store import Store, export_store, import_store

from .coordination.boards import Boards
from .coordination.tasks import Tasks
from .meanings import Meanings
from .messaging.checker import MessageChecker
from .messaging.conversations import Conversations
from .messaging.costs import Costs
from .messaging.dispatch import Dispatcher, Messages
from .messaging.impact import ImpactAnalysis
from .messaging.inboxes import Inboxes
from .messaging.leases import Leases
from .messaging.rejections import Rejections
from .messaging.traces import Traces
from .messaging.upkeep import Upkeep
from .pair_folders import PairFolders
from .registry.agents import Agents, Tokens
from .registry.alignments import Alignments
from .registry.gate_cache import GateCache
from .registry.history import History
from .registry.jobs import Jobs
from .registry.matrix import Fleet
from .registry.ontologies import Ontologies
from .registry.pair_rules import PairRules
from .registry.protocols import Protocols
from .retention import sweep


class Hub:
    """The service, in your own process. Threads may share one.

    `store` is a path or a URL. Without one it is $SEMANTIC_STORE, else a file in the user's data folder.
    `matching` holds options of `semantic.align`, such as `model`, for wherever the hub matches terms or text.

    Only the members that docs/python.md lists are promised. The others serve `AsyncHub` and the HTTP routes.
    """

    def __init__(
        self,
        store: str | PathLike[str] | None = None,
        *,
        inbox_limit: int = limits.INBOX_MESSAGES,
        matching: Mapping[str, Any] | None = None,
    ) -> None:
        self._matching = matching or {}
        self.store = Store(store)
        self.ontologies = Ontologies(self.store)
        self.alignments = Alignments(self.store, self.ontologies, self._matching)
        self.jobs = Jobs(self.store, self.ontologies, self.alignments, self._matching)
        self.rules = PairRules(self.store, self.ontologies)
        self.pairs = PairFolders(self.store, self.ontologies, self.alignments, self.rules)
        self.history = History(self.store, self.ontologies)
        self.agents = Agents(self.store)
        self.tokens = Tokens(self.store)
        self.protocols = Protocols(self.store)
        self.gate_cache = GateCache(self.store, self.ontologies)
        self.fleet = Fleet(self.store, self.gate_cache)

        meanings = Meanings(self.ontologies)
        self.checker = MessageChecker(self.gate_cache, _model_option(self._matching))
        self.dispatcher = Dispatcher(self.store, self.gate_cache, self.checker, meanings, inbox_limit)
        self.messages = Messages(self.checker, self.dispatcher)
        self.inboxes = Inboxes(self.store, Upkeep(self.store, self.gate_cache, self.checker, meanings))
        self.leases = Leases(self.store, self.gate_cache, self.ontologies, self.inboxes)
        self.conversations = Conversations(self.store, self.gate_cache, meanings)
        self.rejections = Rejections(self.store, self.checker, self.dispatcher, meanings)
        self.traces = Traces(self.store, ImpactAnalysis(self.store, self.gate_cache, meanings))
        self.costs = Costs(self.store)

        self.tasks = Tasks(self.store, self.gate_cache, self.checker, self.dispatcher, meanings)
        self.boards = Boards(self.store, self.gate_cache, meanings)

    def gate(self, source: str, target: str) -> Gate:
        """The gate from one stored ontology to another, with the pair's current alignment and rules."""
        gate = self.gate_cache.get(self.gate_cache.snapshot(), source, target)
        if gate.compiled is None:
            raise SemanticError(Code.STALE_RULES, gate.fault)
        return gate.compiled

    def find(self, text: str, *, limit: int = 10) -> list[dict[str, Json]]:
        """The concepts that can serve a request in plain English, best first, each with the `agents` that speak it.

        It looks in the ontologies that agents speak or, while there is no agent, in all.
        """
        snapshot = self.gate_cache.snapshot()
        agents: dict[str, list[str]] = {} if snapshot.agents else {name: [] for name in snapshot.ontologies}
        for agent, settings in snapshot.agents.items():
            agents.setdefault(settings.ontology, []).append(agent)
        vendors = ((self.ontologies.get(name), agents[name]) for name in sorted(agents))
        return find_among(text, vendors, limit, self._matching)

    def sweep(self, days: float = limits.RETENTION_DAYS) -> int:
        """Removes finished records older than `days`, and returns the number of messages. Unacknowledged ones stay."""
        return sweep(self.store, days)

    def export_to(self, path: str | PathLike[str]) -> dict[str, int]:
        """Writes a consistent copy of the store to a new file, and returns the number of rows in each table."""
        return export_store(self.store, path)

    def import_from(self, path: str | PathLike[str]) -> dict[str, int]:
        """Fills an empty store from such a file, all or nothing."""
        return import_store(self.store, path)

    def close(self) -> None:
        self.jobs.stop()
        self.store.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()


def find_among(
    text: str, vendors: Iterable[tuple[Ontology, Sequence[str]]], limit: int, matching: Mapping[str, Any]
) -> list[dict[str, Json]]:
    """Ranks concepts for a request in plain English. A vendor is an ontology and the agents that speak it.

    Accepted concepts come first, and an ontology has at most one.
    """
    from semantic.intent import find

    found = [
        Found(ontology.name, each.concept, each.name, each.confidence, each.status, list(each.doubts), sorted(agents))
        for ontology, agents in vendors
        for each in find(text, ontology, **_model_option(matching))
    ]
    found.sort(key=lambda each: (each.status != Status.ACCEPTED, -each.confidence))
    return [as_dict(each) for each in found[:limit]]


def _model_option(matching: Mapping[str, Any]) -> dict[str, Any]:
    """The only option of `align` that `find` and `resolve` also take."""
    return {"model": matching["model"]} if "model" in matching else {}
