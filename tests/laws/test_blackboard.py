"""A delta from the other vendor changes what its writer changed, and nothing else."""

import itertools
import random

import pytest

import semantic
from tests.laws.kinds import KINDS
from tests.laws.worlds import hold, places_of, worlds

DELTAS = 4


def merge_patch(old, new):
    """The patch of RFC 7386 from one object to another."""
    patch = dict.fromkeys(old.keys() - new.keys())
    for key, value in new.items():
        if isinstance(value, dict) and isinstance(old.get(key), dict):
            patch |= {key: inner} if (inner := merge_patch(old[key], value)) else {}
        elif key not in old or old[key] != value:
            patch[key] = value
    return patch


def after(hub, world, written, delta):
    """What each vendor reads after theirs changes our mark, or None if either is refused."""
    ours, theirs = world.ours.name, world.theirs.name
    try:
        hub.boards.write(ours, "mark", written, agent=ours)
        before = hub.boards.read(ours, "mark", agent=ours)["content"]
        hub.boards.update(ours, "mark", delta, agent=theirs)
    except semantic.SemanticError:
        return None
    return before, *(hub.boards.read(ours, "mark", agent=agent)["content"] for agent in (ours, theirs))


def sound_marks(kind):
    """Each world of a kind, with some of the messages that its gate delivers rightly."""
    for world in worlds(kind, places_of(kind)[0]):
        pairs = [pair for pair in world.delivered if world.keeps_meaning(*pair)]
        random.Random(world.title).shuffle(pairs)
        if pairs:
            yield world, pairs


# These kinds are about what is refused, which never becomes a mark that both can read.
REFUSALS = ("look-alike", "two-figures", "quantity-kind", "unit-in-words", "subclass-goes-elsewhere")
NEVER_STORED = "from-environment"  # The hub refuses such rules.
every_kind = pytest.mark.parametrize("kind", [kind for kind in KINDS if not kind.startswith((*REFUSALS, NEVER_STORED))])


@every_kind
def test_a_delta_is_stored_with_its_meaning(kind, hubs):
    for world, pairs in sound_marks(kind):
        hub, breaches, stored = hubs.join(world), [], 0
        changes = [(*old, *new) for old, new in itertools.pairwise(pairs) if "None" not in str(new[1])]
        changes = [change for change in changes if change[1]["type"] == change[3]["type"]][:DELTAS]
        for written, seen, _, wanted in changes:
            delta = merge_patch(seen, wanted)
            if delta and (found := after(hub, world, written, delta)):
                _, ours, theirs = found
                stored += 1
                is_read_back = theirs is None or world.alike(world.theirs.read(theirs), world.theirs.read(wanted))
                if not (is_read_back and world.keeps_meaning(ours, wanted)):
                    breaches.append(f"after {delta} on {written}, we read {ours} and they {theirs}")
        hold(breaches, world)
        assert stored or not kind.startswith(("units", "renamed", "scale")), f"none is stored in {world}"


@every_kind
def test_a_delta_leaves_the_rest_as_it_was_written(kind, hubs):
    for world, pairs in sound_marks(kind):
        hub = hubs.join(world)
        found = filter(None, (after(hub, world, written, {"note": "new"}) for written, _ in pairs[: DELTAS // 2]))
        hold((f"a new note on {old} leaves {new}" for old, new, _ in found if new != old | {"note": "new"}), world)
