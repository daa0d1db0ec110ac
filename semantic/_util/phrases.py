"""Small pieces of messages to people. It imports little, so the command can use it at start-up."""

import re

from .platforms import shell_line

ANONYMOUS = "admin"
"""Who acts where no name is given. Several people may share it."""


def command_line(*words: str) -> str:
    """A `semantic` command for a hint, ready to paste."""
    return shell_line(["semantic", *words])


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {re.sub('(?<![aeo])y$', 'ie', noun)}s"
