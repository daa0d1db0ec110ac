"""The four laws at the gate, for each kind of difference at each place in a message."""

import itertools
import random

import jsonschema
import pytest

import semantic
from semantic.rules import rules_schema
from tests.laws.kinds import KINDS, SECRET
from tests.laws.worlds import deliver, hold, load_rules, places_of, worlds

CASES = [(kind, place) for kind in KINDS for place in places_of(kind)]


def over(cases):
    return pytest.mark.parametrize(("kind", "place"), cases, ids=["@".join(case).replace(" ", "") for case in cases])


def where(has):
    """The cases whose kind has something."""
    return [(kind, place) for kind, place in CASES if has(KINDS[kind][0](random.Random(0)))]


every_case = over(CASES)


def is_valid(vendor, content):
    fields = {key: value for key, value in content.items() if key != "type"}
    return jsonschema.Draft202012Validator(vendor.schema).is_valid(fields)


def test_every_key_of_the_rule_language_is_under_the_laws():
    kinds = [make(random.Random(0)) for make, _ in KINDS.values()]
    used = {key for each in kinds for rule in each.rules + each.back for key in rule}
    assert used | {"rules"} == rules_schema()["definitions"]["rule"]["properties"].keys()


@every_case
def test_a_message_arrives_with_its_meaning(kind, place):
    for world in worlds(kind, place):
        wrong = [(sent, got) for sent, got in world.delivered if not world.keeps_meaning(sent, got)]
        hold((f"{sent} arrives as {got}" for sent, got in wrong), world)


@every_case
def test_distinct_stays_distinct(kind, place):
    for world in worlds(kind, place):
        merged = [
            f"{one} and {other} both arrive as {got}"
            for (one, got), (other, also) in itertools.combinations(world.delivered, 2)
            if got == also and not world.alike(world.meant(one), world.meant(other))
        ]
        hold(merged, world)


@over(where(lambda kind: any(isinstance(kind.draw(), list) for _ in range(20))))
def test_equal_stays_equal(kind, place):
    for world in worlds(kind, place):
        parted = [
            f"{one} arrives as {got}, but {other} as {also}"
            for spellings in world.crossings
            for (one, got), (other, also) in itertools.pairwise(spellings)
            if not world.alike(world.theirs.read(got), world.theirs.read(also))
        ]
        hold(parted, world)


def come_back(world, gate):
    """How many of the rightly delivered messages come back. Each must be what it was."""
    trips = [(sent, got, deliver(gate, got)) for sent, got in world.delivered if world.keeps_meaning(sent, got)]
    returned = [trip for trip in trips if trip[2] is not None]
    wrong = [trip for trip in returned if not world.alike(world.meant(trip[0]), world.meant(trip[2]))]
    hold(("{} arrives as {}, and comes back as {}".format(*trip) for trip in wrong), world)
    return len(returned)


@over(where(lambda kind: kind.back or not kind.rules))
def test_there_and_back(kind, place):
    returned = owed = 0
    for world in worlds(kind, place):
        ends = world.theirs.ontology, world.ours.ontology
        returned += come_back(world, semantic.Gate(*ends, world.alignment, load_rules(world.back_rules)))
        owed += world.kind.share > 0 and bool(world.delivered)
    assert returned >= owed, f"too few come back in {world}"


@over([case for case in where(lambda kind: kind.rules and kind.rows) if case[1] in ("tool", "nested", "fallback")])
def test_there_and_back_with_rules_one_way(kind, place, hubs):
    """The hub gives the gate back, since it knows the rules of both directions."""
    for world in worlds(kind, place):
        if world.gate:
            come_back(world, hubs.join(world, with_back_rules=False).gate(world.theirs.name, world.ours.name))


@every_case
def test_nothing_passes_unread(kind, place):
    for world in worlds(kind, place):
        breaches = [f"{sent} leaks in {got}" for sent, got in world.delivered if SECRET in str(got)]
        if world.place.language == "json":
            breaches += [f"{got} is invalid for them" for _, got in world.delivered if not is_valid(world.theirs, got)]
        for name, junk in [("unheard_of", 1), *((name, {"unheard_of": [1]}) for name in world.kind.ours.fields)]:
            is_dropped = {"from": f"/{name}", "drop": True} in world.kind.rules
            sent = world.ours.content(world.records[0][0] | {name: junk})
            if not (is_dropped or (world.kind.passes_junk and name != "unheard_of")) and (
                got := deliver(world.gate, sent)
            ):
                breaches.append(f"{sent} is invalid for us, and arrives as {got}")
        hold(breaches, world)


@over([case for case in CASES if case[1] in ("tool", "nested", "narrower")])
def test_compat_agrees_with_the_gate(kind, place):
    for world in worlds(kind, place):
        passes = {each.concept: each.passes for each in world.gate.compat()} if world.gate else {}
        breaches = [f"never, yet {sent} passes" for sent, _ in world.delivered if passes.get(sent["type"]) == "never"]
        if world.place.language == "json" and passes.get(world.ours.top) == "always":
            valid = [sent for sent in world.sent.values() if is_valid(world.ours, sent)]
            breaches += [f"always, yet {sent} is rejected" for sent in valid if deliver(world.gate, sent) is None]
        hold(breaches, world)


@over(where(lambda kind: kind.share))
def test_the_ordinary_is_delivered(kind, place):
    """Rejecting everything would keep every law."""
    delivered = owed = 0
    for world in worlds(kind, place):
        delivered += sum(map(bool, world.crossings))
        owed += world.kind.share * len(world.messages)
    assert delivered >= owed, f"too few are delivered in {world}"
