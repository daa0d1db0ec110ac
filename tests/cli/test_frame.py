import os
import subprocess
import sys
from importlib.metadata import version
from pathlib import Path

COMMAND = [sys.executable, "-m", "semantic"]


def imported_by(*arguments):
    script = "import atexit, sys, semantic.cli; atexit.register(lambda: print(*sys.modules)); semantic.cli.main()"
    done = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True, text=True, check=True)
    return set(done.stdout.splitlines()[-1].split())


def test_help_imports_nothing_heavy():
    imported = imported_by("--help")
    assert "typer" in imported
    assert not imported & {"fastapi", "mcp", "numpy", "pint", "pyoxigraph", "rdflib", "rich", "sqlalchemy"}


UNUSED_BY_LOAD = """
    alembic fastapi filelock numpy pint pydantic rdflib regex rich sqlalchemy.dialects.postgresql yaml
    semantic.acl semantic.gate semantic.matching semantic.ontology.export semantic.ontology.schemas semantic.responses
    semantic.rules semantic.service.hub semantic.units.guessing semantic.units.ucum semantic.model.text_formats
"""


def test_loading_a_small_file_imports_only_what_it_uses(run):
    """The first run leaves the units' definitions in the cache. The second makes a store, and the third opens it."""
    assert run("load", "inkwell.ttl").status == 0
    for name in ("one", "other"):
        imported = imported_by("load", "inkwell.ttl", "--name", name, "--store", "new.db")
        assert "pyoxigraph" in imported
        assert not imported & set(UNUSED_BY_LOAD.split())


def test_version(run):
    assert run("--version").out == f"semantic {version('semantic-interop')}\n"


def test_bad_usage_and_bad_files_are_status_2_on_standard_error(run):
    for arguments in (["align", "inkwell.ttl"], ["nonsense"], ["show", "absent.ttl"], ["show", "."]):
        result = run(*arguments)
        assert (result.status, result.out) == (2, "")
        assert "rror" in result.err


def test_the_store_may_be_named_before_or_after_the_command(run):
    run("load", "inkwell.ttl", "--store", "own.db")
    assert not run("list").out
    assert "inkwell" in run("--store", "own.db", "list").out


def test_a_closed_pipe_is_quiet(run):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([*COMMAND, "show", "papyra.ttl"], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert done.stderr == b""


def test_a_label_is_no_markup_and_commands_no_terminal(run):
    Path("odd.json").write_text(
        r'{"title": "[red]x[/b]", "description": "\u001b[2J", "type": "object", "properties": {"\u001b]0;y": {}}}'
    )
    result = run("show", "odd.json")
    assert "[red]x[/b]" in result.out
    assert r"\x1b[2J" in result.out
    assert "\x1b" not in result.out + result.err


def test_the_demo_computes_its_three_promises_and_stores_nothing(run):
    result = run("demo")
    text = " ".join(result.out.split())
    assert result.status == 0
    assert 'arrives as {"type": "text-extraction"' in text
    assert '"distance": 5000' in text
    assert "unit-mismatch at /width" in text
    assert "voxbatch 90 s awarded earmark 120 s rejected" in text
    assert max(map(len, result.out.splitlines())) <= 80
    assert not Path(os.environ["SEMANTIC_STORE"]).exists()
