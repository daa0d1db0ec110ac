"""What QUDT says of `qudt:Quantity`, for a file that uses it without importing QUDT."""

from .graph import Graph
from .namespaces import OWL, QUDT, RDF, RDFS, SH

_NAMING = (RDFS.range, RDFS.subClassOf, f"{SH}class", OWL.allValuesFrom, OWL.someValuesFrom, OWL.onClass)


def complete_quantities(graph: Graph) -> None:
    if graph.values(QUDT.quantityValue, RDFS.domain) or not graph.mentions(QUDT.Quantity, _NAMING):
        return
    graph.add([(QUDT.quantityValue, RDFS.domain, QUDT.Quantity)])
    if not graph.values(QUDT.quantityValue, RDFS.range):
        graph.add([(QUDT.quantityValue, RDF.type, OWL.ObjectProperty)])
        graph.add([(QUDT.quantityValue, RDFS.range, QUDT.QuantityValue)])
