"""Fits and scores the ranking of whole APIs' operations. `matching_fit` and `matching` run it."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize

from benchmarks.matching_tasks import OperationTask
from semantic.matching.background import Background
from semantic.matching.candidates import Features
from semantic.matching.embeddings import Embedder
from semantic.matching.operations import OperationComparison
from semantic.matching.operations.counterparts import PROPOSED
from semantic.matching.operations.features import AGAINST, EITHER_WAY
from semantic.matching.scoring import ALONE, AMONG_NEIGHBOURS, Weights, choose_one
from semantic.matching.term_vectors import CenteredEmbedder

# There are few labels, so each weight is pulled towards one plausible size, and not towards zero.
EXPECTED_WEIGHT = 1.5
RIDGE = 0.5
AS_TOOLS = 0.3
"""How much a task counts again with its source's methods and paths taken away."""


@dataclass(frozen=True)
class OperationExample:
    task: OperationTask
    comparison: OperationComparison
    as_tools: bool


def prepare_operations(task: OperationTask, embedder: Embedder | None) -> Iterator[OperationExample]:
    embed = CenteredEmbedder(embedder, lambda *_: None) if embedder else None
    for source in task.source, replace(task.source, operations={}):
        comparison = OperationComparison(source, task.target, Background(), embed, {})
        yield OperationExample(task, comparison, not source.operations)


def fit_operations(examples: list[OperationExample]) -> Weights:
    weights = {ALONE: _fit_stage(examples, [example.comparison.features for example in examples])}
    later = [example.comparison.with_neighbours(weights) for example in examples]
    return weights | {AMONG_NEIGHBOURS: _fit_stage(examples, later)}


def _fit_stage(examples: list[OperationExample], features: list[Features]) -> dict[str, tuple[float, ...]]:
    """Maximises the probability of choosing any right counterpart, or none where there is none."""
    names = sorted(features[0])
    signs = np.array([0 if name in EITHER_WAY else -1 if name in AGAINST else 1 for name in names])
    ridge = np.array([0.001 if name == "any pair" else RIDGE for name in names])
    tables = [_labelled(example, own, names) for example, own in zip(examples, features, strict=True)]

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        away = weights - EXPECTED_WEIGHT * signs
        total, slope = ridge @ away**2 / 2, ridge * away
        for example, (table, rows, right) in zip(examples, tables, strict=True):
            share = AS_TOOLS if example.as_tools else 1
            chosen = choose_one(np.clip(table @ weights, -30, 30), rows)
            found = np.bincount(rows, chosen * right)
            likelihood = np.where(np.bincount(rows, right) > 0, found, 1 - np.bincount(rows, chosen)) + 1e-300
            total -= share * np.log(likelihood).sum()
            slope += share * (chosen - right * chosen / likelihood[rows]) @ table
        return total, slope

    bounds = [(0 if sign > 0 else None, 0 if sign < 0 else None) for sign in signs]
    fitted = minimize(loss, np.zeros(len(names)), jac=True, bounds=bounds).x
    return {name: (float(weight),) for name, weight in zip(names, fitted, strict=True)}


def _labelled(example: OperationExample, features: Features, names: list[str]) -> tuple[np.ndarray, ...]:
    """The labelled operations' candidates: their features, their operations' numbers, and which are right."""
    comparison, reference = example.comparison, example.task.reference
    pairs = [
        (comparison.source[row].concept, comparison.target[column].concept) for row, column in comparison.candidates
    ]
    at = [at for at, (one, _) in enumerate(pairs) if one.iri in reference]
    right = np.array([pairs[each][1].iri in reference[pairs[each][0].iri] for each in at])
    rows = np.unique(comparison.candidates.rows[at], return_inverse=True)[1]
    return np.array([features[name][at] for name in names]).T, rows, right


def operation_outcomes(example: OperationExample, weights: Weights) -> Iterator[tuple[set[str], list[str], float]]:
    """For each labelled operation: its counterparts, its three best candidates, and the first one's probability."""
    for ranked in example.comparison.ranked(weights, 3):
        if (right := example.task.reference.get(ranked[0].iris[0])) is not None:
            yield right, [pair.iris[1] for pair in ranked], ranked[0].probability


def count_operations(example: OperationExample, weights: Weights) -> Counter[str]:
    count: Counter[str] = Counter()
    for right, best, probability in operation_outcomes(example, weights):
        count["with a counterpart" if right else "without one"] += 1
        count["proposed"] += best[0] in right and probability >= PROPOSED
        count["in the best three"] += not right.isdisjoint(best)
        count["given a row"] += not right and probability >= PROPOSED
    return count
