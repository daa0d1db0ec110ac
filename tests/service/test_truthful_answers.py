"""Ids, readiness, retries, replays and summaries say only what is so."""

import shutil

import pytest
from sqlalchemy import text

import semantic
from tests.serving import populate, proposed, trip
from tests.support import refused


def align_initech(hub):
    hub.alignments.put("acme", "initech", proposed("acme", "initech"), by="ann")


def spans(hub):
    return [each["content"]["span"] // 100_000 for each in hub.inboxes.read("c")]


def test_a_copied_file_that_is_put_back_repeats_no_id(tmp_path):
    with semantic.Hub(tmp_path / "live.db") as hub:
        populate(hub)
    shutil.copyfile(tmp_path / "live.db", tmp_path / "backup.db")
    with semantic.Hub(tmp_path / "live.db") as hub:
        lost = hub.messages.dispatch(trip())["id"]
    with semantic.Hub(tmp_path / "backup.db") as hub:
        new = hub.messages.dispatch(trip())["id"]
        refused("unknown-message", hub.inboxes.acknowledge, "b", lost)
        assert [each["id"] for each in hub.inboxes.read("b", after=lost)] == [new]


def test_a_boards_reader_learns_that_an_import_undid_what_it_saw(hub, tmp_path):
    hub.boards.write("map", "here", trip(1)["content"], agent="a")
    before = hub.boards.changes("map", agent="a")["cursor"]
    hub.export_to(tmp_path / "backup.db")
    hub.boards.write("map", "here", trip(2)["content"], agent="a")
    after = hub.boards.changes("map", agent="a")["cursor"]
    with semantic.Hub(tmp_path / "restored.db") as restored:
        restored.import_from(tmp_path / "backup.db")
        assert restored.boards.changes("map", agent="a", after=before)["marks"] == []
        refused("cursor-expired", restored.boards.changes, "map", agent="a", after=after)


def test_the_store_is_not_ready_while_messages_fail_though_a_probe_would_fit(hub):
    def rename(old, new):
        with hub.store.write() as transaction:
            transaction.execute(text(f"ALTER TABLE {old} RENAME TO {new}"))

    rename("messages", "elsewhere")
    hub.store.check()
    refused("store-unavailable", hub.messages.dispatch, trip())
    refused("store-unavailable", hub.store.check)
    rename("elsewhere", "messages")
    hub.messages.dispatch(trip())
    hub.store.check()


def test_a_retry_learns_of_the_replay(hub):
    first = hub.messages.dispatch(trip(5, "c"), key="k")
    hub.rejections.replay_all()
    assert hub.messages.dispatch(trip(5, "c"), key="k") == first
    align_initech(hub)
    [id] = hub.rejections.replay_all()["delivered"].values()
    retry = hub.messages.dispatch(trip(5, "c"), key="k")
    assert (retry["id"], retry["status"], spans(hub)) == (id, "translated", [5])


def test_a_retry_of_a_partial_batch_learns_of_each_receiver(hub):
    def send():
        return hub.messages.dispatch_batch([trip(5, ["b", "c"])], key="k", partial=True)[0]

    first = send()
    align_initech(hub)
    [id] = hub.rejections.replay_all()["delivered"].values()
    retry = send()
    assert (retry["id"], retry["status"], retry["problems"]) == (first["id"], "translated", [])
    assert (retry["receivers"]["b"], retry["receivers"]["c"]["id"]) == (first["receivers"]["b"], id)


@pytest.mark.parametrize(("parameters", "key"), [({"reply_with": "r"}, None), ({}, "k")], ids=["reply_with", "key"])
def test_a_replay_skips_what_its_sender_has_mended(hub, parameters, key):
    hub.messages.dispatch(trip(5, "c", **parameters), key=key)
    hub.messages.dispatch(trip(7, "c", reply_with="other"), key="other")
    align_initech(hub)
    resent = hub.messages.dispatch(trip(6, "c", **parameters), key=key)["id"]
    hub.rejections.replay_all()
    assert spans(hub) == [6, 7]
    skipped = hub.rejections.recent()[-1]
    assert (skipped["replayed_as"], skipped["resent"], hub.rejections.summary()["failures"]) == (resent, True, [])
    refused("already-replayed", hub.rejections.replay, skipped["id"])


@pytest.mark.parametrize(("parameters", "key"), [({"reply_with": "r"}, None), ({}, "k")], ids=["reply_with", "key"])
def test_of_several_rejected_versions_the_latest_is_replayed(hub, parameters, key):
    for distance in (5, 6):
        hub.messages.dispatch(trip(distance, "c", **parameters), key=key)
    align_initech(hub)
    hub.rejections.replay_all()
    assert spans(hub) == [6]


def test_the_same_reply_with_elsewhere_mends_nothing(hub):
    hub.messages.dispatch(trip(5, ["b", "c"], reply_with="r"))
    hub.messages.dispatch(trip(6, "c", reply_with="r", conversation_id="another"))
    hub.messages.dispatch(trip(5, "b", reply_with="r"))
    align_initech(hub)
    hub.rejections.replay_all()
    assert (spans(hub), len(hub.inboxes.read("b"))) == ([5, 6], 1)


@pytest.mark.parametrize("receivers", [["x", "y"], [["x", "y"]]], ids=["apart", "together"])
def test_a_summary_speaks_of_no_one_agent_for_several(hub, receivers):
    for receiver in receivers:
        hub.messages.dispatch(trip(5, receiver))
    hub.messages.dispatch(trip("8 kg"))
    details = {each["code"]: (each["count"], each["detail"]) for each in hub.rejections.summary()["failures"]}
    assert details["unknown-agent"][0] == len(receivers)
    assert "for example" in details["unknown-agent"][1] and "for example" not in details["unit-mismatch"][1]
