"""Ranks the concepts of several vendors, and so their agents, for a request in plain English."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from semantic.model import Json, Ontology, Status
from semantic.responses import Found, as_dict


def model_of(matching: Mapping[str, Any]) -> dict[str, Any]:
    """The one option of `align` that `find` and `resolve` take too."""
    return {"model": matching["model"]} if "model" in matching else {}


def find_among(
    text: str, vendors: Iterable[tuple[Ontology, Sequence[str]]], limit: int, matching: Mapping[str, Any]
) -> list[dict[str, Json]]:
    """Each vendor is an ontology and the agents that speak it. Accepted concepts come first; each has one at most."""
    from semantic.matching import find

    found = [
        Found(ontology.name, each.concept, each.name, each.confidence, each.status, list(each.doubts), sorted(agents))
        for ontology, agents in vendors
        for each in find(text, ontology, **model_of(matching))
    ]
    found.sort(key=lambda each: (each.status != Status.ACCEPTED, -each.confidence))
    return [as_dict(each) for each in found[:limit]]
