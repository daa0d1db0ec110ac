"""`evaluate`: an alignment's precision, recall and errors."""

from __future__ import annotations

from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

import typer

import semantic
from semantic.errors import SemanticError

from .options import AnyStore, AsJson
from .output import counted, say, say_json, table, tell, warn

if TYPE_CHECKING:
    from semantic.matching.evaluation import Evaluation, Score


def evaluate(
    alignment: Annotated[str, typer.Argument(metavar="ALIGNMENT", help="The file to score, in any alignment format.")],
    reference: Annotated[str, typer.Argument(metavar="REFERENCE", help="The file of right mappings.")],
    as_json: AsJson = False,
    _store: AnyStore = None,
) -> None:
    """Score an alignment against a reference, and list its errors."""
    from semantic.formats import mapping_to_dict
    from semantic.matching import evaluation

    found, truth = semantic.load_alignment(alignment), semantic.load_alignment(reference)
    warn((*found.warnings, *truth.warnings))
    result = evaluation.evaluate(found, truth)
    if not result.overall.expected:
        raise SemanticError("bad-alignment", "the reference holds no mappings to score against", reference)
    if as_json:
        errors = {"wrong": [*map(mapping_to_dict, result.wrong)], "missed": [*map(mapping_to_dict, result.missed)]}
        say_json(
            {**_figures(result.overall), "accepted": _figures(result.accepted), "unscored": result.unscored, **errors}
        )
    else:
        _print(result)
    if result.unscored:
        tell(f"Not scored: {counted(result.unscored, 'mapping')} with < or >, since the reference has only =.")


def _figures(score: Score) -> dict[str, float]:
    return {"precision": score.precision, "recall": score.recall, "f1": score.f1, **asdict(score)}


def _print(result: Evaluation) -> None:
    scores = {"accepted and review": result.overall, "accepted or likely": result.accepted}
    rows = (
        (name, *(f"{figure:.3f}" if isinstance(figure, float) else str(figure) for figure in _figures(score).values()))
        for name, score in scores.items()
    )
    table(("mappings", "precision", "recall", "F1", "correct", "found", "expected"), rows)
    if result.wrong:
        say(f"\nWrong, {len(result.wrong):,}:")
        table(
            ("status", "conf", "mapping"),
            (
                ("likely" if each.is_likely_guess else each.status, f"{each.confidence:.2f}", _claim(each))
                for each in result.wrong
            ),
        )
    if result.missed:
        say(f"\nMissed, {len(result.missed):,}:")
        for each in result.missed:
            say(_claim(each))


def _claim(mapping: semantic.Mapping) -> str:
    source, target = _term(mapping.source, mapping.source_label), _term(mapping.target, mapping.target_label)
    return f"{source} {mapping.relation} {target}"


def _term(iri: str, label: str) -> str:
    # The last step of the namespace stays, since a local name such as `body` may be in many.
    name = iri.rpartition("/")[2].removeprefix("urn:semantic:") or iri
    return f"{name} ({label})" if label and label not in name else name
