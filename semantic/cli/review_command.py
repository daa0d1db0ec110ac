"""`review`: confirming the rows that wait, one at a time or the likely ones together."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated

import typer

import semantic
from semantic._util.phrases import command_line, counted
from semantic._util.yaml_lines import scalar
from semantic.errors import Code, SemanticError
from semantic.resolver import PairFiles, PairResolver, Workspace

from .gate_commands import open_messages
from .options import (
    By,
    Lexical,
    Model,
    OverwriteOthers,
    PairDirectory,
    Reason,
    RulesFile,
    SourceUnlessPair,
    Store,
    TargetUnlessPair,
    author,
    open_workspace,
    user_name,
)
from .output import progress, say, tell, warn

if TYPE_CHECKING:
    from semantic.model import Concept, Json, Ontology
    from semantic.review.destinations import Destination
    from semantic.review.rule_edits import RuleEdits
    from semantic.review.topics import Topic
    from semantic.translator import Pair

_WRITERS = "--approve, --move, --drop, --drop-unmatched and --set"


def review(
    source: SourceUnlessPair = None,
    target: TargetUnlessPair = None,
    folder: PairDirectory = None,
    alignment_file: Annotated[
        str | None,
        typer.Option("--alignment", metavar="FILE", help="The alignment to review. Without -o, it is written back."),
    ] = None,
    output: Annotated[
        str | None,
        typer.Option("--output", "-o", metavar="FILE", help="Write to this file. If it exists, resume its review."),
    ] = None,
    operations: Annotated[
        list[str] | None,
        typer.Option("--operation", metavar="NAME", help="Only this operation of SOURCE. May be repeated."),
    ] = None,
    messages: Annotated[
        str | None, typer.Option("--messages", metavar="FILE", help="Only the mappings that these messages need.")
    ] = None,
    likely: Annotated[
        bool, typer.Option("--likely", help="Accept the likely mappings in bulk, without asking.")
    ] = False,
    bulk: Annotated[bool, typer.Option("--bulk", help="List the mappings accepted in bulk.")] = False,
    take_back: Annotated[bool, typer.Option("--take-back", help="Return bulk acceptances to review.")] = False,
    by: By = None,
    reason: Reason = None,
    overwrite: OverwriteOthers = False,
    approve: Annotated[
        list[str] | None,
        typer.Option(
            "--approve", metavar="POINTER[=VALUE]", help="Write the rule drafted for this field. VALUE fills its ?."
        ),
    ] = None,
    move: Annotated[
        list[str] | None,
        typer.Option(
            "--move", metavar="FROM=TO", help="Move a field, with keys as in a=b,from_unit=kg or a,b=c,join=-."
        ),
    ] = None,
    drop: Annotated[list[str] | None, typer.Option("--drop", metavar="POINTER", help="Drop this field.")] = None,
    drop_unmatched: Annotated[
        bool, typer.Option("--drop-unmatched", help="Drop every field that has no counterpart, and list them.")
    ] = False,
    constants: Annotated[
        list[str] | None, typer.Option("--set", metavar="POINTER=VALUE", help="Set this constant for the receiver.")
    ] = None,
    reply: Annotated[bool, typer.Option("--reply", help="Write the rules for the reply instead of the call.")] = False,
    confirm_rules: Annotated[
        bool, typer.Option("--confirm-rules", help="Confirm the folder's rules that wait because a schema changed.")
    ] = False,
    rules_file: RulesFile = None,
    model: Model = None,
    lexical: Lexical = False,
    store: Store = None,
) -> None:
    """Accept or reject proposed mappings.

    It aligns first if necessary. Each decision is saved immediately: to -o, to the --alignment file, or to the store.
    With --pair it goes to the folder, and so do rules: --approve, --move, --drop, --drop-unmatched and --set write them
    without asking, and may be repeated.
    """
    from semantic.review.destinations import FileDestination, Signature, fitted_alignment, open_review, record_meanings
    from semantic.review.pair_view import PairView
    from semantic.review.rule_edits import RuleEdits
    from semantic.translator import Translator

    from . import review_report as report

    if confirm_rules:
        others = source, alignment_file, output, operations, messages, likely, bulk, take_back, rules_file, reply
        _confirm_rules(folder, alone=not any((*others, approve, move, drop, drop_unmatched, constants)))
        return
    workspace = open_workspace(store, model, lexical)
    edits = RuleEdits(approve or (), move or (), drop or (), constants or (), drop_unmatched, reply)
    _check_edits(edits, folder, output, bulk or take_back)
    _check_mode(likely, bulk, take_back, messages, asks=not edits, in_folder=bool(folder))
    if by is not None and not by.strip():
        raise SemanticError(Code.BAD_USAGE, "--by must name who decides")
    with workspace:
        files = PairFiles.load(alignment_file or (output if bulk else None), rules_file, folder=folder)
        resolver = PairResolver(workspace, source, target, files)
        file = None if bulk else files.pair.alignment.file if files.pair else output or alignment_file
        written = FileDestination(file, resolver.source, resolver.target) if file else None
        pair = resolver.with_alignment(files.alignment if folder else None)
        topics = _folder_topics(pair, operations, messages) if folder else _topics(pair.source, operations, messages)
        Translator(pair)  # Rules that do not fit are refused before any long work.
        if bulk:
            report.list_bulk(PairView(resolver.with_alignment(fitted_alignment(resolver))), topics)
            return
        sides = ["--pair", folder] if folder else [source or "", target or ""]
        if not (file or resolver.uses_store):
            remedy = f"add -o review.sssom.tsv, or first run {command_line('load', *sides)}"
            raise SemanticError(Code.BAD_USAGE, f"there is nowhere to write the decisions; {remedy}")
        signature = Signature(author(by), reason, sees_rows=not (likely or take_back), overwrite=overwrite)
        before, destination = open_review(resolver, written, signature)
        reviewer = _Reviewer(replace(pair, alignment=before), topics, destination, by, workspace)
        record_meanings(reviewer.pair, written)
        pair = reviewer.take_back() if take_back else reviewer.go_through(likely, edits)
        record_meanings(pair, written)
    view = PairView(replace(pair, alignment=replace(pair.alignment, file=file)))
    report.show_messages(view, topics or [])
    if folder and files.pair:
        warn(files.pair.waiting_rules)
        report.sum_up_folder(view, before, topics or [], folder)
        return
    waiting = report.sum_up(view, before, topics, destination.name)
    shared = _flags("--alignment", file) + _flags("--rules", rules_file)
    shared += _flags("--store", store if _store_was_typed(store) else None)
    if waiting:
        narrowing = _flags("--operation", *operations or ()) + _flags("--messages", messages)
        tell(f"To go on: {command_line('review', *sides, *shared, *narrowing)}")
    if messages and messages != "-":
        tell(f"Next: {command_line('validate', messages, '--from', sides[0], '--to', sides[1], *shared)}")
    else:
        tell(f"Next: {command_line('compat', *sides, *shared, *_flags('--concept', *operations or ()))}")


def _confirm_rules(folder: str | None, *, alone: bool) -> None:
    from semantic.review.destinations import FileDestination, record_meanings

    if folder is None or not alone:
        raise SemanticError(Code.BAD_USAGE, "--confirm-rules goes with --pair DIR alone, and covers the whole folder")
    pair = semantic.load_pair(folder)
    assert pair.alignment.file
    record_meanings(replace(pair, meanings=None), FileDestination(pair.alignment.file, pair.source, pair.target))
    for rules in filter(None, (pair.rules, pair.reply_rules)):
        for entry in (each for each in rules.entries if each.waits):
            say(f"confirmed {rules.file}, line {entry.line}: {entry.source} → {entry.target}")
    tell(f"The rules in {folder} now stand for today's {pair.source.name} and {pair.target.name}.")
    if count := sum(row.is_reopened for row in pair.alignment):
        how = command_line("review", "--pair", folder)
        warn([f"a term has changed in {counted(count, 'mapping')}, which the gate does not use until `{how}`"])


@dataclass(frozen=True, slots=True)
class _Reviewer:
    """Each way to review gives the pair as it is saved afterwards."""

    pair: Pair
    topics: list[Topic] | None
    destination: Destination
    by: str | None
    workspace: Workspace

    def take_back(self) -> Pair:
        from semantic.review.bulk import take_back
        from semantic.review.pair_view import PairView

        from .review_report import list_taken_back

        after = take_back(self.pair, self.topics, self.destination)
        list_taken_back(PairView(self.pair), after)
        return replace(self.pair, alignment=after)

    def go_through(self, likely: bool, edits: RuleEdits) -> Pair:
        from semantic.drafting.operation_rules import redrafted
        from semantic.review.rule_edits import Edited, RulesDestination

        operations = [each.operation for each in self.topics or ()]
        if edits and len(operations) != 1:
            raise SemanticError(Code.BAD_USAGE, "a rule is for one operation; name it with --operation")
        save_rules = RulesDestination(self.pair).save if self.pair.manifest else None
        pair = self._accept_likely() if likely else self.pair if edits else self._ask(save_rules)
        edited = edits.applied(pair, operations[0]) if edits else Edited(pair, [], [], [])
        if save_rules:
            save_rules(pair := redrafted(edited.pair, operations))
        for rule in edited.replaced:
            say(f"replaced  {rule}")
        for keys in edited.added:
            say(f"wrote     {scalar(keys)}")
        if edited.replaced and edits.move:
            tell("To send one field to two places, give both moves in one command.")
        warn(edited.warnings)
        return pair

    def _accept_likely(self) -> Pair:
        from semantic.review.bulk import accept_likely
        from semantic.review.pair_view import PairView

        from .review_report import list_accepted

        after = accept_likely(self.pair, self.topics, self.destination, self.by or user_name(), self.workspace)
        pair = replace(self.pair, alignment=after)
        list_accepted(PairView(pair), self.pair.alignment, self.topics)
        return pair

    def _ask(self, save_rules: Callable[[Pair], None] | None) -> Pair:
        from semantic.review.bulk import rejudged
        from semantic.review.destinations import save_edit
        from semantic.review.session import ReviewSession

        from .review_keys import run_review

        judged = save_edit(self.destination, self.pair.alignment, rejudged(self.pair, self.workspace))
        with progress() as report:
            report("preparing", 0, 0)
            session = ReviewSession(
                replace(self.pair, alignment=judged),
                by=self.by or user_name(),
                save=self.destination.save,
                topics=self.topics,
                save_rules=save_rules,
                **self.workspace.matching,
            )
        run_review(session, self.pair.alignment.pair_folder or self.destination.name)
        return session.pair


def _check_edits(edits: RuleEdits, folder: str | None, output: str | None, only_mappings: bool) -> None:
    if folder and output:
        raise SemanticError(Code.BAD_USAGE, "with --pair the decisions go to the folder; give no -o beside it")
    if edits and (folder is None or only_mappings):
        raise SemanticError(Code.BAD_USAGE, f"{_WRITERS} go with --pair DIR, and without --bulk and --take-back")
    if edits.reply and not edits:
        raise SemanticError(Code.BAD_USAGE, f"--reply goes with {_WRITERS}")


def _folder_topics(pair: Pair, operations: list[str] | None, messages: str | None) -> list[Topic]:
    """Those that are asked for, or else the folder's own."""
    from semantic.review.topics import Topic

    topics = _topics(pair.source, operations, messages) or [*map(Topic, pair.operations)]
    for topic in topics:
        if topic.operation not in pair.translator.operations:
            how = command_line("init", "--pair", pair.alignment.pair_folder or "", "--operation", topic.operation.name)
            raise SemanticError(Code.BAD_USAGE, f"{topic.operation.name} is not in the pair yet; add it with {how}")
    return topics


def _check_mode(
    likely: bool, bulk: bool, take_back: bool, messages: str | None, *, asks: bool, in_folder: bool
) -> None:
    if likely + bulk + take_back > 1:
        raise SemanticError(Code.BAD_USAGE, "give only one of --likely, --bulk and --take-back")
    if likely or bulk or take_back or not asks:
        return
    if not (sys.stdin and sys.stdin.isatty() and sys.stdout.isatty()):
        detail = "review asks its questions in a terminal; without one, add --likely to accept the likely mappings"
        for_gaps = f", or answer the GAP lines of the folder's rules files with {_WRITERS}" if in_folder else ""
        raise SemanticError(Code.BAD_USAGE, detail + for_gaps)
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


def _store_was_typed(store: str | None) -> bool:
    """A URL may hold a password, so it is never repeated."""
    return bool(store) and store != os.environ.get("SEMANTIC_STORE") and "://" not in str(store)


def _flags(flag: str, *values: str | None) -> list[str]:
    return [word for value in values if value for word in (flag, value)]
