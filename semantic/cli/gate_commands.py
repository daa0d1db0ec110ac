"""`validate`: a verdict for each message of a file, as it is read. `compat`: what can pass, before any traffic."""

from __future__ import annotations

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, BinaryIO

import typer

from semantic._util.phrases import counted
from semantic.errors import Code, SemanticError
from semantic.resolver import PairFiles, PairResolver

from .matrix_report import is_any_blocked, print_matrix
from .ontology_commands import concepts_named
from .options import (
    AlignmentFile,
    AsJson,
    Lexical,
    Model,
    PairDirectory,
    RulesFile,
    SourceUnlessPair,
    Store,
    TargetUnlessPair,
    existing_hub,
    files_to_translate_with,
    open_workspace,
)
from .output import paragraph, printable, say, say_json, status_word, tell, warn

if TYPE_CHECKING:
    from semantic import Verdict
    from semantic.gate import Compatibility
    from semantic.model import Json
    from semantic.translator import Pair, Translator


def validate(
    messages: Annotated[
        str,
        typer.Argument(metavar="MESSAGES", help="A file of JSON, JSON Lines, FIPA or KQML, or - for standard input."),
    ],
    source: Annotated[
        str | None, typer.Option("--from", metavar="SOURCE", help="The sender's ontology: a file or a stored name.")
    ] = None,
    target: Annotated[
        str | None, typer.Option("--to", metavar="TARGET", help="The receiver's ontology: a file or a stored name.")
    ] = None,
    folder: PairDirectory = None,
    concept: Annotated[
        str | None,
        typer.Option("--concept", metavar="NAME", help="The messages are this operation's content, with no envelope."),
    ] = None,
    reply: Annotated[
        bool, typer.Option("--reply", help="The messages are the target's replies to that operation.")
    ] = False,
    request: Annotated[
        str | None, typer.Option("--request", metavar="FILE", help="The call that they answer, if rules read it.")
    ] = None,
    status: Annotated[
        int | None, typer.Option("--status", metavar="CODE", min=100, max=599, help="The replies' HTTP status.")
    ] = None,
    alignment: AlignmentFile = None,
    rules: RulesFile = None,
    free_text: Annotated[bool, typer.Option("--free-text", help="The receiver reads requests in plain text.")] = False,
    model: Model = None,
    lexical: Lexical = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print one verdict a line, as JSON.")] = False,
    store: Store = None,
) -> None:
    """Translate or reject each message of a file.

    Each is answered as soon as it is read, so this works in a pipe. An unreadable message is rejected too.
    """
    from semantic._util.json_codec import write_json

    if (request or status) and not reply:
        raise SemanticError(Code.BAD_USAGE, "--request and --status describe a reply; add --reply")
    if reply and rules:
        raise SemanticError(Code.BAD_USAGE, "--rules gives the rules for calls; check replies with --pair DIR")
    call = _read_call(request) if request else None
    counts: Counter[str] = Counter()
    with open_messages(messages) as stream:
        with open_workspace(store, model, lexical) as workspace:
            files = files_to_translate_with(alignment, rules, None, folder)
            translator = _translator(PairResolver(workspace, source, target, files), free_text)
        # Whoever feeds a pipe may be waiting for each answer.
        live = not stream.seekable()
        if reply:
            verdicts = _reply_verdicts(translator.pair, stream, concept, call, status)
        else:
            verdicts = _verdicts(translator, stream, concept)
        for line, verdict in verdicts:
            counts[verdict.status] += 1
            sys.stdout.write((write_json(verdict.to_dict()) if as_json else _worded(line, verdict)) + "\n")
            if live:
                sys.stdout.flush()
    sys.stdout.flush()
    if counts:
        tally = ", ".join(f"{count:,} {word}" for word, count in sorted(counts.items()))
        tell(f"{counted(counts.total(), 'message')}: {tally}.")
    else:
        warn([f"{messages} holds no messages"])
    if counts["rejected"]:
        raise typer.Exit(1)


def _translator(resolver: PairResolver, free_text: bool) -> Translator:
    from semantic.translator import Translator

    translator = Translator(resolver.resolve(), free_text=free_text)
    warn(translator.calls.warnings)
    return translator


def _verdicts(translator: Translator, stream: BinaryIO, concept: str | None) -> Iterator[tuple[int, Verdict]]:
    from semantic.acl import read_messages
    from semantic.model import Problem, Verdict

    pair = translator.pair
    if concept is not None:
        pair.operation(concept)
    for line, message in read_messages(stream, pair.source):
        if isinstance(message, Problem):
            yield line, Verdict("rejected", problems=[message])
        elif concept is not None or is_bare_content(pair, message):
            yield line, pair.translate(message, concept)
        else:
            yield line, translator.calls.check(message)


def _reply_verdicts(
    pair: Pair, stream: BinaryIO, concept: str | None, request: Json, status: int | None
) -> Iterator[tuple[int, Verdict]]:
    from semantic.acl.stream import read_values
    from semantic.model import Problem, Verdict

    operation = pair.operation(concept)
    for line, reply in read_values(stream):
        if isinstance(reply, Problem):
            yield line, Verdict("rejected", problems=[reply])
        else:
            yield line, pair.translate_reply(reply, operation.iri, request=request, status=status)


def _read_call(file: str) -> Json:
    from semantic._util.document import read_document
    from semantic._util.yaml_reader import read_yaml

    return read_yaml(read_document(file))


def is_bare_content(pair: Pair, message: Json) -> bool:
    """A pair folder takes content as its vendor writes it, beside messages in an envelope."""
    return pair.manifest is not None and not (isinstance(message, dict) and "performative" in message)


def open_messages(name: str) -> AbstractContextManager[BinaryIO]:
    if name == "-" and not sys.stdin:
        raise SemanticError(Code.UNREADABLE_FILE, "standard input is closed")
    try:
        return nullcontext(sys.stdin.buffer) if name == "-" else Path(name).open("rb")
    except OSError as error:
        raise SemanticError(Code.UNREADABLE_FILE, f"it can't be read: {str(error.strerror).lower()}", name) from None


def _worded(line: int, verdict: Verdict) -> str:
    from semantic._util.json_codec import write_json
    from semantic.model.secrets import masked

    content = f" {printable(write_json(masked(verdict.content)))}" if verdict.status == "translated" else ""
    details = (f"\n  {printable(detail)}" for detail in details_of(verdict))
    return f"line {line}: {status_word(verdict.status)}{printable(_through(verdict.via))}{content}{''.join(details)}"


def _through(via: Sequence[str]) -> str:
    return f" through {' and '.join(via)}" if via else ""


def details_of(verdict: Verdict) -> Iterator[str]:
    for path, detail in verdict.listed_changes():
        yield f"{path}: {detail}" if path else detail
    yield from map(str, verdict.problems)


def compat(
    source: SourceUnlessPair = None,
    target: TargetUnlessPair = None,
    folder: PairDirectory = None,
    alignment: AlignmentFile = None,
    rules: RulesFile = None,
    concepts: Annotated[
        list[str] | None,
        typer.Option("--concept", metavar="NAME", help="Report on this concept of SOURCE alone. May be repeated."),
    ] = None,
    replies: Annotated[bool, typer.Option("--replies", help="With --pair: report on the replies instead.")] = False,
    among: Annotated[
        list[str] | None,
        typer.Option("--among", metavar="NAME", help="Limit the matrix to this stored ontology. May be repeated."),
    ] = None,
    model: Model = None,
    lexical: Lexical = False,
    as_json: AsJson = False,
    store: Store = None,
) -> None:
    """Report which concepts pass always, sometimes or never, and why.

    Without SOURCE and TARGET, print the matrix of all stored ontologies, and the decision that would unblock the most.
    The exit status is 1 if a concept can never pass.
    """
    if not (source or target or folder or alignment or rules or concepts or replies):
        return _matrix(among, store, as_json)
    if among:
        raise SemanticError(Code.BAD_USAGE, "--among chooses the vendors of the matrix; name no pair or file beside it")
    if replies and not folder:
        raise SemanticError(Code.BAD_USAGE, "--replies goes with --pair DIR; without one, swap SOURCE and TARGET")
    with open_workspace(store, model, lexical) as workspace:
        resolver = PairResolver(workspace, source, target, PairFiles.load(alignment, rules, folder=folder))
        wanted = [each.name for name in concepts or [] for each in concepts_named(resolver.source, name)]
        translator = _translator(resolver, free_text=False)
    if folder and not wanted:
        wanted = [each.iri for each in translator.pair.operations]
    report = translator.calls.compat(wanted or None)
    if replies:
        operations = [translator.pair.operation(name) for name in wanted]
        warn(translator.why_no_reply(each) for each in operations if not translator.reply_gate(each))
        ends = map(translator.reply_gate, operations)
        report = [each.gate.compat([each.sent.iri])[0] for each in ends if each]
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
    return None


def _matrix(among: list[str] | None, store: str | None, as_json: bool) -> None:
    with existing_hub(store) as hub:
        matrix = hub.fleet.matrix(among)
    if not matrix["cells"]:
        raise SemanticError(
            Code.BAD_USAGE, "a matrix needs two stored ontologies; load more, or name SOURCE and TARGET"
        )
    (say_json if as_json else print_matrix)(matrix)
    if is_any_blocked(matrix):
        raise typer.Exit(1)


def _print_compatibility(each: Compatibility) -> None:
    print(f"{status_word(each.passes)}{' ' * (10 - len(each.passes))}", end="")
    say(f"{each.concept} → {each.target}{_through(each.via)}" if each.target else each.concept)
    for reason in (*each.reasons, *each.differing_defaults):
        paragraph(f"- {reason}", 2, 2)
    for warning in each.warnings:
        paragraph(f"- warning: {warning}", 2, 2)
