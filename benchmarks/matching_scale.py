"""How `semantic align` grows with two generated ontologies, from an empty embedding cache.

python -m benchmarks.matching_scale [CONCEPTS...]
"""

import random
import sys
import tempfile
from pathlib import Path

import semantic
from benchmarks.matching_speed import align_command, measure

SYLLABLES = [consonant + vowel for consonant in "bcdfghklmnprstvz" for vowel in "aeiou"]


def write_pair(folder: Path, size: int) -> tuple[Path, Path]:
    """Two trees of one shape. A third of the target's names are the source's, half are altered, the rest are new."""
    chance = random.Random(size)
    words = ["".join(chance.choices(SYLLABLES, k=chance.randint(2, 4))) for _ in range(size // 5)]
    # As in real ontologies, a few words are in many names.
    frequencies = [1 / rank for rank in range(10, len(words) + 10)]
    drawn = iter(chance.choices(words, frequencies, k=size * 8))
    names = [[next(drawn) for _ in range(chance.randint(2, 4))] for _ in range(size)]
    changes = [
        lambda name: name,
        lambda name: name,
        lambda name: name[::-1],
        lambda name: [*name, next(drawn)],
        lambda name: [name[0] + "x", *name[1:]],
        lambda name: [next(drawn) for _ in name],
    ]
    altered = [chance.choice(changes)(name) for name in names]
    return _write(folder / "source.ttl", names), _write(folder / "target.ttl", altered)


def _write(path: Path, names: list[list[str]]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.write(f"@prefix : <https://example.org/{path.stem}#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .\n")
        file.write("@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .\n")
        for number, name in enumerate(names):
            parent = f"; rdfs:subClassOf :C{(number - 1) // 8}" if number else ""
            file.write(f':C{number} a owl:Class ; rdfs:label "{" ".join(name)}" {parent} .\n')
    return path


def main() -> None:
    print(
        "| Concepts a side | Wall s | CPU s | Peak MB | Equivalences | In the same place |\n|---|---|---|---|---|---|"
    )
    for size in map(int, sys.argv[1:] or (5_000, 10_000, 25_000, 50_000)):
        with tempfile.TemporaryDirectory() as folder:
            scratch = Path(folder)
            figures = measure(align_command(*write_pair(scratch, size), scratch / "out.tsv"), scratch)
            rows = [
                m for m in semantic.load_alignment(scratch / "out.tsv") if m.relation == "=" and m.status != "rejected"
            ]
        right = sum(m.source.partition("#")[2] == m.target.partition("#")[2] for m in rows)
        print("| {} | {:.0f} | {:.0f} | {:.0f} | {} | {} |".format(size, *figures, len(rows), right), flush=True)


if __name__ == "__main__":
    main()
