"""Ranks the concepts of several vendors, and so their agents, for a request in plain English."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from semantic.model import Json, Ontology


def model_of(matching: Mapping[str, Any]) -> dict[str, Any]:
    """The one option of `align` that `find` and `resolve` take too."""
    return {"model": matching["model"]} if "model" in matching else {}


def find_among(
    text: str, vendors: Iterable[tuple[Ontology, Sequence[str]]], limit: int, matching: Mapping[str, Any]
) -> list[dict[str, Json]]:
    """Each vendor is an ontology and the agents that speak it. Accepted concepts come first; each has one at most."""
    from semantic.matching import find

    found: list[dict[str, Json]] = [
        {
            "ontology": ontology.name,
            "concept": each.concept,
            "name": each.name,
            "confidence": each.confidence,
            "status": each.status.value,
            "doubts": list(each.doubts),
            "agents": sorted(agents),
        }
        for ontology, agents in vendors
        for each in find(text, ontology, **model_of(matching))
    ]
    return sorted(found, key=lambda each: (each["status"] != "accepted", -each["confidence"]))[:limit]
