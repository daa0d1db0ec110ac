"""Judges a finished value by the constraints that the plan does not compile."""

import json
from collections.abc import Iterator
from functools import cached_property
from typing import TYPE_CHECKING

from semantic.errors import Code, SemanticError
from semantic.model import Concept, Json, ValueType
from semantic.model.unenforceable import refusal
from semantic.model.wording import listing

from .field_spec import FieldSpec

if TYPE_CHECKING:
    from semantic.model.validator import Validator, Violation


class Residue:
    """One side's assertions on a value, and for a receiver the constraints that can't be enforced."""

    def __init__(self, spec: FieldSpec, *holders: ValueType | Concept | None) -> None:
        self.spec = spec
        self.assertions = tuple(each for holder in holders if holder for each in holder.assertions)
        constraints = (each for holder in holders if holder for each in holder.unenforceable)
        self._blocking = list(dict.fromkeys(each for each in constraints if not each.waived))

    @cached_property
    def refusal(self) -> str:
        """Why no value passes as the receiver's, if none does."""
        return f"{self.spec} can't be checked: {refusal(self._blocking)}" if self._blocking else ""

    @property
    def keywords(self) -> str:
        """Those that its assertions start with, in words."""
        names = (name for each in self.assertions for name in json.loads(each.schema))
        return listing(dict.fromkeys("further keywords" if name == "$ref" else name for name in names))

    def violations(self, value: Json, extra_key: Code) -> "Iterator[Violation]":
        """Raises `SemanticError` where the check runs out of time."""
        for validator in () if value is None else self._validators:
            try:
                found = validator.violations(value, extra_key)
            except SemanticError as error:
                raise SemanticError(error.code, f"{self.spec} {error.detail}") from error.__cause__
            yield from (each._replace(detail=f"{self.spec} {each.detail}") for each in found)

    @cached_property
    def _validators(self) -> "list[Validator]":
        if not self.assertions:
            return []
        from semantic.model.validator import Validator  # Slow to import.

        return [Validator(each, self.spec.ontology.subschemas) for each in self.assertions]
