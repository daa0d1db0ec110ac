"""Constraints that the gate can't check. Each rejects the messages that it covers, until a person waives it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

_UNTYPABLE = re.compile(r"[^\w.:/@+-]+")


@dataclass(frozen=True, slots=True)
class Unenforceable:
    """A constraint that the gate can't check."""

    name: str
    """What a person types to waive it. It stays the same while the rest of the file changes."""
    detail: str
    """What and where it is, and why it can't be checked."""
    waived: bool = field(default=False, compare=False)
    """A waiver changes what passes, and not what a term means, so it leaves two ontologies equal."""

    @classmethod
    def named(cls, name: str, detail: str) -> "Unenforceable":
        """With the name made safe to type in a shell, unquoted."""
        return cls(_UNTYPABLE.sub("_", name).strip("_").lstrip("-"), detail)

    @property
    def warning(self) -> str:
        return f"{self.detail}; a message that it covers is rejected, unless you waive it: --waive {self.name}"


def refusal(constraints: Sequence[Unenforceable]) -> str:
    """What a rejection says of the constraints that cover a value."""
    waivers = " ".join(dict.fromkeys(f"--waive {each.name}" for each in constraints))
    return f"{'; '.join(each.detail for each in constraints[:3])}. To deliver it unchecked, use {waivers}"
