"""Follows the README and docs/joining-apis.md: each command runs, and prints the lines that are shown."""

import re
import shlex
import shutil

from tests.test_docs import FENCED, ROOT


def is_shown(line, output):
    """An ellipsis stands for the rest of a line, and the terminal may wrap it anywhere."""
    return " ".join(line.partition("…")[0].split()) in " ".join(output.split())


def follow(run, block):
    """Runs a block's commands, and yields the name and exit status of each."""
    for command, shown in re.findall(r"^\$ semantic (.*)\n((?:[^$].*\n)*)", block, re.MULTILINE):
        result = run(*shlex.split(command, comments=True))
        assert [line for line in shown.splitlines() if not is_shown(line, result.out)] == [], result
        yield command.split()[0], result.status


def test_the_readme_aligns_confirms_and_validates(run, tmp_path):
    for folder in ("data", "ontologies"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    blocks = FENCED.findall((ROOT / "README.md").read_text("utf-8"))
    [session] = (block for language, block in blocks if language == "console")
    assert list(follow(run, session)) == [("load", 0), ("align", 0), ("review", 0), ("validate", 1)]


def test_from_two_schemas_to_a_tested_pair(run, tmp_path):
    shutil.copytree(ROOT / "examples/joining", tmp_path, dirs_exist_ok=True)
    folder, statuses = tmp_path / "pair", []
    for language, block in FENCED.findall((ROOT / "docs/joining-apis.md").read_text("utf-8")):
        if language == "json":
            (folder / "examples.jsonl").write_text(block, "utf-8")
        elif "corrections:" in block:
            manifest = (folder / "pair.yaml").read_text("utf-8")
            (folder / "pair.yaml").write_text(manifest.replace("operations:", block + "operations:"), "utf-8")
        elif language == "yaml":
            rules = (folder / "rules.yaml").read_text("utf-8")
            assert [line for line in block.splitlines() if not is_shown(line, rules)] == []
        statuses += follow(run, block)
    assert [each for each in statuses if each[1]] == [("test", 1), ("diff", 1)]
