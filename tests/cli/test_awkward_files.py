"""Outputs that take nothing, and inputs whose fault is easily told wrongly."""

import json
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="this system has no device that is always full")
@pytest.mark.parametrize(("redirection", "cause"), [(">/dev/full", "No space left"), (">&-", "output is closed")])
def test_an_unwritable_standard_output_is_an_error_and_no_rejection(redirection, cause):
    command = ["sh", "-c", f'"$0" -m semantic rules-schema {redirection}', sys.executable]
    ran = subprocess.run(command, capture_output=True, text=True, check=False)
    [error] = ran.stderr.splitlines()
    assert ran.returncode == 2
    assert cause in error


@pytest.mark.parametrize(
    ("name", "text", "language"),
    [
        ("api.yaml", "openapi:\N{NO-BREAK SPACE}3.1.0\ninfo: {}\n", "YAML"),
        ("api.json", "@prefix : <https://example.org/> .\n:a :b\n", "Turtle"),
        ("api.ttl", "openapi:\N{NO-BREAK SPACE}3.1.0\ninfo: {}\n", "Turtle"),
    ],
)
def test_a_broken_first_line_is_told_in_the_language_of_the_files_name(run, name, text, language):
    Path(name).write_text(text, encoding="utf-8")
    assert f"not valid {language}" in run("load", name).err


def test_a_huge_unit_does_not_flood_the_table(run):
    Path("huge.json").write_text(json.dumps({"properties": {"size": {"type": "number", "x-unit": "m*" * 10_000}}}))
    shown = run("show", "huge.json")
    assert "m*m*…" in shown.out
    assert len(shown.out) < 1000
