"""A pair folder that an earlier release wrote still loads, translates as it did, and is saved as it stands.

Never change a folder in frozen_pairs/. When the format gains something, add one beside it.
"""

import shutil
from pathlib import Path

import pytest

import semantic
from semantic.pair_checks.outcomes import run_example


@pytest.fixture(params=sorted(Path(__file__).with_name("frozen_pairs").iterdir()), ids=lambda folder: folder.name)
def folder(request, tmp_path):
    return shutil.copytree(request.param, tmp_path / "pair")


def test_its_examples_pass_and_its_decisions_stand(folder):
    pair = semantic.load_pair(folder)
    assert [run_example(pair, each).differences for each in pair.examples] == [(), (), ()]
    assert {row.decided_by for row in pair.alignment.decisions} == {"review-desk"}


def test_saving_it_changes_no_file(folder):
    before = {each.name: each.read_bytes() for each in folder.iterdir()}
    semantic.load_pair(folder).save(folder)
    assert {name: (folder / name).read_bytes() for name in before} == before


def test_its_rules_wait_once_a_schema_means_something_else(folder):
    if not (folder / "meanings.json").exists():
        semantic.load_pair(folder).save(folder)
    schema = folder / "casefile.yaml"
    schema.write_bytes(schema.read_bytes().replace(b"A path such as billing/refunds.", b"A number."))
    [cause] = semantic.load_pair(folder).waiting_rules
    assert "createTicket.queue changed" in cause
