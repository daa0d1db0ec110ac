"""`learn`: writes a pair folder from examples. `questions`: exports rejected traffic as messages to translate."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from semantic._util.phrases import command_line, counted

from .options import Store, existing_hub, open_workspace
from .output import paragraph, progress, say, tell

if TYPE_CHECKING:
    from semantic.learning.learner import Learner
    from semantic.pair_files import Example

_QUESTIONS = "questions.jsonl"


def learn(
    file: Annotated[str, typer.Argument(metavar="EXAMPLES", help='JSON Lines of {"source": …, "target": …}.')],
    output: Annotated[
        str,
        typer.Option("--output", "-o", "--pair", metavar="DIR", help="The pair folder to create or update."),
    ],
    source: Annotated[str | None, typer.Option("--from", metavar="SOURCE", help="The sender's schema.")] = None,
    target: Annotated[str | None, typer.Option("--to", metavar="TARGET", help="The receiver's schema.")] = None,
    store: Store = None,
) -> None:
    """Learn a pair folder's rules from example translations.

    A missing schema is inferred. It also lists open questions, for which it can use lines that have no target.
    """
    from semantic._util.document import read_document
    from semantic.learning.learner import Learner
    from semantic.learning.questions import MADE_UP, questions
    from semantic.pair_files import EXAMPLES, read_examples, with_examples

    from .init_command import opened_pair

    folder = Path(output)
    asked = folder / _QUESTIONS
    files = [file, *[str(asked)] * asked.is_file()]
    given = [(name, read_examples(read_document(name), allow_open=True)) for name in files]
    with open_workspace(store, None, False) as workspace:
        start = opened_pair(workspace, source, target, folder, needs_schemas=False)
    examples = start.examples
    for name, lines in given:
        examples = with_examples(examples, str(folder / EXAMPLES), [e for e in lines if not e.is_open], name)
    learner = Learner(start, examples, str(folder / EXAMPLES))
    with progress() as report:
        pair = learner.learn(lambda done, total: report("learning", done, total))
        report("looking for questions", 0, 0)
        real = [each for _, lines in given for each in lines if each.is_open and MADE_UP not in (each.name or "")]
        to_ask = questions(pair, learner.lessons, real)
    pair.save(folder)
    _report(learner)
    _ask(to_ask, asked, output)


def _report(learner: Learner) -> None:
    from semantic.learning.open_points import open_points

    for lesson in learner.lessons:
        own = set(map(id, lesson.examples))
        trials = [each for each in learner.trials if id(each.example) in own]
        what = f"the reply to {lesson.operation.name}" if lesson.is_reply else lesson.operation.name
        right, rules = sum(each.is_right for each in trials), counted(len(lesson.program.rules), "rule")
        say(f"{what}: {rules}, with which {right:,} of {counted(len(trials), 'example')} come out right.")
        for point in open_points(lesson, trials):
            paragraph(f"- {point}", 2, 2)


def _ask(questions: list[Example], file: Path, folder: str) -> None:
    from semantic._util.document import write_text
    from semantic.pair_files import dump_examples

    if questions:
        write_text(file, dump_examples(questions))
        again = command_line("learn", str(file), "-o", folder)
        tell(f"Wrote {folder}, with {counted(len(questions), 'question')} in {file.name}.")
        tell(f'To settle more, add a "target" to each line there, and run {again}')
    else:
        file.unlink(missing_ok=True)
        tell(f"Wrote {folder}.")


def questions(
    source: Annotated[str, typer.Argument(metavar="SOURCE", help="The sender's stored ontology.")],
    target: Annotated[str, typer.Argument(metavar="TARGET", help="The receiver's.")],
    observed: Annotated[bool, typer.Option("--observed", help="Use observed traffic instead of live traffic.")] = False,
    limit: Annotated[int, typer.Option(min=1, metavar="N", help="How many of the latest rejections to read.")] = 1000,
    store: Store = None,
) -> None:
    """Export a pair's rejected messages as input for `learn`."""
    from semantic.model.content import type_key_in
    from semantic.pair_files import Example, dump_examples

    lines: dict[str, None] = {}
    with existing_hub(store) as hub:
        ontology, _ = hub.ontologies.get(source), hub.ontologies.get(target)
        before, left = None, limit
        while left and (
            page := hub.rejections.recent(observed=observed, before=before, limit=left, source=source, target=target)
        ):
            before, left = page[-1]["id"], left - len(page)
            contents = (each["message"].get("content") for each in page if not each["replayed_as"])
            for fields in (dict(each) for each in contents if isinstance(each, dict)):
                name = fields.pop(type_key_in(fields), None)
                if isinstance(name, str) and len(concepts := ontology.named(name)) == 1:
                    lines[dump_examples([Example(fields, concept=concepts[0].name, is_open=True)])] = None
    print("".join(lines), end="", flush=True)
    tell(f"{counted(len(lines), 'message')}. Next: {command_line('learn', 'FILE', '-o', 'DIR')}")
