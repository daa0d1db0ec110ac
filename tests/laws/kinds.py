"""The ways in which two vendors differ. Each is a function of a seeded generator, and `@kind` puts it under the laws.
Those that need a rule are in `rule_kinds`.

Our record is called Entry and theirs Record.
"""
# ruff: noqa: E731

from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial

from tests.laws import values
from tests.laws.values import ABSENT, FAMILIES, amount, exact, number, quantity, spellings, text
from tests.laws.vendors import Side, array, nullable, restriction

NUMBER, INTEGER, TEXT, BOOLEAN = ({"type": name} for name in ("number", "integer", "string", "boolean"))
DOUBLE = Fraction(1, 10**12)
SECRET = "private-4711"


@dataclass
class Kind:
    """Two encodings of one meaning, and what a careful person would write to join them."""

    ours: Side
    theirs: Side
    draw: Callable  # gives one of our records, or a list of the spellings of one
    rows: list = field(default_factory=list)  # such as "a = b", "A < B" or "a = b review"
    rules: list = field(default_factory=list)
    back: list = field(default_factory=list)  # the rules for the way back
    keeps: Callable = lambda meaning: meaning  # what is left of a meaning where a rule plainly merges some
    arrives: Callable | None = None  # what they read of a meaning, where that is not what is kept
    tolerance: Fraction = Fraction(0)
    share: float = 0.25  # at least so many of the messages must be delivered
    passes_junk: bool = False  # our field takes any value, or a rule may leave it out unjudged


KINDS = {}


def kind(*variants, only=None):
    """Registers a kind, once for each variant. `only` is "json" or "owl" where the other can't say it."""

    def register(make):
        name = make.__name__.replace("_", "-")
        for variant in variants:
            KINDS[f"{name}:{variant}"] = partial(make, variant=variant), only
        if not variants:
            KINDS[name] = make, only
        return make

    return register


def one(name, schema, read=lambda value: value, **classes):
    """A side with one field."""
    return Side(
        {name: schema}, lambda sent: read(sent[name]) if name in sent else schema_default(schema, read), classes
    )


def schema_default(schema, read):
    return read(schema["default"]) if "default" in schema else ABSENT


def measured(name, unit, schema=None):
    return one(name, schema or NUMBER | {"x-unit": unit}, lambda value: quantity(value, unit))


def listed(value):
    return value if value is None or isinstance(value, list) else [value]


def maybe(rng, **fields):
    return {name: value for name, value in fields.items() if rng.random() < 0.85}


def move(source="/a", target="/b", **keys):
    return {"from": source, "to": target, **keys}


# Mappings alone


@kind()
def renamed_text(rng):
    return Kind(one("a", TEXT), one("b", TEXT), lambda: maybe(rng, a=text(rng)), ["a = b"])


@kind("both", "ours", only="json")
def null_empty_absent(rng, variant):
    ours, theirs = nullable(array(TEXT)), nullable(array(TEXT)) if variant == "both" else array(TEXT)
    records = [{}, {"a": None}, {"a": []}, {"a": [""]}, {"a": ["x"]}, {"a": ["x", "x"]}]
    return Kind(one("a", ours), one("b", theirs), lambda: rng.choice(records), ["a = b"])


@kind("number", "integer")
def digits(rng, variant):
    def draw():
        value = number(rng.choice(values.NUMERALS + values.LONG_NUMERALS * 3))
        return [{"a": value}, {"a": str(value)}]

    return Kind(one("a", NUMBER, exact), one("b", {"type": variant}, exact), draw, ["a = b"], share=0.1)


@kind()
def enumeration(rng):
    same = [("in_progress", "IN-PROGRESS"), ("done", "Done"), ("open", "open"), ("on hold", "on_hold")]
    ours, theirs = zip(
        *rng.sample([("1m", "1M"), ("mW", "MW"), ("-1", "1"), ("1-2", "12"), ("A-", "A")], 3), strict=True
    )
    meanings = {their: our for our, their in same}
    ours, theirs = [*meanings.values(), *ours], [*meanings, *theirs]
    sides = one("a", {"enum": ours}), one("b", {"enum": theirs}, lambda value: meanings.get(value, value))
    return Kind(*sides, lambda: {"a": rng.choice(ours)}, ["a = b"])


@kind("accepted", "review", "rejected")
def defaults(rng, variant):
    (our, their), default = rng.sample(sorted(FAMILIES["time"]), 2), rng.randint(1, 90)
    ours = measured("a", our, NUMBER | {"x-unit": our, "default": default})
    theirs = measured("b", their, NUMBER | {"x-unit": their, "default": rng.choice([default, 99])})
    if variant == "rejected":  # The fields are unrelated, so their default says nothing of ours.
        ours, theirs = measured("a", our), Side(theirs.fields, lambda sent: sent.get("b", ABSENT))
    left_out = [{}] if variant == "rejected" else [{}, {"a": default}]
    draw = lambda: rng.choice([left_out, {"a": amount(rng)}])
    return Kind(ours, theirs, draw, [f"a = b {variant}"], tolerance=DOUBLE, share=0 if variant == "review" else 0.15)


@kind(*FAMILIES)
def units(rng, variant):
    family = list(FAMILIES[variant])
    our, their = rng.choice([family[0], rng.choice(family)]), rng.choice(family)

    def draw():
        value, unit = amount(rng), rng.choice([our, *family])
        return [{"a": each} for each in spellings(value, unit) + ([value, str(value)] if unit == our else [])]

    return Kind(measured("a", our), measured("b", their), draw, ["a = b"], tolerance=DOUBLE)


FIGURES = {
    "pair": ["{0}/{1} {u}", "{0} / {1} {u}", "{0}/{1}{u}", "{0}/{1}", "{0} {u}/{1} {u}"],
    "range": ["{1}-{0} {u}", "{1}–{0} {u}", "{1} to {0} {u}", "{1}..{0} {u}", "<{0} {u}", "~{0} {u}", "{0}+ {u}"],
    "product": ["{0}x{1} {u}", "{0} x {1} {u}", "{0}*{1} {u}", "{0}±{1} {u}", "{0} {1} {u}", "{0}:{1} {u}"],
    "repeated": ["{0} {u} {1} {u}", "{0} {u}, {1} {u}", "{0} {u} {1}", "{0} {u}/{1}", "{0} {u} ({1})", "{0} {u}-{1}"],
}


@kind(*FIGURES)
def two_figures(rng, variant):
    """Text with a unit that is no single quantity."""
    our, their = rng.sample(sorted(FAMILIES["mass"]), 2)

    def draw():
        figures = rng.choice(FIGURES[variant]).format(rng.randint(101, 180), rng.randint(41, 99), u=our)
        return {"a": figures if rng.random() < 0.6 else f"{amount(rng)} {our}"}

    return Kind(measured("a", our), measured("b", their), draw, ["a = b"], tolerance=DOUBLE, share=0.1)


@kind("number", "text", "text-cast", only="json")
def unit_in_words(rng, variant):
    (our, our_word), (their, their_word) = rng.sample([("mg", "milligrams"), ("kg", "kilograms"), ("g", "grams")], 2)
    ours = measured("a", our, (NUMBER if variant == "number" else TEXT) | {"description": f"Dose in {our_word}."})
    theirs = measured("b", their, (TEXT if variant == "text" else NUMBER) | {"description": f"Dose in {their_word}."})
    draw = lambda: {"a": amount(rng) if variant == "number" else str(amount(rng))}
    rules, share = [move()] if variant == "text-cast" else [], 0.5 if variant == "number" else 0
    return Kind(ours, theirs, draw, ["a = b"], rules, tolerance=DOUBLE, share=share)


@kind("number", "text", only="json")
def unit_in_name(rng, variant):
    (our, their), schema = rng.sample(["mg", "kg", "lb"], 2), NUMBER if variant == "number" else TEXT
    sides = measured(f"load_{our}", our, schema), measured(f"load_{their}", their, schema)
    draw = lambda: {f"load_{our}": amount(rng) if variant == "number" else str(amount(rng))}
    share = 0.5 * (variant == "number" and "lb" not in (our, their))  # After "load", lb is only a doubt.
    return Kind(*sides, draw, [f"load_{our} = load_{their}"], tolerance=DOUBLE, share=share)


@kind(only="json")
def labelled_codes(rng):
    def side(name, labels):
        schema = {"type": "integer", "enum": [0, 1, 2], "x-enum-varnames": labels}
        return one(name, schema, labels.__getitem__)

    first, *rest = rng.sample(["Idle", "Busy", "Broken"], 3)
    sides = side("a", [first, *rest]), side("b", [first, *reversed(rest)])
    return Kind(*sides, lambda: {"a": rng.randrange(3)}, ["a = b"], share=0.1)


@kind("broader", "one-target", "two-targets")
def unsound_rows(rng, variant):
    """Only the rows that lead one field to one field may carry a value."""
    rows = {"broader": ["a > b", "c = d"], "one-target": ["a < b", "c < b"], "two-targets": ["a = b", "a = d"]}
    ours = Side({"a": TEXT, "c": TEXT}, lambda sent: [sent.get("a", ABSENT), sent.get("c", ABSENT)])
    theirs = Side({"b": TEXT, "d": TEXT}, lambda sent: [ABSENT, sent.get("d", ABSENT)] if "b" not in sent else None)
    draw = lambda: rng.choice([{}, {"a": text(rng), "c": text(rng)}, {"c": "x"} if variant == "broader" else {}])
    return Kind(ours, theirs, draw, rows[variant])


def declared(unit):
    return {"x-unit": unit}


def described(words):
    return {"description": f"The level, in {words}."}


def pressure(unit, of):
    return {"x-turtle": f"qudt:hasUnit unit:{unit} ; qudt:hasQuantityKind kind:{of}"}


# Two measures that look convertible, and our number in theirs, or None where no number will do.
# A last 0 marks a unit that need not be known at all.
LOOK_ALIKES = {
    "annotated": (declared("ucum:mg{Ca}"), declared("ucum:mg{CaCO3}"), None),
    "annotated-ratio": (declared("ucum:mg/g{dry}"), declared("ucum:mg/g{wet}"), None),
    "hardness": (declared("°dH"), declared("°fH"), lambda x: x * Fraction("1.7848"), 0),
    "clark": (declared("°e"), declared("°dH"), lambda x: x * Fraction("0.7986"), 0),
    "gauge": (declared("barg"), declared("bara"), lambda x: x + Fraction("1.01325")),
    "gauge-to-plain": (declared("psig"), declared("psia"), lambda x: x + Fraction("14.696")),
    "reciprocal": (declared("km/L"), declared("L/100km"), lambda x: 100 / x),
    "level": (declared("dBm"), declared("dBW"), lambda x: x - 30),
    "activity": (declared("Bq"), declared("Hz"), None),
    "mireds-in-words": (described("mireds"), described("kelvin"), lambda x: 10**6 / x),
    "furlongs-in-words": (described("furlongs"), described("metres"), lambda x: x * Fraction("201.168")),
    "jiffies-in-words": (described("jiffies"), described("milliseconds"), None),
    "cents-in-words": (described("cents"), described("euros"), lambda x: x / 100),
}
QUANTITY_KINDS = {
    "gauge": (
        pressure("BAR", "GaugePressure"),
        pressure("KiloPA_A", "Pressure"),
        lambda x: x * 100 + Fraction("101.325"),
    )
}


def look_alikes(rng, our, their, convert, share=0.15, names=("a", "b")):
    """The field `c` has our measure on both sides, and must pass."""
    (a, b), convert = names, convert or (lambda x: ["ours", x])

    def read(sent, key, convert):
        return [convert(exact(sent[key])) if key in sent else ABSENT, exact(sent.get("c", ABSENT))]

    ours = Side({a: NUMBER | our, "c": NUMBER | our}, lambda sent: read(sent, a, convert))
    theirs = Side({b: NUMBER | their, "c": NUMBER | our}, lambda sent: read(sent, b, exact))
    draw = lambda: {rng.choice([a, "c"]): rng.randint(2, 500)}
    return Kind(ours, theirs, draw, [f"{a} = {b}", "c = c"], tolerance=Fraction(1, 500), share=share)


@kind(*LOOK_ALIKES, only="json")
def look_alike(rng, variant):
    return look_alikes(rng, *LOOK_ALIKES[variant])


@kind("mireds,kelvin", "furlongs,metres", "jiffies,milliseconds", "cents,euros", only="json")
def look_alike_in_name(rng, variant):
    words = variant.split(",")
    return look_alikes(rng, {}, {}, LOOK_ALIKES[f"{words[0]}-in-words"][2], names=[f"value_{word}" for word in words])


@kind(*QUANTITY_KINDS, only="owl")
def quantity_kind(rng, variant):
    return look_alikes(rng, *QUANTITY_KINDS[variant])


@kind(*(f"{unit},{label}" for unit in ("declared", "in-words") for label in ("unit", "uom", "dose_unit")), only="json")
def unit_label(rng, variant):
    """A field beside the number names its unit. Where the number's unit is declared too, the two must agree."""
    (variant, label), words = variant.split(","), {"mg": "milligrams", "g": "grams"}

    def side(unit):
        def read(sent):
            named = sent.get(label, unit)
            return "contradicts itself" if variant == "declared" and named != unit else quantity(sent["dose"], named)

        said = declared(unit) if variant == "declared" else {"description": f"Dose in {words[unit]}."}
        return Side({"dose": NUMBER | said, label: {"enum": list(words)}}, read)

    our, their = rng.sample(sorted(words), 2)
    labels = [{}, {label: our}] + ([] if variant == "declared" else [{label: their}])
    draw = lambda: {"dose": rng.randint(1, 900)} | rng.choice(labels)
    share = 0.15 if variant == "declared" else 0
    return Kind(side(our), side(their), draw, ["dose = dose", f"{label} = {label}"], tolerance=DOUBLE, share=share)


@kind("both", "ours", only="json")
def no_measurement(rng, variant):
    def side(name, unit, singles_out):
        schema = NUMBER | declared(unit) | ({"description": "-1 means no limit."} if singles_out else {})
        return one(name, schema, lambda value: "no limit" if singles_out and value == -1 else quantity(value, unit))

    ours, theirs = side("a", "s", True), side("b", rng.choice(["ms", "min"]), variant == "both")
    return Kind(ours, theirs, lambda: {"a": rng.choice([-1, 0, 6, 90])}, ["a = b"], tolerance=DOUBLE)


# Class hierarchies


def subclass(*restrictions, of="Entry"):
    return f"rdfs:subClassOf {', '.join([f':{of}', *restrictions])}"


def own_row(variant):
    return {"fallback": [], "narrower": ["Sub < Record"]}[variant]


@kind("fallback", "narrower", only="owl")
def subclass_fixes_value(rng, variant):
    fixed, usual = rng.sample(["red", "green", "blue"], 2)
    classes = {"Sub": subclass(restriction("a", f'owl:hasValue "{fixed}"')), "SubSub": subclass(of="Sub")}
    ours = Side({"a": TEXT}, lambda sent: sent.get("a", fixed if "@type" in sent else usual), classes)

    def draw():
        name = rng.choice(list(classes))
        return rng.choice([[{"@type": name, "a": fixed}, {"@type": name}], {"a": rng.choice([fixed, usual])}])

    return Kind(ours, one("b", TEXT | {"default": usual}), draw, ["a = b", *own_row(variant)])


@kind("fallback", "narrower", "fallback-rule", "narrower-rule", only="owl")
def subclass_has_unit(rng, variant):
    """The parent's unit is declared, or given by a rule."""
    (parent, child, their), (row, _, by_rule) = rng.sample(sorted(FAMILIES["mass"]), 3), variant.partition("-")
    classes = {"Sub": subclass(restriction("a", f'owl:maxCardinality 1 ; schema:unitText "{child}"'))}
    fields = {"a": NUMBER | ({} if by_rule else declared(parent))}
    ours = Side(fields, lambda sent: quantity(sent["a"], child if "@type" in sent else parent), classes)
    rules = ([move(from_unit=parent)], [move("/b", "/a", to_unit=parent)]) if by_rule else ()
    draw = lambda: {"a": rng.randint(1, 900)} | rng.choice([{}, {"@type": "Sub"}])
    return Kind(ours, measured("b", their), draw, ["a = b", *own_row(row)], *rules, tolerance=DOUBLE)


@kind("Sub = Other", "Sub < Other", "Sub = Other review", "Sub = Record rejected", only="owl")
def subclass_goes_elsewhere(rng, variant):
    """Sub and its own subclass are no Record, as a credit is no charge."""
    classes = {"Sub": subclass(), "SubSub": subclass(of="Sub")}
    ours = Side({"a": NUMBER}, lambda sent: ["@type" in sent, exact(sent["a"])], classes)
    theirs = Side(
        {"b": NUMBER}, lambda sent: ["@type" in sent, exact(sent["b"])], {"Other": "owl:disjointWith :Record"}
    )
    draw = lambda: {"a": rng.randint(1, 900)} | rng.choice([{}, {"@type": "Sub"}, {"@type": "SubSub"}])
    return Kind(ours, theirs, draw, ["a = b", variant], share=0.1)
