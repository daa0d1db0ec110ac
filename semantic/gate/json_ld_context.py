"""What a JSON-LD context makes of a message's keys and values. Nothing is fetched."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from urllib.parse import unquote, urljoin

from semantic import limits
from semantic.errors import Code, SemanticError
from semantic.model import Json
from semantic.model.wording import show

_READ_IN_TERMS = frozenset(("@id", "@type", "@container", "@context", "@language", "@prefix", "@protected"))
_NESTING = 16


@dataclass(frozen=True, slots=True)
class ActiveContext:
    named: Mapping[str, Json]
    """The contexts that were named at loading, by their files' stems."""
    terms: Mapping[str, Json] = field(default_factory=dict)
    """Each term's definition, as an object."""
    vocabulary: str | None = None
    base: str = ""

    def updated(self, context: Json, depth: int = 0) -> ActiveContext:
        parts = context if isinstance(context, list) else [context]
        if depth > _NESTING or len(parts) > (limits.CONTEXTS if depth == 0 else _NESTING):
            raise _bad("it has too many parts, or they name each other")
        active = self
        for part in parts:
            if part is None:
                active = ActiveContext(self.named)
            elif isinstance(part, str):
                active = active._with_named(part, depth)
            elif isinstance(part, dict) and all(isinstance(key, str) for key in part):
                active = active.updated(part["@import"], depth + 1) if isinstance(part.get("@import"), str) else active
                active = active._with_definitions(part)
            else:
                raise _bad(f"{show(part)} is neither an object nor the IRI of one")
        return active

    def scoped(self, term: str) -> ActiveContext:
        """With the context that a term brings along."""
        definition = self.terms.get(term, {})
        if not definition.keys() <= _READ_IN_TERMS or definition.get("@container") not in (None, "@set", "@list"):
            raise _bad(f"{term} is a reverse, nested or indexed property, which is not read")
        return self.updated(definition["@context"]) if "@context" in definition else self

    def defines(self, term: str) -> bool:
        return "@id" in self.terms.get(term, {})

    def keyword(self, key: Json) -> str | None:
        """The keyword that a key is, or stands for."""
        meant = self.terms.get(key, {}).get("@id", key)
        return meant if isinstance(meant, str) and meant.startswith("@") else None

    def type_of(self, term: str) -> str | None:
        coerced = self.terms.get(term, {}).get("@type")
        return (coerced if coerced.startswith("@") else self.expanded(coerced) or coerced) if coerced else None

    def expanded(self, name: str, depth: int = 0) -> str | None:
        """The IRI of a key or a type; None where the context gives it none."""
        meant = self.terms.get(name, {}).get("@id", name)
        if meant is None or depth > _NESTING:
            return None
        if meant != name:
            return self.expanded(meant, depth + 1)
        prefix, colon, rest = name.partition(":")
        if not colon:
            return self.vocabulary and self.vocabulary + name
        namespace = self.expanded(prefix, depth + 1) if self.defines(prefix) and not rest.startswith("//") else None
        return namespace + rest if namespace else name

    def reference(self, text: str, *, by_vocabulary: bool = False) -> str:
        """The IRI of a value. Text that the context does not explain stays as it is."""
        if ":" in text or by_vocabulary:
            return self.expanded(text) or text
        try:
            return urljoin(self.base, text) if self.base and " " not in text else text
        except ValueError:
            return text

    def _with_named(self, url: str, depth: int) -> ActiveContext:
        stem = PurePosixPath(unquote(url.partition("?")[0].rstrip("#/"))).stem
        if stem not in self.named:
            raise _bad(f"{show(url)} is never fetched; write it inline, or name its file as an import of the ontology")
        # A context that has been entered is not entered again from inside itself.
        inside = replace(self, named={key: value for key, value in self.named.items() if key != stem})
        return replace(inside.updated(self.named[stem], depth + 1), named=self.named)

    def _with_definitions(self, part: dict[str, Json]) -> ActiveContext:
        terms = {key: each if isinstance(each, dict) else {"@id": each} for key, each in part.items() if key[:1] != "@"}
        texts = [each.get(key) for each in terms.values() for key in ("@id", "@type")]
        if not all(isinstance(text, str | None) for text in (*texts, part.get("@vocab"), part.get("@base"))):
            raise _bad("an IRI in it is not text")
        active = replace(self, terms={**self.terms, **terms}, base=part.get("@base", self.base) or "")
        if "@vocab" not in part:
            return active
        vocabulary = part["@vocab"]
        return replace(active, vocabulary=vocabulary and (active.expanded(vocabulary) or vocabulary))


def _bad(cause: str) -> SemanticError:
    return SemanticError(Code.UNKNOWN_FIELD, f"the @context can't be used: {cause}")
