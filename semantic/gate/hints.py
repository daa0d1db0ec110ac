"""The words around a value, and what they hint about its numbers."""

from __future__ import annotations

from dataclasses import dataclass, replace

from semantic.model import Concept, Field, Kind, Ontology, Term
from semantic.units import Scale, Sense, read_scale, scale_around, temperature_sense

Words = tuple[str, str]
"""A name and a description."""

_OUTER_OBJECTS = 4


@dataclass(frozen=True, slots=True)
class Hints:
    """An object keeps only the words that hint at something, so that its uses can share their steps."""

    names: tuple[str, ...] = ()
    description: str = ""
    owner: str = ""
    """The name of the concept that has the field."""
    outer: tuple[Words, ...] = ()
    """The enclosing objects, nearest first."""
    message: Words = ("", "")
    unitless: bool = False

    @classmethod
    def of_message(cls, concept: Concept) -> Hints:
        return cls(message=(concept.name, _described(concept)))

    def of_member(self, ontology: Ontology, owner: Concept | None, field: Field) -> Hints:
        term = ontology.properties.get(field.iri)
        labels = [label.value for label in term.labels] if term else []
        description = _sentences(_described(term), *labels, field.remarks)
        inside = self.inside()
        held = ontology.concepts.get(field.value.element.concept or "")
        if held is None:
            owner_name = owner.name if owner else ""
            return replace(
                inside, names=(field.name, *labels), description=description, owner=owner_name, unitless=field.unitless
            )
        # A schema's inner object is named after the objects around it.
        held_name = (held.labels[0].value if held.labels else "") if held.nested else held.name
        outer = _outer(inside.outer, (field.name, description), (held_name, _described(held)))
        return Hints(outer=outer, message=self.message if read_scale(*self.message) else ("", ""))

    def inside(self) -> Hints:
        """For what this value holds, where it is an object."""
        if not self.names:
            return self
        return Hints(outer=_outer(self.outer, (self.names[0], self.description)), message=self.message)

    @property
    def is_contradicted(self) -> bool:
        """Whether an enclosing object speaks against the unit in the field's own words."""
        if not (self.outer or read_scale(*self.message)):
            return False
        own, whole = read_scale(self._name, self.description), self.scale(Kind.NUMBER)
        return (own.units, own.qualifiers) != (whole.units, whole.qualifiers)

    def scale(self, kind: Kind) -> Scale:
        if self.unitless:
            return Scale()
        scale = read_scale(self._name, self.description)
        for words in self.outer:
            scale = scale.within(scale_around(self._name, *words, is_message=False))
        general = scale_around(self._name, *self.message, is_message=True)
        # A message's description may name the unit of any one of its fields.
        scale = scale.within(replace(general, units=()) if scale.units else general)
        return scale.for_text() if kind is Kind.TEXT else scale

    @property
    def sense(self) -> Sense:
        return temperature_sense(self.names, self.description, self.outer, self.message[0])

    @property
    def _name(self) -> str:
        return self.names[0] if self.names else ""


def _outer(further: tuple[Words, ...], *nearer: Words) -> tuple[Words, ...]:
    telling = [(name, text) for name, text in nearer if read_scale(name, text) or _is_difference(name, text)]
    return tuple(dict.fromkeys((*telling, *further)))[:_OUTER_OBJECTS]


def _is_difference(name: str, description: str) -> bool:
    return temperature_sense((name,), description) is Sense.DIFFERENCE


def _described(term: Term | None) -> str:
    texts = term.descriptions if term else ()
    english = [text.value for text in texts if text.language[:2] in ("", "en")]
    return _sentences(*(english or [text.value for text in texts]))


def _sentences(*texts: str) -> str:
    return ". ".join(text.rstrip(". ") for text in texts if text)
