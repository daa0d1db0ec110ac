"""`validate`: a verdict for each message of a file, as it is read. `compat`: what can pass, before any traffic."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, BinaryIO

import typer

from semantic._util.phrases import counted
from semantic.errors import Code, SemanticError
from semantic.resolver import PairFiles, PairResolver, Workspace

from .ontology_commands import concepts_named
from .options import (
    AlignmentFile,
    AsJson,
    Lexical,
    Model,
    RulesFile,
    Source,
    Store,
    Target,
    open_workspace,
)
from .output import paragraph, printable, say, say_json, status_word, tell, warn

if TYPE_CHECKING:
    from semantic import Verdict
    from semantic.gate import Compatibility
    from semantic.translator import Translator


def validate(
    messages: Annotated[
        str,
        typer.Argument(metavar="MESSAGES", help="A file of JSON, JSON Lines, FIPA or KQML, or - for standard input."),
    ],
    source: Annotated[
        str, typer.Option("--from", metavar="SOURCE", help="The sender's ontology: a file or a stored name.")
    ],
    target: Annotated[
        str, typer.Option("--to", metavar="TARGET", help="The receiver's ontology: a file or a stored name.")
    ],
    alignment: AlignmentFile = None,
    rules: RulesFile = None,
    free_text: Annotated[bool, typer.Option("--free-text", help="The receiver reads requests in plain text.")] = False,
    model: Model = None,
    lexical: Lexical = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print one verdict a line, as JSON.")] = False,
    store: Store = None,
) -> None:
    """Translate or reject each message of a file."""
    from semantic._util.json_codec import write_json

    counts: Counter[str] = Counter()
    with open_messages(messages) as stream:
        with open_workspace(store, model, lexical) as workspace:
            translator = _translator(workspace, source, target, PairFiles.load(alignment, rules), free_text)
        # Whoever feeds a pipe may be waiting for each answer.
        live = not stream.seekable()
        for line, verdict in _verdicts(translator, stream):
            counts[verdict.status] += 1
            sys.stdout.write((write_json(verdict.to_dict()) if as_json else _worded(line, verdict)) + "\n")
            if live:
                sys.stdout.flush()
    sys.stdout.flush()
    if counts:
        tally = ", ".join(f"{count:,} {status}" for status, count in sorted(counts.items()))
        tell(f"{counted(counts.total(), 'message')}: {tally}.")
    else:
        warn([f"{messages} holds no messages"])
    if counts["rejected"]:
        raise typer.Exit(1)


def _translator(workspace: Workspace, source: str, target: str, files: PairFiles, free_text: bool) -> Translator:
    from semantic.translator import Translator

    translator = Translator(PairResolver(workspace, source, target, files).resolve(), free_text=free_text)
    warn(translator.calls.warnings)
    return translator


def _verdicts(translator: Translator, stream: BinaryIO) -> Iterator[tuple[int, Verdict]]:
    from semantic.acl import read_messages
    from semantic.model import Problem, Verdict

    gate = translator.calls
    for line, message in read_messages(stream, translator.pair.source):
        yield line, Verdict("rejected", problems=[message]) if isinstance(message, Problem) else gate.check(message)


def open_messages(name: str) -> AbstractContextManager[BinaryIO]:
    if name == "-" and not sys.stdin:
        raise SemanticError(Code.UNREADABLE_FILE, "standard input is closed")
    try:
        return nullcontext(sys.stdin.buffer) if name == "-" else Path(name).open("rb")
    except OSError as error:
        raise SemanticError(Code.UNREADABLE_FILE, f"it can't be read: {str(error.strerror).lower()}", name) from None


def _worded(line: int, verdict: Verdict) -> str:
    from semantic._util.json_codec import write_json

    content = f" {printable(write_json(verdict.content))}" if verdict.status == "translated" else ""
    details = (f"\n  {printable(detail)}" for detail in details_of(verdict))
    return f"line {line}: {status_word(verdict.status)}{content}{''.join(details)}"


def details_of(verdict: Verdict) -> Iterator[str]:
    for change in verdict.changes:
        yield f"{change.path}: {change.detail}" if change.path else change.detail
    yield from map(str, verdict.problems)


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
    with open_workspace(store, model, lexical) as workspace:
        wanted = [each.name for name in concepts or [] for each in concepts_named(workspace.ontology(source), name)]
        gate = _translator(workspace, source, target, PairFiles.load(alignment, rules), free_text=False).calls
    report = gate.compat(wanted or None)
    for each in report:
        if as_json:
            say_json(each.to_dict())
        else:
            _print_compatibility(each)
    counts = Counter(each.passes for each in report)
    differing = sum(bool(each.differing_defaults) for each in report)
    tally = ", ".join(f"{counts[word]:,} {word}" for word in ("always", "sometimes", "never"))
    defaults = f" Defaults differ in {differing:,}." if differing else ""
    tell(f"{counted(len(report), 'concept')}: {tally}.{defaults}")
    if any(each.blocks for each in report):
        raise typer.Exit(1)


def _print_compatibility(each: Compatibility) -> None:
    print(f"{status_word(each.passes)}{' ' * (10 - len(each.passes))}", end="")
    say(f"{each.concept} → {each.target}" if each.target else each.concept)
    for reason in (*each.reasons, *each.differing_defaults):
        paragraph(f"- {reason}", 2, 2)
    for warning in each.warnings:
        paragraph(f"- warning: {warning}", 2, 2)
