"""The matcher's quality: as shipped, on tasks left out of the fit, and without each kind of evidence.

python -m benchmarks.matching DATA_FOLDER [shipped] [lexical] [held-out] [tracks] [ablation]
"""

import argparse
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from itertools import pairwise
from pathlib import Path
from statistics import fmean

import semantic
from benchmarks.matching_fit import Example, fit, prepare
from benchmarks.matching_operations import (
    OperationExample,
    count_operations,
    fit_operations,
    operation_outcomes,
    prepare_operations,
)
from benchmarks.matching_subsumptions import subsumption_outcomes
from benchmarks.matching_tasks import Task, read_operation_tasks, read_tasks
from semantic.matching.anchors import Anchors
from semantic.matching.embeddings import DEFAULT_MODEL, open_model
from semantic.matching.evaluation import Score
from semantic.matching.operations import Counterparts
from semantic.matching.proposals import propose
from semantic.matching.scoring import OPERATION_WEIGHTS, TERM_WEIGHTS, Weights, fitted_weights

Results = list[tuple[Task, list[semantic.Mapping], list[semantic.Mapping]]]
"""Each task with its mappings and its suggestions."""
Outcomes = list[tuple[float, bool]]
"""Each row's confidence, and whether it is right."""

FOLDS = 3
BANDS = (0.15, 0.3, 0.5, 0.7, 0.85, 0.95, 1.0)
# A feature is of a kind when its name has one of these words.
KINDS = {
    "embeddings": ("meaning", "fits"),
    "descriptions": ("description", "described"),
    "related terms in the background": ("related",),
    "datatypes, units and enumerations": (
        "datatypes",
        "units",
        "choices",
        "enumeration",
        "format",
        "list",
        "alone",
        "values",
        "bounds",
        "sort",
        "sorts",
    ),
    "hierarchy and links": (
        "parents",
        "ancestors",
        "children",
        "links",
        "subclasses",
        "descendants",
        "disjoint",
        "hierarchy",
        "root",
        "namesake",
    ),
    "fields, owners and ranges": ("fields", "owners", "ranges", "holders", "siblings", "records", "inverses", "used"),
    "substitutions learned from the alignment": ("habitual",),
    "the kind of ontologies": ("size", "formal", "overlap"),
}


def shipped(examples: list[Example], apis: list[OperationExample]) -> None:
    table("As shipped", aligned(examples, fitted_weights(TERM_WEIGHTS, with_model=True)))
    weights = fitted_weights(OPERATION_WEIGHTS, with_model=True)
    operations_table("As shipped", [(api, weights) for api in apis])


def lexical(examples: list[Example], apis: list[OperationExample]) -> None:
    plain = [prepare(example.task, None) for example in examples]
    table("Without a model", aligned(plain, fitted_weights(TERM_WEIGHTS, with_model=False)))
    weights = fitted_weights(OPERATION_WEIGHTS, with_model=False)
    own = (each for api in apis if not api.as_tools for each in prepare_operations(api.task, None))
    operations_table("Without a model", [(api, weights) for api in own])


def held_out(examples: list[Example], apis: list[OperationExample]) -> None:
    position = {id(example): at for at, example in enumerate(examples)}

    def fold(example: Example) -> int:
        """Translations of one pair of ontologies leave together. Anatomy is one task, so it leaves with its track."""
        task = example.task
        return int("confOf" in task.name) if task.track == "multifarm" else position[id(example)] % FOLDS

    refitted("Each task left out of the fit", examples, fold)
    fits = {
        name: fit_operations([api for api in apis if api.task.name != name]) for name in {a.task.name for a in apis}
    }
    operations_table("Each pair of APIs left out of the fit", [(api, fits[api.task.name]) for api in apis])


def tracks_held_out(examples: list[Example], _: list[OperationExample]) -> None:
    """MultiFarm stays, since nothing else shows how to weigh evidence across languages."""
    refitted("Each track left out of the fit", examples, lambda each: each.task.track.replace("multifarm", ""))


def refitted(title: str, examples: list[Example], fold_of: Callable[[Example], object]) -> None:
    results: Results = []
    subsumptions: Outcomes = []
    for fold in dict.fromkeys(fold for fold in map(fold_of, examples) if fold != ""):
        weights = fit([example for example in examples if fold_of(example) != fold])
        left_out = [example for example in examples if fold_of(example) == fold]
        results += aligned(left_out, weights)
        subsumptions += (each for one in left_out for each in subsumption_outcomes(one.task, one.comparison, weights))
    table(title, results)
    # Terms shared by IRI are left out: their confidence of 1 is no estimate.
    outcomes: dict[str, Outcomes] = defaultdict(list)
    for task, mappings, _ in results:
        outcomes[task.track] += [(m.confidence, m.terms in task.reference) for m in scored(task, mappings)]
    reliability(dict(sorted(outcomes.items())) | {"< and >": subsumptions})


def ablation(examples: list[Example], _: list[OperationExample]) -> None:
    """Each row is fitted anew, and scored on the tasks that it was fitted to."""
    weights = fit(examples)
    tracks = list(dict.fromkeys(example.task.track for example in examples))
    header("F1 without", *tracks)
    for kind, words in {"nothing": (), **KINDS}.items():
        without = [name for name in weights["among neighbours"] if set(words) & set(name.split())]
        scores = totals(aligned(examples, fit(examples, without) if without else weights), likely_only=False)
        row(kind, *(f"{scores[track].f1:.3f}" for track in tracks))


def aligned(examples: list[Example], weights: Weights) -> Results:
    return [
        (each.task, *propose(each.comparison, weights, Anchors(each.task.source, each.task.target, ()), Counterparts()))
        for each in examples
    ]


def scored(task: Task, mappings: Iterable[semantic.Mapping]) -> list[semantic.Mapping]:
    """As the OAEI scores: equivalences, without Anatomy's annotation vocabulary. Of tables, only columns count."""
    live = (m for m in mappings if m.relation == "=" and m.status != "rejected" and "oboInOwl" not in m.source)
    return [m for m in live if task.track != "tables" or m.source in task.source.properties]


def totals(results: Results, likely_only: bool) -> dict[str, Score]:
    scores: dict[str, Score] = defaultdict(Score)
    for task, mappings, _ in results:
        found = {m.terms for m in scored(task, mappings) if m.status == "accepted" or m.likely or not likely_only}
        scores[task.track] += Score(len(found & task.reference), len(found), len(task.reference))
    return scores


def offered(results: Results) -> dict[str, list[bool]]:
    """For each source term that has a counterpart, whether one is among its first three rows and suggestions."""
    hits: dict[str, list[bool]] = defaultdict(list)
    for task, mappings, suggestions in results:
        ranked = defaultdict(list)
        for group in mappings, suggestions:
            for m in sorted((m for m in group if m.status != "rejected"), key=lambda m: -m.confidence):
                ranked[m.source].append(m.terms)
        sources = {source for source, _ in task.reference}
        hits[task.track] += [not task.reference.isdisjoint(ranked[source][:3]) for source in sources]
    return hits


def table(title: str, results: Results) -> None:
    header(title, "Precision", "Recall", "F1", "In the best three", "Likely: precision", "Likely: recall")
    likely, hits = totals(results, likely_only=True), offered(results)
    for track, score in sorted(totals(results, likely_only=False).items()):
        figures = score.precision, score.recall, score.f1, fmean(hits[track])
        row(track, *(f"{figure:.3f}" for figure in (*figures, likely[track].precision, likely[track].recall)))


def operations_table(title: str, fits: list[tuple[OperationExample, Weights]]) -> None:
    columns = "with a counterpart", "proposed", "in the best three", "without one", "given a row"
    header(title, *columns)
    for name, as_tools in ("APIs", False), ("the source as tools", True):
        count = sum((count_operations(api, weights) for api, weights in fits if api.as_tools == as_tools), Counter())
        row(name, *(str(count[column]) for column in columns))
    ranked = (each for api, weights in fits if not api.as_tools for each in operation_outcomes(api, weights))
    reliability({"operations": [(probability, best[0] in right) for right, best, probability in ranked]})


def reliability(outcomes: dict[str, Outcomes]) -> None:
    header("Share right (rows), by confidence", *outcomes)
    for low, high in pairwise(BANDS):
        bands = ([right for confidence, right in own if low <= confidence < high] for own in outcomes.values())
        row(f"{low} to {high}", *(f"{fmean(band):.2f} ({len(band)})" if band else "–" for band in bands))


def header(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))


def row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


PARTS = {"shipped": shipped, "lexical": lexical, "held-out": held_out, "tracks": tracks_held_out, "ablation": ablation}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("parts", nargs="*", default=list(PARTS))
    arguments = parser.parse_args()
    embedder = open_model(DEFAULT_MODEL)
    examples = [prepare(task, embedder) for task in read_tasks(arguments.folder)]
    apis = [each for task in read_operation_tasks(arguments.folder) for each in prepare_operations(task, embedder)]
    for part in arguments.parts:
        PARTS[part](examples, apis)


if __name__ == "__main__":
    main()
