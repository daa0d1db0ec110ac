"""What differs on Windows and macOS, as far as it can be tried on Linux."""

import io
import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

import semantic
from semantic import limits
from semantic._util import platforms
from semantic._util.document import Document
from semantic._util.http_server import listen
from semantic._util.phrases import command_line
from semantic.cli import main
from semantic.model import ecma_worker
from tests.serving import vendor
from tests.support import need

ROOT = Path(__file__).parents[1]


@pytest.fixture
def windows(monkeypatch):
    monkeypatch.setattr(platforms, "IS_WINDOWS", True)


def like_windows(folder, *commands):
    """Also with the encoding of Windows' pipes, and the 2 MB stack of its python.exe."""
    need(sys.platform == "linux", "Linux, to imitate Windows")
    python = [sys.executable, "-X", "warn_default_encoding", ROOT / "tests" / "like_windows.py"]
    ran = subprocess.run(
        ["sh", "-c", 'ulimit -s 1900 && exec "$@"', "sh", *python],
        input="\n".join(commands).encode(),
        cwd=folder,
        env=os.environ | {"PYTHONIOENCODING": "cp1252", "SEMANTIC_CACHE": str(folder / "cache")},
        capture_output=True,
        check=False,
    )
    assert ran.returncode == 0, (ran.returncode, ran.stderr.decode(errors="replace"))
    return ran.stdout.decode(), ran.stderr.decode()


def test_the_main_job_runs_under_windows_limits(tmp_path):
    folder = tmp_path / "Zoë 山田"
    shutil.copytree(ROOT / "examples" / "greenhouse", folder / "greenhouse")
    (folder / "acme.ttl").write_bytes(vendor("acme", "trip", "distance", "km"))
    (folder / "globex.ttl").write_bytes(vendor("globex", "trip", "distance", "m"))
    content = {"type": "trip", "distance": 5, "note": "山 → é"}
    message = {"performative": "request", "sender": "a", "receiver": "b", "content": content}
    (folder / "messages.jsonl").write_bytes(json.dumps(message, ensure_ascii=False).encode() + b"\n")
    for file in folder.rglob("*.*"):
        if file.is_file():
            file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    out, err = like_windows(
        folder,
        "load acme.ttl globex.ttl",
        "align acme globex -o 山.sssom.tsv",
        "review acme globex --alignment 山.sssom.tsv --likely --by Zoë",
        "adopt acme globex --alignment 山.sssom.tsv",
        "export acme globex --pair pair",
        "store export backup.db",
        "store import backup.db --store restored.db",
        "validate messages.jsonl --from acme --to globex --store restored.db",
        "test greenhouse",
        "demo --lexical",
    )
    assert '"distance":5000,"note":"山 → é"' in out
    assert "山.sssom.tsv" in err


def test_the_deepest_files_fit_on_a_small_stack(tmp_path):
    depth = limits.RDF_XML_DEPTH // 2 - 2
    (tmp_path / "deep.rdf").write_text(
        '<r:RDF xmlns:r="http://www.w3.org/1999/02/22-rdf-syntax-ns#" xmlns="https://example.org/">'
        f"{'<Node><next>' * depth}<Node/>{'</next></Node>' * depth}</r:RDF>"
    )
    node, schema = {}, {"type": "string"}
    for _ in range(limits.FILE_DEPTH - 4):
        node, schema = {"https://example.org/next": node}, {"not": schema}
    (tmp_path / "nodes.jsonld").write_text(json.dumps({"@context": {}, **node}))
    (tmp_path / "schema.yaml").write_text(json.dumps({"title": "a", "type": "object", "properties": {"b": schema}}))
    out, _ = like_windows(tmp_path, "load deep.rdf nodes.jsonld schema.yaml --json")
    assert [json.loads(line)["name"] for line in out.splitlines()] == ["deep", "nodes", "schema"]


def test_a_pipe_gets_no_carriage_returns(monkeypatch):
    pipe = io.TextIOWrapper(io.BytesIO(), encoding="cp1252", newline="\r\n")
    monkeypatch.setattr(sys, "stdout", pipe)
    with pytest.raises(SystemExit):
        main(["--version"])
    pipe.flush()
    assert pipe.buffer.getvalue().endswith(b"\n") and b"\r" not in pipe.buffer.getvalue()


def test_standard_input_is_taken_from_libraries_and_children():
    code = f"import os, {platforms.__name__} as p; ours = p.take_standard_input(); print(os.read(0, 9), ours.read())"
    ran = subprocess.run([sys.executable, "-c", code], input=b"order", capture_output=True, check=True)
    assert ran.stdout.split() == [b"b''", b"b'order'"]


def test_a_slow_pattern_is_stopped_without_posix_timers():
    code = "import sys, regress; from runpy import run_path; worker = run_path(sys.argv[1]); sys.platform = 'win32'"
    requests = json.dumps(["a", "", "a", 30]) + "\n" + json.dumps(["^(a+)+$", "", "a" * 60 + "!", 0.05]) + "\n"
    command = [sys.executable, "-c", f"{code}; worker['_serve']()", ecma_worker.__file__]
    ran = subprocess.run(command, input=requests.encode(), capture_output=True, check=False, timeout=60)
    assert ran.returncode == 1 and b"Timeout" in ran.stderr
    assert ecma_worker.ANSWER.unpack(ran.stdout)[0] == ecma_worker.MATCH


def test_connections_send_at_once_on_any_event_loop():
    with listen("127.0.0.1", 0) as listener, socket.create_connection(listener.getsockname()):
        connection, _ = listener.accept()
        with connection:
            assert connection.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        (r"C:\pairs\café", r"C:\pairs\café"),
        (r"C:\Ann's R&D\a.ttl", '"C:\\Ann\'s R&D\\a.ttl"'),
        ("semantic-interop[mcp]", '"semantic-interop[mcp]"'),
        ("it's $5", "'it''s $5'"),
        ("", '""'),
    ],
)
def test_hints_are_quoted_for_windows_shells(windows, word, quoted):
    assert command_line("show", word) == f"semantic show {quoted}"


def test_only_files_and_home_are_expanded_on_windows(windows, tmp_path, monkeypatch, capsys):
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("a[1]", "b"):
        (tmp_path / f"{name}.ttl").write_bytes(vendor("acme", "trip", "distance", "km"))
    for pattern, names in (("~/*.ttl", ["a[1]", "b"]), ("~/a[1].ttl", ["a[1]"])):
        with pytest.raises(SystemExit):
            main(["load", pattern, "--json"])
        assert [json.loads(line)["name"] for line in capsys.readouterr().out.splitlines()] == names
    untouched = ["$HOME", "%HOME%", "$$", "~", f"{tmp_path}/*"]
    assert platforms.with_home_expanded(untouched) == untouched


@pytest.mark.parametrize(
    ("names", "saved"),
    [
        (("Api.ttl", "api.ttl"), ("Api.ttl", "other/api.ttl")),
        (("c:v2?.ttl", "aux.ttl"), ("c%3Av2%3F.ttl", "%61ux.ttl")),
        (("a\\b.ttl", "auxiliary.ttl"), ("a%5Cb.ttl", "auxiliary.ttl")),
    ],
)
def test_a_pair_folder_can_be_checked_out_anywhere(tmp_path, names, saved):
    with semantic.Hub(tmp_path / "store.db", matching={"model": None}) as hub:
        for name, file, unit in zip(("acme", "globex"), names, ("km", "m"), strict=True):
            hub.ontologies.put(Document(file, vendor(name, "trip", "distance", unit)), name=name)
        hub.alignments.align("acme", "globex")
    with pytest.raises(SystemExit):
        main(["export", "acme", "globex", "--pair", str(tmp_path / "pair"), "--store", str(tmp_path / "store.db")])
    assert [(tmp_path / "pair" / name).read_bytes() for name in saved] == [
        vendor("acme", "trip", "distance", "km"),
        vendor("globex", "trip", "distance", "m"),
    ]
    assert semantic.load_pair(tmp_path / "pair").target.name == "globex"


def test_verifying_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "owlready2", None)
    ontology = semantic.load(vendor("acme", "trip", "distance", "km"))
    with pytest.raises(semantic.SemanticError, match=r"semantic-interop\[reasoner\]"):
        semantic.align(ontology, ontology, verify=True)
