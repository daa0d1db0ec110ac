import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

import semantic
from semantic import SemanticError
from semantic.model.content import identity_of
from semantic.service.coordination.deltas import merged
from semantic.store import export_store, import_store
from tests.service.markets import ontology_file

SPOT = {"type": "position", "distance": 5, "altitude": 100}


@pytest.fixture
def boards(market):
    return market.boards


def code_of(call, *arguments, **options):
    with pytest.raises(SemanticError) as caught:
        call(*arguments, **options)
    return caught.value.code


def outline(page):
    return [(mark["key"], mark["status"]) for mark in page["marks"]]


def test_a_mark_is_read_in_each_readers_words_and_units(boards):
    version = boards.write("map", "k", SPOT | {"distance": "1 mi"}, agent="manager")["version"]
    assert boards.read("map", "k", agent="mia") == {
        "key": "k",
        "version": version,
        "author": "manager",
        "expires_at": None,
        "status": "translated",
        "content": {"type": "location", "range": 1609.344, "elevation": 100},
        "problems": [],
    }
    assert boards.read("map", "k", agent="ian")["content"]["miles"] == 1


def test_a_reader_is_told_of_what_it_cannot_understand(boards):
    boards.write("map", "spot", SPOT, agent="manager")
    boards.write("map", "note", {"type": "note"}, agent="manager")
    page = boards.changes("map", agent="mia")
    assert outline(page) == [("spot", "translated"), ("note", "rejected")]
    assert (page["marks"][1]["content"], page["marks"][1]["problems"][0]["code"]) == (None, "unaligned-concept")


def test_a_mark_must_fit_its_writers_ontology(boards):
    with pytest.raises(SemanticError) as caught:
        boards.write("map", "k", SPOT | {"distance": "8 kg"}, agent="manager")
    assert caught.value.verdict["problems"][0]["code"] == caught.value.code == "unit-mismatch"
    assert code_of(boards.write, "map", "k", SPOT, agent="nobody") == "unknown-agent"
    assert code_of(boards.read, "map", "k", agent="mia") == "unknown-mark"


def test_a_version_is_never_valid_again(boards):
    first = boards.write("map", "k", SPOT, agent="manager", if_version="0")["version"]
    assert code_of(boards.write, "map", "k", SPOT, agent="manager", if_version="0") == "version-conflict"
    boards.delete("map", "k", agent="mia", if_version=first)
    boards.write("map", "k", SPOT, agent="manager", if_version="0")
    assert code_of(boards.update, "map", "k", {}, agent="manager", if_version=first) == "version-conflict"
    assert code_of(boards.delete, "map", "k", agent="manager", if_version=first) == "version-conflict"


def test_compare_and_set_loses_no_update_across_replicas(boards, store):
    boards.write("map", "k", SPOT, agent="manager")

    def add_one(own):
        while True:
            mark = own.read("map", "k", agent="mia")
            delta = {"elevation": mark["content"]["elevation"] + 1}
            try:
                return own.update("map", "k", delta, agent="mia", if_version=mark["version"])
            except SemanticError as error:
                assert error.code == "version-conflict"

    with semantic.Hub(store) as replica, ThreadPoolExecutor(4) as pool:
        list(pool.map(add_one, [boards, replica.boards] * 6))
    assert boards.read("map", "k", agent="manager")["content"] == SPOT | {"altitude": 112}


def test_a_delta_in_another_vendors_words_leaves_the_rest_exact(boards):
    boards.write("map", "k", SPOT | {"distance": 0.1}, agent="manager", ttl=60)
    written = boards.update("map", "k", {"feet": 1000}, agent="ian")
    assert boards.read("map", "k", agent="manager")["content"] == SPOT | {"distance": 0.1, "altitude": 304.8}
    assert (written["author"], written["expires_at"] is not None) == ("ian", True)
    boards.update("map", "k", {"range": None}, agent="mia")
    boards.update("map", "k", {"altitude": "1 km"}, agent="manager")
    assert boards.read("map", "k", agent="manager")["content"] == {"type": "position", "altitude": 1000}


def test_a_faulty_delta_changes_nothing(boards):
    boards.write("map", "k", SPOT, agent="manager")
    faults = [
        ("mia", {"range": "3 kg"}, "unit-mismatch"),
        ("manager", {"range": 3}, "unknown-field"),
        ("manager", {"type": "ocr"}, "bad-request"),
        ("manager", [1], "bad-request"),
        ("una", {"distance": 3}, "unaligned-concept"),
    ]
    for agent, delta, code in faults:
        assert code_of(boards.update, "map", "k", delta, agent=agent) == code
    assert boards.read("map", "k", agent="manager")["content"] == SPOT


def test_a_cursor_gives_each_later_change_once(boards):
    for key in "abcd":
        boards.write("map", key, SPOT, agent="manager")
    boards.delete("map", "d", agent="manager")
    boards.write("elsewhere", "x", SPOT, agent="manager")
    first = boards.changes("map", agent="manager", limit=2)
    boards.delete("map", "a", agent="manager")
    second = boards.changes("map", agent="manager", after=first["cursor"])
    assert (outline(first), first["more"]) == ([("a", "accepted"), ("b", "accepted")], True)
    assert (outline(second), second["more"]) == ([("c", "accepted"), ("a", "removed")], False)
    assert boards.changes("map", agent="manager", after=second["cursor"])["marks"] == []


def test_a_cursor_from_before_a_forgotten_removal_is_refused(boards, market):
    for key in "abc":
        boards.write("map", key, SPOT, agent="manager")
    old = boards.changes("map", agent="mia")["cursor"]
    boards.delete("map", "c", agent="manager")
    market.sweep(days=-1)
    assert code_of(boards.changes, "map", agent="mia", after=old) == "cursor-expired"
    fresh = boards.changes("map", agent="mia", limit=1)["cursor"]
    assert outline(boards.changes("map", agent="mia", after=fresh)) == [("b", "translated")]


def test_a_watcher_hears_another_replica(boards, store):
    with semantic.Hub(store) as replica, ThreadPoolExecutor(1) as pool:
        watching = pool.submit(replica.boards.changes, "map", agent="mia", wait=30)
        time.sleep(0.1)
        boards.write("map", "k", SPOT, agent="manager")
        assert outline(watching.result()) == [("k", "translated")]


def test_a_watcher_hears_that_a_marks_time_is_up(boards):
    boards.write("map", "k", SPOT, agent="manager")
    version = boards.update("map", "k", {}, agent="manager", ttl=0.3)["version"]
    page = boards.changes("map", agent="mia", after=version, wait=30)
    assert outline(page) == [("k", "removed")]
    assert code_of(boards.read, "map", "k", agent="mia") == "unknown-mark"
    boards.write("map", "k", SPOT, agent="manager", if_version="0")


def test_a_mark_is_not_reread_in_a_unit_that_came_later(boards, market):
    boards.write("map", "far", SPOT, agent="manager")
    boards.write("map", "high", {"type": "position", "altitude": 3}, agent="manager")
    market.ontologies.put(ontology_file("boss", way="distance m"), name="boss", replace=True)
    page = boards.changes("map", agent="manager")
    assert outline(page) == [("far", "rejected"), ("high", "accepted")]
    assert page["marks"][0]["problems"][0]["code"] == "stale-mark"


def test_marks_and_tasks_survive_export_and_import(boards, market, tmp_path):
    boards.write("map", "k", SPOT, agent="manager")
    task = market.tasks.announce("manager", {"type": "ocr"}, bid="estimate", by="duration", seconds=60)
    export_store(market.store, tmp_path / "export.db")
    with semantic.Hub(tmp_path / "new.db") as copy:
        import_store(copy.store, tmp_path / "export.db")
        assert copy.boards.changes("map", agent="mia")["marks"] == boards.changes("map", agent="mia")["marks"]
        assert copy.tasks.get(task["id"]) == task


VALUES = st.recursive(
    st.integers(0, 2) | st.none() | st.booleans(),
    lambda inner: st.dictionaries(st.sampled_from("abc"), inner) | st.lists(inner, max_size=3),
    max_leaves=8,
)


@given(VALUES, VALUES)
def test_a_change_to_a_mark_that_is_read_whole_is_made_in_full(before, after):
    assert identity_of(merged(before, before, after)) == identity_of(after)
