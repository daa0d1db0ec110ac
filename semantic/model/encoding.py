"""How a format's JSON form writes a field, where that is not its plain value under its name."""

import json
from dataclasses import asdict, dataclass
from enum import StrEnum
from functools import cached_property


class Spelling(StrEnum):
    PLAIN = ""
    NUMBER = "number"
    """A number that may also come as text."""
    DIGITS = "digits"
    """An integer that is written as text."""
    SECONDS = "seconds"
    """A number that is written as in `1.500s`."""
    BASE64 = "base64"
    """Base64 that may also come in the URL alphabet, or without padding."""
    LATIN_1 = "latin-1"
    """Bytes that are written as one character each. Their plain value is Base64."""
    DECIMAL = "decimal"
    """A number that is written as the bytes of its unscaled value, in two's complement, one character each."""

    @property
    def changes_what_is_written(self) -> bool:
        return self not in (Spelling.PLAIN, Spelling.NUMBER, Spelling.BASE64)


@dataclass(frozen=True)
class Encoding:
    other_name: str = ""
    """A second key under which the field may come."""
    null_is_absent: bool = False
    writes_default: bool = False
    """Whether a reader needs the field even where it has its default."""
    branches: tuple[str, ...] = ()
    """The key of the object that wraps the value, then that for its items, and so on. Empty for no wrapper."""
    spelling: Spelling = Spelling.PLAIN
    """Of the innermost values."""
    aliases: tuple[tuple[int | str, str], ...] = ()
    """Other ways in which an enumerated value may come, each with the value."""
    scale: int = 0
    size: int = 0
    """For a decimal: its places, and its count of bytes where that is fixed."""

    @cached_property
    def by_alias(self) -> dict[int | str, str]:
        return dict(self.aliases)

    def branch(self, level: int) -> str:
        return self.branches[level] if level < len(self.branches) else ""

    def to_text(self) -> str:
        return json.dumps({key: value for key, value in asdict(self).items() if value})

    @classmethod
    def from_text(cls, text: str) -> "Encoding":
        """Raises ValueError for text that `to_text` did not write."""
        from pydantic import TypeAdapter  # Slow to import.

        return TypeAdapter(cls).validate_json(text)
