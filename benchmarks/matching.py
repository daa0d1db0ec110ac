"""The matcher's quality: as shipped, on tasks left out of the fit, and without each kind of evidence.

python -m benchmarks.matching DATA_FOLDER [shipped] [held-out] [ablation]
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import pairwise
from pathlib import Path

import semantic
from benchmarks.matching_fit import Example, fit, prepare
from benchmarks.matching_tasks import Task, read_tasks
from semantic.matching.anchors import Anchors
from semantic.matching.embeddings import DEFAULT_MODEL, open_model
from semantic.matching.evaluation import Score
from semantic.matching.operations import Counterparts
from semantic.matching.proposals import propose
from semantic.matching.scoring import Weights

Results = list[tuple[Task, list[semantic.Mapping]]]

FOLDS = 6
BANDS = (0.3, 0.5, 0.7, 0.85, 0.95, 1.0)
# A feature is of a kind when its name has one of these words.
KINDS = {
    "embeddings": ("meaning", "fits"),
    "descriptions": ("description", "described"),
    "related terms in the background": ("related",),
    "datatypes, units and enumerations": ("datatypes", "units", "choices", "enumeration", "format", "list", "alone"),
    "hierarchy and links": ("parents", "ancestors", "children", "links", "subclasses"),
    "fields, owners and ranges": ("fields", "owners", "ranges", "holders", "siblings", "records"),
    "substitutions learned from the alignment": ("habitual",),
    "the kind of ontologies": ("size", "formal", "overlap"),
}


def shipped(tasks: list[Task]) -> None:
    for title, model in ("Default model", DEFAULT_MODEL), ("Lexical", None):
        table(title, [(task, list(semantic.align(task.source, task.target, model=model))) for task in tasks])


def held_out(examples: list[Example]) -> None:
    position = {id(example): at for at, example in enumerate(examples)}
    splits: dict[str, Callable[[Example], object]] = {
        # Anatomy is one task, so leaving it out leaves out its track.
        "Each task left out of the fit (six folds)": lambda example: position[id(example)] % FOLDS,
        "Each whole track left out of the fit": lambda example: example.task.track,
    }
    for title, fold_of in splits.items():
        results: Results = []
        for fold in dict.fromkeys(map(fold_of, examples)):
            weights = fit([example for example in examples if fold_of(example) != fold])
            results += aligned([example for example in examples if fold_of(example) == fold], weights)
        table(title, results)
        reliability(results)


def ablation(examples: list[Example]) -> None:
    """Each row is fitted anew, and scored on the tasks that it was fitted to."""
    weights = fit(examples)
    tracks = list(dict.fromkeys(example.task.track for example in examples))
    header("F1 without", *tracks)
    for kind, words in {"nothing": (), **KINDS}.items():
        without = [name for name in weights["among neighbours"] if set(words) & set(name.split())]
        scores = totals(aligned(examples, fit(examples, without) if without else weights), likely_only=False)
        row(kind, *(f"{scores[track].f1:.3f}" for track in tracks))


def aligned(examples: list[Example], weights: Weights) -> Results:
    results = []
    for example in examples:
        anchors = Anchors(example.task.source, example.task.target, ())
        results.append(
            (example.task, propose(example.comparison, example.comparison.score(weights), anchors, Counterparts())[0])
        )
    return results


def scored(mappings: Iterable[semantic.Mapping]) -> list[semantic.Mapping]:
    """As the OAEI scores: equivalences, without Anatomy's annotation vocabulary."""
    return [m for m in mappings if m.relation == "=" and m.status != "rejected" and "oboInOwl" not in m.source]


def totals(results: Results, likely_only: bool) -> dict[str, Score]:
    scores: dict[str, Score] = defaultdict(Score)
    for task, mappings in results:
        found = {
            (m.source, m.target) for m in scored(mappings) if m.status == "accepted" or m.likely or not likely_only
        }
        scores[task.track] += Score(len(found & task.reference), len(found), len(task.reference))
    return scores


def table(title: str, results: Results) -> None:
    header(title, "Precision", "Recall", "F1", "Likely: precision", "Likely: recall")
    likely = totals(results, likely_only=True)
    for track, score in sorted(totals(results, likely_only=False).items()):
        figures = score.precision, score.recall, score.f1, likely[track].precision, likely[track].recall
        row(track, *(f"{figure:.3f}" for figure in figures))


def reliability(results: Results) -> None:
    """Terms shared by IRI are left out: their confidence of 1 is no estimate."""
    tracks = sorted({task.track for task, _ in results})
    header("Share right (rows), by confidence", *tracks)
    for low, high in pairwise(BANDS):
        right: dict[str, list[bool]] = defaultdict(list)
        for task, mappings in results:
            band = (m for m in scored(mappings) if low <= m.confidence < high)
            right[task.track] += [(m.source, m.target) in task.reference for m in band]
        shares = (f"{sum(right[t]) / len(right[t]):.2f} ({len(right[t])})" if right[t] else "–" for t in tracks)
        row(f"{low} to {high}", *shares)


def header(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", default=["shipped", "held-out", "ablation"])
    arguments = parser.parse_args()
    tasks = list(read_tasks(arguments.folder))
    if "shipped" in arguments.parts:
        shipped(tasks)
    refits = [part for name, part in (("held-out", held_out), ("ablation", ablation)) if name in arguments.parts]
    examples = [prepare(task, open_model(DEFAULT_MODEL)) for task in tasks] if refits else []
    for part in refits:
        part(examples)


if __name__ == "__main__":
    main()
