"""An alignment as one direction of traffic sees it: calls go forward, and their replies come back."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import cached_property

from semantic.model import Alignment, Concept, Mapping, Ontology, RuleEntry, Rules

from .options import Option, option_of


@dataclass(frozen=True)
class Direction:
    sender: Ontology
    receiver: Ontology
    alignment: Alignment
    """It leads from the caller to the called, whichever of them sends."""
    rules: Rules | None = None
    backward: bool = False
    operations: dict[str, Option] = field(default_factory=dict, repr=False)
    """The receiver's, by IRI. They are worded once, and kept when the alignment is replaced."""

    def __post_init__(self) -> None:
        if not self.operations:
            self.operations.update(
                {iri: option_of(each) for iri, each in self.receiver.concepts.items() if each.is_message}
            )

    def rows(self, iri: str) -> list[Mapping]:
        """The mappings of one of the sender's terms, turned this way."""
        return [self.turned(row) for row in self._rows.get(iri, ())]

    def suggestions(self, iri: str) -> list[Mapping]:
        return [self.turned(row) for row in self.alignment.suggestions if row.terms[self.backward] == iri]

    def rows_of(self, iris: Iterable[str]) -> Alignment:
        return Alignment(tuple(row for iri in iris for row in self.rows(iri)))

    def turned(self, row: Mapping) -> Mapping:
        """From the alignment's direction to this one, or back."""
        return row.reversed() if self.backward else row

    def entry_for(self, concept: Concept) -> RuleEntry | None:
        """The approved rules for a concept."""
        entries = (entry for entry in self.rules.entries if not entry.draft) if self.rules else ()
        return next((entry for entry in entries if self.sender.named(entry.source) == [concept]), None)

    @cached_property
    def _rows(self) -> dict[str, list[Mapping]]:
        index = defaultdict(list)
        for row in self.alignment:
            index[row.terms[self.backward]].append(row)
        return index
