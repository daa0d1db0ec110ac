"""Holds content to what its envelope says of it: the language, the ontology and the actor."""

from collections.abc import Callable, Mapping
from typing import TypeAlias

from semantic.acl.content import read_declared
from semantic.acl.envelope import ACTOR, actor_problem
from semantic.acl.java_numbers import SUFFIXES, suffix_problems
from semantic.errors import Code, SemanticError
from semantic.model import Change, Json, Ontology, Verdict
from semantic.model.wording import show

ContentCheck: TypeAlias = Callable[[Json, str], Verdict]
"""Takes the content and the performative."""


def check_in_envelope(message: Mapping[str, Json], source: Ontology, check: ContentCheck) -> Verdict:
    """The verdict on the content of a message that has passed `envelope_problem`."""
    if ACTOR in message and (problem := actor_problem(message)):
        return Verdict("rejected", problems=[problem])
    content = message.get("content")
    if isinstance(content, str):
        return _check_text(message, source, check)
    if (named := message.get("ontology")) and content is not None and not _is_name_of(source, named):
        detail = (
            f"the message says that it is written in {show(named)}, and its sender uses {source.name}; "
            f'send "ontology": "{source.name}" if that is the same one, or load it under the name that messages use'
        )
        return Verdict.rejection(Code.UNKNOWN_ONTOLOGY, "", detail)
    verdict = check(content, message["performative"])
    if SUFFIXES in message and (doubts := [*suffix_problems(message, content, verdict, source)]):
        return Verdict("rejected", problems=({each.path: each for each in (*verdict.problems, *doubts)}).values())
    return verdict


def _check_text(message: Mapping[str, Json], source: Ontology, check: ContentCheck) -> Verdict:
    try:
        found = read_declared(message, source)
    except SemanticError as error:
        return Verdict.rejection(error.code, "", error.detail)
    if found is None:
        return check(message["content"], message["performative"])
    language = message["language"]
    # A verdict has only content, so it could not pass on an actor or a `done`.
    if isinstance(found["content"], str) or found.keys() - {"content", SUFFIXES}:
        detail = f"this {language} text holds more or less than one object; send the object, or a whole FIPA message"
        return Verdict.rejection(Code.AMBIGUOUS_CONTENT, "", detail)
    verdict = check_in_envelope({**message, **found}, source, check)
    if verdict.problems:
        return verdict
    return Verdict(
        "translated", verdict.content, lambda: [Change("", f"read as {language}"), *verdict.changes]
    ).through(verdict.via)


def _is_name_of(ontology: Ontology, name: str) -> bool:
    """By its name, its IRI or the namespace of its concepts."""
    if name == ontology.name:
        return True
    stem = name.rstrip("#/")
    own = (iri for iri, concept in ontology.concepts.items() if concept.declared)
    return stem == (ontology.iri or "#").rstrip("#/") != "" or (
        ":" in stem and ontology.iri is None and any(_namespace(iri) == stem for iri in own)
    )


def _namespace(iri: str) -> str:
    return iri.rpartition("#" if "#" in iri else "/")[0]
