"""The tasks that the matching benchmarks share."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import semantic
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


def read_operation_tasks(folder: Path) -> Iterator[OperationTask]:
    """`folder` holds cases/operations/SOURCE-TARGET.tsv, and those APIs in data/apis."""
    for file in sorted((folder / "cases/operations").glob("*.tsv")):
        source, target = (semantic.load(next((folder / "data/apis").glob(f"{n}.*"))) for n in file.stem.split("-"))
        reference = {
            source.named(row["source"])[0].iri: {target.named(name)[0].iri for name in row["targets"].split()}
            for row in _table(file)
        }
        yield OperationTask(file.stem, source, target, reference)


def read_tasks(folder: Path) -> Iterator[Task]:
    """`folder` holds cases/vendors/*/{source.ttl,target.ttl,reference.tsv} and data/oaei/tasks.tsv."""
    for pair in sorted((folder / "cases/vendors").glob("*/")):
        reference = {(row["source"], row["target"]) for row in _table(pair / "reference.tsv") if row["relation"] == "="}
        yield Task(
            "vendors", pair.name, semantic.load(pair / "source.ttl"), semantic.load(pair / "target.ttl"), reference
        )
    for name in pairs.NAMES:
        yield Task("invented", name, *pairs.read_pair(name))
    for one, other in UNRELATED:
        yield Task("invented", f"{one}-{other}", pairs.read_pair(one)[0], pairs.read_pair(other)[1], set())
    oaei = folder / "data/oaei"
    for row in _table(oaei / "tasks.tsv"):
        cells = semantic.load_alignment(oaei / row["reference"])
        reference = {(cell.source, cell.target) for cell in cells if cell.relation == "="}
        yield Task(
            row["track"],
            row["task"],
            semantic.load(oaei / row["source"]),
            semantic.load(oaei / row["target"]),
            reference,
        )


def _table(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t"))
