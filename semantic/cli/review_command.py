"""`review`: confirming the rows that wait, one at a time or the likely ones together."""

from __future__ import annotations

import os
import sys
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Any

import typer

import semantic
from semantic.errors import SemanticError

from . import review_report as report
from .alignment_commands import user_name
from .gate_commands import open_messages
from .options import Lexical, Model, RulesFile, Source, Store, Target
from .output import command_line, counted, progress, tell, warn
from .review_saving import Destination, FileDestination, existing_alignment, is_stored_pair, open_review
from .workspace import Workspace, model_options

if TYPE_CHECKING:
    from semantic import Alignment, Mapping, Ontology
    from semantic.model import Concept, Json, Rules
    from semantic.review import PairView, Topic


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
    by: Annotated[
        str | None, typer.Option("--by", metavar="NAME", help="Who decides. By default, your user name.")
    ] = None,
    rules_file: RulesFile = None,
    model: Model = None,
    lexical: Lexical = False,
    store: Store = None,
) -> None:
    """Confirm the mappings that wait, an operation with its fields at a time.

    It aligns first if need be. Each decision is written at once: to -o, else to --alignment's file, else to the store.
    """
    options = model_options(model, lexical)
    _check_mode(likely, bulk, take_back, messages)
    if by is not None and not by.strip():
        raise SemanticError("bad-usage", "--by must name who decides")
    with Workspace(store) as workspace:
        ours, theirs = workspace.pair(source, target)
        topics = _topics(ours, operations, messages)
        rules, reply_rules = _rules(workspace, source, target, rules_file)
        subject = _Subject(ours, theirs, topics, rules)
        if bulk:
            existing = existing_alignment(workspace, source, target, alignment_file or output)
            report.list_bulk(subject.view(existing or semantic.Alignment()), subject.rows(existing))
            return
        before, destination = open_review(workspace, source, target, alignment_file, output, options)
        if take_back:
            after = _saved(before, before.take_back_bulk(subject.rows(before)), destination)
            report.list_taken_back(subject.view(before), after)
        elif likely:
            after = _accept_likely(subject, before, destination, by or user_name(), options)
        else:
            judged = _rejudged(subject, before, destination, options)
            after = _ask(subject, judged, destination, reply_rules=reply_rules, by=by or user_name(), **options)
    file = destination.name if isinstance(destination, FileDestination) else None
    after = replace(after, file=file)
    report.show_messages(subject.view(after), topics or [])
    waiting = report.sum_up(subject.view(after), before, subject.rows(after), topics, destination.name)
    shared = _flags("--alignment", file) + _flags("--rules", rules_file)
    shared += _flags("--store", store if _store_was_typed(store) else None)
    if waiting:
        narrowing = _flags("--operation", *operations or ()) + _flags("--messages", messages)
        tell(f"To go on: {command_line('review', source, target, *shared, *narrowing)}")
    if messages and messages != "-":
        tell(f"Next: {command_line('validate', messages, '--from', source, '--to', target, *shared)}")
    else:
        tell(f"Next: {command_line('compat', source, target, *shared, *_flags('--concept', *operations or ()))}")


@dataclass(frozen=True, slots=True)
class _Subject:
    source: Ontology
    target: Ontology
    topics: list[Topic] | None
    rules: Rules | None

    def view(self, alignment: Alignment) -> PairView:
        from semantic.review import PairView

        return PairView(self.source, self.target, alignment, self.rules)

    def rows(self, alignment: Alignment | None) -> list[Mapping]:
        from semantic.review import rows_for_topics

        if alignment is None or self.topics is None:
            return list(alignment or ())
        return rows_for_topics(self.view(alignment), self.topics)


def _check_mode(likely: bool, bulk: bool, take_back: bool, messages: str | None) -> None:
    if likely + bulk + take_back > 1:
        raise SemanticError("bad-usage", "give only one of --likely, --bulk and --take-back")
    if likely or bulk or take_back:
        return
    if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        raise SemanticError(
            "bad-usage", "review asks its questions in a terminal; without one, add --likely to accept the likely rows"
        )
    if messages == "-":
        raise SemanticError("bad-usage", "keys are read from standard input, so give --messages a file")


def _topics(source: Ontology, operations: list[str] | None, messages: str | None) -> list[Topic] | None:
    from semantic.review import topics_of

    if not operations and messages is None:
        return None
    return topics_of(source, operations or (), [] if messages is None else _contents(source, messages))


def _contents(source: Ontology, file: str) -> list[tuple[Concept, Json]]:
    from semantic.acl import read_messages
    from semantic.model import Problem

    contents = []
    alone = semantic.Gate(source, source, semantic.Alignment())
    with open_messages(file) as stream:
        for line, message in read_messages(stream, source):
            content = message.get("content") if isinstance(message, dict) else None
            name = content.get("@type", content.get("type")) if isinstance(content, dict) else None
            if len(named := source.named(name) if isinstance(name, str) else []) == 1:
                contents.append((named[0], content))
            else:
                problems = [message] if isinstance(message, Problem) else alone.check(message).problems
                warn(f"{file}, line {line} is left out: {problem}" for problem in problems[:1])
    if not contents:
        raise SemanticError("bad-usage", f"it holds no message with a concept of {source.name}", file)
    return contents


def _rules(workspace: Workspace, source: str, target: str, file: str | None) -> tuple[Rules | None, Rules | None]:
    """For calls, and for replies."""
    ours, theirs = workspace.ontology(source), workspace.ontology(target)
    rules, reply_rules = semantic.load_rules(file) if file else None, None
    if is_stored_pair(workspace, source, target):
        rules = rules or workspace.hub.rules.get(ours.name, theirs.name)
        reply_rules = workspace.hub.rules.get(theirs.name, ours.name)
    # Rules that do not fit are refused before any long work.
    semantic.Gate(ours, theirs, semantic.Alignment(), rules)
    return rules, reply_rules


def _accept_likely(
    subject: _Subject, before: Alignment, destination: Destination, by: str, options: dict[str, Any]
) -> Alignment:
    judged = _rejudged(subject, before, None, options)
    after = _saved(before, judged.accept_likely(by, subject.rows(judged)), destination)
    report.list_accepted(subject.view(after), before, subject.rows(after))
    return after


def _rejudged(
    subject: _Subject, alignment: Alignment, destination: Destination | None, options: dict[str, Any]
) -> Alignment:
    from semantic.matching import rejudge

    if not alignment.demoted:
        return alignment
    tell(f"Judging again {counted(len(alignment.demoted), 'row')} that an earlier release accepted without review.")
    with progress() as reporting:
        judged = rejudge(alignment, subject.source, subject.target, progress=reporting, **options)
    return _saved(alignment, judged, destination) if destination else judged


def _ask(subject: _Subject, alignment: Alignment, destination: Destination, **options: Any) -> Alignment:
    from semantic.review import ReviewSession

    from .review_keys import run_review

    with progress() as reporting:
        reporting("preparing", 0, 0)
        session = ReviewSession(
            subject.source,
            subject.target,
            alignment,
            save=destination.save,
            topics=subject.topics,
            rules=subject.rules,
            **options,
        )
    run_review(session, destination.name)
    return session.alignment


def _saved(before: Alignment, after: Alignment, destination: Destination) -> Alignment:
    from semantic.review import edit_between

    change = edit_between(before, after)
    if change.added or change.removed:
        destination.save(change)
    return after


def _store_was_typed(store: str | None) -> bool:
    """A URL may hold a password, so it is never repeated."""
    return bool(store) and store != os.environ.get("SEMANTIC_STORE") and "://" not in str(store)


def _flags(flag: str, *values: str | None) -> list[str]:
    return [word for value in values if value for word in (flag, value)]
