"""A pair folder of two small schemas, in the folder in which a test runs the command."""

import json
from pathlib import Path

import semantic


def start_review(run, ours, theirs):
    """Gives a function that runs `review --pair` with some options."""
    for name, schema in (("a", ours), ("b", theirs)):
        Path(f"{name}.json").write_text(json.dumps({"title": "ship", **schema}))
    assert run("init", "a.json", "b.json", "-o", "pair", "--operation", "ship=ship", "--lexical").status == 0
    return lambda *options: run("review", "--pair", "pair", "--lexical", *options)


def delivered(content):
    return semantic.load_pair("pair").translate(content).content
