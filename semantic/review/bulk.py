"""The steps of a review that ask nothing: accepting the likely rows, taking that back, and matching old rows again."""

from dataclasses import replace

from semantic._util.phrases import counted
from semantic.model import Alignment
from semantic.resolver import Workspace
from semantic.translator import Pair

from .destinations import Destination, save_edit
from .pair_view import PairView
from .topics import Topic, rows_for_topics


def accept_likely(
    pair: Pair, topics: list[Topic] | None, destination: Destination, by: str, workspace: Workspace
) -> Alignment:
    view = PairView(replace(pair, alignment=rejudged(pair, workspace)))
    return save_edit(destination, pair.alignment, view.alignment.accept_likely(by, rows_for_topics(view, topics)))


def take_back(pair: Pair, topics: list[Topic] | None, destination: Destination) -> Alignment:
    rows = rows_for_topics(PairView(pair), topics)
    return save_edit(destination, pair.alignment, pair.alignment.take_back_bulk(rows))


def rejudged(pair: Pair, workspace: Workspace) -> Alignment:
    """The alignment, after matching again the rows that an earlier release accepted without review."""
    if not (count := len(pair.alignment.demoted)):
        return pair.alignment
    from semantic.matching import rejudge

    workspace.reporter.tell(f"Reassessing {counted(count, 'mapping')} that an earlier release accepted without review.")
    with workspace.reporter.progress() as report:
        return rejudge(pair.alignment, pair.source, pair.target, progress=report, **workspace.matching)
