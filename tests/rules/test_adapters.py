"""The language says what real adapters do: rules alone, with no schemas, give the messages that those wrote."""

import json
from pathlib import Path

import pytest

import semantic
from semantic.pair_checks.outcomes import differences_between
from semantic.pair_files.schemaless import schemaless
from tests.support import SHARED, need

ADAPTERS = sorted((Path(__file__).parent / "adapters").glob("*.yaml"))


@pytest.mark.parametrize("rules", ADAPTERS, ids=[each.stem for each in ADAPTERS])
def test_rules_reproduce_every_message_of_an_adapter(rules):
    path = SHARED / "cases" / "examples" / f"{rules.stem}.jsonl"
    need(path.exists(), "the shared examples")
    examples = list(map(json.loads, path.read_text(encoding="utf-8").splitlines()))
    pair = semantic.Pair(schemaless("ours"), schemaless("theirs"), semantic.Alignment(), semantic.load_rules(rules))
    assert len(examples) == 150
    for line, example in enumerate(examples, 1):
        verdict = pair.translate(example["source"])
        assert not verdict.problems, line
        assert not list(differences_between(example["target"], verdict.content)), line
