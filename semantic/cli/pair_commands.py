"""A pair folder in CI. `test`: runs its examples. `diff`: says what a new version of a schema breaks."""

from __future__ import annotations

from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import semantic
from semantic._util.phrases import counted

from .options import AnyStore, AsJson
from .output import paragraph, progress, say, say_json, status_word, tell, warn

if TYPE_CHECKING:
    from semantic.pair_checks.outcomes import Outcome


def test(
    folder: Annotated[str, typer.Argument(metavar="DIR", help="A pair folder.")],
    junit: Annotated[str | None, typer.Option("--junit", metavar="FILE", help="Also write JUnit XML.")] = None,
    coverage: Annotated[
        bool, typer.Option("--coverage/--no-coverage", help="List the rules and fields that no example covers.")
    ] = True,
    _store: AnyStore = None,
) -> None:
    """Run a pair folder's examples, and show each difference.

    The exit status is 1 only if there is a difference.
    """
    from semantic._util.document import write_text
    from semantic.pair_checks.junit import junit_report
    from semantic.pair_checks.outcomes import examples_file, run_example
    from semantic.translator import recording_hint

    with progress() as report:
        report(f"reading {folder}", 0, 0)
        pair = semantic.load_pair(folder)
    outcomes = [run_example(pair, each) for each in pair.examples]
    failed = [each for each in outcomes if each.differences]
    if junit:
        write_text(junit, junit_report(f"{pair.source.name} to {pair.target.name}", examples_file(pair), outcomes))
    for each in failed:
        say(f"{examples_file(pair)}, {each.title}")
        for difference in each.differences:
            say(f"  {difference}")
    warn(pair.translator.warnings if failed else pair.waiting_rules)
    if hint := recording_hint(pair):
        tell(hint)
    if not outcomes:
        warn([f'{examples_file(pair)} holds no examples; add a line such as {{"source": {{…}}, "target": {{…}}}}'])
    elif coverage and not failed:  # What a failing example sends would all be listed.
        _show_uncovered(pair, outcomes)
    say(f"{counted(len(outcomes), 'example')}: {len(outcomes) - len(failed):,} passed, {len(failed):,} failed.")
    if failed:
        raise typer.Exit(1)


def _show_uncovered(pair: semantic.Pair, outcomes: Sequence[Outcome]) -> None:
    from semantic.model.pointers import format_pointer
    from semantic.pair_checks.coverage import uncovered_fields, uncovered_rules

    lines = []
    for rule in uncovered_rules(pair, outcomes):
        ends = (", ".join(map(format_pointer, pointers)) for pointers in (rule.sources, rule.targets))
        lines.append(f"{rule.file}, line {rule.line}: the rule for {' → '.join(filter(None, ends)) or 'a rejection'}")
    for each in uncovered_fields(pair, outcomes):
        what = f"the reply to {each.operation}" if each.reply else each.operation
        lines.append(f"{what}: {', '.join(each.paths) if each.paths else 'no example of it is delivered'}")
    if lines:
        say("No example covers:")
    for line in lines:
        paragraph(line, 2, 2)


class _Side(StrEnum):
    SOURCE = "source"
    TARGET = "target"


def diff(
    old: Annotated[str, typer.Argument(metavar="OLD", help="One of the pair's schemas, as it was.")],
    new: Annotated[str, typer.Argument(metavar="NEW", help="Its new version.")],
    folder: Annotated[str, typer.Option("--pair", metavar="DIR", help="The pair folder.")],
    side: Annotated[
        _Side | None, typer.Option("--side", help="Whose schema it is. By default, the one that OLD resembles.")
    ] = None,
    as_json: AsJson = False,
    _store: AnyStore = None,
) -> None:
    """Report which operations a new version of a schema breaks.

    The exit status is 1 if any breaks.
    """
    from semantic.pair_checks.versions import compare_versions, role_of
    from semantic.pair_files import read_folder

    contents, versions = read_folder(Path(folder)), (Path(old), Path(new))
    with progress() as report:
        report("comparing", 0, 0)
        result = compare_versions(contents, side.value if side else role_of(contents, *versions), *versions)
    for each in result:
        if as_json:
            say_json(each.to_dict())
            continue
        word = "breaks" if each.breaks else "holds"
        print(f"{status_word(word)}{' ' * (8 - len(word))}", end="")
        say(each.operation)
        for line in (*each.breaks, *(f"note: {note}" for note in each.notes)):
            paragraph(f"- {line}", 2, 2)
    broken = sum(bool(each.breaks) for each in result)
    tell(f"{counted(len(result), 'operation')}: {broken:,} broken.")
    if broken:
        raise typer.Exit(1)
