"""The tasks that the matching benchmarks share.

Their DATA folder is not in the repository. It holds:

    data/oaei/tasks.tsv, multifarm.tsv    the columns track, task, source, target and reference
    data/fields/*/                        source.json, target.json and reference.tsv
    cases/vendors/*/                      source.ttl, target.ttl and reference.tsv
    cases/operations/SOURCE-TARGET.tsv    the columns source and targets, for two files in data/apis/

The invented vendors of tests/matching/outlines/ are tasks too. Their references are model-labelled, as are those of
the real vendors, those of the operations, and the sample in matching_subsumptions.tsv.
"""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import semantic
from semantic.model.flat_quantities import flattened
from tests.matching import pairs

Pairs = set[tuple[str, str]]

# Vendors in different trades, between whom nothing should be proposed.
UNRELATED = [
    ("payments", "speech"),
    ("storage", "skills"),
    ("chat", "drones"),
    ("imaging", "travel"),
    ("skills", "places"),
]


@dataclass(frozen=True)
class Task:
    track: str
    name: str
    source: semantic.Ontology
    target: semantic.Ontology
    reference: Pairs


@dataclass(frozen=True)
class OperationTask:
    name: str
    source: semantic.Ontology
    target: semantic.Ontology
    reference: dict[str, set[str]]
    """For some of the source's operations, every counterpart."""


def _load(path: Path) -> semantic.Ontology:
    """As `align` compares it."""
    return flattened(semantic.load(path))


def read_operation_tasks(folder: Path) -> Iterator[OperationTask]:
    for file in sorted((folder / "cases/operations").glob("*.tsv")):
        source, target = (_load(next((folder / "data/apis").glob(f"{n}.*"))) for n in file.stem.split("-"))
        reference = {
            source.named(row["source"])[0].iri: {target.named(name)[0].iri for name in row["targets"].split()}
            for row in read_table(file)
        }
        yield OperationTask(file.stem, source, target, reference)


def read_tasks(folder: Path) -> Iterator[Task]:
    for pair in sorted((folder / "cases/vendors").glob("*/")):
        reference = {
            (row["source"], row["target"]) for row in read_table(pair / "reference.tsv") if row["relation"] == "="
        }
        yield Task("vendors", pair.name, _load(pair / "source.ttl"), _load(pair / "target.ttl"), reference)
    for name in pairs.NAMES:
        yield Task("invented", name, *pairs.read_pair(name))
    for one, other in UNRELATED:
        yield Task("invented", f"{one}-{other}", pairs.read_pair(one)[0], pairs.read_pair(other)[1], set())
    yield from map(_table_task, sorted((folder / "data/fields").glob("*/")))
    oaei = folder / "data/oaei"
    for row in read_table(oaei / "tasks.tsv") + read_table(oaei / "multifarm.tsv"):
        cells = semantic.load_alignment(oaei / row["reference"])
        reference = {(cell.source, cell.target) for cell in cells if cell.relation == "="}
        yield Task(
            row["track"],
            row["task"],
            _load(oaei / row["source"]),
            _load(oaei / row["target"]),
            reference,
        )


def _table_task(folder: Path) -> Task:
    """Its reference names a column as /column, or as table/column."""
    source, target = (_load(folder / f"{side}.json") for side in ("source", "target"))
    ours, theirs = (
        {
            f"{table}/{own.name}": own.iri
            for each in side.concepts.values()
            for own in each.fields
            for table in ("", each.name)
        }
        for side in (source, target)
    )
    rows = read_table(folder / "reference.tsv")
    reference = {(ours[row["source"].replace("~1", "/")], theirs[row["target"].replace("~1", "/")]) for row in rows}
    return Task("tables", folder.name, source, target, reference)


def read_table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))
