"""`semantic.load` on a large Turtle file, beside rdflib's parse alone. Each runs in a process of its own.

Usage: python benchmarks/loading.py [TRIPLES]
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

HEADER = """@prefix : <https://example.org/large#> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix qudt: <http://qudt.org/schema/qudt/> . @prefix unit: <http://qudt.org/vocab/unit/> .
"""
CLASS = """:Concept{n} a owl:Class ; rdfs:subClassOf :Concept{parent} ; rdfs:label "concept {n}"@en, "Begriff {n}"@de ;
    skos:altLabel "notion {n}"@en ; rdfs:comment "What concept number {n} stands for, in one sentence."@en .
"""
FIELD = """:length{n} a owl:DatatypeProperty ; rdfs:label "length {n}"@en ; rdfs:domain :Concept{n} ;
    rdfs:range xsd:decimal ; qudt:hasUnit unit:M .
:Concept{n} rdfs:subClassOf [ a owl:Restriction ; owl:onProperty :length{n} ; owl:cardinality 1 ] .
"""
CLASSES_PER_FIELD = 10
TRIPLES_PER_CLASS = 6 + 9 / CLASSES_PER_FIELD

# Processor time, which other work on the machine disturbs less than the clock's. Imports are included.
MEASURE = """
import json, resource, sys
{work}
usage = resource.getrusage(resource.RUSAGE_SELF)
print(json.dumps([triples, usage.ru_utime + usage.ru_stime, usage.ru_maxrss]))
"""
CONTENDERS = {
    "rdflib parse": "import rdflib; kept = rdflib.Graph().parse(sys.argv[1]); triples = len(kept)",
    "semantic.load": "import semantic; kept = semantic.load(sys.argv[1]); triples = kept.triples",
}


def write_ontology(path: Path, triples: int) -> None:
    with path.open("w", encoding="utf-8") as file:
        file.write(HEADER)
        for n in range(1, round(triples / TRIPLES_PER_CLASS) + 1):
            file.write(CLASS.format(n=n, parent=n // 5))
            if n % CLASSES_PER_FIELD == 1:
                file.write(FIELD.format(n=n))


def measure(work: str, path: Path) -> tuple[int, float, float]:
    command = [sys.executable, "-c", MEASURE.format(work=work), str(path)]
    triples, seconds, peak = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    return triples, seconds, peak / (2**20 if sys.platform == "darwin" else 2**10)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "large.ttl")
        write_ontology(path, int(sys.argv[1]) if len(sys.argv) > 1 else 1_000_000)
        results = {name: measure(work, path) for name, work in CONTENDERS.items()}
    for name, (triples, seconds, megabytes) in results.items():
        print(f"{name:14} {triples:>10,} triples {seconds:6.1f} s {megabytes:6.0f} MiB")
    (_, their_seconds, their_memory), (_, seconds, memory) = results.values()
    print(f"{their_seconds / seconds:.1f} times as fast (target 5), in {memory / their_memory:.2f} of the memory (0.5)")


if __name__ == "__main__":
    main()
