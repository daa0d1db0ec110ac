"""What each earlier schema's release wrote still opens whole, and works."""

import asyncio
import json
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from datetime import datetime

import pytest
from sqlalchemy import Column, Index, MetaData, Text

import semantic
from semantic.model.alignment import DEMOTED
from semantic.service import AsyncHub, stored_values
from semantic.store import migrations, tables
from tests.release.freezing import ENDINGS, FROZEN, SCAN, SECRET, freeze, readings, scan
from tests.serving import Command, eventually
from tests.support import message, refused, shift_clock

EXTRACTION = {"type": "text-extraction", "documentUrl": SCAN["scan_url"], "pageWidth": 210, "timeLimit": 120000}
TICKET = {"type": "open_ticket", "team": "a", "board": "b", "title": "Late", "state": "OPEN", "estimate_minutes": 90}
CASE = {"type": "createTicket", "queue": "a/b", "title": "Late", "status": "opened", "estimate": 1.5}


@pytest.fixture(params=sorted(FROZEN.iterdir()), ids=lambda folder: folder.name)
def frozen(request):
    return request.param


@pytest.fixture
def copy(frozen, tmp_path):
    """Opening a store may migrate it, so the frozen one is never opened."""
    return shutil.copyfile(frozen / "store.db", tmp_path / "copy.db")


@pytest.fixture(params=[("sqlite", 2001), ("sqlite", 2101), ("postgresql", 2101)], ids=str)
def opened(request, copy, monkeypatch):
    """The copy, or an import of it, in a year long before or after every time that it holds."""
    kind, year = request.param
    set_year(monkeypatch, year)
    with semantic.Hub(copy if kind == "sqlite" else request.getfixturevalue("postgres").new_store()) as hub:
        if kind != "sqlite":
            hub.import_from(copy)
        yield hub


@pytest.fixture
def hub(opened):
    return confirm_demoted(opened)


def confirm_demoted(hub):
    """As a person who accepts what the first release's matcher had accepted."""
    for stored, _count in hub.alignments.demoted():
        for row in hub.alignments.get(stored.id)[1].demoted:
            hub.alignments.decide(stored.id, semantic.mapping_id(row), "accepted", by="a test")
    return hub


def with_guesses_demoted(alignments):
    """What the first release's readings become: only a row that a person signed stays accepted."""
    for stored, alignment in alignments.values():
        for row in alignment["mappings"]:
            if row["status"] == "accepted" and not row["decided_by"]:
                row |= {"status": "review", "evidence": [*row["evidence"], DEMOTED]}
                stored["counts"]["accepted"] -= 1
                stored["counts"]["review"] += 1
    return alignments


def set_year(monkeypatch, year):
    shift_clock(monkeypatch, datetime(year, 1, 1) - datetime.now())
    assert stored_values.timestamp().startswith((str(year), str(year - 1)))


def query(path, sql, *values):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(sql, values).fetchall()


def row_counts(path):
    found = query(path, "SELECT name FROM sqlite_master WHERE type = 'table'")
    return {name: query(path, f"SELECT count(*) FROM {name}")[0][0] for (name,) in found}


def schema_of(path):
    """Without the order of columns, since a migration can only add one at the end."""
    columns = "SELECT m.name, c.name, c.type, c.`notnull`, c.pk FROM sqlite_master m, pragma_table_info(m.name) c"
    indexes = "SELECT tbl_name, sql FROM sqlite_master WHERE type = 'index' AND sql IS NOT NULL"
    return {*query(path, columns), *query(path, indexes)}


def schema_gap(copy, new):
    for path in (copy, new):
        semantic.Hub(path).close()
    return schema_of(copy) ^ schema_of(new)


def as_it_was(now, then):
    """`now`, without the members that later releases have added."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {key: as_it_was(value, then[key]) for key, value in now.items() if key in then}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return [as_it_was(*pair) for pair in zip(now, then, strict=True)]
    return now


def test_this_schema_is_frozen_with_something_in_every_table(tmp_path):
    latest = FROZEN / migrations.HEAD / "store.db"
    assert latest.exists(), "give each new table a row in freezing.py, and run `python -m tests.release.freezing`"
    counts = row_counts(shutil.copyfile(latest, tmp_path / "copy.db"))
    assert [name for name in tables.metadata.tables if not counts.get(name)] == []


def test_the_script_still_fills_every_table(tmp_path):
    freeze(tmp_path / "next")
    assert all(row_counts(tmp_path / "next/store.db").values())


def test_migrations_lead_to_the_tables(copy, tmp_path):
    advice = "store/tables.py changed without a migration: add one in store/migrations/versions, and raise HEAD"
    assert schema_gap(copy, tmp_path / "new.db") == set(), advice


@pytest.mark.parametrize(
    "change",
    [lambda agents: agents.append_column(Column("later", Text)), lambda agents: Index("later", agents.c.ontology)],
    ids=["column", "index"],
)
def test_a_change_without_a_migration_is_noticed(copy, tmp_path, monkeypatch, change):
    changed = MetaData()
    for table in tables.metadata.sorted_tables:
        table.to_metadata(changed)
    change(changed.tables["agents"])
    monkeypatch.setattr(tables, "metadata", changed)
    [gap] = schema_gap(copy, tmp_path / "new.db")
    assert "later" in str(gap)


def test_no_row_is_lost(opened, frozen, tmp_path):
    before = row_counts(shutil.copyfile(frozen / "store.db", tmp_path / "before.db"))
    after = opened.export_to(tmp_path / "after.db") | {"counters": 1, migrations.version.name: 1}
    assert as_it_was(after, before) == before


def test_it_reads_as_it_did(opened, frozen, monkeypatch):
    # Its waiting calls for bids would be set aside after their time.
    set_year(monkeypatch, 2001)
    then = json.loads((frozen / "readings.json").read_bytes())
    alignments = with_guesses_demoted(then.pop("alignments"))
    assert as_it_was(readings(opened)["alignments"], alignments) == alignments
    assert as_it_was(readings(confirm_demoted(opened)), then) == then


def test_the_first_releases_guesses_deliver_nothing_until_the_named_command_has_run(tmp_path):
    store = str(shutil.copyfile(FROZEN / "0001/store.db", tmp_path / "old.db"))
    with Command(store, tmp_path / "log") as service:
        assert service.client.post("/v1/messages", json=scan()).status_code == 422
        named = {each["command"] for each in service.events() if each["event"] == "pair-needs-review"}
        pairs = ("inkwell papyra", "helpdesk casefile", "castdeck earmark")
        assert named == {f"semantic review {pair} --likely" for pair in pairs}
        command = [sys.executable, "-m", "semantic", "review", "inkwell", "papyra", "--likely", "--store", store]
        subprocess.run(command, check=True, capture_output=True)
        assert eventually(lambda: service.client.post("/v1/messages", json=scan()).json()["content"]) == EXTRACTION


def test_a_row_that_the_first_release_accepted_is_judged_before_it_is_accepted_again(tmp_path):
    store = shutil.copyfile(FROZEN / "0001/store.db", tmp_path / "old.db")
    with closing(sqlite3.connect(store)) as connection, connection:
        wrong = "UPDATE mappings SET target = 'https://example.org/papyra#qualityLevel' WHERE source_label = 'text'"
        connection.execute(wrong)
    with semantic.Hub(store) as hub:
        [id] = (each.id for each in hub.alignments.all() if each.source == "inkwell")
        accepted = hub.alignments.accept_likely(id, by="a test")
        assert {each.source_label for each in accepted} >= {"ocr"} and len(accepted) == 3
        assert {each.status for each in hub.alignments.get(id)[1] if each.target.endswith("Level")} == {"review"}


def test_messages_pass_by_its_imports_units_alignments_and_rules(hub):
    [*_, last] = hub.inboxes.read("reader")
    verdict = hub.messages.dispatch(scan())
    assert verdict["content"] == EXTRACTION and verdict["id"] > last["id"]
    [imported] = hub.messages.validate(scan(SCAN | {"language": "en"}))["problems"]
    assert imported["code"] == "unaligned-field"
    assert hub.messages.dispatch(message(TICKET, sender="helpdesk", receiver="casefile"))["content"] == CASE


def test_a_key_gets_its_first_answer_and_only_the_acknowledged_is_swept(hub, monkeypatch):
    set_year(monkeypatch, 2001)
    waiting = hub.inboxes.read("reader")
    assert hub.messages.dispatch(scan(), key="first-scan")["id"] == waiting[0]["id"]
    refused("key-reused", hub.messages.dispatch, scan(None), key="first-scan")
    # Keeping nothing from before a thousand years hence makes every message old.
    assert hub.sweep(-365_000) == 1
    assert hub.inboxes.read("reader") == waiting
    hub.inboxes.acknowledge("reader", *(each["id"] for each in waiting))
    assert hub.agents.get("reader").waiting == 0


def test_its_waiting_messages_follow_a_later_change_of_unit(hub):
    hub.ontologies.correct_units("papyra", {"pageWidth": "m"})
    [stored] = (each for each in hub.alignments.all() if each.source == "inkwell")
    [row] = (each for each in hub.alignments.get(stored.id)[1] if each.source_label == "paper_width")
    hub.alignments.decide(stored.id, semantic.mapping_id(row), "accepted", by="a test", overwrite=True)
    assert [each["content"]["pageWidth"] for each in hub.inboxes.read("reader")] == [0.21] * 3


def test_its_late_calls_for_bids_are_set_aside(hub, monkeypatch):
    set_year(monkeypatch, 2101)
    assert [each["performative"] for each in hub.inboxes.read("earmark")] == ["accept-proposal"]
    assert len(hub.rejections.recent(code="deadline-passed")) == 2


def test_the_first_releases_records_are_linked_to_keys_and_to_revisions_only_where_known(tmp_path):
    store = shutil.copyfile(FROZEN / "0001/store.db", tmp_path / "old.db")
    [(key, digest, answer)] = query(store, "SELECT key, digest, answer FROM answers")
    [(first,)] = query(store, "SELECT min(id) FROM messages WHERE sender = 'scanner'")
    labelled, rejected = json.dumps(scan(reply_with="r")), json.loads(answer) | {"status": "rejected"}
    del rejected["id"]
    columns = "id, at, observed, status, partial, message, verdict"
    rejection = f"INSERT INTO verdicts ({columns}) VALUES (?, '', 0, 'rejected', 0, ?, ?)"
    with closing(sqlite3.connect(store)) as connection, connection:
        text = semantic.acl.write_json(rejected)
        connection.execute("UPDATE answers SET answer = ? WHERE digest = ?", [text, digest])
        connection.executemany(rejection, [(1, json.dumps(scan()), text), (2, labelled, text)])
        connection.execute("UPDATE messages SET envelope = ? WHERE id = ?", [labelled, first])
        connection.execute("UPDATE ontologies SET updated_at = '9999' WHERE name = 'castdeck'")
    with semantic.Hub(store) as hub:
        confirm_demoted(hub)
        assert hub.rejections.replay("1")["id"] == hub.messages.dispatch(scan(), key=key)["id"]
        assert "sent this again" in refused("already-replayed", hub.rejections.replay, "2").detail
        assert hub.boards.read("jobs", "episode", agent="earmark")["problems"][0]["code"] == "stale-mark"


def test_its_token_and_its_job_are_known(hub, copy):
    [(id,)] = query(copy, "SELECT id FROM jobs")

    async def ask():
        live = AsyncHub(hub)
        try:
            return (await live.holder_of(SECRET.encode())).name, (await live.job(id)).status
        finally:
            await live.close()

    assert asyncio.run(ask()) == ("scanner", "done")


def test_a_rejection_is_replayed_once_its_mapping_is_accepted(hub):
    [id] = (each.id for each in hub.alignments.all() if each.source == "inkwell")
    [waiting] = (each for each in hub.alignments.get(id)[1] if each.status == "review")
    hub.alignments.decide(id, semantic.mapping_id(waiting), "accepted", by="a test")
    [rejection] = hub.rejections.recent()
    assert hub.rejections.replay(rejection["id"])["content"] == {
        "type": "summarization",
        "inputText": "Zoë’s café, 5 °C",
    }


def test_a_stored_decision_is_guarded_and_can_be_restored(opened):
    [id] = (each.id for each in opened.alignments.all() if each.source == "inkwell")
    [row] = (each for each in opened.alignments.get(id)[1] if each.status == "rejected")
    decision = id, semantic.mapping_id(row), "accepted"
    refused("would-overwrite", opened.alignments.decide, *decision, by="a test")
    opened.alignments.decide(*decision, by="a test", overwrite=True)
    opened.history.restore(opened.history.read("inkwell", "papyra")[0].id, "undo", by="a test")
    assert row in opened.alignments.get(id)[1]


def test_decisions_and_their_digests_outlive_storing_and_aligning_again(hub):
    info = hub.ontologies.info("inkwell")
    assert hub.ontologies.correct_units("inkwell", info.units) == info
    decided = {each for each in hub.alignments.current("inkwell", "papyra") if each.is_decision}
    hub.alignments.align("inkwell", "papyra", model=None)
    assert len(decided) == 6 and decided <= set(hub.alignments.current("inkwell", "papyra"))


@pytest.mark.parametrize(
    ("id", "move", "state"), [("fipa-request", "agree", "agreed"), ("sign-off", "confirm", "signed")]
)
def test_a_conversation_goes_on(hub, id, move, state):
    def answer(performative):
        return hub.messages.dispatch(
            message(None, performative, sender="reader", receiver="scanner", conversation_id=id)
        )

    assert answer("propose")["problems"][0]["code"] == "protocol-violation"
    assert "id" in answer(move)
    assert hub.conversations.get(id)["state"] == state


def test_a_task_is_awarded(hub):
    task = hub.tasks.award("bidding")
    assert (task["winner"], task["bids"][0]["amount"]) == ("earmark", 120)


def test_marks_change_and_forgotten_removals_are_known(hub):
    version = hub.boards.read("jobs", "episode", agent="earmark")["version"]
    hub.boards.update("jobs", "episode", {"audioDuration": 1}, agent="earmark", if_version=version)
    marks = {each["key"]: each["content"] for each in hub.boards.changes("jobs", agent="castdeck", after="1")["marks"]}
    assert (marks["episode"], marks["removed"]) == ({"type": "transcribe", "audio_length": 60}, None)
    refused("cursor-expired", hub.boards.changes, "old", agent="scanner", after="1")


@pytest.mark.parametrize("ending", ENDINGS)
def test_an_alignment_file_says_what_its_store_does(frozen, copy, ending):
    with semantic.Hub(copy) as hub:
        stored = hub.alignments.current("inkwell", "papyra")
    assert set(semantic.load_alignment(frozen / f"alignment.{ending}")) == set(stored)


@pytest.mark.parametrize("column", ["mapping_justification", "ext_checksum"])
def test_the_first_releases_guesses_stay_guesses_without_a_column(column):
    lines = (FROZEN / "0001/alignment.sssom.tsv").read_text("utf-8").splitlines()
    table = [line.split("\t") for line in lines if not line.startswith("#")]
    at = table[0].index(column)
    kept = [line for line in lines if line.startswith("#")] + ["\t".join(row[:at] + row[at + 1 :]) for row in table]
    alignment = semantic.load_alignment("\n".join(kept).encode())
    assert [each.source_label for each in alignment if each.status == "accepted"] == ["timeout"]


def test_a_rules_file_reshapes_as_it_did(frozen, copy):
    with semantic.Hub(copy) as hub:
        confirm_demoted(hub)
        pair = hub.ontologies.get("helpdesk"), hub.ontologies.get("casefile")
        gate = semantic.Gate(
            *pair, hub.alignments.current("helpdesk", "casefile"), semantic.load_rules(frozen / "rules.yaml")
        )
    verdict = gate.check_content(TICKET | {"deadline": 1893499200, "api_key": "none"})
    assert verdict.content == CASE | {"schedule": {"deadline": "2030-01-01T12:00:00Z"}}
