"""The differences between two vendors that need a rule. Each kind of rule, and each of its keys, has one."""
# ruff: noqa: E731

import base64
import csv
import itertools
import json
import math
import os
import re
from datetime import datetime, timedelta, timezone
from decimal import Decimal
from email.utils import formataddr, getaddresses
from fractions import Fraction
from zoneinfo import ZoneInfo

from tests.laws import values
from tests.laws.kinds import (
    BOOLEAN,
    DOUBLE,
    INTEGER,
    NUMBER,
    SECRET,
    TEXT,
    Kind,
    declared,
    kind,
    listed,
    maybe,
    measured,
    move,
    one,
)
from tests.laws.values import ABSENT, FAMILIES, amount, exact, instant, number, quantity, spellings, text
from tests.laws.vendors import Side, array, nullable, record


@kind()
def text_to_number(rng):
    """Digits with a leading zero are a code, which no number keeps."""
    codes = ["007", "00", "-07", "0x1F", "1_000", "1,000", "", "١٢", "NaN", "true"]
    draw = lambda: {"a": rng.choice(rng.choice([codes, values.LONG_NUMERALS, ["7", "-7", "0.5", "250"]]))}
    ours = one("a", TEXT, lambda value: value if value in codes else exact(value))
    return Kind(ours, one("b", NUMBER, exact), draw, [], [move()], [move("/b", "/a")], share=0.1)


@kind()
def number_to_text(rng):
    draw = lambda: {"a": number(rng.choice(values.NUMERALS + values.LONG_NUMERALS))}
    return Kind(one("a", NUMBER, exact), one("b", TEXT, exact), draw, [], [move()], [move("/b", "/a")])


@kind("plain", "mapped")
def drop(rng, variant):
    """Where it is `mapped`, the alignment has a place for the dropped value."""
    ours = Side({"a": TEXT, "secret": TEXT}, lambda sent: [sent.get("a", ABSENT), sent.get("secret", ABSENT)])
    theirs = Side({"b": TEXT, "other": TEXT}, lambda sent: [sent.get("b", ABSENT), sent.get("other", ABSENT)])
    rows, rules = ["a = b"] + ["secret = other"] * (variant == "mapped"), [{"from": "/secret", "drop": True}]
    draw = lambda: {"a": text(rng)} | maybe(rng, secret=SECRET)
    return Kind(ours, theirs, draw, rows, rules, keeps=lambda meaning: [meaning[0], ABSENT])


@kind(only="json")
def constant(rng):
    draw = lambda: rng.choice([{}, {"a": None}, {"a": ""}, {"a": text(rng)}])
    sides, rules = (one("a", nullable(TEXT)), one("b", nullable(TEXT))), [{"to": "/b", "value": "usual"}]
    return Kind(*sides, draw, ["a = b"], rules, keeps=lambda meaning: "usual" if meaning == ABSENT else meaning)


def joined(rng, shape):
    """A separator, a side with parts, the rules to join and to split them, and how they read when joined."""
    separator = rng.choice(["/", ",", " ", "-", "--"])
    fields = Side({"p": TEXT, "q": TEXT}, lambda sent: [sent["p"], sent["q"]])
    parts, pointer = (fields, ["/p", "/q"]) if shape == "fields" else (one("p", array(TEXT), listed), "/p")
    return separator, parts, [move(pointer, "/whole", join=separator)], [move("/whole", pointer, split=separator)]


@kind("fields", "list")
def join(rng, variant):
    """Parts that hold the separator, or a piece of it, would join alike."""
    separator, parts, joining, splitting = joined(rng, variant)
    awkward = [[f"x{separator}y", "z"], ["x", f"y{separator}z"], [f"x{separator[0]}", "y"], ["x", f"{separator[0]}y"]]
    awkward += [[], [""], [f"x{separator}y"], ["x", "y"]] if variant == "list" else []
    deck = itertools.cycle(awkward)

    def draw():
        drawn = next(deck) if rng.random() < 0.6 else [text(rng), text(rng)]
        return {"p": drawn} if variant == "list" else dict(zip("pq", drawn, strict=True))

    return Kind(parts, one("whole", TEXT), draw, [], joining, splitting, arrives=separator.join, share=0.1)


@kind("fields", "list", "template")
def lossy_join(rng, variant):
    """Every message arrives, with its words in order. Only the edges between its parts are lost."""
    separator, parts, joining, _ = joined(rng, "list" if variant == "list" else "fields")
    rule = move(["/p", "/q"], "/whole", template=f"{{p}}{separator}{{q}}") if variant == "template" else joining[0]

    def draw():
        drawn = rng.choice([[f"x{separator}y", "z"], ["x", f"y{separator}z"], [text(rng), text(rng)]])
        return {"p": drawn} if variant == "list" else dict(zip("pq", drawn, strict=True))

    return Kind(parts, one("whole", TEXT), draw, [], [rule | {"lossy": True}], keeps=separator.join, share=0.75)


@kind("fields", "list")
def split(rng, variant):
    separator, parts, joining, splitting = joined(rng, variant)
    theirs = Side(parts.fields, lambda sent: separator.join(parts.read(sent)))
    draw = lambda: {"whole": separator.join(text(rng) for _ in range(rng.choice([1, 2, 2, 2, 3])))}
    return Kind(one("whole", TEXT), theirs, draw, [], splitting, joining, share=0.15)


@kind()
def split_to_numbers(rng):
    ours = one("a", TEXT, lambda value: [exact(part) for part in value.split(":")])
    theirs = Side({"p": INTEGER, "q": INTEGER}, lambda sent: [exact(sent["p"]), exact(sent["q"])])
    draw = lambda: {"a": f"{rng.randint(10, 23)}:{rng.choice(['03', '00', '30', '45', '-5', '1.5', ''])}"}
    return Kind(ours, theirs, draw, [], [move("/a", ["/p", "/q"], split=":")], share=0.1)


class Unquoted(str):
    """Text that a person wrote in a rules file without quotes."""


# Codes that YAML reads as something else without quotes, and the other code that this is written as.
MISREAD = {"1.10": "1.1", "1e3": "1000", "010": "10", "0x10": "16", "True": "true"}


@kind("quoted", "swapped", *(f"unquoted-{code}" for code in MISREAD))
def table(rng, variant):
    variant, _, unquoted = variant.partition("-")
    rows = {code: f"P{code}" for code in ([unquoted] if unquoted else MISREAD)}
    rows = {"x": "y", "y": "x", "z": "z"} if variant == "swapped" else rows
    codes = [*rows, *rows, *(MISREAD.get(code, "w") for code in rows)]
    back = {their: our for our, their in rows.items()}
    written = {Unquoted(our) if variant == "unquoted" else our: their for our, their in rows.items()}
    sides = one("a", TEXT), one("b", TEXT, lambda value: back.get(value, ["not theirs", value]))
    rules = [move(values=written)], [move("/b", "/a", values=back)]
    return Kind(*sides, lambda: {"a": rng.choice(codes)}, ["a = b"], *rules, share=0 if variant == "unquoted" else 0.25)


@kind("ours", "theirs", "neither", "wrong")
def stated_units(rng, variant):
    """The variant says which side declares its unit. In `wrong`, ours declares theirs by mistake."""
    our, their = rng.sample(sorted(FAMILIES["length"]), 2)
    ours = measured("a", our, NUMBER | {"ours": declared(our), "wrong": declared(their)}.get(variant, {}))
    theirs = measured("b", their, NUMBER | (declared(their) if variant in ("theirs", "wrong") else {}))
    rules = [move(from_unit=our, to_unit=their)], [move("/b", "/a", from_unit=their, to_unit=our)]

    def draw():
        value = amount(rng)
        return [{"a": each} for each in [value, *spellings(value, our)]]

    return Kind(ours, theirs, draw, ["a = b"], *rules, tolerance=DOUBLE)


@kind("epoch-s,epoch-ms", "epoch-ms,iso8601", "epoch-s,iso8601", "iso8601,epoch-ms")
def formats(rng, variant):
    our, their = variant.split(",")

    def side(name, format):
        return one(name, TEXT if format == "iso8601" else NUMBER, lambda value: instant(value, format))

    def draw():
        seconds, fraction = (
            rng.choice([0, -1, -86401, rng.randint(0, 2**32)]),
            rng.choice(["", "", ".5", ".001", ".1234567"]),
        )
        if our != "iso8601":
            return {"a": number(f"{seconds}{fraction}")}
        zones = [timezone(timedelta(minutes=minutes)) for minutes in (0, 330, -480)]
        stamps = [datetime.fromtimestamp(seconds, zone).isoformat() for zone in zones]
        return [{"a": stamp[:19] + fraction + stamp[19:]} for stamp in stamps]

    rules = [move(from_format=our, to_format=their)], [move("/b", "/a", from_format=their, to_format=our)]
    return Kind(side("a", our), side("b", their), draw, ["a = b"], *rules, tolerance=Fraction(1, 10**15))


@kind()
def scale(rng):
    factor, offset = Fraction(rng.choice(["100", "-1", "100/255", "1/8"])), rng.choice([0, 1, 80])
    rules = (
        [move(scale=str(factor), offset=offset)],
        [move("/b", "/a", scale=str(1 / factor), offset=str(-offset / factor))],
    )
    sides = one("a", NUMBER, exact), one("b", NUMBER, lambda value: (exact(value) - offset) / factor)
    return Kind(*sides, lambda: {"a": amount(rng)}, ["a = b"], *rules, tolerance=DOUBLE)


@kind("scale", "values", "move")
def default_under_rule(rng, variant):
    """Both declare one default, which a rule makes two."""
    usual = rng.randint(1, 3)
    factor, keys = {"scale": (10, {"scale": 10}), "values": (10, {"values": {1: 10, 2: 20, 3: 30}}), "move": (1, {})}[
        variant
    ]
    ours = one("a", INTEGER | {"default": usual}, exact)
    theirs = one("b", INTEGER | {"default": usual if keys else 9}, lambda value: exact(value) / factor)
    draw = lambda: rng.choice([[{"a": usual}, {}], {"a": rng.randint(1, 3)}])
    return Kind(ours, theirs, draw, ["a = b"] if keys else [], [move(**keys)])


@kind(only="json")
def rule_on_items(rng):
    """The rule names the first item alone, and the mapping must not carry the others unchanged."""
    ours = one("a", array(NUMBER), lambda items: [exact(item) for item in items])
    theirs = one("b", array(NUMBER), lambda items: [exact(item) / 100 for item in items])
    draw = lambda: {"a": [rng.randint(1, 99) for _ in range(rng.choice([1, 1, 2, 3]))]}
    return Kind(ours, theirs, draw, ["a = b"], [move("/a/0", "/b/0", scale=100)])


@kind(only="json")
def append(rng):
    ours = Side({"p": TEXT, "q": TEXT}, lambda sent: [sent[key] for key in "pq" if key in sent] or ABSENT)
    draw = lambda: maybe(rng, p=text(rng), q=text(rng))
    return Kind(ours, one("b", array(TEXT)), draw, [], [move("/p", "/b/-"), move("/q", "/b/-")])


ROUNDINGS = {"down": math.floor, "up": math.ceil, "nearest": lambda x: int(x + Fraction(1 if x > 0 else -1, 2))}


@kind(*(f"{way},{step}" for way in ROUNDINGS for step in (1, 5)), only="json")
def rounding(rng, variant):
    variant, step = variant.split(",")[0], int(variant.split(",")[1])
    ours, theirs = (
        measured("a", "ms"),
        measured("b", "s", INTEGER | {"x-unit": "s", "multipleOf": step, "maximum": 500}),
    )
    draw = lambda: {"a": rng.choice([500, 2500, 7500, 2499, 1, -500, -2500, -1, rng.randint(0, 600_000)])}
    keeps = lambda seconds: Fraction(ROUNDINGS[variant](seconds / step) * step)
    return Kind(ours, theirs, draw, ["a = b"], [move(round=variant)], keeps=keeps, share=0.6)


@kind("unit", "scale")
def when_sibling(rng, variant):
    """A sibling names the unit, and the rules cover only some of its values."""
    ours = Side(
        {"a": NUMBER, "per": {"enum": ["mg", "g", "kg"]}}, lambda sent: quantity(sent["a"], sent.get("per", "lb"))
    )
    by_unit = variant == "unit"
    theirs = measured("b", "mg", None if by_unit else NUMBER)
    rules = [
        move(when={"/per": unit}, **({"from_unit": unit} if by_unit else {"scale": factor}))
        for unit, factor in (("mg", 1), ("g", 1000))
    ]
    back = [move("/b", "/a", **({"to_unit": "mg"} if by_unit else {"scale": 1})), {"to": "/per", "value": "mg"}]
    draw = lambda: {"a": rng.randint(1, 900)} | maybe(rng, per=rng.choice(["mg", "g", "g", "kg"]))
    return Kind(ours, theirs, draw, ["a = b"], [*rules, {"from": "/per", "drop": True}], back, tolerance=DOUBLE)


def flagged(ours, is_on, condition, draw):
    """Their flag is set by a condition on our field."""
    rules = [{"to": "/b", "value": "on", "when": condition}, {"from": "/a", "drop": True}]
    sides = Side(ours.fields, lambda sent: is_on(ours.read(sent))), Side({"b": TEXT}, lambda sent: "b" in sent)
    return Kind(*sides, draw, [], rules, keeps=lambda _: None, arrives=bool)


@kind(only="json")
def when_present(rng):
    draw = lambda: rng.choice([{}, {"a": None}, {"a": ""}, {"a": text(rng)}])
    return flagged(one("a", nullable(TEXT)), lambda value: value not in (None, ABSENT), "/a", draw)


@kind()
def when_default(rng):
    usual = rng.random() < 0.5
    draw = lambda: rng.choice([[{"a": usual}, {}], {"a": not usual}])
    return flagged(one("a", BOOLEAN | {"default": usual}), lambda value: value is usual, {"/a": usual}, draw)


@kind()
def when_quantity(rng):
    def draw():
        value = rng.choice([0, 60, 60, 7])
        return [{"a": each} for each in [value, float(value), str(value), *spellings(value, "s"), f"{value * 1000} ms"]]

    wanted = rng.choice([0, 60])
    return flagged(measured("a", "s"), lambda seconds: seconds == wanted, {"/a": wanted}, draw)


@kind("object", "list", only="json")
def move_from_inside(rng, variant):
    """A null or an empty list says "clear this", which is not to leave it out."""
    if variant == "object":
        ours = one("a", nullable(record(p=TEXT)), lambda value: value and value["p"])
        theirs, pointers = one("b", nullable(TEXT)), ("/a/p", "/b")
        full, empty = lambda: {"p": text(rng)}, None
    else:
        ours = one("a", nullable(array(record(p=TEXT))), lambda value: value and [item["p"] for item in value])
        theirs, pointers = one("b", nullable(array(TEXT))), ("/a/*/p", "/b/*")
        full, empty = lambda: [{"p": text(rng)} for _ in range(rng.randint(1, 3))], []
    draw = lambda: rng.choice([{}, {"a": None}, {"a": empty}, {"a": full()}, {"a": full()}])
    return Kind(ours, theirs, draw, [], [move(*pointers)], [move(*reversed(pointers))])


@kind(only="json")
def move_to_inside(rng):
    ours = one("a", nullable(array(TEXT)))
    theirs = Side({"b": record(p=nullable(array(TEXT)))}, lambda sent: sent.get("b", {}).get("p", ABSENT))
    draw = lambda: maybe(rng, a=rng.choice([None, [], [text(rng)], [text(rng), text(rng)]]))
    return Kind(ours, theirs, draw, [], [move("/a/*", "/b/p/*")], [move("/b/p/*", "/a/*")], share=0.15)


@kind(only="json")
def items_by_position(rng):
    ours = one("a", array(TEXT))
    theirs = Side({"p": TEXT, "q": TEXT}, lambda sent: [sent[key] for key in "pq" if key in sent] or ABSENT)
    rules = [move("/a/0", "/p"), move("/a/1", "/q")], [move("/p", "/a/0"), move("/q", "/a/1")]
    return Kind(ours, theirs, lambda: maybe(rng, a=[text(rng) for _ in range(rng.randint(0, 3))]), [], *rules)


@kind(only="json")
def numbering(rng):
    def read(items):
        return [item["p"] if item["at"] == place else None for place, item in enumerate(items, 1)]

    sides = one("a", array(TEXT)), one("b", array(record(p=TEXT, at=INTEGER)), read)
    rules = [move("/a/*", "/b/*/p"), {"to": "/b/*/at", "number_from": 1}]
    back = [move("/b/*/p", "/a/*"), {"from": "/b/*/at", "drop": True}]
    return Kind(*sides, lambda: {"a": [text(rng) for _ in range(rng.randint(0, 3))]}, [], rules, back)


@kind(only="json")
def from_environment(rng):
    """Every process has a PATH."""
    rules = [move(), {"to": "/b", "env": "PATH"}]
    keeps = lambda meaning: os.environ["PATH"] if meaning == ABSENT else meaning
    sides = one("a", TEXT), one("b", TEXT, "".join)
    return Kind(*sides, lambda: rng.choice([{}, {"a": text(rng)}]), [], rules, keeps=keeps)


@kind(only="json")
def rejected_where_two_differ(rng):
    """Both hold one meaning, so the second may go."""
    ours = Side({"a": TEXT, "again": TEXT}, lambda sent: (sent.get("a", ABSENT), sent.get("again", ABSENT)))
    theirs = Side({"b": TEXT}, lambda sent: (sent.get("b", ABSENT),) * 2)
    rules = [move(), {"from": "/again", "drop": True}, {"reject": "they differ", "differ": ["/a", "/again"]}]

    def draw():
        first = text(rng)
        return {"a": first, "again": rng.choice([first, first, text(rng)])}

    return Kind(ours, theirs, draw, [], rules, [move("/b", "/a"), move("/b", "/again")], passes_junk=True)


@kind()
def prefix(rng):
    sides = one("a", TEXT), one("b", TEXT, lambda value: value.removeprefix("#"))
    return Kind(*sides, lambda: {"a": text(rng)}, [], [move(template="#{a}")], [move("/b", "/a", parse="#{a}")])


MAILBOX = ["{name} <{email}>", "{email}"]


def person(rng):
    names = ["Jo Roe", "Roe, Jo", "Jo <j@x>", 'Jo "J" Roe', "Jo\\", "é"]
    return {"email": rng.choice(["j@x", "k@x"])} | ({"name": rng.choice(names)} if rng.random() < 0.7 else {})


def mailboxes(text):
    """As the standard library reads RFC 5322."""
    return [[name or ABSENT, address] for name, address in getaddresses([text])] if text else []


@kind("template", "parse", only="json")
def mailbox_list(rng, variant):
    read = lambda items: [[item.get("name", ABSENT), item["email"]] for item in items]
    listing, line = one("a", array(record(name=TEXT, email=TEXT)), read), one("b", TEXT, mailboxes)
    writing = [move(["/a/*/name", "/a/*/email"], template=MAILBOX, join=", ", quote="\\")]
    parsing = [move("/b", ["/a/-/name", "/a/-/email"], parse=MAILBOX, split=", ", quote=True)]
    people = lambda least: [person(rng) for _ in range(rng.randint(least, 3))]
    if variant == "template":
        return Kind(listing, line, lambda: {"a": people(0)}, [], writing, parsing)
    written = lambda each: formataddr((each.get("name", "").replace("é", "e"), each["email"]))
    return Kind(line, listing, lambda: {"b": ", ".join(map(written, people(1)))}, [], parsing, writing)


@kind()
def template(rng):
    """Parts that hold the template's own text would give what other parts do."""
    ours = Side({"p": TEXT, "q": TEXT}, lambda sent: [sent["p"], sent["q"]])
    theirs = one("b", TEXT, lambda value: value[1:-1].split("/", 1))
    rules = [move(["/p", "/q"], template="({p}/{q})")], [move("/b", ["/p", "/q"], parse="({p}/{q})")]
    return Kind(ours, theirs, lambda: {"p": text(rng), "q": text(rng)}, [], *rules)


@kind(only="json")
def quoted_list(rng):
    theirs = one("b", TEXT, lambda value: next(csv.reader([value], escapechar="\\", doublequote=False), []))
    rules = [move(join=",", quote="\\")], [move("/b", "/a", split=",", quote=True)]
    draw = lambda: {"a": [text(rng).replace('a "b"', '"a') for _ in range(rng.randint(0, 3))]}
    return Kind(one("a", array(TEXT)), theirs, draw, [], *rules)


def any_json(rng):
    leaves = [None, True, [], {}, text(rng), number(rng.choice(values.NUMERALS + values.LONG_NUMERALS))]
    return rng.choice([*leaves, leaves[2:], {text(rng): rng.choice(leaves)}])


def exactly(value):
    if isinstance(value, dict):
        return ["object", *([key, exactly(value[key])] for key in sorted(value))]
    return ["list", *map(exactly, value)] if isinstance(value, list) else value if type(value) is str else exact(value)


@kind("json", "spaced-json", only="json")
def json_in_text(rng, variant):
    theirs = one("b", TEXT, lambda value: exactly(json.loads(value, parse_float=Decimal)))
    rules = [move(encode=variant)], [move("/b", "/a", decode="json")]
    return Kind(one("a", {}, exactly), theirs, lambda: {"a": any_json(rng)}, [], *rules, passes_junk=True)


@kind()
def base64_text(rng):
    theirs = one("b", TEXT, lambda value: base64.b64decode(value).decode())
    rules = [move(encode="base64")], [move("/b", "/a", decode="base64")]
    return Kind(one("a", TEXT), theirs, lambda: {"a": text(rng)}, [], *rules)


@kind("to", "from", only="json")
def pairs(rng, variant):
    """A list may have a key twice, which no map can."""
    as_map = one("a", {"type": "object", "additionalProperties": TEXT}, lambda value: sorted(map(list, value.items())))
    as_list = one("b", array(record(k=TEXT, v=TEXT)), lambda items: sorted([each["k"], each["v"]] for each in items))
    listing, mapping = [move(to_pairs=["k", "v"])], [move("/b", "/a", from_pairs=["k", "v"])]
    drawn = lambda: [(text(rng), text(rng)) for _ in range(rng.randint(0, 3))]
    if variant == "to":
        return Kind(as_map, as_list, lambda: maybe(rng, a=dict(drawn())), [], listing, mapping)
    return Kind(as_list, as_map, lambda: maybe(rng, b=[{"k": k, "v": v} for k, v in drawn()]), [], mapping, listing)


@kind("in-place", "appended", "unless", only="json")
def filtered(rng, variant):
    """The kept items arrive whole, in order, and with no gaps between them."""
    read = lambda items: [[item.get("p", ABSENT), item["q"]] for item in items if item.get("role") != "system"]
    ours = Side({"a": array(record(role=TEXT, p=TEXT, q=TEXT))}, lambda sent: read(sent["a"]))
    theirs = Side({"b": array(record(p=TEXT, q=TEXT))}, lambda sent: read(sent.get("b", [])))
    conditions = [{"when": {"/a/*/role": role}} for role in ("user", "bot")]
    conditions = [{"unless": {"/a/*/role": "system"}}] if variant == "unless" else conditions
    item = "-" if variant == "appended" else "*"
    rules = [move(f"/a/*/{key}", f"/b/{item}/{key}", **each) for each in conditions for key in "pq"]
    turn = lambda: {"role": rng.choice(["system", "user", "bot"]), "q": text(rng)} | maybe(rng, p=text(rng))
    draw = lambda: {"a": [turn() for _ in range(rng.randint(0, 4))]}
    return Kind(ours, theirs, draw, [], [*rules, {"from": "/a", "drop": True}], share=0.9)


@kind(only="json")
def beside(rng):
    ours = Side({"p": TEXT, "q": TEXT}, lambda sent: [[key, sent[key]] for key in "pq" if key in sent])
    read = lambda sent: [[each["kind"], each["text"]] for each in sent.get("b", [])]
    rules = [move(f"/{key}", "/b/-/text", beside={"kind": key}) for key in "pq"]
    back = [
        *(move("/b/*/text", f"/{key}", when={"/b/*/kind": key}) for key in "pq"),
        {"from": "/b/*/kind", "drop": True},
    ]
    theirs = Side({"b": array(record(kind=TEXT, text=TEXT))}, read)
    return Kind(ours, theirs, lambda: maybe(rng, p=text(rng), q=text(rng)), [], rules, back, share=0.9)


@kind(only="json")
def first_present(rng):
    def read(sent):
        found = [quantity(sent[key], unit) for key, unit in (("p", "s"), ("q", "min")) if sent.get(key) is not None]
        return found[0] if found else ABSENT

    ours = Side({"p": nullable(NUMBER) | declared("s"), "q": NUMBER | declared("min")}, read)
    draw = lambda: maybe(rng, p=rng.choice([None, 0, amount(rng)]), q=amount(rng))
    rules = [move(["/p", "/q"], first=True)]
    return Kind(ours, measured("b", "ms"), draw, [], rules, tolerance=DOUBLE, share=0.9, passes_junk=True)


@kind(only="json")
def lookup(rng):
    def read(sent):
        found = {quantity(item["mass"], "kg") for item in sent["all"] if item["id"] == sent["a"]}
        return found.pop() if len(found) == 1 else "none or several"

    ours = Side({"a": TEXT, "all": array(record(id=TEXT, mass=NUMBER | declared("kg")))}, read)
    rules = [move(lookup={"key": "/all/*/id", "value": "/all/*/mass"}), {"from": "/all", "drop": True}]
    key = lambda: rng.choice(["7", "07", "7.0"])
    draw = lambda: {"a": key(), "all": [{"id": key(), "mass": amount(rng)} for _ in range(3)]}
    return Kind(ours, measured("b", "g"), draw, [], rules, tolerance=DOUBLE, share=0.1)


@kind("sum", "total")
def arithmetic(rng, variant):
    first, second, their = (rng.choice(sorted(FAMILIES["mass"])) for _ in range(3))
    weights = NUMBER | declared(second)
    if variant == "sum":
        read, rule = lambda sent: quantity(sent["q"], second), move(["/p", "/q"], compute="p - 2 * q")
    else:
        read = lambda sent: sum((quantity(each, second) for each in listed(sent["q"])), Fraction(0))
        weights, rule = array(weights), move(["/p", "/q/*"], compute="p - 2 * sum(q)")
        weights |= declared(second)
    ours = Side({"p": NUMBER | declared(first), "q": weights}, lambda sent: quantity(sent["p"], first) - 2 * read(sent))

    def draw():
        p, q = amount(rng), amount(rng) if variant == "sum" else [amount(rng) for _ in range(rng.randint(0, 3))]
        return [{"p": each, "q": q} for each in [p, *spellings(p, first)]]

    return Kind(ours, measured("b", their), draw, [], [rule], tolerance=DOUBLE, share=0.8)


@kind("places", "rounded", "min_places")
def decimal_places(rng, variant):
    keys = {"places": 2, "round": "nearest"} if variant == "rounded" else {variant: 2}
    form = r"-?\d+\.\d\d+" if variant == "min_places" else r"-?\d+\.\d\d"
    theirs = one("b", TEXT, lambda value: exact(value) if re.fullmatch(form, value) else "not their form")
    keeps = lambda x: Fraction(ROUNDINGS["nearest"](x * 100), 100) if variant == "rounded" else x
    draw = lambda: {"a": rng.choice([amount(rng), 1.005, -0.004, 12.5, 3])}
    return Kind(one("a", NUMBER, exact), theirs, draw, [], [move(**keys)], [move("/b", "/a")], keeps=keeps)


@kind()
def wrapped_angle(rng):
    def side(name, low):
        return one(name, NUMBER, lambda value: exact(value) % 360 if low <= value < low + 360 else "out of range")

    rules = [move(wrap=[-180, 180])], [move("/b", "/a", wrap=[0, 360])]
    draw = lambda: {"a": rng.choice([0, 180, 359.999, 179.5, 270, rng.randrange(360)])}
    return Kind(side("a", 0), side("b", -180), draw, ["a = b"], *rules, share=0.9)


@kind()
def letter_case(rng):
    sides = one("a", TEXT, str.lower), one("b", TEXT, lambda value: value.lower() if value == value.upper() else None)
    rules = [move(case="upper")], [move("/b", "/a", case="lower")]
    return Kind(*sides, lambda: {"a": text(rng)}, ["a = b"], *rules, share=0.9)


@kind("from", "to")
def local_time(rng, variant):
    """Around the hours in which clocks change."""
    zone, pattern = rng.choice(["Europe/Berlin", "America/New_York", "Australia/Lord_Howe"]), "%d.%m.%Y %H:%M"
    changes = [1901149200, 1919293200, 1899356400, 1919916000, 1901718000, 1917444600]

    def read(value):
        time = datetime.strptime(value, pattern).replace(tzinfo=ZoneInfo(zone))
        readings = {time.replace(fold=fold).timestamp() for fold in (0, 1)}
        return exact(readings.pop()) if len(readings) == 1 else "no one moment"

    local, epoch = one("a", TEXT, read), one("b", INTEGER, exact)
    reading = [move(from_format=pattern, from_zone=zone, to_format="epoch-s")]
    writing = [move("/b", "/a", from_format="epoch-s", to_format=pattern, to_zone=zone)]
    seconds = lambda: rng.choice(changes) + rng.choice([0, 0, 0, 1]) + 1800 * rng.randint(-4, 4)
    if variant == "to":
        return Kind(epoch, local, lambda: {"b": seconds()}, ["b = a"], writing, reading)
    on_clock = lambda: datetime.fromtimestamp(seconds(), ZoneInfo(zone)) + timedelta(minutes=rng.choice([0, 30, 60]))
    return Kind(local, epoch, lambda: {"a": on_clock().strftime(pattern)}, ["a = b"], reading, writing)


@kind("one_of", "above")
def when_compared(rng, variant):
    def draw():
        value = rng.choice([0, 60, 60, 61, 120])
        return [{"a": each} for each in [value, *spellings(value, "s"), f"{value * 1000} ms"]]

    test, is_on = ([0, "2 min"], lambda x: x in (0, 120)) if variant == "one_of" else ("1 min", lambda x: x > 60)
    return flagged(measured("a", "s"), is_on, {"/a": {variant: test}}, draw)


@kind(only="json")
def cast(rng):
    theirs = one("b", {}, lambda value: exact(value) if isinstance(value, str) else None)
    rules = [move(cast="text")], [move("/b", "/a")]
    return Kind(one("a", NUMBER, exact), theirs, lambda: {"a": amount(rng)}, [], *rules)
