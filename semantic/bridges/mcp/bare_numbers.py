"""Checks a call in which a quantity may be digits in quotes. Its listed schema admits text, so models send that."""

import re
from collections.abc import Callable

from semantic._util.json_codec import parse_json
from semantic.errors import Code
from semantic.model import Concept, Json, Ontology, Verdict
from semantic.model.pointers import format_key

from ..float_precision import within_doubles
from .input_schemas import concepts_in, is_quantity

_NUMBER = re.compile(r"\s*-?(0|[1-9]\d{0,99})(\.\d{1,100})?([eE][-+]?\d{1,2})?\s*", re.ASCII)


def check_arguments(
    translate: Callable[[Json, Concept], Verdict], arguments: Json, ontology: Ontology, concept: Concept
) -> Verdict:
    verdict = translate(arguments, concept)
    paths = {problem.path for problem in verdict.problems if problem.code == Code.WRONG_TYPE}
    if paths:
        verdict = translate(_unquoted(arguments, "", [concept], False, ontology, paths), concept)
    return within_doubles(verdict)


def _unquoted(
    value: Json, path: str, concepts: list[Concept], is_amount: bool, ontology: Ontology, paths: set[str]
) -> Json:
    """Looks only along the `paths`. `concepts` are those that the value may be, and `is_amount` says it has a unit."""
    if not any(each == path or each.startswith(f"{path}/") for each in paths):
        return value
    if isinstance(value, str):
        return parse_json(value.strip()) if is_amount and _NUMBER.fullmatch(value) else value
    if isinstance(value, list):
        return [_unquoted(item, f"{path}/{n}", concepts, is_amount, ontology, paths) for n, item in enumerate(value)]
    if not isinstance(value, dict):
        return value
    unquoted = {}
    for key, item in value.items():
        fields = [field for concept in concepts for field in concept.fields if field.name == key]
        inner = [ontology.concepts[iri] for field in fields for iri in concepts_in(field.value)]
        has_unit = all(map(is_quantity, fields)) if fields else is_amount and not concepts
        unquoted[key] = _unquoted(item, path + format_key(key), inner, has_unit, ontology, paths)
    return unquoted
