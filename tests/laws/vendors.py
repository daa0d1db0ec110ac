"""A vendor's way to write a meaning, and its schema as JSON Schema or as Turtle."""

import json
from collections.abc import Callable
from dataclasses import dataclass, field

import semantic

PREFIXES = """\
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .
@prefix xsd: <http://www.w3.org/2001/XMLSchema#> . @prefix schema: <https://schema.org/> .
@prefix qudt: <http://qudt.org/schema/qudt/> . @prefix unit: <http://qudt.org/vocab/unit/> .
@prefix kind: <http://qudt.org/vocab/quantitykind/> .
"""
DATATYPES = {"number": "xsd:decimal", "integer": "xsd:integer", "string": "xsd:string", "boolean": "xsd:boolean"}
ANNOTATIONS = {"x-unit": "schema:unitText", "default": "schema:defaultValue", "description": "rdfs:comment"}


@dataclass
class Side:
    """The fields of one record in JSON Schema, and `read`, which gives the meaning of a record.

    `classes` holds further classes with those fields, in Turtle; a record names one in `@type`.
    """

    fields: dict
    read: Callable
    classes: dict = field(default_factory=dict)


def record(**fields):
    return {"type": "object", "properties": fields, "additionalProperties": False}


def array(items):
    return {"type": "array", "items": items}


def nullable(schema):
    return schema | {"type": [schema["type"], "null"]}


def restriction(name, turtle):
    return f"[ a owl:Restriction ; owl:onProperty :{name} ; {turtle} ]"


def tools(name, **schemas):
    listed = [{"name": tool, "inputSchema": schema} for tool, schema in schemas.items()]
    return semantic.Document(f"{name}.json", json.dumps({"tools": listed}).encode())


def json_schema(name, concept, schema, _classes):
    if "$defs" not in schema:
        return tools(name, **{concept: schema})
    return semantic.Document(f"{name}.json", json.dumps({"title": concept} | schema).encode())


def turtle(name, concept, schema, classes):
    """`classes` belong with the innermost named record. A field's `x-turtle` is written as it stands."""
    named = {concept: schema} | schema.get("$defs", {})
    lines = [f"@prefix : <https://example.org/{name}#> .", PREFIXES]
    for each, its in named.items():
        apart = [other for other, said in classes.items() if "subClassOf" not in said and "$defs" not in its]
        lines += _class(each, its, apart)
    lines += [f":{each} a owl:Class ; {said} ." for each, said in classes.items()]
    return semantic.Document(f"{name}.ttl", "\n".join(lines).encode())


def _class(name, schema, sharing=()):
    yield f":{name} a owl:Class ."
    domain = f"[ owl:unionOf (:{' :'.join([name, *sharing])}) ]" if sharing else f":{name}"
    for key, whole in schema["properties"].items():
        value = whole.get("items", whole)
        said = [f"rdfs:domain {domain}", *([] if "items" in whole else ["a owl:FunctionalProperty"])]
        if "properties" in value:
            yield from _class(f"{key}_object", value)
            said.append(f"a owl:ObjectProperty ; rdfs:range :{key}_object")
        elif "$ref" in value:
            said.append(f"a owl:ObjectProperty ; rdfs:range :{value['$ref'].split('/')[-1]}")
        elif "enum" in value:
            members = " ".join(map(json.dumps, value["enum"]))
            said.append(f"a owl:DatatypeProperty ; rdfs:range [ a rdfs:Datatype ; owl:oneOf ({members}) ]")
        else:
            said.append(f"a owl:DatatypeProperty ; rdfs:range {DATATYPES[value['type']]}")
        said += [f"{term} {json.dumps(value[keyword])}" for keyword, term in ANNOTATIONS.items() if keyword in value]
        said += [value["x-turtle"]] if "x-turtle" in value else []
        yield f":{key} {' ; '.join(said)} ."
