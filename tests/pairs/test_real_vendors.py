"""The pair folders in examples/, on the vendors' published schemas."""

import shutil
from pathlib import Path

import pytest

import semantic
from semantic._util.document import read_document
from semantic._util.yaml_reader import read_yaml
from semantic.pair_checks.outcomes import run_example
from semantic.pair_files import Example
from tests.support import SHARED, need

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture(scope="module", params=["github-gitea", "openai-ollama", "resend-sendgrid"])
def pair(request, tmp_path_factory):
    need((SHARED / "data/apis").is_dir(), "the published APIs")
    root = tmp_path_factory.mktemp("examples")
    (root / "apis").symlink_to(SHARED / "data/apis")
    return semantic.load_pair(shutil.copytree(EXAMPLES / request.param, root / request.param))


def bare(content):
    """Its concept, and the content as its vendor writes it."""
    fields = dict(content)
    name = fields.pop("@type" if "@type" in fields else "type")
    return name, fields["result"] if name.endswith("_result") else fields


def example_of(pair, case):
    name, sent = bare(case["send"])
    if case["way"] == "reply":
        replies = {each.name: pair.translator.reply_gate(each) for each in pair.operations}
        name = next(operation for operation, reply in replies.items() if reply.sent.name == name)
    outcome = {"rejected": True} if case["expect"] == "reject" else {"target": bare(case["expect"])[1]}
    return Example(sent, concept=name, reply=case["way"] == "reply", name=case["name"], **outcome)


def failures(pair, examples):
    assert examples
    outcomes = (run_example(pair, each) for each in examples)
    return [f"{each.title}: {difference}" for each in outcomes for difference in each.differences]


def test_its_own_examples_pass(pair):
    assert failures(pair, pair.examples) == []


def test_calls_and_replies_arrive_as_the_vendors_document_them(pair):
    cases = read_yaml(read_document(SHARED / f"cases/calls/{pair.source.name}-{pair.target.name}.yaml"))
    assert failures(pair, [example_of(pair, each) for each in cases]) == []
