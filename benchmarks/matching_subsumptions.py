"""Fits the confidence of `<` and `>` rows. `matching_fit` and `matching` run it.

The references list such rows incompletely or not at all, so matching_subsumptions.tsv holds a random sample of the
matcher's own, model-labelled from their names.
"""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from benchmarks.matching_tasks import Task, read_table
from semantic.matching.candidates import Features
from semantic.matching.comparison import Comparison
from semantic.matching.scoring import Weights
from semantic.matching.subsumptions import Subsumption, subsumption_features, subsumption_probabilities
from semantic.model import Relation

RIDGE = 0.5


def labelled_subsumptions(task: Task, comparison: Comparison) -> tuple[Features, np.ndarray]:
    """The features of a task's labelled rows, and which are right."""
    rows = [row for row in read_table(Path(__file__).with_suffix(".tsv")) if row["task"] == task.name]
    ours, theirs = comparison.source.entries, comparison.target.entries
    places = {
        (ours[row].term.iri, theirs[column].term.iri): at for at, (row, column) in enumerate(comparison.candidates)
    }
    rows = [row for row in rows if (row["source"], row["target"]) in places]
    found = [Subsumption(places[row["source"], row["target"]], Relation(row["relation"]), "") for row in rows]
    return subsumption_features(comparison, found), np.array([row["right"] == "yes" for row in rows], dtype=bool)


def fit_subsumptions(tasks: Iterable[tuple[Task, Comparison]]) -> dict[str, tuple[float, ...]]:
    """By logistic regression."""
    features, labels = zip(*(labelled_subsumptions(*each) for each in tasks), strict=True)
    names, signs = list(features[0]), np.where(np.concatenate(labels), 1, -1)
    table = np.array([np.concatenate([own[name] for own in features]) for name in names])

    def loss(weights: np.ndarray) -> float:
        return np.logaddexp(0, -signs * (weights @ table)).sum() + RIDGE * weights @ weights / 2

    return {name: (float(weight),) for name, weight in zip(names, minimize(loss, np.zeros(len(names))).x, strict=True)}


def subsumption_outcomes(task: Task, comparison: Comparison, weights: Weights) -> Iterable[tuple[float, bool]]:
    features, right = labelled_subsumptions(task, comparison)
    return zip(subsumption_probabilities(features, weights).tolist(), right.tolist(), strict=True)
