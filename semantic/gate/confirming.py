"""What to tell a user whose message needs a mapping that waits for review."""

import shlex
from collections.abc import Iterable
from dataclasses import replace

from semantic.model import Alignment, Ontology, Problem

CONFIRM_IT = "confirm it"
"""Ends the detail of a problem that a review would solve. The gate then adds how."""


def how_to_confirm(source: Ontology, target: Ontology, alignment: Alignment, *options: str) -> str:
    if source.location is None or target.location is None:
        return "with `semantic review`, or in Python with alignment.accept_likely(by=...)"
    is_stored = (source.location, target.location) == (source.name, target.name)
    if alignment.file:
        options = ("--alignment", alignment.file, *options)
    elif not is_stored:
        options = ("-o", f"{source.name}-{target.name}.sssom.tsv", *options)
    return f"with `{shlex.join(['semantic', 'review', source.location, target.location, *options])}`"


def with_command(
    problems: Iterable[Problem], source: Ontology, target: Ontology, alignment: Alignment, operation: str
) -> list[Problem]:
    return [
        replace(each, detail=f"{each.detail} {how_to_confirm(source, target, alignment, '--operation', operation)}")
        if each.detail.endswith(CONFIRM_IT)
        else each
        for each in problems
    ]
