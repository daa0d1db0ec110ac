"""The real service and the real database, killed at the worst time."""

import os
from contextlib import ExitStack, suppress
from itertools import count

import pytest

import semantic
from tests.operations.traffic import PATIENCE_SECONDS, Traffic, prepare
from tests.serving import Command, eventually, trip
from tests.stores import Postgres
from tests.support import PREFIXES


@pytest.fixture
def start(tmp_path):
    """Starts a replica, which the end of the test kills."""
    numbers = count()
    with ExitStack() as running:

        def start(store, *options):
            return running.enter_context(Command(store, tmp_path / f"log-{next(numbers)}", "--lexical", *options))

        yield start


@pytest.fixture(scope="module")
def own_postgres():
    with Postgres() as server:
        import psycopg

        # So that a commit which did not wait for the disk is still in memory at the crash.
        with psycopg.connect(server.new_store(), autocommit=True) as connection:
            connection.execute("ALTER SYSTEM SET wal_writer_delay = '10s'")
            connection.execute("SELECT pg_reload_conf()")
        yield server


def kill(replica):
    replica.process.kill()
    replica.process.wait()


def test_killing_the_service_under_traffic_breaks_no_promise(store, start):
    prepare(store)
    replica = start(store)
    with Traffic([replica.url]) as traffic:
        for _ in range(2):
            traffic.flow()
            traffic.urls.clear()
            kill(replica)
            replica = start(store)
            traffic.urls.append(replica.url)
        traffic.flow()
        traffic.check_every_promise()
    assert traffic.outcomes["cut off"]


def test_a_replica_takes_over_from_one_that_is_killed(store, start):
    prepare(store)
    doomed, survivor = start(store), start(store)
    with Traffic([doomed.url, survivor.url]) as traffic:
        traffic.flow()
        traffic.urls.remove(doomed.url)
        kill(doomed)
        traffic.flow()
        traffic.check_every_promise()


def test_restarting_postgresql_under_two_replicas_breaks_no_promise(own_postgres, start):
    # With this setting a crash would lose the latest commits, so the store must overrule it.
    store = own_postgres.new_store() + "%20-csynchronous_commit%3Doff"
    prepare(store)
    replicas = [start(store), start(store)]
    with Traffic([each.url for each in replicas]) as traffic:
        for mode in ("immediate", "fast", "immediate"):
            traffic.flow()
            own_postgres.stop(mode)
            try:
                for replica in replicas:
                    answer = replica.client.post("/v1/messages", json=trip())
                    assert (answer.status_code, answer.json()["code"]) == (503, "store-unavailable")
                    assert [replica.client.get(path).status_code for path in ("/readyz", "/healthz")] == [503, 200]
            finally:
                own_postgres.start()
        traffic.flow()
        traffic.check_every_promise()
    assert replicas[0].client.get("/v1/agents/b/inbox").json()["messages"] == []


def test_replicas_hear_of_what_changed_while_they_were_cut_off(own_postgres, start):
    prepare(store := own_postgres.new_store())
    with semantic.Hub(store) as hub:
        token, secret = hub.tokens.create("a")
        http = start(store).client

        def validate(**headers):
            return http.post("/v1/messages/validate", json=trip(), headers=headers)

        assert validate(Authorization=f"Bearer {secret}").json()["status"] == "translated"
        own_postgres.stop("immediate")
        own_postgres.start()
        hub.agents.put("b", "initech")
        hub.tokens.revoke(token.id)
    assert http.post("/v1/messages", json=trip()).status_code == 422
    eventually(lambda: validate(Authorization=f"Bearer {secret}").status_code == 401)


class HeldJob:
    """An alignment that stays running, since its background file is a pipe that has not ended."""

    def __init__(self, store, start, folder):
        with semantic.Hub(store) as hub:
            for name in ("large", "larger"):
                classes = "".join(f"<urn:{name}#term{n}> a owl:Class ." for n in range(400))
                hub.ontologies.put(f"{PREFIXES}{classes}".encode(), name=name)
        (background := folder / "background.ttl").write_text(PREFIXES)
        self.replica = start(store, "--background", str(background))
        background.unlink()
        os.mkfifo(background)
        pair = {"source": "large", "target": "larger"}
        started = self.replica.client.post("/v1/alignments", json=pair, headers={"Prefer": "respond-async"})
        self.id, self.path = started.json()["id"], started.headers["location"]
        self.pipe = eventually(lambda: writing_end(background), PATIENCE_SECONDS)
        assert self.replica.client.get(self.path).json()["status"] == "running"

    def has_ended(self):
        try:
            return not self.pipe.write(b"\n")
        except BrokenPipeError:
            return True

    def check_failed(self, http):
        eventually(lambda: http.get(self.path).json()["status"] == "failed", PATIENCE_SECONDS)
        assert http.get(self.path).json()["error"]["code"] == "interrupted"
        assert http.get("/v1/alignments").json()["alignments"] == []


def writing_end(pipe):
    """None until there is a reader."""
    with suppress(OSError):
        return os.fdopen(os.open(pipe, os.O_WRONLY | os.O_NONBLOCK), "wb", buffering=0)


def test_a_job_dies_with_the_service_and_reads_as_failed_after_a_restart(store, start, tmp_path):
    job = HeldJob(store, start, tmp_path)
    with job.pipe:
        kill(job.replica)
        eventually(job.has_ended)
    job.check_failed(start(store).client)


def test_a_job_whose_database_crashes_is_not_left_running(own_postgres, start, tmp_path):
    job = HeldJob(store := own_postgres.new_store(), start, tmp_path)
    with job.pipe:
        own_postgres.stop("immediate")
        own_postgres.start()
        job.check_failed(job.replica.client)
        job.pipe.write(f"{PREFIXES} <urn:background#term> a owl:Class .".encode())
    # Its worker lives on, and must not make current an alignment that was said to have failed.
    with semantic.Hub(store) as hub:
        eventually(lambda: hub.jobs._read(job.id).status != "running", PATIENCE_SECONDS)
    job.check_failed(job.replica.client)
