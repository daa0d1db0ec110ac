import io
import json
import shutil
import sys
from dataclasses import dataclass
from importlib.resources import files

import pytest

from semantic.cli import main


@dataclass
class Result:
    status: int
    out: str
    err: str

    @property
    def lines(self):
        return [json.loads(line) for line in self.out.splitlines()]


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """Runs the command in this process, in a folder that holds the demo's vendors and messages."""
    for vendor in ("inkwell", "papyra", "parcelhop", "velofleet"):
        shutil.copy(files("semantic._ontologies") / f"{vendor}.ttl", tmp_path)
    shutil.copy(files("semantic._data") / "demo-documents.jsonl", tmp_path / "messages.jsonl")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("COLUMNS", "80")

    def run(*arguments, stdin=""):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(stdin.encode())))
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        return Result(ended.value.code, *capsys.readouterr())

    return run
