"""Terms as a reviewer is shown them."""

from dataclasses import dataclass, replace

from semantic.model import Field, Ontology, Term, ValueType
from semantic.model.operation_rows import types_within


@dataclass(frozen=True, slots=True)
class Option:
    """A term of either side, as a reviewer is shown it."""

    iri: str
    name: str
    description: str = ""
    field: Field | None = None


def individual_options(value: ValueType) -> dict[str, Option]:
    choices = (choice for each in types_within(value) for choice in each.choices or ())
    return {choice.iri: Option(choice.iri, str(choice.value)) for choice in choices if choice.iri}


def option_of(term: Term) -> Option:
    texts = [text.value for text in (*term.labels[:1], *term.descriptions[:1]) if text.value != term.name]
    return Option(term.iri, term.name, ": ".join(dict.fromkeys(texts)))


def field_option(ontology: Ontology, own: Field) -> Option:
    term = ontology.properties.get(own.iri)
    return Option(own.iri, own.name, option_of(term).description if term else "", own)


def option_for(ontology: Ontology, iri: str) -> Option:
    if concept := ontology.concepts.get(iri):
        return option_of(concept)
    if term := ontology.properties.get(iri):
        owner = ontology.concepts.get(term.domains[0]) if term.domains else None
        own = next((each for each in owner.fields if each.iri == iri), None) if owner else None
        return replace(option_of(term), name=f"{owner.name}.{term.name}" if owner else term.name, field=own)
    return Option(iri, iri)
