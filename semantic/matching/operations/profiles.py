"""What an operation says about itself: what it does, to which resource, and with which fields."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from functools import cache

import regex

from semantic.model import MINTED, Concept, Kind, Ontology
from semantic.model.operation import Operation
from semantic.model.operation_rows import types_within

from ..background import is_action_verb
from ..term_index import description_of
from ..words import STOP_WORDS, Phrase, read_rows, stem, words_of

_MARKUP = regex.compile(r"\]\([^()\s]*\)|</?\w[^<>]*>|https?://\S+|[*`\[\]#]")
_PREAMBLE = regex.compile(
    r"^(?:use )?this (?:endpoint|operation|method|call|api|route)"
    r"(?: (?:allows|lets|enables) (?:you|users?)| (?:can be|is) used| will)?(?: to)? ",
    regex.IGNORECASE,
)
_SENTENCE_END = regex.compile(r"(?<=\w{2}[.!?])\s|\n\s*\n")
_PLACEHOLDER = regex.compile(r"\{[^{}]*\}")
_NO_RESOURCE = regex.compile(r"api|rest|v?\d[\w.-]*", regex.IGNORECASE)
_EXTENSION = regex.compile(r"\.(?:json|xml|\{\w*\})$")
_PLURAL = regex.compile(r"[^su]s$")
_SILENT = STOP_WORDS | {"all", "single", "specific", "specified", "existing", "given", "new", "your", "one", "object"}
_METHODS = frozenset({"get", "post", "put", "patch", "delete"})
_LONGEST_TEXT = 600
_SUMMARY_WORDS = 16
_MOST_FIELDS = 200


class Effect(StrEnum):
    READ = "read"
    LIST = "list"
    CREATE = "create"
    UPDATE = "update"
    DELETE = "delete"
    OTHER = "other"
    """An action with a verb of its own, such as `merge`."""


_READING = (Effect.READ, Effect.LIST)


@dataclass(frozen=True, slots=True)
class OperationProfile:
    """Words are spelt out, but not stemmed."""

    concept: Concept
    route: Operation | None
    """None for a tool."""
    effect: Effect
    verbs: Phrase
    resource: Phrase
    """What the path names last."""
    parents: Phrase
    """What it names before that."""
    summary: str
    subject: Phrase
    """The words of the summary, without its verb."""
    name: Phrase
    tags: Phrase
    description: Phrase
    call: tuple[str, ...]
    """The names of the call's fields, and of the fields of the objects that they hold."""
    reply: tuple[str, ...]
    keys: int
    """The number of parameters in the path."""
    is_item: bool
    """Whether the path ends in one."""

    @property
    def reads(self) -> bool:
        return self.effect in _READING

    @property
    def path(self) -> Phrase:
        """The same for the operations on a collection and on its items."""
        return self.parents + self.resource

    @property
    def words(self) -> Phrase:
        """All but those of the description and the fields."""
        return self.verbs + self.path + self.subject + self.name + self.tags


def are_apis(*sides: Ontology) -> bool:
    """Whether one is an HTTP API, and the other is one too or a list of tools."""
    return any(map(_routed, sides)) and all(_routed(side) or _is_tool_list(side) for side in sides)


def profile_operations(ontology: Ontology) -> list[OperationProfile]:
    concepts = sorted(_routed(ontology) or _tools(ontology), key=lambda concept: concept.iri)
    return [_profile(ontology, concept, ontology.operations.get(concept.iri)) for concept in concepts]


def _routed(ontology: Ontology) -> list[Concept]:
    return [ontology.concepts[iri] for iri in ontology.operations if iri in ontology.concepts]


def _tools(ontology: Ontology) -> list[Concept]:
    replies = {concept.reply for concept in ontology.concepts.values()}
    return [concept for iri, concept in ontology.concepts.items() if concept.is_message and iri not in replies]


def _is_tool_list(ontology: Ontology) -> bool:
    """Tools are named with verbs. The records of a JSON Schema are not, and may match an API's replies."""
    tools = _tools(ontology)
    verbal = sum(each.iri.startswith(MINTED) and any(map(_is_verb, words_of(each.name))) for each in tools)
    return verbal > len(tools) / 2


def _profile(ontology: Ontology, concept: Concept, route: Operation | None) -> OperationProfile:
    description = _plain(description_of(concept))
    summary = _first_sentence(_plain(concept.labels[0].value) if concept.labels else description)
    name = words_of(concept.name)
    said = words_of(summary) or name
    action, segments = _read_path(route) if route else ((), [])
    stated = said[:1] if said and _is_verb(said[0]) else ()
    named = tuple(word for word in name if _is_verb(word) and not (route and word == route.method.lower()))[:1]
    verbs = tuple(dict.fromkeys(action + stated or named if route else named + stated))
    subject = _telling(said[len(stated) :])
    nouns = _telling(word for word in name if word not in _METHODS and word not in verbs)
    resource = segments[-1] if segments else subject[:2] if route else nouns
    path = _EXTENSION.sub("", route.path).rstrip("/") if route else ""
    reply = ontology.concepts.get(concept.reply or "")
    is_plural = not path.endswith("}") and bool(resource) and bool(_PLURAL.search(resource[-1]))
    return OperationProfile(
        concept=concept,
        route=route,
        effect=_effect(route, verbs, gives_many=is_plural or _is_list(reply)),
        verbs=verbs,
        resource=resource,
        parents=tuple(word for segment in segments[:-1] for word in segment),
        summary=summary or " ".join(name),
        subject=subject,
        name=nouns,
        tags=_telling(words_of(" ".join(route.tags))) if route else (),
        description=_telling(words_of(description)),
        call=_field_names(ontology, concept),
        reply=_field_names(ontology, reply) if reply else (),
        keys=len(_PLACEHOLDER.findall(path)),
        is_item=path.endswith("}"),
    )


def _plain(text: str) -> str:
    return _PREAMBLE.sub("", _MARKUP.sub("", text[:_LONGEST_TEXT]).strip())


def _first_sentence(text: str) -> str:
    return " ".join(_SENTENCE_END.split(text, 1)[0].split()[:_SUMMARY_WORDS])


def _telling(words: Iterable[str]) -> Phrase:
    return tuple(dict.fromkeys(word for word in words if word not in _SILENT and len(word) > 1))


def _read_path(route: Operation) -> tuple[Phrase, list[Phrase]]:
    """Its verb if it ends in one, as `/jobs/{id}/cancel` and `/chat.delete` do, and the words of its other parts."""
    parts = regex.split(r"[/:#]|\.(?!\d)", _PLACEHOLDER.sub("", _EXTENSION.sub("", route.path)))
    segments = [words for part in parts if not _NO_RESOURCE.fullmatch(part) and (words := _telling(words_of(part)))]
    if not (segments and _is_path_verb(segments[-1][0], route)):
        return (), segments
    return segments[-1][:1], [each for each in (*segments[:-1], segments[-1][1:]) if each]


def _is_path_verb(word: str, route: Operation) -> bool:
    """Many nouns look like verbs, so the method must fit."""
    if route.path.endswith("}") or _PLURAL.search(word):
        return False
    is_plain = _effects().get(stem(word)) in (*_READING, Effect.DELETE)
    return is_plain or (route.method in ("POST", "PUT") and _is_verb(word))


def _is_verb(word: str) -> bool:
    forms = word, word.removesuffix("s"), word.removesuffix("es")
    return any(map(is_action_verb, forms)) or (stem(word) in _effects() and not word.endswith("ing"))


def _effect(route: Operation | None, verbs: Phrase, *, gives_many: bool) -> Effect:
    """The method says most, but many APIs post everything."""
    method = route.method if route else "POST"
    said = _effects().get(stem(verbs[0]), Effect.OTHER) if verbs else None
    if method == "DELETE":
        return Effect.DELETE
    if method in ("GET", "HEAD") or (method == "POST" and said in _READING):
        return Effect.LIST if said is Effect.LIST or gives_many else Effect.READ
    if said and said not in _READING:
        return said
    if route is None:
        return Effect.OTHER
    return Effect.CREATE if method == "POST" and not route.path.endswith("}") else Effect.UPDATE


def _is_list(reply: Concept | None) -> bool:
    return reply is not None and len(reply.fields) == 1 and reply.fields[0].value.kind is Kind.LIST


def _field_names(ontology: Ontology, concept: Concept) -> tuple[str, ...]:
    names = [field.name for field in concept.fields]
    names += (field.name for inner in _inner_concepts(ontology, concept) for field in inner.fields)
    return tuple(dict.fromkeys(names))[:_MOST_FIELDS]


def _inner_concepts(ontology: Ontology, concept: Concept) -> Iterator[Concept]:
    held = (value.concept for field in concept.fields for value in types_within(field.value) if value.concept)
    return (ontology.concepts[iri] for iri in dict.fromkeys(held) if iri in ontology.concepts)


@cache
def _effects() -> dict[str, Effect]:
    return {stem(verb): Effect(effect) for effect, verbs in read_rows("operation-verbs.tsv") for verb in verbs.split()}
