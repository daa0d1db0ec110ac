"""Fits the matcher's weights, and writes data/matcher-weights.tsv and data/operation-weights.tsv.

    python -m benchmarks.matching_fit DATA_FOLDER

The fit maximises the likelihood of the reference alignments, with a ridge, and no feature may count against what it
plainly speaks for. Each file has weights for use with a model, and for `model=None`.
"""

import argparse
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import lsq_linear

from benchmarks.matching_operations import fit_operations, prepare_operations
from benchmarks.matching_subsumptions import fit_subsumptions
from benchmarks.matching_tasks import Task, read_operation_tasks, read_tasks
from semantic.matching.background import Background
from semantic.matching.candidates import Features
from semantic.matching.comparison import Comparison
from semantic.matching.embeddings import DEFAULT_MODEL, Embedder, open_model
from semantic.matching.features import AGAINST, EITHER_WAY
from semantic.matching.kinds import PairKind
from semantic.matching.languages import MULTILINGUAL_MODEL
from semantic.matching.scoring import OPERATION_WEIGHTS, SUBSUMPTIONS, TERM_WEIGHTS, VETOES, Weights

# One large task must not drown the others, and a reference that is known to be incomplete counts for less.
TRACK_WEIGHTS = {"vendors": 1, "conference": 1, "invented": 0.7, "tables": 0.6, "multifarm": 0.5}
TRACK_WEIGHTS |= {"dh": 0.4, "anatomy": 0.3, "mse": 0.25}
CLASSES_ONLY = {"anatomy", "dh", "mse"}
RIDGE = 0.4
TOGETHER = 1.0
"""How hard a feature's weights for the kinds of pair are pulled towards their mean."""
SETTLED = 0.02
KINDS = len(PairKind)

StageWeights = dict[str, tuple[float, ...]]


@dataclass(frozen=True)
class Example:
    task: Task
    comparison: Comparison
    truth: np.ndarray
    """For each candidate: 0, or 1 shared among a term's several equivalents."""


def prepare(task: Task, embedder: Embedder | None) -> Example:
    if embedder and task.track == "multifarm":
        embedder = open_model(MULTILINGUAL_MODEL)
    comparison = Comparison(task.source, task.target, Background(), embedder, {}, lambda *_: None)
    sources, targets, candidates = comparison.source.entries, comparison.target.entries, comparison.candidates
    right = np.array(
        [(sources[row].term.iri, targets[column].term.iri) in task.reference for row, column in candidates]
    )
    shared = np.maximum(*(np.bincount(terms, right)[terms] for terms in (candidates.rows, candidates.columns)))
    return Example(task, comparison, right / np.maximum(shared, 1))


def fit(examples: list[Example], without: Collection[str] = ()) -> Weights:
    first = [example.comparison.features for example in examples]
    alone = _improve(examples, first, {"any pair": (-6,) * KINDS, "letters": (6,) * KINDS}, without, steps=16)
    weights = {"alone": alone, "among neighbours": alone}
    for _ in range(3):
        later = [example.comparison.score(weights).features for example in examples]
        weights["among neighbours"] = _improve(examples, later, weights["among neighbours"], without, steps=6)
    return weights | {SUBSUMPTIONS: fit_subsumptions([(example.task, example.comparison) for example in examples])}


def _improve(
    examples: list[Example], features: list[Features], start: StageWeights, without: Collection[str], steps: int
) -> StageWeights:
    """Newton's method, with each step kept short and within the signs."""
    names = sorted(set().union(*features) - VETOES.keys() - set(without))
    weights = np.array([start.get(name, (0.0,) * KINDS) for name in names], dtype=float).T.ravel()
    signs = np.tile([0 if name in EITHER_WAY else -1 if name in AGAINST else 1 for name in names], KINDS)
    strength = np.diag([0.01 if name in ("any pair", "foreign") else 0.1 if "foreign" in name else 1 for name in names])
    penalty = np.kron(RIDGE * np.eye(KINDS) + TOGETHER * (np.eye(KINDS) - 1 / KINDS), strength)
    for _ in range(steps):
        slope, curvature = -penalty @ weights, penalty.copy()
        for example, own in zip(examples, features, strict=True):
            _add_derivatives(example, own, _named(names, weights), slope, curvature)
        root = np.linalg.cholesky(curvature)
        bounds = np.where(signs > 0, -weights, -np.inf), np.where(signs < 0, -weights, np.inf)
        step = lsq_linear(root.T, np.linalg.solve(root, slope), bounds, method="bvls").x
        weights += step / max(1, np.abs(step).max() / 1.5)
        if np.abs(step).max() < SETTLED:
            break
    return _named(names, weights)


def _add_derivatives(
    example: Example, features: Features, weights: StageWeights, slope: np.ndarray, curvature: np.ndarray
) -> None:
    comparison, track = example.comparison, example.task.track
    probabilities = comparison.probabilities(features, weights)
    for kind in labelled_kinds(track):
        at = np.flatnonzero((comparison.kinds == kind) & ((probabilities > 1e-4) | (example.truth > 0)))
        table = np.array([features[name][at] if name in features else np.zeros(len(at)) for name in weights])
        likely, part = probabilities[at], slice(kind * len(weights), (kind + 1) * len(weights))
        slope[part] += TRACK_WEIGHTS[track] * table @ (example.truth[at] - likely)
        curvature[part, part] += TRACK_WEIGHTS[track] * (table * (likely * (1 - likely) + 1e-4)) @ table.T


def labelled_kinds(track: str) -> list[PairKind]:
    if track in CLASSES_ONLY:
        return [PairKind.CONCEPTS]
    return [PairKind.FIELDS, PairKind.COLUMNS] if track == "tables" else list(PairKind)


def _named(names: list[str], weights: np.ndarray) -> StageWeights:
    return dict(zip(names, map(tuple, weights.reshape(KINDS, -1).T.tolist()), strict=True))


def rows(mode: str, weights: Weights) -> Iterable[str]:
    for stage, features in weights.items():
        for feature, pair in features.items():
            yield "\t".join([mode, stage, feature, *(f"{weight:z.2f}" for weight in pair)])


def write(file_name: str, kinds: str, fit_with: Callable[[Embedder | None], Weights]) -> None:
    lines = ["# Log odds, written by benchmarks/matching_fit.py.", f"# mode\tstage\tfeature\t{kinds}"]
    for mode, embedder in ("model", open_model(DEFAULT_MODEL)), ("lexical", None):
        lines += rows(mode, fit_with(embedder))
    (Path(__file__).parents[1] / "data" / file_name).write_text("\n".join(lines) + "\n", encoding="utf-8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    tasks, apis = list(read_tasks(folder)), list(read_operation_tasks(folder))
    write(
        TERM_WEIGHTS,
        "\t".join(kind.name.lower() for kind in PairKind),
        lambda embedder: fit([prepare(task, embedder) for task in tasks if embedder or task.track != "multifarm"]),
    )
    write(
        OPERATION_WEIGHTS,
        "operations",
        lambda embedder: fit_operations([each for task in apis for each in prepare_operations(task, embedder)]),
    )


if __name__ == "__main__":
    main()
