import socket
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import semantic
from semantic.cli import main
from tests.serving import Command, eventually, populate, serving, trip


@pytest.fixture
def run(capsys):
    def run(*arguments):
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        return ended.value.code, *capsys.readouterr()

    return run


def test_serving_off_loopback_needs_a_token(run, monkeypatch):
    monkeypatch.setenv("SEMANTIC_TOKEN", " ")
    status, _out, errors = run("serve", "--host", "0.0.0.0")
    assert status == 2 and "SEMANTIC_TOKEN" in errors and "--no-auth" in errors


def test_a_port_in_use_is_a_plain_error(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        status, _out, errors = run("serve", "--port", taken.getsockname()[1])
    assert status == 2 and "already in use" in errors


def test_stopping_answers_those_who_wait_and_the_log_keeps_no_secret(tmp_path):
    store = str(tmp_path / "store.db")
    with semantic.Hub(store) as hub:
        populate(hub)
    with (
        Command(store, tmp_path / "log", "--access-log", token="admin-secret") as service,
        ThreadPoolExecutor() as pool,
    ):
        secret = service.client.post("/v1/agents/a/tokens").json()["token"]
        for message in (trip("confidential"), trip(x_note="confidential"), {"confidential": 1}):
            service.client.post("/v1/messages", json=message, headers={"Authorization": f"Bearer {secret}"})
        waiting = pool.submit(service.client.get, "/v1/agents/c/inbox?wait=60")
        time.sleep(0.5)
        service.process.terminate()
        assert waiting.result(15).json()["messages"] == []
        assert service.process.wait(15) == 0
        assert [each["status"] for each in service.events() if each.get("agent") == "a"] == [422, 202, 422]
        assert len(service.events()) == len((log := (tmp_path / "log").read_text()).splitlines())
    assert not any(word in log for word in ("confidential", "admin-secret", secret))


def test_a_job_cut_off_by_a_crash_is_not_left_running(hub, store, tmp_path):
    for name in ("large", "larger"):
        classes = (f"<urn:{name}#term{n}> a <http://www.w3.org/2002/07/owl#Class> ." for n in range(1500))
        hub.ontologies.put("\n".join(classes).encode(), name=name)
    with Command(store, tmp_path / "log", "--lexical") as crashing, serving(store) as replica:
        pair = {"source": "large", "target": "larger"}
        job = crashing.client.post("/v1/alignments", json=pair, headers={"Prefer": "respond-async"}).headers["location"]
        assert replica.get(job).json()["status"] in ("queued", "running")
        crashing.process.kill()
        eventually(lambda: replica.get(job).json()["status"] == "failed")
        assert replica.get(job).json()["error"]["code"] == "interrupted"


def test_tokens_from_the_command_line(run, hub, store):
    status, secret, _errors = run("token", "create", "new", "--ontology", "acme", "--store", store)
    [token] = hub.tokens.all()
    assert (status, [each.name for each in hub.gate_cache.snapshot().tokens.values()]) == (0, ["new"])
    listed = run("token", "list", "--store", store)[1]
    assert token.id in listed and secret.strip() not in listed
    assert run("token", "revoke", token.id, "--store", store)[0] == 0
    assert hub.gate_cache.snapshot().tokens == {}
    assert run("token", "create", "nobody", "--store", store)[0] == 2


def test_export_and_import_from_the_command_line(run, hub, store, tmp_path):
    hub.messages.dispatch(trip())
    assert run("store", "export", tmp_path / "export")[0] == 2
    assert run("store", "export", tmp_path / "export", "--store", store)[0] == 0
    assert "3 agents, 1 message" in run("store", "import", tmp_path / "export")[2]
    with semantic.Hub() as copy:
        assert copy.inboxes.read("b") == hub.inboxes.read("b")
