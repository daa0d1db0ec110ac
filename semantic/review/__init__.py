"""A person's way through the rows that wait, an operation at a time. It holds no terminal and no storage."""

from .changes import Change, change_between
from .direction import Direction
from .options import Option
from .previews import Preview
from .session import Session
from .sheets import Line, Role, Sheet
from .topics import Topic, rows_for_topics, topics_of

__all__ = [
    "Change",
    "Direction",
    "Line",
    "Option",
    "Preview",
    "Role",
    "Session",
    "Sheet",
    "Topic",
    "change_between",
    "rows_for_topics",
    "topics_of",
]
