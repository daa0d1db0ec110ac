"""Who can ask whom for what, and the decision that would unblock the most."""

import pytest

import semantic
from semantic import limits
from tests.fleet import Fleet


@pytest.fixture
def fleet(tmp_path):
    with semantic.Hub(tmp_path / "store.db", matching={"model": None}) as hub:
        yield Fleet(hub).with_newcomer()


def passing(matrix):
    cells = matrix["cells"]
    return {(c["source"], c["target"]) for c in cells for each in c["concepts"] if each["passes"] != "never"}


def test_each_decision_opens_just_what_it_promised(fleet):
    hub, claims = fleet.hub, []
    matrix = hub.fleet.matrix()
    assert passing(matrix) == {("alpha", "beta"), ("beta", "alpha")}
    while decision := matrix["decision"]:
        claims.append((decision["claim"], len(decision["opens"])))
        hub.alignments.decide(decision["alignment"], decision["mapping"], "accepted", by="ann")
        before, matrix = matrix, hub.fleet.matrix()
        assert passing(matrix) - passing(before) == {(each["source"], each["target"]) for each in decision["opens"]}
    assert claims == [("Trip = Transport", 4), ("load = mass", 0)]
    assert len(passing(matrix)) == 6


def test_the_matrix_takes_named_ontologies_and_has_limits(fleet, monkeypatch):
    assert fleet.hub.fleet.matrix(["domain", "alpha"])["vendors"] == ["alpha", "domain"]
    with pytest.raises(semantic.SemanticError, match="did you mean alpha"):
        fleet.hub.fleet.matrix(["alpah"])
    monkeypatch.setattr(limits, "MATRIX_TRIALS", 0)
    assert not fleet.hub.fleet.matrix()["is_exhaustive"]
    monkeypatch.setattr(limits, "MATRIX_VENDORS", 2)
    with pytest.raises(semantic.SemanticError, match="at most 2"):
        fleet.hub.fleet.matrix()
