from datetime import timedelta
from hashlib import sha256

import pytest

from tests.serving import VENDORS, trip, vendor
from tests.support import refused, shift_clock


@pytest.fixture
def ids(hub):
    return [hub.messages.dispatch(trip(distance, reply_with=f"r{distance}"))["id"] for distance in (1, 2)]


def taken(hub, **options):
    return [(each["message"]["id"], each["attempt"]) for each in hub.leases.take("b", **options)]


def test_a_message_is_with_one_holder_at_a_time(hub, ids):
    assert [taken(hub) for _ in range(3)] == [[(ids[0], 1)], [(ids[1], 1)], []]
    assert [each["id"] for each in hub.inboxes.read("b")] == ids


def test_a_lease_that_runs_out_goes_to_the_next_and_is_lost_to_the_first(hub, ids, monkeypatch):
    first, second = hub.leases.take("b", limit=2)
    hub.leases.renew("b", second["id"], seconds=600)
    shift_clock(monkeypatch, timedelta(seconds=60))
    assert taken(hub, limit=2) == [(ids[0], 2)]
    refused("lease-lost", hub.leases.renew, "b", first["id"])
    hub.leases.release("b", first["id"])
    assert taken(hub) == []
    refused("lease-lost", hub.leases.renew, "a", second["id"])


def test_only_a_failure_counts_as_an_attempt(hub, ids):
    hub.leases.release("b", hub.leases.take("b")[0]["id"])
    [lease] = hub.leases.take("b")
    assert lease["attempt"] == 1
    hub.leases.release("b", lease["id"], failure="no paper", delay=600)
    assert taken(hub, limit=2) == [(ids[1], 1)]


def test_after_its_last_failure_it_is_set_aside_until_a_replay(hub, ids):
    for _ in range(2):
        hub.leases.release("b", hub.leases.take("b", attempts=2)[0]["id"], failure="the password is wrong")
    [rejection], [notice] = hub.rejections.recent(code="kept-failing"), hub.inboxes.read("a")
    assert rejection["set_aside_from"] == ids[0] and "password" in rejection["verdict"]["problems"][0]["detail"]
    assert (notice["x_code"], notice["in_reply_to"], "password" in notice["content"]) == ("kept-failing", "r1", False)
    again = hub.rejections.replay(rejection["id"])["id"]
    assert taken(hub, limit=9) == [(ids[1], 1), (again, 1)]


def test_so_is_one_that_kills_each_process_that_takes_it(hub, ids, monkeypatch):
    hub.leases.take("b", attempts=1)
    shift_clock(monkeypatch, timedelta(seconds=60))
    assert taken(hub, attempts=1) == [(ids[1], 1)]
    assert [each["set_aside_from"] for each in hub.rejections.recent()] == ids[:1]


def test_a_process_that_was_written_for_another_version_gets_nothing(hub, ids):
    digest = sha256(vendor("globex", *VENDORS["globex"])).hexdigest()
    [lease] = hub.leases.take("b", digest=digest)
    hub.ontologies.put(vendor("globex", "journey", "length", "cm"), name="globex", replace=True)
    refused("ontology-changed", hub.leases.take, "b", digest=digest)
    refused("ontology-changed", hub.leases.renew, "b", lease["id"], digest=digest)


def test_a_paused_inbox_leases_nothing(hub, ids):
    hub.inboxes.pause("b")
    assert taken(hub) == []
