"""Text with named parts, such as `{name} <{email}>`, and double quotes around parts. All work is linear in the text."""

import re
from dataclasses import dataclass
from string import Formatter

# It matches from any opening quote, closed or not, so that no text is scanned twice.
_QUOTED = re.compile(r'"(?:[^"\\]|\\.?)*+("?)', re.DOTALL)
_ESCAPE = re.compile(r"\\(.)", re.DOTALL)
_HIDDEN = "\0"


def quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def unquoted(text: str) -> str:
    """Only text that is quoted as a whole changes."""
    match = _QUOTED.fullmatch(text)
    return _ESCAPE.sub(r"\1", text[1:-1]) if match and match[1] else text


def outside_quotes(text: str) -> str:
    """Text of the same length, in which no separator is found inside quotes."""
    return _QUOTED.sub(lambda match: _HIDDEN * len(match[0]) if match[1] else match[0], text)


def split_outside_quotes(text: str, separator: str) -> list[str]:
    """
    >>> split_outside_quotes('"Roe, Jo" <j@example.org>, k@example.org', ", ")
    ['"Roe, Jo" <j@example.org>', 'k@example.org']
    """
    parts, start = [], 0
    for piece in outside_quotes(text).split(separator):
        parts.append(text[start : start + len(piece)])
        start += len(piece) + len(separator)
    return parts


@dataclass(frozen=True)
class Template:
    """
    >>> mailbox = Template.of("{name} <{email}>")
    >>> mailbox.fill(["Jo", "j@example.org"]), mailbox.parts_of("Jo <j@example.org>"), mailbox.parts_of("Jo")
    ('Jo <j@example.org>', ['Jo', 'j@example.org'], None)
    """

    text: str
    names: tuple[str, ...]
    literals: tuple[str, ...]
    """The text before each part, and after the last."""

    @classmethod
    def of(cls, text: str) -> "Template":
        """Raises `ValueError` with the cause."""
        names: list[str] = []
        literals = [""]
        try:
            pieces = list(Formatter().parse(text))
        except ValueError:
            raise ValueError("has a brace without its partner; write a brace itself as {{ or }}") from None
        for literal, name, format, conversion in pieces:
            literals[-1] += literal
            if name is None:
                continue
            if format or conversion or not name:
                raise ValueError("may have only a name between braces; write a brace itself as {{ or }}")
            if names and not literals[-1]:
                raise ValueError(f"has nothing between {names[-1]} and {name} that shows where the first ends")
            names.append(name)
            literals.append("")
        if not names:
            raise ValueError("names no part")
        return cls(text, tuple(names), tuple(literals))

    def __str__(self) -> str:
        return self.text

    def fill(self, parts: list[str]) -> str:
        return "".join(map(str.__add__, self.literals, [*parts, ""]))

    def parts_of(self, text: str, *, has_quotes: bool = False, from_right: bool = False) -> list[str] | None:
        """Each part ends at the first place where it can, or with `from_right` at the last."""
        searched = outside_quotes(text) if has_quotes else text
        first, *between, last = self.literals
        start, end = len(first), len(text) - len(last)
        if start > end or not (text.startswith(first) and text.endswith(last)):
            return None
        edges = [start, end]
        for literal in reversed(between) if from_right else between:
            found = searched.rfind(literal, start, end) if from_right else searched.find(literal, start, end)
            if found < 0:
                return None
            edges += found, found + len(literal)
            start, end = (start, found) if from_right else (found + len(literal), end)
        edges.sort()
        parts = [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
        return [unquoted(part) for part in parts] if has_quotes else parts
