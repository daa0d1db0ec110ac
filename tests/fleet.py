"""Vendors of one haulage service, each aligned with a shared domain ontology."""

import semantic
from tests.laws.vendors import record, turtle
from tests.laws.worlds import alignment_of, envelope, load_rules

TEXT = {"type": "string"}


def amount(unit, kind="number", **more):
    return {"type": kind, "x-unit": unit, **more}


class Fleet:
    def __init__(self, hub):
        self.hub = hub

    def load(self, name, concept, /, extra="", required=(), **fields):
        """An ontology in Turtle with one concept, and an agent of the same name."""
        document = turtle(name, concept, record(**fields), {})
        demands = (f"[ a owl:Restriction ; owl:onProperty :{each} ; owl:minCardinality 1 ]" for each in required)
        text = "\n".join([document.data.decode(), extra, *(f":{concept} rdfs:subClassOf {each} ." for each in demands)])
        self.hub.ontologies.put(semantic.Document(document.name, text.encode()), replace=True)
        self.hub.agents.put(name, name)

    def align(self, source, target, *rows):
        """Each row is as in `payload = mass`, perhaps with a status after it."""
        alignment = alignment_of(self.hub.ontologies.get(source), self.hub.ontologies.get(target), rows)
        return self.hub.alignments.put(source, target, alignment, by="ann", overwrite=True)

    def rules(self, source, target, concepts, *rules):
        start, end = concepts.split()
        text = f"[{{from: {start}, to: {end}, rules: [{', '.join(rules)}]}}]"
        self.hub.rules.put(source, target, load_rules(text), overwrite=True)

    def ask(self, sender, receiver, concept, /, **fields):
        return self.hub.messages.validate(envelope({"type": concept, **fields}, sender, receiver))

    def domain(self, name="domain", **more):
        self.load(name, "Transport", **{"mass": amount("kg"), "note": TEXT, **more})

    def alpha(self, *rows, via="domain", **more):
        self.load("alpha", "Haul", **{"payload": amount("lb"), "remark": TEXT, **more})
        self.align("alpha", via, *(rows or ("Haul = Transport", "payload = mass", "remark = note")))

    def beta(self, *rows, via="domain", **more):
        self.load("beta", "Fahrt", **{"gewicht": amount("g"), "hinweis": TEXT, "titel": TEXT, **more})
        self.align("beta", via, *(rows or ("Fahrt = Transport", "gewicht = mass", "hinweis = note")))

    def standard(self):
        self.domain(), self.alpha(), self.beta()
        return self

    def with_newcomer(self):
        """A third vendor, whose rows all wait. No agent speaks the domain ontology."""
        self.standard().load("gamma", "Trip", load=amount("t"))
        self.align("gamma", "domain", "Trip = Transport review", "load = mass review")
        self.hub.agents.remove("domain")
        return self


def problems(verdict):
    return [(each["code"], each["path"]) for each in verdict["problems"]]


def detail(verdict):
    return verdict["problems"][0]["detail"]
