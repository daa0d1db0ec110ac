"""Judges a finished value by the constraints that the plan does not compile."""

import json
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from semantic.errors import Code, SemanticError
from semantic.model import Concept, Json, ValueType
from semantic.model.assertions import Violation
from semantic.model.secrets import holds_secret
from semantic.model.unenforceable import refusal
from semantic.model.wording import listing

from .field_spec import FieldSpec

if TYPE_CHECKING:
    from semantic.model.validator import Validator
    from semantic.ontology.conformance.check import ShapeCheck


class Residue:
    """One side's assertions and shapes for a value, and for a receiver the constraints that can't be enforced."""

    def __init__(self, spec: FieldSpec, *holders: ValueType | Concept | None) -> None:
        self.spec = spec
        self.assertions = tuple(each for holder in holders if holder for each in holder.assertions)
        constraints = (each for holder in holders if holder for each in holder.unenforceable)
        self._blocking = list(dict.fromkeys(each for each in constraints if not each.waived))
        concept = next((holder for holder in holders if isinstance(holder, Concept)), None)
        self.shapes = _shape_check(spec, concept) if concept and spec.ontology.has_shapes else None
        self.spares_references = bool(concept and spec.iri and concept.has_individuals and not spec.type.has_residue)
        """Whether a reference passes what can't be enforced, which is about an object's own fields."""

    @property
    def has_checks(self) -> bool:
        return bool(self.assertions or self.shapes)

    @cached_property
    def refusal(self) -> str:
        """Why no value passes as the receiver's, if none does."""
        return f"{self.spec} can't be checked: {refusal(self._blocking)}" if self._blocking else ""

    def refuses(self, value: Json) -> bool:
        is_reference = isinstance(value, str) or (isinstance(value, dict) and value.keys() == {"@id"})
        return bool(self.refusal) and not (self.spares_references and is_reference)

    @property
    def keywords(self) -> str:
        """Those that its assertions start with, in words."""
        if self.shapes:
            return str(self.shapes)
        names = (name for each in self.assertions for name in json.loads(each.schema))
        return listing(dict.fromkeys("further keywords" if name == "$ref" else name for name in names))

    def violations(self, value: Json, extra_key: Code) -> Iterator[Violation]:
        """Raises `SemanticError` where the check runs out of time."""
        if isinstance(value, dict) and (concept := self.spec.concept):
            if concept.lacks_body(value):
                return
            value = {"type": concept.name, **value} if self.spec.implies_type else value
        for validator in () if value is None else self._validators:
            try:
                found = validator.violations(value, extra_key)
            except SemanticError as error:
                raise SemanticError(error.code, f"{self.spec} {error.detail}") from error.__cause__
            # A validator's own words may quote the value.
            plain = f"must satisfy {self.keywords}" if found and holds_secret(value) else ""
            yield from (each._replace(detail=f"{self.spec} {plain or each.detail}") for each in found)

    @cached_property
    def _validators(self) -> "list[Validator | ShapeCheck]":
        if not self.assertions:
            return [self.shapes] if self.shapes else []
        from semantic.model.validator import Validator  # Slow to import.

        validators = [Validator(each, self.spec.ontology.subschemas) for each in self.assertions]
        return [*validators, *filter(None, [self.shapes])]


def _shape_check(spec: FieldSpec, concept: Concept) -> "ShapeCheck | None":
    from semantic.ontology.conformance.check import ShapeCheck

    return ShapeCheck(spec.ontology, concept, is_message=not spec.iri) or None
