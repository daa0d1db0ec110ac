"""`compat`: what can pass, before any traffic."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, Annotated

import typer

from .options import AlignmentFile, AsJson, Lexical, Model, RulesFile, Source, Store, Target
from .output import counted, paragraph, say, say_json, status_word, tell
from .showing import concepts_named
from .validating import worded_problem
from .workspace import Workspace

if TYPE_CHECKING:
    from semantic.gate import Compatibility


def compat(
    source: Source,
    target: Target,
    alignment: AlignmentFile = None,
    rules: RulesFile = None,
    concepts: Annotated[
        list[str] | None,
        typer.Option("--concept", metavar="NAME", help="Report on this concept of SOURCE alone. May be repeated."),
    ] = None,
    model: Model = None,
    lexical: Lexical = False,
    as_json: AsJson = False,
    store: Store = None,
) -> None:
    """Say which concepts pass always, sometimes or never, and why.

    The exit status is 1 where a concept can never pass, or the two sides' defaults differ.
    """
    with Workspace(store) as workspace:
        wanted = [each.name for name in concepts or [] for each in concepts_named(workspace.ontology(source), name)]
        gate = workspace.gate(source, target, alignment, rules, model=model, lexical=lexical)
    report = gate.compat(wanted or None)
    for each in report:
        if as_json:
            say_json(each.to_dict())
        else:
            _print(each)
    counts = Counter(each.passes for each in report)
    differing = sum(bool(each.differing_defaults) for each in report)
    tally = ", ".join(f"{counts[word]:,} {word}" for word in ("always", "sometimes", "never"))
    tell(f"{counted(len(report), 'concept')}: {tally}." + f" Defaults differ in {differing:,}." * bool(differing))
    if any(each.blocks for each in report):
        raise typer.Exit(1)


def _print(each: Compatibility) -> None:
    print(f"{status_word(each.passes)}{' ' * (10 - len(each.passes))}", end="")
    say(f"{each.concept} → {each.target}" if each.target else each.concept)
    for reason in (*each.reasons, *each.differing_defaults):
        paragraph(f"- {worded_problem(reason)}", 2, 2)
    for warning in each.warnings:
        paragraph(f"- warning: {worded_problem(warning)}", 2, 2)
