"""An award goes to the best of the bids that were taken, and compares only what can be compared."""

import itertools
import random
from dataclasses import dataclass, field
from fractions import Fraction

import pytest

import semantic
from tests.laws.kinds import INTEGER, NUMBER, TEXT, subclass
from tests.laws.values import exact, quantity, spellings
from tests.laws.vendors import record, restriction, tools, turtle
from tests.laws.worlds import SCALE, envelope, hold

ROUNDS = 3


@dataclass
class Market:
    """`draw` gives a bid, its currency or other kind, and its worth in that."""

    schema: dict
    by: str
    draw: object
    require: dict | None = None
    classes: dict = field(default_factory=dict)
    must_award: bool = False


MARKETS = {}


def market(*variants):
    def register(make):
        MARKETS.update({f"{make.__name__}:{variant}": (make, variant) for variant in variants})

    return register


def labelled(rng, shape, label, codes, worth):
    """Bids whose number has a label somewhere. `shape` says where, or what the number's own words hint."""
    name = "amount_cents" if shape == "suffix" else "amount"
    number = NUMBER | ({"description": "Amount in hours, or in the unit given."} if shape == "hinted" else {})
    kind_of = {label: INTEGER if isinstance(codes[0], int) else TEXT}
    nest = {
        "above": lambda amount, named, wrap: wrap(**named, totals=wrap(amount=amount)),
        "below": lambda amount, named, wrap: wrap(amount=amount, terms=wrap(**named)),
    }.get(shape, lambda amount, named, wrap: wrap(**named, **{name: amount}))

    deck = itertools.cycle(codes)

    def draw():
        value, code = rng.randint(1, 99), next(deck)
        return nest(value, {label: code}, dict), *worth(value, code)

    return Market(nest(number, kind_of, record), "/totals/amount" if shape == "above" else name, draw)


@market("beside", "suffix", "above", "below", "numeric", "ccy", "currencyCode", "required")
def currency(rng, variant):
    codes = [978, 392] if variant == "numeric" else ["EUR", "JPY"]
    label = variant if variant in ("ccy", "currencyCode") else "currency"
    made = labelled(rng, variant, label, codes, lambda value, code: (code, value))
    if variant == "required":
        made.require, made.must_award = {label: "EUR"}, True
    return made


@market("unit", "hinted", "above", "uom", "unitCode", "unit_of_measure")
def unit(rng, variant):
    label = "unit" if variant in ("hinted", "above") else variant
    sizes = {"HUR": 1, "DAY": 24} if variant == "unitCode" else {"h": 1, "d": 24}
    return labelled(rng, variant, label, list(sizes), lambda value, code: ("time", value * sizes[code]))


@market("units", "text", "long")
def spelt(rng, variant):
    def draw():
        value = rng.randint(1, 120)
        if variant == "units":
            written = rng.choice([value, *spellings(value, rng.choice(["s", "min", "h"]))])
            return {"amount": written}, "time", quantity(written, "min")
        written = f"{value}.50" if variant == "text" else 2**60 + value
        return {"amount": written}, "", exact(written)

    schema = record(amount=NUMBER | ({"x-unit": "min"} if variant == "units" else {}))
    return Market(schema, "amount", draw, classes={"Sub": subclass(of="Bid")}, must_award=True)


@market("plain", "default", "fixed", "own-unit")
def subclassed(rng, variant):
    """A valid bid that is of a subclass, or leaves out what its class or the default says."""
    said = {
        "fixed": restriction("currency", 'owl:hasValue "EUR"'),
        "own-unit": restriction("amount", 'schema:unitText "h"'),
    }
    classes = {"Sub": subclass(*([said[variant]] if variant in said else []), of="Bid")}
    special = {"type": "Bid" if variant == "default" else "Sub"}
    special |= {} if variant in ("default", "fixed") else {"currency": "EUR"}

    def draw():
        value, is_special = rng.randint(1, 120), rng.random() < 0.5
        worth = value * (60 if is_special and variant == "own-unit" else 1)
        return {"amount": value} | (special if is_special else {"currency": "EUR"}), "EUR", Fraction(worth)

    amount = NUMBER | ({"x-unit": "min"} if variant == "own-unit" else {})
    schema = record(amount=amount, currency=TEXT | ({"default": "EUR"} if variant == "default" else {}))
    return Market(schema, "amount", draw, {"currency": "EUR"}, classes, must_award=True)


def workers_of(buyer):
    return [f"{buyer}-{index}" for index in range(3)]


def auction(hub, name, id, made, prefer):
    """The bids that were taken and are as required, by worker, and the winner."""
    workers, taken = workers_of(name), {}
    options = {"bid": "Bid", "by": made.by, "require": made.require, "prefer": prefer, "workers": workers}
    try:
        hub.tasks.announce(name, {"type": "Job"}, seconds=600, id=id, **options)
    except semantic.SemanticError:
        return {}, None
    for worker in workers:
        bid = made.draw()
        sent = envelope({"type": "Bid"} | bid[0], worker, name, "propose", conversation_id=id)
        if hub.messages.dispatch(sent)["status"] == "rejected":
            hub.messages.dispatch(sent | {"performative": "refuse", "content": None})
        elif made.require is None or bid[1] in made.require.values():
            taken[worker] = bid
    return taken, hub.tasks.award(id)["winner"]


@pytest.mark.parametrize("name", MARKETS)
def test_the_best_bid_wins(name, hubs):
    hub, (make, variant), buyer = hubs.hub, MARKETS[name], name.replace(":", "-")
    made = make(rng := random.Random(name), variant)
    if made.classes:
        hub.ontologies.put(turtle(buyer, "Bid", made.schema, made.classes | {"Job": 'rdfs:label "Job"'}))
    else:
        hub.ontologies.put(tools(buyer, Bid=made.schema, Job=record()))
    for agent in (buyer, *workers_of(buyer)):
        hub.agents.put(agent, buyer)
    breaches, awards = [], 0
    for round in range(ROUNDS * SCALE):
        prefer, best = rng.choice([("lowest", min), ("highest", max)])
        taken, winner = auction(hub, buyer, f"{buyer}-{round}", made, prefer)
        awards += winner is not None
        kinds, worths = {bid[1] for bid in taken.values()}, [bid[2] for bid in taken.values()]
        is_best = len(kinds) == 1 and winner in taken and taken[winner][2] == best(worths)
        if not is_best and (winner or (taken and made.must_award)):
            breaches.append(f"of {[bid[0] for bid in taken.values()]}, the {prefer} is {taken.get(winner, [None])[0]}")
    hold(breaches, name)
    assert awards or not made.must_award, "nothing is awarded"
