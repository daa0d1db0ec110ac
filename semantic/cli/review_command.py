"""`review`: confirming the rows that wait, one at a time or the likely ones together."""

from __future__ import annotations

import os
import sys
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

import typer

import semantic
from semantic._util.phrases import command_line
from semantic.errors import Code, SemanticError
from semantic.resolver import PairFiles, PairResolver, Workspace

from .gate_commands import open_messages
from .options import (
    By,
    Lexical,
    Model,
    OverwriteOthers,
    Reason,
    RulesFile,
    Source,
    Store,
    Target,
    author,
    open_workspace,
    user_name,
)
from .output import progress, tell, warn

if TYPE_CHECKING:
    from semantic.model import Alignment, Concept, Json, Ontology
    from semantic.review.destinations import Destination
    from semantic.review.topics import Topic
    from semantic.translator import Pair


def review(
    source: Source,
    target: Target,
    alignment_file: Annotated[
        str | None,
        typer.Option("--alignment", metavar="FILE", help="The alignment to review. Without -o, it is written back."),
    ] = None,
    output: Annotated[
        str | None,
        typer.Option("--output", "-o", metavar="FILE", help="Write here. A file that exists is gone on with."),
    ] = None,
    operations: Annotated[
        list[str] | None,
        typer.Option("--operation", metavar="NAME", help="Only this operation of SOURCE. May be repeated."),
    ] = None,
    messages: Annotated[
        str | None, typer.Option("--messages", metavar="FILE", help="Only the rows that these messages need.")
    ] = None,
    likely: Annotated[bool, typer.Option("--likely", help="Ask nothing: accept the likely rows, in bulk.")] = False,
    bulk: Annotated[bool, typer.Option("--bulk", help="List the rows that were accepted in bulk.")] = False,
    take_back: Annotated[bool, typer.Option("--take-back", help="Let the rows accepted in bulk wait again.")] = False,
    by: By = None,
    reason: Reason = None,
    overwrite: OverwriteOthers = False,
    rules_file: RulesFile = None,
    model: Model = None,
    lexical: Lexical = False,
    store: Store = None,
) -> None:
    """Confirm the mappings that wait, an operation with its fields at a time.

    It aligns first if need be. Each decision is written at once: to -o, else to --alignment's file, else to the store.
    """
    from semantic.review import bulk as in_bulk
    from semantic.review.destinations import FileDestination, Signature, fitted_alignment, open_review, save_edit
    from semantic.review.pair_view import PairView
    from semantic.translator import Translator

    from . import review_report as report

    workspace = open_workspace(store, model, lexical)
    _check_mode(likely, bulk, take_back, messages)
    if by is not None and not by.strip():
        raise SemanticError(Code.BAD_USAGE, "--by must name who decides")
    file = None if bulk else output or alignment_file
    with workspace:
        written = FileDestination(file, workspace.ontology(source), workspace.ontology(target)) if file else None
        files = PairFiles.load(alignment_file or (output if bulk else None), rules_file)
        resolver = PairResolver(workspace, source, target, files)
        topics, pair = _topics(resolver.source, operations, messages), resolver.with_alignment(None)
        Translator(pair)  # Rules that do not fit are refused before any long work.
        if bulk:
            report.list_bulk(PairView(resolver.with_alignment(fitted_alignment(resolver))), topics)
            return
        if not (file or resolver.uses_store):
            remedy = f"add -o review.sssom.tsv, or first run {command_line('load', source, target)}"
            raise SemanticError(Code.BAD_USAGE, f"there is nowhere to write the decisions; {remedy}")
        signature = Signature(author(by), reason, sees_rows=not (likely or take_back), overwrite=overwrite)
        before, destination = open_review(resolver, written, signature)
        pair = replace(pair, alignment=before)
        if take_back:
            after = in_bulk.take_back(pair, topics, destination)
            report.list_taken_back(PairView(pair), after)
        elif likely:
            after = in_bulk.accept_likely(pair, topics, destination, by or user_name(), workspace)
            report.list_accepted(PairView(replace(pair, alignment=after)), before, topics)
        else:
            judged = save_edit(destination, before, in_bulk.rejudged(pair, workspace))
            after = _ask(replace(pair, alignment=judged), topics, destination, by or user_name(), workspace)
    view = PairView(replace(pair, alignment=replace(after, file=file)))
    report.show_messages(view, topics or [])
    waiting = report.sum_up(view, before, topics, destination.name)
    shared = _flags("--alignment", file) + _flags("--rules", rules_file)
    shared += _flags("--store", store if _store_was_typed(store) else None)
    if waiting:
        narrowing = _flags("--operation", *operations or ()) + _flags("--messages", messages)
        tell(f"To go on: {command_line('review', source, target, *shared, *narrowing)}")
    if messages and messages != "-":
        tell(f"Next: {command_line('validate', messages, '--from', source, '--to', target, *shared)}")
    else:
        tell(f"Next: {command_line('compat', source, target, *shared, *_flags('--concept', *operations or ()))}")


def _check_mode(likely: bool, bulk: bool, take_back: bool, messages: str | None) -> None:
    if likely + bulk + take_back > 1:
        raise SemanticError(Code.BAD_USAGE, "give only one of --likely, --bulk and --take-back")
    if likely or bulk or take_back:
        return
    if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        raise SemanticError(
            Code.BAD_USAGE,
            "review asks its questions in a terminal; without one, add --likely to accept the likely rows",
        )
    if messages == "-":
        raise SemanticError(Code.BAD_USAGE, "keys are read from standard input, so give --messages a file")


def _topics(source: Ontology, operations: list[str] | None, messages: str | None) -> list[Topic] | None:
    from semantic.review.topics import topics_of

    if not operations and messages is None:
        return None
    return topics_of(source, operations or (), [] if messages is None else _contents(source, messages))


def _contents(source: Ontology, file: str) -> list[tuple[Concept, Json]]:
    from semantic.acl import read_messages
    from semantic.model import Problem
    from semantic.model.content import type_in

    contents = []
    alone = semantic.Gate(source, source, semantic.Alignment())
    with open_messages(file) as stream:
        for line, message in read_messages(stream, source):
            content = message.get("content") if isinstance(message, dict) else None
            name = type_in(content)
            if len(named := source.named(name) if isinstance(name, str) else []) == 1:
                contents.append((named[0], content))
            else:
                problems = [message] if isinstance(message, Problem) else alone.check(message).problems
                warn(f"{file}, line {line} is left out: {problem}" for problem in problems[:1])
    if not contents:
        raise SemanticError(Code.BAD_USAGE, f"it holds no message with a concept of {source.name}", file)
    return contents


def _ask(pair: Pair, topics: list[Topic] | None, destination: Destination, by: str, workspace: Workspace) -> Alignment:
    from semantic.review.session import ReviewSession

    from .review_keys import run_review

    with progress() as report:
        report("preparing", 0, 0)
        session = ReviewSession(pair, by=by, save=destination.save, topics=topics, **workspace.matching)
    run_review(session, destination.name)
    return session.alignment


def _store_was_typed(store: str | None) -> bool:
    """A URL may hold a password, so it is never repeated."""
    return bool(store) and store != os.environ.get("SEMANTIC_STORE") and "://" not in str(store)


def _flags(flag: str, *values: str | None) -> list[str]:
    return [word for value in values if value for word in (flag, value)]
