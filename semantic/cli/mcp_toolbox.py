"""What `mcp-tools` offers. A docstring here is what a language model reads."""

from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field

import semantic
from semantic.formats import mapping_to_dict
from semantic.service import find_among

from .workspace import Workspace, model_options

Name = Annotated[str, Field(description="A stored ontology's name or, over standard input, a file's path.")]
Unit = Annotated[str, Field(description="Such as km, °F or kB/s, a QUDT or OM IRI, ucum:CODE or unece:CODE.")]


@dataclass(frozen=True, slots=True)
class Toolbox:
    store: str | None
    model: str | None
    lexical: bool
    reads_files: bool

    def align(self, source: Name, target: Name) -> dict[str, Any]:
        """Match two ontologies' concepts and fields. A person must confirm each mapping. Nothing is stored."""
        with self._workspace() as workspace:
            alignment = semantic.align(*workspace.pair(source, target), **self._matching)
        return {"mappings": list(map(mapping_to_dict, alignment)), "warnings": list(alignment.warnings)}

    def validate(
        self,
        source: Name,
        target: Name,
        message: Annotated[
            dict[str, Any],
            Field(description='A message with a "performative", or just its content, whose "type" names a concept.'),
        ],
    ) -> dict[str, Any]:
        """Translate a message from the source's words and units to the target's, or list why it can't be."""
        with self._workspace() as workspace:
            gate = workspace.gate(source, target, model=self.model, lexical=self.lexical)
        is_content = "type" in message or "@type" in message
        return (gate.check_content(message) if is_content else gate.check(message)).to_dict()

    def convert(self, value: int | float, source: Unit, target: Unit) -> dict[str, Any]:
        """Convert a number from the source unit to the target unit, exactly."""
        return {"value": semantic.convert(value, source, target), "unit": target}

    def find(self, text: str, ontology: Name) -> dict[str, Any]:
        """Rank the concepts that can serve a request in plain English. Act only on one that is accepted."""
        with self._workspace() as workspace:
            return {"concepts": find_among(text, [(workspace.ontology(ontology), [])], 10, self._matching)}

    @property
    def _matching(self) -> dict[str, Any]:
        return model_options(self.model, self.lexical)

    def _workspace(self) -> Workspace:
        return Workspace(self.store, reads_files=self.reads_files)
