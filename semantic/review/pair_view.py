"""A pair as one direction of traffic sees it, and its terms as a reviewer is shown them."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

from semantic.drafting.operation_rules import entry_for
from semantic.model import Alignment, Concept, Field, Mapping, Ontology, RuleEntry, Rules, Term, ValueType
from semantic.model.flat_quantities import flat_field
from semantic.model.operation_rows import types_within
from semantic.translator import Pair


@dataclass(frozen=True, slots=True)
class Option:
    """A term of either side, as a reviewer is shown it."""

    iri: str
    name: str
    description: str = ""
    field: Field | None = None


@dataclass(frozen=True)
class PairView:
    """Calls go forward, and their replies come `backward`. The alignment leads from the caller either way."""

    pair: Pair
    backward: bool = False
    operations: dict[str, Option] = field(default_factory=dict, repr=False)
    """The receiver's, by IRI. They are worded once, and kept when the alignment is replaced."""

    def __post_init__(self) -> None:
        if not self.operations:
            self.operations.update(
                {iri: option_of(each) for iri, each in self.receiver.concepts.items() if each.is_message}
            )

    @property
    def sender(self) -> Ontology:
        return self.pair.target if self.backward else self.pair.source

    @property
    def receiver(self) -> Ontology:
        return self.pair.source if self.backward else self.pair.target

    @property
    def alignment(self) -> Alignment:
        return self.pair.alignment

    @property
    def rules(self) -> Rules | None:
        return self.pair.reply_rules if self.backward else self.pair.rules

    @property
    def writes_rules(self) -> bool:
        """Whether the pair is a folder's, in which a review also settles what only a rule can say."""
        return self.pair.manifest is not None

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
        return entry_for(self.rules, self.sender, concept)

    @cached_property
    def _rows(self) -> dict[str, list[Mapping]]:
        index = defaultdict(list)
        for row in self.alignment.within():
            index[row.terms[self.backward]].append(row)
        return index


def individual_options(value: ValueType) -> dict[str, Option]:
    choices = (choice for each in types_within(value) for choice in each.choices or ())
    return {choice.iri: Option(choice.iri, str(choice.value)) for choice in choices if choice.iri}


def option_of(term: Term) -> Option:
    texts = [text.value for text in (*term.labels[:1], *term.descriptions[:1]) if text.value != term.name]
    return Option(term.iri, term.name, ": ".join(dict.fromkeys(texts)))


def field_option(ontology: Ontology, own: Field) -> Option:
    term = ontology.properties.get(own.iri)
    return Option(own.iri, own.name, option_of(term).description if term else "", flat_field(ontology, own))


def option_for(ontology: Ontology, iri: str) -> Option:
    if concept := ontology.concepts.get(iri):
        return option_of(concept)
    if term := ontology.properties.get(iri):
        owner = ontology.concepts.get(term.domains[0]) if term.domains else None
        own = next((each for each in owner.fields if each.iri == iri), None) if owner else None
        return replace(option_of(term), name=f"{owner.name}.{term.name}" if owner else term.name, field=own)
    return Option(iri, iri)
