"""Random schemas, a second vendor's version of each, and values that come close to fitting them."""

import copy

NAMES = ["alpha", "beta", "gamma", "type"]
TEXTS = ["", "a", "ab", "abc", "b1", "A", "2030-01-01", "bot@example.org"]
NUMBERS = [-1, 0, 1, 2, 3, 4, 6, 2.0, 0.5, 2.5]
SCALARS = [*TEXTS, *NUMBERS, True, False, None]
DRAFTS = [f"https://json-schema.org/draft/{year}/schema" for year in ("2020-12", "2020-12", "2019-09")]
DRAFTS += [f"http://json-schema.org/draft-0{number}/schema#" for number in (7, 6)]


def some(random, chance, **keywords):
    return {keyword: random.choice(values) for keyword, values in keywords.items() if random.random() < chance}


def text_schema(random):
    limits = {"minLength": [1, 2], "maxLength": [2, 10], "pattern": ["^a", r"\d$", "b"], "format": ["date", "email"]}
    return {"type": "string", **some(random, 0.15, **limits)}


def number_schema(random):
    bounds = {"minimum": [0, 1], "maximum": [2.5, 4], "exclusiveMinimum": [0], "exclusiveMaximum": [4]}
    return {"type": random.choice(["number", "integer"]), **some(random, 0.2, multipleOf=[2, 0.5], **bounds)}


def scalar_schema(random):
    one, other = text_schema(random), number_schema(random)
    return random.choice(
        [
            one,
            one,
            other,
            other,
            {"type": "boolean"},
            {"enum": random.sample(SCALARS, 3)},
            {"const": random.choice(SCALARS)},
            {**one, "type": ["string", "null"]},
            {**one, **other, "type": ["string", other["type"]]},
            {keyword: value for keyword, value in (one | other).items() if keyword != "type"},
            random.choice([True, False, {"type": "null"}, {"not": {"type": "string"}}]),
        ]
    )


def object_schema(random, depth, references):
    names = random.sample(NAMES, random.randint(0, 3))
    schema = {"type": "object", "properties": {name: any_schema(random, depth - 1, references) for name in names}}
    schema["required"] = [name for name in NAMES if random.random() < (0.4 if name in names else 0.02)]
    schema |= some(random, 0.3, additionalProperties=[True, False, scalar_schema(random)])
    rare = {"minProperties": [2], "patternProperties": [{"^a": {"type": "string"}}], "unevaluatedProperties": [False]}
    if depth < 3 and random.random() < 0.1:
        del schema["type"]
    return schema | some(random, 0.04, **rare)


def any_schema(random, depth, references):
    shape = random.choice(["scalar", "scalar", "object", "array", "joined", "reference"]) if depth > 0 else "scalar"
    if shape == "object":
        return object_schema(random, depth, references)
    if shape == "array":
        counts = some(random, 0.2, minItems=[1, 2], maxItems=[1, 2], uniqueItems=[True])
        counts |= some(random, 0.05, prefixItems=[[scalar_schema(random)]], contains=[{"const": 1}])
        return {"type": "array", "items": any_schema(random, depth - 1, references), **counts}
    if shape == "joined":
        make = random.choice([object_schema, any_schema])
        branches = [make(random, depth - 1, references) for _ in range(random.randint(1, 3))]
        return {random.choice(["allOf", "anyOf", "oneOf", "oneOf"]): branches}
    if shape == "reference" and references:
        return {"$ref": random.choice(references), **some(random, 0.1, minimum=[1], required=[NAMES[:1]])}
    return scalar_schema(random)


def message_schema(random):
    references = ["#/$defs/Leaf", "#/$defs/Tree"]
    tree = object_schema(random, 1, [])
    tree["properties"]["children"] = {"type": "array", "items": {"$ref": "#/$defs/Tree"}}
    schema = object_schema(random, 3, references)
    if random.random() < 0.15:
        schema[random.choice(["allOf", "anyOf", "oneOf"])] = [object_schema(random, 1, []) for _ in range(2)]
    definitions = {"Leaf": any_schema(random, 2, []), "Tree": tree}
    return {"$schema": random.choice(DRAFTS), **schema, "$defs": definitions}


def condition(random):
    """A small schema of the kind that stands under `not`, `if` or `contains`."""
    name = random.choice(NAMES)
    about_objects = [{"required": [name]}, {"properties": {name: scalar_schema(random)}}, {"maxProperties": 1}]
    return random.choice([*about_objects, scalar_schema(random), scalar_schema(random), {"$ref": "#/$defs/Tree"}])


def assertion(random, is_latest):
    """One of the keywords that only the validator checks, with its companions."""
    one, other = random.sample(NAMES, 2)
    first, rest = ("prefixItems", "items") if is_latest else ("items", "additionalItems")
    return random.choice(
        [
            {"not": condition(random)},
            {"if": condition(random), "then": condition(random), **some(random, 0.5, **{"else": [condition(random)]})},
            {"dependentRequired": {one: [other]}},
            {"dependentSchemas": {one: condition(random)}},
            {"dependencies": {one: random.choice([[other], condition(random)])}},
            {"patternProperties": {random.choice(["^a", "a$", "t"]): condition(random)}},
            {"propertyNames": random.choice([{"pattern": "a$"}, {"maxLength": 4}, {"not": {"const": one}}])},
            {random.choice(["minProperties", "maxProperties"]): random.randint(1, 2)},
            {"unevaluatedProperties": random.choice([False, scalar_schema(random)])},
            {"contains": condition(random), **some(random, 0.3, minContains=[0, 2], maxContains=[1])},
            {first: [scalar_schema(random)], **some(random, 0.5, **{rest: [False, scalar_schema(random)]})},
            {first: [scalar_schema(random)], "unevaluatedItems": False},
            {"enum": [[], {}, [1], {one: 1}, *SCALARS]},
        ]
    )


def with_assertions(random, schema):
    """The schema with a few more keywords, anywhere but in the tree that conditions refer to."""
    schema = copy.deepcopy(schema)
    is_latest = "2020" in schema["$schema"]
    tree = schema["$defs"].pop("Tree")
    places = list(subschemas(schema))
    for place in [schema] * random.randint(0, 1) + random.choices(places, k=random.randint(1, 4)):
        fresh = assertion(random, is_latest)
        if place is not schema or fresh.keys().isdisjoint(("enum", "items", "prefixItems")):
            place.update(fresh)
    schema["$defs"]["Tree"] = tree
    return schema


def varied(random, schema):
    """The schema with a few keywords added, changed or removed."""
    schema = copy.deepcopy(schema)
    places = [each for each in subschemas(schema) if each is not schema]
    for place in random.sample(places, min(len(places), random.randint(1, 3))):
        fresh = {
            "string": text_schema(random),
            "number": number_schema(random),
            "integer": number_schema(random),
            "array": some(random, 0.5, minItems=[1], maxItems=[1], uniqueItems=[True]),
            "object": some(random, 0.5, additionalProperties=[True, False], required=[NAMES[:1], []]),
        }.get(str(place.get("type")))
        if "anyOf" in place:
            place["oneOf"] = place.pop("anyOf")
        elif fresh is not None:
            place.update(fresh)
        elif "$ref" not in place:
            place.clear()
            place["anyOf"] = [scalar_schema(random), scalar_schema(random)]
    return schema


def subschemas(schema):
    if isinstance(schema, dict):
        yield schema
        inner = [schema.get("items"), schema.get("additionalProperties")]
        inner += [each for key in ("properties", "$defs") for each in schema.get(key, {}).values()]
        inner += [each for key in ("allOf", "anyOf", "oneOf") for each in schema.get(key, ())]
        for each in inner:
            yield from subschemas(each)


def value_near(random, schema, root, depth=5):
    """A value that usually has the schema's shape, and sometimes not."""
    if not isinstance(schema, dict) or depth == 0 or (schema is not root and random.random() < 0.03):
        return random.choice([*SCALARS, [], {}, [1], {"alpha": 1}])
    if "$ref" in schema:
        return value_near(random, root["$defs"][schema["$ref"].rpartition("/")[2]], root, depth)
    if "enum" in schema or "const" in schema:
        return copy.deepcopy(random.choice(schema.get("enum") or [schema["const"]]))
    branches = schema.get("allOf") or [random.choice(schema.get("anyOf") or schema.get("oneOf") or [None])]
    values = [value_near(random, branch, root, depth) for branch in branches if branch is not None]
    if "type" in schema or "properties" in schema or not values:
        values.insert(0, value_of_type(random, schema, root, depth))
    if isinstance(values[0], dict):
        return {key: member for value in values if isinstance(value, dict) for key, member in value.items()}
    return values[0]


def value_of_type(random, schema, root, depth):
    kind = schema.get("type", "object" if "properties" in schema else None)
    kind = random.choice(kind) if isinstance(kind, list) else kind
    if kind == "array":
        return [value_near(random, schema.get("items"), root, depth - 1) for _ in range(random.randint(0, 2))]
    if kind == "object":
        chances = dict.fromkeys(NAMES, 0.04) | dict.fromkeys(schema["properties"], 0.6)
        chances |= dict.fromkeys(schema["required"], 0.97)
        schemas = {name: schema["properties"].get(name, schema.get("additionalProperties")) for name in chances}
        sent = [name for name, chance in chances.items() if random.random() < chance]
        return {name: value_near(random, schemas[name], root, depth - 1) for name in sent}
    pools = {"string": TEXTS, "number": NUMBERS, "integer": NUMBERS[:8], "boolean": [True, False], "null": [None]}
    return random.choice(pools.get(kind, SCALARS))
