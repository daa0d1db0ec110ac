"""Strategies for pairs of schemas, rules between them, and values that are valid for a schema."""

from hypothesis import strategies as st

from .pairs import INTEGER, NUMBER, TEXT, array, measured, record

# Each schema with values that it allows, edges included.
LEAVES = [
    (TEXT, ["", "a", "12", "1,2", "B", '["a"]']),
    ({"type": "string", "minLength": 1, "maxLength": 2}, ["a", "12"]),
    ({"enum": ["a", "b"]}, ["a", "b"]),
    ({"enum": ["A", "B", "C"]}, ["A", "B", "C"]),
    ({"type": "string", "format": "date-time"}, ["2030-01-01T12:00:00Z", "2030-01-01T12:00:00.5+01:00"]),
    ({"type": "boolean"}, [True, False]),
    (INTEGER, [-1, 0, 7, 10**13]),
    (NUMBER, [-0.5, 0, 2.5, 1e-9]),
    ({"type": "integer", "minimum": 0, "maximum": 10}, [0, 3, 10]),
    ({"type": "number", "exclusiveMinimum": 10}, [10.5, 11]),
    ({"type": ["integer", "null"]}, [None, 1]),
    ({"anyOf": [INTEGER, TEXT]}, [1, "a"]),
    ({"anyOf": [TEXT, array(TEXT)]}, ["a", [], ["a", "b"]]),
    (measured("s", "integer", minimum=0), [0, 1, 90]),
    (measured("ms", "integer"), [-1, 1, 1500]),
    (measured("min", maximum=1), [-2, 0.001, 1]),
    (measured("kg"), [0, 2.5]),
    ({"type": "integer", "default": 1}, [1, 2]),
    ({"type": "integer", "default": 20}, [1, 20]),
    ({"enum": ["a", "b"], "default": "b"}, ["a", "b"]),
    ({"type": "number", "description": "In cents."}, [0, 250]),
    ({"type": "number", "description": "In USD."}, [0, 2.5]),
    ({"type": "string", "description": "In dollars."}, ["2.50", "free"]),
    ({"type": "string", "format": "date"}, ["2030-01-31", "0001-01-01"]),
    ({"anyOf": [INTEGER, {"type": "array"}, {"type": "object"}]}, [1, [], [None, [1]], {"a": [{}]}]),
    ({"type": "number", "multipleOf": 0.5, "maximum": 360}, [-0.5, 360]),
    ({}, [None, 1, "a", [1], {"a": True}]),
]
NAMES = st.sampled_from(["a", "b", "c"])
COUNTS = st.sampled_from([{}, {}, {}, {"minItems": 1}, {"minItems": 2}, {"maxItems": 1}])


@st.composite
def records(draw, members):
    properties = draw(st.dictionaries(NAMES, members, min_size=1))
    return record([name for name in properties if draw(st.booleans())], **properties)


def members(depth):
    leaves = st.sampled_from([schema for schema, _ in LEAVES])
    if not depth:
        return leaves
    inner = st.one_of(leaves, records(members(depth - 1)))
    return st.one_of(inner, inner, st.builds(lambda item, counts: array(item, **counts), inner, COUNTS))


@st.composite
def altered(draw, schema, top=False):
    """Mostly the same schema, so that a fair share of messages pass."""
    if not top and draw(st.integers(0, 7)) == 7:
        return draw(members(1))
    if "properties" in schema:
        properties = {name: draw(altered(member)) for name, member in schema["properties"].items()}
        if draw(st.integers(0, 2)) == 2:
            properties["d"] = draw(st.sampled_from(list(schema["properties"].values())))
        flips = {name for name in properties if draw(st.integers(0, 4)) == 4}
        return record(sorted(flips ^ set(schema["required"])), **properties)
    return {**schema, "items": draw(altered(schema["items"]))} if "items" in schema else schema


def values(schema):
    if "properties" in schema:
        every = {name: values(member) for name, member in schema["properties"].items()}
        required = {name: every.pop(name) for name in schema["required"]}
        return st.fixed_dictionaries(required, optional=every)
    if "items" in schema:
        return st.lists(values(schema["items"]), min_size=schema.get("minItems", 0), max_size=schema.get("maxItems", 3))
    return st.sampled_from(next(allowed for leaf, allowed in LEAVES if leaf == schema))


def pointers(schema, positions, at=""):
    below = [(f"{at}/{name}", member) for name, member in schema.get("properties", {}).items()]
    below += [(f"{at}/{position}", schema["items"]) for position in positions if "items" in schema]
    below += [(f"{at}/*", option["items"]) for option in schema.get("anyOf", ()) if "items" in option]
    return [found for pointer, member in below for found in (pointer, *pointers(member, positions, pointer))]


CHANGES = [
    *({"round": "up"}, {"values": {"a": "A", "b": 1}}, {"scale": 2}, {"to_unit": "ms"}, {"split": ","}),
    *({"from_format": "epoch-s", "to_format": "iso8601"}, {"from_format": "iso8601", "to_format": "epoch-s"}),
    *({"places": 1}, {"places": 1, "round": "down"}, {"min_places": 1}, {"wrap": [0, 360]}, {"case": "upper"}),
    *({"cast": "text"}, {"encode": "json"}, {"decode": "json"}, {"to_pairs": ["a", "b"]}, {"from_pairs": ["a", "b"]}),
    *({"from_format": "%Y-%m-%d", "to_format": "%Y%m%d"}, {"to_format": "%Y-%m-%d", "to_zone": "UTC", "round": "up"}),
    *({"from_format": "%Y-%m-%d", "from_zone": "UTC", "to_format": "epoch-s"}, {"beside": {"b": 1}}),
]
COMBINATIONS = [
    *({"compute": "x + y"}, {"compute": "x / y"}, {"compute": "sum(x) * y"}),
    *({"template": "{x}-{y}"}, {"template": ["{x}-{y}", "{y}"], "join": ";"}),
]


def rules(sender, receiver):
    source = st.sampled_from(pointers(sender, ["*", "0"]))
    target = st.sampled_from(pointers(receiver, ["*", "0", "1", "-"]))
    kinds = st.one_of(
        st.fixed_dictionaries({"from": source, "to": target}),
        st.builds(lambda a, b, more: {"from": a, "to": b, **more}, source, target, st.sampled_from(CHANGES)),
        st.builds(
            lambda x, y, b, more: {"from": {"x": x, "y": y}, "to": b, **more},
            source,
            source,
            target,
            st.sampled_from(COMBINATIONS),
        ),
        st.builds(
            lambda a, x, y: {"from": a, "to": {"x": x, "y": y}, "parse": ["{x},{y}", "{x}"]}, source, target, target
        ),
        st.fixed_dictionaries({"from": st.lists(source, min_size=2, max_size=2), "to": target, "first": st.just(True)}),
        st.fixed_dictionaries({"from": source, "drop": st.just(True)}),
        st.fixed_dictionaries({"to": target, "value": st.sampled_from(["a", 1, True])}),
        st.fixed_dictionaries(
            {"from": st.lists(source, min_size=1, max_size=2, unique=True), "to": target, "join": st.just("/")}
        ),
    )
    test = source | st.builds(lambda pointer: {pointer: {"above": 1}}, source)
    conditions = st.just({}) | st.just({}) | st.dictionaries(st.sampled_from(["when", "unless"]), test, max_size=1)
    return st.lists(st.builds(lambda rule, condition: rule | condition, kinds, conditions), min_size=1, max_size=3)


ANYTHING = st.recursive(
    st.one_of(
        st.none(), st.booleans(), st.integers(), st.floats(), st.text(max_size=5), st.sampled_from(["2 min", b""])
    ),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(NAMES | st.sampled_from(["type", "value", "unit", 1]), inner)
    ),
    max_leaves=8,
)
