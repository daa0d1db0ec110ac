"""Tasks that are followed until they are done. Mia bids 60 s, Max 120 s and Ian 180 s."""

from datetime import timedelta

import pytest

from tests.service.markets import answer
from tests.support import refused, shift_clock

BIDS = {
    "mia": {"type": "quote", "turnaround": 1},
    "max": {"type": "quote", "turnaround": 2},
    "ian": {"type": "offer", "eta": 180_000},
}


def announce(hub, **plan):
    return hub.tasks.announce(
        "manager", {"type": "ocr", "size": 1}, bid="estimate", by="duration", seconds=600, id="t", **plan
    )


def bid_and_award(hub):
    for worker, bid in BIDS.items():
        assert hub.messages.dispatch(answer(worker, bid))["id"]
    return hub.tasks.award("t")["winner"]


def after(hub, worker=None, performative=None):
    if worker:
        assert hub.messages.dispatch(answer(worker, None, performative))["id"]
    hub.tasks.award_due()
    task = hub.tasks.get("t")
    return task["status"], task["winner"]


def heard(hub, worker):
    return [each["performative"] for each in hub.inboxes.read(worker)]


def test_a_failure_goes_to_the_next_bid_and_the_rest_wait_until_it_is_done(market):
    announce(market, on_failure="next-bid")
    assert bid_and_award(market) == "mia"
    assert after(market) == ("awarded", "mia")
    assert after(market, "mia", "failure") == ("awarded", "max")
    assert heard(market, "ian") == ["cfp"]
    assert after(market, "max", "inform") == after(market) == ("done", "max")
    assert (heard(market, "max"), heard(market, "ian")) == (["cfp", "accept-proposal"], ["cfp", "reject-proposal"])
    assert market.tasks.get("t")["failures"] == [{"worker": "mia", "cause": "it reported a failure"}]
    assert market.conversations.get("t")["ended"]


@pytest.mark.parametrize("on_failure", ["next-bid", "announce-again", "give-up"])
def test_a_silent_winner_loses_the_award_and_can_deliver_no_late_result(market, monkeypatch, on_failure):
    announce(market, on_failure=on_failure, finish_within=30)
    bid_and_award(market)
    shift_clock(monkeypatch, timedelta(seconds=40))
    late = answer("mia", None, "inform")
    assert market.messages.dispatch(late)["status"] == "rejected"
    expected = {"next-bid": ("awarded", "max"), "announce-again": ("bidding", None), "give-up": ("unallocated", None)}
    assert after(market) == expected[on_failure]
    assert market.messages.dispatch(late)["status"] == "rejected"
    assert heard(market, "mia")[:2] == ["cfp", "cancel"]


def test_in_a_new_round_only_new_bids_count_and_one_who_failed_comes_last(market):
    announce(market, on_failure="announce-again")
    bid_and_award(market)
    assert after(market, "mia", "failure") == ("bidding", None)
    assert heard(market, "ian") == ["cfp", "reject-proposal", "cfp"]
    for message in (answer("mia", BIDS["mia"]), answer("max", None, "refuse"), answer("ian", BIDS["ian"])):
        market.messages.dispatch(message)
    assert [each["worker"] for each in market.tasks.award("t")["bids"]] == ["ian", "mia"]
    assert after(market, "ian", "inform") == ("done", "ian")


@pytest.mark.parametrize(("attempts", "failing"), [(2, ["mia", "max"]), (9, ["mia", "max", "ian"])])
def test_it_ends_when_the_attempts_or_the_bids_run_out(market, attempts, failing):
    announce(market, on_failure="next-bid", attempts=attempts)
    bid_and_award(market)
    assert [after(market, worker, "failure") for worker in failing][-1] == ("unallocated", None)
    assert market.conversations.get("t")["ended"]


def test_an_award_that_keeps_failing_moves_on_and_is_not_replayed(market):
    announce(market, on_failure="next-bid")
    bid_and_award(market)
    _call, award = market.leases.take("mia", limit=2, attempts=1)
    market.leases.release("mia", award["id"], failure="no ink")
    assert after(market) == ("awarded", "max")
    assert market.rejections.replay_all()["delivered"] == {}


def test_the_managers_cancel_ends_it(market):
    announce(market, on_failure="next-bid")
    bid_and_award(market)
    market.messages.dispatch({"performative": "cancel", "sender": "manager", "receiver": "mia", "conversation_id": "t"})
    assert after(market) == ("unallocated", None)
    assert heard(market, "max") == ["cfp", "reject-proposal"]


def test_retention_keeps_a_task_whose_winner_is_at_work(market):
    announce(market, on_failure="next-bid")
    bid_and_award(market)
    for agent in ("manager", *BIDS):
        market.inboxes.acknowledge(agent, *(each["id"] for each in market.inboxes.read(agent)))
    assert market.sweep(-1) == 0
    assert after(market, "mia", "failure") == ("awarded", "max")


def test_a_plan_is_checked_and_is_part_of_the_announcement(market):
    refused("bad-terms", announce, market, on_failure="retry")
    refused("bad-request", announce, market, finish_within=0)
    assert announce(market, finish_within=5) == announce(market, finish_within=5)
    refused("name-taken", announce, market, finish_within=6)


def test_a_winner_who_comes_back_late_is_not_handed_the_award(market, monkeypatch):
    announce(market, finish_within=30)
    bid_and_award(market)
    assert heard(market, "mia") == ["cfp", "accept-proposal"]
    shift_clock(monkeypatch, timedelta(seconds=40))
    assert "accept-proposal" not in heard(market, "mia")
