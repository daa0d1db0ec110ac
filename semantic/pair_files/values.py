"""A value in `pair.yaml` or in an overlay, read as the type that its place needs."""

from collections.abc import Collection
from typing import Self, cast

from semantic._util.document import Document
from semantic._util.yaml_reader import read_positions, read_yaml
from semantic.errors import Code, SemanticError, did_you_mean
from semantic.rules.keys import FileValue


class PairValue(FileValue):
    @classmethod
    def of(cls, document: Document) -> Self:
        return cls(read_yaml(document), (), document.name, read_positions(document))

    def members(self, what: str, known: Collection[str] | None = None) -> dict[str, Self]:
        """An empty value has none."""
        if not isinstance(self.value, dict | None):
            keys = f"the keys {', '.join(known)}" if known else "keys with values"
            raise self.error(f"{what} has {keys}, but this is {self}")
        members = {key: cast(Self, self[key]) for key in self.value or ()}
        for key, member in members.items():
            if known and key not in known and not key.startswith("x-"):
                hint = did_you_mean(key, known) or f"; its keys are {', '.join(known)}"
                raise member.error(f"{what} has no key {key[:80]!r}{hint}")
        return members

    def items(self) -> list[Self]:
        """One value stands for a list of one."""
        if isinstance(self.value, list):
            return [cast(Self, self[index]) for index in range(len(self.value))]
        return [] if self.value is None else [self]

    def text(self, what: str) -> str:
        if not (isinstance(self.value, str) and self.value):
            raise self.error(f"{what} is text, but this is {self}")
        return self.value

    def error(self, detail: str) -> SemanticError:
        return SemanticError(Code.BAD_PAIR, detail, self.file, self.line)
