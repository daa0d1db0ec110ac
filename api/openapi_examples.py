"""The examples in the OpenAPI document. They work together, and the tests run them."""

_PREFIXES = """@prefix owl: <http://www.w3.org/2002/07/owl#> .
@prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> .
@prefix schema: <https://schema.org/> .
"""

ACME = f"""@prefix : <https://example.org/acme#> .
{_PREFIXES}
:plan_route a owl:Class ; rdfs:comment "Plans a route for a delivery." .
:distance a owl:DatatypeProperty ; rdfs:comment "The distance of the route." ;
    rdfs:domain :plan_route ; rdfs:range xsd:decimal ; schema:unitText "km" .
"""

GLOBEX = f"""@prefix : <https://example.org/globex#> .
{_PREFIXES}
:PlanRoute a owl:Class ; rdfs:comment "Plans the route of a delivery." .
:distance a owl:DatatypeProperty ; rdfs:comment "The route's distance." ;
    rdfs:domain :PlanRoute ; rdfs:range xsd:integer ; schema:unitText "m" .
"""

ALIGNMENT = """#curie_map:
#  acme: https://example.org/acme#
#  globex: https://example.org/globex#
subject_id\tpredicate_id\tobject_id\tmapping_justification
acme:plan_route\tskos:exactMatch\tglobex:PlanRoute\tsemapv:ManualMappingCuration
acme:distance\tskos:exactMatch\tglobex:distance\tsemapv:ManualMappingCuration
"""

RULES = """- from: plan_route
  to: PlanRoute
  rules:
    - {from: /distance, to: /distance, round: nearest}
"""

MESSAGE = {
    "performative": "request",
    "sender": "planner",
    "receiver": "reader",
    "content": {"type": "plan_route", "distance": 5},
}
WRONG_MESSAGE = {**MESSAGE, "content": {"type": "plan_route", "distance": "8 kg"}}

FIPA = """(request :sender (agent-identifier :name planner) :receiver (set (agent-identifier :name reader))
  :language fipa-sl :content "((action (agent-identifier :name reader) (plan_route :distance 5)))")"""
KQML = "(achieve :sender planner :receiver reader :content (plan_route :distance 5))"

PROTOCOL = {
    "moves": [
        {"from": "new", "by": "initiator", "performative": "request", "to": "asked"},
        {"from": "asked", "by": "participant", "performative": "inform", "to": "answered"},
    ]
}
