import pytest

import semantic
from tests.laws.worlds import load_rules


class Hubs:
    """One hub, to which each world is added once."""

    def __init__(self, hub):
        self.hub, self.has_back_rules = hub, {}

    def join(self, world, with_back_rules=True):
        """The hub, with an agent for each of the world's vendors, named as its ontology is."""
        hub, ours, theirs = self.hub, world.ours.name, world.theirs.name
        if ours not in self.has_back_rules:
            for vendor in (world.ours, world.theirs):
                hub.ontologies.put(vendor.document)
                hub.agents.put(vendor.name, vendor.name)
            hub.alignments.put(ours, theirs, world.alignment, by="a reviewer")
            if world.rules:
                hub.rules.put(ours, theirs, load_rules(world.rules))
            self.has_back_rules[ours] = False
        if world.back_rules and self.has_back_rules[ours] != with_back_rules:
            hub.rules.put(theirs, ours, load_rules(world.back_rules if with_back_rules else "[]"))
            self.has_back_rules[ours] = with_back_rules
        return hub


@pytest.fixture(autouse=True, scope="package")
def private_store():
    """The hub's store is named, so thousands of tests are spared a folder each."""


@pytest.fixture(scope="session")
def hubs(tmp_path_factory):
    with semantic.Hub(tmp_path_factory.mktemp("laws") / "store.db") as opened:
        yield Hubs(opened)
