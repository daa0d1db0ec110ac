import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from hypothesis import given
from hypothesis import strategies as st
from sqlalchemy import bindparam, insert, inspect, select, text, update

import semantic
from semantic.service.messaging import inboxes
from semantic.store import Store, migrations, read_among, store_exists, tables, write_each
from semantic.store.columns import AnyText
from tests.serving import populate, trip
from tests.support import refused


def test_a_new_store_is_at_the_latest_revision(store):
    assert ScriptDirectory(str(migrations.SCRIPTS)).get_current_head() == migrations.HEAD
    with semantic.Hub(store) as hub, hub.store.read() as connection:
        context = MigrationContext.configure(connection, opts={"version_table": migrations.version.name})
        assert context.get_current_revision() == migrations.HEAD
        assert compare_metadata(context, tables.metadata) == []


@pytest.fixture
def next_release(tmp_path, monkeypatch):
    """Makes this release one with a further revision."""

    def release(upgrade):
        scripts = shutil.copytree(migrations.SCRIPTS, tmp_path / "scripts")
        header = f"from alembic import op\nrevision = '9000'\ndown_revision = '{migrations.HEAD}'\n"
        (scripts / "versions/9000_next.py").write_text(f"{header}def upgrade():\n    {upgrade}\n")
        monkeypatch.setattr(migrations, "SCRIPTS", scripts)
        monkeypatch.setattr(migrations, "HEAD", "9000")

    return release


def test_an_older_store_is_migrated_with_its_messages(hub, store, next_release):
    hub.messages.dispatch(trip())
    next_release("op.execute('CREATE TABLE later (x INTEGER)')")
    with semantic.Hub(store) as upgraded, upgraded.store.read() as connection:
        assert "later" in inspect(connection).get_table_names()
        assert connection.scalar(select(migrations.version)) == "9000"
        assert len(upgraded.inboxes.read("b")) == 1


def test_a_migration_that_fails_leaves_no_trace(hub, store, next_release):
    next_release("op.execute('CREATE TABLE later (x INTEGER)'); op.execute('SELECT * FROM absent')")
    refused("store-unavailable", semantic.Hub, store)
    with hub.store.read() as connection:
        assert "later" not in inspect(connection).get_table_names()


def test_a_newer_store_is_refused(hub, store):
    with hub.store.write() as transaction:
        transaction.execute(update(migrations.version), {"version_num": "9999"})
    assert "newer release" in refused("newer-store", semantic.Hub, store).detail


def test_another_programs_database_is_refused(hub, store):
    with hub.store.write() as transaction:
        transaction.execute(update(migrations.version), {"version_num": "0000"})
    refused("foreign-store", semantic.Hub, store)
    with hub.store.write() as transaction:
        transaction.execute(text(f"DROP TABLE {migrations.version.name}"))
    refused("foreign-store", semantic.Hub, store)


@pytest.mark.parametrize(
    ("script", "code"),
    [
        ("CREATE TABLE recipes (name)", "foreign-store"),
        ("CREATE TABLE semantic_version (version_num); INSERT INTO semantic_version VALUES ('9999')", "newer-store"),
    ],
)
def test_a_refused_file_is_untouched(tmp_path, script, code):
    path = tmp_path / "theirs.db"
    sqlite3.connect(path).executescript(script).connection.close()
    before = path.read_bytes()
    refused(code, semantic.Hub, path)
    assert path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [path]


def test_what_is_no_store_gives_a_plain_error(tmp_path):
    (tmp_path / "notes.txt").write_text("not a database, but long enough to be read as one" * 10)
    refused("store-unavailable", semantic.Hub, tmp_path / "notes.txt")
    refused("store-unavailable", semantic.Hub, tmp_path / "notes.txt" / "store.db")
    refused("store-unavailable", semantic.Hub, tmp_path)
    for location in ("mysql://localhost/x", "sqlite://", ":memory:", "postgresql://localhost:port/x"):
        refused("bad-store", semantic.Hub, location)


def test_an_error_does_not_show_the_password(postgres):
    url = f"postgresql://nobody:hunter2@127.0.0.1:{postgres.port}/postgres"
    assert "hunter2" not in str(refused("store-unavailable", semantic.Hub, url))


def test_asking_whether_a_store_exists_makes_none(tmp_path):
    path = tmp_path / "folder" / "store.db"
    assert not store_exists(path) and not path.parent.exists()
    semantic.Hub(f"sqlite:///{path}").close()
    assert store_exists(path)


def test_many_may_open_a_new_store_at_once(store):
    with ThreadPoolExecutor(6) as pool:
        stores = list(pool.map(Store, [store] * 6))
    with stores[0].read() as connection:
        assert len(connection.execute(select(tables.counters)).all()) == 1
    for each in stores:
        each.close()


def test_commits_wait_for_the_disk(hub, store):
    with hub.store.read() as connection:
        if store.startswith("postgresql"):
            assert connection.scalar(text("SHOW synchronous_commit")) == "on"
        else:
            assert connection.scalar(text("PRAGMA synchronous")) == 2
            assert connection.scalar(text("PRAGMA journal_mode")) == "wal"


def test_an_inbox_is_read_by_its_index_beside_a_long_history_and_anothers_backlog(hub, store):
    states = ({"receiver": "a", "acknowledged_at": "then"}, {"receiver": "b", "acknowledged_at": None})
    rows = [{"message": n, "envelope": "{}", "bytes": 2, "tokens": 0, **states[n % 2]} for n in range(4000)]
    with hub.store.write() as transaction:
        transaction.execute(insert(tables.deliveries), rows)
        transaction.execute(text("ANALYZE deliveries"))
        query = inboxes._SIZES.params(agent="a", after=0, limit=11)
        query = query.compile(transaction.connection, compile_kwargs={"literal_binds": True})
        explain = "EXPLAIN" if store.startswith("postgresql") else "EXPLAIN QUERY PLAN"
        assert "inboxes" in str(transaction.execute(text(f"{explain} {query}")).all())


@given(st.text(st.characters(codec=None) | st.sampled_from("\\0\0\ud800d8")))
def test_any_text_can_be_stored(value):
    stored = AnyText().process_bind_param(value, None)
    assert b"\0" not in stored.encode()
    assert AnyText().process_result_value(stored, None) == value


def test_a_prepared_statement_stores_and_finds_what_an_ordinary_one_does(store):
    table = tables.conversations
    ids = ["plain", "100%", "%s ?", "back\\slash \\0041", "nul\0", "half \ud800", "é", "", "it's"]
    rows = [
        {"id": id, "state": {"by": id}, "finished": n % 2 == 0, "last_message": 2**60 + n, "at": "now"}
        for n, id in enumerate(ids)
    ]
    query = select(table).where(table.c.id.in_(bindparam("ids", expanding=True))).order_by(table.c.last_message)
    with closing(Store(store)) as opened, opened.write() as transaction:
        write_each(transaction.connection, insert(table), rows)
        assert transaction.execute(query, {"ids": ids}).mappings().all() == rows
        for count in range(len(ids) + 1):
            found = read_among(transaction.connection, query, ids=ids[:count])
            assert repr(found) == repr([tuple(row.values()) for row in rows[:count]])
        assert read_among(transaction.connection, query, ids=["unknown"]) == []
        refused("bad-argument", read_among, transaction.connection, query, ids=[5])


def everything(hub):
    with hub.store.read() as connection:
        kept = (table for table in tables.metadata.sorted_tables if table is not tables.counters)
        return {table.name: set(map(repr, connection.execute(select(table)))) for table in kept}


def test_an_export_moves_everything_between_the_kinds_of_store(hub, postgres, tmp_path):
    hub.tokens.create("a")
    first = hub.messages.dispatch(trip(conversation_id="c\0", protocol="fipa-request"), key="k")
    hub.messages.dispatch(trip("8 kg"))
    assert hub.export_to(tmp_path / "export")["messages"] == 1
    exported = (tmp_path / "export").read_bytes()
    for location in (tmp_path / "copy.db", postgres.new_store()):
        with semantic.Hub(location) as copy:
            copy.import_from(tmp_path / "export")
            assert everything(copy) == everything(hub)
            assert copy.messages.dispatch(trip(conversation_id="c\0", protocol="fipa-request"), key="k") == first
            assert copy.messages.dispatch(trip())["id"] > first["id"]
            refused("store-not-empty", copy.import_from, tmp_path / "export")
    assert (tmp_path / "export").read_bytes() == exported
    refused("unwritable-file", hub.export_to, tmp_path / "export")


def test_a_damaged_export_imports_nothing(tmp_path):
    with semantic.Hub(tmp_path / "old.db") as hub, semantic.Hub(tmp_path / "new.db") as new:
        populate(hub)
        hub.export_to(tmp_path / "whole")
        whole = (tmp_path / "whole").read_bytes()
        for name, data in {"cut": whole[: len(whole) // 2], "empty": b"", "text": b"{}"}.items():
            (tmp_path / name).write_bytes(data)
        for name in ("cut", "empty", "text", "absent", "old.db"):
            with pytest.raises(semantic.SemanticError) as caught:
                new.import_from(tmp_path / name)
            assert Path(caught.value.file).name == name
        assert new.ontologies.all() == []
