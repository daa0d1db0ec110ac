"""A person's way through the rows that wait, an operation at a time. It holds no terminal and no storage."""

from .changes import Edit, edit_between
from .pair_view import Option, PairView
from .previews import Preview
from .session import ReviewSession
from .sheets import LineRole, Sheet, SheetLine
from .topics import Topic, rows_for_topics, topics_of

__all__ = [
    "Edit",
    "LineRole",
    "Option",
    "PairView",
    "Preview",
    "ReviewSession",
    "Sheet",
    "SheetLine",
    "Topic",
    "edit_between",
    "rows_for_topics",
    "topics_of",
]
