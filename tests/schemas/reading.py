"""Short ways to read a schema and look at the result."""

from semantic.ontology.schemas import read_schema


def read(tree, imports=None):
    return read_schema(tree, name="vendor", file="vendor.json", imports=imports)


def record(properties, **keywords):
    return {"type": "object", "properties": properties, **keywords}


def concept(ontology, name):
    (found,) = ontology.named(name)
    return found


def fields(ontology, name):
    return {field.name: field for field in concept(ontology, name).fields}


def messages(ontology):
    return [each.name for each in ontology.concepts.values() if not each.nested]


def read_field(schema, name="x", **definitions):
    """The field that the schema describes, and its ontology."""
    ontology = read(record({name: schema}, title="Job", **{"$defs": definitions}))
    return fields(ontology, "Job")[name], ontology
