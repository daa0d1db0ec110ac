"""OWL/XML as triples, by the W3C's mapping of OWL 2 to RDF, for the axioms that the model can hold.

owlready2's translator is not used: it drops datatype definitions and all but two of several equivalent classes, reads
decimals as floats, and gives a cardinality the number of the one nested in it.
"""

from collections.abc import Iterable
from itertools import count, pairwise
from urllib.parse import urljoin
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from semantic import limits
from semantic.errors import Code, SemanticError

from .graph import Literal, Node, Triple
from .namespaces import OWL, PREFIXES, RDF, RDFS, XSD
from .xml_prepass import Markup

_XML = "{http://www.w3.org/XML/1998/namespace}"
_ENTITIES = {
    "Class": OWL.Class,
    "Datatype": RDFS.Datatype,
    "ObjectProperty": OWL.ObjectProperty,
    "DataProperty": OWL.DatatypeProperty,
    "AnnotationProperty": OWL.AnnotationProperty,
    "NamedIndividual": OWL.NamedIndividual,
}
# The keys below lack the words Object, Data and Annotation, which make no difference to the triples.
_BINARY = {
    "SubClassOf": RDFS.subClassOf,
    "SubPropertyOf": RDFS.subPropertyOf,
    "PropertyDomain": RDFS.domain,
    "PropertyRange": RDFS.range,
    "InverseProperties": OWL.inverseOf,
    "DatatypeDefinition": OWL.equivalentClass,
    "EquivalentClasses": OWL.equivalentClass,
    "EquivalentProperties": OWL.equivalentProperty,
    "SameIndividual": OWL.sameAs,
}
_GROUPS = {
    "DisjointClasses": (OWL.disjointWith, OWL.AllDisjointClasses),
    "DisjointProperties": (OWL.propertyDisjointWith, OWL.AllDisjointProperties),
    "DifferentIndividuals": (OWL.differentFrom, OWL.AllDifferent),
}
_LISTING = {"DisjointUnion": OWL.disjointUnionOf, "HasKey": OWL.hasKey}
_TRAITS = ("Functional", "InverseFunctional", "Reflexive", "Irreflexive", "Symmetric", "Asymmetric", "Transitive")
_COLLECTIONS = {"UnionOf": OWL.unionOf, "IntersectionOf": OWL.intersectionOf, "OneOf": OWL.oneOf}
_RESTRICTIONS = {"SomeValuesFrom": OWL.someValuesFrom, "AllValuesFrom": OWL.allValuesFrom, "HasValue": OWL.hasValue}
_CARDINALITIES = {
    "MinCardinality": (OWL.minCardinality, OWL.minQualifiedCardinality),
    "MaxCardinality": (OWL.maxCardinality, OWL.maxQualifiedCardinality),
    "ExactCardinality": (OWL.cardinality, OWL.qualifiedCardinality),
}


def owl_xml_triples(markup: Markup, file: str, base: str) -> list[Triple]:
    parser: XMLPullParser[Element] = XMLPullParser(["start", "end"])
    translator, depth = None, 0
    for piece, line in zip(markup.pieces, markup.lines, strict=True):
        try:
            parser.feed(piece)
            for event, element in parser.read_events():  # type: ignore[misc]
                assert isinstance(element, Element)
                depth += 1 if event == "start" else -1
                translator = translator or _Translator(element, base)
                if depth > limits.FILE_DEPTH:
                    raise SemanticError(
                        Code.TOO_DEEP, f"it nests more than {limits.FILE_DEPTH} levels deep", file, line
                    )
                if event == "end" and depth == 1:
                    translator.read(element)
                    element.clear()
        except (ParseError, LookupError, ValueError) as error:
            cause = f"{error} is missing or undeclared" if isinstance(error, KeyError) else "an axiom is malformed"
            raise SemanticError(Code.BAD_SYNTAX, f"this is not valid OWL/XML: {cause}", file, line) from None
    return translator.triples if translator else []


def _tag(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _form(element: Element) -> str:
    tag = _tag(element)
    return tag if "Datatype" in tag else tag.replace("Object", "").replace("Data", "").replace("Annotation", "")


def _operands(element: Element) -> list[Element]:
    return [child for child in element if _tag(child) != "Annotation"]


class _Translator:
    def __init__(self, root: Element, base: str) -> None:
        self._base = root.get(f"{_XML}base") or root.get("ontologyIRI") or base
        self._ontology = root.get("ontologyIRI") or self._base
        self._prefixes = {prefix: str(PREFIXES[prefix]) for prefix in ("rdf", "rdfs", "owl", "xsd")}
        self._blanks = count()
        self.triples: list[Triple] = [(self._ontology, RDF.type, OWL.Ontology)]
        if version := root.get("versionIRI"):
            self._add(self._ontology, OWL.versionIRI, version)

    def read(self, element: Element) -> None:
        tag = _tag(element)
        if tag == "Prefix":
            self._prefixes[element.attrib["name"]] = element.attrib["IRI"]
        elif tag == "Import":
            self._add(self._ontology, OWL.imports, (element.text or "").strip())
        elif tag == "Annotation":
            self._annotate(self._ontology, [element])
        elif tag == "Declaration":
            (entity,) = _operands(element)
            self._add(self._node(entity), RDF.type, _ENTITIES[_tag(entity)])
        elif tag != "DLSafeRule":
            annotations = [child for child in element if _tag(child) == "Annotation"]
            for subject, predicate, value in self._axiom(_form(element), [*map(self._node, _operands(element))]):
                self._add(subject, predicate, value)
                if annotations:
                    parts = {OWL.annotatedSource: subject, OWL.annotatedProperty: predicate, OWL.annotatedTarget: value}
                    self._annotate(self._blank({RDF.type: OWL.Axiom, **parts}), annotations)

    def _axiom(self, form: str, nodes: list[Node]) -> list[tuple[Node, Node, Node]]:
        if form in _BINARY:
            if len(nodes) < 2:
                raise ValueError("too few operands")
            return [(first, _BINARY[form], second) for first, second in pairwise(nodes)]
        if form in _GROUPS and len(nodes) == 2:
            return [(nodes[0], _GROUPS[form][0], nodes[1])]
        if form in _GROUPS:
            return [(self._blank({OWL.members: self._list(nodes)}), RDF.type, _GROUPS[form][1])]
        if form in _LISTING:
            return [(nodes[0], _LISTING[form], self._list(nodes[1:]))]
        if form in ("Assertion", "PropertyAssertion"):
            return [(nodes[1], nodes[0], nodes[2])]
        if form == "ClassAssertion":
            return [(nodes[1], RDF.type, nodes[0])]
        return [(nodes[0], RDF.type, f"{OWL}{form}")] if form.removesuffix("Property") in _TRAITS else []

    def _node(self, element: Element) -> Node:
        tag, text = _tag(element), element.text or ""
        if tag in _ENTITIES:
            iri = element.get("IRI")
            return self._expand(element.attrib["abbreviatedIRI"]) if iri is None else self._resolve(iri)
        if tag == "IRI":
            return self._resolve(text.strip())
        if tag == "AbbreviatedIRI":
            return self._expand(text.strip())
        if tag == "AnonymousIndividual":
            return f"_:individual {element.attrib['nodeID']}"
        if tag == "Literal":
            datatype, language = element.get("datatypeIRI", RDF.PlainLiteral), element.get(f"{_XML}lang", "")
            plain = RDF.langString if language else XSD.string
            return Literal(text, plain if datatype == RDF.PlainLiteral else datatype, language)
        return self._blank(self._expression(element, [*map(self._node, _operands(element))]))

    def _expression(self, element: Element, nodes: list[Node]) -> dict[str, Node]:
        form, of_data = _form(element), _tag(element).startswith("Data")
        kind = RDFS.Datatype if of_data else OWL.Class
        if form in _COLLECTIONS:
            return {RDF.type: kind, _COLLECTIONS[form]: self._list(nodes)}
        if form == "ComplementOf":
            return {RDF.type: kind, OWL.datatypeComplementOf if of_data else OWL.complementOf: nodes[0]}
        if form == "DatatypeRestriction":
            return {RDF.type: kind, OWL.onDatatype: nodes[0], OWL.withRestrictions: self._list(nodes[1:])}
        if form == "FacetRestriction":
            return {element.attrib["facet"]: nodes[0]}
        if form == "InverseOf":
            return {OWL.inverseOf: nodes[0]}
        if form == "PropertyChain":
            return {OWL.propertyChainAxiom: self._list(nodes)}
        restriction: dict[str, Node] = {RDF.type: OWL.Restriction, OWL.onProperty: nodes[0]}
        if form == "HasSelf":
            return {**restriction, OWL.hasSelf: Literal("true", XSD.boolean)}
        if form in _RESTRICTIONS:
            return {**restriction, _RESTRICTIONS[form]: nodes[-1]}
        plain, qualified = _CARDINALITIES[form]
        number = Literal(element.attrib["cardinality"], XSD.nonNegativeInteger)
        if len(nodes) == 1:
            return {**restriction, plain: number}
        return {**restriction, qualified: number, OWL.onDataRange if of_data else OWL.onClass: nodes[1]}

    def _annotate(self, subject: str, annotations: Iterable[Element]) -> None:
        for annotation in annotations:
            predicate, value = map(self._node, _operands(annotation))
            self._add(subject, predicate, value)

    def _resolve(self, iri: str) -> str:
        if iri.startswith("#") or not iri:
            return self._base.partition("#")[0] + iri
        if ":" in iri.partition("/")[0]:
            return iri
        # Protégé writes a name relative to a base that ends in # without the #.
        return self._base + iri if self._base.endswith("#") else urljoin(self._base, iri)

    def _expand(self, abbreviated: str) -> str:
        prefix, _, name = abbreviated.rpartition(":") if ":" not in abbreviated else abbreviated.partition(":")
        return self._prefixes[prefix] + name

    def _list(self, nodes: list[Node]) -> str:
        rest = RDF.nil
        for node in reversed(nodes):
            rest = self._blank({RDF.first: node, RDF.rest: rest})
        return rest

    def _blank(self, about: dict[str, Node]) -> str:
        blank = f"_:{next(self._blanks)}"
        self.triples += [(blank, predicate, value) for predicate, value in about.items()]
        return blank

    def _add(self, subject: Node, predicate: Node, value: Node) -> None:
        if isinstance(subject, Literal) or isinstance(predicate, Literal):
            raise ValueError("a literal in the place of a name")
        self.triples.append((subject, predicate, value))
