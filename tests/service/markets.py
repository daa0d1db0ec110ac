"""Three vendors that name and measure the same things differently, for tasks and blackboards."""

from semantic import Alignment, Mapping
from semantic.model import Relation, Status
from tests.support import PREFIXES, message

# For each idea: its kind and owner, then its name and unit at each of boss, metric and imperial.
TERMS = {
    "job": (None, "ocr", "text-extraction", "scan"),
    "size": ("job", "size kB", "sizeMb MB", "bytes B"),
    "bid": (None, "estimate", "quote", "offer"),
    "time": ("bid", "duration s", "turnaround min", "eta ms"),
    "price": ("bid", "price EUR", "cost EUR", "fee USD"),
    "spot": (None, "position", "location", "fix"),
    "way": ("spot", "distance km", "range m", "miles mi"),
    "height": ("spot", "altitude m", "elevation m", "feet ft"),
}
VENDORS = ("boss", "metric", "imperial")


def ontology_file(vendor, extra="", **replaced):
    lines = [f"@prefix : <https://example.org/{vendor}#> .", PREFIXES, extra]
    for idea, (owner, *_) in TERMS.items():
        name, _, unit = replaced.get(idea, term(idea, vendor)).partition(" ")
        if owner is None:
            lines.append(f":{name} a owl:Class .")
        else:
            lines.append(
                f":{name} a owl:DatatypeProperty, owl:FunctionalProperty ; rdfs:domain :{term(owner, vendor)} ;"
                f' rdfs:range xsd:decimal ; schema:unitText "{unit}" .'
            )
    return "\n".join(lines).encode()


def term(idea, vendor):
    return TERMS[idea][1 + VENDORS.index(vendor)]


def alignment(source, target):
    def iri(idea, vendor):
        return f"https://example.org/{vendor}#{term(idea, vendor).split()[0]}"

    pairs = ((iri(idea, source), iri(idea, target)) for idea in TERMS)
    return Alignment(tuple(Mapping(*pair, Relation("="), 1.0, Status.ACCEPTED) for pair in pairs))


def open_market(hub):
    """`manager` speaks boss, `mia` and `max` metric, and `ian` imperial. `una` speaks what nothing is aligned to."""
    for vendor in VENDORS:
        hub.ontologies.put(ontology_file(vendor, ":note a owl:Class ."), name=vendor)
    hub.ontologies.put(f"{PREFIXES} <https://example.org/other#sing> a owl:Class .".encode(), name="other")
    for vendor in VENDORS[1:]:
        hub.alignments.put("boss", vendor, alignment("boss", vendor), by="a test")
    for agent, vendor in {
        "manager": "boss",
        "mia": "metric",
        "max": "metric",
        "ian": "imperial",
        "una": "other",
    }.items():
        hub.agents.put(agent, vendor)
    return hub


def answer(worker, content=None, performative="propose", task="t", **parameters):
    return message(content, performative, sender=worker, receiver="manager", conversation_id=task, **parameters)
