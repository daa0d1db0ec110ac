"""One side's message classes, and the agents and topics that use them."""

from collections.abc import Iterable, Mapping

from semantic.errors import SemanticError
from semantic.ontology import load


class Vocabulary:
    """The dataclasses or pydantic models that some agents send and handle.

    `agents` are agent types, by default the one called `name`; None among them stands for code outside the runtime.
    `topics` are the topic types whose subscribers expect these classes. `units` is as for `semantic.load`.
    """

    def __init__(
        self,
        name: str,
        classes: Iterable[type],
        *,
        agents: Iterable[str | None] | None = None,
        topics: Iterable[str] = (),
        units: Mapping[str, str | None] | None = None,
    ) -> None:
        if isinstance(classes, type) or isinstance(agents, str) or isinstance(topics, str):
            raise SemanticError("bad-argument", "give classes, agents and topics as lists, even of one")
        self.classes = tuple(classes)
        self.agents = frozenset([name] if agents is None else agents)
        self.topics = frozenset(topics)
        self.ontology = load(self.classes, name=name, units=units)
